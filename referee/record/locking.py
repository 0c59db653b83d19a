"""Locks between processes. Each ends with its process."""

import os
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock, Timeout

from referee.errors import CannotSave


def locked(path: Path, wait_s: float, if_busy: Exception) -> AbstractContextManager[object]:
    """Takes the lock on a file or folder, which need not exist. Nothing is written beside it."""
    name = f"moose-{sha256(os.fsencode(path.resolve())).hexdigest()[:16]}.lock"
    try:
        return FileLock(Path(gettempdir(), name), thread_local=False).acquire(wait_s)
    except Timeout:
        raise if_busy from None
    except OSError as error:
        raise CannotSave("cannot_lock", path=path, cause=error) from None
