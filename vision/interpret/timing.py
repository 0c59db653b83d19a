"""Landing times and their margins, from the picture and the sound together.

The picture says who landed, to within several milliseconds. The sound says when, to within one, but
on a clock of its own. Its offset is measured from this game's presses so far, never from later ones.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.interpret.touchdown import Touchdown
from vision.kinds import Array

OFFSETS_S = np.arange(-0.3, 0.3, 0.0005)
USUAL_OFFSET_S = 0.08  # cameras keep sound and picture about this close
MEMORY = 0.85  # of what earlier rounds said about the offset: a microphone's clock drifts
# Landings that make no slap, and stray clicks, leave this much likelihood (per second) to any press.
UNHEARD = 0.5
MIN_OFFSET_SHARE = 0.97  # of the belief must lie within
OFFSET_WITHIN_S = 0.025  # of one offset, before the sound is trusted
SHARED_SLAP = 0.015  # two landings a few milliseconds apart sound as one
SLAP_DOUBT_S = 0.0007
PICTURE_BIAS_S = 0.0013  # what all of a game's touchdowns may share, and the offset then takes up
TAIL_DEGREES = 4  # of Student's t: a tracked path is now and then far off
COVERAGE = 0.94  # of the belief; most presses have all of it well within their margin
MIN_MARGIN_DOUBTS = 2.1
PLANS, SLAPS_KEPT = 200, 500
WELL_SEEN_S, FAR_OFF_S, FAR_OFF_CHANCE = 0.01, 0.45, 0.4
TIMES_S = np.arange(-0.5, 0.25, 0.00025)


@dataclass(frozen=True)
class Timed:
    at_s: float
    margin_s: float
    heard: bool


class Timekeeper:
    def __init__(self) -> None:
        self._evidence = np.zeros_like(OFFSETS_S)
        self._slaps_s: deque[float] = deque(maxlen=SLAPS_KEPT)

    def hear(self, slaps_s: Sequence[float]) -> None:
        self._slaps_s.extend(slaps_s)

    @property
    def offset(self) -> Touchdown | None:
        """How much later the sound is than the picture, once that is known."""
        belief = np.exp(self._evidence - self._evidence.max() - (OFFSETS_S / USUAL_OFFSET_S) ** 2 / 2)
        near = np.abs(OFFSETS_S - OFFSETS_S[belief.argmax()]) < OFFSET_WITHIN_S
        if belief[near].sum() < MIN_OFFSET_SHARE * belief.sum():
            return None
        mean = float(np.average(OFFSETS_S[near], weights=belief[near]))
        variance = float(np.average((OFFSETS_S[near] - mean) ** 2, weights=belief[near]))
        return Touchdown(mean, (variance + PICTURE_BIAS_S**2) ** 0.5)

    def learn(self, touchdowns: Sequence[Touchdown]) -> None:
        slaps_s = self._slaps_near(touchdowns)
        self._evidence *= MEMORY if touchdowns else 1
        for seen in touchdowns:
            self._evidence += np.log(UNHEARD + _density(slaps_s[:, None] - OFFSETS_S, seen).sum(axis=0))

    def times(self, touchdowns: Sequence[Touchdown]) -> list[Timed]:
        offset = self.offset
        if offset is None:
            return [_timed(seen, np.zeros(0), np.ones(1), 0) for seen in touchdowns]
        slaps_s = self._slaps_near(touchdowns) - offset.at_s
        chances = _whose_slaps(touchdowns, slaps_s, offset.doubt_s)
        doubt_s = float(np.hypot(offset.doubt_s, SLAP_DOUBT_S))
        return [_timed(seen, slaps_s, own, doubt_s) for seen, own in zip(touchdowns, chances, strict=True)]

    def _slaps_near(self, touchdowns: Sequence[Touchdown]) -> Array:
        reach_s = FAR_OFF_S + OFFSETS_S[-1]
        return np.array(
            [at_s for at_s in self._slaps_s if any(abs(at_s - t.at_s) < reach_s for t in touchdowns)]
        )


def _density(times_s: Array, seen: Touchdown) -> Array:
    doubts = (times_s - seen.at_s) / seen.doubt_s
    density: Array = 0.38 / seen.doubt_s * (1 + doubts**2 / TAIL_DEGREES) ** (-(TAIL_DEGREES + 1) / 2)
    return density


def _far_off(times_s: Array, seen: Touchdown) -> Array:
    """A hand that was hard to follow may have landed long before, under a rival's."""
    chance = np.clip((seen.doubt_s - WELL_SEEN_S) / WELL_SEEN_S, 0, 1) * FAR_OFF_CHANCE
    return np.asarray(((times_s < seen.at_s) & (times_s > seen.at_s - FAR_OFF_S)) * chance / FAR_OFF_S)


def _whose_slaps(touchdowns: Sequence[Touchdown], slaps_s: Array, offset_doubt_s: float) -> Array:
    """For each press, the chance of each slap and lastly of none. A slap is seldom shared."""
    plans: list[tuple[float, tuple[int, ...]]] = [(1.0, ())]
    unheard = len(slaps_s)
    for seen in touchdowns:
        near = _density(slaps_s, Touchdown(seen.at_s, np.hypot(seen.doubt_s, offset_doubt_s)))
        likely = np.append(near + _far_off(slaps_s, seen), UNHEARD)
        plans = sorted(
            (
                (
                    weight * likely[slap] * (SHARED_SLAP if slap in plan and slap != unheard else 1),
                    (*plan, slap),
                )
                for weight, plan in plans
                for slap in np.flatnonzero(likely > UNHEARD / 100).tolist()
            ),
            reverse=True,
        )[:PLANS]
    chances = np.zeros((len(touchdowns), unheard + 1))
    for weight, plan in plans:
        chances[np.arange(len(plan)), list(plan)] += weight
    return chances / sum(weight for weight, _ in plans)


def _timed(seen: Touchdown, slaps_s: Array, chances: Array, slap_doubt_s: float) -> Timed:
    """The likeliest time, and the margin around it that holds the truth nearly always."""
    times_s = seen.at_s + TIMES_S
    belief = chances[-1] * _density(times_s, seen)
    for slap_s, chance in zip(slaps_s, chances[:-1], strict=True):
        belief += chance * np.exp(-(((times_s - slap_s) / slap_doubt_s) ** 2) / 2) / (2.507 * slap_doubt_s)
    at_s = times_s[belief.argmax()]
    nearest_first = np.argsort(np.abs(times_s - at_s))
    enough = np.searchsorted(np.cumsum(belief[nearest_first]), COVERAGE * belief.sum())
    heard = bool(chances[-1] < 0.5)
    least_s = MIN_MARGIN_DOUBTS * slap_doubt_s if heard else 0.0
    return Timed(float(at_s), max(least_s, float(abs(times_s[nearest_first[enough]] - at_s))), heard)
