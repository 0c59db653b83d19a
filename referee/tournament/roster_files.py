"""A roster's file as rows of cells: text in any usual encoding, or a workbook."""

import codecs
import csv
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.errors import BadInput
from referee.tournament.names import tidy

# Room for the largest roster with many columns beside the names.
LARGEST_ROSTER_BYTES = 4 * 1024 * 1024
LARGEST_UNPACKED_BYTES = 64 * 1024 * 1024
# A sheet is loaded as a full rectangle, so one stray cell in its far corner would take gigabytes.
MOST_CELLS = 2_000_000
DELIMITERS = ";\t,|"
NO_DELIMITER = "\x1f"  # in a file of one column, commas belong to the names

_ZIP_MARK, _OLD_EXCEL_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
_MIXED_SCRIPTS = re.compile("[a-z][а-яёєії]|[а-яёєії][a-z]", re.IGNORECASE)
_CYRILLIC_WORD = re.compile("[а-яёєіїґ]{3}", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """A row that is not empty."""

    line: int
    cells: Sequence[str]
    after_gap: bool  # an empty row stands above it
    has_open_quote: bool = False  # so the lines below it have been read into one of its cells

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def text(self, columns: Sequence[int]) -> str:
        return " ".join(self.cells[at] for at in columns if at < len(self.cells)).strip()


def is_workbook(data: bytes) -> bool:
    if len(data) > LARGEST_ROSTER_BYTES:
        raise BadInput("no_roster_bytes", most=LARGEST_ROSTER_BYTES // 1024**2)
    return data.startswith((_ZIP_MARK, _OLD_EXCEL_MARK))


def decode(data: bytes) -> str:
    """Not by a general detector of encodings: a short list of names is too little text for its statistics."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = _from_windows(data)
    if "\0" in text or "\ufffd" in text:
        raise BadInput("no_roster_text")
    return re.sub(r"\r+\n?", "\n", text).rstrip("\x1a")


def text_rows(text: str, delimiter: str) -> list[Row]:
    lines = io.StringIO(text + "\n\n").readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    numbered, unclosed, start = [], set(), 0
    try:
        for raw in reader:
            if _has_open_quote(lines[start : reader.line_num], delimiter):
                unclosed.add(start + 1)
            numbered.append((start + 1, raw))
            start = reader.line_num
    except csv.Error:
        raise BadInput("no_roster_text") from None
    return [replace(row, has_open_quote=row.line in unclosed) for row in _rows(numbered)]


def _has_open_quote(lines: Sequence[str], delimiter: str) -> bool:
    """A cell may span lines if it is closed properly, and unless each line could be a row by itself."""
    if len(lines) == 1:
        return False
    try:
        (cells,) = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    except csv.Error:
        return True
    return all(line.count(delimiter) == len(cells) - 1 for line in lines if line.strip())


def sheets(data: bytes) -> dict[str, list[Row]]:
    """The sheets that hold anything, by name; hidden ones last."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(_ZIP_MARK):
            _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = {}
        for sheet in sorted(book.sheets_metadata, key=lambda one: one.visible != SheetVisibleEnum.Visible):
            if sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                found[sheet.name] = _rows([(at, list(map(_shown, row))) for at, row in enumerate(cells, 1)])
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, RuntimeError, ValueError, EOFError):
        raise BadInput("no_roster_workbook") from None
    return {name: rows for name, rows in found.items() if rows}


def _rows(numbered: Sequence[tuple[int, Sequence[str]]]) -> list[Row]:
    rows, after_gap = [], False
    for line, raw in numbered:
        cells = [tidy(cell) for cell in raw]
        if any(cells):
            rows.append(Row(line, cells, after_gap))
        after_gap = not any(cells)
    return rows


def _shown(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _check_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED_BYTES:
            raise BadInput("no_roster_sheet")
        for name in archive.namelist():
            cells = _FILLED_CELL.findall(archive.read(name)) if "worksheets/" in name else []
            height = max((int(row) for _, row in cells), default=0)
            width = max((_column_number(letters) for letters, _ in cells), default=0)
            if height * width > MOST_CELLS:
                raise BadInput("no_roster_sheet")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**power) for power, letter in enumerate(reversed(letters)))


def _from_windows(data: bytes) -> str:
    """Western accents read as Windows-1251 give Cyrillic letters in the middle of Latin words."""
    cyrillic = data.decode("cp1251", errors="replace")
    if _CYRILLIC_WORD.search(cyrillic) or not _MIXED_SCRIPTS.search(cyrillic):
        return cyrillic
    return data.decode("cp1252", errors="replace")
