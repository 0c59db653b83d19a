from collections import Counter
from itertools import combinations

import cv2
import numpy as np
import pytest

from samples import art, pictures
from samples.cards import card_of, printed_deck
from samples.kinds import CARD_MM


def ink(name):
    return (art.DrawnArt().token(name, "dark").max(axis=2) < 128).astype(np.uint8)


def turned_silhouettes(name):
    """Centred on its mass, at one area, every ten degrees."""
    moments = cv2.moments(shape := ink(name))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    for degrees in range(0, 360, 10):
        warp = cv2.getRotationMatrix2D(centre, degrees, (500 / moments["m00"]) ** 0.5)
        warp[:, 2] += 32 - centre
        yield cv2.warpAffine(shape, warp, (64, 64)).ravel().astype(np.float32)


def test_there_are_45_pictures_with_a_moose_each_in_one_piece():
    assert len(set(pictures.names())) == 45 and "moose" in pictures.names()
    assert [name for name in pictures.names() if cv2.connectedComponents(ink(name))[0] != 2] == []


def test_no_two_silhouettes_are_alike_at_any_angle():
    shapes = {name: np.array(list(turned_silhouettes(name))) for name in pictures.names()}
    shared = {(a, b): (shapes[a] @ shapes[b][0]).max() for a, b in combinations(shapes, 2)}
    assert [pair for pair, area in shared.items() if area / (1000 - area) > 0.85] == []


@pytest.mark.parametrize(
    ("shape", "least", "most"), [("round", 1550, 1630), ("square", 1690, 1780), ("die_cut", 450, 900)]
)
def test_tokens_are_cut_to_their_shape(shape, least, most):
    sprite = art.token_sprite(art.DrawnArt(), "key", "colour", shape, 2.0)
    area_mm2 = sprite[..., 3].mean() / 255 * (45 * art.PAD) ** 2
    assert least < area_mm2 < most


def test_pictures_on_a_card_stay_apart_and_within_it():
    for card in map(card_of, printed_deck()):
        assert 3 <= len(card) <= 5
        assert all(
            abs(a.centre_mm - b.centre_mm) > a.radius_mm + b.radius_mm for a, b in combinations(card, 2)
        )
        assert all(
            max(abs(p.centre_mm.real), abs(p.centre_mm.imag)) + p.radius_mm < CARD_MM / 2 for p in card
        )


def test_the_printed_deck_shows_each_object_about_as_often():
    uses = Counter(name for card in printed_deck() for name in card)
    assert uses.pop("moose") == 12
    assert len(uses) == 44 and set(uses.values()) <= {4, 5}
