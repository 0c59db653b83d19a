"""A real camera, read in threads of its own and reopened whenever it is lost."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from threading import Lock, Thread
from typing import Protocol

from av import VideoFrame

from vision.frames import Sound
from vision.kinds import Array, UnusableInput
from vision.observations import Notice
from vision.sources import macos
from vision.sources.backlog import Backlog
from vision.sources.camera import Camera, Item
from vision.sources.clock import Anchor
from vision.sources.decoded import DecodedFrame, Orientation, fitted
from vision.sources.microphone import Microphone

REOPEN_AFTER_S = 2.0  # Wi-Fi hiccups are shorter, and so is any exposure
OPENING_S = 15.0  # some drivers hang after a reconnect; after this long another attempt is made
POLL_S = 0.25
CLOSING_S = 1.0  # for the reader to unlock the lens and let go of the device
MIN_STEP_S = 0.001  # between frames that arrive in one burst
TELL_DROPS_EVERY_S = 30.0


class Link(Protocol):
    """One connection to a camera. Opening one raises `UnusableInput`."""

    @property
    def orientation(self) -> Orientation: ...

    def pictures(self) -> Iterator[tuple[float | None, VideoFrame]]:
        """Each picture, after its stamp in seconds if it has one. Ends when the connection does."""

    def close(self) -> None: ...


class Capture(Camera):
    def __init__(self, name: str, connect: Callable[[], Link], start_s: float = 0.0) -> None:
        link = connect()
        super().__init__(name, link.orientation.size_px, start_s)
        self._orientation, self._connect = link.orientation, connect
        self._backlog = Backlog(self.size_px)
        self._state = Lock()
        self._at_s = start_s - MIN_STEP_S
        self._attempt = 0
        self._deadline = 0.0
        self._microphone = Microphone(self._hear)
        self.has_sound = self._microphone.is_on
        self._reader = self._start_reader(lambda: link)
        Thread(target=self._keep_connected, name="camera keeper", daemon=True).start()

    def close(self) -> None:
        super().close()
        self._microphone.close()
        if self.connected:
            self._reader.join(CLOSING_S)

    def _items(self) -> Iterator[Item]:
        told, told_at_s = 0, -TELL_DROPS_EVERY_S
        while not self._closed.is_set():
            if not self.connected:
                macos.turn_run_loop()
            if (item := self._backlog.get(POLL_S)) is None:
                continue
            if self.dropped > told and item.at_s - told_at_s >= TELL_DROPS_EVERY_S:
                told, told_at_s = self.dropped, item.at_s
                text = f"This computer is falling behind: {told} frames were skipped. Close other programs."
                yield Notice(item.at_s, "frames_dropped", text)
            yield item

    def _keep_connected(self) -> None:
        while not self._closed.wait(POLL_S):
            if not self._reader.is_alive() or time.perf_counter() > self._deadline:
                self._report_lost()
                self._reader = self._start_reader(self._connect)

    def _start_reader(self, connect: Callable[[], Link]) -> Thread:
        """A reader that hangs in a driver cannot be stopped, so it is left behind and ignored."""
        with self._state:
            self._attempt += 1
            self._deadline = time.perf_counter() + OPENING_S
        reader = Thread(target=self._read, args=(connect, self._attempt), name="camera", daemon=True)
        reader.start()
        return reader

    def _read(self, connect: Callable[[], Link], attempt: int) -> None:
        anchor = Anchor()
        with suppress(UnusableInput), closing(connect()) as link:
            for stamp_s, picture in link.pictures():
                now = time.perf_counter()
                with self._state:
                    if self._closed.is_set() or attempt != self._attempt:
                        return
                    self._deadline = now + REOPEN_AFTER_S
                    self._see(now if stamp_s is None else anchor.moment_of(stamp_s, now), picture)

    def _see(self, moment: float, picture: VideoFrame) -> None:
        if not self._started:  # pictures are read all the same, so that none goes stale in a buffer
            return
        self._at_s = max(moment - self._zero, self._at_s + MIN_STEP_S)
        frame = DecodedFrame(self._at_s, fitted(picture, self._orientation.stored_px), self._orientation)
        if not self.connected:
            self.connected = True
            self._recent_s.clear()
            self._put(Notice(frame.at_s, "camera_back", f"The camera {self.name} is back."))
        for notice in self._measure(frame):
            self._put(notice)
        self._put(frame)

    def _hear(self, moment: float, rate_hz: int, samples: Array) -> None:
        if self._started and moment - self._zero >= self._start_s:
            with self._state:
                self._put(Sound(moment - self._zero, rate_hz, samples))

    def _report_lost(self) -> None:
        with self._state:
            if self.connected:
                self.connected = False
                text = f"No pictures come from {self.name}. Check its cable or Wi-Fi; it is being reopened."
                self._put(Notice(max(self._at_s, self._start_s), "camera_lost", text))

    def _put(self, item: Item) -> None:
        self.dropped += self._backlog.put(item)
