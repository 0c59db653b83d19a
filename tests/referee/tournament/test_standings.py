import csv
import io
from itertools import permutations

import pytest

from referee.tournament import players, rounds
from referee.tournament.ratings import ratings
from referee.tournament.sheets import standings_csv
from referee.tournament.standings import standings
from referee.tournament.state import (
    Entry,
    GameResult,
    Participant,
    Tournament,
    TournamentRound,
    TournamentTable,
)
from referee.tournament.wording import explain
from tests.referee.tournament.builders import (
    FOUR,
    do,
    enter,
    first_wins,
    numbered,
    rows,
    seat,
    start,
    tables,
    type_in,
    won_by,
)


def played(*rounds, last_stage="swiss"):
    """A tournament from each round's list of scores."""

    def table(number, at, scores):
        return TournamentTable(number, at, tuple(scores), Entry(at, GameResult(scores), "organiser", False))

    names = dict.fromkeys(name for games in rounds for scores in games for name in scores)
    stages = ["swiss"] * (len(rounds) - 1) + [last_stage]
    seated = [
        TournamentRound(
            number, stage, tuple(table(number, at, scores) for at, scores in enumerate(games, start=1))
        )
        for number, (games, stage) in enumerate(zip(rounds, stages, strict=True), start=1)
    ]
    return Tournament("Cup", 4, 1, False, tuple(map(Participant, names)), tuple(seated), 1)


def test_a_shared_win_is_a_win_and_ranks_below_a_sole_one():
    table = standings(played([{"Ann": 7, "Bob": 7, "Cleo": 1}, {"Dan": 7, "Eve": 0}]))
    assert [(row.rank, row.player, row.wins, row.shared_wins) for row in table[:3]] == [
        (1, "Dan", 1, 0),
        (2, "Ann", 1, 1),
        (2, "Bob", 1, 1),
    ]
    assert table[3].rank == 4
    assert explain(table[1]) == ["Behind Dan on wins alone (0 to 1).", "Shares this place with Bob."]


def test_each_tie_break_decides_in_its_turn():
    first = [{"Ann": 7, "Bob": 5, "Cleo": 1}, {"Dan": 8, "Eve": 2, "Fay": 2}]
    reasons = {row.player: row.below for row in standings(played(first))}
    assert (reasons["Dan"].rival, reasons["Dan"].criterion) == ("Ann", "tokens")
    assert reasons["Ann"].criterion == "wins"
    assert (reasons["Bob"].criterion, reasons["Bob"].own, reasons["Bob"].theirs) == (
        "rivals_beaten",
        0.5,
        0.25,
    )


def test_stronger_rivals_count_before_tokens():
    tournament = played(
        [{"Ann": 7, "Bob": 0}, {"Cleo": 7, "Dan": 6}],
        [{"Ann": 7, "Cleo": 6}, {"Bob": 7, "Dan": 0}],
        [{"Dan": 7, "Eve": 0}],
        [{"Bob": 0, "Ann": 7}],
    )
    above = {row.player: row.above for row in standings(tournament)}
    assert (above["Dan"].criterion, above["Cleo"].rival, above["Cleo"].criterion) == (
        "rivals_strength",
        "Bob",
        "rivals_strength",
    )


def test_the_final_outranks_the_swiss_rounds_and_its_winners_share_first_place():
    swiss = [{"Ann": 7, "Bob": 5, "Cleo": 3, "Dan": 1}]
    table = standings(played(swiss, [{"Ann": 2, "Bob": 7, "Cleo": 7}], last_stage="final"))
    assert [(row.rank, row.player) for row in table] == [(1, "Bob"), (1, "Cleo"), (3, "Ann"), (4, "Dan")]
    assert (table[2].above.criterion, table[2].below.criterion) == ("place", "stage")


def test_ratings_do_not_depend_on_list_order():
    first = [{"Ann": 7, "Bob": 2}, {"Cleo": 7, "Dan": 7}]
    tied = {"Ann": 7, "Bob": 7, "Cleo": 3, "Dan": 3}
    rated = [ratings(played(first, [dict(order)])) for order in permutations(tied.items())]
    assert all(one == rated[0] for one in rated)
    assert rated[0]["Cleo"] == rated[0]["Dan"]
    assert rated[0]["Ann"].mu > rated[0]["Bob"].mu


def test_reactions_and_penalties_come_from_the_record(one_table):
    false_moose = [
        {"type": "card", "at": 65.0, "objects": ["t40"]},
        {"type": "press", "at": 66.0, "player": "Ann", "hand": "left", "token": "moose"},
        {"type": "close", "at": 67.0},
    ]
    lines = won_by("Ann", FOUR).splitlines(keepends=True)
    three_cards = b"".join(lines[:10])
    enter(
        one_table,
        three_cards + b"".join(won_by("Ann", FOUR, *false_moose).splitlines(True)[-3:]),
        stopped=True,
    )
    seen = rows(one_table)["Ann"].statistics
    assert (seen.best_reaction_s, seen.median_reaction_s, seen.accuracy) == (1.1, 1.2, 0.75)
    assert (seen.recorded_games, seen.penalty_tokens, seen.false_moose) == (1, 2, 1)
    assert rows(one_table)["Bob"].statistics.median_reaction_s is None


@pytest.mark.parametrize("semicolons", [False, True])
def test_the_csv_keeps_cyrillic_and_holds_no_formula_however_it_is_split(semicolons):
    scores = {"Їжак": 7, "=1+1": 6, "+380": 5, "-x": 4, "@SUM(A1)": 3, "a;=2+2": 2, "b,=3+3": 1}
    data = standings_csv(standings(played([scores])), semicolons)
    assert data.startswith(b"\xef\xbb\xbf")
    text = data.decode("utf-8-sig")
    table = list(csv.DictReader(io.StringIO(text), delimiter=";" if semicolons else ","))
    assert [row["player"] for row in table[:2]] == ["Їжак", "'=1+1"]
    assert table[1]["swiss_rivals_beaten"] == ("0,833" if semicolons else "0.833")
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_a_knockout_table_says_why_a_player_who_did_as_well_stays_behind(tmp_path):
    store = start(tmp_path, numbered(8))
    for seated in seat(store):
        type_in(store, dict.fromkeys(seated, 7))
    assert do(store, rounds.cut, 8) == ["cut", "seated"]
    first, second = tables(store)
    type_in(store, first_wins(first))
    type_in(store, dict(zip(second, (7, 4, 4, 0), strict=True)))
    do(store, players.drop, first[0])
    assert do(store, rounds.seat) == ["seated", "passed_over", "drawn_by_lot"]
    away, lots = (event.details for event in store.history()[-2:])
    assert away["names"] == first[0] and {lots["lucky"], lots["unlucky"]} == set(second[1:3])
    assert lots["lucky"] in tables(store)[0]
