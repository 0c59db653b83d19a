import copy

import pytest

from benchmarks.accuracy import SETS, clip, measure, shortfalls, stored_tables
from benchmarks.games import races_set
from benchmarks.scoring import Score, score_game
from samples import demo
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.script import Look

CLOSE, CLEAR = "contests under 33 ms", "contests from 33 ms"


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


def made_up(changes=None, error_ms=1.7, margin_ms=12.0):
    counts = {
        CLOSE: {"right": 5, "too close": 4},
        CLEAR: {"right": 7, "too close": 1},
        "presses": {"right": 59},
        "rounds": {"right": 11},
        "cards": {"right": 11},
    }
    return {"counts": counts | (changes or {}), "median_ms": {"landing error": error_ms, "margin": margin_ms}}


@pytest.mark.parametrize(
    "table",
    [
        made_up({CLOSE: {"right": 2, "too close": 7}}),
        made_up({CLOSE: {"right": 9}}),
        made_up({CLEAR: {"right": 6, "too close": 2}}),
        made_up(error_ms=3.6, margin_ms=14.9),
    ],
)
def test_what_another_processor_changes_is_no_shortfall(table):
    assert shortfalls(table, made_up()) == []


@pytest.mark.parametrize(
    ("kind", "counts", "loss"),
    [
        (CLOSE, {"right": 5, "too close": 3, "wrong": 1}, "1 wrong, up from 0"),
        (CLOSE, {"right": 8, "wrong": 1}, "1 wrong, up from 0"),
        (CLOSE, {"right": 4, "too close": 4, "missed": 1}, "1 missed, up from 0"),
        (CLOSE, {"right": 1, "too close": 8}, "1 right, down from 5"),
        (CLEAR, {"right": 6, "too close": 1, "wrong": 1}, "1 wrong, up from 0"),
        (CLEAR, {"right": 5, "too close": 3}, "5 right, down from 7"),
        ("presses", {"right": 58, "missed": 1}, "58 right, down from 59"),
        ("presses", {"right": 59, "invented": 1}, "1 invented, up from 0"),
        ("rounds", {"right": 10, "missed": 1}, "10 right, down from 11"),
        ("cards", {"right": 10, "wrong": 1}, "10 right, down from 11"),
    ],
)
def test_a_real_loss_is_a_shortfall(kind, counts, loss):
    assert shortfalls(made_up({kind: counts}), made_up()) == [f"{kind}: {loss}"]


def test_lively_games_may_lose_one_more_case_but_no_contest_to_the_wrong_player():
    table = made_up({"presses": {"right": 58, "missed": 1}, CLOSE: {"right": 8, "wrong": 1}})
    assert shortfalls(table, made_up(), "quick-lively") == [f"{CLOSE}: 1 wrong, up from 0"]


def test_medians_past_their_slack_are_shortfalls():
    assert shortfalls(made_up(error_ms=3.8, margin_ms=15.1), made_up()) == [
        "median landing error: 3.8 ms, up from 1.7",
        "median margin: 15.1 ms, up from 12.0",
    ]


def test_a_larger_set_allows_a_smaller_share_of_flips():
    stored, noisy, worse = (made_up({CLOSE: {"right": n, "too close": 100 - n}}) for n in (70, 60, 59))
    assert shortfalls(noisy, stored) == []
    assert shortfalls(worse, stored) == [f"{CLOSE}: 59 right, down from 70"]


def test_a_clip_is_filmed_once_for_each_script(tmp_path):
    one, other = (compose(seed, GameSpec(2, 1, look=Look((160, 90), fps=5))) for seed in (1, 2))
    written_ns = clip(one, "game", tmp_path).stat().st_mtime_ns
    assert clip(one, "game", tmp_path).stat().st_mtime_ns == written_ns
    assert clip(other, "game", tmp_path) != clip(one, "game", tmp_path)


def test_the_races_set_has_enough_contests_of_both_kinds():
    gaps_ms = [
        contest["gap_ms"] for script in races_set().values() for contest in Film(script).truth()["contests"]
    ]
    assert len(gaps_ms) >= 200
    assert 0.35 < sum(gap < 33 for gap in gaps_ms) / len(gaps_ms) < 0.65


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quick", "quick-lively"])
def test_accuracy_on_the_quick_sets_is_no_lower_than_the_stored_tables(tmp_path, name):
    assert shortfalls(measure(SETS[name](), tmp_path, verbose=True), stored_tables()[name], name) == []
