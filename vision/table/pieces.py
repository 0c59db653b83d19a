"""A flat thing on the table, and the geometry of outlines."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Array, Box, Mask, Point

# Enough to follow a die-cut edge, and few enough to weigh thousands of outlines at once.
OUTLINE_POINTS = 48


@dataclass(frozen=True, eq=False)
class Piece:
    """A token or a card. `radius_px` is that of a disc with the same area."""

    centre: Point
    outline: Array
    radius_px: float

    @classmethod
    def of(cls, outline: Array) -> "Piece":
        outline = outline.reshape(-1, 2).astype(np.float32)
        moments = cv2.moments(outline)
        area = max(moments["m00"], 1e-6)
        return cls((moments["m10"] / area, moments["m01"] / area), outline, float(np.sqrt(area / np.pi)))

    def spots(self) -> Array:
        """Places spread over it, on rings."""
        return np.asarray(
            self.centre + (self.outline - self.centre) * np.linspace(0.3, 0.9, 4)[:, None, None]
        )

    def holds(self, point: Point) -> bool:
        return self.depth_px(point) >= 0

    def overlaps(self, other: "Piece") -> bool:
        """So far that one covers the other's centre."""
        near = math.dist(self.centre, other.centre) < 4 * max(self.radius_px, other.radius_px)
        return near and (self.holds(other.centre) or other.holds(self.centre))

    def straddles(self, other: "Piece") -> bool:
        """So far that two pieces lying flat could not."""
        if math.dist(self.centre, other.centre) > 2 * max(self.radius_px, other.radius_px):
            return self.overlaps(other)
        inner = (self.outline[::3] - self.centre) * 0.6 + self.centre
        return self.overlaps(other) or sum(map(other.holds, inner)) > 0.2 * len(inner)

    def depth_px(self, point: Point) -> float:
        """How far inside the outline a point lies; negative outside."""
        return cv2.pointPolygonTest(self.outline, (float(point[0]), float(point[1])), True)

    def box(self, margin_px: float = 0) -> Box:
        left, top = np.floor(self.outline.min(axis=0) - margin_px)
        right, bottom = np.ceil(self.outline.max(axis=0) + margin_px + 1)
        return int(left), int(top), int(right), int(bottom)


def clipped(box: Box, image: Array) -> Box:
    """The part of the box within the picture, and never less than one pixel."""
    height, width = image.shape[:2]
    left, top = int(min(max(box[0], 0), width - 1)), int(min(max(box[1], 0), height - 1))
    return left, top, int(min(max(box[2], left + 1), width)), int(min(max(box[3], top + 1), height))


def widened(box: Box, by_px: float) -> Box:
    step = round(by_px)
    return box[0] - step, box[1] - step, box[2] + step, box[3] + step


def resampled(contours: list[Array]) -> Array:
    """Pixel-by-pixel contours as equally many points each, clockwise on screen, without their steps."""
    if not contours:
        return np.zeros((0, OUTLINE_POINTS, 2), np.float32)
    lengths = np.array([len(contour) for contour in contours])
    steps = lengths[:, None] * np.arange(2 * OUTLINE_POINTS) // (2 * OUTLINE_POINTS)
    fine = (
        np.concatenate(contours)
        .reshape(-1, 2)
        .astype(np.float32)
        .take(steps + (lengths.cumsum() - lengths)[:, None], 0)
    )
    outlines = (fine[:, ::2] + fine[:, 1::2]) / 2
    clockwise: Array = np.where(areas(outlines)[:, None, None] < 0, outlines[:, ::-1], outlines)
    return clockwise


def areas(outlines: Array) -> Array:
    """Negative for outlines that run anticlockwise."""
    here = outlines - outlines[:, :1]
    after = np.roll(here, -1, axis=1)
    area: Array = (here[..., 0] * after[..., 1] - here[..., 1] * after[..., 0]).sum(axis=1) / 2
    return area


def normals(outlines: Array) -> Array:
    along = np.roll(outlines, -1, axis=-2) - np.roll(outlines, 1, axis=-2)
    along /= np.hypot(along[..., :1], along[..., 1:]) + 1e-6
    return np.stack([along[..., 1], -along[..., 0]], axis=-1)


def circle(centre: Point, radius_px: float) -> Array:
    angles = np.arange(OUTLINE_POINTS) * (2 * np.pi / OUTLINE_POINTS)
    outline: Array = np.column_stack([np.cos(angles), np.sin(angles)]) * radius_px + centre
    return outline.astype(np.float32)


def disc(radius_px: float) -> Mask:
    side = 2 * max(1, round(radius_px)) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def painted(outline: Array, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.round(outline * 8).astype(np.int32)], 1, shift=3)
    return mask


def outer_contours(mask: Mask) -> list[Array]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def labelled(mask: Mask, connectivity: int = 8) -> tuple[int, Array]:
    """How many parts the mask has, counting the ground as part 0, and each pixel's part."""
    return cv2.connectedComponents(mask, connectivity=connectivity)


def where_part(chosen: Array, labels: Array) -> Mask:
    """The pixels of the parts for which `chosen` is true."""
    mask: Mask = chosen.view(np.uint8).take(labels)
    return mask


def filled(mask: Mask) -> Mask:
    whole = np.zeros(mask.shape, np.uint8)
    cv2.drawContours(whole, outer_contours(mask), -1, 1, cv2.FILLED)
    return whole


def depth(mask: Mask) -> Array:
    """Each pixel's distance from the nearest one outside the mask."""
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_5)


def thickness_of(mask: Mask) -> Array:
    """As `depth`, but the mask ends at its own border."""
    return depth(cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT))[1:-1, 1:-1]


def thickness_px(piece: Piece) -> float:
    """The radius of the largest disc that fits on the piece."""
    left, top, right, bottom = piece.box(1)
    return float(depth(painted(piece.outline - (left, top), (bottom - top, right - left))).max())
