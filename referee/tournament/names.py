"""Players' names as people type them: one spelling is kept, and any near spelling finds it."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from referee.errors import BadInput, quoted
from referee.record.events import LONGEST_NAME, MOST_PLAYERS
from referee.record.names import clean_name

# Ten times the largest tournament that the seating is built for.
LARGEST_ROSTER = 5000
HIGHEST_SCORE = 45  # a full set of tokens; a tournament must not import vision, which defines that
LONGEST_SCORE_LINE = MOST_PLAYERS * (LONGEST_NAME + 10)

# Pasted from chats and web pages: zero-width spaces, soft hyphens, byte-order and direction marks.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_APOSTROPHES = str.maketrans("’ʼ‘`´", "'''''")
_UKRAINIAN_PLACES = str.maketrans({"ґ": "гѰ", "є": "еѰ", "і": "иѰ", "ї": "иѱ", "й": "иѲ", "'": ""})
# A name may hold commas, colons and equals signs, so a score ends only where a separator follows it.
_SCORE = re.compile(r"(?P<name>.+?)\s*[=:]\s*(?P<tokens>[-+]?\d+(?:\.\d+)?)(?:\s*[,;][\s,;]*|\s+|$)")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def checked_name(text: str) -> str:
    try:
        return clean_name(tidy(text))
    except BadInput:
        raise BadInput("no_name", name=quoted(text), most=LONGEST_NAME) from None


def name_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing or the kind of apostrophe."""
    return tidy(text).casefold().translate(_APOSTROPHES)


def alphabetical_key(name: str) -> str:
    """Accents are passed over, and the Ukrainian letters that Unicode puts after я go in their places."""
    letters = unicodedata.normalize("NFD", name_key(name).translate(_UKRAINIAN_PLACES))
    return "".join(c for c in letters if not unicodedata.combining(c))


def identify(typed: Iterable[str], roster: Iterable[str]) -> list[str]:
    """The roster's spelling of each typed name."""
    known = dict.fromkeys(roster)
    names = [text if text in known else _spelt_otherwise(text, known) for text in typed]
    for at, name in enumerate(names):
        if name in names[:at]:
            raise BadInput("no_twice", name=name)
    return names


def _spelt_otherwise(text: str, roster: Iterable[str]) -> str:
    known = {name_key(name): name for name in roster}
    if name := known.get(name_key(text)):
        return name
    if near := difflib.get_close_matches(name_key(text)[:LONGEST_NAME], known, n=1):
        raise BadInput("no_such_player_but", name=quoted(text), near=known[near[0]])
    raise BadInput("no_such_player", name=quoted(text))


def parse_scores(text: str) -> list[tuple[str, int]]:
    """`Ann=7,Bob=3`, also with semicolons, colons, spaces or a line for each player."""
    if len(text) > LONGEST_SCORE_LINE:
        raise BadInput("no_scores", text=quoted(text))
    rest = tidy(text).strip(",; ")
    scores: list[tuple[str, int]] = []
    while rest or not scores:
        if not (found := _SCORE.match(rest)):
            raise BadInput("no_scores", text=quoted(rest))
        scores.append((found["name"], _parse_tokens(found["name"], found["tokens"])))
        rest = rest[found.end() :]
    return scores


def parse_columns(names: Iterable[str], tokens: Iterable[str]) -> list[tuple[str, int]]:
    """The scores as a form sends them."""
    return [(name, _parse_tokens(name, text)) for name, text in zip(names, tokens, strict=False)]


def _parse_tokens(name: str, text: str) -> int:
    found = re.fullmatch(r"\+?(\d{1,4})(?:\.0+)?", text.strip())
    if not found or int(found[1]) > HIGHEST_SCORE:
        raise BadInput("no_score", name=quoted(name), text=quoted(text), most=HIGHEST_SCORE)
    return int(found[1])


def split_names(text: str) -> tuple[str, ...]:
    """Names that hold commas can be parted by semicolons."""
    return tuple(filter(None, map(tidy, text.split(";" if ";" in text else ","))))
