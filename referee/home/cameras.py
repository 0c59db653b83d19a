"""This computer's cameras, each with a picture to choose it by."""

import subprocess
import sys

import msgspec
from msgspec import Struct

from referee.jobs.job import NO_CONSOLE

PREVIEW_TIMEOUT_S = 90  # macOS may be asking for permission


class CameraPreview(Struct):
    number: int
    name: str
    jpeg: bytes | None  # none if the camera is busy or forbidden


def previews() -> list[CameraPreview]:
    """Asks a child process, since only a fresh one sees new cameras, and a driver may hang or crash."""
    try:
        done = subprocess.run(
            [sys.executable, "-m", "referee.seeing.previews"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PREVIEW_TIMEOUT_S,
            creationflags=NO_CONSOLE,
        )
        printed = done.stdout
    except subprocess.TimeoutExpired as overdue:
        printed = overdue.stdout or b""
    return read_previews(printed)


def read_previews(printed: bytes) -> list[CameraPreview]:
    """Drivers print things of their own. A camera's later line replaces its earlier one."""
    found = {}
    for line in printed.splitlines():
        try:
            preview = msgspec.json.decode(line, type=CameraPreview)
        except msgspec.DecodeError:
            continue
        found[preview.number] = preview
    return list(found.values())
