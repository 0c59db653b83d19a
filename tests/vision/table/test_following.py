import math

import cv2
import numpy as np
import pytest

from tests.vision.table.scenes import id_of, plain, with_token, without_token
from vision.table import find_tokens

ASIDE = 120, 360


def found(image, *names, near=ASIDE):
    _, _, table = plain()
    where = cv2.circle(np.zeros(image.shape[:2], np.uint8), near, 60, 1, cv2.FILLED)[::4, ::4]
    pieces = find_tokens(table, image, map(id_of, names), where)
    return {name: pieces[id_of(name)].centre for name in names if id_of(name) in pieces}


def moved(name, to=ASIDE, turn_deg=70):
    return with_token(without_token(plain()[1], name), name, to, turn_deg)


@pytest.mark.parametrize("name", ["key", "rabbit", "cherries"])
def test_a_moved_token_is_found_at_any_angle(name):
    assert math.dist(found(moved(name), name, "duck")[name], ASIDE) < 2


def test_another_token_is_not_taken_for_it():
    assert found(moved("banana"), "moon", "duck") == {}


def test_only_the_given_part_of_the_picture_is_searched():
    assert found(moved("key"), "key", near=(1150, 360)) == {}


def test_a_token_half_under_a_hand_is_found():
    image = moved("crab")
    image[300:420, 40:116] = 110, 140, 200
    assert math.dist(found(image, "crab", "duck")["crab"], ASIDE) < 5


def test_a_token_partly_out_of_the_picture_is_found():
    assert math.dist(found(moved("crab", (6, 360)), "crab", near=(6, 360))["crab"], (6, 360)) < 5
