import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.renders import sightings
from samples.skeleton import Stance, skeleton
from tests.vision.refusals import refused
from vision.perceive.mediapipe_hands import HandFinder
from vision.press_form import PressModel, features
from vision.sources.video import Video

FOOTAGE = Path(__file__).parents[2].parent / "shared" / "footage"
MODEL = PressModel.load()
CHANCES_OF_FORMAT_1 = {
    "three_fingers": 2.1046e-05,
    "one_finger": 0.999576,
    "flat_palm": 0.999854,
    "open": 0.944989,
    "carrying": 0.0487869,
}


def hand(pose):
    return skeleton(Stance(pose), False, 0).joints_mm


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(0, 7), st.floats(0.2, 9), st.booleans(), st.floats(-999, 999))
def test_features_ignore_turning_scale_mirroring_and_place(angle, scale, mirrored, shift):
    turn = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    moved = hand("one_finger") * (-1 if mirrored else 1, 1, 1) @ turn * scale + shift
    assert features(moved) == pytest.approx(features(hand("one_finger")), abs=0.0011)


@pytest.mark.parametrize(
    ("pose", "is_bad"), [("three_fingers", False), ("carrying", False), ("one_finger", True), ("fist", True)]
)
def test_the_pose_decides(pose, is_bad):
    assert MODEL.is_bad_form(features(hand(pose))) == is_bad


def test_on_new_hands_bad_form_is_caught_and_fair_presses_stand():
    seen = list(sightings(range(900, 904), ("checked",)))
    voided = {pose: [] for pose in ("three_fingers", "one_finger", "flat_palm", "fist", "carrying")}
    for each in seen:
        voided[each.pose].append(MODEL.is_bad_form(features(each.landmarks)))
    assert len(voided["three_fingers"]) >= 28
    assert sum(voided["three_fingers"]) <= 1
    assert np.mean(voided["one_finger"] + voided["flat_palm"] + voided["fist"]) >= 0.75


def test_doubt_favours_the_player():
    unsure = PressModel(((np.zeros((20, 1)), np.log([0.22 / 0.78])),))
    assert unsure.bad_form_chance((0.0,) * 20) == pytest.approx(0.78)
    assert not unsure.is_bad_form(features(hand("one_finger")))
    assert not MODEL.is_bad_form(())
    assert np.isfinite(features(np.zeros((21, 3)))).all()


def test_a_file_of_format_1_gives_the_chances_that_its_release_gave():
    old = PressModel.load(Path(__file__).parent / "format-1" / "press_model.json")
    chances = {pose: old.bad_form_chance(features(hand(pose))) for pose in CHANCES_OF_FORMAT_1}
    assert chances == pytest.approx(CHANCES_OF_FORMAT_1, rel=1e-4)


def test_a_file_of_format_2_opens(tmp_path):
    layer = {"weights": [[0.1]] * 20, "biases": [-2]}
    (tmp_path / "m.json").write_text(json.dumps({"format": 2, "layers": [layer]}))
    assert PressModel.load(tmp_path / "m.json").bad_form_chance((1.0,) * 20) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "cannot be read"),
        ("", "not a press model"),
        ("[1]", "not a press model"),
        pytest.param("[" * 100_000, "not a press model", id="nested"),
        ('{"format": 1, "layers": []}', "not a press model"),
        ('{"format": 1, "layers": [{"weights": [[1]], "biases": [1]}]}', "not a press model"),
        ('{"format": 3}', "newer format"),
    ],
)
def test_other_files_are_refused(tmp_path, text, words):
    if text is not None:
        (tmp_path / "m.json").write_text(text)
    with refused(words):
        PressModel.load(tmp_path / "m.json")


def lone_presses(name):
    """Each press that nobody contests, on a token that still lies where it first lay."""
    truth = json.loads((FOOTAGE / f"{name}.truth.json").read_text())
    lines = map(json.loads, (FOOTAGE / f"{name}.record.jsonl").read_text().splitlines())
    fair = {line["at"]: line.get("three_fingers", True) for line in lines if line["type"] == "press"}
    presses = [move for move in truth["moves"] if move["kind"] == "press"]
    for press in presses:
        if not any(
            p is not press and p["token"] == press["token"] and p["at"] < press["at"] + 1 for p in presses
        ):
            tip = np.array([truth["tokens"][press["token"]][axis] for axis in "xy"])
            yield (
                press["at"],
                tip,
                tip - 3.5 * truth["token_px"] * np.array(press["pointing"]),
                fair[press["at"]],
            )


@pytest.mark.skipif(not FOOTAGE.is_dir(), reason="the footage is not beside this checkout")
@pytest.mark.slow
def test_it_carries_over_to_photographed_hands():
    verdicts = []
    with closing(HandFinder()) as finder:
        for name in ("full_3p", "dark_dark_3p", "rough_4p"):
            for at_s, tip, wrist, fair in lone_presses(name):
                with Video(FOOTAGE / f"{name}.mp4", at_s + 0.15) as video:
                    image = next(item for item in video if hasattr(item, "bgr")).bgr()
                verdicts.append((fair, MODEL.is_bad_form(features(finder.find_at(image, tip, wrist)))))
    print(len(verdicts), "presses,", sum(not fair for fair, _ in verdicts), "with one finger")
    assert all(fair != voided for fair, voided in verdicts)
    assert {fair for fair, _ in verdicts} == {True, False}
