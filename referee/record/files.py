"""Writes that a crash or a full disk cannot leave half done, and the base of stored JSON files."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, Struct, json

from referee.errors import BadInput, cannot_save


class Versioned(Struct, frozen=True):
    """The base of a stored JSON file. Decoding this alone gives the format of a file from any version."""

    format: int


class OfGame(Versioned, frozen=True):
    """A JSON file beside a record."""

    game: str | None  # the record's id


Stored = TypeVar("Stored", bound=Versioned)
DAMAGE = (DecodeError, RecursionError, UnicodeDecodeError)


def decode_versioned(data: bytes, kind: type[Stored], newest_format: int, path: Path) -> Stored:
    """Raises one of DAMAGE for a broken file."""
    if json.decode(data, type=Versioned).format > newest_format:
        raise BadInput("newer_file", path=path)
    return json.decode(data, type=kind)


def read_if_sound(path: Path, kind: type[Stored], newest_format: int, most_bytes: int) -> Stored | None:
    with suppress(OSError, *DAMAGE):
        if path.stat().st_size <= most_bytes:
            return decode_versioned(path.read_bytes(), kind, newest_format, path)
    return None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise cannot_save(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def write_at(path: Path, offset: int, data: bytes) -> None:
    """Replaces everything from `offset` on with `data`. If that fails, the file ends at `offset`."""
    try:
        with path.open("r+b", buffering=0) as file:
            try:
                file.truncate(offset)
                file.seek(offset)
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(offset)
                raise
    except OSError as error:
        raise cannot_save(path, error) from None


def sync_folder(folder: Path) -> None:
    """Makes a new file's name outlast a power cut. Windows cannot do this, and does not need to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
