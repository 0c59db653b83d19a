"""A stretch of video that is kept until it is saved, and encoded in a thread of its own."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from referee.video.buffer import VideoBuffer
from referee.video.frame_encoder import EncoderSettings
from vision.frames import Frame, Sound

# Two minutes come to under 25 MB, which GitHub takes as an attachment.
QUALITY = EncoderSettings(
    longest_side_px=1440, preset="superfast", crf=20, most_kbit_s=1500, sound_bit_s=64_000
)
MOST_WAITING = 32  # frames and stretches of sound


class Tape:
    def __init__(self) -> None:
        self._buffer, self._thread = VideoBuffer(QUALITY), ThreadPoolExecutor(1, "tape")
        self._waiting: deque[Future[None]] = deque()

    def add(self, item: Frame | Sound, keep_s: float = math.inf) -> None:
        """Whatever is more than `keep_s` older than the item may be forgotten."""
        self._waiting.append(self._thread.submit(self._add, item, item.at_s - keep_s))
        while self._waiting and (len(self._waiting) > MOST_WAITING or self._waiting[0].done()):
            self._waiting.popleft().result()

    def save(self, path: Path) -> float:
        """Returns the time of the file's first frame."""
        return self._thread.submit(self._buffer.save, path).result()[0]

    def _add(self, item: Frame | Sound, keep_from_s: float) -> None:
        self._buffer.add(item)
        if math.isfinite(keep_from_s):
            self._buffer.forget_before(keep_from_s)
