"""Notices frames that repeat the last one, and stretches of time that the frames do not show."""

import cv2
import numpy as np

from vision.kinds import Image
from vision.steady import SteadyFrame

REPEAT_LEVELS = 10  # a codec alters a repeated frame by less; a moving hand by far more
GAP_S = 0.25  # a shorter gap can be bridged: no press begins and ends within it
# When a frozen picture thaws, things have jumped. What merely starts to move changes only along its edges.
JUMP_LEVELS, JUMP_SHARE = 30, 0.002


class ContinuityCheck:
    def __init__(self) -> None:
        self._changed: tuple[SteadyFrame, Image] | None = None  # the last frame that was no repeat
        self._last_s: float | None = None

    def check(self, frame: SteadyFrame) -> None:
        """Sets the frame's `repeats` and `missing_s`."""
        thumbnail = cv2.blur(np.ascontiguousarray(frame.work[::3, ::3, 1]), (2, 2))
        step_s, self._last_s = 0.0 if self._last_s is None else frame.at_s - self._last_s, frame.at_s
        if self._changed:
            earlier, known = self._changed
            frame.repeats = cv2.norm(thumbnail, known, cv2.NORM_INF) < REPEAT_LEVELS
            still_s = frame.at_s - earlier.at_s
            if not frame.repeats and (step_s > GAP_S or (still_s > GAP_S and _has_jumped(earlier, frame))):
                frame.missing_s = step_s if step_s > GAP_S else still_s
        if not frame.repeats:
            self._changed = frame, thumbnail


def _has_jumped(earlier: SteadyFrame, frame: SteadyFrame) -> bool:
    size_px = frame.work_px[0] // 2, frame.work_px[1] // 2
    before, now = (each.view(size_px).astype(np.float32) for each in (earlier, frame))
    change = np.abs(now * (before.mean(axis=(0, 1)) + 1) / (now.mean(axis=(0, 1)) + 1) - before).max(axis=2)
    thick = cv2.erode((change > JUMP_LEVELS).view(np.uint8), np.ones((5, 5), np.uint8))
    return bool(thick.mean() > JUMP_SHARE)
