"""The bones of a right hand, and the poses that it takes.

The hand's own frame is in millimetres from the wrist: x to the little finger, y to the fingertips, z out of
the back of the hand. Joints are numbered as MediaPipe numbers them.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from .kinds import Array, Colour

Pose = Literal["resting", "open", "three_fingers", "one_finger", "flat_palm", "fist", "carrying"]

SKIN_TONES: tuple[Colour, ...] = (
    (178, 198, 238),
    (150, 178, 226),
    (122, 160, 208),
    (94, 130, 182),
    (70, 98, 146),
    (50, 68, 102),
)

# Thumb, index, middle, ring and little finger of an adult's hand, 185 mm long.
_ROOTS_MM = np.array([(-19, 22, -5), (-25, 87, 0), (-4, 92, 2), (15, 87, 0), (32, 77, -3)], float)
_BONES_MM = np.array([(42, 31, 22), (43, 24, 17), (46, 27, 18), (43, 26, 17), (34, 19, 16)], float)
_HABIT_DEG = 3.0  # how far one person's pose differs from another's, at each joint


@dataclass(frozen=True)
class Build:
    """One person's hands and arms."""

    skin: Colour = SKIN_TONES[1]
    size: float = 1.0
    sleeve: Colour | None = None
    polish: Colour | None = None
    tucks: bool = False  # folds thumb and little finger away for a press; others hold them aside
    habit: int = 0  # seeds the small ways in which this person's poses and skin differ


@dataclass(frozen=True)
class _Shape:
    # For each digit, in degrees. Thumb: spread, dip, and two bends inward. Fingers: spread, three bends.
    angles: tuple[tuple[float, float, float, float], ...]
    touching: tuple[int, ...]  # the joints whose mean is put on the target
    slope: float  # rise of the arm for each millimetre back from the target


_TOGETHER = ((2.5, 8, 14, 8), (0, 10, 19, 10), (-1.5, 8, 14, 8))
_FOLDED = ((0, 62, 95, 50), (0, 64, 95, 50), (-2, 64, 95, 50), (-5, 62, 90, 50))
_TUCKED = _Shape(((-24, 38, 26, 30), *_TOGETHER, (4, 48, 85, 45)), (8, 12, 16), 0.24)
_SHAPES: dict[Pose, _Shape] = {
    "resting": _Shape(
        ((-38, 12, 10, 6), (-6, 6, 18, 10), (0, 6, 20, 10), (5, 6, 20, 10), (13, 6, 16, 10)), (12,), 0.08
    ),
    "open": _Shape(
        ((-46, 10, 8, 2), (-9, 4, 10, 6), (0, 4, 12, 6), (8, 4, 12, 6), (19, 2, 10, 6)), (8, 12, 16), 0.16
    ),
    "three_fingers": _Shape(((-40, 14, 14, 8), *_TOGETHER, (13, -2, 22, 16)), (8, 12, 16), 0.24),
    "one_finger": _Shape(((-30, 28, 24, 24), (2, 8, 10, 6), *_FOLDED[1:]), (8,), 0.28),
    "flat_palm": _Shape(
        ((-55, 4, 4, -6), (-12, 0, 2, 0), (-1, 0, 2, 0), (10, 0, 2, 0), (25, 0, 2, 0)), (0, 9, 10), 0.05
    ),
    "fist": _Shape(((-32, 24, 30, 40), *_FOLDED), (9, 10, 13, 14), 0.14),
    "carrying": _Shape(
        ((-28, 26, 20, 14), (-2, 26, 38, 20), (-3, 26, 42, 22), (-2, 34, 56, 28), (2, 36, 60, 30)),
        (8, 12),
        0.26,
    ),
}


@dataclass(frozen=True)
class Stance:
    """A pose, or a point on the way from one to another."""

    pose: Pose
    towards: Pose = "open"
    share: float = 0.0


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints_mm: Array  # 21 x 3
    touch_mm: Array  # the point of the hand that is put on the target
    slope: float


@lru_cache(maxsize=1024)
def skeleton(stance: Stance, tucks: bool, habit: int) -> Skeleton:
    start, end = (_shape(pose, tucks) for pose in (stance.pose, stance.towards))
    shares = (1 - stance.share, stance.share)
    angles = np.average([start.angles, end.angles], axis=0, weights=shares)
    joints = _joints(np.radians(angles + _habit(habit)))
    touches = [joints[list(shape.touching)].mean(axis=0) for shape in (start, end)]
    slope = float(np.average([start.slope, end.slope], weights=shares))
    return Skeleton(joints, np.average(touches, axis=0, weights=shares), slope)


def _shape(pose: Pose, tucks: bool) -> _Shape:
    return _TUCKED if tucks and pose == "three_fingers" else _SHAPES[pose]


def _habit(seed: int) -> Array:
    degrees = np.random.default_rng(seed).normal(0, _HABIT_DEG, (5, 4))
    degrees[1:4, 0] /= 3  # or the three pressing fingers would cross
    return degrees


def _joints(angles: Array) -> Array:
    spread = np.repeat(angles[:, :1], 3, axis=1)
    dip = np.cumsum(angles[:, 1:], axis=1)
    # The thumb bends sideways, where the fingers bend down.
    spread[0] += (0, angles[0, 2], angles[0, 2] + angles[0, 3])
    dip[0] = angles[0, 1]
    steps = np.stack([np.sin(spread) * np.cos(dip), np.cos(spread) * np.cos(dip), -np.sin(dip)], axis=2)
    roots = _ROOTS_MM[:, None]
    digits = np.concatenate([roots, roots + np.cumsum(steps * _BONES_MM[..., None], axis=1)], axis=1)
    return np.vstack([np.zeros(3), digits.reshape(-1, 3)])
