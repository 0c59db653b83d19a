import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.stills import blurred, exposed
from samples.surfaces import table_top
from tests.vision.table.scenes import id_of, plain, still, with_token, without_token
from vision.table import learn_table

TABLES = {
    "round on cloth": still(),
    "square on wood, dark": still("dark", shape="square", surface="wood"),
    "die-cut on wood": still(shape="die_cut", surface="wood"),
    "round on checks, dark": still("dark", surface="checked"),
    "die-cut on checks, dark": still("dark", seed=11, shape="die_cut", surface="checked"),
    "mugs and phones": still(clutter=3, surface="wood"),
    "lamplight": still(light=0.45, noise=4, surface="checked"),
    "overexposed": still(lens=exposed(1.3), shape="square"),
    "out of focus": still(lens=blurred(1.5), shape="square"),
    "tilted": still(tilt_deg=35, size_px=(1920, 1080)),
    "480p": still(size_px=(854, 480), surface="wood"),
    "4K": still(size_px=(3840, 2160)),
    "twelve tokens": still(count=12, surface="checked"),
}


@pytest.mark.parametrize("scene", TABLES.values(), ids=TABLES)
def test_every_token_the_moose_and_the_deck_are_found(scene):
    table = learn_table(scene.picture())
    assert scene.is_learnt(table)
    assert table.token_set.side == scene.rules.tokens


def test_an_upright_picture_gives_the_same_places():
    _, image, table = plain()
    upright = learn_table(cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE))
    back = {token: (p.centre[1], len(image) - 1 - p.centre[0]) for token, p in upright.tokens.items()}
    assert len(back) == 45
    assert all(min(math.dist(p.centre, at) for at in back.values()) < 2 for p in table.tokens.values())
    assert math.dist(back[upright.moose], table.tokens[table.moose].centre) < 2


def test_a_camera_far_away_is_made_up_for_by_its_pixels():
    _, image, _ = plain()
    far = cv2.copyMakeBorder(image, 540, 540, 960, 960, cv2.BORDER_CONSTANT, value=image[360, 5].tolist())
    assert len(learn_table(far).tokens) == 45


def test_the_moose_is_unclear_when_the_middle_is_empty():
    _, image, table = plain()
    assert table.moose_is_clear
    assert not learn_table(without_token(image, "moose")).moose_is_clear


@pytest.mark.parametrize(("tokens", "shape"), [("colour", "square"), ("dark", "round")])
def test_a_known_set_names_the_tokens_of_another_table(tokens, shape):
    scene, _, table = plain()
    other = still(tokens, seed=2, shape=shape, surface="wood")
    names = other.names(learn_table(other.picture(), tokens, table.token_set.renamed(scene.names(table))))
    assert len(names) == 45
    assert list(names) == list(names.values())


def test_a_known_set_s_moose_counts_wherever_it_lies():
    _, image, table = plain()
    assert learn_table(image, known=replace(table.token_set, moose=id_of("key"))).moose == id_of("key")


def keyboard():
    image = np.full((720, 1280, 3), 40, np.uint8)
    for number, legend in enumerate("F1+=[{|'2}]\\-\"QW;:"):
        at = 100 + number % 6 * 200, 150 + number // 6 * 220
        cv2.putText(image, legend, at, cv2.FONT_HERSHEY_SIMPLEX, 2, (255, 255, 255), 8)
    return image


def copies_of_one_token():
    image = table_top("cloth", 1, (1280, 720), 1.1)
    for number in range(15):
        image = with_token(image, "key", (300 + number % 5 * 150, 200 + number // 5 * 150), 25 * number)
    return image


NO_TABLES = {
    "bare checks": lambda: table_top("checked", 1, (1280, 720), 1.1),
    "bare wood": lambda: table_top("wood", 1, (1280, 720), 1.1),
    "black": lambda: np.zeros((720, 1280, 3), np.uint8),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (360, 640, 3), np.uint8),
    "a keyboard": keyboard,
    "copies of one token": copies_of_one_token,
    "too few for a game": lambda: still(count=6).picture(),
}


@pytest.mark.parametrize("make", NO_TABLES.values(), ids=NO_TABLES)
def test_nothing_else_is_a_table(make):
    assert learn_table(make()) is None
