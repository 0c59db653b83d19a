"""In a real browser, no Ukrainian page shows English, a flag, a path or an id, whatever has gone wrong."""

import pytest
from playwright.sync_api import expect

from referee.tournament.store import Store
from tests.referee.foreign import foreign_words
from tests.referee.home.homes import keep_game, started_home
from tests.referee.lines import doubt, game, line, play, press, ruling, take, text_of
from tests.referee.live.pages import visit
from tests.referee.live.reviews import review
from tests.referee.tournament.builders import decided_by_a_close_call, enter, seat
from tests.referee.tournament.builders import ruling as desk_ruling
from tests.referee.tournament.desks import at_the_desk, new_page
from tests.vision.sources.mjpeg import MjpegServer

# All that a person can unfold, point at or have read out, except links to other languages and to copy.
READABLE = """() => {
  for (const each of document.querySelectorAll("details")) each.open = true;
  const others = '[lang]:not([lang=uk]):is(a, button), code';
  for (const each of document.querySelectorAll(others)) each.style.display = "none";
  const shown = [...document.body.querySelectorAll("*")].filter((each) => each.checkVisibility());
  const names = ["title", "alt", "aria-label", "placeholder"];
  const said = shown.flatMap((each) => names.map((name) => each.getAttribute(name)));
  return [document.title, document.body.innerText, ...said].join("\\n");
}"""


@pytest.fixture
def page(browser):
    with new_page(browser, "uk-UA") as page:
        yield page


def expect_ukrainian(page, words="", *typed):
    """`typed` is what people entered themselves."""
    expect(page.locator("body")).to_contain_text(words)
    text = page.evaluate(READABLE)
    for each in typed:
        text = text.replace(each, "")
    foreign = {each for each in text.splitlines() if foreign_words(each, "uk")}
    assert not foreign, f"{page.url}: {foreign}"


def test_the_home_page(page, tmp_path):
    keep_game(tmp_path / "games" / "a-live", ("Player 1", "Player 2"), won=3)
    (keep_game(tmp_path / "games" / "b-live") / "game.jsonl").write_text("not a record\n")
    with started_home(tmp_path) as home, MjpegServer(login="a:b") as locked:
        for address, words in {
            "games": "Гравець 1: 3",
            "games/delete?id=a-live": "кошик",
            "games/delete?id=gone": "⚠",
            "nowhere": "⚠",
        }.items():
            page.goto(home.url + address)
            expect_ukrainian(page, words)

        page.goto(f"{home.url}judge")
        file = {"name": "Гра.MP4", "mimeType": "video/mp4", "buffer": b"text"}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_role("button", name="Розсудити").click()
        expect_ukrainian(page, "Це не відео")

        page.goto(home.url + home.post("play", camera=locked.url).json()["go"].lstrip("/"))
        expect_ukrainian(page, "Камера вимагає ім’я та пароль")


def test_the_review_and_the_replay_of_a_game_in_which_much_went_wrong(page, tmp_path):
    one, other = "Player 1", "Player 2"
    tie = press(one, "t03"), press(other, "t03")
    record = text_of(
        play("t02 t03", press(other, "t02", hand="left"), *tie, doubt("t05"), then=[take(one, "t06")]),
        line("notice", at=15, kind="token_lost", text="t04 is lost."),
        line("notice", at=15, kind="from_a_later_version", text="Use --later."),
        play("t01", press(one, "t01")),
        ruling(2, "t04", one),
        line("name_token", token="t02", name="груша"),
        head=game((one, other), tokens=[f"t0{n}" for n in range(1, 7)], moose="t01"),
    )
    (tmp_path / "game.jsonl").write_text(record + '{"type": "ca', "utf-8")
    with review(tmp_path) as (url, _):
        visit(page, f"{url}?round=1")
        expect_ukrainian(page, "груша")

        page.locator("#naming").evaluate("(names) => (names.open = false)")
        page.locator(".scores").get_by_role("button", name="Гравець 2").click()
        page.keyboard.type("Оля\n")
        expect(page.locator(".scores h2 bdi")).to_have_text(["Гравець 1", "Оля"])
        page.locator(".scores").get_by_role("button", name="Гравець 1").click()
        page.keyboard.type("оля\n")
        expect(page.locator("#problem")).to_be_visible()
        expect_ukrainian(page)

        page.goto(f"{url}?round=2")
        expect_ukrainian(page, "Лос")
        page.goto(f"{url}replay")
        expect_ukrainian(page, "жетон «груша»")


def test_a_tournament_with_a_held_game(page, tmp_path):
    names = ["Оля", "Тарас", "Іво", "Ґалина"]
    store = Store.create(tmp_path / "cup.moose", names, title="Кубок", table_size=4, seed=1, who="organiser")
    (players,) = seat(store)
    enter(store, decided_by_a_close_call(players, desk_ruling(1, players[0])))
    with at_the_desk(page, store) as site:
        for address in ("desk", "history", "", "standings", "projector", "slips", "replay-1", "replay-9"):
            page.goto(site.server.url + address)
            expect_ukrainian(page, "", "tests")  # who made these changes
