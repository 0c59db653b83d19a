"""The ranges that a close-up's people, camera and room are drawn from."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

Range = tuple[float, float]  # the least and the most


@dataclass(frozen=True)
class Ranges:
    first_seed: int
    hand_size: Range = (0.66, 1.12)  # of an adult's: the least is a six-year-old's
    token_mm: Range = (36.0, 56.0)
    tilt_deg: Range = (0.0, 50.0)  # of the ray to the token, so more than the camera's own
    camera_mm: Range = (650.0, 1500.0)
    frames_per_s: Range = (15.0, 60.0)
    unevenness: Range = (0.0, 0.25)  # of the time between two frames
    reach_s: Range = (0.2, 0.85)
    hover_mm: Range = (13.0, 72.0)
    drop_s: Range = (0.04, 0.22)
    soft_drop_s: Range = (0.14, 0.5)
    skid_mm: Range = (3.0, 34.0)
    # Many hands pause in the air as still as if they were down. Only how they came there tells.
    tremor_mm: Range = (0.03, 2.2)
    drift_mm: Range = (0.03, 5.0)  # during a hover
    bend_rad: Range = (0.05, 0.6)  # of the fingers, down from the knuckles


TRAINING = Ranges(first_seed=0)
CALIBRATION = Ranges(first_seed=1_000_000)
# These reach beyond the others. Nothing may be trained or tuned on them.
UNSEEN = Ranges(
    first_seed=2_000_000,
    hand_size=(0.58, 1.2),
    token_mm=(32.0, 62.0),
    tilt_deg=(15.0, 56.0),
    camera_mm=(520.0, 1900.0),
    frames_per_s=(12.0, 72.0),
    unevenness=(0.15, 0.4),
    reach_s=(0.14, 1.2),
    hover_mm=(9.0, 90.0),
    drop_s=(0.03, 0.32),
    soft_drop_s=(0.1, 0.7),
    skid_mm=(10.0, 40.0),
    tremor_mm=(0.02, 3.0),
    drift_mm=(0.02, 8.0),
    bend_rad=(0.2, 0.8),
)


def log_uniform(rng: Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def any_direction(rng: Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


def scatter(rng: Generator, sigma: float) -> complex:
    return complex(*rng.normal(0, sigma, 2))
