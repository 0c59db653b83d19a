"""The zip of a practice: its video, and what was asked for. One that is read may come from anybody."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, field
from msgspec.structs import replace

from referee.folder import SET
from referee.practice.steps import Sighting, Step
from referee.record.events import MOST_PLAYERS, Clock, Side, Time
from referee.record.files import Versioned
from referee.reports import archive
from referee.reports.archive import CLIP, LARGEST_BYTES

PRACTICE_FORMAT = 1
PRACTICE = "practice.json"
CONTENTS = (CLIP, SET, PRACTICE)
MOST_STEPS = 200


class PracticeManifest(Versioned, frozen=True):
    clip_starts_at_s: Time  # on the steps' clock
    size_px: tuple[archive.Side, archive.Side]  # of the camera's picture
    seats: Annotated[tuple[Clock, ...], Meta(min_length=2, max_length=MOST_PLAYERS)]
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=MOST_STEPS)]
    token_side: Side | None  # none is told from the picture
    card_side: Side | None
    open_seats: bool = False
    any_fingers: tuple[int, ...] = ()  # the seats that may press so
    camera_faults: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)


def is_practice(path: Path) -> bool:
    """A zip that cannot be read is left to be refused as a report."""
    with suppress(OSError, zipfile.BadZipFile, NotImplementedError, ValueError):
        if path.is_file() and path.stat().st_size <= archive.LARGEST_ZIP_BYTES:
            with zipfile.ZipFile(path) as packed:
                return any(Path(name).name == PRACTICE for name in packed.namelist())
    return False


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[PracticeManifest, Path]]:
    """Gives the manifest, and the folder that holds the clip and the set."""
    largest = {CLIP: LARGEST_BYTES[CLIP], SET: LARGEST_BYTES[SET], PRACTICE: LARGEST_BYTES[archive.MANIFEST]}
    with archive.extracted(path, largest) as folder:
        yield archive.manifest_in(path, folder / PRACTICE, PracticeManifest, PRACTICE_FORMAT), folder


def seen_again(step: Step, seen: Sighting) -> Step:
    """A card that people called right is the right answer. Of any other, they only know one wrong reading."""
    is_same = set(seen.card or ()) == set(step.seen.card or ())
    is_right = step.is_card_right if is_same else False if step.is_card_right else None
    return replace(step, seen=seen, is_card_right=is_right)
