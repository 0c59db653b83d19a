"""One round's race: which hands are down on which tokens, and when all have chosen."""

import math
from dataclasses import dataclass
from statistics import median

import numpy as np

from vision.kinds import Array
from vision.play.holds import Hold
from vision.play.scene import Glance
from vision.play.spotter import ON_TOKEN, Spotter
from vision.play.stage import Stage
from vision.play.stills import Film
from vision.play.touchdown import arrival
from vision.play.views import View
from vision.press_form import AT_REST, features

QUICKEST_S = 0.25  # nobody finds an object and reaches it sooner
HOVER_S, LONG_HOVER_S = 0.5, 0.7  # most hovers are shorter
DROPPED = 0.015  # of a hand's size
HIGHER_ODDS = 4.0
# In hand lengths.
SLID = 0.12
DRAWN_BACK = 0.05
RESTING_DEPTH = 0.9
FILM_S = 0.4

# When a round closes. People wait a moment after the last press before they collect.
CHOSEN_S = 0.3
WAITED_S = 0.5
TOGETHER_S = 0.5
DROP_S = 0.25  # a hand that has moved for longer is not just dropping from a hover
ALONE_S = 0.9
# Players may also keep their fingers down until they hear the ruling.
ALL_HANDS_DOWN_S, ALL_PLAYERS_DOWN_S, PATIENCE_S = 1.0, 3.0, 6.0


@dataclass(eq=False)
class Stay:
    """A hand on a token. Planted fingers can shift, so it may take several holds."""

    token: str
    first: Hold
    last: Hold
    before: "Stay | None" = None  # the same hand, just before and just after
    next: "Stay | None" = None
    hovered: bool = False  # it was higher up than at its next stay

    @property
    def from_s(self) -> float:
        return self.first.found_at_s if self.first.landed is None else self.first.landed.at_s

    @property
    def to_s(self) -> float:
        return self.last.left_at_s

    @property
    def was_covered(self) -> bool:
        """It was lost from sight, and its place stayed hidden."""
        return self.to_s > self.seen_until_s + CHOSEN_S

    @property
    def seen_until_s(self) -> float:
        return min(self.to_s, self.last.lost_at_s or math.inf)


class Race:
    def __init__(self, stage: Stage, shown_at_s: float, view: View) -> None:
        self.stays: list[Stay] = []
        self.films: dict[str, Film] = {}
        self.picture = view  # the latest with no hand gone from it
        self._stage, self.earliest_s = stage, shown_at_s + QUICKEST_S
        self._spotter = Spotter(stage, shown_at_s)

    def see(self, glance: Glance) -> float | None:
        """The time at which the round closed, once it has."""
        stopped = self._spotter.see(glance, searching=not self._is_breaking_up(glance.at_s))
        self.stays = [stay for stay in self.stays if stay.first.is_settled or stay.first.is_held]
        for hold in stopped:
            self._note(hold, glance)
        if self.stays and glance.at_s < self.stays[-1].from_s + CHOSEN_S:
            self.picture = glance.view
        return self._closed_at_s(glance) if self.stays else None

    def _is_breaking_up(self, at_s: float) -> bool:
        """Most hands have just begun to leave, so the round is about to close."""
        down = [stay for stay in self.stays if stay.to_s > at_s - TOGETHER_S and not stay.hovered]
        leaving = sum(stay.from_s + LONG_HOVER_S < stay.to_s <= at_s for stay in down)
        return leaving >= max(2, len(down) / 2)

    def closed_by(self, at_s: float) -> float:
        """When the round closed, if the recording ends now: hands that are just leaving have not lifted."""
        leaving = (
            stay.to_s for stay in self.stays if at_s - DROP_S - TOGETHER_S < stay.to_s and not stay.hovered
        )
        last_s = max((stay.from_s for stay in self.stays), default=at_s)
        return min([at_s, *(to_s for to_s in leaving if to_s > last_s + CHOSEN_S)])

    def follow_camera(self, homography: Array, at_s: float) -> None:
        """Hands that are down move with the picture, which is neither a lift nor a landing."""
        for hold in self._spotter.holds:
            hold.follow_camera(homography)
        self._stage.history.forget(at_s)

    def _note(self, hold: Hold, glance: Glance) -> None:
        hand, places = hold.hand, self._stage.places
        token = places.under(hand.pads, hand.pose.pointing, ON_TOKEN, glance.view)
        ended = (stay for stay in reversed(self.stays) if stay.next is None and not stay.last.is_followed)
        before = next((stay for stay in ended if hold.continues(stay.last)), None)
        landed = hold.landed is not None and hold.landed.at_s > self.earliest_s
        dropped = landed and before is not None and _dropped(hold, before)
        if before and not dropped and (not landed or token in (None, before.token) or _slid(hold, before)):
            before.last = hold
        elif token is not None and landed and not self._went_to_rest(hold):
            self.stays.append(Stay(token, hold, hold, before))
            if before is not None:
                before.next, before.hovered = self.stays[-1], dropped
            film = self.films.setdefault(token, Film(token, places.lying[token], self._stage.scales))
            film.keep(self._stage.history.between(glance.at_s - FILM_S, glance.at_s))

    def _went_to_rest(self, hold: Hold) -> bool:
        """A hand that is drawn back to the table's edge may end up on a token there."""
        pose = hold.hand.pose
        came_back = hold.path[0].offset @ pose.pointing > DRAWN_BACK
        if not came_back or self._stage.seats.depth_px(hold.hand.pads) > RESTING_DEPTH * pose.length_px:
            return False
        landmarks = hold.hand.landmarks
        return (
            landmarks is None
            or self._stage.press_model.chances(features(landmarks, AT_REST))["three_fingers"] < 0.5
        )

    def _closed_at_s(self, glance: Glance) -> float | None:
        planted = [stay for stay in self.stays if min(stay.to_s, glance.at_s) > stay.from_s + CHOSEN_S]
        planted = [stay for stay in planted if not stay.hovered or stay.to_s > stay.from_s + LONG_HOVER_S]
        gone = [stay for stay in planted if not stay.last.is_followed or stay.to_s < glance.at_s - DROP_S]
        for first in sorted(gone, key=lambda stay: stay.to_s):
            down = [stay for stay in self.stays if stay.from_s < first.to_s <= stay.to_s]
            leaving = [stay for stay in down if stay in gone and stay.to_s < first.to_s + TOGETHER_S]
            if self._is_collecting(down, leaving, glance):
                return first.to_s
        held = sum(stay.last.is_held for stay in self.stays)
        if not held and gone and glance.at_s > max(stay.to_s for stay in self.stays) + ALONE_S:
            longest = max(gone, key=lambda stay: stay.to_s - stay.from_s)
            if longest.to_s - longest.from_s > WAITED_S:
                return max(stay.to_s for stay in gone)
        return glance.at_s if glance.at_s > self.stays[-1].from_s + self._patience_s(held) else None

    def _is_collecting(self, down: list[Stay], leaving: list[Stay], glance: Glance) -> bool:
        """Most hands have left together, or one has taken its token along."""
        left_at_s = min(stay.to_s for stay in leaving)
        others = (s for s in self.stays if s.before not in leaving and s.to_s > s.from_s + CHOSEN_S)
        if any(abs(stay.from_s - left_at_s) < CHOSEN_S for stay in others):
            return False
        waited = any(stay.to_s - stay.from_s > WAITED_S for stay in leaving)
        if waited and len(leaving) >= max(2, len(down) / 2):
            return True
        later = {stay.token for stay in down if stay not in leaving}
        return any(
            self._stage.places.is_vacated(stay.token, glance) for stay in leaving if stay.token not in later
        )

    def _patience_s(self, hands_down: int) -> float:
        players = max(2, len(self._stage.seats.clocks))
        if hands_down >= 2 * players:
            return ALL_HANDS_DOWN_S
        if hands_down == 0:
            return math.inf if all(stay.to_s - stay.from_s < WAITED_S for stay in self.stays) else PATIENCE_S
        return ALL_PLAYERS_DOWN_S if hands_down > players else PATIENCE_S


def _dropped(hold: Hold, before: Stay) -> bool:
    """Whether the hand was higher during its earlier stop, and has only now come down."""
    assert hold.landed is not None
    if hold.landed.at_s < before.first.found_at_s or arrival(hold.path) is None:
        return False
    scales = [
        s.scale
        for s in hold.path
        if before.from_s <= s.at_s <= max(before.to_s - 0.05, before.first.found_at_s)
    ]
    was_higher = bool(scales) and median(scales) > 1 + DROPPED
    was_lower = bool(scales) and median(scales) < 1
    if was_lower or (not was_higher and hold.landed.at_s > before.from_s + HOVER_S):
        return False
    # Landings are abrupt, and hovers are not.
    earlier, later = before.first.touchdown().abruptness, hold.touchdown().abruptness
    return later + (HIGHER_ODDS if was_higher else 0) > earlier + (
        HIGHER_ODDS if earlier > HIGHER_ODDS else 0
    )


def _slid(hold: Hold, before: Stay) -> bool:
    return bool(
        np.hypot(*(hold.hand.pose.tip - before.first.hand.pose.tip)) < SLID * hold.hand.pose.length_px
    )
