"""Names and seats before the first card."""

import json
import re

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from referee.errors import Refused
from referee.live.seating import Seating
from referee.seats import parse_players
from samples.film import Film
from samples.script import Script, ScriptedPlayer
from tests.referee.live.pages import PHONE, button, expect_scores, expect_spoken, visit
from tests.referee.live.tables import ANN, BOB, eventually, live_table, table_seen
from tests.vision.interpret.scripted import PLACES
from tests.vision.sources.mjpeg import MjpegServer

CLEO = 2


@pytest.fixture
def unnamed(open_table):
    with open_table(players=None) as table:
        yield table


def seats(seating):
    return {player.name: player.clock for player in seating.players.values()}


def hours(table):
    return {name: round(clock) for name, clock in seats(table.game.store.status.seating).items()}


def test_names_are_called_in_turn_and_each_takes_the_seat_that_it_presses_from():
    seating = Seating.of(()).named(0, "Оля").named(1, "Тарас").answered(11.75, hand=1)
    assert (seats(seating), seating.called.name) == ({"Оля": 11.75, "Тарас": 6}, "Тарас")
    seating = seating.answered(12, hand=2)
    assert (seats(seating)["Оля"], seating.called.name) == (11.75, "Тарас")
    seating = seating.answered(4, hand=3).answered(8, hand=4)
    assert (seats(seating), seating.called) == ({"Оля": 11.75, "Тарас": 4, "Player 3": 8}, None)
    assert seats(seating.called_again().answered(8, hand=5)).keys() == {"Оля", "Тарас"}


def test_given_players_are_only_confirmed():
    given_seats = Seating.of(parse_players("Ann@6,Bob@12"), is_closed=True)
    seating = given_seats.answered(7.5, hand=1).answered(3, hand=2)
    assert (seats(seating), [chair.answers for chair in seating.chairs]) == (seats(given_seats), [1, 0])


def test_choosing_anothers_seat_swaps_the_two():
    assert seats(Seating.of(parse_players("Ann@6,Bob@12")).moved(0, 12)) == {"Ann": 12, "Bob": 6}


CLOCKS = st.integers(1, 48).map(lambda quarter: quarter / 4)
CHAIRS = st.integers(0, 4)
STEPS = st.one_of(
    st.tuples(st.just("answered"), CLOCKS, st.just(1)),
    st.tuples(st.just("named"), CHAIRS, st.sampled_from(["", "Ann", "ann", "Bob", "Player 2", "player 1"])),
    st.tuples(st.just("moved"), CHAIRS, CLOCKS),
    st.tuples(st.just("removed"), CHAIRS),
    st.tuples(st.sampled_from(["added", "called_again"])),
)


@given(st.lists(STEPS, max_size=25))
def test_no_two_players_ever_share_a_name_or_a_seat(steps):
    seating = Seating.of(())
    for action, *values in steps:
        try:
            seating = getattr(seating, action)(*values)
        except Refused:
            continue
        players = seating.players.values()
        assert (
            len({p.name.casefold() for p in players}) == len({p.clock % 12 for p in players}) == len(players)
        )


def test_each_press_of_the_moose_gives_a_seat_and_costs_nothing(unnamed, tmp_path):
    watcher = unnamed.game._table.pipeline.watcher
    unnamed.answer(BOB)
    unnamed.answer(CLEO, "left", token="key")
    unnamed.answer(ANN)
    unnamed.answer(ANN, "left")
    assert hours(unnamed) == {"Player 1": 12, "Player 2": 6}
    assert unnamed.post("seat", id=1, name=" Оля ").is_success
    assert (unnamed.game._table.pipeline.watcher, watcher.are_all, len(watcher.seats)) == (watcher, False, 2)
    assert not list(tmp_path.iterdir())
    unnamed.play((1, "key", 1.0))
    (ruled,) = unnamed.result()["rounds"]
    assert (ruled["scores"], ruled["flags"], ruled["penalties"]) == ({"Player 1": 0, "Оля": 1}, [], {})
    assert json.loads((tmp_path / "game.jsonl").read_text("utf-8").splitlines()[0])["open_seats"]


def test_the_roll_call_is_on_the_moose_that_was_tapped(unnamed):
    unnamed.post("moose", x=int(PLACES["key"][0]), y=int(PLACES["key"][1]))
    unnamed.answer(BOB)
    unnamed.answer(ANN, token="key")
    assert hours(unnamed) == {"Player 1": 6}


def test_while_the_first_card_is_read_a_name_still_counts_but_no_seat_moves(table):
    watcher = table.game._table.pipeline.watcher
    watcher.roll_call, watcher.phase = None, "racing"
    assert table.post("seat", id=0, name="Anna").is_success
    assert table.post("seat", id=0, clock=3).status_code == 409
    table.play((ANN, "key", 1.0))
    assert table.result()["scores"] == {"Anna": 1, "Bob": 0}


def test_the_lot_stays_with_a_player_who_is_renamed(table):
    table.post("draw")
    chair = ["Ann", "Bob"].index(table.game.store.status.drawn)
    table.post("seat", id=chair, name="Оля")
    assert table.game.store.status.drawn == table.game.store.status.options.leader == "Оля"


@pytest.mark.parametrize("by_button", [True, False])
def test_a_new_name_is_kept_for_the_next_game(table, by_button):
    table.turn("key")
    assert table.post("correct", type="rename", player="Bob", name="Тарас").is_success
    table.press((BOB, "key", 1.0))
    if by_button:
        table.post("rematch")
        table.rematch_begins()
    else:
        table.see(table_seen())
    table.play((ANN, "pear", 1.0))
    assert table.result()["scores"] == {"Ann": 1, "Тарас": 0}


def test_the_roll_call_on_the_page(page, unnamed):
    visit(page, f"{unnamed.url}?lang=uk")
    page.get_by_label("Ім’я").first.click()
    page.keyboard.type("Оля\nТар")
    eventually(lambda: list(hours(unnamed)) == ["Оля", "Тар"])
    expect(page.locator("h1")).to_have_text("Оля, натисніть Лося")

    unnamed.answer(BOB)
    expect(page.locator(".seat.seen input")).to_have_value("Оля")
    expect(page.locator("#hands .hand.seen")).to_have_count(1)
    expect(page.locator("#rim .seen")).to_have_text("✓ Оля")
    expect_spoken(page, "Оля, бачу вас. Тар, натисніть Лося.")
    page.keyboard.type("ас")  # the field kept the keyboard all along
    expect(page.locator("h1")).to_have_text("Тарас, натисніть Лося")
    unnamed.answer(ANN)
    unnamed.answer(CLEO, "left")
    expect(page.locator("#rim .seen")).to_have_text(["✓ Оля", "✓ Тарас", "✓ Гравець 3"])

    unnamed.play((0, "key", 1.0))
    expect_scores(page, 1, 0, 0)
    assert "Player" not in page.locator("main").inner_text()
    page.locator("#round").get_by_role("button", name="Гравець 3").click()
    eventually(lambda: unnamed.result()["scores"]["Player 3"] == 1)


def test_a_name_that_is_taken_is_explained_until_it_is_typed_out(page, table):
    page.set_viewport_size(PHONE)
    visit(page, table.url)
    page.get_by_label("Name", exact=True).last.fill("ann")
    expect(page.locator("#problem")).to_contain_text("same name")
    page.keyboard.type("a")
    expect(page.locator("#problem")).to_be_hidden()
    eventually(lambda: list(hours(table)) == ["Ann", "anna"])
    button(page, "New roll call").click()
    expect(page.locator("h1")).to_have_text("Ann, press the Moose")


def test_advice_stands_on_the_picture_in_the_pages_language(page, tmp_path, monkeypatch):
    table_picture = Film(Script((ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)))).picture(0)
    far_and_dark = cv2.resize(table_picture, (768, 432), interpolation=cv2.INTER_AREA) // 4
    with MjpegServer([far_and_dark], 5) as camera, live_table(camera.url, tmp_path, monkeypatch) as table:
        visit(page, f"{table.url}?lang=uk")
        tips = page.locator("#tips")
        expect(tips.locator("li")).to_have_text([re.compile("Опустіть камеру"), re.compile("Затемно")])
        inner, outer = tips.locator("ul").bounding_box(), page.locator("#picture").bounding_box()
        assert outer["y"] < inner["y"] < inner["y"] + inner["height"] < outer["y"] + outer["height"]
        assert not re.search("[A-Za-z]", page.locator("#advice").inner_text())
