"""Cuts the network's views out of close-ups, aimed as roughly as in a game, with the right answers.

Besides the answers that the product uses there are hints, which only make the network learn sooner: where the
hand and its rivals show, how high it is, and how it has moved since the last frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from numpy.random import Generator

from models.contacts.filming import MASK_STEP_PX, SCENE_PX, SCENE_TOKEN_PX
from models.contacts.ranges import any_direction, scatter
from models.contacts.scenes import Scene, TrueHand
from samples.kinds import Array
from vision.perceive import contact_view as view
from vision.steady import scaling

HINT_MASK_SIZE = (view.VIEW_SIZE_PX[0] // 4, view.VIEW_SIZE_PX[1] // 4)
# The hints for each frame follow the product's outputs.
HEIGHT = view.OUTPUTS
MOTION = slice(view.OUTPUTS + 1, view.OUTPUTS + 6)  # the pads' place, their move, and its length
ANSWERS = MOTION.stop

_OTHER_HAND_DEG = 50  # a view that is turned so far from every presser must say that nobody is down
_BYSTANDER_SHARE = 0.9  # of the hands that do not press get a view
_EMPTY_SHARE = 0.08  # of the scenes get a view with no hand of its own, as do all with a head in them
_EDGE_SHARE = 0.12  # of the scenes lie at the picture's edge
_SLIGHT_MOVE = 0.01  # token widths. Moves and heights are told as logarithms beyond these
_SLIGHT_HEIGHT_MM = 4.0


@dataclass(frozen=True, eq=False)
class Example:
    hand: TrueHand | None  # None for a view in which no hand comes from below
    views: Array  # by frame, row, column and colour
    times_s: Array
    answers: Array  # by frame but the first, and output
    weights: Array
    masks: Array  # by frame but the first, row and column: the hand shows, is hidden, and another shows


def examples_of(rng: Generator, scene: Scene) -> list[Example]:
    pressers = [hand for hand in scene.hands if np.isfinite(hand.lands_s)]
    aims: list[tuple[TrueHand | None, complex]] = [
        (hand, hand.pointing * np.exp(0.12j * rng.standard_t(4)))
        for hand in scene.hands
        if hand in pressers or rng.random() < _BYSTANDER_SHARE
    ]
    nowhere = any_direction(rng)
    is_apart = all(abs(np.angle(nowhere / hand.pointing, deg=True)) > _OTHER_HAND_DEG for hand in scene.hands)
    aims += [(None, nowhere)] if is_apart and (scene.has_head or rng.random() < _EMPTY_SHARE) else []
    if not aims:
        return []
    frames, masks = recoloured(rng, scene.frames()), scene.masks()[:, 1:]
    if rng.random() < _EDGE_SHARE:  # beyond it, a view repeats the last pixels
        turned = np.rot90(frames, int(rng.integers(4)), axes=(1, 2))
        edge_px = round(SCENE_PX / 2 - rng.uniform(0.6, 2) * SCENE_TOKEN_PX)
        turned[:, :edge_px] = turned[:, edge_px, None]
    return [_example(rng, scene, frames, masks, *aim) for aim in aims]


def recoloured(rng: Generator, frames: Array) -> Array:
    saturation = rng.uniform(0.5, 1.4)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.05, (3, 3))
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))
    stacked = cv2.transform(frames.reshape(-1, *frames.shape[2:]), mixing)
    return np.asarray(cv2.LUT(stacked, curve.astype(np.uint8)).reshape(frames.shape))


def cut(pictures: Array, to_picture: Array, size_px: tuple[int, int]) -> Array:
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    return np.array(
        [cv2.warpAffine(each, to_picture[:2], size_px, flags=flags, borderMode=border) for each in pictures]
    )


def _example(
    rng: Generator, scene: Scene, frames: Array, masks: Array, hand: TrueHand | None, pointing: complex
) -> Example:
    centre_px = scene.token_px[rng.integers(2)] + scatter(rng, 0.06 * SCENE_TOKEN_PX)
    # A tilted camera shows the far tokens smaller than the near ones.
    to_scene = view.view_to_picture(centre_px, pointing, SCENE_TOKEN_PX * rng.triangular(0.8, 0.98, 1.22))
    if rng.random() < 0.5:
        to_scene = to_scene @ [[-1, 0, view.VIEW_SIZE_PX[0] - 1], [0, 1, 0], [0, 0, 1]]
    own = masks[scene.hands.index(hand)] if hand else np.zeros_like(masks[0])
    others = masks[..., :1].sum(axis=0, dtype=np.uint8) - own[..., :1]
    to_masks = scaling(1 / MASK_STEP_PX) @ to_scene @ scaling(view.VIEW_SIZE_PX[0] / HINT_MASK_SIZE[0])
    cut_masks = cut(np.concatenate([own, others], axis=-1), to_masks, HINT_MASK_SIZE) / np.float32(255)
    answers, weights = np.zeros((2, len(scene.times_s) - 1, ANSWERS), np.float32)
    weights[:, view.DOWN] = weights[:, view.UNDER] = 1
    shows, is_hidden = cut_masks[..., :2].sum(axis=(1, 2)).T
    answers[:, view.SEEN] = (shows + 1) / (shows + is_hidden + 1)
    # A head may hide a hand or none, and the picture cannot tell which.
    weights[:, view.SEEN] = (shows + is_hidden > 1) | (not scene.has_head)
    if hand:
        _fill_in(answers, weights, hand, scene.times_s, to_scene)
    return Example(hand, cut(frames, to_scene, view.VIEW_SIZE_PX), scene.times_s, answers, weights, cut_masks)


def _fill_in(answers: Array, weights: Array, hand: TrueHand, times_s: Array, to_scene: Array) -> None:
    edges_s = np.linspace(times_s[:-1], times_s[1:], view.DOWN_STEPS + 1, axis=1)
    down_s = np.minimum(edges_s[:, 1:], hand.leaves_s) - np.maximum(edges_s[:, :-1], hand.lands_s)
    answers[:, view.DOWN] = np.clip(down_s / np.diff(edges_s), 0, 1)
    answers[:, view.UNDER] = (times_s[1:] > hand.covered_s) & (times_s[1:] < hand.leaves_s)
    x, y, _ = np.linalg.solve(to_scene, [hand.pads_px.real, hand.pads_px.imag, np.ones(len(times_s))])
    all_pads = (x + 1j * y - view.VIEW_CENTRE_PX) / view.VIEW_TOKEN_PX
    pads, moves = all_pads[1:], np.diff(all_pads) / _SLIGHT_MOVE
    answers[:, view.PADS] = np.column_stack([pads.real, pads.imag]).clip(-2, 2)
    answers[:, HEIGHT] = np.arcsinh(hand.height_mm[1:] / _SLIGHT_HEIGHT_MM) / 2
    moved = np.arcsinh([moves.real, moves.imag, np.abs(moves)]).T / 2
    answers[:, MOTION] = np.column_stack([answers[:, view.PADS], moved])
    weights[:, view.PADS.start :] = ((np.abs(pads) < 1.6) * (answers[:, view.SEEN] > 0.25))[:, None]


def races_among(examples: Sequence[Example]) -> list[tuple[int, int, Array]]:
    """The first's index, the second's, and the frames that decide it. The examples are of one scene."""
    races = []
    for (one, first), (other, second) in combinations(enumerate(each.hand for each in examples), 2):
        times_s = examples[one].times_s[1:]
        if first and second and second.lands_s < times_s[-1]:
            before_s, after_s = view.LEAD_SPAN_S
            span = (times_s > first.lands_s - before_s) & (times_s < second.lands_s + after_s)
            races += [(one, other, span)] if span.any() else []
    return races
