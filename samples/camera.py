"""Films the stage. Whatever has not changed since the last frame is not drawn again."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import cv2
import numpy as np

from . import optics, surfaces
from .arms import Arm
from .kinds import Image, heading
from .layout import VIEW_MM
from .motion import Limb, Timeline, smooth
from .optics import Lens, Patch
from .pieces import Piece
from .script import Look
from .stage import Stage

_TABLE_MM = VIEW_MM * 1.4  # enough to fill a tilted or bumped view
_BUMP_S = 0.25
_SWAY_STEP_DEG = 0.04  # a tenth of a pixel at the wrist; between steps an arm need not be drawn anew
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
        self._table: tuple[Lens, Image] | None = None
        self._lying, self._raised = _Layer(self._look, self._slant), _Layer(self._look, self._slant)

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
        pieces = [(track, piece) for track in self._stage.pieces() if (piece := track.at(at_s))]
        lying = sorted((piece for _, piece in pieces if not piece.held), key=lambda piece: piece.layer)
        plate = self._lying.over(self._bare(lens), lens, [(piece, 0j) for piece in lying])
        scene = self._raised.over(plate, lens, self._shots(lens, at_s, [p for p in pieces if p[1].held]))
        return self._noisy(cv2.multiply(scene, self._lighting, scale=1 / 255), at_s)

    def _framed(self) -> Lens:
        """Zoomed out until the whole of the playing area is in the picture."""
        look = self._look
        lens = Lens(look.size_px, 1, look.camera_mm, look.tilt_deg, mirrored=look.mirrored)
        corners = [lens.pixel(corner / 2) - lens.pixel(0) for corner in (VIEW_MM, -VIEW_MM)]
        width, height = look.size_px
        zoom = min(min(width / abs(corner.real), height / abs(corner.imag)) for corner in corners) / 2
        return replace(lens, px_per_mm=zoom)

    @cached_property
    def _lighting(self) -> Image:
        width, height = self._look.size_px
        across, down = np.linspace(-1, 1, 32)[None, :], np.linspace(-1, 1, 18)[:, None]
        falloff = (
            0.97 - 0.07 * (across**2 + down**2) - 0.08 * (across * self._slant.real + down * self._slant.imag)
        )
        lamp = self._look.light ** np.array([0.8, 0.6, 0.48])  # blue fades first, all by the gamma curve
        gain = cv2.resize((255 * falloff[..., None] * lamp).astype(np.float32), (width, height))
        return cv2.convertScaleAbs(np.ascontiguousarray(gain[:, ::-1]) if self._look.mirrored else gain)

    @cached_property
    def _noise(self) -> Image:
        width, height = self._look.size_px
        rng = np.random.default_rng(self._stage.script.seed)
        grain = rng.standard_normal((height + _NOISE_SLACK_PX, width + _NOISE_SLACK_PX, 4), np.float32)
        return cv2.convertScaleAbs(128 + self._look.noise * (0.8 * grain[..., 3:] + 0.6 * grain[..., :3]))

    def _noisy(self, picture: Image, at_s: float) -> Image:
        rng = random.Random(at_s)
        top, left = rng.randrange(_NOISE_SLACK_PX), rng.randrange(_NOISE_SLACK_PX)
        noise = self._noise[top : top + picture.shape[0], left : left + picture.shape[1]]
        return cv2.addWeighted(picture, 1, noise, 1, -128, dst=picture)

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

    def _shots(self, lens: Lens, at_s: float, held: list[tuple[Timeline[Piece | None], Piece]]) -> list[Shot]:
        """All that is off the table, from the lowest up. The exposure is centred on the frame's time."""
        times = [at_s + share * self._look.exposure_s for share in _EXPOSURE_SAMPLES]
        layers = [
            (limb.layer.at(at_s), _exposed(lens, self._swaying(limb, at_s), [limb.arm.at(t) for t in times]))
            for limb in self._stage.limbs.values()
        ]
        for track, piece in held:
            layers.append((piece.layer, _exposed(lens, piece, [track.at(t) or piece for t in times])))
        return [shot for _, shot in sorted(layers, key=lambda layer: layer[0])]

    def _swaying(self, limb: Limb, at_s: float) -> Arm:
        arm, phase = limb.arm.at(at_s), abs(limb.rest_mm - 100j - 50)
        sway = self._look.sway_deg * (math.sin(2.3 * at_s + phase) + 0.4 * math.sin(7.1 * at_s + 3 * phase))
        return replace(arm, pointing=arm.pointing * heading(sway - sway % _SWAY_STEP_DEG))


class _Layer:
    """Draws things over a picture, and keeps what it drew for the next frame."""

    def __init__(self, look: Look, slant: complex) -> None:
        self._look, self._slant = look, slant
        self._patches: dict[Shot, list[Patch]] = {}
        self._lens: Lens | None = None
        self._last: tuple[Image, list[Shot], Image] | None = None

    def over(self, ground: Image, lens: Lens, shots: list[Shot]) -> Image:
        if self._last is None or self._last[0] is not ground or self._last[1] != shots:
            self._last = ground, shots, self._draw(ground.copy(), lens, shots)
        return self._last[2]

    def _draw(self, picture: Image, lens: Lens, shots: list[Shot]) -> Image:
        known, self._lens = self._patches if lens == self._lens else {}, lens
        self._patches = {shot: known.get(shot) or self._patches_of(lens, *shot) for shot in shots}
        for patch in chain.from_iterable(self._patches.values()):
            patch.apply(picture)
        return picture

    def _patches_of(self, lens: Lens, thing: Arm | Piece, smear_px: complex) -> list[Patch]:
        if isinstance(thing, Arm):
            return thing.patches(lens, self._slant, smear_px)
        return thing.patches(self._look, lens, self._slant, smear_px)


def _exposed(lens: Lens, thing: Arm | Piece, path: Sequence[Arm | Piece]) -> Shot:
    first, last = path[0], path[-1]
    if first == last:
        return thing, 0j
    place = sum(weight * each.place_mm for weight, each in zip(_SAMPLE_WEIGHTS, path, strict=True))
    smear = lens.pixel(last.place_mm, last.height_mm) - lens.pixel(first.place_mm, first.height_mm)
    return replace(thing, place_mm=place), smear
