"""The pictures that are kept as evidence."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.kinds import Array, Box, Image
from vision.observations import FinishSeen, Still
from vision.play.slaps import Ear
from vision.play.views import Scales, View

WIDEST_PX = 960
JPEG_QUALITY = 82
FINISH_TOKENS = 2.6  # each way from the token
FINISH_BEFORE_S, FINISH_AFTER_S = 0.11, 0.07
MOST_FRAMES = 24
SOUND_STEPS = 400


def still(at_s: float, image: Image, box: Box) -> Still:
    shrink = WIDEST_PX / max(image.shape)
    if shrink < 1:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return Still(
        at_s, box, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    )


def whole(view: View, scales: Scales) -> Still:
    return still(view.at_s, view.image, (0, 0, *scales.full_px))


class Film:
    """The frames around one token while hands land on it."""

    def __init__(self, token: str, place: Array, scales: Scales) -> None:
        self._token, self._scales = token, scales
        side = min(round(2 * FINISH_TOKENS * scales.token_px), *scales.work_px)
        self._corner = np.clip(np.round(place - side / 2), 0, np.array(scales.work_px) - side).astype(int)
        self._side = side
        self._crops: dict[float, Image] = {}

    def keep(self, views: Sequence[View]) -> None:
        left, top = self._corner
        for view in views:
            if view.at_s not in self._crops:
                self._crops[view.at_s] = view.image[top : top + self._side, left : left + self._side].copy()

    def colours(self, at_s: float, points: Array) -> Array:
        """In the frame nearest to that time."""
        crop = cv2.blur(self._crops[min(self._crops, key=lambda kept_s: abs(kept_s - at_s))], (3, 3))
        x, y = np.clip(np.round(points - self._corner), 0, self._side - 1).astype(int).T
        return np.asarray(crop[y, x].astype(np.float32))

    def finish(self, landings_s: Sequence[float], ear: Ear, sound_offset_s: float) -> FinishSeen:
        """The first two landings decide the race, so frames around those go first."""
        landings_s = sorted(landings_s)
        near = [
            t for at_s in landings_s for t in self._crops if -FINISH_BEFORE_S <= t - at_s <= FINISH_AFTER_S
        ]
        corners = np.concatenate([self._corner, self._corner + self._side]) * self._scales.full_per_work
        left, top, right, bottom = np.round(corners).astype(int).tolist()
        chosen = sorted(list(dict.fromkeys(near))[:MOST_FRAMES])
        frames = tuple(still(at_s, self._crops[at_s], (left, top, right, bottom)) for at_s in chosen)
        from_s, to_s = landings_s[0] - 2 * FINISH_BEFORE_S, landings_s[-1] + 2 * FINISH_AFTER_S
        step_s = (to_s - from_s) / SOUND_STEPS
        peaks = ear.peaks(from_s + sound_offset_s, to_s + sound_offset_s, step_s)
        return FinishSeen(self._token, frames, from_s, step_s, peaks)
