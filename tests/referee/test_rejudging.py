"""Corrections and names that are carried over when a recording is judged again."""

import pytest

from referee.record.reading import extended
from referee.rejudging import carry_over, is_same_game
from referee.rules.game import rule
from tests.referee.lines import line, play, press, record_of, ruling

PLACES = [(100, 100), (200, 100), (300, 100), (400, 100)]


def seen(ids, *rounds, players=("Player 1", "Player 2"), shift_px=0, **more):
    """A game of two, whose tokens have these ids from left to right."""
    positions = {token: (x + shift_px, y) for token, (x, y) in zip(ids.split(), PLACES, strict=True)}
    head = {"tokens": sorted(positions), "moose": ids.split()[0], "positions": positions}
    seats = {"seats": dict(zip(players, (6, 12), strict=True)), "open_seats": players[0].startswith("Player")}
    return record_of(*rounds, players=players, **head, **seats, **more)


def again(old, new):
    carried = carry_over(old, new)
    return rule(extended(new, *carried.lines)), carried.dropped


def test_corrections_follow_their_tokens_players_and_rounds():
    old = seen(
        "t01 t02 t03 t04",
        play("t02 t03", press("Player 1", "t02"), press("Player 1", "t03", 1.5, "left")),
        line("rename", player="Player 2", name="Оля"),
        line("name_token", token="t02", name="key"),
        ruling(1, "t02", "Оля"),
        line("void_press", round=1, player="Player 1", hand="left", token="t03", at=11.5),
        line("void_round", round=1),
        line("undo"),
    )
    # This time a round is found before it, the seats in the other order, and the press a little later.
    new = seen(
        "t04 t03 t02 t01",
        line("card", at=2, objects=["t01"]),
        line("card", at=10.1, objects=["t03", "t02"]),
        press("Player 2", "t03", 11),
        press("Player 2", "t02", 11.53),
        line("close", at=13),
        players=("Player 2", "Player 1"),
        shift_px=3,
    )
    assert is_same_game(old, new)
    outcome, dropped = again(old, new)
    assert (outcome.rounds[1].awards, outcome.token_names, dropped) == ({"t03": "Оля"}, {"t03": "key"}, ())
    assert outcome.seats["Оля"] == 12


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        (
            line("add_press", round=1, player="Player 1", hand="left", token="t02", at=11.1),
            "sees that press itself",
        ),
        (line("void_press", round=1, player="Player 2", hand="left", token="t03"), "press is not seen now"),
        (line("dismiss", round=1, kind="peeked"), "flag is not raised"),
        (line("confirm", round=1), "doubt"),
        (ruling(1, "t03", "Player 1"), "not on the card now"),
        (line("void_round", round=2), "round is not found"),
    ],
)
def test_those_that_no_longer_apply_are_listed(correction, words):
    old = seen("t01 t02 t03 t04", play("t02 t03", press("Player 2", "t03")), play("t04"), correction)
    outcome, (dropped,) = again(old, seen("t01 t02 t03 t04", play("t02", press("Player 1", "t02"))))
    assert (outcome.amendments, words in dropped, "t0" in dropped) == ((), True, False)


def test_names_given_with_the_command_outrank_a_rename_and_outlast_its_absence():
    renamed = seen("t01 t02 t03 t04", play("t02"), line("rename", player="Player 1", name="Оля"))
    named = seen("t01 t02 t03 t04", play("t02"), players=("Ann", "Bob"))
    outcome, (dropped,) = again(renamed, named)
    assert (outcome.players, "--players" in dropped) == (("Ann", "Bob"), True)
    assert again(named, seen("t01 t02 t03 t04", play("t02")))[0].players == ("Ann", "Bob")


def test_the_referees_own_settling_is_not_copied_but_its_undoing_is():
    lines = (
        play("t02", press("Player 1", "t02"), press("Player 2", "t02")),
        ruling(1, "t02", "Player 1") | {"at_table": True},
    )
    new = seen("t01 t02 t03 t04", *lines)
    assert carry_over(new, new).lines == ()
    outcome, _ = again(seen("t01 t02 t03 t04", *lines, line("undo")), new)
    assert len(outcome.open_calls) == 1


def test_another_game_takes_over_nothing():
    old = seen("t01 t02 t03 t04", play("t02"), line("void_round", round=1))
    assert not is_same_game(old, seen("t01 t02 t03 t04", play("t02"), shift_px=50))
    assert carry_over(old, None).dropped == ("Round 1: The round is void. (this is another game)",)
