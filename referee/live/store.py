"""The game as pages see it. It comes from the record alone, so nothing is shown before it is on disk."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zlib import crc32

from referee.errors import BadInput, Refused
from referee.folder import evidence_folder
from referee.live.status import Status
from referee.questions import Query, open_queries
from referee.record.clips import Clips
from referee.record.events import Correction, Record, Undo
from referee.record.evidence import EvidenceReader, TableEvidence
from referee.record.reading import parse_event
from referee.record.writing import RecordWriter
from referee.result import result_json
from referee.rules.game import rule
from referee.rules.outcome import Outcome
from referee.web.events import Changes

NO_GAME_YET = json.dumps({"tokens": {}, "moose": None, "rounds": [], "winners": []})


@dataclass(frozen=True, eq=False)
class GameSnapshot:
    """One state of one game. A round that is still being played is not in its outcome."""

    path: Path
    record: Record
    outcome: Outcome

    @property
    def tag(self) -> str:
        """Identifies the game in URLs, so that a stale page cannot correct the next game."""
        game = self.record.opening
        return f"{crc32(repr((game.id, game.players, game.tokens)).encode()):08x}"

    @property
    def evidence(self) -> EvidenceReader:
        return EvidenceReader(evidence_folder(self.path), self.record.game.id)

    @cached_property
    def table(self) -> TableEvidence | None:
        return self.evidence.table()

    @property
    def token_jpegs(self) -> dict[str, bytes]:
        return self.table.token_jpegs if self.table else {}

    @property
    def clips(self) -> Clips:
        return Clips(self.path, self.record.game.id)

    @cached_property
    def questions(self) -> list[Query]:
        """Those about doubts that wait for an answer. A close call is asked with its photo finish."""
        return [query for query in open_queries(self.outcome) if query.doubt]

    @cached_property
    def result(self) -> str:
        return json.dumps(result_json(self.outcome))


class GameStore:
    """Holds the current game and takes corrections.

    Any thread may read `snapshot`, `games` and `status`: they are replaced, never changed.
    """

    def __init__(self, on_change: Callable[[GameSnapshot], None]) -> None:
        self.changes = Changes()
        self.snapshot: GameSnapshot | None = None
        self.status: Status | None = None  # none in a review
        self.games: dict[str, GameSnapshot] = {}  # the last state of each so far, by its tag
        self._writer: RecordWriter | None = None
        self._on_change = on_change
        self._lock = threading.RLock()

    def follow(self, writer: RecordWriter | None) -> None:
        """Show what this writer has on disk now."""
        with self._lock:
            self._writer, record = writer, writer.record if writer else None
            if record is (self.snapshot.record if self.snapshot else None):
                return
            self.snapshot = GameSnapshot(writer.path, record, rule(record)) if writer and record else None
            if self.snapshot:
                self.games = self.games | {self.snapshot.tag: self.snapshot}
                self._on_change(self.snapshot)
            self.changes.announce()

    def refresh(self) -> None:
        """Show what other programs have written. A review also follows a game that was judged anew."""
        with self._lock:
            if self._writer:
                self._writer.refresh(any_game=self.status is None)
                self.follow(self._writer)

    def report(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self.changes.announce()

    def correct(self, fields: dict[str, object], game_tag: str | None = None) -> None:
        event = parse_event(fields)
        if not isinstance(event, Correction | Undo):
            raise BadInput("not_a_correction")
        with self._lock:
            if not (self._writer and self.snapshot) or game_tag not in (None, self.snapshot.tag):
                raise Refused("other_game")
            # Until a round closes, even its corrections would tell what is on its card.
            if getattr(event, "round", 0) > len(self.snapshot.outcome.played):
                raise Refused("round_not_over")
            self._writer.append(event)
            self.follow(self._writer)
