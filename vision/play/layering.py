"""Whose fingers lie underneath, of two hands on one token.

Where both hands' fingers should be, the picture shows only the upper ones. So each hand's fingertips
are looked up in a frame from just before they met, and those that still look the same are on top.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from vision.kinds import Array
from vision.play.approach import Sample
from vision.play.holds import Hold
from vision.play.stills import Film
from vision.play.touchdown import Touchdown

# In hand lengths.
FINGER_RADIUS = 0.04
APART = 0.06
TIPS = np.array(
    [(back, side) for back in np.arange(-0.04, 0.2, 0.015) for side in np.arange(-0.15, 0.15, 0.015)]
)
FINGERS = [(8, 7), (7, 6), (12, 11), (11, 10), (16, 15), (15, 14)]
MIN_SHARED = 10  # points
NOISE_LEVELS = 4.0
ODDS_PER_MISMATCH, MOST_ODDS = 3.0, 3.0  # a later hand can also slide in underneath


def odds_of_lying_under(one: Hold, other: Hold, film: Film) -> float:
    """Log odds that `one` is the lower hand. Zero where the fingers only touch, or cannot be seen."""
    if one.hand.landmarks is None or other.hand.landmarks is None:
        return 0.0
    points = np.vstack([hold.hand.pose.points(TIPS) for hold in (one, other)])
    shared = points[_on_fingers(points, one) & _on_fingers(points, other)]
    apart_s = _last_apart_s(one, other)
    if len(shared) < MIN_SHARED or apart_s is None:
        return 0.0
    now = film.colours(max(one.found_at_s, other.found_at_s), shared)
    mismatches = []
    for hold in (one, other):
        sample = _at(hold.path, apart_s)
        mismatches.append(
            np.abs(film.colours(sample.at_s, _moved(shared, hold, sample)) - now).mean() + NOISE_LEVELS
        )
    return float(np.clip(ODDS_PER_MISMATCH * np.log(mismatches[0] / mismatches[1]), -MOST_ODDS, MOST_ODDS))


def in_order(first: Touchdown, second: Touchdown, odds: float) -> tuple[Touchdown, Touchdown]:
    """Both landings, moved by as much as those log odds for this order justify."""
    spread_s = float(np.hypot(first.doubt_s, second.doubt_s))
    lead, chance = (second.at_s - first.at_s) / spread_s, 1 / (1 + np.exp(-odds))
    # The mean of a normal gap, once its two signs are weighed differently.
    fitting = chance * NormalDist().cdf(lead) + (1 - chance) * NormalDist().cdf(-lead)
    pull = float((2 * chance - 1) * np.exp(-(lead**2) / 2) / np.sqrt(2 * np.pi) / fitting / spread_s)
    return (
        replace(first, at_s=first.at_s - pull * first.doubt_s**2),
        replace(second, at_s=second.at_s + pull * second.doubt_s**2),
    )


def _on_fingers(points: Array, hold: Hold) -> Array:
    assert hold.hand.landmarks is not None
    ends = hold.hand.landmarks[FINGERS, :2]
    bones, offsets = ends[:, 1] - ends[:, 0], points[:, None] - ends[:, 0]
    along = np.clip((offsets * bones).sum(axis=2) / ((bones**2).sum(axis=1) + 1e-6), 0, 1)
    away = np.linalg.norm(offsets - along[..., None] * bones, axis=2).min(axis=1)
    on_fingers: Array = away < FINGER_RADIUS * hold.hand.pose.length_px
    return on_fingers


def _last_apart_s(one: Hold, other: Hold) -> float | None:
    times_s = {s.at_s for s in one.path} & {s.at_s for s in other.path}
    gaps = {t: np.hypot(*(_at(one.path, t).offset - _at(other.path, t).offset)) for t in times_s}
    landed_s = max(hold.landed.at_s if hold.landed else 0.0 for hold in (one, other))
    return max((at_s for at_s, gap in gaps.items() if gap > 2 * APART and at_s < landed_s), default=None)


def _at(path: Sequence[Sample], at_s: float) -> Sample:
    return min(path, key=lambda sample: abs(sample.at_s - at_s))


def _moved(points: Array, hold: Hold, sample: Sample) -> Array:
    pose = hold.hand.pose
    middle = hold.patch.middle
    moved: Array = middle + (points - middle) * sample.scale + sample.offset * pose.length_px
    return moved
