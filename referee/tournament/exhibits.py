"""An entered game's close calls and doubts as the desk shows them: each with its token and its frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.labels import labeller
from referee.languages import Language
from referee.questions import Query, frames_of, queries
from referee.record.evidence import FrameCrop
from referee.rules.game import rule
from referee.rules.outcome import JudgedPress, Outcome
from referee.tournament.replays import unpacked
from referee.tournament.store import Store
from referee.words import why_unseen

MOST_DESK_FRAMES = 6  # as many as fit side by side at the desk


@dataclass(frozen=True)
class Exhibit:
    number: int  # among the game's
    query: Query
    token_jpeg: bytes | None
    frames: Sequence[FrameCrop]
    presses: Sequence[JudgedPress]  # those that count, on that token
    shown_at_s: float


@dataclass(frozen=True)
class Exhibits:
    ruled: Outcome
    all: Sequence[Exhibit]

    def label(self, exhibit: Exhibit, language: Language) -> str:
        return labeller(self.ruled, language)(exhibit.query.token) if exhibit.query.token else ""

    def why(self, exhibit: Exhibit, language: Language) -> str:
        return why_unseen(exhibit.query.doubt, language) if exhibit.query.doubt else ""


def exhibits_of(store: Store, entry: int) -> Exhibits:
    with unpacked(store, entry) as (record, evidence):
        ruled, table = rule(record), evidence.table()
        found = []
        for number, query in enumerate(queries(ruled)):
            played = ruled.rounds[query.card - 1]
            jpeg = table.token_jpegs.get(query.token) if table and query.token else None
            presses = [each for each in played.presses if each.press.token == query.token and not each.void]
            frames = frames_of(query, evidence, MOST_DESK_FRAMES)
            found.append(Exhibit(number, query, jpeg, frames, presses, played.shown_at_s))
    return Exhibits(ruled, found)
