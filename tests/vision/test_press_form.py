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
from vision.press_form import AT_REST, Motion, PressModel, features
from vision.sources.video import Video

FOOTAGE = Path(__file__).parents[2].parent / "shared" / "footage"
MODEL = PressModel.load()


def hand(pose):
    return skeleton(Stance(pose), False, 0).joints_mm


def call(pose, motion):
    chances = MODEL.chances(features(hand(pose), motion))
    assert sum(chances.values()) == pytest.approx(1)
    return max(chances, key=chances.get)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(0, 7), st.floats(0.2, 9), st.booleans(), st.floats(-999, 999))
def test_features_ignore_turning_scale_mirroring_and_place(angle, scale, mirrored, shift):
    turn = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    moved = hand("one_finger") * (-1 if mirrored else 1, 1, 1) @ turn * scale + shift
    assert features(moved, AT_REST) == pytest.approx(features(hand("one_finger"), AT_REST), abs=0.0011)


@pytest.mark.parametrize(
    ("pose", "motion", "form"),
    [
        ("three_fingers", AT_REST, "three_fingers"),
        ("three_fingers", Motion(1.0, 0.1, 0.95, 0.2), "three_fingers"),
        ("one_finger", AT_REST, "other_press"),
        ("three_fingers", Motion(0.5, 0.1, 1.0, 0), "hover"),
        ("open", Motion(9, 0, 1.0, 0), "hover"),
        ("carrying", Motion(3, 0, 1.0, 2), "carry"),
    ],
)
def test_pose_and_motion_decide_together(pose, motion, form):
    assert call(pose, motion) == form


def test_on_new_hands_bad_form_is_caught_and_fair_presses_stand():
    seen = list(sightings(range(900, 904), ("checked",)))
    voided = {pose: [] for pose in ("three_fingers", "one_finger", "flat_palm", "fist", "carrying", "open")}
    for each in seen:
        voided[each.pose].append(MODEL.is_bad_form(features(each.landmarks, AT_REST)))
    assert len(voided["three_fingers"]) >= 28
    assert sum(voided["three_fingers"]) <= 1
    assert np.mean(voided["one_finger"] + voided["flat_palm"] + voided["fist"]) >= 0.75


def test_doubt_favours_the_player():
    unsure = PressModel(((np.zeros((24, 4)), np.log([0.2, 0.78, 0.01, 0.01])),))
    assert not unsure.is_bad_form(features(hand("one_finger"), AT_REST))
    assert not MODEL.is_bad_form(())
    assert np.isfinite(features(np.zeros((21, 3)), AT_REST)).all()


def test_a_file_of_format_1_opens(tmp_path):
    layer = {"weights": [[0, 0, 0, 0]] * 24, "biases": [0, 0, 0, 0]}
    (tmp_path / "m.json").write_text(json.dumps({"format": 1, "layers": [layer]}))
    assert set(PressModel.load(tmp_path / "m.json").chances((1.0,) * 24).values()) == {0.25}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "cannot be read"),
        ("", "not a press model"),
        ("[1]", "not a press model"),
        pytest.param("[" * 100_000, "not a press model", id="nested"),
        ('{"format": 1, "layers": []}', "not a press model"),
        ('{"format": 1, "layers": [{"weights": [[1]], "biases": [1]}]}', "not a press model"),
        ('{"format": 2}', "newer format"),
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
                verdicts.append(
                    (fair, MODEL.is_bad_form(features(finder.find_at(image, tip, wrist), AT_REST)))
                )
    print(len(verdicts), "presses,", sum(not fair for fair, _ in verdicts), "with one finger")
    assert all(fair != voided for fair, voided in verdicts)
    assert {fair for fair, _ in verdicts} == {True, False}
