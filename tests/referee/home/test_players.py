"""The Players page, served from this process."""

import re
import threading
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from referee.home.site import ACCESS, Home
from referee.web.server import Server
from tests.referee.live.pages import PHONE, visit
from tests.referee.live.tables import ANN, BOB, PATIENCE_S, live_table
from tests.referee.season.clubs import save

ODD_NAME = '<i>Ann & "Co"/..?#'


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setattr("referee.web.guests.lan_addresses", lambda: ["127.0.0.1"])
    server = Server(ACCESS, 0)
    home = Home(tmp_path, server.url, threading.Event())
    with closing(home.players.guests), server.serving(home.app()):
        yield server.url


@pytest.fixture
def club(tmp_path):
    save(tmp_path / "games" / "a", "2026-03-02", "Оля", "Тарас", source="Фінал.mp4")
    save(tmp_path / "games" / "b", "2026-03-16", "Оля", "Тарас", reaction_s=0.6, lead_s=0.3)
    save(tmp_path / "games" / "c", "2026-03-23", ODD_NAME, "Тарас")


def get(url, **query):
    return httpx.get(url, params=query, trust_env=False, timeout=PATIENCE_S)


def expect_row(page, *cells):
    row = page.locator("#players tr", has=page.get_by_role("link", name=cells[0], exact=True))
    expect(row.locator("th, td")).to_contain_text([str(cell) for cell in cells])


def test_a_player_has_a_plot_rivals_and_bests_that_lead_to_their_photo_finish(page, url, club):
    page.goto(url)
    page.get_by_role("link", name="Гравці").click()
    expect_row(page, "Оля", 2, 2)
    page.get_by_role("link", name="Оля").click()
    earlier, later = (week.bounding_box() for week in page.locator(".weeks circle").all())
    assert earlier["x"] < later["x"] and earlier["y"] < later["y"]
    expect(page.locator("#rivals tr").last.locator("th, td")).to_have_text(["Тарас", "2", "0", "0"])
    expect(page.locator("#bests b")).to_have_text(["600 мс", "50 мс"])
    page.get_by_role("link", name="Фотофініш").first.click()
    expect(page.locator(":target .finish")).to_be_in_viewport()
    expect(page.locator(":target .finish")).to_contain_text("300")


def test_spellings_are_merged_for_the_table_and_the_search_and_parted_again(page, url, club):
    page.goto(f"{url}players/one?name=Оля")
    expect(page.locator("option")).to_have_text(["", ODD_NAME])
    page.get_by_label("Це також").select_option(ODD_NAME)
    page.get_by_role("button", name="Об’єднати").click()
    expect(page.locator(".figures dd").first).to_have_text("3")
    page.get_by_role("link", name="Усі ігри гравця").click()
    expect(page.locator(".game")).to_have_count(3)
    page.go_back()
    page.get_by_role("button", name="Роз’єднати").click()
    expect(page.locator(".figures dd").first).to_have_text("2")
    page.goto(f"{url}players")
    page.get_by_role("link", name=ODD_NAME).click()
    expect(page.locator("h1")).to_have_text(ODD_NAME)


def test_a_period_is_chosen_and_saved(page, url, club):
    page.goto(f"{url}players")
    page.get_by_text("Інші дати").click()
    page.get_by_label("Від").fill("2026-03-10")
    page.get_by_role("button", name="Показати", exact=True).click()
    expect_row(page, "Оля", 1, 1)
    with page.expect_download() as saved:
        page.get_by_role("link", name="Зберегти таблицю").click()
    assert "\nОля;1;1;" in saved.value.path().read_text("utf-8-sig")


def test_a_phone_can_look_only_once_it_is_let_in_and_only_at_the_players(page, url, club):
    page.goto(f"{url}players")
    page.get_by_role("button", name="Показати на телефонах").click()
    link = page.locator(".invitation").get_attribute("href")
    page.set_viewport_size(PHONE)
    page.goto(link)
    for name in (ODD_NAME, "Тарас"):
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.get_by_role("link", name=name).click()
        expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("[data-post], [data-guests]")).to_have_count(0)
    assert get(link.replace("players", "games")).status_code == 404


def test_my_games_is_searched_by_part_of_a_name_and_names_the_recording(url, club):
    found = get(f"{url}games", player="оЛ").text
    assert (len(re.findall('class="panel game"', found)), "Фінал.mp4" in found) == (2, True)
    assert "No game has such a player" in get(f"{url}games", player="Zoe").text


@pytest.mark.parametrize(
    ("path", "query", "status"),
    [
        ("players", {}, 200),
        ("players.csv", {}, 200),
        ("players", {"from": "yesterday"}, 400),
        ("players/one", {"name": "Nobody"}, 404),
        ("players/game", {"game": "../a"}, 404),
    ],
)
def test_with_no_games_and_with_wrong_addresses(url, path, query, status):
    assert get(url + path, **query).status_code == status


def test_two_games_under_remembered_names_are_found_on_a_laptop_and_a_phone(
    page, url, stream, tmp_path, monkeypatch
):
    monkeypatch.setenv("MOOSE_DATA", str(tmp_path))
    with live_table(stream.url, tmp_path / "games" / "left", monkeypatch, "Оля@6,Тарас@12") as table:
        table.play((ANN, "key", 1.0))
    for number, (winner, loser) in enumerate((("Оля", "Тарас"), ("Тарас", "Оля"))):
        with live_table(stream.url, tmp_path / "games" / winner, monkeypatch, players=None) as table:
            visit(page, table.url)
            for name in (winner, loser):
                (offer := page.locator(".known button", has_text=name)).click()
                expect(offer).to_have_count(0)
            if number:  # with all their cards at the same times, the two would be one game, judged twice
                table.play((BOB, "lamp", 1.0))
            table.play_to_anns_win()  # the first seat's
            expect(page.locator("h1")).to_contain_text(winner)

    page.goto(f"{url}players")
    expect_row(page, "Оля", 2, 1)
    page.get_by_role("button", name="Показати на телефонах").click()
    link = page.locator(".invitation").get_attribute("href")
    page.set_viewport_size(PHONE)
    page.goto(link)
    expect_row(page, "Тарас", 2, 1)
    page.get_by_role("link", name="Тарас").click()
    expect(page.locator(".played .won")).to_have_text(["★ Тарас 8", "★ Оля 8"])
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
