"""Which moments of a game are its best."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Literal

from referee.rules.outcome import Call, Outcome, RuledRound

RACE_S = 0.3  # a wider gap is no race to watch
QUICKEST_SHOWN = 3


@dataclass(frozen=True)
class Highlight:
    kind: Literal["win", "race", "steal", "quick"]
    ruled: RuledRound
    call: Call | None  # none for a win that no call of its round brought
    at_s: float


def best_first(outcome: Outcome) -> list[Highlight]:
    """The win, then the closest races and the steals by turns, or the quickest presses if those are few."""
    calls = [(ruled, call) for ruled in outcome.rounds for call in ruled.calls if call.rivals]
    raced = sorted((each for each in calls if each[1].is_within(RACE_S)), key=lambda each: each[1].gap_s or 0)
    races = [_highlight("race", *each) for each in raced]
    others = [(ruled, call) for ruled, call in calls if not call.is_within(RACE_S) and call.player]
    steals = [_highlight("steal", ruled, call) for ruled, call in reversed(others) if call.effect == "stolen"]
    won = (_highlight("quick", ruled, call) for ruled, call in others if call.effect != "stolen")
    quickest = sorted(won, key=lambda each: each.at_s - each.ruled.shown_at_s)
    by_turns = [each for each in chain.from_iterable(zip_longest(races, steals)) if each]
    return [*_win(outcome), *by_turns, *quickest[: max(0, QUICKEST_SHOWN - len(by_turns))]]


def _highlight(kind: Literal["win", "race", "steal", "quick"], ruled: RuledRound, call: Call) -> Highlight:
    own = [press for press in call.presses if press.player == call.player and kind != "race"]
    return Highlight(kind, ruled, call, min(press.at_s for press in own or call.presses))


def _win(outcome: Outcome) -> Iterator[Highlight]:
    if not (outcome.winners and outcome.rounds):
        return
    ruled = outcome.rounds[-1]
    calls = (
        c for c in ruled.calls if c.player in outcome.winners and c.rivals and c.effect in ("won", "stolen")
    )
    unseen = Highlight("win", ruled, None, ruled.closed_at_s or ruled.shown_at_s)
    yield max((_highlight("win", ruled, call) for call in calls), key=lambda each: each.at_s, default=unseen)
