"""Follows a shadow or a patch of glare across a card: light has soft edges, and pictures have sharp ones."""

import cv2
import numpy as np

from vision.kinds import Array
from vision.table.pieces import labelled

WIDTH_PX = 128  # of the copy in which the light is measured
# The steepest edge of a shadow, as a share of the brightness for each pixel of that copy.
SOFT_EDGE = 0.045
# The light is uneven when this share of the bare paper is that much brighter or darker than expected.
UNEVEN_SHARE, UNEVEN = 0.04, 0.07
OTHER_TINT, DEEPEST_SHADE = 0.2, 0.45  # beyond these it is a finger or the table
MIN_RIM_PX = 8
REACHES_PX = (12.0, 5.0, 1.5)  # under a picture, the light is that of the nearest paper


def shaded(paper: Array, crop: Array, inside: Array) -> Array:
    """The expected colour of the paper, corrected by the bare paper that really shows."""
    size = WIDTH_PX, max(1, round(WIDTH_PX * len(crop) / crop.shape[1]))
    light = cv2.resize((crop + 8) / (paper + 8), size, interpolation=cv2.INTER_AREA)
    bare = _bare(light, cv2.resize(inside, size) > 0.06 * inside.max() + 1)
    if (np.abs(light[bare] - 1).max(axis=1) > UNEVEN).sum() <= UNEVEN_SHARE * bare.sum():
        return paper
    weight, field = bare.astype(np.float32)[..., None], np.ones_like(light)
    for reach_px in REACHES_PX:
        total = cv2.GaussianBlur(light * weight, (0, 0), reach_px)
        field = (total + 0.02 * field) / (cv2.GaussianBlur(weight, (0, 0), reach_px)[..., None] + 0.02)
    corrected: Array = (paper + 8) * cv2.resize(field, crop.shape[1::-1]) - 8
    return corrected


def _bare(light: Array, within: Array) -> Array:
    """What can be reached from the rim without crossing a sharp edge, and has the paper's tint."""
    soft = np.log(cv2.GaussianBlur(light, (3, 3), 0.7))
    slopes = cv2.magnitude(*(cv2.Sobel(soft, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))
    blue, green, red = cv2.split(slopes)
    smooth = (cv2.max(cv2.max(blue, green), red) < SOFT_EDGE) & within
    smooth &= np.ptp(soft, axis=2) < OTHER_TINT
    smooth &= soft[..., 1] > np.log(DEEPEST_SHADE)
    count, labels = labelled(cv2.erode(smooth.view(np.uint8), np.ones((3, 3), np.uint8)), connectivity=4)
    rim = within & ~cv2.erode(within.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    at_rim = np.bincount(labels[rim], minlength=count) > MIN_RIM_PX
    at_rim[0] = False
    bare: Array = at_rim[labels]
    return bare
