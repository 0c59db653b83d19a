"""Reading a roster: CSV as spreadsheets save it, or a plain list of names."""

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.errors import BadInput
from referee.tournament.names import LARGEST_ROSTER, checked_name, name_key, tidy
from referee.tournament.wording import Refusal, listed

# Room for the largest roster with many columns beside the names.
LARGEST_FILE_BYTES = 4 * 1024 * 1024
# A title, a date and some empty rows may stand above the header, but not a page of them.
HEADER_WITHIN_ROWS = 20
DELIMITERS = ";\t,|"
NO_DELIMITER = "\x1f"  # in a file of one column, commas belong to the names

# Headings in English, Ukrainian and Russian, as `_heading` leaves them. Earlier ones are preferred.
WHOLE_NAME = (
    *("full name", "fullname", "player name", "playername", "participant name", "your name"),
    *("піб", "п і б", "повне ім'я", "ім'я гравця", "ім'я учасника", "прізвище та ім'я", "ім'я та прізвище"),
    *("прізвище ім'я", "прізвище і ім'я", "ім'я і прізвище", "фио", "ф и о"),
)
NAME = ("name", "names", "first name", "firstname", "given name", "ім'я", "імя", "імена", "имя")
SURNAME = ("last name", "lastname", "surname", "family name", "прізвище", "фамилия")
PERSON = (
    *("player", "players", "participant", "participants", "nickname"),
    *("гравець", "гравці", "учасник", "учасники", "игрок", "игроки", "участник", "участники"),
)

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_EXCEL_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[;,\t]*$', re.IGNORECASE)
_COMMENT = re.compile(r"# .*|```\w*|[-–—=_*]+")  # also the rules and fences of a pasted list
_LIST_MARK = re.compile(r"^(?:\d+[.)]|[-*•–])\s+")
_NOT_A_NAME = re.compile(r"[\d\W]*|\S+@\S+\.\S+")  # numbers, dates, telephones, e-mail addresses
_TOTAL = re.compile(r"(?:total|разом|усього|всього|итого|всего)\b[\s:=\d]*(?:players)?", re.IGNORECASE)
_MIXED_SCRIPTS = re.compile("[a-z][а-яёєії]|[а-яёєії][a-z]", re.IGNORECASE)
_CYRILLIC_WORD = re.compile("[а-яёєіїґ]{3}", re.IGNORECASE)


@dataclass(frozen=True)
class _Row:
    line: int
    cells: Sequence[str]

    def text(self, columns: Sequence[int]) -> str:
        return " ".join(self.cells[at] for at in columns if at < len(self.cells)).strip()


def read_roster(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            return parse_roster(file.read(LARGEST_FILE_BYTES + 1))
    except OSError as error:
        raise BadInput(f"Cannot read the roster {path}: {error.strerror}. Name a CSV or text file.") from None


def parse_roster(data: bytes) -> list[str]:
    """The names in the file's order. A repeated name is refused: it may be two different people."""
    text = _decode(data)
    try:
        rows = _under_a_header(text) or _without_a_header(text)
    except csv.Error:
        raise Refusal("roster_text") from None
    rows = [(line, _LIST_MARK.sub("", name).rstrip(";, ")) for line, name in rows]
    rows = [(line, name) for line, name in rows if name and not _TOTAL.fullmatch(name)]
    if not rows:
        raise Refusal("roster_names")
    if len(rows) > LARGEST_ROSTER:
        raise Refusal("roster_size", most=LARGEST_ROSTER)
    _refuse_duplicates(rows)
    return [checked_name(name) for _, name in rows]


def _decode(data: bytes) -> str:
    if len(data) > LARGEST_FILE_BYTES:
        raise Refusal("roster_bytes", most=LARGEST_FILE_BYTES // 1024**2)
    if data.startswith(_WORKBOOK_MARKS):
        raise Refusal("roster_workbook")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = _from_windows(data)
    if "\0" in text or "\ufffd" in text:
        raise Refusal("roster_text")
    return re.sub(r"\r+\n?", "\n", text).rstrip("\x1a")


def _from_windows(data: bytes) -> str:
    """Western accents read as Windows-1251 give Cyrillic letters in the middle of Latin words."""
    cyrillic = data.decode("cp1251", errors="replace")
    if _CYRILLIC_WORD.search(cyrillic) or not _MIXED_SCRIPTS.search(cyrillic):
        return cyrillic
    return data.decode("cp1252", errors="replace")


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for raw in reader:
        cells = [tidy(cell) for cell in raw]
        is_remark = _is_comment(cells) or _EXCEL_DELIMITER_LINE.match(delimiter.join(cells))
        if any(cells) and not is_remark:
            if reader.line_num - line > 1 and raw[-1].endswith("\n"):
                raise Refusal("roster_quote", line=line)
            rows.append(_Row(line, cells))
        line = reader.line_num + 1
    return rows


def _is_comment(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) == 1 and _COMMENT.fullmatch(cells[0]) is not None


def _heading(cell: str) -> str:
    return " ".join(re.sub(r"\(.*\)|[^\w']|_", " ", name_key(cell)).split())


def _name_columns(row: _Row) -> list[int]:
    headings = [_heading(cell) for cell in row.cells]

    def column(choices: Sequence[str]) -> list[int]:
        return [headings.index(choice) for choice in choices if choice in headings][:1]

    return column(WHOLE_NAME) or column(NAME) + column(SURNAME) or column(PERSON)


def _under_a_header(text: str) -> list[tuple[int, str]]:
    """A title such as "Players" can pass for a header, so the widest and most definite one wins."""
    headers = []
    for delimiter in (NO_DELIMITER, *DELIMITERS):
        rows = _rows(text, delimiter)
        for at, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
            if columns := _name_columns(row):
                is_definite = _heading(row.text(columns)) not in PERSON
                headers.append(((sum(map(bool, row.cells)), is_definite, len(row.cells)), at, rows))
    if not headers:
        return []
    _, at, rows = max(headers, key=lambda header: header[0])
    body = [
        row for row in rows[at + 1 :] if row.cells != rows[at].cells and not _TOTAL.fullmatch(row.cells[0])
    ]
    if not body:
        raise Refusal("roster_names")
    columns = _name_columns(rows[at])
    return [(row.line, row.text(columns)) for row in body]


def _without_a_header(text: str) -> list[tuple[int, str]]:
    rows = _rows(text, max(DELIMITERS, key=lambda delimiter: _rows_split(text, delimiter)))
    if len(rows) == 1:
        return [(rows[0].line, cell) for cell in rows[0].cells]
    rows = [row for row in rows if not row.cells[0].endswith(":")]
    columns = {at for row in rows for at, cell in enumerate(row.cells) if not _NOT_A_NAME.fullmatch(cell)}
    if len(columns) > 1:
        raise Refusal("roster_column")
    return [(row.line, row.text(list(columns) or [0])) for row in rows]


def _rows_split(text: str, delimiter: str) -> int:
    return sum(len(row.cells) > 1 for row in _rows(text, delimiter))


def _refuse_duplicates(rows: Sequence[tuple[int, str]]) -> None:
    alike = defaultdict(list)
    for line, name in rows:
        alike[name_key(name)].append((line, name))
    repeated = [f"{same[0][1]} ({listed([line for line, _ in same])})" for same in alike.values() if same[1:]]
    if repeated:
        raise Refusal("roster_duplicates", names=listed(repeated))
