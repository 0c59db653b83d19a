"""A video file as upright frames and sound, decoded ahead in a thread."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Self

import av

from vision.frames import Frame, Sound
from vision.sources.opening import open_file
from vision.sources.sound import SoundTrack, sound_stream
from vision.sources.track import PictureTrack

AHEAD_PIXELS = 2 * 1920 * 1080  # 6 MB of frames: decoding goes on while a race takes long
MOST_AHEAD = 32
MAX_DECODER_THREADS = 4  # each holds frames of its own, and more would outrun the analysis
SHORT_BY_S = 1.0  # stated durations are often a little longer than the pictures last
TS_PACKET_BYTES = (188, 192, 204)
BLOCK_FRAMING_BYTES = 64

Batch = list[Frame | Sound]


class Video:
    """Iterate once. `warnings` is complete when the iteration has ended.

    Times count from the file's first frame, also when `start_s` leaves the beginning out.
    """

    def __init__(self, path: Path, start_s: float = 0.0) -> None:
        self._start_s = start_s
        with ExitStack() as files:
            self._container = files.enter_context(open_file(path))
            threads = min(max(1, (os.cpu_count() or 1) // 2), MAX_DECODER_THREADS)
            self._track = PictureTrack(self._container, path, threads)
            self.has_sound = sound_stream(self._container) is not None
            self._sound = SoundTrack(files.enter_context(open_file(path))) if self.has_sound else None
            self._files = files.pop_all()
        self._bytes = path.stat().st_size
        self.size_px = self._track.orientation.size_px
        self.duration_s = self._stated_duration_s()
        self.warnings: list[str] = []
        ahead = min(MOST_AHEAD, max(2, AHEAD_PIXELS // (self.size_px[0] * self.size_px[1])))
        self._queue: Queue[Batch | Exception | None] = Queue(ahead)
        self._closed = Event()
        self._thread = Thread(target=self._decode, name="video", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame | Sound]:
        while not self._closed.is_set() and (batch := self._queue.get()) is not None:
            if isinstance(batch, Exception):
                raise batch
            yield from batch

    def close(self) -> None:
        """Also ends an iteration in another thread."""
        self._closed.set()
        while self._thread.is_alive():
            with suppress(Empty):
                self._queue.get_nowait()  # the thread may be waiting for room
            self._thread.join(0.01)
        with suppress(Full):
            self._queue.put_nowait(None)
        self._files.close()

    def _decode(self) -> None:
        try:
            for batch in self._batches():
                self._queue.put(batch)
            self._queue.put(None)
        except Exception as error:
            self._queue.put(error)

    def _batches(self) -> Iterator[Batch]:
        """Each frame, after the sound that starts before it."""
        self._track.skip_to(self._start_s)
        at_s = self._start_s
        for frame in self._track:
            if self._closed.is_set():
                return
            at_s = frame.at_s
            if at_s >= self._start_s:
                _ = frame.thumbnail  # made in this thread, which has the time
                yield [*self._sound_until(at_s), frame]
        end_s = at_s + self._track.clock.step_s
        self.warnings.extend(self._faults(end_s))
        yield [*self._sound_until(end_s)]

    def _sound_until(self, at_s: float) -> list[Sound]:
        chunks = self._sound.until(at_s, self._track.clock) if self._sound else ()
        return [chunk for chunk in chunks if chunk.at_s >= self._start_s]

    def _stated_duration_s(self) -> float | None:
        stream, container = self._track.stream, self._container
        # FFmpeg shortens a cut AVI's duration to what is left, but keeps the count of its frames.
        ticks = stream.frames if container.format.name == "avi" else stream.duration
        if ticks and ticks > 0 and stream.time_base:
            return float(ticks * stream.time_base)
        # Matroska states the time at which it ends, on a clock that may have started late.
        start_s = self._track.origin_s if "matroska" in container.format.name else 0
        duration_s = (container.duration or 0) / av.time_base - start_s
        return duration_s if container.duration and duration_s > 0 else None

    def _faults(self, end_s: float) -> Iterator[str]:
        if self._is_cut_off():
            yield f"The recording is cut off at {end_s:.1f} s. It is judged as far as it goes."
        elif self._track.damaged:
            yield "The recording is damaged or cut off. What can be read of it is judged."
        if (resized_at_s := self._track.resized_at_s) is not None:
            yield f"The picture changes size at {resized_at_s:.1f} s. It is scaled to its first size."

    def _is_cut_off(self) -> bool:
        kind, track = self._container.format.name, self._track
        if kind == "mpegts":  # states no duration, but is written in whole packets
            return all(self._bytes % size for size in TS_PACKET_BYTES)
        if self.duration_s is None:  # a browser's recording ends with its last block
            return "matroska" in kind and self._bytes - track.read_to_byte > BLOCK_FRAMING_BYTES
        return track.read_to_s - track.origin_s < self.duration_s - SHORT_BY_S
