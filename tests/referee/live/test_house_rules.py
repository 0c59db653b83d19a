"""Choosing house rules on the set-up page, and playing by them."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.house_rules import remembered_rules
from referee.options import Options
from referee.seats import parse_players
from referee.user import data_folder
from tests.referee.live.pages import expect_scores, visit
from tests.referee.live.tables import ANN, BOB, eventually
from vision.observations import TokenMoved

REMEMBERED = Path(__file__).with_name("format-1") / "house-rules.json"


def options_of(table):
    return table.game.store.status.options


def test_rules_chosen_on_the_page_are_played_kept_for_a_rematch_and_remembered(page, open_table):
    with open_table() as table:
        visit(page, table.url)
        page.locator("#house-rules summary").click()
        page.get_by_label("The game ends at").select_option("3")
        page.get_by_label("In a close call").select_option("nobody")
        ann, bob = (page.get_by_role("group", name=name) for name in ("Ann", "Bob"))
        bob.get_by_label("Child").check()
        expect(bob.get_by_label("Head start")).to_have_value("0.3")
        ann.get_by_label("Head start").select_option("0.1")
        page.locator("[name=name]").last.fill("Тарас")
        expect(page.locator("#house-rules summary")).to_contain_text("0.1 s, Тарас has a head start of 0.3 s")

        table.play((ANN, "key", 1.0), (BOB, "key", 1.15))
        expect_scores(page, 0, 1)
        expect(page.locator("#scores")).to_contain_text("ends at 3 tokens")
        game = table.game.store.snapshot.record.game
        assert (game.target, game.close_calls, game.children) == (3, "nobody", ("Тарас",))
        assert game.head_starts_s == {"Ann": 0.1, "Тарас": 0.3}
        assert table.post("setup", target=5).status_code == 409

        table.post("rematch")
        assert [player.is_child for player in options_of(table).players] == [False, True]
    with open_table() as table:
        assert options_of(table).target == 7  # a script that opens no page plays the usual game
        visit(page, table.url)
        expect(page.locator("#house-rules summary")).to_contain_text("ends at 3 tokens")
        assert options_of(table).close_calls == "nobody"


def test_with_likeliest_a_whole_game_needs_no_touch(page, table):
    table.post("setup", target=4, close_calls="likeliest")
    visit(page, table.url)
    for token, first in (("key", ANN), ("pear", BOB), ("key", BOB), ("moose", BOB)):
        table.play((first, token, 1.0), (1 - first, token, 1.004))
        assert table.result()["rounds"][-1]["too_close"] == [token]
        assert table.http.get("/api/status").json()["waiting_for"] == "ready"
    # Nobody is likelier in a dead heat, so the players settle it by taking the token.
    table.play((ANN, "duck", 1.0), (BOB, "duck", 1.0))
    table.see(TokenMoved(54.0, "duck", BOB, (30.0, 30.0)))
    table.play((BOB, "cat", 1.0), (ANN, "cat", 1.004))
    expect(page.locator("h1")).to_contain_text("Bob wins!")
    expect_scores(page, 0, 4)
    assert not table.game.store.snapshot.outcome.open_calls


def test_flags_overrule_what_is_remembered(open_table):
    shutil.copy(REMEMBERED, data_folder())
    assert (remembered_rules().target, remembered_rules().close_calls) == (5, "nobody")
    with open_table(options=Options(parse_players("Ann@6,Bob@12"), target=9)) as table:
        assert table.post("recall").is_success
        assert (options_of(table).target, options_of(table).close_calls) == (9, "ask")


@pytest.mark.parametrize("stored", ["", '{"format": 2, "target": 5}', '{"format": 1, "target": 0}'])
def test_a_memory_that_cannot_be_read_means_the_usual_game(stored):
    (data_folder() / "house-rules.json").write_text(stored)
    assert remembered_rules().target == 7


def test_impossible_rules_are_refused_and_a_roll_call_keeps_the_others(table):
    assert table.post("setup", target=45).status_code == 400
    assert table.post("seat", id=0, handicap={"head_start_s": -1}).status_code == 400
    table.post("seat", id=0, handicap={"is_child": True})
    table.post("roll-call")
    table.answer(ANN)
    eventually(lambda: table.game.store.status.seating.chairs[0].answers)
    table.play((ANN, "key", 1.0))
    game = table.game.store.snapshot.record.game
    assert (game.children, game.head_start_s("Ann")) == (("Ann",), 0)
