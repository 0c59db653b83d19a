"""Measures what spoils a picture of a table: darkness, blur, glare, and tokens badly laid."""

from itertools import combinations

import cv2
import numpy as np

from vision.kinds import Image, Point
from vision.table.evidence import BLACK_LEVEL
from vision.table.paper import paper_mask
from vision.table.pieces import Piece, disc, outer_contours, painted
from vision.table.scene import shrunk

MEASURED_TOKEN_PX = 60  # pictures are measured with tokens no larger than this
CLIPPED_LEVEL = 246
MIN_RIM = 0.9  # of a scrap's rim is paper
BORDER_SLACK = 1.6  # in the paper's colour, since the border is darker than the middle
TOUCHING_GAP = 0.06  # in token widths; an outline is about this exact


class Measures:
    def __init__(self, image: Image, token_px: float) -> None:
        self._scale = min(1.0, MEASURED_TOKEN_PX / token_px)
        self._bgr = shrunk(image, self._scale)
        self._grey = cv2.cvtColor(self._bgr, cv2.COLOR_BGR2GRAY)
        self._token_px = token_px * self._scale

    def white_level(self) -> float:
        """Of the brightest things in view, which are usually the tokens' paper."""
        return float(np.percentile(self._grey, 99))

    def has_edges(self) -> bool:
        """A bare table is not out of focus."""
        darkest, brightest = np.percentile(self._grey, (1, 99))
        return bool(brightest - darkest > 0.3 * (brightest + BLACK_LEVEL))

    def blur(self) -> float:
        """The width (sigma) of the boldest edges across their most blurred direction, in token widths."""
        soft = cv2.GaussianBlur(self._grey.astype(np.float32), (0, 0), 0.7)
        span = cv2.morphologyEx(
            soft, cv2.MORPH_GRADIENT, np.ones((int(self._token_px / 3) | 1,) * 2, np.uint8)
        )
        bold = span >= np.percentile(span, 95)
        across, down = (cv2.Sobel(soft, -1, *order, scale=1 / 8)[bold] for order in ((1, 0), (0, 1)))
        slopes = (np.abs(across * np.cos(turn) + down * np.sin(turn)) for turn in np.arange(4) * np.pi / 4)
        steepest = min(np.percentile(slope / (span[bold] + 1), 99) for slope in slopes)
        sigma_px = 1 / (np.sqrt(2 * np.pi) * max(steepest, 1e-3))
        # Sobel and the smoothing above blur a perfect edge by about a pixel.
        return float(np.sqrt(max(0, sigma_px**2 - 1)) / self._token_px)

    def glare(self, pieces: list[Piece], paper_level: float) -> list[Point]:
        """Burnt-out spots. White paper may burn out harmlessly, but not the table between the pieces."""
        burnt = (self._bgr.min(axis=2) >= CLIPPED_LEVEL).view(np.uint8)
        if paper_level >= CLIPPED_LEVEL - 12:
            for piece in pieces:
                burnt &= 1 - self._covered_by(piece)
        spots = outer_contours(cv2.morphologyEx(burnt, cv2.MORPH_OPEN, disc(0.07 * self._token_px)))
        return [self._place(spot) for spot in spots if cv2.contourArea(spot) > 0.12 * self._token_px**2]

    def cut_off(self, paper: tuple[float, ...]) -> list[Point]:
        """Token-sized scraps of paper, with ink, at the picture's border."""
        field = np.full(self._bgr.shape, paper, np.float32)
        table = np.median(self._bgr[::8, ::8], axis=(0, 1))
        from_paper, from_table = (
            np.abs(self._bgr - np.array(c, np.float32)).sum(axis=2) for c in (paper, table)
        )
        mask = paper_mask(self._bgr, field, BORDER_SLACK) & (from_paper < from_table)
        scraps = [cv2.convexHull(contour) for contour in outer_contours(mask) if self._at_border(contour)]
        sized = (hull for hull in scraps if 0.12 < cv2.contourArea(hull) / self._token_px**2 < 1.1)
        rimmed = (hull for hull in sized if self._rim_share(hull, mask) > MIN_RIM)
        return [self._place(hull) for hull in rimmed if self._ink_share(hull, paper) > 0.08]

    def _rim_share(self, hull: Image, paper: Image) -> float:
        """Paper runs all round a token, except at the border. A pale hand has gaps between its fingers."""
        inside = painted(hull[:, 0], paper.shape)
        rim = cv2.erode(inside, disc(1)) > cv2.erode(inside, disc(2))
        return float(paper[rim].sum() / max(rim.sum(), 1))

    def _ink_share(self, hull: Image, paper: tuple[float, ...]) -> float:
        inside = cv2.erode(painted(hull[:, 0], self._grey.shape), disc(0.05 * self._token_px))
        gaps = np.abs(self._bgr[inside > 0] - np.array(paper)).max(axis=1) / (max(paper) + BLACK_LEVEL)
        return float((gaps > 0.3).sum() / max(len(gaps), 1))

    def _at_border(self, contour: Image) -> bool:
        left, top, width, height = cv2.boundingRect(contour)
        return min(left, top, self._grey.shape[1] - left - width, len(self._grey) - top - height) == 0

    def _covered_by(self, piece: Piece) -> Image:
        return painted(((piece.outline - piece.centre) * 1.2 + piece.centre) * self._scale, self._grey.shape)

    def _place(self, contour: Image) -> Point:
        x, y = contour.reshape(-1, 2).mean(axis=0) / self._scale
        return float(x), float(y)


def touching(tokens: dict[str, Piece], token_px: float) -> list[tuple[str, str]]:
    return [
        (one, other)
        for (one, first), (other, second) in combinations(tokens.items(), 2)
        if np.hypot(*np.subtract(first.centre, second.centre)) < 1.6 * token_px
        and max(second.depth_px(point) for point in first.outline) > -TOUCHING_GAP * token_px
    ]
