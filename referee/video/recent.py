"""The last seconds of a live game, kept as a small video, and played again from there."""

import math
import threading
from bisect import bisect_right
from collections.abc import Iterator

import av
from av.video.codeccontext import VideoCodecContext

from referee.video.packets import Packet
from vision.kinds import Size
from vision.sources.decoded import DecodedFrame, Orientation

PICTURES_HZ, HURRIED_PICTURES_HZ = 10, 2
UNWATCHED_STEP_S = 2.0  # so that a new watcher has something to see at once
KEPT_S = 15.0  # before the newest frame, and before wherever a playback stands
LONGEST_KEPT_S = 180.0  # about 25 MB
SKIP_FROM_S = 1.0  # over a longer step, decoding starts anew at the last key frame


class RecentVideo:
    """Any thread may use it."""

    def __init__(self) -> None:
        self.playing_at_s: dict[object, float] = {}
        self.is_hurried = False  # the computer has no time to spare for spectators
        self._wanted_at_s = -math.inf
        self._packets: list[Packet] = []  # the first is a key frame
        self._lock = threading.Lock()

    @property
    def pictures_hz(self) -> int:
        return HURRIED_PICTURES_HZ if self.is_hurried else PICTURES_HZ

    def wants_frame(self, at_s: float) -> bool:
        """For frames that are encoded for it alone. One thread asks about each in turn."""
        step_s = 1 / self.pictures_hz if self.playing_at_s else UNWATCHED_STEP_S
        if is_due := at_s >= self._wanted_at_s + 0.9 * step_s:  # frames come a little unevenly
            self._wanted_at_s = at_s
        return is_due

    def add(self, packet: Packet) -> None:
        with self._lock:
            self._packets.append(packet)
            if packet.is_key:
                needed_s = min((packet.at_s, *self.playing_at_s.copy().values())) - KEPT_S
                del self._packets[: self._key_before(max(needed_s, packet.at_s - LONGEST_KEPT_S))]

    @property
    def starts_at_s(self) -> float:
        with self._lock:
            return self._packets[0].at_s if self._packets else -math.inf

    def packets(self, after_s: float, to_s: float) -> list[Packet]:
        """What a decoder that has come to `after_s` needs in order to show `to_s`."""
        with self._lock:
            start = self._count_to(after_s) if to_s - after_s < SKIP_FROM_S else self._key_before(to_s)
            return self._packets[max(start, self._count_to(after_s)) : self._count_to(to_s)]

    def _count_to(self, at_s: float) -> int:
        return bisect_right(self._packets, at_s, key=lambda packet: packet.at_s)

    def _key_before(self, at_s: float) -> int:
        return next((n for n in reversed(range(self._count_to(at_s))) if self._packets[n].is_key), 0)


class Playback:
    """Goes forward only. Its frames have the size of the camera's, which the record's places refer to."""

    def __init__(self, video: RecentVideo, source_px: Size) -> None:
        decoder = av.CodecContext.create("h264", "r")
        assert isinstance(decoder, VideoCodecContext)
        decoder.thread_count = 1
        self._video, self._decoder, self._source_px = video, decoder, source_px
        self._decoded_to_s = -math.inf
        self.frame: DecodedFrame | None = None  # the last so far

    def advance(self, to_s: float) -> Iterator[DecodedFrame]:
        for packet in self._video.packets(self._decoded_to_s, to_s):
            self._decoded_to_s = packet.at_s
            for picture in self._decoder.decode(av.Packet(packet.data)):
                orientation = Orientation((picture.width, picture.height), self._source_px)
                self.frame = DecodedFrame(packet.at_s, picture, orientation)
                yield self.frame
