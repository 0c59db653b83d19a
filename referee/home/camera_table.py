"""This computer as a camera table of somebody's tournament: while it is one, each game is played for it."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from referee.record.files import write_whole
from referee.tournament.client import OUTBOX, TableLink

# A tournament lasts a day, and next week's family game must not be sent to it.
JOINED_FOR_S = 24 * 3600


class JoinForm(Struct):
    link: Annotated[str, Meta(max_length=1000)]
    table: Annotated[str, Meta(pattern=r"^\d{0,4}$")] = ""  # none leaves it to the desk


class JoinedTournament(Struct):
    link: str
    title: str
    at_s: float
    format: int = 1


class CameraTable:
    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "camera-table.json"

    def joined(self) -> JoinedTournament | None:
        with suppress(OSError, msgspec.DecodeError):
            joined = msgspec.json.decode(self._file.read_bytes(), type=JoinedTournament)
            return joined if time.time() - joined.at_s < JOINED_FOR_S else None
        return None

    def flags(self) -> tuple[str, ...]:
        """For `moose live`, which runs in the same folder and so finds the same outbox."""
        return (f"--tournament={joined.link}",) if (joined := self.joined()) else ()

    def join(self, form: JoinForm) -> None:
        link = form.link.strip() if "://" in form.link else f"http://{form.link.strip()}"
        seated = TableLink(link, 0, print, self._folder / OUTBOX).claim(int(form.table or 0))
        write_whole(self._file, [msgspec.json.encode(JoinedTournament(link, seated.title, time.time()))])

    def leave(self) -> None:
        self._file.unlink(missing_ok=True)
