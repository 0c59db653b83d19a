"""Locks between processes. They are SQLite's, which work on every system and end with their process."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import gettempdir


@contextmanager
def locked(path: Path, wait_s: float, if_busy: Exception) -> Iterator[None]:
    """Holds the lock on a file or folder, which need not exist. Nothing is written beside it."""
    name = f"moose-{sha256(os.fsencode(path.resolve())).hexdigest()[:16]}.lock"
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(sqlite3.connect(Path(gettempdir(), name), timeout=wait_s)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            # Any other trouble with the lock is no reason to refuse a game.
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise if_busy from None
        yield
