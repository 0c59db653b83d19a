"""What a game's folder knows of its video: each round's clip, and where the recording was."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from referee.folder import evidence_folder
from referee.record.files import OfGame, read_if_sound, write_whole

CLIPS_FORMAT = 1
LARGEST_INDEX_BYTES = 2_000_000
SOURCES_FILE = "recording.json"

Side = Annotated[int, Meta(ge=1, le=8192)]


class ClipIndex(OfGame, frozen=True):
    size_px: tuple[Side, Side]  # of the picture that the record's places are in; the clip may be smaller
    frames_s: Annotated[tuple[float, ...], Meta(min_length=1)]  # on the record's clock


class SourceFile(Struct, frozen=True):
    path: bytes  # as the system has it, since a file's name need not be valid text
    size_bytes: int
    starts_at_s: float


class Sources(OfGame, frozen=True):
    files: tuple[SourceFile, ...]


Kind = TypeVar("Kind", bound=OfGame)


@dataclass(frozen=True)
class Clips:
    """A file that is missing, broken or of another game counts as absent."""

    record_path: Path
    game_id: str | None

    def video(self, number: int) -> Path:
        return evidence_folder(self.record_path) / f"round-{number:03}.mp4"

    def index(self, number: int) -> ClipIndex | None:
        return self._read(f"round-{number:03}.json", ClipIndex) if self.video(number).is_file() else None

    def save_index(self, number: int, size_px: tuple[int, int], frames_s: tuple[float, ...]) -> None:
        self._write(f"round-{number:03}.json", ClipIndex(CLIPS_FORMAT, self.game_id, size_px, frames_s))

    def originals(self) -> list[tuple[Path, float]]:
        """The recording's files with their starts, if all of them are still where they were."""
        sources, found = self._read(SOURCES_FILE, Sources), []
        for file in sources.files if sources else ():
            with suppress(OSError, ValueError):
                if (path := Path(os.fsdecode(file.path))).stat().st_size == file.size_bytes:
                    found.append((path, file.starts_at_s))
        return found if sources and len(found) == len(sources.files) else []

    def save_originals(self, files: list[tuple[Path, float]]) -> None:
        listed = (SourceFile(os.fsencode(path.absolute()), path.stat().st_size, at_s) for path, at_s in files)
        self._write(SOURCES_FILE, Sources(CLIPS_FORMAT, self.game_id, tuple(listed)))

    def _path(self, name: str) -> Path:
        """In a folder of their own, since a tournament is sent each JSON file of the evidence."""
        return evidence_folder(self.record_path) / "video" / name

    def _write(self, name: str, content: OfGame) -> None:
        write_whole(self._path(name), [msgspec.json.encode(content)])

    def _read(self, name: str, kind: type[Kind]) -> Kind | None:
        found = read_if_sound(self._path(name), kind, CLIPS_FORMAT, LARGEST_INDEX_BYTES)
        return found if found and found.game == self.game_id else None
