"""Names for the plain values that the simulator passes around.

Places on the table are complex numbers in millimetres from its middle, with x to the picture's right and y
to its bottom. A direction is such a number of length one, so multiplying by it turns.
"""

import cmath
import math
from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]  # uint8 BGR
Sprite = NDArray[Any]  # uint8 BGRA, with the colours multiplied by alpha

Colour = tuple[int, int, int]  # blue, green, red
Size = tuple[int, int]  # width, height in pixels

Side = Literal["colour", "dark"]
Hand = Literal["left", "right"]
TokenShape = Literal["round", "square", "die_cut"]
Surface = Literal["cloth", "wood", "checked"]

HANDS: tuple[Hand, Hand] = ("left", "right")
MOOSE = "moose"
TOKEN_MM = 45.0
CARD_MM = 86.0  # three rows fit on Letter paper


def other_side(side: Side) -> Side:
    return "dark" if side == "colour" else "colour"


def heading(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def unit(vector: complex) -> complex:
    return vector / abs(vector)
