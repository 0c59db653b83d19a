"""Where a token could lie. The token finder is slow, so it is only shown places with bare paper."""

from collections.abc import Iterable

import cv2
import numpy as np

from vision.kinds import Array, Mask
from vision.play.scene import Scene
from vision.play.views import View
from vision.table import Table

# Against the paper of the first view: how bright it may be, and how far its colour may be off.
SHADES, TINT = (0.55, 1.3), 0.085
MIN_PAPER = 0.25  # of what a token usually shows
MAX_PAPER = 0.9  # of a token's place: more is a sleeve or a card


class BarePaper:
    def __init__(self, table: Table, scene: Scene, view: View, places: Iterable[Array]) -> None:
        self._scene = scene
        self._colour = np.median([picture.paper for picture in table.token_set.pictures.values()], axis=0)
        paper = self._amount(view)
        self._least = max(1.0, MIN_PAPER * float(np.median([scene.share(paper, at, 0.55) for at in places])))

    def like_a_token(self, view: View, where: Mask) -> Mask:
        share = cv2.blur(self._amount(view) * where, (round(self._scene.scales.small_token_px) | 1,) * 2)
        return ((share >= self._least) & (share < 255 * MAX_PAPER)).view(np.uint8)

    def _amount(self, view: View) -> Mask:
        """How much of each small pixel is bare paper, from 0 to 255."""
        half = cv2.resize(view.image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
        # In hundredths of the paper: the mean brightness, and two differences of colour about 128.
        mix = (
            np.array([[1, 1, 1], [3, 0, -3], [0, 3, -3]]) / 3 * (100 * self._scene.plate.gain / self._colour)
        )
        tone = cv2.transform(half, np.column_stack([mix, (0, 128, 128)]))
        low, high = (
            np.array([100 * shade, *[128 + 100 * TINT * sign] * 2])
            for shade, sign in zip(SHADES, (-1, 1), strict=True)
        )
        return cv2.resize(
            cv2.inRange(tone, low, high), self._scene.scales.small_px, interpolation=cv2.INTER_AREA
        )
