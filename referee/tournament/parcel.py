"""A game as it travels to the tournament and lies in its file: the record, and what its replay shows."""

import re
import sqlite3
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from referee.errors import BadInput, quoted
from referee.folder import RECORD, evidence_folder, record_in
from referee.record.events import Record, Ruling
from referee.record.evidence import Evidence
from referee.record.reading import parse_record, read_record
from referee.record.writing import RecordWriter
from referee.replay.page import render_replay

FORMAT = 1
# A long game at 4K leaves a few tens of megabytes of pictures. Encoded, a parcel is a third larger.
MOST_EVIDENCE_BYTES = 90 * 1024**2
LARGEST_PARCEL_BYTES = 160 * 1024**2
# Names come from other computers and become file names, so only plain ones pass.
EVIDENCE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,80}\.json")


class Parcel(msgspec.Struct, frozen=True):
    record: bytes
    evidence: dict[str, bytes] = {}
    format: int = FORMAT
    round: int | None = None  # tells two games apart when the same players meet again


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
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from None


def unpack(data: bytes) -> Parcel:
    try:
        return checked(msgspec.json.decode(data, type=Parcel))
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise BadInput(f"This is not a game as `moose live` sends it: {error}.") from None


def checked(parcel: Parcel) -> Parcel:
    if parcel.format > FORMAT:
        raise BadInput("The game comes from a newer Moose Referee. Upgrade the tournament's computer.")
    for name in parcel.evidence:
        if not EVIDENCE_NAME.fullmatch(name):
            raise BadInput(
                f"{quoted(name)} is no part of a game's evidence. Send the game's folder as it is."
            )
    return parcel


def keep(db: sqlite3.Connection, entry: int, parcel: Parcel) -> None:
    db.execute("UPDATE entries SET record = ? WHERE id = ?", (_blob(db, parcel.record), entry))
    keep_evidence(db, entry, parcel)


def keep_evidence(db: sqlite3.Connection, entry: int, parcel: Parcel) -> None:
    rows = [(entry, name, _blob(db, content)) for name, content in parcel.evidence.items()]
    db.executemany("INSERT OR REPLACE INTO evidence VALUES (?, ?, ?)", rows)


def inherit(db: sqlite3.Connection, entry: int, earlier: int) -> None:
    """A correction keeps the replay of the entry that it corrects."""
    db.execute(
        "UPDATE entries SET record = (SELECT record FROM entries WHERE id = ?) WHERE id = ?", (earlier, entry)
    )
    db.execute("INSERT INTO evidence SELECT ?, name, content FROM evidence WHERE entry = ?", (entry, earlier))


def stored_record(db: sqlite3.Connection, entry: int) -> bytes | None:
    query = "SELECT content FROM entries JOIN blobs ON record = sha256 WHERE id = ?"
    row = db.execute(query, (entry,)).fetchone()
    return bytes(row[0]) if row else None


def stored(db: sqlite3.Connection, entry: int) -> Parcel | None:
    record = stored_record(db, entry)
    query = "SELECT name, blobs.content FROM evidence JOIN blobs ON evidence.content = sha256 WHERE entry = ?"
    return None if record is None else Parcel(record, dict(db.execute(query, (entry,))))


def records_at(db: sqlite3.Connection, round_number: int, table: int) -> list[Record]:
    """Every record ever entered for a table, whether it still counts or not."""
    query = "SELECT content FROM entries JOIN blobs ON record = sha256 WHERE round = ? AND table_number = ?"
    return [parse_record(content) for (content,) in db.execute(query, (round_number, table))]


def replay_html(parcel: Parcel) -> str:
    """Built here from checked data: a page that a table uploaded is never served."""
    record = parse_record(parcel.record)
    with TemporaryDirectory(prefix="moose-evidence-") as folder, suppress(BadInput):
        for name, content in parcel.evidence.items():
            Path(folder, name).write_bytes(content)
        return "".join(render_replay(record, Evidence(Path(folder), record.game.id)))
    return "".join(render_replay(record, Evidence()))  # the pictures are of a newer format


def with_ruling(record: bytes, ruling: Ruling) -> bytes:
    """The record byte for byte, and one more line."""
    with TemporaryDirectory(prefix="moose-record-") as folder:
        path = Path(folder, RECORD)
        path.write_bytes(record)
        RecordWriter.open(path).append(ruling)
        return path.read_bytes()


def _blob(db: sqlite3.Connection, content: bytes) -> str:
    digest = sha256(content).hexdigest()
    db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, content))
    return digest
