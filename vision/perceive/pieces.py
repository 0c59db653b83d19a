"""Follows the tokens and cards of one learnt table, and the fingers on its tokens."""

import math

from msgspec.structs import replace

from vision.kinds import Array
from vision.perceive.cards import CardTracker
from vision.perceive.contact_network import ContactNetwork
from vision.perceive.contacts import ContactTracker
from vision.perceive.layout import LearntTable
from vision.perceive.missed_tokens import MissedTokenSearch
from vision.perceive.perceiver import Sight
from vision.perceive.tokens import TokenTracker
from vision.states import FrameState, ViewState
from vision.steady import SteadyFrame
from vision.table import TokenSet

UPDATE_EVERY_S = 0.12


def state_without_pieces(sight: Sight, slaps_s: tuple[float, ...]) -> FrameState:
    frame = sight.frame
    view = ViewState(frame.is_registered, round(frame.shift_px, 1), round(frame.missing_s, 3))
    return FrameState(frame.at_s, sight.hands, slaps_s=slaps_s, view=view)


class PieceTracker:
    def __init__(
        self, learnt: LearntTable, cards: CardTracker, network: ContactNetwork, known: TokenSet | None
    ) -> None:
        self.table = learnt.table  # it gains any tokens that are found later
        self.cards: CardTracker | None = cards  # none once the game is over
        self._tokens = TokenTracker(SteadyFrame.of_picture(0, learnt.picture), learnt.table)
        self._contacts = ContactTracker(learnt.table.token_px, network)
        self._search = MissedTokenSearch(known)
        self._updated_at_s = -math.inf
        cards.use(learnt.table, learnt.card, learnt.side_in_play)

    @property
    def places(self) -> Array:
        return self._tokens.places

    def look(self, sight: Sight, may_improve: bool) -> bool:
        """Whether a card has arrived. Improving the table takes time, which a race has not."""
        frame, seen = sight.frame, sight.segmented
        if seen is None or not frame.is_registered or frame.at_s < self._updated_at_s + UPDATE_EVERY_S:
            return False
        self._updated_at_s = frame.at_s
        self._tokens.update(frame, seen, self.cards.pictures if self.cards else ())
        if self.cards is None:
            return False
        if may_improve:
            known, self.table = self.table, self._search.look(frame, seen, self.table, self.places)
            if new := {
                name: piece.centre for name, piece in self.table.tokens.items() if name not in known.tokens
            }:
                self._tokens.add(frame, new)
                self.cards.know(self.table)
        return self.cards.update(sight.frames, seen, self.places)

    def added_to(self, state: FrameState, sight: Sight) -> FrameState:
        tokens = self._tokens.states
        return replace(
            state,
            tokens=tokens,
            contacts=self._contacts.see(sight.frames, sight.hands, tokens),
            strangers=len(self._tokens.strangers),
            cards=self.cards.states if self.cards else (),
        )
