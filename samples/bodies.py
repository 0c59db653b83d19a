"""A player's head and shoulders at one moment: where they are, and their patches in the picture."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

import numpy as np

from . import heads, optics
from .kinds import Array, Hand, Sprite, heading
from .optics import Lamp, Lens, Patch

HEAD_HEIGHT_MM, SHOULDER_HEIGHT_MM = 330.0, 240.0  # above the table
CROWN_MM = 85.0  # ahead of the neck

_SHOULDER_MM = complex(-35, 145)  # the right one: behind the neck, and aside
_BODY_PX_PER_MM = 0.9  # coarse, as things so near the camera are out of focus
_SHADOW_STEP_MM, _SHADOW_STEP_DEG = 3.0, 5.0
_LEAST_PENUMBRA = 0.04  # a head is so near the lamps that even its hardest shadow has a soft edge


@dataclass(frozen=True)
class Body:
    person: heads.Appearance
    neck_mm: complex
    facing: complex
    gaze: complex

    def shoulder_mm(self, hand: Hand) -> complex:
        return self.neck_mm + self.facing * (_SHOULDER_MM if hand == "right" else _SHOULDER_MM.conjugate())

    def patches(self, lens: Lens) -> list[Patch]:
        parts = (
            optics.body(part.sprite, placed, lens, outline=part.outline) for part, placed in self._parts()
        )
        return list(chain.from_iterable(parts))

    def shadows(self, lens: Lens, lamps: tuple[Lamp, ...]) -> list[Patch]:
        """The head's. They are too soft to show a small move, so most frames can reuse them."""
        steps = (self.neck_mm + self.gaze * CROWN_MM) / _SHADOW_STEP_MM
        crown_mm = complex(round(steps.real), round(steps.imag)) * _SHADOW_STEP_MM
        turn_deg = round(math.degrees(cmath.phase(self.gaze)) / _SHADOW_STEP_DEG) * _SHADOW_STEP_DEG
        return _head_shadows(self.person, crown_mm, turn_deg, lens, lamps)

    def covers(self, lens: Lens, pixels: Array) -> Array:
        """For each of n x 2 pixels, whether the head or the shoulders are there."""
        parts = [optics.covers(part.sprite, placed, lens, pixels) for part, placed in self._parts()]
        return np.asarray(np.any(parts, axis=0))

    def _parts(self) -> Iterator[tuple["_BodyPart", Array]]:
        shoulders, head = _painted(self.person)
        turn, crown_mm = self.facing * 1j, self.neck_mm + self.gaze * CROWN_MM  # the sprites face up
        yield (
            shoulders,
            optics.lying(shoulders.sprite, heads.SHOULDERS_MM, self.neck_mm, turn, SHOULDER_HEIGHT_MM),
        )
        yield head, optics.lying(head.sprite, heads.HEAD_MM, crown_mm, self.gaze * 1j, HEAD_HEIGHT_MM)


@dataclass(frozen=True, eq=False)
class _BodyPart:
    sprite: Sprite
    outline: Array


@lru_cache(maxsize=16)
def _painted(person: heads.Appearance) -> list[_BodyPart]:
    """The shoulders, then the head."""
    sprites = heads.shoulders_sprite(person, _BODY_PX_PER_MM), heads.head_sprite(person, _BODY_PX_PER_MM)
    return [_BodyPart(sprite, optics.outline_of(sprite)) for sprite in sprites]


@lru_cache(maxsize=24)
def _head_shadows(
    person: heads.Appearance, crown_mm: complex, turn_deg: float, lens: Lens, lamps: tuple[Lamp, ...]
) -> list[Patch]:
    _, head = _painted(person)
    placed = optics.lying(head.sprite, heads.HEAD_MM, crown_mm, heading(turn_deg + 90), HEAD_HEIGHT_MM)
    softer = [replace(lamp, penumbra=max(lamp.penumbra, _LEAST_PENUMBRA)) for lamp in lamps]
    return optics.shadows(head.sprite, placed, lens, softer, HEAD_HEIGHT_MM, head.outline)
