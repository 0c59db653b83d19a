"""How a card looks as it lies, to tell since when it has lain there and whether it still does."""

import math

import cv2
import numpy as np

from vision.kinds import Array
from vision.play.plate import DEEPEST_SHADOW, unexplained
from vision.play.views import History, View

FACE_PX = 40
PAPER_TINT, MIN_PAPER = 0.06, 0.45
# Shares of its ink that are as they were. Fingers are still on a card as it lands.
SAME_LOOK, SAME_CARD = 0.5, 0.92


class CardFace:
    def __init__(self, view: View, place: Array, radius_px: float, gain: Array) -> None:
        """`gain` brings the view's colours into the light of the first view."""
        self._gain = gain
        self._side, self._at_s = round(1.4 * radius_px), view.at_s
        self._face = self._cut(view, place)
        self._paper = np.median(self._face, axis=(0, 1)) + 1
        ink = cv2.cvtColor(np.abs(self._face - self._paper), cv2.COLOR_BGR2GRAY)
        inked, bold = np.percentile(ink, (80, 92))
        self._inked, self._limit = ink >= inked, 0.3 * bold

    def shows_in(self, view: View, place: Array) -> bool:
        """Wholly, so that two cards which share a picture are told apart."""
        return self._likeness(view, place) >= SAME_CARD

    def has_paper_in(self, view: View, place: Array, gain: Array) -> bool:
        """Whether most of that place has this card's paper, in any shade. Reading a card takes far longer."""
        face = self._cut(view, place) * gain / self._gain
        shade = face.sum(axis=2, keepdims=True) / self._paper.sum()
        alike = np.abs(face - shade * self._paper).max(axis=2) < PAPER_TINT * self._paper.max()
        return bool((alike & (shade[..., 0] > DEEPEST_SHADOW)).mean() > MIN_PAPER)

    def is_gone(self, view: View, place: Array) -> bool:
        return self._likeness(view, place) < SAME_LOOK

    def _likeness(self, view: View, place: Array) -> float:
        face = self._cut(view, place)
        return float((unexplained(face, self._face)[self._inked] < self._limit).mean())

    def shown_at_s(self, history: History, place: Array) -> float:
        """The first frame in which the card lay as it does now."""
        shown_at_s = self._at_s
        for view in history.between(-math.inf, self._at_s)[-2::-1]:
            if self.is_gone(view, place):
                break
            shown_at_s = view.at_s
        return shown_at_s

    def _cut(self, view: View, place: Array) -> Array:
        cut = cv2.getRectSubPix(view.image, (self._side, self._side), (float(place[0]), float(place[1])))
        return cv2.resize(cut, (FACE_PX, FACE_PX), interpolation=cv2.INTER_AREA).astype(np.float32)
