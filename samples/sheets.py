"""Where each piece lies on the pages of the print-and-play set, and the way back from pages to pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from . import pictures
from .cards import printed_deck
from .kinds import CARD_MM, TOKEN_MM, Image, Side

Paper = Literal["a4", "letter"]
Face = str | tuple[str, ...]  # a token's name, or a card's objects

PAPERS: dict[Paper, complex] = {"a4": 210 + 297j, "letter": 215.9 + 279.4j}  # in millimetres
LEADING_PAGES = 2  # one whole sheet, so that every colour side is a front

# A card's dark side shows other objects than its colour side, or the deck would give the next card away.
_BACK_OFFSET = 6


@dataclass(frozen=True)
class PrintedPage:
    side: Side
    cell_mm: float
    columns: int
    rows: int
    corner_mm: complex  # of the grid, from the page's top left
    faces: dict[Face, complex]  # with their centres


def pages(paper: Paper) -> list[PrintedPage]:
    """Fronts and backs by turns, for paper that is turned over its long edge."""
    names, deck = pictures.names(), printed_deck()
    backs = deck[_BACK_OFFSET:] + deck[:_BACK_OFFSET]
    return [*_sheets(paper, names, names, TOKEN_MM, (4, 5)), *_sheets(paper, deck, backs, CARD_MM, (2, 3))]


def _sheets(
    paper: Paper, fronts: Sequence[Face], backs: Sequence[Face], cell_mm: float, grid: tuple[int, int]
) -> Iterator[PrintedPage]:
    columns, rows = grid
    corner = (PAPERS[paper] - complex(columns, rows) * cell_mm) / 2
    cells = [corner + complex(x + 0.5, y + 0.5) * cell_mm for y in range(rows) for x in range(columns)]
    behind = [PAPERS[paper].real - cell.conjugate() for cell in cells]
    for first in range(0, len(fronts), len(cells)):
        yield PrintedPage("colour", cell_mm, *grid, corner, dict(zip(fronts[first:], cells, strict=False)))
        yield PrintedPage("dark", cell_mm, *grid, corner, dict(zip(backs[first:], behind, strict=False)))


class PrintedArt:
    """The pieces, cut from pictures of all the PDF's pages. `Look(art=...)` lays them on the table."""

    def __init__(self, scans: Sequence[Image], paper: Paper) -> None:
        self._pieces = {
            (face, page.side): _cut(scan, centre, page.cell_mm, scan.shape[1] / PAPERS[paper].real)
            for page, scan in zip(pages(paper), scans[LEADING_PAGES:], strict=True)
            for face, centre in page.faces.items()
        }

    def token(self, name: str, side: Side) -> Image:
        return self._pieces[name, side]

    def card(self, objects: tuple[str, ...], side: Side) -> Image:
        return self._pieces[objects, side]


def _cut(scan: Image, centre_mm: complex, cell_mm: float, px_per_mm: float) -> Image:
    corner, side = (centre_mm - cell_mm * (0.5 + 0.5j)) * px_per_mm, round(cell_mm * px_per_mm)
    return scan[round(corner.imag) :, round(corner.real) :][:side, :side].copy()
