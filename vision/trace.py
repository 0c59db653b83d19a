"""Saved frame states: gzipped JSON Lines. docs/trace.md describes the format."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import msgspec

from vision.kinds import UnusableInput
from vision.states import FrameState, Layout, State, Weighed

TRACE_FORMAT = 1

Line = Layout | FrameState | Weighed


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


def read_trace(path: Path) -> Iterator[Line]:
    try:
        with gzip.open(path, "rb") as file:
            if msgspec.json.decode(file.readline(), type=_Head).format > TRACE_FORMAT:
                raise UnusableInput(f"The trace {path} has a newer format. Update Moose Referee.")
            yield from map(msgspec.json.Decoder(Line).decode, file)
    except (OSError, EOFError, msgspec.DecodeError) as error:
        raise UnusableInput(f"{path} is not a whole trace. Write one with `moose judge --trace`.") from error
