"""My games: the folders that the home page keeps, and the games in them.

A *run* is the `--out` folder of one live evening or one judged recording. Rematches put several games in it.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Literal

from referee.errors import BadInput, cannot_save
from referee.folder import EARLIER, RECORD, evidence_folder, game_folder
from referee.record.reading import read_record
from referee.rules.game import rule

Origin = Literal["live", "recording"]
RECORDINGS = "recordings"  # in a run: the files that were dropped on the page
SUMMARIES_KEPT = 1024


@dataclass(frozen=True)
class Summary:
    scores: tuple[tuple[str, int], ...] = ()  # the highest first
    winners: tuple[str, ...] = ()
    rounds: int = 0
    open_questions: int = 0
    problem: str = ""  # why the record cannot be read


@dataclass(frozen=True)
class KeptGame:
    id: str  # its folder's path among the games
    folder: Path
    run: Path
    played: datetime
    summary: Summary

    @property
    def is_live(self) -> bool:
        return self.run.name.endswith("-live")

    @property
    def is_shelved(self) -> bool:
        """Whether a rematch has moved it into the folder of earlier games."""
        return self.folder.is_relative_to(self.run / EARLIER)

    @property
    def can_resume(self) -> bool:
        """`moose live --resume` carries on the last game of a run."""
        is_over = self.summary.winners or self.summary.problem
        return self.is_live and not is_over and self.folder == _last_game(self.run)


class Games:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def new_run(self, origin: Origin) -> Path:
        stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
        names = (f"{stamp}-{origin}" if n == 1 else f"{stamp}-{n}-{origin}" for n in count(1))
        while True:
            run = self.folder / next(names)
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    run.mkdir()
                    return run
            except OSError as error:
                raise cannot_save(run, error) from None

    def newest_first(self) -> list[KeptGame]:
        return sorted(self._all(), key=lambda game: (game.played, game.id), reverse=True)

    def find(self, game_id: str) -> KeptGame | None:
        """Ids are compared, never joined to a path, so none can lead out of the folder."""
        return next((game for game in self._all() if game.id == game_id), None)

    def delete(self, game: KeptGame) -> None:
        """Deletes one game but not what the run's other games share. The last game takes the run with it."""
        try:
            for path in list(game.folder.iterdir()):
                is_shared = path.name in (EARLIER, RECORDINGS) or path.name.startswith(("game-", "video-"))
                if not is_shared:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            self.drop_if_gameless(game.run)
        except OSError as error:
            raise BadInput(f"Cannot delete {error.filename}: {error.strerror}. Close what uses it.") from None

    def drop_if_gameless(self, run: Path) -> None:
        if not any(run.rglob(RECORD)):
            shutil.rmtree(run)

    def _all(self) -> Iterator[KeptGame]:
        for record in self.folder.glob(f"*/**/{RECORD}"):
            with suppress(OSError):  # a rematch has just moved it
                place, facts = record.parent.relative_to(self.folder), record.stat()
                # Corrections touch the record, but the table's picture is written once, at the first card.
                picture = evidence_folder(record) / "table.json"
                played = datetime.fromtimestamp((picture.stat() if picture.exists() else facts).st_mtime)
                summary = _summary(record, facts.st_size, facts.st_mtime_ns)
                yield KeptGame(place.as_posix(), record.parent, self.folder / place.parts[0], played, summary)


def _last_game(run: Path) -> Path | None:
    last = None
    for number in count(1):
        if not (game_folder(run, number) / RECORD).exists():
            break
        last = game_folder(run, number)
    return last


@lru_cache(SUMMARIES_KEPT)
def _summary(record: Path, _size: int, _changed_ns: int) -> Summary:
    try:
        outcome = rule(read_record(record))
    except BadInput as error:
        return Summary(problem=str(error))
    scores = tuple(sorted(outcome.scores.items(), key=lambda entry: -entry[1]))
    questions = len(outcome.open_calls) + len(outcome.open_doubts)
    return Summary(scores, outcome.winners, len(outcome.rounds), questions)
