"""Finds exactly where a new card lies on a pile of its own colour.

Its outline holds all that has changed, holds no older picture and no bare table, and runs along an edge.
"""

import cv2
import numpy as np

from vision.kinds import Array, Mask
from vision.table import Piece, Table
from vision.table.pieces import OUTLINE_POINTS

CARD_STEP_DEG = 6
SIZE_STEP = 0.05  # between the sizes that are told apart, as a logarithm
EDGE_WORTH = 2.5  # a pixel of the outline on a clear edge, against a changed pixel within it


class CardShapes:
    """The outline that a card has at each place. Under a tilted camera it is smaller further away."""

    def __init__(self, table: Table, card: Piece, full_per_work: float) -> None:
        self._table, self._card, self._full_per_work = table, card, full_per_work
        self._shapes: dict[int, CardShape] = {}
        self.width_px = self.at(np.array(card.centre)).width_px

    def at(self, place: Array) -> "CardShape":
        size = self._table.size_at(place) / self._table.size_at(np.array(self._card.centre))
        steps = round(float(np.log(size)) / SIZE_STEP)
        if steps not in self._shapes:
            outline = self._card.outline * np.exp(steps * SIZE_STEP)
            self._shapes[steps] = CardShape(self._table, outline, self._full_per_work)
        return self._shapes[steps]


class CardShape:
    """The outline of one card at every angle that looks different, as masks at the work picture's scale."""

    def __init__(self, table: Table, outline: Array, full_per_work: float) -> None:
        """`outline` is that of any card, in full-size pixels."""
        outline = _symmetric(outline)
        flat = table.tilt.on_table(outline)
        self.width_px = float(np.sqrt(cv2.contourArea(outline.astype(np.float32))))
        self.reach_px = float(np.hypot(*outline.T).max())
        half = int(self.reach_px / full_per_work) + 3
        self._outlines: list[Array] = []
        self._insides: list[Array] = []
        self._spectra: Array = np.zeros((2, 0, 0, 0))  # of the kernels, made when first needed
        for degrees in range(0, 180, CARD_STEP_DEG):
            turned = flat @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2] @ table.tilt.squash.T
            inside = np.zeros((2 * half + 1,) * 2, np.uint8)
            cv2.fillPoly(inside, [((turned / full_per_work + half) * 8).astype(np.int32)], 1, shift=3)
            if not any((inside != other).sum() < 0.02 * inside.sum() for other in self._insides):
                self._outlines.append(turned)
                self._insides.append(inside)

    def fit(self, belongs: Array, edges: Array, near: Mask) -> tuple[Array, Array]:
        """The best centre, in pixels of the maps, and the outline about it, in full-size pixels.

        `belongs` is positive where the card should lie and negative where it cannot. `edges` is from 0 to 1.
        The centre lies within `near`.
        """
        # Only centres within `near` count, so only what an outline can reach from there is transformed.
        left, top, width, height = cv2.boundingRect(near)
        half = len(self._insides[0]) // 2
        side = cv2.getOptimalDFTSize(max(width, height) + 2 * half)
        if self._spectra.shape[2] < side:
            self._spectra = np.fft.rfft2(self._kernels(), (side, side)).conj()
        side = self._spectra.shape[2]
        maps = np.pad(np.array([belongs, edges]), ((0, 0), (half, half), (half, half)))
        seen = np.fft.rfft2(maps[:, top : top + side, left : left + side], (side, side))
        products = self._spectra[0] * seen[0] + self._spectra[1] * seen[1]
        scores = np.fft.irfft(np.fft.ifft(products, axis=1)[:, :height], side)[..., :width]
        scores = np.where(near[top : top + height, left : left + width], scores, -np.inf)
        best, y, x = np.unravel_index(scores.argmax(), scores.shape)
        return np.array([left + x, top + y], float), self._outlines[best]

    def _kernels(self) -> Array:
        """For `belongs` and for `edges`, by angle."""
        rims = [inside - cv2.erode(inside, np.ones((3, 3), np.uint8)) for inside in self._insides]
        return np.array([self._insides, EDGE_WORTH * np.array(rims)], np.float32)


def _symmetric(outline: Array) -> Array:
    """About its centre. A card is the same when turned half round, which mends a bitten corner."""
    spokes = outline - cv2.minAreaRect(outline.astype(np.float32))[0]
    hull = cv2.convexHull(np.vstack([spokes, -spokes]).astype(np.float32))[:, 0]
    along = np.concatenate([[0], np.cumsum(np.hypot(*(np.roll(hull, -1, axis=0) - hull).T))])
    steps = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    return np.column_stack([np.interp(steps, along[:-1], each, period=along[-1]) for each in hull.T])
