"""Hands from the project's simulator, with the landmarks that MediaPipe really finds on them."""

import random
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np

from samples.arms import Arm
from samples.closeup import Closeup, closeup, random_build
from samples.kinds import HANDS, Surface, heading
from samples.optics import Lens
from samples.skeleton import Pose, Stance
from vision.kinds import Array, Image
from vision.perceive.mediapipe_hands import HandFinder
from vision.states import MIDDLE_TIP, PRESSING_TIPS, WRIST

# Each pose, the ones that a hurried player blurs it with, and how far it may go and still be itself.
VARIETIES: tuple[tuple[Pose, Pose, float], ...] = (
    ("three_fingers", "open", 0.6),
    ("three_fingers", "resting", 0.7),
    ("three_fingers", "carrying", 0.6),
    ("three_fingers", "one_finger", 0.12),
    ("one_finger", "open", 0.45),
    ("one_finger", "three_fingers", 0.4),
    ("flat_palm", "open", 0.2),
    ("fist", "carrying", 0.2),
    ("carrying", "three_fingers", 0.2),
)
VIEWS = 2  # of each stance; drawing a new one costs more than a new view
PX_PER_MM = 1.2
CROWDED = 0.3  # the share of views in which a rival's fingers lie on top
AIM_ERROR = 0.06  # hand lengths by which the arm's outline misplaces fingertip and wrist


@dataclass(frozen=True, eq=False)
class Sighting:
    pose: Pose
    landmarks: Array


def sightings(people: range, surfaces: tuple[Surface, ...]) -> Iterator[Sighting]:
    """Every variety from each person, who is a seed. Hands that MediaPipe misses are left out."""
    with closing(HandFinder()) as finder:
        for person in people:
            rng, build = random.Random(person), random_build(person)
            for pose, towards, most in VARIETIES:
                stance = Stance(pose, towards, rng.uniform(0, most))
                for _ in range(VIEWS):
                    view = closeup(stance, build, rng.getrandbits(32), 0, rng.choice(surfaces), PX_PER_MM)
                    found = finder.find_at(_as_filmed(view, person + 1, rng), *_aim(view, rng))
                    if found is not None:
                        yield Sighting(pose, found)


def _aim(view: Closeup, rng: random.Random) -> tuple[Array, Array]:
    points = view.landmarks[:, :2]
    wrist, along = points[WRIST], points[MIDDLE_TIP - 3] - points[WRIST]
    # The caller knows how far the hand reaches, but not whether its fingers are folded.
    reach = max(((points - wrist) @ along).max() / (along @ along), rng.uniform(1, 1.9))
    errors = np.array([rng.gauss(0, AIM_ERROR) for _ in range(4)]) * reach * np.linalg.norm(along)
    return wrist + along * reach + errors[:2], wrist + errors[2:]


def _as_filmed(view: Closeup, rival: int, rng: random.Random) -> Image:
    image = view.image.copy()
    if rng.random() < CROWDED:
        _add_rival(image, view.landmarks, rival, rng)
    blurred = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1.5))
    jpeg = cv2.imencode(".jpg", blurred, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(40, 95)])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def _add_rival(image: Image, landmarks: Array, rival: int, rng: random.Random) -> None:
    side_px = len(image)
    tips = complex(*landmarks[PRESSING_TIPS, :2].mean(axis=0))
    pointing = tips - complex(*landmarks[WRIST, :2])
    pointing *= heading(rng.uniform(60, 300)) / abs(pointing)
    place_mm = (tips - complex(side_px, side_px) / 2) / PX_PER_MM + pointing * rng.uniform(-15, 10)
    arm = Arm(random_build(rival), rng.choice(HANDS), Stance("three_fingers"), place_mm, 12, pointing)
    for patch in arm.patches(Lens((side_px, side_px), PX_PER_MM), 0.35 * heading(rng.uniform(0, 360))):
        patch.apply(image)
