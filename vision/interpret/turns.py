"""Notices that a card was turned, by whom and how. The deck's top card never counts."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.interpret.visits import Visit
from vision.kinds import Point, Side
from vision.states import CardState, FrameState, HandState, Layout

TURN_S = 1.6  # from gripping the card to laying it down, at most
CARDS_REMEMBERED = 30
# In card widths.
ON_CARD, NEAR_DECK, SAME_CARD_PLACE = 0.8, 3.0, 0.35
NEAR_EDGE = -0.2  # from the deck's middle, away from the hand
OUT_HANDS = 0.8  # a resting hand reaches less far into the picture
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
    def __init__(self, layout: Layout, side: Side) -> None:
        self.deck = layout.deck
        self.wrong_side = layout.deck_side == side
        self._layout, self._side = layout, side
        self._field = cv2.convexHull(np.array(list(layout.tokens.values()), np.float32))
        self._recent: deque[FrameState] = deque()
        self._judged: set[int] = set()
        self._turned: deque[Turn] = deque(maxlen=CARDS_REMEMBERED)
        self._dealt_at_s = -math.inf  # when the deck last showed a new top card

    def see(self, state: FrameState, visits: Sequence[Visit]) -> Turn | None:
        """A new turn. Its `card` is kept up to date while more of it is read."""
        self._recent.append(state)
        while self._recent[0].at_s < state.at_s - 2 * TURN_S:
            self._recent.popleft()
        last = self._turned[-1] if self._turned else None
        # The deck comes first: its new top card says that another was dealt.
        for card in sorted(state.cards, key=self._is_deck, reverse=True):
            if last and card.id in last.sightings:
                last.note(card)
            elif card.id not in self._judged and (card.objects or card.final):
                self._judged.add(card.id)
                if self._is_deck(card):
                    self.deck, self._dealt_at_s = card.place, card.since_s
                elif last and self._is_again(card, last):
                    last.note(card)
                elif last and card.since_s < last.shown_at_s:
                    continue  # it was slow to be read, and lies under the last card or is none
                elif self._is_new(card, last):
                    self._turned.append(self._turn(card, visits))
                    return self._turned[-1]
                elif not card.final:
                    self._judged.discard(card.id)
        return None

    def _away(self, one: Point, other: Point | None) -> float:
        return math.inf if other is None else math.dist(one, other) / self._layout.card_px

    def _is_deck(self, card: CardState) -> bool:
        away = self._away(card.place, self.deck)
        if card.side in (None, self._side):
            return away < SAME_CARD_PLACE
        return away < ON_CARD or card.whole or self.deck is None

    def _is_again(self, card: CardState, last: Turn) -> bool:
        """The last card, after it was nudged, or after a shadow or a blur made it look new."""
        now, before = set(card.objects), set(last.card.objects)
        if card.since_s < last.shown_at_s + TURN_S and self._away(card.place, last.card.place) < ON_CARD:
            return True
        was_dealt = self._dealt_at_s > max(last.shown_at_s + TURN_S, card.since_s - TURN_S)
        return bool(now) and (now == before or (not was_dealt and 2 * len(now & before) > len(now)))

    def _is_new(self, card: CardState, last: Turn | None) -> bool:
        """Tidying the pile uncovers old cards, and anything white may pass for a card that cannot be read."""
        if last and not card.whole and card.since_s < last.shown_at_s + 2 * TURN_S:
            return False  # the hand that laid the last card has stirred the pile
        was_laid = bool(self._turners(card.since_s, self.deck, card.place))
        was_dealt = abs(self._dealt_at_s - card.since_s) < (TURN_S if was_laid else TURN_S / 2)
        is_known = any(set(card.objects) <= set(turn.card.objects) for turn in self._turned)
        if len(card.objects) >= 2 and card.side == self._side and not is_known:
            return card.whole or was_dealt or bool(self._turners(card.since_s, self.deck))
        return was_dealt and card.side in (None, self._side) and self._away(card.place, self.deck) < NEAR_DECK

    def _turn(self, card: CardState, visits: Sequence[Visit]) -> Turn:
        turners = self._turners(card.since_s, self.deck, card.place)
        turner = next(iter(turners), None)
        grips = (
            v.first for v in visits if v.track == turner and 0 < card.since_s - v.first.seen.since_s < TURN_S
        )
        grip = next((stop for stop in grips if self._away(tuple(stop.pads), self.deck) < ON_CARD), None)
        # A card that is lifted by its near edge shows its face to whoever turns it first.
        peeked = (
            grip is not None and (grip.pads - self.deck) @ grip.pointing < NEAR_EDGE * self._layout.card_px
        )
        return Turn(
            {card.id: card}, card.since_s, turners, bool(peeked), self._hands_out(card.since_s, turner)
        )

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
