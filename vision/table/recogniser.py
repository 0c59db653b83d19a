"""Says how alike pictures are, at any angle and scale, in colour or as outlines.

Every pair is compared at every angle at once, by a Fourier transform of rings round the centre.
The likeliest pairs are then bent onto each other, which undoes tilt, and compared closely.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.kinds import Array
from vision.table.pictures import PATCH_PX, TONE_MIX, Picture, warped
from vision.table.scene import sampled

# One picture seen twice scores above the first even when small and dim, and unlike ones below the second.
SAME_PICTURE, SURELY_SAME = 0.7, 0.85
LOOK_ALIKE = 0.96  # two tokens this alike can be taken for each other

ANGLES = 60
RING_RADII_PX = np.arange(1.0, PATCH_PX / 2, 1.6)
MIDDLE = (PATCH_PX - 1) / 2
ALIGN_STEPS = 4
# Perspective and a lost pale part stretch a picture by up to about this much; more is another picture.
FREE_STRETCH = 0.12
# The right template is never further than this behind the best rough score, nor below the second.
ROUGH_SLACK, MIN_ROUGH = 0.07, 0.7
PRINT_SHAPE_WEIGHT = 0.25
USUAL_BOLDNESS = 0.65
RETAKE_DOUBT = 0.015  # more takes are more chances to fit by luck
# Rows: blue, green, red, cover, silhouette. Columns: what is compared.
SHAPE = np.array([[0, 0], [0, 0], [0, 0], [0.45, 0], [0, 0.9]], np.float32)


@dataclass(frozen=True)
class Match:
    picture: int
    template: int
    score: float  # 1 for the very same


class Gallery:
    """Pictures made ready for comparing. `by_shape` ignores all but outlines, for unlike sides."""

    def __init__(self, pictures: list[Picture], by_shape: bool) -> None:
        takes = [(n, take) for n, picture in enumerate(pictures) for take in (picture, *picture.retakes)]
        takes += [(n, unfilled) for n, take in takes if by_shape and (unfilled := take.unfilled())]
        self.layers = [take.patch @ (SHAPE if by_shape else _print_mix(take)) for _, take in takes]
        self._owners = [owner for owner, _ in takes]
        self._doubts = [0.0 if take is pictures[owner] else RETAKE_DOUBT for owner, take in takes]
        self._solvers: dict[int, Array] = {}

    @cached_property
    def spectra(self) -> Array:
        """Frequency, picture, ring and layer; each picture of length 1."""
        turns = np.arange(ANGLES) * (2 * np.pi / ANGLES)
        points = MIDDLE + np.stack([np.cos(turns), np.sin(turns)], axis=1)[:, None] * RING_RADII_PX[:, None]
        rings = np.array([sampled(_sharpened(layers, 0.5), points) for layers in self.layers])
        rings = (rings * np.sqrt(RING_RADII_PX[:, None], dtype=np.float32)).reshape(len(rings), ANGLES, -1)
        rings /= np.sqrt(np.einsum("par,par->p", rings, rings))[:, None, None] + 1e-6
        return np.ascontiguousarray(np.fft.rfft(rings, axis=1).transpose(1, 0, 2))

    def matches(self, templates: "Gallery", each: int = 4, most: int | None = None) -> list[Match]:
        """The best `each` templates for every picture, or the `most` best pairs overall; best first."""
        if not self.layers or not templates.layers:
            return []
        rough = self._roughly(templates)
        return self._closely(templates, rough, _shortlist(rough.max(axis=0), each)[:most])

    def nearest_others(self, min_rough: float) -> list[Match]:
        """Each picture's likest fellow, where there is one even roughly this alike."""
        rough = self._roughly(self) * (1 - np.eye(len(self.layers)))
        best = rough.max(axis=0)
        return self._closely(self, rough, [pair for pair in _shortlist(best, 1) if best[pair] > min_rough])

    def likenesses(self) -> Array:
        """Roughly, of each picture's first take to every other's."""
        count = max(self._owners) + 1
        return np.asarray(self._roughly(self).max(axis=0)[:count, :count] * (1 - np.eye(count)))

    def _roughly(self, templates: "Gallery") -> Array:
        """Correlation by angle, picture and template."""
        return np.fft.irfft(self.spectra.conj() @ templates.spectra.transpose(0, 2, 1), ANGLES, axis=0)

    def _closely(self, templates: "Gallery", rough: Array, pairs: list[tuple[int, int]]) -> list[Match]:
        scores: dict[tuple[int, int], float] = {}
        for picture, template in pairs:
            angles = _likely_angles(rough[:, picture, template])
            score = max(self._aligned_score(picture, templates.layers[template], angle) for angle in angles)
            score -= self._doubts[picture] + templates._doubts[template]
            owners = self._owners[picture], templates._owners[template]
            scores[owners] = max(score, scores.get(owners, score))
        return sorted((Match(*pair, score) for pair, score in scores.items()), key=lambda match: -match.score)

    def _aligned_score(self, picture: int, template: Array, angle: float) -> float:
        """Inverse compositional alignment (Baker and Matthews) of the template to the picture."""
        layers = self.layers[picture]
        if picture not in self._solvers:
            self._solvers[picture] = _solver(layers)
        warp = np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
        for _ in range(ALIGN_STEPS):
            step = np.eye(3)
            step[:2] -= (self._solvers[picture] @ (_bent(template, warp) - layers).ravel()).reshape(2, 3)
            warp = warp @ step
        return _likeness(layers, _bent(template, warp)) - 0.3 * max(0.0, _stretch(warp) - FREE_STRETCH)


def _stretch(warp: Array) -> float:
    """How far its two singular values are from 1, as logarithms."""
    (a, b), (c, d) = warp[:2, :2].tolist()
    even, skew = math.hypot(a + d, c - b) / 2, math.hypot(a - d, c + b) / 2
    return abs(math.log(even + skew + 1e-6)) + abs(math.log(abs(even - skew) + 1e-6))


def _print_mix(picture: Picture) -> Array:
    """Pale ink is made bolder: glare pales a picture, and a pale one's silhouette is the least certain."""
    mix = np.zeros((5, 4), np.float32)
    mix[:3, :3] = TONE_MIX * (USUAL_BOLDNESS / max(picture.boldness, 0.1)) ** 0.7
    mix[3:, 3] = PRINT_SHAPE_WEIGHT
    return mix


def _shortlist(rough: Array, each: int) -> list[tuple[int, int]]:
    pairs = [
        (picture, int(template))
        for picture, scores in enumerate(rough)
        for template in np.argsort(-scores)[:each]
        if scores[template] > max(scores.max() - ROUGH_SLACK, MIN_ROUGH)
    ]
    return sorted(pairs, key=lambda pair: -rough[pair])


def _likely_angles(by_angle: Array) -> Array:
    """Two, when a nearly symmetric picture fits both ways round."""
    ring = np.concatenate([by_angle[-1:], by_angle, by_angle[:1]])
    (peaks,) = np.nonzero(
        (by_angle >= ring[:-2]) & (by_angle >= ring[2:]) & (by_angle > by_angle.max() - 0.04)
    )
    angles: Array = peaks[np.argsort(-by_angle[peaks])[:2]] * (2 * np.pi / ANGLES)
    return angles


def _bent(layers: Array, warp: Array) -> Array:
    about_middle = warp[:2].copy()
    about_middle[:, 2] += MIDDLE * (1 - warp[:2, 0] - warp[:2, 1])
    return warped(layers, about_middle)


def _solver(layers: Array) -> Array:
    """The matrix that turns a difference from `layers` into the affine step that explains it."""
    soft = cv2.GaussianBlur(layers, (0, 0), 0.8)
    y, x = (np.mgrid[:PATCH_PX, :PATCH_PX, :1][:2] - MIDDLE).astype(np.float32)
    slopes = [cv2.Sobel(soft, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]
    effects = np.array([(slope * lever).ravel() for slope in slopes for lever in (x, y, 1)])
    normal = effects @ effects.T
    solver: Array = (
        np.linalg.inv(normal + np.diag(0.02 * normal.diagonal() + 1e-3)).astype(np.float32) @ effects
    )
    return solver


def _sharpened(layers: Array, share: float) -> Array:
    return cv2.addWeighted(layers, 1, cv2.GaussianBlur(layers, (9, 9), 2.0), -share, 0)


def _likeness(one: Array, other: Array) -> float:
    """The broad colours must agree, and so must the fine lines, however faint blur has made them."""
    broad = 1 - cv2.norm(one, other) ** 2 / (cv2.norm(one) ** 2 + cv2.norm(other) ** 2 + 1e-6)
    fine, other_fine = _sharpened(one, 1), _sharpened(other, 1)
    lines = float(fine.ravel() @ other_fine.ravel()) / (cv2.norm(fine) * cv2.norm(other_fine) + 1e-6)
    return broad - 0.5 * (1 - lines)
