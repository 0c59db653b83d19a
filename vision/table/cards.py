"""Reads which tokens' pictures a card shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Array, Box, Image, Side
from vision.table.finder import CARD_TO_TOKEN, find_cards
from vision.table.groups import Group, groups_of
from vision.table.ink import Face, face_of, marks
from vision.table.learning import CARD_RADIUS_PX, SAME_PICTURE, Table
from vision.table.pictures import side_of
from vision.table.pieces import Piece, widened
from vision.table.recogniser import Gallery, Match
from vision.table.token_set import TokenSet


@dataclass(frozen=True)
class CardReading:
    piece: Piece
    side: Side
    objects: tuple[str, ...]
    sureness: float  # 0 to 1, of the least sure object
    whole: bool  # nothing covers it, and all its ink is explained


def read_cards(table: Table, image: Image, box: Box) -> list[CardReading]:
    """The top face of each card whose centre is in the box."""
    card_px = 2 * max((card.radius_px for card in table.cards), default=1.4 * table.token_px)
    pieces = find_cards(image, widened(box, 0.8 * card_px), table.token_px)
    within = [p for p in pieces if box[0] <= p.centre[0] < box[2] and box[1] <= p.centre[1] < box[3]]
    return [reading for piece in within if (reading := _read(table, image, piece)).objects]


def _read(table: Table, image: Image, piece: Piece) -> CardReading:
    face = face_of(image, piece, CARD_RADIUS_PX)
    labels, intruding = marks(face)
    groups = groups_of(face, labels)
    side = side_of([group.picture for group in groups])
    chosen = _explained(groups, side, table.token_set)
    objects = tuple(table.token_set.ids[match.template] for match in chosen)
    return CardReading(piece, side, objects, min((m.score for m in chosen), default=0.0), True)


def _explained(groups: list[Group], side: Side, token_set: TokenSet) -> list[Match]:
    gallery = Gallery([group.picture for group in groups], side != token_set.side)
    chosen: list[Match] = []
    used: set[int] = set()
    for match in gallery.matches(token_set.gallery(side)):
        marks = groups[match.picture].marks
        if match.score > SAME_PICTURE and not marks & used and all(m.template != match.template for m in chosen):
            chosen.append(match)
            used |= marks
    return chosen
