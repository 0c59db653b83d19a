"""The pictures that two photos share, by the finder and recogniser that read cards in a game."""

from dataclasses import dataclass

import numpy as np

from vision.kinds import Image, Point
from vision.table.finder import find_lone_cards, find_pieces
from vision.table.groups import groups_of, halves_of
from vision.table.ink import Face, card_face, differ, other_readings
from vision.table.learning import table_of
from vision.table.pictures import Picture, side_of
from vision.table.recogniser import SAME_PICTURE, Gallery
from vision.table.token_cluster import FULL_SET
from vision.table.top_card import top_card

# A part of one picture, such as a dot, often resembles a part of another. Being a part costs this much.
PART_PENALTY = 0.1
MOST_PAIRS = 40


@dataclass(frozen=True)
class Shared:
    a: Point
    b: Point
    score: float


@dataclass(frozen=True)
class _Seen:
    picture: Picture
    isolation: float = 1.0


def shared_pictures(a: Image, b: Image) -> list[Shared]:
    """Surest first. Each photo shows a card or a table of tokens."""
    return _paired(_pictures_in(a), _pictures_in(b))


def _pictures_in(image: Image) -> list[_Seen]:
    table = table_of(image, find_pieces(image, printed_only=True))
    tokens = [_Seen(picture) for picture in table.token_set.pictures.values()] if table else []
    # The loops and petals of one card's pictures can pass for a small set.
    if len(tokens) > FULL_SET * 2 / 3:
        return tokens
    return tokens + [seen for card in find_lone_cards(image) for seen in _pictures_on(card_face(image, card))]


def _pictures_on(face: Face) -> list[_Seen]:
    ink = top_card(face).ink
    groups = groups_of(face, ink) + halves_of(face, ink)
    for each, mask in other_readings(face, ink):
        groups += [new for new in groups_of(each, mask) if all(differ(new.mask, old.mask) for old in groups)]
    return [_Seen(group.picture, group.isolation) for group in groups]


def _paired(a: list[_Seen], b: list[_Seen]) -> list[Shared]:
    first, second = ([seen.picture for seen in each] for each in (a, b))
    by_shape = side_of(first) != side_of(second)
    pairs = [
        (
            match.score - PART_PENALTY * _doubt(a[match.picture], b[match.template]),
            first[match.picture],
            second[match.template],
        )
        for match in Gallery(first, by_shape).matches(Gallery(second, by_shape), each=3, most=MOST_PAIRS)
    ]
    kept: list[tuple[float, Picture, Picture]] = []
    for score, one, other in sorted(pairs, key=lambda pair: -pair[0]):
        is_new = not any(_overlap(one, old) or _overlap(other, other_old) for _, old, other_old in kept)
        if is_new and score > _least_score(kept[0][0] if kept else None):
            kept.append((score, one, other))
    return [Shared(one.centre, other.centre, score) for score, one, other in kept]


def _least_score(best: float | None) -> float:
    """Pictures shared by the same two photos score about equally, so the best one sets the bar."""
    return SAME_PICTURE - PART_PENALTY if best is None else max(SAME_PICTURE, best - 0.1)


def _doubt(one: _Seen, other: _Seen) -> float:
    return 1 - (one.isolation + other.isolation) / 2


def _overlap(one: Picture, other: Picture) -> bool:
    return float(np.hypot(*np.subtract(one.centre, other.centre))) < 1.5 * max(one.spread_px, other.spread_px)
