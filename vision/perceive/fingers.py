"""Finds fingers on a token that belong to no tracked hand.

Those that come from under an arm or a head, or from outside the picture, show too little for a track.
But they are a narrow band of skin that runs from the token outward.
"""

import cmath
from collections.abc import Sequence

import numpy as np

from vision.geometry import as_points
from vision.kinds import Point
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation
from vision.states import HandState

WAYS = np.exp(2j * np.pi * np.arange(24) / 24)
# In token widths from its middle. The nearer two must be on a hand, and the others on any part of a person.
RADII = (0.45, 0.8, 1.3, 1.8)
_SPOKES = np.outer(RADII, WAYS)
WIDEST = 8  # of the ways. More is a palm, or the side of a hand that passes by
# In hand lengths.
HALF_BREADTH = 0.45  # of a hand with its thumb
PALM_AND_WRIST = (0.35, 1.5)  # behind its tip
SPREAD_RAD = 0.8  # between a hand and its outer fingers, at most


def untracked_fingers(
    seen: Segmentation, hands: Sequence[HandState], place: Point, token_px: float
) -> list[complex]:
    """The ways that they point, as unit vectors."""
    centre, hands = complex(*place), [hand for hand in hands if hand.shown]
    if any(_lies_on(hand, centre, *PALM_AND_WRIST) for hand in hands):
        return []  # no fingers could show there
    places = as_points(spots := centre + token_px * _SPOKES)
    chances = seen.at(seen.chances[Label.HAND], places[:2]).min(axis=0)
    if chances.max() <= 0.5:
        return []
    chances = np.minimum(chances, seen.at(seen.people, places[2:]).min(axis=0))
    ways = [(n, complex(WAYS[n]), complex(spots[-1, n])) for n in np.flatnonzero(chances > 0.5)]
    for hand in hands:
        for n, way, spot in ways:
            if _lies_on(hand, spot, 0, 1) and abs(cmath.phase(-way / complex(*hand.axis))) < SPREAD_RAD:
                chances[n] = 0
    if chances.max() <= 0.5:
        return []
    around = np.roll(np.arange(len(WAYS)), -int(chances.argmin()))  # so that no band spans its two ends
    runs = np.split(around, np.flatnonzero(np.diff(chances[around] > 0.5)) + 1)
    bands = (run for run in runs if chances[run[0]] > 0.5 and 1 < len(run) <= WIDEST)
    return [-way / abs(way) for way in (complex(chances[band] @ WAYS[band]) for band in bands)]


def _lies_on(hand: HandState, spot: complex, nearest: float, furthest: float) -> bool:
    """Whether it lies on the part of a hand that is so far behind its tip."""
    behind = (complex(*hand.tip) - spot) / complex(*hand.axis)
    return nearest < behind.real < furthest and abs(behind.imag) < HALF_BREADTH
