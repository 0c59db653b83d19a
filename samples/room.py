"""All that stands still in the picture: the table, the floor around it, and the light."""

import random
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from . import optics, surfaces
from .kinds import Array, Image, heading
from .layout import VIEW_MM, TableLayout
from .optics import Lamp, Lens, Patch
from .script import Script

_CLOTH_MM = VIEW_MM * 1.4  # enough to fill a tilted or bumped view
_RIM_MM = (25.0, 60.0)  # of table around the playing area, when its edge is in view
_GLARE_MM = (55.0, 120.0)


def camouflaged(script: Script, lens: Lens) -> Script:
    """Every other player gets sleeves the colour of the table."""
    blue, green, red, _ = map(round, cv2.mean(_table_top(script, lens)))
    players = (
        player if number % 2 else replace(player, build=replace(player.build, sleeve=(blue, green, red)))
        for number, player in enumerate(script.players)
    )
    return replace(script, players=tuple(players))


def _table_top(script: Script, lens: Lens) -> Image:
    size = _CLOTH_MM * lens.px_per_mm
    size_px = round(size.real), round(size.imag)
    return surfaces.table_top(script.look.surface, script.seed, size_px, lens.px_per_mm)


class Room:
    def __init__(self, script: Script, layout: TableLayout, slant: complex) -> None:
        self._script, self._layout, self._slant = script, layout, slant
        rng = random.Random(f"room {script.seed}")
        self.lamps: tuple[Lamp, ...] = (Lamp(slant),)
        if "lamps" in script.habits:
            slants = slant * rng.uniform(1, 1.7), slant * rng.uniform(1, 1.7) * heading(rng.uniform(80, 200))
            self.lamps = tuple(
                Lamp(each, rng.uniform(0.26, 0.42), rng.uniform(0.005, 0.025)) for each in slants
            )
        self._rim_mm, self._corner_mm = rng.uniform(*_RIM_MM), rng.uniform(10, 90)
        self._glare_mm = complex(rng.uniform(-330, 330), rng.uniform(-150, 150))
        self._glare_size_mm, self._glare = rng.uniform(*_GLARE_MM), rng.uniform(0.3, 0.55)
        self.table = lru_cache(maxsize=1)(self._table)
        self.glare = lru_cache(maxsize=1)(self._glare_patches)
        self.lighting = lru_cache(maxsize=12)(self._lighting)

    def _table(self, lens: Lens) -> Image:
        top = _table_top(self._script, lens)
        warp = lens.matrix @ optics.lying(top, _CLOTH_MM.real, 0, 1)
        table = cv2.warpPerspective(top, warp, lens.size_px, borderMode=cv2.BORDER_REFLECT)
        if "wide" in self._script.habits:
            table = self._on_the_floor(table, lens)
        for number, place in enumerate(self._layout.clutter_mm):
            sprite = surfaces.clutter_sprite(number, lens.px_per_mm)
            placed = optics.lying(sprite, surfaces.CLUTTER_MM, place * 0.96, heading(70 + 50 * number), 12)
            for patch in optics.shadows(sprite, placed, lens, self.lamps, 12) + optics.body(
                sprite, placed, lens
            ):
                patch.apply(table)
        return table

    def _on_the_floor(self, table: Image, lens: Lens) -> Image:
        half = VIEW_MM / 2 + (self._rim_mm - self._corner_mm) * (1 + 1j)
        corners = half, -half.conjugate(), -half, half.conjugate()
        outline = [
            lens.pixel(corner + self._corner_mm * heading(90 * quarter + turn))
            for quarter, corner in enumerate(corners)
            for turn in range(0, 91, 10)
        ]
        mask = np.zeros(table.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.array([(at.real, at.imag) for at in outline], np.int32)], 255, cv2.LINE_AA)
        cover: Array = mask.astype(np.float32)[..., None] / 255
        near_edge = cv2.blur(cover, (41, 41))[..., None]
        floor = surfaces.floor(self._script.seed, lens.size_px, lens.px_per_mm)
        return np.asarray(cover * table + (1 - cover) * floor * (1 - 0.8 * near_edge), np.uint8)

    def _glare_patches(self, lens: Lens) -> list[Patch]:
        """A lamp's reflection, which washes out the table and whatever lies on it."""
        if "lamps" not in self._script.habits:
            return []
        steps = np.linspace(-2.4, 2.4, 160)
        alpha = 255 * self._glare * np.exp(-(steps[:, None] ** 2) - steps[None, :] ** 2)
        sprite = np.repeat(alpha[..., None], 4, axis=2).astype(np.uint8)
        return optics.body(sprite, optics.lying(sprite, 4.8 * self._glare_size_mm, self._glare_mm, 1), lens)

    def _lighting(self, warmth: float) -> Image:
        """What each pixel is multiplied by, out of 255."""
        look = self._script.look
        across, down = np.linspace(-1, 1, 32)[None, :], np.linspace(-1, 1, 18)[:, None]
        falloff = (
            0.97 - 0.07 * (across**2 + down**2) - 0.08 * (across * self._slant.real + down * self._slant.imag)
        )
        lamp = look.light ** np.array([0.8, 0.6, 0.48])  # blue fades first, all by the gamma curve
        lamp *= (1 - warmth, 1, 1 + warmth)
        gain = cv2.resize((255 * falloff[..., None] * lamp).astype(np.float32), look.size_px)
        return cv2.convertScaleAbs(np.ascontiguousarray(gain[:, ::-1]) if look.mirrored else gain)
