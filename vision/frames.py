"""One picture or one stretch of sound, with its time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2

from vision.kinds import Array, Box, Image, Size

THUMBNAIL_SIZE = (256, 144)


class Frame(Protocol):
    """An upright picture, converted only when and as large as it is asked for."""

    @property
    def at_s(self) -> float: ...

    @property
    def size_px(self) -> Size: ...

    @property
    def thumbnail(self) -> Image:
        """Small, grey and quick to make, to tell whether anything has moved."""

    def bgr(self, size_px: Size | None = None) -> Image: ...

    def part(self, box: Box) -> Image:
        """In BGR at full size. The box lies within the picture."""


def thumbnail_of(picture: Image) -> Image:
    """Each of its pixels averages sixteen, which takes out the camera's noise."""
    double = cv2.resize(
        picture, (2 * THUMBNAIL_SIZE[0], 2 * THUMBNAIL_SIZE[1]), interpolation=cv2.INTER_LINEAR
    )
    small = cv2.resize(double, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
    return small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


@dataclass(frozen=True)
class ArrayFrame:
    at_s: float
    image: Image

    @property
    def size_px(self) -> Size:
        return self.image.shape[1], self.image.shape[0]

    @cached_property
    def thumbnail(self) -> Image:
        return thumbnail_of(self.image)

    def bgr(self, size_px: Size | None = None) -> Image:
        if size_px in (None, self.size_px):
            return self.image
        return cv2.resize(self.image, size_px, interpolation=cv2.INTER_AREA)

    def part(self, box: Box) -> Image:
        left, top, right, bottom = box
        return self.image[top:bottom, left:right]


@dataclass(frozen=True)
class Sound:
    """Mono samples from -1 to 1; the first is at `at_s` on the frames' clock."""

    at_s: float
    rate_hz: int
    samples: Array
