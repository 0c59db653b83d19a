"""Whose arm is whose: each one points back to a shoulder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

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
BUSY_HAND_COST, SECOND_STOP_COST = 6.0, 1.0
IN_TURN_COST = 2.0
NEW_SEAT_COST = 4.0
UNSEATED_COST = 30.0
MAX_SEATS, MIN_HOURS_APART = 12, 1.0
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
        return np.array([side / 2 for side in self.size_px])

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
        """The likeliest owners, given that nobody has one hand in two places at once.

        Strangers get the seats that `admit` would give them.
        """
        clocks = self.clocks + self._strangers(reaches, hand_px)
        costs = [self._costs(reach, clocks, hand_px) for reach in reaches]
        plans: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for index, reach in enumerate(reaches):
            again = [
                BUSY_HAND_COST if _overlap(earlier, reach) else SECOND_STOP_COST
                for earlier in reaches[:index]
            ]
            plans = sorted(
                (
                    cost + costs[index][pick] + max(compress(again, np.equal(plan, pick)), default=0),
                    (*plan, pick),
                )
                for cost, plan in plans
                for pick in np.argsort(costs[index])[:4].tolist()
            )[:50]
        return [Owner(pick // 2, HANDS[pick % 2]) for pick in plans[0][1]]

    def leader(self, reach: Reach, hand_px: float, last: int | None, is_sure: bool) -> int:
        """Whose arm turns the card. In doubt it is the player whose turn it is."""
        if is_sure or not self.clocks:
            self.admit([reach], hand_px)
        costs = self._costs(reach, self.clocks, hand_px).reshape(-1, 2).min(axis=1)
        if last is not None:
            in_turn = np.argmin([(clock - self.clocks[last] - 0.01) % 12 for clock in self.clocks])
            costs[in_turn] -= IN_TURN_COST if is_sure else UNSEATED_COST
        return int(costs.argmin())

    def admit(self, reaches: Sequence[Reach], hand_px: float) -> None:
        for clock in self._strangers(reaches, hand_px):
            self._news.append(SeatFound(len(self.clocks), clock))
            self.clocks.append(clock)

    def _strangers(self, reaches: Sequence[Reach], hand_px: float) -> list[float]:
        """The seats that must be added to explain these arms, the most telling first."""
        if self._named or not reaches:
            return []
        anywhere = np.array(
            [self._costs(r, CLOCKS.tolist(), hand_px).reshape(-1, 2).min(axis=1) for r in reaches]
        )
        known = np.array([self._costs(r, self.clocks, hand_px).min(initial=UNSEATED_COST) for r in reaches])
        found: list[float] = []
        while len(self.clocks) + len(found) < MAX_SEATS:
            gains = np.maximum(known[:, None] - anywhere, 0).sum(axis=0)
            for clock in (*self.clocks, *found):
                gains[np.abs((CLOCKS - clock + 6) % 12 - 6) < MIN_HOURS_APART] = 0
            if gains.max() < NEW_SEAT_COST:
                break
            found.append(float(CLOCKS[gains.argmax()]))
            known = np.minimum(known, anywhere[:, gains.argmax()])
        return found

    def _costs(self, reach: Reach, clocks: Sequence[float], hand_px: float) -> Array:
        """For each seat's left shoulder, then its right."""
        shoulders = np.array([self.shoulders(clock, hand_px) for clock in clocks]).reshape(-1, 2)
        to_shoulders = shoulders - reach.arm.pose.wrist
        distance = np.linalg.norm(to_shoulders, axis=1)
        off_rad = np.arccos(np.clip(to_shoulders @ reach.arm.outward / distance, -1, 1))
        doubts = off_rad / np.hypot(DIRECTION_DOUBT_RAD, SHOULDER_DOUBT * hand_px / distance)
        thumbs = [WRONG_THUMB_COST * (reach.hand not in (None, hand)) for hand in HANDS]
        # Heavy tails: elbows bend, and people lean.
        costs: Array = 3 * np.log1p(doubts**2 / 5) + np.tile(thumbs, len(clocks))
        return costs

    def shoulders(self, clock: float, hand_px: float) -> Array:
        edge = self.edge(clock)
        # Square to the nearest side, and turning to the diagonal at a corner.
        back = ((edge - self._half) / self._half) ** 7
        back *= hand_px / np.hypot(*back)
        right = np.array([back[1], -back[0]]) * SHOULDER_ASIDE
        shoulders: Array = edge + SHOULDER_BACK * back + np.array([-right, right])
        return shoulders


def _overlap(one: Reach, other: Reach) -> bool:
    return one.from_s < other.to_s and other.from_s < one.to_s
