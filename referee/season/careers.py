"""Each person's record over some finished games."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import permutations
from statistics import median
from typing import Literal

from referee.season.games import SavedGame
from referee.season.showings import Feat, Showing
from referee.tournament.names import alphabetical_key
from referee.tournament.ratings import Rating, rated

BestKind = Literal["quickest", "narrowest"]
Meeting = Literal["ahead", "level", "behind"]
BEST_KINDS: tuple[BestKind, ...] = ("quickest", "narrowest")


@dataclass(frozen=True)
class Best:
    feat: Feat
    game: SavedGame


@dataclass
class Career:
    player: str
    games: list[SavedGame] = field(default_factory=list)  # oldest first
    rating: Rating = field(default_factory=Rating)
    # For each rival, how their games together ended for this player.
    meetings: dict[str, Counter[Meeting]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def showings(self) -> list[Showing]:
        return [game.showings[self.player] for game in self.games]

    @property
    def wins(self) -> int:
        return sum(showing.has_won for showing in self.showings)

    @property
    def races(self) -> int:
        return sum(showing.races for showing in self.showings)

    @property
    def races_won(self) -> int:
        return sum(showing.races_won for showing in self.showings)

    @property
    def reaction_s(self) -> float | None:
        """The median."""
        reactions_s = [each for showing in self.showings for each in showing.reactions_s]
        return median(reactions_s) if reactions_s else None

    @property
    def weeks(self) -> dict[date, float]:
        """The median reaction in each week that has one, by its Monday."""
        weeks: dict[date, list[float]] = defaultdict(list)
        for game in self.games:
            day = game.played.date()
            weeks[day - timedelta(day.weekday())] += game.showings[self.player].reactions_s
        return {monday: median(reactions_s) for monday, reactions_s in weeks.items() if reactions_s}

    @property
    def bests(self) -> dict[BestKind, Best]:
        """An equal time does not replace an earlier one."""
        bests: dict[BestKind, Best] = {}
        for game, kind in ((game, kind) for game in self.games for kind in BEST_KINDS):
            feat = getattr(game.showings[self.player], kind)
            if feat and (kind not in bests or feat.time_s < bests[kind].feat.time_s):
                bests[kind] = Best(feat, game)
        return bests


def careers(games: Iterable[SavedGame], first: date | None = None, last: date | None = None) -> list[Career]:
    """From the finished games of those days, with the most wins first. Ratings begin with the period."""
    people: dict[str, Career] = {}
    for game in games:
        if not (game.is_finished and (first or date.min) <= game.played.date() <= (last or date.max)):
            continue
        scores = {name: showing.score for name, showing in game.showings.items()}
        for name in scores:
            people.setdefault(name, Career(name)).games.append(game)
        for (name, own), (rival, theirs) in permutations(scores.items(), 2):
            people[name].meetings[rival][
                "ahead" if own > theirs else "behind" if own < theirs else "level"
            ] += 1
        if len(scores) > 1:
            for name, rating in rated(scores, {name: people[name].rating for name in scores}).items():
                people[name].rating = rating
    return sorted(people.values(), key=lambda c: (-c.wins, -c.rating.mu, alphabetical_key(c.player)))
