"""A player's head and shoulders at one moment: where they are, and their patches in the picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from . import heads, optics
from .kinds import Array, Hand, Sprite
from .optics import Lamp, Lens, Patch

HEAD_HEIGHT_MM, SHOULDER_HEIGHT_MM = 330.0, 240.0  # above the table
CROWN_MM = 85.0  # ahead of the neck

_SHOULDER_MM = complex(-35, 145)  # the right one: behind the neck, and aside
_PX_PER_MM = 0.9  # coarse, as things so near the camera are out of focus


@dataclass(frozen=True)
class Body:
    person: heads.Person
    neck_mm: complex
    facing: complex
    gaze: complex

    def shoulder_mm(self, hand: Hand) -> complex:
        return self.neck_mm + self.facing * (_SHOULDER_MM if hand == "right" else _SHOULDER_MM.conjugate())

    def patches(self, lens: Lens) -> list[Patch]:
        return [patch for sprite, placed in self._parts() for patch in optics.body(sprite, placed, lens)]

    def shadows(self, lens: Lens, lamps: Sequence[Lamp]) -> list[Patch]:
        _, (head, placed) = self._parts()
        return optics.shadows(head, placed, lens, lamps, HEAD_HEIGHT_MM)

    def covers(self, lens: Lens, pixels: Array) -> Array:
        """For each of n x 2 pixels, whether the head or the shoulders are there."""
        return np.asarray(np.any([optics.covers(*part, lens, pixels) for part in self._parts()], axis=0))

    def _parts(self) -> Iterator[tuple[Sprite, Array]]:
        shoulders = heads.shoulders_sprite(self.person, _PX_PER_MM)
        turn = self.facing * 1j  # the sprites face up
        yield shoulders, optics.lying(shoulders, heads.SHOULDERS_MM, self.neck_mm, turn, SHOULDER_HEIGHT_MM)
        head, crown_mm = heads.head_sprite(self.person, _PX_PER_MM), self.neck_mm + self.gaze * CROWN_MM
        yield head, optics.lying(head, heads.HEAD_MM, crown_mm, self.gaze * 1j, HEAD_HEIGHT_MM)
