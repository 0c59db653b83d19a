"""A token that is carried off, as stills with the real segmenter."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.vision.table.scenes import id_of, plain, with_token, without_token
from vision.perceive.tokens import SPOT_AREAS, TokenTracker, _correlation, _normalised
from vision.segmenter.network import input_size, segment
from vision.steady import SteadyFrame

HOME = (640, 680)


def followed(pictures):
    """The key's state in each, at seven looks a second."""
    _, first, table = plain()
    tracker, states = TokenTracker(SteadyFrame.of_picture(0, first), table), []
    for number, picture in enumerate(pictures):
        frame = SteadyFrame.of_picture(number / 7, picture)
        tracker.update(
            frame, segment(frame.view(input_size(frame.size_px, 4 * table.token_px)), frame.size_px)
        )
        states.append(tracker.states[id_of("key")])
    return states


def in_a_glare(image, reach_px):
    """Which whitens the token at home from its left."""
    glare = np.zeros(image.shape[:2], np.float32)
    glare[HOME[1] - 20 : HOME[1] + 20, HOME[0] - 22 : HOME[0] - 22 + reach_px] = 0.9
    return (image + (255.0 - image) * cv2.GaussianBlur(glare, (0, 0), 2)[..., None]).astype(np.uint8)


@pytest.mark.parametrize("glare_px", [0, 27])
def test_a_token_stays_found_in_its_new_place_even_in_a_glare(glare_px):
    gone = without_token(plain()[1], "key")
    states = followed([gone] * 2 + [in_a_glare(with_token(gone, "key", HOME, 70), glare_px)] * 20)
    assert states[1].status == "not_found"
    assert all(each.status == "visible" and each.place == pytest.approx(HOME, abs=8) for each in states[-8:])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10_000).map(np.random.default_rng))
def test_the_quick_correlation_is_the_product_of_normalised_faces(rng):
    faces, noise = rng.uniform(0, 128, (2, 5, len(SPOT_AREAS), 3)).astype(np.float32)
    shown = (rng.random(faces.shape[:2]) < 0.6) * SPOT_AREAS
    products = (_normalised(faces, shown) * _normalised(faces + noise, shown)).sum(axis=1)
    assert _correlation(faces, faces + noise, shown) == pytest.approx(products, abs=1e-3)
