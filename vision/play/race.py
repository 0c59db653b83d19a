"""One round's race: which hands are down on which tokens, and when all have chosen."""

import math
from dataclasses import dataclass
from statistics import median

import numpy as np

from vision.kinds import Array
from vision.play.holds import Hold
from vision.play.scene import Glance
from vision.play.spotter import Spotter
from vision.play.stage import Stage
from vision.play.stills import Film
from vision.play.views import View
from vision.press_form import AT_REST, features

ON_TOKEN = 0.72  # token widths from its centre: three fingers can hang over its edge
QUICKEST_S = 0.25  # nobody finds an object and reaches it sooner
HOVER_S = 0.5  # most hovers are shorter
DROPPED = 0.018  # of a hand's size
# In hand lengths.
SLID = 0.12
DRAWN_BACK = 0.05
RESTING_DEPTH = 0.9
FILM_S = 0.4

# When a round closes. People wait a moment after the last press before they collect.
CHOSEN_S = 0.3
TOGETHER_S = 0.7
ALONE_S = 0.9
# Players may also keep their fingers down until they hear the ruling.
ALL_HANDS_DOWN_S, ALL_PLAYERS_DOWN_S, PATIENCE_S = 1.0, 3.0, 6.0


@dataclass(eq=False)
class Stay:
    """A hand on a token. Planted fingers can shift, so it may take several holds."""

    token: str
    first: Hold
    last: Hold

    @property
    def from_s(self) -> float:
        return self.first.found_at_s

    @property
    def to_s(self) -> float:
        return self.last.left_at_s


class Race:
    def __init__(self, stage: Stage, shown_at_s: float, view: View) -> None:
        self.stays: list[Stay] = []
        self.films: dict[str, Film] = {}
        self.picture = view  # the latest with no hand gone from it
        self._stage, self._shown_at_s = stage, shown_at_s
        self._spotter = Spotter(stage, shown_at_s)

    def see(self, glance: Glance) -> float | None:
        """The time at which the round closed, once it has."""
        tokens = self._stage.scene.discs(self._stage.places.lying.values(), ON_TOKEN)
        stopped = self._spotter.see(glance, tokens)
        self.stays = [stay for stay in self.stays if stay.first.is_settled or stay.first.is_held]
        for hold in stopped:
            self._note(hold, glance)
        if self.stays and glance.at_s < self.stays[-1].from_s + CHOSEN_S:
            self.picture = glance.view
        return self._closed_at_s(glance) if self.stays else None

    def follow_camera(self, homography: Array, at_s: float) -> None:
        """Hands that are down move with the picture, which is neither a lift nor a landing."""
        for hold in self._spotter.holds:
            hold.follow_camera(homography)
        self._stage.history.forget(at_s)

    def _note(self, hold: Hold, glance: Glance) -> None:
        token = self._stage.places.under(hold.hand.pads, ON_TOKEN, glance.view)
        before = next(
            (
                stay
                for stay in reversed(self.stays)
                if not stay.last.is_followed and hold.continues(stay.last)
            ),
            None,
        )
        landed = hold.landed is not None and hold.landed.at_s > self._shown_at_s + QUICKEST_S
        if before is not None:
            dropped = landed and _dropped(hold, before)
            if not dropped and (not landed or token in (None, before.token) or _slid(hold, before)):
                before.last = hold
                return
            if dropped:
                self.stays.remove(before)
        if token is not None and landed and not self._went_to_rest(hold):
            self.stays.append(Stay(token, hold, hold))
            place, scales = self._stage.places.lying[token], self._stage.scales
            film = self.films.setdefault(token, Film(token, place, scales))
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
        gone = [stay for stay in self.stays if not stay.last.is_followed]
        carried = [stay.to_s for stay in gone if self._stage.places.is_vacated(stay.token, glance)]
        if carried:
            return min(stay.to_s for stay in self.stays if stay.to_s >= min(carried) - CHOSEN_S)
        last_press_s = self.stays[-1].from_s
        leaving = [stay.to_s for stay in gone if stay.to_s > last_press_s + CHOSEN_S]
        held = sum(stay.last.is_held for stay in self.stays)
        if len(leaving) >= max(2, held) or (leaving and not held and glance.at_s > max(leaving) + ALONE_S):
            return min(leaving)
        return glance.at_s if glance.at_s > last_press_s + self._patience_s(held) else None

    def _patience_s(self, hands_down: int) -> float:
        players = max(2, len(self._stage.seats.clocks))
        if hands_down >= 2 * players:
            return ALL_HANDS_DOWN_S
        if hands_down == 0:
            return (
                math.inf if all(stay.to_s - stay.from_s < TOGETHER_S for stay in self.stays) else PATIENCE_S
            )
        return ALL_PLAYERS_DOWN_S if hands_down > players else PATIENCE_S


def _dropped(hold: Hold, before: Stay) -> bool:
    """Whether the hand was higher during its earlier stop, or stopped there only for an instant."""
    assert hold.landed is not None and before.first.landed is not None
    if hold.landed.at_s < before.from_s:
        return False
    scales = [s.scale for s in hold.path if before.first.landed.at_s < s.at_s <= before.to_s][-4:]
    brief = hold.landed.at_s < before.first.landed.at_s + HOVER_S
    return (brief and not scales) or (bool(scales) and median(scales) > 1 + DROPPED / (2 if brief else 1))


def _slid(hold: Hold, before: Stay) -> bool:
    return bool(
        np.hypot(*(hold.hand.pose.tip - before.first.hand.pose.tip)) < SLID * hold.hand.pose.length_px
    )
