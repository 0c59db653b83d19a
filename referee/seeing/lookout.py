"""The judging pipeline as a live table needs it: it can pause, outlasts a full disk, and shows its view."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from referee.errors import CannotSave
from referee.options import Options
from referee.record.events import Action, Control
from referee.seeing.scribe import Savable, Scribe
from referee.seeing.table_view import TableView, TokenView
from referee.seeing.transcript import TIME_DIGITS
from vision.frames import Frame
from vision.kinds import Point
from vision.observations import CardSeen, DoubtSeen, Notice, Observation, RoundSeen, TableSeen
from vision.table import Piece, Table, advise


class LiveScribe(Scribe):
    def __init__(self, out: Path, options: Options) -> None:
        super().__init__(out, options)
        self.paused = False
        self.trouble = ""  # why what was seen is still waiting to be written
        self._skipping_round = False
        self._controls: list[Control] = []  # they wait for the game to begin, or for room on the disk

    def note_control(self, action: Action, at_s: float) -> None:
        self._controls.append(Control(round(float(at_s) + self._offset_s, TIME_DIGITS), action))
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
            self.trouble = ""
        except CannotSave as error:
            self.trouble = str(error)

    def _counts(self, seen: Observation) -> bool:
        """The watcher goes on during a pause, so that it still knows where tokens lie afterwards."""
        if isinstance(seen, CardSeen):
            self._skipping_round = self.paused
        if isinstance(seen, CardSeen | RoundSeen | DoubtSeen):
            return not self._skipping_round
        return not (self.paused and isinstance(seen, Notice))

    def _forget_a_vanished_moose(self, table: TableSeen) -> None:
        """The tokens may have been laid out anew since somebody tapped one."""
        if self.options.moose_place and not _chosen(table.tokens, table.token_px, self.options):
            self.options = replace(self.options, moose=None)


def advice_on(frame: Frame, options: Options) -> TableView:
    """What `moose check` says of this frame."""
    advice = advise(frame.bgr(), options.token_side)
    notes = tuple((note.kind, note.text) for note in advice.notes)
    return TableView(
        frame.size_px, tuple(_view(piece, False) for piece in advice.tokens.values()), advice.ready, notes
    )


def with_learnt_tokens(view: TableView, table: Table, options: Options) -> TableView:
    """The tokens that the game would be played with, and the one that would be its Moose."""
    centres = {token: piece.centre for token, piece in table.tokens.items()}
    moose = _chosen(centres, table.token_px, options) or table.moose
    return replace(view, tokens=tuple(_view(piece, token == moose) for token, piece in table.tokens.items()))


def _chosen(centres: dict[str, Point], token_px: float, options: Options) -> str | None:
    if (place := options.moose_place) is None:
        return next((t for t in centres if t.casefold() == (options.moose or "").casefold()), None)
    nearest = min(centres, key=lambda token: math.dist(centres[token], place))
    return nearest if math.dist(centres[nearest], place) <= token_px else None


def _view(piece: Piece, is_moose: bool) -> TokenView:
    outline = tuple((round(x), round(y)) for x, y in piece.outline.tolist())
    return TokenView((round(piece.centre[0]), round(piece.centre[1])), outline, piece.radius_px, is_moose)
