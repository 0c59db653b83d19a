"""Searches the edges for more of a known outline: pieces that no threshold parts from their neighbours."""

from collections.abc import Iterator

import cv2
import numpy as np

from vision.kinds import Array
from vision.table.evidence import FULL_EDGE, steepness
from vision.table.pieces import OUTLINE_POINTS, circle, normals
from vision.table.scene import Scene, shrunk

SEARCH_RADIUS_PX = 14  # the search runs on a copy in which the outline is this small
ROUND = 0.96
ROUND_SCALES = 1.08 ** np.arange(-5, 5)
TURN_STEP_DEG = 10
MIN_AGREEMENT = 0.3
MOST_PER_POSE = 60


def lookalikes(scene: Scene, outline: Array, radius_px: float, roundness: float) -> list[Array]:
    scale = min(1.0, SEARCH_RADIUS_PX / radius_px)
    directions = _directions(scene, scale)
    found = [
        pose + (place + 0.5) / scale - 0.5
        for pose in _poses(outline - outline.mean(axis=0), radius_px, roundness)
        for place in _peaks(_agreement(directions, pose * scale))
    ]
    return list(snapped(scene, np.array(found, np.float32), 1.2 / scale)) if found else []


def _poses(outline: Array, radius_px: float, roundness: float) -> Iterator[Array]:
    if roundness > ROUND:
        return (circle((0, 0), radius_px * scale) for scale in ROUND_SCALES)
    return (
        outline @ cv2.getRotationMatrix2D((0, 0), turn, 1)[:, :2] for turn in range(0, 180, TURN_STEP_DEG)
    )


def _directions(scene: Scene, scale: float) -> list[Array]:
    """Each edge's direction with its angle doubled, so that light-to-dark and dark-to-light agree."""
    xx, xy, yy = cv2.split(scene.slopes)
    strength = xx + yy + (FULL_EDGE / 3) ** 2
    return [shrunk(part / strength, scale) for part in (xx - yy, 2 * xy)]


def _agreement(directions: list[Array], outline: Array) -> Array:
    """For each centre. A sum of shifted copies is far quicker than a filter that is nearly all zeros."""
    reach, (height, width) = int(np.abs(outline).max()) + 2, directions[0].shape
    x, y = normals(outline).T
    corners, total = np.round(outline + reach).astype(int).tolist(), np.zeros_like(directions[0])
    for part, weights in zip(directions, (x * x - y * y, 2 * x * y), strict=True):
        padded = np.pad(part, reach)
        for (left, top), weight in zip(corners, (weights / OUTLINE_POINTS).tolist(), strict=True):
            cv2.scaleAdd(padded[top : top + height, left : left + width], weight, total, total)
    return total


def _peaks(agreement: Array) -> Array:
    tops = (agreement >= cv2.dilate(agreement, np.ones((9, 9), np.uint8))) & (agreement > MIN_AGREEMENT)
    return np.argwhere(tops)[np.argsort(-agreement[tops])[:MOST_PER_POSE], ::-1]


def snapped(scene: Scene, outlines: Array, reach_px: float) -> Array:
    """Outlines shifted, swollen and squeezed onto the nearest edge, but never dented."""
    offsets = np.linspace(-reach_px, reach_px, 7)
    pull = np.minimum(steepness(scene, outlines, offsets), 4 * FULL_EDGE) ** 2 + 1
    wanted = np.tensordot(offsets, pull, 1) / pull.sum(axis=0)
    smooth = np.fft.irfft(np.fft.rfft(wanted)[:, :3], OUTLINE_POINTS)
    moved: Array = outlines + (smooth[..., None] * normals(outlines)).astype(np.float32)
    return moved
