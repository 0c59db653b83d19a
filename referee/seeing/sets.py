"""A saved set of tokens, as `moose set` learns, shows and names it."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from referee.drawing import annotated
from referee.errors import BadInput, quoted
from referee.folder import set_in
from referee.options import Options
from referee.record.events import LONGEST_NAME
from referee.record.files import replacing
from referee.seeing.checking import check_photo, load_set
from vision.table import TokenSet
from vision.table.set_file import is_name

LINE_WIDTH = 100


@dataclass(frozen=True)
class SavedSet:
    path: Path
    tokens: TokenSet

    @classmethod
    def load(cls, path: Path) -> "SavedSet":
        return cls(set_in(path), load_set(set_in(path)))

    def save(self) -> None:
        with replacing(self.path) as draft:
            self.tokens.save(draft)

    def named(self, typed: list[str], moose: str | None) -> "SavedSet":
        """Applies all names at once, so that two tokens can swap. `moose` refers to the new names."""
        pairs = [(_find(self.tokens, token), name) for text in typed for token, name in _pairs(text)]
        if token := _repeated([token for token, _ in pairs]):
            raise BadInput("set_token_twice", token=quoted(token))
        names = dict(pairs)
        if name := _repeated([names.get(token, token) for token in self.tokens.ids]):
            raise BadInput("set_name_twice", name=quoted(name))
        tokens = self.tokens.renamed(names)
        return SavedSet(self.path, tokens if moose is None else replace(tokens, moose=_find(tokens, moose)))

    def lines(self) -> list[str]:
        tokens = self.tokens
        head = f"{self.path}: {len(tokens.ids)} tokens, {tokens.side} side up; the Moose is {tokens.moose}."
        return [head, *textwrap.wrap(", ".join(tokens.ids), LINE_WIDTH, break_on_hyphens=False)]

    def as_json(self) -> dict[str, object]:
        tokens = self.tokens
        return {"file": str(self.path), "side": tokens.side, "moose": tokens.moose, "tokens": tokens.ids}

    def picture(self, suffix: str) -> bytes:
        return annotated.encoded(annotated.contact_sheet(self.tokens), suffix)


def learn_set(photo: Path, path: Path, options: Options) -> tuple[SavedSet, list[str]]:
    """Learns and saves a set. Returns it with warnings about the photo."""
    advice = check_photo(photo, options).advice
    if advice.table is None:
        raise BadInput("photo_without_set", photo=photo)
    learnt = SavedSet(path, advice.table.token_set)
    learnt.save()
    return learnt, [note.text for note in advice.notes if note.kind != "no_deck"]


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    """Parses one TOKEN=NAME, or several parted by commas, semicolons or line breaks."""
    for pair in [part for part in re.split("[,;\r\n]", text) if part.strip()] or [text]:
        token, _, name = map(_tidy, pair.partition("="))
        if not token or not name or "=" in name:
            raise BadInput("set_bad_pair", pair=quoted(pair.strip()))
        if len(name) > LONGEST_NAME or not is_name(name):
            raise BadInput("set_bad_name", name=quoted(name), most=LONGEST_NAME)
        yield token, name


def _find(tokens: TokenSet, typed: str) -> str:
    for token in tokens.ids:
        if token.casefold() == _tidy(typed).casefold():
            return token
    raise BadInput("set_no_token", typed=quoted(typed))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def _repeated(names: list[str]) -> str | None:
    counts = Counter(name.casefold() for name in names)
    return next((name for name in names if counts[name.casefold()] > 1), None)
