"""Notices frames that show nothing new, and stretches of time that the frames do not show."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Image
from vision.steady import SteadyFrame

FASTEST_STEP_S = 1 / 75  # faster cameras are thinned to this, which bounds the work and the memory
REPEAT_LEVELS = 9  # a codec alters a repeated frame by less; a moving hand by far more
IDLE_AFTER_S = 3.0  # by then every tracker has settled on a still picture
GAP_S = 0.25  # a shorter gap can be bridged: no press begins and ends within it
# When a frozen picture thaws, things have jumped. What merely starts to move changes only along its edges.
JUMP_LEVELS, JUMP_SHARE = 30, 0.002


@dataclass(frozen=True)
class Selected:
    frame: Frame
    repeats: bool  # nothing in it differs from the frame before
    step_s: float  # since the camera's frame before, whether that was selected or not


class FrameSelector:
    """Leaves out the frames of a camera that is needlessly fast, and most of those of a still table."""

    def __init__(self, idle_step_s: float) -> None:
        """While nothing moves, one frame is selected every `idle_step_s`."""
        self._idle_step_s = idle_step_s
        self._changed: Image | None = None  # the thumbnail of the last frame that was no repeat
        self._changed_at_s = self._last_s = self._selected_at_s = -math.inf

    def select(self, frame: Frame) -> Selected | None:
        if (step_s := frame.at_s - self._last_s) < FASTEST_STEP_S:
            return None
        known, self._last_s = self._changed, frame.at_s
        repeats = known is not None and cv2.norm(frame.thumbnail, known, cv2.NORM_INF) < REPEAT_LEVELS
        if not repeats:
            self._changed, self._changed_at_s = frame.thumbnail, frame.at_s
        is_idle = frame.at_s > self._changed_at_s + IDLE_AFTER_S
        if is_idle and frame.at_s < self._selected_at_s + self._idle_step_s:
            return None
        self._selected_at_s = frame.at_s
        return Selected(frame, repeats, step_s)


class GapDetector:
    def __init__(self) -> None:
        self._changed: SteadyFrame | None = None  # the last frame that was no repeat

    def missing_s(self, frame: SteadyFrame, step_s: float) -> float:
        """For how long frames were lost or frozen just before this one."""
        if frame.repeats:
            return 0.0
        earlier, self._changed = self._changed, frame
        if earlier is None:
            return 0.0
        if step_s > GAP_S:
            return step_s
        still_s = frame.at_s - earlier.at_s
        return still_s if still_s > GAP_S and _has_jumped(earlier, frame) else 0.0


def _has_jumped(earlier: SteadyFrame, frame: SteadyFrame) -> bool:
    size_px = frame.work_px[0] // 2, frame.work_px[1] // 2
    before, now = (each.view(size_px).astype(np.float32) for each in (earlier, frame))
    change = np.abs(now * (before.mean(axis=(0, 1)) + 1) / (now.mean(axis=(0, 1)) + 1) - before).max(axis=2)
    thick = cv2.erode((change > JUMP_LEVELS).view(np.uint8), np.ones((5, 5), np.uint8))
    return bool(thick.mean() > JUMP_SHARE)
