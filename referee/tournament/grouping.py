"""Who shares a table: a search for the cheapest grouping of numbered players.

Costs are ranked so that no amount of a later one outweighs an earlier one in practice:
a rematch, then another turn at a small table, then a gap in standing.
All budgets count steps, not seconds, so the result is the same on every machine.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

REMATCH_COST = 1_000_000.0
SMALL_TABLE_COST = 1_000.0
# Tables are kept in order of standing, so a useful swap is with a table nearby.
NEAR_TABLES = 5
# Swaps tried without a new best before the repair gives up; it then has tried every table.
REPAIR_PATIENCE = 400
# A swapped player stays put for about this many steps, which lets the repair leave a dead end.
TABU_STEPS = 4
# Rematches are only ever hard to avoid in a small field, where a full search is affordable.
EXHAUSTIVE_PLAYERS = 100
EXHAUSTIVE_STEPS = 400_000
NOISE = 1e-6  # a gain smaller than this is rounding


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
    plan = _Plan(entrants, _by_standing(entrants, sizes)).polished()
    if plan.rematches():
        plan = _Plan(entrants, _repair(plan, random)).polished()
    may_search = plan.rematches() and len(entrants) <= EXHAUSTIVE_PLAYERS
    if may_search and (tables := _FullSearch(entrants, sizes).run()):
        plan = _Plan(entrants, tables).polished()
    return sorted(plan.tables, key=_mean)


def _mean(table: Sequence[int]) -> float:
    return sum(table) / len(table)


def _by_standing(entrants: Sequence[Entrant], sizes: Sequence[int]) -> list[list[int]]:
    """Fill the small tables with those who have had fewest, and all tables in order of standing."""
    small, large = sizes[-1], sizes[0]
    queue = sorted(range(len(entrants)), key=lambda index: (entrants[index].small_tables, -index))
    split = small * sizes.count(small)
    pools = ((sorted(queue[:split]), small), (sorted(queue[split:]), large))
    return [pool[start : start + size] for pool, size in pools for start in range(0, len(pool), size)]


class _Plan:
    """A grouping that can price and make swaps."""

    def __init__(self, entrants: Sequence[Entrant], tables: list[list[int]]) -> None:
        self.entrants = entrants
        self.tables = sorted(tables, key=_mean)
        self.full_size = max(map(len, tables))
        self.home = {player: number for number, table in enumerate(self.tables) for player in table}

    def meetings(self, player: int) -> int:
        met = self.entrants[player].met
        return sum(met.get(other, 0) for other in self.tables[self.home[player]])

    def rematches(self) -> int:
        return sum(map(self.meetings, self.home)) // 2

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

    def polished(self) -> "_Plan":
        """Swap for as long as any swap gains, looking again only at the tables that changed."""
        unsettled = set(self.home)
        while unsettled:
            players, unsettled = sorted(unsettled), set()
            for player in players:
                change, other = min(self.swaps(player, NEAR_TABLES), default=(0.0, player))
                if change < -NOISE:
                    self.swap(player, other)
                    unsettled.update(self.tables[self.home[player]], self.tables[self.home[other]])
        return self


def _repair(plan: _Plan, random: Random) -> list[list[int]]:
    """Tabu search: move a player who has a rematch, even at a loss, and keep the best grouping seen."""
    best, fewest = [list(table) for table in plan.tables], plan.rematches()
    free_at: dict[int, int] = {}
    step = last_gain = 0
    while fewest and step - last_gain < REPAIR_PATIENCE:
        step += 1
        player = random.choice([player for player in plan.home if plan.meetings(player)])
        swaps = plan.swaps(player, NEAR_TABLES + step - last_gain)
        _, other = min((swap for swap in swaps if free_at.get(swap[1], 0) <= step), default=(0, player))
        plan.swap(player, other)
        free_at[player] = free_at[other] = step + 1 + random.randrange(TABU_STEPS)
        if (rematches := plan.rematches()) < fewest:
            best, fewest, last_gain = [list(table) for table in plan.tables], rematches, step
    return best


class _FullSearch:
    """Backtracking for a grouping with no rematch at all. Sets of players are bit masks."""

    def __init__(self, entrants: Sequence[Entrant], sizes: Sequence[int]) -> None:
        self.everyone = (1 << len(entrants)) - 1
        self.strangers = [
            self.everyone & ~sum(1 << other for other in (index, *entrant.met))
            for index, entrant in enumerate(entrants)
        ]
        self.sizes = Counter(sizes)
        self.dead_ends: set[int] = set()
        self.steps_left = EXHAUSTIVE_STEPS

    def run(self) -> list[list[int]] | None:
        return self._seat(self.everyone, self.sizes)

    def _seat(self, unseated: int, sizes: Counter[int]) -> list[list[int]] | None:
        if not unseated:
            return []
        if unseated in self.dead_ends:
            return None
        self.steps_left -= unseated.bit_count()
        hardest = min(_members(unseated), key=lambda player: (self.strangers[player] & unseated).bit_count())
        for size in sizes:
            for table in self._tables([hardest], self.strangers[hardest] & unseated, size):
                rest = self._seat(unseated & ~sum(1 << player for player in table), sizes - Counter([size]))
                if rest is not None:
                    return [table, *rest]
        self.dead_ends.add(unseated)
        return None

    def _tables(self, seated: list[int], candidates: int, size: int) -> Iterator[list[int]]:
        if len(seated) == size:
            yield seated
            return
        for player in _members(candidates):
            self.steps_left -= 1
            if self.steps_left < 0 or len(seated) + candidates.bit_count() < size:
                return
            candidates &= ~(1 << player)
            yield from self._tables([*seated, player], candidates & self.strangers[player], size)


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
