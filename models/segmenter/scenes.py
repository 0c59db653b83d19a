"""Small random scenes of tokens, cards, arms and heads, with the answer for each of the network's cells."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.segmenter import props
from models.segmenter.arms import SPRITE_HAND_PX, ArmSprite, random_arm
from models.segmenter.textures import noise
from samples.kinds import Array, Image, Side, Sprite
from vision.segmenter import channels
from vision.segmenter.channels import Label

SCENE_PX = 160
_CELLS = SCENE_PX // channels.STRIDE_PX
_SIDES: tuple[Side, ...] = ("colour", "colour", "dark")
_CELL_CENTRES = (np.mgrid[:_CELLS, :_CELLS][::-1].transpose(1, 2, 0) + 0.5) * channels.STRIDE_PX - 0.5


@dataclass(frozen=True, eq=False)
class TrainingScene:
    image: Image
    answer: Array  # cells x cells x channels; the first channel holds the label itself


class Stock:
    """Sprites take long to paint, so scenes draw on a stock that is slowly renewed."""

    def __init__(self, rng: Generator, size: int) -> None:
        self._rng = rng
        self.arms: list[ArmSprite] = []
        self.bodies: list[Sprite] = []
        self.tokens: list[Sprite] = []
        self.cards: list[Sprite] = []
        self.surfaces: list[Image] = []
        for _ in range(size):
            self.grow()

    def grow(self) -> None:
        rng, side = self._rng, _SIDES[self._rng.integers(len(_SIDES))]
        self.arms += [random_arm(rng) for _ in range(3)]
        self.bodies.append(props.random_body(rng))
        self.tokens += [props.simulator_token(rng, side), *(props.random_token(rng, side) for _ in range(5))]
        self.cards += [props.random_card(rng, side) for _ in range(2)]
        self.surfaces += [props.random_surface(rng) for _ in range(2)]


def random_scene(rng: Generator, stock: Stock) -> TrainingScene:
    canvas = _SceneCanvas(rng, stock.surfaces[rng.integers(len(stock.surfaces))])
    hand_px = float(np.exp(rng.uniform(np.log(46), np.log(115 if rng.random() < 0.2 else 80))))
    if rng.random() < 0.8:
        _lay_pieces(rng, canvas, stock, float(np.clip(hand_px / rng.uniform(3.2, 4.8), 11, 26)))
    heap = rng.uniform(30, SCENE_PX - 30, 2) if rng.random() < 0.45 else None
    for _ in range(rng.integers(2, 6) if heap is not None else rng.integers(0, 4)):
        tip = rng.uniform(5, SCENE_PX - 5, 2)
        if heap is not None and rng.random() < 0.8:
            tip = heap + rng.normal(0, 0.09 * hand_px, 2)
        arm = stock.arms[rng.integers(len(stock.arms))]
        pointing = canvas.add_arm(arm, tip, hand_px * rng.uniform(0.85, 1.15))
        if rng.random() < 0.22:  # another arm lies across it
            crossing = tip - pointing * hand_px * rng.uniform(0, 0.7)
            canvas.add_arm(stock.arms[rng.integers(len(stock.arms))], crossing, hand_px, by_forearm=True)
        if rng.random() < 0.18:  # its owner leans over it
            _add_body(rng, canvas, stock, tip - pointing * hand_px * rng.uniform(0.95, 1.9), hand_px)
    if rng.random() < 0.35:
        _add_body(rng, canvas, stock, rng.uniform(-30, SCENE_PX + 30, 2), hand_px)
    return TrainingScene(_filmed(rng, canvas.image), canvas.answer.astype(np.float16))


def _lay_pieces(rng: Generator, canvas: "_SceneCanvas", stock: Stock, token_px: float) -> None:
    pile, card_px = (
        rng.uniform(10, SCENE_PX - 10, 2),
        token_px * rng.uniform(1.7, 2.2 if rng.random() < 0.5 else 3.2),
    )
    places = np.full((1, 2), -99.0)
    for place in rng.uniform(0, SCENE_PX, (rng.choice([6, 15, 30, 70]), 2)):
        if np.hypot(*(places - place).T).min() > token_px * rng.choice([0.45, 1, 1, 1]):
            places = np.vstack([places, place])
            token = stock.tokens[rng.integers(len(stock.tokens))]
            canvas.add_piece(token, Label.TOKEN, place, token_px / props.TOKEN_PX)
    for _ in range(rng.choice([0, 1, 2, 3, 5, 7])):
        card = stock.cards[rng.integers(len(stock.cards))]
        place = pile + rng.normal(0, card_px * rng.choice([0.06, 0.45, 0.8]), 2)
        canvas.add_piece(card, Label.CARD, place, card_px / props.CARD_PX)


def _add_body(rng: Generator, canvas: "_SceneCanvas", stock: Stock, place: Array, hand_px: float) -> None:
    body = stock.bodies[rng.integers(len(stock.bodies))]
    canvas.add_body(body, place, hand_px * rng.uniform(0.8, 1.5) / props.HEAD_PX)


class _SceneCanvas:
    def __init__(self, rng: Generator, surface: Image) -> None:
        self._rng = rng
        warp = self._placing(
            np.full(2, props.SURFACE_PX / 2), np.full(2, SCENE_PX / 2), rng.uniform(0.7, 1.5)
        )
        self.image = cv2.warpAffine(surface, warp, (SCENE_PX, SCENE_PX), borderMode=cv2.BORDER_REFLECT)
        self.answer = np.zeros((_CELLS, _CELLS, channels.CHANNELS), np.float32)
        # Each lamp has the way that its shadows fall, their softness and their depth.
        self._lamps = [
            (rng.normal(0, 9, 2), rng.choice([0.7, 2, 5]), rng.uniform(0.1, 0.55))
            for _ in range(rng.choice([0, 1, 1, 1, 2]))
        ]

    def add_piece(self, sprite: Sprite, label: Label, place: Array, scale: float) -> None:
        warp = self._placing(np.full(2, (len(sprite) - 1) / 2), place, scale)
        cells = self._paste(cv2.warpAffine(sprite, warp, (SCENE_PX, SCENE_PX)))
        self.answer[cells, 0] = label
        self.answer[cells, channels.TO_CENTRE] = (place - _CELL_CENTRES[cells]) / channels.OFFSET_UNIT_PX

    def add_body(self, sprite: Sprite, place: Array, scale: float) -> None:
        warp = self._placing(np.full(2, len(sprite) / 2), place, scale)
        self.answer[self._paste(self._raised(sprite, warp)), 0] = Label.BODY

    def add_arm(self, arm: ArmSprite, place: Array, hand_px: float, by_forearm: bool = False) -> Array:
        """Puts its tip on that place, or some part of its forearm. Returns the hand's direction."""
        anchor = (
            arm.wrist - arm.forearm * SPRITE_HAND_PX * self._rng.uniform(0, 1.3) if by_forearm else arm.tip
        )
        warp = self._placing(anchor, place, hand_px / SPRITE_HAND_PX, mirrored=self._rng.random() < 0.5)
        cells = self._paste(self._raised(arm.sprite, warp))
        axis, wrist, tip = warp[:, :2] @ (0, -SPRITE_HAND_PX), warp @ (*arm.wrist, 1), warp @ (*arm.tip, 1)
        self.answer[cells, 0] = np.where((_CELL_CENTRES[cells] - wrist) @ axis > 0, Label.HAND, Label.ARM)
        self.answer[cells, channels.TO_TIP] = (tip - _CELL_CENTRES[cells]) / channels.OFFSET_UNIT_PX
        self.answer[cells, channels.HAND_AXIS] = axis / channels.OFFSET_UNIT_PX
        self.answer[cells, channels.FOREARM] = warp[:, :2] @ arm.forearm * SPRITE_HAND_PX / hand_px
        return np.asarray(axis / hand_px)

    def _placing(self, anchor: Array, place: Array, scale: float, mirrored: bool = False) -> Array:
        """Turns a sprite at random about `anchor`, and puts that on `place`."""
        turn = cv2.getRotationMatrix2D((0, 0), self._rng.uniform(0, 360), scale)[:, :2]
        turn = turn * (-1 if mirrored else 1, 1)
        return np.column_stack([turn, place - turn @ anchor])

    def _raised(self, sprite: Sprite, warp: Array) -> Sprite:
        """Casts the shadows of something above the table, and returns it in place, perhaps smeared."""
        rng, size_px = self._rng, (SCENE_PX, SCENE_PX)
        placed = cv2.warpAffine(sprite, warp, size_px)
        for fall_px, softness_px, depth in self._lamps:
            shift = np.column_stack([np.eye(2), fall_px * rng.uniform(0.2, 2)])
            shadow = cv2.GaussianBlur(cv2.warpAffine(placed[..., 3], shift, size_px), (0, 0), softness_px)
            light = cv2.cvtColor(cv2.convertScaleAbs(shadow, alpha=-depth, beta=255), cv2.COLOR_GRAY2BGR)
            self.image = cv2.multiply(self.image, light, scale=1 / 255)
        if rng.random() < 0.2:
            smear = np.zeros((13, 13), np.float32)
            end = rng.integers(-6, 7, 2)
            cv2.line(smear, (6 - end).tolist(), (6 + end).tolist(), 1)
            placed = cv2.filter2D(placed, -1, smear / smear.sum())
        gains = rng.uniform(0.75, 1.1) * rng.normal(1, 0.02, 3)
        solid = (placed[..., 3] > 250).view(np.uint8)
        if rng.random() < 0.12 and solid.any():  # nearly the colour of what it lies on
            own, below = (np.add(cv2.mean(each, solid)[:3], 10) for each in (placed, self.image))
            gains *= np.clip((below / own) ** 0.7, 0.4, 1.4)
        return np.asarray(cv2.multiply(placed, (*gains, 1)))

    def _paste(self, placed: Sprite) -> Array:
        """Returns the cells that it covers."""
        alpha = cv2.extractChannel(placed, 3)
        through = cv2.cvtColor(255 - alpha, cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(self.image, through, scale=1 / 255)
        self.image = cv2.add(behind, cv2.cvtColor(placed, cv2.COLOR_BGRA2BGR))
        return np.asarray(cv2.resize(alpha, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA) > 115)


def _filmed(rng: Generator, image: Image) -> Image:
    """Uneven light, glare, a poor lens, noise and compression."""
    light = 1 + rng.uniform(0, 0.18) * noise(rng, image.shape, 70, 70)
    glare = np.maximum(noise(rng, image.shape, 50, 50), 0) * rng.choice([0, 0, 0, 25, 55])
    lit = image * light[..., None] + (glare + rng.uniform(0, 4) * noise(rng, image.shape, 1, 1))[..., None]
    seen = cv2.GaussianBlur(np.clip(lit, 0, 255).astype(np.uint8), (5, 5), rng.choice([0.3, 0.45, 0.6, 1]))
    if rng.random() < 0.25:
        stored = cv2.imencode(".jpg", seen, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])[1]
        return np.asarray(cv2.imdecode(stored, cv2.IMREAD_COLOR))
    return np.asarray(seen)
