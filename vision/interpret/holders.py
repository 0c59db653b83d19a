"""Notices tokens that were moved, and says in front of whom each now lies."""

import math
from collections.abc import Collection, Mapping
from itertools import compress

import numpy as np

from vision.interpret.seats import Seats
from vision.kinds import Array, Point, as_point
from vision.numerics import distances
from vision.observations import TokenMoved
from vision.states import FrameState, Layout, TokenState

# In token widths.
NUDGE = 1.3  # a skid or a shove moves a token less
EDGE_DEPTH = 3.0  # so near the picture's edge, a token is in front of whoever sits there
CORNER_DEPTH = 5.0  # toward the middle, from a seat at a corner
BEYOND_FIELD = 0.8  # or so much further out than any token lay at the start
LANE = 2.5  # the half-width of the strip in which that is judged
ASIDE = 4.0  # a row of six, in front of a player
BESIDE = 1.7  # from another of the same player's tokens
NEARER = 0.5
# Whoever pressed a token is expected to take it, and need not put it so plainly in front of them.
EXPECTED = 1.7
LAID_S = 0.2
MOSTLY = 0.6  # of a token: with less of it hidden, it can be told, and three fingers on it would show
APART = 1.35  # times the usual distance between neighbours: a wider gap parts two groups of tokens
MOST_HELD = 6  # a larger group is part of the middle


def is_hidden(token: TokenState) -> bool:
    return token.status == "not_found" or token.covered > MOSTLY


class TokenHolders:
    def __init__(self, layout: Layout, seats: Seats) -> None:
        self.holders: dict[str, int] = {}
        self.lying = dict(layout.tokens)  # where each last came to rest
        self.moved_at_s: dict[str, float] = {}
        self.gone_at_s: dict[str, float] = {}  # of those whose place is bare, and that are not accounted for
        self._seats, self._token_px = seats, layout.token_px
        self._field = np.array(list(layout.tokens.values()))
        self._seen_at_s: dict[str, float] = {}  # when each was last in sight where it lay
        self._now_s = 0.0
        self._presumed: dict[str, int | None] = {}  # taken and not seen since, with whoever had each before
        self._new: dict[str, tuple[Point, float]] = {}

    def see(
        self, state: FrameState, pressers: Mapping[str, Collection[int]], fines: Collection[str]
    ) -> list[TokenMoved]:
        """A move is dated to when the token was last seen in its old place. The `fines` may be paid now."""
        moves, self._now_s = [], state.at_s
        for name, token in state.tokens.items():
            self.lying.setdefault(name, token.place)  # it may only just have been found
            is_away = math.dist(token.place, self.lying[name]) >= NUDGE * self._token_px
            # A glimpse of a token in a new place may have been of another, so it must stay in sight there.
            if not (is_hidden(token) if is_away else token.status == "not_found"):
                self.gone_at_s.pop(name, None)
            elif name not in self._presumed:
                self.gone_at_s.setdefault(name, state.at_s)
            if name in self._presumed:
                self._seen_at_s[name] = state.at_s if token.status == "not_found" else self._seen_at_s[name]
            if name not in self._presumed and not is_away:
                if token.status == "visible":
                    self._seen_at_s[name] = state.at_s
                continue
            place, since_s = self._new.get(name, (None, 0.0))
            if place != token.place or is_hidden(token) or token.cover == "body":
                self._new[name] = token.place, state.at_s
            elif state.at_s > since_s + LAID_S:
                if name in fines and name in self._presumed and name in self.holders:
                    self.lying[name] = self._home(self.holders[name])  # it may be on its way back
                seat = self._hand_over(name, token.place, pressers.get(name, ()))
                self.gone_at_s.pop(name, None)
                moves.append(TokenMoved(self._seen_at_s.get(name, since_s), name, seat, token.place))
                self._seen_at_s[name] = self.moved_at_s[name] = state.at_s
        return moves

    def presume_taken(self, token: str, seat: int | None) -> TokenMoved:
        """For a token that left with a hand and was not seen since: it may lie under its owner's head.

        If no hand was seen either, the nearest player's head most likely hid it.
        """
        if seat is None:
            edges = np.array([self._seats.edge(clock) for clock in self._seats.clocks])
            seat = int(np.hypot(*(edges - self.lying[token]).T).argmin())
        self._presumed[token], self.holders[token] = self.holders.get(token), seat
        self.moved_at_s[token] = self._seen_at_s[token] = self._now_s
        return TokenMoved(self.gone_at_s.pop(token), token, seat, self._home(seat))

    def presume_returned(self, token: str) -> TokenMoved:
        """For a player's token that left its place when fines were due, and was not seen since."""
        self._presumed[token] = None
        del self.holders[token]
        self.moved_at_s[token] = self._seen_at_s[token] = self._now_s
        return TokenMoved(self.gone_at_s.pop(token), token, None, as_point(self._field.mean(axis=0)))

    def is_in_place(self, token: str) -> bool:
        """Whether it was in sight, where it last came to rest, a moment ago."""
        return self._seen_at_s.get(token, -math.inf) > self._now_s - 2 * LAID_S

    def was_let_go(self, token: str) -> bool:
        """Whether it is a player's, and has lain in plain view since it came to them."""
        return token in self.holders and self._seen_at_s.get(token, 0) > self.moved_at_s.get(token, 0)

    def from_places(self, state: FrameState) -> Mapping[str, int]:
        """For a game that is joined late: tokens that lie apart, before a seat, are that player's."""
        self.lying = {name: token.place for name, token in state.tokens.items()}
        places = np.array(list(self.lying.values()))
        away = distances(places, places)
        usual_px = np.median(np.sort(away, axis=1)[:, 1])
        is_linked = np.linalg.matrix_power(away < APART * usual_px, len(places))  # by a chain of neighbours
        is_field = is_linked.sum(axis=1) > min(MOST_HELD, len(places) / 3)
        if is_field.any():
            self._field = places[is_field]
            for name in compress(list(self.lying), ~is_field):
                self._hand_over(name, self.lying[name], ())
        return self.holders

    def _home(self, seat: int) -> Point:
        return as_point(self._seats.edge(self._seats.clocks[seat]))

    def _hand_over(self, token: str, place: Point, pressers: Collection[int]) -> int | None:
        """The seat that has the token now, or None for the middle."""
        before, old, new = self.holders.pop(token, None), np.array(self.lying[token]), np.array(place)
        if token in self._presumed:
            pressers, before = pressers if before is None else {*pressers, before}, self._presumed.pop(token)
        self.lying[token] = place
        doubts, expected = {}, set()
        for seat, clock in enumerate(self._seats.clocks):
            edge = self._seats.edge(clock)
            nearer = (math.dist(old, edge) - math.dist(new, edge)) / self._token_px
            own = [self.lying[each] for each, holder in self.holders.items() if holder == seat]
            is_expected = (seat in pressers and nearer > NEARER) or (seat == before and nearer > -NEARER)
            doubts[seat] = self._doubt(new, edge, own, is_expected)
            if seat == before and nearer < -NUDGE:  # its owner pushed it away, most likely to pay a fine
                doubts[seat] *= EXPECTED
            expected |= {seat} if is_expected else set()
        # Neighbours' rows meet, so between two players it is the one who was expected to take it.
        near = (seat for seat in doubts if doubts[seat] <= 1)
        holder = min(
            near, key=lambda seat: doubts[seat] / (EXPECTED if seat in expected else 1), default=None
        )
        if holder is None:
            return None
        self.holders[token] = holder
        return holder

    def _doubt(self, place: Array, edge: Array, own: list[Point], is_expected: bool) -> float:
        """Up to 1 for a place in front of the seat at `edge`."""
        inward = self._field.mean(axis=0) - edge
        axes = np.array([inward, (-inward[1], inward[0])]).T / np.hypot(*inward) / self._token_px
        (depth, aside), others = (place - edge) @ axes, (self._field - edge) @ axes
        is_in_field = np.hypot(*(self._field - place).T).min() < BEYOND_FIELD * self._token_px
        if depth > others[:, 0].mean() or (is_in_field and not is_expected):
            return math.inf
        in_lane = others[np.abs(others[:, 1] - aside) < LANE, 0]
        field_begins = in_lane.min() if len(in_lane) else others[:, 0].min()
        deep = min(
            max(self._seats.depth_px(place) / self._token_px / EDGE_DEPTH, depth / CORNER_DEPTH),
            depth / max(field_begins - BEYOND_FIELD, 1e-3),
        )
        beside = min((math.dist(place, other) for other in own), default=np.inf) / self._token_px / BESIDE
        plainly = max(deep, abs(aside) / ASIDE) / (EXPECTED if is_expected else 1)
        return float(min(plainly, max(beside, deep / EXPECTED)))
