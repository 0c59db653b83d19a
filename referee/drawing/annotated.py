"""The annotated pictures of `moose check`, `moose match` and `moose set`."""

import io
import math
import textwrap
from contextlib import suppress

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from referee.drawing.layer import DARK, PLAYER_COLOURS, TEXT_COLOUR, font
from vision.kinds import Array, Image, Point
from vision.table import Advice, Piece, Shared, TokenSet
from vision.table.scene import shrunk

GOOD_COLOUR, FAULT_COLOUR, MOOSE_COLOUR, CARD_OUTLINE_COLOUR = "#3ddc84", "#ff4d4d", "#ffc247", "#6cc4ff"
CHECK_PX, MATCH_PX = 1600, 900  # a photo's longer side, as it is drawn
TEXT_PX = 22
LETTER_PX = 0.62 * TEXT_PX  # the font's usual width
LABEL_PX = 11, 22
SHEET_COLUMNS, CELL_PX, THUMBNAIL_PX, NAME_PX = 9, 156, 132, 17
LARGEST_TOKEN_JPEG_PX = 1000


def encoded(picture: Pillow.Image, suffix: str) -> bytes:
    picture.save(data := io.BytesIO(), "PNG" if suffix.lower() == ".png" else "JPEG", quality=88)
    return data.getvalue()


def checked(image: Image, advice: Advice, lines: list[str]) -> Pillow.Image:
    """Every piece outlined and labelled, faults in red, and the advice underneath."""
    photo, scale = _fitted(image, CHECK_PX)
    rows = [row for line in lines for row in textwrap.wrap(line, int(CHECK_PX / LETTER_PX) - 3)]
    sheet = Pillow.new("RGB", (CHECK_PX, photo.height + round(TEXT_PX * (1.4 * len(rows) + 1))), DARK)
    sheet.paste(photo)
    draw = ImageDraw.Draw(sheet)
    faulty = {token for note in advice.notes if note.blocking for token in note.tokens}
    for card in advice.table.cards if advice.table else ():
        _outline(draw, card, scale, CARD_OUTLINE_COLOUR, "card")
    for token, piece in advice.tokens.items():
        colour = FAULT_COLOUR if token in faulty else MOOSE_COLOUR if token == advice.moose else GOOD_COLOUR
        _outline(draw, piece, scale, colour, token)
    for note in advice.notes:
        for x, y in note.places:
            _ring(draw, (x * scale, y * scale), 1.5 * TEXT_PX, FAULT_COLOUR)
    for number, row in enumerate(rows):
        colour = TEXT_COLOUR if number else GOOD_COLOUR if advice.ready else FAULT_COLOUR
        draw.text((TEXT_PX, photo.height + TEXT_PX * (0.6 + 1.4 * number)), row, colour, font(TEXT_PX))
    return sheet


def matched(images: tuple[Image, Image], shared: list[Shared]) -> Pillow.Image:
    """Side by side, with a numbered line for each shared picture."""
    (left, left_scale), (right, right_scale) = (_fitted(image, MATCH_PX) for image in images)
    offset = left.width + TEXT_PX
    sheet = Pillow.new("RGB", (offset + right.width, max(left.height, right.height)), DARK)
    sheet.paste(left)
    sheet.paste(right, (offset, 0))
    draw = ImageDraw.Draw(sheet)
    for number, each in enumerate(shared):
        colour = PLAYER_COLOURS[number % len(PLAYER_COLOURS)]
        a = each.a[0] * left_scale, each.a[1] * left_scale
        b = each.b[0] * right_scale + offset, each.b[1] * right_scale
        draw.line([a, b], DARK, 5)
        draw.line([a, b], colour, 3)
        for x, y in (a, b):
            _ring(draw, (x, y), TEXT_PX, colour)
            _label(draw, (x, y + 1.6 * TEXT_PX), str(number + 1), colour, TEXT_PX)
    return sheet


def contact_sheet(tokens: TokenSet) -> Pillow.Image:
    """Each token as it was seen, over its name. The Moose is framed."""
    count, row_px, margin = len(tokens.ids), CELL_PX + 2 * NAME_PX, (CELL_PX - THUMBNAIL_PX) // 2
    size = CELL_PX * min(count, SHEET_COLUMNS), row_px * math.ceil(count / SHEET_COLUMNS)
    draw = ImageDraw.Draw(sheet := Pillow.new("RGB", size, DARK))
    for number, token in enumerate(tokens.ids):
        x, y = number % SHEET_COLUMNS * CELL_PX + margin, number // SHEET_COLUMNS * row_px + margin
        sheet.paste(_thumbnail(tokens.jpegs[token]), (x, y))
        if token == tokens.moose:
            draw.rectangle(
                (x - 4, y - 4, x + THUMBNAIL_PX + 3, y + THUMBNAIL_PX + 3), outline=MOOSE_COLOUR, width=4
            )
        name = textwrap.fill(token, 13, max_lines=2, placeholder="…")
        colour = MOOSE_COLOUR if token == tokens.moose else TEXT_COLOUR
        draw.text(
            (x + THUMBNAIL_PX / 2, y + THUMBNAIL_PX + 5), name, colour, font(NAME_PX), "ma", 0, "center"
        )
    return sheet


def _thumbnail(jpeg: bytes) -> Pillow.Image:
    """A set plays without these, so a damaged one is only left blank."""
    with suppress(OSError, ValueError, Pillow.DecompressionBombError):
        photo = Pillow.open(io.BytesIO(jpeg), formats=["JPEG"])
        if max(photo.size) <= LARGEST_TOKEN_JPEG_PX:
            return photo.resize((THUMBNAIL_PX, THUMBNAIL_PX), Pillow.Resampling.LANCZOS)
    return Pillow.new("RGB", (THUMBNAIL_PX, THUMBNAIL_PX), "grey")


def _fitted(image: Image, side_px: int) -> tuple[Pillow.Image, float]:
    scale = side_px / max(image.shape[:2])
    return Pillow.fromarray(shrunk(image, scale)[..., ::-1]), scale


def _outline(draw: ImageDraw.ImageDraw, piece: Piece, scale: float, colour: str, label: str) -> None:
    points: Array = np.concatenate([piece.outline, piece.outline[:2]]) * scale
    draw.line(points.ravel().tolist(), colour, 3, joint="curve")
    text_px = int(np.clip(0.42 * piece.radius_px * scale, *LABEL_PX))
    _label(draw, (piece.centre[0] * scale, float(points[:, 1].max()) + 0.3 * text_px), label, colour, text_px)


def _ring(draw: ImageDraw.ImageDraw, centre: Point, radius_px: float, colour: str) -> None:
    draw.circle(centre, radius_px + 1, outline=DARK, width=6)
    draw.circle(centre, radius_px, outline=colour, width=4)


def _label(draw: ImageDraw.ImageDraw, centre: Point, text: str, colour: str, size_px: int) -> None:
    draw.text(centre, text, colour, font(size_px), "mm", stroke_width=2, stroke_fill=DARK)
