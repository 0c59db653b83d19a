"""Players' and tokens' names, as people type them."""

import re
import unicodedata

from referee.errors import BadInput, quoted
from referee.record.events import LONGEST_NAME

# Controls, lone surrogates and line breaks. Format characters pass: emoji and Persian need them.
UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}


def clean_name(text: str) -> str:
    """One spelling for a name, whichever keyboard it came from."""
    name = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())
    if not name:
        raise BadInput("name_empty")
    if len(name) > LONGEST_NAME:
        raise BadInput("name_too_long", name=quoted(name), most=LONGEST_NAME)
    if name != printable(name):
        raise BadInput("name_unprintable", name=quoted(name))
    return name


def is_unnamed(token: str) -> bool:
    """Whether this is only the number that a token got as it was learnt, which means nothing to people."""
    return re.fullmatch(r"t\d+", token) is not None


def before_number(name: str) -> str:
    """What parts a name from its score. With a space alone, "Player 1 3" would read as 13."""
    return ": " if name[-1:].isdigit() else " "


def printable(text: str) -> str:
    """Text that a terminal shows and does not obey."""
    return "".join("?" if unicodedata.category(c) in UNPRINTABLE else c for c in text)
