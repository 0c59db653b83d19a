import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest
from PIL import Image

import referee
from referee.cli import main
from referee.video.encoding import Encoder
from samples.demo import SCRIPT
from samples.film import Film
from samples.script import Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from tests.referee.lines import false_start, game, play, press, text_of, wins
from tests.referee.rules.test_moose import SIX_EACH

ROOT = Path(__file__).parents[3]


@pytest.fixture
def moose(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capfd.readouterr()

    return run


@pytest.fixture(scope="module")
def one_round(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "Гра.mp4"
    played = ScriptedRound(
        ("key", "duck", "cat"), (ScriptedPress("Ann", "key", 1.0), ScriptedPress("Bob", "duck", 1.2))
    )
    Film(Script((ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)), (played,))).write_video(path)
    return path


def saved(tmp_path, *rounds, **head):
    (tmp_path / "game.jsonl").write_text(text_of(*rounds, head=game(**head)), "utf-8")
    return tmp_path / "game.jsonl"


@pytest.mark.slow
def test_the_demo_reaches_its_winner_and_its_record_gives_the_same(moose):
    status, out, err = moose("demo", "--json")
    assert (status, json.loads(out)["winners"]) == (0, Film(SCRIPT).truth()["winners"])
    assert json.loads(out)["winners"]
    assert "replay.html" in err
    assert "data:image/jpeg" in Path("moose-demo/replay.html").read_text("utf-8")
    assert moose("replay", "moose-demo", "--json")[:2] == (0, out)


def test_judging_with_an_account_a_saved_set_and_a_video(moose, one_round):
    status, out, _ = moose(
        "judge", one_round, "--players", "Оля@6,Bob@12", "--cards", "Color", "--video", "v.mp4"
    )
    assert status == 0
    assert "Score: Оля 1, Bob 1" in out
    assert {"game.jsonl", "replay.html", "tokens.mooseset"} <= {
        path.name for path in Path("moose-Гра").iterdir()
    }
    with av.open("v.mp4") as video:
        assert video.streams.video[0].frames > 100


def test_one_bad_file_in_a_folder_does_not_stop_the_rest(moose, one_round):
    Path("day").mkdir()
    shutil.copy(one_round, "day")
    for name in ("broken.MOV", "notes.txt", "._Гра.mp4"):
        Path("day", name).write_text("no video")
    status, out, err = moose("judge", "day", "--json")
    broken, good = json.loads(out)["recordings"]
    assert (status, broken["file"], good["result"]["scores"]) == (
        2,
        "broken.MOV",
        {"Player 1": 1, "Player 2": 1},
    )
    assert "1 of 2" in err
    assert Path(good["out"], "replay.html").exists()


@pytest.fixture
def bad_files(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "text.mp4").write_text("no video")
    with av.open(tmp_path / "wall.mp4", "w") as container:
        encoder = Encoder(container, (1280, 720), with_sound=False)
        encoder.show(Image.new("RGB", (1280, 720), "grey"), 0.3)
        encoder.flush()
    return set(tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("judge gone.mp4", "gone.mp4"),
        ("judge empty.mp4", "empty"),
        ("judge text.mp4", "text.mp4"),
        ("judge " + "x" * 300, "xxx"),
        ("judge folder", "no video"),
        ("judge wall.mp4", "no table of tokens"),
        ("judge wall.mp4 --players Ann", "--players"),
        ("judge wall.mp4 --tokens grey", "colour or dark"),
        ("judge wall.mp4 --out text.mp4/x", "is a file"),
        ("judge wall.mp4 --video wall.mp4", "overwrite"),
        ("judge wall.mp4 --video out.gif", ".mp4"),
        ("judge wall.mp4 --video " + "x" * 300 + ".mp4", "xxx"),
        ("judge wall.mp4 --set text.mp4", "text.mp4"),
        ("judge wall.mp4 --press-model text.mp4", "text.mp4"),
        ("judge wall.mp4 --strikt", "--strict"),
        ("judge", "moose judge --help"),
        ("jugde", "No such command"),
        ("replay wall.mp4", "line 1"),
        ("replay folder", "folder"),
        ("print --paper a3", "a4 or letter"),
        ("print --out text.mp4/set.pdf --paper a4", "Cannot write"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_gets_two_lines_and_writes_nothing(moose, bad_files, tmp_path, command, cause):
    status, out, err = moose(*command.split())
    assert (status, out, set(tmp_path.rglob("*"))) == (2, "", bad_files)
    assert cause in err
    assert len(err.splitlines()) <= 2


def test_the_account_tells_rounds_and_the_winner_and_obeys_no_name(moose, tmp_path):
    name = "[bold]Cleo[/]\x1b[2J:smile:"
    record = saved(
        tmp_path,
        *SIX_EACH,
        play("net", press("Ann", "net"), press(name, "net", 1.05)),
        players=["Ann", "Bob", name],
    )
    status, out, _ = moose("replay", record)
    assert status == 0
    assert "Ann wins net, 50 ms ahead of [bold]Cleo[/]?[2J:smile:." in out
    assert out.rstrip().endswith("Ann wins with 7 tokens.")


def test_replay_under_other_house_rules(moose, tmp_path):
    record = saved(tmp_path, play("key", false_start("Bob"), press("Bob", "key")))
    scores = [
        json.loads(moose("replay", record, "--json", *flag)[1])["scores"]["Bob"]
        for flag in ([], ["--strict"])
    ]
    assert scores == [1, 0]


def test_replay_writes_its_page_and_loads_no_vision_library(tmp_path):
    record = saved(tmp_path, wins("Ann", "key"))
    command = [sys.executable, "-X", "importtime", "-m", "referee", "replay", record, "--page"]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "referee.rules.game" in loaded
    assert not loaded & {"av", "cv2", "mediapipe", "numpy", "PIL", "scipy", "sklearn", "vision"}
    assert "Ann wins key." in (tmp_path / "replay.html").read_text("utf-8")


def test_print(moose):
    assert moose("print", "--paper", "Letter", "--lang", "uk")[0] == 0
    assert b"/Lang (uk)" in Path("press-the-moose-letter.pdf").read_bytes()
    assert moose("print", "--lang", "fr")[0] == 2


def test_version_and_help(moose):
    assert moose("--version")[1].startswith("moose ")
    assert "judge" in moose()[1]


def test_the_public_interface_is_pinned(tmp_path):
    assert referee.__all__ == ["BadInput", "judge_video", "replay_record", "watch"]
    assert {name: p.default for name, p in inspect.signature(referee.judge_video).parameters.items()} == {
        "video": inspect.Parameter.empty,
        "out": inspect.Parameter.empty,
        "players": None,
        "tokens": None,
        "cards": None,
        "moose_rule": True,
        "any_fingers": False,
        "strict": False,
    }
    assert referee.replay_record(record=str(saved(tmp_path, wins("Bob", "key"))))["scores"]["Bob"] == 1
    with pytest.raises(referee.BadInput, match=r"gone\.mp4"):
        referee.judge_video(tmp_path / "gone.mp4", tmp_path)


def test_a_message_is_not_lost_while_mediapipe_is_muted():
    program = (
        "import os, referee.cli as cli; build = cli.build_app;"
        "cli.build_app = lambda: (os.dup2(os.open(os.devnull, os.O_WRONLY), 2), build())[1];"
        "cli.main(['replay', 'gone.jsonl'])"
    )
    ran = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, "gone.jsonl" in ran.stderr) == (2, True)
