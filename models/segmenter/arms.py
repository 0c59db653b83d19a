"""Right arms in random poses, skins and sleeves, each with its true geometry."""

from dataclasses import dataclass
from itertools import pairwise
from typing import get_args

import cv2
import numpy as np
from numpy.random import Generator

from models.segmenter.textures import any_colour, fabric, noise, skin_colour
from samples.kinds import Array, Sprite
from samples.skeleton import Pose, Stance, skeleton

SPRITE_HAND_PX = 100.0
SPRITE_PX_PER_MM = SPRITE_HAND_PX / 185
_SPRITE_SHAPE = (440, 240)
_WRIST_PX = np.array([120.0, 118.0])
_BELOW_ALL = -500.0
_FLAT_POSES: tuple[Pose, ...] = ("resting", "open", "three_fingers", "three_fingers", "flat_palm")


@dataclass(frozen=True, eq=False)
class ArmSprite:
    """The fingers point up. Places and directions are in the sprite's pixels."""

    sprite: Sprite
    wrist: Array
    tip: Array
    forearm: Array


def random_arm(rng: Generator) -> ArmSprite:
    return painted_arm(rng, _joints_px(rng))


def in_sprite(joints_mm: Array) -> Array:
    """From the skeleton's frame to the sprite's pixels."""
    return np.asarray(joints_mm * (1, -1, 1) * SPRITE_PX_PER_MM + np.append(_WRIST_PX, 0))


def painted_arm(rng: Generator, joints: Array) -> ArmSprite:
    height = np.full(_SPRITE_SHAPE, _BELOW_ALL, np.float32)
    finger_px = rng.uniform(7.5, 11.5) * SPRITE_PX_PER_MM
    _add_hand(height, joints, finger_px)
    spine, radii_px = _arm_spine(rng)
    for (start, end), ends in zip(pairwise(spine), pairwise(radii_px), strict=True):
        _add_capsule(height, start, end, ends)
    colour = _skin(rng, height, joints, finger_px)
    cover: Array = (height > _BELOW_ALL).astype(np.float32)
    if rng.random() < 0.7:
        _add_sleeve(rng, colour, cover, spine, radii_px)
    cover = cv2.GaussianBlur(cover, (3, 3), 0.6)
    sprite = np.dstack([np.clip(colour, 0, 255) * cover[..., None], 255 * cover]).astype(np.uint8)
    foremost = np.exp(-(joints[:, 1] - joints[:, 1].min()) / (0.04 * SPRITE_HAND_PX))
    tip = np.average(joints[:, :2], axis=0, weights=foremost) - (0, 0.8 * finger_px)
    forearm = spine[0, :2] - spine[1, :2]
    return ArmSprite(sprite, _WRIST_PX, tip, forearm / np.hypot(*forearm))


def _joints_px(rng: Generator) -> Array:
    def posed(poses: tuple[Pose, ...]) -> Array:
        one, other = (poses[index] for index in rng.integers(len(poses), size=2))
        stance = Stance(one, other, rng.uniform(0, 0.6))
        return skeleton(stance, rng.random() < 0.3, int(rng.integers(10**6))).joints_mm.copy()

    is_flat = rng.random() < 0.55
    joints = posed(_FLAT_POSES if is_flat else get_args(Pose))
    for digit in np.flatnonzero(rng.random(5) < (0.04 if is_flat else 0.2)):
        joints[1 + 4 * digit : 5 + 4 * digit] = posed(get_args(Pose))[1 + 4 * digit : 5 + 4 * digit]
    roll, pitch = rng.normal(0, (0.15, 0.12) if is_flat else (0.8, 0.4))
    return in_sprite(
        joints @ cv2.Rodrigues(np.array([pitch, roll, 0.0]))[0] * (rng.uniform(0.82, 1.15), 1, 1)
    )


def _add_capsule(height: Array, start: Array, end: Array, radii_px: tuple[float, float]) -> None:
    reach_px = max(radii_px) + 1
    left, top = np.maximum(np.minimum(start, end)[:2] - reach_px, 0).astype(int)
    right, bottom = np.clip(np.maximum(start, end)[:2] + reach_px, 0, height.shape[::-1]).astype(int)
    y, x = np.ogrid[top:bottom, left:right]
    (x0, y0, z0), (dx, dy, dz) = start, end - start
    along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-6), 0, 1)
    radius = radii_px[0] + along * (radii_px[1] - radii_px[0])
    rise = radius**2 - (x - x0 - along * dx) ** 2 - (y - y0 - along * dy) ** 2
    surface = np.where(rise > 0, z0 + along * dz + 0.8 * np.sqrt(np.abs(rise)), _BELOW_ALL)
    height[top:bottom, left:right] = np.maximum(height[top:bottom, left:right], surface)


def _add_hand(height: Array, joints: Array, finger_px: float) -> None:
    digits = joints[1:].reshape(5, 4, 3)
    for knuckle in digits[1:, 0]:
        _add_capsule(height, (3 * joints[0] + knuckle) / 4, knuckle, (2 * finger_px, 1.2 * finger_px))
    _add_capsule(height, digits[0, 0], digits[0, 1], (1.8 * finger_px, 1.2 * finger_px))
    _add_capsule(height, digits[0, 1], (digits[1, 0] + joints[0]) / 2, (finger_px, 1.4 * finger_px))
    for digit, girth in zip(digits, (1.15, 1, 1.02, 0.96, 0.85), strict=True):
        radii_px = finger_px * girth * np.array([1.12, 1, 0.88, 0.76])
        for (start, end), ends in zip(pairwise(digit), pairwise(radii_px), strict=True):
            _add_capsule(height, start, end, ends)


def _arm_spine(rng: Generator) -> tuple[Array, Array]:
    """Wrist, elbow and shoulder, and the arm's radius at each."""
    at_wrist = np.clip(rng.normal(0, 0.22), -0.55, 0.55)
    at_elbow = at_wrist + rng.normal(0, 0.25)
    wrist = np.append(_WRIST_PX, -3)
    elbow = wrist + rng.uniform(1.2, 1.7) * SPRITE_HAND_PX * np.array([np.sin(at_wrist), np.cos(at_wrist), 0])
    shoulder = elbow + 2.4 * SPRITE_HAND_PX * np.array([np.sin(at_elbow), np.cos(at_elbow), 0])
    radii_mm = np.array([28, rng.uniform(32, 46), rng.uniform(42, 56)]) * rng.uniform(0.85, 1.15)
    return np.array([wrist, elbow, shoulder]), radii_mm * SPRITE_PX_PER_MM


def _shade(rng: Generator, height: Array) -> Array:
    """From a lamp at a random side, with dark rims and dark gaps between the fingers."""
    inside = (height > _BELOW_ALL).astype(np.float32)

    def smoothed(sigma_px: float) -> Array:
        total, weight = (cv2.GaussianBlur(each, (0, 0), sigma_px) for each in (height * inside, inside))
        return np.asarray(total / np.maximum(weight, 1e-3))

    surface = smoothed(rng.uniform(0.6, 1.8))
    down, across = (np.clip(slope, -2, 2) for slope in np.gradient(surface))
    lamp = rng.normal(0, rng.choice([0.2, 0.7]), 2).tolist()
    facing = np.clip((1 - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2), 0, 1.2)
    hollow = np.clip((smoothed(2.5) - surface) * rng.uniform(0, 0.5), 0, 0.5)
    rim = 1 - rng.uniform(-0.1, 0.7) * (1 - cv2.GaussianBlur(inside, (0, 0), rng.uniform(1, 3)))
    contrast = rng.uniform(0.1, 0.75)
    return np.asarray((1 - contrast + contrast * facing) * (1 - hollow) * rim, np.float32)


def _skin(rng: Generator, height: Array, joints: Array, finger_px: float) -> Array:
    tone = skin_colour(rng) if rng.random() < 0.95 else any_colour(rng)  # a glove
    paint = np.full((*_SPRITE_SHAPE, 3), tone, np.uint8)
    digits = joints[1:].reshape(5, 4, 3)[..., :2]
    knuckle = (tone * rng.uniform(0.65, 1) * (0.95, 0.95, 1.03)).tolist()
    for place in digits[:, :3].reshape(-1, 2):
        cv2.circle(paint, place.astype(int).tolist(), round(0.7 * finger_px), knuckle, -1)
    colour = cv2.GaussianBlur(paint, (0, 0), 1.8)
    nail = any_colour(rng) if rng.random() < 0.25 else tone * 0.6 + rng.uniform(30, 95)
    for place in digits[:, 3]:
        cv2.circle(colour, place.astype(int).tolist(), round(0.55 * finger_px), nail.tolist(), -1)
    if rng.random() < 0.15:
        cv2.circle(colour, digits[3, :2].mean(axis=0).astype(int).tolist(), 3, any_colour(rng).tolist(), -1)
    if rng.random() < 0.15:  # a watch
        colour[int(_WRIST_PX[1]) + 3 : int(_WRIST_PX[1] + rng.uniform(6, 16))] = any_colour(rng)
    mottle = 1 + sum(
        rng.uniform(0, 0.09) * noise(rng, _SPRITE_SHAPE, *cell) for cell in ((2, 2), (4, 14), (25, 35))
    )
    shade = np.maximum(_shade(rng, height) * mottle, 0.01)
    tint = 1 + rng.uniform(0, 0.08) * np.dstack([noise(rng, _SPRITE_SHAPE, 20, 30) for _ in range(3)])
    return np.asarray(colour * tint * shade[..., None] ** np.array([1.15, 1.1, 0.9], np.float32))


def _add_sleeve(rng: Generator, colour: Array, cover: Array, spine: Array, radii_px: Array) -> None:
    height = np.full(_SPRITE_SHAPE, _BELOW_ALL, np.float32)
    looser_px = radii_px + rng.uniform(1, 7)
    for (start, end), ends in zip(pairwise(spine), pairwise(looser_px), strict=True):
        _add_capsule(height, start, end, ends)
    height[: int(_WRIST_PX[1] + SPRITE_HAND_PX * rng.uniform(0, 1.1) ** 2)] = _BELOW_ALL
    dressed = height > _BELOW_ALL
    folds = 1 + rng.uniform(0, 0.12) * noise(rng, _SPRITE_SHAPE, 25, 8)
    dye = any_colour(rng) if rng.random() < 0.9 else skin_colour(rng)
    colour[dressed] = (fabric(rng, _SPRITE_SHAPE, dye) * (_shade(rng, height) * folds)[..., None])[dressed]
    cover[dressed] = 1
