"""Locks a webcam's focus and exposure, which would otherwise hunt whenever hands come into the picture."""

import math
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from av import VideoFrame

LOOK_EVERY_S = 0.5
SETTLED_S = 3.0  # the picture has kept its brightness and sharpness for so long
TAKES_HOLD_S = 1.0  # by then a new setting shows in the picture
CHANGED_S = 5.0  # longer than anybody leans over the table
# As ratios. Hands move the figures by less than the first; the second means other light or another height.
SAME, CHANGED = 1.15, 1.5
ROW_STEP = 16

# Each control's automatic and manual value. Linux numbers exposure modes in its own way, and OpenCV has
# neither control on macOS.
FOCUS = {cv2.CAP_PROP_AUTOFOCUS: (1, 0)}
CONTROLS = {
    cv2.CAP_V4L2: FOCUS | {cv2.CAP_PROP_AUTO_EXPOSURE: (3, 1)},
    cv2.CAP_DSHOW: FOCUS | {cv2.CAP_PROP_AUTO_EXPOSURE: (1, 0)},
}


class Settable(Protocol):
    def set(self, setting: int, value: float, /) -> bool: ...


@dataclass(frozen=True)
class Quality:
    brightness: float
    sharpness: float  # the steepest edges, against the brightness

    @classmethod
    def of(cls, picture: VideoFrame) -> "Quality":
        luma = picture.planes[0]
        rows = np.frombuffer(memoryview(luma), np.uint8).reshape(luma.height, -1)[::ROW_STEP, : luma.width]
        # The tokens' paper is the brightest thing in view, however much of the cloth hands cover.
        brightness = float(np.percentile(rows, 97)) + 1
        edges = np.abs(np.diff(rows.astype(np.int16)))
        return cls(brightness, (float(np.percentile(edges, 99.8)) + 1) / brightness)

    def spoilt(self, other: "Quality", ratio: float) -> set[int]:
        """The controls whose figure differs from the other picture's by more than the ratio."""
        ratios = {
            cv2.CAP_PROP_AUTO_EXPOSURE: self.brightness / other.brightness,
            cv2.CAP_PROP_AUTOFOCUS: self.sharpness / other.sharpness,
        }
        return {control for control, now in ratios.items() if not 1 / ratio < now < ratio}


class LensLock:
    """Lets the camera find its settings, keeps them, and lets it search again when the scene has changed."""

    def __init__(self, capture: Settable, backend: int) -> None:
        self._capture = capture
        # A camera remembers its settings, so it may still be locked by a run that was cut off.
        self._controls = {
            control: values
            for control, values in CONTROLS.get(backend, {}).items()
            if capture.set(control, values[0])
        }
        self._usual: Quality | None = None
        self._locked = self._checked = False
        self._since_s = self._looked_at_s = -math.inf

    def see(self, picture: VideoFrame, now_s: float) -> None:
        if not self._controls or now_s < self._looked_at_s + LOOK_EVERY_S:
            return
        self._looked_at_s, quality = now_s, Quality.of(picture)
        if self._usual is None or (not self._locked and quality.spoilt(self._usual, SAME)):
            self._usual, self._since_s = quality, now_s
        elif not self._locked:
            if now_s >= self._since_s + SETTLED_S:
                self._lock(True)
                self._since_s, self._checked = now_s, False
        elif not self._checked:
            if now_s >= self._since_s + TAKES_HOLD_S:
                self._give_up(quality.spoilt(self._usual, SAME))
        elif not quality.spoilt(self._usual, CHANGED):
            self._since_s = now_s
        elif now_s >= self._since_s + CHANGED_S:
            self.release()

    def release(self) -> None:
        if self._locked:
            self._lock(False)
        self._usual = None

    def _lock(self, locked: bool) -> None:
        self._locked = locked
        for control, (automatic, manual) in self._controls.items():
            self._capture.set(control, manual if locked else automatic)

    def _give_up(self, controls: set[int]) -> None:
        """Some cameras jump to an old manual value, and do not keep the one that they had found."""
        self._checked = True
        for control in controls & self._controls.keys():
            self._capture.set(control, self._controls.pop(control)[0])
