"""The tokens and cards of one game: it learns the table, and then follows them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vision.kinds import Image, Side
from vision.perceive.cards import CardTracker
from vision.perceive.layout import TableLearner, without_bars
from vision.perceive.missed_tokens import MissedTokenSearch
from vision.perceive.segmenter import Segmentation
from vision.perceive.tokens import TokenTracker
from vision.states import Layout
from vision.steady import SteadyFrame
from vision.table import Table, TokenSet, read_card

UPDATE_EVERY_S = 0.12
CARD_PENDING_S = 2.0  # by then the interpreter has taken a card for the first of the game, or not


@dataclass(eq=False)
class LearntTable:
    table: Table  # it gains any tokens that are found later
    picture: Image  # without people
    layout: Layout
    tokens: TokenTracker


class PieceTracker:
    def __init__(self, tokens: Side, cards: Side, segment: Callable[[Image], Segmentation]) -> None:
        self.learnt: LearntTable | None = None
        self.cards: CardTracker | None = None
        self._token_side, self._card_side, self._segment = tokens, cards, segment
        self._learner: TableLearner | None = None
        self._search: MissedTokenSearch | None = None
        self._frame: SteadyFrame | None = None
        self._updated_at_s = -math.inf
        self._known: TokenSet | None = None
        self._has_kept = False

    @property
    def is_learning(self) -> bool:
        return self._learner is not None

    @property
    def is_before_play(self) -> bool:
        """Whether nothing yet depends on where things lie."""
        return self.is_learning and not self._has_kept and not (self.cards and self.cards.states)

    def start_afresh(self) -> None:
        self.learn_table(self._known)

    def learn_table(self, known: TokenSet | None) -> None:
        """From now on, until `keep_table`."""
        self._learner, self.cards = TableLearner(self._token_side, known, self._segment), None
        self._known, self._search = known, None

    def keep_table(self) -> None:
        self._learner, self._has_kept = None, True
        self._search = self._search or MissedTokenSearch(self._known)

    def look(self, frames: Sequence[SteadyFrame], seen: Segmentation) -> None:
        frame = self._frame = frames[-1]
        if self._learner and not self._has_read_a_card(frame) and self._learner.look(frame, seen):
            self._adopt(self._learner, frame)
        if self.learnt and frame.is_registered and frame.at_s >= self._updated_at_s + UPDATE_EVERY_S:
            self._updated_at_s = frame.at_s
            self.learnt.tokens.update(frame, seen, self.cards.pictures if self.cards else ())
            if self.cards:
                self._add_missed_tokens(self.learnt, self.cards, frame, seen)
                self.cards.update(frames, seen, self.learnt.tokens.places)

    def _add_missed_tokens(
        self, learnt: LearntTable, cards: CardTracker, frame: SteadyFrame, seen: Segmentation
    ) -> None:
        known = learnt.table
        learnt.table = self._search.look(frame, seen, known, learnt.tokens.places) if self._search else known
        if new := {
            name: piece.centre for name, piece in learnt.table.tokens.items() if name not in known.tokens
        }:
            learnt.tokens.add(frame, new)
            cards.use(learnt.table)

    def _has_read_a_card(self, frame: SteadyFrame) -> bool:
        """Learning the table again would give the tokens other ids than that reading has."""
        cards = self.cards.states if self.cards else ()
        read = (card for card in cards if card.side == self._card_side and len(card.objects) > 1)
        return any(frame.at_s < card.since_s + CARD_PENDING_S for card in read)

    def _refresh(self) -> None:
        """A card may follow the last token at once, and must be read against the table as it now lies."""
        frame, learner = self._frame, self._learner
        if frame and learner and not self._has_read_a_card(frame) and learner.catch_up():
            self._adopt(learner, frame)

    def _adopt(self, learner: TableLearner, frame: SteadyFrame) -> None:
        table, picture = learner.table, learner.picture
        assert table is not None and picture is not None
        readings = {card: read_card(table, picture, card) for card in table.cards}
        sides = {card: reading.side if reading else None for card, reading in readings.items()}
        # Beside the deck may lie a pile of turned cards, which is larger.
        deck = min(sides, key=lambda card: (sides[card] == self._card_side, card.radius_px), default=None)
        if self.learnt and (known := self.learnt.layout.deck):
            deck = next((card for card in sides if card.holds(known)), deck)
        # A turned card that was not there when the table was first learnt has only just been turned.
        was_begun = self.cards is None or bool(self.learnt and self.learnt.layout.has_turned_cards)
        layout = Layout(
            picture=without_bars(picture),
            centre=(picture.shape[1] / 2, picture.shape[0] / 2),
            token_px=table.token_px,
            card_px=math.sqrt(math.pi) * deck.radius_px if deck else 2 * table.token_px,
            tokens={name: piece.centre for name, piece in table.tokens.items()},
            moose=table.moose,
            deck=deck.centre if deck else None,
            deck_side=sides[deck] if deck else None,
            has_turned_cards=was_begun and len(sides) > 1 and self._card_side in sides.values(),
        )
        tokens = TokenTracker(SteadyFrame.of_picture(frame.at_s, picture), table)
        self.learnt = LearntTable(table, picture, layout, tokens)
        self.cards = self.cards or CardTracker(frame, picture, self._card_side, self._refresh)
        self.cards.use(table, deck)
