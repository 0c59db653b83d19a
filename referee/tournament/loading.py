"""From the file's rows to a `Tournament`, and an outcome to and from its stored JSON."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from referee.house_rules import Handicap
from referee.tournament.state import (
    Entry,
    GameResult,
    Participant,
    RoundClock,
    TableCamera,
    Tournament,
    TournamentRound,
    TournamentTable,
    Variant,
)

Place = tuple[int, int]  # round, table


def load(db: sqlite3.Connection) -> Tournament:
    query = "SELECT title, table_size, seed, finished, variant, auto_accept, round_minutes FROM tournament"
    title, table_size, seed, finished, variant, auto_accept, round_minutes = db.execute(query).fetchone()
    cameras = db.execute("SELECT id, name, table_number FROM cameras ORDER BY rowid").fetchall()
    handicaps = db.execute("SELECT player, head_start_s, is_child FROM handicaps ORDER BY player").fetchall()
    return Tournament(
        title=title,
        table_size=table_size,
        seed=int(seed),
        finished=bool(finished),
        players=_players(db),
        rounds=_rounds(db),
        revision=db.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()[0],
        variant=Variant(**json.loads(variant)) if variant else None,
        auto_accept=bool(auto_accept),
        round_minutes=round_minutes,
        cameras=tuple(TableCamera(*row) for row in cameras),
        handicaps={name: Handicap(start_s, bool(is_child)) for name, start_s, is_child in handicaps},
    )


def outcome_to_json(outcome: GameResult) -> str:
    return msgspec.json.encode(outcome).decode()


def outcome_from_json(text: str) -> GameResult:
    outcome = msgspec.json.decode(text, type=GameResult)
    # Version 1 stored no cast, but its conduct is in the record's order.
    return replace(outcome, cast=outcome.cast or tuple(outcome.conduct))


def _players(db: sqlite3.Connection) -> tuple[Participant, ...]:
    misses = defaultdict(set)
    for name, number in db.execute("SELECT player, round FROM absences"):
        misses[name].add(number)
    rows = db.execute("SELECT name, dropped, checked_in FROM players ORDER BY rowid")
    return tuple(
        Participant(name, bool(dropped), frozenset(misses[name]), bool(here)) for name, dropped, here in rows
    )


def _rounds(db: sqlite3.Connection) -> tuple[TournamentRound, ...]:
    counted, set_aside = _entries(db, "counts"), _entries(db, "set_aside")
    called = set(db.execute("SELECT round, table_number FROM time_calls"))
    clocks = {
        row[0]: RoundClock(*row[1:]) for row in db.execute("SELECT round, ends_at_s, left_s FROM clocks")
    }
    tables = defaultdict(list)
    for place, players in _seats(db).items():
        entry = next(iter(counted[place]), None)
        tables[place[0]].append(
            TournamentTable(*place, tuple(players), entry, tuple(set_aside[place]), place in called)
        )
    rows = db.execute("SELECT number, stage, secret FROM rounds ORDER BY number")
    return tuple(
        TournamentRound(n, stage, tuple(tables[n]), secret, clocks.get(n)) for n, stage, secret in rows
    )


def _seats(db: sqlite3.Connection) -> dict[Place, list[str]]:
    seats = defaultdict(list)
    query = "SELECT round, table_number, player FROM seats ORDER BY round, table_number, seat"
    for number, table, name in db.execute(query):
        seats[number, table].append(name)
    return seats


def _entries(db: sqlite3.Connection, status: str) -> dict[Place, list[Entry]]:
    entries = defaultdict(list)
    for place, entry in entries_where(db, "status = ?", status):
        entries[place].append(entry)
    return entries


def entries_where(db: sqlite3.Connection, condition: str, value: object) -> Iterator[tuple[Place, Entry]]:
    query = f"""
        SELECT id, round, table_number, source, outcome, record IS NOT NULL,
            (SELECT coalesce(max(rowid), 0) FROM evidence WHERE entry = id)
        FROM entries WHERE {condition} ORDER BY id
    """
    for id_, number, table, source, outcome, has_record, evidence in db.execute(query, (value,)).fetchall():
        yield (number, table), Entry(id_, outcome_from_json(outcome), source, bool(has_record), evidence)
