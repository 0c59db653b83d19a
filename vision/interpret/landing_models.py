"""The ways in which a hand comes to a stop, each as a sum of curves whose sizes are roughly known.

A curve is a function of the time left until touchdown. Sizes are given for three channels: how far
back and how far aside the hand is, in hand lengths, and how much larger it looks than at rest.
"""

import math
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
class LandingModel:
    chance: float
    curves: Callable[[Array], Array]
    means: Array  # by channel and curve
    spreads: Array


def _model(chance: float, approach: Approach, *sizes: Sizes, skid_s: float = 0.06) -> LandingModel:
    """`sizes` are those of the approach's curves, and lastly of the skid."""

    def curves(left_s: Array) -> Array:
        after_s = np.maximum(-left_s, 0)
        give = after_s / GIVE_S * np.exp(1 - after_s / GIVE_S)
        to_skid = np.maximum(1 - after_s / skid_s, 0) ** 2
        rest = [to_skid, to_skid * (1 - to_skid), give, after_s / UNIT_S, np.ones_like(left_s)]
        return np.stack([*approach(np.maximum(left_s, 0)), *rest], axis=-1)

    # Friction need not be even, so a skid may brake sooner or later by a share of its length.
    uneven = tuple((0.0, 0.5 * math.hypot(*size)) for size in sizes[-1])
    means, spreads = np.array([*sizes, uneven, GIVE, SWAY, ANYWHERE]).T
    return LandingModel(chance, curves, means, spreads)


def _reach(left_s: Array) -> list[Array]:
    return [(left_s / UNIT_S) ** power for power in (1, 2, 3)]


def _drop(lasts_s: float, left_s: Array) -> list[Array]:
    """A fall from rest; the same with a push or a brake; and the drift before it."""
    to_go = 1 - (1 - np.minimum(left_s / lasts_s, 1)) ** 2
    return [to_go, to_go * (1 - to_go), np.maximum(left_s - lasts_s, 0) / UNIT_S]


SWAY: Sizes = ((0, 0.003), (0, 0.003), (0, 0.002))
ANYWHERE: Sizes = ((0, 0.05), (0, 0.05), (0, 0.05))
GIVE: Sizes = ((0, 0.002), (0, 0.002), (-0.003, 0.004))
GRIP: Sizes = ((0, 0.003), (0, 0.003), (0, 0.001))
SKID: Sizes = ((0.04, 0.025), (0, 0.015), (0, 0.002))
SLIDE: Sizes = ((0.09, 0.07), (0, 0.04), (0, 0.003))
STRIKE: Sizes = ((0.15, 0.15), (0, 0.08), (0.06, 0.03))
NO_STRIKE: Sizes = ((0, 0.005), (0, 0.005), (0, 0.004))
BRAKING: Sizes = ((0.2, 0.2), (0, 0.1), (0, 0.025))
EASING: Sizes = ((0, 0.1), (0, 0.05), (0, 0.012))
FALL: Sizes = ((0.08, 0.08), (0, 0.05), (0.04, 0.02))
PUSH: Sizes = ((0, 0.03), (0, 0.015), (0, 0.012))
DRIFT: Sizes = ((0, 0.015), (0, 0.015), (0, 0.005))

# A fall of 2 cm takes 0.06 s, and a gentle press several times as long.
DROPS_S = (0.06, 0.09, 0.14, 0.24)
# Each with its chance, its size and how long it lasts.
ENDINGS = ((0.45, GRIP, 0.06), (0.2, SKID, 0.06), (0.15, SKID, 0.1), (0.1, SLIDE, 0.11), (0.1, SLIDE, 0.17))

# The first is no landing: the hand glides to a halt in the air.
LANDING_MODELS = (
    _model(1.0, _reach, NO_STRIKE, BRAKING, EASING, GRIP),
    *(
        _model(0.6 * chance, _reach, STRIKE, BRAKING, EASING, size, skid_s=skid_s)
        for chance, size, skid_s in ENDINGS
    ),
    *(
        _model(0.14 * chance, partial(_drop, drop_s), FALL, PUSH, DRIFT, size, skid_s=skid_s)
        for drop_s in DROPS_S
        for chance, size, skid_s in ENDINGS[::2]
    ),
)
