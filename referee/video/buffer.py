"""Video that is encoded as it comes and held in memory, so that any stretch of it can be saved afterwards."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from referee.record.files import replacing
from referee.video.joined import PartFrame
from vision.continuity import GAP_S, FrameSelector
from vision.frames import Frame, Sound
from vision.kinds import Size
from vision.sources.colour import HLG, PQ
from vision.sources.decoded import DecodedFrame, resized

TICKS_HZ = 90_000
CUT_POINT_EVERY_S = 2.0  # a stretch can start only at one; more of them would use up the bit rate
BT709, BT601 = 1, 6  # FFmpeg's numbers for colour matrices


@dataclass(frozen=True)
class EncoderSettings:
    longest_side_px: int
    preset: str
    crf: int
    most_kbit_s: int
    sound_bit_s: int

    def size_px(self, source_px: Size) -> Size:
        """Exactly half of the source, if that is nearly as large as allowed: halving is far the quickest."""
        half_px = max(source_px) // 2
        is_near = 0.75 * self.longest_side_px <= half_px <= self.longest_side_px
        return fitted(source_px, half_px if is_near else self.longest_side_px)


@dataclass(frozen=True)
class Packet:
    at_s: float
    data: bytes
    is_key: bool


class VideoBuffer:
    """Unlike `Encoder`'s, its frames keep their own times, so that its video can be judged."""

    def __init__(self, quality: EncoderSettings, on_packet: Callable[[Packet], None] | None = None) -> None:
        self.source_px: Size = (0, 0)
        self._quality, self._on_packet = quality, on_packet
        self._encoder: VideoCodecContext | None = None
        self._packets: deque[Packet] = deque()
        self._sounds: deque[Sound] = deque()
        self._key_s = -np.inf
        # A wider step on a still table would look like lost frames when the video is judged.
        self._selector = FrameSelector(idle_step_s=0.6 * GAP_S)

    def add(self, item: Frame | Sound) -> None:
        if isinstance(item, Sound):
            self._sounds.append(item)
        elif self._selector.select(item):
            self._encoder = self._encoder or self._open(item)
            picture = _picture(item, self._encoder)
            picture.pts, picture.time_base = round(item.at_s * TICKS_HZ), Fraction(1, TICKS_HZ)
            if item.at_s >= self._key_s + CUT_POINT_EVERY_S:
                picture.pict_type, self._key_s = PictureType.I, item.at_s
            self._encode(picture)

    def end(self) -> None:
        """Takes the last frame out of the encoder. More may still be added."""
        self._encode(None)
        self._encoder, self._key_s = None, -np.inf

    def start_before(self, at_s: float) -> float:
        """The latest time up to that one at which a stretch can start, or else the earliest."""
        keys_s = [packet.at_s for packet in self._packets if packet.is_key] or [self._key_s]
        return max((key_s for key_s in keys_s if key_s <= at_s), default=keys_s[0])

    def forget_before(self, at_s: float) -> None:
        start_s = self.start_before(at_s)
        while self._packets and self._packets[0].at_s < start_s:
            self._packets.popleft()
        while len(self._sounds) > 1 and self._sounds[1].at_s < start_s:
            self._sounds.popleft()

    def save(self, path: Path, from_s: float = -np.inf, to_s: float = np.inf) -> tuple[float, ...]:
        """Returns the frames' times, the first of which is the file's zero. With none, there is no file."""
        start_s = self.start_before(from_s)
        packets = [packet for packet in self._packets if start_s <= packet.at_s < to_s]
        if packets:
            # Absolute, or FFmpeg would read a colon in a folder's name as a protocol.
            with (
                replacing(path) as draft,
                av.open(
                    str(draft.absolute()), "w", "mp4", container_options={"movflags": "faststart"}
                ) as file,
            ):
                self._write(file, packets)
        return tuple(packet.at_s for packet in packets)

    def _open(self, first: Frame) -> VideoCodecContext:
        quality, self.source_px = self._quality, first.size_px
        encoder = av.CodecContext.create("libx264", "w")
        assert isinstance(encoder, VideoCodecContext)
        encoder.width, encoder.height = quality.size_px(first.size_px)
        encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, TICKS_HZ), Fraction(30)
        decoded = _plain_planes(first)
        encoder.colorspace, encoder.color_range = _colours(decoded) if decoded else (BT601, ColorRange.MPEG)
        # Without look-ahead or reordering, but with a rate that goes by the frames' own times.
        rate = f"vbv-maxrate={quality.most_kbit_s}:vbv-bufsize={quality.most_kbit_s}:force-cfr=0"
        encoder.options = {
            "preset": quality.preset,
            "tune": "zerolatency",
            "crf": str(quality.crf),
            "threads": "1",
            "x264-params": f"{rate}:keyint=infinite:scenecut=0:deblock=0,0",
            "forced-idr": "1",
        }
        return encoder

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._encoder.encode(picture) if self._encoder else ():
            self._packets.append(Packet((packet.pts or 0) / TICKS_HZ, bytes(packet), packet.is_keyframe))
            if self._on_packet:
                self._on_packet(self._packets[-1])

    def _write(self, file: OutputContainer, packets: list[Packet]) -> None:
        width, height = self._quality.size_px(self.source_px)
        video = file.add_mux_stream("h264", width=width, height=height)
        video.time_base = Fraction(1, TICKS_HZ)
        ticks = [round((packet.at_s - packets[0].at_s) * TICKS_HZ) for packet in packets]
        ticks.append(2 * ticks[-1] - ticks[-2] if len(ticks) > 1 else TICKS_HZ // 30)
        sound = list(self._encoded_sound(file, packets[0].at_s, ticks[-1] / TICKS_HZ))
        for held, tick, next_tick in zip(packets, ticks, ticks[1:], strict=False):
            packet = av.Packet(held.data)
            packet.stream, packet.time_base, packet.is_keyframe = video, Fraction(1, TICKS_HZ), held.is_key
            packet.pts, packet.dts, packet.duration = tick, tick, next_tick - tick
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


def fitted(size_px: Size, longest_side_px: int) -> Size:
    """H.264 needs even sides."""
    scale = min(1, longest_side_px / max(size_px))
    return round(size_px[0] * scale / 2) * 2, round(size_px[1] * scale / 2) * 2


def _picture(frame: Frame, encoder: VideoCodecContext) -> av.VideoFrame:
    """A file's own planes are taken as they are where possible, which halves the cost of a frame."""
    width, height = encoder.width, encoder.height
    decoded = _plain_planes(frame)
    if decoded is None or _colours(decoded) != (encoder.colorspace, encoder.color_range):
        planes = cv2.cvtColor(frame.bgr((width, height)), cv2.COLOR_BGR2YUV_I420)
        return av.VideoFrame.from_ndarray(planes.astype(np.uint8, copy=False), "yuv420p")
    picture, orientation = av.VideoFrame(width, height, "yuv420p"), decoded.orientation
    for source, target in zip(decoded.picture.planes, picture.planes, strict=True):
        rows, into = (
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in (source, target)
        )
        into[:] = orientation.upright(resized(rows, orientation.swapped((target.width, target.height))))
    return picture


def _plain_planes(frame: Frame) -> DecodedFrame | None:
    inner = frame.frame if isinstance(frame, PartFrame) else frame
    if not isinstance(inner, DecodedFrame) or inner.picture.color_trc in (PQ, HLG):
        return None
    return inner if inner.picture.format.name in ("yuv420p", "yuvj420p") else None


def _colours(frame: DecodedFrame) -> tuple[int, int]:
    picture = frame.picture
    is_full = picture.color_range == ColorRange.JPEG or picture.format.name.startswith("yuvj")
    return BT709 if picture.colorspace == BT709 else BT601, ColorRange.JPEG if is_full else ColorRange.MPEG
