"""The painted hands, heads, tokens and tables that close-ups are put together from."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from models.contacts.motion import GRIPPING, PRESSING, REACHING
from models.segmenter import arms
from models.segmenter.props import random_body
from models.segmenter.textures import any_colour, fabric, noise, scatter_shapes, skin_colour
from samples import art, pictures, skin
from samples.closeup import random_build
from samples.kinds import Array, Image, Side, Sprite, Surface, TokenShape
from samples.skeleton import Pose, Stance, skeleton
from samples.surfaces import table_top

TABLE_PX = 200
_HAND_PX_PER_MM = 0.62
_ARM_MM = 645.0
_HANDS, _TOKENS, _TABLES, _HEADS = 40, 60, 40, 25
_SHAPES: tuple[TokenShape, ...] = ("round", "round", "square", "die_cut")
_SURFACES: tuple[Surface, ...] = ("wood", "cloth", "wood", "checked")
_PRESSES: dict[Pose, float] = {"three_fingers": 0.84, "one_finger": 0.08, "open": 0.05, "fist": 0.03}


@dataclass(frozen=True, eq=False)
class HandSprite:
    """A right hand, fingers up."""

    sprite: Sprite
    pads_px: complex  # the part that it presses with
    px_per_mm: float

    @cached_property
    def cover(self) -> Image:
        return cv2.GaussianBlur(self.sprite[..., 3].copy(), (3, 3), 1)


class Stock:
    def __init__(self, rng: Generator, is_close: bool = False) -> None:
        """A stock for close views has more hands, drawn finer, but each only as it presses."""
        self.hands = (
            [_poses_of_one_hand(rng, 1.4 * _HAND_PX_PER_MM, [PRESSING]) * 3 for _ in range(3 * _HANDS)]
            if is_close
            else [
                _poses_of_one_hand(rng, _HAND_PX_PER_MM, [REACHING, PRESSING, GRIPPING])
                for _ in range(_HANDS)
            ]
        )
        self.tokens = [_token(rng) for _ in range(_TOKENS)]
        self.tables = [_table(rng) for _ in range(_TABLES)]
        self.heads = [random_body(rng) for _ in range(_HEADS)]


def _poses_of_one_hand(rng: Generator, px_per_mm: float, poses: list[int]) -> list[HandSprite]:
    press = list(_PRESSES)[rng.choice(len(_PRESSES), p=list(_PRESSES.values()))]
    stances = {
        REACHING: Stance("open", press, rng.uniform(0, 0.9)),
        PRESSING: Stance(press, "open" if rng.random() < 0.5 else "carrying", 0.45 * rng.random() ** 3),
        GRIPPING: Stance(press, "carrying", rng.uniform(0.2, 1)),
    }
    seed, is_smooth = int(rng.integers(10**6)), rng.random() < 0.6
    hands = (
        _smooth_hand(seed, stances[n], px_per_mm) if is_smooth else _rough_hand(seed, stances[n])
        for n in poses
    )
    return [_weathered(np.random.default_rng(seed), hand) for hand in hands]


def _smooth_hand(seed: int, stance: Stance, px_per_mm: float) -> HandSprite:
    """As the simulator of whole games paints it."""
    blue, green, red = skin_colour(np.random.default_rng(seed)).astype(int).tolist()
    build = replace(random_build(seed), skin=(blue, green, red))
    x, y, _ = skeleton(stance, build.tucks, build.habit).touch_mm
    pads_px = complex(x - skin.LEFT_MM, skin.TOP_MM - y) * px_per_mm
    return HandSprite(
        skin.arm_sprite(build, stance, px_per_mm)[: round(_ARM_MM * px_per_mm)], pads_px, px_per_mm
    )


def _rough_hand(seed: int, stance: Stance) -> HandSprite:
    """As the segmenter's scenes paint it: in any light, with dark gaps between the fingers."""
    rng = np.random.default_rng(seed)
    bones = skeleton(stance, rng.random() < 0.3, seed)
    points = arms.in_sprite(np.vstack([bones.joints_mm, bones.touch_mm]) * (rng.uniform(0.85, 1.1), 1, 1))
    sprite = arms.painted_arm(rng, points[:-1]).sprite
    return HandSprite(sprite, complex(*points[-1, :2]), arms.SPRITE_PX_PER_MM)


def _weathered(rng: Generator, hand: HandSprite) -> HandSprite:
    """With wrinkles, blotches, more or less contrast, and fingertips of another shade than the rest."""
    colour, cover = hand.sprite[..., :3].astype(np.float32), hand.sprite[..., 3:]
    marks = sum(
        0.07 * rng.random() ** 2 * noise(rng, cover.shape, *cell) for cell in ((6, 2), (3, 8), (12, 12))
    )
    mean = colour.sum(axis=(0, 1)) / cover.sum() * cover
    colour = (mean + (colour - mean) * rng.uniform(0.7, 1.5)) * (1 + np.asarray(marks)[..., None])
    back_mm = (np.arange(len(cover)) - hand.pads_px.imag) / hand.px_per_mm
    tips = np.exp(-((back_mm / rng.uniform(12, 70)) ** 2))[:, None, None]
    colour *= 1 + tips * (rng.normal(0, 0.12) + rng.normal(0, 0.04, 3))
    return replace(hand, sprite=np.dstack([np.clip(colour, 0, cover), cover]).astype(np.uint8))


def _token(rng: Generator) -> Sprite:
    side: Side = "colour" if rng.random() < 0.75 else "dark"
    shape = _SHAPES[rng.integers(len(_SHAPES))]
    sprite = art.token_sprite(art.DrawnArt(), str(rng.choice(pictures.names())), side, shape, 0.5)
    face = np.ascontiguousarray(sprite[..., rng.permutation(3)])
    scatter_shapes(rng, face[7:-7, 7:-7], int(rng.integers(4)), 5)
    paper: Array = any_colour(rng) / 255 if rng.random() < 0.15 else rng.uniform(0.85, 1, 3)
    return np.dstack([np.minimum(face * paper, sprite[..., 3:]), sprite[..., 3]]).astype(np.uint8)


def _table(rng: Generator) -> Image:
    if rng.random() < 0.45:
        surface = _SURFACES[rng.integers(len(_SURFACES))]
        return table_top(surface, int(rng.integers(10**6)), (TABLE_PX, TABLE_PX), 0.5)
    base = skin_colour(rng) if rng.random() < 0.35 else any_colour(rng)
    table = cv2.convertScaleAbs(fabric(rng, (TABLE_PX, TABLE_PX), base))
    scatter_shapes(rng, table, rng.choice([0, 0, 3, 10]), 25)
    return table
