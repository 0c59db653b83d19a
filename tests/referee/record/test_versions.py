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
