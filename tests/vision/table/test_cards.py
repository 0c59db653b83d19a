from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from benchmarks.stills import CARDS
from samples.art import DrawnArt
from tests.vision.table.scenes import plain, shadowed, still
from vision.table import learn_table, read_card, read_cards

SIDES = ("colour", "dark")


@pytest.mark.parametrize("tokens", SIDES)
@pytest.mark.parametrize("cards", SIDES)
@pytest.mark.parametrize(("shape", "surface"), [("die_cut", "wood"), ("round", "checked")])
def test_cards_are_read_in_every_pairing_of_sides(tokens, cards, shape, surface):
    scene = still(tokens, cards, seed=3, shape=shape, surface=surface)
    assert scene.cards_read(learn_table(scene.picture(), tokens)) == CARDS


def test_a_steep_tilt_is_undone():
    scene = still("dark", tilt_deg=35, size_px=(1920, 1080))
    table = learn_table(scene.picture())
    assert np.linalg.cond(table.tilt.squash) == pytest.approx(1 / np.cos(np.radians(35)), abs=0.05)
    assert scene.cards_read(table) == CARDS


@dataclass(frozen=True)
class PaleOnTheLeft(DrawnArt):
    """The left half of each colour token's picture has all but faded away."""

    def token(self, name, side):
        face = super().token(name, side).astype(float)
        left = face[:, : len(face) // 2]
        left[:] = face[0, 0] + (left - face[0, 0]) * 0.05 / (
            np.abs(left / face[0, 0] - 1).mean(2, keepdims=True) + 0.02
        )
        return face.astype(np.uint8)


def test_a_picture_s_palest_parts_count_toward_its_silhouette():
    scene = still(cards="dark", size_px=(1920, 1080), art=PaleOnTheLeft())
    assert scene.cards_read(learn_table(scene.picture())) == CARDS


@dataclass(frozen=True)
class PartlyGrey(DrawnArt):
    grey: frozenset = frozenset()

    def token(self, name, side):
        return in_grey(super().token(name, side)) if name in self.grey else super().token(name, side)

    def card(self, objects, side):
        face = super().card(objects, side)
        return in_grey(face) if self.grey >= set(objects) else face


def in_grey(face):
    return np.dstack([cv2.cvtColor(face[..., :3], cv2.COLOR_BGR2GRAY)] * 3 + [face[..., 3:]])


@pytest.mark.parametrize("side", SIDES)
def test_a_card_of_grey_things_is_told_from_a_dark_one(side):
    objects = frozenset(still().film.script.rounds[0].card)
    scene = still(cards=side, art=PartlyGrey(grey=objects))
    table, (_, image) = learn_table(scene.picture()), next(scene.cards())
    (face,) = scene.faces(table, image)
    assert {scene.names(table)[token] for token in face.objects} == objects


def last_card():
    scene, _, table = plain()
    objects, image = list(scene.cards())[-1]
    return objects, image, scene.faces(table, image)[0]


def test_a_card_in_plain_view_is_whole_and_sure():
    _, _, face = last_card()
    assert face.whole
    assert face.sureness > 0.5


def test_the_deck_shows_the_other_side():
    _, image, table = plain()
    assert [reading.side for reading in read_cards(table, image, table.cards[0].box())] == ["dark"]


def test_tokens_are_no_card():
    _, image, table = plain()
    assert read_cards(table, image, table.tokens[table.moose].box(table.token_px)) == []


def test_a_card_half_in_shade_is_read():
    scene, _, table = plain()
    objects, image, face = last_card()
    (shaded,) = scene.faces(table, shadowed(image, face.piece.centre[0], 0.35))
    assert {scene.names(table)[token] for token in shaded.objects} == objects


def test_a_card_with_a_picture_under_a_finger_is_never_whole():
    scene, _, table = plain()
    objects, image, face = last_card()
    readings = []
    for turn in np.exp(2j * np.pi * np.arange(16) / 16):
        tip, knuckle = (complex(*face.piece.centre) + turn * face.piece.radius_px * r for r in (0.6, 3))
        ends = [(round(end.real), round(end.imag)) for end in (tip, knuckle)]
        readings += scene.faces(table, cv2.line(image.copy(), *ends, (110, 140, 200), 34))
    lacking = [each for each in readings if {scene.names(table)[t] for t in each.objects} != objects]
    assert len(lacking) >= 4
    assert not any(reading.whole for reading in lacking)


def test_a_fingertip_that_nobody_has_noticed_is_no_picture_of_a_dark_card():
    scene = still(cards="dark")
    table, (objects, image) = learn_table(scene.picture()), list(scene.cards())[-1]
    face = scene.faces(table, image)[0]
    # The barest place on the card, as far as can be from its pictures.
    spots = face.piece.spots()[2]
    bare = max(spots, key=lambda spot: min(np.hypot(*(spot - each.centre)) for each in face.pictures))
    radius_px = round(0.15 * face.piece.radius_px)
    touched = cv2.circle(
        image.copy(), bare.round().astype(int).tolist(), radius_px, (140, 150, 175), cv2.FILLED
    )
    reading = read_card(table, touched, face.piece, hidden=np.zeros(image.shape[:2], np.uint8))
    assert set(reading.objects) == set(face.objects)
    assert len(reading.objects) == len(objects)
