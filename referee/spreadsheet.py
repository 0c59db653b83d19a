"""CSV that a spreadsheet opens rightly, and in which people's text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

# A spreadsheet takes a cell that starts with one of these for a formula, in any width of script.
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]], semicolons: bool = False) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles Cyrillic.

    Where decimals are written with a comma, Excel splits columns only at semicolons.
    """
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if semicolons else ",")
    writer.writerows([columns] if columns else [])
    writer.writerows([_cell(row[column], semicolons) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object, decimal_comma: bool) -> object:
    if isinstance(value, float) and decimal_comma:
        return str(value).replace(".", ",")
    if isinstance(value, str):
        return _as_text(value, "," if decimal_comma else ";")
    return int(value) if isinstance(value, bool) else value


def _as_text(text: str, other_delimiter: str) -> str:
    """Excel may split at the other delimiter, by its regional settings, so each piece is guarded."""
    pieces = text.split(other_delimiter)
    guarded = (f"'{piece}" if piece.lstrip(' "').startswith(FORMULA_STARTS) else piece for piece in pieces)
    return other_delimiter.join(guarded)
