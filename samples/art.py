"""Tokens and cards as sprites."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import cv2
import numpy as np

from . import pictures
from .cards import card_of
from .kinds import CARD_MM, TOKEN_MM, Colour, Image, Side, Sprite, TokenShape
from .pictures import Stroke

PAPER: dict[Side, Colour] = {"colour": (238, 246, 248), "dark": (222, 214, 206)}
PICTURE_RADIUS_MM = 18.5
PAD = 1.1  # a sprite is this much wider than its piece, which leaves the edge room to fade out

_FACE_PX_PER_MM = 6
_DIE_CUT_RIM_MM = 3.8
_SQUARE_MM = 42.0
_CORNER_MM = 6.0
_SUBPIXEL_BITS = 4


class Artwork(Hashable, Protocol):
    """What is printed on the pieces: square pictures, `TOKEN_MM` and `CARD_MM` wide, of any resolution."""

    def token(self, name: str, side: Side) -> Image: ...

    def card(self, objects: tuple[str, ...], side: Side) -> Image: ...


@dataclass(frozen=True)
class DrawnArt:
    def token(self, name: str, side: Side) -> Image:
        return _face(token_strokes(name, side), TOKEN_MM, PAPER[side])

    def card(self, objects: tuple[str, ...], side: Side) -> Image:
        return _face(card_strokes(objects, side), CARD_MM, PAPER[side])


def token_strokes(name: str, side: Side) -> list[Stroke]:
    """In millimetres from the middle."""
    return [stroke.placed(0, PICTURE_RADIUS_MM) for stroke in pictures.strokes(name, side)]


def card_strokes(objects: tuple[str, ...], side: Side) -> list[Stroke]:
    return [
        stroke.placed(printed.centre_mm, printed.radius_mm * printed.turn)
        for printed in card_of(objects)
        for stroke in pictures.strokes(printed.name, side)
    ]


def _face(strokes: Iterable[Stroke], width_mm: float, paper: Colour) -> Image:
    side_px = round(width_mm * _FACE_PX_PER_MM)
    face = np.full((side_px, side_px, 3), paper, np.uint8)
    for stroke in strokes:
        drawn = stroke.placed((side_px - 1) * (0.5 + 0.5j), _FACE_PX_PER_MM)
        path = [np.rint(drawn.points.view(float).reshape(-1, 2) * 2**_SUBPIXEL_BITS).astype(np.int32)]
        if drawn.filled:
            cv2.fillPoly(face, path, drawn.colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        if width_px := round(drawn.width):
            cv2.polylines(face, path, drawn.filled, drawn.colour, width_px, cv2.LINE_AA, _SUBPIXEL_BITS)
    return face


@lru_cache(maxsize=256)
def token_sprite(art: Artwork, name: str, side: Side, shape: TokenShape, px_per_mm: float) -> Sprite:
    """`PAD * TOKEN_MM` wide."""
    if shape == "die_cut":
        ink = _face(token_strokes(name, "dark"), TOKEN_MM, (255, 255, 255))[..., 0]
        cut = _grown(ink < 128, _DIE_CUT_RIM_MM)
        outlines, _ = cv2.findContours(cut, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(cut, outlines, -1, 255, cv2.FILLED)
    elif shape == "square":
        cut = _rounded(TOKEN_MM, _SQUARE_MM, _CORNER_MM)
    else:
        cut = _rounded(TOKEN_MM, TOKEN_MM, TOKEN_MM / 2)
    return _cut_out(art.token(name, side), cut, TOKEN_MM * px_per_mm)


@lru_cache(maxsize=32)
def card_sprite(art: Artwork, objects: tuple[str, ...], side: Side, px_per_mm: float) -> Sprite:
    """`PAD * CARD_MM` wide."""
    return _cut_out(art.card(objects, side), _rounded(CARD_MM, CARD_MM, _CORNER_MM), CARD_MM * px_per_mm)


def _grown(shape: Image, by_mm: float) -> Image:
    away = cv2.distanceTransform((~shape).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.where(away <= by_mm * _FACE_PX_PER_MM, 255, 0).astype(np.uint8)


@lru_cache(maxsize=3)
def _rounded(face_mm: float, width_mm: float, corner_mm: float) -> Image:
    offsets_mm = np.abs(np.linspace(-face_mm / 2, face_mm / 2, round(face_mm * _FACE_PX_PER_MM)))
    core = offsets_mm <= width_mm / 2 - corner_mm + 1 / _FACE_PX_PER_MM
    return _grown(np.outer(core, core), corner_mm)


def _cut_out(face: Image, cut: Image, width_px: float) -> Sprite:
    solid = cv2.cvtColor(cv2.resize(face, cut.shape, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2BGRA)
    pad = round(len(cut) * (PAD - 1) / 2)
    padded = np.pad(cv2.bitwise_and(solid, solid, mask=cut), ((pad, pad), (pad, pad), (0, 0)))
    # A little finer than the picture, so that placing it blurs no more than a lens does.
    side_px = round(width_px * PAD * 1.3)
    return cv2.resize(padded, (side_px, side_px), interpolation=cv2.INTER_AREA)
