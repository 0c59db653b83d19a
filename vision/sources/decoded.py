"""A decoded picture that is turned upright, scaled and converted only when somebody asks for it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange

from vision.frames import thumbnail_of
from vision.kinds import Box, Image, Size, UnusableInput
from vision.sources.coded import Coded
from vision.sources.colour import Colours, Planes

MIN_SIDE_PX = 200  # below this, 45 tokens and the players' hands leave a token under 15 pixels
MAX_SIDE_PX = 8192
MAX_PIXELS = 8192 * 4352  # 8K, with the rows that codecs pad it with
SAME_SHAPE = 0.02  # encoders round sizes to whole blocks, which changes the proportions by less than this
PLANAR_YUV = re.compile(r"yuv[aj]?4\d\dp(\d+le)?")
# An orientation's `transposed`, `flip_x` and `flip_y`, by clockwise quarter turns.
TURNED = ((False, False, False), (True, True, False), (False, True, True), (True, False, True))


def check_size(size_px: Size, name: Path | str) -> None:
    width, height = size_px
    if max(size_px) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        raise UnusableInput("picture_too_large", source=name, width=width, height=height)
    if min(size_px) < MIN_SIDE_PX:
        raise UnusableInput("picture_too_small", source=name, width=width, height=height)


@dataclass(frozen=True)
class Orientation:
    """How stored pictures are shown: transposed first, then flipped, at `size_px`."""

    stored_px: Size
    size_px: Size
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, picture: VideoFrame, pixel_aspect: float | None) -> "Orientation":
        stored_px = picture.width, picture.height
        width, height = round(picture.width * (pixel_aspect or 1)), picture.height
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(stored_px, (width, height))
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(stored_px, (height, width), True, c < 0, b < 0)
        return cls(stored_px, (width, height), False, a < 0, d < 0)

    @property
    def quarter_turns(self) -> int | None:
        """Clockwise. None for a mirrored picture."""
        way = self.transposed, self.flip_x, self.flip_y
        return TURNED.index(way) if way in TURNED else None

    def swapped(self, size_px: Size) -> Size:
        """A stored size as shown, or the other way round."""
        return (size_px[1], size_px[0]) if self.transposed else size_px

    def upright(self, plane: Image) -> Image:
        if self.transposed:
            plane = cv2.transpose(plane)
        if self.flip_x and self.flip_y:
            return cv2.flip(plane, -1)
        return cv2.flip(plane, int(self.flip_x)) if self.flip_x or self.flip_y else plane


@dataclass(frozen=True)
class DecodedFrame:
    """A `Frame` that holds the decoder's own planes, half the memory of BGR."""

    at_s: float
    picture: VideoFrame
    orientation: Orientation
    coded: Coded | None = None  # the packet that gave exactly this picture

    @property
    def size_px(self) -> Size:
        return self.orientation.size_px

    @cached_property
    def thumbnail(self) -> Image:
        picture = self.picture
        if not PLANAR_YUV.fullmatch(picture.format.name):
            return thumbnail_of(picture.to_ndarray(format="gray"))
        return thumbnail_of(_eight_bits(picture.planes[0], picture.format.components[0].bits))

    def bgr(self, size_px: Size | None = None) -> Image:
        size_px = size_px or self.size_px
        if not PLANAR_YUV.fullmatch(self.picture.format.name):
            return self._shown(self.picture.to_ndarray(format="bgr24"), size_px)
        return _colours(self.picture).bgr(self._shown_planes(size_px))

    def part(self, box: Box) -> Image:
        left, top, right, bottom = box
        if not PLANAR_YUV.fullmatch(self.picture.format.name):
            return self.bgr()[top:bottom, left:right]
        luma, blue, red = self._shown_planes(self.size_px)
        step = len(luma) // len(blue)
        # In chroma samples, with one to spare on each side: a pixel's colour depends on its neighbours.
        x, y = max(0, left // step - 1), max(0, top // step - 1)
        to_x, to_y = right // step + 2, bottom // step + 2
        planes = (
            luma[y * step : to_y * step, x * step : to_x * step],
            blue[y:to_y, x:to_x],
            red[y:to_y, x:to_x],
        )
        image = _colours(self.picture).bgr(planes)
        return image[top - y * step : bottom - y * step, left - x * step : right - x * step]

    def _shown_planes(self, size_px: Size) -> Planes:
        (width, height), (luma, blue, red) = size_px, _planes(self.picture)
        # Chroma is kept at half size where the file has little more of it to give.
        halved = width % 2 == height % 2 == 0 and width * height >= 2 * blue.size
        chroma_px = (width // 2, height // 2) if halved else size_px
        return self._shown(luma, size_px), self._shown(blue, chroma_px), self._shown(red, chroma_px)

    def _shown(self, plane: Image, size_px: Size) -> Image:
        return self.orientation.upright(resized(plane, self.orientation.swapped(size_px)))


def fitted(picture: VideoFrame, size_px: Size) -> VideoFrame:
    """The picture in the proportions of `size_px`: between black bars if need be, never stretched."""
    stretch = (size_px[0] / picture.width) / (size_px[1] / picture.height)
    if abs(stretch - 1) < SAME_SHAPE:
        return picture
    scale = min(size_px[0] / picture.width, size_px[1] / picture.height)
    width, height = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    left, top = (size_px[0] - width) // 2, (size_px[1] - height) // 2
    canvas = np.zeros((size_px[1], size_px[0], 3), np.uint8)
    whole = DecodedFrame(0, picture, Orientation(size_px, size_px))
    canvas[top : top + height, left : left + width] = whole.bgr((width, height))
    return VideoFrame.from_ndarray(canvas, "bgr24")


def resized(plane: Image, size_px: Size) -> Image:
    """Averaged by halving, which is many times as fast as OpenCV's area filter at other ratios."""
    while (now := (plane.shape[1], plane.shape[0])) != size_px:
        # On the way to an eighth or less, a quarter of the pixels are enough to average.
        by = 4 if now[0] >= 8 * size_px[0] else 2
        step = max(size_px[0], -(-now[0] // by)), max(size_px[1], -(-now[1] // by))
        plane = cv2.resize(plane, step, interpolation=cv2.INTER_LINEAR)
    return plane


def _planes(picture: VideoFrame) -> Planes:
    bits = picture.format.components[0].bits
    luma, blue, red = (_eight_bits(plane, bits) for plane in picture.planes[:3])
    return luma, blue, red


def _eight_bits(plane: VideoPlane, bits: int) -> Image:
    samples: Image = np.frombuffer(memoryview(plane), np.uint8 if bits == 8 else np.uint16)
    rows = samples.reshape(plane.height, -1)[:, : plane.width]
    return rows if bits == 8 else cv2.convertScaleAbs(rows, alpha=2.0 ** (8 - bits))


def _colours(picture: VideoFrame) -> Colours:
    full_range = picture.color_range == ColorRange.JPEG or picture.format.name.startswith("yuvj")
    return Colours(picture.colorspace, full_range, picture.color_trc)
