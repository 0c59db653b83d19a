"""The print-and-play PDF: a how-to, the tokens and a deck, as vector drawings."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import resources
from io import BytesIO
from pathlib import Path

from reportlab.lib.colors import Color
from reportlab.lib.units import mm
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from . import art, pictures
from .cards import printed_deck
from .kinds import MOOSE, TOKEN_MM, Colour, Side
from .pictures import Stroke
from .rulings import WINNING_TOKENS
from .sheets import PAPERS, Paper, PrintedPage, pages

__all__ = ["PAPERS", "Paper", "print_and_play"]

_FONT = "DejaVuSans"  # PDF's own fonts have no Cyrillic
_BOLD_FONT = "DejaVuSans-Bold"
_MARGIN_MM = 22.0
_TEXT_MM = 3.6
_BLEED_MM = 1.5  # the dark side's tint runs past the cut, for printers that miss a little
_MARK_MM = (2.0, 6.0)  # from and to, outside the grid
_CROSS_MM = 1.2
_PRINT_COLOUR: Colour = (43, 34, 38)
_ROUND_LINE_ENDS = 1  # PDF's number for round line ends and joins


@dataclass(frozen=True)
class _Words:
    """One language's part of printed_words.toml."""

    title: str
    index: str
    how_to: dict[str, list[str]]
    names: dict[str, str] = field(default_factory=dict)


def print_and_play(paper: Paper, language: str = "en") -> bytes:
    words = _Words(
        **tomllib.loads(Path(__file__).with_name("printed_words.toml").read_text("utf-8"))[language]
    )
    for font in (_FONT, _BOLD_FONT):
        registerFont(TTFont(font, str(resources.files("matplotlib") / f"mpl-data/fonts/ttf/{font}.ttf")))
    size = PAPERS[paper]
    pdf = BytesIO()
    canvas = Canvas(pdf, pagesize=(size.real * mm, size.imag * mm), invariant=True, lang=language)
    canvas.setTitle(words.title)
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.setViewerPreference("Duplex", "DuplexFlipLongEdge")
    pen = _Pen(canvas, size)
    _how_to(pen, words)
    _index(pen, words)
    for page in pages(paper):
        _pieces(pen, page)
    canvas.save()
    return pdf.getvalue()


class _Pen:
    """Draws in millimetres from a page's top left."""

    def __init__(self, canvas: Canvas, size_mm: complex) -> None:
        self._canvas, self.size_mm = canvas, size_mm

    def draw(self, strokes: Iterable[Stroke]) -> None:
        canvas = self._canvas
        canvas.setLineCap(_ROUND_LINE_ENDS)
        canvas.setLineJoin(_ROUND_LINE_ENDS)
        for stroke in strokes:
            path = canvas.beginPath()
            for number, point in enumerate(stroke.points):
                (path.lineTo if number else path.moveTo)(*self._points(point))
            if stroke.filled:
                path.close()
            self._dip(stroke.colour, stroke.width)
            canvas.drawPath(path, stroke=int(stroke.width > 0), fill=int(stroke.filled))

    def line(self, start_mm: complex, end_mm: complex) -> None:
        self._dip(_PRINT_COLOUR, 0.15)
        self._canvas.line(*self._points(start_mm), *self._points(end_mm))

    def box(self, corner_mm: complex, size_mm: complex, colour: Colour) -> None:
        self._dip(colour, 0)
        self._canvas.rect(*self._points(corner_mm), size_mm.real * mm, -size_mm.imag * mm, stroke=0, fill=1)

    def label(self, text: str, centre_mm: complex) -> None:
        self._dip(_PRINT_COLOUR, 0)
        self._canvas.setFont(_FONT, _TEXT_MM * mm)
        self._canvas.drawCentredString(*self._points(centre_mm), text)

    def paragraph(self, text: str, top_mm: float, font: str = _FONT, size_mm: float = _TEXT_MM) -> float:
        """Returns where the next one starts."""
        self._dip(_PRINT_COLOUR, 0)
        self._canvas.setFont(font, size_mm * mm)
        for line in simpleSplit(text, font, size_mm * mm, (self.size_mm.real - 2 * _MARGIN_MM) * mm):
            top_mm += 1.4 * size_mm
            self._canvas.drawString(*self._points(complex(_MARGIN_MM, top_mm)), line)
        return top_mm + 2

    def turn_page(self) -> None:
        self._canvas.showPage()

    def _dip(self, colour: Colour, width_mm: float) -> None:
        blue, green, red = (part / 255 for part in colour)
        self._canvas.setFillColor(Color(red, green, blue))
        self._canvas.setStrokeColor(Color(red, green, blue))
        self._canvas.setLineWidth(width_mm * mm)

    def _points(self, place_mm: complex) -> tuple[float, float]:
        return round(float(place_mm.real) * mm, 2), round(float(self.size_mm.imag - place_mm.imag) * mm, 2)


def _picture(pen: _Pen, name: str, side: Side, centre_mm: complex, radius_mm: float) -> None:
    pen.draw(stroke.placed(centre_mm, radius_mm) for stroke in pictures.strokes(name, side))


def _how_to(pen: _Pen, words: _Words) -> None:
    _picture(pen, MOOSE, "colour", complex(pen.size_mm.real - _MARGIN_MM - 16, 34), 19)
    top_mm = pen.paragraph(words.title, 26, _BOLD_FONT, 6.2) + 10
    figures = {
        "tokens": len(pictures.names()),
        "token_mm": TOKEN_MM,
        "cards": len(printed_deck()),
        "winning": WINNING_TOKENS,
    }
    for heading, paragraphs in words.how_to.items():
        top_mm = pen.paragraph(heading, top_mm + 5, _BOLD_FONT, 5)
        for text in paragraphs:
            top_mm = pen.paragraph(text.format(**figures), top_mm)
    pen.turn_page()


def _index(pen: _Pen, words: _Words) -> None:
    top_mm = pen.paragraph(words.index, 14, _BOLD_FONT, 5)
    step = complex((pen.size_mm.real - 2 * _MARGIN_MM) / 5, (pen.size_mm.imag - top_mm - _MARGIN_MM) / 9)
    for number, name in enumerate(pictures.names()):
        row, column = divmod(number, 5)
        centre = complex(_MARGIN_MM + (column + 0.5) * step.real, top_mm + (row + 0.5) * step.imag)
        _picture(pen, name, "colour", centre - 7, 7.5)
        _picture(pen, name, "dark", centre + 8, 6)
        pen.label(words.names.get(name, name), centre + 12j)
    pen.turn_page()


def _pieces(pen: _Pen, page: PrintedPage) -> None:
    if page.side == "dark":
        tinted = (page.cell_mm + 2 * _BLEED_MM) * (1 + 1j)
        for centre in page.faces.values():
            pen.box(centre - tinted / 2, tinted, art.PAPER["dark"])
    for face, centre in page.faces.items():
        strokes = (
            art.token_strokes(face, page.side) if isinstance(face, str) else art.card_strokes(face, page.side)
        )
        pen.draw(stroke.placed(centre, 1) for stroke in strokes)
    _cut_marks(pen, page)
    pen.turn_page()


def _cut_marks(pen: _Pen, page: PrintedPage) -> None:
    """Around the grid and, very small, at the corners: lines would leave ink on the pieces."""
    near, far = _MARK_MM
    for along, cuts, across, depth in ((1, page.columns, 1j, page.rows), (1j, page.rows, 1, page.columns)):
        for cut in range(cuts + 1):
            start = page.corner_mm + along * cut * page.cell_mm
            end = start + across * depth * page.cell_mm
            pen.line(start - across * near, start - across * far)
            pen.line(end + across * near, end + across * far)
            for corner in (start + across * step * page.cell_mm for step in range(depth + 1)):
                pen.line(corner - across * _CROSS_MM, corner + across * _CROSS_MM)
