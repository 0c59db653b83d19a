from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from referee.errors import BadInput
from referee.tournament import clocks, players, results, rounds, undoing
from referee.tournament.confirming import Unconfirmed, make_change
from referee.tournament.standings import standings
from referee.tournament.state import Variant
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    first_wins,
    numbered,
    random_scores,
    seat,
    send_slip,
    start,
    type_in,
    wins,
)


def steps(store):
    with store.reading() as db:
        return undoing.steps(db)


def number_of(store, kind, which=-1):
    return [step.id for step in steps(store) if step.events[0].kind == kind][which]


def state(store):
    """A player who is brought back goes to the end of the roster."""
    now = store.read()
    return replace(now, revision=0, players=sorted(now.players, key=lambda player: player.name))


def test_one_tables_result_is_undone_without_the_later_ones(tmp_path):
    store = start(tmp_path, numbered(8))
    first, second = seat(store)
    type_in(store, first_wins(first))
    type_in(store, first_wins(second))
    do(store, players.rename, first[0], "Ann")
    assert do(store, undoing.undo, number_of(store, "entered", 0)) == ["undone"]
    assert wins(store) == {second[0]: 1}
    do(store, undoing.undo, number_of(store, "undone"))
    assert wins(store) == {"Ann": 1, second[0]: 1}
    assert [step.undone for step in steps(store)] == [False] * 5 + [True, False]


def test_a_correction_is_undone_under_a_later_round(one_table):
    type_in(one_table, first_wins(FOUR))
    type_in(one_table, first_wins(FOUR[::-1]))
    seat(one_table)
    do(one_table, undoing.undo, number_of(one_table, "corrected"))
    assert wins(one_table) == {"Ann": 1} and len(one_table.read().rounds) == 2


def test_what_rests_on_an_action_is_shown_and_goes_with_it(one_table):
    type_in(one_table, first_wins(FOUR))
    seat(one_table)
    do(one_table, rounds.configure, "Spring cup", None)
    before, number = one_table.read(), number_of(one_table, "entered")
    with pytest.raises(Unconfirmed) as asked:
        make_change(one_table, "tests", lambda change: undoing.undo(change, number))
    assert one_table.read() == before
    assert (
        "would become no result" in asked.value.lines("en")[0]
        and "Round 2 seated" in asked.value.lines("en")[2]
    )
    make_change(one_table, "tests", lambda change: undoing.undo(change, number), asked.value.token)
    assert (len(one_table.read().rounds), one_table.read().title, wins(one_table)) == (1, "Spring cup", {})


def test_a_yes_holds_only_for_what_was_shown(one_table):
    def correct(change):
        return results.report_scores(change, list(first_wins(FOUR[::-1]).items()), results.ResultOptions())

    type_in(one_table, first_wins(FOUR))
    with pytest.raises(Unconfirmed) as asked:
        make_change(one_table, "tests", correct)
    type_in(one_table, dict.fromkeys(FOUR, 7))
    with pytest.raises(Unconfirmed):
        make_change(one_table, "tests", correct, asked.value.token)


def test_a_request_that_comes_twice_is_carried_out_once(one_table):
    answers = [
        make_change(one_table, "tests", lambda c: players.join(c, "Eve"), request="a") for _ in range(2)
    ]
    assert [[event.kind for event in events] for events in answers] == [["joined"], ["joined"]]
    assert [event.kind for event in one_table.history()].count("joined") == 1


def test_a_renaming_is_undone_and_an_undone_action_is_refused(one_table):
    do(one_table, players.rename, "Ann", "Anna")
    type_in(one_table, first_wins(["Anna", *FOUR[1:]]))
    do(one_table, undoing.undo, number_of(one_table, "renamed"))
    assert wins(one_table) == {"Ann": 1}
    do(one_table, undoing.undo, number := number_of(one_table, "entered"))
    for refused in (number, 1, 10**30):
        with pytest.raises(BadInput, match="cannot be undone"):
            do(one_table, undoing.undo, refused)


def names(store):
    return [player.name for player in store.read().players]


def test_undoing_a_rename_asks_takes_later_ones_along_and_can_be_undone(one_table):
    for old, new in (("Ann", "Anna"), ("Bob", "Rob"), ("Anna", "Hanna")):
        do(one_table, players.rename, old, new)
    type_in(one_table, first_wins(names(one_table)))
    number = number_of(one_table, "renamed", 0)
    with pytest.raises(Unconfirmed) as asked:
        make_change(one_table, "tests", lambda change: undoing.undo(change, number))
    assert [line.partition(": ")[2] for line in asked.value.lines("en")] == [
        "Ann is now Anna.",
        "Anna is now Hanna.",
    ]
    do(one_table, undoing.undo, number)
    assert (names(one_table)[:2], wins(one_table)) == (["Ann", "Rob"], {"Ann": 1})
    assert [step.undone for step in steps(one_table) if step.events[0].kind == "renamed"] == [
        True,
        False,
        True,
    ]
    do(one_table, undoing.undo, number_of(one_table, "undone"))
    assert wins(one_table) == {"Hanna": 1}
    do(one_table, undoing.undo, number_of(one_table, "renamed"))
    assert wins(one_table) == {"Anna": 1}


def test_a_rename_is_not_undone_onto_another_players_name(one_table):
    do(one_table, players.rename, "Ann", "Anna")
    do(one_table, players.join, "Ann")
    with pytest.raises(BadInput, match="Ann is in the tournament already"):
        do(one_table, undoing.undo, number_of(one_table, "renamed"))


def act_at_random(store, random, do=do):
    now = store.read()
    name, other = (player.name for player in random.sample(now.players, 2))
    actions = [(rounds.seat,), (players.join, f"New {now.revision}", random.random() < 0.3)]
    actions += [(players.drop, name, random.random() < 0.5), (players.skip, name), (players.remove, name)]
    actions += [(players.check_in, name), (rounds.swap, name, other), (rounds.unseat,), (rounds.cut, 4)]
    actions += [(rounds.finish, now.finished), (rounds.set_variant, Variant(strict=random.random() < 0.5))]
    actions += [(players.rename, name, f"Renamed {now.revision}")] * 2
    actions += [(clocks.start, 5), *[(rounds.seat,)] * 3]
    for each in (*now.tables(), *(now.current.waiting * 4 if now.current else ())):
        typed = list(random_scores(each.players, random).items())
        game = results.Parcel(decided_by_a_close_call(each.players, id=str(now.revision)))
        actions += [(results.report_scores, typed, results.ResultOptions(each.round))]
        actions += [
            random.choice(
                [
                    (results.report_record, game, results.ResultOptions(each.round)),
                    (results.withdraw, each),
                    (results.report_from_slip, each, typed, False),
                    (results.accept, each),
                    (results.rule_on, each, None, None, each.players[0]),
                    (clocks.call_time, each),
                ]
            )
        ]
    with suppress(BadInput):
        if len(now.players) > 4:
            do(store, *random.choice(actions))


def scores_on_file(store):
    return {(each.round, each.number, str(e.outcome)) for each in store.read().tables() for e in each.entries}


@pytest.mark.parametrize("seed", range(3))
def test_no_action_takes_a_result_or_a_report_away_unasked(tmp_path, seed):
    def asked_first(store, step, *arguments):
        before, shown = scores_on_file(store), set()
        try:
            make_change(store, "tests", lambda change: step(change, *arguments))
        except Unconfirmed as question:
            shown = {(each.round, each.table, str(each.old)) for each in question.replaced}
            make_change(store, "tests", lambda change: step(change, *arguments), question.token)
        assert before - scores_on_file(store) <= shown or step in (results.rule_on, players.rename)

    store, random = start(tmp_path, numbered(12), table_size=3), Random(seed)
    for _ in range(50):
        if (playing := store.read().open_round) and not (first := playing.waiting[0]).report:
            send_slip(store, random_scores(first.players, random))
        act_at_random(store, random, asked_first)


@pytest.mark.parametrize("seed", range(4))
def test_any_action_can_be_undone_and_done_again_and_leaves_a_sound_tournament(tmp_path, seed):
    store, random = start(tmp_path, numbered(9), table_size=3), Random(seed)
    for turn in range(60):
        act_at_random(store, random)
        if turn % 3 or not (undoable := [step.id for step in steps(store) if step.may_undo]):
            continue
        before = state(store)
        do(store, undoing.undo, random.choice(undoable))
        after = store.read()
        assert [played.number for played in after.rounds] == list(range(1, len(after.rounds) + 1))
        assert all(each.entry for each in after.tables() if each.round < len(after.rounds))
        assert all(
            set(each.entry.outcome.scores) == set(each.players) for each in after.tables() if each.entry
        )
        assert len(standings(after)) == len(after.players)
        if random.random() < 0.7:
            do(store, undoing.undo, steps(store)[-1].id)
            assert state(store) == before
