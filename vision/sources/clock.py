"""Times that rise strictly from zero, from a source's stamps, which may not."""

from collections import deque

RESET_S = 0.25  # reordered and repeated stamps are a few frames off; a longer step back is a new clock
MAX_GAP_S = 60.0  # a recorder may skip a still scene, but a longer step forward is a new clock too
USUAL_STEP_S = 1 / 30
STEP_FOLLOWING = 0.1  # how much of a change in the frame interval is taken over with each frame
SAME_TIME_S = 1e-4  # far below any camera's frame interval, far above rounding
DELAYS_KEPT = 250  # some seconds: long enough to hold a prompt arrival, short enough to follow drift
MAX_DELAY_S = 1.0  # a longer hold-up means that the device's clock has stopped or started again


class Clock:
    def __init__(self, origin_s: float) -> None:
        self.offset_s = -origin_s  # add it to a stamp to get a time
        self.resets = 0  # how often the stamps have started again from an earlier value
        self.step_s = USUAL_STEP_S
        self._stamp_s: float | None = None
        self._at_s = -USUAL_STEP_S
        self._repeats = 0

    def time_of(self, stamp_s: float | None) -> float:
        self._repeats = self._repeats + 1 if stamp_s == self._stamp_s else 0
        if stamp_s is None or self._repeats > 1:  # no clock, or one that has stopped
            self._at_s += self.step_s
            return self._at_s
        self._follow(stamp_s)
        at_s = stamp_s + self.offset_s
        # Half a step, so that the true stamps catch up and the sound stays in step.
        self._at_s = at_s if at_s > self._at_s + SAME_TIME_S else self._at_s + self.step_s / 2
        return self._at_s

    def _follow(self, stamp_s: float) -> None:
        step_s = 0.0 if self._stamp_s is None else stamp_s - self._stamp_s
        self._stamp_s = stamp_s
        if not -RESET_S < step_s < MAX_GAP_S:
            self.resets += step_s < 0
            self.offset_s = self._at_s + self.step_s - stamp_s
        elif 2 * SAME_TIME_S < step_s < RESET_S:
            self.step_s += STEP_FOLLOWING * (step_s - self.step_s)


class Anchor:
    """Puts a device's even stamps on this computer's clock, on which things arrive unevenly.

    Nothing arrives before it happens, so the shortest recent delay is the best guess at the offset.
    """

    def __init__(self) -> None:
        self._delays_s: deque[float] = deque(maxlen=DELAYS_KEPT)

    def moment_of(self, stamp_s: float, arrived: float) -> float:
        delay_s = arrived - stamp_s
        if self._delays_s and delay_s - min(self._delays_s) > MAX_DELAY_S:
            self._delays_s.clear()
        self._delays_s.append(delay_s)
        return stamp_s + min(self._delays_s)
