"""In front of whom a moved token lies."""

from collections.abc import Collection, Iterable

import numpy as np

from vision.kinds import Array
from vision.play.seats import Seats

# In token widths.
EDGE_DEPTH = 3.0  # so near the picture's edge, a token is in front of whoever sits there
CORNER_DEPTH = 5.0  # toward the middle, from a seat at a corner
BEYOND_FIELD = 0.8  # or so much further out than any token lay at the start
LANE = 2.5  # the half-width of the strip in which that is judged
ASIDE = 4.0  # a row of six, in front of a player
BESIDE = 1.7  # from another of the same player's tokens
NEARER = 0.5
# Whoever pressed a token is expected to take it, and need not put it so plainly in front of them.
EXPECTED = 1.7


class Fronts:
    def __init__(self, seats: Seats, token_px: float) -> None:
        self._seats, self._token_px = seats, token_px
        self.holders: dict[str, int] = {}

    def hand_over(
        self,
        token: str,
        old: Array,
        lying: dict[str, Array],
        field: Iterable[Array],
        pressers: Collection[int],
    ) -> int | None:
        """The seat that has the token now, or None for the middle. `field` is where all lay at first."""
        self.holders.pop(token, None)
        new, first = lying[token], np.array(list(field))
        doubts = {}
        for seat, clock in enumerate(self._seats.clocks):
            edge = self._seats.edge(clock)
            came_nearer = (old - new) @ _inward(edge, first) > NEARER * self._token_px
            own = [lying[each] for each, holder in self.holders.items() if holder == seat and each in lying]
            doubts[seat] = self._doubt(new, edge, first, own, expected=seat in pressers and came_nearer)
        holder = min(doubts, key=doubts.__getitem__, default=None)
        if holder is None or doubts[holder] > 1:
            return None
        self.holders[token] = holder
        return holder

    def _doubt(self, place: Array, edge: Array, field: Array, own: list[Array], expected: bool) -> float:
        """Up to 1 for a place in front of the seat at `edge`."""
        inward = _inward(edge, field)
        axes = np.array([inward, (-inward[1], inward[0])]).T / self._token_px
        (depth, aside), others = (place - edge) @ axes, (field - edge) @ axes
        in_lane = others[np.abs(others[:, 1] - aside) < LANE, 0]
        field_begins = in_lane.min() if len(in_lane) else others[:, 0].min()
        deep = min(
            max(self._seats.depth_px(place) / self._token_px / EDGE_DEPTH, depth / CORNER_DEPTH),
            depth / max(field_begins - BEYOND_FIELD, 1e-3),
        )
        beside = min((np.hypot(*(place - other)) for other in own), default=np.inf) / self._token_px / BESIDE
        plainly = max(deep, abs(aside) / ASIDE) / (EXPECTED if expected else 1)
        return float(min(plainly, max(beside, deep / EXPECTED)))


def _inward(edge: Array, field: Array) -> Array:
    inward: Array = field.mean(axis=0) - edge
    return np.asarray(inward / np.hypot(*inward))
