"""Finds a picture that touches a finger, a shadow or its neighbour, and so has no outline of its own.

Each of the set's pictures is correlated with the card at every place, size and angle near the ink that is
left unexplained. Only what lies on or just round the picture counts. The best fits are then refined.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from vision.geometry import as_points
from vision.kinds import Array, Mask
from vision.table.ink import Face
from vision.table.pictures import PATCH_PX, SPREAD_PX, TONE_MIX, Picture
from vision.table.pieces import disc
from vision.table.scene import sampled
from vision.table.token_set import TokenSet

SAMPLES, SEARCH_ANGLES = 14, 24  # of the rough search
SIZES = 0.5 * 1.14 ** np.arange(8)  # against the pictures on the tokens
PLACE_STEP, MOST_PLACES = 0.3, 200  # in a picture's spread; at one size
MOST_FITS, MIN_ROUGH_FIT = 8, 0.6
INTRUDER = 1.4  # times the picture's darkest ink
SHADOWED = 0.3
MIN_PICTURE_SHOWN = 0.6  # of the picture and the paper round it

_MIDDLE = (PATCH_PX - 1) / 2
_GRID = ((np.mgrid[:SAMPLES, :SAMPLES][::-1].reshape(2, -1).T - (SAMPLES - 1) / 2) * PATCH_PX / SAMPLES) @ (
    1,
    1j,
)
_TURNS = np.exp(2j * np.pi * np.arange(SEARCH_ANGLES) / SEARCH_ANGLES)
_NUDGES = np.array(list(product((0, -1, 1), repeat=4)))  # of x, y, angle and size
_BANKS = WeakKeyDictionary[TokenSet, dict[bool, tuple[Array, Array]]]()  # they go when their set does


@dataclass(frozen=True, eq=False)
class Fit:
    token: str
    correlation: float
    silhouette: Mask  # on the face


def search(tokens: TokenSet, by_shape: bool, face: Face, rest: Mask, free: Mask) -> list[Fit]:
    """The pictures that fit best on the ink `rest`, best first. Only the `free` parts of the face count."""
    layers = (face.cover[..., None] if by_shape else face.tone @ TONE_MIX).astype(np.float32)
    shown = (free & (face.depth_px > 0)).astype(np.float32)
    fits = []
    for index, place, pose in _rough_fits(tokens, by_shape, layers * shown[..., None], rest, face.scale):
        picture = tokens.pictures[tokens.ids[index]]
        correlation, place, pose = _refined(picture, by_shape, layers, shown, place, pose)
        corner = place - pose * _MIDDLE * (1 + 1j)
        warp = np.array([[pose.real, -pose.imag, corner.real], [pose.imag, pose.real, corner.imag]])
        silhouette = cv2.warpAffine(np.ascontiguousarray(picture.patch[..., 4]), warp, rest.shape[::-1]) > 0.3
        fits.append(Fit(tokens.ids[index], correlation, silhouette.view(np.uint8)))
    return sorted(fits, key=lambda fit: -fit.correlation)


def _look(picture: Picture, by_shape: bool) -> tuple[Array, Mask]:
    """What is compared, and where."""
    layers = picture.patch[..., 4:] if by_shape else picture.patch[..., :3] @ TONE_MIX
    return np.ascontiguousarray(layers), cv2.dilate((picture.patch[..., 4] > 0.3).view(np.uint8), disc(3))


def _at(layers: Array, places: Array) -> Array:
    """At complex places shaped (rows, columns). The result always has a last axis of layers."""
    return sampled(layers, as_points(places)).reshape(*places.shape, -1)


def _bank(tokens: TokenSet, by_shape: bool) -> tuple[Array, Array]:
    """Every picture at every angle as a unit vector with no mean, and the samples that count for it."""
    spots, looks, supports = _MIDDLE * (1 + 1j) + _GRID / _TURNS[:, None], [], []
    for picture in tokens.pictures.values():
        layers, support = _look(picture, by_shape)
        supports.append(_at(support.astype(np.float32), spots))
        look = _at(cv2.GaussianBlur(layers, (0, 0), 1.0), spots)
        looks.append(_centred(look, supports[-1]) * supports[-1])
    bank = np.vstack(looks).reshape(len(looks) * SEARCH_ANGLES, -1)
    return bank / (np.linalg.norm(bank, axis=1, keepdims=True) + 1e-6), np.vstack(supports)[..., 0]


def _centred(values: Array, weights: Array) -> Array:
    return np.asarray(
        values - (values * weights).sum(1, keepdims=True) / (weights.sum(1, keepdims=True) + 1e-6)
    )


def _rough_fits(
    tokens: TokenSet, by_shape: bool, layers: Array, rest: Mask, face_scale: float
) -> Iterator[tuple[int, complex, complex]]:
    """The likeliest pictures, each with its place, and its angle and size as one complex factor."""
    if by_shape not in (banks := _BANKS.setdefault(tokens, {})):
        banks[by_shape] = _bank(tokens, by_shape)
    bank, supports = banks[by_shape]
    usual_px = float(np.median([picture.spread_px for picture in tokens.pictures.values()])) * face_scale
    best: dict[int, tuple[float, complex, complex]] = {}
    for spread_px in usual_px * SIZES:
        scale, step = spread_px / SPREAD_PX, max(1, round(PLACE_STEP * spread_px))
        inked = cv2.GaussianBlur(rest.astype(np.float32), (0, 0), 0.7 * spread_px)[::step, ::step]
        order = np.argsort(-inked.ravel())[: min(MOST_PLACES, int((inked > 0.12).sum()))]
        if not len(order):
            continue
        rows, columns = np.unravel_index(order, inked.shape)
        places = step * (columns + 1j * rows)
        seen = _at(cv2.GaussianBlur(layers, (0, 0), 1.2 * scale), places[:, None] + scale * _GRID)
        sums = np.square(seen.swapaxes(1, 2).reshape(-1, SAMPLES**2) @ supports.T).reshape(
            len(places), -1, len(bank)
        )
        energy = np.square(seen).sum(axis=2) @ supports.T - sums.sum(axis=1) / supports.sum(axis=1)
        fits = seen.reshape(len(places), -1) @ bank.T / np.sqrt(np.maximum(energy, 1e-2))
        by_pose = fits.max(axis=0).reshape(-1, SEARCH_ANGLES)
        for index, (angle, fit) in enumerate(zip(by_pose.argmax(axis=1), by_pose.max(axis=1), strict=True)):
            if fit > best.get(index, (MIN_ROUGH_FIT,))[0]:
                place = places[fits[:, index * SEARCH_ANGLES + angle].argmax()]
                best[index] = float(fit), place, scale * _TURNS[angle]
    for index in sorted(best, key=lambda index: -best[index][0])[:MOST_FITS]:
        yield index, best[index][1], best[index][2]


def _refined(
    picture: Picture, by_shape: bool, layers: Array, shown: Array, place: complex, pose: complex
) -> tuple[float, complex, complex]:
    """By a pattern search with ever smaller steps. The fine lines must agree as well as the broad colours."""
    look, support = _look(picture, by_shape)
    rows, columns = np.nonzero(support)
    spots = (columns + 1j * rows)[None, ::2]
    layers = cv2.GaussianBlur(layers, (0, 0), max(0.4, 0.6 * abs(pose)))
    wanted = _at(_with_lines(look, 1.0), spots)
    # A shadow beside the picture darkens the paper, but does not colour it.
    worth = np.ones_like(wanted)
    if not by_shape:
        worth[..., 0] = (
            SHADOWED + (1 - SHADOWED) * _at(cv2.dilate(picture.patch[..., 4], disc(1)), spots)[..., 0]
        )
        # What is far darker than the picture is a finger or a neighbour, and does not count.
        is_intruder = (layers[..., 0] < INTRUDER * look[..., 0].min()).view(np.uint8)
        shown = shown * (1 - cv2.dilate(is_intruder, disc(1)))
        layers = layers * shown[..., None]
    card, correlation = _with_lines(layers, abs(pose)), 0.0
    # Layers come first from here on, since NumPy is slow along a short last axis.
    planes, wanted, worth = cv2.split(card), np.moveaxis(wanted, 2, 0).copy(), np.moveaxis(worth, 2, 0).copy()
    spokes = (spots - _MIDDLE * (1 + 1j)).astype(np.complex64)
    for step in (1.2, 0.8, 0.5, 0.3):
        places = place + step * abs(pose) * (_NUDGES[:, 0] + 1j * _NUDGES[:, 1])
        poses = pose * np.exp(step * (0.08j * _NUDGES[:, 2] + 0.05 * _NUDGES[:, 3]))
        on_card = places.astype(np.complex64)[:, None] + poses.astype(np.complex64)[:, None] * spokes
        is_shown = _at(shown, on_card)[..., 0]
        weights = is_shown * worth
        totals = weights.sum(axis=2) + 1e-6
        one, other = (
            (each - (np.vecdot(each, weights) / totals)[..., None]) * weights
            for each in (np.array([_at(plane, on_card)[..., 0] for plane in planes]), wanted)
        )
        both, *energies = (
            np.vecdot(*pair).sum(axis=0) for pair in ((one, other), (one, one), (other, other))
        )
        scores = both / (np.sqrt(np.prod(energies, axis=0)) + 1e-6)
        best = int(np.argmax(scores := scores * (is_shown.mean(axis=1) > MIN_PICTURE_SHOWN)))
        correlation, place, pose = float(scores[best]), places[best], poses[best]
    return correlation, place, pose


def _with_lines(layers: Array, scale: float) -> Array:
    """Most of what is broad is taken out, and with it the shadows."""
    return cv2.addWeighted(layers, 1, cv2.GaussianBlur(layers, (0, 0), 3 * scale), -0.75, 0)
