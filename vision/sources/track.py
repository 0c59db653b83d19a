"""The frames of a picture track, upright and on a clock that rises."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer

from vision.kinds import UnusableInput
from vision.sources.clock import Clock
from vision.sources.coded import PacketKeeper
from vision.sources.decoded import DecodedFrame, Orientation, check_size, fitted
from vision.sources.opening import picture_track

Packet: TypeAlias = "av.Packet[Any]"  # generic only in PyAV's stubs

MAX_FAILURES_IN_A_ROW = 1000  # far more than lie between two key frames
KEY_FRAME_EVERY_S = 10.0  # at the most, with encoders' usual settings


class PictureTrack:
    """Raises `UnusableInput` unless it holds moving pictures of a size that can be judged."""

    def __init__(self, container: InputContainer, name: Path | str, threads: int = 1) -> None:
        self.stream = picture_track(container, name)
        self.stream.codec_context.thread_type, self.stream.codec_context.thread_count = "AUTO", threads
        self.damaged = False
        self.read_to_s = self.read_to_byte = 0.0  # the last stamp and place of any track
        self.resized_at_s: float | None = None
        self._container, self._keeper = container, PacketKeeper(self.stream)
        self._pictures = self._decoded()
        first = self._peek(name)
        self.orientation = Orientation.of(first, float(self.stream.sample_aspect_ratio or 1))
        check_size(self.orientation.size_px, name)
        self.origin_s = self._stamp_s(first) or 0.0
        self.clock = Clock(self.origin_s)

    def skip_to(self, at_s: float) -> None:
        """Go to a key frame before `at_s`. A file that cannot seek is read from its start instead."""
        if self._container.format.name == "mpegts":  # has no index, and seeks to any frame
            at_s -= KEY_FRAME_EVERY_S
        if at_s <= 0:
            return
        try:
            self._container.seek(round((self.origin_s + at_s) * av.time_base))
        except av.FFmpegError:
            return
        self._pictures, self._keeper = self._decoded(), PacketKeeper(self.stream)

    def __iter__(self) -> Iterator[DecodedFrame]:
        for picture in self._pictures:
            at_s = self.clock.time_of(self._stamp_s(picture))
            coded = None if self.damaged else self._keeper.source_of(picture)
            if (picture.width, picture.height) != self.orientation.stored_px:
                self.resized_at_s = self.resized_at_s or at_s
                picture, coded = fitted(picture, self.orientation.stored_px), None
            yield DecodedFrame(at_s, picture, self.orientation, coded)

    def _peek(self, name: Path | str) -> av.VideoFrame:
        head = list(islice(self._pictures, 2))
        if not head:
            raise UnusableInput("video_without_frames", source=name)
        if len(head) == 1:
            raise UnusableInput("video_is_still", source=name)
        self._pictures = chain(iter(head), self._pictures)  # `iter` lets these frames be freed once read
        return head[0]

    def _stamp_s(self, picture: av.VideoFrame) -> float | None:
        # AVI stores only the order of decoding, and the presentation stamps guessed from it are shuffled.
        stamp = picture.dts if self._container.format.name == "avi" else picture.pts
        return None if stamp is None or not self.stream.time_base else float(stamp * self.stream.time_base)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        failures, last_pts = 0, 0
        for packet in self._packets():
            self._keeper.keep(packet)
            try:
                pictures, failures = self.stream.decode(packet), 0
            except av.FFmpegError:
                pictures, failures, self.damaged = [], failures + 1, True
            if failures > MAX_FAILURES_IN_A_ROW:
                return
            for picture in pictures:
                if not self._is_stale(picture, packet, last_pts):
                    last_pts = picture.pts or 0
                    yield picture

    def _is_stale(self, picture: av.VideoFrame, packet: "Packet | None", last_pts: int) -> bool:
        """After damage a decoder may let out a picture from before it, which would pass for a new clock."""
        if not self.damaged or picture.pts is None or packet is None or packet.pts is None:
            return False
        return picture.pts < last_pts <= packet.pts

    def _packets(self) -> Iterator["Packet | None"]:
        """Ends with None, which drains the decoder, even where the file breaks off."""
        try:
            for packet in self._container.demux():
                self._note(packet)
                # An empty packet marks a dropped frame, but would end the decoding.
                if packet.stream is self.stream and packet.size:
                    self.damaged |= packet.is_corrupt
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV raises the latter for a track that appears midway
            self.damaged = True
        yield None

    def _note(self, packet: Packet) -> None:
        if packet.pts is not None and packet.time_base:
            self.read_to_s = max(
                self.read_to_s, float((packet.pts + (packet.duration or 0)) * packet.time_base)
            )
        self.read_to_byte = max(self.read_to_byte, (packet.pos or 0) + packet.size)
