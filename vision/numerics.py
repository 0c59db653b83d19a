"""What judging would otherwise take from SciPy, whose import costs 45 MB and half a second."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vision.kinds import Array


def expit(log_odds: ArrayLike) -> Array:
    """Their chances."""
    return np.asarray(0.5 + 0.5 * np.tanh(np.multiply(log_odds, 0.5)))


def logit(chances: ArrayLike) -> Array:
    """Their log odds."""
    return np.asarray(np.log(np.divide(chances, np.subtract(1, chances))))


def distances(points: ArrayLike, others: ArrayLike) -> Array:
    """By point and other point."""
    (x, y), (other_x, other_y) = (np.reshape(each, (-1, 2)).T for each in (points, others))
    return np.asarray(np.hypot(x[:, None] - other_x, y[:, None] - other_y))


def smoothed(values: Array, sigma: float) -> Array:
    """By a Gaussian along the last axis, which is mirrored at its ends."""
    rows, size = values.reshape(-1, values.shape[-1]), (2 * round(4 * sigma) + 1, 1)
    return cv2.GaussianBlur(rows, size, sigma, borderType=cv2.BORDER_REFLECT).reshape(values.shape)
