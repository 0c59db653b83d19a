"""How the camera has moved since the plate was made."""

import cv2
import numpy as np

from vision.kinds import Array, Image

CORNERS = 150
MIN_AGREEING = 0.3  # arms may hide the rest
AGREE_PX = 0.5
UNMOVED = 0.6  # of the corners that agree
MIN_SHIFT_PX = 0.25  # less does not disturb the silhouettes


def camera_move(plate: Array, picture: Array) -> Array | None:
    """The homography from the plate to the picture, or None if they lie alike or are unrelated."""
    before, now = _grey(plate), _grey(picture)
    corners = cv2.goodFeaturesToTrack(before, CORNERS, 0.03, min(before.shape) / 25)
    if corners is None or len(corners) < 12:
        return None
    # A checked cloth matches itself one check along; the whole picture does not.
    jump, _ = cv2.phaseCorrelate(before.astype(np.float32), now.astype(np.float32))
    fits = [_fit(before, now, corners, np.array(start, np.float32)) for start in ((0, 0), jump)]
    homography, agreeing = max(fits, key=lambda fit: fit[1])
    if homography is None or agreeing < MIN_AGREEING:
        return None
    shift = np.linalg.norm(cv2.perspectiveTransform(corners, homography) - corners, axis=2)
    return homography if np.percentile(shift, 80) > MIN_SHIFT_PX else None


def _grey(picture: Array) -> Image:
    return cv2.convertScaleAbs(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


def _fit(before: Image, now: Image, corners: Array, start: Array) -> tuple[Array | None, float]:
    found, _, _ = cv2.calcOpticalFlowPyrLK(
        before,
        now,
        corners,
        corners + start,
        winSize=(13, 13),
        maxLevel=2,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    homography, agreeing = cv2.findHomography(corners, found, cv2.RANSAC, AGREE_PX, maxIters=300)
    if homography is None:
        return None, 0.0
    # Arms drag some corners along, and a homography can bend to suit them.
    unmoved = np.linalg.norm(found - corners, axis=2) < MIN_SHIFT_PX
    if unmoved.sum() > UNMOVED * agreeing.sum():
        return np.eye(3), float(agreeing.mean())
    return homography, float(agreeing.mean())
