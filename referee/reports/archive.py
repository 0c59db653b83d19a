"""The zip of a report. One that is read may come from anybody."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from msgspec import Meta, field

from referee.errors import BadInput, cannot_save, quoted
from referee.folder import RECORD, SET, TRACE
from referee.record.events import Card, Record, Time
from referee.record.files import DAMAGE, Stored, Versioned, decode_versioned, replacing
from referee.record.reading import parse_record

REPORT_FORMAT = 1
MANIFEST, CLIP = "report.json", "clip.mp4"
LARGEST_ZIP_BYTES = 100_000_000
MOST_ENTRIES = 50
LONGEST_NOTE = 2000
# Only these are ever unpacked, and under these names, so no entry can choose where it goes.
LARGEST_BYTES = {MANIFEST: 1_000_000, RECORD: 2_000_000, SET: 16_000_000, CLIP: LARGEST_ZIP_BYTES}
CONTENTS = (CLIP, SET, RECORD, TRACE, MANIFEST)

Side = Annotated[int, Meta(ge=200, le=8192)]


class Manifest(Versioned, frozen=True):
    round: int  # its number in the game
    clip_starts_at_s: Time  # on the record's clock
    size_px: tuple[Side, Side]  # of the picture that the record's places are in
    first_ruling: dict[str, Any] = field(default_factory=dict)
    right_answer: dict[str, Any] | None = None
    reproduced: bool = False  # judging the clip gave the first ruling again
    from_original: bool = False  # or else from the smaller clips of the review
    note: str = ""
    versions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    record: Record
    folder: Path  # holds its clip and its set


def pack(folder: Path, path: Path, contents: Sequence[str] = CONTENTS) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name in contents:
            # The entries have no date: it would tell when the game was played.
            method = zipfile.ZIP_STORED if name in (CLIP, TRACE) else zipfile.ZIP_DEFLATED
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, (folder / name).read_bytes(), method)


@contextmanager
def unpacked(path: Path) -> Iterator[Report]:
    with extracted(path, LARGEST_BYTES) as folder:
        manifest = manifest_in(path, folder / MANIFEST, Manifest, REPORT_FORMAT)
        record = parse_record((folder / RECORD).read_bytes(), f"{RECORD} in {path}")
        game = record.game
        if not any(isinstance(event, Card) for event in record.events) or game.seats.keys() != {
            *game.players
        }:
            raise BadInput("report_lacks_round", path=path)
        yield Report(manifest, record, folder)


@contextmanager
def extracted(path: Path, largest_bytes: Mapping[str, int]) -> Iterator[Path]:
    """A folder with the zip's files of those names."""
    with TemporaryDirectory(prefix="moose-report-") as scratch:
        folder = Path(scratch)
        for name, data in _needed_files(path, largest_bytes).items():
            try:
                (folder / name).write_bytes(data)
            except OSError as error:
                raise cannot_save(folder / name, error) from None
        try:
            yield folder
        except BadInput as error:
            raise error.with_path(folder, path) from None


def _needed_files(path: Path, largest_bytes: Mapping[str, int]) -> dict[str, bytes]:
    try:
        if not path.is_file():
            raise BadInput("report_missing", path=path)
        if path.stat().st_size > LARGEST_ZIP_BYTES:
            raise BadInput("report_too_large", path=path, most=LARGEST_ZIP_BYTES // 10**6)
        with zipfile.ZipFile(path) as archive:
            entries = _entries(path, archive.infolist(), largest_bytes)
            return {name: _read(archive, entry) for name, entry in entries.items()}
    except OSError as error:
        raise BadInput("report_unreadable", path=path, cause=error.strerror or error) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise BadInput("report_cut_off", path=path) from None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Without a length, a false header could make zipfile inflate a gigabyte before it noticed."""
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def _entries(
    path: Path, listed: list[zipfile.ZipInfo], largest_bytes: Mapping[str, int]
) -> dict[str, zipfile.ZipInfo]:
    """By their last names, since a report that was unpacked and zipped again has gained a folder."""
    if len(listed) > MOST_ENTRIES:
        raise BadInput("report_many_files", path=path, most=MOST_ENTRIES)
    found = {}
    for entry in listed:
        place = PurePosixPath(entry.filename.replace("\\", "/"))
        if place.is_absolute() or ".." in place.parts or ":" in entry.filename:
            raise BadInput("report_escapes", path=path, filename=quoted(entry.filename))
        if place.name in largest_bytes and not entry.is_dir():
            found[place.name] = entry
    for name, most_bytes in largest_bytes.items():
        if name not in found:
            raise BadInput("not_a_report", path=path, name=name)
        if found[name].file_size > most_bytes:
            raise BadInput("report_part_too_large", name=name, path=path, most=most_bytes // 10**6)
        if found[name].flag_bits & 1 or found[name].compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise BadInput("report_locked", path=path)
    return found


def manifest_in(path: Path, file: Path, kind: type[Stored], newest_format: int) -> Stored:
    try:
        return decode_versioned(file.read_bytes(), kind, newest_format, path)
    except DAMAGE as error:
        raise BadInput("report_damaged", name=file.name, path=path, cause=quoted(error, 80)) from None
