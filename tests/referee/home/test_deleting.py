"""Deleting under My games takes what the referee wrote for that game, to the bin, and nothing else."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from referee.folder import claimed
from referee.home.deleting import paths_to_delete
from referee.home.games import Games
from tests.referee.home.homes import MOOSE, environment, keep_game
from tests.referee.home.test_pages import click
from tests.referee.live.tables import eventually
from tests.referee.video.filmed import film
from tests.vision.sources.mjpeg import MjpegServer

OWN = ("replay.html", "tokens.mooseset", "game.evidence/table.json", "game.evidence/video/round-001.json")
PEOPLES = (
    "IMG_0001.MOV",
    "photos/replay.html",
    "game.evidence/notes.json",
    "recordings/a.mp4",
    "video-1.mp4",
)


def put(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def binned():
    return files_in(Path(os.environ["XDG_DATA_HOME"], "Trash", "files"))


def test_the_page_says_what_will_go_and_the_familys_files_and_another_game_stay(page, home, tmp_path):
    christmas = keep_game(home.data / "games" / "Christmas")
    keep_game(christmas / "second", won=2)
    put(christmas, *OWN, "IMG_0001.MOV", "photos/tree.jpg")
    put(tmp_path, "moose-video-en.mp4")
    (christmas / "moose-shared").symlink_to(tmp_path)
    page.goto(f"{home.url}games")
    page.locator(".game", has_text="7 раундів").get_by_role("link", name="Видалити").click()
    expect(page.locator("#going")).to_contain_text("Файли, яких суддя не створював, залишаться")
    click(page, "Перемістити в кошик")
    expect(page.locator(".game .scores b")).to_have_text(["2", "0"])
    assert files_in(christmas) == {"IMG_0001.MOV", "photos/tree.jpg", "second/game.jsonl"}
    assert (christmas / "moose-shared" / "moose-video-en.mp4").exists()
    assert binned() >= {"game.jsonl", *OWN}


def test_of_a_linked_folder_only_the_link_goes(page, home, tmp_path):
    put(keep_game(tmp_path), *OWN)
    (home.data / "games").mkdir(exist_ok=True)
    (home.data / "games" / "linked").symlink_to(tmp_path)
    page.goto(f"{home.url}games")
    click(page, "Видалити")
    expect(page.locator("#going")).to_contain_text("лише посилання")
    click(page, "Перемістити в кошик")
    expect(page.locator("main")).to_contain_text("Ігор ще немає")
    assert files_in(tmp_path) == {"game.jsonl", *OWN}


def test_a_game_that_a_terminal_is_playing_is_refused(page, home):
    run = keep_game(home.data / "games" / "evening", won=3)
    with MjpegServer([np.full((360, 640, 3), 80, np.uint8)], rate_hz=5) as stream:
        flags = [f"--camera={stream.url}", f"--out={run}", "--resume", "--port=0", "--no-browser"]
        with subprocess.Popen([*MOOSE, "live", *flags], stderr=subprocess.PIPE, env=environment(run)) as live:
            try:
                assert any(b"The table page" in line for line in live.stderr)
                page.goto(f"{home.url}games/delete?id=evening")
                click(page, "Перемістити в кошик")
                expect(page.locator("#problem")).to_contain_text("Ця гра ще триває")
            finally:
                live.terminate()
                live.communicate()
    assert (run / "game.jsonl").exists()


@pytest.mark.parametrize("place", ["game-2", "earlier/1"])
def test_the_other_games_of_a_folder_that_is_in_use_are_refused_too(home, place):
    keep_game(home.data / "games" / "a" / "b" / place)
    with claimed(home.data / "games" / "a" / "b"):
        assert home.post("delete", id=f"a/b/{place}").status_code == 409
    assert home.post("delete", id=f"a/b/{place}").status_code == 200


def test_what_the_games_of_a_run_share_goes_with_the_last(home):
    run = Games(home.data / "games").new_run("recording")
    shared = {"recordings/Гра.mp4", "video-20250101-120000.mp4"}
    put(run, *shared)
    for place in (".", "game-2", "earlier/1"):
        put(keep_game(run / place), *OWN)
    for place in ("", "/earlier/1"):
        home.post("delete", id=run.name + place)
    assert files_in(run) == shared | {f"game-2/{name}" for name in ("game.jsonl", *OWN)}
    home.post("delete", id=f"{run.name}/game-2")
    assert not run.exists()


def test_all_that_a_filmed_game_has_is_known_as_its_own(tmp_path):
    (folder := tmp_path / "games" / "a").mkdir(parents=True)
    made = film(folder)[0].parent
    (game,) = Games(tmp_path / "games").newest_first()
    going = paths_to_delete(game)
    assert all(any(map(path.is_relative_to, going)) for path in (made / "game.jsonl", made / "game.evidence"))


@settings(max_examples=30)
@given(st.sets(st.sampled_from(OWN)), st.sets(st.sampled_from(PEOPLES)), st.sampled_from([".", "in/side"]))
def test_exactly_the_games_own_files_go(own, peoples, place):
    with tempfile.TemporaryDirectory() as folder:
        made = keep_game(Path(folder, "a", place))
        put(made, *own, *peoples)
        going = paths_to_delete(Games(Path(folder)).newest_first()[0])
        gone = {name for name in files_in(made) if any(map((made / name).is_relative_to, going))}
        assert gone == {"game.jsonl", *own}


def test_a_folder_whose_name_is_not_utf8_is_listed_opened_and_deleted(page, home):
    for name in (b"caf\xe9", b"caf\xe8"):
        keep_game(home.data / "games" / os.fsdecode(name))
    (broken := home.data / "games" / os.fsdecode(b"\xff") / "game.jsonl").parent.mkdir()
    broken.write_text("no record")
    page.goto(f"{home.url}games")
    expect(page.locator(".game")).to_have_count(3)
    click(page, "Відкрити")
    expect(page.locator(".score")).to_have_text(["7", "0"])
    for left in (2, 1, 0):
        page.goto(f"{home.url}games")
        click(page, "Видалити")
        click(page, "Перемістити в кошик")
        page.wait_for_url("**/games")
        expect(page.locator(".game")).to_have_count(left)


def test_an_upload_that_broke_off_is_listed_and_can_be_deleted(page, home):
    address = home.post("recordings", sizes=[1000]).json()["go"]
    with socket.create_connection(("127.0.0.1", home.http.base_url.port)) as upload:
        upload.sendall(f"PUT {address}?name=a.mp4 HTTP/1.1\r\nHost: 127.0.0.1\r\n".encode())
        upload.sendall(b"Content-Length: 1000\r\n\r\nhalf")
        eventually(lambda: files_in(home.data / "games"))
    eventually(lambda: not files_in(home.data / "games"))
    page.goto(f"{home.url}games")
    expect(page.locator(".game")).to_contain_text("не скопійовано до кінця")
    click(page, "Видалити")
    click(page, "Перемістити в кошик")
    expect(page.locator("main")).to_contain_text("Ігор ще немає")
    assert not list((home.data / "games").iterdir())
