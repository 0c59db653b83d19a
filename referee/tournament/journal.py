"""The rows that each change took out of the file and put in, so that any change can be taken back."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

Row = tuple[Any, ...]
Snapshot = dict[str, set[Row]]
Difference = Mapping[str, tuple[set[Row], set[Row]]]  # for each table, the rows that went and that came

SETTINGS = ("title", "table_size", "finished", "variant", "auto_accept", "round_minutes")
# Each table after those that it refers to, with its key and its other columns.
TABLES = {
    "players": (("name",), ("dropped", "checked_in")),
    "absences": (("player", "round"), ()),
    "handicaps": (("player",), ("head_start_s", "is_child")),
    "rounds": (("number",), ("stage", "secret")),
    "seats": (("player", "round", "table_number", "seat"), ()),
    "clocks": (("round",), ("ends_at_s", "left_s")),
    "time_calls": (("round", "table_number"), ()),
    "cameras": (("id",), ("name", "table_number")),
}
_BEGIN_WITH_A_NAME = ("players", "absences", "handicaps", "seats")


@dataclass(frozen=True)
class Action:
    id: int
    rows: Difference
    undoes: tuple[int, ...]
    renamed: Mapping[str, str]  # the name that a player had before it, by their present one


class Journal:
    """Notes one change, from the moment that it is made until `close`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._before = db, _snapshot(db)
        self.undoes: list[int] = []

    def close(self, first_event: int, request: str | None) -> None:
        (last_event,) = self._db.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()
        if last_event < first_event:
            return
        before, after = self._before, _snapshot(self._db)
        rows = {t: (before[t] - after[t], after[t] - before[t]) for t in before if before[t] != after[t]}
        action = (first_event, last_event, request, _to_json(rows), json.dumps(self.undoes))
        self._db.execute("INSERT INTO actions VALUES (?, ?, ?, ?, ?)", action)

    def rename(self, old: str, new: str) -> None:
        """As if the player had always had the new name, so that no other change depends on this one."""
        self._before = {table: _renamed(table, rows, old, new) for table, rows in self._before.items()}
        for action in actions(self._db):
            rows = {
                table: (_renamed(table, went, old, new), _renamed(table, came, old, new))
                for table, (went, came) in action.rows.items()
            }
            if rows != action.rows:
                self._db.execute("UPDATE actions SET rows = ? WHERE id = ?", (_to_json(rows), action.id))


def actions(db: sqlite3.Connection, since: int = 0) -> list[Action]:
    query = "SELECT id, rows, undoes FROM actions WHERE id >= ? ORDER BY id"
    renames = _renames(db)
    return [
        Action(id_, _from_json(rows), tuple(json.loads(undoes)), renames[id_])
        for id_, rows, undoes in db.execute(query, (since,))
    ]


def revert(db: sqlite3.Connection, rows: Difference) -> bool:
    """Put back what went. Returns False, having done nothing, if the file is not as that change left it."""
    now = _snapshot(db)
    for table, (went, came) in rows.items():
        width = len(TABLES[table][0]) if table in TABLES else 1
        if came - now[table] or {row[:width] for row in went} & {row[:width] for row in now[table] - came}:
            return False
    for table in reversed(TABLES):
        _take_out(db, table, *rows.get(table, (set(), set())))
    for table in TABLES:
        _put_back(db, table, rows.get(table, (set(), set()))[0])
    went, came = rows.get("entries", (set(), set()))
    db.executemany("UPDATE entries SET status = 'replaced' WHERE id = ?", [row[:1] for row in came])
    db.executemany("UPDATE entries SET status = ? WHERE id = ?", [(row[-1], row[0]) for row in went])
    for column, value in rows.get("tournament", (set(), set()))[0]:
        db.execute(f"UPDATE tournament SET {SETTINGS[SETTINGS.index(column)]} = ?", (value,))
    return True


def _renames(db: sqlite3.Connection) -> dict[int, dict[str, str]]:
    """Each action's `renamed`, traced back through the history, since the rows have only present names."""
    query = """
        SELECT actions.id, details FROM history JOIN actions ON history.id BETWEEN actions.id AND last_event
        WHERE kind = 'renamed' ORDER BY history.id DESC
    """
    found: dict[int, dict[str, str]] = defaultdict(dict)
    present: dict[str, str] = {}
    for action, details in db.execute(query):
        old, new = itemgetter("name", "new")(json.loads(details))
        present[old] = present.pop(new, new)
        found[action][present[old]] = old
    return found


def _snapshot(db: sqlite3.Connection) -> Snapshot:
    found = {
        table: set(db.execute(f"SELECT {', '.join(key + others)} FROM {table}"))
        for table, (key, others) in TABLES.items()
    }
    # An entry is never deleted, and nothing but its status changes.
    entries = db.execute("SELECT id, round, table_number, status FROM entries WHERE status != 'replaced'")
    found["entries"] = set(entries)
    settings = db.execute(f"SELECT {', '.join(SETTINGS)} FROM tournament").fetchone()
    return found | {"tournament": set(zip(SETTINGS, settings, strict=True))}


def _take_out(db: sqlite3.Connection, table: str, went: set[Row], came: set[Row]) -> None:
    key = TABLES[table][0]
    new = {row[: len(key)] for row in came} - {row[: len(key)] for row in went}
    db.executemany(f"DELETE FROM {table} WHERE {' AND '.join(f'{column} = ?' for column in key)}", new)


def _put_back(db: sqlite3.Connection, table: str, went: set[Row]) -> None:
    key, others = TABLES[table]
    insert = f"INSERT INTO {table} ({', '.join(key + others)}) VALUES ({', '.join('?' * len(key + others))})"
    update = ", ".join(f"{column} = excluded.{column}" for column in others)
    query = f"{insert} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {update}" if others else insert
    db.executemany(query, sorted(went, key=lambda row: row[: len(key)]))


def _renamed(table: str, rows: set[Row], old: str, new: str) -> set[Row]:
    if table not in _BEGIN_WITH_A_NAME:
        return rows
    return {(new, *row[1:]) if row[0] == old else row for row in rows}


def _to_json(rows: Difference) -> str:
    return json.dumps({table: [list(went), list(came)] for table, (went, came) in rows.items()})


def _from_json(text: str) -> Difference:
    stored: dict[str, Sequence[list[list[Any]]]] = json.loads(text)
    return {table: (set(map(tuple, went)), set(map(tuple, came))) for table, (went, came) in stored.items()}
