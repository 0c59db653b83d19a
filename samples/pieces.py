"""A token, a card, a mug or a phone at one moment: lying, carried, or being turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import art, optics, surfaces
from .kinds import CARD_MM, TOKEN_MM, Array, Side
from .optics import Lamp, Lens, Patch, in_space
from .script import Look

_THICKNESS_MM = 2.0
_PROP_HEIGHT_MM = 12.0


@dataclass(frozen=True)
class PiecePose:
    face: str | tuple[str, ...] | int  # a token's name, a card's objects, or the number of a mug or phone
    side: Side
    place_mm: complex
    turn: complex
    layer: float = 0.0
    height_mm: float = 0.0
    held: bool = False
    raised_edge: complex = 1  # the direction of the edge that `raised_rad` lifts
    raised_rad: float = 0.0

    def patches(self, look: Look, lens: Lens, lamps: Sequence[Lamp], smear_px: complex = 0j) -> list[Patch]:
        top_mm = 0.0
        if isinstance(self.face, str):
            width_mm = TOKEN_MM * art.PAD
            sprite = art.token_sprite(look.art, self.face, self.side, look.shape, lens.px_per_mm)
        elif isinstance(self.face, int):
            width_mm, top_mm = surfaces.CLUTTER_MM, _PROP_HEIGHT_MM
            sprite = surfaces.clutter_sprite(self.face, lens.px_per_mm)
        else:
            width_mm = CARD_MM * art.PAD
            sprite = art.card_sprite(look.art, self.face, self.side, lens.px_per_mm)
        placed = self._pose() @ optics.lying(sprite, width_mm, 0, self.turn, top_mm)
        cast = optics.shadows(sprite, placed, lens, lamps, self.height_mm + top_mm)
        return cast + optics.body(sprite, placed, lens, smear_px)

    def _pose(self) -> Array:
        edge = in_space(self.raised_edge)
        raised = in_space(self.raised_edge * math.cos(self.raised_rad), math.sin(self.raised_rad))
        pose = np.eye(4)
        pose[:3, :3] += np.outer(raised - edge, edge)
        pose[:3, 3] = in_space(self.place_mm, self.height_mm + _THICKNESS_MM)
        return pose
