"""Translates "Player 1" in a rendered page, wherever people read it and nowhere that scripts do."""

import re
from collections.abc import Iterable

from referee.languages import Language
from referee.seats import default_number, shown_name

# Templates escape what they insert, so each < opens a tag and each " ends an attribute.
TAGS_AND_TEXT = re.compile(r"<(script|style)\b.*?</\1>|<[^>]*>|[^<]+", re.DOTALL)
READ_ATTRIBUTES = re.compile(r'\s(?:aria-label|title|alt|placeholder)="[^"]*"')


def with_shown_names(html: str, players: Iterable[str], language: Language) -> str:
    numbered = [name for name in players if default_number(name) and shown_name(name, language) != name]
    if not numbered:
        return html
    names = re.compile(rf"\b(?:{'|'.join(numbered)})\b")

    def translated(text: re.Match[str]) -> str:
        return names.sub(lambda name: shown_name(name[0], language), text[0])

    def in_piece(piece: re.Match[str]) -> str:
        if piece[1]:
            return piece[0]
        return READ_ATTRIBUTES.sub(translated, piece[0]) if piece[0].startswith("<") else translated(piece)

    return TAGS_AND_TEXT.sub(in_piece, html)
