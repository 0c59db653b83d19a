"""The files of an output folder, and moving an earlier game aside for a new one."""

import math
import os
import re
import shutil
from contextlib import AbstractContextManager, suppress
from itertools import count
from pathlib import Path

from referee.errors import BadInput, cannot_save
from referee.record.locking import locked

RECORD = "game.jsonl"
PAGE = "replay.html"
SET = "tokens.mooseset"
TRACE, TRACE_VIDEO = "trace.jsonl.gz", "trace.mp4"
SHARED = "moose-shared"  # videos, pictures and reports that were made from the page
EARLIER = "earlier"
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png")
LATER_GAME = r"game-\d+"
CLAIM_WAIT_S = 0.2  # `is_claimed` holds the lock for a moment too


class InUse(BadInput):
    """A running live game or `moose judge` holds the folder."""


def evidence_folder(record_path: Path) -> Path:
    return record_path.with_suffix(".evidence")


def record_in(path: Path) -> Path:
    """The record that a path means: the path itself, or the record in that folder."""
    return path / RECORD if (path / RECORD).is_file() else path


def set_in(path: Path) -> Path:
    """The saved set that a path means: the path itself, or the set of that game's folder or record."""
    folder = path.parent if path.name == RECORD else path
    return folder / SET if os.path.isdir(folder) else path  # noqa: PTH112  (Path's raises for a long name)


def game_folder(out: Path, number: int) -> Path:
    """Where a recording's games go, counted from 1."""
    return out if number == 1 else out / f"game-{number}"


def records_in(out: Path) -> list[Path]:
    """The records of one run's games, in the order played."""
    paths = [out / RECORD]
    while (later := game_folder(out, len(paths) + 1) / RECORD).exists():
        paths.append(later)
    return paths


def size_mb(folder: Path, *others: Path) -> int:
    """Of a game's folder with its pictures and clips, and of any other files. Other games are not counted."""
    size_bytes = 0
    for path in (*folder.glob("*.*"), *evidence_folder(folder / RECORD).glob("*"), *others):
        with suppress(OSError):  # a draft has just taken its final name
            size_bytes += path.stat().st_size
    return math.ceil(size_bytes / 1e6)


def check_writable(out: Path) -> None:
    """Refuses a folder that could not be written, without making it."""
    try:
        nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    except OSError as error:
        raise cannot_save(out, error) from None
    if not nearest.is_dir():
        raise BadInput("out_is_file", out=out, nearest=nearest)
    if not os.access(nearest, os.W_OK):
        raise BadInput("out_read_only", nearest=nearest)


def claimed(out: Path) -> AbstractContextManager[object]:
    """Locks the folder, since a second referee would move aside the game that is being judged."""
    return locked(out, CLAIM_WAIT_S, InUse("out_in_use", out=out))


def is_claimed(folder: Path) -> bool:
    """Whether a running live game or `moose judge` holds this game's folder, or the `--out` that it is in."""
    try:
        with claimed(folder):
            is_inside = re.fullmatch(LATER_GAME, folder.name) or EARLIER in (folder.name, folder.parent.name)
            return bool(is_inside) and is_claimed(folder.parent)
    except InUse:
        return True


def set_aside(out: Path) -> Path | None:
    """Moves an earlier run's files into a new folder under `earlier`, which it returns.

    If one of them cannot be moved, all stay where they were.
    """
    own = [
        evidence_folder(out / RECORD),
        *(out / name for name in (SET, PAGE, TRACE, TRACE_VIDEO)),
        out / SHARED,
        *(path.parent for path in out.glob(f"game-*/{RECORD}") if is_later_game(path.parent)),
        out / RECORD,
    ]
    found = [path for path in own if path.exists()]
    if not found:
        return None
    shelf = next(path for number in count(1) if not (path := out / EARLIER / str(number)).exists())
    try:
        shelf.mkdir(parents=True)
        for path in found:
            _move_or_copy(path, shelf / path.name)
    except OSError as error:
        with suppress(OSError):
            _move_back(found, shelf)
        raise cannot_save(shelf, error) from None
    for copied in filter(Path.exists, found):
        shutil.rmtree(copied, ignore_errors=True)  # all but the files that are open
    return shelf


def _move_or_copy(path: Path, target: Path) -> None:
    """Windows renames no folder that holds an open file, such as a video that is being exported."""
    try:
        path.rename(target)
    except PermissionError:
        if not path.is_dir():
            raise
        shutil.copytree(path, target)


def _move_back(paths: list[Path], shelf: Path) -> None:
    for path in paths:
        if not path.exists():
            (shelf / path.name).rename(path)
    shutil.rmtree(shelf)  # only copies are left in it


def is_later_game(folder: Path) -> bool:
    return re.fullmatch(r"game-\d+", folder.name) is not None
