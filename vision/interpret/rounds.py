"""One round: which landings were its presses, and when all had chosen.

Presses come in waves: a wave lasts while any of its fingers are down. The round is reported when a wave
ends. If a later wave reaches a token that the card shows and nobody has touched, it is reported again.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from vision.interpret import presses
from vision.interpret.presses import Landing
from vision.interpret.seats import Owner, Seats
from vision.interpret.timing import Timed, Timekeeper
from vision.interpret.visits import Visit
from vision.observations import PressSeen, RoundSeen
from vision.press_form import Features, PressModel
from vision.states import Weighed

QUICKEST_S = 0.25  # nobody finds an object and reaches it sooner
TOGETHER_S = 0.35  # hands that mean to leave together do so within this
QUIET_S = 0.3  # after the last fingers have left
# Players may keep their fingers down until they hear the ruling, or hunt for long in vain.
PATIENCE_S, HUNT_S = 2.5, 6.0
MAYBE_ODDS, SURE_ODDS = -presses.SLAP_ODDS, 3.0
APPROACH_S = 0.3
SAME_DIRECTION = 0.975  # a cosine


@dataclass(frozen=True)
class Helpers:
    seats: Seats
    timekeeper: Timekeeper
    press_model: PressModel
    token_px: float


@dataclass(eq=False)
class Round:
    shown_at_s: float
    moose: str
    objects: Collection[str] = ()
    reported: dict[Visit, Owner] = field(default_factory=dict)
    decided: set[Visit] = field(default_factory=set)  # reported, or found to be no press after all
    closed_at_s: float | None = None
    until_s: float = math.inf  # when the next card showed

    @property
    def pressed(self) -> set[str]:
        return {visit.token for visit in self.reported if visit.token}

    def counted(self, visits: Sequence[Visit]) -> list[Visit]:
        """Those that are presses, as far as is known now."""
        return [each.visit for each in self._counted(self._landings(visits))]

    def is_due(self, visits: Sequence[Visit], at_s: float, is_hunting: bool) -> bool:
        """Whether there are presses to report, and no reason to wait for more."""
        counted = self._counted(self._landings(visits))
        new = [each.visit for each in counted if each.visit not in self.decided]
        if not new:
            return False
        waited_s = at_s - max(visit.from_s for visit in new)
        is_open = is_hunting and not set(self.objects) <= {each.token for each in counted}
        if is_open or not all(visit.is_over for visit in new):
            return waited_s > (HUNT_S if is_hunting else PATIENCE_S)
        return at_s > max(visit.to_s for visit in new) + QUIET_S

    def report(self, visits: Sequence[Visit], at_s: float, helpers: Helpers) -> RoundSeen | None:
        """The presses that were not reported yet. None if the round was reported, and nothing is new."""
        landings, timekeeper = self._landings(visits), helpers.timekeeper
        sure = [each for each in self._counted(landings) if each.visit not in self.decided]
        timekeeper.learn([each.visit.first.touchdown for each in sure])
        if timekeeper.offset is not None:
            maybe = [each for each in landings if each.odds > MAYBE_ODDS]
            heard = timekeeper.times([each.visit.first.touchdown for each in maybe])
            landings = list(map(presses.with_sound, maybe, heard))
        everyone = self._counted(landings)
        counted = _distinct(everyone, _lie_alike)
        helpers.seats.admit([presses.reach_of(each.visit) for each in counted])
        owners = dict(
            zip(
                counted, helpers.seats.owners([presses.reach_of(each.visit) for each in counted]), strict=True
            )
        )
        distinct = {
            each: owners[each] for each in _distinct(counted, lambda a, b: owners[a].seat == owners[b].seat)
        }
        times = timekeeper.times([each.visit.first.touchdown for each in distinct])
        new = [
            (each, timed)
            for each, timed in zip(distinct, times, strict=True)
            if each.visit not in self.decided
        ]
        is_again = self.closed_at_s is not None
        self.reported |= {each.visit: distinct[each] for each, _ in new}
        self.decided |= {each.visit for each in (*sure, *everyone)}
        if is_again and not new:
            return None
        self.closed_at_s = _closed_at_s([each.visit for each, _ in new], at_s)
        seen = (self._press(each, timed, distinct, helpers) for each, timed in new)
        return RoundSeen(self.closed_at_s, tuple(sorted(seen, key=lambda press: press.at_s)), again=is_again)

    def weighed(self, visits: Sequence[Visit]) -> list[Weighed]:
        return [
            Weighed(
                at_s=round(each.visit.from_s, 3),
                hand=each.visit.track,
                token=each.token,
                signs={
                    name: round(odds, 1) for name, odds in presses.signs(each.visit, self.objects).items()
                },
                is_press=each.visit in self.reported,
            )
            for each in self._landings(visits)
        ]

    def _landings(self, visits: Sequence[Visit]) -> list[Landing]:
        after = [v for v in visits if v.token and self.shown_at_s + QUICKEST_S < v.from_s < self.until_s]
        return presses.landings(after, self.objects)

    def _counted(self, landings: Sequence[Landing]) -> list[Landing]:
        """Without hovers, and without what hands do once the race is over: collect, pay, tidy, point."""
        counted: list[Landing] = []
        for wave in _waves([each for each in landings if each.odds > 0]):
            touched = {each.token for each in counted} - {self.moose}
            wave = [each for each in wave if each.token not in touched]
            only_grabs = all(presses.took_its_token(each.visit) for each in counted)
            is_play = any(
                each.token in self.objects
                or (each.token == self.moose and only_grabs and each.odds > SURE_ODDS)
                for each in wave
            )
            if is_play or not any(each.token in self.objects for each in counted):
                counted += wave
        return counted

    def _press(
        self, landing: Landing, timed: Timed, all_of: dict[Landing, Owner], helpers: Helpers
    ) -> PressSeen:
        visit, owner, stop = landing.visit, all_of[landing], landing.visit.first
        others = [each.visit for each in all_of if each is not landing]
        pose = _clear_pose(visit, others, helpers.press_model)
        near = (sample for sample in stop.seen.path if abs(sample.at_s - timed.at_s) < APPROACH_S)
        return PressSeen(
            at_s=timed.at_s,
            margin_s=timed.margin_s,
            seat=owner.seat,
            hand=owner.hand,
            token=landing.token,
            three_fingers=not helpers.press_model.is_bad_form(pose),
            place=(float(stop.pads[0]), float(stop.pads[1])),
            lifted_at_s=visit.to_s if _was_lifted(visit, others) else None,
            heard=timed.heard,
            approach=tuple((s.at_s, math.hypot(*s.offset) * stop.length_px / helpers.token_px) for s in near),
            features=pose,
        )


def _waves(landings: Sequence[Landing]) -> list[list[Landing]]:
    waves: list[list[Landing]] = []
    for landing in landings:
        down = [each.visit for each in waves[-1]] if waves else []
        still_down = [visit for visit in down if not visit.is_over or visit.to_s > landing.visit.from_s + 0.1]
        if still_down and not _was_released(down, landing.visit.from_s):
            waves[-1].append(landing)
        else:
            waves.append([landing])
    return waves


def _was_released(down: Sequence[Visit], at_s: float) -> bool:
    """Whether most of these hands had let go together by then, leaving their tokens."""
    left_s = sorted(
        visit.to_s
        for visit in down
        if visit.is_over and visit.to_s < at_s and not presses.took_its_token(visit)
    )
    together = max(
        (sum(first_s <= to_s < first_s + TOGETHER_S for to_s in left_s) for first_s in left_s), default=0
    )
    return together >= max(2, len(down) / 2)


def _closed_at_s(visits: Sequence[Visit], at_s: float) -> float:
    """When the last hands began to leave."""
    if not visits or not all(visit.is_over for visit in visits):
        return at_s
    last_s = max(visit.to_s for visit in visits)
    return min(visit.to_s for visit in visits if visit.to_s > last_s - TOGETHER_S)


def _distinct(landings: Sequence[Landing], is_same: Callable[[Landing, Landing], bool]) -> list[Landing]:
    """Of several landings that are one press, the first that is not far less sure than another."""
    kept: list[Landing] = []
    for landing in landings:
        twin = next((each for each in kept if each.token == landing.token and is_same(each, landing)), None)
        if twin is None:
            kept.append(landing)
        elif landing.odds > twin.odds + SURE_ODDS and landing.visit.from_s < twin.visit.to_s + TOGETHER_S:
            kept[kept.index(twin)] = landing
    return kept


def _lie_alike(one: Landing, other: Landing) -> bool:
    """A hand may be followed twice over, or be lost from sight and found again as another."""
    return bool(one.visit.first.pointing @ other.visit.first.pointing > SAME_DIRECTION)


def _was_lifted(visit: Visit, others: Sequence[Visit]) -> bool:
    """It was seen to leave its token there, well before most of the others left theirs."""
    if not visit.is_over or visit.stops[-1].seen_until_s < visit.to_s - TOGETHER_S:
        return False
    ends_s = [other.to_s for other in others if other.to_s > visit.from_s]
    is_early = bool(ends_s) and float(np.median(ends_s)) > visit.to_s + TOGETHER_S
    with_a_rival = any(o.token == visit.token and abs(o.to_s - visit.to_s) < TOGETHER_S for o in others)
    return is_early and not with_a_rival and not presses.took_its_token(visit)


def _clear_pose(visit: Visit, others: Sequence[Visit], model: PressModel) -> Features:
    """Fingers under or among a rival's look like fewer than they are, so those give no pose."""
    seen_at_s = visit.first.seen.path[-1].at_s
    if any(other.token == visit.token and other.from_s - 0.06 < seen_at_s < other.to_s for other in others):
        return ()
    return presses.pose_of(visit.first)
