"""Tells when no race is on or about to begin, so that a slow computer may leave frames out."""

import math

from vision.interpret.game import Interpreter
from vision.states import FrameState

BY_THE_DECK = 1.0  # card widths from its middle to a hand's tip. Hands often rest only a little further off
# After a hand has left the deck, its card has become a round by then. After a round, late hands have landed.
ALERT_S = 1.5


class LullDetector:
    """Each race begins with a hand at the deck, well before its card shows."""

    def __init__(self) -> None:
        self.is_lull = False
        self._alerted_at_s = -math.inf

    def see(self, state: FrameState, game: Interpreter | None) -> None:
        if _may_race(state, game):
            self._alerted_at_s = state.at_s
        self.is_lull = state.at_s > self._alerted_at_s + ALERT_S


def _may_race(state: FrameState, game: Interpreter | None) -> bool:
    has_new_card = any(card.since_s > state.at_s - ALERT_S for card in state.cards)
    if has_new_card or (game and game.phase == "racing"):
        return True
    if game is None or (deck := game.turns.deck) is None:
        return bool(state.hands)
    return any(math.dist(hand.tip, deck) < BY_THE_DECK * game.layout.card_px for hand in state.hands)
