from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from referee.languages import Words
from referee.practice.report import seen_again
from referee.practice.steps import Mark, Prompt, Sighting, Step, plan, token_for
from referee.practice.verdict import Verdict
from referee.record.events import MOST_PLAYERS

GRID = {f"{x},{y}": (100.0 * x, 100.0 * y) for x in range(9) for y in range(5)}


@given(st.integers(2, MOST_PLAYERS))
def test_everybody_presses_and_hovers_and_each_race_is_run_both_ways(players):
    prompts = plan(players)
    for kind in ("press", "hover"):
        assert {each.seats for each in prompts if each.kind == kind} == {(n,) for n in range(players)}
    races = [each.seats for each in prompts if each.kind == "race"]
    assert len(races) == 4
    assert all(first != second and (second, first) in races for first, second in races)


def test_tokens_are_within_reach_and_spread_over_the_table():
    used = []
    for _ in range(5):
        used.append(GRID[token_for([6], GRID, used)])
    assert len(set(used)) == 5
    assert min(y for _, y in used) >= 200
    assert {0, 800} <= {x for x, _ in used}
    assert 300 <= GRID[token_for([3, 9], GRID, used)][0] <= 500


def test_fingers_that_a_game_would_void_are_no_right_press():
    assert Step(Prompt("press", (0,), "key"), 1, Sighting(voided=((0, "key"),))).mark == "bad_form"


def test_a_practice_that_was_cut_short_is_no_pass():
    card = Step(Prompt("card"), 1, Sighting(card=("key", "car")), is_card_right=True)
    verdict = Verdict.of(plan(2), [card] * 3, ())
    assert (verdict.grade, verdict.trouble) == ("fail", "unfinished")


def test_a_card_is_scored_again_only_as_far_as_people_checked_it():
    def marks(is_right):
        step = Step(Prompt("card"), 1, Sighting(card=("key", "car")), is_right)
        return [seen_again(step, Sighting(card)).mark for card in (("car", "key"), ("key",), None)]

    assert marks(True) == ["right", "misread", "no_card"]
    assert marks(False) == ["misread", "unchecked", "no_card"]
    assert marks(None) == ["unchecked", "unchecked", "no_card"]


def test_every_wrong_mark_has_a_change_that_would_help():
    phrases = Words.of("referee.practice").phrases
    assert [mark for mark in get_args(Mark) if f"practice_change_{mark}" not in phrases] == ["right"]
