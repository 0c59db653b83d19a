"""`moose live`, `review` and `cameras` as people run them, with real vision on simulated video."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from referee.cli import main
from referee.folder import claimed
from samples.film import Film
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from tests.referee.live.tables import PATIENCE_S, eventually
from vision.sources.devices import CameraInfo

ROOT = Path(__file__).parents[3]
MOOSE = (sys.executable, "-m", "referee")
FILM_PATIENCE_S = 10 * PATIENCE_S
PLAYERS = ("--players", "Ann@6,Bob@12")
ANNS_PAIRS = (("key", "duck"), ("cat", "bell"), ("fish", "car"), ("apple", "boot"))
CLOSE_CALL = """\
{"type": "game", "format": 1, "players": ["Ann", "Bob"], "tokens": ["moose", "key"], "moose": "moose"}
{"type": "card", "at": 1, "objects": ["key"]}
{"type": "press", "at": 2, "player": "Ann", "hand": "left", "token": "key"}
{"type": "press", "at": 2, "player": "Bob", "hand": "left", "token": "key"}
{"type": "close", "at": 3}
"""


def moose(*arguments):
    done = subprocess.run([*MOOSE, *map(str, arguments), "--json"], capture_output=True, cwd=ROOT, check=True)
    return json.loads(done.stdout)


@contextmanager
def serving(*arguments):
    command = [*MOOSE, *map(str, arguments), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", cwd=ROOT) as process:
        try:
            first_line = process.stderr.readline()
            assert "http://" in first_line
            url = first_line.split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE_S) as client:
                yield process, client
        finally:
            process.kill()


def stop(process):
    process.terminate()
    assert "Traceback" not in process.communicate(timeout=PATIENCE_S)[1]
    assert process.returncode == 0 or sys.platform == "win32"  # where terminate() kills


@pytest.fixture(scope="module")
def whole_game(tmp_path_factory):
    rounds = tuple(
        ScriptedRound(pair, (ScriptedPress("Ann", pair[0], 1.0), ScriptedPress("Ann", pair[1], 1.2)))
        for pair in ANNS_PAIRS
    )
    path = tmp_path_factory.mktemp("film") / "Гра.mp4"
    Film(
        Script((ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)), rounds, look=Look(sway_deg=0))
    ).write_video(path)
    return path


@pytest.fixture(scope="module")
def judged(whole_game):
    return moose("judge", whole_game, "--out", whole_game.with_name("judged"), *PLAYERS)


@pytest.mark.slow
def test_a_live_game_gives_the_result_of_judge(whole_game, judged, tmp_path):
    flags = "--out", tmp_path, "--port", 0, "--no-browser", "--every-frame"
    live = moose("live", "--camera", whole_game, *flags, *PLAYERS)
    assert (len(live["rounds"]), live["winners"]) == (len(ANNS_PAIRS), ["Ann"])
    assert live == judged
    assert (tmp_path / "replay.html").exists()


@pytest.mark.slow
def test_killed_in_mid_round_and_resumed_the_game_ends_as_judge_says(whole_game, judged, tmp_path):
    live = ("live", "--camera", whole_game, "--out", tmp_path / "live", "--every-frame")
    with serving(*live, *PLAYERS) as (process, page):
        eventually(lambda: page.get("/api/result").json()["rounds"], FILM_PATIENCE_S)
        eventually(
            lambda: page.get("/api/status").json()["waiting_for"] in ("racing", "won"), FILM_PATIENCE_S
        )
        shown = page.get("/api/result").json()["rounds"]
        process.kill()
    record = tmp_path / "live" / "game.jsonl"
    with record.open("a") as file:
        file.write('{"type": "pre')
    assert moose("replay", record)["rounds"][: len(shown)] == shown

    with serving(*live, "--resume") as (process, page):
        eventually(lambda: page.get("/api/status").json()["ended"], FILM_PATIENCE_S)
        result = page.get("/api/result").json()
        assert (tmp_path / "live" / "replay.html").exists()
        stop(process)
    assert result["winners"] == ["Ann"]
    assert result | {"notices": []} == judged | {"notices": []}
    assert moose("replay", record) == result


def test_a_review_appends_corrections_and_rebuilds_the_replay(tmp_path):
    (tmp_path / "game.jsonl").write_text(CLOSE_CALL)
    with serving("review", tmp_path) as (process, page):
        assert "Who was first?" in page.get("/").text
        assert page.post("/api/pause", json={"paused": True}).status_code == 404
        page.post("/api/correct", json={"type": "ruling", "round": 1, "token": "key", "player": "Bob"})
        stop(process)
    assert moose("replay", tmp_path / "game.jsonl")["rounds"][0]["awards"] == {"key": "Bob"}
    assert "Ruled: Bob was first" in (tmp_path / "replay.html").read_text("utf-8")


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """In this process, on a computer with no camera."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vision.sources.devices.devices", list)

    def running(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, *capfd.readouterr()

    return running


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("live", "--port", 0), "No camera was found"),
        (("cameras",), "No camera was found"),
        (("live", "--port", 0, "--camera", "absent.mp4"), "absent.mp4"),
        (("live", "--resume"), "no game to resume"),
        (("live", "--players", "Ann"), "--players"),
        (("live", "--table", 1), "go together"),
        (("live", "--table", 1, "--tournament", "nonsense"), "link"),
        (("live", "--port", 70000), "--port"),
        (("review", "absent.jsonl"), "absent.jsonl"),
    ],
)
def test_bad_input_gets_its_cause_and_writes_nothing(run, tmp_path, arguments, cause):
    status, _, err = run(*arguments)
    assert (status, cause in err, len(err.splitlines()) <= 2) == (2, True, True), err
    assert not list(tmp_path.iterdir())


def test_a_game_whose_learnt_set_is_gone_is_not_resumed_from_a_camera(run, stream, tmp_path):
    head = json.loads(CLOSE_CALL.splitlines()[0]) | {"tokens": ["t01", "t02"], "moose": "t01"}
    (tmp_path / "game.jsonl").write_text(json.dumps(head | {"seats": {"Ann": 6, "Bob": 12}}))
    status, _, err = run("live", "--camera", stream.url, "--out", tmp_path, "--resume", "--port", 0)
    assert (status, "tokens.mooseset is missing" in err) == (2, True)


def test_two_live_games_cannot_share_a_folder(run, tmp_path):
    with claimed(tmp_path / "moose-live"):
        assert "Another live game" in run("live", "--port", 0)[2]
    assert "No camera" in run("live", "--port", 0)[2]


def test_a_port_in_use(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = run("live", "--port", taken.getsockname()[1])
    assert (status, "already in use" in err) == (2, True)


def test_cameras_are_listed_with_what_their_rate_means(run, monkeypatch):
    monkeypatch.setattr(
        "vision.sources.devices.list_cameras", lambda: [CameraInfo(2, "Cam", (1280, 720), 59.8)]
    )
    assert run("cameras")[1].startswith("2  Cam: 1280×720 at 60 fps; under 17 ms")
