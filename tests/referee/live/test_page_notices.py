"""What the table page and the overlay say when something is amiss, and what stays in view."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.referee.live.pages import PHONE, button, expect_scores, visit
from tests.referee.live.tables import ANN, BOB

COVERED_BUTTONS = """() => {
  const message = document.getElementById("problem");
  const box = message.getBoundingClientRect();
  const overlaps = (b) => b.top < box.bottom && box.top < b.bottom;
  const others = [...document.querySelectorAll("button")].filter((b) => !message.contains(b));
  return others.filter((b) => b.checkVisibility() && overlaps(b.getBoundingClientRect())).length;
}"""


@pytest.mark.parametrize(
    "dismiss", [lambda page: button(page, "Close").click(), lambda page: page.keyboard.press("Escape")]
)
def test_an_error_is_in_view_on_a_phone_covers_no_button_and_can_be_dismissed(page, table, dismiss):
    page.set_viewport_size(PHONE)
    table.play((BOB, "key", 1.0))
    visit(page, table.url)
    page.route("**/api/correct*", lambda route: route.fulfill(status=409, json={"error": "Not now."}))
    button(page, "Ann was first").click()
    problem = page.locator("#problem")
    expect(problem).to_contain_text("Not now.")
    expect(problem).to_be_in_viewport(ratio=1)
    assert page.evaluate(COVERED_BUTTONS) == 0
    table.play((ANN, "pear", 1.0))
    expect_scores(page, 1, 1)
    expect(problem).to_be_visible()
    dismiss(page)
    expect(problem).to_be_hidden()


def test_the_latest_round_stays_while_its_card_is_being_corrected(page, table):
    table.turn("key")
    table.press((BOB, "key", 1.0), (ANN, "pear", 1.2))
    visit(page, table.url)
    page.get_by_text("Correct the card").click()
    table.turn("duck")
    expect(page.locator("h1")).to_contain_text("press")
    expect(page.locator(".stage")).to_have_css("opacity", "1")
    table.press((BOB, "duck", 1.0))
    expect_scores(page, 0, 2)
    expect(page.locator("#round h2")).to_have_text("Round 1")
    button(page.locator("#round"), "pear").click()
    expect_scores(page, 1, 2)


def test_the_page_goes_on_with_play_after_one_tap_or_when_it_was_left_alone(page, table):
    table.play((BOB, "key", 1.0))
    visit(page, table.url)
    button(page, "Ann was first").click()
    expect_scores(page, 1, 0)
    table.play((BOB, "pear", 1.0))
    expect(page.locator("#round h2")).to_have_text("Round 2")
    page.get_by_role("link", name="Round 1").click()
    expect(page.locator("#round h2")).to_have_text("Round 1")
    page.evaluate("() => { const later = Date.now() + 600000; Date.now = () => later; }")
    table.play((BOB, "duck", 1.0))
    expect(page.locator("#round h2")).to_have_text("Round 3")


def test_after_a_restart_the_referees_page_says_why_it_can_only_watch(page, open_table):
    with open_table(lan=True) as table:
        visit(page, f"{table.url}?key={table.key}")
        expect(button(page, "Pause")).to_be_visible()
    with open_table(lan=True, port=table.port) as again:
        expect(page.locator("#banner")).to_contain_text("restarted and has a new key")
        assert "new key" not in again.http.get("/").text
        visit(page, f"{again.url}?key={again.key}")
        expect(page.locator("#banner")).not_to_contain_text("new key")


def test_the_overlay_shows_the_players_before_the_first_card_and_says_when_the_referee_is_gone(
    page, open_table
):
    with ExitStack() as running:
        table = running.enter_context(open_table())
        page.goto(f"{table.url}overlay")
        expect(page.locator("li")).to_have_text(["Ann0", "Bob0"])
        expect(page.get_by_text("The game is about to start")).to_be_visible()
        expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    with open_table(port=table.port):
        expect(page.get_by_role("alert")).to_be_hidden()


def test_all_final_scores_are_on_a_phones_first_screen(page, open_table):
    page.set_viewport_size(PHONE)
    with open_table(players="Ann@6,Bob@8,Cleo@10,Dan@12,Eve@2,Finn@4") as table:
        table.play((BOB, "lamp", 1.0))
        table.play_to_anns_win()
        visit(page, table.url)
        expect(page.locator(".final li")).to_have_text(
            ["Ann 8", "Bob 1", "Cleo 0", "Dan 0", "Eve 0", "Finn 0"]
        )
        expect(page.locator(".final")).to_be_in_viewport(ratio=1)
