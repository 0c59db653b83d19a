"""Stills of fingers that have landed on one token, drawn larger than the close-ups, and their close views."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.contacts.examples import cut, recoloured
from models.contacts.filming import MASK_STEP_PX, MIDDLE_PX, film, random_optics
from models.contacts.motion import PRESSING, TIMES_S, random_play
from models.contacts.ranges import Ranges, scatter
from models.contacts.stock import Stock
from samples.kinds import Array
from vision.perceive import contact_view as view
from vision.steady import scaling

PILE_TOKEN_PX = 36.0
HINT_MASK_SIZE = (view.CLOSE_SIZE_PX[0] // 4, view.CLOSE_SIZE_PX[1] // 4)
_STILLS = 2  # of each pile
_THIRD_HAND_SHARE = 0.25
_SMALLEST_SHARE = 0.55  # a far camera gives a token so much of these pixels


@dataclass(frozen=True, eq=False)
class Pile:
    """Two of the hands on a token. Of each pair of values, the first is of the hand that landed first."""

    jpegs: tuple[Array, ...]
    masks_png: tuple[Array, ...]  # for each still: where each shows, and where each is hidden
    centre_px: complex  # between their fingertips
    pointings: tuple[complex, complex]


@dataclass(frozen=True, eq=False)
class CloseExample:
    crop: Array
    pointings: tuple[complex, complex]  # of the hand from the left, and of the other
    is_left_first: bool
    masks: Array  # by row and column: the left hand shows, the right shows, and each is hidden


def random_pile(rng: Generator, ranges: Ranges, stock: Stock) -> Pile:
    token_mm, pressers = rng.uniform(*ranges.token_mm), 2 + (rng.random() < _THIRD_HAND_SHARE)
    play = random_play(rng, ranges, token_mm, pressers)
    pair = np.sort(rng.choice(pressers, 2, replace=False))
    hands = [play.hands[n] for n in pair]
    for hand in play.hands:
        hand.pose[:] = PRESSING
    times_s = hands[1].lands_s + np.sort(rng.uniform(*view.CLOSE_SPAN_S, _STILLS))
    optics = random_optics(rng, ranges, token_mm, PILE_TOKEN_PX, 1 / 30)
    frames, masks = film(rng, ranges, stock, play, optics, times_s, has_head=rng.random() < 0.04)
    landed = np.searchsorted(TIMES_S, hands[1].lands_s + 0.15)
    first, second = (optics.pointing(hand.pointing[landed]) for hand in hands)
    pads_px = [optics.pixels(hand.place_mm[landed], hand.height_mm[landed]) for hand in hands]
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))]
    return Pile(
        tuple(cv2.imencode(".jpg", frame, quality)[1] for frame in frames),
        tuple(
            cv2.imencode(".png", mask)[1]
            for mask in masks[pair].transpose(1, 2, 3, 4, 0).reshape(_STILLS, *masks.shape[2:4], 4)
        ),
        MIDDLE_PX + complex(np.mean(pads_px)),
        (first, second),
    )


def close_example(rng: Generator, pile: Pile) -> CloseExample:
    """Aimed as roughly as in a game."""
    still, is_left_first = rng.integers(_STILLS), bool(rng.random() < 0.5)
    picture, masks = (
        cv2.imdecode(each[still], cv2.IMREAD_UNCHANGED) for each in (pile.jpegs, pile.masks_png)
    )
    assert picture is not None and masks is not None
    if rng.random() < 0.25:
        side = round(len(picture) * rng.uniform(_SMALLEST_SHARE, 0.9))
        picture = cv2.resize(
            cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA), picture.shape[:2]
        )
    elif rng.random() < 0.6:  # a near camera gives more, and its view is sharper than a drawn one
        gain = rng.uniform(0, 1.5)
        picture = cv2.addWeighted(picture, 1 + gain, cv2.GaussianBlur(picture, (5, 5), 1.1), -gain, 0)
    first, second = (each * np.exp(0.1j * rng.standard_t(4)) for each in pile.pointings)
    left, right = (first, second) if is_left_first else (second, first)
    centre_px = pile.centre_px + scatter(rng, 0.13 * PILE_TOKEN_PX)
    to_scene = view.close_view_to_picture(
        centre_px, left, right, PILE_TOKEN_PX * rng.triangular(0.8, 0.98, 1.22)
    )
    crop = recoloured(rng, cut(picture[None], to_scene, view.CLOSE_SIZE_PX))[0]
    to_masks = scaling(1 / MASK_STEP_PX) @ to_scene @ scaling(view.CLOSE_SIZE_PX[0] / HINT_MASK_SIZE[0])
    hints = cut(masks[None], to_masks, HINT_MASK_SIZE)[0][
        ..., [0, 1, 2, 3] if is_left_first else [1, 0, 3, 2]
    ]
    return CloseExample(crop, (left, right), is_left_first, hints / np.float32(255))
