"""What every camera offers, and what its frame rate means for close calls."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from threading import Event
from typing import Self

from vision.frames import Frame, Sound
from vision.kinds import Size
from vision.observations import Notice
from vision.sources.modes import Mode

MAX_LAG_S = 3.0  # rides out the learning of a table; a ruling later than this is of no use to the players
RATE_WINDOW_S = 2.0
RATE_CHANGE = 0.3  # dim light halves a rate; jitter moves it by far less than this share
STALL_S, STALL_FRAMES = 0.3, 3  # a wait longer than both is a stall; jitter and dim light make shorter ones
QUICK_HZ, SLOW_HZ = 50, 24

Item = Frame | Sound | Notice


def close_call_ms(rate_hz: float) -> int:
    """Landings closer than one frame may be too close to call."""
    return round(1000 / rate_hz)


def rate_advice(rate_hz: float) -> str:
    meaning = (
        f"The camera gives {rate_hz:.0f} frames a second: "
        f"presses less than {close_call_ms(rate_hz)} ms apart may be too close to call."
    )
    if rate_hz < SLOW_HZ:
        return f"{meaning} Add light, since cameras slow down without it, or use another camera or USB port."
    return meaning if rate_hz >= QUICK_HZ else f"{meaning} A camera with 60 a second calls finer finishes."


class Camera(ABC):
    """Frames and sound as they happen, with notices about the camera. Iterate once; close from any thread."""

    is_file = False

    def __init__(self, name: str, size_px: Size, start_s: float) -> None:
        self.name = name  # free of credentials
        self.size_px = size_px
        self.has_sound = False
        self.connected = True
        self.dropped = 0
        self.rate_hz = 0.0
        self.asked_for: Mode | None = None  # of a camera that can be asked
        self.latest: Frame | None = None
        self._start_s = start_s
        self._zero = time.perf_counter() - start_s
        self._started = False
        self._closed = Event()
        self._recent_s: deque[float] = deque()
        self._told_hz = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Item]:
        self._zero = time.perf_counter() - self._start_s
        self._started = True
        return self._items()

    def due(self, at_s: float) -> float:
        """What `time.perf_counter` read when the frame of that time was taken.

        Not `time.monotonic`, which moves in steps of 15.6 ms on Windows before Python 3.13.
        """
        return self._zero + at_s

    def waited_s(self, frame: Frame) -> float:
        """For how long this computer has had the frame that it was just given."""
        return time.perf_counter() - self.due(frame.at_s)

    def close(self) -> None:
        self._closed.set()

    @abstractmethod
    def _items(self) -> Iterator[Item]: ...

    def _ends_a_stall(self, frame: Frame) -> bool:
        recent_s = self._recent_s
        if len(recent_s) < 2:
            return False
        usual_s = (recent_s[-1] - recent_s[0]) / (len(recent_s) - 1)
        return frame.at_s - recent_s[-1] > max(STALL_S, STALL_FRAMES * usual_s)

    def _measure(self, frame: Frame) -> list[Notice]:
        """Count a frame that has arrived, and tell the rate once it is known and whenever it changes."""
        self.latest = frame
        recent_s = self._recent_s
        if self._ends_a_stall(frame):
            recent_s.clear()  # a stall says nothing about the rate, so measuring starts again
        recent_s.append(frame.at_s)
        while len(recent_s) > 2 and frame.at_s - recent_s[1] >= RATE_WINDOW_S:
            recent_s.popleft()
        span_s = frame.at_s - recent_s[0]
        if span_s >= RATE_WINDOW_S or (span_s > 0 and not self._told_hz):
            self.rate_hz = (len(recent_s) - 1) / span_s
        if span_s < RATE_WINDOW_S or abs(self.rate_hz - self._told_hz) <= RATE_CHANGE * self._told_hz:
            return []
        self._told_hz = self.rate_hz
        return [Notice(frame.at_s, "camera_rate", rate_advice(self.rate_hz))]
