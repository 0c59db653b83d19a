"""Proposes closed outlines that might be pieces. Most are not: `evidence` weighs them."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from vision.kinds import Array, Image, Mask
from vision.table.pieces import areas, circle, resampled
from vision.table.scene import Scene, shrunk

MIN_OUTLINE_PX = 5.0  # of the scene; anything smaller is grain
# Mean distance of the outline from its middle, in radii. A die-cut pencil stays below; wood grain does not.
MAX_SPRAWL = 1.6
# Outlines whose centres and radii agree this closely are the same one.
SAME_WITHIN = 0.06
BRIGHTNESS_LEVELS = range(30, 230, 22)
COLOUR_STEP = 7
SLOPE_LEVELS = (2.0, 3.5, 6.0, 10.0)
CONTRAST_LEVELS = (10, 16, 25, 40, 60)


def contours_of(scene: Scene, masks: Iterable[Mask], min_radius_px: float = MIN_OUTLINE_PX) -> Array:
    """The compact blobs and holes of each mask that lie wholly in view, each only once."""
    every = (cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0] for mask in masks)
    outlines = resampled([c for contours in every for c in contours if len(c) >= 5 * min_radius_px])
    x, y = outlines[..., 0], outlines[..., 1]
    in_view = (
        (np.minimum(x, y).min(axis=1) > 0)
        & (x.max(axis=1) < scene.width - 1)
        & (y.max(axis=1) < scene.height - 1)
    )
    radius_px = np.sqrt(areas(outlines) / np.pi)
    compact = (radius_px >= min_radius_px) & (np.sqrt(x.var(axis=1) + y.var(axis=1)) < MAX_SPRAWL * radius_px)
    return _distinct(outlines[in_view & compact], radius_px[in_view & compact])


def _distinct(outlines: Array, radius_px: Array) -> Array:
    size = np.round(np.log(radius_px) / SAME_WITHIN)
    step_px = 2 * SAME_WITHIN * np.exp(size * SAME_WITHIN)
    length = np.abs(np.diff(outlines, axis=1)).sum(axis=(1, 2)) / radius_px
    keys = np.column_stack([size, outlines.mean(axis=1) // step_px[:, None], length.round()])
    return outlines[np.unique(keys.astype(np.int64) @ (1 << 14) ** np.arange(4), return_index=True)[1]]


def _above(channel: Array, levels: Iterable[float]) -> Iterator[Mask]:
    return ((channel > level).view(np.uint8) for level in levels)


def by_brightness(scene: Scene) -> Iterator[Mask]:
    return _above(cv2.extractChannel(scene.colours, 0), BRIGHTNESS_LEVELS)


def by_colour(scene: Scene) -> Iterator[Mask]:
    for channel in cv2.split(cv2.blur(scene.colours, (3, 3)))[1:]:
        low, high = np.percentile(channel[::4, ::4], (0.5, 99.5))
        step = max(COLOUR_STEP, (high - low) / 7)
        yield from _above(channel, np.arange(low + step / 2, high, step).round().astype(np.uint8))


def by_edges(scene: Scene) -> Iterator[Mask]:
    """Smooth pieces within a faint shadow, and busy pieces on a smooth table."""
    steepness = cv2.transform(scene.slopes, np.array([[1, 0, 1]], np.float32))
    for mask in _above(steepness, np.square(SLOPE_LEVELS, dtype=np.float32)):
        yield cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))


def by_contrast(scene: Scene) -> Iterator[Mask]:
    """Pieces of many colours, which have in common only that they are not the table's."""
    table = cv2.resize(cv2.medianBlur(shrunk(scene.bgr, 1 / 8), 21), (scene.width, scene.height))
    blue, green, red = cv2.split(cv2.absdiff(scene.bgr, table))
    return _above(cv2.medianBlur(cv2.max(cv2.max(blue, green), red), 3), CONTRAST_LEVELS)


def circles(scene: Scene) -> list[Array]:
    """Round pieces, even where they touch or match the table along part of their rim."""
    grey: Image = cv2.GaussianBlur(cv2.extractChannel(scene.colours, 0), (0, 0), 1.0)
    largest_px = min(scene.width, scene.height) // 5
    found = cv2.HoughCircles(
        grey, cv2.HOUGH_GRADIENT_ALT, 1.5, 10, param1=120, param2=0.6, minRadius=10, maxRadius=largest_px
    )
    return [] if found is None else [circle((x, y), radius) for x, y, radius in found.reshape(-1, 3)]
