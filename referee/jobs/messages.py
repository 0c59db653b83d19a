"""What a command tells the page that started it: one JSON object a line."""

from contextlib import suppress
from typing import BinaryIO

import msgspec
from msgspec import Struct

from referee.errors import Wordings


class Progress(Struct, tag=True):
    title: str
    percent: int
    left_s: int


class Serving(Struct, tag=True):
    link: str


class Failed(Struct, tag=True):
    problem: Wordings


Message = Progress | Serving | Failed

channel: BinaryIO | None = None  # none in a command that a person started


def send(message: Message) -> None:
    if channel:
        with suppress(OSError):  # the page has gone, and the command is about to stop too
            channel.write(msgspec.json.encode(message) + b"\n")
