"""From sighted hands to labelled features: other proportions, other habits, and a motion for each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.renders import Sighting
from samples.skeleton import Pose
from vision.kinds import Array
from vision.press_form import KNUCKLES, Features, Form, Motion, features, in_hand_frame

# What each pose may be doing, as often as it is listed. A token can be dragged, and any hand can hover.
DOINGS: dict[Pose, tuple[Form, ...]] = {
    "three_fingers": ("three_fingers",) * 6 + ("hover", "carry"),
    "one_finger": ("other_press",) * 6 + ("hover", "carry"),
    "flat_palm": ("other_press",) * 6 + ("hover",),
    "fist": ("other_press",) * 6 + ("hover",),
    "open": ("hover",),
    "carrying": ("carry",) * 6 + ("three_fingers",),  # at rest, a claw has all three fingers down
}
FOLDS = ((2, 3), (1, 2, 3), (0, 2, 3))  # the fingers drawn back when only two press, or one
FOLDED_SHARE = 0.15  # of three-finger hands are made into such presses
CAMERA_MM = (600, 1300)
SIZE_NOISE = 0.012  # of a hand's measured size


@dataclass(frozen=True)
class Example:
    features: Features
    form: Form


def as_seen(sightings: Iterable[Sighting], rng: Generator) -> Iterator[Example]:
    """For testing: MediaPipe's landmarks untouched, once for each thing that the pose may be doing."""
    for each in sightings:
        for form in dict.fromkeys(DOINGS[each.pose]):
            yield Example(features(each.landmarks, _motion(form, rng)), form)


def varied(sightings: Iterable[Sighting], copies: int, rng: Generator) -> Iterator[Example]:
    for each in sightings:
        for _ in range(copies):
            form = DOINGS[each.pose][rng.integers(len(DOINGS[each.pose]))]
            reaches = _reaches(each.pose, rng)
            if form == "three_fingers" and rng.random() < FOLDED_SHARE:
                reaches[list(FOLDS[rng.integers(len(FOLDS))])] *= rng.uniform(0.15, 0.55)
                form = "other_press"
            points = _reshaped(in_hand_frame(each.landmarks), reaches, rng)
            yield Example(features(points, _motion(form, rng)), form)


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


def _motion(form: Form, rng: Generator) -> Motion:
    """Drawn from the ranges in which the simulator's players hover, land, skid and carry."""
    level, unmoved = rng.normal(1, SIZE_NOISE), abs(rng.normal(0, 0.04))
    if form == "hover":
        if rng.random() < 0.3:  # passing over
            return Motion(rng.uniform(2, 12), 0, level, unmoved)
        return Motion(abs(rng.normal(0, 0.6)), rng.uniform(0, 0.3), level, unmoved)
    lowered = level - rng.uniform(15, 70) / rng.uniform(*CAMERA_MM)
    if form == "carry":
        rest_s = rng.choice([0, rng.uniform(0, 0.5)])
        return Motion(rng.uniform(0, 8) * (rest_s == 0), rest_s, rng.uniform(0.92, 1.08), rng.uniform(0.5, 3))
    if rng.random() < 0.2:  # skidding
        return Motion(rng.uniform(0, 2), rng.uniform(0, 0.2), lowered, rng.uniform(0, 0.3))
    return Motion(abs(rng.normal(0, 0.25)), rng.uniform(0.05, 1.2), lowered, unmoved)
