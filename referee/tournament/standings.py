"""The standings, derived afresh from the results that count, each place with its reason."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from math import fsum
from statistics import median
from typing import NamedTuple

from referee.tournament.ratings import Rating, ratings
from referee.tournament.state import Conduct, GameResult, Tournament, TournamentTable

COMPARED_DIGITS = 9  # sums of thirds and fifths that are equal must compare as equal
Games = Mapping[str, Sequence[GameResult]]


class Swiss(NamedTuple):
    """What ranks the Swiss rounds: wins, then the tie-breaks in order. More is better."""

    wins: int
    sole_wins: int
    rivals_beaten: float
    rivals_strength: float
    tokens: int


@dataclass(frozen=True)
class Reason:
    """The first criterion that parts a player from a neighbour in the standings.

    `criterion` is a field of `Swiss`, "stage" (went further in the knock-out), "place" (in their last
    knock-out game), or "level" when nothing parts them.
    """

    rival: str
    criterion: str
    own: float = 0
    theirs: float = 0


@dataclass(frozen=True)
class Statistics:
    """From the games that were entered with a record."""

    recorded_games: int
    median_reaction_s: float | None
    best_reaction_s: float | None
    accuracy: float | None
    penalty_tokens: int
    false_moose: int
    false_starts: int


@dataclass(frozen=True)
class Standing:
    rank: int
    player: str
    dropped: bool
    games: int
    wins: int
    shared_wins: int
    tokens: int
    swiss: Swiss
    rating: Rating
    statistics: Statistics
    above: Reason | None  # why not higher
    below: Reason | None  # why not lower


class _RankKey(NamedTuple):
    stage: int  # the last knock-out round reached, 0 for none
    place: int  # in that round's game, negated so that more is better
    tie_breaks: tuple[float, ...]


def standings(tournament: Tournament) -> list[Standing]:
    swiss = swiss_figures(tournament)
    merits = _merits(tournament, swiss)
    order = sorted(sorted(merits, key=str.casefold), key=merits.__getitem__, reverse=True)
    games, rated = _games(tournament.tables()), ratings(tournament)
    dropped = {player.name for player in tournament.players if player.dropped}
    first_with: dict[_RankKey, int] = {}
    rows = []
    for at, name in enumerate(order):
        totals = _swiss(name, games[name], {})
        rows.append(
            Standing(
                rank=first_with.setdefault(merits[name], at + 1),
                player=name,
                dropped=name in dropped,
                games=len(games[name]),
                wins=totals.wins,
                shared_wins=totals.wins - totals.sole_wins,
                tokens=totals.tokens,
                swiss=swiss[name],
                rating=rated[name],
                statistics=_statistics([game.conduct[name] for game in games[name] if game.conduct]),
                above=_reason(name, order[at - 1], merits) if at else None,
                below=_reason(name, order[at + 1], merits) if at + 1 < len(order) else None,
            )
        )
    return rows


def swiss_order(tournament: Tournament, lucky: Collection[str] = ()) -> dict[str, int]:
    """Everyone's Swiss wins, best player first. Lots drawn from the seed part those level on everything.

    The `lucky` have won their lots already.
    """
    swiss = swiss_figures(tournament)

    def lot(name: str) -> tuple[bool, bytes]:
        return name in lucky, sha256(f"{tournament.seed}/{name}".encode()).digest()

    return {name: swiss[name].wins for name in sorted(swiss, key=lambda name: (swiss[name], lot(name)))[::-1]}


def _games(tables: Iterable[TournamentTable]) -> Games:
    games = defaultdict(list)
    for table in tables:
        if outcome := table.outcome:
            for name in table.players:
                games[name].append(outcome)
    return games


def swiss_figures(tournament: Tournament) -> dict[str, Swiss]:
    games = _games(tournament.tables("swiss"))
    win_rate = {name: sum(name in game.winners for game in own) / len(own) for name, own in games.items()}
    return {player.name: _swiss(player.name, games[player.name], win_rate) for player in tournament.players}


def _swiss(name: str, games: Sequence[GameResult], win_rate: Mapping[str, float]) -> Swiss:
    rivals = [win_rate.get(rival, 0) for game in games for rival in game.scores if rival != name]
    return Swiss(
        wins=sum(name in game.winners for game in games),
        sole_wins=sum(game.winners == (name,) for game in games),
        rivals_beaten=round(fsum(_share_beaten(name, game) for game in games), COMPARED_DIGITS),
        rivals_strength=round(fsum(rivals) / len(rivals), COMPARED_DIGITS) if rivals else 0.0,
        tokens=sum(game.scores[name] for game in games),
    )


def _share_beaten(name: str, game: GameResult) -> float:
    """From 0 for last to 1 for first, so that large and small tables weigh the same."""
    own = game.scores[name]
    rivals = [tokens for rival, tokens in game.scores.items() if rival != name]
    return (sum(tokens < own for tokens in rivals) + rivals.count(own) / 2) / len(rivals)


def _merits(tournament: Tournament, swiss: Mapping[str, Swiss]) -> dict[str, _RankKey]:
    merits = {name: _RankKey(0, 0, figures) for name, figures in swiss.items()}
    for table in (*tournament.tables("knockout"), *tournament.tables("final")):
        for name in table.players:
            place = table.outcome.place(name) if table.outcome else 1
            merits[name] = _RankKey(table.round, -place, swiss[name])
    for table in tournament.tables("final"):
        # Equals share the win, so no tie-break may part the winners of the final.
        champions = table.outcome.winners if table.outcome else ()
        merits |= {name: merits[name]._replace(tie_breaks=()) for name in champions}
    return merits


def _reason(name: str, rival: str, merits: Mapping[str, _RankKey]) -> Reason:
    own, theirs = merits[name], merits[rival]
    if own.stage != theirs.stage:
        return Reason(rival, "stage", own.stage, theirs.stage)
    if own.place != theirs.place:
        return Reason(rival, "place", -own.place, -theirs.place)
    for criterion, mine, other in zip(Swiss._fields, own.tie_breaks, theirs.tie_breaks, strict=False):
        if mine != other:
            return Reason(rival, criterion, mine, other)
    return Reason(rival, "level")


def _statistics(games: Sequence[Conduct]) -> Statistics:
    reactions_s = [reaction_s for game in games for reaction_s in game.reactions_s]
    presses = sum(game.presses for game in games)
    return Statistics(
        recorded_games=len(games),
        median_reaction_s=median(reactions_s) if reactions_s else None,
        best_reaction_s=min(reactions_s, default=None),
        accuracy=len(reactions_s) / presses if presses else None,
        penalty_tokens=sum(game.penalty_tokens for game in games),
        false_moose=sum(game.false_moose for game in games),
        false_starts=sum(game.false_starts for game in games),
    )
