"""The cheap pass: what covers the table, and what moves, on small frames."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Array, Mask
from vision.play.bump import camera_move
from vision.play.plate import DISC, Plate
from vision.play.views import Scales, View

RIM_TOKENS = 4.0  # hands that rest at the edge reach no further in
BUMP_SHARE = 0.5  # of the tokens look changed at once: more than arms cover
TOKEN_CHANGED = 0.15
SHAKE_S = 0.25  # a knocked tripod swings, and stands still for an instant at each turn
DRIFT_CHECK_S = 5.0  # a tripod may also creep
GHOST_CHECK_S, GHOST_S = 0.25, 0.6
ROUGH_PX = 1.5
BLEND = 0.15  # of each glance goes into the plate, which averages noise and follows daylight


@dataclass(frozen=True)
class Glance:
    """One frame, as masks of the small picture."""

    view: View
    picture: Array
    cover: Mask  # differs from the plate
    moved: Mask  # differs from the glance before
    still_s: Array  # since each pixel last moved
    camera_move: Array | None  # homography of work pixels, if the camera has just moved
    shaking: bool

    @property
    def at_s(self) -> float:
        return self.view.at_s

    @cached_property
    def arms(self) -> Mask:
        """The cover that reaches in from outside the picture."""
        framed = cv2.copyMakeBorder(cv2.dilate(self.cover, DISC), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=[1])
        cv2.floodFill(framed, None, (0, 0), [2])
        arms: Mask = (framed[1:-1, 1:-1] == 2) & self.cover
        return arms


class Scene:
    def __init__(self, frame: Frame, scales: Scales, places: Iterable[Array]) -> None:
        self.scales = scales
        small = frame.bgr(scales.small_px)
        self.middle: Mask = np.zeros(small.shape[:2], np.uint8)
        reach = min(round(RIM_TOKENS * scales.small_token_px), min(scales.small_px) // 3)
        self.middle[reach:-reach, reach:-reach] = 1
        self.plate = Plate(small, self.middle & (1 - self.discs(places, 0.8)))
        self.stirred_at_s = -math.inf  # when something last moved over the middle of the table
        self._bumped_at_s = -math.inf
        self._before = self.plate.picture.copy()
        self._free: Mask = np.ones_like(self.middle)
        self._stale: Mask = np.zeros_like(self.middle)  # parts of the plate from before the camera moved
        self._moved_at_s = np.full(self.middle.shape, frame.at_s)
        self._checked_at_s = self._cleared_at_s = frame.at_s

    def discs(self, places: Iterable[Array], radius_tokens: float) -> Mask:
        mask = np.zeros(self.scales.small_px[::-1], np.uint8)
        radius = round(radius_tokens * self.scales.small_token_px)
        for centre in self._pixels(places).tolist():
            cv2.circle(mask, centre, radius, 1, -1)
        return mask

    def _pixels(self, places: Iterable[Array]) -> Array:
        return np.asarray(np.reshape(list(places), (-1, 2)) * self.scales.small_per_work, int)

    def shares(self, mask: Mask, places: Iterable[Array], radius_tokens: float) -> Array:
        """As `share`, for many places at once."""
        side = round(1.8 * radius_tokens * self.scales.small_token_px) | 1
        return self._read(cv2.blur(mask * np.uint8(255), (side, side)), places) / 255

    def least(self, values: Array, places: Iterable[Array], radius_tokens: float) -> Array:
        side = round(1.8 * radius_tokens * self.scales.small_token_px) | 1
        return self._read(cv2.erode(values, np.ones((side, side), np.uint8)), places)

    def _read(self, values: Array, places: Iterable[Array]) -> Array:
        x, y = np.clip(self._pixels(places), 0, np.array(self.scales.small_px) - 1).T
        return np.asarray(values[y, x].astype(float))

    def share(self, mask: Mask, place: Array, radius_tokens: float) -> float:
        """How much of a square around a place is set in the mask."""
        side = max(1, round(1.8 * radius_tokens * self.scales.small_token_px))
        x, y = (place * self.scales.small_per_work - 0.5).tolist()
        left, top = max(0, round(x - side / 2)), max(0, round(y - side / 2))
        part = mask[top : max(0, round(y + side / 2)), left : max(0, round(x + side / 2))]
        return float(part.mean()) if part.size else 0.0

    def glance(self, view: View, places: list[Array]) -> Glance:
        at_s, picture = view.at_s, self.plate.in_own_light(view.small(self.scales.small_px), self._free)
        cover, moved = self.plate.cover(picture), self.plate.differing(picture, self._before)
        move = (
            self._follow_camera(at_s, picture) if self._may_have_moved(at_s, cover, moved, places) else None
        )
        shaking = at_s < self._bumped_at_s + SHAKE_S
        if self._stale.any():
            cover = self.plate.cover(picture) & (self._roughly_differing(picture) | (1 - self._stale))
        if not shaking and at_s > self._cleared_at_s + GHOST_CHECK_S:
            self._cleared_at_s = at_s
            cover = self._drop_ghosts(
                picture, cover, cover & (1 - (self.middle | moved | self.discs(places, 0.55)))
            )
        self._moved_at_s[moved > 0] = at_s
        if np.count_nonzero(moved & self.middle) > self.scales.small_token_px**2:
            self.stirred_at_s = at_s
        self._before, self._free = picture, 1 - cv2.dilate(cover, DISC, iterations=2)
        return Glance(view, picture, cover, moved, at_s - self._moved_at_s, move, shaking)

    def refresh(self, glance: Glance, places: Iterable[Array]) -> None:
        """Blend the open table into the plate, but not the shadows of arms."""
        reach = round(2 * self.scales.small_token_px) | 1
        near = cv2.dilate(
            cv2.morphologyEx(glance.cover, cv2.MORPH_OPEN, DISC), np.ones((reach, reach), np.uint8)
        )
        self.plate.absorb(glance.picture, 1 - near, BLEND)
        if self._stale.any():
            self._mend(glance, 1 - cv2.dilate(glance.cover, DISC))
        # An arm that lay over the table in the first view leaves a ghost there too.
        if glance.at_s == self._cleared_at_s:
            left = glance.cover & self.middle & (glance.still_s > GHOST_S) & (1 - self.discs(places, 0.55))
            self._drop_ghosts(glance.picture, glance.cover, left)

    def keep_cards(self, glance: Glance, cards: list[Array], radius_tokens: float) -> None:
        """Takes cards that lie free into the plate, so that an arm beside them does not seem wider."""
        for card in cards:
            if self.share(glance.cover, card, radius_tokens) and not self.share(
                glance.arms, card, radius_tokens
            ):
                self.plate.absorb(glance.picture, self.discs([card], 1.4 * radius_tokens) & (1 - glance.arms))

    def _roughly_differing(self, picture: Array) -> Mask:
        blurred = (cv2.GaussianBlur(each, (0, 0), ROUGH_PX) for each in (picture, self.plate.picture))
        return cv2.dilate(
            cv2.morphologyEx(self.plate.differing(*blurred), cv2.MORPH_OPEN, DISC), DISC, iterations=3
        )

    def _mend(self, glance: Glance, far_from_arms: Mask) -> None:
        """A plate that was shifted is never exact, so it is replaced wherever it roughly agrees."""
        mended = self._stale & far_from_arms & (glance.still_s > SHAKE_S)
        self.plate.absorb(glance.picture, mended)
        self._stale &= 1 - mended
        if np.count_nonzero(self._stale & self.middle) < self.scales.small_token_px**2:
            self._stale[:] = 0

    def _drop_ghosts(self, picture: Array, cover: Mask, doubtful: Mask) -> Mask:
        """The first view has resting hands in it, which must not stay behind as cover."""
        if cv2.countNonZero(doubtful) < self.scales.small_token_px**2 / 2:
            return cover
        ghosts: Mask = cv2.dilate(self.plate.ghosts(picture) * doubtful, DISC) * doubtful
        self.plate.absorb(picture, ghosts)
        return np.where(ghosts, 0, cover)

    def _may_have_moved(self, at_s: float, cover: Mask, moved: Mask, places: list[Array]) -> bool:
        if at_s < self._bumped_at_s + SHAKE_S or at_s > self._checked_at_s + DRIFT_CHECK_S:
            return True
        watched = cover if at_s > self._checked_at_s + SHAKE_S else cover & moved
        return bool(places) and (self.shares(watched, places, 0.5) > TOKEN_CHANGED).mean() > BUMP_SHARE

    def _follow_camera(self, at_s: float, picture: Array) -> Array | None:
        self._checked_at_s = at_s
        move = camera_move(self.plate.picture, picture)
        if move is None:
            return None
        self.plate.follow_camera(move, picture)
        self._stale[:], self._bumped_at_s = 1, at_s
        to_small = np.diag([self.scales.small_per_work] * 2 + [1.0])
        return np.asarray(np.linalg.inv(to_small) @ move @ to_small)
