"""Table tops, and the mugs and phones that stand on them."""

from functools import lru_cache

import cv2
import numpy as np

from .kinds import Array, Image, Size, Sprite, Surface

CLUTTER_MM = 150.0  # the width of a mug's or a phone's sprite

_CLOTHS = ((70, 108, 48), (112, 72, 44), (54, 48, 122), (84, 82, 80), (140, 165, 182))
_WOODS = ((66, 116, 172), (44, 68, 112), (118, 164, 204), (84, 128, 168))
_CHECKS = ((62, 58, 176), (150, 96, 56), (78, 128, 66))
_CHECK_GROUND = (196, 206, 212)


@lru_cache(maxsize=4)
def table_top(surface: Surface, seed: int, size_px: Size, px_per_mm: float) -> Image:
    rng = np.random.default_rng(seed)
    paint = {"cloth": _cloth, "wood": _wood, "checked": _checked}[surface]
    return cv2.convertScaleAbs(paint(rng, size_px, px_per_mm))


def _noise(rng: np.random.Generator, size_px: Size, cell_px: tuple[float, float]) -> Array:
    columns, rows = (max(2, round(side / cell)) for side, cell in zip(size_px, cell_px, strict=True))
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, size_px, interpolation=cv2.INTER_CUBIC)


def _weave(rng: np.random.Generator, size_px: Size, px_per_mm: float) -> Array:
    threads = _noise(rng, size_px, (1.5, 7)) + _noise(rng, size_px, (7, 1.5))
    creases = _noise(rng, size_px, (160 * px_per_mm, 70 * px_per_mm))
    return np.asarray(1 + 0.02 * threads + 0.02 * creases)[..., None]


def _cloth(rng: np.random.Generator, size_px: Size, px_per_mm: float) -> Array:
    return np.asarray(_weave(rng, size_px, px_per_mm) * rng.choice(_CLOTHS).astype(np.float32))


def _checked(rng: np.random.Generator, size_px: Size, px_per_mm: float) -> Array:
    period_px = rng.uniform(36, 80) * px_per_mm
    across, down = (
        np.clip(np.sin(np.arange(side, dtype=np.float32) * 2 * np.pi / period_px) * period_px / 9, -0.5, 0.5)
        for side in size_px
    )
    dye = (0.58 + 0.4 * (across[None, :] + down[:, None]))[..., None]
    colour = dye * rng.choice(_CHECKS).astype(np.float32) + (1 - dye) * np.array(_CHECK_GROUND, np.float32)
    return np.asarray(colour * _weave(rng, size_px, px_per_mm))


def _wood(rng: np.random.Generator, size_px: Size, px_per_mm: float) -> Array:
    row_mm = np.arange(size_px[1], dtype=np.float32)[:, None] / px_per_mm
    plank, within_mm = np.divmod(row_mm + rng.uniform(0, 100), rng.uniform(130, 190))
    wander = _noise(rng, size_px, (330 * px_per_mm, 50 * px_per_mm))
    rings = np.abs(np.sin(row_mm * 0.3 + wander * 3.5 + plank * 7)) ** 5
    fibres = _noise(rng, size_px, (45 * px_per_mm, 1.6))
    tone = 1 + 0.05 * np.sin(plank * 5) - 0.11 * rings + 0.03 * fibres + 0.02 * wander
    seams = 1 - 0.4 * np.exp(-((within_mm - 1) ** 2))
    return np.asarray((tone * seams)[..., None] * rng.choice(_WOODS).astype(np.float32))


def floor(seed: int, size_px: Size, px_per_mm: float) -> Image:
    """Boards or a carpet, in the shade of the table and its players."""
    rng = np.random.default_rng([seed, 1])
    paint = _wood if rng.random() < 0.6 else _cloth
    boards = paint(rng, (size_px[1], size_px[0]), px_per_mm * 0.55).transpose(1, 0, 2)
    grey = boards.mean(axis=2, keepdims=True)
    return cv2.convertScaleAbs(np.ascontiguousarray((boards + grey) * rng.uniform(0.22, 0.42)))


@lru_cache(maxsize=8)
def clutter_sprite(number: int, px_per_mm: float) -> Sprite:
    """Mugs and phones by turns."""
    canvas = np.zeros((600, 600, 4), np.uint8)
    (_phone if number % 2 else _mug)(canvas)
    side = round(CLUTTER_MM * px_per_mm)
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA)


def _mug(canvas: Sprite) -> None:
    cv2.line(canvas, (420, 300), (540, 300), (214, 220, 222, 255), 52)
    for radius, colour in ((164, (228, 233, 235)), (146, (168, 178, 184)), (128, (26, 46, 80))):
        cv2.circle(canvas, (300, 300), radius, (*colour, 255), cv2.FILLED)
    cv2.ellipse(canvas, (300, 300), (100, 100), 0, 200, 250, (120, 135, 160, 255), 10)


def _phone(canvas: Sprite) -> None:
    for rim, colour in ((76, (110, 106, 104)), (64, (26, 22, 20))):
        for thickness in (rim, cv2.FILLED):
            cv2.rectangle(canvas, (196, 48), (404, 552), (*colour, 255), thickness)
    cv2.fillConvexPoly(canvas, np.array([(176, 330), (424, 170), (424, 250), (176, 410)]), (48, 42, 38, 255))
