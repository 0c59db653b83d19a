"""Checks the token finder against the segmenter. Each of the two misses tokens that the other sees."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from vision.kinds import Array, Image
from vision.perceive.channels import Label
from vision.perceive.segmenter import Segmentation
from vision.table import Piece
from vision.table.learning import MIN_TOKENS
from vision.table.pieces import circle
from vision.table.token_cluster import FULL_SET

UNLIKELY = 0.06  # the segmenter's chance of a token
LONGEST_RAY = 1.25  # token radii
SIZE_ERROR = 0.25
UNPAINTED = 0.4  # where a token or a card is at least this likely, the picture is left as it is
PAINT_SHADE = 0.8  # of the cloth's mean colour, so that it is darker than the paper


def whole_tokens(seen: Segmentation, token_px: float) -> Array:
    """The centres of the tokens that the segmenter sees nearly all of."""
    pieces = seen.tokens(token_px)
    whole_px = 0.75 * np.median([piece.area_px for piece in pieces] or [0])
    return np.array([piece.centre for piece in pieces if piece.area_px > whole_px]).reshape(-1, 2)


def without_cloth(picture: Image, seen: Segmentation) -> Image:
    """With all but the pieces painted over. The white checks of a cloth can run into the tokens' rims."""
    size_px = picture.shape[1], picture.shape[0]
    chances = cv2.resize(seen.chances[Label.TOKEN] + seen.chances[Label.CARD], size_px)
    # The paint fades out, or its own edge would be taken for the outline of a token.
    kept = np.minimum(chances / UNPAINTED, 1)
    cloth = cv2.mean(picture, ((kept > UNLIKELY) & (kept < 0.5)).view(np.uint8))[:3]
    return cv2.blendLinear(picture, np.full_like(picture, PAINT_SHADE * np.array(cloth)), kept, 1 - kept)


def vetted(pieces: tuple[Piece, ...], seen: Segmentation, cards: Sequence[Piece] = ()) -> tuple[Piece, ...]:
    """Without the flowers of a cloth, the pictures on cards and parts of people.

    The segmenter has the last word only on a set that it plainly recognises as tokens.
    """
    pieces = tuple(piece for piece in pieces if not any(card.holds(piece.centre) for card in cards))
    spots = np.array([(piece.outline[::4] + piece.centre) / 2 for piece in pieces])
    chances = seen.at(seen.chances[Label.TOKEN], spots).mean(axis=1) if pieces else np.zeros(0)
    if (chances > 0.8).sum() < max(MIN_TOKENS, min(len(pieces), FULL_SET) / 2):
        return pieces
    # It is unsure of some true tokens, so it only weeds out the least likely, down to a full set.
    least = max(UNLIKELY, min(0.5, np.sort(chances)[-FULL_SET:][0]) if len(pieces) > FULL_SET else 0)
    kept = tuple(piece for piece, chance in zip(pieces, chances, strict=True) if chance >= least)
    more = (piece for piece in _overlooked(kept, seen) if not any(card.holds(piece.centre) for card in cards))
    return kept + tuple(more)[: max(0, FULL_SET - len(kept))]


def _overlooked(found: tuple[Piece, ...], seen: Segmentation) -> Iterator[Piece]:
    """Tokens that only the segmenter sees, as on a cloth of their own colour. Outlines are rough."""
    radius_px = float(np.median([piece.radius_px for piece in found]))
    rays = circle((0, 0), radius_px)[:, None] * np.linspace(0, LONGEST_RAY, 16)[:, None]
    for centre in whole_tokens(seen, 2 * radius_px):
        if all(math.dist(centre, piece.centre) > 1.4 * radius_px for piece in found):
            chances = seen.at(seen.chances[Label.TOKEN], centre + rays)
            reach = np.minimum.accumulate(chances > 0.65, axis=1).sum(axis=1) - 1
            piece = Piece.of(centre + rays[np.arange(len(rays)), np.maximum(reach, 0)])
            is_clear = seen.at(seen.people, centre + rays).max() < 0.5
            if is_clear and chances[:, :6].mean() > 0.9 and abs(piece.radius_px / radius_px - 1) < SIZE_ERROR:
                yield piece
