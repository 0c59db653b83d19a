"""What the desk or a phone accepts has its effect, and what follows from it can be seen."""

import pytest
from playwright.sync_api import expect

from referee.tournament import clocks, players, rounds, slips
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    enter,
    first_wins,
    numbered,
    seat,
    start,
    table,
    tables,
    type_in,
    wins,
)
from tests.referee.tournament.desks import PHONE, agree, at_the_desk, fill, new_page, press, type_scores

pytestmark = pytest.mark.slow


def test_the_last_to_check_in_is_seated_after_the_seating_was_taken_back(page, tmp_path):
    store = start(tmp_path, names := numbered(14))
    for name in names[:13]:
        do(store, players.check_in, name)
    with at_the_desk(page, store):
        press(page, "Seat round 1", "Players: 13", asks="Go ahead")
        press(page, "Take the seating back", "taken back", asks="Go ahead")
        press(page, "Player 014 not playing", "is here")
        expect(page.get_by_role("heading", name="14 / 14")).to_be_visible()
        press(page, "Seat round 1", "Players: 14")
    assert sorted(store.read().current.players) == names


@pytest.fixture
def slip_of_two_tables(tmp_path):
    store = start(tmp_path, numbered(8))
    seated = seat(store)[0]
    return store, seated, f"slip/{slips.code_of(store.read(), table(store))}"


def send_from_phone(page, seated, tokens, button, answer):
    fill(page, dict(zip(seated, tokens, strict=True)))
    press(page, button, answer)


def test_a_wrong_slip_stops_waiting_once_the_phone_sends_the_accepted_scores(page, slip_of_two_tables):
    store, seated, address = slip_of_two_tables
    type_in(store, dict(zip(seated, (7, 2, 3, 1), strict=True)))
    with at_the_desk(page, store, address):
        send_from_phone(page, seated, (2, 7, 3, 1), "Send a correction", "waits for the desk")
        send_from_phone(page, seated, (7, 2, 3, 1), "Send a correction", "already in")
        expect(page.get_by_text("These scores count.")).to_be_visible()
    assert table(store).report is None and wins(store) == {seated[0]: 1}


def test_a_slip_takes_no_score_that_a_game_cannot_have(page, slip_of_two_tables):
    store, seated, address = slip_of_two_tables
    with at_the_desk(page, store, address):
        send_from_phone(page, seated, (30, 30, 30, 30), "Send the scores", "add up to 120")
        send_from_phone(page, seated, (17, 2, 3, 1), "Send the scores", "cannot have 17")
        assert table(store).report is None
        send_from_phone(page, seated, (8, 7, 3, 1), "Send the scores", "waits for the desk")


def test_the_desk_asks_about_a_score_beyond_the_rules(page, one_table):
    with at_the_desk(page, one_table):
        type_scores(page, first_wins(FOUR) | {"Ann": 17}, answer="more than the rules", asks="Go ahead")
    assert wins(one_table) == {"Ann": 1}


def test_a_cut_says_who_is_left_out_by_lot_or_for_being_away(page, one_table):
    type_in(one_table, {"Ann": 7, "Bob": 5, "Cleo": 3, "Dan": 3})
    do(one_table, players.skip, "Ann")
    with at_the_desk(page, one_table) as site:
        page.get_by_label("Or cut to the top").fill("2")
        page.get_by_role("button", name="Cut", exact=True).click()
        expect(page.locator("dialog .notice")).to_contain_text(["miss this round", "lots decide"])
        agree(page, "Go ahead")
        expect(page.locator("#said")).to_contain_text("Cut to the top 2")
        (lucky,), (unlucky,) = (
            set(tables(one_table)[0]) - {"Bob"},
            {"Cleo", "Dan"} - set(tables(one_table)[0]),
        )
        page.goto(site.server.url)
        expect(page.locator("#content .notice")).to_contain_text(
            ["dropped out: Ann.", f"Through: {lucky}. Left out: {unlucky}."]
        )


def test_a_rename_is_undone_after_a_second_one(page, one_table):
    do(one_table, players.rename, "Ann", "Anna")
    do(one_table, players.rename, "Anna", "Hanna")
    with at_the_desk(page, one_table, "history"):
        press(page, "Undo", "Hanna is now Ann", page.get_by_role("row", name="Ann is now Anna"), "Go ahead")
        expect(page.locator(".action.undone")).to_have_count(2)
    assert "Ann" in tables(one_table)[0]


def undo_in_view(page, text):
    bar = page.get_by_label("The last change of a score")
    expect(bar).to_contain_text(text)
    button = bar.get_by_role("button", name="Undo")
    expect(button).to_be_in_viewport(ratio=1)
    is_on_top = """button => {
        const { x, y, width, height } = button.getBoundingClientRect();
        const stack = document.elementsFromPoint(x + width / 2, y + height / 2);
        return stack.find(each => !each.matches(".second-tap")) === button;
    }"""
    assert button.evaluate(is_on_top)
    return bar


@pytest.mark.parametrize("device", [{}, PHONE], ids=["laptop", "phone"])
def test_undo_is_in_view_after_any_change_of_a_score(browser, tmp_path, device):
    store = start(tmp_path, numbered(60))
    first, second, *_ = seat(store)
    with new_page(browser, **device) as page, at_the_desk(page, store) as site:
        type_scores(page, first_wins(first))
        undo_in_view(page, "table 1 entered")
        enter(store, decided_by_a_close_call(second))
        do(store, clocks.start, 5)
        undo_in_view(page, "table 2 is held")
        page.goto(site.server.url + "calls-1-2")
        press(page, second[1], "entered")
        press(page, "Undo", "Undone", undo_in_view(page, "ruled that"), "Replace")
    assert wins(store) == {first[0]: 1}


OVERLAPPED = """() => {
    const clock = document.querySelector(".clock").getBoundingClientRect();
    const overlaps = (box) => box.left < clock.right && clock.left < box.right
        && box.top < clock.bottom && clock.top < box.bottom;
    return [...document.querySelectorAll(".headline > *, .items > *")]
        .filter(each => overlaps(each.getBoundingClientRect())).map(each => each.innerText);
}"""


@pytest.mark.parametrize(("language", "called"), [("en", "Time is called"), ("uk", "Час вийшов")])
def test_time_is_called_beside_the_projectors_count(page, one_table, language, called):
    do(one_table, rounds.set_variant, rounds.Variant(strict=True))
    with one_table.change("tests") as change:
        clocks.start(change, 1)
        change.db.execute("UPDATE clocks SET ends_at_s = 1")
    with at_the_desk(page, one_table, f"projector?show=seating&lang={language}"):
        expect(page.get_by_role("timer", name=called)).to_be_visible()
        for width, height in ((1920, 1080), (1024, 768), (720, 1280)):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(OVERLAPPED) == []
