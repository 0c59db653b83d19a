"""A phone's browser as a camera. Its recordings are handed in, piece by piece, by whoever receives them."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from queue import Empty, Full, Queue, SimpleQueue
from threading import Lock, Thread
from typing import Literal

from av import VideoFrame

from vision.frames import Frame, Sound
from vision.kinds import UnusableInput
from vision.observations import Notice
from vision.sources.camera import Camera, Item
from vision.sources.decoded import TURNED, DecodedFrame, Orientation, check_size, fitted
from vision.sources.modes import MODES, Mode
from vision.sources.takes import Take, TakeDecoder

PHONE = "phone"
MAX_UNREAD_BYTES = 256 * 1024**2  # three minutes of the best picture; past it the phone keeps the rest
MAX_WAITING_TAKES = 20
TAKES_REMEMBERED = 100
ITEMS_AHEAD = 16
SILENT_S = 3.5  # Safari sends only whole fragments, which last one or two seconds
POLL_S = 0.25
MIN_STEP_S = 0.001
BREAK_S = 0.3  # at least, between two takes: more than perception bridges, so that it knows of the break
GAP_TOLD_S = 1.0


class ChunkRefused(Exception):
    def __init__(self, reason: Literal["start_again", "replaced", "later"]) -> None:
        self.reason = reason


class PhoneCamera(Camera):
    """Times are those of capture, from the first frame on, and a hiccup of the network drops nothing."""

    asked_for: Mode

    def __init__(self, mode: Mode = MODES[0]) -> None:
        super().__init__(PHONE, mode.size_px, 0.0)  # until the first picture tells
        self.asked_for = mode
        self.connected = False
        self.problem: UnusableInput | None = None  # why the last take could not be used
        self._takes: dict[str, Take] = {}
        self._waiting: SimpleQueue[Take | None] = SimpleQueue()
        self._decoded: Queue[Item | Exception] = Queue(ITEMS_AHEAD)
        self._receiving = Lock()
        self._read: Take | None = None  # the take that is being decoded
        self._heard = -math.inf
        self._at_s: float | None = None  # of the last frame decoded

    @property
    def behind_s(self) -> float:
        """How long the picture that is being judged has waited."""
        return max(0.0, self._heard - self.due(self.latest.at_s)) if self.latest else 0.0

    def waited_s(self, frame: Frame) -> float:
        """The network's delay does not count, since doing less would not shorten it."""
        return self._read.waited_s if self._read else 0.0

    def receive(self, name: str, offset: int, chunk: bytes, age_s: float, quarter_turns: int = 0) -> int:
        """Adds what is new in a chunk of the take `name`, which began `age_s` ago. Returns the take's length.

        A chunk may come twice, since its answer may be lost. A new take ends the one before.
        """
        now = time.perf_counter()
        with self._receiving:
            take = self._takes.get(name)
            if (take.is_broken or offset > take.received) if take else offset:
                raise ChunkRefused("start_again")
            if take and take.is_ended:
                raise ChunkRefused("replaced")
            if self._closed.is_set() or sum(each.unread for each in self._takes.values()) > MAX_UNREAD_BYTES:
                self._heard = now
                raise ChunkRefused("later")
            take = take or self._begin(name, quarter_turns)
            # Nothing arrives before it is sent, so the earliest estimate is the best.
            self._heard, take.began = now, min(take.began, now - age_s)
            take.add(chunk[take.received - offset :])
            return take.received

    def close(self) -> None:
        super().close()
        with self._receiving:
            for take in self._takes.values():
                take.discard()
        self._waiting.put(None)

    def _begin(self, name: str, quarter_turns: int) -> Take:
        if self._waiting.qsize() >= MAX_WAITING_TAKES:
            raise ChunkRefused("later")
        for earlier in self._takes.values():
            earlier.end()
        take = Take(quarter_turns)
        self._takes = dict([*self._takes.items(), (name, take)][-TAKES_REMEMBERED:])
        self._waiting.put(take)
        return take

    def _items(self) -> Iterator[Item]:
        Thread(target=self._decode_all, name="phone", daemon=True).start()
        while not self._closed.is_set():
            try:
                item = self._decoded.get(timeout=POLL_S)
            except Empty:
                if self.connected and time.perf_counter() - self._heard > SILENT_S:
                    self.connected = False
                    text = "Nothing comes from the phone. If its page is still open, no frame is lost."
                    yield Notice(self.latest.at_s if self.latest else 0.0, "camera_silent", text)
                continue
            if isinstance(item, Exception):
                raise item
            if isinstance(item, DecodedFrame):
                self.connected = True
                yield from self._measure(item)
            yield item

    def _decode_all(self) -> None:
        for take in iter(self._waiting.get, None):
            self._read = take
            try:
                with closing(TakeDecoder(take)) as decoder:
                    for item in self._timed(take, decoder):
                        self._pass_on(item)
            except UnusableInput as error:
                self.problem = error
            except Exception as error:
                self._pass_on(error)
            if take.unread or not take.is_ended:
                take.discard()  # its phone is told to start again

    def _pass_on(self, item: Item | Exception) -> None:
        while not self._closed.is_set():
            with suppress(Full):
                return self._decoded.put(item, timeout=POLL_S)
        return None

    def _timed(self, take: Take, decoder: TakeDecoder) -> Iterator[Item]:
        """From the take's clock to the game's. Sound from before its first picture is left out."""
        shift_s: float | None = None
        self.has_sound |= decoder.has_sound
        for item in decoder:
            if isinstance(item, Sound):
                if shift_s is not None and item.at_s + shift_s >= 0:
                    yield replace(item, at_s=item.at_s + shift_s)
                continue
            stamp_s, (picture, coded) = item
            before_s, is_first = self._at_s, shift_s is None
            if shift_s is None:
                orientation = self._orientation(picture, take.quarter_turns)
                shift_s = self._start_of(take) - stamp_s
            at_s = 0.0 if before_s is None else max(stamp_s + shift_s, before_s + MIN_STEP_S)
            if before_s is not None and (is_first or at_s - before_s > GAP_TOLD_S):
                yield Notice(
                    before_s, "camera_lost", "The phone stopped filming. Keep its page on its screen."
                )
                yield Notice(at_s, "camera_back", f"The phone films again after {at_s - before_s:.1f} s.")
            self._at_s, self.problem = at_s, None
            shown = fitted(picture, orientation.stored_px)
            yield DecodedFrame(at_s, shown, orientation, coded if shown is picture else None)

    def _start_of(self, take: Take) -> float:
        if self._at_s is None:
            self._zero = take.began
            return 0.0
        return max(take.began - self._zero, self._at_s + BREAK_S)

    def _orientation(self, picture: VideoFrame, quarter_turns: int) -> Orientation:
        """Every take is shown at the size of the first, so that the table stays where it was learnt."""
        stated = Orientation.of(picture, None)
        check_size(stated.size_px, "the phone")
        turns = (stated.quarter_turns or 0) + quarter_turns
        turned = Orientation(stated.stored_px, stated.stored_px, *TURNED[turns % len(TURNED)])
        if self._at_s is None:
            self.size_px = turned.swapped(stated.stored_px)
        return replace(turned, stored_px=turned.swapped(self.size_px), size_px=self.size_px)
