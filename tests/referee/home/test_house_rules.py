"""House rules for a recording, from the page to the options that it is judged with."""

import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from referee.cli import main
from referee.home.site import ACCESS, Home
from referee.seats import Player
from referee.web.server import Server
from tests.referee.home.homes import keep_game
from tests.referee.live.tables import eventually


def test_the_page_s_house_rules_reach_the_judge_and_are_remembered(page, tmp_path, monkeypatch):
    tasks, judged = [], []
    monkeypatch.setattr(Home, "start", lambda _, task: tasks.append(task) or "/judge?again")
    monkeypatch.setattr("referee.cli.judge._judge_one", lambda _, __, options, *___: judged.append(options))
    with closing(Server(ACCESS, 0)) as server, server.serving(Home(tmp_path, "", threading.Event()).app()):
        page.goto(f"{server.url}judge")
        page.locator("[type=file]").set_input_files({"name": "a.mp4", "mimeType": "", "buffer": b"video"})
        page.get_by_label("Гра до").select_option("4")
        page.get_by_label("Якщо майже одночасно").select_option("likeliest")
        page.get_by_text("Гравці, діти й фора").click()
        first, second = page.locator(".player").all()
        first.get_by_label("Ім’я").fill("Оля")
        first.get_by_label("Дитина").check()
        page.locator("#go").click()
        expect(page.locator("#problem")).to_contain_text("щонайменше двоє")
        assert not (tmp_path / "games").exists()
        second.get_by_label("Ім’я").fill("--strict=1")
        second.get_by_label("Місце").select_option("10")
        second.get_by_label("Фора").select_option("0.1")
        page.locator("#go").click()
        page.wait_for_url("**/judge?again")
        expect(page.get_by_label("Гра до")).to_have_value("4")
    with pytest.raises(SystemExit):
        main(list(map(str, eventually(lambda: tasks)[0].commands[0])))
    (options,) = judged
    assert (options.target, options.close_calls, options.strict) == (4, "likeliest", False)
    assert options.players == (Player("Оля", 6, 0.3, is_child=True), Player("--strict=1", 10, 0.1))


def test_people_from_earlier_games_are_seated_with_one_tap(page, tmp_path):
    record = keep_game(tmp_path / "games" / "a-live", ("Ann", "<b>Bob")) / "game.jsonl"
    rules = '"format": 1, "children": ["Ann"], "head_starts": {"<b>Bob": 0.25}'
    record.write_text(record.read_text().replace('"format": 1', rules))
    with closing(Server(ACCESS, 0)) as server, server.serving(Home(tmp_path, "", threading.Event()).app()):
        page.goto(f"{server.url}judge")
        page.get_by_text("Гравці, діти й фора").click()
        for name in ("<b>Bob", "Ann"):
            page.get_by_role("button", name=f"+ {name}").click()
        expect(page.get_by_role("group", name="Уже грали")).to_be_hidden()
        assert page.evaluate("import('/static/seating.js').then((seating) => seating.players())") == [
            {"name": "<b>Bob", "clock": 6, "is_child": False, "head_start_s": 0.25},
            {"name": "Ann", "clock": 12, "is_child": True, "head_start_s": 0.3},
        ]
