"""Saving what the camera gives as an MP4, without ever making the referee wait."""

import errno
import math
import shutil
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import av
import cv2
import numpy as np
from av.container import OutputContainer

from referee.video.packets import TICKS_HZ
from vision.frames import Frame, Sound
from vision.kinds import Size

MAX_WAITING_PIXELS = 100 * 1920 * 1080  # 300 MB; past it, frames are left out of the video
MIN_FREE_BYTES = 100_000_000  # the records, evidence and replay pages of a few more games
CHECK_DISK_EVERY_S = 2.0  # of video, which takes a few MB
SOUND_HZ = 48_000
# In fragments, each complete in itself, so that the file plays up to wherever a crash ended it.
CONTAINER_OPTIONS = {
    # A delayed header can hold the sound encoder's lead-in, which would otherwise stretch the first frame.
    "movflags": "empty_moov+delay_moov+default_base_moof",
    "frag_duration": "1000000",
    "flush_packets": "1",
}
# The cheapest encoding on one thread, since the other core is judging; sharp enough to be judged again.
ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "23", "threads": "1", "colorspace": "smpte170m"}


class VideoRecorder:
    """Encodes in its own thread, timed from the first frame. A failure stops it and is passed to `warn`."""

    def __init__(self, path: Path, size_px: Size, has_sound: bool, warn: Callable[[str], None]) -> None:
        self.path = path
        self._size_px = size_px[0] // 2 * 2, size_px[1] // 2 * 2
        self._has_sound, self._warn = has_sound, warn
        self._waiting: SimpleQueue[Frame | Sound | None] = SimpleQueue()
        self._frames_given = self._frames_taken = 0
        self._thread = Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(self, item: Frame | Sound) -> None:
        waiting_pixels = (self._frames_given - self._frames_taken) * self._size_px[0] * self._size_px[1]
        if waiting_pixels < MAX_WAITING_PIXELS and self._thread.is_alive():
            self._frames_given += not isinstance(item, Sound)
            self._waiting.put(item)

    def end(self) -> None:
        self._waiting.put(None)

    def wait(self) -> None:
        self.end()
        self._thread.join()

    def _run(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Absolute, or FFmpeg would read a colon in a folder's name as a protocol.
            with av.open(str(self.path.absolute()), "w", "mp4", container_options=CONTAINER_OPTIONS) as file:
                self._write(_Tracks(file, self._size_px, self._has_sound), iter(self._waiting.get, None))
        except (OSError, av.FFmpegError) as error:
            self._warn(f"Cannot write {self.path}: {error.strerror}. The game goes on without it.")

    def _write(self, tracks: "_Tracks", items: Iterable[Frame | Sound]) -> None:
        checked_at_s = -math.inf
        for item in items:
            if isinstance(item, Sound):
                tracks.add_sound(item)
            else:
                if item.at_s >= checked_at_s + CHECK_DISK_EVERY_S:
                    checked_at_s = item.at_s
                    self._leave_room_for_the_record()
                tracks.add_frame(item)
                self._frames_taken += 1
        tracks.flush()

    def _leave_room_for_the_record(self) -> None:
        if shutil.disk_usage(self.path.parent).free < MIN_FREE_BYTES:
            raise OSError(errno.ENOSPC, "the disk is nearly full")


class _Tracks:
    def __init__(self, file: OutputContainer, size_px: Size, has_sound: bool) -> None:
        self._file, self._size_px = file, size_px
        self._video = file.add_stream("h264", options=ENCODER_OPTIONS)
        self._video.codec_context.width, self._video.codec_context.height = size_px
        self._video.time_base = self._video.codec_context.time_base = Fraction(1, TICKS_HZ)
        self._audio = file.add_stream("aac", SOUND_HZ, layout="mono") if has_sound else None
        self._zero_s: float | None = None
        self._next_tick = self._next_sample = 0

    def add_frame(self, frame: Frame) -> None:
        if self._zero_s is None:
            self._zero_s = frame.at_s
        planes = cv2.cvtColor(frame.bgr(self._size_px), cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_ndarray(planes.astype(np.uint8, copy=False), "yuv420p")
        tick = max(round((frame.at_s - self._zero_s) * TICKS_HZ), self._next_tick)
        picture.pts, picture.time_base, self._next_tick = tick, Fraction(1, TICKS_HZ), tick + 1
        self._file.mux(self._video.encode(picture))

    def add_sound(self, sound: Sound) -> None:
        if self._audio is None or self._zero_s is None or not sound.samples.size:
            return
        chunk = av.AudioFrame.from_ndarray(sound.samples.astype(np.float32)[None], "fltp", "mono")
        sample = max(round((sound.at_s - self._zero_s) * sound.rate_hz), self._next_sample)
        chunk.pts, chunk.time_base, chunk.sample_rate = sample, Fraction(1, sound.rate_hz), sound.rate_hz
        self._next_sample = sample + chunk.samples
        self._file.mux(self._audio.encode(chunk))

    def flush(self) -> None:
        self._file.mux(self._video.encode())
        if self._audio:
            self._file.mux(self._audio.encode())
