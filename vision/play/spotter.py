"""Keeps track of every hand that stops over the tokens during a race."""

from itertools import compress

import cv2
import numpy as np

from vision.kinds import Array, Mask
from vision.play.hands import SeenHand
from vision.play.hidden_hands import hidden_hands
from vision.play.holds import POUNCE, Hold
from vision.play.plate import DISC
from vision.play.scene import Glance
from vision.play.silhouettes import AROUND, INSIDE, MOVING, NEW, OPEN, Candidate, Pose, Silhouettes, alike
from vision.play.stage import Stage
from vision.play.views import View

ON_TOKEN = 0.72  # token widths from its centre: three fingers can hang over its edge
MAX_TRIES = 7  # in one glance, which keeps a live game from falling behind
SAME_HAND = 0.22  # hand lengths
SAME_TRY = 0.15
UNMOVED = 0.04
UNTURNED = 0.98  # a cosine
FREE_PALM = 0.6
MIN_NEW, MAX_MOVING = 0.25, 0.35
COVERED_AFTER_S = 0.05
# Without landmarks, the fingers must stand out against the table, and the hand must have come from afar.
OPEN_BESIDE = 0.5
BESIDE_FINGERS = [
    np.array([(-0.04, 0.2), (0.04, 0.22), (0.04, 0.32), (0.12, 0.3)]) * (1, side) for side in (-1, 1)
]
PLAIN_NEW = 0.25
PLAIN_AFTER_S = 0.15
PLAIN_ON_TOKEN = 0.5  # token widths
PLAINLY = 0.75
PLAIN_TRIES = 2
PLAIN_HIDDEN = 0.35
STRAIGHT = 0.75  # the cosine between where it points and where it went
MIN_TRAVEL_HANDS = 0.05


class Spotter:
    def __init__(self, stage: Stage, from_s: float) -> None:
        self.holds: list[Hold] = []
        self._reader, self._history, self._scales = stage.hands, stage.history, stage.scales
        self._stage, self._places = stage, stage.places
        self._failed: list[Pose] = []  # that MediaPipe did not confirm
        self._doubted: list[Pose] = []  # nor their silhouettes
        self._too_soon: list[Pose] = []  # to be tried again
        self._looked_again: set[Hold] = set()
        self._from_s = self._last_s = from_s
        self._stirred = True

    def see(self, glance: Glance, searching: bool) -> list[Hold]:
        """Follow the known hands, and return those that have newly stopped."""
        moving = cv2.dilate(glance.moved, DISC)
        silhouettes = Silhouettes(glance.arms, moving, self._scales.small_per_work)
        for hold in self.holds:
            if hold.is_followed:
                hold.follow(glance, silhouettes, self._history, self._last_s)
            if not hold.is_followed:
                hold.look_back(glance.at_s, silhouettes)
        self._last_s, known = glance.at_s, len(self.holds)
        self._failed = [pose for pose in self._failed if all(pose is not each for each in self._too_soon)]
        self._too_soon = []
        if not searching:
            self._stirred = True
            return []
        for tried in (self._failed, self._doubted):
            tried[:] = [pose for pose in tried if silhouettes.share(pose.points(INSIDE), MOVING) < MAX_MOVING]
        for hold in [hold for hold in self.holds if hold.away is not None and hold.stopped_again]:
            self._renew(hold, glance, silhouettes)
        for hold in [hold for hold in self.holds if hold.is_held and hold.lost_at_s is not None]:
            self._look_again(hold, glance, silhouettes)
        stirred = cv2.countNonZero(glance.moved) > self._scales.small_token_px**2 / 4
        if stirred or self._stirred:
            stirred |= self._search(glance, silhouettes, self._places.touched(glance) & self._fresh(glance))
        self._stirred = stirred or bool(self._too_soon)
        return self.holds[known:]

    def _hands(self) -> list[SeenHand]:
        return [hold.hand_now() for hold in self.holds if hold.is_followed]

    def _renew(self, hold: Hold, glance: Glance, silhouettes: Silhouettes) -> None:
        """A hovering hand has dropped, or a planted one has shifted."""
        shifted, hold.away = hold.hand_now(), None
        hand = self._reader.read(glance.view.image, shifted.pose, silhouettes)
        if hand is None or not hand.pose.resembles(shifted.pose, SAME_HAND):
            hand = shifted
        self.holds.append(Hold.begin(hand, self._hands(), self._history, glance.view))

    def _look_again(self, hold: Hold, glance: Glance, silhouettes: Silhouettes) -> None:
        """A hand that could not be followed is under another, or has dropped and changed its shape."""
        pose = hold.hand.pose
        if silhouettes.share(pose.points(INSIDE[:-3]), MOVING) > MAX_MOVING:
            self._looked_again.discard(hold)
        elif hold not in self._looked_again:
            self._looked_again.add(hold)
            others = [each.hand_now() for each in self.holds if each.is_followed and each is not hold]
            aims = (pose, pose.shifted(POUNCE * pose.length_px * pose.pointing))
            hand = next(
                filter(None, (self._reader.read(glance.view.image, aim, silhouettes) for aim in aims)), None
            )
            if hand is None or hand.pose.resembles(pose, UNMOVED) or self._is_known(hand.pose, others):
                return
            again = Hold.begin(hand, others, self._history, glance.view)
            if again.continues(hold) or hand.pose.pointing @ pose.pointing > UNTURNED:
                hold.leave()
                self.holds.append(again)

    def _search(self, glance: Glance, silhouettes: Silhouettes, where: Mask) -> bool:
        """Whether there is more to try."""
        silhouettes.explain(hand.arm for hand in self._hands())
        candidates = self._candidates(silhouettes, where)
        for tries in range(MAX_TRIES):
            untried = _untried(candidates, self._failed)
            by_shape = untried is None or tries == MAX_TRIES - 1
            if by_shape and (
                plain := _untried(_plain(candidates, self._failed, silhouettes), self._doubted, PLAIN_TRIES)
            ):
                if self._still_s(plain.pose.points(INSIDE[:4]), glance) < PLAIN_AFTER_S:
                    return True
                self._doubted.append(plain.pose)
                hold = self._by_silhouette(plain, glance, silhouettes)
                if hold is None:
                    return True
            elif untried:
                self._failed.append(untried.pose)
                if tries < MAX_TRIES - 2 and (following := _untried(candidates, self._failed)):
                    for view in self._views_of(following, glance, silhouettes)[:1]:
                        self._reader.look_ahead(view.image, following.pose)
                hold = self._try(untried, glance, silhouettes)
            else:
                return False
            if hold is not None:
                self.holds.append(hold)
                silhouettes.explain([hold.hand.arm])
                candidates = self._candidates(silhouettes, where)
        return True

    def _candidates(self, silhouettes: Silhouettes, where: Mask) -> list[Candidate]:
        hidden = hidden_hands(self._stage, silhouettes, [hand.pose for hand in self._hands()], where)
        return [*hidden, *silhouettes.candidates(self._reader.hand_px, where)]

    def _fresh(self, glance: Glance) -> Mask:
        """What has not moved since the card showed cannot have pressed."""
        return cv2.dilate((glance.still_s < glance.at_s - self._from_s).view(np.uint8), DISC)

    def _try(self, candidate: Candidate, glance: Glance, silhouettes: Silhouettes) -> Hold | None:
        others = self._hands()
        for view in self._views_of(candidate, glance, silhouettes):
            hand = self._reader.read(view.image, candidate.pose, silhouettes, [each.pose for each in others])
            if hand is not None and not self._is_known(hand.pose, others):
                points = hand.pose.points(INSIDE)
                if silhouettes.share(points, MOVING) > MAX_MOVING or (
                    silhouettes.share(points, NEW) < MIN_NEW and not candidate.is_hidden
                ):
                    return None
                token = self._places.under(hand.pads, hand.pose.pointing, ON_TOKEN, view)
                hold = Hold.begin(hand, others, self._history, view, far_back=token is not None)
                if view is not glance.view and not hold.stays_after(self._history):
                    continue
                if hold.is_blurred and self._still_s(points[:7], glance) < PLAIN_AFTER_S:
                    self._too_soon.append(candidate.pose)
                    return None
                return hold
        return None

    def _views_of(self, candidate: Candidate, glance: Glance, silhouettes: Silhouettes) -> list[View]:
        """The frames in which MediaPipe has a chance: this one, or one from before the hand was covered."""
        fingers, palm = (candidate.pose.points(part) for part in (INSIDE[:7], INSIDE[7:16]))
        if not candidate.is_hidden and not silhouettes.share(fingers, NEW):
            return []
        views = [glance.view] if candidate.is_hidden or silhouettes.share(palm, NEW) > FREE_PALM else []
        fingers_s, palm_s = self._still_s(fingers[:4], glance), self._still_s(palm, glance)
        if fingers_s > palm_s + COVERED_AFTER_S:
            # Plain skin seems still before it is.
            earlier = self._history.between(glance.at_s - fingers_s, glance.at_s - palm_s)
            views += earlier[len(earlier) // 2 :][:1]
        return views

    def _still_s(self, points: Array, glance: Glance) -> float:
        height, width = glance.still_s.shape
        x, y = np.clip(points * self._scales.small_per_work, 0, (width - 1, height - 1)).astype(int).T
        return float(np.median(glance.still_s[y, x]))

    def _by_silhouette(self, candidate: Candidate, glance: Glance, silhouettes: Silhouettes) -> Hold | None:
        """MediaPipe fails on gloves, and where little more than fingers is in view."""
        hand = SeenHand(silhouettes.arm_of(candidate.pose), None)
        token = self._places.under(hand.pads, hand.pose.pointing, PLAIN_ON_TOKEN, glance.view)
        if token is None or self._places.hidden(token, glance.view) < PLAIN_HIDDEN:
            return None
        hold = Hold.begin(hand, self._hands(), self._history, glance.view)
        if any(hold.mimics(other) for other in self.holds if other.is_followed):
            return None
        if hold.landed is not None and (
            candidate.is_hidden or (hold.came_unseen and candidate.clear > PLAINLY)
        ):
            return hold
        travelled = -float(hold.path[0].offset @ candidate.pose.pointing)
        return hold if travelled > max(MIN_TRAVEL_HANDS, STRAIGHT * hold.path[0].distance) else None

    @staticmethod
    def _is_known(pose: Pose, hands: list[SeenHand]) -> bool:
        return any(pose.resembles(hand.pose, SAME_HAND) for hand in hands)


def _untried(candidates: list[Candidate], tried: list[Pose], tries: int = 1) -> Candidate | None:
    return next(compress(candidates, _times_tried(candidates, tried) < tries), None)


def _times_tried(candidates: list[Candidate], tried: list[Pose]) -> Array:
    return np.asarray(alike([each.pose for each in candidates], tried, SAME_TRY).sum(axis=1))


def _plain(candidates: list[Candidate], failed: list[Pose], silhouettes: Silhouettes) -> list[Candidate]:
    """Those that MediaPipe did not confirm, yet that end as fingers do."""
    tried = compress(candidates, _times_tried(candidates, failed))
    ending = (each for each in tried if each.is_hidden or _ends_in_fingers(each.pose, silhouettes))
    return sorted(ending, key=lambda candidate: -candidate.clear)


def _ends_in_fingers(pose: Pose, silhouettes: Silhouettes) -> bool:
    return (
        all(silhouettes.share(pose.points(side), OPEN) >= OPEN_BESIDE for side in BESIDE_FINGERS)
        and silhouettes.share(pose.points(AROUND[:2]), NEW) < 1
        and silhouettes.share(pose.points(INSIDE[:7]), NEW) >= PLAIN_NEW
    )
