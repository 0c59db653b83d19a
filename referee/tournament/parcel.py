"""A game as it travels to the tournament and lies in its file: the record, and what its replay shows."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from referee.errors import BadInput, quoted
from referee.folder import RECORD, evidence_folder, record_in
from referee.record.events import Card, Correction, Press, Record
from referee.record.reading import parse_record, read_record
from referee.record.writing import RecordWriter

PARCEL_FORMAT = 1
# A long game at 4K leaves a few tens of megabytes of pictures. Encoded, a parcel is a third larger.
MOST_EVIDENCE_BYTES = 90 * 1024**2
LARGEST_PARCEL_BYTES = 160 * 1024**2
# Names come from other computers and become file names, so only plain ones pass.
EVIDENCE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,80}\.json")


class Parcel(msgspec.Struct, frozen=True):
    record: bytes
    evidence: dict[str, bytes] = {}
    format: int = PARCEL_FORMAT
    round: int | None = None  # tells two games apart when the same players meet again
    stopped: bool = False  # time was called, so most tokens win


def pack(path: Path) -> Parcel:
    """`path` is a record, or a folder that holds one."""
    record_path = record_in(path)
    record = read_record(record_path)
    evidence, room = {}, MOST_EVIDENCE_BYTES if record.game.id else 0
    try:
        for file in sorted(evidence_folder(record_path).glob("*.json")):
            # A replay that lacks some pictures is better than a result that cannot be sent.
            if EVIDENCE_NAME.fullmatch(file.name) and (room := room - file.stat().st_size) >= 0:
                evidence[file.name] = file.read_bytes()
        return Parcel(record_path.read_bytes(), evidence)
    except OSError as error:
        raise BadInput("parcel_unreadable", path=error.filename, cause=error.strerror) from None


def checked(parcel: Parcel) -> Parcel:
    if parcel.format > PARCEL_FORMAT:
        raise BadInput("parcel_newer")
    for name in parcel.evidence:
        if not EVIDENCE_NAME.fullmatch(name):
            raise BadInput("parcel_stranger", name=quoted(name))
    return parcel


def keep(db: sqlite3.Connection, entry: int, parcel: Parcel) -> None:
    row = (_blob(db, parcel.record), opening_of(parse_record(parcel.record)), entry)
    db.execute("UPDATE entries SET record = ?, opening = ? WHERE id = ?", row)
    keep_evidence(db, entry, parcel)


def keep_evidence(db: sqlite3.Connection, entry: int, parcel: Parcel) -> bool:
    """Returns whether any of it is new."""
    known = set(db.execute("SELECT entry, name, content FROM evidence WHERE entry = ?", (entry,)))
    rows = [(entry, name, _blob(db, content)) for name, content in parcel.evidence.items()]
    new = [row for row in rows if row not in known]
    db.executemany("INSERT OR REPLACE INTO evidence VALUES (?, ?, ?)", new)
    return bool(new)


def inherit(db: sqlite3.Connection, entry: int, earlier: int) -> None:
    """A correction keeps the replay of the entry that it corrects."""
    theirs = "SELECT record, opening FROM entries WHERE id = ?"
    db.execute(f"UPDATE entries SET (record, opening) = ({theirs}) WHERE id = ?", (earlier, entry))
    db.execute("INSERT INTO evidence SELECT ?, name, content FROM evidence WHERE entry = ?", (entry, earlier))


def stored_record(db: sqlite3.Connection, entry: int) -> bytes | None:
    query = "SELECT content FROM entries JOIN blobs ON record = sha256 WHERE id = ?"
    row = db.execute(query, (entry,)).fetchone()
    return bytes(row[0]) if row else None


def stored_evidence(db: sqlite3.Connection, entry: int) -> Iterator[tuple[str, bytes]]:
    query = "SELECT name, blobs.content FROM evidence JOIN blobs ON evidence.content = sha256 WHERE entry = ?"
    return db.execute(query, (entry,))


def records_at(db: sqlite3.Connection, round_number: int, table: int) -> list[Record]:
    """Every record ever entered for a table, whether it still counts or not."""
    query = "SELECT content FROM entries JOIN blobs ON record = sha256 WHERE round = ? AND table_number = ?"
    return [parse_record(content) for (content,) in db.execute(query, (round_number, table))]


def opening_of(record: Record) -> str:
    """A fingerprint of a game: the times of its first card and press. Renaming does not change it."""
    firsts = (next((e.at_s for e in record.events if isinstance(e, kind)), None) for kind in (Card, Press))
    return " ".join(map(str, firsts))


def records_that_open_like(db: sqlite3.Connection, record: Record) -> dict[int, Record]:
    """The records with the same fingerprint that count or are set aside, by entry."""
    query = """
        SELECT id, content FROM entries JOIN blobs ON record = sha256
        WHERE opening = ? AND status != 'replaced'
    """
    return {entry: parse_record(content) for entry, content in db.execute(query, (opening_of(record),))}


def corrected(parcel: Parcel, corrections: Sequence[Correction]) -> Parcel:
    """The record byte for byte, and these lines after it."""
    if not corrections:
        return parcel
    with TemporaryDirectory(prefix="moose-record-") as folder:
        path = Path(folder, RECORD)
        path.write_bytes(parcel.record)
        RecordWriter.open(path).append(*corrections)
        return msgspec.structs.replace(parcel, record=path.read_bytes())


def _blob(db: sqlite3.Connection, content: bytes) -> str:
    digest = sha256(content).hexdigest()
    db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, content))
    return digest
