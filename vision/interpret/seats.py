"""Whose hand is whose: each arm points back to a shoulder, wherever the hand goes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vision.kinds import Array, Hand
from vision.observations import SeatFound
from vision.states import HandState, Layout

# In hand lengths. People lean in and sit back, and the picture may end anywhere, so several depths are tried.
SHOULDER_ASIDE, SHOULDER_DOUBT = 1.0, 0.4
BEHIND_PICTURE, BEHIND_TOKENS = 1.8, 0.8
DEPTHS = 4
LONGEST_ARM = 4.0
# Of an arm's direction: with none of it in view, and with a forearm's length.
DIRECTION_DOUBTS_RAD = 0.3, 0.08
MOST_POSITIONS, INDEPENDENT_POSITIONS = 8, 2.5
# Costs are in nats.
WRONG_THUMB_COST, BUSY_HAND_COST, SECOND_STOP_COST = 2.0, 6.0, 1.5
BOTH_HANDS_COST = 5.0  # on one token: that wins nothing
IN_TURN_COST, NEW_SEAT_COST, UNSEATED_COST = 2.0, 6.0, 30.0
UNNAMED_SEAT_COST = 14.0  # beside players who were named
MAX_SEATS, MIN_HOURS_APART = 12, 1.0
CLOCKS = np.arange(0.25, 12.01, 0.25)
HANDS: tuple[Hand, Hand] = ("left", "right")


@dataclass(frozen=True, eq=False)
class Reach:
    """A hand that was over the table for a time."""

    trail: Sequence[HandState]  # how it came there
    thumb: Hand | None = None  # which hand it is, by the side that its thumb is on
    from_s: float = 0.0
    to_s: float = math.inf
    track: int | None = None
    token: str | None = None  # that it was plainly seen to press


@dataclass(frozen=True)
class Owner:
    seat: int
    hand: Hand


class Seats:
    def __init__(self, clocks: Sequence[float]) -> None:
        self.clocks = list(clocks)
        self._named = len(clocks)
        self._news: list[SeatFound] = []

    def use(self, layout: Layout) -> None:
        self._centre, self._picture = np.array(layout.centre), np.reshape(layout.picture, (2, 2))
        self._tokens = np.array(list(layout.tokens.values()))
        self._shoulders = lru_cache(maxsize=256)(self._shoulders_at)

    def news(self) -> list[SeatFound]:
        news, self._news = self._news, []
        return news

    def edge(self, clock: float) -> Array:
        """Where a seat's direction meets the picture's edge."""
        ray = np.array([math.sin(clock * math.pi / 6), -math.cos(clock * math.pi / 6)])
        return np.asarray(
            self._centre + ray * ((self._picture - self._centre) / (ray + 1e-9)).max(axis=0).min()
        )

    def depth_px(self, place: Array) -> float:
        """How far inside the picture a place is."""
        return float(min((place - self._picture[0]).min(), (self._picture[1] - place).min()))

    def owners(self, reaches: Sequence[Reach]) -> list[Owner]:
        """The likeliest of the known seats, given that nobody has one hand in two places at once."""
        if not self.clocks:
            self.admit(reaches)
        clocks = self.clocks
        plans: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for index, reach in enumerate(reaches):
            costs, again = self._costs(reach, clocks), [_cost_of_one_hand(r, reach) for r in reaches[:index]]
            rivals = [BOTH_HANDS_COST * _are_rivals(other, reach) for other in reaches[:index]]
            plans = sorted(
                (
                    cost
                    + costs[pick]
                    + np.equal(plan, pick) @ again
                    + np.equal(np.floor_divide(plan, 2), pick // 2) @ rivals,
                    (*plan, pick),
                )
                for cost, plan in plans
                for pick in np.argsort(costs)[:4].tolist()
            )[:50]
        return [Owner(pick // 2, HANDS[pick % 2]) for pick in plans[0][1]]

    def likeliest(self, reach: Reach, expected: int | None = None) -> int:
        """The seat of one hand. In doubt it is the `expected` one."""
        self.admit([reach])
        costs = self._costs(reach, self.clocks).reshape(-1, 2).min(axis=1)
        return int(np.argmin(costs - IN_TURN_COST * (np.arange(len(costs)) == expected)))

    def is_stranger(self, seat: int) -> bool:
        """Whether players were named, and this is none of them."""
        return 0 < self._named <= seat

    def after(self, seat: int) -> int:
        """The next seat clockwise."""
        return int(np.argmin([(clock - self.clocks[seat] - 0.01) % 12 for clock in self.clocks]))

    def admit(self, reaches: Sequence[Reach]) -> None:
        for clock in self._strangers(reaches):
            self._news.append(SeatFound(len(self.clocks), clock))
            self.clocks.append(clock)

    def _strangers(self, reaches: Sequence[Reach]) -> list[float]:
        """The seats that must be added to explain these arms, the most telling first."""
        if not reaches:
            return []
        anywhere = np.array([self._costs(r, CLOCKS.tolist()).reshape(-1, 2).min(axis=1) for r in reaches])
        known = np.array([self._costs(r, self.clocks).min(initial=UNSEATED_COST) for r in reaches])
        found: list[float] = []
        while len(self.clocks) + len(found) < MAX_SEATS:
            gains = np.maximum(known[:, None] - anywhere, 0).sum(axis=0)
            for clock in (*self.clocks, *found):
                gains[np.abs((CLOCKS - clock + 6) % 12 - 6) < MIN_HOURS_APART * (2 if self._named else 1)] = 0
            if gains.max() < (UNNAMED_SEAT_COST if self._named else NEW_SEAT_COST) and (self.clocks or found):
                break
            found.append(float(CLOCKS[gains.argmax()]))
            known = np.minimum(known, anywhere[:, gains.argmax()])
        return found

    def _costs(self, reach: Reach, clocks: Sequence[float]) -> Array:
        """For each seat's left shoulder, then its right."""
        if not clocks:
            return np.zeros(0)
        hands = _telling(reach.trail)
        hand_px = float(np.median([math.hypot(*hand.axis) for hand in hands]))
        shoulders = np.array([self._shoulders(clock, 8 * round(hand_px / 8)) for clock in clocks])
        wrists = np.array([np.subtract(hand.tip, hand.axis) for hand in hands])
        arms = np.array([hand.arm for hand in hands])
        blind, sure = DIRECTION_DOUBTS_RAD
        doubts_rad = np.interp([hand.arm_px / hand_px for hand in hands], (0, 1.2), (blind, sure))
        to_shoulders = (shoulders[..., None, :] - wrists) / hand_px  # seat, side, depth, position
        distances = np.linalg.norm(to_shoulders, axis=-1) + 1e-6
        off_rad = np.arccos(np.clip((to_shoulders * arms).sum(axis=-1) / distances, -1, 1))
        misses = off_rad / np.hypot(doubts_rad, SHOULDER_DOUBT / distances)
        # Heavy tails: elbows bend, and people shift.
        each = 3 * np.log1p(misses**2 / 5) + np.maximum(distances - LONGEST_ARM, 0)
        costs = -np.logaddexp.reduce(-each, axis=2).mean(axis=-1) + math.log(DEPTHS)
        thumbs = [WRONG_THUMB_COST * (reach.thumb not in (None, hand)) for hand in HANDS]
        return np.asarray(costs * min(len(hands), INDEPENDENT_POSITIONS) + thumbs).ravel()

    def _shoulders_at(self, clock: float, hand_px: float) -> Array:
        """By side and depth."""
        edge = self.edge(clock)
        # People face the nearest side of the table squarely, and turn to the diagonal at a corner.
        back = ((edge - self._picture.mean(axis=0)) / np.diff(self._picture, axis=0)[0] * 2) ** 7
        back *= hand_px / np.hypot(*back)
        outward = (edge - self._centre) / math.dist(edge, self._centre)
        by_tokens = self._centre + outward * min(
            ((self._tokens - self._centre) @ outward).max() + BEHIND_TOKENS * hand_px,
            math.dist(edge, self._centre),
        )
        necks = np.linspace(by_tokens + BEHIND_TOKENS * back / 2, edge + BEHIND_PICTURE * back, DEPTHS)
        right = np.array([back[1], -back[0]]) * SHOULDER_ASIDE
        return np.array([necks - right, necks + right])


def _telling(trail: Sequence[HandState]) -> list[HandState]:
    """The latest positions that lie well apart."""
    hands: list[HandState] = []
    for hand in reversed(trail):
        is_new = all(math.dist(hand.tip, other.tip) > 0.3 * math.hypot(*hand.axis) for other in hands)
        if is_new and (hand.shown > 0.5 or not hands):
            hands.append(hand)
    return hands[:MOST_POSITIONS]


def _are_rivals(one: Reach, other: Reach) -> bool:
    is_at_once = min(one.to_s, other.to_s) > max(one.from_s, other.from_s)
    return is_at_once and one.token is not None and one.token == other.token and one.track != other.track


def _cost_of_one_hand(one: Reach, other: Reach) -> float:
    """Of taking both for the same hand of one player."""
    if one.track is not None and one.track == other.track:
        return -SECOND_STOP_COST
    return BUSY_HAND_COST if one.from_s < other.to_s and other.from_s < one.to_s else SECOND_STOP_COST
