"""How each token looks where it lies, to tell a shadow on it from fingers, and from an empty place."""

import cv2
import numpy as np

from vision.kinds import Array, Image

FACE_PX = 16
RADIUS_TOKENS = 0.42  # inside the rim, which a small slip of the camera would blur
SHADE_PX = (7, 7)
DEEPEST_SHADE, BRIGHTEST = 0.2, 2.0  # the shadows of several arms; a lamp switched on
OTHER = 0.11  # of the paper's brightness: more than noise, less than the palest skin on white

_ON_FACE = np.hypot(*(np.mgrid[:FACE_PX, :FACE_PX] - (FACE_PX - 1) / 2)) < FACE_PX / 2


class Faces:
    def __init__(self, token_px: float) -> None:
        self._side = round(2 * RADIUS_TOKENS * token_px)
        self._faces: dict[str, Array] = {}

    def keep(self, token: str, image: Image, place: Array, gain: Array) -> None:
        """`gain` brings the image's colours into the light of the first view."""
        self._faces[token] = self._cut(image, place) * gain

    def hidden(self, token: str, image: Image, place: Array, gain: Array) -> float:
        """The share of the token that does not show."""
        face, now = self._faces[token], self._cut(image, place) * gain
        cross, own = (cv2.blur((face * each).sum(axis=2), SHADE_PX) for each in (now, face))
        shade = np.clip(cross / (own + 1), DEEPEST_SHADE, BRIGHTEST)
        left = np.abs(now - face * shade[..., None]).max(axis=2)
        return float((left > OTHER * shade * face.max())[_ON_FACE].mean())

    def _cut(self, image: Image, place: Array) -> Array:
        cut = cv2.getRectSubPix(image, (self._side, self._side), (float(place[0]), float(place[1])))
        small = cv2.resize(cut, (FACE_PX, FACE_PX), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)
