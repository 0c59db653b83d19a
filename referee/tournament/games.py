"""From a game record to the outcome that a tournament counts, and whether it must wait for a ruling."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from referee.record.events import Correction, Record, Ruling, Undo
from referee.record.reading import extended
from referee.rules.game import rule
from referee.rules.outcome import Outcome as Ruled
from referee.rules.stats import player_stats
from referee.tournament.state import Conduct, OpenCall, Outcome
from referee.tournament.wording import Refusal

# The rulings on nine two-way calls, in every combination, take about a second. With more, the game is
# held rather than guessed at.
MOST_DERIVATIONS = 1024

Verdict = Callable[[Ruled], Hashable]


def outcome_of(record: Record, names: Sequence[str], *, places_matter: bool, stopped: bool) -> Outcome:
    """`names` are the roster's, in the record's order. In a `stopped` game most tokens win, 7 or not."""
    ruled = rule(record)
    known = dict(zip(ruled.players, names, strict=True))
    held = _could_change(record, _verdict(places_matter, stopped))
    if not (ruled.winners or stopped or held):
        raise Refusal("winner")
    calls = (
        OpenCall(n, call.token, tuple(known[name] for name in call.tied)) for n, call in ruled.open_calls
    )
    scores = {known[name]: ruled.scores[name] for name in ruled.players}
    return Outcome(scores, tuple(calls), held, _conduct(ruled, known))


def is_same_game(one: Record, other: Record) -> bool:
    """Whether they differ at most in corrections, or in how much of the game they hold."""
    seen = [[e for e in record.events if not isinstance(e, Correction | Undo)] for record in (one, other)]
    shorter, longer = sorted(seen, key=len)
    return one.game == other.game and (one.game.id is not None or longer[: len(shorter)] == shorter)


def adds_nothing(new: Record, old: Record) -> bool:
    return new.game == old.game and old.events[: len(new.events)] == new.events


def _verdict(places_matter: bool, stopped: bool) -> Verdict:
    def verdict(ruled: Ruled) -> Hashable:
        if not (ruled.winners or stopped):
            return None
        outcome = Outcome(ruled.scores)
        return tuple(map(outcome.place, ruled.players)) if places_matter else outcome.winners

    return verdict


def _could_change(record: Record, verdict: Verdict) -> bool:
    """Derive the game under every way of ruling on its open calls."""
    as_it_stands, untried = verdict(rule(record)), [record]
    for _ in range(MOST_DERIVATIONS):
        if not untried:
            return False
        ruled = rule(variant := untried.pop())
        if verdict(ruled) != as_it_stands:
            return True
        for number, call in ruled.open_calls[:1]:
            untried += [extended(variant, Ruling(number, call.token, player)) for player in call.tied]
    return bool(untried)


def _conduct(ruled: Ruled, known: Mapping[str, str]) -> dict[str, Conduct]:
    flags = [(flag.kind, flag.player) for played in ruled.rounds for flag in played.flags]
    return {
        known[name]: Conduct(
            reactions_s=tuple(round(reaction_s, 4) for reaction_s in stats.reactions_s),
            presses=stats.presses,
            penalty_tokens=stats.penalties,
            false_moose=flags.count(("false_moose", name)),
            false_starts=flags.count(("false_start", name)),
        )
        for name, stats in player_stats(ruled).items()
    }
