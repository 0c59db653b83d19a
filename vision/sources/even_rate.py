"""True frame times from an iPhone's stamps.

With sound on, WebKit's recorder stamps a frame with the time of the last sound buffer. At 60 frames a second
a fifth of the frames then share a stamp, and the others are up to 21 ms early. The camera itself runs
evenly, so a straight line through the stamps gives the times back.
"""

from collections import deque
from collections.abc import Iterator
from itertools import product
from typing import Generic, TypeVar

import numpy as np

from vision.kinds import Array

GRIDS_S = (1024 / 48_000, 1024 / 44_100)  # one sound buffer, at the rates that microphones have
MIN_COHERENCE = 0.9  # it is 1 for stamps on a grid, and near 0 for true times
JITTER_S = 0.004  # frames and sound do not reach the recorder quite evenly
MIN_STEP_S = 1 / 72  # the phone films at 60 a second at most, and closer frames would be thinned out later
FRAMES_BEFORE = 24
FRAMES_AFTER = 6  # each frame waits for these
# The frames before and after that a line may span, the longest first. By a lost frame, only short ones fit.
SPANS = sorted(product((FRAMES_BEFORE, 12, 6, 3, 0), (FRAMES_AFTER, 3, 0)), key=sum, reverse=True)

Picture = TypeVar("Picture")


class EvenRate(Generic[Picture]):
    """Stamps that lie on no grid are true times, and pass at once and unchanged."""

    def __init__(self) -> None:
        self._stamps_s: deque[float] = deque(maxlen=FRAMES_BEFORE + 1 + FRAMES_AFTER)
        self._held: deque[Picture] = deque()  # those of the last stamps
        self._at_s = -np.inf

    def add(self, stamp_s: float, picture: Picture) -> Iterator[tuple[float, Picture]]:
        """Gives the pictures whose times are now known."""
        self._stamps_s.append(stamp_s)
        self._held.append(picture)
        return self._release(FRAMES_AFTER)

    def flush(self) -> Iterator[tuple[float, Picture]]:
        return self._release(0)

    def _release(self, still_held: int) -> Iterator[tuple[float, Picture]]:
        stamps_s = np.array(self._stamps_s)
        grid_s = _grid_of(stamps_s)
        while len(self._held) > (still_held if grid_s else 0):
            place = len(stamps_s) - len(self._held)
            if grid_s:
                self._at_s = max(_fitted(stamps_s, place, grid_s), self._at_s + MIN_STEP_S)
            else:
                self._at_s = float(stamps_s[place])
            yield self._at_s, self._held.popleft()


def _grid_of(stamps_s: Array) -> float | None:
    fitting = (grid for grid in GRIDS_S if abs(np.exp(2j * np.pi * stamps_s / grid).mean()) > MIN_COHERENCE)
    return next(fitting, None)


def _fitted(stamps_s: Array, place: int, grid_s: float) -> float:
    """By the longest run of frames around that one whose stamps an even rate explains."""
    line_s = stamps_s[place]
    for before, after in SPANS[:-1]:
        places = np.arange(max(0, place - before), min(len(stamps_s), place + after + 1))
        if len(places) < 2:
            continue
        step_s, at_place_s = np.polyfit(places - place, stamps_s[places], 1)
        if np.ptp(stamps_s[places] - step_s * places) < grid_s + JITTER_S:
            line_s = at_place_s
            break
    # A frame is taken within one buffer after its stamp, and on average half of one.
    return float(np.clip(line_s + grid_s / 2, stamps_s[place], stamps_s[place] + grid_s))
