"""From a game record to the outcome that a tournament counts, and whether it must wait for a ruling."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import fields

from msgspec.structs import replace

from referee.errors import BadInput
from referee.house_rules import Handicap
from referee.questions import open_queries
from referee.record.events import Correction, Press, Record, Undo
from referee.rules.game import rule
from referee.rules.outcome import Outcome as Ruled
from referee.rules.stats import player_stats
from referee.tournament.state import Conduct, GameResult, OpenCall, Tournament, Variant

# The rulings on nine two-way calls, in every combination, take about a second. With more, the game is
# held rather than guessed at.
MOST_DERIVATIONS = 1024

Verdict = Callable[[Ruled], Hashable]


def outcome_of(record: Record, names: Sequence[str], *, places_matter: bool, stopped: bool) -> GameResult:
    """`names` are the roster's, in the record's order. In a `stopped` game the most tokens win."""
    ruled = rule(record)
    known = dict(zip(ruled.players, names, strict=True))
    held = _could_change(record, _verdict(places_matter, stopped))
    if not (ruled.winners or stopped or held):
        raise BadInput("no_winner", n=record.game.target)
    calls = (
        OpenCall(n, call.token, tuple(known[name] for name in call.tied)) for n, call in ruled.open_calls
    )
    scores = {known[name]: ruled.scores[name] for name in ruled.players}
    doubts = (OpenCall(q.card, q.token or "", ()) for q in open_queries(ruled) if q.kind != "close")
    return GameResult(
        scores, tuple(calls), held, _conduct(ruled, known), doubts=tuple(doubts), cast=tuple(names)
    )


def follows_the_rules(tournament: Tournament, record: Record, names: Sequence[str]) -> bool:
    """Whether it has the variant and the house rules that the desk has set. `names` are as above."""
    ruled = rule(record)
    game, wanted = ruled.game, tournament.handicaps_of(names)
    variant = Variant(**{each.name: getattr(game, each.name) for each in fields(Variant)})
    played = (Handicap(game.head_start_s(player), player in game.children) for player in ruled.players)
    return tournament.variant in (None, variant) and all(
        wanted.get(name, handicap) == handicap for name, handicap in zip(names, played, strict=True)
    )


def is_same_game(one: Record, other: Record) -> bool:
    """Whether they differ at most in corrections, or in how much of the game they hold."""
    seen = [[e for e in record.events if not isinstance(e, Correction | Undo)] for record in (one, other)]
    shorter, longer = sorted(seen, key=len)
    return one.opening == other.opening and (one.game.id is not None or longer[: len(shorter)] == shorter)


def adds_nothing(new: Record, old: Record) -> bool:
    return new.opening == old.opening and old.events[: len(new.events)] == new.events


def is_judged_again(one: Record, other: Record) -> bool:
    """Whether both have every press at the same time, from a recording of the same name."""
    first, second = ([e.at_s for e in record.events if isinstance(e, Press)] for record in (one, other))
    return one.game.source is not None and one.game.source == other.game.source and first == second


def corrections_to_keep(new: Record, old: Record) -> list[Correction]:
    """The corrections that only the older copy has, except where the newer one corrects the same call."""

    def call(correction: Correction) -> Hashable:
        about = getattr(correction, "token", None) or tuple(getattr(correction, "owners", ()))
        return type(correction), getattr(correction, "round", None), about

    theirs, ours = rule(new).amendments, rule(old).amendments
    shared = 0
    while shared < min(len(theirs), len(ours)) and theirs[shared].correction == ours[shared].correction:
        shared += 1
    answered = {call(amendment.correction) for amendment in theirs[shared:] if not amendment.undone}
    return [a.correction for a in ours[shared:] if not a.undone and call(a.correction) not in answered]


def _verdict(places_matter: bool, stopped: bool) -> Verdict:
    def verdict(ruled: Ruled) -> Hashable:
        if not (ruled.winners or stopped):
            return None
        outcome = GameResult(ruled.scores)
        return tuple(map(outcome.place, ruled.players)) if places_matter else outcome.winners

    return verdict


def _could_change(record: Record, verdict: Verdict) -> bool:
    """Derive the game under every way of answering its open calls and doubts."""

    def answered(variant: Record, answer: Correction) -> Record:
        return replace(variant, events=(*variant.events, answer))

    ruled = rule(record)
    as_it_stands = verdict(ruled)
    # Mostly one answer is enough to change it, and that is found sooner than by trying combinations.
    answers = [answer for query in open_queries(ruled) for answer in query.answers.values()]
    if len(answers) > MOST_DERIVATIONS or any(
        verdict(rule(answered(record, a))) != as_it_stands for a in answers
    ):
        return True
    untried = [record]
    for _ in range(MOST_DERIVATIONS):
        if not untried:
            return False
        ruled = rule(variant := untried.pop())
        if verdict(ruled) != as_it_stands:
            return True
        for query in open_queries(ruled)[:1]:
            untried += [answered(variant, answer) for answer in query.answers.values()]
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
