"""From a decoder's Y, U and V planes to BGR as an ordinary screen shows it.

OpenCV does the work: it is several times as fast as FFmpeg's scaler, which also ignores HDR.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from vision.kinds import Array, Image

Planes = tuple[Image, Image, Image]

# FFmpeg's numbers for colour matrices and transfer curves (ITU-T H.273).
RED_AND_BLUE_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
BT601_SHARES = (0.299, 0.114)
PQ, HLG = 16, 18

PAPER_WHITE_NITS = 203  # where HDR puts a white sheet (ITU-R BT.2408)
HLG_PEAK_NITS, HLG_GAMMA = 1000, 1.2
SCREEN_GAMMA = 2.4
KNEE = 0.6  # light above this share of paper white is compressed, so that bright tokens keep their print
BT2020_TO_BT709_BGR = np.array([[1.119, -0.101, -0.018], [-0.008, 1.133, -0.125], [-0.073, -0.588, 1.661]])


@dataclass(frozen=True)
class Colours:
    """What the numbers in the planes mean."""

    matrix: int
    full_range: bool
    transfer: int

    def bgr(self, planes: Planes) -> Image:
        """The chroma planes are either as large as the luma plane, or exactly half as wide and high."""
        to_bgr = _to_bgr(RED_AND_BLUE_SHARES.get(self.matrix, BT601_SHARES), self.full_range)
        if planes[0].shape == planes[1].shape:
            image = cv2.transform(cv2.merge(planes), to_bgr[:3])
        else:
            image = _from_half_chroma(planes, to_bgr)
        return _to_standard_range(image, self.transfer) if self.transfer in (PQ, HLG) else image


@cache
def _to_bgr(shares: tuple[float, float], full_range: bool) -> Array:
    """The affine map from (Y, U, V, 1) to (B, G, R, 1)."""
    red, blue = shares
    luma = np.array([blue, 1 - red - blue, red])
    to_yuv = np.eye(4)
    to_yuv[:3, :3] = [luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)]
    to_yuv[:3] *= 1 if full_range else np.array([[219], [224], [224]]) / 255
    to_yuv[:3, 3] = 0 if full_range else 16, 128, 128
    return np.linalg.inv(to_yuv)


def _from_half_chroma(planes: Planes, to_bgr: Array) -> Image:
    """OpenCV's fastest conversion knows limited-range BT.601 alone, so the planes are first put into that."""
    luma, chroma = planes[0], cv2.merge(planes[1:])
    known = _to_bgr(BT601_SHARES, False)
    if to_bgr is not known:
        change = np.linalg.solve(known, to_bgr)
        lift = cv2.transform(chroma, change[:1, 1:] + (0, 0, 128))
        lift = cv2.resize(lift, luma.shape[::-1], interpolation=cv2.INTER_LINEAR)
        luma = cv2.addWeighted(luma, change[0, 0], lift, 1, -128)
        chroma = cv2.transform(chroma, change[1:3, 1:])
    return cv2.cvtColorTwoPlane(luma, chroma, cv2.COLOR_YUV2BGR_NV12)


def _to_standard_range(image: Image, transfer: int) -> Image:
    # Colours are mixed as squares of screen values: near enough to light, and a root is quick to take.
    squares = cv2.transform(cv2.LUT(image, _screen_squares(transfer)), BT2020_TO_BT709_BGR)
    cv2.threshold(squares, 0, 0, cv2.THRESH_TOZERO, dst=squares)
    return cv2.convertScaleAbs(cv2.sqrt(squares, dst=squares))


@cache
def _screen_squares(transfer: int) -> Array:
    signal = np.linspace(0, 1, 256)
    light = (_pq_nits(signal) if transfer == PQ else _hlg_nits(signal)) / PAPER_WHITE_NITS
    excess = np.maximum(light - KNEE, 0) / (1 - KNEE)
    shown = np.minimum(light, KNEE) + (1 - KNEE) * excess / (1 + excess)
    return np.asarray((255 * shown ** (1 / SCREEN_GAMMA)) ** 2, np.float32)


def _pq_nits(signal: Array) -> Array:
    """The curve and constants of ITU-R BT.2100, as in `_hlg_nits`."""
    power = signal ** (1 / 78.84375)
    return np.asarray(10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** 6.27739)


def _hlg_nits(signal: Array) -> Array:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(HLG_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, bright) ** HLG_GAMMA)
