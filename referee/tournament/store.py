"""The tournament's one SQLite file: opening it safely, and making each change one transaction."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from referee.errors import BadInput
from referee.tournament.journal import Journal
from referee.tournament.loading import load
from referee.tournament.migrations import SCHEMA_VERSION, upgrade, version_of
from referee.tournament.state import Tournament

APPLICATION_ID = 0x4D4F4F53  # "MOOS": tells our files from other SQLite files
# Writers queue for the file; a hall of tables reporting at once takes a few seconds at worst.
LOCK_WAIT_S = 60
KEY_BYTES = 10  # too many to guess, few enough to type at a table


class BadFile(BadInput):
    """The trouble is with the tournament's file, so the same request may work once that is put right."""


@dataclass(frozen=True)
class Keys:
    organiser: str
    tables: str


@dataclass(frozen=True)
class Event:
    """A line of the history. It is kept as facts so that it can be told in any language."""

    at: datetime
    who: str
    kind: str
    details: Mapping[str, str | int]
    id: int = 0  # once it is read from the history


@dataclass(frozen=True)
class Change:
    """A transaction that holds the write lock, with the tournament as it stood when it began."""

    db: sqlite3.Connection
    before: Tournament
    who: str
    journal: Journal
    request: str | None

    def earlier_answer(self) -> list[Event]:
        """What this request did, if it has been carried out before."""
        found = self.db.execute("SELECT id, last_event FROM actions WHERE request = ?", (self.request,))
        return [event for span in found.fetchall() for event in events_between(self.db, *span)]

    def remark(self, kind: str, **details: str | int) -> Event:
        """Something to tell whoever made the change, which has no place in the history."""
        return Event(datetime.now(UTC).replace(microsecond=0), self.who, kind, details)

    def log(self, kind: str, **details: str | int) -> Event:
        event = self.remark(kind, **details)
        row = (event.at.isoformat(), self.who, kind, json.dumps(details, ensure_ascii=False))
        self.db.execute("INSERT INTO history (at, who, kind, details) VALUES (?, ?, ?, ?)", row)
        return event


@dataclass(frozen=True)
class Store:
    """Each call opens its own connection, so threads and processes may share a file."""

    path: Path

    @classmethod
    def create(
        cls, path: Path, names: Sequence[str], *, title: str, table_size: int, seed: int, who: str
    ) -> "Store":
        """Build the file under another name first, so that a crash leaves no half-made tournament."""
        if path.exists():
            raise BadInput("tournament_exists", path=path)
        draft = cls(path.with_name(f".{path.name}.{secrets.token_hex(4)}"))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft._lay_out(title, table_size, seed)
            with draft.change(who) as change:
                change.db.executemany("INSERT INTO players (name) VALUES (?)", [(name,) for name in names])
                change.log("created", count=len(names), size=table_size, seed=seed)
            _claim(path, draft.path)
        except (OSError, sqlite3.Error) as error:
            raise BadInput("tournament_not_created", path=path, cause=error) from None
        finally:
            if os.path.lexists(draft.path):
                draft.path.unlink()
        return cls(path)

    def _lay_out(self, title: str, table_size: int, seed: int) -> None:
        keys = [secrets.token_hex(KEY_BYTES) for _ in range(2)]
        with closing(sqlite3.connect(self.path, isolation_level=None)) as db:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            upgrade(db)
            columns = "title, table_size, seed, organiser_key, tables_key"
            row = (title, table_size, str(seed), *keys)
            db.execute(f"INSERT INTO tournament ({columns}) VALUES (?, ?, ?, ?, ?)", row)

    @contextmanager
    def change(self, who: str, request: str | None = None) -> Iterator[Change]:
        """Everything done in the block is on disk when it ends, as one action, or nothing is."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            change = Change(db, load(db), who, Journal(db), request)
            yield change
            change.journal.close(change.before.revision + 1, request)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as db:
            yield db

    def read(self) -> Tournament:
        with self.reading() as db:
            return load(db)

    def revision(self) -> int:
        """Rises with every change, whichever program made it."""
        with self.reading() as db:
            return int(db.execute("SELECT max(id) FROM history").fetchone()[0])

    def keys(self) -> Keys:
        with self.reading() as db:
            return Keys(*db.execute("SELECT organiser_key, tables_key FROM tournament").fetchone())

    def history(self) -> list[Event]:
        with self.reading() as db:
            return events_between(db, 0, None)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        if not self.path.is_file():
            raise BadFile("tournament_missing", path=self.path)
        try:
            with closing(self._connect(to_read=begin == "BEGIN")) as db:
                # The default rollback journal, not WAL: at rest the tournament is one file to copy.
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA;")
                db.execute(begin)
                yield db
                db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise BadFile("tournament_unusable", path=self.path, cause=error) from None
        except sqlite3.IntegrityError:
            raise  # a fault of this program, not of the file
        except sqlite3.DatabaseError:
            raise self._foreign() from None

    def _connect(self, to_read: bool) -> sqlite3.Connection:
        """An older file is upgraded. If it is write-protected, a copy in memory is, to be read."""
        with ExitStack() as unless_returned:
            db = sqlite3.connect(self.path, timeout=LOCK_WAIT_S, isolation_level=None)
            unless_returned.callback(db.close)
            self._check_marks(db)
            try:
                if version_of(db) < SCHEMA_VERSION:
                    upgrade(db)
            except sqlite3.OperationalError as error:
                if not (
                    to_read and error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN"))
                ):
                    raise
                db.rollback()
                db.backup(copy := sqlite3.connect(":memory:", isolation_level=None))
                upgrade(copy)
                return copy
            unless_returned.pop_all()
            return db

    def _check_marks(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise self._foreign()
        version = version_of(db)
        if version > SCHEMA_VERSION:
            raise BadFile("tournament_newer", path=self.path, version=version, most=SCHEMA_VERSION)

    def _foreign(self) -> BadFile:
        return BadFile("tournament_damaged", path=self.path)


def events_between(db: sqlite3.Connection, first: int, last: int | None) -> list[Event]:
    query = (
        "SELECT id, at, who, kind, details FROM history WHERE id BETWEEN ? AND coalesce(?, id) ORDER BY id"
    )
    return [
        Event(datetime.fromisoformat(at), who, kind, json.loads(facts), id_)
        for id_, at, who, kind, facts in db.execute(query, (first, last))
    ]


def _claim(path: Path, draft: Path) -> None:
    # Creating the name exclusively first stops two organisers from overwriting each other.
    path.touch(exist_ok=False)
    draft.replace(path)
