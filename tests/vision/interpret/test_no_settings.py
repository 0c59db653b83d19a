"""The cards' side and the Moose, told from small sequences of states."""

from dataclasses import replace as changed

import numpy as np
import pytest
from msgspec.structs import replace

from referee import replay_record
from referee.seeing.game_recorder import GameRecorder
from tests.referee.lines import flags
from tests.referee.seeing.sightings import OPTIONS, table
from tests.vision.interpret.scripted import ANN, BOB, DECK, HOMES, LAYOUT, PLACES, Table, of_kind, pressed
from vision.interpret.moose import MooseFinder
from vision.interpret.roll_call import RollCall
from vision.observations import CardSeen, MooseSeen

OFF_THE_MIDDLE = replace(LAYOUT, moose="cup")


def first_card(layout, deck_side, card_side, deck_at_s=1.0):
    played = Table(layout=layout).show(deck_at_s, "owl", "pear", place=DECK, side=deck_side)
    played.hover(ANN, "left", "cup", 0.2, 0.9).show(1.0, "key", "car", side=card_side)
    return played.press(BOB, "left", "key", 2, 3)


@pytest.mark.parametrize(("deck", "turned"), [("dark", "colour"), ("colour", "dark")])
@pytest.mark.parametrize("deck_was_seen", [True, False])
def test_the_side_in_play_is_the_one_that_the_deck_does_not_show(deck, turned, deck_was_seen):
    layout = replace(LAYOUT, deck_side=deck) if deck_was_seen else replace(LAYOUT, deck=None, deck_side=None)
    seen = (played := first_card(layout, deck, turned)).watch(5)
    assert [(card.at_s, card.objects) for card in of_kind(CardSeen, seen)] == [(1.0, ("key", "car"))]
    assert (played.game.turns.side, pressed(seen)) == (turned, [(BOB, "key")])


@pytest.mark.parametrize(("next_top", "side"), [("colour", "dark"), ("dark", "colour")])
def test_a_card_of_grey_pictures_is_outvoted(next_top, side):
    """It lies on the deck, or is the first to be turned. Either way, two cards look dark."""
    seen = (played := first_card(LAYOUT, next_top, "dark")).watch(5)
    assert (played.game.turns.side, len(of_kind(CardSeen, seen))) == (side, 1)


def ruled(played, until_s, folder):
    recorder = GameRecorder(folder, OPTIONS)
    layout = played.layout
    recorder.note(
        [
            changed(
                table(),
                tokens=PLACES,
                token_jpegs={},
                moose=layout.moose,
                moose_is_clear=layout.moose_is_clear,
            )
        ]
    )
    recorder.note(played.watch(until_s))
    recorder.finish()
    return replay_record(folder / "game.jsonl")


def test_a_game_whose_moose_lies_off_the_middle_is_ruled_rightly(tmp_path):
    """Ann takes the middle token. Then Bob is first on the Moose, and she pays with it."""
    played = Table(layout=OFF_THE_MIDDLE).turn(1, "cup", "car").press(ANN, "left", "cup", 2, 3)
    played.carry("cup", 3, HOMES[ANN]).turn(6, "moose", "fir", by=BOB)
    played.press(BOB, "left", "moose", 7, 8).press(ANN, "right", "moose", 7.2, 8).carry(
        "cup", 9, PLACES["cup"]
    )
    played.turn(12, "key", "owl").press(BOB, "right", "moose", 13, 14).press(ANN, "left", "key", 13.2, 14)
    result = ruled(played.carry("key", 14, HOMES[ANN]), 17, tmp_path)
    assert result["moose"] == "moose"
    assert [
        (r["awards"], r["moose_safe"], r["penalties"], flags(r), r["doubts"]) for r in result["rounds"]
    ] == [
        ({"cup": "Ann"}, [], {}, [], []),
        ({}, ["Bob"], {"Ann": 1}, [], []),
        ({"key": "Ann"}, [], {}, [("false_moose", "Bob")], []),
    ]


def test_nobody_is_fined_while_the_moose_is_unclear(tmp_path):
    played = Table(layout=replace(OFF_THE_MIDDLE, moose_is_clear=False)).turn(1, "key", "car")
    played.press(ANN, "left", "key", 2, 3).press(BOB, "left", "cup", 2, 3).carry("key", 3, HOMES[ANN])
    (first,) = ruled(played, 6, tmp_path)["rounds"]
    assert (first["awards"], flags(first)) == ({"key": "Ann"}, [])
    assert first["doubts"] == [{"kind": "moose_unclear", "token": "cup"}]


def test_a_moose_in_the_middle_stays_when_a_token_is_collected_late():
    played = Table().turn(1, "key", "car").press(ANN, "left", "key", 2, 3).press(BOB, "left", "key", 2.2, 3)
    played.turn(5, "fir", "owl", by=BOB).carry("key", 5.2, HOMES[ANN]).press(BOB, "left", "fir", 7, 8)
    played.watch(10)
    assert (played.game.moose.token, played.game.moose.is_clear) == ("moose", True)


def test_an_ordinary_game_brings_no_news_of_the_moose():
    played = (
        Table().turn(1, "moose", "car").press(ANN, "left", "moose", 2, 3).press(BOB, "left", "moose", 2.2, 3)
    )
    played.turn(5, "fir", "owl", by=BOB).press(BOB, "left", "fir", 6, 7).carry("fir", 7, HOMES[BOB])
    assert of_kind(MooseSeen, played.watch(10)) == []


@pytest.mark.parametrize(("presses", "moose"), [(1, "cup"), (3, "moose")])
def test_the_roll_call_shows_the_moose(presses, moose):
    played, roll_call, finder = Table(), RollCall(), MooseFinder(OFF_THE_MIDDLE, is_certain=False)
    for seat in range(presses):
        played.press(seat, "left", "moose", 1 + 2 * seat, 2 + 2 * seat)
    for state in played.states(7):
        roll_call.see(state, OFF_THE_MIDDLE, np.eye(3))
    finder.after_roll_call(roll_call.presses_on(OFF_THE_MIDDLE))
    assert (finder.token, finder.is_clear) == (moose, True)
    assert len(roll_call.take_answers(finder.token)) == presses * (moose == "moose")
