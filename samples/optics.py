"""Puts flat sprites, posed in space, into the picture: perspective, motion blur and shadows.

A plane is a 4 x 3 matrix that takes a sprite's pixel (column, row, 1) to (x, y, height, 1) in millimetres.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from .kinds import Array, Image, Size, Sprite, heading

_SHADOW_SHRINK = 3  # shadows are soft, so they are made small and enlarged
_CONTACT_BLUR_MM = 1.5
_BAND_PX = 130
_OUTLINE_SLACK_PX = np.array([(-4, -4), (4, -4), (4, 4), (-4, 4)], np.int32)

Window = tuple[slice, slice]  # rows and columns


@dataclass(frozen=True)
class Lens:
    """A pinhole camera that looks at the middle of the table."""

    size_px: Size
    px_per_mm: float
    height_mm: float = 950.0
    tilt_deg: float = 0.0
    roll_deg: float = 0.0
    shift_px: complex = 0j
    mirrored: bool = False

    @cached_property
    def matrix(self) -> Array:
        """3 x 4, from (x, y, height, 1) to the picture."""
        tilt, zoom = heading(self.tilt_deg), heading(self.roll_deg) * self.px_per_mm * self.height_mm
        centre = complex(self.size_px[0] - 1, self.size_px[1] - 1) / 2 + self.shift_px
        pose = [[1, 0, 0, 0], [0, tilt.real, -tilt.imag, 0], [0, -tilt.imag, -tilt.real, self.height_mm]]
        focus = [[zoom.real, -zoom.imag, centre.real], [zoom.imag, zoom.real, centre.imag], [0, 0, 1]]
        mirror = [[-1, 0, self.size_px[0] - 1], [0, 1, 0], [0, 0, 1]] if self.mirrored else np.eye(3)
        return np.asarray(np.array(mirror) @ np.array(focus) @ np.array(pose))

    def pixel(self, place_mm: complex, height_mm: float = 0.0) -> complex:
        x, y, depth = self.matrix @ (place_mm.real, place_mm.imag, height_mm, 1)
        return complex(x / depth, y / depth)


@dataclass(frozen=True)
class Lamp:
    slant: complex  # how far a shadow falls aside for each millimetre of height
    depth: float = 0.42  # the share of the light that a shadow takes
    penumbra: float = 0.09  # millimetres of blur for each millimetre of height

    @cached_property
    def flattening(self) -> Array:
        """4 x 4, from a point in space to its shadow on the table."""
        return np.array([[1, 0, self.slant.real, 0], [0, 1, self.slant.imag, 0], [0, 0, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of the picture becomes `picture * through / 255 + colour`."""

    window: Window
    through: Image
    colour: Image | None = None

    def apply(self, picture: Image) -> None:
        part = picture[self.window]
        cv2.multiply(part, self.through, dst=part, scale=1 / 255)
        if self.colour is not None:
            cv2.add(part, self.colour, dst=part)


def plane(origin: Array, across: Array, down: Array) -> Array:
    """From the place of the sprite's first pixel, and the steps to the next column and the next row."""
    return np.array([(*across, 0), (*down, 0), (*origin, 1)], float).T


def in_space(place_mm: complex, height_mm: float = 0.0) -> Array:
    return np.array([place_mm.real, place_mm.imag, height_mm])


def lying(sprite: Sprite, width_mm: float, centre: complex, turn: complex, height_mm: float = 0.0) -> Array:
    rows, columns = sprite.shape[:2]
    step = turn * width_mm / columns
    origin = centre - step * complex(columns - 1, rows - 1) / 2
    return plane(in_space(origin, height_mm), in_space(step), in_space(step * 1j))


def project(matrix: Array, points: Array) -> Array:
    mapped = np.column_stack([points, np.ones(len(points))]) @ matrix.T
    return np.asarray(mapped[:, :2] / mapped[:, 2:])


def outline_of(sprite: Sprite) -> Array:
    """A convex polygon around all that is painted. With it, less of the picture has to be drawn."""
    contours, _ = cv2.findContours(cv2.extractChannel(sprite, 3), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.approxPolyDP(cv2.convexHull(np.vstack(contours)), 2, closed=True)
    return np.asarray(cv2.convexHull((hull + _OUTLINE_SLACK_PX).reshape(-1, 1, 2)), np.float32)


def body(
    sprite: Sprite, placed: Array, lens: Lens, smear_px: complex = 0j, outline: Array | None = None
) -> list[Patch]:
    """The sprite, blurred by a move of `smear_px` that is centred on where it is placed."""
    steps = _smear_steps(smear_px)
    warp = _shifted(lens.matrix @ placed, -sum(steps) / 2)
    shape = _projected(sprite, outline, warp)
    if steps:
        trail = sum(steps)
        shape = cv2.convexHull(np.vstack([shape, shape + np.array([trail.real, trail.imag], np.float32)]))
    whole = _window(shape, lens.size_px, 1)
    if whole is None:
        return []
    patches = []
    # A smear draws on pixels beyond the window's edge, which are dropped afterwards.
    spare = math.ceil(abs(smear_px)) + 1 if steps else 0
    for window in _bands(whole, shape, lens.size_px, 1):
        rows, columns = (slice(span.start - spare, span.stop + spare) for span in window)
        seen = _warped(sprite, warp, (rows, columns))
        for step in steps:
            _average_with_shifted(seen, int(step.real), int(step.imag))
        seen = seen[spare : seen.shape[0] - spare, spare : seen.shape[1] - spare]
        through = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(seen, 3)), cv2.COLOR_GRAY2BGR)
        patches.append(Patch(window, through, cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR)))
    return patches


def shadows(
    sprite: Sprite,
    placed: Array,
    lens: Lens,
    lamps: Sequence[Lamp],
    height_mm: float,
    outline: Array | None = None,
) -> list[Patch]:
    """The shadows of all lamps together. `height_mm` softens them."""
    warps = [lens.matrix @ lamp.flattening @ placed for lamp in lamps]
    blur_px = (_CONTACT_BLUR_MM + max(lamp.penumbra for lamp in lamps) * height_mm) * lens.px_per_mm
    shape = cv2.convexHull(np.vstack([_projected(sprite, outline, warp) for warp in warps]))
    window = _window(shape, lens.size_px, 2.5 * blur_px)
    if window is None:
        return []
    shrink = max(_SHADOW_SHRINK, round(blur_px / 2))
    first, *more = (cv2.extractChannel(_warped(sprite, warp, window, shrink), 3) for warp in warps)
    light = cv2.convertScaleAbs(first, alpha=-lamps[0].depth, beta=255)
    for lamp, cover in zip(lamps[1:], more, strict=True):
        light = cv2.addWeighted(light, 1, cover, -lamp.depth * 0.8, 0)
    soft = cv2.GaussianBlur(light, (0, 0), blur_px / shrink)
    full, (top, left) = cv2.resize(soft, None, fx=shrink, fy=shrink), (span.start for span in window)
    patches = []
    for rows, columns in _bands(window, shape, lens.size_px, 2.5 * blur_px):
        part = full[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]
        patches.append(Patch((rows, columns), cv2.cvtColor(part, cv2.COLOR_GRAY2BGR)))
    return patches


def shadow(sprite: Sprite, placed: Array, lens: Lens, slant: complex, height_mm: float) -> list[Patch]:
    """Under one soft lamp."""
    return shadows(sprite, placed, lens, [Lamp(slant)], height_mm)


def covers(sprite: Sprite, placed: Array, lens: Lens, pixels: Array) -> Array:
    """For each of n x 2 pixels of the picture, whether the sprite is there."""
    columns, rows = np.rint(project(np.linalg.inv(lens.matrix @ placed), pixels)).astype(int).T
    inside = (rows >= 0) & (rows < sprite.shape[0]) & (columns >= 0) & (columns < sprite.shape[1])
    return np.asarray(inside & (sprite[rows * inside, columns * inside, 3] > 127))


def _shifted(warp: Array, by_px: complex) -> Array:
    return np.asarray(np.array([[1, 0, by_px.real], [0, 1, by_px.imag], [0, 0, 1]]) @ warp)


def _projected(sprite: Sprite, outline: Array | None, warp: Array) -> Array:
    rows, columns = sprite.shape[:2]
    return cv2.perspectiveTransform(_box(0, 0, columns, rows) if outline is None else outline, warp)


def _box(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([[(left, top)], [(right, top)], [(right, bottom)], [(left, bottom)]], np.float32)


def _window(shape: Array, size_px: Size, margin_px: float, top: int = 0) -> Window | None:
    """The rows from `top` on, and the columns, of the picture that a convex shape touches, if any."""
    width, height = size_px
    view = _box(-margin_px, top - margin_px, width + margin_px, height + margin_px)
    area, shared = cv2.intersectConvexConvex(shape, view)
    if area < 1:
        return None
    x, y, wide, high = cv2.boundingRect(shared)
    margin = math.ceil(margin_px)
    rows = slice(max(top, y - margin), min(height, y + high + margin))
    columns = slice(max(0, x - margin), min(width, x + wide + margin))
    return (rows, columns) if rows.stop > rows.start and columns.stop > columns.start else None


def _bands(whole: Window, shape: Array, size_px: Size, margin_px: float) -> list[Window]:
    """Bands one below the other, which fit a slanting arm much more closely than one box does."""
    rows, columns = whole
    if min(rows.stop - rows.start, columns.stop - columns.start) < 2 * _BAND_PX:
        return [whole]
    count = (rows.stop - rows.start) // _BAND_PX
    cuts = [rows.start + (rows.stop - rows.start) * number // count for number in range(count + 1)]
    bands = (_window(shape, (size_px[0], bottom), margin_px, top) for top, bottom in pairwise(cuts))
    return [
        (band[0], slice(max(band[1].start, columns.start), min(band[1].stop, columns.stop)))
        for band in bands
        if band
    ]


def _warped(sprite: Sprite, warp: Array, window: Window, shrink: int = 1) -> Sprite:
    rows, columns = window
    # A shrunk pixel's centre lies in the middle of the pixels that it stands for.
    corner = complex(columns.start, rows.start) + (shrink - 1) * (0.5 + 0.5j)
    local = np.array([[1, 0, -corner.real], [0, 1, -corner.imag], [0, 0, shrink]]) @ warp
    size = [math.ceil((span.stop - span.start) / shrink) for span in (columns, rows)]
    return cv2.warpPerspective(sprite, local, size)


def _smear_steps(smear_px: complex) -> list[complex]:
    """Halving shifts: averaging with each in turn gives a box blur in a few passes."""
    halves = (smear_px / 2**power for power in range(1, 5))
    return [complex(round(half.real), round(half.imag)) for half in halves if abs(half) >= 0.75]


def _average_with_shifted(image: Sprite, dx: int, dy: int) -> None:
    rows, columns = image.shape[:2]
    if abs(dx) < columns and abs(dy) < rows:
        target = image[max(dy, 0) : rows + min(dy, 0), max(dx, 0) : columns + min(dx, 0)]
        source = image[max(-dy, 0) : rows + min(-dy, 0), max(-dx, 0) : columns + min(-dx, 0)]
        target[:] = cv2.addWeighted(target, 0.5, source, 0.5, 0)
