"""Finding the records in a folder, dating them, and reading each only once."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from referee.folder import evidence_folder

RUN_STAMP = re.compile(r"\d{4}-\d\d-\d\d-\d{6}")  # how the home page's folders begin
LONGEST_EVENING = timedelta(days=1)

Read = TypeVar("Read")


def records_under(folder: Path) -> Iterator[Path]:
    """Links are followed only directly in the folder, so none can lead in a circle."""
    for entry in sorted(folder.glob("*")):
        if entry.suffix == ".jsonl":
            yield entry
        for inside, folders, files in os.walk(entry):
            folders[:] = sorted(name for name in folders if not name.endswith(".evidence"))
            yield from (Path(inside, name) for name in sorted(files) if name.endswith(".jsonl"))


def played_at(record: Path) -> datetime:
    """Corrections touch the record, but the table's picture is written once, at the first card.

    Copying may give every file a new date, so the one in a folder's name holds if it is much earlier.
    """
    picture = evidence_folder(record) / "table.json"
    written = datetime.fromtimestamp((picture if picture.exists() else record).stat().st_mtime)
    if stamps := RUN_STAMP.findall(str(record)):
        with suppress(ValueError):
            named = datetime.strptime(stamps[-1], "%Y-%m-%d-%H%M%S")
            return named if written - named > LONGEST_EVENING else written
    return written


def until_changed(read: Callable[[Path], Read]) -> Callable[[Path], Read]:
    """Keeps what `read` makes of each file for as long as that file stays the same."""
    kept: dict[Path, tuple[object, Read]] = {}

    def remembered(path: Path) -> Read:
        facts = path.stat()
        stamp = facts.st_ino, facts.st_size, facts.st_mtime_ns
        if path not in kept or kept[path][0] != stamp:
            kept[path] = stamp, read(path)
        return kept[path][1]

    return remembered
