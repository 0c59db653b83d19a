"""My games: the folders that the home page keeps, and the games in them.

A *run* is the `--out` folder of one live evening or one judged recording. Rematches put several games in it.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal

from referee.errors import BadInput, Wordings
from referee.folder import EARLIER, RECORD, is_later_game, records_in, size_mb
from referee.questions import open_queries
from referee.record.clips import Clips
from referee.record.events import Control
from referee.record.reading import read_record
from referee.rules.game import rule
from referee.season.people import names_like
from referee.season.shelf import played_at, until_changed

Origin = Literal["live", "recording"]
RECORDINGS = "recordings"  # in a run: the files that were dropped on the page
UPLOAD_RUN = re.compile(r"\d{4}-\d\d-\d\d-\d{6}(-\d+)?-recording")  # as `Games.new_run` names it


@dataclass(frozen=True)
class Summary:
    scores: tuple[tuple[str, int], ...] = ()  # the highest first
    winners: tuple[str, ...] = ()
    rounds: int = 0
    open_questions: int = 0
    is_unfinished: bool = False  # the judging of its recording was stopped
    has_rematch: bool = False  # the players left it for a new game
    source: str = ""  # the name of its recording or its camera
    problem: Wordings | None = None  # why the record cannot be read


@dataclass(frozen=True)
class KeptGame:
    """A game, or an uploaded recording that has not been judged."""

    id: str  # its folder's path among the games
    folder: Path
    run: Path
    played: datetime
    summary: Summary | None  # none while there is no record

    @property
    def is_empty(self) -> bool:
        return not any(path.is_file() for path in self.run.rglob("*"))

    @property
    def uploads(self) -> list[Path]:
        """Those that arrived whole. The others are hidden drafts."""
        return [path for path in uploads_in(self.run) if not path.name.startswith(".")]

    @property
    def size_mb(self) -> int:
        return size_mb(self.folder, *(self.uploads if self.folder == self.run else ()))

    @property
    def is_live(self) -> bool:
        return self.run.name.endswith("-live")

    @property
    def is_shelved(self) -> bool:
        """Whether a rematch has moved it into the folder of earlier games."""
        return self.folder.is_relative_to(self.run / EARLIER)

    @property
    def out(self) -> Path:
        """The `--out` that it was played or judged with, unless it is shelved."""
        return self.folder.parent if self.folder != self.run and is_later_game(self.folder) else self.folder

    @property
    def to_judge(self) -> list[Path]:
        """The recording's files, if they are there and have not been judged to their end."""
        if self.summary is None:
            return self.uploads
        if not self.summary.is_unfinished or self.is_shelved:
            return []
        record = self.folder / RECORD
        return self.uploads or [path for path, _ in Clips(record, read_record(record).game.id).originals()]

    @property
    def can_resume(self) -> bool:
        """`moose live --resume` carries on the last game of a run."""
        summary = self.summary
        is_over = summary is None or summary.winners or summary.has_rematch or summary.problem
        played = records_in(self.run)
        return self.is_live and not is_over and played[0].exists() and self.folder == played[-1].parent


class Games:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def new_run(self, origin: Origin) -> Path:
        """The folder is not made yet, so a live game that never begins leaves nothing."""
        stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
        names = (f"{stamp}-{origin}" if n == 1 else f"{stamp}-{n}-{origin}" for n in count(1))
        return next(run for name in names if not (run := self.folder / name).exists())

    def newest_first(self) -> list[KeptGame]:
        return sorted(self._all(), key=lambda game: (game.played, game.id), reverse=True)

    def with_player(self, typed: str) -> list[KeptGame]:
        """Newest first. Part of a name will do, and so will another spelling that was merged with it."""
        games = self.newest_first()
        players = [{name for name, _ in game.summary.scores} if game.summary else set() for game in games]
        meant = names_like(typed, set().union(*players), self.folder)
        return [game for game, names in zip(games, players, strict=True) if names & meant]

    def find(self, game_id: str) -> KeptGame | None:
        """Ids are compared, never joined to a path, so none can lead out of the folder."""
        return next((game for game in self._all() if game.id == game_id), None)

    def _all(self) -> Iterator[KeptGame]:
        for run in self.folder.glob("*"):
            records = list(run.rglob(RECORD))
            for record in records:
                with suppress(OSError):  # a rematch has just moved it
                    yield self._kept(record.parent, run, played_at(record), _summary(record))
            if not records and UPLOAD_RUN.fullmatch(run.name):
                with suppress(OSError):
                    yield self._kept(run, run, played_at(run), None)

    def _kept(self, folder: Path, run: Path, played: datetime, summary: Summary | None) -> KeptGame:
        return KeptGame(as_text(folder.relative_to(self.folder)), folder, run, played, summary)


def as_text(path: Path) -> str:
    """A path for a page to send back. A byte that is not UTF-8 is spelt out, as in `caf\\xe9`."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def uploads_in(run: Path) -> list[Path]:
    """The copies that the page has made of a recording's files, in the order of their arrival."""
    files = (run / RECORDINGS).glob("*") if UPLOAD_RUN.fullmatch(run.name) else ()
    return sorted(files, key=lambda path: (path.lstat().st_mtime_ns, path.name))


@until_changed
def _summary(record: Path) -> Summary:
    try:
        outcome = rule(saved := read_record(record))
    except BadInput as error:
        return Summary(problem=error.wordings())
    scores = tuple(sorted(outcome.scores.items(), key=lambda entry: -entry[1]))
    questions = len(open_queries(outcome))
    has_rematch = any(isinstance(line, Control) and line.action == "rematch" for line in saved.events)
    return Summary(
        scores,
        outcome.winners,
        len(outcome.story),
        questions,
        outcome.is_unfinished,
        has_rematch,
        saved.game.source or "",
    )
