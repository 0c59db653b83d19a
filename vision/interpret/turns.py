"""Notices that a card was turned, by whom and how. The deck's top card never counts."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from vision.interpret.presses import HELD_S, SURE, is_sure
from vision.interpret.touches import SAME_WAY, Touch
from vision.kinds import Point, Side, other_side
from vision.states import PADS_BEHIND_TIP, CardState, FrameState, HandState, Layout

TURN_S = 1.6  # from gripping the card to laying it down, at most
CARDS_REMEMBERED = 30
LATEST_CARDS = 3  # a turned one, the deck's new top, and one that was nudged
SEARCH_S = 10.0  # from a card to its first press, at most
# What a card's look is worth as a sign of the side in play. A colour card of grey things can pass for dark.
SIDE_VOTES: dict[Side, int] = {"colour": 2, "dark": 1}
UNSEEN_CARD = 0  # the id of one that only the play proves
# In card widths.
ON_CARD, NEAR_DECK, SAME_CARD_PLACE = 0.8, 3.0, 0.35
NEAR_EDGE = -0.2  # from the deck's middle, away from the hand
OUT_HANDS = 0.8  # a resting hand reaches less far into the picture
RACE_GAP_S = 0.6  # two hands that land on one token within this are racing
EARLY_S = 0.1  # nobody reacts sooner, so a hand that is out by then was out already


@dataclass(eq=False)
class Turn:
    sightings: dict[int, CardState]  # by id: a card that is nudged, or outlined twice, has several
    shown_at_s: float
    turners: tuple[int, ...]  # the tracks of the hands that may have turned it, the likeliest first
    peeked: bool
    early_hands: tuple[HandState, ...]
    # Pictures that one look at the card read, and a later look did not.
    dropped: frozenset[str] = frozenset()

    @property
    def card(self) -> CardState:
        """The fullest reading so far."""
        return max(self.sightings.values(), key=lambda card: (card.whole, len(card.objects)))

    def note(self, card: CardState) -> None:
        known = self.sightings.get(card.id, card)
        if card.objects or not known.objects:
            self.sightings[card.id] = card
            self.dropped = (self.dropped | set(known.objects)) - set(card.objects)


class TurnDetector:
    def __init__(self, layout: Layout, side: Side | None) -> None:
        """Without a `side`, the one in play is told from the cards: the deck shows the other."""
        self.deck = layout.deck
        self.wrong_side = side is not None and layout.deck_side == side
        self._layout, self._given_side = layout, side
        self._votes: Counter[Side] = Counter()
        self._vote(layout.deck_side, is_deck=True)
        self._field = cv2.convexHull(np.array(list(layout.tokens.values()), np.float32))
        self._recent: deque[FrameState] = deque()
        self._judged: set[int] = set()
        self._turned: deque[Turn] = deque(maxlen=CARDS_REMEMBERED)
        self._dealt_at_s = -math.inf  # when the deck last showed a new top card
        self._top: CardState | None = None  # that card
        self._is_deal_due = False  # the deck has not been seen to change since the last turn
        self._spare_deal_s: float | None = None  # a change of the deck that no turn explains

    @property
    def side(self) -> Side:
        return self._given_side or ("dark" if self._votes["dark"] > self._votes["colour"] else "colour")

    def see(self, state: FrameState) -> Turn | None:
        """A new turn. Its `card` is kept up to date while more of it is read."""
        self._recent.append(state)
        is_side_known = self._given_side or self._votes or self._tell_side_by_a_press(state)
        while self._recent[0].at_s < state.at_s - 2 * TURN_S - (0 if self._turned else SEARCH_S):
            self._recent.popleft()
        if not is_side_known:
            return None
        last = self._turned[-1] if self._turned else None
        # The deck comes first: its new top card says that another was dealt.
        for card in sorted(state.cards, key=self._is_deck, reverse=True):
            if last and card.id in last.sightings:
                last.note(card)
            elif card.id not in self._judged and (card.objects or card.final):
                self._judged.add(card.id)
                if self._is_deck(card):
                    self._note_deck(card)
                elif last and self._is_again(card, last):
                    if _adds_a_picture(card, last) and state.at_s < card.since_s + TURN_S:
                        self._judged.discard(card.id)  # the deck may yet show that it is another card
                    else:
                        last.note(card)
                elif last and card.since_s < last.shown_at_s:
                    continue  # it was slow to be read, and lies under the last card or is none
                elif self._is_new(card, last):
                    return self._turn(card)
                elif not card.final or state.at_s < card.since_s + TURN_S:
                    self._judged.discard(card.id)  # more of it may show, or the deck's change be noticed
                elif card.whole and card.side != self.side:
                    self.deck = card.place  # it was carried there
        return None

    def in_play(self, cards: Sequence[CardState]) -> list[CardState]:
        """Those that players may be racing for: the last turned one, and any that may prove the next."""
        if not self._turned:
            return list(cards[-LATEST_CARDS:])
        last = self._turned[-1]
        turned = [card for card in last.sightings.values() if card.objects] or [last.card]
        later = (card for card in cards if card.since_s > last.shown_at_s and card.id not in last.sightings)
        return turned + [card for card in later if not self._is_deck(card)]

    def unseen_turn(self, touches: Sequence[Touch], at_s: float) -> Turn | None:
        """A turn whose card was missed. A press after the deck has changed proves one, and so does a race.

        `touches` are those that the last card does not explain.
        """
        sure = [touch for touch in touches if is_sure(touch) and touch.was_seen]
        shown_at_s = self._spare_deal_s
        if shown_at_s is None or all(touch.from_s < shown_at_s for touch in sure):
            raced_s = (one.from_s for one, other in combinations(sure, 2) if _is_a_race(one, other))
            shown_at_s = min(raced_s, default=math.inf) - TURN_S / 2
        if not self._turned or not self._turned[-1].shown_at_s + TURN_S < shown_at_s < at_s - TURN_S:
            return None
        place = self._turned[-1].card.place
        return self._turn(CardState(UNSEEN_CARD, place, shown_at_s, None, (), whole=False))

    def _vote(self, shown: Side | None, is_deck: bool) -> None:
        if shown:
            self._votes[other_side(shown) if is_deck else shown] += SIDE_VOTES[shown]

    def _tell_side_by_a_press(self, state: FrameState) -> bool:
        """Until the deck is known, any card may be it. Players press only for a turned one."""
        held = [c for c in state.contacts if c.chance >= SURE and c.until_s > c.landed_s + HELD_S]

        def presses_for(card: CardState) -> int:
            objects = set(card.objects) - {self._layout.moose}  # the roll call presses that
            return sum(contact.token in objects and contact.landed_s > card.since_s for contact in held)

        if (card := max(reversed(state.cards), key=presses_for, default=None)) and presses_for(card):
            self._vote(card.side, is_deck=False)
        return bool(self._votes)

    def _note_deck(self, card: CardState) -> None:
        before, now = set(self._top.objects if self._top else ()), set(card.objects)
        self.deck, self._dealt_at_s = card.place, card.since_s
        if len(now) > 1 and card.whole:
            self._vote(card.side, is_deck=True)
        if len(now) > 1 and card.side != self.side:
            if 2 * len(now & before) < len(now):
                self._spare_deal_s, self._is_deal_due = None if self._is_deal_due else card.since_s, False
            self._top = card

    def _away(self, one: Point, other: Point | None) -> float:
        return math.inf if other is None else math.dist(one, other) / self._layout.card_px

    def _is_deck(self, card: CardState) -> bool:
        away = self._away(card.place, self.deck)
        if card.side in (None, self.side):
            return away < SAME_CARD_PLACE
        return away < ON_CARD or self.deck is None

    def _is_again(self, card: CardState, last: Turn) -> bool:
        """The last card, after it was nudged, or after a shadow or a blur made it look new."""
        now, before = set(card.objects), set(last.card.objects)
        # A card that could not be read may have been this one, still in the air.
        is_there = not before or self._away(card.place, last.card.place) < ON_CARD
        if card.since_s < last.shown_at_s + TURN_S and is_there:
            return True
        was_dealt = self._dealt_at_s > max(last.shown_at_s + TURN_S, card.since_s - TURN_S)
        if UNSEEN_CARD in last.sightings and not before:
            return len(now) > 1 and card.side == self.side and not was_dealt  # it has come into view at last
        return bool(now) and (now == before or (not was_dealt and 2 * len(now & before) > len(now)))

    def _is_new(self, card: CardState, last: Turn | None) -> bool:
        """Tidying the pile uncovers old cards, and anything white may pass for a card that cannot be read."""
        if last and not card.whole and card.since_s < last.shown_at_s + 2 * TURN_S:
            return False  # the hand that laid the last card has stirred the pile
        was_laid = bool(self._turners(card.since_s, self.deck, card.place))
        was_dealt = abs(self._dealt_at_s - card.since_s) < (TURN_S if was_laid else TURN_S / 2)
        is_known = any(set(card.objects) <= set(turn.card.objects) for turn in self._turned)
        if len(card.objects) >= 2 and card.side == self.side and not is_known:
            return card.whole or was_dealt or bool(self._turners(card.since_s, self.deck))
        # Grey pictures, or a finger, can make a card seem to show its other side.
        return was_dealt and self._away(card.place, self.deck) < NEAR_DECK

    def _turn(self, card: CardState) -> Turn:
        self._vote(card.side, is_deck=False)
        turners = self._turners(card.since_s, self.deck, card.place)
        turner = next(iter(turners), None)
        grips = (
            hand
            for state in self._recent
            if 0 < card.since_s - state.at_s < TURN_S
            for hand in state.hands
            if hand.id == turner and hand.resting and self._away(hand.tip, self.deck) < ON_CARD
        )
        # A card that is lifted by its near edge shows its face to whoever turns it first.
        peeked = (grip := next(grips, None)) is not None and self._ahead_of_deck(grip) < NEAR_EDGE
        self._is_deal_due = abs(self._dealt_at_s - card.since_s) > TURN_S
        self._spare_deal_s = None
        early_hands = self._hands_out(card.since_s, turner) if card.id != UNSEEN_CARD else ()
        self._turned.append(Turn({card.id: card}, card.since_s, turners, peeked, early_hands))
        return self._turned[-1]

    def _ahead_of_deck(self, hand: HandState) -> float:
        """How far the fingers' pads reach beyond its middle, in card widths."""
        pads = np.subtract(hand.tip, self.deck or hand.tip) - PADS_BEHIND_TIP * np.array(hand.axis)
        return float(pads @ hand.axis) / math.hypot(*hand.axis) / self._layout.card_px

    def _turners(self, shown_at_s: float, *places: Point | None) -> tuple[int, ...]:
        """The hands whose fingers were longest on the deck and the card, just before it showed."""
        frames = Counter(
            hand.id
            for state in self._recent
            if 0 <= shown_at_s - state.at_s < TURN_S / 2
            for hand in state.hands
            if hand.shown and min(self._away(hand.tip, place) for place in places) < ON_CARD
        )
        return tuple(track for track, count in frames.most_common() if 3 * count > max(frames.values()))

    def _hands_out(self, shown_at_s: float, turner: int | None) -> tuple[HandState, ...]:
        """Those that stayed out over the tokens while the card showed."""
        states = [state for state in self._recent if abs(state.at_s - shown_at_s) < EARLY_S]
        out = [{hand.id: hand for hand in state.hands if self.is_out(hand)} for state in states]
        always = set.intersection(*map(set, out)) - {turner} if out else set()
        return tuple(out[-1][track] for track in sorted(always))

    def is_out(self, hand: HandState) -> bool:
        """Whether a hand is over the tokens, and not at rest by the table's edge."""
        left, top, right, bottom = self._layout.picture
        (x, y), hand_px = hand.tip, math.hypot(*hand.axis)
        is_deep = min(x - left, y - top, right - x, bottom - y) > OUT_HANDS * hand_px
        return (
            is_deep
            and hand.confirmed
            and hand.shown > 0.5
            and cv2.pointPolygonTest(self._field, hand.tip, True) > self._layout.token_px / 2
        )


def _adds_a_picture(card: CardState, last: Turn) -> bool:
    """To a card that was read whole, and laid some time ago."""
    is_later = card.since_s > last.shown_at_s + TURN_S
    return is_later and last.card.whole and not set(card.objects) <= set(last.card.objects)


def _is_a_race(one: Touch, other: Touch) -> bool:
    is_parallel = np.dot(one.contact.pointing, other.contact.pointing) > SAME_WAY
    is_close = abs(one.from_s - other.from_s) < RACE_GAP_S
    return one.token == other.token and is_close and one.overlaps(other) and not is_parallel
