"""A hand's path to where it stopped, found to a fraction of a pixel by following it backwards.

Going backwards lets every frame be compared with one sharp picture of the hand at rest, so errors do not
add up from frame to frame.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision.kinds import Array, Image, as_point
from vision.states import PathSample
from vision.steady import SteadyFrame

# The patch is upright, fingers on top, at a fixed scale whatever the camera's.
PATCH_HAND_PX = 112
PATCH_SIZE = (160, 208)
TIP_AT = np.array([80.0, 40.0])
WINDOW, PYRAMID_LEVELS = (13, 13), 2
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)
MIN_POINTS = 6
# Points agree on a motion within this, plus a share of the motion itself, which blurs them.
PATCH_AGREE_PX, AGREE_SHARE = 0.9, 0.07
MAX_GROWTH = 0.25  # a hand is never a quarter of the way up to the camera
MIN_LIKENESS = 0.25
AROUND_POINT = (np.mgrid[-4:5:2, -4:5:2].reshape(2, -1).T).astype(np.float32)

FAR_HANDS = 0.42  # further out, the hand is too blurred to say anything about the landing
MOVING_HANDS = 0.01  # in one frame
MIN_SHARE, GOOD_SHARE = 0.3, 0.5
MAX_LOST_S = 0.25  # another arm may sweep over it
MAX_STEP_S = 0.07  # further back than this, its speed says nothing


class HandPatch:
    """One picture of a hand, to be found again in other frames."""

    def __init__(self, frame: SteadyFrame, tip: Array, axis: Array, spots: Array) -> None:
        """`spots` are places on the hand that nothing covers."""
        self._length_px = float(np.hypot(*axis))
        self.pointing = axis / self._length_px
        up = axis / PATCH_HAND_PX
        self._axes = np.array([[-up[1], -up[0]], [up[0], -up[1]]])
        self._origin = tip - self._axes @ TIP_AT
        self._points = np.linalg.solve(self._axes, (spots - self._origin).T).T.astype(np.float32)
        self._middle = self._points.mean(axis=0)
        self._cut = self._cut_out(frame, np.zeros(2))

    def find(self, frame: SteadyFrame, expected: Array) -> PathSample | None:
        """`expected` is the likely offset, in hand lengths."""
        expected_px = expected * self._length_px
        cut = self._cut_out(frame, expected_px)
        found, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self._cut,
            cut,
            self._points,
            self._points.copy(),
            winSize=WINDOW,
            maxLevel=PYRAMID_LEVELS,
            criteria=STOP,
        )
        kept = tracked.ravel() > 0
        points, moves = self._points[kept], (found - self._points)[kept]
        if len(points) < MIN_POINTS:
            return None
        reach_px = PATCH_HAND_PX * np.hypot(*expected) + np.hypot(*np.median(moves, axis=0))
        fit, agreeing = cv2.estimateAffinePartial2D(
            points,
            points + moves,
            None,
            cv2.RANSAC,
            PATCH_AGREE_PX + AGREE_SHARE * reach_px,
            60,
            refineIters=3,
        )
        if fit is None or agreeing.sum() < max(MIN_POINTS, MIN_SHARE * len(self._points)):
            return None
        scale = float(np.hypot(*fit[0, :2]))
        if (
            abs(scale - 1) > MAX_GROWTH
            or _likeness(self._cut, cut, points[agreeing.ravel() > 0], fit) < MIN_LIKENESS
        ):
            return None
        move = fit[:, :2] @ self._middle + fit[:, 2] - self._middle
        offset = (expected_px + self._axes @ move) / self._length_px
        return PathSample(
            frame.at_s, as_point(offset, 4), round(scale, 4), round(float(agreeing.mean() * kept.mean()), 2)
        )

    def _cut_out(self, frame: SteadyFrame, offset_px: Array) -> Image:
        placing = np.vstack([np.column_stack([self._axes, self._origin + offset_px]), (0, 0, 1)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(
            frame.texture,
            frame.table_to_work @ placing,
            PATCH_SIZE,
            flags=flags,
            borderMode=cv2.BORDER_REPLICATE,
        )


def trace_back(patch: HandPatch, frames: Sequence[SteadyFrame]) -> list[PathSample]:
    """Samples in time order. The last frame is the one that the patch was cut from."""
    path = [PathSample(frames[-1].at_s, (0.0, 0.0), 1.0, 1.0)]
    for frame in frames[-2::-1]:
        if _is_far(path) or path[-1].at_s - frame.at_s > MAX_LOST_S:
            break
        found = _search(patch, frame, path)
        # A repeated frame shows a moving hand where it no longer was.
        if found and not (frame.repeats and math.dist(found.offset, path[-1].offset) > MOVING_HANDS):
            path.append(found)
    return path[::-1]


def _distance(sample: PathSample) -> float:
    return float(np.hypot(*sample.offset))


def _is_far(path: list[PathSample]) -> bool:
    """One weak match far from a hand at rest is more likely another hand, passing over."""
    return _distance(path[-1]) > FAR_HANDS and (
        path[-1].share > GOOD_SHARE or _distance(path[-2]) > MOVING_HANDS
    )


def _search(patch: HandPatch, frame: SteadyFrame, path: list[PathSample]) -> PathSample | None:
    last, before = path[-1], path[max(-2, -len(path))]
    step_s = last.at_s - frame.at_s
    speed = np.subtract(last.offset, before.offset) / max(before.at_s - last.at_s, step_s)
    step_s = min(step_s, MAX_STEP_S)
    expected = last.offset + 1.4 * step_s * speed
    # An abrupt stop gives no warning of how far back the hand was a frame earlier.
    guesses = [expected - hands_per_s * step_s * patch.pointing for hands_per_s in (0, 3, 7)]
    if last.share < GOOD_SHARE and _distance(last) > MOVING_HANDS:
        guesses.append(0 * expected)
    best = None
    for guess in guesses:
        found = patch.find(frame, guess)
        if found is not None and (best is None or found.share > best.share):
            best = found
        if best is not None and best.share > GOOD_SHARE:
            break
    return best


def _likeness(before: Image, now: Image, points: Array, fit: Array) -> float:
    """Optical flow finds no motion on plain skin or cloth, whatever lay there before."""
    spots = points[:, None] + AROUND_POINT
    one, other = (
        cv2.remap(image, places, None, cv2.INTER_LINEAR).astype(np.float32)
        for image, places in ((before, spots), (now, cv2.transform(spots, fit)))
    )
    return float(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0])
