"""The table page in a real browser."""

import math
import re

import pytest
from playwright.sync_api import expect

from samples.film import Film
from samples.script import Script, ScriptedPlayer
from tests.referee.live.pages import PHONE, button, expect_scores, expect_spoken, visit
from tests.referee.live.tables import ANN, BOB, eventually, live_table, still
from tests.vision.sources.mjpeg import MjpegServer
from vision.observations import DoubtSeen, HoldingsSeen, TokenMoved

HOSTILE = "<img src=x onerror=document.title='hacked'>\"'&{{7*7}}"


def test_setting_up_a_real_table(page, tmp_path):
    film = Film(Script((ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12))))
    with (
        MjpegServer([film.picture(0)], 10) as camera,
        live_table(camera.url, tmp_path, players=None) as table,
    ):
        visit(page, table.url)
        expect(page.locator("#marks polygon")).to_have_count(45)
        expect(page.locator("#advice")).to_contain_text("45 tokens")
        expect(page.locator("#picture")).to_be_visible()

        button(page, "Token 1 is the Moose").click()
        expect(button(page, "Token 1 is the Moose")).to_have_attribute("aria-pressed", "true")
        chosen = table.game.store.status.options.moose_place
        assert min(math.dist(chosen, (at["x"], at["y"])) for at in film.truth()["tokens"].values()) < 8

        page.locator("[name=name]").first.fill("Оля")
        expect(page.locator("h1")).to_have_text("Оля, press the Moose")
        button(page, "Remove this seat").last.click()
        expect(page.locator(".seat")).to_have_count(1)
        button(page, "+ Seat").click()
        expect(page.locator("[name=name]").nth(1)).to_be_focused()
        page.keyboard.type("Ann, Jr @ home")
        page.get_by_label("The Moose rule").uncheck()
        eventually(lambda: not table.game.store.status.options.moose_rule)
        expect(page.locator(".draw")).to_contain_text("turns first")
        button(page, "Draw lots").click()
        expect(page.locator(".draw")).to_contain_text("out of turn")

        options = table.game.store.status.options
        assert [player.name for player in options.players] == ["Оля", "Ann, Jr @ home"]
        assert (options.moose_rule, options.card_side) == (False, None)
        expect(page.locator(".draw")).to_contain_text(f"{options.leader} turns first")


def test_rounds_are_shown_and_spoken(page, table):
    visit(page, table.url)
    table.turn("key", "pear")
    expect(page.locator("h1")).to_contain_text("press")
    expect(page.locator("#round")).to_be_hidden()
    table.press((BOB, "key", 1.0), (ANN, "key", 1.3))
    expect_scores(page, 0, 1)
    expect(page.locator("h1")).to_have_text("Bob turns the card")
    expect(page.locator("#round")).to_contain_text("300 ms ahead of Ann")
    expect_spoken(page, "key: Bob first.", "Next: Bob.")

    page.get_by_label("Sound", exact=True).select_option("off")
    table.play((ANN, "moose", 1.0), (BOB, "moose", 1.5))
    expect(page.locator("#todo")).to_contain_text("Bob returns 1 token to the middle")
    assert len(page.evaluate("spoken")) == 2


def test_a_close_call_is_settled_and_undone_by_keyboard(page, table):
    visit(page, table.url)
    table.play((BOB, "key", 1.0), (ANN, "key", 1.002))
    expect(page.locator("#finish .finish-frames")).to_be_in_viewport()
    page.locator("#finish").get_by_role("button", name="Ann was first").press("Enter")
    expect_scores(page, 1, 0)
    button(page, "↶ Undo").press("Space")
    expect_scores(page, 0, 0)
    expect(page.locator("h1")).to_contain_text("Too close")
    assert [correction["undone"] for correction in table.result()["corrections"]] == [True]


def test_overruling_fixing_the_card_and_voiding_an_earlier_round(page, table):
    table.turn("key")
    table.press((BOB, "key", 1.0), (ANN, "pear", 1.2))
    table.play((BOB, "duck", 1.0))
    visit(page, table.url)
    button(page, "Ann was first").click()
    expect_scores(page, 1, 1)
    page.get_by_role("link", name="Round 1").click()
    expect(page.locator("#round h2")).to_have_text("Round 1")
    page.get_by_text("Correct the card").click()
    button(page, "pear").click()
    expect_scores(page, 2, 1)
    expect(button(page, "pear")).to_be_focused()
    button(page, "Void the round").click()
    expect_scores(page, 1, 0)
    table.play((BOB, "cat", 1.0))
    expect_scores(page, 1, 1)
    expect(page.locator("#round h2")).to_have_text("Round 1")
    page.get_by_role("link", name="Show the latest round").click()
    expect(page.locator("#round h2")).to_have_text("Round 3")


def test_pause_the_end_and_a_rematch(page, table):
    visit(page, table.url)
    button(page, "Pause").click()
    expect(page.locator("h1")).to_contain_text("Paused")
    button(page, "Go on").click()
    eventually(lambda: not table.game.store.status.paused)
    table.play_to_anns_win()
    expect(page.locator("h1")).to_contain_text("Ann wins!")
    expect(page.locator(".stats tbody tr").first).to_have_text(
        re.compile(r"Ann.*1250 ms\s+1000 ms\s+100%", re.S)
    )
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Replay").click()
    expect(opened.value.locator("body")).to_contain_text("Ann")
    button(page, "Rematch").click()
    expect(page.locator("[name=name]").first).to_have_value("Ann")


def test_ukrainian_is_remembered(page, table):
    table.play((BOB, "key", 1.0))
    visit(page, table.url)
    page.get_by_role("link", name="Українська").click()
    expect(page.locator("h1")).to_have_text("Картку відкриває Bob")
    visit(page, table.url)
    table.play((ANN, "moose", 1.0), (BOB, "moose", 1.002))
    expect(page.locator("#finish")).to_contain_text("Хто раніше?")
    assert set(re.findall("[A-Za-z]+", page.locator("main").inner_text())) <= {"Ann", "Bob", "moose", "key"}


def test_numbered_names_are_translated_wherever_people_read_them(page, open_table):
    def expect_no_english():
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        # The photo finish is the replay's, which has its own test.
        page.evaluate("document.querySelector('.finish')?.remove()")
        read_out = page.locator("main").aria_snapshot() + page.locator("main").inner_text()
        assert "Гравець 2" in read_out
        assert not re.findall(".*Player.*", read_out)

    with open_table(players="Player 1@6,Player 2@12") as table:
        visit(page, f"{table.url}?lang=uk")
        expect_no_english()
        hide_a_press(table)
        table.play((ANN, "moose", 1.0), (BOB, "moose", 1.5), (ANN, "pear", 1.6), (BOB, "pear", 1.602))
        table.see(TokenMoved(24.0, "cat", ANN, (9, 9)))
        expect(page.locator("#finish")).to_contain_text("Хто раніше?")
        expect_no_english()
        page.locator("#finish").get_by_role("button", name="Гравець 2").click()
        expect(page.locator("#round .amended")).to_contain_text("Гравець 2")
        assert table.result()["corrections"][0]["player"] == "Player 2"
        page.goto(f"{table.url}overlay")
        expect_no_english()


def test_a_hostile_name_stays_text_and_fits_a_phone(page, open_table):
    page.set_viewport_size(PHONE)
    with open_table(players=f"{HOSTILE}@6,{'Ж' * 100}@12") as table:
        visit(page, table.url)
        expect(page.locator("[name=name]").first).to_have_value(HOSTILE)
        table.play((ANN, "key", 1.0), (BOB, "key", 1.002))
        page.locator("#finish").get_by_role("button", name=f"{HOSTILE} was first").click()
        expect_scores(page, 1, 0)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        for path in ("", "overlay", "replay"):
            page.goto(table.url + path)
            expect(page.locator("body")).to_contain_text(HOSTILE)
            assert (page.locator("img[src=x]").count(), page.title() == "hacked") == (0, False)


def test_the_overlay_is_transparent_and_follows_the_game(page, table):
    page.goto(f"{table.url}overlay")
    table.play((BOB, "key", 1.0))
    expect(page.locator("li strong")).to_have_text(["0", "1"])
    for element in ("html", "body"):
        expect(page.locator(element)).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_only_the_referees_link_has_buttons(page, open_table):
    with open_table(lan=True) as table:
        table.play((BOB, "key", 1.0))
        visit(page, table.url)
        expect(page.locator("[data-post]")).to_have_count(0)
        visit(page, f"{table.url}?key={table.key}")
        assert page.url == table.url
        button(page, "Void the round").click()
        expect_scores(page, 0, 0)


def hide_a_press(table):
    """Bob takes the key, on which only Ann was seen."""
    table.play((ANN, "key", 1.0))
    table.see(
        DoubtSeen(11.0, "hidden", "key", (still(11.0), still(11.1))), TokenMoved(14.0, "key", BOB, (9, 9))
    )


@pytest.mark.parametrize(("language", "question"), [("en", "Who got this?"), ("uk", "Кому це дісталося?")])
def test_a_doubt_is_one_question_and_one_tap_on_a_phone(page, table, language, question):
    page.set_viewport_size(PHONE)
    hide_a_press(table)
    visit(page, f"{table.url}?lang={language}")
    asked = page.locator("#question")
    expect(asked.locator("h2")).to_have_text(question)
    expect(asked.locator("[aria-pressed=true]")).to_have_text("Bob")
    expect(asked.locator(".answers")).to_be_in_viewport(ratio=1)
    expect(asked.locator(".moment img").last).to_have_js_property("naturalWidth", 64)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect_scores(page, 0, 1)
    table.play((BOB, "pear", 1.0))
    expect_scores(page, 0, 2)
    asked.get_by_role("button", name="Ann").click()
    expect_scores(page, 1, 1)
    expect(asked).to_be_hidden()


def test_questions_come_one_at_a_time_until_all_are_answered(page, table):
    table.turn("moose", "key")
    table.see(
        HoldingsSeen(9.0, {"cat": ANN}), DoubtSeen(11.0, "hidden", "moose"), DoubtSeen(11.5, "frames_missing")
    )
    table.press()
    visit(page, table.url)
    for question, answer in (("at the start", "Bob"), ("the Moose", "Leave it"), ("Who got", "Nobody")):
        expect(page.locator("#question h2")).to_contain_text(question)
        page.locator("#question").get_by_role("button", name=answer).press("Enter")
    expect(page.locator("#question")).to_be_hidden()
    expect_scores(page, 0, 1)


def test_a_late_press_and_a_doubt_are_shown_and_spoken(page, table):
    visit(page, table.url)
    table.turn("key", "pear")
    table.press((BOB, "key", 1.0))
    expect_scores(page, 0, 1)
    table.press((ANN, "pear", 4.0), again=True)
    expect_scores(page, 1, 1)
    table.see(DoubtSeen(11.0, "hidden", "key"))
    expect(page.locator("#round")).to_contain_text("key (not refereed)")
    expect_spoken(page, "Next: Bob.", "key: not seen.")


@pytest.mark.parametrize(("choice", "scores"), [("Move the token", (1, 0)), ("Count it as it lies", (0, 1))])
def test_table_and_score_are_squared_either_way(page, table, choice, scores):
    table.play((ANN, "key", 1.0), (BOB, "key", 1.5))
    table.see(TokenMoved(14.0, "key", BOB, (9, 9)))
    visit(page, table.url)
    one, other = (each.bounding_box() for each in page.locator(".either button").all())
    assert (one["width"], one["height"]) == pytest.approx((other["width"], other["height"]), abs=1)
    button(page, choice).click()
    expect(page.locator(".astray")).to_have_count(0)
    expect_scores(page, *scores)


def test_setting_who_holds_what_by_dragging_tapping_and_keyboard(page, table):
    table.play((ANN, "key", 1.0))
    visit(page, table.url)
    page.get_by_text("Set who holds what").click()
    board = page.locator("#holdings")
    board.scroll_into_view_if_needed()
    button(board, "key").drag_to(button(board, "Bob"))
    expect_scores(page, 0, 1)
    button(board, "pear").click()
    button(board, "Ann").click()
    expect_scores(page, 1, 1)
    button(board, "key").press("Enter")
    button(board, "The middle").press("Enter")
    expect_scores(page, 1, 0)


def test_a_finger_drags_a_token_on_a_phone(page, table):
    page.set_viewport_size(PHONE)
    table.play((ANN, "key", 1.0))
    visit(page, table.url)
    page.get_by_text("Set who holds what").click()
    board = page.locator("#holdings")
    board.scroll_into_view_if_needed()
    boxes = [button(board, name).bounding_box() for name in ("pear", "Bob")]
    start, end = ({"x": box["x"] + 20, "y": box["y"] + 20} for box in boxes)
    screen = page.context.new_cdp_session(page)
    for kind, fingers in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect_scores(page, 1, 1)


def test_adding_a_missed_round_while_play_goes_on(page, table):
    table.play((ANN, "key", 1.0))
    visit(page, table.url)
    page.get_by_text("Add a missed round").click()
    form = page.locator("#missed")
    for token in ("key", "pear"):
        button(form, token).click()
        button(form, "Bob").click()
    table.play((ANN, "pear", 1.0))
    expect_scores(page, 2, 0)
    button(form, "Add the round").click()
    expect_scores(page, 1, 1)
    (added,) = table.result()["corrections"]
    assert (added["round"], added["missed_round"], added["owners"]) == (
        1,
        True,
        {"key": "Bob", "pear": "Bob"},
    )
    expect(form.locator("option").first).to_have_text("After round 2")
