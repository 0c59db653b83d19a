"""Encodes frames one by one, each with its own time, so that the video can be judged."""

import math
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from referee.video.joined import plain_planes
from referee.video.packets import TICKS_HZ, Coding, Packet
from vision.continuity import GAP_S, FrameSelector
from vision.frames import Frame
from vision.kinds import Size
from vision.sources.decoded import DecodedFrame, Orientation, resized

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


class FrameEncoder:
    def __init__(self, quality: EncoderSettings) -> None:
        self._quality = quality
        self._open: tuple[VideoCodecContext, Coding] | None = None
        self._key_s = -math.inf
        # A wider step on a still table would look like lost frames when the video is judged.
        self._selector = FrameSelector(idle_step_s=0.6 * GAP_S)

    def encode(self, frame: Frame) -> list[Packet]:
        if not self._selector.select(frame):
            return []
        self._open = self._open or self._opened(frame)
        picture = _picture(frame, self._open[0])
        picture.pts, picture.time_base = round(frame.at_s * TICKS_HZ), Fraction(1, TICKS_HZ)
        if frame.at_s >= self._key_s + CUT_POINT_EVERY_S:
            picture.pict_type, self._key_s = PictureType.I, frame.at_s
        return self._packets(picture)

    def end(self) -> list[Packet]:
        """What was still in the encoder. More may follow, and begins with a key frame."""
        last = self._packets(None)
        self._open, self._key_s = None, -math.inf
        return last

    def _packets(self, picture: av.VideoFrame | None) -> list[Packet]:
        if self._open is None:
            return []
        encoder, coding = self._open
        made = encoder.encode(picture)
        return [Packet((each.pts or 0) / TICKS_HZ, bytes(each), each.is_keyframe, coding) for each in made]

    def _opened(self, first: Frame) -> tuple[VideoCodecContext, Coding]:
        quality = self._quality
        encoder = av.CodecContext.create("libx264", "w")
        assert isinstance(encoder, VideoCodecContext)
        encoder.width, encoder.height = quality.size_px(first.size_px)
        encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, TICKS_HZ), Fraction(30)
        decoded = plain_planes(first)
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
        return encoder, Coding(b"", Orientation((encoder.width, encoder.height), first.size_px))


def fitted(size_px: Size, longest_side_px: int) -> Size:
    """H.264 needs even sides."""
    scale = min(1, longest_side_px / max(size_px))
    return round(size_px[0] * scale / 2) * 2, round(size_px[1] * scale / 2) * 2


def _picture(frame: Frame, encoder: VideoCodecContext) -> av.VideoFrame:
    """A file's own planes are taken as they are where possible, which halves the cost of a frame."""
    width, height = encoder.width, encoder.height
    decoded = plain_planes(frame)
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


def _colours(frame: DecodedFrame) -> tuple[int, int]:
    picture = frame.picture
    is_full = picture.color_range == ColorRange.JPEG or picture.format.name.startswith("yuvj")
    return BT709 if picture.colorspace == BT709 else BT601, ColorRange.JPEG if is_full else ColorRange.MPEG
