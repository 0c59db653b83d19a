from collections import Counter
from itertools import combinations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import BadInput
from referee.tournament import grouping, players, results, rounds
from referee.tournament.grouping import Entrant, group, table_sizes
from tests.referee.tournament.builders import do, numbered, play_round, rows, seat, start, tables, type_in


def pairs(groups):
    return Counter(pair for members in groups for pair in combinations(sorted(members), 2))


def in_seat_order(store):
    for table in tables(store):
        type_in(store, dict(zip(table, range(7, 0, -1), strict=False)))


@given(st.integers(2, 500), st.integers(2, 12))
def test_tables_hold_everyone_and_are_at_most_one_apart(count, size):
    sizes = table_sizes(count, size)
    assert sum(sizes) == count
    assert max(sizes) - min(sizes) <= 1
    assert min(sizes) >= 2 and max(sizes) <= max(size, 3)


@pytest.mark.parametrize(
    ("count", "size", "played"), [(37, 4, 5), (23, 4, 4), (16, 4, 5), (9, 3, 4), (60, 6, 4)]
)
def test_nobody_meets_twice(tmp_path, count, size, played):
    store, random = start(tmp_path, numbered(count), size), Random(count)
    games = [game for _ in range(played) for game in play_round(store, random)]
    assert set(pairs(games).values()) == {1}


def test_seats_and_small_tables_go_round(tmp_path):
    store, random = start(tmp_path, numbered(37)), Random(2)
    games = [game for _ in range(5) for game in play_round(store, random)]
    small = Counter(name for game in games if len(game) == 3 for name in game)
    assert len(small) == 37 and max(small.values()) == 2
    seats = Counter((name, at) for game in games for at, name in enumerate(game))
    assert max(seats.values()) == 2


def test_winners_meet_winners(tmp_path):
    store = start(tmp_path, numbered(64))
    winners = {table[0] for table in seat(store)}
    in_seat_order(store)
    assert {name for table in seat(store)[:4] for name in table} == winners


def can_avoid_rematches(unseated, sizes, met):
    if not unseated:
        return True
    first, *rest = unseated
    return any(
        can_avoid_rematches([p for p in rest if p not in others], sizes[:at] + sizes[at + 1 :], met)
        for at, size in enumerate(sizes)
        for others in combinations(rest, size - 1)
        if not any(pair in met for pair in combinations((first, *others), 2))
    )


@pytest.mark.parametrize("patience", [0, 50], ids=["full search alone", "with repair"])
def test_a_rematch_happens_only_where_brute_force_finds_no_way_round(monkeypatch, patience):
    monkeypatch.setattr(grouping, "REPAIR_PATIENCE", patience)
    verdicts = Counter()
    for seed in range(60):
        random = Random(seed)
        met = {pair for pair in combinations(range(11), 2) if random.random() < 0.38}
        entrants = [Entrant(-p, 0, {a + b - p: 1 for a, b in met if p in (a, b)}) for p in range(11)]
        is_clean = not met & set(pairs(group(entrants, 4, random)))
        assert is_clean == can_avoid_rematches(list(range(11)), [4, 4, 3], met)
        verdicts[is_clean] += 1
    assert min(verdicts[True], verdicts[False]) > 10


def test_unavoidable_rematches_are_as_few_as_possible_and_announced(tmp_path):
    store = start(tmp_path, numbered(8))
    first = play_round(store)
    assert do(store, rounds.seat) == ["seated", "rematches"]
    assert len(pairs(first) & pairs(tables(store))) == 4


def test_the_seed_alone_fixes_the_seating(tmp_path):
    def two_rounds(folder, names, seed):
        store = start(tmp_path / folder, names, seed=seed)
        return [list(game) for game in play_round(store)], seat(store)

    names = numbered(22)
    assert two_rounds("a", names, 5) == two_rounds("b", names[::-1], 5) != two_rounds("c", names, 6)


def test_an_open_round_is_shown_again(tmp_path):
    store = start(tmp_path, numbered(9))
    assert seat(store) == seat(store)
    assert len(store.read().rounds) == 1


def test_players_join_miss_a_round_and_drop_out(tmp_path):
    store = start(tmp_path, ["Ann", "Bob", "Cleo", "Dan", "Eve"])
    play_round(store)
    do(store, players.join, "Fay")
    do(store, players.skip, "ann")
    do(store, players.drop, "Bob")
    assert {name for game in play_round(store) for name in game} == {"Cleo", "Dan", "Eve", "Fay"}
    assert {name for game in play_round(store) for name in game} == {"Ann", "Cleo", "Dan", "Eve", "Fay"}
    assert (rows(store)["Bob"].games, rows(store)["Bob"].dropped) == (1, True)
    assert do(store, players.join, "BOB") == ["returned"]
    assert "Bob" in [name for table in seat(store) for name in table]


def test_a_latecomer_takes_the_smallest_table_and_a_no_show_leaves_theirs(tmp_path):
    store = start(tmp_path, numbered(7))
    small = min(seat(store), key=len)
    do(store, players.join, "Fay", now=True)
    assert [*small, "Fay"] in tables(store)
    assert do(store, players.drop, "Fay") == ["dropped", "still_seated"]
    do(store, players.drop, "Fay", now=True)
    assert small in tables(store)


def test_nobody_is_left_alone_at_a_table(tmp_path):
    store = start(tmp_path, numbered(4), table_size=2)
    (leaver, partner), others = seat(store)
    do(store, players.skip, leaver, 1)
    assert tables(store) == [[*others, partner]]
    assert results.find_table(store.read(), 2).players == (*others, partner)


def test_a_swap_exchanges_two_seats_until_a_table_has_played(tmp_path):
    store = start(tmp_path, numbered(8))
    first, second = seat(store)
    do(store, rounds.swap, first[0], second[2])
    first[0], second[2] = second[2], first[0]
    do(store, rounds.swap, first[0], first[1])
    first[:2] = first[1::-1]
    assert tables(store) == [first, second]
    type_in(store, dict.fromkeys(first, 7))
    with pytest.raises(BadInput, match="yet to play"):
        do(store, rounds.swap, first[0], second[0])


def test_a_name_can_be_mended_before_and_after_it_has_a_result(one_table):
    do(one_table, players.rename, "ann", "Anna")
    type_in(one_table, {"Anna": 7, "Bob": 0, "Cleo": 0, "Dan": 0})
    do(one_table, players.rename, "Anna", "Hanna")
    assert {name: row.wins for name, row in rows(one_table).items()} == {
        "Hanna": 1,
        "Bob": 0,
        "Cleo": 0,
        "Dan": 0,
    }


def test_the_cut_leads_through_knockout_tables_to_a_final(tmp_path):
    store = start(tmp_path, numbered(30))
    for seed in range(3):
        play_round(store, Random(seed))
    rank = {name: row.rank for name, row in rows(store).items()}
    do(store, rounds.cut, 16)
    assert sorted(rank[name] for name in tables(store)[0]) == [1, 8, 9, 16]
    for stage, count in [("knockout", 2), ("final", 1)]:
        best_two = {name for table in tables(store) for name in table[:2]}
        in_seat_order(store)
        assert {name for table in seat(store) for name in table} == best_two
        assert (store.read().current.stage, len(tables(store))) == (stage, count)
    in_seat_order(store)
    assert list(rows(store))[:4] == tables(store)[0]
    assert store.read().is_over
    with pytest.raises(BadInput, match="is over"):
        seat(store)


def test_a_knockout_tie_goes_to_the_better_swiss_standing(tmp_path):
    store = start(tmp_path, numbered(16))
    for seed in range(3):
        play_round(store, Random(seed))
    ranked = list(rows(store))
    do(store, rounds.cut, 8)
    for table in tables(store):
        type_in(store, dict.fromkeys(table, 7))
    do(store, players.drop, ranked[0])
    assert set(seat(store)[0]) == set(ranked[1:5])


def test_a_cut_waits_for_the_results_and_can_be_taken_back(one_table):
    with pytest.raises(BadInput, match="still waits"):
        do(one_table, rounds.cut, 2)
    in_seat_order(one_table)
    do(one_table, rounds.cut, 2)
    assert one_table.read().is_cut
    do(one_table, rounds.unseat)
    assert not one_table.read().is_cut
