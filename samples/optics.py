"""Puts flat sprites, posed in space, into the picture: perspective, motion blur and shadows.

A plane is a 4 x 3 matrix that takes a sprite's pixel (column, row, 1) to (x, y, height, 1) in millimetres.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .kinds import Array, Image, Size, Sprite, heading

_SHADOW_SHRINK = 3  # shadows are soft, so they are made small and enlarged
_CONTACT_BLUR_MM = 1.5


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


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of the picture becomes `picture * through / 255 + colour`."""

    window: tuple[slice, slice]
    through: Image
    colour: Image | None = None

    def apply(self, picture: Image) -> None:
        part = picture[self.window]
        cv2.multiply(part, self.through, dst=part, scale=1 / 255)
        if self.colour is not None:
            cv2.add(part, self.colour, dst=part)


def plane(origin: Array, across: Array, down: Array) -> Array:
    """From the place of the sprite's first pixel, and the steps to the next column and the next row."""
    return np.vstack([np.column_stack([across, down, origin]), (0, 0, 1)])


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


def body(sprite: Sprite, placed: Array, lens: Lens, smear_px: complex = 0j) -> list[Patch]:
    """The sprite, blurred by a move of `smear_px` that is centred on where it is placed."""
    steps = _smear_steps(smear_px)
    warp = _shifted(lens.matrix @ placed, -sum(steps) / 2)
    window = _window(sprite, warp, lens.size_px, abs(smear_px) + 1)
    if window is None:
        return []
    seen = _warped(sprite, warp, window)
    for step in steps:
        _average_with_shifted(seen, int(step.real), int(step.imag))
    through = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(seen, 3)), cv2.COLOR_GRAY2BGR)
    return [Patch(window, through, cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR))]


def shadows(
    sprite: Sprite, placed: Array, lens: Lens, lamps: Sequence[Lamp], height_mm: float
) -> list[Patch]:
    """`height_mm` softens them."""
    return [patch for lamp in lamps for patch in _shadow(sprite, placed, lens, lamp, height_mm)]


def shadow(sprite: Sprite, placed: Array, lens: Lens, slant: complex, height_mm: float) -> list[Patch]:
    """Under one soft lamp."""
    return _shadow(sprite, placed, lens, Lamp(slant), height_mm)


def covers(sprite: Sprite, placed: Array, lens: Lens, pixels: Array) -> Array:
    """For each of n x 2 pixels of the picture, whether the sprite is there."""
    columns, rows = np.rint(project(np.linalg.inv(lens.matrix @ placed), pixels)).astype(int).T
    inside = (rows >= 0) & (rows < sprite.shape[0]) & (columns >= 0) & (columns < sprite.shape[1])
    return np.asarray(inside & (sprite[rows * inside, columns * inside, 3] > 127))


def _shadow(sprite: Sprite, placed: Array, lens: Lens, lamp: Lamp, height_mm: float) -> list[Patch]:
    slant = lamp.slant
    flatten = np.array([[1, 0, slant.real, 0], [0, 1, slant.imag, 0], [0, 0, 0, 0], [0, 0, 0, 1]])
    warp = lens.matrix @ flatten @ placed
    blur_px = (_CONTACT_BLUR_MM + lamp.penumbra * height_mm) * lens.px_per_mm
    window = _window(sprite, warp, lens.size_px, 2.5 * blur_px)
    if window is None:
        return []
    shrink = max(_SHADOW_SHRINK, round(blur_px / 2))
    small = cv2.extractChannel(_warped(sprite, warp, window, shrink), 3)
    soft = cv2.GaussianBlur(small, (0, 0), blur_px / shrink)
    light = cv2.convertScaleAbs(soft, alpha=-lamp.depth, beta=255)
    rows, columns = (span.stop - span.start for span in window)
    full = cv2.resize(light, None, fx=shrink, fy=shrink)[:rows, :columns]
    return [Patch(window, cv2.cvtColor(full, cv2.COLOR_GRAY2BGR))]


def _shifted(warp: Array, by_px: complex) -> Array:
    return np.asarray(np.array([[1, 0, by_px.real], [0, 1, by_px.imag], [0, 0, 1]]) @ warp)


def _window(sprite: Sprite, warp: Array, size_px: Size, margin_px: float) -> tuple[slice, slice] | None:
    """The rows and columns of the picture that the sprite touches, if any."""
    rows, columns = sprite.shape[:2]
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    outline = project(warp, corners * (columns, rows)).astype(np.float32)
    view = (corners * size_px + (2 * corners - 1) * margin_px).astype(np.float32)
    area, shared = cv2.intersectConvexConvex(outline, view)
    if area < 1:
        return None
    left, top = np.maximum(shared.min(axis=(0, 1)) - margin_px, 0).astype(int)
    right, bottom = np.minimum(shared.max(axis=(0, 1)) + margin_px + 1, size_px).astype(int)
    return (slice(top, bottom), slice(left, right)) if right > left and bottom > top else None


def _warped(sprite: Sprite, warp: Array, window: tuple[slice, slice], shrink: int = 1) -> Sprite:
    rows, columns = window
    # A shrunk pixel's centre lies in the middle of the pixels that it stands for.
    corner = complex(columns.start, rows.start) + (shrink - 1) * (0.5 + 0.5j)
    local = np.diag([1 / shrink, 1 / shrink, 1]) @ _shifted(warp, -corner)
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
