"""Finding one hand again in other frames, to a fraction of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Array, Image

# The patch is upright, fingers on top, at a fixed scale whatever the camera's.
HAND_PX = 112
PATCH_SIZE = (160, 208)
TIP_AT = np.array([80.0, 40.0])
WINDOW = (13, 13)
LEVELS = 2
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)
MIN_POINTS = 6
# Points agree on a motion within this, plus a share of the motion itself, which blurs them.
AGREE_PX = 0.9
AGREE_SHARE = 0.07
MAX_GROWTH = 0.25  # a hand is never a quarter of the way up to the camera
MIN_LIKENESS = 0.25
AROUND_POINT = (np.mgrid[-4:5:2, -4:5:2].reshape(2, -1).T).astype(np.float32)
# Shading wider than a finger is other hands' shadows, not this hand's skin.
SHADING_PX = 15


@dataclass(frozen=True)
class Shift:
    """Where a hand is, against where it was cut out."""

    offset_px: Array
    scale: float
    share: float  # of its points that agree


class HandPatch:
    def __init__(self, image: Image, tip: Array, wrist: Array, spots: Array) -> None:
        """The image is grey. `spots` are places on the hand that nothing covers."""
        up = (tip - wrist) / HAND_PX
        self._axes = np.array([[-up[1], -up[0]], [up[0], -up[1]]])
        self._origin = tip - self._axes @ TIP_AT
        self._points = np.linalg.solve(self._axes, (spots - self._origin).T).T.astype(np.float32)
        self._middle = self._points.sum(axis=0) / max(1, len(spots))
        self._cut = self._cut_out(image, np.zeros(2))

    def find(self, image: Image, expected_px: Array) -> Shift | None:
        if len(self._points) < MIN_POINTS:
            return None
        cut = self._cut_out(image, expected_px)
        found, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self._cut, cut, self._points, self._points.copy(), winSize=WINDOW, maxLevel=LEVELS, criteria=STOP
        )
        kept = tracked.ravel() > 0
        points, moves = self._points[kept], (found - self._points)[kept]
        if len(points) < MIN_POINTS:
            return None
        reach = np.hypot(*np.linalg.solve(self._axes, expected_px)) + np.hypot(*np.median(moves, axis=0))
        fit, agreeing = cv2.estimateAffinePartial2D(
            points,
            points + moves,
            None,
            cv2.RANSAC,
            AGREE_PX + AGREE_SHARE * reach,
            maxIters=60,
            refineIters=3,
        )
        if fit is None or agreeing.sum() < MIN_POINTS or abs(np.hypot(*fit[0, :2]) - 1) > MAX_GROWTH:
            return None
        if _likeness(self._cut, cut, points[agreeing.ravel() > 0], fit) < MIN_LIKENESS:
            return None
        move = fit[:, :2] @ self._middle + fit[:, 2] - self._middle
        share = float(agreeing.sum() / len(self._points))
        return Shift(expected_px + self._axes @ move, float(np.hypot(*fit[0, :2])), share)

    @property
    def middle(self) -> Array:
        """The point whose offset is reported, in the picture that the patch was cut from."""
        middle: Array = self._origin + self._axes @ self._middle
        return middle

    def shift(self, by_px: Array) -> None:
        self._origin = self._origin + by_px

    def _cut_out(self, image: Image, offset_px: Array) -> Image:
        placing = np.column_stack([self._axes, self._origin + offset_px])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(image, placing, PATCH_SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        grey = cv2.GaussianBlur(cut, (3, 3), 0)
        # Dividing by the local brightness makes dark and pale skin alike.
        return cv2.divide(grey, cv2.blur(grey, (SHADING_PX, SHADING_PX)), scale=128)


def _likeness(before: Image, now: Image, points: Array, fit: Array) -> float:
    """Optical flow finds no motion on plain skin or cloth, whatever lay there before."""
    spots = points[:, None] + AROUND_POINT
    one, other = (
        cv2.remap(image, places, None, cv2.INTER_LINEAR).astype(np.float32)
        for image, places in ((before, spots), (now, cv2.transform(spots, fit)))
    )
    return float(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0])
