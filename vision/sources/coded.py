"""Keeps the H.264 packet that each picture was decoded from, so that it need not be encoded again."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import av
from av.video.stream import VideoStream

MOST_AWAITED = 64  # packets whose pictures have not come; a decoder holds back far fewer


@dataclass(frozen=True)
class Coded:
    number: int  # in the order of decoding, which need not be that of showing
    data: bytes  # in Annex B, so a key frame has the decoder's parameters with it
    is_key: bool


class PacketKeeper:
    """Keeps nothing of other codecs."""

    def __init__(self, stream: VideoStream) -> None:
        self._stream, self._numbers = stream, count()
        self._is_on = stream.codec_context.name == "h264"
        self._filter: av.BitStreamFilterContext | None = None
        self._awaited: dict[int | None, Coded] = {}  # by stamp

    def keep(self, packet: "av.Packet[Any] | None") -> None:
        """Call it for each packet that goes to the decoder."""
        if packet is None or not self._is_on:
            return
        try:
            self._filter = self._filter or av.BitStreamFilterContext("h264_mp4toannexb", self._stream)
            data = b"".join(map(bytes, self._filter.filter(av.Packet(bytes(packet)))))  # it empties its input
        except av.FFmpegError:
            data = b""
        if not data or packet.pts is None or packet.pts in self._awaited or packet.is_corrupt:
            self._is_on, self._awaited = False, {}
            return
        self._awaited[packet.pts] = Coded(next(self._numbers), data, packet.is_keyframe)
        if len(self._awaited) > MOST_AWAITED:
            del self._awaited[next(iter(self._awaited))]

    def source_of(self, picture: av.VideoFrame) -> Coded | None:
        coded = self._awaited.pop(picture.pts, None)
        return None if picture.is_corrupt else coded
