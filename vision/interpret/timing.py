"""Landing times and their margins, from the picture and the sound together.

The picture says who landed, to within ten milliseconds or so. The sound says when, to within one or two,
but on a clock of its own, and among other clicks. A histogram filter follows that clock's offset, its
drift and the share of presses that make no slap, from this game's presses so far and never from later
ones. A press's margin then covers every slap that may be its own, and the chance that it made none.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.kinds import Array
from vision.landings import TAIL_DEGREES, Landing
from vision.numerics import smoothed

# What the filter tells apart, and how likely each is before any press.
OFFSET_STEP_S = 0.001
MAX_OFFSET_S = 0.6
OFFSETS_S = np.arange(-MAX_OFFSET_S, MAX_OFFSET_S, OFFSET_STEP_S)
USUAL_OFFSET_S = 0.06  # cameras keep sound and picture about this close,
STREAM_CHANCE = 0.2  # but a stream may have any offset
DRIFTS_S_PER_S = np.linspace(-0.002, 0.002, 17)
DRIFT_CHANCE = 0.3  # most recordings have one clock for both
SILENT_SHARES = np.array([0.05, 0.25, 0.5, 0.75, 1.0])  # the last is a microphone that hears no slaps
WANDER_S_PER_ROOT_S = 0.0002  # a random walk, which also covers the drifts between those above
RESTART_CHANCE = 0.01  # before each batch of presses: a stream may skip, and a room may change

# The sound is used once this share of the belief lies this near to one offset.
MIN_OFFSET_SHARE, OFFSET_WITHIN_S = 0.9, 0.03

# Clutter is the slaps that no press explains. It comes in bursts, so it is measured around the presses.
USUAL_CLUTTER_HZ, USUAL_CLUTTER_FOR_S = 0.5, 1.0  # counts as if it had been measured for so long
USUAL_SILENT_SHARE, RACE_CLUTTER_HZ = 0.3, 2.0  # for a single contact, to which others' presses are clutter

SLAP_SIGMA_S = 0.001  # fingers do not land quite together, and a table is 3 ms of sound across
MERGED_S = 0.007  # two landings this near sound as one
PICTURE_BIAS_S = 0.0013  # what all of a game's landings may share, and the offset then takes up
TAIL_PEAK = 0.375  # the height of Student's t with `TAIL_DEGREES`
COVERAGE = 0.98  # of the belief lies within the margin
MARGIN_SIGMAS = 3.75  # which is so many sigmas of that t

# These only bound the work.
OFFSETS_TRIED, PLANS_KEPT, SLAPS_KEPT = 100, 32, 500
FINE_STEP_S = 0.00025
TIMES_S = np.arange(-MAX_OFFSET_S, MAX_OFFSET_S, FINE_STEP_S)  # around a landing


@dataclass(frozen=True)
class Timed:
    at_s: float
    margin_s: float
    heard: bool

    @property
    def landing(self) -> Landing:
        return Landing(self.at_s, self.margin_s / MARGIN_SIGMAS)


class LandingTimer:
    def __init__(self) -> None:
        self._belief = _prior()  # by silent share, drift and offset
        self._at_s: float | None = None  # the moment that the belief is about
        # How much later the sound was than the picture at the last presses. None while that is unclear.
        self.offset: Landing | None = None
        self._slaps_s: deque[float] = deque(maxlen=SLAPS_KEPT)

    def hear(self, slaps_s: Sequence[float]) -> None:
        self._slaps_s.extend(slaps_s)

    def _likeliest_offset(self) -> Landing | None:
        belief = self._belief[:-1].sum(axis=(0, 1))
        near = np.abs(OFFSETS_S - OFFSETS_S[belief.argmax()]) < OFFSET_WITHIN_S
        if belief[near].sum() < MIN_OFFSET_SHARE:
            return None
        mean_s = float(np.average(OFFSETS_S[near], weights=belief[near]))
        variance = float(np.average((OFFSETS_S[near] - mean_s) ** 2, weights=belief[near]))
        return Landing(mean_s, (variance + PICTURE_BIAS_S**2) ** 0.5)

    def slap_odds(self, landing: Landing) -> float:
        """How much likelier the sound is if fingers landed then than if they paused in the air."""
        if (offset := self.offset) is None:
            return 1.0
        expected = Landing(landing.at_s + offset.at_s, float(np.hypot(landing.sigma_s, offset.sigma_s)))
        density = _density(np.array(self._slaps_s), expected).max(initial=0)
        return float(USUAL_SILENT_SHARE + (1 - USUAL_SILENT_SHARE) * density / RACE_CLUTTER_HZ)

    def learn(self, landings: Sequence[Landing]) -> None:
        """Takes in new presses. Each press may be given only once."""
        if not landings:
            return
        belief, at_s = self._belief_at(landings)
        belief = (1 - RESTART_CHANCE) * belief + RESTART_CHANCE * _prior()
        slaps_s, clutter_hz = self._sound_around(landings)
        # Within one batch the sound drifts too, but by little beside the picture's error.
        belief *= _fit_of_offsets(landings, slaps_s, clutter_hz)[:, None, :]
        self._belief, self._at_s = belief / belief.sum(), at_s
        self.offset = self._likeliest_offset()

    def times(self, landings: Sequence[Landing]) -> list[Timed]:
        """Give all the presses of a round together, because they compete for its slaps."""
        if not landings or self.offset is None:
            return [_timed(seen, _density(seen.at_s + TIMES_S, seen), heard=False) for seen in landings]
        slaps_s, clutter_hz = self._sound_around(landings)
        clock_belief, at_s = self._belief_at(landings)
        silent, drifts, offsets_s = _draws(clock_belief)
        # Where each slap lies on the picture's clock, by draw and slap.
        landed_s = at_s + (slaps_s - offsets_s[:, None] - at_s) / (1 + drifts[:, None])
        own, merged = _whose_slaps(landings, landed_s, silent, clutter_hz)
        times = []
        for seen, own_chances, merged_chances in zip(landings, own, merged, strict=True):
            heard_chance = own_chances.sum() + merged_chances.sum()
            belief = (
                max(0.0, 1 - heard_chance) * _density(seen.at_s + TIMES_S, seen)
                + _blurred(landed_s - seen.at_s, own_chances, SLAP_SIGMA_S)
                + _blurred(landed_s - seen.at_s, merged_chances, MERGED_S / 2)
            )
            times.append(_timed(seen, belief, heard=bool(heard_chance > 0.5)))
        return _told_apart(times, own.sum(axis=1))

    def _belief_at(self, landings: Sequence[Landing]) -> tuple[Array, float]:
        """The belief as it is in the middle of these presses, and that moment."""
        at_s = float(np.mean([seen.at_s for seen in landings]))
        return _drifted(self._belief, 0.0 if self._at_s is None else at_s - self._at_s), at_s

    def _sound_around(self, landings: Sequence[Landing]) -> tuple[Array, float]:
        """The slaps that these presses may have made, and the rate of those that they cannot explain."""
        offset = self.offset
        seen_s = np.sort([seen.at_s for seen in landings]) + (offset.at_s if offset else 0.0)
        slaps_s = np.array(self._slaps_s)
        slaps_s = slaps_s[np.abs(slaps_s[:, None] - seen_s).min(axis=1) < MAX_OFFSET_S]
        listened_s = 2 * MAX_OFFSET_S + np.minimum(np.diff(seen_s), 2 * MAX_OFFSET_S).sum()
        heard = len(landings) * (1 - SILENT_SHARES @ self._belief.sum(axis=(1, 2)))
        unexplained = max(0.0, len(slaps_s) - heard) + USUAL_CLUTTER_HZ * USUAL_CLUTTER_FOR_S
        return slaps_s, float(unexplained / (listened_s + USUAL_CLUTTER_FOR_S))


def _prior() -> Array:
    usual = np.exp(-((OFFSETS_S / USUAL_OFFSET_S) ** 2) / 2)
    offsets = (1 - STREAM_CHANCE) * usual / usual.sum() + STREAM_CHANCE / len(OFFSETS_S)
    drifts = np.full(len(DRIFTS_S_PER_S), DRIFT_CHANCE / len(DRIFTS_S_PER_S))
    drifts[len(drifts) // 2] += 1 - DRIFT_CHANCE
    return np.tile(np.outer(drifts, offsets) / len(SILENT_SHARES), (len(SILENT_SHARES), 1, 1))


def _drifted(belief: Array, passed_s: float) -> Array:
    """The belief so much later. What drifts out of range is lost."""
    moved = [
        [
            np.interp(OFFSETS_S - drift * passed_s, OFFSETS_S, row, 0, 0)
            for drift, row in zip(DRIFTS_S_PER_S, rows, strict=True)
        ]
        for rows in belief
    ]
    wander_s = WANDER_S_PER_ROOT_S * abs(passed_s) ** 0.5
    later = smoothed(np.array(moved), wander_s / OFFSET_STEP_S)
    return np.asarray(later / later.sum())


def _density(times_s: Array, seen: Landing) -> Array:
    """How likely it is, per second, that the hand landed at these times, by the picture alone."""
    sigma_s = np.hypot(seen.sigma_s, SLAP_SIGMA_S)
    late_s = times_s - seen.at_s
    squares = 1 + (late_s / sigma_s) ** 2 / TAIL_DEGREES
    return np.asarray(TAIL_PEAK / sigma_s * squares ** (-(TAIL_DEGREES + 1) / 2))


def _fit_of_offsets(landings: Sequence[Landing], slaps_s: Array, clutter_hz: float) -> Array:
    """The likelihood of the slaps, by silent share and offset, against their all being clutter."""
    silent = SILENT_SHARES[:, None]
    fits = np.ones((len(SILENT_SHARES), len(OFFSETS_S)))
    free = np.ones((len(slaps_s), *fits.shape))  # the chance that no earlier press took the slap
    for seen in sorted(landings, key=lambda seen: seen.sigma_s):
        density = _density(slaps_s[:, None, None] - OFFSETS_S, seen)
        takes = (1 - silent) * density * free / clutter_hz
        merges = 2 * MERGED_S * density * (1 - free)
        fit = silent + (takes + merges).sum(axis=0)
        free *= 1 - takes / fit
        fits *= fit
    return fits


def _draws(belief: Array) -> tuple[Array, Array, Array]:
    """Silent shares, drifts and offsets that stand for equal parts of the belief."""
    by_offset = belief.sum(axis=(0, 1))
    steps = np.searchsorted(np.cumsum(by_offset), (np.arange(OFFSETS_TRIED) + 0.5) / OFFSETS_TRIED)
    given = belief[:, :, steps] / by_offset[steps]
    return SILENT_SHARES @ given.sum(axis=1), DRIFTS_S_PER_S @ given.sum(axis=0), OFFSETS_S[steps]


def _whose_slaps(
    landings: Sequence[Landing], landed_s: Array, silent: Array, clutter_hz: float
) -> tuple[Array, Array]:
    """By press, draw and slap: the chance that the slap is the press's own, and that it is shared.

    A plan gives each press a slap or none. A beam search keeps the likeliest plans for each draw.
    """
    draws, slaps = landed_s.shape
    rows, options = np.arange(draws)[:, None], np.arange(slaps + 1)  # the last option is no slap
    weights, plans = np.ones((draws, 1)), np.zeros((draws, 1, 0), int)
    for seen in landings:
        is_taken = (plans[..., None] == options[:-1]).any(axis=2)
        odds = np.where(is_taken, 2 * MERGED_S, (1 - silent[:, None, None]) / clutter_hz)
        takes = weights[..., None] * odds * _density(landed_s, seen)[:, None]
        longer = np.dstack([takes, weights * silent[:, None]]).reshape(draws, -1)
        best = np.argsort(-longer)[:, :PLANS_KEPT]
        weights = longer[rows, best] / longer[rows, best].sum(axis=1, keepdims=True)
        plans = np.dstack([plans[rows, best // len(options)], best % len(options)])
    took = plans[..., None] == options[:-1]  # by draw, plan, press and slap
    is_shared = took.sum(axis=2, keepdims=True) > 1
    own, merged = (
        np.einsum("dk,dkps->pds", weights / draws, took & which) for which in (~is_shared, is_shared)
    )
    return own, merged


def _blurred(times_s: Array, chances: Array, sigma_s: float) -> Array:
    """The density over TIMES_S of times that have these chances and this spread."""
    edges_s = np.append(TIMES_S, TIMES_S[-1] + FINE_STEP_S) - FINE_STEP_S / 2
    density = np.histogram(times_s, edges_s, weights=chances)[0].clip(0) / FINE_STEP_S
    return smoothed(density, np.hypot(sigma_s, PICTURE_BIAS_S) / FINE_STEP_S)


def _timed(seen: Landing, belief: Array, heard: bool) -> Timed:
    """The shortest interval that holds nearly all of the belief."""
    below = np.cumsum(belief) / belief.sum()
    ends = np.searchsorted(below, below + COVERAGE)
    starts = np.flatnonzero(ends < len(below))
    widths = ends[starts] - starts
    start = int(np.median(starts[widths == widths.min()]))
    from_s, to_s = TIMES_S[start], TIMES_S[ends[start]] + FINE_STEP_S
    return Timed(float(seen.at_s + (from_s + to_s) / 2), float(to_s - from_s) / 2, heard)


def _told_apart(times: Sequence[Timed], chances: Array) -> list[Timed]:
    """Keeps the margins of presses from overlapping if each surely has a slap of its own.

    What is left of their margins is mostly the offset's error, which moves them alike and keeps their order.
    """
    sure = [n for n in range(len(times)) if chances[n].max(initial=0) > COVERAGE]
    narrowed = list(times)
    for n in sure:
        gap_s = min((abs(times[n].at_s - times[m].at_s) for m in sure if m != n), default=np.inf)
        if gap_s > MERGED_S:
            narrowed[n] = replace(times[n], margin_s=min(times[n].margin_s, (gap_s - OFFSET_STEP_S) / 2))
    return narrowed
