"""The shipped network, on training scenes from a seed that it was not trained on."""

import numpy as np
import pytest

from models.segmenter.scenes import SCENE_PX, Stock, random_scene
from vision.segmenter.channels import Label
from vision.segmenter.network import input_size, segment


@pytest.fixture(scope="module")
def labels():
    """The true and the found label of every cell."""
    rng = np.random.default_rng(900)
    stock = Stock(rng, 4)
    scenes = [random_scene(rng, stock) for _ in range(40)]
    found = [segment(scene.image, (SCENE_PX, SCENE_PX)).chances.argmax(axis=0) for scene in scenes]
    return np.array([scene.answer[..., 0] for scene in scenes]), np.array(found)


@pytest.mark.parametrize("label", [Label.TABLE, Label.HAND, Label.ARM, Label.BODY, Label.TOKEN])
def test_most_of_each_kind_is_found_and_little_else(labels, label):
    true, found = (each == label for each in labels)
    assert (true & found).sum() / (true | found).sum() > 0.6


@pytest.mark.parametrize("size_px", [(1280, 720), (720, 1280), (3840, 2160), (200, 200), (4000, 300)])
@pytest.mark.parametrize("hand_px", [10, 200, 5000])
def test_any_picture_gets_an_input_that_the_network_can_take(size_px, hand_px):
    assert all(side % 32 == 0 and 32 <= side <= 608 for side in input_size(size_px, hand_px))
