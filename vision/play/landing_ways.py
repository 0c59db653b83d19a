"""The ways in which a hand comes to a stop, each as a sum of curves whose sizes are roughly known.

A curve is a function of the time left until touchdown. Sizes are given for three channels: how far
back and how far aside the hand is, in hand lengths, and how much larger it looks than at rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from vision.kinds import Array

UNIT_S = 0.1  # sizes are what a curve has reached this long before touchdown
GIVE_S = 0.03  # after touchdown the wrist sinks for about this long, and comes up again

Approach = Callable[[Array], list[Array]]
Sizes = tuple[tuple[float, float], tuple[float, float], tuple[float, float]]  # mean and spread, by channel


@dataclass(frozen=True, eq=False)
class Way:
    chance: float
    curves: Callable[[Array], Array]
    means: Array  # by channel and curve
    spreads: Array


def _way(chance: float, approach: Approach, *sizes: Sizes, skid_s: float = 0.06, lag_s: float = 0.0) -> Way:
    """`sizes` are those of the approach's curves, and lastly of the skid.

    A glancing landing rounds its corner off, which then seems to come `lag_s` late.
    """

    def curves(left_s: Array) -> Array:
        left_s = left_s + lag_s
        after_s = np.maximum(-left_s, 0)
        give = after_s / GIVE_S * np.exp(1 - after_s / GIVE_S)
        rest = [np.maximum(1 - after_s / skid_s, 0) ** 2, give, after_s / UNIT_S, np.ones_like(left_s)]
        return np.stack([*approach(np.maximum(left_s, 0)), *rest], axis=-1)

    means, spreads = np.array([*sizes, GIVE, SWAY, ANYWHERE]).T
    return Way(chance, curves, means, spreads)


def _reach(left_s: Array) -> list[Array]:
    return [(left_s / UNIT_S) ** power for power in (1, 2, 3)]


def _drop(lasts_s: float, left_s: Array) -> list[Array]:
    """A fall from rest; the same with a push or a brake; and the drift before it."""
    to_go = 1 - (1 - np.minimum(left_s / lasts_s, 1)) ** 2
    return [to_go, to_go * (1 - to_go), np.maximum(left_s - lasts_s, 0) / UNIT_S]


SWAY: Sizes = ((0, 0.003), (0, 0.003), (0, 0.002))
ANYWHERE: Sizes = ((0, 0.05), (0, 0.05), (0, 0.05))
GIVE: Sizes = ((0, 0.002), (0, 0.002), (-0.002, 0.003))
GRIP: Sizes = ((0, 0.003), (0, 0.003), (0, 0.001))
SHORT_SKID: Sizes = ((0.028, 0.01), (0, 0.01), (0, 0.002))
LONG_SKID: Sizes = ((0.06, 0.02), (0, 0.015), (0, 0.002))
STRIKE: Sizes = ((0.1, 0.12), (0, 0.06), (0.06, 0.025))
HARD_STRIKE: Sizes = ((0.22, 0.12), (0, 0.08), (0.06, 0.025))
NO_STRIKE: Sizes = ((0, 0.005), (0, 0.005), (0, 0.004))
BRAKING: Sizes = ((0.25, 0.2), (0, 0.1), (0, 0.025))
EASING: Sizes = ((0, 0.1), (0, 0.05), (0, 0.012))
FALL: Sizes = ((0.08, 0.08), (0, 0.05), (0.04, 0.02))
PUSH: Sizes = ((0, 0.02), (0, 0.01), (0, 0.008))
DRIFT: Sizes = ((0, 0.01), (0, 0.01), (0, 0.005))

# The first is no landing: the hand glides to a halt in the air.
WAYS = (
    _way(1.0, _reach, NO_STRIKE, BRAKING, EASING, GRIP),
    _way(0.35, _reach, STRIKE, BRAKING, EASING, GRIP, lag_s=0.002),
    _way(0.13, _reach, HARD_STRIKE, BRAKING, EASING, SHORT_SKID, skid_s=0.055, lag_s=0.003),
    _way(0.1, _reach, HARD_STRIKE, BRAKING, EASING, LONG_SKID, skid_s=0.075, lag_s=0.003),
    _way(0.1, _reach, HARD_STRIKE, BRAKING, EASING, LONG_SKID, skid_s=0.115, lag_s=0.003),
    *(_way(0.09, partial(_drop, lasts_s), FALL, PUSH, DRIFT, GRIP) for lasts_s in (0.06, 0.08, 0.1, 0.13)),
)
