"""Points under a change of view, and as complex numbers."""

import cv2
import numpy as np

from vision.kinds import Array


def transformed(points: Array, homography: Array) -> Array:
    flat = np.asarray(points, np.float64).reshape(-1, 1, 2)
    return cv2.perspectiveTransform(flat, homography).reshape(np.shape(points)) if len(flat) else points


def as_points(places: Array) -> Array:
    """Complex places with a new last axis of x and y, as OpenCV samples them."""
    return np.ascontiguousarray(places, np.complex64).view(np.float32).reshape(*places.shape, 2)
