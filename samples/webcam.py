"""What a cheap camera does to a film: it pumps, hunts for focus, shakes and loses frames."""

import math
import random
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .kinds import heading
from .pace import Range
from .stage import Stage

_METERING_STEP_S = 0.1  # at which the camera meters the scene
_SHAKE_PX = (1.0, 3.2)  # in a picture 720 high
_SHAKE_S = 0.3
_SHAKING_LOUDNESS = 0.15  # a softer touch moves nothing
_HUNT_EVERY_S = (7.0, 25.0)
_LOST_SHARE = (0.005, 0.04)
_OUTAGE_S = (0.3, 2.0)
_OUTAGE_SHARE = 0.2  # of rounds


@dataclass(frozen=True)
class Settings:
    """The state of the camera in one frame. The defaults are those of a perfect one."""

    gain: float = 1.0
    offset: float = 0.0  # in grey levels
    warmth: float = 0.0  # the share by which red is raised and blue lowered
    blur_px: float = 0.0
    shake_px: complex = 0j


class WebcamEffects:
    def __init__(self, stage: Stage) -> None:
        rng = random.Random(f"webcam {stage.script.seed}")
        self.exposure_s = min(
            1 / stage.script.look.fps, max(stage.script.look.exposure_s, 1 / rng.uniform(35, 70))
        )
        self._scale = stage.script.look.size_px[1] / 720
        self._times_s = np.arange(0, stage.quiet_s + 2, _METERING_STEP_S)
        busy = np.array(_metered(stage, self._times_s.tolist(), lag_s=rng.uniform(0.3, 1.0)))
        drift, tint = (np.sin(self._times_s * rng.uniform(0.2, 0.9) + rng.uniform(0, 7)) for _ in range(2))
        self._gain = 1 + rng.choice((-1, 1)) * rng.uniform(0.08, 0.22) * (busy - 0.3) + 0.035 * drift
        self._offset = rng.uniform(-12, 12) * busy + 3 * tint
        self._warmth = rng.uniform(-0.07, 0.02) * busy + 0.02 * tint
        self.hunts_s: list[Range] = []
        at_s = rng.uniform(3, 9)
        while at_s < stage.quiet_s:
            self.hunts_s.append((at_s, at_s + rng.uniform(0.4, 1.2)))
            at_s += rng.uniform(*_HUNT_EVERY_S)
        self._hunt_blur_px = rng.uniform(1.3, 2.8)
        self._slaps_s = sorted(knock.at_s for knock in stage.knocks if knock.force >= _SHAKING_LOUDNESS)
        self._kicks_px = [rng.uniform(*_SHAKE_PX) * heading(rng.uniform(0, 360)) for _ in self._slaps_s]
        self._ring_hz = rng.uniform(6, 13)

    def at(self, at_s: float) -> Settings:
        gain, offset, warmth = (
            float(np.interp(at_s, self._times_s, curve)) for curve in (self._gain, self._offset, self._warmth)
        )
        shares = [(at_s - start) / (end - start) for start, end in self.hunts_s if start < at_s < end]
        # The lens goes too far one way, then the other.
        blur_px = sum(self._hunt_blur_px * abs(math.sin(2 * math.pi * share)) for share in shares)
        return Settings(gain, offset, warmth, blur_px * self._scale, self._shake_px(at_s) * self._scale)

    def _shake_px(self, at_s: float) -> complex:
        shake = 0j
        for slap in range(bisect_right(self._slaps_s, at_s - _SHAKE_S), bisect_right(self._slaps_s, at_s)):
            since_s = at_s - self._slaps_s[slap]
            swing = math.sin(2 * math.pi * self._ring_hz * since_s) * (1 - since_s / _SHAKE_S)
            shake += self._kicks_px[slap] * swing
        return shake


def _metered(stage: Stage, times_s: list[float], lag_s: float) -> list[float]:
    """From 0 to 1, and late: how much of the table the arms cover."""
    levels = [0.0]
    for at_s in times_s[1:]:
        out_mm = sum(abs(limb.arm.at(at_s).place_mm - limb.rest_mm) for limb in stage.limbs.values())
        levels.append(levels[-1] + (min(1, out_mm / 1200) - levels[-1]) * _METERING_STEP_S / lag_s)
    return levels


def outages_s(stage: Stage, cards_s: list[float]) -> list[Range]:
    """When no frame arrives at all. A film in which hiding is frequent has at least one such run."""
    if stage.script.hiding != "frequent" or not cards_s:
        return []
    rng = random.Random(f"outages {stage.script.seed}")
    rounds = list(pairwise([*cards_s, stage.quiet_s]))
    struck = [each for each in rounds if rng.random() < _OUTAGE_SHARE] or [rng.choice(rounds)]
    starts_s = [rng.uniform(shown_s - 0.5, next_s - _OUTAGE_S[1] - 0.5) for shown_s, next_s in struck]
    return [(at_s, at_s + rng.uniform(*_OUTAGE_S)) for at_s in starts_s]


def lost_frames(stage: Stage, count: int, outages: list[Range]) -> frozenset[int]:
    """Their numbers. The first and the last frame always arrive."""
    rng, fps = random.Random(f"lost frames {stage.script.seed}"), stage.script.look.fps
    share = rng.uniform(*_LOST_SHARE) if "webcam" in stage.script.habits else 0
    return frozenset(
        number
        for number in range(1, count - 1)
        if rng.random() < share or any(start <= number / fps < end for start, end in outages)
    )
