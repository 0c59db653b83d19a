import cv2
import numpy as np
import pytest

from benchmarks.stills import blurred, exposed
from samples.surfaces import table_top
from tests.vision.table.scenes import id_of, plain, still, with_token, without_token
from vision.table import advise

ASIDE = 120, 360


def kinds(advice):
    return [note.kind for note in advice.notes]


@pytest.mark.parametrize("surface", ["cloth", "wood", "checked"])
def test_a_good_table_needs_no_advice(surface):
    advice = advise(still(surface=surface).picture())
    assert (advice.ready, kinds(advice), len(advice.tokens)) == (True, [], 45)


def glaring(image):
    x, y = plain()[0].places()["key"]
    rows, columns = np.indices(image.shape[:2])
    return np.clip(image + 420 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 1500)[..., None], 0, 255)


def two_touching(image):
    image = without_token(without_token(image, "key"), "duck")
    return with_token(with_token(image, "key", ASIDE), "duck", (ASIDE[0], ASIDE[1] + plain()[2].token_px))


FAULTS = {
    "too_far": lambda image: cv2.resize(image, None, fx=0.55, fy=0.55, interpolation=cv2.INTER_AREA),
    "too_dark": exposed(0.2),
    "blurred": blurred(2.2),
    "glare": lambda image: glaring(image).astype(np.uint8),
    "touching": two_touching,
    "out_of_view": lambda image: with_token(without_token(image, "key"), "key", (5, 360)),
    "look_alike": lambda image: with_token(without_token(image, "duck"), "key", ASIDE, 100),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_each_fault_is_named_and_no_other(kind):
    advice = advise(FAULTS[kind](plain()[1]))
    assert [note.kind for note in advice.notes if note.blocking] == [kind]
    assert not advice.ready


@pytest.mark.parametrize(("kind", "names"), [("touching", {"key", "duck"}), ("look_alike", {"key"})])
def test_a_fault_names_its_tokens(kind, names):
    scene, image, table = plain()
    advice = advise(FAULTS[kind](image), known=table.token_set.renamed(scene.names(table)))
    assert len(advice.notes[0].tokens) == 2
    assert names <= set(advice.notes[0].tokens)
    assert all(name in advice.notes[0].text for name in names)


@pytest.mark.parametrize("surface", ["cloth", "checked"])
def test_a_smaller_set_plays_with_a_notice(surface):
    advice = advise(still(count=20, seed=18, surface=surface).picture())
    assert (advice.ready, kinds(advice)) == (True, ["few_tokens"])


def test_burnt_out_paper_is_told():
    assert "too_bright" in kinds(advise(exposed(1.3)(plain()[1])))


def test_a_token_too_many_is_told():
    assert "many_tokens" in kinds(advise(with_token(plain()[1], "key", ASIDE)))


def test_an_empty_middle_is_told():
    assert "moose_unclear" in kinds(advise(without_token(plain()[1], "moose")))


def test_a_token_that_the_saved_set_lacks_is_told():
    _, image, table = plain()
    known = advise(without_token(image, "key")).table.token_set
    advice = advise(image, known=known)
    (stranger,) = advice.notes[0].tokens
    assert (advice.ready, kinds(advice)) == (True, ["unknown_tokens"])
    assert advice.tokens[stranger].centre == table.tokens[id_of("key")].centre


def test_a_bare_table_has_no_tokens():
    assert kinds(advise(table_top("cloth", 1, (1280, 720), 1.1))) == ["no_tokens"]


def test_coins_are_counted_but_are_no_set():
    image, rng = table_top("wood", 2, (1280, 720), 1.1), np.random.default_rng(0)
    for number in range(14):
        centre, radius = (200 + number % 5 * 210, 150 + number // 5 * 200), int(rng.integers(32, 48))
        cv2.circle(image, centre, radius, rng.integers(40, 110, 3).tolist(), cv2.FILLED, cv2.LINE_AA)
        cv2.circle(image, centre, radius - 7, (30, 40, 50), 2, cv2.LINE_AA)
    advice = advise(image)
    assert (len(advice.tokens), kinds(advice)) == (14, ["not_a_set"])


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (17, 23)])
def test_a_picture_of_any_size_gets_an_answer(shape):
    assert not advise(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)).ready
