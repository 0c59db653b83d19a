"""Paints a person's head and shoulders from above, facing the top of the sprite."""

import random
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

import cv2
import numpy as np

from .kinds import Array, Colour, Sprite
from .skeleton import SKIN_TONES

Hair = Literal["bald", "cropped", "short", "curly", "bun", "long", "cap"]
Pattern = Literal["plain", "striped", "checked", "dotted"]

# The sprites are square. The head's has the crown in its middle, and the shoulders' has the neck there.
HEAD_MM, SHOULDERS_MM = 360.0, 640.0
_NECK_MM = 85.0  # how far a bowed head's crown is ahead of the neck
_HAIR_COLOURS = (
    (22, 20, 22),
    (30, 38, 56),
    (42, 66, 104),
    (44, 84, 160),
    (104, 160, 200),
    (140, 142, 146),
    (208, 212, 216),
)


@dataclass(frozen=True)
class Appearance:
    seed: int
    skin: Colour
    hair: Hair
    hair_colour: Colour  # or the cap's
    shirt: Colour
    pattern: Pattern


def random_person(seed: int, skin: Colour | None = None, shirt: Colour | None = None) -> Appearance:
    rng = random.Random(f"person {seed}")
    hair = rng.choice(get_args(Hair))
    hair_colour = _dye(rng) if hair == "cap" or rng.random() < 0.05 else rng.choice(_HAIR_COLOURS)
    pattern: Pattern = rng.choice(get_args(Pattern)) if rng.random() < 0.8 else "plain"
    return Appearance(seed, skin or rng.choice(SKIN_TONES), hair, hair_colour, shirt or _dye(rng), pattern)


def head_and_shoulders(seed: int, px_per_mm: float) -> Sprite:
    """A random person as one sprite, `SHOULDERS_MM` wide."""
    person = random_person(seed)
    whole, head = shoulders_sprite(person, px_per_mm).copy(), head_sprite(person, px_per_mm)
    left = (len(whole) - len(head)) // 2
    top = left - round(_NECK_MM * px_per_mm)
    part = whole[top : top + len(head), left : left + len(head)]
    part[:] = head + part * (1 - head[..., 3:] / 255)
    return whole


@lru_cache(maxsize=16)
def head_sprite(person: Appearance, px_per_mm: float) -> Sprite:
    rng = np.random.default_rng(person.seed)
    canvas = _Canvas(HEAD_MM, px_per_mm)
    x, y = canvas.x_mm, canvas.y_mm
    wide, long = rng.uniform(70, 80), rng.uniform(90, 102)
    for centre, radii in (((0, -long), (13, 17)), ((-wide, 0), (10, 20)), ((wide, 0), (10, 20))):
        canvas.dome(centre, radii, person.skin)  # the nose and the ears
    canvas.dome((0, 0), (wide, long), person.skin)
    if person.hair == "cap":
        canvas.dome((0, 25 - long), (wide * 0.98, 76), np.array(person.hair_colour) * 0.8)
        seams = 1 - 0.3 * np.exp(-((np.sin(3 * np.arctan2(y, x)) * np.hypot(x, y) / 5) ** 2))
        canvas.dome((0, 4), (wide + 4, long), seams[..., None] * person.hair_colour)
        return canvas.sprite()
    strands = _strands(rng, canvas, curly=person.hair == "curly")
    hair = strands[..., None] * (np.array(person.hair_colour) + 12)
    if person.hair == "bald":
        fringe = np.clip((np.hypot(x / wide, y / long) - 0.72) * 6, 0, 1) * np.clip(y / 30 + 1, 0, 1)
        canvas.dome((0, 2), (wide + 2, long), hair, opacity=fringe * rng.uniform(0, 1))
        return canvas.sprite()
    if person.hair == "long":
        canvas.dome((0, 62), (wide + rng.uniform(14, 34), rng.uniform(90, 108)), hair * 0.85, 6 * strands)
    bulk_mm = {"cropped": 1, "curly": 24}.get(person.hair, 10)
    opacity = 0.7 if person.hair == "cropped" else 1
    canvas.dome((0, 14), (wide + bulk_mm, long + bulk_mm - 6), hair, bulk_mm * (strands - 1), opacity)
    if person.hair == "bun":
        canvas.dome((0, rng.uniform(50, 100)), (38, 36), hair[::-1] * 1.1, 8 * (strands - 1))
    return canvas.sprite()


@lru_cache(maxsize=16)
def shoulders_sprite(person: Appearance, px_per_mm: float) -> Sprite:
    rng = np.random.default_rng(person.seed)
    canvas = _Canvas(SHOULDERS_MM, px_per_mm)
    half_mm = rng.uniform(175, 225)
    folds = 1 + 0.06 * canvas.noise(rng, 40)
    cloth = folds[..., None] * _printed(rng, person, canvas)
    canvas.dome((0, 140), (half_mm * 0.86, 170), cloth * 0.9)
    canvas.dome((0, 40), (half_mm, 92), cloth)
    canvas.dome((0, -8), (66, 62), np.array(person.shirt) * 0.7)
    canvas.dome((0, -22), (52, 62), np.array(person.skin) * 0.85)
    return canvas.sprite()


class _Canvas:
    """A square on which rounded, shaded shapes are painted over each other."""

    def __init__(self, width_mm: float, px_per_mm: float) -> None:
        side = round(width_mm * px_per_mm)
        steps_mm = np.linspace(-width_mm / 2, width_mm / 2, side, dtype=np.float32)
        self.x_mm, self.y_mm = np.meshgrid(steps_mm, steps_mm)
        self._px_per_mm = px_per_mm
        self._paint = np.zeros((side, side, 4), np.float32)

    def noise(self, rng: np.random.Generator, cell_mm: float) -> Array:
        cells = max(2, round(len(self._paint) / self._px_per_mm / cell_mm))
        coarse = rng.standard_normal((cells, cells), np.float32)
        return cv2.resize(coarse, self.x_mm.shape, interpolation=cv2.INTER_CUBIC)

    def dome(
        self,
        centre_mm: tuple[float, float],
        radii_mm: tuple[float, float],
        colour: Colour | Array,
        ragged_mm: float | Array = 0.0,
        opacity: float | Array = 1.0,
    ) -> None:
        away = np.hypot((self.x_mm - centre_mm[0]) / radii_mm[0], (self.y_mm - centre_mm[1]) / radii_mm[1])
        cover = np.clip(((1 - away) * min(radii_mm) + ragged_mm) * self._px_per_mm / 1.5, 0, 1) * opacity
        shade = 0.55 + 0.45 * np.sqrt(np.clip(1 - away**2, 0, 1))
        lit = np.clip(shade[..., None] * np.asarray(colour, np.float32), 0, 255)
        self._paint += cover[..., None] * (np.dstack([lit, np.full_like(shade, 255)]) - self._paint)

    def sprite(self) -> Sprite:
        return cv2.convertScaleAbs(self._paint)


def _dye(rng: random.Random) -> Colour:
    grey = rng.uniform(25, 225)
    blue, green, red = (round(0.4 * grey + 0.6 * rng.uniform(10, 245)) for _ in range(3))
    return blue, green, red


def _strands(rng: np.random.Generator, canvas: _Canvas, curly: bool) -> Array:
    """Brightness about one: hair that runs outward from a whorl, with a ring of sheen."""
    if curly:
        return np.asarray(1 + 0.2 * canvas.noise(rng, 7) + 0.1 * canvas.noise(rng, 2.5))
    from_whorl = canvas.x_mm - rng.uniform(-25, 25) + 1j * (canvas.y_mm - rng.uniform(10, 50))
    angle = np.angle(from_whorl) + np.abs(from_whorl) * rng.uniform(-0.006, 0.006)
    angle += 0.04 * canvas.noise(rng, 30)
    streaks = sum(
        np.interp(angle, np.linspace(-np.pi, np.pi, count), rng.normal(0, 0.13, count), period=2 * np.pi)
        for count in (50, 320)
    )
    return np.asarray(0.95 + streaks + 0.3 * np.exp(-(((np.abs(from_whorl) - 55) / 18) ** 2)))


def _printed(rng: np.random.Generator, person: Appearance, canvas: _Canvas) -> Array:
    period_mm = rng.uniform(18, 60)
    across, down = (np.sin(2 * np.pi * steps / period_mm) for steps in (canvas.x_mm, canvas.y_mm))
    ink = {
        "plain": 0 * down,
        "striped": np.clip(down * 4, 0, 1),
        "checked": (np.clip(down * 4, 0, 1) + np.clip(across * 4, 0, 1)) / 2,
        "dotted": np.clip((across + down - 1.2) * 5, 0, 1),
    }[person.pattern][..., None]
    return np.asarray((1 - ink) * person.shirt + ink * rng.uniform(20, 240, 3))
