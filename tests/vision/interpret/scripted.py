"""Frame states written by hand, for testing the interpreter without any pictures."""

import math
from dataclasses import dataclass

import numpy as np

from vision.interpret.game import Interpreter
from vision.interpret.seats import Seats
from vision.interpret.timing import LandingTimer
from vision.observations import RoundSeen
from vision.press_form import PressModel
from vision.states import (
    CardState,
    FrameState,
    HandState,
    HandStop,
    Layout,
    PathSample,
    TokenState,
    ViewState,
)

FPS, TOKEN_PX, HAND_PX = 30, 50, 200
ANN, BOB = 0, 1
SHOULDERS = {
    (ANN, "left"): (440, 1000),
    (ANN, "right"): (840, 1000),
    (BOB, "left"): (840, -280),
    (BOB, "right"): (440, -280),
    (2, "left"): (1560, 560),
}
HOMES = {ANN: (640, 660), BOB: (640, 60)}
NAMES = ("key", "car", "fir", "cup", "moose", "owl", "pear", "bell", "fish")
PLACES = {name: (440.0 + 200 * (n % 3), 240.0 + 120 * (n // 3)) for n, name in enumerate(NAMES)}
DECK, PILE = (250.0, 300.0), (250.0, 430.0)
LAYOUT = Layout((0, 0, 1280, 720), (640, 360), TOKEN_PX, 100, PLACES, "moose", DECK, "dark")
NOTICED_AFTER_S = 0.1


def hand_at(who, tip, track=1, **more):
    back = np.subtract(SHOULDERS[who], tip) / math.dist(SHOULDERS[who], tip)
    return HandState(
        track, tuple(map(float, tip)), tuple((-HAND_PX * back).tolist()), tuple(back.tolist()), 250, **more
    )


@dataclass
class Stay:
    """A hand at a place. It strikes the table, or glides to a halt in the air and drifts there."""

    who: tuple
    place: tuple
    from_s: float
    to_s: float
    lands: bool = True
    blow: bool = True
    shown: float = 1.0
    approach_s: float = 0.15  # how much of its way there was seen

    def state(self, at_s, track):
        if not self.from_s + NOTICED_AFTER_S <= at_s <= self.to_s:
            return None
        hand = hand_at(self.who, self.place, track)
        pointing, samples = np.divide(hand.axis, HAND_PX), []
        for time_s in (
            np.arange(
                math.floor((self.from_s - self.approach_s) * FPS), (self.from_s + NOTICED_AFTER_S) * FPS + 1
            )
            / FPS
        ):
            left_s = max(self.from_s - time_s, 0)
            back, height = (0.9 * left_s + 15 * left_s**2, 0.6 * left_s) if self.blow else (15 * left_s**2, 0)
            samples.append(PathSample(float(time_s), tuple((-back * pointing).tolist()), 1 + height, 0.9))
        speed = 0.005 if self.lands else 0.07
        stop = HandStop(self.from_s, hand.tip, tuple(samples))
        return hand_at(self.who, self.place, track, speed=speed, drift=speed, stop=stop, shown=self.shown)


class Table:
    def __init__(self, clocks=(6, 12), layout=LAYOUT):
        self.seats, self.layout = Seats(clocks), layout
        self._stays, self._cards, self._moves, self._covers, self._gaps = [], [], [], [], []
        self._hidden_from_s, self._lost_hands = {}, []

    def turn(self, at_s, *objects, by=ANN, place=PILE, whole=True):
        self._stays.append(Stay((by, "left"), DECK, at_s - 0.8, at_s - 0.1))
        self.show(at_s, *objects, place=place, whole=whole)
        return self.show(at_s, "owl", "pear", place=DECK, side="dark")

    def show(self, at_s, *objects, place=PILE, side="colour", whole=True):
        self._cards.append(CardState(len(self._cards) + 1, place, at_s, side, objects, whole))
        return self

    def press(self, seat, hand, token, from_s, to_s, soft=False, **more):
        """`token` is its name, or its place if it has been moved."""
        self._stays.append(Stay((seat, hand), PLACES.get(token, token), from_s, to_s, blow=not soft, **more))
        return self

    def hover(self, seat, hand, token, from_s, to_s):
        self._stays.append(Stay((seat, hand), PLACES[token], from_s, to_s, lands=False, blow=False))
        return self

    def carry(self, token, from_s, to):
        """It is out of sight for half a second, and then lies there."""
        self._moves.append((token, from_s, tuple(map(float, to))))
        return self

    def lean_over(self, token, from_s, to_s):
        self._covers.append((token, from_s, to_s))
        return self

    def hide(self, token, from_s):
        """It leaves its place, and is never seen again."""
        self._hidden_from_s[token] = from_s
        return self

    def lose_hand(self, seat, hand, from_s, to_s):
        self._lost_hands.append(((seat, hand), from_s, to_s))
        return self

    def lose_frames(self, from_s, to_s):
        self._gaps.append((from_s, to_s))
        return self

    def states(self, until_s):
        last_s = 0.0
        for at_s in (np.arange(until_s * FPS) / FPS).tolist():
            if not any(from_s < at_s < to_s for from_s, to_s in self._gaps):
                view = ViewState(missing_s=at_s - last_s if at_s - last_s > 0.25 else 0.0)
                cards = tuple(card for card in self._cards if card.since_s + 0.2 <= at_s)[-4:]
                tokens = {name: self._token(name, at_s) for name in self.layout.tokens}
                yield FrameState(at_s, tuple(self._hands(at_s)), tokens, cards=cards, view=view)
                last_s = at_s

    def watch(self, until_s):
        self.game = Interpreter(self.layout, "colour", self.seats, LandingTimer(), PressModel.load())
        return [seen for state in self.states(until_s) for seen in self.game.see(state)] + self.game.finish()

    def _hands(self, at_s):
        for track, who in enumerate(SHOULDERS, 1):
            own = [stay for stay in self._stays if stay.who == who]
            state = next(filter(None, (stay.state(at_s, track) for stay in own)), None)
            if own and not any(lost == who and a < at_s < b for lost, a, b in self._lost_hands):
                yield state or hand_at(who, np.clip(SHOULDERS[who], 50, (1230, 670)), track)

    def _token(self, name, at_s):
        place = self.layout.tokens[name]
        if at_s >= self._hidden_from_s.get(name, math.inf):
            return TokenState("not_found", place)
        for token, from_s, to in self._moves:
            if token == name and from_s < at_s <= from_s + 0.5:
                return TokenState("not_found", place)
            place = to if token == name and at_s > from_s else place
        if any(token == name and from_s < at_s < to_s for token, from_s, to_s in self._covers):
            return TokenState("covered", place, 1.0, "body")
        if any(stay.place == place and stay.from_s <= at_s <= stay.to_s for stay in self._stays):
            return TokenState("covered", place, 0.8, "hand")
        return TokenState("visible", place)


def of_kind(kind, seen):
    return [each for each in seen if isinstance(each, kind)]


def pressed(seen):
    return [(press.seat, press.token) for ruled in of_kind(RoundSeen, seen) for press in ruled.presses]
