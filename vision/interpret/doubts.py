"""Says when what decided a token could not be seen.

Whoever presses stays on the token, so any moment at which it lay in plain view proves that nobody had pressed
it before. Only the time between the last such moment and the first press that was seen can hide a race.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

from vision.interpret.holders import NUDGE, is_hidden
from vision.observations import DoubtKind, DoubtSeen, OrderSeen, PressSeen
from vision.states import FrameState, TokenState

STALE_S = 0.2  # the tokens' states may be this old, so just after a gap they say nothing
ARRIVING_S = 0.45  # a hand that comes down, or hovers briefly, hides the token for about this long
UNDER_BODY_S = 0.25  # an arm that only sweeps over it hides no press
UNSURE_S = 0.09  # a landing with a wider margin was not really seen
PLAIN_CHANCE = 0.9  # of an order
CAME_NEAR_HANDS = 0.7
TAKING_S = 2.0  # from a press until its token's place is seen to be bare


def _was_seen(press: PressSeen) -> bool:
    return press.in_plain_view and press.margin_s < UNSURE_S


def plainly_first(presses: Sequence[PressSeen], orders: Sequence[OrderSeen]) -> int | None:
    """The seat that won a token, if all of its presses were seen and the race was not close."""
    return called_first(presses, orders) if all(map(_was_seen, presses)) else None


def called_first(presses: Sequence[PressSeen], orders: Sequence[OrderSeen]) -> int | None:
    """The seat that surely beat every rival that was seen on a token."""
    tokens = {press.token for press in presses}
    beaten = {(o.first, o.second) for o in orders if o.token in tokens and o.chance > PLAIN_CHANCE}
    seats = {press.seat for press in presses}
    return next((seat for seat in seats if all((seat, other) in beaten for other in seats - {seat})), None)


class DoubtFinder:
    """For one round. It keeps how each token was seen, and raises each doubt once."""

    def __init__(self, shown_at_s: float, token_px: float, seat_of: Callable[[int], int | None]) -> None:
        """`seat_of` gives the owner of a hand's track."""
        self.gaps: list[tuple[float, float]] = []
        self.pressed: dict[int, str | None] = {}  # by hand: the token that it was seen to press
        self._shown_at_s, self._token_px, self._seat_of = shown_at_s, token_px, seat_of
        self._views: list[tuple[float, dict[str, TokenState]]] = []
        self._near: dict[str, list[tuple[float, int]]] = defaultdict(list)  # by token: when, and which hand
        self._raised: set[str | None] = set()

    def see(self, state: FrameState, watched: Collection[str]) -> None:
        if state.view.missing_s or not state.view.table_found:
            self.gaps.append((state.at_s - state.view.missing_s, state.at_s))
        is_stale = bool(self.gaps) and state.at_s < self.gaps[-1][1] + STALE_S
        if not is_stale and (not self._views or state.at_s > self._views[-1][0] + STALE_S / 4):
            self._views.append((state.at_s, state.tokens))
        for token in watched:
            for hand in state.hands:
                if math.dist(hand.tip, state.tokens[token].place) < CAME_NEAR_HANDS * math.hypot(*hand.axis):
                    self._near[token].append((state.at_s, hand.id))

    def raise_doubt(self, at_s: float, kind: DoubtKind, token: str | None) -> Iterator[DoubtSeen]:
        if token not in self._raised:
            self._raised.add(token)
            yield DoubtSeen(at_s, kind, token)

    def on_outcome(
        self, token: str, presses: Sequence[PressSeen], taker: int | None, until_s: float
    ) -> Iterator[DoubtSeen]:
        """The token has gone to, or stayed with, `taker`. What was seen is never asked."""
        first_s = min((press.at_s + press.margin_s for press in presses), default=until_s)
        own = [press for press in presses if press.seat == taker]
        if taker is None:
            return
        from_s, kind = self._blind_before(token, first_s)
        if kind == "frames_missing":
            yield from self.raise_doubt(first_s, kind, token)
        if any(press.at_s - press.margin_s <= first_s for press in own):
            return
        is_seen = bool(own) and all(map(_was_seen, presses))
        # A token that went to someone else, and never lay free again, had unseen fingers on it.
        is_unexplained = not own and self._blind_before(token, math.inf)[0] < first_s + ARRIVING_S
        if not is_seen and (
            kind
            or is_unexplained
            or not all(_was_seen(press) for press in presses if press.at_s <= first_s)
            or not all(map(_was_seen, own))
            or from_s < first_s - ARRIVING_S
            or self._came_near(taker, token, first_s + ARRIVING_S if presses else until_s)
        ):
            yield from self.raise_doubt(max(from_s, first_s - ARRIVING_S), "hidden", token)

    def on_payment(self, token: str, presses: Sequence[PressSeen], payer: int | None) -> Iterator[DoubtSeen]:
        """For a token that stays in place, where only those who put another back show who lost."""
        first = min(presses, key=lambda press: press.at_s, default=None)
        if first and first.seat == payer and len(presses) > 1 and not all(map(_was_seen, presses)):
            yield from self.raise_doubt(first.at_s, "hidden", token)

    def on_defence(self, token: str, until_s: float) -> Iterator[DoubtSeen]:
        """For a player's token that stayed where it was, with no press seen."""
        views = self._views_of(token, until_s)
        if views and sum(is_hidden(each) for _, each in views) > len(views) / 2:
            yield from self.raise_doubt((self._shown_at_s + until_s) / 2, "hidden", token)
        # Fingers came onto it and stayed, but too little of their hand showed to call it a press.
        runs = groupby(views, lambda view: view[1].cover == "hand")
        for times_s in ([at_s for at_s, _ in run] for is_under, run in runs if is_under):
            if views[0][0] < times_s[0] < times_s[-1] - ARRIVING_S:
                yield from self.raise_doubt(times_s[0], "hidden", token)

    def last_near(self, token: str, at_s: float) -> int | None:
        """The seat whose hand was longest near the token just before that time."""
        hands = Counter(track for near_s, track in self._near[token] if at_s - TAKING_S < near_s < at_s)
        free = (track for track, _ in hands.most_common() if self.pressed.get(track, token) == token)
        return next(map(self._seat_of, free), None)

    def on_contest(
        self, token: str, presses: Sequence[PressSeen], seats: int, until_s: float
    ) -> Iterator[DoubtSeen]:
        """For a token that everyone goes for and that stays in place, so the table shows no outcome."""
        first_s = min((press.at_s for press in presses), default=until_s)
        _, kind = self._blind_before(token, first_s)
        absent = set(range(seats)) - {press.seat for press in presses}
        if kind or (absent and (kind := self._blind_before(token, until_s)[1]) == "frames_missing"):
            yield from self.raise_doubt(first_s, kind or "hidden", token)
        elif absent and (kind or any(self._came_near(seat, token, until_s) for seat in absent)):
            yield from self.raise_doubt(
                max(press.at_s for press in presses) if presses else until_s, "hidden", token
            )

    def _views_of(self, token: str, until_s: float) -> list[tuple[float, TokenState]]:
        return [(at_s, tokens[token]) for at_s, tokens in self._views if at_s < until_s and token in tokens]

    def _blind_before(self, token: str, at_s: float) -> tuple[float, DoubtKind | None]:
        """Since when the token had been out of sight by then, and why, if hands alone did not cover it."""
        views = self._views_of(token, at_s)
        views = [
            view for view in views if math.dist(view[1].place, views[0][1].place) < NUDGE * self._token_px
        ]
        from_s = max((time_s for time_s, each in views if not is_hidden(each)), default=self._shown_at_s)
        if any(
            from_s < end_s + STALE_S and start_s < at_s
            for start_s, end_s in self.gaps
            if end_s > from_s - STALE_S
        ):
            return from_s, "frames_missing"
        under_s = [time_s for time_s, each in views if time_s > from_s and each.cover != "hand"]
        return from_s, "hidden" if under_s and under_s[-1] - under_s[0] > UNDER_BODY_S else None

    def _came_near(self, seat: int, token: str, until_s: float) -> bool:
        """With a hand that was not seen to press another token."""
        tracks = {track for at_s, track in self._near[token] if at_s < until_s}
        return any(
            self.pressed.get(track, token) == token and self._seat_of(track) == seat for track in tracks
        )
