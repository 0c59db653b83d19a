"""The folders behind My games, and the names of the files that are put there."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.home.cameras import read_previews
from referee.home.games import Games
from referee.home.tasks import demo, flags_of
from referee.home.uploads import safe_file_name, unused_path
from referee.seeing.game_recorder import GameRecorder
from referee.seeing.previews import print_previews
from tests.referee.home.homes import keep_game
from tests.referee.seeing.sightings import OPTIONS, card, table
from tests.vision.sources.webcams import Bench, CheapCamera


@pytest.fixture
def games(tmp_path):
    return Games(tmp_path / "games")


@pytest.fixture
def evening(games):
    """A rematch has shelved the first game, the second was won, and the third broke off."""
    run = games.new_run("live")
    for age, (place, won) in enumerate([("game-2", 3), (".", 7), ("earlier/1", 2)]):
        record = keep_game(run / place, won=won) / "game.jsonl"
        os.utime(record, (1e9 - age, 1e9 - age))
    return run


def test_every_game_of_an_evening_is_listed_and_only_the_last_can_be_resumed(games, evening):
    listed = [
        (game.summary.scores[0], game.summary.winners, game.can_resume) for game in games.newest_first()
    ]
    assert listed == [(("Ann", 3), (), True), (("Ann", 7), ("Ann",), False), (("Ann", 2), (), False)]


def test_a_judged_recording_is_not_resumed(games):
    keep_game(games.new_run("recording"), won=2)
    assert [game.can_resume for game in games.newest_first()] == [False]


def test_a_stopped_judging_is_done_again_with_the_same_players_and_rules(games):
    run = keep_game(games.new_run("recording"))
    rules = '"format": 1, "strict": true, "target": 5, "children": ["Ann"], "head_starts": {"Bob": 0.1}'
    (run / "game.jsonl").write_text((run / "game.jsonl").read_text().replace('"format": 1', rules))
    assert set(flags_of(games.newest_first()[0])) >= {
        *("--strict", "--target=5", "--players=Ann@6.0,Bob@12.0", "--child=Ann", "--head-start=Bob=0.1")
    }


@pytest.mark.parametrize(
    ("given", "again"),
    [
        ({}, []),
        ({"set_path": Path("gone.mooseset")}, ["--set={}"]),
        ({"moose": "200,120"}, ["--set={}", "--moose=key"]),
    ],
)
def test_a_stopped_judging_keeps_the_set_and_the_moose_that_were_given(games, given, again):
    (run := games.new_run("recording")).mkdir(parents=True)
    GameRecorder(run, replace(OPTIONS, **given), expects_end=True).note([table(), card(1, "key")])
    (own_set := run / "tokens.mooseset").touch()
    flags = [flag for flag in flags_of(games.newest_first()[0]) if flag.startswith(("--set", "--moose"))]
    assert flags == [flag.format(own_set) for flag in again]


def test_a_demo_that_was_stopped_is_made_again(tmp_path):
    (keep_game(tmp_path) / "replay.html").touch()
    assert [command[0] for command in demo(tmp_path).commands] == ["review"]
    record = tmp_path / "game.jsonl"
    record.write_text(record.read_text().replace('"format": 1', '"format": 1, "expects_end": true'))
    assert [command[0] for command in demo(tmp_path).commands] == ["demo", "review"]


def test_a_broken_record_is_listed_with_its_cause(games):
    (keep_game(games.new_run("live")) / "game.jsonl").write_text("not a record\n")
    (game,) = games.newest_first()
    assert "game.jsonl" in game.summary.problem["terminal"]
    assert not game.can_resume


def test_runs_begun_in_one_second_get_folders_of_their_own(games):
    assert len({keep_game(games.new_run("live")) for _ in range(5)}) == 5


def test_an_id_cannot_lead_out_of_the_folder(games, evening, tmp_path):
    keep_game(tmp_path / "other")
    assert [games.find(name) for name in ("../other", str(tmp_path / "other"), "", ".")] == [None] * 4


@given(st.text(max_size=300))
def test_any_name_becomes_one_visible_file_on_every_system(typed):
    name = safe_file_name(typed)
    assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
    assert name[0] != "." and name[-1] not in ". " and len(name.encode()) < 200


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("Гра 1.MOV", "Гра 1.MOV"), ("../a.mp4", "_a.mp4"), ("12:30.mp4", "12_30.mp4"), ("nul.mp4", "_nul.mp4")],
)
def test_file_names_stay_as_typed_where_they_can(typed, kept):
    assert safe_file_name(typed) == kept


def test_two_files_of_one_name_are_both_kept(tmp_path):
    (tmp_path / "a.mp4").touch()
    assert unused_path(tmp_path, "a.mp4").name == "a (2).mp4"


def test_a_camera_whose_driver_chatters_and_hangs_is_still_listed():
    printed = b"""{"number": 0, "name": "A", "jpeg": null}\n{"number": 2, "name": "B", "jpeg": null}
        [driver] hello\r\n{"number": 0, "name": "A", "jpeg": "aGk="}\n{"number": 2, "na"""
    assert [(each.name, each.jpeg) for each in read_previews(printed)] == [("A", b"hi"), ("B", None)]


def test_each_camera_that_works_gets_a_picture(monkeypatch, capsys):
    Bench().install(monkeypatch, CheapCamera, cv2.CAP_DSHOW)
    print_previews()
    busy, working = read_previews(capsys.readouterr().out.encode())
    assert (busy.name, busy.jpeg, working.name, working.number) == ("Built-in", None, "Table Cam", 2)
    assert cv2.imdecode(np.frombuffer(working.jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (270, 480, 3)
