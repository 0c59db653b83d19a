import math

import cv2
import numpy as np
import pytest

from samples.art import DrawnArt
from samples.cards import card_of
from samples.kinds import CARD_MM
from tests.vision.table.scenes import plain, shadowed
from vision.table import shared_pictures

MARGIN_PX, CARD_PX = 40, 300
NEAR_PX = 15  # a picture's centre of ink lies so near its token's middle


def photo(*objects, side="colour"):
    face = cv2.resize(DrawnArt().card(objects, side), (CARD_PX, CARD_PX), interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(face, *[MARGIN_PX] * 4, cv2.BORDER_CONSTANT, value=(40, 60, 50))


def name_at(objects, point):
    place_mm = (complex(*point) - (MARGIN_PX + CARD_PX / 2) * (1 + 1j)) * CARD_MM / CARD_PX
    return min(card_of(objects), key=lambda printed: abs(printed.centre_mm - place_mm)).name


ONE, OTHER = ("key", "duck", "cherries", "moon"), ("banana", "cherries", "crab", "star", "cat")


@pytest.mark.parametrize("side", ["colour", "dark"])
def test_two_cards_share_one_picture(side):
    (shared,) = shared_pictures(photo(*ONE), photo(*OTHER, side=side))
    assert (name_at(ONE, shared.a), name_at(OTHER, shared.b)) == ("cherries", "cherries")


def test_several_shared_pictures_come_surest_first():
    other = ("duck", "star", "key")
    shared = shared_pictures(photo(*ONE), photo(*other))
    assert {(name_at(ONE, m.a), name_at(other, m.b)) for m in shared} == {("key", "key"), ("duck", "duck")}
    assert shared[0].score >= shared[1].score


def test_cards_that_share_nothing_have_no_match():
    assert shared_pictures(photo("key", "duck", "cherries"), photo("ladder", "heart", "umbrella")) == []


def test_a_shadow_across_a_card_changes_nothing():
    first = shared_pictures(shadowed(photo(*ONE), 190, 0.4), shadowed(photo(*OTHER), 150, 0.4))[0]
    assert (name_at(ONE, first.a), name_at(OTHER, first.b)) == ("cherries", "cherries")


def test_a_card_that_fills_the_photo_is_read():
    inner = np.s_[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]
    (shared,) = shared_pictures(photo(*ONE)[inner], photo(*OTHER)[inner])
    assert name_at(ONE, np.add(shared.a, MARGIN_PX)) == "cherries"


def test_a_card_s_pictures_are_found_on_a_table():
    scene, image, _ = plain()
    shared = shared_pictures(photo(*ONE), image)
    assert {name_at(ONE, match.a) for match in shared} == set(ONE)
    assert all(math.dist(m.b, scene.places()[name_at(ONE, m.a)]) < NEAR_PX for m in shared)
