"""Finds a token that is partly under a hand or out of the picture, by the half of it that shows.

Such a token has no whole outline to start from, so each likely place is tried with every turn of the
token. Both are sampled on rings, cut into sectors; the best run of neighbouring sectors decides.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from vision.kinds import Array, Box, Image
from vision.table.learning import Table, light_of
from vision.table.pictures import PATCH_PX, SPREAD_PX, TONE_MIX
from vision.table.pieces import Piece, clipped, painted, widened
from vision.table.scene import sampled, shrunk

ANGLES, SECTORS, RUN = 40, 8, 4
RINGS = np.linspace(0.14, 0.86, 6)  # in token radii
RADIUS_PX = 12.0  # of a token, in the copy that is searched
STEP_PX = 1.5
MAX_PLACES = 1500
# A run of sectors says nothing unless it holds this share of the token's ink.
MIN_INK_SHARE = 0.3
# Likeness, from 0 to 1: worth a closer look; the same token; and its lead over any other.
PROMISING, SAME, LEAD = 0.8, 0.93, 0.012
OFF_PICTURE = 2.0  # a tone that no ink has

_DIRECTIONS = np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES)[:, None] * RINGS
_OFFSETS = np.stack([_DIRECTIONS.real, _DIRECTIONS.imag], axis=-1).astype(np.float32)
_RUNS = ((np.arange(SECTORS) - np.arange(SECTORS)[:, None]) % SECTORS < RUN).astype(np.float32)


@dataclass(frozen=True)
class _Turns:
    """A token at every turn, by sector, turn and sample."""

    tone: Array  # already weighted
    weight: Array  # 0 off the token
    ink: Array  # by run and turn


def find_half_hidden(
    table: Table, image: Image, ids: set[str], box: Box, known: list[Piece]
) -> dict[str, Piece]:
    left, top, right, bottom = clipped(widened(box, 0.7 * table.token_px), image)
    middle = np.array([left + right, top + bottom]) / 2
    scale = RADIUS_PX / _radius_px(table, middle)
    tone = _tone(table, image, shrunk(image[top:bottom, left:right], scale), middle)
    places = _likely_places(tone, [(piece.outline - (left, top)) * scale for piece in known])
    rings = _rings(tone, places)
    found = {}
    for token in sorted(ids) if len(places) else []:
        likeness = _likeness(rings, _turns(table, token)).max(axis=1)
        if likeness.max() > PROMISING and (
            pose := _confirmed(table, token, tone, places[np.argmax(likeness)])
        ):
            found[token] = _laid(table.tokens[token], (pose[0] + 0.5) / scale - 0.5 + (left, top), pose[1])
    return found


def _confirmed(table: Table, token: str, tone: Array, near: Array) -> tuple[Array, int] | None:
    """The exact place and turn, unless another token fits there as well."""
    places = near + np.mgrid[-2:3, -2:3].reshape(2, -1).T * (STEP_PX / 3)
    rings = _rings(tone, places)
    likeness = _likeness(rings, _turns(table, token))
    if likeness.max() < SAME:
        return None
    rivals = (_likeness(rings, _turns(table, other)).max() for other in table.tokens if other != token)
    if any(rival > likeness.max() - LEAD for rival in rivals):
        return None
    place, turn = np.unravel_index(np.argmax(likeness), likeness.shape)
    return places[place], int(turn)


def _radius_px(table: Table, place: Array) -> float:
    """How large tokens look at a place: under a tilted camera that changes evenly across the picture."""
    pieces = table.tokens.values()
    slope = np.linalg.lstsq([(*piece.centre, 1) for piece in pieces], [piece.radius_px for piece in pieces])[
        0
    ]
    return float(np.clip(slope @ (*place, 1), 0.35 * table.token_px, 0.7 * table.token_px))


def _tone(table: Table, image: Image, crop: Image, place: Array) -> Array:
    """The crop against the paper of the token that lay nearest, in the light as it is now."""
    nearest = min(table.tokens, key=lambda token: float(np.linalg.norm(place - table.tokens[token].centre)))
    paper = np.maximum(light_of(image) / table.light * table.token_set.pictures[nearest].paper, 8)
    brightness = (crop / paper).min(axis=2)
    # Away from where tokens lay the light may be weaker, as the bare paper in the crop shows.
    bare = brightness[(brightness > 0.72) & (np.ptp(crop / paper, axis=2) < 0.1)]
    paper = paper * (np.percentile(bare, 75) if len(bare) > RADIUS_PX**2 / 2 else 1)
    return cv2.GaussianBlur((crop / paper - 1).astype(np.float32) @ TONE_MIX, (0, 0), 0.7)


def _likely_places(tone: Array, taken: list[Array]) -> Array:
    """Where there is both paper and something else round about, and no token has been found."""
    bare = (np.abs(tone).max(axis=2) < 0.2).astype(np.float32)
    for outline in taken:
        bare[painted(outline, bare.shape) > 0] = 0
    share = cv2.blur(bare, (int(1.7 * RADIUS_PX),) * 2)
    y, x = np.mgrid[0 : tone.shape[0] : STEP_PX, 0 : tone.shape[1] : STEP_PX].reshape(2, -1)
    shares = share[y.astype(int), x.astype(int)]
    best = np.argsort(np.abs(shares - 0.35))[:MAX_PLACES]
    places: Array = np.column_stack([x, y])[best[(shares[best] > 0.1) & (shares[best] < 0.93)]]
    return places


def _rings(tone: Array, places: Array) -> Array:
    """Sector, place and sample."""
    points: Array = (places[:, None] + _OFFSETS.reshape(-1, 2) * RADIUS_PX).astype(np.float32)
    if not len(points):
        return points
    values = cv2.remap(tone, points, None, cv2.INTER_LINEAR, borderValue=(OFF_PICTURE,) * 3)
    return np.ascontiguousarray(values.reshape(len(places), SECTORS, -1).transpose(1, 0, 2))


@lru_cache(maxsize=128)
def _turns(table: Table, token: str) -> _Turns:
    piece, picture = table.tokens[token], table.token_set.pictures[token]
    radius_px = _radius_px(table, np.array(piece.centre))
    to_patch = SPREAD_PX / picture.spread_px
    points = _OFFSETS * radius_px + np.array(piece.centre)
    soft = cv2.GaussianBlur(picture.patch[..., :3] @ TONE_MIX, (0, 0), 0.6 * radius_px / RADIUS_PX * to_patch)
    tone = sampled(soft, table.tilt.on_table(points - picture.centre) * to_patch + (PATCH_PX - 1) / 2)
    on_token = np.array([piece.depth_px(point) > 0.1 * radius_px for point in points.reshape(-1, 2)])
    weight = np.repeat(on_token.reshape(ANGLES, -1, 1) * np.sqrt(RINGS[:, None]), 3, axis=2).astype(
        np.float32
    )
    turned = (np.arange(ANGLES) - np.arange(ANGLES)[:, None]) % ANGLES
    tone, weight = (each[turned].reshape(ANGLES, SECTORS, -1).transpose(1, 2, 0) for each in (tone, weight))
    return _Turns(
        np.ascontiguousarray(tone * weight),
        np.ascontiguousarray(weight),
        _RUNS @ (tone * tone * weight).sum(axis=1),
    )


def _likeness(rings: Array, turns: _Turns) -> Array:
    """By place and turn: how well the best run of sectors agrees."""
    shared, seen = (
        np.tensordot(_RUNS, part, 1) for part in (rings @ turns.tone, np.square(rings) @ turns.weight)
    )
    telling = turns.ink > MIN_INK_SHARE * turns.ink.sum(axis=0) / RUN
    best: Array = (
        shared * (2 * telling[:, None]).astype(np.float32) / (seen + turns.ink[:, None] + 1e-6)
    ).max(axis=0)
    return best


def _laid(piece: Piece, centre: Array, turn: int) -> Piece:
    rotation = cv2.getRotationMatrix2D((0, 0), 360 * turn / ANGLES, 1)[:, :2]
    return Piece.of((piece.outline - piece.centre) @ rotation + centre)
