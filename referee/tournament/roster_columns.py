"""Which columns of a roster hold the players' names. Where its headings leave a doubt, the organiser says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase
from textwrap import shorten

from referee.errors import BadInput, quoted
from referee.record.names import printable
from referee.tournament import roster_words as words
from referee.tournament.names import name_key
from referee.tournament.roster_files import Row

# The columns of one list of names: a single one, or the first name's and the surname's.
NameList = tuple[int, ...]

LETTERS = ["".join(each) for count in (1, 2) for each in product(ascii_uppercase, repeat=count)]
SAMPLE_ROWS = 3
SAMPLE_LETTERS = 70


@dataclass(frozen=True)
class Column:
    """What the organiser can choose to read the names from."""

    letters: str
    sample: str  # its heading and first cells
    is_read: bool


def choices(offered: Sequence[NameList], read: Sequence[NameList], rows: Sequence[Row]) -> Iterator[Column]:
    for each in sorted(offered):
        cells = printable(", ".join(filter(None, (row.text(each) for row in rows[:SAMPLE_ROWS]))))
        sample = shorten(cells, SAMPLE_LETTERS, placeholder="…")
        yield Column("+".join(LETTERS[at] for at in each), sample, each in read)


def headed_lists(header: Row) -> list[NameList]:
    """All that could be the players' names, by the headings."""
    found = defaultdict(list)
    for at, cell in enumerate(header.cells[: len(LETTERS)]):
        found[words.heading_of(cell, among_columns=len(header.filled) > 1)].append(at)
    firsts, lasts = found["first"], found["last"]
    pairs = list(zip(firsts, lasts, strict=True)) if len(firsts) == len(lasts) else []
    singles = found["whole"] + found["person"] + ([] if pairs else firsts + lasts)
    return sorted([*pairs, *((at,) for at in singles)]) or [(at,) for at in found["nickname"]]


def evident_lists(header: Row, body: Sequence[Row]) -> list[NameList]:
    """The only list, or several that stand side by side under the same heading. Empty if it is unclear."""
    headed, lists = headed_lists(header), list[NameList]()
    for each in sorted(headed, key=lambda each: -sum(len(row.text(each)) for row in body)):
        has_text = not all(words.is_figures(row.text(each)) for row in body)
        if has_text and not any(_is_part_of(each, fuller, body) for fuller in lists):
            lists.append(each)
    if len({name_key(header.text(each)) for each in lists}) > 1:
        return []
    return sorted(lists) or headed[:1]


def chosen_lists(choice: str, header: Row | None, width: int) -> list[NameList]:
    """`B,D` is two lists and `B+C` one. A column may also be given by its number or its heading."""
    known = {name_key(cell): at for at, cell in enumerate(header.cells if header else ()) if cell}
    for at, letter in enumerate(LETTERS[:width]):
        known |= {name_key(letter): at, str(at + 1): at}
    try:
        return sorted({tuple(known[name_key(c)] for c in each.split("+")) for each in choice.split(",")})
    except KeyError as error:
        raise BadInput("no_such_column", column=quoted(error.args[0]), last=LETTERS[:width][-1]) from None


def own_part(row: Row, columns: NameList, lists: Sequence[NameList]) -> Row:
    """The row without the cells of the lists to the left and right. A list's numbers stand before it."""
    start = max((max(other) + 1 for other in lists if other < columns), default=0)
    end = len(row.cells) if columns == lists[-1] else max(columns)
    cells = [cell if start <= at < end or at in columns else "" for at, cell in enumerate(row.cells)]
    return Row(row.line, cells, row.after_gap)


def _is_part_of(part: NameList, whole: NameList, body: Sequence[Row]) -> bool:
    return all(set(row.text(part).split()) <= set(row.text(whole).split()) for row in body)
