"""Whose arm is whose: each one points back to a shoulder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.kinds import Array, Hand, Size
from vision.observations import SeatFound
from vision.play.silhouettes import Arm

# In hand lengths, for someone who sits at the picture's edge.
SHOULDER_BACK, SHOULDER_ASIDE = 1.8, 1.05
SHOULDER_DOUBT = 0.35
DIRECTION_DOUBT_RAD = 0.08
# Costs are in nats.
WRONG_THUMB_COST = 2.5
BUSY_HAND_COST = 6.0
NEW_SEAT_COST = 4.0
MAX_SEATS = 12
CLOCKS = np.arange(0.25, 12.01, 0.25)
HANDS: tuple[Hand, Hand] = ("left", "right")


@dataclass(frozen=True)
class Reach:
    """An arm that was over the table for a time."""

    arm: Arm
    hand: Hand | None  # by the side that its thumb is on
    from_s: float = 0.0
    to_s: float = math.inf


@dataclass(frozen=True)
class Owner:
    seat: int
    hand: Hand


class Seats:
    def __init__(self, clocks: Sequence[float], size_px: Size = (0, 0)) -> None:
        self.clocks, self.size_px = list(clocks), size_px
        self._named = bool(clocks)
        self._news: list[SeatFound] = []

    @property
    def _half(self) -> Array:
        return np.array(self.size_px) / 2

    def add(self, clock: float) -> None:
        self._news.append(SeatFound(len(self.clocks), clock))
        self.clocks.append(clock)

    def news(self) -> list[SeatFound]:
        news, self._news = self._news, []
        return news

    def edge(self, clock: float) -> Array:
        """Where a seat meets the picture's edge."""
        ray = np.array([math.sin(clock * math.pi / 6), -math.cos(clock * math.pi / 6)])
        edge: Array = self._half + ray / np.abs(ray / self._half).max()
        return edge

    def depth_px(self, place: Array) -> float:
        return float((self._half - np.abs(place - self._half)).min())

    def owners(self, reaches: Sequence[Reach], hand_px: float) -> list[Owner]:
        """The likeliest owners, given that nobody has one hand in two places at once."""
        if not self._named:
            self._seat_strangers(reaches, hand_px)
        costs = [self._costs(reach, self.clocks, hand_px) for reach in reaches]
        plans: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for index, reach in enumerate(reaches):
            clashing = [i for i in range(index) if _overlap(reaches[i], reach)]
            plans = sorted(
                (
                    cost + costs[index][pick] + BUSY_HAND_COST * any(plan[i] == pick for i in clashing),
                    (*plan, pick),
                )
                for cost, plan in plans
                for pick in np.argsort(costs[index])[:4].tolist()
            )[:50]
        return [Owner(pick // 2, HANDS[pick % 2]) for pick in plans[0][1]]

    def _seat_strangers(self, reaches: Sequence[Reach], hand_px: float) -> None:
        # Arms with a thumb in view first: they say on which side their player sits.
        for reach in sorted(reaches, key=lambda reach: reach.hand is None):
            anywhere = self._costs(reach, CLOCKS.tolist(), hand_px)
            known = self._costs(reach, self.clocks, hand_px).min(initial=math.inf)
            if known > anywhere.min() + NEW_SEAT_COST and len(self.clocks) < MAX_SEATS:
                self.add(float(CLOCKS[anywhere.argmin() // 2]))

    def _costs(self, reach: Reach, clocks: Sequence[float], hand_px: float) -> Array:
        """For each seat's left shoulder, then its right."""
        shoulders = np.array([self._shoulders(clock, hand_px) for clock in clocks]).reshape(-1, 2)
        to_shoulders = shoulders - reach.arm.pose.wrist
        distance = np.linalg.norm(to_shoulders, axis=1)
        off_rad = np.arccos(np.clip(to_shoulders @ reach.arm.outward / distance, -1, 1))
        doubts = off_rad / np.hypot(DIRECTION_DOUBT_RAD, SHOULDER_DOUBT * hand_px / distance)
        thumbs = [WRONG_THUMB_COST * (reach.hand not in (None, hand)) for hand in HANDS]
        # Heavy tails: elbows bend, and people lean.
        costs: Array = 3 * np.log1p(doubts**2 / 5) + np.tile(thumbs, len(clocks))
        return costs

    def _shoulders(self, clock: float, hand_px: float) -> Array:
        edge = self.edge(clock)
        # Square to the nearest side, and turning to the diagonal at a corner.
        back = ((edge - self._half) / self._half) ** 7
        back *= hand_px / np.hypot(*back)
        right = np.array([back[1], -back[0]]) * SHOULDER_ASIDE
        shoulders: Array = edge + SHOULDER_BACK * back + np.array([-right, right])
        return shoulders


def _overlap(one: Reach, other: Reach) -> bool:
    return one.from_s < other.to_s and other.from_s < one.to_s
