"""An arm posed over the table, its patches in the picture, and its true landmarks."""

from dataclasses import dataclass

import numpy as np

from . import optics, skin
from .kinds import Array, Hand
from .optics import Lens, Patch, in_space
from .skeleton import Build, Stance, skeleton

_FINGER_THICKNESS_MM = 7.0  # the painted surface lies this far above whatever the fingers touch
_LEVELLING_MM = 250.0  # a hand this high would be as high as its elbow, with the arm level


@dataclass(frozen=True)
class Arm:
    build: Build
    hand: Hand
    stance: Stance
    place_mm: complex  # of the fingertips, or of whichever part the pose presses with
    height_mm: float
    pointing: complex

    def patches(self, lens: Lens, slant: complex, smear_px: complex = 0j) -> list[Patch]:
        """The shadow, then the arm."""
        px_per_mm = round(lens.px_per_mm * self.build.size, 1)
        sprite = skin.arm_sprite(self.build, self.stance, px_per_mm)
        to_hand = [[1 / px_per_mm, 0, skin.LEFT_MM], [0, -1 / px_per_mm, skin.TOP_MM], [0, 0, 1]]
        placed = self._plane() @ to_hand
        cast = optics.shadow(sprite, placed, lens, slant, self.height_mm + 2 * _FINGER_THICKNESS_MM)
        return cast + optics.body(sprite, placed, lens, smear_px)

    def landmarks(self, lens: Lens) -> Array:
        """21 x 3 in pixels. As in MediaPipe, z is zero at the wrist and grows away from the camera."""
        joints = skeleton(self.stance, self.build.tucks, self.build.habit).joints_mm
        placed = self._plane()
        heights = joints[:, 1] * placed[2, 1] + joints[:, 2] * self.build.size
        seen = optics.project(lens.matrix @ placed, joints[:, :2])
        return np.column_stack([seen, -heights * lens.px_per_mm])

    def _plane(self) -> Array:
        """From x and y of the hand's own frame to space."""
        bones = skeleton(self.stance, self.build.tucks, self.build.habit)
        slope = bones.slope * (1 - self.height_mm / _LEVELLING_MM)
        across = in_space(self.pointing * (1j if self.hand == "right" else -1j)) * self.build.size
        forward = in_space(self.pointing, -slope) * self.build.size / np.hypot(1, slope)
        touch = in_space(self.place_mm, self.height_mm + _FINGER_THICKNESS_MM)
        return optics.plane(touch - across * bones.touch_mm[0] - forward * bones.touch_mm[1], across, forward)
