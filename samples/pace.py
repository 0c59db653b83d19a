"""How long people take over each part of a round, as ranges to draw from."""

import math
import random
from dataclasses import dataclass

Range = tuple[float, float]  # the least and the most


@dataclass(frozen=True)
class Pace:
    """The defaults are those of ordinary people, from the hasty to the slow."""

    find_s: Range = (0.85, 2.3)  # from the card to the first press on an object that is seen at once
    search_s: Range = (1.2, 5.5)  # the same, for an object that has to be hunted for
    gap_s: Range = (0.005, 0.9)  # from the first press on a token to a rival's
    reach: Range = (0.7, 1.5)  # how long a reach for a token takes, as a multiple of the usual
    wander_s: Range = (0.35, 1.1)  # each leg of a hunting hand's way
    hover_s: Range = (0.08, 1.0)  # over a token
    drop_s: Range = (0.05, 0.2)  # from the hover to the token
    soft_drop_s: Range = (0.15, 0.45)
    dwell_s: Range = (0.3, 1.4)  # on a token, for a hand that leaves while others still play
    hold_s: Range = (0.4, 1.5)  # from the last press until all hands leave
    carry: Range = (0.85, 1.45)  # how long one person's unhurried moves take, as a multiple of the usual
    grip_s: Range = (0.06, 0.28)  # to take hold of a piece, or to let go of it
    pause_s: Range = (0.1, 1.5)  # between rounds
    flip_s: Range = (0.3, 0.85)  # to turn a card
    linger_s: Range = (0.3, 2.2)  # of a finger that stays on the turned card


# Players who have been told to keep to an even beat.
DRILLED = Pace(
    find_s=(1.0, 1.7),
    gap_s=(0.005, 0.3),
    reach=(0.8, 1.05),
    hover_s=(0.1, 0.3),
    drop_s=(0.06, 0.1),
    dwell_s=(0.45, 0.45),
    hold_s=(0.75, 1.0),
    carry=(1.15, 1.15),
    grip_s=(0.12, 0.12),
    pause_s=(0.45, 0.8),
    flip_s=(0.4, 0.55),
)


def log_uniform(rng: random.Random, span: Range) -> float:
    """Spread evenly over the orders of magnitude, so that short times are commoner than long ones."""
    return math.exp(rng.uniform(*map(math.log, span)))
