"""Things that change with time, and the moves that an arm is made of."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from .arms import Arm
from .kinds import Hand, unit
from .layout import SeatLayout
from .skeleton import Build, Pose, Stance

State = TypeVar("State")
Ease = Callable[[float], float]

_POSE_STEPS = 3  # each stance between two poses costs a painting
_POSED_BY = 0.6  # the share of a move by which the fingers have taken their new shape


class Timeline(Generic[State]):
    def __init__(self, first: State) -> None:
        self._from_s = [-math.inf]
        self._courses: list[Callable[[float], State]] = [lambda _: first]

    def follow(self, from_s: float, course: Callable[[float], State]) -> None:
        """Replaces whatever was planned from then on."""
        kept = bisect_right(self._from_s, from_s)
        self._from_s[kept:], self._courses[kept:] = [from_s], [course]

    def hold(self, from_s: float, state: State) -> None:
        self.follow(from_s, lambda _: state)

    def at(self, at_s: float) -> State:
        return self._courses[bisect_right(self._from_s, at_s) - 1](at_s)


def smooth(share: float) -> float:
    """Least jerk, which is how people reach."""
    return share**3 * (10 - 15 * share + 6 * share**2)


def cut_short(at_share: float) -> Ease:
    """A reach that the table stops before it has slowed down."""
    return lambda share: smooth(share * at_share) / smooth(at_share)


def falling(share: float) -> float:
    return share**2


def steady(share: float) -> float:
    return share


def braking(share: float) -> float:
    return 1 - (1 - share) ** 2


def reach_s(distance_mm: float) -> float:
    return 0.24 + distance_mm / 2200


@dataclass(frozen=True)
class Move:
    to_mm: complex
    pose: Pose
    lasts_s: float
    height_mm: float = 0.0
    arc_mm: float = 0.0
    ease: Ease = smooth

    def height_at(self, share: float, from_mm: float) -> float:
        level = from_mm + (self.height_mm - from_mm) * self.ease(share)
        return level + self.arc_mm * math.sin(math.pi * share**1.2)


class Limb:
    """One arm's part in the play."""

    def __init__(self, player: str, hand: Hand, build: Build, seat: SeatLayout, tempo: float) -> None:
        """`tempo` is how long its unhurried moves take, as a multiple of the usual."""
        self.player, self.hand = player, hand
        self.rest_mm, self.shoulder_mm = seat.rests_mm[hand], seat.shoulders_mm[hand]
        self._build, self._tempo = build, tempo
        self.arm = Timeline(self.posed(Stance("resting"), self.rest_mm, 0))
        self.layer = Timeline(-1.0)  # where arms cross, the higher layer is on top
        self.pressing = Timeline(False)
        self.free_s = 0.0
        self.empty_s = 0.0  # from when it carries nothing

    def posed(self, stance: Stance, place_mm: complex, height_mm: float) -> Arm:
        return Arm(self._build, self.hand, stance, place_mm, height_mm, unit(place_mm - self.shoulder_mm))

    def go(self, from_s: float, *moves: Move) -> float:
        """Breaks off whatever the arm is doing then. Returns when the moves end."""
        self.pressing.hold(from_s, False)
        for move in moves:
            self.arm.follow(from_s, self._course(from_s, move))
            from_s += move.lasts_s
            self.arm.hold(from_s, self.posed(Stance(move.pose), move.to_mm, move.height_mm))
        self.free_s = from_s
        return from_s

    def reach(self, from_s: float, to_mm: complex, pose: Pose, height_mm: float = 0.0) -> float:
        """An unhurried move."""
        distance_mm = abs(to_mm - self.arm.at(from_s).place_mm)
        arc_mm = min(45, distance_mm / 5)
        return self.go(from_s, Move(to_mm, pose, self._tempo * reach_s(distance_mm), height_mm, arc_mm))

    def withdraw(self, from_s: float) -> float:
        rested_s = self.reach(from_s, self.rest_mm, "resting")
        self.layer.hold(rested_s, -1.0)
        return rested_s

    def _course(self, from_s: float, move: Move) -> Callable[[float], Arm]:
        start = self.arm.at(from_s + 1e-9)  # past a move that ends just then, whatever the rounding
        pose = start.stance.towards if start.stance.share > 0.5 else start.stance.pose

        def course(at_s: float) -> Arm:
            share = (at_s - from_s) / move.lasts_s
            place = start.place_mm + (move.to_mm - start.place_mm) * move.ease(share)
            return self.posed(_between(pose, move.pose, share), place, move.height_at(share, start.height_mm))

        return course


def hurried(moves: list[Move], within_s: float) -> list[Move]:
    squeeze = min(1, within_s / sum(move.lasts_s for move in moves))
    return [replace(move, lasts_s=move.lasts_s * squeeze) for move in moves]


def _between(start: Pose, end: Pose, share: float) -> Stance:
    step = min(_POSE_STEPS, round(share / _POSED_BY * _POSE_STEPS))
    if start == end or step in (0, _POSE_STEPS):
        return Stance(end if step else start)
    # One order for both ways, so that they share their paintings.
    if start < end:
        return Stance(start, end, step / _POSE_STEPS)
    return Stance(end, start, (_POSE_STEPS - step) / _POSE_STEPS)
