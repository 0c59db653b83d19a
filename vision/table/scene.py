"""A small, evenly exposed copy of a picture, in which pieces are looked for."""

from functools import cached_property

import cv2
import numpy as np

from vision.kinds import Array, Box, Image
from vision.table.pieces import Piece, clipped

# At this many pixels (960 x 540) a set of 45 tokens still shows the paper round its pictures.
WORK_PIXELS = 960 * 540
# The brightest things in view are brought to this level, so that dim rooms need no thresholds of their own.
WHITE_LEVEL = 230
MAX_GAIN = 8.0


def shrunk(image: Image, scale: float) -> Image:
    """Halves first: OpenCV averages areas several times faster by whole factors."""
    height, width = image.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def sampled(image: Array, points: Array) -> Array:
    """The image's values at points shaped (rows, columns, 2)."""
    places = np.ascontiguousarray(points, np.float32)
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class Scene:
    def __init__(self, image: Image, box: Box | None = None, scale: float | None = None) -> None:
        left, top, right, bottom = clipped(box or (0, 0, image.shape[1], image.shape[0]), image)
        self.scale = scale or min(1.0, (WORK_PIXELS / ((right - left) * (bottom - top))) ** 0.5)
        small = shrunk(image[top:bottom, left:right], self.scale)
        self.height, self.width = small.shape[:2]
        self._origin = np.array([left, top])
        self._step = np.array([(right - left) / self.width, (bottom - top) / self.height])
        white = float(np.percentile(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)[::3, ::3], 99.5))
        self.gain = min(MAX_GAIN, WHITE_LEVEL / max(white, 1))
        self.bgr = cv2.GaussianBlur(cv2.convertScaleAbs(small, alpha=self.gain), (3, 3), 0.6)

    @cached_property
    def colours(self) -> Image:
        """Brightness and two colour differences, which are cheaper than Lab and serve as well."""
        return cv2.cvtColor(self.bgr, cv2.COLOR_BGR2YCrCb)

    @cached_property
    def slopes(self) -> Array:
        """The structure tensor xx, xy, yy of all channels, in levels per pixel, squared."""
        tensor = np.zeros((3, self.height, self.width), np.float32)
        for plane in cv2.split(self.bgr):  # one at a time, to spare memory
            across, down = (cv2.Sobel(plane, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
            for total, pair in zip(tensor, ((across, across), (across, down), (down, down)), strict=True):
                cv2.accumulateProduct(*pair, total)
        tensor /= 3
        return cv2.merge(list(tensor))

    def piece(self, outline: Array) -> Piece:
        """An outline of this scene, in pixels of the full picture."""
        return Piece.of((outline.reshape(-1, 2) + 0.5) * self._step - 0.5 + self._origin)

    def local(self, points: Array) -> Array:
        inside: Array = (points - self._origin + 0.5) / self._step - 0.5
        return inside
