"""Cuts each token's picture out of the first view of a table, in every form that a card may show it in."""

from dataclasses import replace

import cv2
import numpy as np

from vision.kinds import Image, Mask
from vision.table.ink import Face, differ, marks, token_face, token_ink, with_bold_ink, with_pale_ink
from vision.table.pictures import MIN_INK_PX, Picture, picture_of
from vision.table.pieces import Piece

# Shade changes a paper's brightness but not its tint. So far off the set's, a pale picture was taken for it.
ODD_TINT = 0.04
# Within its margin, a die-cut token is nearly all ink. A round one is about half.
DIE_CUT_FILLING = 0.8
MIN_PAPER = 0.1  # of a token: even a die-cut one has so much margin


def templates_of(image: Image, pieces: list[Piece]) -> dict[Piece, Picture]:
    """For each piece that has any ink."""
    faces = _on_one_paper(image, pieces)
    inks = [token_ink(face) for face in faces]
    margin_px = _die_cut_margin_px(faces, inks)
    pictures = (_template(face, ink, margin_px) for face, ink in zip(faces, inks, strict=True))
    return {piece: picture for piece, picture in zip(pieces, pictures, strict=True) if picture}


def _on_one_paper(image: Image, pieces: list[Piece]) -> list[Face]:
    faces = [token_face(image, piece) for piece in pieces]
    papers = np.array([face.paper for face in faces]) + 1
    places = np.array([complex(*piece.centre) for piece in pieces])
    expected = np.median(papers[np.argsort(np.abs(places[:, None] - places), axis=1)[:, :7]], axis=1)
    odd = np.ptp(papers / expected, axis=1) > 2 * ODD_TINT
    for index in np.nonzero(odd)[0]:
        if _shows_paper(again := token_face(image, pieces[index], expected[index])):
            faces[index] = again
    return faces


def _shows_paper(face: Face) -> bool:
    """A check of the cloth, which is all of another colour, does not."""
    return bool((face.cover[face.depth_px > 0] < 0.5).mean() > MIN_PAPER)


def _die_cut_margin_px(faces: list[Face], inks: list[Mask]) -> float | None:
    """The width of the paper round the pictures, if the tokens are cut to their shapes."""
    inked = [(face, ink) for face, ink in zip(faces, inks, strict=True) if ink.any()]
    margin_px = float(np.median([face.depth_px[ink > 0].min() for face, ink in inked] or [0]))
    filling = [
        ink[face.depth_px > margin_px + 1].mean()
        for face, ink in inked
        if face.depth_px.max() > margin_px + 1
    ]
    return margin_px if filling and np.median(filling) > DIE_CUT_FILLING else None


def _template(face: Face, ink: Mask, margin_px: float | None) -> Picture | None:
    """Which of a picture's pale parts will show on a card cannot be known, so each likely choice is kept."""
    if cv2.countNonZero(ink) < MIN_INK_PX:
        return None
    bold = with_bold_ink(face)
    takes = [(face, ink), with_pale_ink(face), (bold, marks(bold)[0])]
    if margin_px is not None:
        within = np.clip(face.depth_px - margin_px - 0.5, 0, 1)
        takes.append((replace(face, cover=within), (within > 0.5).view(np.uint8)))
    kept: list[tuple[Face, Mask]] = []
    for each, mask in takes:
        if all(differ(mask, other) for _, other in kept):
            kept.append((each, mask))
    pictures = [picture for take in kept if (picture := picture_of(*take))]
    return replace(pictures[0], retakes=tuple(pictures[1:])) if pictures else None
