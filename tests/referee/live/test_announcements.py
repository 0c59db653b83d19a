"""What is said aloud about a round."""

import pytest

from referee.languages import Words
from referee.live.announcements import Announcer, romanised
from tests.referee.lines import TOKENS, doubt, false_start, line, outcome_of, play, press, ruling, wins

WORDS = Words.of("referee.live")
# Ann sits at the bottom, Bob at the upper left, and Cleo at the upper right.
TABLE = {
    "tokens": [*TOKENS, "t01", "t02", "t03", "t04"],
    "seats": {"Ann": 6, "Bob": 10, "Cleo": 2},
    "positions": {
        "moose": (500, 500),
        "t01": (520, 900),
        "t02": (900, 300),
        "t03": (540, 480),
        "t04": (100, 300),
        "key": (480, 100),
        "pear": (100, 700),
    },
    "colours": {"t01": "red"},
}


def calls(*rounds, language="en", **head):
    return list(Announcer(WORDS, language).of_game(outcome_of(*rounds, **TABLE | head)))


def said(*rounds, **choices):
    return [call.text for call in calls(*rounds, **choices)]


def race(token, gap_s=0.04, first="Bob", second="Ann"):
    return play(token, press(first, token), press(second, token, 1 + gap_s))


def test_what_nobody_disputes_brings_only_the_score():
    quiet = play(
        "key pear duck", press("Bob", "key"), press("Cleo", "pear"), press("Cleo", "duck", hand="left")
    )
    assert [(call.text, call.chimes) for call in calls(quiet)] == [("Cleo 2, Bob 1.", ())]
    assert said(play("key", press("Bob", "pear", three_fingers=False))) == []
    assert [call.key for call in calls(wins("Bob", "key"), wins("Bob", "key"))] == [
        calls(wins("Bob", "key"))[0].key
    ]


@pytest.mark.parametrize(
    ("token", "english", "ukrainian"),
    [
        ("key", "key", "key"),
        ("t01", "red token on Ann's side", "червоний жетон з боку, де Ann"),
        ("t02", "token on Cleo's side", "жетон з боку, де Cleo"),
        ("t03", "token in the middle", "жетон у центрі"),
        ("moose", "The Moose", "Лось"),
    ],
)
def test_a_race_names_its_token_or_else_its_place(token, english, ukrainian):
    first = calls(race(token))[0]
    assert (first.text, first.chimes) == (f"{english}: Bob, by 40 milliseconds.", (1,))
    assert said(race(token), language="uk")[0] == f"{ukrainian}: Bob, на 40 мілісекунд раніше."


def test_a_token_is_where_it_was_pressed_and_goes_by_the_name_that_it_was_given():
    moved = play("t01", press("Bob", "t01", place=(100, 250)), press("Ann", "t01", 3 - 0.1))
    assert said(moved)[0] == "red token on Bob's side: Bob, by 2 seconds."
    assert said(moved, line("name_token", token="t01", name="груша"))[0].startswith("груша: Bob")


def test_steals_and_defences():
    assert said(wins("Ann", "t01"), wins("Bob", "t01")) == ["red token: Bob steals it from Ann.", "Bob 1."]
    assert said(wins("Ann", "key"), race("key"))[0] == "key: Bob steals it from Ann, by 40 milliseconds."
    assert said(wins("Bob", "key"), race("key"))[0] == "key: Bob keeps it, by 40 milliseconds."


def seen(first, chance, underneath=False):
    """Bob's press has the earlier time, and an order line says who was first."""
    second = "Ann" if first == "Bob" else "Bob"
    order = line(
        "order", at=1.1, token="key", first=first, second=second, chance=chance, underneath=underneath
    )
    return play("key", press("Bob", "key", margin=0.05), press("Ann", "key", 1.04, margin=0.05), order)


def test_a_race_is_told_with_what_decided_it():
    assert said(seen("Ann", 0.99, underneath=True))[0] == "key: Ann's fingers are underneath."
    assert said(seen("Ann", 0.99, underneath=True), language="uk")[0] == "key: Ann, пальці знизу."
    assert said(seen("Bob", 0.99))[0] == "key: Bob, by 40 milliseconds."
    assert said(seen("Ann", 0.99))[0] == "key: Ann, narrowly."
    steal = said(wins("Bob", "key"), seen("Ann", 0.99, underneath=True))[0]
    assert steal == "key: Ann steals it from Bob, with fingers underneath."
    assert said(seen("Ann", 0.7)) == ["key: too close between Ann and Bob. Ann is likelier. Settle it."]
    assert said(seen("Ann", 0.7), close_calls="likeliest")[0] == "key: Ann, as the likelier in a close call."
    ahead = said(race("key"), head_starts={"Ann": 0.3})[0]
    assert ahead == "key: Ann, by 260 milliseconds, counting the head start."


def test_fines_go_to_the_middle_of_the_table():
    late = wins("Ann", "key", "pear"), race("moose")
    assert said(*late)[1:] == ["Ann returns 1 token to the middle.", "Ann 1."]
    assert said(*late, language="uk")[1] == "Ann повертає в центр столу 1 жетон."
    wrong = wins("Ann", "key", "pear"), play("duck", press("Ann", "moose"))
    assert said(*wrong) == [
        "No Moose on the card. Ann returns 2 tokens to the middle.",
        "Nobody has a token.",
    ]


def test_voided_presses_ties_doubts_and_a_void_round():
    assert said(play("key", press("Bob", "key", three_fingers=False))) == [
        "Bob: not three fingers, no press."
    ]
    assert said(play("key", false_start("Bob"), press("Bob", "key")), strict=True) == [
        "Bob: false start, no press."
    ]
    (tie,) = calls(race("key", 0))
    assert (tie.text, tie.chimes) == ("key: too close between Ann and Bob. Settle it.", ("question", 0, 1))
    assert said(race("key", 0), ruling(1, "key", "Ann")) == ["key: Ann.", "Ann 1."]
    assert said(play("key", doubt())) == ["I could not see it all. What you do stands."]
    assert said(race("key"), line("void_round", round=1)) == ["The round is void.", "Nobody has a token."]


def test_a_renaming_or_another_language_says_nothing_again():
    game = wins("Ann", "key", "pear"), race("moose")
    renamed = calls(*game, line("rename", player="Ann", name="Оля"), language="uk")
    assert [(call.key, call.chimes) for call in renamed] == [(call.key, call.chimes) for call in calls(*game)]


def test_numbered_players_are_translated_and_cyrillic_is_romanised_for_an_english_voice():
    table = {"players": ("Player 1", "Player 2"), "seats": {}, "language": "uk"}
    steal = said(wins("Player 1", "key"), wins("Player 2", "key"), **table)
    assert steal == ["key: Гравець 1 втрачає, Гравець 2 перехоплює.", "Гравець 2 — 1."]
    assert romanised("Ґанна, Юрій і ІГОРЬ: Ann") == "Ganna, Yuriy i IHOR: Ann"
