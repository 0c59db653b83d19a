"""One picture or one stretch of sound, with its time."""

from dataclasses import dataclass
from typing import Protocol

import cv2

from vision.kinds import Array, Image, Size


class Frame(Protocol):
    """An upright picture, converted only when and as large as it is asked for."""

    @property
    def at_s(self) -> float: ...

    @property
    def size_px(self) -> Size: ...

    def bgr(self, size_px: Size | None = None) -> Image: ...


@dataclass(frozen=True)
class ArrayFrame:
    at_s: float
    image: Image

    @property
    def size_px(self) -> Size:
        return self.image.shape[1], self.image.shape[0]

    def bgr(self, size_px: Size | None = None) -> Image:
        if size_px in (None, self.size_px):
            return self.image
        return cv2.resize(self.image, size_px, interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class Sound:
    """Mono samples from -1 to 1; the first is at `at_s` on the frames' clock."""

    at_s: float
    rate_hz: int
    samples: Array
