"""Backtracking for groupings with no rematch at all, in a small field. Sets of players are bit masks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

# About a second in all. Steps, not seconds, so that every machine gives up at the same point.
STEPS_FOR_THIS_ROUND = 400_000
STEPS_FOR_THE_NEXT = 400_000

Tables = list[list[int]]


class FullSearch:
    def __init__(self, met: Sequence[Iterable[int]], sizes: Sequence[int]) -> None:
        everyone = _mask(range(len(met)))
        self._strangers = [everyone & ~_mask({player, *rivals}) for player, rivals in enumerate(met)]
        self._sizes = Counter(sizes)
        self._steps_ahead = STEPS_FOR_THE_NEXT

    def groupings(self) -> Iterator[Tables]:
        return _Backtracking(self._strangers, STEPS_FOR_THIS_ROUND).groupings(self._sizes)

    def leaves_a_way(self, tables: Tables) -> bool:
        """Whether a round with no rematch is known to be possible after these tables have played."""
        after = list(self._strangers)
        for table in tables:
            for player in table:
                after[player] &= ~_mask(table)
        walk = _Backtracking(after, self._steps_ahead)
        found = next(walk.groupings(self._sizes), None)
        self._steps_ahead = walk.steps_left
        return found is not None

    def is_dead_end(self, tables: Tables) -> bool:
        """Whether a rematch is proven unavoidable. A search that gave up does not count."""
        return not self.leaves_a_way(tables) and self._steps_ahead > 0


class _Backtracking:
    def __init__(self, strangers: Sequence[int], steps: int) -> None:
        self._strangers = strangers
        self._hopeless: set[int] = set()
        self.steps_left = steps

    def groupings(self, sizes: Counter[int]) -> Iterator[Tables]:
        return self._seat(_mask(range(len(self._strangers))), sizes)

    def _seat(self, unseated: int, sizes: Counter[int]) -> Iterator[Tables]:
        if not unseated:
            yield []
        elif unseated not in self._hopeless:
            self._hopeless.add(unseated)
            self.steps_left -= unseated.bit_count()
            hardest = min(_members(unseated), key=lambda one: (self._strangers[one] & unseated).bit_count())
            for size in sizes:
                for table in self._tables([hardest], self._strangers[hardest] & unseated, size):
                    for rest in self._seat(unseated & ~_mask(table), sizes - Counter([size])):
                        self._hopeless.discard(unseated)
                        yield [list(table), *rest]

    def _tables(self, seated: list[int], candidates: int, size: int) -> Iterator[list[int]]:
        if len(seated) == size:
            yield seated
            return
        for player in _members(candidates):
            self.steps_left -= 1
            if self.steps_left < 0 or len(seated) + candidates.bit_count() < size:
                return
            candidates &= ~(1 << player)
            yield from self._tables([*seated, player], candidates & self._strangers[player], size)


def _mask(players: Iterable[int]) -> int:
    return sum(1 << player for player in players)


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
