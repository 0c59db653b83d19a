"""Learns a table from one clear view: its tokens, their pictures, the Moose and the deck."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count

import cv2
import numpy as np

from vision.kinds import Array, Image, Side
from vision.table.finder import MIN_TOKENS, MIN_WITHOUT_DECK, FoundPieces, find_tokens
from vision.table.groups import groups_of
from vision.table.ink import card_face, marks
from vision.table.pictures import Picture, side_of
from vision.table.pieces import Piece, clipped
from vision.table.recogniser import LOOK_ALIKE, SAME_PICTURE, SURELY_SAME, Gallery, Match
from vision.table.scene import shrunk
from vision.table.templates import templates_of
from vision.table.tilt import Tilt
from vision.table.token_cluster import FULL_SET
from vision.table.token_set import TokenSet

MIN_TOKEN_PX = 20  # anything smaller is a detail of some picture, or could never be read
# The Moose is clear when the runner-up lies this many token widths further from the middle.
CLEAR_MOOSE = 0.5
JPEG_PX = 96
LEAK = 1.3  # tilt alone makes a near token up to a fifth larger than most
MIN_INK, MIN_DARK_SHARE = 0.05, 0.55  # shares of what is usual in the set
SHADED, TINTED = 0.7, 1.25  # paper that is both this dark and this far off the set's tint is the cloth
# Pictures fill their tokens about equally: the quartiles are within this factor. Lettering on keys is not.
EVEN_PRINT = 1.45
PATTERN_REPEATS, PATTERN_ALIKE = 3, 0.92  # a picture with so many fellows this alike is part of a pattern
MAX_TWIN_SHARE = 0.5  # with more look-alikes than this, the pieces are a pattern or another game's


@dataclass(frozen=True, eq=False)
class Table:
    tokens: dict[str, Piece]
    token_px: float
    moose: str
    moose_is_clear: bool
    cards: tuple[Piece, ...]  # the deck, and any turned cards
    token_set: TokenSet
    tilt: Tilt

    @property
    def makes_a_game(self) -> bool:
        return bool(self.cards) or len(self.tokens) >= MIN_WITHOUT_DECK

    def with_moose(self, moose: str, is_clear: bool) -> "Table":
        if (moose, is_clear) == (self.moose, self.moose_is_clear):
            return self
        token_set = replace(self.token_set, moose=moose)
        return replace(self, moose=moose, moose_is_clear=is_clear, token_set=token_set)

    def size_at(self, places: Array) -> Array:
        """How large a token looks there, against the usual. A tilted camera shows far ones smaller."""
        return np.asarray((places @ self._size_by_place[:2] + self._size_by_place[2]).clip(0.7, 1.4))

    @cached_property
    def _size_by_place(self) -> Array:
        places = [(*piece.centre, 1) for piece in self.tokens.values()]
        sizes = [2 * piece.radius_px / self.token_px for piece in self.tokens.values()]
        return np.linalg.lstsq(places, sizes)[0]


def learn_table(
    image: Image, side: Side | None = None, known: TokenSet | None = None, cards: Sequence[Piece] = ()
) -> Table | None:
    """None when the picture shows no game. `cards` are known to lie there."""
    table = find_table(image, side, known, cards)
    return table if table and table.makes_a_game else None


def improved(
    table: Table, later: Table, better: Mapping[str, Piece], new: Sequence[Piece], known: TokenSet | None
) -> Table:
    """With pictures from a later view: `better` ones of known tokens, and those of tokens that are `new`."""
    old, ids = table.token_set, {piece: token for token, piece in later.tokens.items()}
    seen = {piece: later.token_set.pictures[token] for piece, token in ids.items()}
    pieces = [*better.values(), *new]
    matches = Gallery([seen[piece] for piece in pieces], by_shape=False).matches(old.gallery(old.side))
    surely = {pieces[m.picture]: old.ids[m.template] for m in reversed(matches) if m.score > SURELY_SAME}
    # A known picture in a new place has only moved, and one in another's place must not replace that.
    better = {token: piece for token, piece in better.items() if surely.get(piece, token) == token}
    room = max(0, FULL_SET - len(table.tokens))
    new = [piece for piece in new if piece not in surely][:room]
    added = dict(zip(_ids([seen[piece] for piece in new], old.side, known, old.ids), new, strict=True))
    if not (taken := {**better, **added}):
        return table
    token_set = replace(
        old,
        pictures=old.pictures | {token: seen[piece] for token, piece in taken.items()},
        jpegs=old.jpegs | {token: later.token_set.jpegs[ids[piece]] for token, piece in taken.items()},
    )
    return replace(table, tokens=table.tokens | added, token_set=token_set)


def find_table(
    image: Image, side: Side | None = None, known: TokenSet | None = None, cards: Sequence[Piece] = ()
) -> Table | None:
    """None when the picture shows no set of like-sized tokens with distinct pictures."""
    return table_of(image, find_tokens(image, cards), side, known)


def table_of(
    image: Image, layout: FoundPieces, side: Side | None = None, known: TokenSet | None = None
) -> Table | None:
    seen = _with_pictures(image, layout) if layout.printed and len(layout.tokens) >= MIN_TOKENS else {}
    seen = _without_pattern(seen)
    if not _is_a_set(seen):
        return None
    tilt = Tilt.of(seen)
    pictures = [tilt.undone(picture) for picture in seen.values()]
    side = side or side_of(pictures)
    tokens = dict(zip(_ids(pictures, side, known), seen, strict=True))
    token_px = 2 * float(np.median([piece.radius_px for piece in seen]))
    moose, is_clear = (
        (known.moose, True) if known and known.moose in tokens else _middle(image, tokens, token_px)
    )
    jpegs = {token: _jpeg(image, piece) for token, piece in tokens.items()}
    larger = tuple(piece for piece in layout.larger if _is_card(image, piece))
    token_set = TokenSet(dict(zip(tokens, pictures, strict=True)), jpegs, side, moose)
    return Table(tokens, token_px, moose, is_clear, larger, token_set, tilt)


def _without_pattern(seen: dict[Piece, Picture]) -> dict[Piece, Picture]:
    """A cloth repeats its flowers, if in other colours, and a set has each picture once.

    Round pictures are much alike too, so no more are dropped than there are too many.
    """
    if len(seen) <= FULL_SET:
        return seen
    gallery = Gallery([replace(picture, retakes=()) for picture in seen.values()], by_shape=True)
    sizes_px = np.array([picture.spread_px for picture in seen.values()])
    alike = gallery.likenesses() * np.minimum.outer(sizes_px, sizes_px) / np.maximum.outer(sizes_px, sizes_px)
    is_repeated = (alike > PATTERN_ALIKE).sum(axis=1) >= PATTERN_REPEATS
    like_pattern = alike[:, is_repeated].max(axis=1, initial=0)
    return dict(compress(seen.items(), like_pattern <= np.sort(like_pattern)[FULL_SET - 1]))


def _is_a_set(seen: dict[Piece, Picture]) -> bool:
    if len(seen) < MIN_TOKENS or 2 * np.median([piece.radius_px for piece in seen]) < MIN_TOKEN_PX:
        return False
    small, large = np.percentile([each.spread_px / piece.radius_px for piece, each in seen.items()], (25, 75))
    return large < EVEN_PRINT * small and len(twins(list(seen.values()))) <= MAX_TWIN_SHARE * len(seen)


def _with_pictures(image: Image, layout: FoundPieces) -> dict[Piece, Picture]:
    """Leaves out the blanks: a check of the cloth, or a coaster, that has passed for a token so far."""
    seen = templates_of(image, _in_reading_order(layout.tokens))
    if not seen:
        return {}
    inks = np.array([picture.ink_px for picture in seen.values()])
    papers = np.array([picture.paper for picture in seen.values()])
    shares = (papers + 1) / (np.median(papers, axis=0) + 1)
    is_dyed = (shares.mean(axis=1) < SHADED) & (shares.max(axis=1) > TINTED * shares.min(axis=1))
    kept = (inks > MIN_INK * np.median(inks)) & ~is_dyed
    # Pictures on the dark side are all about as bold and as wide, but a coloured one may be washed out.
    if side_of(list(seen.values())) == "dark":
        traits = np.array([(picture.boldness, picture.spread_px) for picture in seen.values()])
        kept &= (traits > MIN_DARK_SHARE * np.median(traits, axis=0)).all(axis=1)
    return _trimmed(dict(compress(seen.items(), kept)))


def _trimmed(seen: dict[Piece, Picture]) -> dict[Piece, Picture]:
    """An outline that reaches much further from its picture than the others do has leaked into the cloth."""
    spokes = [piece.outline - picture.middle for piece, picture in seen.items()]
    lengths = np.linalg.norm(spokes, axis=2, keepdims=True)
    usual_px = np.percentile(lengths.max(axis=1), 35)
    return {
        (
            Piece.of(picture.middle + spoke * np.minimum(1, usual_px / length))
            if length.max() > LEAK * usual_px
            else piece
        ): picture
        for (piece, picture), spoke, length in zip(seen.items(), spokes, lengths, strict=True)
    }


def twins(pictures: list[Picture]) -> list[Match]:
    """For each picture that another could be taken for, the likest such."""
    gallery = Gallery([replace(picture, retakes=()) for picture in pictures], by_shape=False)
    return [match for match in gallery.nearest_others(LOOK_ALIKE - 0.05) if match.score > LOOK_ALIKE]


def _one_to_one(matches: list[Match]) -> dict[int, int]:
    """Each picture's template, the surest first, and no template twice."""
    chosen: dict[int, int] = {}
    for match in matches:
        if (
            match.score > SAME_PICTURE
            and match.picture not in chosen
            and match.template not in chosen.values()
        ):
            chosen[match.picture] = match.template
    return chosen


def numbered(pieces: tuple[Piece, ...]) -> dict[str, Piece]:
    return dict(zip(_fresh_ids([]), _in_reading_order(pieces), strict=False))


def _fresh_ids(taken: list[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"t{number:02}") not in taken)


def _in_reading_order(pieces: tuple[Piece, ...]) -> list[Piece]:
    row_px = 2 * max((piece.radius_px for piece in pieces), default=1)
    return sorted(pieces, key=lambda piece: (piece.centre[1] // row_px, piece.centre[0]))


def _ids(
    pictures: list[Picture], side: Side, known: TokenSet | None, in_use: Collection[str] = ()
) -> list[str]:
    taken = known.ids if known else []
    fresh = _fresh_ids([*taken, *in_use])
    matches = Gallery(pictures, side != known.side).matches(known.gallery(side)) if known else []
    chosen = _one_to_one([match for match in matches if taken[match.template] not in in_use])
    return [taken[chosen[index]] if index in chosen else next(fresh) for index in range(len(pictures))]


def _middle(image: Image, tokens: dict[str, Piece], token_px: float) -> tuple[str, bool]:
    """Players sit round the picture, so its middle is equally far from all, if the tokens agree."""
    places = np.array([piece.centre for piece in tokens.values()])
    of_picture = np.array(image.shape[1::-1]) / 2
    of_tokens = (places.min(axis=0) + places.max(axis=0) + 2 * places.mean(axis=0)) / 4
    centred = np.linalg.norm(of_tokens - of_picture) < max(0.3 * np.ptp(places, axis=0).min(), 1.5 * token_px)
    away: Array = np.linalg.norm(places - (of_picture if centred else of_tokens), axis=1) / token_px
    first, second = np.argsort(away)[:2]
    return list(tokens)[first], bool(away[second] - away[first] > CLEAR_MOOSE and away[first] < 1)


def _is_card(image: Image, piece: Piece) -> bool:
    """A mug or a phone has a plain rim too, but one mark within it at most."""
    face = card_face(image, piece)
    return len(groups_of(face, marks(face)[0])) >= 2


def _jpeg(image: Image, piece: Piece) -> bytes:
    (x, y), reach = piece.centre, 1.2 * piece.radius_px
    left, top, right, bottom = clipped(
        (round(x - reach), round(y - reach), round(x + reach), round(y + reach)), image
    )
    return cv2.imencode(".jpg", shrunk(image[top:bottom, left:right], min(1, JPEG_PX / (2 * reach))))[
        1
    ].tobytes()
