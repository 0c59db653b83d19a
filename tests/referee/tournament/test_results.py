import json

import pytest

from referee.errors import BadInput
from referee.tournament import games, parcel, players, results
from referee.tournament.rounds import cut
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    doubt,
    enter,
    first_wins,
    numbered,
    record,
    rows,
    ruling,
    seat,
    send,
    start,
    table,
    type_in,
    wins,
    won_by,
)

ANN_WINS = {"Ann": 7, "Bob": 0, "Cleo": 0, "Dan": 0}
BOB_WINS = {"Ann": 2, "Bob": 7, "Cleo": 0, "Dan": 0}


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
    assert enter(one_table, won_by("Ann", FOUR)) == ["already", "scores_stand"]
    assert wins(one_table) == {"Bob": 1}


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ({"Ann": 7, "Bob": 1}, "nearest is table 1"),
        ({**ANN_WINS, "Zed": 1}, '"Zed" is not in'),
        ({**ANN_WINS, "ANN": 1}, "Ann is named twice"),
        ({**ANN_WINS, "Ann": 6}, "Nobody has 7"),
        (dict.fromkeys(FOUR, 30), "add up to 120"),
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
    assert enter(one_table, original) == ["already", "rulings_stand"]
    assert send(one_table, original) == ["already"]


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


def test_a_game_that_was_withdrawn_counts_when_it_is_sent_again(one_table):
    send(one_table, game := won_by("Ann", FOUR, id="a"))
    do(one_table, results.withdraw, table(one_table))
    assert [send(one_table, game) for _ in range(2)] == [["entered"], ["already"]]
    assert wins(one_table) == {"Ann": 1}


def test_a_game_that_does_not_count_is_never_said_to(one_table):
    type_in(one_table, BOB_WINS)
    game = won_by("Ann", FOUR)
    assert [send(one_table, game) for _ in range(2)] == [["set_aside"], ["set_aside_still"]]
    do(one_table, results.accept, table(one_table), instead=False)
    assert send(one_table, game) == ["set_aside"] and len(table(one_table).set_aside) == 1


def test_a_game_that_waits_keeps_its_replay_when_an_absent_player_is_dropped(one_table):
    send(one_table, record(FOUR, ["Cleo"]), stopped=True)
    with pytest.raises(BadInput, match="No Swiss table is waiting to play"):
        do(one_table, players.join, "Eve", now=True)
    do(one_table, players.drop, "Dan", now=True)
    do(one_table, results.accept, table(one_table))
    assert str(table(one_table).outcome) == "Cleo 1, Ann 0, Bob 0" and table(one_table).entry.has_record


def test_a_longer_copy_of_a_game_keeps_the_desks_ruling(one_table):
    enter(one_table, decided_by_a_close_call(FOUR))
    do(one_table, results.rule_on, table(one_table), None, None, "Bob")
    longer = decided_by_a_close_call(FOUR, {"type": "notice", "at": 200, "kind": "x", "text": "Cleared away"})
    assert enter(one_table, longer) == ["entered", "rulings_stand"]
    assert send(one_table, longer + b'{"type": "shift", "at": 201, "token": "t1"}\n') == ["entered"]
    assert wins(one_table) == {"Bob": 1}
    assert send(one_table, decided_by_a_close_call(FOUR, ruling(13, "Ann"))) == ["set_aside"]


def test_a_longer_copy_of_a_game_keeps_typed_scores(one_table):
    enter(one_table, won_by("Ann", FOUR))
    type_in(one_table, BOB_WINS)
    assert enter(one_table, won_by("Ann", FOUR, ruling(1, "Ann"))) == ["entered", "scores_stand"]
    assert wins(one_table) == {"Bob": 1}


@pytest.mark.parametrize("game", [{}, {"id": "one"}])
def test_one_game_cannot_count_at_two_tables(tmp_path, game):
    store = start(tmp_path, numbered(8))
    first, second = seat(store)
    enter(store, won_by("Ann", FOUR, **game), names=tuple(first))
    with pytest.raises(BadInput, match="in already, at table 1"):
        enter(store, won_by("Ann", FOUR, **game), names=tuple(second))
    do(store, results.withdraw, table(store))
    enter(store, won_by("Ann", FOUR, **game), names=tuple(second))
    assert wins(store) == {second[0]: 1}


def test_one_recording_judged_under_two_tables_names_is_noticed(tmp_path):
    store = start(tmp_path, numbered(8))
    first, second = seat(store)
    enter(store, won_by(first[0], first, id="a", source="table.mp4"))
    assert enter(store, won_by(second[0], second, id="b", source="table.mp4")) == ["entered", "looks_alike"]


def test_a_record_that_agrees_with_an_earlier_round_leaves_the_later_alone(one_table):
    type_in(one_table, ANN_WINS)
    do(one_table, cut, 4)
    type_in(one_table, BOB_WINS)
    enter(one_table, won_by("Ann", FOUR))
    assert table(one_table, 1, 1).entry.has_record and rows(one_table)["Bob"].rank == 1


def test_a_table_cannot_change_a_result_that_a_later_round_was_seated_on(one_table):
    send(one_table, decided_by_a_close_call(FOUR, ruling(13, "Ann")))
    seat(one_table)
    assert send(one_table, decided_by_a_close_call(FOUR, ruling(13, "Ann"), ruling(13, "Bob"))) == [
        "set_aside"
    ]


def test_a_game_under_a_former_name_still_finds_its_table(one_table):
    do(one_table, players.rename, "Ann", "Anna")
    do(one_table, players.rename, "Anna", "Hanna")
    send(one_table, decided_by_a_close_call(FOUR))
    do(one_table, players.rename, "Bob", "Rob")
    do(one_table, results.rule_on, table(one_table), None, None, "Rob")
    assert table(one_table).outcome.scores == {"Hanna": 6, "Rob": 7, "Cleo": 0, "Dan": 0}


@pytest.mark.parametrize("leave", [players.remove, lambda change, name: players.drop(change, name, now=True)])
def test_a_camera_may_still_list_a_player_who_never_came(one_table, leave):
    do(one_table, leave, "Dan")
    with pytest.raises(BadInput, match="No table has exactly"):
        send(one_table, won_by("Dan", FOUR))
    send(one_table, won_by("Ann", FOUR))
    assert table(one_table).outcome.scores == {"Ann": 7, "Bob": 0, "Cleo": 0}


def test_removing_one_of_two_leaves_the_other_without_that_game(tmp_path):
    store = start(tmp_path, FOUR, table_size=2)
    (real, ghost), other = seat(store)
    type_in(store, {real: 7, ghost: 0})
    type_in(store, first_wins(other))
    do(store, players.remove, ghost)
    assert wins(store) == {other[0]: 1} and rows(store)[real].games == 0 and ghost not in rows(store)


NEARLY_LEVEL = ["Ann", "Bob"] * 6 + ["Ann"]


@pytest.mark.parametrize("token", [True, False])
def test_a_doubt_that_could_change_the_winner_holds_the_game(one_table, token):
    assert enter(one_table, record(FOUR, NEARLY_LEVEL, doubt(13, token))) == ["held", "needs_ruling"]
    assert seat(one_table) and len(one_table.read().rounds) == 1
    do(one_table, results.rule_on, table(one_table), None, None, "Bob")
    assert wins(one_table) == {"Bob": 1}
    do(one_table, results.rule_on, table(one_table), 13, "t13", "Ann")
    assert wins(one_table) == {"Ann": 1}


def test_doubts_that_cannot_change_the_winner_do_not_hold_it(one_table):
    assert enter(one_table, record(FOUR, ["Bob", "Cleo", *["Ann"] * 7], doubt(1), doubt(2))) == ["entered"]
    assert [(each.round, each.token) for each in table(one_table).outcome.doubts] == [(1, "t1"), (2, "t2")]


def test_two_doubts_that_matter_only_together_hold_it(one_table):
    takers = ["Bob"] * 5 + ["Cleo", "Dan"] + ["Ann"] * 7
    assert enter(one_table, record(FOUR, takers, doubt(6), doubt(7)))[0] == "held"
    assert do(one_table, results.rule_on, table(one_table), 6, None, None) == ["ruled_nobody", "entered"]


def test_all_doubts_can_be_left_as_they_were_played(one_table):
    enter(one_table, record(FOUR, NEARLY_LEVEL, doubt(3), doubt(12, token=False), doubt(13)))
    assert do(one_table, results.leave_standing, table(one_table)) == ["left_standing", "entered"]
    assert wins(one_table) == {"Ann": 1} and not table(one_table).outcome.doubts


def test_tokens_won_before_the_camera_watched_are_a_doubt(one_table):
    found = {"type": "holdings", "at": 1.0, "holders": {"t40": "Ann"}}
    assert enter(one_table, record(FOUR, ["Ann", "Bob"] * 6, found), stopped=True)[0] == "held"
    do(one_table, results.rule_on, table(one_table), None, None, "Bob")
    assert wins(one_table) == {"Bob": 1}
