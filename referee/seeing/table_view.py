"""What the set-up page shows of the table, in values that need no vision library."""

import math
from dataclasses import dataclass

from referee.record.events import Place

SLOW_HZ = 24  # cameras fall below it in dim light


@dataclass(frozen=True)
class TokenView:
    centre: tuple[int, int]
    outline: tuple[Place, ...]
    radius_px: float
    is_moose: bool


@dataclass(frozen=True)
class HandView:
    track: int
    tip: Place
    wrist: Place

    @property
    def length_px(self) -> float:
        return math.dist(self.tip, self.wrist)

    @property
    def heading_deg(self) -> float:
        return math.degrees(math.atan2(self.tip[1] - self.wrist[1], self.tip[0] - self.wrist[0]))


@dataclass(frozen=True)
class TableView:
    """The laid-out table, before a game."""

    size_px: tuple[int, int]
    tokens: tuple[TokenView, ...]
    ready: bool
    notes: tuple[tuple[str, str], ...]  # each piece of advice: its kind, and its English text
    blocking: frozenset[str] = frozenset()  # the kinds that keep the table from being ready
    faults: tuple[Place, ...] = ()  # where those are
