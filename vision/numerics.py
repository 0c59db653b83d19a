"""What judging would otherwise take from SciPy, whose import costs 45 MB and half a second."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vision.kinds import Array


def expit(log_odds: ArrayLike) -> Array:
    """Their chances."""
    return np.asarray(0.5 + 0.5 * np.tanh(np.multiply(log_odds, 0.5)))


def logit(chances: ArrayLike) -> Array:
    """Their log odds."""
    return np.asarray(np.log(np.divide(chances, np.subtract(1, chances))))


def distances(points: ArrayLike, others: ArrayLike) -> Array:
    """By point and other point."""
    (x, y), (other_x, other_y) = (np.reshape(each, (-1, 2)).T for each in (points, others))
    return np.asarray(np.hypot(x[:, None] - other_x, y[:, None] - other_y))


def smoothed(values: Array, sigma: float) -> Array:
    """By a Gaussian along the last axis, which is mirrored at its ends."""
    rows, size = values.reshape(-1, values.shape[-1]), (2 * round(4 * sigma) + 1, 1)
    return cv2.GaussianBlur(rows, size, sigma, borderType=cv2.BORDER_REFLECT).reshape(values.shape)


def cheapest_pairs(costs: Sequence[Sequence[float]], limit: float) -> dict[int, int]:
    """Columns with their rows, one to one, at the least total cost. A row may stay unpaired for `limit`.

    It is the Hungarian method: each row takes a free column, by the cheapest chain of rows that move over.
    """
    columns = len(costs[0]) if len(costs) else 0
    padded = [[*row, *[limit] * len(costs)] for row in costs]
    prices, owners = [0.0] * (columns + len(costs)), dict[int, int]()
    for new, own_costs in enumerate(padded):
        # By column: what the cheapest chain to it costs, and the column before it in that chain.
        ahead = {column: (own_costs[column] + price, -1) for column, price in enumerate(prices)}
        reached: dict[int, tuple[float, int]] = {}
        while True:
            column = min(ahead, key=ahead.__getitem__)
            total, _ = reached[column] = ahead.pop(column)
            if column not in owners:
                break
            row = padded[owners[column]]
            for other in ahead:
                by_it = total + row[other] + prices[other] - row[column] - prices[column]
                ahead[other] = min(ahead[other], (by_it, column), key=lambda chain: chain[0])
        for each, (cost, _) in reached.items():
            prices[each] += total - cost
        while column >= 0:
            before = reached[column][1]
            owners[column], column = owners.get(before, new), before
    return {column: row for column, row in owners.items() if padded[row][column] < limit}
