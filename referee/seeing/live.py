"""What a live game adds to the pipeline: pausing, surviving a full disk, and the set-up page's view."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from referee.errors import CannotSave
from referee.options import Options
from referee.record.events import Action, Control
from referee.rules.game import rule
from referee.seeing.converter import TIME_DIGITS
from referee.seeing.game_recorder import GameRecorder, Savable
from referee.seeing.table_view import HandView, TableView, TokenView
from vision.frames import Frame
from vision.observations import CardSeen, DoubtSeen, Notice, Observation, RoundSeen, TableSeen
from vision.table import Piece, Table, advise
from vision.watcher import Watcher


class LiveGameRecorder(GameRecorder):
    def __init__(self, out: Path, options: Options) -> None:
        super().__init__(out, options)
        self.paused = False
        self.trouble: CannotSave | None = None  # why what was seen is still waiting to be written
        self._skipping_round = False
        self._controls: list[Control] = []  # they wait for the game to begin, or for room on the disk

    @property
    def has_found_seats(self) -> bool:
        return len(self._seats) > len(self.options.players)

    def set_up(self, options: Options) -> None:
        """Replaces the options. Call it only before the game begins and before any seat is found."""
        self.options, self._seats = options, list(options.players)

    def note_control(self, action: Action, at_s: float) -> None:
        self._controls.append(Control(round(float(at_s) + self.offset_s, TIME_DIGITS), action))
        self.note(())

    def note(self, observations: Iterable[Observation], token_set: Savable | None = None) -> None:
        counted = [seen for seen in observations if self._counts(seen)]
        for seen in counted:
            if isinstance(seen, TableSeen):
                self._forget_a_vanished_moose(seen)
        try:
            super().note(counted, token_set)
            if self.writer and self._controls:
                self.writer.append(*self._controls)
                self._controls.clear()
            self.trouble = None
        except CannotSave as error:
            self.trouble = error

    def _new_table(self, table: TableSeen) -> None:
        """Players who lay the table out again keep the names that they were given during the last game."""
        super()._new_table(table)
        if self.writer and self._table:
            called = {first: name for name, first in rule(self.writer.record).recorded_as.items()}
            self._seats = [replace(seat, name=called.get(seat.name, seat.name)) for seat in self._seats]

    def _counts(self, seen: Observation) -> bool:
        """Whether to record an observation. Vision keeps running during a pause, to follow the tokens."""
        if isinstance(seen, CardSeen):
            self._skipping_round = self.paused
        if isinstance(seen, CardSeen | RoundSeen | DoubtSeen):
            return not self._skipping_round
        return not (self.paused and isinstance(seen, Notice))

    def _forget_a_vanished_moose(self, table: TableSeen) -> None:
        """Drops the chosen Moose if the tokens were moved and none lies at the tapped place now."""
        if self.options.moose_place and not self.options.moose_among(table.tokens, table.token_px):
            self.options = replace(self.options, moose=None)


def advice_on(frame: Frame, options: Options) -> TableView:
    """What `moose check` says of this frame."""
    advice = advise(frame.bgr(), options.token_side)
    notes = tuple((note.kind, note.text) for note in advice.notes)
    blocking = [note for note in advice.notes if note.blocking]
    faults = tuple(
        (round(x), round(y))
        for note in blocking
        for x, y in note.places or [advice.tokens[token].centre for token in note.tokens]
    )
    tokens = tuple(_token_view(piece, False) for piece in advice.tokens.values())
    return TableView(frame.size_px, tokens, advice.ready, notes, frozenset(n.kind for n in blocking), faults)


def start_roll_call(watcher: Watcher, options: Options) -> None:
    """Tells the watcher where the players sit."""
    watcher.seat(tuple(player.clock for player in options.players), are_all=not options.open_seats)


def hands_in_view(watcher: Watcher) -> tuple[HandView, ...]:
    roll_call = watcher.roll_call
    return tuple(HandView(hand.track, hand.tip, hand.wrist) for hand in roll_call.hands) if roll_call else ()


def moose_presses(watcher: Watcher, options: Options) -> list[tuple[float, int]]:
    """The roll call's answers since the last look: each one's clock position, and its hand's track."""
    roll_call = watcher.roll_call
    if not (roll_call and (layout := roll_call.layout)):
        return []
    found = watcher.table.moose if watcher.table else layout.moose
    moose = options.moose_among(layout.tokens, layout.token_px) or found
    return [(answer.clock, answer.track) for answer in roll_call.take_answers(moose)]


def moose_place(watcher: Watcher) -> tuple[int, int] | None:
    """Where the token lies that is taken for the Moose, during the roll call."""
    layout = watcher.roll_call and watcher.roll_call.layout
    place = layout.tokens.get(watcher.table.moose) if layout and watcher.table else None
    return place and (round(place[0]), round(place[1]))


def with_learnt_tokens(view: TableView, table: Table, options: Options) -> TableView:
    """The tokens that the game would be played with, and the one that would be its Moose."""
    centres = {token: piece.centre for token, piece in table.tokens.items()}
    moose = options.moose_among(centres, table.token_px) or table.moose
    return replace(
        view, tokens=tuple(_token_view(piece, token == moose) for token, piece in table.tokens.items())
    )


def _token_view(piece: Piece, is_moose: bool) -> TokenView:
    outline = tuple((round(x), round(y)) for x, y in piece.outline.tolist())
    return TokenView((round(piece.centre[0]), round(piece.centre[1])), outline, piece.radius_px, is_moose)
