"""A hand that has stopped over the table, until it moves again."""

import math
from dataclasses import dataclass, field

import numpy as np

from vision.play.approach import Sample, sample, trace_back
from vision.play.hands import SeenHand
from vision.play.patch import HandPatch
from vision.play.scene import Glance
from vision.play.silhouettes import INSIDE, MOVING, OPEN, Silhouettes
from vision.play.views import History, View

# In hand lengths.
SHIFTED = 0.025  # more than planted fingers give
STOPPED = 0.012  # between two glances
GONE = 0.35
LOWERED = 0.025  # of its size
SURE_SHARE = 0.45
UNCOVERED = 0.35
SETTLING_S = 0.15  # every frame is followed for this long, for the touchdown's fit


@dataclass(eq=False)
class Hold:
    hand: SeenHand
    patch: HandPatch
    path: list[Sample]
    found_at_s: float
    left_at_s: float = math.inf
    away: Sample | None = None  # where it was last seen, while it is on the move
    stopped_again: bool = False
    rest: list[Sample] = field(default_factory=list)  # how it held still after settling

    @classmethod
    def begin(cls, hand: SeenHand, others: list[SeenHand], history: History, view: View) -> "Hold":
        spots, pose = hand.spots, hand.pose
        own = np.ones(len(spots), bool)
        for other in others:
            own &= ~other.pose.holds(spots)
        height, width = view.image.shape[:2]
        in_view = ((spots > 0) & (spots < (width, height))).all(axis=1)
        own = own & in_view if (own & in_view).sum() > in_view.sum() / 3 else in_view
        patch = HandPatch(view.image, pose.tip, pose.wrist, spots[own])
        path = trace_back(patch, history.between(-math.inf, view.at_s), pose.pointing, pose.length_px)
        return cls(hand, patch, path, view.at_s)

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

    def follow(self, glance: Glance, silhouettes: Silhouettes, history: History, since_s: float) -> None:
        points = self.hand_now().pose.points(INSIDE[:-3])
        settling = since_s < self.found_at_s + SETTLING_S
        if self.is_held and not settling and silhouettes.share(points, MOVING, OPEN) == 0:
            return
        found = self._find(glance.view)
        if found is None:
            if self.away is not None or silhouettes.share(points, OPEN) > UNCOVERED:
                self.left_at_s, self.away = min(self.left_at_s, since_s), None
        elif self.is_held and found.distance < SHIFTED and found.scale > 1 - LOWERED:
            self._stay(found, history.between(since_s, glance.at_s)[1:-1] if settling else None)
        else:
            self._move(found, since_s)

    def _find(self, view: View) -> Sample | None:
        expected = np.zeros(2) if self.away is None else self.away.offset
        found = sample(self.patch, view, expected, self.hand.pose.length_px)
        return found if found is not None and found.share >= SURE_SHARE else None

    def _stay(self, found: Sample, views_between: list[View] | None) -> None:
        self.rest.append(found)
        if views_between is not None:
            self.path += [each for each in map(self._find, views_between) if each is not None] + [found]

    def _move(self, found: Sample, since_s: float) -> None:
        self.left_at_s = min(self.left_at_s, since_s)
        self.stopped_again = self.away is not None and bool(
            np.hypot(*(found.offset - self.away.offset)) < STOPPED
        )
        self.away = found if found.distance < GONE else None
