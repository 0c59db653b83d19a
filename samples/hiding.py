"""How much of a press the camera could not see."""

from typing import Literal, get_args

import numpy as np

from .kinds import Array
from .optics import Lens
from .people import People
from .race import LandedPress
from .stage import Stage

Cover = Literal["head", "arm", "hand"]  # shoulders count as the head; a hand is most often a rival's

_HAND_MM = 120.0  # from the fingertips; further back it counts as an arm
# The fingertips and what is around them: a disc a little wider than a token, in millimetres.
_DISC_MM = [complex(x, y) for x in range(-28, 29, 8) for y in range(-28, 29, 8) if abs(complex(x, y)) < 30]


def hidden_share(stage: Stage, people: People, lens: Lens, landed: LandedPress) -> tuple[float, Cover | None]:
    """The share of the disc that is under bodies or higher arms as the fingers land, and under which."""
    at_s, own = landed.at_s, stage.limbs[landed.press.player, landed.hand]
    tips = own.arm.at(at_s)
    pixels = np.array([lens.pixel(tips.place_mm + step, tips.height_mm) for step in _DISC_MM])
    pixels = pixels.view(float).reshape(-1, 2)
    bodies = people.bodies(at_s)
    under: dict[Cover, Array] = {kind: np.zeros(len(pixels), bool) for kind in get_args(Cover)}
    for body in bodies.values():
        under["head"] |= body.covers(lens, pixels)
    for limb in stage.limbs.values():
        if limb.layer.at(at_s) > own.layer.at(at_s):
            arm = people.arm(limb, at_s, bodies.get(limb.player))
            near = abs(arm.place_mm - tips.place_mm) < _HAND_MM
            under["hand" if near else "arm"] |= arm.covers(lens, pixels)
    share = float(np.any(list(under.values()), axis=0).mean())
    return share, max(under, key=lambda kind: under[kind].sum()) if share else None
