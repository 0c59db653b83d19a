"""What lies in an output folder, and how an earlier game makes way for a new one."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import gettempdir

from referee.errors import BadInput, cannot_save

RECORD = "game.jsonl"
PAGE = "replay.html"
SET = "tokens.mooseset"
TRACE, TRACE_VIDEO = "trace.jsonl.gz", "trace.mp4"
EARLIER = "earlier"


def evidence_folder(record_path: Path) -> Path:
    return record_path.with_suffix(".evidence")


def record_in(path: Path) -> Path:
    """People name a record, or the folder that holds one."""
    return path / RECORD if (path / RECORD).is_file() else path


def game_folder(out: Path, number: int) -> Path:
    """Where a recording's games go, counted from 1."""
    return out if number == 1 else out / f"game-{number}"


def check_writable(out: Path) -> None:
    """Refuses a folder that could not be written, without making it."""
    try:
        nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    except OSError as error:
        raise cannot_save(out, error) from None
    if not nearest.is_dir():
        raise BadInput(f"Cannot write into {out}: {nearest} is a file. Choose a folder with --out.")
    if not os.access(nearest, os.W_OK):
        raise BadInput(f"Cannot write into {nearest}: it is read-only. Choose another folder with --out.")


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keeps a second live game out of the folder, where it would shelve the one being played.

    The lock is SQLite's, which works on every system and ends with its process however that dies.
    """
    name = f"moose-{sha256(os.fsencode(out.resolve())).hexdigest()[:16]}.lock"
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(sqlite3.connect(Path(gettempdir(), name), timeout=0)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            # Any other trouble with the lock is no reason to refuse a game.
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise BadInput(f"Another live game is using {out}. Give this one its own --out.") from None
        yield


def set_aside(out: Path) -> Path | None:
    """Moves an earlier run's files into a new folder under `earlier`, which it returns."""
    own = [
        evidence_folder(out / RECORD),
        *(out / name for name in (SET, PAGE, TRACE, TRACE_VIDEO)),
        *_later_games(out),
        out / RECORD,
    ]
    found = [path for path in own if path.exists()]
    if not found:
        return None
    shelf = next(path for number in count(1) if not (path := out / EARLIER / str(number)).exists())
    try:
        shelf.mkdir(parents=True)
        for path in found:
            path.rename(shelf / path.name)
    except OSError as error:
        raise cannot_save(shelf, error) from None
    return shelf


def _later_games(out: Path) -> list[Path]:
    return [
        path.parent for path in out.glob(f"game-*/{RECORD}") if re.fullmatch(r"game-\d+", path.parent.name)
    ]
