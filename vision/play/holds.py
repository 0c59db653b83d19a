"""A hand that has stopped over the table, until it moves again."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.kinds import Array
from vision.play.approach import MAX_LOST_S, Sample, sample, trace_back
from vision.play.hands import SeenHand
from vision.play.patch import HandPatch
from vision.play.scene import Glance
from vision.play.silhouettes import INSIDE, MOVING, OPEN, Silhouettes
from vision.play.touchdown import Touchdown, arrival, touchdown, without_afterthought
from vision.play.views import History, View

# In hand lengths.
SHIFTED = 0.025  # since the last glance: more than planted fingers give
CREPT = 0.1
POUNCE = 0.12  # a hovering hand darts forward as it drops
SAME_HAND = 0.25
STOPPED = 0.012  # between two glances
LEFT, GONE = 0.15, 0.35
LOWERED = 0.025  # of its size
SAME_POINTING = 0.92  # the cosine of 23 degrees
ALONG = 0.8
SHADOW_ASIDE = 0.7
TOGETHER_S = 0.05
FOREARM_SPOTS = np.array([(back, side) for back in np.arange(0.85, 1.4, 0.1) for side in (-0.11, 0, 0.11)])
SURE_SHARE = 0.45
UNCOVERED, BARE = 0.35, 0.5  # of its outline shows the table
LEAVING_S = 0.45
SETTLED_S = 0.025
SETTLING_S = 0.15  # every frame is followed for this long, for the touchdown's fit


@dataclass(eq=False)
class Hold:
    hand: SeenHand
    patch: HandPatch
    path: list[Sample]
    found_at_s: float
    came_unseen: bool  # it could not be followed back as far as there are frames
    left_at_s: float = math.inf
    away: Sample | None = None  # where it was last seen, while it is on the move
    stopped_again: bool = False
    was_seen_leaving: bool = False  # and not just lost from sight
    open_share: float = 0.0  # of its outline showed the table when it was last followed
    lost_at_s: float | None = None  # since when it is covered, or has changed its shape
    rest: Sample | None = None  # where it was last seen at rest

    @classmethod
    def begin(
        cls, hand: SeenHand, others: list[SeenHand], history: History, view: View, far_back: bool = True
    ) -> "Hold":
        """Without `far_back` it is only followed back far enough to see that it lies still."""
        pose = hand.pose
        patch = HandPatch(view.grey, pose.tip, pose.wrist, _free_spots(hand, others, view))
        views = history.between(-math.inf if far_back else view.at_s - SETTLING_S, view.at_s)
        path = without_afterthought(trace_back(patch, views, pose.pointing, pose.length_px))
        return cls(hand, patch, path, view.at_s, path[0].at_s > views[0].at_s + MAX_LOST_S)

    @cached_property
    def landed(self) -> Sample | None:
        """The first sample at rest, unless the hand was there all along."""
        index = arrival(self.path)
        if index is None:
            return self.path[0] if self.came_unseen else None
        return self.path[index]

    def touchdown(self) -> Touchdown:
        return touchdown(self.path, self.hand.pose.pointing)

    def continues(self, earlier: "Hold") -> bool:
        """Whether this is the same hand: followed back, it lies where the other was last seen."""
        if self.hand.pose.pointing @ earlier.hand.pose.pointing < SAME_POINTING:
            return False
        last_seen_s = min(earlier.left_at_s, earlier.lost_at_s or self.found_at_s)
        then = min(self.path, key=lambda s: abs(s.at_s - last_seen_s))
        if then.at_s > last_seen_s + SETTLING_S and then.distance > GONE / 2:
            return False
        pose = self.hand.pose
        return pose.shifted(then.offset * pose.length_px).resembles(earlier.hand.pose, SAME_HAND)

    def mimics(self, other: "Hold") -> bool:
        """Whether this may be the other's sleeve or shadow: it came along with that arm, and lies by it."""
        if self.landed is None or other.landed is None:
            return self.landed is None
        pose, arm = self.hand.pose, other.hand.arm
        if abs(other.landed.at_s - self.landed.at_s) > TOGETHER_S:
            return False
        if np.hypot(*(pose.tip - arm.pose.tip)) < SHADOW_ASIDE * pose.length_px:
            return bool(pose.pointing @ arm.pose.pointing > ALONG)
        to_tip = (pose.tip - arm.pose.wrist) / pose.length_px
        return bool(abs(to_tip @ (arm.outward[::-1] * (-1, 1))) < SHADOW_ASIDE and to_tip @ arm.outward > -1)

    @property
    def is_settled(self) -> bool:
        """A hand can pass for still in one frame, in full flight."""
        return self.rest is not None or (self.landed or self.path[0]).at_s < self.found_at_s - SETTLED_S

    @property
    def is_blurred(self) -> bool:
        """It cannot be followed back at all."""
        return arrival(self.path) is None and self.path[0].at_s > self.found_at_s - SETTLING_S / 2

    @property
    def is_held(self) -> bool:
        return self.left_at_s == math.inf

    @property
    def is_followed(self) -> bool:
        return self.is_held or self.away is not None

    def hand_now(self) -> SeenHand:
        return (
            self.hand if self.away is None else self.hand.shifted(self.away.offset * self.hand.pose.length_px)
        )

    def stays_after(self, history: History) -> bool:
        """Of a hand that was found in an earlier frame: whether it is still there in the next."""
        views = history.between(self.found_at_s + SETTLED_S, math.inf)[:1]
        return any((found := self._find(view)) is not None and self._is_planted(found) for view in views)

    def follow(self, glance: Glance, silhouettes: Silhouettes, history: History, since_s: float) -> None:
        points = self.hand_now().pose.points(INSIDE[:-3])
        settling = self.rest is None or since_s < (self.landed or self.path[0]).at_s + SETTLING_S
        open_share = silhouettes.share(points, OPEN)
        if (
            self.is_held
            and not settling
            and open_share <= self.open_share
            and not silhouettes.share(points, MOVING)
        ):
            return
        self.open_share = open_share
        found = self._find(glance.view)
        if found is None and self.lost_at_s is None:
            found = self._find(glance.view, POUNCE)
        if found is None:
            self.lost_at_s = self.lost_at_s or since_s
            if self.away is not None or not self.is_settled or open_share > UNCOVERED:
                self.leave()
        elif self.is_held and self._is_planted(found):
            self._stay(found, history.between(since_s, glance.at_s)[1:-1] if settling else None)
        else:
            self._move(found, since_s)

    def look_back(self, at_s: float, silhouettes: Silhouettes) -> None:
        """A quick hand is lost from one glance to the next, and only its empty place shows that it left."""
        if not self.was_seen_leaving and at_s < self.left_at_s + LEAVING_S:
            self.was_seen_leaving = silhouettes.share(self.hand.pose.points(INSIDE[:-5]), OPEN) > BARE

    def follow_camera(self, homography: Array) -> None:
        middle = self.hand.pose.points(np.array([0.4, 0.0]))
        shift_px = cv2.perspectiveTransform(middle.reshape(1, 1, 2), homography).ravel() - middle
        self.hand = self.hand.shifted(shift_px)
        self.patch.shift(shift_px)

    def leave(self) -> None:
        self.left_at_s, self.away = min(self.left_at_s, self.lost_at_s or math.inf), None

    def _find(self, view: View, ahead: float = 0.0) -> Sample | None:
        last, pose = self.away or self.rest, self.hand.pose
        expected = ahead * pose.pointing + (0 if last is None else last.offset)
        found = sample(self.patch, view, expected, pose.length_px)
        return found if found is not None and found.share >= SURE_SHARE else None

    def _is_planted(self, found: Sample) -> bool:
        shift = found.distance if self.rest is None else np.hypot(*(found.offset - self.rest.offset))
        return bool(shift < SHIFTED and found.distance < CREPT and found.scale > 1 - LOWERED)

    def _stay(self, found: Sample, views_between: list[View] | None) -> None:
        self.rest, self.lost_at_s = found, None
        if views_between is not None:
            self.path += [each for each in map(self._find, views_between) if each is not None] + [found]

    def _move(self, found: Sample, since_s: float) -> None:
        self.left_at_s = min(self.left_at_s, since_s)
        self.stopped_again = self.away is not None and bool(
            np.hypot(*(found.offset - self.away.offset)) < STOPPED
        )
        self.was_seen_leaving |= found.distance > LEFT
        self.away = found if found.distance < GONE else None


def _free_spots(hand: SeenHand, others: list[SeenHand], view: View) -> Array:
    """Places to follow that no other arm may cover. The forearm helps out a hand that is mostly under one."""
    height, width = view.image.shape[:2]
    spots = np.vstack([hand.spots, hand.pose.points(FOREARM_SPOTS)])
    in_view = ((spots > 0) & (spots < (width, height))).all(axis=1)
    free = in_view.copy()
    for other in others:
        free &= ~other.arm.holds(spots)
    on_hand = np.arange(len(spots)) < len(hand.spots)
    if (free & on_hand).sum() > (in_view & on_hand).sum() / 2:
        return spots[free & on_hand]
    # A hand that MediaPipe can see lies on top.
    return spots[free if hand.landmarks is None else in_view & on_hand]
