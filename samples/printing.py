"""The print-and-play PDF: a how-to, the tokens and a deck, as vector drawings."""

from collections.abc import Iterable
from io import BytesIO

from reportlab.lib.colors import Color
from reportlab.lib.units import mm
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from . import art, pictures
from .cards import printed_deck
from .kinds import MOOSE, TOKEN_MM, Colour, Side
from .pictures import Stroke
from .rulings import WINNING_TOKENS
from .sheets import PAPERS, Paper, PrintedPage, pages

__all__ = ["PAPERS", "Paper", "print_and_play"]

_TITLE = "Moose Referee: print and play"
_HOW_TO = {
    "Make the set": (
        "Print at actual size, on both sides, flipping on the long edge. Use stiff, matt card: glossy "
        "paper throws glare at the camera. Try one sheet first, and hold it up to the light to see that "
        "the marks of the two sides meet.",
        "Cut straight across from mark to mark. The corners may be rounded off. You get "
        f"{len(pictures.names())} tokens, {TOKEN_MM:g} mm wide, and {len(printed_deck())} cards.",
    ),
    "Play": (
        "Spread the tokens out, colours up and not touching, around the Moose. Shuffle the cards and stack "
        "them with their dark sides up.",
        "Take turns to lead, clockwise. While the others keep their hands at the table's edge, the leader "
        "lifts the top card by its far edge and lays it face up beside the deck.",
        "Now race to put your index, middle and ring fingers on a token that the card shows: one token for "
        "each hand, and no changing your mind. Whoever was first lays the token in front of them, from "
        "where it can be stolen on a later card.",
        "When the card shows the Moose, all must press it, and all but the first give one token back. "
        "Pressing it at any other time costs two. The Moose itself stays where it is.",
        f"{WINNING_TOKENS} tokens win. For a harder game, use the dark side of the tokens, cards or both.",
    ),
    "Let the referee watch": (
        "Fix a camera above the table, so that it sees all tokens and everyone's hands. Run “moose live”, "
        "or record the game and run “moose judge game.mp4”.",
    ),
}
_MARGIN_MM = 22.0
_TEXT_MM = 3.8
_BLEED_MM = 1.5  # the dark side's tint runs past the cut, for printers that miss a little
_MARK_MM = (2.0, 6.0)  # from and to, outside the grid
_CROSS_MM = 1.2
_PRINT_COLOUR: Colour = (43, 34, 38)
_ROUND_LINE_ENDS = 1  # PDF's number for round line ends and joins


def print_and_play(paper: Paper) -> bytes:
    size = PAPERS[paper]
    pdf = BytesIO()
    canvas = Canvas(pdf, pagesize=(size.real * mm, size.imag * mm), invariant=True)
    canvas.setTitle(_TITLE)
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.setViewerPreference("Duplex", "DuplexFlipLongEdge")
    pen = _Pen(canvas, size)
    _how_to(pen)
    _index(pen)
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
        self._canvas.setFont("Helvetica", _TEXT_MM * mm)
        self._canvas.drawCentredString(*self._points(centre_mm), text)

    def paragraph(
        self, text: str, top_mm: float, font: str = "Helvetica", size_mm: float = _TEXT_MM
    ) -> float:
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


def _how_to(pen: _Pen) -> None:
    _picture(pen, MOOSE, "colour", complex(pen.size_mm.real - _MARGIN_MM - 16, 34), 19)
    top_mm = pen.paragraph(_TITLE, 26, "Helvetica-Bold", 8) + 8
    for heading, paragraphs in _HOW_TO.items():
        top_mm = pen.paragraph(heading, top_mm + 5, "Helvetica-Bold", 5)
        for text in paragraphs:
            top_mm = pen.paragraph(text, top_mm)
    pen.turn_page()


def _index(pen: _Pen) -> None:
    top_mm = pen.paragraph("The pictures and their names", 14, "Helvetica-Bold", 5)
    step = complex((pen.size_mm.real - 2 * _MARGIN_MM) / 5, (pen.size_mm.imag - top_mm - _MARGIN_MM) / 9)
    for number, name in enumerate(pictures.names()):
        row, column = divmod(number, 5)
        centre = complex(_MARGIN_MM + (column + 0.5) * step.real, top_mm + (row + 0.5) * step.imag)
        _picture(pen, name, "colour", centre - 7, 7.5)
        _picture(pen, name, "dark", centre + 8, 6)
        pen.label(name, centre + 12j)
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
