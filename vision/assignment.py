"""Pairs the items of two lists one to one, at the least total cost. SciPy would take 45 MB for it."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import TypeVar

Left = TypeVar("Left", bound=Hashable)
Right = TypeVar("Right", bound=Hashable)


def best_pairs(costs: Mapping[tuple[Left, Right], float], limit: float) -> dict[Left, Right]:
    """A pair that costs more than `limit`, or has no cost, is never made."""
    allowed = {pair: cost for pair, cost in costs.items() if cost <= limit}
    lefts, rights = list(dict.fromkeys(a for a, _ in allowed)), list(dict.fromkeys(b for _, b in allowed))
    rows, columns = ({item: number for number, item in enumerate(each)} for each in (lefts, rights))
    # Each row has a column of its own, which stands for staying unpaired.
    offers = [{len(rights) + row: math.nextafter(limit, math.inf)} for row in range(len(lefts))]
    for (left, right), cost in allowed.items():
        offers[rows[left]][columns[right]] = cost
    taken = sorted((row, column) for column, row in _owners(offers).items())
    return {lefts[row]: rights[column] for row, column in taken if column < len(rights)}


def _owners(offers: list[dict[int, float]]) -> dict[int, int]:
    """Each column's row, given each row's costs by column.

    It is the Hungarian method: each row takes a free column, by the cheapest chain of rows that move over.
    """
    prices, owners = defaultdict[int, float](float), dict[int, int]()
    for new, own_costs in enumerate(offers):
        # By column: what the cheapest chain to it costs, and the column before it in that chain.
        ahead = {column: (cost + prices[column], -1) for column, cost in own_costs.items()}
        reached: dict[int, tuple[float, int]] = {}
        while True:
            column = min(ahead, key=ahead.__getitem__)
            total, _ = reached[column] = ahead.pop(column)
            if column not in owners:
                break
            moving = offers[owners[column]]
            for other in moving.keys() - reached.keys():
                chain = total + moving[other] + prices[other] - moving[column] - prices[column], column
                ahead[other] = min(ahead.get(other, chain), chain)
        for each, (cost, _) in reached.items():
            prices[each] += total - cost
        while column >= 0:
            before = reached[column][1]
            owners[column], column = owners.get(before, new), before
    return owners
