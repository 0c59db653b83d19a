"""How much of a press the camera could not see."""

import numpy as np

from .optics import Lens
from .people import People
from .race import Landed
from .stage import Stage

# The fingertips and what is around them: a disc a little wider than a token, in millimetres.
_DISC_MM = [complex(x, y) for x in range(-28, 29, 8) for y in range(-28, 29, 8) if abs(complex(x, y)) < 30]


def hidden_share(stage: Stage, people: People, lens: Lens, landed: Landed) -> float:
    """From 0 to 1: how much of the disc lies under a head, shoulders or a higher arm as the fingers land."""
    at_s, own = landed.at_s, stage.limbs[landed.press.player, landed.hand]
    tips = own.arm.at(at_s)
    pixels = np.array([lens.pixel(tips.place_mm + step, tips.height_mm) for step in _DISC_MM])
    pixels = pixels.view(float).reshape(-1, 2)
    bodies, covered = people.bodies(at_s), np.zeros(len(pixels), bool)
    for body in bodies.values():
        covered |= body.covers(lens, pixels)
    for limb in stage.limbs.values():
        if limb.layer.at(at_s) > own.layer.at(at_s):
            covered |= people.arm(limb, at_s, bodies.get(limb.player)).covers(lens, pixels)
    return float(covered.mean())
