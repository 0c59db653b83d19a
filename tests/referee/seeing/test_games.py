"""Simulated recordings through the whole pipeline, each against its truth."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.scoring import Score, score_game
from referee.options import options_from
from referee.record.reading import read_record
from referee.result import result_json
from referee.rules.game import rule
from referee.seeing.game_recorder import GameRecorder
from referee.seeing.pipeline import Pipeline
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.layout import VIEW_MM, lay_out
from samples.optics import Lens
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound, mirrored, swapped_tones
from samples.skeleton import SKIN_TONES, Build
from samples.sound import SOUND_RATE_HZ
from samples.truth import players_flag
from vision.frames import ArrayFrame, Sound

pytestmark = pytest.mark.slow

SHARED = Path(__file__).parents[4] / "shared"
PLAYERS = (
    ScriptedPlayer("Ann", 6, Build(SKIN_TONES[0], habit=1)),
    ScriptedPlayer("Bob", 12, Build(SKIN_TONES[-1], habit=2)),
)
RACE = ScriptedRound(
    ("car", "fir", "key"),
    (ScriptedPress("Bob", "key", 1.1), ScriptedPress("Ann", "key", 1.13), ScriptedPress("Ann", "car", 1.4)),
)
SECOND = ScriptedRound(
    ("bell", "cup", "fish"), (ScriptedPress("Bob", "cup", 1.0), ScriptedPress("Ann", "fish", 1.2))
)
THIRD = ScriptedRound(
    ("heart", "rabbit", "rocket"), (ScriptedPress("Ann", "heart", 1.0), ScriptedPress("Bob", "rocket", 1.3))
)
STILL = Look(sway_deg=0)  # arms that lie quite still are quick to draw


def script(*rounds, **more):
    return Script(PLAYERS, rounds, **{"seed": 3, "look": STILL} | more)


def judged(film, out, spoil=lambda _, picture: picture, until_s=np.inf, named=True, **flags):
    """The result of each game. `spoil` does to each picture what a room or a camera would."""
    options = options_from(**{"players": players_flag(film.script) if named else None} | flags)
    pipeline, samples = Pipeline(GameRecorder(out, options)), film.sound()
    for at_s, picture in takewhile(lambda frame: frame[0] <= until_s, film.frames()):
        start = round(at_s * SOUND_RATE_HZ)
        pipeline.feed(
            Sound(at_s, SOUND_RATE_HZ, samples[start : start + SOUND_RATE_HZ // film.script.look.fps])
        )
        pipeline.feed(ArrayFrame(at_s, spoil(at_s, picture)))
    pipeline.finish()
    pipeline.close()
    return [
        json.loads(json.dumps(result_json(rule(read_record(path))))) for path in pipeline.recorder.records
    ]


def mistakes(truth, result):
    presses = [{"type": "press", "margin": 0.05, **p} for ruled in result["rounds"] for p in ruled["presses"]]
    score_game(truth, result, presses, score := Score())
    return score.mistakes


def kinds(result):
    return [notice["kind"] for notice in result["notices"]]


@pytest.mark.parametrize(
    "change", [lambda same: same, mirrored, swapped_tones], ids=["as_is", "mirrored", "tones"]
)
def test_a_close_race_goes_the_same_way_whatever_the_seat_hand_or_skin(change, tmp_path):
    film = Film(change(script(RACE)))
    (result,) = judged(film, tmp_path)
    assert mistakes(film.truth(), result) == []


def test_what_happens_after_the_presses_changes_nothing(tmp_path):
    film = Film(script(replace(RACE, wrong_takes=(("Ann", "key"),))))
    last_press_s = film.truth()["rounds"][0]["presses"][-1]["at"]
    (whole,), (cut,) = (
        judged(film, tmp_path / "whole"),
        judged(film, tmp_path / "cut", until_s=last_press_s + 0.6),
    )
    assert mistakes(film.truth(), whole) == []
    for key in ("shown_at", "card", "leader", "awards", "too_close"):
        assert cut["rounds"][0][key] == whole["rounds"][0][key]
    assert cut["rounds"][0]["presses"] == [pytest.approx(p, abs=0.002) for p in whole["rounds"][0]["presses"]]


def test_every_flag_is_seen(tmp_path):
    rounds = (
        ScriptedRound(
            RACE.card,
            (
                ScriptedPress("Bob", "key", 1.1),
                ScriptedPress("Ann", "car", 1.3),
                ScriptedPress("Ann", "fir", 1.5),
            ),
            peeked=True,
        ),
        ScriptedRound(
            SECOND.card,
            (
                ScriptedPress("Bob", "cup", 1.0, form="one_finger"),
                ScriptedPress("Ann", "fish", 1.1, lifts=True),
                ScriptedPress("Bob", "bell", 1.9),
            ),
            by="Ann",
            moves_moose="Bob",
        ),
        ScriptedRound(
            ("heart", "moose", "rocket"),
            (ScriptedPress("Bob", "moose", 1.4),),
            false_starts=(("Ann", "left"),),
            unpaid=("Ann",),
        ),
        ScriptedRound(
            THIRD.card,
            (ScriptedPress("Bob", "moose", 1.0), ScriptedPress("Ann", "heart", 1.3)),
            wrong_takes=(("Bob", "heart"),),
        ),
    )
    film = Film(script(*rounds))
    (result,) = judged(film, tmp_path)
    assert mistakes(film.truth(), result) == []
    assert len({flag["kind"] for ruled in result["rounds"] for flag in ruled["flags"]}) == 10


def test_a_hover_and_a_feint_are_no_presses(tmp_path):
    presses = (
        ScriptedPress("Ann", "key", 1.45, landing="hover"),
        ScriptedPress("Bob", "key", 1.35),
        ScriptedPress("Bob", "car", 1.7, feint="cup"),
    )
    film = Film(script(ScriptedRound(RACE.card, presses), look=replace(STILL, sound="silent")))
    (result,) = judged(film, tmp_path)
    assert mistakes(film.truth(), result) == []


def test_a_recording_is_split_into_its_games_after_the_laying_out(tmp_path):
    film = Film(script(RACE, SECOND, rematches=((THIRD,),), laying_out=True))
    first, second = judged(film, tmp_path)
    truth = film.truth()
    assert mistakes(truth, first) == mistakes(truth["rematches"][0], second) == []


def test_seats_are_found_from_the_arms(tmp_path):
    (result,) = judged(Film(script(RACE, SECOND)), tmp_path, named=False)
    assert result["scores"] == {"Player 1": 2, "Player 2": 2}
    assert [ruled["leader"] for ruled in result["rounds"]] == ["Player 1", "Player 2"]


def test_a_player_who_was_not_named_keeps_their_wins(tmp_path):
    cleo, dan = (
        ScriptedPlayer("Cleo", 9, Build(SKIN_TONES[1])),
        ScriptedPlayer("Dan", 3, Build(SKIN_TONES[2])),
    )
    presses = (
        ScriptedPress("Dan", "key", 1.0),
        ScriptedPress("Ann", "car", 1.3),
        ScriptedPress("Dan", "fir", 1.5),
    )
    film = Film(
        Script((PLAYERS[0], cleo, PLAYERS[1], dan), (ScriptedRound(RACE.card, presses),), seed=3, look=STILL)
    )
    (result,) = judged(film, tmp_path, named=False, players="Ann@6,Cleo@9,Bob@12")
    (ruled,) = result["rounds"]
    assert sorted(result["scores"].items()) == [("Ann", 1), ("Bob", 0), ("Cleo", 0), ("Player 4", 2)]
    assert ({doubt["kind"] for doubt in ruled["doubts"]}, ruled["flags"]) == ({"unknown_hand"}, [])


def test_a_small_set_plays_with_a_notice(tmp_path):
    film = Film(compose(5, GameSpec(2, 1, contests=0, tokens=20, look=STILL)))
    (result,) = judged(film, tmp_path)
    assert mistakes(film.truth(), result) == []
    assert "few_tokens" in kinds(result)


def test_a_token_that_was_hidden_at_the_start_joins_the_game(tmp_path):
    film = Film(script(SECOND, THIRD))
    truth = film.truth()
    x, y, reach = *(round(truth["tokens"]["heart"][axis]) for axis in "xy"), round(0.6 * truth["token_px"])

    def spoil(at_s, picture):
        cloth = np.median(picture[::16, ::16].reshape(-1, 3), axis=0).tolist()
        is_hidden = at_s < truth["rounds"][0]["closed_at"]
        return cv2.circle(picture.copy(), (x, y), reach, cloth, cv2.FILLED) if is_hidden else picture

    (result,) = judged(film, tmp_path, spoil)
    assert mistakes(truth, result) == []


def pumping(at_s, picture):
    return cv2.convertScaleAbs(picture, alpha=1.05 + 0.25 * np.sin(2.5 * at_s))


def hunting(at_s, picture):
    return cv2.GaussianBlur(picture, (0, 0), 0.2 + 1.6 * max(0, np.sin(2 * at_s - 1)) ** 4)


def messenger(_, picture):
    small = cv2.imencode(
        ".jpg", cv2.resize(picture, (848, 477), interpolation=cv2.INTER_AREA), [cv2.IMWRITE_JPEG_QUALITY, 45]
    )
    return cv2.resize(cv2.imdecode(small[1], cv2.IMREAD_COLOR), picture.shape[1::-1])


def shaking(at_s, picture):
    """By up to 3 pixels, with the brightness pumping as an offset."""
    move = np.array([[1, 0, 3 * np.sin(70 * at_s)], [0, 1, 2 * np.sin(53 * at_s)]])
    moved = cv2.warpAffine(picture, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return cv2.add(moved, (15 * np.sin(3 * at_s),) * 3)


@cache
def flowers():
    rng, pattern = np.random.default_rng(1), np.zeros((720, 1280, 3), np.uint8)
    for centre in np.mgrid[40:1280:115, 40:720:115].reshape(2, -1).T + rng.integers(-20, 20, (66, 2)):
        for turn in np.arange(6) * np.pi / 3:
            petal = centre + 15 * np.array([np.cos(turn), np.sin(turn)])
            cv2.circle(pattern, petal.astype(int).tolist(), 10, (225, 225, 235), cv2.FILLED)
        cv2.circle(pattern, centre.tolist(), 8, rng.integers(40, 230, 3).tolist(), cv2.FILLED)
    return pattern


def flowered(_, picture):
    """Flowers as large as tokens, printed wherever the bare cloth shows."""
    cloth = np.median(picture[::16, ::16].reshape(-1, 3), axis=0)
    is_bare = cv2.morphologyEx(cv2.inRange(picture, cloth - 18, cloth + 18), cv2.MORPH_OPEN, np.ones((7, 7)))
    return cv2.copyTo(flowers(), cv2.min(is_bare, flowers()[..., 0]), picture.copy())


@pytest.mark.parametrize("spoil", [pumping, hunting, messenger, shaking, flowered])
def test_a_poor_camera(spoil, tmp_path):
    film = Film(script(SECOND, THIRD))
    (result,) = judged(film, tmp_path, spoil)
    assert mistakes(film.truth(), result) == []


@pytest.mark.parametrize(("degrees", "zoom"), [(0.8, 1), (25, 0.72)], ids=["bumped", "set_up_anew"])
def test_the_game_goes_on_after_the_camera_has_moved(degrees, zoom, tmp_path):
    film = Film(script(SECOND, RACE, THIRD))
    moved_at_s = film.truth()["rounds"][1]["shown_at"] - 1.35
    move = cv2.getRotationMatrix2D((610, 350), degrees, zoom)

    def spoil(at_s, picture):
        return (
            picture
            if at_s < moved_at_s
            else cv2.warpAffine(picture, move, (1280, 720), borderMode=cv2.BORDER_REPLICATE)
        )

    (result,) = judged(film, tmp_path, spoil)
    assert mistakes(film.truth(), result) == []
    assert "camera_moved" in kinds(result)


def test_a_camera_that_is_still_being_placed_as_the_recording_starts(tmp_path):
    film = Film(script(SECOND, laying_out=True))

    def spoil(at_s, picture):
        left = max(0.0, 1 - at_s / 1.5)
        move = cv2.getRotationMatrix2D((400, 300), 12 * left, 1 + 0.2 * left)
        return cv2.warpAffine(picture, move, (1280, 720), borderMode=cv2.BORDER_REPLICATE)

    (result,) = judged(film, tmp_path, spoil)
    assert mistakes(film.truth(), result) == []
    assert "camera_moved" not in kinds(result)


def test_after_an_unreadable_card_the_score_catches_up_with_the_table(tmp_path):
    film = Film(script(RACE, SECOND, THIRD))
    _, smudged, last = film.truth()["rounds"]
    middle = Lens((1280, 720), 1280 / VIEW_MM.real).pixel(lay_out(film.script).pile_mm)
    x, y = round(middle.real), round(middle.imag)
    pile = np.s_[y - 58 : y + 58, x - 58 : x + 58]

    def spoil(at_s, picture):
        if smudged["shown_at"] - 0.1 < at_s < last["shown_at"] - 0.15:
            picture = picture.copy()
            picture[pile] = cv2.blur(picture[pile], (25, 25))
        return picture

    (result,) = judged(film, tmp_path, spoil)
    assert [len(ruled["card"]) for ruled in result["rounds"]] == [3, 0, 3]
    assert "unread_card" in kinds(result)
    assert [bool(ruled["doubts"]) for ruled in result["rounds"]] == [False, True, False]
    assert [ruled["flags"] for ruled in result["rounds"]] == [[], [], []]
    assert result["scores"] == last["scores"]


def test_the_wrong_side_for_cards_is_pointed_out(tmp_path):
    (result,) = judged(Film(script(SECOND)), tmp_path, cards="dark")
    assert "wrong_side" in kinds(result)


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared, which is kept outside the project")
def test_other_footage_with_photographed_hands():
    command = [
        sys.executable,
        SHARED / "score.py",
        SHARED / "footage",
        "--json",
        "--command",
        f"{sys.executable} -m referee",
    ]
    counts = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["counts"]
    for kind, share in {
        "tokens": 1,
        "rounds": 1,
        "cards": 1,
        "leaders": 1,
        "presses": 0.97,
        "flags": 0.85,
    }.items():
        assert counts[f"{kind} right"] >= share * counts[kind]
    assert [
        key for key, count in counts.items() if count and key.endswith(("wrong", "rounds invented"))
    ] == []
