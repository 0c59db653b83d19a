"""Video that is held as packets, so that any stretch of it can be saved afterwards."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, dropwhile, groupby, takewhile
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from referee.record.files import replacing
from referee.video.frame_encoder import EncoderSettings, FrameEncoder
from referee.video.joined import PartFrame
from referee.video.packets import TICKS_HZ, Packet, PacketQueue
from vision.frames import Frame, Sound
from vision.sources.decoded import DecodedFrame


class VideoBuffer:
    """It encodes frames, and takes ready packets as they are."""

    def __init__(self, quality: EncoderSettings) -> None:
        self._quality, self._encoder = quality, FrameEncoder(quality)
        self._packets = PacketQueue()
        self._sounds: deque[Sound] = deque()

    def add(self, item: Frame | Sound | Packet) -> list[Packet]:
        """Returns the packets that it has encoded."""
        if isinstance(item, Sound):
            self._sounds.append(item)
            return []
        if isinstance(item, Packet):
            encoded = self.end()
            self._packets.extend([item])
        else:
            self._packets.extend(encoded := self._encoder.encode(item))
        return encoded

    def end(self) -> list[Packet]:
        """Takes the last frame out of the encoder. More may still be added."""
        self._packets.extend(last := self._encoder.end())
        return last

    def start_before(self, at_s: float) -> float:
        """The latest time up to that one at which a stretch can start, or else the earliest."""
        keys_s = self._packets.keys_s or [-np.inf]
        return max((key_s for key_s in keys_s if key_s <= at_s), default=keys_s[0])

    def forget_before(self, at_s: float) -> None:
        self._packets.forget_before(start_s := self.start_before(at_s))
        while len(self._sounds) > 1 and self._sounds[1].at_s < start_s:
            self._sounds.popleft()

    def size_bytes(self) -> int:
        return sum(packet.size_bytes for packet in self._packets)

    def save(self, path: Path, from_s: float = -np.inf, to_s: float = np.inf) -> tuple[float, ...]:
        """Returns the frames' times, the first of which is the file's zero. With none, there is no file."""
        start_s = self.start_before(from_s)
        later = dropwhile(lambda packet: packet.at_s < start_s, self._packets)
        packets = list(takewhile(lambda packet: packet.at_s < to_s, later))
        if any(packet.coding != packets[0].coding for packet in packets):
            packets = self._encoded_alike(packets)
        if packets:
            # Absolute, or FFmpeg would read a colon in a folder's name as a protocol.
            with (
                replacing(path) as draft,
                av.open(
                    str(draft.absolute()), "w", "mp4", container_options={"movflags": "faststart"}
                ) as file,
            ):
                self._write(file, packets)
        return tuple(sorted(packet.at_s for packet in packets))

    def _encoded_alike(self, packets: list[Packet]) -> list[Packet]:
        """Browsers cannot be trusted with a file whose coding changes, as it may between a phone's takes."""
        encoder, size_px = FrameEncoder(self._quality), packets[0].coding.orientation.size_px
        frames = (PartFrame(frame.at_s, size_px, frame) for frame in _decoded(packets))
        return [packet for frame in frames for packet in encoder.encode(frame)] + encoder.end()

    def _write(self, file: OutputContainer, packets: list[Packet]) -> None:
        video = _stream_for(file, packets[0])
        ticks = np.array([round((packet.at_s - packets[0].at_s) * TICKS_HZ) for packet in packets])
        shown = np.sort(ticks)
        decoded = shown - (shown - ticks).max()  # no frame may be shown before it is decoded
        steps = np.diff(shown, append=2 * shown[-1] - shown[-2] if len(shown) > 1 else TICKS_HZ // 30)
        sound = list(self._encoded_sound(file, packets[0].at_s, (shown[-1] + steps[-1]) / TICKS_HZ))
        for held, *times in zip(packets, ticks.tolist(), decoded.tolist(), steps.tolist(), strict=True):
            packet = held.for_ffmpeg()
            packet.stream, packet.pts, packet.dts, packet.duration = video, *times
            file.mux(packet)
        file.mux(sound)

    def _encoded_sound(self, file: OutputContainer, from_s: float, length_s: float) -> Iterator["av.Packet"]:  # type: ignore[type-arg]
        if not self._sounds:
            return
        rate_hz = self._sounds[-1].rate_hz
        track = np.zeros(max(1, round(length_s * rate_hz)), np.float32)
        for sound in (sound for sound in self._sounds if sound.rate_hz == rate_hz):
            start = round((sound.at_s - from_s) * rate_hz)
            samples = sound.samples[max(0, -start) : max(0, len(track) - start)]
            track[max(0, start) : max(0, start) + len(samples)] = samples
        audio = file.add_stream("aac", rate_hz, options={"aac_coder": "fast"}, layout="mono")
        audio.bit_rate = self._quality.sound_bit_s
        frame = av.AudioFrame.from_ndarray(track[None], "fltp", "mono")
        frame.sample_rate, frame.pts, frame.time_base = rate_hz, 0, Fraction(1, rate_hz)
        yield from (*audio.encode(frame), *audio.encode(None))


def _stream_for(file: OutputContainer, key: Packet) -> VideoStream:
    """PyAV gives a rotation only to a stream that is made from another, so the packet is opened as one."""
    with av.open(io.BytesIO(key.data), "r", "h264") as bare:
        video = file.add_stream_from_template(bare.streams.video[0])
    video.time_base = Fraction(1, TICKS_HZ)
    if turns := key.coding.orientation.quarter_turns:
        video.set_display_rotation(-90 * turns)
    return video


def _decoded(packets: Iterable[Packet]) -> Iterator[DecodedFrame]:
    for coding, run in groupby(packets, lambda packet: packet.coding):
        decoder = av.CodecContext.create("h264", "r")
        assert isinstance(decoder, VideoCodecContext)
        decoder.thread_count = 1
        for packet in chain((held.for_ffmpeg() for held in run), [None]):
            for picture in decoder.decode(packet):
                yield DecodedFrame((picture.pts or 0) / TICKS_HZ, picture, coding.orientation)
