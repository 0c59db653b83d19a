"""How well a frame shows the tokens. Cameras wake up dark and out of focus, and their focus hunts later."""

import cv2
import numpy as np

from vision.geometry import transformed
from vision.kinds import Array
from vision.steady import SteadyFrame, strip_of

CLEARER = 1.3  # times as clear: more than noise, flicker or a codec makes of one view
STILL_RISING = 1.1  # from one look to the next, while the camera adjusts itself
FINE_DETAIL = 0.04  # token widths
MIDDLE = 0.7  # of a token's width is measured


def clarity_at(frame: SteadyFrame, places: Array, token_px: float) -> Array:
    """The mean strength of fine detail in each token, in grey levels. Blur and gloom both lower it."""
    if not len(places):
        return np.zeros(0)
    width_px = token_px / frame.full_per_work
    blur_px = max(1.0, FINE_DETAIL * width_px)
    margin_px = round(2 * blur_px)
    side_px = min(round(MIDDLE * width_px) + 2 * margin_px, *frame.work_px)
    strip, _ = strip_of(frame.work, transformed(places, frame.table_to_work), side_px)
    # Side by side, since OpenCV is slow on short rows.
    row = cv2.cvtColor(
        strip.reshape(-1, side_px, side_px, 3).swapaxes(0, 1).reshape(side_px, -1, 3), cv2.COLOR_BGR2GRAY
    )
    row = cv2.GaussianBlur(row, (3, 3), 0.5)
    detail = cv2.absdiff(row, cv2.GaussianBlur(row, (0, 0), blur_px))[margin_px:-margin_px].mean(axis=0)
    return np.asarray(detail.reshape(-1, side_px)[:, margin_px:-margin_px].mean(axis=1) + 0.1)
