"""A token or a card at one moment: lying, carried, or being turned."""

import math
from dataclasses import dataclass

import numpy as np

from . import art, optics
from .kinds import CARD_MM, TOKEN_MM, Array, Side
from .optics import Lens, Patch, in_space
from .script import Look

_THICKNESS_MM = 2.0


@dataclass(frozen=True)
class Piece:
    face: str | tuple[str, ...]  # a token's name, or a card's objects
    side: Side
    place_mm: complex
    turn: complex
    layer: float = 0.0
    height_mm: float = 0.0
    held: bool = False
    raised_edge: complex = 1  # the direction of the edge that `raised_rad` lifts
    raised_rad: float = 0.0

    def patches(self, look: Look, lens: Lens, slant: complex, smear_px: complex = 0j) -> list[Patch]:
        if isinstance(self.face, str):
            width_mm = TOKEN_MM
            sprite = art.token_sprite(look.art, self.face, self.side, look.shape, lens.px_per_mm)
        else:
            width_mm, sprite = CARD_MM, art.card_sprite(look.art, self.face, self.side, lens.px_per_mm)
        placed = self._pose() @ optics.lying(sprite, width_mm * art.PAD, 0, self.turn)
        cast = optics.shadow(sprite, placed, lens, slant, self.height_mm)
        return cast + optics.body(sprite, placed, lens, smear_px)

    def _pose(self) -> Array:
        edge = in_space(self.raised_edge)
        raised = in_space(self.raised_edge * math.cos(self.raised_rad), math.sin(self.raised_rad))
        pose = np.eye(4)
        pose[:3, :3] += np.outer(raised - edge, edge)
        pose[:3, 3] = in_space(self.place_mm, self.height_mm + _THICKNESS_MM)
        return pose
