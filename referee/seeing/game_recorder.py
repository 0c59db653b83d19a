"""Writes what vision observes into records and evidence, for a recording and a camera alike."""

import dataclasses
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, Self

from msgspec.structs import replace

from referee.errors import BadInput, CannotSave
from referee.folder import RECORD, SET, evidence_folder, game_folder, records_in, set_aside
from referee.joining import split_notices
from referee.options import Options
from referee.record import events
from referee.record.events import Card, Close, Event, Game, Holdings, Move, Record, Seat
from referee.record.evidence import EvidencePart, EvidenceReader, save_evidence
from referee.record.reading import extended
from referee.record.writing import RecordWriter, last_time_s
from referee.rules.game import rule
from referee.rules.holdings import after_moves
from referee.rules.reconcile import inferred_doubts, reconcile, withdraw_win
from referee.seats import Player, default_name, hours_apart
from referee.seeing import resuming
from referee.seeing.converter import ObservationConverter, game_line, table_notices
from referee.seeing.token_names import known_names
from vision.kinds import UnusableInput
from vision.observations import (
    CardSeen,
    DoubtSeen,
    HoldingsSeen,
    MooseSeen,
    Notice,
    Observation,
    RoundSeen,
    SeatFound,
    TableSeen,
    TokenFound,
    TokenMoved,
)
from vision.table import TokenSet

# Neighbours sit further apart than this, even twelve to a table.
SAME_SEAT_HOURS = 0.5


class Savable(Protocol):
    def save(self, path: Path) -> None: ...


class GameRecorder:
    """Writes each game's observations to a record of its own. No file is touched before a game begins."""

    def __init__(self, out: Path, options: Options, expects_end: bool = False) -> None:
        self.out = out
        self._expects_end = expects_end
        self.options = options
        self.writer: RecordWriter | None = None
        self.records: list[Path] = []
        self.earlier: Path | None = None  # where a game that was in `out` has gone
        self._seats = list(options.players)
        self._waiting: deque[Observation] = deque()
        self._token_set: Savable | None = None
        self._table: TableSeen | None = None  # not written until the first card shows who leads
        self._early: list[Notice] = []
        self._resumed = False  # the next table is the one that the record already has
        self._again = False
        self.was_away = False  # tokens may have moved since the record's last line
        self._held: Record | None = None  # what an earlier viewing of this recording wrote
        self.offset_s = 0.0  # from the watcher's clock to the record's

    @classmethod
    def resume(cls, out: Path, options: Options, again: bool = False) -> Self:
        """Carries on the game in `out`: from a camera, or by watching its whole recording `again`."""
        paths = [out / RECORD] if again else records_in(out)
        writer = RecordWriter.open(paths[-1])
        recorder = cls(out, resuming.resumed_options(writer.record, writer.path.parent, options, again))
        recorder.writer, recorder.records, recorder._resumed, recorder._again = writer, paths, True, again
        if again:
            recorder._held = writer.record
        else:
            writer.append(*resuming.abandon_open_round(writer.record))
            recorder.was_away = True
            recorder.offset_s = last_time_s(writer.record)
        return recorder

    def note(self, observations: Iterable[Observation], token_set: Savable | None = None) -> None:
        """If the disk is full, raises CannotSave and keeps the rest for the next call."""
        self._waiting.extend(observations)
        self._token_set = token_set or self._token_set
        while self._waiting:
            self._write(self._waiting[0])
            self._waiting.popleft()

    def finish(self) -> None:
        self.note(())
        self._begin_game(leader=None)
        self._reconcile()

    def _write(self, seen: Observation) -> None:
        if isinstance(seen, SeatFound):
            self._seat(seen)
        elif isinstance(seen, TableSeen):
            self._new_table(seen)
        elif isinstance(seen, CardSeen):
            self._begin_game(leader=None if seen.by is None else self._seats[seen.by].name)
        if isinstance(seen, Notice) and (self._table or not self.writer):
            self._early.append(seen)
        elif self.writer and not self._table:
            self._write_play(seen, self.writer)

    def _seat(self, seen: SeatFound) -> None:
        known = resuming.seated_players(self.writer.record) if self.writer and self._again else ()
        same = (
            p for p in known if p not in self._seats and hours_apart(p.clock, seen.clock) < SAME_SEAT_HOURS
        )
        names = {player.name for player in (*self._seats, *known)}
        self._seats.append(next(same, Player(default_name(names), round(float(seen.clock), 2))))

    def _new_table(self, table: TableSeen) -> None:
        if self._resumed and self.writer:
            _check_same_set(self.writer.record, table)
            self._resumed = False
        else:
            self._begin_game(leader=None)
            self._reconcile()
            self._table = table

    def _begin_game(self, leader: str | None) -> None:
        if self._table is None:
            return
        table, path = self._table, game_folder(self.out, len(self.records) + 1) / RECORD
        if self._again and path.exists():
            self.writer = RecordWriter.open(path)
            self._held = self.writer.record
        else:
            self.writer, self._held = self._create(path, table, leader), None
        self.records.append(path)
        early = map(self._converter(self.writer).notice_line, self._early)
        notices = {notice.kind: notice for notice in (*early, *table_notices(table, self.options))}
        self._table, self._early = None, []
        self.writer.append(*self._new(notices.values()))

    def _create(self, path: Path, table: TableSeen, leader: str | None) -> RecordWriter:
        game = self._game_line(table, leader)
        if not self.records:
            self.earlier = set_aside(self.out) or self.earlier
        writer = RecordWriter.create(path, game)
        _keep(writer, self._converter(writer).table_evidence(table), 0)
        self._keep_set(writer)
        return writer

    def _keep_set(self, writer: RecordWriter) -> None:
        if self._token_set:
            with suppress(OSError, UnusableInput):
                self._token_set.save(writer.path.with_name(SET))

    def _game_line(self, table: TableSeen, leader: str | None) -> Game:
        drawn = None if self.records else self.options.leader
        game = game_line(table, self.options, self._seats, drawn or leader)
        names = known_names(self._token_set) if isinstance(self._token_set, TokenSet) else {}
        names = {token: name for token, name in names.items() if token in game.tokens}
        seated = dataclasses.replace(self.options, players=tuple(self._seats))
        return seated.house_rules_in(replace(game, token_names=names, expects_end=self._expects_end))

    def _write_play(self, seen: Observation, writer: RecordWriter) -> None:
        converter, number = self._converter(writer), sum(isinstance(e, Card) for e in writer.record.events)
        kept = EvidenceReader(evidence_folder(writer.path), converter.game.id)
        match seen:
            case TokenFound() if seen.token not in converter.game.tokens:
                lines: list[Event] = [converter.token_line(seen)]
                self._keep_set(writer)
                if table := kept.table():
                    _keep(writer, replace(table, token_jpegs=table.token_jpegs | {seen.token: seen.jpeg}), 0)
            case MooseSeen() if seen.token in converter.game.tokens and self.options.moose is None:
                lines = self._new([converter.moose_line(seen)])
                self._keep_set(writer)
            case CardSeen():
                lines = self._new(converter.card_lines(seen))
                if lines and isinstance(lines[0], Card):
                    self._reconcile(lines[0])
                    _keep(writer, converter.card_evidence(seen), number + 1)
                    lines += self._tell_of_an_unwon_game(lines[0]) if number == 0 else ()
            case RoundSeen():
                *presses, close = converter.round_lines(seen)
                lines = self._new(presses)
                # A round that was reopened must close again, however soon after its first close.
                lines += [close] if lines and seen.again else self._new([close])
                if any(isinstance(line, Close) for line in lines):
                    _keep(
                        writer,
                        converter.round_evidence(seen, kept.round(number) if seen.again else None),
                        number,
                    )
            case DoubtSeen() if seen.is_late and number < 2:
                lines = []  # the record has no round before this one
            case DoubtSeen() if number and seen.token in (None, *converter.game.tokens):
                lines = self._new([converter.doubt_line(seen, number)])
                if lines and seen.frames:
                    doubted = number - 1 if seen.is_late else number
                    _keep(writer, converter.doubt_evidence(seen, kept.moments(doubted)), doubted)
            case HoldingsSeen():
                lines = self._new([converter.holdings_line(seen, _lying(writer.record), self.was_away)])
            case TokenMoved() if seen.token in converter.game.tokens:
                lines = self._new([converter.move_line(seen, _lying(writer.record))])
            case Notice():
                lines = self._new([converter.notice_line(seen)])
            case _:
                lines = []
        if lines:
            lines = [*self._newcomers(writer.record), *lines]
            lines += inferred_doubts(extended(writer.record, *lines))
            # A take that shows only after the next card may seem to have won the game before that card.
            if isinstance(seen, TokenMoved) and not _has_notice(writer.record, "play_after_end"):
                record = extended(writer.record, *lines)
                lines += withdraw_win(record, _lying(record), last_time_s(record), rounds_ago=1)
            # One write, so that no page shows a wrong take without the doubt that explains it.
            writer.append(*lines)
        if isinstance(seen, HoldingsSeen | RoundSeen):
            self.was_away = False

    def _tell_of_an_unwon_game(self, first_card: Card) -> list[Event]:
        """If nobody won the game before, its record says so. Returns this game's notice of it."""
        if len(self.records) < 2:
            return []
        earlier = RecordWriter(self.records[-2])
        if not (notices := split_notices(earlier.record, self.records[-1], first_card.at_s)):
            return []
        if not _has_notice(earlier.record, notices[0].kind):
            earlier.append(notices[0])
        return [notices[1]]

    def _newcomers(self, record: Record) -> list[Seat]:
        """Seats not yet in the record. They wait for the next line, which may belong to a new game."""
        known = {*record.game.players, *(e.player for e in record.events if isinstance(e, Seat))}
        return [Seat(player.name, player.clock) for player in self._seats if player.name not in known]

    def _new(self, lines: Iterable[Event]) -> list[Event]:
        return [line for line in lines if not (self._held and resuming.already_holds(self._held, line))]

    def _reconcile(self, next_card: Card | None = None) -> None:
        if self.writer is None:
            return
        record = self.writer.record
        at_s = next_card.at_s if next_card else last_time_s(record)
        lines = list(reconcile(record, at_s, next_card.by if next_card else None))
        if next_card:
            lines += withdraw_win(extended(record, *lines), _lying(record), at_s)
        if next_card and not _has_notice(record, "play_after_end") and rule(extended(record, *lines)).winners:
            text = "More cards were turned after the game was won. They change nothing."
            lines.append(events.NoticeLine(at_s, "play_after_end", text))
        if lines:
            self.writer.append(*lines)

    def _converter(self, writer: RecordWriter) -> ObservationConverter:
        return ObservationConverter(writer.record.game, self._seats, self.offset_s)


def _lying(record: Record) -> dict[str, str]:
    """The player in front of whom each token was last seen."""
    lying = dict(record.game.lying)
    for event in record.events:
        if isinstance(event, Holdings):
            lying = {token: player for token, player in (lying | event.holders).items() if player}
        elif isinstance(event, Move):
            lying = after_moves(lying, [event])
    return lying


def _keep(writer: RecordWriter, part: EvidencePart, number: int) -> None:
    # On a nearly full disk the record matters, and pictures do not.
    with suppress(CannotSave):
        save_evidence(evidence_folder(writer.path), part, number)


def _has_notice(record: Record, kind: str) -> bool:
    return any(isinstance(event, events.NoticeLine) and event.kind == kind for event in record.events)


def _check_same_set(record: Record, table: TableSeen) -> None:
    if 2 * len(table.tokens.keys() & set(record.game.tokens)) < len(table.tokens):
        raise BadInput("resume_other_tokens")
