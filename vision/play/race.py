"""One round's race: which hands are down on which tokens, and when all have chosen."""

import math
from dataclasses import dataclass

from vision.play.holds import Hold
from vision.play.scene import Glance
from vision.play.spotter import Spotter
from vision.play.stage import Stage
from vision.play.stills import Film
from vision.play.touchdown import has_arrived
from vision.play.views import View

ON_TOKEN = 0.72  # token widths from its centre: three fingers can hang over its edge
SAME_HAND = 0.3  # hand lengths between a hover and its drop
DROP_WITHIN_S = 0.45
DROPPED = 0.014  # of its size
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
        self._stage = stage
        self._spotter = Spotter(stage.hands, stage.history, stage.scales, shown_at_s)

    def see(self, glance: Glance) -> float | None:
        """The time at which the round closed, once it has."""
        tokens = self._stage.scene.discs(self._stage.places.lying.values(), ON_TOKEN)
        for hold in self._spotter.see(glance, tokens):
            self._note(hold, glance)
        if self.stays and glance.at_s < self.stays[-1].from_s + CHOSEN_S:
            self.picture = glance.view
        return self._closed_at_s(glance) if self.stays else None

    def _note(self, hold: Hold, glance: Glance) -> None:
        token = self._stage.places.nearest(hold.hand.pads, ON_TOKEN)
        before = self._stay_before(hold)
        if before is not None:
            dropped = _dropped(hold, before.last)
            if not has_arrived(hold.path) or (token == before.token and not dropped):
                before.last = hold
                return
            if dropped:
                self.stays.remove(before)
        if token is not None and has_arrived(hold.path):
            self.stays.append(Stay(token, hold, hold))
            place, scales = self._stage.places.lying[token], self._stage.scales
            film = self.films.setdefault(token, Film(token, place, scales))
            film.keep(self._stage.history.between(glance.at_s - FILM_S, glance.at_s))

    def _stay_before(self, hold: Hold) -> Stay | None:
        """The same hand a moment ago, or one that was lost from sight and has not moved."""
        since_s = hold.found_at_s - DROP_WITHIN_S if has_arrived(hold.path) else -math.inf
        ended = (stay for stay in reversed(self.stays) if since_s < stay.to_s < math.inf)
        return next(
            (stay for stay in ended if stay.last.hand.pose.resembles(hold.hand.pose, SAME_HAND)), None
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


def _dropped(hold: Hold, before: Hold) -> bool:
    """Whether the hand was higher during its earlier stop."""
    scales = [sample.scale for sample in hold.path if sample.at_s <= before.left_at_s]
    return not scales or sorted(scales[-3:])[len(scales[-3:]) // 2] > 1 + DROPPED
