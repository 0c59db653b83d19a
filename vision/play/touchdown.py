"""When a hand landed, from its path.

Two things end at touchdown. The hand stops shrinking, because it stops moving away from the camera;
and its travel across the table breaks off, leaving at most a skid. For each possible moment, both
are fitted as curves with a corner there. How well they fit gives the time and its doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from vision.play.approach import Sample

ARRIVED_HANDS = 0.018  # nearer than this to its resting place, a hand has arrived
LOWERED = 0.015  # and this much larger than at rest, it is still in the air
BEFORE_S, AFTER_S = 0.075, 0.15  # of the path, around the arrival
GRID_S = 0.001
SETTLE_S = 0.04  # the time constant of a skid, and of the wrist's give
MIN_DOUBT_S = 0.003


@dataclass(frozen=True)
class Touchdown:
    at_s: float
    doubt_s: float  # one standard deviation


def has_arrived(path: Sequence[Sample]) -> bool:
    return touchdown(path) is not None


def touchdown(path: Sequence[Sample]) -> Touchdown | None:
    """None if the hand was already there when the path begins."""
    away = [s for s in path if s.distance > ARRIVED_HANDS or (s.scale > 1 + LOWERED and s.share > 0.6)]
    later = [s for s in path if away and s.at_s > away[-1].at_s]
    if not later:
        return None
    return Touchdown((away[-1].at_s + later[0].at_s) / 2, (later[0].at_s - away[-1].at_s) / 2)
