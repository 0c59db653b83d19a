"""Records that earlier versions wrote keep their results."""

import json
from pathlib import Path

import pytest

from referee import replay_record

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("before-doubts/*.jsonl")), ids=lambda path: path.name)
def test_a_record_from_before_doubts_gives_the_result_that_it_gave_then(path):
    result = replay_record(path)
    for ruled in result["rounds"]:
        assert ruled.pop("doubts") == []
    assert result == json.loads(path.with_suffix(".result.json").read_bytes())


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
