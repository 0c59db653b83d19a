"""`moose track` and `moose judge --trace`, on one short simulated game."""

import json
import math
import subprocess
import sys
from pathlib import Path

import av
import pytest

from samples.film import Film
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from samples.skeleton import SKIN_TONES, Build
from tests.vision.refusals import refused
from vision.interpret.game import Interpreter
from vision.interpret.seats import Seats
from vision.interpret.timing import LandingTimer
from vision.observations import RoundSeen
from vision.press_form import PressModel
from vision.states import FrameState, Layout
from vision.trace import read_trace

pytestmark = pytest.mark.slow

PLAYERS = (ScriptedPlayer("Ann", 6, Build(SKIN_TONES[0])), ScriptedPlayer("Bob", 12, Build(SKIN_TONES[-1])))
ROUND = ScriptedRound(
    ("bell", "cup", "fish"), (ScriptedPress("Bob", "cup", 1.0), ScriptedPress("Ann", "fish", 1.2))
)


def moose(*arguments):
    command = [sys.executable, "-m", "referee", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def frames_in(video):
    with av.open(str(video)) as container:
        return sum(1 for _ in container.decode(video=0))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    video, film = (
        tmp_path_factory.mktemp("game") / "game.mp4",
        Film(Script(PLAYERS, (ROUND,), seed=3, look=Look(sway_deg=0))),
    )
    film.write(video)
    return video, film.truth()


def test_track_gives_every_frame_and_finds_each_press_with_its_arm(game, tmp_path):
    video, truth = game
    frames = moose("track", video, "--video", tmp_path / "hands.mp4")["frames"]
    assert len(frames) == frames_in(video) == frames_in(tmp_path / "hands.mp4")
    for press in truth["rounds"][0]["presses"]:
        token, ids = truth["tokens"][press["token"]], set()
        for frame in (frame for frame in frames if 0.1 < frame["at"] - press["at"] < 0.5):
            near = (
                h
                for h in frame["hands"]
                if math.dist((h["x"], h["y"]), (token["x"], token["y"])) < truth["token_px"]
            )
            (hand,) = near
            assert abs((hand["from"] - {"Ann": 6, "Bob": 12}[press["player"]] + 6) % 12 - 6) <= 2
            ids.add(hand["id"])
        assert len(ids) == 1


def test_the_trace_explains_the_presses_and_gives_them_again_without_the_video(game, tmp_path):
    result = moose("judge", game[0], "--players", "Ann@6,Bob@12", "--trace", "--out", tmp_path)
    lines = list(read_trace(tmp_path / "trace.jsonl.gz"))
    presses = [(press["token"], press["at"]) for press in result["rounds"][0]["presses"]]
    assert len(presses) == 2
    contacts = [contact for line in lines if isinstance(line, FrameState) for contact in line.contacts]
    assert {contact.token for contact in contacts if contact.chance > 0.9} >= {token for token, _ in presses}
    assert frames_in(tmp_path / "trace.mp4") > 0

    start = max(n for n, line in enumerate(lines) if isinstance(line, Layout))
    again = Interpreter(lines[start], "colour", Seats((6, 12)), LandingTimer(), PressModel.load())
    seen = [each for line in lines[start:] if isinstance(line, FrameState) for each in again.see(line)]
    (ruled,) = (each for each in seen + again.finish() if isinstance(each, RoundSeen))
    assert [(press.token, pytest.approx(press.at_s, abs=0.002)) for press in ruled.presses] == presses


def test_what_is_no_trace_is_refused_with_the_remedy():
    with refused("--trace"):
        list(read_trace(Path(__file__)))
