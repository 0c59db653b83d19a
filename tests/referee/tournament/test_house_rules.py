"""House rules that are set once for all tables."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.errors import BadInput
from referee.house_rules import Handicap
from referee.tournament import players, undoing
from referee.tournament.store import Store
from referee.tournament.wording import variant_in_words
from tests.referee.tournament.builders import FOUR, do, record, send, send_slip, type_in, wins
from tests.referee.tournament.desks import at_the_desk, press, tool

CHILD = Handicap(0.3, is_child=True)


def test_the_desk_sets_them_and_the_slips_follow(page, one_table):
    with at_the_desk(page, one_table) as site:
        panel = tool(page, "Variant and house rules")
        panel.get_by_label("The game ends at").select_option("5")
        panel.get_by_label("In a close call").select_option("likeliest")
        press(page, "Set for all tables", "the game ends at 5 tokens, a close call goes to the likelier")
        panel = tool(page, "Children and head starts")
        panel.get_by_label("Player").fill("cleo")
        panel.get_by_label("Child").check()
        press(page, "Save", "Cleo plays as a child, with a head start of 0.3 s", within=panel)
        page.goto(f"{site.server.url}slips?lang=uk")
        expect(page.locator(".slip")).to_contain_text("хтось має 5 жетонів")
        expect(page.locator(".slip")).to_contain_text("Cleo дитина, фора 0.3 с")


def test_scores_are_checked_against_the_target(one_table, tournament):
    tournament("settings", one_table.path, "--target", 4)
    scores = dict.fromkeys(FOUR, 1)
    with pytest.raises(BadInput, match="Nobody has 4 or more"):
        type_in(one_table, scores | {"Bob": 3})
    with pytest.raises(BadInput, match="target is 4, so Bob cannot have 6"):
        send_slip(one_table, scores | {"Bob": 6})
    assert type_in(one_table, scores | {"Bob": 4}) == ["entered"]
    assert wins(one_table) == {"Bob": 1}


def test_only_a_game_with_the_desks_house_rules_counts_unasked(one_table, tournament):
    tournament("settings", one_table.path, "--target", 3)
    do(one_table, players.set_handicap, "Dan", CHILD)
    for number, other in enumerate(({}, {"children": ["Ann", "Dan"]}, {"head_starts": {"Dan": 0.3}})):
        game = record(FOUR, ["Ann"] * 3, id=f"other {number}", target=3, **other)
        assert send(one_table, game) == ["set_aside_variant"]
    assert send(one_table, record(FOUR, ["Dan"] * 3, id="a", target=3, children=["Dan"])) == ["entered"]
    assert wins(one_table) == {"Dan": 1}


def test_a_head_start_follows_a_renaming_a_removal_and_their_undoing(one_table):
    do(one_table, players.set_handicap, "Dan", CHILD)
    do(one_table, players.rename, "Dan", "Данило")
    do(one_table, players.remove, "Данило")
    for handicaps in ({}, {"Данило": CHILD}, {"Dan": CHILD}):
        assert one_table.read().handicaps == handicaps
        do(one_table, undoing.undo)
    assert one_table.read().handicaps == {}


@pytest.mark.parametrize(("version", "target", "children"), [(2, 7, []), (3, 5, ["Cleo"])])
def test_stored_files_open_with_their_rules_and_take_more(tmp_path, tournament, version, target, children):
    path = shutil.copyfile(Path(__file__).with_name(f"version_{version}.moose"), tmp_path / "cup.moose")
    do(Store(path), players.set_handicap, "Ann", CHILD)
    stored = Store(path).read()
    assert (stored.target, list(stored.handicaps)) == (target, ["Ann", *children])
    assert f"All tables play: {variant_in_words(stored.variant, 'en')}." in tournament("history", path)
