"""Laying out a new file, and bringing an older one up to this program's schema."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from referee.errors import BadInput

SCHEMA_VERSION = 3


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def upgrade(db: sqlite3.Connection) -> None:
    """In one transaction. The version is read under its lock, since another program may be at it too."""
    db.execute("BEGIN IMMEDIATE")
    version = version_of(db)
    if version < 1:
        _run(db, "schema.sql")
    if version < 2:
        _run(db, "schema_2.sql")
        _note_openings(db)
    if version < 3:
        _run(db, "schema_3.sql")
    db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    db.execute("COMMIT")


def _run(db: sqlite3.Connection, name: str) -> None:
    """Not `executescript`, which would commit."""
    statement = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""


def _note_openings(db: sqlite3.Connection) -> None:
    from referee.record.reading import parse_record
    from referee.tournament.parcel import opening_of, stored_record

    for (entry,) in db.execute("SELECT id FROM entries WHERE record IS NOT NULL").fetchall():
        with suppress(BadInput):  # its result still counts
            opening = opening_of(parse_record(stored_record(db, entry) or b""))
            db.execute("UPDATE entries SET opening = ? WHERE id = ?", (opening, entry))
