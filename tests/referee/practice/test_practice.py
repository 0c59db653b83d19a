"""A practice at a live table, on scripted sightings."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from referee.practice.report import PRACTICE
from referee.seeing.practice import judge_practice
from tests.referee.live.pages import PHONE, button, visit
from tests.referee.live.tables import ANN, BOB, eventually
from tests.referee.practice.players import ScriptedPlayers, follow_the_page, view_of


@pytest.fixture
def players(monkeypatch):
    return ScriptedPlayers(monkeypatch)


@pytest.fixture
def table(players, tmp_path, monkeypatch):
    with players.at_table(tmp_path / "out", monkeypatch) as table:
        players.wait(1)
        yield table


def go_through(table, players, instead=None):
    """`instead` has what the players do at some steps, given the token, in place of what is asked."""
    while not (view := view_of(table)).verdict:
        if deed := (instead or {}).get(len(view.steps)):
            deed(view.prompt.token)
        else:
            players.obey(view.prompt.kind, view.prompt.seats, view.target and view.target.place)
        while view_of(table).steps == view.steps:
            players.wait(1)
    for card in view_of(table).cards:
        assert table.post("practice/card", step=card.step, is_right=True).is_success
    return view_of(table)


def test_the_page_leads_through_it_in_ukrainian_and_seats_the_players(page, players, tmp_path, monkeypatch):
    with players.at_table(tmp_path / "out", monkeypatch, players=None, practice=False) as table:
        players.wait(1)
        visit(page, f"{table.url}?lang=uk")
        expect(page.locator("#advice")).to_contain_text("не бачив жодного натискання")
        button(page, "Перевірити стіл").click()
        expect(page.locator("h1")).to_have_text("По черзі натисніть Лося")
        for chair, name in enumerate(("Тарас", "Оля")):
            table.post("seat", id=chair, name=name)
        players.turn()  # too soon: it counts for nothing, and the roll call goes on
        players.wait(1)
        expect(page.locator("h1")).to_have_text("Тарас, натисніть Лося")
        players.press("moose", ANN)
        players.press("moose", BOB)
        expect(page.locator("h1")).to_contain_text("відкрийте картку")
        follow_the_page(page, table, players, ["Тарас", "Оля"])

        expect(page.locator("h1")).to_have_text("Залишилося звірити картки")
        page.set_viewport_size(PHONE)
        for card in page.locator(".card-read").all():
            expect(card.locator(".token")).to_have_count(3)
            button(card, "Так").click()
        expect(page.locator("h1")).to_have_text("Стіл пройшов перевірку")
        tallies = ["Картки: 3 з 3", "Натискання: 6 з 6", "Без дотику: 4 з 4", "Наввипередки: 4 з 4"]
        expect(page.locator(".tallies li")).to_have_text(tallies)
        assert not re.search("[A-Za-z]", page.locator("main").inner_text())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        eventually(lambda: page.evaluate("spoken.at(-1)").startswith("Стіл пройшов перевірку. Картки: 3 з 3"))
        assert {"Оля, натисніть цей жетон", "Наввипередки: спершу Оля, потім Тарас"} < {
            *page.evaluate("spoken")
        }

        players.turn()  # tidying the cards begins no game
        button(page, "Грати").click()
        expect(page.locator("#rim .seen")).to_have_text(["✓ Тарас", "✓ Оля"])
        expect(page.locator("body")).to_have_attribute("data-stage", "first_card")
        assert [round(clock) for clock in table.game._table.pipeline.watcher.seats] == [6, 12]
        assert table.game.store.status.options.moose_place == players.places["moose"]
    assert not (tmp_path / "out").exists()


def test_a_prompt_is_never_evidence(table, players):
    def other(token):
        return "key" if token != "key" else "car"

    view = go_through(
        table,
        players,
        instead={
            3: lambda token: players.press(token, BOB),
            4: lambda token: players.press(token, ANN),
            5: lambda token: players.hover(ANN, token),
            6: lambda token: players.wait(1),
            7: lambda token: players.press(other(token), ANN),
            9: lambda token: players.hover(ANN, token),
            13: lambda token: players.press(token, BOB, ANN),
            14: lambda token: players.press(token, BOB, ANN, gap_s=0.001),
            15: lambda token: players.press(token, ANN),
        },
    )
    assert {number: step.mark for number, step in enumerate(view.steps) if step.mark != "right"} == {
        3: "other_player",
        4: "invented",
        5: "unseen",
        6: "no_hand",
        7: "other_token",
        9: "other_player",
        13: "other_order",
        14: "too_close",
        15: "no_hand",
    }
    assert view.verdict.as_json() == {
        "verdict": "fail",
        "card": {"right": 3, "of": 3},
        "press": {"right": 3, "of": 6},
        "hover": {"right": 1, "of": 4},
        "race": {"right": 1, "of": 4},
        "change": "other_player",
    }


def test_one_ignored_prompt_is_no_pass_and_the_report_says_which(table, players, tmp_path, monkeypatch):
    assert table.http.get("/practice.zip").status_code == 409
    verdict = go_through(table, players, instead={4: lambda _: players.wait(1)}).verdict
    assert (verdict.grade, verdict.trouble) == ("nearly", "no_hand")
    (path := tmp_path / "practice.zip").write_bytes(table.http.get("/practice.zip").content)
    with zipfile.ZipFile(path) as packed:
        assert b"Ann" not in packed.read(PRACTICE)
        assert json.loads(packed.read(PRACTICE))["seats"] == [6, 12]
    players.watch_from_start(monkeypatch, "referee.seeing.practice")
    _, steps = judge_practice(path)
    assert [step.mark for step in steps] == ["right"] * 4 + ["no_hand"] + ["right"] * 12


def test_a_dark_camera_is_no_pass_even_if_every_step_was_right(tmp_path, monkeypatch):
    players = ScriptedPlayers(monkeypatch, dimming=4)
    with players.at_table(tmp_path, monkeypatch) as table:
        players.camera.rate_hz = 15
        players.wait(1)
        view = go_through(table, players)
        assert {step.mark for step in view.steps} == {"right"}
        assert (view.verdict.grade, view.verdict.camera_fault) == ("nearly", "too_dark")
        assert "Too dark. Add a lamp" in table.http.get("/").text


def test_steps_can_be_skipped_and_the_test_ended_or_begun_again(table, players):
    assert table.post("practice/skip", step=0).is_success
    table.post("practice/skip", step=0)  # a double tap
    players.turn()
    assert table.post("seat", id=0, clock=3).status_code == 409
    assert table.post("practice/card", step=0, is_right=True).status_code == 409
    table.post("practice/card", step=1, is_right=False)
    table.post("practice/end")
    view = view_of(table)
    assert ([step.mark for step in view.steps], view.verdict.grade) == (["no_card", "misread"], "fail")
    table.post("practice")
    assert (view_of(table).stage, view_of(table).steps) == ("first_card", ())
    table.post("practice/leave")
    assert table.post("practice/end").status_code == 409


def test_a_roll_call_that_is_not_seen_fails_and_spectators_get_no_video(players, tmp_path, monkeypatch):
    with players.at_table(tmp_path, monkeypatch, players=None, lan=True) as table:
        players.wait(1)
        table.post("practice/skip", step=0)
        assert view_of(table).verdict.as_json() == {"verdict": "fail", "change": "no_seats"}
        assert table.http.get("/practice.zip").status_code == 404
        assert table.http.post("/api/practice", json={}).status_code == 403
