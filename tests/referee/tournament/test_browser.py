import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.tournament import players, rounds
from referee.tournament.export import export
from referee.tournament.server import TournamentServer
from samples import demo
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    enter,
    numbered,
    play_round,
    rows,
    seat,
    start,
    tables,
    type_in,
)
from tests.referee.tournament.desks import fill, press, tool, type_scores

ROOT = Path(__file__).parents[3]
HOSTILE = '<img src=x onerror="alert(1)">'


def judged_game(folder):
    demo.write_demo(video := folder / "table-1.mp4")
    judge = ["judge", video, "--players", demo.PLAYERS, "--out", folder / "judged"]
    subprocess.run([sys.executable, "-m", "referee", *judge], cwd=ROOT, check=True)
    return folder / "judged"


def seat_together(page, store, names):
    table = next(table for table in tables(store) if names[0] in table)
    for stranger, name in zip(set(table) - set(names), set(names) - set(table), strict=True):
        panel = tool(page, "Swap seats")
        panel.get_by_label("Player").fill(stranger)
        panel.get_by_label("With").fill(name)
        press(page, "Swap seats", "changed places")


@pytest.mark.slow
def test_a_tournament_runs_from_roster_to_podium_with_a_judged_video(page, tmp_path):
    game = judged_game(tmp_path)
    (roster := tmp_path / "roster.csv").write_bytes(
        "Кубок;\n№;Name\n1;Ann\n2;Bob\n3;Cleo\n4;Дана\n5;Єва\n".encode("cp1251")
    )
    store = start(tmp_path, [])
    site = TournamentServer(store, port=0)
    with site.serving():
        page.goto(site.server.url)
        page.get_by_role("main").get_by_role("link", name="Desk").click()
        page.get_by_label("Your name").fill("Ольга")
        page.get_by_label("A file").set_input_files(roster)
        page.get_by_role("button", name="Check the list").click()
        press(page, "Add the ticked players: 5", "New players: 5")
        page.get_by_label("Players at a full table").fill("3")
        press(page, "Save", "tables of 3")
        tool(page, "Join, miss").get_by_label("Player").fill(HOSTILE)
        press(page, "Join", f"{HOSTILE} joined")

        press(page, "Seat round 1", "Round 1 seated")
        seat_together(page, store, ["Ann", "Bob", "Cleo"])
        tool(page, "Enter a recorded game").get_by_label("The game's folder").set_input_files(game)
        press(page, "Enter the game", "entered: Cleo 7")
        type_scores(page, {"Дана": 3, "Єва": 7, HOSTILE: 1})
        type_scores(page, {"Дана": 7, "Єва": 3}, "Correct", "corrected", asks="Replace")

        page.get_by_label("Or cut to the top").fill("2")
        press(page, "Cut", "Cut to the top 2")
        type_scores(page, {"Cleo": 5, "Дана": 7})
        page.get_by_role("main").get_by_role("link", name="Podium").click()
        expect(page.locator(".podium .name").first).to_have_text("Дана")
        page.locator(".step-2").get_by_role("link", name="Cleo").click()
        expect(page.get_by_role("heading", name="From 1 recorded game")).to_be_visible()
        page.get_by_role("link", name="Replay").click()
        expect(page.locator("body")).to_contain_text("Cleo")
        assert "data:image/jpeg" in page.content()
    assert store.history()[-1].who == "Ольга (desk, 127.0.0.1)"


def test_a_held_game_is_ruled_on_at_the_desk_in_ukrainian(page, one_table, served):
    page.goto(served.server.url + "desk?lang=uk")
    enter(one_table, decided_by_a_close_call(FOUR))
    press(page, "Bob", "внесено: Bob 7", within=page.locator(".waiting"))
    expect(page.locator(".waiting")).to_have_count(0)
    assert rows(one_table)["Bob"].wins == 1
    press(page, "Скасувати", "результат скасовано", asks="Замінити")
    expect(page.get_by_label("Bob", exact=True)).to_have_value("")


def test_half_typed_scores_stay_with_their_player_until_the_table_has_a_result(page, tmp_path):
    store = start(tmp_path, numbered(8))
    first, second = seat(store)
    site = TournamentServer(store, port=0)
    with site.serving():
        page.goto(site.server.url + "desk")
        (typing := page.get_by_label(first[0])).fill("5")
        type_in(store, dict.fromkeys(second, 7))
        expect(page.get_by_text("1 of 2 tables in")).to_be_visible()
        expect(typing).to_have_value("5")
        expect(typing).to_be_focused()
        do(store, rounds.swap, first[0], first[1])
        expect(page.locator(".card .name").first).to_have_text(first[1])
        expect(page.get_by_label(first[1])).to_have_value("")
        expect(typing).to_have_value("5")
        type_scores(page, dict.fromkeys(first, 6), answer="Nobody has 7")
        expect(typing).to_have_value("6")
        typing.focus()
        type_in(store, dict.fromkeys(first, 7))
        expect(typing).to_have_value("7")


def test_what_is_sent_with_the_enter_key_stays_in_its_field(page, one_table, served):
    page.goto(served.server.url + "desk")
    for label, text, answer in (("Title", "Spring cup", "Settings"), ("Dan", "7", "entered")):
        tool(page, "Settings")
        fill(page, {"Ann": 1, "Bob": 2, "Cleo": 3})
        (field := page.get_by_label(label, exact=True)).fill(text)
        field.press("Enter")
        expect(page.locator("#said")).to_contain_text(answer)
        expect(field).to_have_value(text)


def test_the_projector_shows_each_of_a_large_field_once_and_follows_changes(page, tmp_path):
    store = start(tmp_path, names := numbered(150))
    site = TournamentServer(store, port=0)
    with site.serving():
        page.goto(site.server.url + "projector?show=seating")
        seat(store)
        expect(page.get_by_text("Find your table")).to_be_visible()
        page.keyboard.press("Space")
        shown = []
        for _ in range(int(page.locator("#page").inner_text().split("/")[1])):
            shown += page.locator(".name:visible").all_inner_texts()
            expect(page.locator(":is(.name, .token):visible").last).to_be_in_viewport(ratio=1)
            page.keyboard.press("ArrowRight")
    assert sorted(shown) == names


def test_pages_fit_a_phone_and_slips_print_six_to_a_sheet(page, tmp_path):
    store = start(tmp_path, [*numbered(46), "W" * 100])
    do(store, players.join, HOSTILE)
    play_round(store)
    site = TournamentServer(store, port=0)
    page.set_viewport_size({"width": 360, "height": 740})
    with site.serving():
        for name in ("", "standings", "player-47", "desk", "history", "slips"):
            page.goto(f"{site.server.url}{name}?lang=uk")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        do(store, players.drop, "W" * 100)
        seat(store)
        page.reload()
        assert page.pdf(format="A4").count(b"/Type /Page\n") == 2


def test_the_exported_site_works_from_a_folder(page, tmp_path):
    store = start(tmp_path, numbered(12))
    play_round(store)
    page.goto(export(store, tmp_path / "site").as_uri())
    page.get_by_role("link", name="Українська").click()
    page.get_by_role("link", name="Таблиця").click()
    page.get_by_label("Знайти гравця").fill("player 007")
    expect(page.locator("tbody .name:visible")).to_have_text(["Player 007"])
