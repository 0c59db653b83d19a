"""Frames at the sizes that the work needs, and the last moments of them.

Everything in this package is in pixels of the *work* picture unless its name says small or full.
"""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.frames import ArrayFrame, Frame
from vision.kinds import Array, Image, Point, Size

WORK_TOKEN_PX = 30  # at least: a hand then fills MediaPipe's input
SMALL_TOKEN_PX = 9  # at least: enough for the silhouette of three fingers
MAX_WORK_PIXELS = 1280 * 720
MAX_KEPT_PIXELS = 1920 * 1080  # larger frames are kept at work size only

HISTORY_S = 1.1  # an approach, and the time to notice that it has ended
MIN_STEP_S = 1 / 75  # faster cameras are thinned to this, which bounds the memory
REPEAT_LEVELS = 10  # a codec alters a repeated frame by less; a moving hand by far more


@dataclass(frozen=True)
class Scales:
    full_px: Size
    work_px: Size
    small_px: Size
    token_px: float

    @classmethod
    def suiting(cls, full_px: Size, full_token_px: float) -> "Scales":
        width, height = full_px
        step = max(
            1, int(full_token_px / WORK_TOKEN_PX), int((width * height / MAX_WORK_PIXELS) ** 0.5 + 0.5)
        )
        # Halving is several times cheaper than any other reduction.
        small_step = 2 ** max(1, int(np.log2(full_token_px / SMALL_TOKEN_PX)))
        work, small = ((width // k, height // k) for k in (step, small_step))
        return cls(full_px, work, small, full_token_px * work[0] / width)

    @property
    def full_per_work(self) -> float:
        return self.full_px[0] / self.work_px[0]

    @property
    def small_per_work(self) -> float:
        return self.small_px[0] / self.work_px[0]

    @property
    def small_token_px(self) -> float:
        return self.token_px * self.small_per_work

    def to_full(self, place: Array) -> Point:
        return float(place[0] * self.full_per_work), float(place[1] * self.full_per_work)

    def from_full(self, place: Point | Array) -> Array:
        return np.asarray(np.divide(place, self.full_per_work))


class View:
    def __init__(self, frame: Frame, work_px: Size) -> None:
        self.at_s = frame.at_s
        self._work_px = work_px
        width, height = frame.size_px
        self._frame = (
            frame if width * height <= MAX_KEPT_PIXELS else ArrayFrame(self.at_s, frame.bgr(work_px))
        )

    @property
    def image(self) -> Image:
        if not isinstance(self._frame, ArrayFrame) or self._frame.size_px != self._work_px:
            self._frame = ArrayFrame(self.at_s, self._frame.bgr(self._work_px))
        return self._frame.image

    @cached_property
    def grey(self) -> Image:
        return cv2.cvtColor(self._frame.bgr(self._work_px), cv2.COLOR_BGR2GRAY)

    def small(self, size_px: Size) -> Image:
        return self._frame.bgr(size_px)

    @cached_property
    def _thumbnail(self) -> Image:
        return cv2.blur(np.ascontiguousarray(self.grey[::4, ::4]), (2, 2))

    def repeats(self, earlier: "View") -> bool:
        return cv2.norm(self._thumbnail, earlier._thumbnail, cv2.NORM_INF) < REPEAT_LEVELS


class History:
    def __init__(self, work_px: Size) -> None:
        self._work_px = work_px
        self._views: deque[View] = deque()

    def add(self, frame: Frame) -> View | None:
        """The frame's view, unless it came too soon after the last to be kept."""
        if self._views and frame.at_s - self._views[-1].at_s < MIN_STEP_S:
            return None
        self._views.append(View(frame, self._work_px))
        while self._views[0].at_s < frame.at_s - HISTORY_S:
            self._views.popleft()
        return self._views[-1]

    def forget(self, before_s: float) -> None:
        while self._views and self._views[0].at_s < before_s:
            self._views.popleft()

    def between(self, from_s: float, to_s: float) -> list[View]:
        return [view for view in self._views if from_s <= view.at_s <= to_s]
