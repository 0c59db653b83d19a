"""OpenSkill ratings. They are shown beside the standings and decide nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from openskill.models import PlackettLuce

from referee.tournament.state import Tournament

_MODEL = PlackettLuce()


@dataclass(frozen=True, order=True)
class Rating:
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma


def ratings(tournament: Tournament) -> dict[str, Rating]:
    """Games are rated by round, whatever order they were entered in; a round's tables share no player."""
    current = {player.name: Rating() for player in tournament.players}
    for table in tournament.tables():
        if table.outcome:
            current |= rated(table.outcome.scores, current)
    return current


def rated(scores: Mapping[str, int], before: Mapping[str, Rating]) -> dict[str, Rating]:
    """The ratings of one game's players after it."""
    places = {name: 1 + sum(other > score for other in scores.values()) for name, score in scores.items()}
    # Some releases rate tied players by list order (vivekjoshy/openskill.py issue 166). An order that
    # comes from the game alone keeps seats and names out of it, down to the rounding.
    names = sorted(scores, key=lambda name: (places[name], before[name]))
    teams = [[_MODEL.rating(before[name].mu, before[name].sigma)] for name in names]
    after = _MODEL.rate(teams, ranks=[places[name] for name in names])
    return {name: Rating(team[0].mu, team[0].sigma) for name, team in zip(names, after, strict=True)}
