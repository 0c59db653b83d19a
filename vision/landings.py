"""When fingers landed, and what two such times say about their order."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

TAIL_DEGREES = 4  # errors of time follow Student's t: now and then one is well off


@dataclass(frozen=True)
class Landing:
    at_s: float
    sigma_s: float


def time_odds(one: Landing, other: Landing) -> float:
    """The log odds that `one` came first."""
    sigmas = (other.at_s - one.at_s) / max(float(np.hypot(one.sigma_s, other.sigma_s)), 1e-4)
    return float(np.log(stdtr(TAIL_DEGREES, sigmas) / stdtr(TAIL_DEGREES, -sigmas)))
