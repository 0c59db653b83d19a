"""One line of a record, to and from JSON."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, get_args

import msgspec

from referee.errors import BadInput, quoted
from referee.record.events import RECORD_FORMAT, Event, Game

LONGEST_LINE_BYTES = 1_000_000
# The format's own lines nest three deep; the rest is room for other programs' keys.
DEEPEST_NESTING = 32

_TYPES: dict[object, type[Game | Event]] = {t.__struct_config__.tag: t for t in (Game, *get_args(Event))}
_STRING = re.compile(rb'"(?:[^"\\]++|\\.?)*+(?:"|$)', re.DOTALL)
_PLAIN_WORDS = {
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "an object",
    "`str | null`": "text",
    "`null`": "null",
    "Invalid enum value": "it cannot be",
    "Expected": "expected",
    "Object missing required field": "it lacks the key",
    "`": '"',
}


class BadLine(BadInput):
    """The message is the cause alone: whoever catches it knows the file and the line."""


class NewerFormat(BadLine):
    """The record is from a newer version, so editing the line would not help."""


def encode(line: Game | Event) -> bytes:
    return msgspec.json.format(msgspec.json.encode(line), indent=0) + b"\n"


def decode(text: bytes) -> Game | Event | None:
    """None for a type of line that this version does not know."""
    if len(text) > LONGEST_LINE_BYTES:
        raise BadLine("line_too_long", most=LONGEST_LINE_BYTES)
    if max(_depths(text), default=0) > DEEPEST_NESTING:
        raise BadLine("line_too_deep", most=DEEPEST_NESTING)
    try:
        return from_fields(msgspec.json.decode(text.decode()))
    except UnicodeDecodeError:
        raise BadLine("line_not_utf8") from None
    except msgspec.DecodeError as error:
        raise BadLine("line_not_json", cause=_json_problem(text, error)) from None


def from_fields(fields: Any) -> Game | Event | None:
    fields = _tidied(fields) if isinstance(fields, Mapping) else {}
    if not isinstance(fields.get("type"), str) or not fields["type"]:
        raise BadLine("line_without_type")
    if fields["type"] == "game":
        _check_format(fields.get("format"))
    if fields["type"] not in _TYPES:
        return None
    try:
        return msgspec.convert(fields, _TYPES[fields["type"]])
    except msgspec.ValidationError as error:
        raise BadLine("line_malformed", cause=_plainly(str(error))) from None


def is_cut_off(text: bytes) -> bool:
    """Whether this is the start of a line. A power cut may leave zeros in place of the rest."""
    start = text.rstrip(b"\0")
    if not start:
        return True
    if len(start) > LONGEST_LINE_BYTES or not start.startswith(b"{"):
        return False
    depths = _depths(start)
    return max(depths) <= DEEPEST_NESTING and (min(depths) > 0 or start != text)


def _tidied(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Data frame libraries write null for a key left out, and 1.0 for 1. A null player means nobody."""
    # A key that is spelt exactly outranks another program's key that only looks like it.
    spelt = {_word(key): value for key, value in fields.items()} | dict(fields)
    tidy = {key: value for key, value in spelt.items() if value is not None or key == "player"}
    for key in ("type", "hand"):
        if isinstance(tidy.get(key), str):
            tidy[key] = _word(tidy[key])
    for key in ("format", "round", "correction", "target"):
        if isinstance(tidy.get(key), float) and tidy[key].is_integer():
            tidy[key] = int(tidy[key])
    return tidy


def _word(text: str) -> str:
    """Normalises a type or key, so that a misspelt one such as "False start" is not skipped as unknown."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def _check_format(number: object) -> None:
    if isinstance(number, int | float) and number > RECORD_FORMAT:
        raise NewerFormat("line_format_newer", number=quoted(number, 10), format=RECORD_FORMAT)
    if number != RECORD_FORMAT:
        raise BadLine("line_without_format", format=RECORD_FORMAT)


def _depths(text: bytes) -> list[int]:
    brackets = re.sub(rb"[^\[\]{}]+", b"", _STRING.sub(b"", text))
    return list(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets))


def _json_problem(text: bytes, error: Exception) -> str:
    if re.search(rb"\b(NaN|Infinity)\b", _STRING.sub(b"", text)):
        return "NaN and Infinity are not numbers"
    if "“".encode() in text or "„".encode() in text:
        return "it has curly quotes"
    return str(error).removeprefix("JSON is malformed: ").lower()


def _plainly(message: str) -> str:
    cause, _, path = message.rpartition(" - at `$.") if " - at `$." in message else (message, "", "")
    for term, words in _PLAIN_WORDS.items():
        cause = cause.replace(term, words)
    cause = cause.partition(" - at ")[0][:100]
    return f"{quoted(path.rstrip('`'))} is wrong: {cause}" if path else cause
