"""From the file's rows to a `Tournament`, and an outcome to and from its stored JSON."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import asdict

from referee.tournament.state import Conduct, Entry, OpenCall, Outcome, Player, Round, Table, Tournament

Place = tuple[int, int]  # round, table


def load(db: sqlite3.Connection) -> Tournament:
    settings = db.execute("SELECT title, table_size, seed, finished FROM tournament").fetchone()
    title, table_size, seed, finished = settings
    revision = db.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()[0]
    return Tournament(title, table_size, int(seed), bool(finished), _players(db), _rounds(db), revision)


def outcome_to_json(outcome: Outcome) -> str:
    return json.dumps(asdict(outcome), ensure_ascii=False)


def _outcome(text: str) -> Outcome:
    stored = json.loads(text)
    calls = tuple(OpenCall(call["round"], call["token"], tuple(call["players"])) for call in stored["calls"])
    conduct = {
        name: Conduct(**{**figures, "reactions_s": tuple(figures["reactions_s"])})
        for name, figures in stored["conduct"].items()
    }
    return Outcome(stored["scores"], calls, stored["held"], conduct, stored["typed"])


def _players(db: sqlite3.Connection) -> tuple[Player, ...]:
    misses = defaultdict(set)
    for name, number in db.execute("SELECT player, round FROM absences"):
        misses[name].add(number)
    rows = db.execute("SELECT name, dropped FROM players ORDER BY rowid")
    return tuple(Player(name, bool(dropped), frozenset(misses[name])) for name, dropped in rows)


def _rounds(db: sqlite3.Connection) -> tuple[Round, ...]:
    counted, set_aside = _entries(db, "counts"), _entries(db, "set_aside")
    tables = defaultdict(list)
    for place, players in _seats(db).items():
        entry = next(iter(counted[place]), None)
        tables[place[0]].append(Table(*place, tuple(players), entry, tuple(set_aside[place])))
    rows = db.execute("SELECT number, stage FROM rounds ORDER BY number")
    return tuple(Round(number, stage, tuple(tables[number])) for number, stage in rows)


def _seats(db: sqlite3.Connection) -> dict[Place, list[str]]:
    seats = defaultdict(list)
    query = "SELECT round, table_number, player FROM seats ORDER BY round, table_number, seat"
    for number, table, name in db.execute(query):
        seats[number, table].append(name)
    return seats


def _entries(db: sqlite3.Connection, status: str) -> dict[Place, list[Entry]]:
    entries = defaultdict(list)
    query = (
        "SELECT id, round, table_number, source, outcome, record FROM entries WHERE status = ? ORDER BY id"
    )
    for id_, number, table, source, outcome, record in db.execute(query, (status,)):
        entries[number, table].append(Entry(id_, _outcome(outcome), source, record is not None))
    return entries
