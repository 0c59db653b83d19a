"""A game as a list of events for programs. docs/events.md describes them.

They follow from the record's lines alone, so an event has the same id whenever it is asked for.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from referee.record.events import (
    Card,
    Correction,
    Event,
    FalseStart,
    Lift,
    Order,
    Press,
    Record,
    Reopen,
    Undo,
)
from referee.result import Json
from referee.rules.game import rule
from referee.rules.outcome import Outcome

WITHIN_A_ROUND = FalseStart | Press | Order | Lift | Reopen  # nothing is ruled until the round's close
PLAYER_KEYS = ("player", "owner", "tied")
CORRECTED_BY = ("player", "reason", "effect", "owner", "tied", "count")  # if one of these changes


@dataclass(frozen=True)
class _Told:
    id: str  # of the event that first told it
    event: Json  # as it now stands
    gist: object


class GameEvents:
    def __init__(self, game: str) -> None:
        self.events: list[Json] = []
        self._game, self._lines_read = game, 0
        self._told: dict[Hashable, _Told] = {}

    def read(self, record: Record) -> None:
        """Adds the events of the lines that are new."""
        for count, line in enumerate(record.events[self._lines_read :], self._lines_read + 1):
            if not isinstance(line, WITHIN_A_ROUND):
                self._take(line, rule(replace(record, events=record.events[:count])))
        self._lines_read = len(record.events)

    def _take(self, line: Event, outcome: Outcome) -> None:
        before, facts = len(self.events), dict(_facts(outcome))
        cause = {"line": msgspec.to_builtins(line) if isinstance(line, Correction | Undo) else None}
        for key in [key for key in self._told if key not in facts]:
            gone = self._told.pop(key)
            self._add(_correction(gone, None) | cause, outcome)
        for key, fact in facts.items():
            gist, told = _gist(fact, outcome), self._told.get(key)
            if told and told.gist != gist:
                self._add(_correction(told, fact) | cause, outcome)
            self._told[key] = _Told(told.id if told else self._add(fact, outcome), fact, gist)
        if cause["line"] and not any(event["type"] == "correction" for event in self.events[before:]):
            self._add({"type": "correction", "changes": None, "was": None, "now": None} | cause, outcome)
        if isinstance(line, Card) and outcome.racing:
            called = {first: name for name, first in outcome.recorded_as.items()}
            leader = called.get(line.by, line.by) if line.by else outcome.next_leader
            card = {"type": "card", "round": len(outcome.rounds) + 1, "at": line.at_s, "leader": leader}
            self._add(card, outcome)

    def _add(self, event: Json, outcome: Outcome) -> str:
        event_id = f"{self._game}-{len(self.events) + 1}"
        self.events.append(event | {"id": event_id, "game": self._game, "scores": outcome.scores})
        return event_id


def _correction(told: _Told, now: Json | None) -> Json:
    about: Json = {key: told.event[key] for key in ("round", "token") if key in told.event}
    return {"type": "correction", "changes": told.id, **about, "was": told.event, "now": now}


def _facts(outcome: Outcome) -> Iterator[tuple[Hashable, Json]]:
    """All that stands, each with a key that lasts through corrections and renames."""
    for ruled in outcome.rounds:
        number = ruled.number
        for call in ruled.calls:
            who = {"player": call.player, "owner": call.owner, "tied": list(call.tied)}
            why = {"reason": call.reason, "effect": call.effect, "gap": call.gap_s}
            about = {"type": "call", "round": number, "token": call.token}
            yield ("call", number, call.token), about | who | why
        for fine in (each for each in ruled.penalties if each.due):
            owed = {"player": fine.player, "count": fine.due, "reason": fine.reason}
            key = "fine", number, outcome.recorded_as.get(fine.player), fine.reason
            yield key, {"type": "fine", "round": number} | owed
        for doubt in ruled.open_doubts:
            unseen = {"type": "doubt", "round": number, "token": doubt.token, "kind": doubt.kind}
            yield ("doubt", number, doubt.token, doubt.before_card), unseen
    if outcome.winners:
        winners = frozenset(map(outcome.recorded_as.get, outcome.winners))
        yield ("win", winners), {"type": "win", "winners": list(outcome.winners)}


def _gist(fact: Json, outcome: Outcome) -> object:
    """Players go by the names that they were recorded under, since a rename changes no call."""

    def as_recorded(key: str) -> object:
        names = value if isinstance(value := fact.get(key), list) else [value]
        return {outcome.recorded_as.get(str(name)) for name in names if name}

    return [as_recorded(key) if key in PLAYER_KEYS else fact.get(key) for key in CORRECTED_BY]
