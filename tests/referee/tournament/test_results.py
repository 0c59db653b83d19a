import json

import pytest

from referee.errors import BadInput
from referee.tournament import games, parcel, results
from referee.tournament.parcel import Parcel
from referee.tournament.rounds import cut
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    enter,
    record,
    rows,
    ruling,
    seat,
    type_in,
    won_by,
)

ANN_WINS = {"Ann": 7, "Bob": 0, "Cleo": 0, "Dan": 0}
BOB_WINS = {"Ann": 2, "Bob": 7, "Cleo": 0, "Dan": 0}


def wins(store):
    return {name: row.wins for name, row in rows(store).items() if row.wins}


def table(store):
    return results.find_table(store.read(), 1)


def send(store, data, round_number=None):
    return do(store, results.receive, Parcel(data, round=round_number))


def test_a_game_entered_twice_counts_once(one_table):
    assert enter(one_table, won_by("Ann", FOUR)) == ["entered"]
    assert enter(one_table, won_by("Ann", FOUR).replace(b"\n", b"\r\n")) == ["already"]
    assert type_in(one_table, ANN_WINS) == ["already"]
    assert (rows(one_table)["Ann"].games, wins(one_table)) == (1, {"Ann": 1})


def test_a_record_stays_with_its_round_when_the_players_meet_again(one_table):
    enter(one_table, won_by("Ann", FOUR))
    seat(one_table)
    assert enter(one_table, won_by("Ann", FOUR)) == ["already"]
    assert enter(one_table, won_by("Bob", FOUR)) == ["entered"]
    assert wins(one_table) == {"Ann": 1, "Bob": 1}


def test_a_correction_of_an_earlier_round_derives_the_standings_again(one_table):
    type_in(one_table, ANN_WINS)
    seat(one_table)
    assert type_in(one_table, BOB_WINS, round=1) == ["corrected", "seating_stays"]
    assert wins(one_table) == {"Bob": 1}
    assert one_table.history()[-1].details["before"] == "Ann 7, Bob 0, Cleo 0, Dan 0"


def test_typed_scores_overrule_a_record_and_keep_its_replay(one_table):
    enter(one_table, won_by("Ann", FOUR))
    type_in(one_table, BOB_WINS)
    assert wins(one_table) == {"Bob": 1} and table(one_table).entry.has_record
    assert enter(one_table, won_by("Ann", FOUR)) == ["corrected"]


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ({"Ann": 7, "Bob": 1}, "nearest is table 1"),
        ({**ANN_WINS, "Zed": 1}, '"Zed" is not in'),
        ({**ANN_WINS, "ANN": 1}, "Ann is named twice"),
        ({**ANN_WINS, "Ann": 6}, "Nobody has 7"),
    ],
)
def test_a_wrong_result_changes_nothing(one_table, scores, cause):
    before = one_table.read()
    with pytest.raises(BadInput, match=cause):
        type_in(one_table, scores)
    assert one_table.read() == before


def test_an_unfinished_record_counts_only_as_stopped(one_table):
    unfinished = record(FOUR, ["Cleo", "Cleo", "Ann"])
    with pytest.raises(BadInput, match="--stopped"):
        enter(one_table, unfinished)
    enter(one_table, unfinished, stopped=True)
    assert wins(one_table) == {"Cleo": 1}


def test_a_deciding_close_call_is_held_until_the_record_has_a_ruling(one_table):
    assert enter(one_table, decided_by_a_close_call(FOUR)) == ["held", "needs_ruling"]
    assert rows(one_table)["Ann"].games == 0
    seat(one_table)
    assert len(one_table.read().rounds) == 1
    enter(one_table, decided_by_a_close_call(FOUR, ruling(13, "Bob")))
    assert wins(one_table) == {"Bob": 1}


def test_the_organisers_ruling_is_appended_to_the_record(one_table):
    original = decided_by_a_close_call(FOUR)
    enter(one_table, original)
    do(one_table, results.rule_on, table(one_table), None, None, "bob")
    assert wins(one_table) == {"Bob": 1}
    with one_table.reading() as db:
        stored = parcel.stored_record(db, table(one_table).entry.id)
    assert json.loads(stored.removeprefix(original)) == ruling(13, "Bob")
    assert enter(one_table, original) == send(one_table, original) == ["already"]


def test_a_close_call_on_the_last_card_is_held_though_nobody_has_seven(one_table):
    assert enter(one_table, record(FOUR, ["Ann"] * 6 + [("Ann", "Bob")]))[0] == "held"


def test_two_close_calls_that_matter_only_together_are_held(one_table):
    takers = ["Bob"] * 5 + [("Bob", "Cleo"), ("Bob", "Dan")] + ["Ann"] * 7
    assert enter(one_table, record(FOUR, takers))[0] == "held"


def test_a_close_call_for_second_place_matters_only_after_the_cut(one_table):
    def game(name):
        return record(FOUR, [("Bob", "Cleo"), *["Ann"] * 7], id=name)

    assert enter(one_table, game("swiss")) == ["entered"]
    assert table(one_table).outcome.calls[0].players == ("Bob", "Cleo")
    do(one_table, cut, 4)
    assert enter(one_table, game("final"))[0] == "held"


def test_more_open_calls_than_can_be_tried_hold_the_game(one_table, monkeypatch):
    monkeypatch.setattr(games, "MOST_DERIVATIONS", 8)
    assert enter(one_table, record(FOUR, [("Bob", "Cleo")] * 4 + ["Ann"] * 7))[0] == "held"


def test_a_record_with_other_names_is_entered_as_the_rosters(one_table):
    enter(one_table, decided_by_a_close_call(["P1", "P2", "P3", "P4"]), names=("dan", "cleo", "bob", "ann"))
    assert table(one_table).entry.outcome.calls[0].players == ("Dan", "Cleo")
    do(one_table, results.rule_on, table(one_table), 13, None, "Cleo")
    assert wins(one_table) == {"Cleo": 1}


def test_a_table_corrects_its_own_game_and_a_late_copy_does_not_undo_that(one_table):
    send(one_table, decided_by_a_close_call(FOUR, ruling(13, "Ann")))
    assert send(one_table, decided_by_a_close_call(FOUR, ruling(13, "Ann"), ruling(13, "Bob"))) == [
        "corrected"
    ]
    assert send(one_table, decided_by_a_close_call(FOUR, ruling(13, "Ann"))) == ["already"]
    assert wins(one_table) == {"Bob": 1}


@pytest.mark.parametrize(("instead", "winner"), [(True, "Bob"), (False, "Ann")])
def test_a_table_never_overwrites_the_organiser(one_table, instead, winner):
    type_in(one_table, ANN_WINS)
    assert send(one_table, won_by("Bob", FOUR)) == ["set_aside"]
    assert wins(one_table) == {"Ann": 1}
    do(one_table, results.accept, table(one_table), instead)
    assert wins(one_table) == {winner: 1} and not table(one_table).set_aside


def test_a_rematch_at_the_table_does_not_replace_its_game(one_table):
    send(one_table, won_by("Ann", FOUR, id="first"))
    assert send(one_table, won_by("Bob", FOUR, id="for fun")) == ["set_aside"]


def test_a_late_record_adds_its_replay_to_the_round_that_was_typed(one_table):
    type_in(one_table, ANN_WINS)
    seat(one_table)
    send(one_table, won_by("Ann", FOUR), round_number=1)
    first, second = one_table.read().tables()
    assert first.entry.has_record and second.entry is None


def test_a_withdrawn_result_opens_its_table_again(one_table):
    type_in(one_table, ANN_WINS)
    do(one_table, results.withdraw, table(one_table))
    assert wins(one_table) == {} and one_table.read().open_round
