"""Films the stage. Whatever has not changed since the last frame is not drawn again."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from . import optics, surfaces
from .arms import Arm
from .kinds import Image, heading
from .layout import VIEW_MM
from .motion import Limb, smooth
from .optics import Lens, Patch
from .pieces import Piece
from .stage import Stage

_TABLE_MM = VIEW_MM * 1.4  # enough to fill a tilted or bumped view
_BUMP_S = 0.25
_NOISE_SLACK_PX = 64  # each frame takes its noise from another part of one larger field
_EXPOSURE_SAMPLES = (-0.5, -0.25, 0, 0.25, 0.5)
_SAMPLE_WEIGHTS = (0.125, 0.25, 0.25, 0.25, 0.125)

Shot = tuple[Arm | Piece, complex]  # what the open shutter saw on average, and how far it moved in pixels


class Camera:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._look = stage, stage.script.look
        rng = random.Random(f"camera {stage.script.seed}")
        self._slant = rng.uniform(0.25, 0.45) * heading(rng.uniform(0, 360))
        self._bump_mm = rng.uniform(8, 14) * heading(rng.uniform(0, 360))
        self._lens = self._framed()
        self._lighting = self._light()
        self._noise = self._noise_field()
        self._table: tuple[Lens, Image] | None = None
        self._plate: tuple[tuple[Lens, list[Piece]], Image] | None = None
        self._lit: tuple[Image, list[Shot], Image] | None = None
        self._patches: dict[tuple[Lens, Shot], list[Patch]] = {}
        self._drawn: set[tuple[Lens, Shot]] = set()

    def lens_at(self, at_s: float) -> Lens:
        bump_at_s = self._look.bump_at_s
        if bump_at_s is None or at_s <= bump_at_s:
            return self._lens
        share = min(1, (at_s - bump_at_s) / _BUMP_S)
        swing = smooth(share) + 0.5 * (1 - share) * math.sin(3 * math.pi * share)
        return replace(
            self._lens, shift_px=self._bump_mm * self._lens.px_per_mm * swing, roll_deg=0.7 * swing
        )

    def picture(self, at_s: float) -> Image:
        lens = self.lens_at(at_s)
        pieces = [piece for track in self._stage.pieces() if (piece := track.at(at_s))]
        plate = self._lying(lens, sorted((piece for piece in pieces if not piece.held), key=_layer))
        shots = self._shots(lens, at_s)
        if not (self._lit and self._lit[0] is plate and self._lit[1] == shots):
            lit = self._draw(plate.copy(), lens, shots)
            self._lit = plate, shots, cv2.multiply(lit, self._lighting, dst=lit, scale=1 / 255)
            self._patches = {key: self._patches[key] for key in self._drawn}
            self._drawn = self._drawn & {(lens, (piece, 0j)) for piece in pieces}
        return self._noisy(self._lit[2], at_s)

    def _framed(self) -> Lens:
        """Zoomed out until the whole of the playing area is in the picture."""
        look = self._look
        lens = Lens(look.size_px, 1, tilt_deg=look.tilt_deg, mirrored=look.mirrored)
        corners = [lens.pixel(corner / 2) - lens.pixel(0) for corner in (VIEW_MM, -VIEW_MM)]
        width, height = look.size_px
        zoom = min(min(width / abs(corner.real), height / abs(corner.imag)) for corner in corners) / 2
        return replace(lens, px_per_mm=zoom)

    def _light(self) -> Image:
        width, height = self._look.size_px
        across, down = np.linspace(-1, 1, 32)[None, :], np.linspace(-1, 1, 18)[:, None]
        falloff = (
            0.97 - 0.07 * (across**2 + down**2) - 0.08 * (across * self._slant.real + down * self._slant.imag)
        )
        lamp = self._look.light ** np.array([1.4, 1.1, 0.9])
        gain = cv2.resize((255 * falloff[..., None] * lamp).astype(np.float32), (width, height))
        return cv2.convertScaleAbs(np.ascontiguousarray(gain[:, ::-1]) if self._look.mirrored else gain)

    def _noise_field(self) -> Image:
        width, height = self._look.size_px
        rng = np.random.default_rng(self._stage.script.seed)
        grain = rng.standard_normal((height + _NOISE_SLACK_PX, width + _NOISE_SLACK_PX, 4), np.float32)
        return cv2.convertScaleAbs(128 + self._look.noise * (0.8 * grain[..., 3:] + 0.6 * grain[..., :3]))

    def _noisy(self, picture: Image, at_s: float) -> Image:
        rng = random.Random(at_s)
        top, left = rng.randrange(_NOISE_SLACK_PX), rng.randrange(_NOISE_SLACK_PX)
        noise = self._noise[top : top + picture.shape[0], left : left + picture.shape[1]]
        return cv2.addWeighted(picture, 1, noise, 1, -128)

    def _bare(self, lens: Lens) -> Image:
        if self._table is None or self._table[0] != lens:
            size = _TABLE_MM * lens.px_per_mm
            size_px = round(size.real), round(size.imag)
            top = surfaces.table_top(self._look.surface, self._stage.script.seed, size_px, lens.px_per_mm)
            warp = lens.matrix @ optics.lying(top, _TABLE_MM.real, 0, 1)
            table = cv2.warpPerspective(top, warp, lens.size_px, borderMode=cv2.BORDER_REFLECT)
            self._add_clutter(table, lens)
            self._table = lens, table
        return self._table[1]

    def _add_clutter(self, table: Image, lens: Lens) -> None:
        for number, place in enumerate(self._stage.layout.clutter_mm):
            sprite = surfaces.clutter_sprite(number, lens.px_per_mm)
            placed = optics.lying(sprite, surfaces.CLUTTER_MM, place * 0.96, heading(70 + 50 * number), 12)
            for patch in optics.shadow(sprite, placed, lens, self._slant, 12) + optics.body(
                sprite, placed, lens
            ):
                patch.apply(table)

    def _lying(self, lens: Lens, pieces: list[Piece]) -> Image:
        if self._plate is None or self._plate[0] != (lens, pieces):
            self._plate = (lens, pieces), self._draw(self._bare(lens).copy(), lens, [(p, 0j) for p in pieces])
        return self._plate[1]

    def _draw(self, picture: Image, lens: Lens, shots: list[Shot]) -> Image:
        for shot in shots:
            if (lens, shot) not in self._patches:
                self._patches[lens, shot] = self._patches_of(lens, *shot)
            self._drawn.add((lens, shot))
            for patch in self._patches[lens, shot]:
                patch.apply(picture)
        return picture

    def _patches_of(self, lens: Lens, thing: Arm | Piece, smear_px: complex) -> list[Patch]:
        if isinstance(thing, Arm):
            return thing.patches(lens, self._slant, smear_px)
        return thing.patches(self._look, lens, self._slant, smear_px)

    def _shots(self, lens: Lens, at_s: float) -> list[Shot]:
        """All that is off the table, from the lowest up. The exposure is centred on the frame's time."""
        times = [at_s + share * self._look.exposure_s for share in _EXPOSURE_SAMPLES]
        layers = [
            (limb.layer.at(at_s), _exposed(lens, self._swaying(limb, at_s), [limb.arm.at(t) for t in times]))
            for limb in self._stage.limbs.values()
        ]
        for track in self._stage.pieces():
            if (piece := track.at(at_s)) and piece.held:
                layers.append((piece.layer, _exposed(lens, piece, [track.at(t) or piece for t in times])))
        return [shot for _, shot in sorted(layers, key=lambda layer: layer[0])]

    def _swaying(self, limb: Limb, at_s: float) -> Arm:
        arm, phase = limb.arm.at(at_s), abs(limb.rest_mm - 100j - 50)
        sway = self._look.sway_deg * (math.sin(2.3 * at_s + phase) + 0.4 * math.sin(7.1 * at_s + 3 * phase))
        return replace(arm, pointing=arm.pointing * heading(sway))


def _layer(piece: Piece) -> float:
    return piece.layer


def _exposed(lens: Lens, thing: Arm | Piece, path: Sequence[Arm | Piece]) -> Shot:
    first, last = path[0], path[-1]
    if first == last:
        return thing, 0j
    place = sum(weight * each.place_mm for weight, each in zip(_SAMPLE_WEIGHTS, path, strict=True))
    smear = lens.pixel(last.place_mm, last.height_mm) - lens.pixel(first.place_mm, first.height_mm)
    return replace(thing, place_mm=place), smear
