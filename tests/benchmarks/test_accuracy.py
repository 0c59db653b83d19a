import copy

import pytest

from benchmarks.accuracy import clip, measure, shortfalls, stored_tables
from benchmarks.games import quick_set, races_set
from benchmarks.scoring import Score, score_game
from samples import demo
from samples.composing import Wishes, compose
from samples.film import Film
from samples.script import Look

CLEAR = "contests from 33 ms"


@pytest.fixture(scope="module")
def truth():
    return Film(demo.SCRIPT).truth()


def scored(truth, result, margin_s=0.005):
    presses = (press for ruled in result.get("rounds", []) for press in ruled["presses"])
    score_game(truth, result, [{"type": "press", "margin": margin_s, **p} for p in presses], score := Score())
    return score


def test_the_truth_itself_makes_no_mistake(truth):
    score = scored(truth, truth)
    assert score.mistakes == []
    assert score.table()["counts"][CLEAR] == {"right": 3}
    assert shortfalls(score.table(), score.table()) == []


def test_each_kind_of_mistake_is_counted(truth):
    result = copy.deepcopy(truth)
    first, second, _, _, last = result["rounds"]
    first["presses"][0]["at"] += 0.006
    first["presses"][1]["player"] = "Ann"
    first["flags"].append({"kind": "peeked", "player": "Ann"})
    second["awards"]["key"] = "Bob"
    last["too_close"].append("heart")
    result["tokens"]["mug"] = {"x": 0, "y": 0}
    table = scored(truth, result).table()
    assert table["counts"][CLEAR] == {"right": 1, "too close": 1, "wrong": 1}
    assert table["counts"]["presses"] == {"right": 20, "missed": 1, "invented": 1}
    assert table["counts"]["margins that cover"] == {"right": 19, "wrong": 1}
    assert table["counts"]["tokens"] == {"right": 45, "invented": 1}
    worse = shortfalls(table, scored(truth, truth).table())
    assert {f"{CLEAR}: 1 wrong, up from 0", "flags: 1 invented, up from 0"} <= set(worse)


def test_no_result_misses_everything(truth):
    assert not any(verdict == "right" for _, verdict in scored(truth, {}).counts)


def test_wider_margins_are_a_shortfall(truth):
    narrow, wide = (scored(truth, truth, margin_s).table() for margin_s in (0.005, 0.02))
    assert shortfalls(wide, narrow) == ["median margin: 20.0 ms, up from 5.0"]


def test_a_clip_is_filmed_once_for_each_script(tmp_path):
    one, other = (compose(seed, Wishes(2, 1, look=Look((160, 90), fps=5))) for seed in (1, 2))
    written_ns = clip(one, "game", tmp_path).stat().st_mtime_ns
    assert clip(one, "game", tmp_path).stat().st_mtime_ns == written_ns
    assert clip(other, "game", tmp_path) != clip(one, "game", tmp_path)


def test_the_races_set_has_enough_contests_of_both_kinds():
    gaps_ms = [
        contest["gap_ms"] for script in races_set().values() for contest in Film(script).truth()["contests"]
    ]
    assert len(gaps_ms) >= 200
    assert 0.35 < sum(gap < 33 for gap in gaps_ms) / len(gaps_ms) < 0.65


def test_accuracy_on_the_quick_set_is_no_lower_than_the_stored_table(tmp_path):
    stored = stored_tables()["quick"]
    assert shortfalls(measure(quick_set(), tmp_path, verbose=True), stored) == []
