"""From sighted hands to labelled features, with other proportions and other habits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.renders import Sighting
from samples.skeleton import Pose
from vision.kinds import Array
from vision.press_form import KNUCKLES, Features, features, in_hand_frame

FAIR_POSES: tuple[Pose, ...] = ("three_fingers", "carrying")  # a claw has all three fingers down
CLAW_SHARE = 0.15  # of the variations that other poses get: few press so, and a claw is close to a fist
FOLDS = ((2, 3), (1, 2, 3), (0, 2, 3))  # the fingers drawn back when only two press, or one
FOLDED_SHARE = 0.15  # of three-finger hands are made into such presses


@dataclass(frozen=True)
class Example:
    features: Features
    is_fair: bool


def varied(sightings: Iterable[Sighting], copies: int, rng: Generator) -> Iterator[Example]:
    for each in sightings:
        for _ in range(round(copies * CLAW_SHARE) if each.pose == "carrying" else copies):
            is_fair = each.pose in FAIR_POSES
            reaches = _reaches(each.pose, rng)
            if each.pose == "three_fingers" and rng.random() < FOLDED_SHARE:
                reaches[list(FOLDS[rng.integers(len(FOLDS))])] *= rng.uniform(0.15, 0.55)
                is_fair = False
            points = _reshaped(in_hand_frame(each.landmarks), reaches, rng)
            yield Example(features(points), is_fair)


def _reaches(pose: Pose, rng: Generator) -> Array:
    """How long each finger looks, as a share of what was seen."""
    reaches = rng.normal(1, 0.04, 4) * rng.uniform(0.85, 1.15)
    if pose == "three_fingers":
        reaches *= rng.choice([1, rng.uniform(0.6, 1)])  # fingers that come down steeply
        reaches[3] *= rng.uniform(0.4, 1.25)  # the little finger is free
    return reaches


def _reshaped(points: Array, reaches: Array, rng: Generator) -> Array:
    joints = points[:, 0] + 1j * points[:, 1]
    turns = rng.normal(0, 0.08) + rng.normal(0, (0.03, 0.03, 0.03, 0.15))
    for knuckle, change in zip(KNUCKLES, reaches * np.exp(1j * turns), strict=True):
        finger = slice(knuckle + 1, knuckle + 4)
        joints[finger] = joints[knuckle] + (joints[finger] - joints[knuckle]) * change
    joints[2:5] = joints[1] + (joints[2:5] - joints[1]) * rng.normal(1, 0.12) * np.exp(
        1j * rng.normal(0, 0.25)
    )
    reshaped = np.column_stack([joints.real * rng.normal(1, 0.08), joints.imag])
    reshaped[0] += rng.normal(0, (0.06, 0.1))  # the wrist is often guessed: under a sleeve, or out of view
    return reshaped + rng.normal(0, 0.015, reshaped.shape)
