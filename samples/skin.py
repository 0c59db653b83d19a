"""Paints a right hand and its arm from above, as a shaded height map of tapered capsules."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from .kinds import Array, Sprite
from .skeleton import Build, Stance, skeleton

# The sprite's extent in the hand's frame. The arm is long enough to leave any picture.
LEFT_MM, RIGHT_MM, TOP_MM, BOTTOM_MM = -112.0, 86.0, 200.0, -1000.0
_SEAM_MM = -40.0  # below it no pose changes anything, so that part is painted once
_OVERLAP_MM = 25.0  # painted beyond the seam and dropped, so that the blurs agree across it
_CUFF_MM = -75.0

_THUMB_RADII_MM = (18.0, 12.5, 10.6, 8.8)
_FINGER_RADII_MM = np.outer((1.0, 1.02, 0.96, 0.86), (11.4, 10.1, 8.9, 7.9))
_LIGHT = np.array([-0.18, -0.22, 0.96], np.float32)  # almost overhead, so it suits a hand at any angle
_NOTHING_MM = -200.0


@dataclass
class _Relief:
    """Heights and cover on a grid whose first row is at `top_mm`."""

    top_mm: float
    px_per_mm: float
    height: Array
    cover: Array

    @classmethod
    def blank(cls, top_mm: float, rows: int, px_per_mm: float) -> "_Relief":
        shape = (rows, round((RIGHT_MM - LEFT_MM) * px_per_mm))
        return cls(top_mm, px_per_mm, np.full(shape, _NOTHING_MM, np.float32), np.zeros(shape, np.float32))

    def around(self, points: Array, reach_mm: float) -> tuple[tuple[slice, slice], Array, Array]:
        """The window that holds the points, and the x and y of its columns and rows."""
        low, high = points.min(axis=0) - reach_mm, points.max(axis=0) + reach_mm
        bounds = np.array([[self.top_mm - high[1], self.top_mm - low[1]], [low[0], high[0]]])
        bounds[1] -= LEFT_MM
        rows, columns = (
            slice(*np.clip(span * self.px_per_mm + (0, 2), 0, limit).astype(int))
            for span, limit in zip(bounds, self.height.shape, strict=True)
        )
        x = LEFT_MM + np.arange(columns.start, columns.stop, dtype=np.float32) / self.px_per_mm
        y = self.top_mm - np.arange(rows.start, rows.stop, dtype=np.float32) / self.px_per_mm
        return (rows, columns), x[None, :], y[:, None]

    def capsule(self, start: Array, end: Array, radii_mm: tuple[float, float], flat: float = 0.9) -> None:
        window, x, y = self.around(np.array([start, end]), max(radii_mm) + 1)
        (x0, y0, z0), (dx, dy, dz) = start.tolist(), (end - start).tolist()
        along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-6), 0, 1)
        away = np.hypot(x - x0 - along * dx, y - y0 - along * dy)
        radius = float(radii_mm[0]) + along * float(radii_mm[1] - radii_mm[0])
        cover = np.clip((radius - away) * self.px_per_mm + 0.5, 0, 1)
        top = z0 + along * dz + flat * np.sqrt(np.maximum(radius**2 - away**2, 0))
        self.height[window] = np.maximum(self.height[window], np.where(cover > 0, top, _NOTHING_MM))
        self.cover[window] = np.maximum(self.cover[window], cover)

    def smoothed(self, sigma_mm: float) -> Array:
        inside = (self.cover > 0).astype(np.float32)
        total, weight = (
            cv2.GaussianBlur(layer, (0, 0), sigma_mm * self.px_per_mm)
            for layer in (self.height * inside, inside)
        )
        return np.asarray(total / np.maximum(weight, 1e-4))


@lru_cache(maxsize=240)
def arm_sprite(build: Build, stance: Stance, px_per_mm: float) -> Sprite:
    """Fingers up; the pixel (0, 0) lies at `LEFT_MM`, `TOP_MM` of the hand's frame."""
    rows = round((TOP_MM - _SEAM_MM) * px_per_mm)
    relief = _Relief.blank(TOP_MM, rows + round(_OVERLAP_MM * px_per_mm), px_per_mm)
    joints = skeleton(stance, build.tucks, build.habit).joints_mm
    _add_hand(relief, joints)
    colour = _skin(relief, build)
    for digit in joints[1:].reshape(5, 4, 3):
        _add_creases(colour, relief, digit)
        _add_nail(colour, relief, digit, build)
    return np.vstack([_sprite(colour, relief.cover)[:rows], _forearm(build, rows, px_per_mm)])


def _add_forearm(relief: _Relief) -> None:
    spine = np.array([(1, 4, -6), (1, -22, -6), (2, -200, -8), (2, BOTTOM_MM, -8)], float)
    for (start, end), radii in zip(pairwise(spine), pairwise((29, 27, 40, 47)), strict=True):
        relief.capsule(start, end, radii, flat=0.7)


def _add_hand(relief: _Relief, joints: Array) -> None:
    digits = joints[1:].reshape(5, 4, 3)
    _add_forearm(relief)
    for knuckle in digits[1:, 0]:
        relief.capsule(np.array([knuckle[0] * 0.45 + 1, 18, -2]), knuckle, (20, 12), flat=0.8)
    relief.capsule(digits[0, 0], digits[0, 1], (18, 12.5))
    relief.capsule((digits[0, 0] + 3 * digits[0, 1]) / 4, digits[1, 0] - (0, 18, 4), (12, 10))
    relief.height = np.where(relief.cover > 0, relief.smoothed(3.5), _NOTHING_MM)
    for digit, radii in zip(digits, (_THUMB_RADII_MM, *_FINGER_RADII_MM), strict=True):
        for (start, end), ends in zip(pairwise(digit), pairwise(radii), strict=True):
            relief.capsule(start, end, ends, flat=0.8)


def _shade(relief: _Relief) -> Array:
    height = relief.smoothed(0.9)
    down, across = (np.clip(slope * relief.px_per_mm, -1.8, 1.8) for slope in np.gradient(height))
    facing = (_LIGHT[2] - across * _LIGHT[0] - down * _LIGHT[1]) / np.sqrt(1 + across**2 + down**2)
    hollow = np.clip((relief.smoothed(3.5) - height) / 12, 0, 0.2)
    return np.asarray((0.42 + 0.58 * np.clip(facing, 0, 1)) * (1 - hollow))


def _skin(relief: _Relief, build: Build) -> Array:
    # Red light scatters deepest under skin, so shade takes least of it.
    shade = _shade(relief)[..., None] ** np.array([1.2, 1.15, 0.92], np.float32)
    rows, columns = relief.cover.shape
    return np.asarray(shade * _mottle(build.habit, rows, columns) * np.array(build.skin, np.float32))


@lru_cache(maxsize=16)
def _mottle(seed: int, rows: int, columns: int) -> Array:
    rng = np.random.default_rng(seed)
    blotches, pores = (
        cv2.resize(rng.normal(0, 1, (rows // step, columns // step)).astype(np.float32), (columns, rows))
        for step in (14, 2)
    )
    tint = np.array([0.022, 0.024, 0.01], np.float32)
    return np.asarray(1 + blotches[..., None] * tint + 0.012 * pores[..., None])


def _frame_at(relief: _Relief, place: Array, bone: Array) -> tuple[tuple[slice, slice], Array, Array, Array]:
    """Around a place on a finger: the window, millimetres along and across it, and where it is on top."""
    window, x, y = relief.around(place[None], 12)
    dx, dy = bone[:2] / (np.hypot(*bone[:2]) + 1e-6)
    x, y = x - place[0], y - place[1]
    return window, x * dx + y * dy, x * dy - y * dx, relief.height[window] < place[2] + 13


def _add_creases(colour: Array, relief: _Relief, digit: Array) -> None:
    for joint, depth in ((1, 0.2), (2, 0.13)):
        window, along, across, seen = _frame_at(relief, digit[joint], digit[joint] - digit[joint - 1])
        patch = np.exp(-((along / 5) ** 2) - (across / 6.5) ** 2) * seen
        lines = 0.6 + 0.4 * np.cos(along * 2.1 * (1 + across**2 / 120))
        colour[window] *= 1 - (depth * patch * lines)[..., None] * (1.1, 1.15, 0.7)


def _add_nail(colour: Array, relief: _Relief, digit: Array, build: Build) -> None:
    bone = digit[3] - digit[2]
    flatness = np.hypot(*bone[:2]) / np.linalg.norm(bone)
    window, along, across, seen = _frame_at(relief, digit[3] - bone * 0.04, bone)
    edge = (np.abs(along / (6.6 * flatness + 0.1)) ** 2.6 + np.abs(across / 5) ** 2.6) ** (1 / 2.6)
    nail = (np.clip((1 - edge) * 7, 0, 1) * seen)[..., None]
    paint = np.array(build.polish or 0.5 * np.array(build.skin) + (92, 90, 116))
    gloss = 0.9 + 0.14 * np.exp(-(((across + 1) / 2) ** 2)) + 0.14 * (along > 4.2 * flatness)
    colour[window] *= 1 - (0.18 * np.exp(-(((edge - 1.05) * 6) ** 2)) * seen)[..., None]
    colour[window] += nail * (paint * gloss[..., None] - colour[window])


@lru_cache(maxsize=16)
def _forearm(build: Build, from_row: int, px_per_mm: float) -> Sprite:
    overlap = round(_OVERLAP_MM * px_per_mm)
    top_mm = TOP_MM - (from_row - overlap) / px_per_mm
    relief = _Relief.blank(top_mm, round((top_mm - BOTTOM_MM) * px_per_mm), px_per_mm)
    _add_forearm(relief)
    relief.height = np.where(relief.cover > 0, relief.smoothed(3.5), _NOTHING_MM)
    arm = _sprite(_skin(relief, build), relief.cover)
    return (arm if build.sleeve is None else _dressed(arm, relief, build))[overlap:]


def _dressed(arm: Sprite, bare: _Relief, build: Build) -> Sprite:
    rng = np.random.default_rng(build.habit)
    cuff_mm = _CUFF_MM - rng.uniform(0, 90)
    cloth = _Relief.blank(bare.top_mm, len(arm), bare.px_per_mm)
    spine = [np.array([rng.normal(2, 1.5), y, 0]) for y in np.arange(cuff_mm, BOTTOM_MM - 60, -38)]
    radii = [min(56, 30 - point[1] * 0.075) + rng.normal(0, 1.5) for point in spine]
    for (start, end), ends in zip(pairwise(spine), pairwise(radii), strict=True):
        cloth.capsule(start, end, ends, flat=0.7)
    cloth.cover[: round((bare.top_mm - cuff_mm) * bare.px_per_mm)] = 0
    folds = rng.normal(0, 2.2, (70, 5)).astype(np.float32)
    cloth.height += cv2.resize(folds, cloth.height.shape[::-1], interpolation=cv2.INTER_CUBIC)
    sleeve = _sprite(_shade(cloth)[..., None] * np.array(build.sleeve, np.float32), cloth.cover)
    return np.asarray(sleeve + arm * (1 - cloth.cover[..., None]), np.uint8)


def _sprite(colour: Array, cover: Array) -> Sprite:
    solid = np.dstack([np.clip(colour, 0, 255), np.full_like(cover, 255)])
    return np.asarray(solid * cover[..., None], np.uint8)
