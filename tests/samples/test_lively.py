"""Whole lively games: their truth, their physics, and what the camera cannot see."""

from dataclasses import astuple, replace

import av
import cv2
import numpy as np
import pytest

from benchmarks.games import QUICK, SLOW, habits_set, hidden_set, lively_set, unseen_pace_set
from benchmarks.scoring import Score, score_game
from referee.record.reading import parse_record
from referee.result import result_json
from referee.rules.game import rule
from samples.film import Film
from samples.kinds import TOKEN_MM
from samples.layout import in_view
from samples.pace import Pace
from samples.people import People
from samples.play import act
from samples.script import HABITS, Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from samples.stage import Stage
from tests.samples.test_truth import essence

GAMES = lively_set(count=4) | unseen_pace_set(count=2) | hidden_set(count=2)
TINY = Look(size_px=(320, 180), noise=0)


def filmed(script, **look):
    return Film(replace(script, look=replace(TINY, **look)))


def presses_of(truth):
    return [press for ruled in truth["rounds"] for press in ruled["presses"]]


@pytest.mark.parametrize("name", GAMES)
def test_the_rules_agree_with_the_truth_up_to_a_winner(name):
    film = filmed(GAMES[name])
    truth = film.truth()
    assert essence(result_json(rule(parse_record(film.record().encode())))) == essence(truth)
    assert truth["winners"] and max(truth["rounds"][-1]["scores"].values()) >= 7
    assert all({"kind", "player", "hand", "token", "at", "style"} <= move.keys() for move in truth["moves"])


@pytest.mark.parametrize("name", GAMES)
def test_a_pressing_hand_stays_on_its_token_until_it_takes_it_or_the_round_ends(name):
    stage = Stage(GAMES[name])
    (game,) = act(stage)
    for acted in game.rounds:
        for landed in acted.landings:
            limb, token = stage.limbs[landed.press.player, landed.hand], stage.tokens[landed.press.token]
            takes_s = [m.at_s for m in acted.moved if m.token == landed.press.token]
            grabbed = (
                any(d.kind == "grab" and d.token == landed.press.token for d in game.actions) and takes_s
            )
            until_s = landed.at_s + 0.24 if grabbed else acted.closed_s - 0.001
            resting_mm = limb.arm.at(landed.at_s).height_mm
            assert limb.arm.at(landed.at_s - 0.02).height_mm > resting_mm
            assert landed.on_fingers or resting_mm == pytest.approx(0, abs=1e-6)
            for at_s in np.linspace(landed.at_s, until_s, 8):
                arm = limb.arm.at(at_s)
                assert arm.height_mm == pytest.approx(resting_mm, abs=1e-6)
                assert abs(arm.place_mm - token.at(at_s).place_mm) < TOKEN_MM * 0.6


@pytest.mark.parametrize("name", list(GAMES)[::2])
def test_nothing_jumps_and_every_token_stays_in_view(name):
    stage = Stage(GAMES[name])
    act(stage)
    times = np.arange(0, stage.quiet_s, 0.04).tolist()
    for track in [*(limb.arm for limb in stage.limbs.values()), *stage.tokens.values()]:
        assert np.abs(np.diff([track.at(at_s).place_mm for at_s in times])).max() / 0.04 < 6000
    assert all(map(in_view, stage.places_mm.values()))


def two_players(*presses, **options):
    players = ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)
    return Script(players, (ScriptedRound(("cat", "key", "moose"), presses),), seed=14, look=TINY, **options)


def test_a_hovering_hand_is_never_still():
    pace = Pace(hover_s=(1.5, 1.5))
    stage = Stage(two_players(ScriptedPress("Bob", "key", 4, landing="hover"), habits=("slide",), pace=pace))
    (acted,) = act(stage)[0].rounds
    people, (landed,) = People(stage, [acted], 950), acted.landings
    arms = [
        people.arm(stage.limbs["Bob", landed.hand], landed.at_s - s, None) for s in np.arange(0.3, 1.5, 0.1)
    ]
    assert min(arm.height_mm for arm in arms) > 15
    assert np.abs(np.diff([arm.place_mm for arm in arms])).mean() > 0.5


def test_a_press_under_an_arm_is_hidden_and_changes_nothing_in_the_picture():
    homes = Stage(two_players()).layout.homes_mm
    # Ann's right arm comes from the lower right, and passes over the Moose on its way to this token.
    beyond = [token for token, home in homes.items() if home.imag < -125]
    far = min(beyond, key=lambda token: abs(homes[token].real - homes[token].imag / 4))
    film = Film(two_players(ScriptedPress("Ann", far, 1, "right"), ScriptedPress("Bob", "moose", 2, "left")))
    truth = film.truth()
    first, second = presses_of(truth)
    assert (first["hidden"], first["hidden_by"]) == (0, None)
    assert second["hidden"] > 0.7 and second["hidden_by"] == "arm"
    place = truth["tokens"]["moose"]
    before, after = (
        cv2.getRectSubPix(film.picture(at_s), (3, 3), (place["x"], place["y"]))
        for at_s in (first["at"] + 0.1, second["at"])
    )
    assert cv2.absdiff(before, after).max() < 8


def test_hiding_can_be_made_frequent():
    natural, frequent = (
        [p for script in games.values() for p in presses_of(filmed(script).truth())]
        for games in (lively_set(count=6), hidden_set(4000, 6))
    )
    shares = [np.mean([press["hidden"] > 0.9 for press in presses]) for presses in (natural, frequent)]
    assert 0 < shares[0] < shares[1] / 1.3
    assert {"head", "arm"} <= {press["hidden_by"] for press in frequent if press["hidden"] > 0.9}


def test_a_run_of_frames_is_missing_from_the_file(tmp_path):
    film = filmed(two_players(ScriptedPress("Bob", "key", 1), hiding="frequent"), fps=10)
    film.write_video(tmp_path / "game.mp4")
    with av.open(str(tmp_path / "game.mp4")) as container:
        times = np.array([frame.time for frame in container.decode(video=0)])
    ((start, end),) = film.truth()["outages"]
    assert 0.3 <= end - start <= 2
    assert times == pytest.approx([at_s for at_s, _ in film.frames()])
    assert np.diff(times).max() == pytest.approx(end - start, abs=0.2)


def test_a_lively_frame_does_not_depend_on_those_before_it():
    script = replace(two_players(ScriptedPress("Bob", "key", 1.5)), habits=HABITS)
    frames, again = list(filmed(script, fps=5).frames()), filmed(script, fps=5)
    assert all(np.array_equal(again.picture(at_s), picture) for at_s, picture in frames[::-4])


def test_the_sets():
    assert lively_set(17, 2)["lively-18"] == lively_set(18, 1)["lively-18"]
    assert [len(script.players) for script in lively_set(0, 4).values()] == [2, 3, 4, 5]
    assert [script.habits for script in habits_set().values()] == [(), *((habit,) for habit in HABITS)]
    assert {script.pace for script in unseen_pace_set(count=2).values()} == {SLOW, QUICK}
    for quick, ordinary, slow in zip(*map(astuple, (QUICK, Pace(), SLOW)), strict=True):
        assert quick[0] < ordinary[0] and ordinary[1] < slow[1]


def test_visible_and_hidden_presses_are_scored_apart():
    truth = filmed(GAMES["hidden-6000"]).truth()
    seen = [
        ruled | {"presses": [p for p in ruled["presses"] if p["hidden"] <= 0.5 and not p["in_outage"]]}
        for ruled in truth["rounds"]
    ]
    record = [press | {"type": "press"} for press in presses_of(truth)]
    score_game(truth, truth | {"rounds": seen}, record, score := Score())
    counts = score.table()["counts"]
    assert counts["presses, visible"] == {"right": counts["presses"]["right"]}
    assert counts["presses, hidden"] == {"missed": counts["presses"]["missed"]}
