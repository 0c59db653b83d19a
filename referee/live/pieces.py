"""A spoken sentence in pieces, each of which a family can record: a name, or one of a few phrases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from referee.languages import Language, Words
from referee.tournament.names import name_key

# What follows `short_` in words.toml, the most often heard first. Each has its words on one side of {name}.
PHRASES = (
    *("first", "next", "fine_1", "fine_2", "steal", "close", "won", "moose", "doubt", "no_press"),
    *("ahead", "likelier", "nobody", "void", "screen", "called", "camera_lost"),
)
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")


@dataclass(frozen=True)
class Piece:
    text: str
    clip: str | None = None  # the name of its recording, if it can have one
    chime: int | str | None = None  # stands in where there is neither a recording nor a voice


def name_piece(name: str, number: int | None = None) -> Piece:
    """A name's recording serves both languages, and any case of its letters."""
    return Piece(name, f"name-{sha256(name_key(name).encode()).hexdigest()[:16]}", number)


def phrase_piece(words: Words, language: Language, key: str, chime: str | None = None) -> Piece:
    text = re.sub(r"^\W+|\W+$", "", words.say(language, f"short_{key}", name=""))
    return Piece(text[:1].upper() + text[1:], f"{language}-{key}", chime)


def in_pieces(
    words: Words, language: Language, key: str, names: Sequence[Piece] = (), chime: str | None = None
) -> tuple[Piece, ...]:
    """The names and the phrase, in the language's own order."""
    phrase = phrase_piece(words, language, key, chime)
    names_lead = str(words.phrases[f"short_{key}"][language]).startswith("{name}")
    return (*names, phrase) if names_lead else (phrase, *names)
