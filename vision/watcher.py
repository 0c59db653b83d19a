"""The streaming pipeline: frames and sound go in, observations come out.

frames -> steady -> perceive -> FrameState -> interpret -> observations
"""

import dataclasses
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from vision.frames import Frame, Sound
from vision.interpret import notices
from vision.interpret.game import Interpreter
from vision.interpret.roll_call import CalledSeats, RollCall
from vision.interpret.timing import LandingTimer
from vision.interpret.turns import TURN_S
from vision.kinds import Side
from vision.observations import (
    CardSeen,
    DoubtSeen,
    Observation,
    Phase,
    PressSeen,
    RoundSeen,
    TableSeen,
    TokenFound,
)
from vision.perceive.perceiver import Perceiver
from vision.perceive.pieces import LearntTable
from vision.press_form import PressModel
from vision.states import FrameState, Layout
from vision.steady import SteadyFrame
from vision.stills import EvidenceCollector, still
from vision.table import Table, TokenSet


@dataclass(frozen=True)
class Setup:
    seats: tuple[float, ...] = ()  # clock positions; none means that they are found
    tokens: Side = "colour"
    cards: Side = "colour"
    known: TokenSet | None = None
    moose: str | None = None
    press_model: Path | None = None
    most_returned: int = 0  # tokens that a player may put back after the Moose, with the game going on


class Tracer(Protocol):
    def note(self, line: Layout | FrameState, frame: SteadyFrame) -> None: ...


class Watcher:
    """Until a game's first card shows, its table is learnt again whenever people have changed it."""

    def __init__(self, setup: Setup) -> None:
        self.tracer: Tracer | None = None
        self.roll_call: RollCall | None = None  # a live table sets it, and the first card ends it
        self._setup = setup
        self._press_model = PressModel.load(setup.press_model)
        self._perceiver = Perceiver(setup.tokens, setup.cards)
        self._pieces = self._perceiver.pieces
        self._pieces.learn_table(setup.known)
        self._seats, self._timer = CalledSeats(setup.seats), LandingTimer()
        self._learnt: LearntTable | None = None
        self._tokens: set[str] = set()  # those that have been told of
        self._game: Interpreter | None = None
        self._unreported: TableSeen | None = None
        self._recent: deque[FrameState] = deque()
        self._evidence: EvidenceCollector | None = None
        self._earlier_evidence: EvidenceCollector | None = None  # of the round before, for late doubts
        self._presses: list[PressSeen] = []
        self._games = 0

    @property
    def phase(self) -> Phase:
        return "looking" if self._game is None else self._game.phase

    @property
    def table(self) -> Table | None:
        return self._learnt.table if self._learnt else None

    @property
    def seats(self) -> tuple[float, ...]:
        return tuple(self._seats.clocks)

    def seat(self, clocks: tuple[float, ...], are_all: bool) -> None:
        """Takes the place of the set-up's seats. Only during the roll call."""
        self._seats.reset(clocks, are_all)

    def feed(self, item: Frame | Sound) -> list[Observation]:
        if isinstance(item, Sound):
            self._perceiver.sound.hear(item)
            return []
        return [seen for state in self._perceiver.see(item) for seen in self._interpret(state)]

    def flush(self) -> list[Observation]:
        seen = [seen for state in self._perceiver.flush() for seen in self._interpret(state)]
        if self._game is None:
            return seen
        return seen + self._reported(self._with_evidence(self._game.finish()), ending=not self._games)

    def close(self) -> None:
        self._perceiver.close()

    def _interpret(self, state: FrameState) -> list[Observation]:
        learnt = self._pieces.learnt
        seen = self._begin_game(learnt, state) if learnt and learnt is not self._learnt else []
        found = self._found_tokens(state)
        self._recent.append(state)
        while self._recent[0].at_s < state.at_s - 2 * TURN_S:
            self._recent.popleft()
        self._trace(state)
        if self.roll_call:
            layout = self._game.layout if self._game else None
            self.roll_call.see(state, layout, self._perceiver.frames[-1].table_to_picture)
        if (game := self._game) is None:
            return []
        turn, news = game.turn, game.see(state)
        closing: list[Observation] = []
        if game.turn and game.turn is not turn:
            # What closes the last round comes before the new card, and needs that round's pictures.
            old = next(
                (
                    n
                    for n, each in enumerate(news)
                    if isinstance(each, CardSeen) and each.at_s == game.turn.shown_at_s
                ),
                len(news),
            )
            closing, news = self._with_evidence(news[:old]), news[old:]
            self._earlier_evidence = self._evidence and self._evidence.moments_only()
            self._evidence, self._presses = EvidenceCollector(game.layout, self._perceiver.sound), []
            self._pieces.keep_table()
            self.roll_call = None
        if game.turn and self._evidence and state.view.table_found:
            self._evidence.see(state, self._perceiver.frames, (game.turn.card.place, game.turn.card.objects))
        if not self._pieces.is_learning and game.is_over(self._setup.most_returned):
            self._pieces.learn_table(self.table.token_set if self.table else None)
        return seen + found + self._reported(closing + self._with_evidence(news))

    def _begin_game(self, learnt: LearntTable, state: FrameState) -> list[Observation]:
        seen = self._reported(self._with_evidence(self._game.finish())) if self._game else []
        table, picture = learnt.table, learnt.picture
        named = self._setup.moose if self._setup.moose in table.tokens else None
        layout = replace(learnt.layout, moose=named or table.moose)
        self._learnt, self._tokens, self._evidence = learnt, set(table.tokens), None
        self._game = Interpreter(layout, self._setup.cards, self._seats, self._timer, self._press_model)
        self._trace(layout)
        # The first card may be in somebody's hand already.
        for earlier in self._recent:
            self._game.see(replace(earlier, tokens=state.tokens, cards=(), slaps_s=()))
        size_px = picture.shape[1], picture.shape[0]
        self._unreported = TableSeen(
            at_s=state.at_s,
            size_px=size_px,
            token_px=table.token_px,
            tokens=layout.tokens,
            token_jpegs=table.token_set.jpegs,
            moose=layout.moose,
            moose_is_clear=bool(named) or table.moose_is_clear,
            picture=still(state.at_s, picture, (0, 0, *size_px)),
        )
        return seen

    def _found_tokens(self, state: FrameState) -> list[Observation]:
        """Until the table has been reported, they simply join it."""
        new = {name: token.place for name, token in state.tokens.items() if name not in self._tokens}
        if not new or self.table is None:
            return []
        self._tokens.update(new)
        jpegs = self.table.token_set.jpegs
        if table := self._unreported:
            self._unreported = dataclasses.replace(table, tokens=table.tokens | new, token_jpegs=jpegs)
            return []
        return [TokenFound(state.at_s, name, place, jpegs[name]) for name, place in new.items()]

    def _with_evidence(self, observations: list[Observation]) -> list[Observation]:
        backed: list[Observation] = []
        for seen in observations:
            if self._evidence and isinstance(seen, CardSeen):
                seen = self._evidence.with_picture(seen)
            elif self._evidence and isinstance(seen, RoundSeen):
                self._presses += seen.presses
                offset = self._timer.offset
                seen = self._evidence.with_evidence(seen, self._presses, offset.at_s if offset else 0.0)
            elif isinstance(seen, DoubtSeen):
                evidence = self._earlier_evidence if seen.is_late else self._evidence
                seen = evidence.with_moment(seen) if evidence else seen
            backed.append(seen)
        return backed

    def _reported(self, seen: list[Observation], ending: bool = False) -> list[Observation]:
        """A table is reported with its first card, or at the end of a recording that has none."""
        if self._unreported is not None and self._game is not None:
            if not ending and not any(isinstance(each, CardSeen) for each in seen):
                return []
            seen = [self._unreported, *seen]
            if self._game.turns.wrong_side:
                seen.append(notices.wrong_side(self._unreported.at_s))
            self._unreported, self._games = None, self._games + 1
        return [*self._seats.news(), *seen]

    def _trace(self, line: Layout | FrameState) -> None:
        if self.tracer:
            self.tracer.note(line, self._perceiver.frames[-1])
