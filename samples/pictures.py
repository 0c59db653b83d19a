"""The set's 45 pictures as strokes, read from pictures.txt, which explains its own format."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from .kinds import Array, Colour, Side

# fmt: off
_PALETTE = {
    "ink": "26222b", "white": "ffffff", "cream": "f6e3b4", "silver": "c5ccd6", "steel": "8391a3",
    "tan": "e0b877", "caramel": "c58340", "brown": "8d5630", "bark": "5d3a22", "wine": "9c1f3d",
    "red": "dd3832", "orange": "f28522", "gold": "e5a81c", "yellow": "fbd535", "lime": "93cb45",
    "olive": "6b8e2e", "green": "36a048", "forest": "1d6b3c", "teal": "16a39a", "sky": "7cc8f0",
    "blue": "2f7bd6", "navy": "27407f", "purple": "8247b8", "pink": "f58fb4",
}
# fmt: on
_OUTLINE = 0.075  # width of the inked edge, half of which shows
_UNIT_CIRCLE = np.exp(2j * np.pi * np.arange(41) / 40)


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through complex points, or with `filled` the shape within it too."""

    colour: Colour
    points: Array
    width: float
    filled: bool

    def placed(self, centre: complex, scale: complex) -> "Stroke":
        return replace(self, points=centre + self.points * scale, width=self.width * abs(scale))


def names() -> tuple[str, ...]:
    return tuple(_drawings())


def strokes(name: str, side: Side) -> list[Stroke]:
    """The picture from back to front, filling the circle of radius one."""
    drawing = _drawings()[name]
    silhouette = [replace(stroke, colour=_colour("ink"), width=stroke.width + _OUTLINE) for stroke in drawing]
    return silhouette if side == "dark" else silhouette + drawing


@cache
def _drawings() -> dict[str, list[Stroke]]:
    drawings: dict[str, list[Stroke]] = {}
    for line in Path(__file__).with_name("pictures.txt").read_text("utf-8").splitlines():
        if line[:1].isalpha():
            drawing = drawings[line] = []
        elif line.startswith(" "):
            drawing += _parse(*line.split())
    return {name: _fitted(drawing) for name, drawing in drawings.items()}


def _colour(name: str) -> Colour:
    red, green, blue = bytes.fromhex(_PALETTE[name])
    return blue, green, red


def _parse(colour: str, kind: str, *words: str) -> list[Stroke]:
    numbers = [float(word) for word in words]
    width = numbers.pop(0) if kind in ("line", "curve", "ring") else 0
    stroke = Stroke(_colour(colour.rstrip("*")), _points(kind, numbers), width, filled=not width)
    return [stroke, replace(stroke, points=-stroke.points.conj())] if colour.endswith("*") else [stroke]


def _points(kind: str, numbers: list[float]) -> Array:
    match kind, numbers:
        case "ring", [x, y, radius]:
            return complex(x, y) + radius * _UNIT_CIRCLE
        case "oval", [x, y, wide, high, *turn]:
            rim = wide * _UNIT_CIRCLE.real + 1j * high * _UNIT_CIRCLE.imag
            return np.asarray(complex(x, y) + rim * np.exp(1j * np.radians(sum(turn))))
        case "star", [x, y, outer, inner, tips]:
            steps = np.arange(2 * tips)
            return complex(x, y) - 1j * np.where(steps % 2, inner, outer) * np.exp(1j * np.pi * steps / tips)
    points = np.array(numbers).view(complex)
    return _spline(points, closed=kind == "blob") if kind in ("blob", "curve") else points


def _spline(points: Array, closed: bool) -> Array:
    """Catmull-Rom, which passes through its points without the overshoot of one global spline."""
    padded = np.pad(points, (1, 2), "wrap") if closed else np.pad(points, 1, "edge")
    basis = np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
    weights = np.vander(np.linspace(0, 1, 8), 4) @ basis
    return np.asarray(np.lib.stride_tricks.sliding_window_view(padded, 4) @ weights.T).ravel()


def _fitted(drawing: list[Stroke]) -> list[Stroke]:
    rims = np.concatenate(
        [(each.points[:, None] + _UNIT_CIRCLE[::5] * each.width / 2).ravel() for each in drawing]
    )
    (x, y), radius = cv2.minEnclosingCircle(np.column_stack([rims.real, rims.imag]).astype(np.float32))
    scale = (1 - _OUTLINE / 2) / radius
    return [stroke.placed(-complex(x, y) * scale, scale) for stroke in drawing]
