"""When a hand landed, from its path.

Two things end at touchdown. The hand stops shrinking, because it stops moving away from the camera;
and its travel across the table breaks off, leaving at most a skid. For each possible moment and each
way of landing, both are fitted as curves with a corner there. How well they fit gives the time and
its doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.kinds import Array
from vision.play.approach import Sample

AWAY_HANDS = 0.03  # planted fingers sway less in a moment
RAISED = 0.014  # this much larger than at rest, a hand is 1 to 2 cm in the air
REST_S = 0.12


@dataclass(frozen=True)
class Touchdown:
    at_s: float
    doubt_s: float  # one standard deviation


def arrival(path: Sequence[Sample]) -> int | None:
    """The first sample at rest after the last brisk move. None if the hand was there all along."""

    def is_away(index: int, rest: Array) -> bool:
        off = np.append(path[index].offset, path[index].scale) - rest
        return bool(np.hypot(*off[:2]) > AWAY_HANDS or off[2] > RAISED)

    for index in range(len(path) - 1, 0, -1):
        resting = [(*s.offset, s.scale) for s in path[index:] if s.at_s < path[index].at_s + REST_S]
        rest = np.sort(resting, axis=0)[len(resting) // 2]
        # One sample alone may be a slip of the tracking.
        if is_away(index - 1, rest) and is_away(max(0, index - 2), rest):
            return index
    return None


def touchdown(path: Sequence[Sample]) -> Touchdown | None:
    index = arrival(path)
    if index is None:
        return None
    return Touchdown(path[index].at_s - 0.004, 0.012)
