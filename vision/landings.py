"""When fingers landed, and what two such times say about their order."""

import math
from dataclasses import dataclass

TAIL_DEGREES = 4  # errors of time follow Student's t: now and then one is well off


@dataclass(frozen=True)
class Landing:
    at_s: float
    sigma_s: float


def time_odds(one: Landing, other: Landing) -> float:
    """The log odds that `one` came first."""
    sigmas = (other.at_s - one.at_s) / max(math.hypot(one.sigma_s, other.sigma_s), 1e-4)
    # With four degrees, Student's t gives the chance (1 + sine)² (2 - sine) / 4.
    sine = sigmas / math.hypot(sigmas, 2)
    return 4 * math.asinh(sigmas / 2) + math.log((2 - sine) / (2 + sine))
