"""What the overlay video draws on its frames."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from referee.record.events import Place
from referee.record.names import before_number, printable
from referee.replay.hands import HandLabel

# The replay page's colours.
PLAYER_COLOURS = ("#ffc247", "#6cc4ff", "#ff8fb8", "#7fe0a3", "#c5a8ff", "#ff9d66", "#66e5e0", "#e4e08f")
TEXT_COLOUR, DARK, CHIP_COLOUR = "#f6f3e8", "#10140f", "#0e1a16d8"
LINES_TO_A_PICTURE = 36
LONGEST_SHOWN_NAME = 16
LONGEST_HAND_LABEL = 10


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont:
    """OpenCV's and Pillow's own fonts cannot be counted on for Cyrillic, nor can the system's."""
    package = find_spec("matplotlib")  # found without importing it, which takes a second
    assert package and package.origin
    with (Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf").open("rb") as file:
        return ImageFont.truetype(file, size_px)


class Layer:
    """A transparent picture to paste over frames. It is reused until what it shows changes."""

    def __init__(self, size_px: tuple[int, int], players: Sequence[str], text_px: int | None = None) -> None:
        self.image = Image.new("RGBA", size_px)
        self.text_px = text_px or max(11, min(size_px) // LINES_TO_A_PICTURE)
        self._draw = ImageDraw.Draw(self.image)
        self._colours = {player: PLAYER_COLOURS[n % len(PLAYER_COLOURS)] for n, player in enumerate(players)}

    def top_bar(self, title: str, chips: Mapping[str, str]) -> None:
        """A title, and a coloured chip for each player, wrapped onto more rows as needed."""
        gap = self.text_px / 2
        x, y = self._chip((gap, gap), title, TEXT_COLOUR, CHIP_COLOUR) + gap, gap
        for player, value in chips.items():
            name = player[:LONGEST_SHOWN_NAME]
            text = f"{name}{before_number(name)} {value}"
            if x + self._width(text) + 3 * gap > self.image.width:
                x, y = gap, y + 4 * gap
            x = self._chip((x, y), text, DARK, self._colours[player]) + gap

    def captions(self, sentences: Sequence[str]) -> None:
        lines = [line for sentence in sentences for line in self._wrapped(sentence)]
        for rows_up, line in enumerate(reversed(lines), 1):
            top = self.image.height - self.text_px * (0.4 + 1.7 * rows_up)
            self._chip((self.text_px / 2, top), line, TEXT_COLOUR, CHIP_COLOUR)

    def note(self, corner: Place, text: str) -> None:
        self._chip(corner, text, TEXT_COLOUR, CHIP_COLOUR)

    def hands(self, labels: Iterable[HandLabel], corner: Place, size_px: tuple[int, int]) -> None:
        """Names each hand in a picture of that size, whose top left is at `corner`."""

        def placed(share: Place) -> Place:
            return corner[0] + share[0] * size_px[0], corner[1] + share[1] * size_px[1]

        for label in labels:
            (x, y), colour = placed(label.centre), self._colours[label.player]
            name = label.player[:LONGEST_HAND_LABEL]
            self._draw.line([(x, y), placed(label.points_to)], colour, width=max(2, self.text_px // 7))
            width = self._width(name) + self.text_px
            left = min(max(x - width / 2, corner[0]), corner[0] + size_px[0] - width)
            self._chip((left, y - 0.8 * self.text_px), name, DARK, colour)

    def ring(self, centre: Place, radius_px: float) -> None:
        self._draw.circle(centre, radius_px + 1, outline=DARK, width=self.text_px // 5 + 2)
        self._draw.circle(centre, radius_px, outline=TEXT_COLOUR, width=self.text_px // 5)

    def badge(
        self, place: Place, centre: Place, radius_px: float, number: int, player: str, void: bool
    ) -> None:
        colour = self._colours[player]
        self._draw.line([place, centre], colour, width=max(2, round(radius_px / 6)))
        self._draw.circle(centre, radius_px, DARK if void else colour, colour if void else DARK, width=2)
        self._draw.text(
            centre, str(number), TEXT_COLOUR if void else DARK, font(max(8, round(radius_px * 1.2))), "mm"
        )

    def _chip(self, corner: Place, text: str, ink: str, ground: str) -> float:
        x, y = corner
        right, height = x + self._width(text) + self.text_px, self.text_px * 1.6
        self._draw.rounded_rectangle((x, y, right, y + height), self.text_px // 3, ground)
        self._draw.text(
            (x + self.text_px / 2, y + height / 2), printable(text), ink, font(self.text_px), "lm"
        )
        return right

    def _wrapped(self, sentence: str) -> list[str]:
        lines = [""]
        for word in sentence.split():
            if lines[-1] and self._width(f"{lines[-1]} {word}") > self.image.width - 2 * self.text_px:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return lines

    def _width(self, text: str) -> float:
        return font(self.text_px).getlength(printable(text))
