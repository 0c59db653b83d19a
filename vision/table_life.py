"""A table's life, from the heap of tokens to the rematch. Only here is it decided whether play has begun.

laying out: the table is learnt again whenever people change it, and the camera may still be moved
playing:    from the first card on its tokens keep their ids, until they are put back for another game
"""

import dataclasses
import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from vision.interpret import notices
from vision.interpret.game import Interpreter
from vision.interpret.roll_call import CalledSeats, RollCall
from vision.interpret.timing import LandingTimer
from vision.interpret.turns import TURN_S
from vision.kinds import Point, Side
from vision.observations import CardSeen, Observation, Phase, TableSeen, TokenFound
from vision.perceive.cards import CardTracker
from vision.perceive.contact_network import ContactNetwork
from vision.perceive.contacts import tokens_in_play
from vision.perceive.layout import LearntTable, TableLearner
from vision.perceive.perceiver import Hints, Sight
from vision.perceive.pieces import PieceTracker, state_without_pieces
from vision.press_form import PressModel
from vision.states import CardState, FrameState, Layout
from vision.stills import still
from vision.table import Table, TokenSet

ASTRAY = 1 / 60  # of the picture's long side: more than a camera shakes or sways
CARD_PENDING_S = 2.0  # by then the interpreter has taken a card for the first of the game, or not


@dataclass(frozen=True)
class Setup:
    """A side that is not given is told from the picture, and the Moose from its place and the play."""

    seats: tuple[float, ...] = ()  # clock positions; none means that they are found
    tokens: Side | None = None
    cards: Side | None = None
    known: TokenSet | None = None
    moose: str | Point | None = None  # its id, or its place
    press_model: Path | None = None
    moose_rule: bool = True
    most_returned: int = 0  # tokens that a player may put back after the Moose, with the game going on
    reads_ahead: bool = False  # for a recording, where nobody waits for a ruling


@dataclass(frozen=True)
class Step:
    """What came of one frame."""

    state: FrameState
    observations: list[Observation]
    new_layout: Layout | None = None


class TableLife:
    def __init__(self, setup: Setup) -> None:
        self.game: Interpreter | None = None
        self.roll_call: RollCall | None = RollCall()  # the first card ends it
        self.seats, self.timer = CalledSeats(setup.seats), LandingTimer()
        self._setup, self._known = setup, setup.known
        self._press_model, self._network = PressModel.load(setup.press_model), ContactNetwork()
        self._learner: TableLearner | None = self._new_learner()  # only while laying out
        self._learnt: LearntTable | None = None
        self._pieces: PieceTracker | None = None
        self._hints, self._awaits_reference = Hints(), False
        self._recent: deque[FrameState] = deque()
        self._learnt_at_s = -math.inf
        self._told: set[str] | None = None  # the tokens that have been reported, once the table has
        self._games = 0

    @property
    def phase(self) -> Phase:
        return "looking" if self.game is None else self.game.phase

    @property
    def table(self) -> Table | None:
        """With the Moose as it is known now."""
        if not (self._pieces and self.game):
            return None
        return self._pieces.table.with_moose(self.game.moose.token, self.game.moose.is_clear)

    @property
    def hints(self) -> Hints:
        if self._pieces is None:
            return self._hints
        tokens = self._recent[-1].tokens
        # Between rounds only a late press counts, and that is on one of the card's tokens.
        is_between = self.game and self.game.turn and self.phase != "racing"
        wanted = tokens_in_play(self._cards_in_play, tokens) if is_between else tokens
        places = np.array([token.place for name, token in tokens.items() if name in wanted]).reshape(-1, 2)
        return dataclasses.replace(self._hints, tokens=places, token_px=self._pieces.table.token_px)

    def name_moose(self, place: Point) -> None:
        self._setup = dataclasses.replace(self._setup, moose=place)
        if self.game and (token := _named_token(place, self.game.layout)):
            self.game.moose.name(token)

    def see(self, sight: Sight, slaps_s: tuple[float, ...]) -> Step:
        before = self._learnt
        seen = self._look(sight)
        state = state_without_pieces(sight, slaps_s)
        state = self._pieces.added_to(state, sight, self._cards_in_play) if self._pieces else state
        if is_new := self._learnt is not before:
            self._begin_game(state)
        self._recent.append(state)
        while self._recent[0].at_s < state.at_s - 2 * TURN_S:
            self._recent.popleft()
        if self.roll_call:
            self.roll_call.see(state, self.game.layout if self.game else None, sight.frame.table_to_picture)
        if self.game is None:
            return Step(state, [])
        return Step(state, seen + self._play(self.game, state), self.game.layout if is_new else None)

    def finish(self) -> list[Observation]:
        return self._reported(self.game.finish(), is_due=not self._games) if self.game else []

    def _look(self, sight: Sight) -> list[Observation]:
        """Returns the last that was seen of a game whose table has made way for a new one."""
        frame, learner = sight.frame, self._learner
        self._awaits_reference &= not frame.is_new_reference
        if sight.segmented is None or self._awaits_reference:
            return []
        may_learn, has_cards = not self._has_read_a_card(frame.at_s), self._has_cards
        is_new = bool(learner and may_learn and learner.look(frame, sight.segmented))
        if self._pieces and not is_new:
            has_arrived = self._pieces.look(sight, "looking" if learner else self.phase)
            # A card may follow the last token at once, and must be read against the table as it now lies.
            is_new = bool(has_arrived and learner and may_learn and learner.catch_up())
        is_astray = frame.shift_px > ASTRAY * max(frame.size_px) and (is_new or self._learnt is None)
        if is_astray and self.roll_call and not (has_cards or self._has_cards):
            # The camera was still being placed, or tokens that were being spread led the stabiliser astray.
            self._lay_out_anew()
            self._hints, self._awaits_reference = Hints(self._hints.reference + 1), True
        elif is_new and learner and learner.learnt:
            return self._adopt(learner.learnt, sight)
        return []

    def _adopt(self, learnt: LearntTable, sight: Sight) -> list[Observation]:
        seen = self._reported(self.game.finish()) if self.game else []
        cards = (self._pieces and self._pieces.cards) or CardTracker(learnt.frame)
        self._learnt, self._learnt_at_s, self._told = learnt, sight.frame.at_s, None
        self._pieces = PieceTracker(learnt, cards, self._network, self._known)
        self._pieces.look(sight, "looking")
        anchors = sight.frame, self._pieces.places, learnt.table.token_px
        self._hints = Hints(self._hints.reference, anchors)
        return seen

    def _begin_game(self, state: FrameState) -> None:
        assert self._learnt is not None
        setup, layout = self._setup, self._learnt.layout
        if named := _named_token(setup.moose, layout):
            layout = replace(layout, moose=named, moose_is_clear=True)
        finds_moose = setup.moose_rule and not named
        self.game = Interpreter(layout, setup.cards, self.seats, self.timer, self._press_model, finds_moose)
        # The first card may be in somebody's hand already.
        for earlier in self._recent:
            self.game.see(replace(earlier, tokens=state.tokens, contacts=(), cards=(), slaps_s=()))

    def _play(self, game: Interpreter, state: FrameState) -> list[Observation]:
        if self.roll_call:
            game.moose.after_roll_call(self.roll_call.presses_on(game.layout))
        found, seen = self._found_tokens(state), game.see(state)
        if game.turn and self._learner and self._learner.learnt:
            self._learner = self.roll_call = None
        if self._learner is None and game.is_over(self._setup.most_returned):
            assert self._pieces is not None
            moose = game.moose.token if game.moose.is_clear else ""
            self._known = dataclasses.replace(self._pieces.table.token_set, moose=moose)
            self._lay_out_anew()
        return found + self._reported(seen)

    def _lay_out_anew(self) -> None:
        self._learner = self._new_learner()
        if self._pieces:
            self._pieces.cards = None

    def _new_learner(self) -> TableLearner:
        return TableLearner(self._setup.tokens, self._setup.cards, self._known)

    @property
    def _has_cards(self) -> bool:
        return bool(self._pieces and self._pieces.card_states)

    @property
    def _cards_in_play(self) -> list[CardState]:
        return self.game.turns.in_play(self._pieces.card_states) if self.game and self._pieces else []

    def _has_read_a_card(self, at_s: float) -> bool:
        """Learning the table again would give the tokens other ids than that reading has."""
        if not (self._pieces and self._pieces.cards and self._learnt):
            return False
        in_play = self._learnt.side_in_play
        read = (c for c in self._pieces.cards.states if len(c.objects) > 1 and in_play in (None, c.side))
        return any(at_s < card.since_s + CARD_PENDING_S for card in read)

    def _found_tokens(self, state: FrameState) -> list[Observation]:
        """Until the table has been reported, they simply join it."""
        if self._told is None or self._pieces is None or len(self._told) == len(state.tokens):
            return []
        new, jpegs = (
            [name for name in state.tokens if name not in self._told],
            self._pieces.table.token_set.jpegs,
        )
        self._told.update(new)
        return [TokenFound(state.at_s, name, state.tokens[name].place, jpegs[name]) for name in new]

    def _reported(self, seen: list[Observation], is_due: bool = False) -> list[Observation]:
        """A table is reported with its first card, or at the end of a recording that has none."""
        if self._told is None:
            if not is_due and not any(isinstance(each, CardSeen) for each in seen):
                return []
            assert self.game is not None
            table = self._table_seen()
            seen = [table, *seen, *[notices.wrong_side(table.at_s)] * self.game.turns.wrong_side]
            self._told, self._games = set(table.tokens), self._games + 1
        return [*self.seats.news(), *seen]

    def _table_seen(self) -> TableSeen:
        table = self.table
        assert self._learnt and self.game and table
        frame, at_s = self._learnt.frame, self._learnt_at_s
        box = 0, 0, *frame.size_px
        return TableSeen(
            at_s=at_s,
            size_px=frame.size_px,
            token_px=table.token_px,
            tokens={name: piece.centre for name, piece in table.tokens.items()},
            token_jpegs=table.token_set.jpegs,
            moose=table.moose,
            moose_is_clear=table.moose_is_clear,
            picture=still(at_s, frame.crop(box, frame.has_full_size), box),
            token_side=table.token_set.side,
            card_side=self.game.turns.side,
        )


def _named_token(named: str | Point | None, layout: Layout) -> str | None:
    if named is None or isinstance(named, str):
        return named if named in layout.tokens else None
    away_px = {token: math.dist(place, named) for token, place in layout.tokens.items()}
    nearest = min(away_px, key=away_px.__getitem__)
    return nearest if away_px[nearest] <= layout.token_px else None
