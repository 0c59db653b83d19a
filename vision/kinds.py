"""Names for the plain values that all of vision passes around."""

from typing import Any, Literal

from numpy.typing import NDArray

# OpenCV's stubs do not keep track of element types, so these say the intent and no more.
Image = NDArray[Any]  # uint8, height x width x BGR, or one grey channel
Mask = NDArray[Any]  # uint8, zero outside
Array = NDArray[Any]

Point = tuple[float, float]  # x, y in pixels
Size = tuple[int, int]  # width, height in pixels
Box = tuple[int, int, int, int]  # left, top, right, bottom; the last two are excluded

Side = Literal["colour", "dark"]
Hand = Literal["left", "right"]


class UnusableInput(Exception):
    """Input that cannot be judged: a key of `referee/errors/words.toml`, and values for its blanks."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values

    def __str__(self) -> str:
        return f"{self.key} {self.values}" if self.values else self.key


def other_side(side: Side) -> Side:
    return "dark" if side == "colour" else "colour"


def as_point(values: Array, digits: int = 1) -> Point:
    x, y = values.tolist()
    return round(float(x), digits), round(float(y), digits)


def box_around(centre: Array, reach_px: float) -> Box:
    left, top, right, bottom = (int(side) for side in (*(centre - reach_px), *(centre + reach_px)))
    return left, top, right, bottom
