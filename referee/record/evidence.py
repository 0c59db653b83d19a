"""The pictures, curves and sound behind a record, in a folder beside it. No ruling depends on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from referee.record.events import Hand
from referee.record.files import OfGame, read_if_sound, write_whole

EVIDENCE_FORMAT = 1
# A round with twelve photo finishes comes to a few megabytes.
LARGEST_EVIDENCE_BYTES = 64_000_000
JUST_AFTER_S = 0.15  # two frames of the slowest camera
ROUNDING_S = 0.001  # another line may give the same frame's time with fewer digits


class FrameCrop(Struct, frozen=True):
    """A JPEG of the part `box` (left, top, right, bottom) of one frame. It may be scaled down."""

    at_s: float
    box: tuple[int, int, int, int]
    jpeg: bytes


class Approach(Struct, frozen=True):
    player: str
    hand: Hand
    token: str
    points: tuple[tuple[float, float], ...]  # time, and token widths left to go


class Finish(Struct, frozen=True):
    token: str
    frames: tuple[FrameCrop, ...] = ()
    sound_from_s: float = 0.0
    sound_step_s: float = 0.0
    sound_peaks: tuple[float, ...] = ()

    def shows(self, moments_s: Sequence[float]) -> bool:
        """Whether it has a frame at or just after each of these moments."""
        return all(
            any(-ROUNDING_S <= f.at_s - at_s <= JUST_AFTER_S for f in self.frames) for at_s in moments_s
        )


class TableEvidence(OfGame, frozen=True):
    size_px: tuple[int, int]
    token_px: float
    token_jpegs: dict[str, bytes]
    picture: FrameCrop


class CardEvidence(OfGame, frozen=True):
    picture: FrameCrop


class RoundEvidence(OfGame, frozen=True):
    picture: FrameCrop
    finishes: tuple[Finish, ...] = ()
    approaches: tuple[Approach, ...] = ()


class Moment(Struct, frozen=True):
    token: str | None
    frames: tuple[FrameCrop, ...]


class DoubtEvidence(OfGame, frozen=True):
    moments: tuple[Moment, ...]


EvidencePart = TableEvidence | CardEvidence | RoundEvidence | DoubtEvidence
Kind = TypeVar("Kind", bound=OfGame)


class EvidenceReader:
    """Reads one file at a time, so that a long game takes no more memory than a short one.

    A file that is missing, broken or of another game than `game_id` counts as absent.
    """

    def __init__(self, folder: Path | None = None, game_id: str | None = None) -> None:
        self._folder = folder
        self._game_id = game_id

    def table(self) -> TableEvidence | None:
        return self._read(TableEvidence, 0)

    def card(self, number: int) -> FrameCrop | None:
        found = self._read(CardEvidence, number)
        return found.picture if found else None

    def round(self, number: int) -> RoundEvidence | None:
        return self._read(RoundEvidence, number)

    def moments(self, number: int) -> tuple[Moment, ...]:
        """The frames behind that round's doubts."""
        found = self._read(DoubtEvidence, number)
        return found.moments if found else ()

    def _read(self, kind: type[Kind], number: int) -> Kind | None:
        if self._folder is None:
            return None
        path = self._folder / _file_name(kind, number)
        found = read_if_sound(path, kind, EVIDENCE_FORMAT, LARGEST_EVIDENCE_BYTES)
        return found if found and self._game_id in (None, found.game) else None


def save_evidence(folder: Path, part: EvidencePart, number: int = 0) -> None:
    write_whole(folder / _file_name(type(part), number), [msgspec.json.encode(part)])


def _file_name(kind: type[OfGame], number: int) -> str:
    stem = kind.__name__.removesuffix("Evidence").lower()
    return f"{stem}-{number:03}.json" if number else f"{stem}.json"
