"""An entered game's close calls and doubts as the desk shows them: each with its token and its frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.labels import labeller
from referee.languages import Language
from referee.record.evidence import EvidenceReader, FrameCrop
from referee.rules.game import rule
from referee.rules.outcome import JudgedPress, Outcome
from referee.tournament.questions import Query, queries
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
            frames = _spread(_frames(evidence, query))
            found.append(Exhibit(number, query, jpeg, frames, presses, played.shown_at_s))
    return Exhibits(ruled, found)


def _frames(evidence: EvidenceReader, query: Query) -> list[FrameCrop]:
    """The best frames available: the doubt's own, the photo finish, the round's doubt, or the whole table."""
    seen, moments = evidence.round(query.card), evidence.moments(query.card)
    own, general = (
        [f for m in moments if m.token == token for f in m.frames] for token in (query.token, None)
    )
    finish = [f for each in (seen.finishes if seen else ()) if each.token == query.token for f in each.frames]
    at_close = [seen.picture] if seen and seen.picture.jpeg else []
    return (own or finish if query.doubt else finish or own) or general or at_close


def _spread(frames: Sequence[FrameCrop]) -> Sequence[FrameCrop]:
    if len(frames) <= MOST_DESK_FRAMES:
        return frames
    return [frames[step * (len(frames) - 1) // (MOST_DESK_FRAMES - 1)] for step in range(MOST_DESK_FRAMES)]
