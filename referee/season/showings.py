"""How each player did in one game."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from referee.record.events import AddPress
from referee.rules.outcome import Call, Outcome, RuledRound

QUICKEST_REACTION_S = 0.15  # a hand that lands sooner was on its way before the card showed
WIDEST_MARGIN_S = 0.1  # a landing that is less sure than this was not seen


@dataclass(frozen=True)
class Feat:
    """A time, and where in its game it can be seen."""

    time_s: float
    round: int
    race: int | None  # its place among the round's contested calls, from 1; None if nobody else pressed


@dataclass(frozen=True)
class Showing:
    score: int
    has_won: bool
    races: int
    races_won: int
    reactions_s: tuple[float, ...]
    quickest: Feat | None  # of the presses that were first on their token
    narrowest: Feat | None  # the smallest lead with which a race was won

    @property
    def reaction_s(self) -> float | None:
        return median(self.reactions_s) if self.reactions_s else None


def showing_of(outcome: Outcome, player: str) -> Showing:
    reactions_s, firsts, leads = list[float](), list[Feat](), list[Feat]()
    races = races_won = 0
    for ruled in outcome.rounds:
        timed = dict(_timed_presses(ruled, player))
        reactions_s += timed.values()
        for call, race in _numbered(ruled):
            is_first = call.player == player
            if race and player in call.rivals:
                races, races_won = races + 1, races_won + is_first
            if is_first and call.token in timed:
                firsts.append(Feat(timed[call.token], ruled.number, race))
                if call.reason == "first" and call.gap_s and not call.head_starts_s:
                    leads.append(Feat(call.gap_s, ruled.number, race))
    quickest, narrowest = (min(each, key=lambda feat: feat.time_s, default=None) for each in (firsts, leads))
    has_won = player in outcome.winners
    return Showing(outcome.scores[player], has_won, races, races_won, tuple(reactions_s), quickest, narrowest)


def _numbered(ruled: RuledRound) -> Iterator[tuple[Call, int | None]]:
    races = 0
    for call in ruled.calls:
        races += call.is_contested
        yield call, races if call.is_contested else None


def _timed_presses(ruled: RuledRound, player: str) -> Iterator[tuple[str, float]]:
    """Each token with the reaction to it, latest first, if the camera timed a fair press on it."""
    if any(flag.player == player and flag.kind in ("false_start", "peeked") for flag in ruled.flags):
        return
    corrections = (amendment.correction for amendment in ruled.amendments)
    by_hand = {(line.token, line.at_s) for line in corrections if isinstance(line, AddPress)}
    for judged in reversed(ruled.presses):
        press = judged.press
        is_fair = judged.on_card and judged.void is None and judged.reaction_s >= QUICKEST_REACTION_S
        was_seen = press.margin_s <= WIDEST_MARGIN_S and (press.token, press.at_s) not in by_hand
        if press.player == player and is_fair and was_seen:
            yield press.token, round(judged.reaction_s, 3)
