"""Reading a roster as people type it. Every line is enrolled, or skipped for a stated reason."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from referee.errors import BadInput
from referee.tournament import roster_columns
from referee.tournament import roster_words as words
from referee.tournament.names import LARGEST_ROSTER, checked_name, name_key
from referee.tournament.roster_columns import LETTERS, Column, NameList
from referee.tournament.roster_files import (
    DELIMITERS,
    LARGEST_ROSTER_BYTES,
    NO_DELIMITER,
    Row,
    decode,
    is_workbook,
    sheets,
    text_rows,
)
from referee.tournament.wording import listed

# A title, a date and some empty rows may stand above the header, but not a page of them.
HEADER_WITHIN_ROWS = 20
LONGEST_TITLE_ROWS = 3
# A gap under the first line marks it as a title only if this many lines follow without one.
UNBROKEN_ROWS = 3
MOST_ROWS = 4 * LARGEST_ROSTER

Reason = Literal["title", "heading", "total", "remark", "no_name", "bad_name", "repeat", "sheet", "known"]

_LIST_MARK = re.compile(
    r"(?:[№#]\s*)?\d{1,4}\s*(?:[.)]+|[:–—-]\s)\s*(?=\D|$)|[№#]\s*\d{1,4}\s+|[-*–—]\s+|•\s*"
)
_BARE_NUMBER = re.compile(r"(\d{1,4})\s+(?=\D)")
_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|iv|мол|ст|молодший|старший)\.?", re.IGNORECASE)


@dataclass(frozen=True)
class RosterLine:
    number: int
    text: str  # as it stands in the file
    name: str  # what would be enrolled
    skipped: Reason | None = None


@dataclass(frozen=True)
class Roster:
    lines: Sequence[RosterLine] = ()
    columns: Sequence[Column] = ()

    @property
    def is_unclear(self) -> bool:
        return not self.lines and bool(self.columns)


@dataclass(frozen=True)
class _Sheet:
    titles: Sequence[Row]
    header: Row | None
    body: Sequence[Row]
    others: Sequence[str] = ()  # the workbook's sheets that are not read


def read_roster(path: Path, choice: str = "") -> Sequence[RosterLine]:
    try:
        with path.open("rb") as file:
            return roster_lines(file.read(LARGEST_ROSTER_BYTES + 1), choice)
    except OSError as error:
        raise BadInput("roster_unreadable", path=path, cause=error.strerror) from None


def roster_lines(data: bytes, choice: str = "") -> Sequence[RosterLine]:
    """Refuses a roster whose columns are unclear."""
    if (roster := parse_roster(data, choice)).is_unclear:
        raise BadInput(
            "no_roster_column", columns=listed([f"{c.letters} ({c.sample})" for c in roster.columns])
        )
    return roster.lines


def parse_roster(data: bytes, choice: str = "") -> Roster:
    """`choice` names the columns to read. Without it, a roster whose columns are unclear has no lines."""
    sheet = _of_workbook(data) if is_workbook(data) else _of_text(decode(data))
    header, body = sheet.header, sheet.body
    table = [header, *body] if header else body
    if unclosed := [row.line for row in (*sheet.titles, *table) if row.has_open_quote]:
        raise BadInput("no_roster_quote", line=unclosed[0])
    offered = roster_columns.headed_lists(header) if header else []
    offered += [(at,) for at in _text_columns(body) if not any(at in each for each in offered)]
    if choice and table:
        lists = roster_columns.chosen_lists(choice, header, max(len(row.cells) for row in table))
    elif header:
        lists = roster_columns.evident_lists(header, body)
    else:
        lists = [] if len(offered) > 1 else offered or [(0,)]
    lines = _lines(sheet, lists) if lists else []
    if sum(line.skipped is None for line in lines) > LARGEST_ROSTER:
        raise BadInput("no_roster_size", most=LARGEST_ROSTER)
    columns = list(roster_columns.choices(offered, lists, table))
    return Roster(with_repeats_marked([_checked(line) for line in lines]), columns)


def with_repeats_marked(lines: Sequence[RosterLine]) -> list[RosterLine]:
    seen, marked = set(), []
    for line in lines:
        is_repeat = line.skipped is None and name_key(line.name) in seen
        marked.append(replace(line, skipped="repeat") if is_repeat else line)
        if line.skipped is None:
            seen.add(name_key(line.name))
    return marked


def names_in(lines: Sequence[RosterLine]) -> list[str]:
    """Where nobody can tick lines, a repeated name is refused: it may be two different people."""
    alike = defaultdict(list)
    for line in lines:
        if line.skipped in (None, "repeat", "bad_name"):
            alike[name_key(checked_name(line.name))].append(line)
    repeated = [
        f"{same[0].name} ({listed([line.number for line in same])})" for same in alike.values() if same[1:]
    ]
    if repeated:
        raise BadInput("no_roster_duplicates", names=listed(repeated))
    if not alike:
        raise BadInput("no_roster_names")
    return [same[0].name for same in alike.values()]


def _checked(line: RosterLine) -> RosterLine:
    try:
        return line if line.skipped else replace(line, name=checked_name(line.name))
    except BadInput:
        return replace(line, skipped="bad_name")


def _of_workbook(data: bytes) -> _Sheet:
    """The first sheet with a heading for names is read, or else the first of all."""
    book = sheets(data)
    chosen = next((name for name, rows in book.items() if _with_header([rows])), next(iter(book), ""))
    if len(rows := book.pop(chosen, [])) > MOST_ROWS:
        raise BadInput("no_roster_size", most=LARGEST_ROSTER)
    return replace(_with_header([rows]) or _without_a_header(rows), others=list(book))


def _of_text(text: str) -> _Sheet:
    if len(re.findall(r"^.*\w", text, re.MULTILINE)) > MOST_ROWS:
        raise BadInput("no_roster_size", most=LARGEST_ROSTER)
    splits = {
        each: text_rows(text, each) for each in (NO_DELIMITER, *DELIMITERS) if each in text + NO_DELIMITER
    }
    if sheet := _with_header(list(splits.values())):
        return sheet
    delimiter = max(splits, key=lambda each: sum(len(row.cells) > 1 for row in splits[each]))
    if delimiter == "," and _commas_are_in_names(splits[","], splits[NO_DELIMITER]):
        delimiter = NO_DELIMITER
    return _without_a_header(splits[delimiter])


def _without_a_header(rows: Sequence[Row]) -> _Sheet:
    if len(rows) == 1:
        rows = [replace(rows[0], cells=[cell], after_gap=False) for cell in _with_suffixes(rows[0].filled)]
    titles = _title_rows(rows)
    return _Sheet(rows[:titles], None, rows[titles:])


def _commas_are_in_names(split: Sequence[Row], whole: Sequence[Row]) -> bool:
    """A program writes a comma in every row, and no space after it. People write `Lee, Ann`."""
    if len(split) == 1 or len(_text_columns(split)) < 2:
        return False
    commas = [row.cells[0] for row in whole if "," in row.cells[0].rstrip(",")]
    return 2 * len(commas) <= len(whole) or all(", " in text for text in commas)


def _with_header(splits: Sequence[Sequence[Row]]) -> _Sheet | None:
    """A title such as "Players" can pass for a header, so the widest and most definite one wins."""
    found = []
    for rows in splits:
        for at, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
            is_definite = any(words.says_name(cell, len(row.filled) > 1) for cell in row.cells)
            if roster_columns.headed_lists(row) and _may_be_header(rows, at, is_definite):
                below = rows[at + 1 :]
                fits = len(row.cells) == 1 or 2 * sum(len(other.cells) > 1 for other in below) >= len(below)
                found.append(
                    ((fits, len(row.filled), is_definite, len(row.cells)), _Sheet(rows[:at], row, below))
                )
    return max(found, key=lambda each: each[0])[1] if found else None


def _may_be_header(rows: Sequence[Row], at: int, is_definite: bool) -> bool:
    """A line with names above it is no header, even if it says `Player`."""
    row, above = rows[at], [other for other in rows[:at] if not _reason(" ".join(other.filled))]
    if len(row.filled) > 1:
        return is_definite or all(len(other.filled) < len(row.filled) for other in above)
    if not above or (len(above) == 1 and (is_definite or row.after_gap)):
        return True
    has_title = any(words.names_an_event(" ".join(other.filled)) for other in above)
    is_set_off = row.after_gap and is_definite
    return (has_title or is_set_off) and len(above) <= LONGEST_TITLE_ROWS


def _lines(sheet: _Sheet, lists: Sequence[NameList]) -> list[RosterLine]:
    if len(lists) * len(sheet.body) > MOST_ROWS:
        raise BadInput("no_roster_size", most=LARGEST_ROSTER)
    lines = [_line(row, lists[0], "title") for row in sheet.titles]
    lines += [_line(sheet.header, lists[0], "heading")] if sheet.header else []
    for columns in lists:
        own = []
        for row in sheet.body:
            if (part := roster_columns.own_part(row, columns, lists)).filled:
                is_heading = sheet.header is not None and row.cells == sheet.header.cells
                own.append(_line(part, columns, "heading" if is_heading else None))
        lines += _without_numbers(own)
    return lines + [RosterLine(0, name, "", "sheet") for name in sheet.others]


def _with_suffixes(cells: Sequence[str]) -> list[str]:
    names: list[str] = []
    for cell in cells:
        names.append(f"{names.pop()}, {cell}" if names and _SUFFIX.fullmatch(cell) else cell)
    return names


def _text_columns(rows: Sequence[Row]) -> list[int]:
    listing = (row for row in rows if not _reason(" ".join(row.filled)))
    cells = (each for row in listing for each in enumerate(row.cells[: len(LETTERS)]))
    return sorted({at for at, cell in cells if not words.is_figures(cell)})


def _title_rows(rows: Sequence[Row]) -> int:
    """How many rows at the top are a title, in a list that has no header."""
    texts = [" ".join(row.filled) for row in rows]
    numbered = [bool(_LIST_MARK.match(text) or _BARE_NUMBER.match(text)) for text in texts]
    for count in range(1, min(LONGEST_TITLE_ROWS + 1, len(rows))):
        if numbered[count - 1]:
            break
        if (
            texts[count].lstrip("№# ").startswith("1")
            and len(numbered[count:]) > 1
            and all(numbered[count : count + 2])
        ):
            return count
        if rows[count].after_gap:
            is_unbroken = len(rows) - count >= UNBROKEN_ROWS and not any(
                r.after_gap for r in rows[count + 1 :]
            )
            is_named = any(words.names_an_event(text) or words.is_caption(text) for text in texts[:count])
            stands_apart = (" " in texts[0] and is_unbroken) or _is_unlike(texts[0], texts[count:])
            return count if is_named or (count == 1 and stands_apart) else 0
    # With nothing to set it off, only the one line that names an event in several words is a title.
    return int(len(texts) > 2 and not numbered[0] and _only_first_names_an_event(texts))


def _only_first_names_an_event(texts: Sequence[str]) -> bool:
    return " " in texts[0] and words.names_an_event(texts[0]) and not words.names_an_event(texts[1])


def _is_unlike(text: str, names: Sequence[str]) -> bool:
    """Whether a line is one word above full names, or a phrase with a lower-case word, unlike the names."""
    if " " not in text:
        return len(names) >= UNBROKEN_ROWS and all(" " in name for name in names)
    is_longer = all(len(name.split()) < len(text.split()) for name in names)
    return _has_lower_case_word(text) and (is_longer or not any(map(_has_lower_case_word, names)))


def _has_lower_case_word(text: str) -> bool:
    return any(word.islower() for word in text.split())


def _line(row: Row, columns: Sequence[int], skipped: Reason | None) -> RosterLine:
    text, name = "; ".join(row.filled), row.text(columns).rstrip(";, ")
    if skipped is None:
        skipped = _reason(name) if name else _reason(" ".join(row.filled)) or "no_name"
    if skipped is None and words.is_total(row.filled[0]):
        skipped = "total"
    return RosterLine(row.line, text, name or (text if len(row.filled) == 1 else ""), skipped)


def _reason(text: str) -> Reason | None:
    if words.is_comment(text):
        return "remark"
    if words.is_total(text):
        return "total"
    if words.is_caption(text):
        return "title"
    return "no_name" if words.is_date_or_contact(text) else None


def _without_numbers(lines: Sequence[RosterLine]) -> Iterator[RosterLine]:
    """`3 Юрій Бондар` loses its number. `50 Cent` keeps it, unless the list is numbered."""
    names = [line.name for line in lines if not line.skipped]
    is_numbered = sum(name[0].isdigit() and not name.isdigit() for name in names) > 1
    place = 0
    for line in lines:
        if line.skipped:
            yield line
            continue
        name, place = line.name, place + 1
        if mark := _LIST_MARK.match(name):
            name = name[mark.end() :]
        elif (bare := _BARE_NUMBER.match(name)) and (
            is_numbered or int(bare[1]) == place or name.count(" ") > 1
        ):
            name = name[bare.end() :]
        is_heading = words.says_name(name) and not name.endswith("?")
        yield replace(line, name=name, skipped="heading" if is_heading else None if name else "no_name")
