"""Saved frame states: gzipped JSON Lines. docs/trace.md describes the format."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from vision.kinds import UnusableInput
from vision.states import FrameState, Layout, State

TRACE_FORMAT = 2

Line = Layout | FrameState


class Weighed(State, frozen=True, tag="weighed"):
    """Only in format 1: why a hand's stay over a token was, or was not, taken for a press."""

    at_s: float
    hand: int
    token: str
    signs: dict[str, float]  # log odds for a press
    is_press: bool


class _Head(State, frozen=True, tag="trace"):
    format: int


class TraceWriter:
    def __init__(self, path: Path) -> None:
        self._file = gzip.open(path, "wb", compresslevel=3)  # noqa: SIM115 (closed by `close`)
        self._file.write(msgspec.json.encode(_Head(TRACE_FORMAT)) + b"\n")

    def write(self, line: Line) -> None:
        self._file.write(msgspec.json.encode(line) + b"\n")

    def close(self) -> None:
        self._file.close()


def read_trace(path: Path) -> Iterator[Line | Weighed]:
    try:
        with gzip.open(path, "rb") as file:
            if msgspec.json.decode(file.readline(), type=_Head).format > TRACE_FORMAT:
                raise UnusableInput("trace_newer", path=path)
            yield from (
                msgspec.convert(_migrated(msgspec.json.decode(line)), Line | Weighed) for line in file
            )
    except (OSError, EOFError, msgspec.DecodeError) as error:
        raise UnusableInput("not_a_trace", path=path) from error


def _migrated(line: dict[str, Any]) -> dict[str, Any]:
    """Format 1 gave a resting hand a `stop`, which held its landmarks."""
    for hand in line.get("hands", ()):
        if stop := hand.get("stop"):
            hand |= {"resting": True, "landmarks": stop.get("landmarks", ())}
    return line
