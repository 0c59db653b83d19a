"""One hand over a few tokens, with its true landmarks: material for training and for tests."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from . import art, optics, pictures
from .arms import Arm
from .kinds import HANDS, TOKEN_MM, Array, Hand, Image, Surface, heading
from .optics import Lens
from .skeleton import SKIN_TONES, Build, Pose, Stance
from .surfaces import table_top

_CROP_MM = 300.0
_HAND_MIDDLE_MM = 85.0  # from the wrist
_SLEEVES = ((150, 84, 44), (52, 50, 170), (70, 130, 62), (60, 176, 214), (70, 66, 64), (190, 186, 180))
_POLISHES = ((50, 36, 170), (60, 30, 70), (160, 130, 230))


@dataclass(frozen=True, eq=False)
class Closeup:
    image: Image
    landmarks: Array  # 21 x 3, in pixels, as MediaPipe orders them
    token_px: float
    hand: Hand


def random_build(seed: int) -> Build:
    rng = random.Random(f"build {seed}")
    return Build(
        skin=rng.choice(SKIN_TONES),
        size=rng.uniform(0.84, 1.06),
        sleeve=rng.choice(_SLEEVES) if rng.random() < 0.65 else None,
        polish=rng.choice(_POLISHES) if rng.random() < 0.2 else None,
        tucks=rng.random() < 0.3,
        habit=abs(seed),
    )


def closeup(
    pose: Pose | Stance,
    build: Build,
    seed: int,
    height_mm: float = 0.0,
    surface: Surface = "cloth",
    px_per_mm: float = 1.2,
) -> Closeup:
    """The seed picks the hand, its direction, the tilt, the light and the table; not the pose or height."""
    rng = random.Random(seed)
    side_px = round(_CROP_MM * px_per_mm)
    lens = Lens((side_px, side_px), px_per_mm, tilt_deg=rng.uniform(-18, 18))
    pointing, slant = heading(rng.uniform(0, 360)), 0.35 * heading(rng.uniform(0, 360))
    stance = pose if isinstance(pose, Stance) else Stance(pose)
    target = pointing * _HAND_MIDDLE_MM * (0.1 if stance.pose in ("fist", "flat_palm") else 0.9)
    arm = Arm(build, rng.choice(HANDS), stance, target, height_mm, pointing)
    image = table_top(surface, rng.randrange(2**32), lens.size_px, px_per_mm).copy()
    for patch in _tokens_around(target, lens, rng) + arm.patches(lens, slant):
        patch.apply(image)
    noise = np.random.default_rng(rng.randrange(2**32)).normal(0, 2, image.shape)
    lit = cv2.convertScaleAbs(image * rng.uniform(0.6, 1.05) + noise)
    return Closeup(lit, arm.landmarks(lens), TOKEN_MM * px_per_mm, arm.hand)


def _tokens_around(target: complex, lens: Lens, rng: random.Random) -> list[optics.Patch]:
    places = [target] + [target + rng.uniform(65, 170) * heading(angle) for angle in range(0, 360, 45)]
    patches = []
    for name, place in zip(rng.sample(pictures.names(), len(places)), places, strict=True):
        sprite = art.token_sprite(art.DrawnArt(), name, "colour", "round", lens.px_per_mm)
        placed = optics.lying(sprite, TOKEN_MM * art.PAD, place, heading(rng.uniform(0, 360)))
        patches += optics.body(sprite, placed, lens)
    return patches
