from importlib import resources
from typing import get_args

import mediapipe
import numpy as np
import pytest
from mediapipe.tasks.python import BaseOptions, vision

from samples.closeup import closeup, random_build
from samples.kinds import Surface
from samples.skeleton import Pose

HANDS_A_POSE = 12


@pytest.fixture(scope="module")
def finder():
    """MediaPipe with its default settings, which has to find the palm unaided."""
    model = resources.files("vision").joinpath("hand_landmarker.task").read_bytes()
    options = vision.HandLandmarkerOptions(BaseOptions(model_asset_buffer=model))
    with vision.HandLandmarker.create_from_options(options) as landmarker:
        yield landmarker


@pytest.mark.parametrize("pose", get_args(Pose))
def test_mediapipe_finds_the_drawn_hands_where_they_are(finder, pose):
    errors = []
    for seed in range(HANDS_A_POSE):
        shot = closeup(pose, random_build(seed), seed, surface=get_args(Surface)[seed % 3])
        rgb = mediapipe.Image(mediapipe.ImageFormat.SRGB, shot.image[..., ::-1].copy())
        for hand in finder.detect(rgb).hand_landmarks:
            found = np.array([(point.x, point.y) for point in hand]) * len(shot.image)
            errors.append(np.linalg.norm(found - shot.landmarks[:, :2], axis=1).mean() / shot.token_px)
    print(f"{pose}: {len(errors)} of {HANDS_A_POSE} found, {np.median(errors):.2f} token widths off")
    assert len(errors) >= 0.75 * HANDS_A_POSE
    assert np.median(errors) < 0.35


def test_a_raised_hand_looks_larger():
    low, high = (closeup("open", random_build(1), 1, height_mm).landmarks for height_mm in (0, 60))
    spans = [np.linalg.norm(hand[4, :2] - hand[20, :2]) for hand in (low, high)]
    assert spans[1] / spans[0] == pytest.approx(1.06, abs=0.02)
