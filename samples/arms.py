"""An arm posed over the table, its patches in the picture, and its true landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from . import optics, skin
from .kinds import Array, Hand
from .optics import Lamp, Lens, Patch, in_space
from .skeleton import Build, Stance, skeleton

_FINGER_THICKNESS_MM = 7.0  # the painted surface lies this far above whatever the fingers touch
_LEVELLING_MM = 250.0  # a hand this high would be as high as its elbow, with the arm level
_FINGER_RADIUS_MM, _PALM_RADIUS_MM = 11.0, 42.0
_FOREARM_MM = ((0, 200, 1000), (29, 43, 52))  # how far behind the wrist, and half the width there


@dataclass(frozen=True)
class Arm:
    build: Build
    hand: Hand
    stance: Stance
    place_mm: complex  # of the fingertips, or of whichever part the pose presses with
    height_mm: float
    pointing: complex
    length_mm: float = 1500.0  # from the fingertips to where a shoulder covers it

    @property
    def slope(self) -> float:
        """The rise of the arm for each millimetre back from the fingertips."""
        bones = skeleton(self.stance, self.build.tucks, self.build.habit)
        return bones.slope * (1 - self.height_mm / _LEVELLING_MM)

    def patches(self, lens: Lens, slant: complex, smear_px: complex = 0j) -> list[Patch]:
        """The shadow of one soft lamp, then the arm."""
        return self.lit(lens, [Lamp(slant)], smear_px)

    def lit(self, lens: Lens, lamps: Sequence[Lamp], smear_px: complex = 0j) -> list[Patch]:
        """The shadows, then the arm."""
        px_per_mm = round(lens.px_per_mm * self.build.size, 1)
        sprite = skin.arm_sprite(self.build, self.stance, px_per_mm)
        sprite = sprite[: round((skin.TOP_MM - self._end_mm()) * px_per_mm)]
        outline = _outline(self.build, self.stance, px_per_mm)
        outline = cv2.convexHull(np.minimum(outline, np.array([np.inf, len(sprite)], np.float32)))
        to_hand = [[1 / px_per_mm, 0, skin.LEFT_MM], [0, -1 / px_per_mm, skin.TOP_MM], [0, 0, 1]]
        placed = self._plane() @ to_hand
        cast = optics.shadows(sprite, placed, lens, lamps, self.height_mm + 2 * _FINGER_THICKNESS_MM, outline)
        return cast + optics.body(sprite, placed, lens, smear_px, outline)

    def landmarks(self, lens: Lens) -> Array:
        """21 x 3 in pixels. As in MediaPipe, z is zero at the wrist and grows away from the camera."""
        joints = skeleton(self.stance, self.build.tucks, self.build.habit).joints_mm
        placed = self._plane()
        heights = joints[:, 1] * placed[2, 1] + joints[:, 2] * self.build.size
        seen = optics.project(lens.matrix @ placed, joints[:, :2])
        return np.column_stack([seen, -heights * lens.px_per_mm])

    def covers(self, lens: Lens, pixels: Array) -> Array:
        """For each of n x 2 pixels, whether the arm is there. It goes by the bones, and paints nothing."""
        x, y = optics.project(np.linalg.inv(lens.matrix @ self._plane()), pixels).T
        joints = skeleton(self.stance, self.build.tucks, self.build.habit).joints_mm[:, :2] @ (1, 1j)
        digits = joints[1:].reshape(5, 4)
        bones = np.linspace(digits[:, :-1], digits[:, 1:], 5).ravel()
        on_finger = np.abs((x + 1j * y)[:, None] - bones).min(axis=1) < _FINGER_RADIUS_MM
        on_palm = np.abs(x + 1j * y - joints[9] * 0.55) < _PALM_RADIUS_MM
        on_forearm = (y < 20) & (y > self._end_mm()) & (np.abs(x) < np.interp(-y, *_FOREARM_MM))
        return np.asarray(on_finger | on_palm | on_forearm)

    def _end_mm(self) -> float:
        """Where the arm ends, as a y of the hand's own frame."""
        bones = skeleton(self.stance, self.build.tucks, self.build.habit)
        return max(skin.BOTTOM_MM, float(bones.touch_mm[1]) - self.length_mm / self.build.size)

    def _plane(self) -> Array:
        """From x and y of the hand's own frame to space."""
        bones = skeleton(self.stance, self.build.tucks, self.build.habit)
        slope = self.slope
        across = in_space(self.pointing * (1j if self.hand == "right" else -1j)) * self.build.size
        forward = in_space(self.pointing, -slope) * self.build.size / np.hypot(1, slope)
        touch = in_space(self.place_mm, self.height_mm + _FINGER_THICKNESS_MM)
        return optics.plane(touch - across * bones.touch_mm[0] - forward * bones.touch_mm[1], across, forward)


@lru_cache(maxsize=1024)
def _outline(build: Build, stance: Stance, px_per_mm: float) -> Array:
    return optics.outline_of(skin.arm_sprite(build, stance, px_per_mm))
