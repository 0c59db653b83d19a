import json
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from typing import get_args

import av
import cv2
import numpy as np
import pytest

from samples.composing import GameSpec, compose
from samples.film import Film
from samples.play import act
from samples.rulings import FlagKind
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound, mirrored
from samples.skeleton import SKIN_TONES, Build
from samples.sound import SOUND_RATE_HZ
from samples.stage import Stage

PLAYERS = (ScriptedPlayer("Ann", 6, Build(SKIN_TONES[0])), ScriptedPlayer("Bob", 12, Build(SKIN_TONES[5])))
CARD = ("cat", "duck", "key")
SMALL = Look(size_px=(640, 360), noise=0)


def game(*presses, look=SMALL, **events):
    return Script(PLAYERS, (ScriptedRound(CARD, presses, **events),), seed=14, look=look)


def acted(script):
    stage = Stage(script)
    return stage, act(stage)[0].rounds[0]


def at_token(film, at_s, token, radius_px=3):
    place = film.truth()["tokens"][token]
    return cv2.getRectSubPix(film.picture(at_s), (2 * radius_px, 2 * radius_px), (place["x"], place["y"]))


@pytest.mark.parametrize("landing", ["direct", "hover", "skid"])
@pytest.mark.parametrize("feint", [None, "cat"])
def test_fingers_touch_the_token_at_the_true_time_and_not_before(landing, feint):
    stage, played = acted(game(ScriptedPress("Bob", "key", 1.517, landing=landing, feint=feint)))
    (landed,) = played.landings
    arm = stage.limbs["Bob", landed.hand].arm
    assert all(arm.at(landed.at_s - early_s).height_mm > 0.1 for early_s in np.arange(0.001, 0.2, 0.001))
    for at_s in (landed.at_s, played.closed_s):
        assert arm.at(at_s).height_mm == pytest.approx(0, abs=1e-6)
        assert abs(arm.at(at_s).place_mm - stage.layout.homes_mm["key"]) < 15
    slid_mm = abs(arm.at(played.closed_s).place_mm - arm.at(landed.at_s).place_mm)
    assert (slid_mm > 5) == (landing == "skid")


@pytest.mark.parametrize(("later_s", "top_is_pale"), [(1.01, False), (0.99, True)])
def test_the_later_hand_lies_on_top(later_s, top_is_pale):
    film = Film(game(ScriptedPress("Ann", "moose", 1), ScriptedPress("Bob", "moose", later_s)))
    covered = at_token(film, film.truth()["rounds"][0]["closed_at"] - 0.1, "moose", radius_px=1)
    assert (covered.mean() > 140) == top_is_pale


@pytest.mark.parametrize("seed", range(3))
def test_nothing_jumps_and_no_token_is_laid_on_another(seed):
    mishaps = get_args(FlagKind)[seed::3]
    stage = Stage(compose(seed, GameSpec(2 + 2 * seed, 6, games=2, mishaps=mishaps, laying_out=True)))
    act(stage)
    times = np.arange(0, stage.quiet_s + 1, 0.02)
    for track in [*(limb.arm for limb in stage.limbs.values()), *stage.tokens.values()]:
        speeds_mm_s = np.abs(np.diff([track.at(at_s).place_mm for at_s in times])) / 0.02
        assert speeds_mm_s.max() < 5000
    for at_s in times[::100]:
        lying = [piece.place_mm for track in stage.tokens.values() if not (piece := track.at(at_s)).held]
        seen = [place for place in lying if abs(place.real) < 560 and abs(place.imag) < 315]
        assert min(abs(a - b) for a, b in combinations(seen, 2)) > 55


def test_a_later_hand_may_stop_against_the_first():
    _, played = acted(
        game(ScriptedPress("Ann", "moose", 1), ScriptedPress("Bob", "moose", 1.02, against=True))
    )
    assert [landed.on_fingers for landed in played.landings] == [False, False]


@pytest.mark.parametrize("peeked", [False, True])
def test_a_proper_turn_starts_at_the_far_edge_and_a_peek_at_the_near_one(peeked):
    stage, played = acted(game(peeked=peeked))
    times = np.arange(0, played.shown_s, 0.005)
    lifted_s = next(
        t for t in times if any((piece := track.at(t)) and piece.held for track in stage.pieces())
    )
    arm = stage.limbs["Ann", stage.nearer_hand("Ann", stage.layout.deck_mm)].arm.at(lifted_s)
    beyond_mm = ((arm.place_mm - stage.layout.deck_mm) / arm.pointing).real
    assert beyond_mm == pytest.approx(-36 if peeked else 36, abs=3)


def test_a_won_token_leaves_its_place_for_its_winner():
    script = game(ScriptedPress("Bob", "key", 1))
    film, (stage, _) = Film(script), acted(script)
    before, after = (at_token(film, at_s, "key", radius_px=8) for at_s in (0, film.duration_s))
    assert before.mean() > 150 > 100 > after.mean()
    assert abs(stage.places_mm["key"] - stage.layout.seats["Bob"].front_mm) < 50


def test_the_truth_places_tokens_under_a_tilted_camera():
    film = Film(game(look=replace(SMALL, tilt_deg=15)))
    assert all(at_token(film, 0, token, radius_px=9).mean() > 110 for token in film.script.tokens)


def test_a_bump_shifts_the_picture_for_good():
    film = Film(game(look=replace(SMALL, bump_at_s=0.2)))
    before, bumped, later = (
        film.picture(at_s)[90:270, 200:440, 1].astype(np.float32) for at_s in (0, 0.5, 1)
    )
    assert 3 < np.hypot(*cv2.phaseCorrelate(before.copy(), bumped.copy())[0]) < 10
    assert np.array_equal(bumped, later)


def test_a_mirrored_film_is_the_mirror_image():
    script = game(ScriptedPress("Bob", "key", 1))
    plain, mirror = (Film(each).picture(4.0).astype(int) for each in (script, mirrored(script)))
    assert np.abs(plain - mirror[:, ::-1]).mean() < 0.5


def test_a_frame_does_not_depend_on_those_before_it():
    script = compose(1, GameSpec(rounds=1, look=Look(size_px=(320, 180), fps=10, bump_at_s=2)))
    frames, again = list(Film(script).frames()), Film(script)
    assert all(np.array_equal(again.picture(at_s), picture) for at_s, picture in frames[::-3])


def test_the_sound_can_be_silent_absent_or_full_of_talk():
    absent, silent, slaps, chatter = (
        Film(game(look=replace(SMALL, sound=kind))).sound() for kind in ("none", "silent", "slaps", "chatter")
    )
    assert absent is None and not silent.any()
    assert chatter.std() > 5 * slaps.std() > 0


def test_a_written_clip_has_its_frames_and_its_slap_on_time(tmp_path):
    film = Film(game(ScriptedPress("Bob", "key", 1.2), look=Look((320, 180), fps=25, sound_offset_s=0.04)))
    film.write(video := tmp_path / "гра.mp4")
    truth = json.loads(video.with_suffix(".truth.json").read_bytes())
    with av.open(str(video)) as container:
        frames = list(container.decode(video=0, audio=0))
    times = [frame.time for frame in frames if isinstance(frame, av.VideoFrame)]
    assert times == pytest.approx(np.arange(film.frame_count) / 25)
    sounds = [frame for frame in frames if isinstance(frame, av.AudioFrame)]
    level = np.abs(np.concatenate([frame.to_ndarray()[0] for frame in sounds]))
    heard_s = sounds[0].time + np.argmax(level > level.max() / 2) / SOUND_RATE_HZ
    assert heard_s == pytest.approx(truth["rounds"][0]["presses"][0]["at"] + 0.04, abs=0.002)


def simulate(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "samples", *map(str, arguments)], capture_output=True, text=True
    )


def test_the_command_writes_a_clip_with_its_truth(tmp_path):
    options = [
        "--rounds",
        1,
        "--height",
        180,
        "--fps",
        5,
        "--mishap",
        "peeked",
        "--cards",
        "dark",
        "--mirror",
    ]
    assert simulate(tmp_path / "game.mp4", *options).returncode == 0
    truth = json.loads((tmp_path / "game.truth.json").read_bytes())
    assert truth["args"] == ["--players", "Cleo@10,Bob@2,Ann@6", "--cards", "dark"]
    assert [flag["kind"] for flag in truth["rounds"][0]["flags"]] == ["peeked"]
    assert (tmp_path / "game.mp4").stat().st_size > 10_000


def test_the_command_says_when_a_wish_cannot_be_met(tmp_path):
    run = simulate(tmp_path / "game.mp4", "--rounds", 1, "--mishap", "unpaid_penalty")
    assert (run.returncode, run.stderr) == (
        2,
        "The game leaves no room for unpaid_penalty: ask for more rounds.\n",
    )
