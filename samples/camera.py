"""Films the stage. Whatever has not changed since the last frame is not drawn again."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import cv2
import numpy as np

from .arms import Arm
from .bodies import Body
from .kinds import Image, heading
from .layout import VIEW_MM
from .motion import Timeline, smooth
from .optics import Lamp, Lens, Patch
from .people import People
from .pieces import PiecePose
from .room import Room
from .script import Look, Script
from .stage import Stage
from .webcam import Settings, WebcamEffects

_BUMP_S = 0.25
_WIDE_ZOOM = (1.3, 1.55)  # how much further away a camera is that sees the whole table
_NOISE_SLACK_PX = 64  # each frame takes its noise from another part of one larger field
_EXPOSURE_SAMPLES = (-0.5, -0.25, 0, 0.25, 0.5)
_SAMPLE_WEIGHTS = (0.125, 0.25, 0.25, 0.25, 0.125)
_WARMTH_STEP = 0.008  # a grey level or two; between steps the lighting need not be made anew

Shot = tuple[Arm | PiecePose, complex]  # what the open shutter saw on average, and how far it moved in pixels


def framed(script: Script) -> Lens:
    """Zoomed out until the whole of the playing area is in the picture."""
    look = script.look
    away = random.Random(f"lens {script.seed}").uniform(*_WIDE_ZOOM) if "wide" in script.habits else 1
    lens = Lens(look.size_px, 1, look.camera_mm * away, look.tilt_deg, mirrored=look.mirrored)
    corners = [lens.pixel(corner / 2) - lens.pixel(0) for corner in (VIEW_MM, -VIEW_MM)]
    width, height = look.size_px
    zoom = min(min(width / abs(corner.real), height / abs(corner.imag)) for corner in corners) / 2
    return replace(lens, px_per_mm=zoom / away)


class SimulatedCamera:
    def __init__(self, stage: Stage, people: People) -> None:
        script = stage.script
        self._stage, self._people, self._look = stage, people, script.look
        rng = random.Random(f"camera {script.seed}")
        self._room = Room(script, stage.layout, rng.uniform(0.25, 0.45) * heading(rng.uniform(0, 360)))
        self._bump_mm = rng.uniform(8, 14) * heading(rng.uniform(0, 360))
        self._lens = framed(script)
        self._webcam = WebcamEffects(stage) if "webcam" in script.habits else None
        self._exposure_s = self._webcam.exposure_s if self._webcam else self._look.exposure_s
        self._lying, self._raised = (_PatchCache(self._look, self._room.lamps) for _ in range(2))
        self._plate: tuple[Image, list[Shot], Image] | None = None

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
        lens, bodies = self.lens_at(at_s), self._people.bodies(at_s)
        pieces = [(track, piece) for track in self._stage.pieces() if (piece := track.at(at_s))]
        scene = self._laid(lens, [piece for _, piece in pieces if not piece.held]).copy()
        self._raised.draw(scene, lens, self._shots(lens, at_s, bodies, [p for p in pieces if p[1].held]))
        shadows = [body.shadows(lens, self._room.lamps) for body in bodies.values()]
        for patch in chain(*shadows, *(body.patches(lens) for body in bodies.values())):
            patch.apply(scene)
        return self._developed(scene, at_s, self._webcam.at(at_s) if self._webcam else Settings())

    def _laid(self, lens: Lens, lying: list[PiecePose]) -> Image:
        """The table with all that lies still on it."""
        table = self._room.table(lens)
        shots: list[Shot] = [(piece, 0j) for piece in sorted(lying, key=lambda piece: piece.layer)]
        if self._plate is None or self._plate[0] is not table or self._plate[1] != shots:
            plate = table.copy()
            self._lying.draw(plate, lens, shots)
            for patch in self._room.glare(lens):
                patch.apply(plate)
            self._plate = table, shots, plate
        return self._plate[2]

    def _developed(self, scene: Image, at_s: float, settings: Settings) -> Image:
        """Applies the lens's and the sensor's effects, overwriting the scene."""
        if settings.shake_px:
            scene = _shaken(scene, settings.shake_px)
        if settings.blur_px:
            side = 2 * round(1.5 * settings.blur_px) + 1
            scene = cv2.blur(scene, (side, side))
        lighting = self._room.lighting(round(settings.warmth / _WARMTH_STEP) * _WARMTH_STEP)
        cv2.multiply(scene, lighting, dst=scene, scale=settings.gain / 255)
        rng = random.Random(at_s)
        top, left = rng.randrange(_NOISE_SLACK_PX), rng.randrange(_NOISE_SLACK_PX)
        noise = self._noise[top : top + scene.shape[0], left : left + scene.shape[1]]
        return cv2.addWeighted(scene, 1, noise, 1, settings.offset - 128, dst=scene)

    @cached_property
    def _noise(self) -> Image:
        width, height = self._look.size_px
        rng = np.random.default_rng(self._stage.script.seed)
        grain = rng.standard_normal((height + _NOISE_SLACK_PX, width + _NOISE_SLACK_PX, 4), np.float32)
        return cv2.convertScaleAbs(128 + self._look.noise * (0.8 * grain[..., 3:] + 0.6 * grain[..., :3]))

    def _shots(
        self,
        lens: Lens,
        at_s: float,
        bodies: dict[str, Body],
        held: list[tuple[Timeline[PiecePose | None], PiecePose]],
    ) -> list[Shot]:
        """All that moves, from the lowest up. The exposure is centred on the frame's time."""
        times = [at_s + share * self._exposure_s for share in _EXPOSURE_SAMPLES]
        layers = []
        for limb in self._stage.limbs.values():
            arm = self._people.arm(limb, at_s, bodies.get(limb.player))
            layers.append((limb.layer.at(at_s), _exposed(lens, arm, [limb.arm.at(t) for t in times])))
        for track, piece in held:
            layers.append((piece.layer, _exposed(lens, piece, [track.at(t) or piece for t in times])))
        return [shot for _, shot in sorted(layers, key=lambda layer: layer[0])]


class _PatchCache:
    """Draws things over a picture, and keeps their patches for the next frame."""

    def __init__(self, look: Look, lamps: Sequence[Lamp]) -> None:
        self._look, self._lamps = look, lamps
        self._patches: dict[Shot, list[Patch]] = {}
        self._lens: Lens | None = None

    def draw(self, picture: Image, lens: Lens, shots: list[Shot]) -> None:
        known, self._lens = self._patches if lens == self._lens else {}, lens
        self._patches = {shot: known.get(shot) or self._patches_of(lens, *shot) for shot in shots}
        for patch in chain.from_iterable(self._patches.values()):
            patch.apply(picture)

    def _patches_of(self, lens: Lens, thing: Arm | PiecePose, smear_px: complex) -> list[Patch]:
        if isinstance(thing, Arm):
            return thing.lit(lens, self._lamps, smear_px)
        return thing.patches(self._look, lens, self._lamps, smear_px)


def _exposed(lens: Lens, thing: Arm | PiecePose, path: Sequence[Arm | PiecePose]) -> Shot:
    """The middle of the `path` is at the time of the `thing`."""
    first, last = path[0], path[-1]
    if first == last:
        return thing, 0j
    mean = sum(weight * each.place_mm for weight, each in zip(_SAMPLE_WEIGHTS, path, strict=True))
    smear = lens.pixel(last.place_mm, last.height_mm) - lens.pixel(first.place_mm, first.height_mm)
    return replace(thing, place_mm=thing.place_mm + mean - path[len(path) // 2].place_mm), smear


def _shaken(picture: Image, by_px: complex) -> Image:
    shift = np.array([[1, 0, by_px.real], [0, 1, by_px.imag]])
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
