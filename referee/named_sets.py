"""The sets whose tokens people have named, kept in their data folder so that later games know the names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from referee.record.events import Name
from referee.record.files import write_whole
from referee.user import data_folder

NAMES_FORMAT = 1
MOST_SETS_KEPT = 8  # each is compared with the table as a game begins


class _Names(Struct, frozen=True):
    format: int
    names: dict[Name, Name]  # by the token's id in the set beside this file


def remember(set_path: Path, names: Mapping[str, str]) -> None:
    """Naming the same set again replaces what was kept of it."""
    try:
        data = set_path.read_bytes()
    except OSError:
        return  # a record that was written by hand has no set
    kept = data_folder() / "sets" / f"{sha256(data).hexdigest()[:16]}.mooseset"
    write_whole(kept, [data])
    write_whole(kept.with_suffix(".json"), [msgspec.json.encode(_Names(NAMES_FORMAT, dict(names)))])
    for old in _newest_first()[MOST_SETS_KEPT:]:
        with suppress(OSError):
            old.unlink()
            old.with_suffix(".mooseset").unlink()


def remembered() -> Iterator[tuple[Path, dict[str, str]]]:
    """Each set's file with its names, the newest first. One that cannot be read is passed over."""
    for path in _newest_first():
        with suppress(OSError, msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            if (found := msgspec.json.decode(path.read_bytes(), type=_Names)).format == NAMES_FORMAT:
                yield path.with_suffix(".mooseset"), found.names


def _newest_first() -> list[Path]:
    try:
        paths = (path for path in (data_folder() / "sets").glob("*.json") if path.name[0] != ".")
        return sorted(paths, key=lambda path: -path.stat().st_mtime_ns)
    except OSError:
        return []
