"""Recordings that are dropped on the page. They are kept with their game, whose review plays them."""

import re
import shutil
import unicodedata
from collections.abc import AsyncIterator
from itertools import count
from pathlib import Path, PureWindowsPath

from starlette.concurrency import run_in_threadpool

from referee.home.games import RECORDINGS
from referee.record.files import replacing

LARGEST_UPLOAD_BYTES = 64 * 1024**3  # three hours of a phone's 4K
MOST_UPLOADS = 100
SPARE_BYTES = 200 * 1024**2  # for the record and its evidence
LONGEST_STEM_BYTES = 100
LONGEST_SUFFIX = 8
NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def safe_file_name(name: str) -> str:
    """The name without anything that some system would refuse, hide, or take for a path."""
    name = NOT_IN_NAMES.sub("_", unicodedata.normalize("NFC", name)).strip(". ")
    suffix = PureWindowsPath(name).suffix
    suffix = suffix if len(suffix) <= LONGEST_SUFFIX else ""
    stem = name.removesuffix(suffix).encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore")
    name = (stem.rstrip(". ") or "_") + suffix
    return f"_{name}" if WINDOWS_DEVICES.fullmatch(name) else name


def unused_path(folder: Path, name: str) -> Path:
    first = folder / safe_file_name(name)
    paths = (first if n == 1 else first.with_stem(f"{first.stem} ({n})") for n in count(1))
    return next(path for path in paths if not path.exists())


def has_room(folder: Path, size_bytes: int) -> bool:
    return shutil.disk_usage(folder).free >= size_bytes + SPARE_BYTES


async def receive(run: Path, name: str, body: AsyncIterator[bytes]) -> Path:
    """An upload that breaks off leaves nothing."""
    path = unused_path(run / RECORDINGS, name)
    with replacing(path) as draft, draft.open("wb") as file:
        async for chunk in body:
            await run_in_threadpool(file.write, chunk)
    return path
