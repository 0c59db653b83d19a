"""Simulated stills, and small changes to them."""

from functools import cache

import cv2
import numpy as np

from benchmarks.stills import SimulatedStill
from samples.script import Look, Rules
from vision.table import learn_table


def still(tokens="colour", cards="colour", seed=1, count=45, lens=np.asarray, **look):
    return SimulatedStill(seed, Look(**look), Rules(tokens, cards), count, lens)


@cache
def plain():
    """A table of round tokens on cloth: its still, its first frame, and what is learnt from that."""
    scene = still()
    image = scene.picture()
    image.flags.writeable = False
    return scene, image, learn_table(image)


def id_of(name):
    scene, _, table = plain()
    return next(token for token, true in scene.names(table).items() if true == name)


def with_token(image, name, at, turn_deg=0):
    """A copy of one of the plain table's tokens, laid at another place."""
    scene, first, table = plain()
    mask = np.zeros(first.shape[:2], np.uint8)
    source = scene.places()[name]
    cv2.circle(mask, np.round(source).astype(int), round(table.token_px / 2) + 1, 1, cv2.FILLED)
    move = cv2.getRotationMatrix2D(source, turn_deg, 1) + np.outer(np.subtract(at, source), (0, 0, 1))
    moved, where = (cv2.warpAffine(each, move, image.shape[1::-1]) for each in (first, mask))
    return np.where(where[..., None] > 0, moved, image)


def without_token(image, name):
    scene, first, table = plain()
    x, y = np.round(scene.places()[name]).astype(int)
    cloth = np.median(first[::8, ::8], axis=(0, 1)).tolist()
    return cv2.circle(image.copy(), (x, y), round(0.6 * table.token_px), cloth, cv2.FILLED)


def shadowed(image, edge_x, depth):
    """In shade to the left of a soft edge."""
    light = 1 - depth / (1 + np.exp(np.clip((np.arange(image.shape[1]) - edge_x) / 5, -30, 30)))
    return (image * light[:, None]).astype(np.uint8)
