"""Renaming players and naming tokens, as corrections."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import BadInput
from referee.record.events import Rename, Ruling
from referee.record.reading import extended, parse_event
from referee.rules.game import rule
from referee.seeing.resuming import seated_players
from tests.referee.lines import line, outcome_of, play, press, record_of, result_of, ruling, wins

TIE = play("key", press("Ann", "key"), press("Bob", "key"))


def rename(player, name):
    return line("rename", player=player, name=name)


def test_a_new_name_holds_for_the_whole_game_while_sightings_keep_the_first():
    result = result_of(wins("Ann", "key"), rename("Ann", "Оля"), wins("Ann", "pear"))
    assert result["scores"] == {"Оля": 2, "Bob": 0, "Cleo": 0}
    assert (result["rounds"][0]["leader"], result["rounds"][0]["awards"]) == ("Оля", {"key": "Оля"})
    assert result["corrections"] == [{"type": "rename", "player": "Ann", "name": "Оля", "undone": False}]


def test_a_player_can_be_renamed_before_the_first_card():
    assert outcome_of(rename("Bob", "Богдан")).players == ("Ann", "Богдан", "Cleo")


@pytest.mark.parametrize("name", ["Ann", "Оля"])
def test_a_correction_may_use_either_name(name):
    assert result_of(TIE, rename("Ann", "Оля"), ruling(1, "key", name))["scores"]["Оля"] == 1


def test_after_two_players_swap_names_a_correction_means_the_name_on_show():
    swap = rename("Ann", "x"), rename("Bob", "Ann"), rename("x", "Bob")
    outcome = outcome_of(wins("Ann", "pear"), TIE, *swap, ruling(2, "key", "Bob"))
    assert outcome.holdings["Bob"] == ("pear", "key")
    assert outcome.recorded_as["Bob"] == "Ann"


def test_undoing_a_rename_keeps_the_corrections_made_under_it():
    lines = TIE, rename("Ann", "Оля"), ruling(1, "key", "Оля"), line("undo", correction=1)
    assert result_of(*lines)["scores"] == {"Ann": 1, "Bob": 0, "Cleo": 0}


def test_a_newcomer_whose_name_is_in_use_gets_a_number():
    outcome = outcome_of(rename("Ann", "Player 4"), line("seat", player="Player 4"), wins("Player 4", "key"))
    assert outcome.scores == {"Player 4": 0, "Bob": 0, "Cleo": 0, "Player 4 (2)": 1}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (rename("Ann", " bob "), "already called"),
        (rename("Ann", "  "), "empty"),
        (rename("Ann", "a\x1b[2J"), "cannot be shown"),
        (rename("Dan", "Dana"), "not among"),
        (line("name_token", token="key", name="Pear"), "already called"),
        (line("name_token", token="t99", name="cat"), "not among"),
    ],
)
def test_bad_names_are_refused(fields, words):
    with pytest.raises(BadInput, match=words):
        extended(record_of(TIE), parse_event(fields))


def test_a_token_keeps_its_id_when_it_is_named_and_unnamed():
    head = {"tokens": ["moose", "t01", "t02"], "token_names": {"t02": "pear"}}
    named = line("name_token", token="t01", name="ключ")
    result = result_of(wins("Ann", "t01"), named, **head)
    assert result["token_names"] == {"t01": "ключ", "t02": "pear"}
    assert result["rounds"][0]["awards"] == {"t01": "Ann"}
    assert "token_names" not in result_of(named, line("undo"), line("name_token", token="t02"), **head)


def test_a_resumed_game_writes_under_the_first_names_and_a_rematch_under_the_new():
    record = record_of(rename("Ann", "Оля"), players=["Ann", "Bob"], seats={"Ann": 6, "Bob": 12})
    assert [player.name for player in seated_players(record)] == ["Ann", "Bob"]
    assert [player.name for player in seated_players(record, renamed=True)] == ["Оля", "Bob"]


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["Ann", "Bob", "Cleo", "x", "y"])), max_size=8))
def test_renames_never_move_a_token(renames):
    record = record_of(wins("Bob", "pear", "duck"), TIE)
    for seat, name in renames:
        if name not in (players := rule(record).players):
            record = extended(record, Rename(players[seat], name))
    outcome = rule(extended(record, Ruling(2, "key", rule(record).players[0])))
    assert [outcome.scores[player] for player in outcome.players] == [1, 2, 0]
