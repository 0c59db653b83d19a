"""Random colours and surfaces, far more varied than real tables and clothes are."""

import cv2
import numpy as np
from numpy.random import Generator

from samples.kinds import Array, Image
from samples.skeleton import SKIN_TONES


def any_colour(rng: Generator) -> Array:
    grey, vivid = rng.uniform(10, 245), rng.random()
    return np.asarray(grey * (1 - vivid) + vivid * rng.uniform(0, 255, 3))


def skin_colour(rng: Generator) -> Array:
    """Also the colour of most wood."""
    tone = np.array(SKIN_TONES[rng.integers(len(SKIN_TONES))], float)
    paled = tone + rng.uniform(-0.3, 0.5) * (tone.max() - tone)
    return np.asarray(np.clip(paled * rng.uniform(0.75, 1.12) * rng.normal(1, 0.035, 3), 15, 255))


def noise(rng: Generator, shape: tuple[int, ...], across_px: float, down_px: float) -> Array:
    """Smooth noise of about unit size, with blotches so wide and so high."""
    cells = max(2, round(shape[0] / down_px)), max(2, round(shape[1] / across_px))
    coarse = rng.standard_normal(cells, np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def fabric(rng: Generator, shape: tuple[int, ...], base: Array) -> Array:
    """Float BGR: plain, grained, striped, checked or blotched."""
    y, x = np.mgrid[: shape[0], : shape[1]].astype(np.float32)
    other = any_colour(rng) if rng.random() < 0.4 else base * rng.uniform(0.4, 1.3)
    kind, period_px, mix = rng.integers(7), np.exp(rng.uniform(1.3, 4)), np.zeros_like(x)
    if kind == 1:
        mix = np.clip(0.5 + rng.uniform(1, 5) * np.sin(y * 6.28 / period_px), 0, 1)
    elif kind == 2:
        mix = ((x % period_px < period_px / 2) * 0.5 + (y % period_px < period_px / 2) * 0.5).astype(x.dtype)
    elif kind == 3:
        mix = np.clip(0.5 + rng.uniform(0.2, 2) * noise(rng, shape, period_px, period_px), 0, 1)
    elif kind == 4:
        mix = np.clip(0.4 + 0.3 * noise(rng, shape, rng.uniform(10, 90), rng.uniform(1, 7)), 0, 1)
    grain = 1 + rng.uniform(0, 0.06) * noise(rng, shape, 1.5, 1.5) + 0.04 * noise(rng, shape, 40, 40)
    dyed = base + (other - base) * mix[..., None]
    return np.asarray(dyed * grain[..., None], np.float32)


def scatter_shapes(rng: Generator, image: Image, count: int, largest_px: float) -> None:
    """Discs, boxes, lines and letters, which stand in for boards, dice, phones and printing."""
    for _ in range(count):
        x, y = rng.integers(0, image.shape[1::-1]).tolist()
        size = int(np.exp(rng.uniform(0.7, np.log(largest_px))))
        colour = (skin_colour(rng) if rng.random() < 0.15 else any_colour(rng)).tolist()
        kind, angle, aspect = rng.integers(6), rng.uniform(0, 180), rng.choice([1, rng.uniform(0.15, 1)])
        if kind < 2:
            cv2.ellipse(image, ((x, y), (2 * size, 2 * size * aspect), angle), colour, -1, cv2.LINE_AA)
        elif kind == 2:
            corners = cv2.boxPoints(((x, y), (2 * size, 2 * size * aspect), angle)).astype(np.int32)
            cv2.fillPoly(image, [corners], colour, cv2.LINE_AA)
        elif kind == 3:
            end = (rng.normal(0, 2 * size, 2) + np.array([x, y])).astype(int).tolist()
            cv2.line(image, (x, y), end, colour, int(rng.integers(1, 6)), cv2.LINE_AA)
        elif kind == 4:
            cv2.circle(image, (x, y), size, colour, int(rng.integers(1, 4)), cv2.LINE_AA)
        else:
            word = "".join(map(chr, rng.integers(65, 123, 6)))
            cv2.putText(image, word, (x, y), cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.3, 0.9), colour)
