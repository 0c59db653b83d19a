"""Before the first card: where the hands are, and from which seat each press came.

It shows which token is the Moose, and the caller may seat the players by it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.geometry import transformed
from vision.interpret.presses import SURE
from vision.interpret.seats import Seats
from vision.interpret.touches import Touch, TouchTracker
from vision.kinds import Array, Point, as_point
from vision.states import FrameState, HandState, Layout

HELD_S = 0.3  # a hand that only passes over a token, or drops one, stays for less
# Hands that spread the tokens look like presses, so none counts until new tokens have stopped appearing.
LAID_OUT_S = 1.5
MOST_STRANGERS = 2  # more unknown tokens in view mean that the table is about to be learnt again
NEAR_TOKEN = 1.0  # token widths
ANSWERS_KEPT_S = 5.0
MOST_KEPT = 24  # of the presses


@dataclass(frozen=True)
class HandSeen:
    """In pixels of the picture."""

    track: int
    tip: Point
    wrist: Point


@dataclass(frozen=True)
class Answer:
    """Somebody at this clock position pressed a token."""

    track: int
    token: str
    clock: float


class CalledSeats(Seats):
    """Seats that can be changed until the first card."""

    def reset(self, clocks: Sequence[float], are_all: bool) -> None:
        """Unless these `are_all` the players, a hand from elsewhere is a newcomer's and no stranger's."""
        self.clocks, self._named = list(clocks), len(clocks) if are_all else 0


class RollCall:
    def __init__(self) -> None:
        self.hands: tuple[HandSeen, ...] = ()  # replaced, never changed, so any thread may read it
        self.hides_tokens = False  # a hand is out over them
        self.layout: Layout | None = None
        self._answers: list[Answer] = []
        self._pressed_at: list[Point] = []  # places, since ids change when the table is learnt again
        self._answered: set[Touch] = set()
        self._laid_at_s = -math.inf

    def see(self, state: FrameState, layout: Layout | None, table_to_picture: Array) -> None:
        """There is no `layout` until the table is learnt."""
        hands = [hand for hand in state.hands if hand.shown and hand.confirmed]
        self.hands = tuple(_in_picture(hand, table_to_picture) for hand in hands)
        if layout is None:
            return
        if layout is not self.layout:
            self._use(layout, state.at_s)
        if state.strangers > MOST_STRANGERS:
            self._laid_at_s = state.at_s
        self.hides_tokens = any(_is_near(hand.tip, layout) for hand in hands)
        self._touches.see(state)
        self._touches.forget(state.at_s - ANSWERS_KEPT_S)
        self._answered &= set(self._touches.touches)
        for touch in self._touches.touches:
            if touch not in self._answered and self._is_press(touch):
                self._answered.add(touch)
                self._answers.append(Answer(touch.contact.track, touch.token, _clock_of(touch, layout)))
                self._pressed_at.append(layout.tokens[touch.token])
                del self._answers[:-MOST_KEPT], self._pressed_at[:-MOST_KEPT]

    def take_answers(self, token: str | None = None) -> list[Answer]:
        """With a `token`, only those on it. The others wait, since theirs may prove to be the Moose."""
        answers = [answer for answer in self._answers if token in (None, answer.token)]
        self._answers = [answer for answer in self._answers if answer not in answers]
        return answers

    def presses_on(self, layout: Layout) -> Counter[str]:
        return Counter(
            token
            for pressed in self._pressed_at
            for token, place in layout.tokens.items()
            if math.dist(pressed, place) < layout.token_px / 2
        )

    def _use(self, layout: Layout, at_s: float) -> None:
        """The table is learnt again whenever people have changed it."""
        if self.layout and not all(_is_near(place, self.layout) for place in layout.tokens.values()):
            self._laid_at_s, self._answers, self._pressed_at = at_s, [], []
        self.layout, self._touches = layout, TouchTracker(layout.token_px)

    def _is_press(self, touch: Touch) -> bool:
        held_s = touch.to_s - max(touch.from_s, self._laid_at_s + LAID_OUT_S)
        return held_s > HELD_S and touch.contact.chance >= SURE and not touch.took_token


def _is_near(place: Point, layout: Layout) -> bool:
    return any(math.dist(place, token) < NEAR_TOKEN * layout.token_px for token in layout.tokens.values())


def _clock_of(touch: Touch, layout: Layout) -> float:
    seats = Seats(())
    seats.use(layout)
    seats.admit([touch.reach])
    return seats.clocks[0]


def _in_picture(hand: HandState, table_to_picture: Array) -> HandSeen:
    tip, wrist = transformed(np.array([hand.tip, np.subtract(hand.tip, hand.axis)]), table_to_picture)
    return HandSeen(hand.id, as_point(tip), as_point(wrist))
