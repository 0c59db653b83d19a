from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.record.reading import parse_record
from referee.result import result_json
from referee.rules.game import rule
from samples import demo
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.rulings import FlagKind
from samples.script import (
    Look,
    Rules,
    Script,
    ScriptedPlayer,
    ScriptedPress,
    ScriptedRound,
    mirrored,
    swapped_tones,
)

PLAYERS = (ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12))
CARD = ("cat", "duck", "key")
FLAGS = get_args(FlagKind)
TINY = Look(size_px=(320, 180))


def rounds_of(*rounds, **options):
    return Film(Script(PLAYERS, rounds, **options)).truth()["rounds"]


def flags_of(ruled):
    return {(flag["kind"], flag["player"]) for flag in ruled["flags"]}


def essence(result):
    keys = ("shown_at", "leader", "awards", "too_close", "moose_safe", "penalties", "scores")
    # Which player a moved Moose is laid to is not in a record.
    flags = [
        {(kind, kind == "moose_moved" or player) for kind, player in flags_of(ruled)}
        for ruled in result["rounds"]
    ]
    presses = [[(p["player"], p["token"], p["at"]) for p in ruled["presses"]] for ruled in result["rounds"]]
    rounds = [[ruled[key] for key in keys] for ruled in result["rounds"]]
    return rounds, presses, flags, sorted(result["winners"])


def test_the_first_press_wins_and_lands_when_the_script_says():
    (ruled,) = rounds_of(
        ScriptedRound(
            CARD, (ScriptedPress("Ann", "key", 1.013), ScriptedPress("Bob", "key", 1.004, landing="hover"))
        )
    )
    assert ruled["awards"] == {"key": "Bob"}
    assert [press["at"] - ruled["shown_at"] for press in ruled["presses"]] == pytest.approx([1.004, 1.013])


def test_a_false_moose_is_paid_only_with_tokens_held_before():
    _, ruled = rounds_of(
        ScriptedRound(CARD, (ScriptedPress("Ann", "key", 1),)),
        ScriptedRound(CARD, (ScriptedPress("Ann", "cat", 1), ScriptedPress("Ann", "moose", 1.2))),
    )
    assert (ruled["penalties"], ruled["scores"]) == ({"Ann": 1}, {"Ann": 1, "Bob": 0})
    assert flags_of(ruled) == {("false_moose", "Ann")}


@pytest.mark.parametrize(
    ("presses", "cause"),
    [
        ((ScriptedPress("Zoe", "key", 1),), "Zoe"),
        ((ScriptedPress("Ann", "yeti", 1),), "yeti"),
        ((ScriptedPress("Ann", "key", 1), ScriptedPress("Bob", "key", 1)), "same instant"),
        ((ScriptedPress("Ann", "key", 0.1),), "cannot reach"),
        (tuple(ScriptedPress("Ann", token, 1) for token in CARD), "two hands"),
    ],
)
def test_a_script_that_cannot_be_played_is_refused(presses, cause):
    with pytest.raises(ValueError, match=cause):
        rounds_of(ScriptedRound(CARD, presses))


@pytest.mark.parametrize("kind", FLAGS)
def test_each_flag_can_be_wished_for(kind):
    truth = Film(compose(3, GameSpec(mishaps=(kind,), look=TINY))).truth()
    assert kind in {flag["kind"] for ruled in truth["rounds"] for flag in ruled["flags"]}


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    players=st.integers(2, 8),
    mishaps=st.lists(st.sampled_from(FLAGS), max_size=4, unique=True),
    rules=st.builds(Rules, moose_rule=st.booleans(), any_fingers=st.booleans(), strict=st.booleans()),
    mirror=st.booleans(),
)
def test_the_referee_rules_the_true_record_as_the_truth_says(seed, players, mishaps, rules, mirror):
    impossible = {"bad_form"} if rules.any_fingers else set()
    impossible |= (
        set() if rules.moose_rule else {kind for kind in FLAGS if "moose" in kind or "penalty" in kind}
    )
    spec = GameSpec(
        players, 8, mishaps=tuple(k for k in mishaps if k not in impossible), rules=rules, look=TINY
    )
    script = compose(seed, spec)
    film = Film(mirrored(script) if mirror else script)
    assert essence(result_json(rule(parse_record(film.record().encode())))) == essence(film.truth())


def test_contests_have_the_wished_gaps():
    truth = Film(compose(1, GameSpec(4, 6, contests=1, gaps_s=(0.012, 0.05), look=TINY))).truth()
    assert len(truth["contests"]) >= 12
    assert {contest["gap_ms"] for contest in truth["contests"]} == {12, 50}


def test_a_long_game_has_no_early_winner():
    truth = Film(compose(1, GameSpec(rounds=60, look=TINY))).truth()
    assert len(truth["rounds"]) == 60


def test_games_follow_each_other_on_a_tidied_table():
    truth = Film(compose(1, GameSpec(rounds=None, games=2, laying_out=True, tokens=30, look=TINY))).truth()
    (rematch,) = truth["rematches"]
    assert truth["winners"] and rematch["winners"]
    assert 0 < truth["ready_at"] < truth["rounds"][-1]["closed_at"] < rematch["ready_at"]
    places = [sorted((at["x"], at["y"]) for at in game["tokens"].values()) for game in (truth, rematch)]
    assert len(places[0]) == 30 and places[0] == places[1]


def test_mirroring_and_swapped_tones_leave_the_play_alone():
    script = compose(2, GameSpec(players=2, look=TINY))
    plain, mirror, swapped = (
        Film(each).truth() for each in (script, mirrored(script), swapped_tones(script))
    )
    assert swapped == plain
    assert mirror["rounds"] == plain["rounds"]
    assert mirror["tokens"]["key"]["x"] == pytest.approx(319 - plain["tokens"]["key"]["x"], abs=0.11)
    assert [p.build.skin for p in swapped_tones(script).players] == [
        p.build.skin for p in script.players[::-1]
    ]


def test_the_sample_game_has_a_race_a_steal_penalties_and_a_winner():
    truth = Film(demo.SCRIPT).truth()
    rounds = truth["rounds"]
    assert truth["winners"] == ["Cleo"] and len(rounds) == len(demo.SCRIPT.rounds)
    assert [contest["gap_ms"] for contest in truth["contests"] if contest["gap_ms"] < 100] == [20]
    assert truth["duration"] < 40 and {"wander", "slide", "grab"} <= {move["kind"] for move in truth["moves"]}
    assert max(press["hidden"] for ruled in rounds for press in ruled["presses"]) < 0.25
    assert (rounds[2]["moose_safe"], rounds[2]["penalties"]) == (["Cleo"], {"Ann": 1, "Bob": 1})
    assert (rounds[1]["awards"]["car"], rounds[3]["awards"]["car"]) == ("Ann", "Cleo")
