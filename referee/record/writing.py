"""Appending to a record, so that whatever was written is on disk and the file always opens."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.errors import BadInput, CannotSave, cannot_save
from referee.record.events import Event, Game, NoticeLine, Record
from referee.record.files import sync_folder, write_at, write_whole
from referee.record.lines import encode
from referee.record.locking import locked
from referee.record.reading import encoding_of, extended, parse_record, read_bytes, split_cut_off

LONGEST_KEPT_FRAGMENT = 2000
# Another writer needs the file for milliseconds, or a few seconds on a slow memory card.
LOCK_TIMEOUT_S = 20.0


class RecordWriter:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._refused: object = None  # the stamp of the file when `refresh` last failed to read it
        with self._alone():
            self._load()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        busy = CannotSave("record_locked", path=self.path)
        with self._lock, locked(self.path, LOCK_TIMEOUT_S, busy):
            yield

    def _load(self, game: Game | None = None) -> None:
        stamp, data = _stamp(self.path), read_bytes(self.path)
        record = parse_record(data, str(self.path))
        if game is not None and record.game.id != game.id:
            raise CannotSave("record_replaced", path=self.path)
        self.record = record
        whole, fragment = split_cut_off(data)
        self._encoding = encoding_of(data)
        self._stamp, self._whole_bytes = stamp, len(whole)
        self._opening = "" if whole.endswith("\n".encode(self._encoding)) else "\n"
        self._mending: tuple[NoticeLine, ...] = (self._notice_of(fragment),) if fragment else ()

    @classmethod
    def open(cls, path: Path) -> "RecordWriter":
        return cls(path)

    @classmethod
    def create(cls, path: Path, game: Game) -> "RecordWriter":
        if path.exists():
            raise BadInput("record_exists", path=path)
        line = encode(game)
        parse_record(line, "The new record")
        write_whole(path, [line])
        sync_folder(path.parent)
        return cls(path)

    def append(self, *events: Event) -> None:
        """Writes all of the events or none."""
        with self._alone():
            self._follow_the_file()
            added = (*self._mending, *events)
            record = extended(self.record, *added)
            text = self._opening + b"".join(map(encode, added)).decode()
            data = text.encode(self._encoding)
            write_at(self.path, self._whole_bytes, data)
            self._stamp, self._whole_bytes = _stamp(self.path), self._whole_bytes + len(data)
            self._opening, self._mending = "", ()
            self.record = record

    def refresh(self, any_game: bool = False) -> None:
        """Reads what others have written. If the file is gone or broken, the last good record stays."""
        if (stamp := _stamp(self.path)) in (self._stamp, self._refused):
            return
        self._refused = stamp
        with suppress(BadInput), self._alone():
            self._load(None if any_game else self.record.game)
            self._refused = None

    def _notice_of(self, fragment: bytes) -> NoticeLine:
        """A notice that replaces a half-written line and quotes it, so that the file is valid again."""
        kept = fragment.rstrip(b"\0")[:LONGEST_KEPT_FRAGMENT].decode(errors="replace")
        return NoticeLine(last_time_s(self.record), "cut_off", f"A half-written line was left out: {kept}")

    def _follow_the_file(self) -> None:
        """Reads the file again if an editor or another command has changed it."""
        try:
            self.path.stat()
        except OSError as error:
            raise cannot_save(self.path, error) from None
        if _stamp(self.path) != self._stamp:
            self._load(self.record.game)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def last_time_s(record: Record) -> float:
    return max((getattr(event, "at_s", None) or 0.0 for event in record.events), default=0.0)
