"""A record from a file, however an editor saved it or a crash left it."""

import codecs
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from referee.errors import BadInput
from referee.record.checking import LineChecker
from referee.record.events import Event, Game, NameToken, NewToken, Record, Rename
from referee.record.lines import BadLine, NewerFormat, decode, encode, from_fields, is_cut_off
from referee.record.names import clean_name

# A long game is about 1,000 lines and 500 kB.
LARGEST_RECORD_BYTES = 32_000_000
MOST_LINES = 100_000


def read_record(path: Path) -> Record:
    return parse_record(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise BadInput("record_is_folder", path=path)
        _check_size(path.stat().st_size, str(path))
        with path.open("rb") as file:
            return file.read(LARGEST_RECORD_BYTES + 1)
    except OSError as error:
        raise BadInput("record_unreadable", path=path, cause=error.strerror) from None


def parse_record(data: bytes, name: str = "the record") -> Record:
    _check_size(len(data), name)
    whole, fragment = split_cut_off(data)
    text = _as_utf8(whole)
    if max(text.count(b"\n"), text.count(b"\r")) > MOST_LINES:
        raise BadInput("record_many_lines", name=name, most=MOST_LINES)
    lines = text.splitlines()
    record = _parse_lines(lines, name)
    if not fragment:
        return record
    warning = f"Line {len(lines) + 1} was only half written, and is left out."
    return replace(record, warnings=(*record.warnings, warning))


def parse_event(fields: Mapping[str, object]) -> Event:
    """One line that a page or a program sent."""
    try:
        event = from_fields(fields)
        if event is None or isinstance(event, Game):
            raise BadLine("line_not_addable")
    except BadLine as error:
        raise _refused(error) from None
    if isinstance(event, NameToken) and not event.name.strip():
        return replace(event, name="")
    if isinstance(event, Rename | NameToken):
        return replace(event, name=clean_name(event.name))
    return event


def extended(record: Record, *events: Event) -> Record:
    """The record with more lines, held to the same checks as a file's."""
    checker = LineChecker(record.game)
    try:
        for event in record.events:
            checker.admit(event)
        for event in events:
            decode(encode(event))
            checker.admit_new(event)
    except BadLine as error:
        raise _refused(error) from None
    return replace(record, game=_with_new_tokens(record.game, events), events=(*record.events, *events))


def _with_new_tokens(game: Game, events: Iterable[Event]) -> Game:
    new = {
        line.token: line for line in events if isinstance(line, NewToken) and line.token not in game.tokens
    }
    return replace(
        game,
        tokens=(*game.tokens, *new),
        positions=game.positions | {token: line.place for token, line in new.items() if line.place},
        colours=game.colours | {token: line.colour for token, line in new.items() if line.colour},
    )


def encoding_of(data: bytes) -> str:
    """The codec for what follows any byte order mark. Windows' tools save UTF-16."""
    return json.detect_encoding(data.lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16))


def split_cut_off(data: bytes) -> tuple[bytes, bytes]:
    """The whole lines, and what there is of a last line whose writing was cut off."""
    encoding = encoding_of(data)
    text = _as_utf8(data)
    start = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
    last = text[start:].strip()
    # Half a UTF-16 character has become the replacement character.
    if not start or not last or not is_cut_off(last.removesuffix("\ufffd".encode())):
        return data, b""
    length = start if encoding == "utf-8" else len(text[:start].decode().encode(encoding))
    return data[:length], last


def _as_utf8(data: bytes) -> bytes:
    encoding = encoding_of(data)
    return data if encoding == "utf-8" else data.decode(encoding, errors="replace").encode()


def _parse_lines(lines: list[bytes], name: str) -> Record:
    reader = _Reader()
    for number, line in enumerate(lines, 1):
        try:
            # Old Windows tools end a file with Ctrl-Z.
            reader.take(number, line.removeprefix(codecs.BOM_UTF8).strip(b" \t\x1a"))
        except BadLine as error:
            if isinstance(error, NewerFormat):
                raise BadInput("line_newer", name=name, number=number, why=error) from None
            raise BadInput(
                "line_bad" if reader.game else "first_line_bad", name=name, number=number, why=error
            ) from None
    if reader.game is None:
        raise BadInput("not_a_record", name=name)
    return Record(_with_new_tokens(reader.game, reader.events), tuple(reader.events), reader.warnings())


class _Reader:
    def __init__(self) -> None:
        self.game: Game | None = None
        self.events: list[Event] = []
        self._checker: LineChecker | None = None
        self._unknown: list[int] = []

    def take(self, number: int, text: bytes) -> None:
        if not text:
            return
        line = decode(text)
        if self._checker is None:
            if not isinstance(line, Game):
                raise BadLine("line_not_game")
            self.game, self._checker = line, LineChecker(line)
        elif isinstance(line, Game):
            raise BadLine("line_second_game")
        elif line is None:
            self._unknown.append(number)
        else:
            self._checker.admit(line)
            self.events.append(line)

    def warnings(self) -> tuple[str, ...]:
        if not self._unknown:
            return ()
        more = f", and {len(self._unknown) - 1} more," if len(self._unknown) > 1 else ""
        return (f"Line {self._unknown[0]}{more} is of an unknown type, and is passed over.",)


def _check_size(size_bytes: int, name: str) -> None:
    if size_bytes > LARGEST_RECORD_BYTES:
        raise BadInput("record_too_large", name=name, most=LARGEST_RECORD_BYTES // 10**6)


def _refused(error: BadLine) -> BadInput:
    return BadInput("cannot_add", why=error)
