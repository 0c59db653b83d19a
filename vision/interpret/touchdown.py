"""When a hand landed, from its path.

Two things end at touchdown. The hand stops shrinking, because it stops moving away from the camera;
and its travel across the table breaks off, leaving at most a skid. For each possible moment and each
way of landing, both are fitted as curves with a corner there. How well they fit gives the time and
its doubt.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.interpret.landing_models import LANDING_MODELS, LandingModel
from vision.kinds import Array
from vision.states import PathSample

AWAY_HANDS = 0.03  # planted fingers sway less in a moment
RAISED = 0.014  # this much larger than at rest, a hand is 1 to 2 cm in the air
SURELY, REST_SAMPLES = 0.6, 3  # so much nearer, for so long, it was surely at rest
REST_S, GENTLY = 0.12, 0.45
UNSEEN_S = 0.045

# The part of the path that is fitted, around the arrival, and the moments that are tried.
BEFORE_S, AFTER_S, NEAR_HANDS = 0.2, 0.17, 0.4
SKID_S, LATE_S, GRID_S = 0.12, 0.07, 0.003
# Back, aside and up: the tracking's noise at rest, and its growth with the way left to go.
TRACKING_NOISE = np.array([(0.003, 0.03), (0.003, 0.03), (0.0015, 0.05)])
HIDDEN_POWER = 1.5
DEGREES = 4.0
MIN_DOUBT_S, HIDDEN_DOUBT_S, CLEAR_SHARE = 0.0015, 0.04, 0.6


@dataclass(frozen=True)
class Touchdown:
    at_s: float
    doubt_s: float  # one standard deviation
    abruptness: float = 0.0  # log odds that the table stopped it, and that it did not glide to a halt


def arrival(path: Sequence[PathSample]) -> int | None:
    """The first sample at rest after the last move. None if the hand was there all along."""
    brisk = _brisk_arrival(path)
    if brisk is not None:
        return brisk
    # It may have come down too gently for that.
    away = [math.hypot(*s.offset) > AWAY_HANDS * GENTLY or s.scale - 1 > RAISED * GENTLY for s in path]
    return next((n + 1 for n in range(len(path) - 2, 1, -1) if all(away[n - 2 : n + 1])), None)


def _brisk_arrival(path: Sequence[PathSample]) -> int | None:
    def is_away(index: int, rest: Array, slack: float = 1.0) -> bool:
        sample = path[index]
        return (
            math.dist(sample.offset, rest[:2]) > slack * AWAY_HANDS or sample.scale - rest[2] > slack * RAISED
        )

    index = len(path) - 1
    while index > 0:
        resting = [(*s.offset, s.scale) for s in path[index:] if s.at_s < path[index].at_s + REST_S]
        rest = np.sort(resting, axis=0)[len(resting) // 2]
        # One sample alone may be a slip of the tracking, and so are more if the hand lay there before them.
        if is_away(index - 1, rest) and is_away(max(0, index - 2), rest):
            lay = [not is_away(earlier, rest, SURELY) for earlier in range(index)]
            runs = [start for start in range(index - REST_SAMPLES) if all(lay[start : start + REST_SAMPLES])]
            if not runs:
                return index
            index = runs[0] + 1
        index -= 1
    return None


def touchdown(path: Sequence[PathSample], pointing: Array) -> Touchdown:
    index = arrival(path)
    if index is None:  # it came while something hid it
        return Touchdown(path[0].at_s - UNSEEN_S, UNSEEN_S)
    before_s, after_s = path[index - 1].at_s, path[index].at_s
    rest = np.array(path[index].offset)
    near = [
        s
        for s in path
        if min(after_s - BEFORE_S, before_s - 0.04) <= s.at_s < after_s + AFTER_S
        and (math.dist(s.offset, rest) < NEAR_HANDS or s.at_s == before_s)
    ]
    moments_s = np.arange(before_s - SKID_S, after_s + LATE_S, GRID_S)
    left_s = moments_s[:, None] - [s.at_s for s in near]
    seen, noise = _channels(near, rest, pointing)
    fits = np.array([_evidence(model, left_s, seen, noise) for model in LANDING_MODELS])
    belief = np.exp(fits - fits.max())
    landing = np.exp(fits[1:] - fits[1:].max()).sum(axis=0)
    at_s = float(np.average(moments_s, weights=landing))
    spread_s = np.average((moments_s - at_s) ** 2, weights=landing) ** 0.5
    # A hand that was mostly hidden or blurred as it landed can be followed wrongly, however well it fits.
    share = np.mean([s.share for s in path[max(0, index - 1) : index + 1]])
    doubt_s = np.hypot(spread_s, MIN_DOUBT_S + HIDDEN_DOUBT_S * max(0.0, float(1 - share / CLEAR_SHARE)))
    return Touchdown(
        at_s, float(doubt_s), float(np.log(belief[1:].sum() + 1e-9) - np.log(belief[0].sum() + 1e-9))
    )


def _channels(samples: Sequence[PathSample], rest: Array, pointing: Array) -> tuple[Array, Array]:
    """How far back, aside and up the hand was, and how loosely each is known. Blur grows with speed."""
    offsets = np.array([s.offset for s in samples]) - rest
    seen = np.array(
        [-offsets @ pointing, offsets @ (pointing[::-1] * (-1, 1)), [s.scale - 1 for s in samples]]
    )
    hidden = (0.9 / np.array([s.share for s in samples])) ** HIDDEN_POWER
    return seen, (TRACKING_NOISE[:, :1] + TRACKING_NOISE[:, 1:] * np.hypot(*offsets.T)) * hidden


def _evidence(model: LandingModel, left_s: Array, seen: Array, noise: Array) -> Array:
    """For each moment, the log likelihood of the path, over all sizes that the curves may have."""
    curves = model.curves(left_s)  # by moment, sample and curve
    columns = np.empty((len(seen), *left_s.shape, curves.shape[-1] + 1))  # by channel first
    columns[..., :-1] = curves * model.spreads[:, None, None]
    columns[..., -1] = seen[:, None] - (curves @ model.means.T).transpose(2, 0, 1)
    columns /= noise[:, None, :, None]
    # With the misfit as a last column, one Cholesky factor gives both the determinant of the normal
    # equations and the sum of squares that their solution leaves.
    prior = np.diag([*np.ones(curves.shape[-1]), DEGREES])
    pivots = np.log(np.linalg.cholesky(columns.swapaxes(2, 3) @ columns + prior).diagonal(axis1=2, axis2=3))
    # Student's t: how noisy this hand's tracking is shows only in the fit.
    fit = -pivots[..., :-1].sum(axis=-1) - (DEGREES + seen.shape[1]) * pivots[..., -1]
    evidence: Array = fit.sum(axis=0) + np.log(model.chance)
    return evidence
