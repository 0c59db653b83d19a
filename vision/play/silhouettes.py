"""Where hands could be, from the shape of what covers the table."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.kinds import Array, Mask

# Points of a hand, in hand lengths: back from the fingertips, and to one side.
INSIDE = np.array(
    [(0.04, 0), (0.12, 0), (0.2, -0.05), (0.2, 0.05), (0.32, -0.08), (0.32, 0), (0.32, 0.08)]
    + [(back, side) for back in (0.45, 0.6, 0.75) for side in (-0.12, 0, 0.12)]
    + [(back, side) for back in (0.95, 1.2) for side in (-0.07, 0.07)]
    + [(1.5, 0)]
)
AROUND = np.array(
    [(-0.1, 0), (-0.2, 0)]
    + [
        (back, sign * side)
        for back, side in ((-0.07, 0.11), (0.02, 0.18), (0.13, 0.21), (0.26, 0.26))
        for sign in (-1, 1)
    ]
)
FLANKS = np.array([(back, sign * side) for back, side in ((0.55, 0.36), (1.05, 0.25)) for sign in (-1, 1)])
FOREARM = np.array([(back, side) for back in (1.1, 1.3, 1.5, 1.7) for side in (-0.08, 0.08)])
OUTLINE = np.array([(-0.05, 0.12), (0.3, 0.24), (0.5, 0.34), (0.8, 0.31), (1.05, 0.22)])
FOREARM_HALF_WIDTH = 0.27
WRIST_SLACK = 1.5  # a wrist is placed less surely than fingertips
MAX_WRIST_BEND_RAD = 0.6

DIRECTIONS = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 36, endpoint=False)])
TIP_STEP = 0.07  # hand lengths between tried fingertips
MIN_COVERED = 0.8
MIN_NEW = 0.58
MIN_NEW_WITH_ARM = 0.35  # a hand that is mostly under others still has a forearm of its own
MIN_CLEAR = 0.3  # fingertips may meet a rival's
MIN_IN_VIEW = 6  # points; the fingers alone have 7

# What a pixel can be.
OPEN, NEW, KNOWN, MOVING, UNSEEN = range(5)


@dataclass(frozen=True)
class Pose:
    tip: Array  # of the middle finger
    wrist: Array

    @cached_property
    def length_px(self) -> float:
        return math.dist(self.tip, self.wrist)

    @cached_property
    def pointing(self) -> Array:
        return np.asarray((self.tip - self.wrist) / self.length_px)

    def points(self, back_and_side: Array) -> Array:
        back = self.wrist - self.tip
        return np.asarray(self.tip + back_and_side @ np.array([back, (-back[1], back[0])]))

    def holds(self, points: Array) -> Array:
        """Which of the points lie on this hand or just behind it."""
        x, y = self.pointing / self.length_px
        back, side = (self.tip - points) @ (x, y), np.abs((points - self.tip) @ (-y, x))
        inside: Array = (back > OUTLINE[0, 0]) & (back < 2) & (side < np.interp(back, *OUTLINE.T))
        return inside

    def shifted(self, offset_px: Array) -> "Pose":
        return Pose(self.tip + offset_px, self.wrist + offset_px)

    def resembles(self, other: "Pose", within: float) -> bool:
        """Whether fingertips and wrists both lie within so many hand lengths."""
        return (
            max(math.dist(self.tip, other.tip), math.dist(self.wrist, other.wrist) / WRIST_SLACK)
            < within * self.length_px
        )


def alike(poses: Sequence[Pose], others: Sequence[Pose], within: float) -> Array:
    """`Pose.resembles` for every pair."""
    these, those = (np.array([(p.tip, p.wrist) for p in each]).reshape(-1, 2, 2) for each in (poses, others))
    apart = (np.linalg.norm(these[:, None] - those, axis=3) / (1, WRIST_SLACK)).max(axis=2)
    return np.asarray(apart < within * np.array([pose.length_px for pose in poses])[:, None])


@dataclass(frozen=True)
class Arm:
    pose: Pose
    outward: Array  # along the forearm, toward the player

    def holds(self, points: Array) -> Array:
        back, aside = (
            (points - self.pose.wrist) @ way for way in (self.outward, self.outward[::-1] * (-1, 1))
        )
        on_forearm = (back > 0) & (np.abs(aside) < FOREARM_HALF_WIDTH * self.pose.length_px)
        inside: Array = self.pose.holds(points) | on_forearm
        return inside

    def shifted(self, offset_px: Array) -> "Arm":
        return Arm(self.pose.shifted(offset_px), self.outward)


@dataclass(frozen=True)
class Candidate:
    pose: Pose
    new: float  # the share of it that no known arm explains
    clear: float  # the share of the table around its fingers that is open
    is_hidden: bool = False  # proposed by where it must lie, and not by its shape


class Silhouettes:
    """The cover of one small frame, less the arms that are already known."""

    def __init__(self, cover: Mask, moving: Mask, small_per_work: float) -> None:
        self._scale = small_per_work
        kinds = np.where(cover > 0, np.where(moving > 0, MOVING, NEW), OPEN).astype(np.uint8)
        self._kinds = cv2.copyMakeBorder(kinds, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=[UNSEEN])

    def explain(self, arms: Iterable[Arm]) -> None:
        known = np.zeros_like(self._kinds)
        for arm in arms:
            for part in _shapes(arm, reach_px=sum(known.shape) / self._scale):
                cv2.fillConvexPoly(known, np.round(part * self._scale + 0.5).astype(np.int32), 1)
        self._kinds[(known > 0) & (self._kinds != OPEN) & (self._kinds != UNSEEN)] = KNOWN

    def share(self, points: Array, *kinds: int) -> float:
        """How many of the points in view are of these kinds."""
        seen = self._at(points)
        counts = np.bincount(seen, minlength=UNSEEN + 1)
        return float(sum(counts[kind] for kind in kinds) / max(1, len(seen) - counts[UNSEEN]))

    def candidates(self, hand_px: float, tips_within: Mask, most: int = 40) -> list[Candidate]:
        """Poses that would explain still, unexplained cover; the best first, none like another."""
        tips, backs = self._rough_poses(hand_px, tips_within)
        if not len(tips):
            return []
        inside, around, flanks = (self._at(_placed(tips, backs, shape)) for shape in (INSIDE, AROUND, FLANKS))
        in_view = np.maximum((inside != UNSEEN).sum(axis=1), 1)
        covered, new = 1 - (inside == OPEN).sum(axis=1) / in_view, (inside == NEW).sum(axis=1) / in_view
        clear = _clearness(around)
        score = 2 * covered + clear + 0.4 * _clearness(flanks) + 0.5 * new + 0.3 * in_view / len(INSIDE)
        still = (inside == MOVING).sum(axis=1) < 0.3 * in_view
        forearm = (self._at(_placed(tips, backs, FOREARM)) == NEW).mean(axis=1)
        unexplained = new >= np.where(forearm > 0.7, MIN_NEW_WITH_ARM, MIN_NEW)
        fitting = np.flatnonzero(
            (covered >= MIN_COVERED) & unexplained & (clear >= MIN_CLEAR) & (in_view >= MIN_IN_VIEW) & still
        )
        found: list[Candidate] = []
        while len(fitting) and len(found) < most:
            best = fitting[score[fitting].argmax()]
            found.append(Candidate(Pose(tips[best], tips[best] + backs[best]), new[best], clear[best]))
            near = np.linalg.norm(tips[fitting] - tips[best], axis=1) < 0.25 * hand_px
            fitting = fitting[~near | (backs[fitting] @ backs[best] < 0.85 * hand_px**2)]
        return found

    def arm_of(self, pose: Pose) -> Arm:
        """The straight forearm that best follows the cover from the wrist to the picture's edge."""
        bends = np.linspace(-MAX_WRIST_BEND_RAD, MAX_WRIST_BEND_RAD, 31)
        angles = np.arctan2(*-pose.pointing[::-1]) + bends
        outwards = np.column_stack([np.cos(angles), np.sin(angles)])
        shape = np.array([(back, side) for back in np.arange(0.2, 4, 0.2) for side in (-0.15, 0, 0.15)])
        seen = self._at(_placed(np.tile(pose.wrist, (len(bends), 1)), outwards * pose.length_px, shape))
        misses = (seen == OPEN).sum(axis=1) + 0.15 * (seen == KNOWN).sum(axis=1) + 6 * np.abs(bends)
        return Arm(pose, outwards[misses.argmin()])

    def _rough_poses(self, hand_px: float, tips_within: Mask) -> tuple[Array, Array]:
        step = max(1, round(TIP_STEP * hand_px * self._scale))
        inner = self._kinds[1:-1, 1:-1]
        # Only within reach of something new that is as broad as fingers.
        broad, reach = (
            np.ones((round(size * hand_px * self._scale) | 1,) * 2, np.uint8) for size in (0.15, 1.2)
        )
        near_new = cv2.dilate(cv2.erode((inner == NEW).view(np.uint8), broad), reach)
        rows, columns = np.nonzero(
            (((inner == NEW) | (inner == KNOWN)) & near_new & tips_within)[::step, ::step]
        )
        tips = np.repeat(
            (np.column_stack([columns, rows]) * step + 0.5) / self._scale, len(DIRECTIONS), axis=0
        )
        backs = np.tile(DIRECTIONS * hand_px, (len(rows), 1))
        if not len(rows):
            return tips, backs
        spine = self._at(_placed(tips, backs, np.array([(0.25, 0), (0.5, 0), (0.75, 0), (1.1, 0)])))
        kept = ((spine == OPEN).sum(axis=1) == 0) & (spine == NEW).any(axis=1)
        return tips[kept], backs[kept]

    def _at(self, points: Array) -> Array:
        height, width = self._kinds.shape
        x, y = (
            np.minimum(np.maximum(points[..., axis] * self._scale + 1, 0), size - 1).astype(np.int32)
            for axis, size in enumerate((width, height))
        )
        return np.asarray(self._kinds.take(y * width + x))


def _placed(tips: Array, backs: Array, shape: Array) -> Array:
    placed: Array = _complex(tips)[:, None] + _complex(backs)[:, None] * _complex(shape)
    return placed.view(np.float32).reshape(len(tips), len(shape), 2)


def _complex(points: Array) -> Array:
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[:, 0]


def _clearness(kinds: Array) -> Array:
    """Open table is what a hand's edge should meet; another hand there says little either way."""
    clearness: Array = np.array([1.0, 0.0, 0.7, 0.1, 0.5])[kinds].mean(axis=1)
    return clearness


def _shapes(arm: Arm, reach_px: float) -> tuple[Array, Array]:
    hand = arm.pose.points(np.vstack([OUTLINE, OUTLINE[::-1] * (1, -1)]))
    side = arm.outward[::-1] * (-1, 1) * FOREARM_HALF_WIDTH * arm.pose.length_px
    near, far = arm.pose.wrist, arm.pose.wrist + arm.outward * reach_px
    return hand, np.array([near + 0.8 * side, far + 2 * side, far - 2 * side, near - 0.8 * side])
