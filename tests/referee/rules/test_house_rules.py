from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.account import account
from referee.errors import BadInput
from referee.languages import LANGUAGES
from referee.live.seating import Seating
from referee.options import Options, options_from
from referee.record.evidence import EvidenceReader
from referee.record.reading import read_record
from referee.replay.page import render_replay
from referee.reports.excerpt import excerpt
from referee.rules.game import rule
from referee.seats import Player
from referee.seeing.resuming import rematch_options
from referee.words import decided_by, say
from tests.referee.lines import (
    last_round,
    line,
    order,
    outcome_of,
    play,
    press,
    record_of,
    result_of,
    ruling,
    take,
    wins,
)
from tests.referee.rules.test_moose import OPENING
from tests.referee.rules.test_orders import ANN, BOB, call_in
from tests.referee.rules.test_properties import PLAYERS, games, quick
from tests.referee.seeing.sightings import two_rounds
from tests.referee.seeing.test_game_recorder import written

CLOSE = ANN, BOB, order("Bob", "Ann", chance=0.7)


def test_the_game_ends_at_the_target():
    game = wins("Ann", "key", "pear"), wins("Ann", "duck"), wins("Bob", "fir")
    result = result_of(*game, target=3)
    assert (result["winners"], len(result["rounds"])) == (["Ann"], 2)
    assert "house_rules" not in result_of(*game)


def test_a_head_start_moves_the_press_and_is_named():
    call = call_in(ANN, BOB, head_starts={"Bob": 0.1})
    assert (call.player, decided_by(call)) == ("Bob", "Bob, by 60 ms (Bob has a head start of 0.1 s)")
    assert say(call).endswith("That counts a house rule: Bob has a head start of 0.1 s.")
    assert call_in(ANN, BOB, head_starts={"Bob": 0.04}).tied == ("Ann", "Bob")


def test_an_order_line_holds_only_between_equal_head_starts():
    during = ANN, BOB, order("Bob", "Ann", underneath=True)
    assert call_in(*during, head_starts={"Ann": 0.01}).player == "Ann"
    level = call_in(*during, head_starts={"Ann": 0.2, "Bob": 0.2})
    assert (level.player, level.head_starts_s) == ("Bob", ())


def test_a_child_has_a_head_start_any_fingers_and_no_fines():
    clumsy = BOB | {"three_fingers": False}
    assert call_in(ANN, clumsy, children=["Bob"]).player == "Bob"
    assert call_in(ANN, BOB, children=["Bob"], head_starts={"Bob": 0}).player == "Ann"
    assert call_in(clumsy, press("Cleo", "key", 2), children=["Ann"]).player == "Cleo"
    fined = play("fir", press("Ann", "moose"), press("Bob", "moose"))
    result = result_of(*OPENING, fined, play("axe"), children=["Bob"])
    assert list(result["rounds"][3]["penalties"]) == ["Ann"]
    assert "a child pays no fine" in result["reasons"][3][1]


def test_a_close_call_may_go_to_the_likeliest_but_never_by_seat():
    ruled = last_round(play("key", *CLOSE, then=[take("Ann", "key")]), close_calls="likeliest")
    assert (ruled["awards"], ruled["too_close"]) == ({"key": "Bob"}, ["key"])
    assert "house rule" in say(call_in(*CLOSE, close_calls="likeliest"))
    assert call_in(*CLOSE, then=[ruling(1, "key", "Ann")], close_calls="likeliest").player == "Ann"
    assert call_in(ANN, press("Bob", "key", 1.0), close_calls="likeliest").is_open


def test_a_close_call_may_go_to_nobody_and_is_not_asked():
    on_moose = (each | {"token": "moose", "hand": "left"} for each in CLOSE)
    outcome = outcome_of(play("key moose", *CLOSE, *on_moose), close_calls="nobody")
    (ruled,) = outcome.rounds
    assert (ruled.awards, ruled.moose_safe, outcome.open_calls) == ({}, ("Ann", "Bob"), ())


def test_they_follow_a_rename_and_are_told_everywhere():
    rules = {"target": 5, "children": ["Bob"], "head_starts": {"Bob": 0.2}, "close_calls": "nobody"}
    record = record_of(play("key", ANN, BOB), line("rename", player="Bob", name="Іво"), **rules)
    told = account(rule(record)).plain.splitlines()[0]
    assert told == (
        "House rules: the game ends at 5 tokens; Іво has a head start of 0.2 s; Іво plays as a child; "
        "a close call goes to nobody."
    )
    assert "гра до 5 жетонів · Іво має фору 0.2 с" in "".join(render_replay(record, EvidenceReader()))
    assert rule(excerpt(record, 1)).rounds[0].awards == {"key": "Player 2"}


@pytest.mark.parametrize(
    "rules",
    [{"target": 0}, {"head_starts": {"Zed": 1}}, {"head_starts": {"Ann": -1}}, {"close_calls": "toss"}],
)
def test_a_bad_house_rule_in_a_record_is_refused(rules):
    with pytest.raises(BadInput, match="line 1"):
        record_of(**rules)


def test_the_flags_reach_the_record_the_set_up_page_and_a_rematch(tmp_path):
    flags = {"target": 5, "head_starts": ["bob=0,05"], "children": ["Ann"], "close_calls": "Nobody"}
    options = options_from(players="Ann@6,Bob@12", **flags)
    assert options.players == (Player("Ann", 6, 0.3, is_child=True), Player("Bob", 12, 0.05))
    assert written(tmp_path, two_rounds(), options)["rounds"][0]["awards"] == {"key": "Ann"}
    again = rematch_options(read_record(tmp_path / "game.jsonl"), Options())
    assert again == replace(options, token_side="colour", card_side="colour")
    seating = Seating.of(options.players).named(0, "Оля").called_again()
    assert seating.players[0] == replace(options.players[0], name="Оля")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"head_starts": ["Ann"]}, "Ann=0.3"),
        ({"head_starts": ["Ann=-1"]}, "Ann=0.3"),
        ({"head_starts": ["Ann=30"]}, "at most 10"),
        ({"head_starts": ["Ann=0.3,Zed=1"]}, '"Zed" is not among'),
        ({"children": ["Ann"], "players": None}, "--players"),
        ({"close_calls": "toss"}, "likeliest"),
    ],
)
def test_a_bad_flag_names_the_remedy(flags, cause):
    with pytest.raises(BadInput, match=cause):
        options_from(**{"players": "Ann@6,Bob@12"} | flags)


@quick
@given(games, st.sampled_from(PLAYERS), st.sampled_from(["ask", "likeliest", "nobody"]))
def test_a_child_never_pays_and_every_call_can_be_said(game, child, close_calls):
    for ruled in outcome_of(*game, children=[child], close_calls=close_calls).rounds:
        assert not any(penalty.due for penalty in ruled.penalties if penalty.player == child)
        assert not any("None" in say(part, language) for part in ruled.findings for language in LANGUAGES)
