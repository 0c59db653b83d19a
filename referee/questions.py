"""What a game's record leaves to a person: close calls and doubts, each with its possible answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.record.events import CatchUp, Confirm, Correction, Ruling
from referee.record.evidence import EvidenceReader, FrameCrop
from referee.rules.outcome import UNWATCHED, Outcome, Question, RuledRound
from referee.rules.round import fixed_moose

Kind = Literal["close", "token", "moose", "held", "held_before", "round"]


@dataclass(frozen=True)
class Query:
    """Players have the record's names. The answer None is nobody, or that all stands as it was played."""

    card: int
    token: str | None
    kind: Kind
    answers: Mapping[str | None, Correction]
    standing: str | None  # the answer that holds for now, unless it is an open close call
    is_open: bool
    doubt: Question | None = None


def queries(outcome: Outcome) -> list[Query]:
    """All questions, including answered ones, in the order of play."""
    return [query for ruled in outcome.rounds if not ruled.void for query in _of_round(outcome, ruled)]


def open_queries(outcome: Outcome) -> list[Query]:
    return [query for query in queries(outcome) if query.is_open]


def frames_of(query: Query, evidence: EvidenceReader, most: int) -> Sequence[FrameCrop]:
    """The best frames available: the doubt's own, the photo finish, the round's doubt, or the whole table."""
    seen, moments = evidence.round(query.card), evidence.moments(query.card)
    own, general = (
        [f for m in moments if m.token == token for f in m.frames] for token in (query.token, None)
    )
    finish = [f for each in (seen.finishes if seen else ()) if each.token == query.token for f in each.frames]
    at_close = [seen.picture] if seen and seen.picture.jpeg else []
    frames = (own or finish if query.doubt else finish or own) or general or at_close
    if len(frames) <= most:
        return frames
    return [frames[step * (len(frames) - 1) // (most - 1)] for step in range(most)]


def _of_round(outcome: Outcome, ruled: RuledRound) -> list[Query]:
    found: dict[tuple[str | None, Kind], Query] = {}
    for doubt in ruled.doubts:
        for query in _of_doubt(outcome, ruled, doubt):
            if query.is_open or (query.token, query.kind) not in found:
                found[query.token, query.kind] = query
    asked = {query.token for query in found.values() if query.is_open and query.kind in ("token", "moose")}
    for call in ruled.calls:
        if call.tied and call.token not in asked and (call.is_open or (call.token, "token") not in found):
            answers: dict[str | None, Correction] = {
                p: Ruling(ruled.number, call.token, p) for p in call.tied
            }
            found[call.token, "close"] = Query(
                ruled.number, call.token, "close", answers, call.player, call.is_open
            )
    return list(found.values())


def _of_doubt(outcome: Outcome, ruled: RuledRound, doubt: Question) -> Iterator[Query]:
    number, anyone = ruled.number, (*outcome.players, None)
    if doubt.token is not None and doubt.kind == UNWATCHED:
        holders = {player: CatchUp(number, {doubt.token: player}, doubt.before_card) for player in anyone}
        kind: Kind = "held_before" if doubt.before_card else "held"
        yield Query(number, doubt.token, kind, holders, doubt.holder, not doubt.answered, doubt)
        return
    yield from (_of_token(outcome, ruled, doubt, token, answered) for token, answered in doubt.tokens)
    if not doubt.tokens:
        yield Query(number, None, "round", {None: Confirm(number)}, None, not doubt.answered, doubt)


def _of_token(outcome: Outcome, ruled: RuledRound, doubt: Question, token: str, is_answered: bool) -> Query:
    standing = next((call.player for call in ruled.calls if call.token == token), None)
    answers: dict[str | None, Correction] = {p: Ruling(ruled.number, token, p) for p in outcome.players}
    if token != fixed_moose(outcome.game):
        answers[None] = Ruling(ruled.number, token, None)
        return Query(ruled.number, token, "token", answers, standing, not is_answered, doubt)
    # A ruling would make all others pay, so the answer that holds only confirms what was paid.
    answers[standing] = Confirm(ruled.number, token)
    return Query(ruled.number, token, "moose", answers, standing, not is_answered, doubt)
