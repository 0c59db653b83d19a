"""A picture cut from a token or card, centred and scaled so that only its angle is unknown."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.kinds import Array, Mask, Point, Side
from vision.table.ink import Face
from vision.table.pieces import filled

PATCH_PX = 40
# The silhouette's root-mean-square radius in the patch. Thin tips reach a little over twice as far.
SPREAD_PX = 8.5
# Ink is coloured when its channels differ by this share of the paper. Blue-black print stays below.
COLOURED = 0.2
MOSTLY_DARK = 0.12  # no more of the ink on a dark side seems coloured
HOLED = 0.9  # ink covers less than this share of a silhouette with holes
MIN_INK_PX = 12
# From blue, green and red to brightness and two colour differences, which shade does not change.
TONE_MIX = np.array([[0.33, 0, 0.9], [0.33, -1.1, -0.45], [0.33, 1.1, -0.45]], np.float32)


@dataclass(frozen=True, eq=False)
class Picture:
    """`patch` has five layers: the ink's blue, green and red tone, its cover, and its filled silhouette."""

    patch: Array
    # Where, how large and on what paper it was seen. A saved set keeps none of these.
    centre: Point = (0.0, 0.0)
    spread_px: float = SPREAD_PX
    paper: tuple[float, ...] = (255.0, 255.0, 255.0)
    # The same picture with its palest parts, or with its boldest only, where that makes a difference.
    retakes: tuple["Picture", ...] = ()

    @cached_property
    def middle(self) -> Array:
        """Of the smallest circle round it, which is where a printer centres it."""
        inked = np.argwhere(self.patch[..., 4] >= 0.5 * self.patch[..., 4].max())[:, ::-1]
        offset = np.subtract(cv2.minEnclosingCircle(inked.astype(np.float32))[0], (PATCH_PX - 1) / 2)
        place: Array = offset * self.spread_px / SPREAD_PX + self.centre
        return place

    @property
    def ink_px(self) -> float:
        return float(self.patch[..., 3].sum()) * (self.spread_px / SPREAD_PX) ** 2

    @cached_property
    def boldness(self) -> float:
        """About 1 for black or full colour."""
        return float(
            np.linalg.norm(self.patch[..., :3] @ TONE_MIX) / (np.linalg.norm(self.patch[..., 3]) + 1e-6)
        )

    @cached_property
    def coloured_share(self) -> float:
        tones = self.patch[self.patch[..., 3] > 0.7][:, :3]
        return float((np.ptp(tones, axis=1) > COLOURED).sum() / max(len(tones), 1))

    def unfilled(self) -> "Picture | None":
        """A dark picture with its holes left open: blur may have closed a gap that the other side shows."""
        if self.coloured_share > MOSTLY_DARK or self.patch[..., 3].sum() > HOLED * self.patch[..., 4].sum():
            return None
        return Picture(self.patch[..., [0, 1, 2, 3, 3]])


def side_of(pictures: list[Picture]) -> Side:
    """A colour side may show a grey elephant, but not only such things."""
    return (
        "colour"
        if sum(picture.coloured_share for picture in pictures) > MOSTLY_DARK * len(pictures)
        else "dark"
    )


def picture_of(face: Face, mask: Mask) -> Picture | None:
    left, top, width, height = cv2.boundingRect(mask)
    left, top = max(0, left - 3), max(0, top - 3)
    window = np.s_[top : top + height + 6, left : left + width + 6]
    layers = _layers(face.tone[window], face.cover[window], mask[window])
    # Half the weight is on the ink itself, so that a gap in a drawn line does not move the centre far.
    moments = cv2.moments(layers[..., 3] + layers[..., 4])
    if moments["m00"] < 2 * MIN_INK_PX:
        return None
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    spread_px = ((moments["mu20"] + moments["mu02"]) / moments["m00"]) ** 0.5
    centre = face.in_picture((x + left, y + top))
    return Picture(
        _patch(layers, (x, y), spread_px), centre, spread_px / face.scale, tuple(face.paper.tolist())
    )


def _layers(tone: Array, cover: Array, mask: Mask) -> Array:
    square = np.ones((3, 3), np.uint8)
    solid = filled(
        cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    )
    near = cv2.dilate(solid, square)
    cover = cover * near
    return np.dstack([tone * near[..., None], cover, np.maximum(cover, cv2.erode(solid, square))])


def _patch(layers: Array, centre: Point, spread_px: float) -> Array:
    step = spread_px / SPREAD_PX
    # Pictures of any size end up equally sharp.
    layers = cv2.GaussianBlur(layers, (0, 0), max(0.3, (max(0.0, (0.75 * step) ** 2 - 0.6)) ** 0.5))
    corner = np.subtract(centre, step * (PATCH_PX - 1) / 2)
    return warped(layers, np.array([[step, 0, corner[0]], [0, step, corner[1]]]))


def warped(layers: Array, source_of_pixel: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(layers, source_of_pixel, (PATCH_PX, PATCH_PX), flags=flags)
