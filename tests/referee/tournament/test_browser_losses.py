"""Nothing that a table has sent, and nobody on a roster, is lost at the desk without a question."""

import pytest
from playwright.sync_api import expect

from tests.referee.tournament.builders import (
    first_wins,
    numbered,
    rows,
    seat,
    send_slip,
    start,
    table,
    tables,
)
from tests.referee.tournament.desks import agree, at_the_desk, press, tool

pytestmark = pytest.mark.slow


@pytest.fixture
def reported(tmp_path):
    """Two tables. The smaller one, where a latecomer would sit, has sent its scores."""
    store = start(tmp_path, numbered(7))
    sent = first_wins(min(seat(store), key=len))
    send_slip(store, sent)
    return store, sent


def reports(store):
    return [each.report.outcome.scores for each in store.read().tables() if each.report]


def now(page, name):
    panel = tool(page, "Join, miss")
    panel.get_by_label("Player").fill(name)
    panel.get_by_label("now, in the open round").check()


def old_and_new(page, name):
    return page.get_by_role("dialog").get_by_role("row", name=name).get_by_role("cell")


def test_a_latecomer_is_not_seated_at_a_table_that_has_sent_its_scores(page, reported):
    store, sent = reported
    with at_the_desk(page, store):
        now(page, "Eve")
        press(page, "Join", "Eve sits at table")
    assert reports(store) == [sent] and sorted(map(len, tables(store))) == [3, 5]


@pytest.mark.parametrize("button", ["Drop out", "Miss a round"])
def test_leaving_a_table_that_has_sent_its_scores_asks_and_keeps_the_others(page, reported, button):
    store, sent = reported
    first, _, last = sent
    with at_the_desk(page, store):
        now(page, last)
        page.get_by_role("button", name=button).click()
        expect(old_and_new(page, last)).to_have_text(["5", "–"])
        expect(old_and_new(page, first)).to_have_text(["★ 7", "★ 7"])
        agree(page, "Leave it")
        assert reports(store) == [sent]
        press(page, button, "now has", asks="Go ahead")
    del sent[last]
    assert reports(store) == [sent]


def test_a_swap_asks_before_sent_scores_go_and_not_within_their_table(page, reported):
    store, sent = reported
    first, second, _ = sent
    with at_the_desk(page, store):
        for other, asks in ((second, None), (max(tables(store), key=len)[0], "Go ahead")):
            assert reports(store) == [sent]
            tool(page, "Swap seats").get_by_label("Player").fill(first)
            page.get_by_label("With", exact=True).fill(other)
            press(page, "Swap seats", "changed places", asks=asks)
        expect(page.locator("#said")).to_contain_text(f"discarded: {first}: 7")
        press(page, "Undo", "Undone", page.locator(".latest .action").first, asks="Go ahead")
    assert reports(store) == [sent]


@pytest.mark.parametrize("button", ["Dismiss", "Take the seating back"])
def test_every_other_way_to_lose_sent_scores_shows_them_first(page, reported, button):
    store, sent = reported
    with at_the_desk(page, store):
        page.get_by_role("button", name=button).click()
        expect(old_and_new(page, next(iter(sent)))).to_have_text(["★ 7", "–"])
        agree(page, "Leave it")
    assert reports(store) == [sent] and table(store).entry is None


def check_the_list(page, text):
    page.get_by_label("A file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    page.get_by_role("button", name="Check the list").click()
    return page.get_by_role("dialog")


def test_the_organiser_picks_the_column_of_an_unclear_roster(page, tmp_path):
    store = start(tmp_path, [])
    with at_the_desk(page, store):
        dialog = check_the_list(page, "Timestamp,Your name,Player name\n1.5.26,Mum,Ann\n2.5.26,Dad,Bob")
        expect(dialog).to_contain_text("does not say which columns")
        expect(dialog.get_by_role("button", name="Add the ticked")).to_have_count(0)
        dialog.get_by_label("C Player name").check()
        press(page, "Add the ticked players: 2", "New players: 2")
    assert set(rows(store)) == {"Ann", "Bob"}


def test_lists_side_by_side_are_both_ticked_and_pasted_columns_can_be_joined(page, tmp_path):
    store = start(tmp_path, [])
    with at_the_desk(page, store):
        dialog = check_the_list(page, "No,Name,No,Name\n1,Ann,3,Cleo\n2,Bob,4,Dan")
        expect(dialog.locator("#columns .tick:checked")).to_have_count(2)
        press(page, "Add the ticked players: 4", "New players: 4")
        page.get_by_label("Names, one on each line").fill("Eve\tLee\nTom\tRoe")
        page.get_by_role("button", name="Check the list").click()
        for label in ("A Eve, Tom", "B Lee, Roe", "parts of one name"):
            dialog.get_by_label(label).check()
        expect(dialog.get_by_label("The name on line 2")).to_have_count(1)
        expect(dialog.get_by_label("The name on line 2")).to_have_value("Tom Roe")
        press(page, "Add the ticked players: 2", "New players: 2")
    assert set(rows(store)) == {"Ann", "Bob", "Cleo", "Dan", "Eve Lee", "Tom Roe"}
