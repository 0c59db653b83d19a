"""Pairs the items of two lists one to one, at the least total cost."""

import math
from collections.abc import Hashable, Mapping
from typing import TypeVar

Left = TypeVar("Left", bound=Hashable)
Right = TypeVar("Right", bound=Hashable)


def best_pairs(costs: Mapping[tuple[Left, Right], float], limit: float) -> dict[Left, Right]:
    """A pair that costs more than `limit`, or has no cost, is never made."""
    allowed = {pair: cost for pair, cost in costs.items() if cost <= limit}
    if not allowed:
        return {}
    # SciPy is slow to load, and most runs have nothing to pair.
    from scipy.optimize import linear_sum_assignment

    lefts = list(dict.fromkeys(left for left, _ in allowed))
    rights = list(dict.fromkeys(right for _, right in allowed))
    unpaired = math.nextafter(limit, math.inf)
    matrix = [[allowed.get((left, right), unpaired) for right in rights] for left in lefts]
    pairs = ((lefts[row], rights[column]) for row, column in zip(*linear_sum_assignment(matrix), strict=True))
    return dict(pair for pair in pairs if pair in allowed)
