"""Follows the tokens and cards of one learnt table, and the fingers on its tokens."""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from vision.kinds import Array
from vision.observations import Phase
from vision.perceive.cards import CardTracker
from vision.perceive.clarity import CLEARER
from vision.perceive.contact_network import ContactNetwork
from vision.perceive.contacts import ContactTracker
from vision.perceive.layout import LearntTable
from vision.perceive.perceiver import Sight
from vision.perceive.retakes import Retaker
from vision.perceive.tokens import TokenTracker
from vision.states import CardState, FrameState, ViewState
from vision.table import Table, TokenSet

HUNT_S = 0.7  # cards wait so long for the focus to come back


def state_without_pieces(sight: Sight, slaps_s: tuple[float, ...]) -> FrameState:
    frame = sight.frame
    view = ViewState(frame.is_registered, round(frame.shift_px, 1), round(frame.missing_s, 3))
    return FrameState(frame.at_s, sight.hands, slaps_s=slaps_s, view=view)


class PieceTracker:
    def __init__(
        self, learnt: LearntTable, cards: CardTracker, network: ContactNetwork, known: TokenSet | None
    ) -> None:
        self.cards: CardTracker | None = cards  # none once the game is over
        self._tokens = TokenTracker(learnt.frame, learnt.table)
        self._contacts = ContactTracker(learnt.table.token_px, network)
        self._retaker = Retaker(learnt.table, learnt.frame, known)
        self._clarities: deque[tuple[float, float]] = deque()  # the latest, with their times
        cards.use(learnt.table, learnt.card, learnt.side_in_play)

    @property
    def table(self) -> Table:
        return self._retaker.table

    @property
    def places(self) -> Array:
        return self._tokens.places

    def look(self, sight: Sight, phase: Phase) -> bool:
        """Whether a card has arrived. The `phase` says how much time there is for slow work."""
        frame, seen = sight.frame, sight.segmented
        if seen is None or not frame.is_registered:
            return False
        self._tokens.update(frame, seen, self.cards.pictures if self.cards else ())
        if self.cards is None:
            return False
        if taken := self._retaker.look(frame, seen, self._tokens.states, phase):
            self._tokens.learn(frame, {name: piece.centre for name, piece in taken.items()})
            self.cards.know(self.table)
        clarity = self._retaker.clarity
        self._clarities.append((frame.at_s, clarity))
        while self._clarities[0][0] < frame.at_s - HUNT_S:
            self._clarities.popleft()
        if CLEARER * clarity < max(recent for _, recent in self._clarities):
            return False
        return self.cards.update(sight.frames, seen, self.places, clarity)

    @property
    def card_states(self) -> tuple[CardState, ...]:
        return self.cards.states if self.cards else ()

    def added_to(self, state: FrameState, sight: Sight, in_play: Sequence[CardState]) -> FrameState:
        """`in_play` are the cards that players may be racing for."""
        tokens = self._tokens.states
        return replace(
            state,
            tokens=tokens,
            contacts=self._contacts.see(sight.frames, sight.hands, tokens, in_play, sight.segmented),
            strangers=len(self._tokens.strangers),
            cards=self.card_states,
        )
