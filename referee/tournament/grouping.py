"""Who shares a table: a search for the cheapest grouping of numbered players.

Costs are ranked so that no amount of a later one outweighs an earlier one in practice:
a rematch, then another turn at a small table, then a gap in standing.
All budgets count steps, not seconds, so the result is the same on every machine.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from referee.tournament.full_search import FullSearch

REMATCH_COST = 1_000_000.0
SMALL_TABLE_COST = 1_000.0
# Tables are kept in order of standing, so a useful swap is with a table nearby.
NEAR_PLAYERS = 20
# Swaps tried without a new best before the repair gives up; it then has tried every table.
REPAIR_PATIENCE = 400
# A swapped player stays put for about this many steps, which lets the repair leave a dead end.
TABU_STEPS = 4
# Rematches are only ever hard to avoid in a small field, where a full search is affordable.
FULL_SEARCH_PLAYERS = 100
MOST_ALTERNATIVES = 500
LEAST_GAIN = 1e-6  # a gain smaller than this is rounding


@dataclass(frozen=True)
class Entrant:
    level: float  # standing, in wins
    small_tables: int
    met: Mapping[int, int]  # rival's index -> games together


def table_sizes(players: int, table_size: int) -> list[int]:
    """The fewest tables, at most one apart, larger first. Nobody sits alone: pairs may leave one of 3."""
    tables = min(-(-players // table_size), players // 2)
    size, larger = divmod(players, tables)
    return [size + 1] * larger + [size] * (tables - larger)


def group(entrants: Sequence[Entrant], table_size: int, random: Random) -> list[list[int]]:
    """Tables of indices into `entrants`, which come best first; the strongest table comes first."""
    sizes = table_sizes(len(entrants), table_size)
    plan = _Grouping(entrants, _by_standing(entrants, sizes)).polished()
    if plan.rematches():
        plan = _Grouping(entrants, _repair(plan, random)).polished()
    if len(entrants) <= FULL_SEARCH_PLAYERS:
        plan = _searched(plan, FullSearch([entrant.met for entrant in entrants], sizes))
    return sorted(plan.tables, key=_mean)


def _searched(plan: "_Grouping", search: FullSearch) -> "_Grouping":
    """Avoid rematches if that can be done at all, and if possible leave a way to avoid them next round.

    Sixteen players can play five rounds without one, but most third rounds rule out a fourth.
    """
    if not plan.rematches() and not search.is_dead_end(plan.tables):
        return plan
    others = [_Grouping(plan.entrants, tables) for tables in islice(search.groupings(), MOST_ALTERNATIVES)]
    others.sort(key=_Grouping.cost)
    for other in others:
        if search.leaves_a_way(other.tables):
            return other
    return min([plan, *(other.polished() for other in others[:1])], key=_Grouping.cost)


def _mean(table: Sequence[int]) -> float:
    return sum(table) / len(table)


def _by_standing(entrants: Sequence[Entrant], sizes: Sequence[int]) -> list[list[int]]:
    """Fill the small tables with those who have had fewest, and all tables in order of standing."""
    small, large = sizes[-1], sizes[0]
    queue = sorted(range(len(entrants)), key=lambda index: (entrants[index].small_tables, -index))
    split = small * sizes.count(small)
    pools = ((sorted(queue[:split]), small), (sorted(queue[split:]), large))
    return [pool[start : start + size] for pool, size in pools for start in range(0, len(pool), size)]


class _Grouping:
    """A grouping that can price and make swaps."""

    def __init__(self, entrants: Sequence[Entrant], tables: list[list[int]]) -> None:
        self.entrants = entrants
        self.tables = sorted(tables, key=_mean)
        self.full_size = max(map(len, tables))
        self.near_tables = -(-NEAR_PLAYERS // self.full_size)
        self.fewest_small_tables = min(entrant.small_tables for entrant in entrants)
        self.home = {player: number for number, table in enumerate(self.tables) for player in table}

    def meetings(self, player: int) -> int:
        met = self.entrants[player].met
        return sum(met.get(other, 0) for other in self.tables[self.home[player]])

    def rematches(self) -> int:
        return sum(map(self.meetings, self.home)) // 2

    def cost(self) -> float:
        return sum(self._cost(player, player) for player in self.home)

    def _reach(self, player: int) -> int:
        """How far to look for swaps. A player who is at a small table out of turn may swap with any table."""
        is_small = len(self.tables[self.home[player]]) < self.full_size
        is_out_of_turn = is_small and self.entrants[player].small_tables > self.fewest_small_tables
        return len(self.tables) if is_out_of_turn else self.near_tables

    def _cost(self, player: int, instead_of: int) -> float:
        """What `player` adds by taking the chair of `instead_of`."""
        entrant, table = self.entrants[player], self.tables[self.home[instead_of]]
        cost = SMALL_TABLE_COST * entrant.small_tables if len(table) < self.full_size else 0.0
        for other in table:
            if other != instead_of:
                gap = entrant.level - self.entrants[other].level
                cost += REMATCH_COST * entrant.met.get(other, 0) + gap * gap / len(table)
        return cost

    def swaps(self, player: int, reach: int) -> Iterator[tuple[float, int]]:
        """The change in cost for each partner within `reach` tables."""
        home, now = self.home[player], self._cost(player, player)
        for table in self.tables[max(home - reach, 0) : home] + self.tables[home + 1 : home + reach + 1]:
            for other in table:
                after = self._cost(player, other) + self._cost(other, player)
                yield after - now - self._cost(other, other), other

    def swap(self, one: int, other: int) -> None:
        first, second = self.tables[self.home[one]], self.tables[self.home[other]]
        first[first.index(one)], second[second.index(other)] = other, one
        self.home[one], self.home[other] = self.home[other], self.home[one]

    def polished(self) -> "_Grouping":
        """Swap for as long as any swap gains, looking again only at the tables that changed."""
        unsettled = set(self.home)
        while unsettled:
            players, unsettled = sorted(unsettled), set()
            for player in players:
                change, other = min(self.swaps(player, self._reach(player)), default=(0.0, player))
                if change < -LEAST_GAIN:
                    self.swap(player, other)
                    unsettled.update(self.tables[self.home[player]], self.tables[self.home[other]])
        return self


def _repair(plan: _Grouping, random: Random) -> list[list[int]]:
    """Tabu search: move a player who has a rematch, even at a loss, and keep the best grouping seen."""
    best, fewest = [list(table) for table in plan.tables], plan.rematches()
    free_at: dict[int, int] = {}
    step = last_gain = 0
    while fewest and step - last_gain < REPAIR_PATIENCE:
        step += 1
        player = random.choice([player for player in plan.home if plan.meetings(player)])
        swaps = plan.swaps(player, plan.near_tables + step - last_gain)
        _, other = min((swap for swap in swaps if free_at.get(swap[1], 0) <= step), default=(0, player))
        plan.swap(player, other)
        free_at[player] = free_at[other] = step + 1 + random.randrange(TABU_STEPS)
        if (rematches := plan.rematches()) < fewest:
            best, fewest, last_gain = [list(table) for table in plan.tables], rematches, step
    return best
