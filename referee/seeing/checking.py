"""What `moose check` and `moose match` find in photos, in words, as JSON and as a picture."""

from dataclasses import dataclass, replace
from pathlib import Path

from referee.drawing import annotated
from referee.errors import BadInput, quoted
from referee.options import Options
from referee.seeing.photos import read_photo
from referee.video.errors import as_bad_input
from referee.words import phrase
from vision.kinds import Image, Point
from vision.table import Advice, Shared, Table, TokenSet, advise, shared_pictures


@dataclass(frozen=True)
class PhotoCheck:
    image: Image
    advice: Advice

    def lines(self) -> list[str]:
        advice, count = self.advice, len(self.advice.tokens)
        found = phrase("tokens_found" if advice.table else "pieces_found", n=count)
        if table := advice.table:
            found += f", {table.token_px:.0f} pixels wide, {table.token_set.side} side up"
            found += f"; the Moose is {table.moose}"
        notes = (f"{'Change' if note.blocking else 'Note'}: {note.text}" for note in advice.notes)
        return [f"{'Ready' if advice.ready else 'Not ready'}: {found}.", *notes]

    def as_json(self) -> dict[str, object]:
        advice = self.advice
        notes = [
            {"kind": note.kind, "text": note.text, "blocking": note.blocking, "tokens": note.tokens}
            for note in advice.notes
        ]
        tokens = {token: _place(piece.centre) for token, piece in advice.tokens.items()}
        return {"ready": advice.ready, "tokens": tokens, "moose": advice.moose, "advice": notes}

    def picture(self, suffix: str) -> bytes:
        return annotated.encoded(annotated.checked(self.image, self.advice, self.lines()), suffix)


@dataclass(frozen=True)
class PhotoMatch:
    images: tuple[Image, Image]
    shared: list[Shared]

    def lines(self) -> list[str]:
        return [
            f"{number}. At {_spelt(each.a)} in the first and {_spelt(each.b)} in the second, "
            f"likeness {each.score:.2f}"
            for number, each in enumerate(self.shared, 1)
        ] or ["The photos share no picture."]

    def as_json(self) -> dict[str, object]:
        matches = [{"a": _place(m.a), "b": _place(m.b), "score": round(m.score, 3)} for m in self.shared]
        return {"matches": matches}

    def picture(self, suffix: str) -> bytes:
        return annotated.encoded(annotated.matched(self.images, self.shared), suffix)


def check_photo(path: Path, options: Options) -> PhotoCheck:
    known = load_set(options.set_path) if options.set_path else None
    image = read_photo(path)
    advice = advise(image, options.token_side, known)
    if advice.table and options.moose:
        moose = _chosen_moose(advice.table, options)
        token_set = replace(advice.table.token_set, moose=moose)
        table = replace(advice.table, moose=moose, moose_is_clear=True, token_set=token_set)
        notes = tuple(note for note in advice.notes if note.kind != "moose_unclear")
        advice = replace(advice, table=table, notes=notes)
    return PhotoCheck(image, advice)


def match_photos(first: Path, second: Path) -> PhotoMatch:
    images = read_photo(first), read_photo(second)
    return PhotoMatch(images, shared_pictures(*images))


def load_set(path: Path) -> TokenSet:
    with as_bad_input():
        return TokenSet.load(path)


def _chosen_moose(table: Table, options: Options) -> str:
    centres = {token: piece.centre for token, piece in table.tokens.items()}
    if moose := options.moose_among(centres, table.token_px):
        return moose
    raise BadInput("moose_not_here", moose=quoted(options.moose))


def _place(point: Point) -> dict[str, float]:
    return {"x": round(point[0], 1), "y": round(point[1], 1)}


def _spelt(point: Point) -> str:
    return f"{point[0]:.0f},{point[1]:.0f}"
