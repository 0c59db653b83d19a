"""Records that earlier versions wrote keep their results."""

import json
import re
from pathlib import Path

import pytest

from referee import replay_record

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("before-doubts/*.jsonl")), ids=lambda path: path.name)
def test_a_record_from_before_doubts_gives_the_result_that_it_gave_then(path):
    result = replay_record(path)
    for ruled in result["rounds"]:
        assert ruled.pop("doubts") == []
        assert {race["token"] for race in ruled.pop("races")} >= set(ruled["too_close"])
    then = json.loads(path.with_suffix(".result.json").read_bytes())
    assert json.loads(re.sub(r", though \w+ is likelier", "", json.dumps(result))) == then


def test_a_record_with_doubts_keeps_its_result():
    result = replay_record(HERE / "format-1" / "doubts.jsonl")
    assert [ruled["awards"] for ruled in result["rounds"]] == [
        {"key": "Bob", "pear": "Bob"},
        {"duck": "Ann"},
        {},
        {"bell": "Ann"},  # a missed round that a person added
    ]
    assert [ruled["doubts"] for ruled in result["rounds"]] == [
        [{"kind": "unwatched", "token": "fir", "answered": True}, {"kind": "hidden", "token": "key"}],
        [{"kind": "unseen_press", "token": "duck"}],
        [{"kind": "frames_missing", "token": None, "answered": True}],
        [],
    ]
    assert result["scores"] == {"Ann": 2, "Bob": 3}
    assert [each["token"] for each in result["misplaced"]] == ["bell", "fir"]


def test_a_record_with_names_keeps_its_result():
    result = replay_record(HERE / "format-1" / "names.jsonl")
    assert result["scores"] == {"Оля": 1, "Player 2": 1}
    assert result["token_names"] == {"t02": "key", "t03": "вишня"}


def test_a_record_with_order_lines_keeps_its_result():
    first, second = replay_record(HERE / "format-1" / "orders.jsonl")["rounds"]
    assert (first["awards"], first["too_close"]) == ({"key": "Богдан"}, [])
    assert first["races"] == [{"token": "key", "first": "Богдан", "chance": 0.97, "underneath": True}]
    assert (second["moose_safe"], second["too_close"]) == (["Ann", "Богдан"], ["moose"])
    assert second["races"] == [{"token": "moose", "first": "Ann", "chance": 0.7}]


def test_a_record_with_house_rules_keeps_its_result():
    result = replay_record(HERE / "format-1" / "house-rules.jsonl")
    assert (result["winners"], result["rounds"][0]["awards"]) == (["Ann"], {"key": "Ann", "pear": "Ann"})
    rules = {"target": 2, "head_starts": {"Bob": 0.1}, "children": ["Ann"], "close_calls": "likeliest"}
    assert result["house_rules"] == rules
