"""Says whether a picture of the laid-out table is good enough to judge from, and what to change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vision.kinds import Image, Point, Side
from vision.table.faults import Measures, touching
from vision.table.finder import MIN_TOKENS, TOKENS_ACROSS, find_pieces
from vision.table.learning import Table, find_table, numbered, twins
from vision.table.pieces import Piece
from vision.table.token_cluster import FULL_SET
from vision.table.token_set import TokenSet

# Each limit is a little short of where cards begin to be misread; docs/camera.md has the measurements.
ADVISED_TOKEN_PX = 36
MIN_WHITE_LEVEL = 80
BURNT_PAPER = 253
MAX_BLUR = 0.03  # token widths


@dataclass(frozen=True)
class Note:
    kind: str
    text: str
    tokens: tuple[str, ...] = ()
    places: tuple[Point, ...] = ()  # of faults that belong to no token
    blocking: bool = True


@dataclass(frozen=True)
class Advice:
    tokens: dict[str, Piece]  # however many were found, even when they make no game
    notes: tuple[Note, ...]
    table: Table | None

    @property
    def ready(self) -> bool:
        return not any(note.blocking for note in self.notes)

    @property
    def moose(self) -> str | None:
        return self.table.moose if self.table else None


def advise(image: Image, side: Side | None = None, known: TokenSet | None = None) -> Advice:
    table = find_table(image, side, known)
    tokens = table.tokens if table else numbered(find_pieces(image).tokens)
    widths_px = [2 * piece.radius_px for piece in tokens.values()]
    token_px = float(np.median(widths_px or [max(image.shape) / TOKENS_ACROSS]))
    measures = Measures(image, token_px)
    notes = [
        *_on_the_camera(measures, token_px),
        *_on_glare(measures, tokens, table, token_px),
        *_on_touching(tokens, token_px),
        *(_on_the_set(table, measures, image, known) if table else [_no_set(len(tokens))]),
    ]
    return Advice(tokens, tuple(sorted(notes, key=lambda note: not note.blocking)), table)


def _on_the_camera(measures: Measures, token_px: float) -> Iterator[Note]:
    if token_px < ADVISED_TOKEN_PX:
        text = f"Too far: a token is {token_px:.0f} pixels wide and needs {ADVISED_TOKEN_PX}."
        yield Note("too_far", f"{text} Move the camera closer, or raise its resolution.")
    if measures.white_level() < MIN_WHITE_LEVEL:
        yield Note("too_dark", "Too dark. Add light from the side, or raise the camera's exposure.")
    if measures.blur() > MAX_BLUR and measures.has_edges():
        yield Note("blurred", "Blurred. Focus on the tokens, wipe the lens, and keep the camera still.")


def _on_glare(
    measures: Measures, tokens: dict[str, Piece], table: Table | None, token_px: float
) -> Iterator[Note]:
    pieces = [*tokens.values(), *(table.cards if table else ())]
    spots = measures.glare(pieces, min(_paper(table)) if table else 0)
    if spots:
        hit = tuple(
            token for token, piece in tokens.items() if max(map(piece.depth_px, spots)) > -token_px / 2
        )
        text = f"Glare on {_listed(hit) or 'the table'}. Move the lamp to the side, or lower the exposure."
        yield Note("glare", text, hit, tuple(spots))


def _on_touching(tokens: dict[str, Piece], token_px: float) -> Iterator[Note]:
    if pairs := touching(tokens, token_px):
        yield _on_pairs("touching", "Tokens are touching: {}. Leave a finger's width between them.", pairs)


def _no_set(count: int) -> Note:
    if count == 0:
        return Note(
            "no_tokens", "No tokens found. Lay them out on a plain table and look straight down on them."
        )
    text = (
        f"These pieces are no game set. Lay out at least {MIN_TOKENS} tokens, each with a picture of its own."
    )
    return Note("not_a_set", text)


def _on_the_set(table: Table, measures: Measures, image: Image, known: TokenSet | None) -> Iterator[Note]:
    ids = table.token_set.ids
    yield from _on_the_border(table, measures, image)
    alike = {tuple(sorted((m.picture, m.template))) for m in twins(list(table.token_set.pictures.values()))}
    if pairs := [(ids[one], ids[other]) for one, other in sorted(alike)]:
        yield _on_pairs(
            "look_alike", "Tokens look alike: {}. Take one of each pair away, or move closer.", pairs
        )
    if min(_paper(table)) >= BURNT_PAPER:
        text = "The tokens' paper is burnt out to white, so pale pictures may be lost. Lower the exposure."
        yield Note("too_bright", text, blocking=False)
    if len(ids) < FULL_SET:
        text = f"Only {len(ids)} of {FULL_SET} tokens are in view. The game can be played with these."
        yield Note("few_tokens", text, blocking=False)
    if len(ids) > FULL_SET:
        text = f"{len(ids)} tokens are in view, and a set has {FULL_SET}. Clear away whatever is none."
        yield Note("many_tokens", text, blocking=False)
    if not table.moose_is_clear:
        text = f"No token is clearly in the middle, so {table.moose} is taken for the Moose."
        yield Note(
            "moose_unclear", f"{text} Move it there, or name it with --moose.", (table.moose,), blocking=False
        )
    if not table.cards:
        text = "No deck is in view. Cards must be turned where the camera sees them."
        yield Note("no_deck", text, blocking=not table.makes_a_game)
    if known and (strangers := tuple(token for token in ids if token not in known.pictures)):
        text = f"Not in the saved set: {_listed(strangers)}. They play under these ids."
        yield Note("unknown_tokens", text, strangers, blocking=False)


def _on_the_border(table: Table, measures: Measures, image: Image) -> Iterator[Note]:
    last = np.array(image.shape[1::-1]) - 1
    margin_px = 0.04 * table.token_px
    cut = tuple(
        token
        for token, piece in table.tokens.items()
        if min(piece.outline.min(), (last - piece.outline).min()) < margin_px
    )
    scraps = tuple(measures.cut_off(_paper(table))) if len(table.tokens) < FULL_SET else ()
    if cut or scraps:
        text = "Tokens are partly out of view. Move them toward the middle, or raise the camera."
        yield Note("out_of_view", text, cut, scraps)


def _paper(table: Table) -> tuple[float, ...]:
    return tuple(np.median([picture.paper for picture in table.token_set.pictures.values()], axis=0))


def _on_pairs(kind: str, text: str, pairs: list[tuple[str, str]]) -> Note:
    tokens = tuple(dict.fromkeys(token for pair in pairs for token in pair))
    return Note(kind, text.format(_listed(" and ".join(pair) for pair in pairs)), tokens)


def _listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    return ", ".join(every[:most]) + (f", and {len(every) - most} more" if len(every) > most else "")
