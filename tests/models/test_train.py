import numpy as np
import pytest

from models.examples import varied
from models.renders import Sighting
from models.train import fit, train
from referee.record.events import FixForm
from samples.skeleton import Stance, skeleton
from tests.models.test_games import game
from vision.kinds import UnusableInput
from vision.press_form import PressModel, features


def hand(pose):
    return skeleton(Stance(pose), False, 0).joints_mm


def test_a_seed_fixes_the_weights():
    seen = [Sighting(pose, hand(pose)) for pose in ("three_fingers", "fist", "carrying")]
    first, again, other = (
        fit(list(varied(seen, 50, np.random.default_rng(s))), s).to_json() for s in (1, 1, 2)
    )
    assert first == again != other


def test_a_corrected_game_changes_the_call(tmp_path, capsys):
    pointing = features(hand("one_finger"))
    folder = game(tmp_path, FixForm(2, "Bob", "left", "key", three_fingers=True), features=pointing)
    train([folder], out=tmp_path / "ours.json", people=4)
    ours = PressModel.load(tmp_path / "ours.json")
    assert PressModel.load().is_bad_form(pointing)
    assert ours.bad_form_chance(pointing) < 0.5
    assert ours.bad_form_chance(features(hand("flat_palm"))) > 0.5
    assert "| three_fingers |" in capsys.readouterr().out


def test_only_a_model_is_overwritten(tmp_path):
    record = game(tmp_path) / "game.jsonl"
    before = record.read_bytes()
    with pytest.raises(UnusableInput, match="not a press model"):
        train([tmp_path], out=record)
    with pytest.raises(UnusableInput, match="--out"):
        train([tmp_path])
    assert record.read_bytes() == before
