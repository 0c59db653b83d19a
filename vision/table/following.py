"""Finds tokens again after they were moved."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from vision.kinds import Box, Image, Mask, Point
from vision.table.finder import find_token_outlines
from vision.table.half_hidden import find_half_hidden
from vision.table.learning import Table
from vision.table.pieces import Piece, outer_contours, widened
from vision.table.recogniser import SURELY_SAME, Gallery
from vision.table.templates import token_picture

# A token's picture looks at most this much larger or smaller elsewhere under a tilted camera.
MAX_RESCALE = 1.35
# Searching for half-hidden tokens costs time for each, and so many are never missing at once.
MAX_HALF_HIDDEN = 12


def find_tokens(table: Table, image: Image, ids: Iterable[str], where: Mask) -> dict[str, Piece]:
    """Those of `ids` whose centre lies within `where`, which may be a smaller copy of the picture's frame."""
    wanted = {token for token in ids if token in table.tokens}
    boxes = list(_boxes(where, image, table.token_px)) if wanted else []
    seen: dict[str, Piece] = {}
    for box in boxes:
        pieces = find_token_outlines(image, widened(box, 0.9 * table.token_px), table.token_px)
        seen |= _recognised(table, image, [piece for piece in pieces if _within(where, image, piece.centre)])
    for box in boxes:
        if 0 < len(missing := wanted - seen.keys()) <= MAX_HALF_HIDDEN:
            seen |= find_half_hidden(table, image, missing, box, list(seen.values()))
    return {
        token: piece
        for token, piece in seen.items()
        if token in wanted and _within(where, image, piece.centre)
    }


def _boxes(where: Mask, image: Image, token_px: float) -> Iterator[Box]:
    """Round each part of the mask, in pixels of the picture. Parts closer than a token share a box."""
    step = max(1, int(token_px / 8 * where.shape[1] / image.shape[1]))
    coarse = (where[::step, ::step] > 0).view(np.uint8)
    scale = step * image.shape[1] / where.shape[1]
    for contour in outer_contours(cv2.dilate(coarse, np.ones((3, 3), np.uint8))):
        left, top, width, height = (round(side * scale) for side in cv2.boundingRect(contour))
        yield left, top, left + width, top + height


def _within(where: Mask, image: Image, place: Point) -> bool:
    last = np.array(where.shape[::-1]) - 1
    column, row = np.clip(np.multiply(place, where.shape[1] / image.shape[1]), 0, last).astype(int)
    return bool(where[row, column])


def _recognised(table: Table, image: Image, pieces: list[Piece]) -> dict[str, Piece]:
    """Compared with the whole set, so that a look-alike is never taken for a wanted token."""
    tokens = table.token_set
    seen = [
        (piece, table.tilt.undone(picture)) for piece in pieces if (picture := token_picture(image, piece))
    ]
    matches = Gallery([picture for _, picture in seen], by_shape=False).matches(
        tokens.gallery(tokens.side), each=3
    )
    found: dict[str, Piece] = {}
    for match in {match.picture: match for match in reversed(matches)}.values():
        token, (piece, picture) = tokens.ids[match.template], seen[match.picture]
        rescale = picture.spread_px / tokens.pictures[token].spread_px
        if match.score > SURELY_SAME and 1 / MAX_RESCALE < rescale < MAX_RESCALE:
            found[token] = piece
    return found
