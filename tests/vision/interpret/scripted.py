"""Frame states written by hand, for testing the interpreter without any pictures."""

import math
from dataclasses import dataclass

import numpy as np

from vision.interpret.game import Interpreter
from vision.interpret.seats import Seats
from vision.interpret.timing import LandingTimer
from vision.landings import Landing, time_odds
from vision.observations import RoundSeen
from vision.press_form import PressModel
from vision.states import CardState, Contact, FrameState, HandState, Layout, Rivalry, TokenState, ViewState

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
NOTICED_AFTER_S, OVER_AFTER_S = 0.1, 0.2


def hand_at(who, tip, track=1, **more):
    back = np.subtract(SHOULDERS[who], tip) / math.dist(SHOULDERS[who], tip)
    return HandState(
        track, tuple(map(float, tip)), tuple((-HAND_PX * back).tolist()), tuple(back.tolist()), 250, **more
    )


@dataclass(eq=False)
class Stay:
    """A hand at a place, on the table or in the air."""

    who: tuple
    place: tuple
    from_s: float
    to_s: float
    chance: float = 1.0  # that it is down, as the contact network would say
    sigma_s: float = 0.005
    shown: float = 1.0
    lead: float = 0.0  # for a hand that lies under its rivals

    def state(self, at_s, track):
        if not self.from_s + NOTICED_AFTER_S <= at_s <= self.to_s:
            return None
        return hand_at(self.who, self.place, track, resting=True, shown=max(self.shown, 0.3))

    def odds_against(self, other):
        return self.lead - other.lead + time_odds(*(Landing(s.from_s, s.sigma_s) for s in (self, other)))


class Table:
    def __init__(self, clocks=(6, 12), layout=LAYOUT):
        self.seats, self.layout, self.slaps_s = Seats(clocks), layout, ()
        self._stays, self._cards, self._moves, self._covers, self._gaps = [], [], [], [], []
        self._hidden_from_s, self._lost_hands, self._deals = {}, [], 0

    def turn(self, at_s, *objects, by=ANN, place=PILE, whole=True):
        self._stays.append(Stay((by, "left"), DECK, at_s - 0.8, at_s - 0.1))
        self.show(at_s, *objects, place=place, whole=whole)
        return self.deal(at_s)

    def deal(self, at_s):
        """The deck shows a new top card."""
        self._deals += 1
        return self.show(at_s, *(NAMES[(2 * self._deals + n) % 9] for n in (0, 1)), place=DECK, side="dark")

    def show(self, at_s, *objects, place=PILE, side="colour", whole=True):
        self._cards.append(CardState(len(self._cards) + 1, place, at_s, side, objects, whole))
        return self

    def press(self, seat, hand, token, from_s, to_s, **more):
        """`token` is its name, or its place if it has been moved."""
        self._stays.append(Stay((seat, hand), PLACES.get(token, token), from_s, to_s, **more))
        return self

    def hover(self, seat, hand, token, from_s, to_s):
        self._stays.append(Stay((seat, hand), PLACES[token], from_s, to_s, chance=0))
        return self

    def carry(self, token, from_s, to, for_s=0.5):
        """It is out of sight for a while, and then lies there."""
        self._moves.append((token, from_s, for_s, tuple(map(float, to))))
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
                contacts = tuple(self._contacts(at_s))
                hands, slaps_s = (
                    tuple(self._hands(at_s)),
                    tuple(s for s in self.slaps_s if last_s < s <= at_s),
                )
                yield FrameState(at_s, hands, tokens, contacts, cards=cards, view=view, slaps_s=slaps_s)
                last_s = at_s

    def watch(self, until_s):
        self.game = Interpreter(self.layout, None, self.seats, LandingTimer(), PressModel.load())
        return [seen for state in self.states(until_s) for seen in self.game.see(state)] + self.game.finish()

    def _hands(self, at_s):
        for track, who in enumerate(SHOULDERS, 1):
            own = [stay for stay in self._stays if stay.who == who]
            state = next(filter(None, (stay.state(at_s, track) for stay in own)), None)
            if own and not any(lost == who and a < at_s < b for lost, a, b in self._lost_hands):
                yield state or hand_at(who, np.clip(SHOULDERS[who], 50, (1230, 670)), track)

    def _contacts(self, at_s):
        down = {
            number: stay
            for number, stay in enumerate(self._stays)
            if stay.chance and stay.from_s + NOTICED_AFTER_S <= at_s <= stay.to_s + OVER_AFTER_S + 2 / FPS
        }
        for number, stay in down.items():
            under = (
                name for name in self.layout.tokens if self._token(name, stay.from_s).place == stay.place
            )
            rivals = (
                Rivalry(n, stay.odds_against(other), float(stay.lead > other.lead))
                for n, other in enumerate(self._stays)
                if other is not stay and other.chance and other.place == stay.place and other.from_s < at_s
            )
            if token := next(under, None):
                yield Contact(
                    id=number,
                    track=list(SHOULDERS).index(stay.who) + 1,
                    token=token,
                    pointing=tuple(np.divide(hand_at(stay.who, stay.place).axis, HAND_PX).tolist()),
                    place=stay.place,
                    chance=stay.chance,
                    landed_s=stay.from_s,
                    sigma_s=stay.sigma_s,
                    seen=stay.shown,
                    until_s=min(at_s, stay.to_s),
                    is_over=at_s > stay.to_s + OVER_AFTER_S,
                    rivals=tuple(rivals),
                )

    def _token(self, name, at_s):
        place = self.layout.tokens[name]
        if at_s >= self._hidden_from_s.get(name, math.inf):
            return TokenState("not_found", place)
        for token, from_s, for_s, to in self._moves:
            if token == name and from_s < at_s <= from_s + for_s:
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
