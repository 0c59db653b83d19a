"""Points under a change of view."""

import cv2
import numpy as np

from vision.kinds import Array


def transformed(points: Array, homography: Array) -> Array:
    flat = np.asarray(points, np.float64).reshape(-1, 1, 2)
    return cv2.perspectiveTransform(flat, homography).reshape(np.shape(points)) if len(flat) else points
