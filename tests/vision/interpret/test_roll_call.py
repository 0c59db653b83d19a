import numpy as np
import pytest
from msgspec.structs import replace

from samples.script import Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from tests.vision.interpret.roll_calls import film_with_roll_call
from tests.vision.interpret.scripted import ANN, BOB, LAYOUT, PLACES, Table, pressed
from vision.frames import ArrayFrame
from vision.interpret.roll_call import RollCall
from vision.observations import RoundSeen, SeatFound, TokenMoved
from vision.watcher import Setup, Watcher


def answers(table, until_s, layout_at=lambda _: LAYOUT):
    roll_call = RollCall()
    for state in table.states(until_s):
        roll_call.see(state, layout_at(state.at_s), np.eye(3))
    return [(answer.token, round(answer.clock)) for answer in roll_call.take_answers()]


def test_each_press_is_answered_once_with_its_seat():
    table = Table().press(ANN, "right", "moose", 1, 8).press(BOB, "left", "moose", 9, 9.6)
    assert answers(table, 11) == [("moose", 6), ("moose", 12)]


def test_a_hover_and_a_brush_are_no_answer():
    assert answers(Table().hover(ANN, "right", "moose", 1, 3).press(BOB, "left", "moose", 4, 4.2), 6) == []


def test_laying_the_moose_down_is_no_answer():
    without = replace(LAYOUT, tokens={name: place for name, place in PLACES.items() if name != "moose"})
    table = Table().press(ANN, "right", "moose", 1, 2).press(BOB, "left", "moose", 4, 5)
    assert answers(table, 6, lambda at_s: without if at_s < 1.2 else LAYOUT) == [("moose", 12)]


def test_while_tokens_are_being_spread_only_a_press_that_is_held_until_afterwards_counts():
    few = replace(LAYOUT, tokens={name: place for name, place in PLACES.items() if name != "fish"})
    table = Table().press(ANN, "right", "moose", 1.5, 2.3).press(BOB, "left", "moose", 2.5, 5)
    assert answers(table, 6, lambda at_s: few if at_s < 1.2 else LAYOUT) == [("moose", 12)]


def test_hands_are_given_where_the_picture_shows_them_even_before_the_table_is_learnt():
    roll_call, shifted = RollCall(), np.array([[1, 0, 30], [0, 1, -10], [0, 0, 1.0]])
    roll_call.see(list(Table().press(ANN, "right", "moose", 0.2, 1).states(1))[-1], None, shifted)
    assert [hand.tip for hand in roll_call.hands] == [(670, 350)]


@pytest.mark.parametrize("until_s", [2.0, 3.9, 4.6])
def test_a_press_of_the_moose_before_the_first_card_is_in_no_round(until_s):
    table = (
        Table().press(BOB, "left", "moose", 1, until_s).turn(4, "key", "car").press(ANN, "right", "key", 5, 6)
    )
    assert pressed(table.watch(8)) == [(ANN, "key")]


def test_in_a_film_the_roll_call_seats_the_players_and_leaves_the_table_as_it_was_learnt():
    players = ScriptedPlayer("Ann", 7), ScriptedPlayer("Bob", 2)
    film = film_with_roll_call(
        Script(players, (ScriptedRound(("key", "car"), (ScriptedPress("Bob", "key", 1.0),)),))
    )
    watcher, seen, clocks, tables = Watcher(Setup()), [], [], {}
    roll_call = watcher.roll_call
    for at_s, picture in film.frames():
        seen += watcher.feed(ArrayFrame(at_s, picture))
        tables |= {id(watcher.table): watcher.table} if watcher.table else {}
        for answer in roll_call.take_answers():
            assert answer.token == watcher.table.moose
            clocks.append(answer.clock)
            watcher.seat(tuple(clocks), are_all=False)
    seen += watcher.flush()
    watcher.close()

    (table,) = tables.values()
    assert (clocks, len(table.tokens)) == (pytest.approx([7, 2], abs=0.5), 45)
    assert not [each for each in seen if isinstance(each, SeatFound)]
    (press,) = (press for each in seen if isinstance(each, RoundSeen) for press in each.presses)
    assert press.seat == 1
    assert {each.token for each in seen if isinstance(each, TokenMoved)} <= {press.token} - {table.moose}
