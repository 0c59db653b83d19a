"""What the organiser's page may ask for, and the change that each of its buttons makes."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Annotated

import msgspec

from referee.errors import BadInput, quoted
from referee.house_rules import Handicap, HeadStart, Target
from referee.record.events import TOKENS_TO_WIN, CloseCalls, Side
from referee.tournament import cameras, clocks, players, results, rounds, undoing
from referee.tournament.names import LARGEST_ROSTER, name_key, parse_columns, split_names
from referee.tournament.parcel import Parcel, checked
from referee.tournament.roster import (
    Roster,
    RosterLine,
    names_in,
    parse_roster,
    roster_lines,
    with_repeats_marked,
)
from referee.tournament.state import Tournament, TournamentTable, Variant
from referee.tournament.store import Change, Event


class DeskForm(msgspec.Struct, frozen=True):
    """The `action` of the button that was pressed, and those of these fields that its form has."""

    action: str
    confirmed: str = ""  # the token of the question that the organiser has said yes to
    number: int = 0  # of the action to undo
    # Players
    name: str = ""
    other: str = ""
    new: str = ""
    now: bool = False
    head_start_s: HeadStart = 0.0
    is_child: bool = False
    # A roster or a recorded game
    file: bytes = b""
    evidence: dict[str, bytes] = {}
    names: str = ""  # as typed
    columns: list[str] = []
    joined: bool = False
    # A table and its result
    round: int | None = None  # the one on show
    table: int = 0
    entry: int | None = None  # the one on show
    players: Annotated[list[str], msgspec.Meta(max_length=LARGEST_ROSTER)] = []
    tokens: list[str] = []
    stopped: bool = False
    # A ruling
    card: int | None = None
    token: str = ""
    first: str = ""  # empty for nobody
    kind: str | None = None
    # Rounds and settings
    top: int = 0
    minutes: int = 0
    camera: str = ""
    title: str | None = None
    table_size: int | None = None
    auto_accept: bool = False
    token_side: Side = "colour"
    card_side: Side = "colour"
    moose_rule: bool = True
    any_fingers: bool = False
    strict: bool = False
    target: Target = TOKENS_TO_WIN
    close_calls: CloseCalls = "ask"


def previewed(tournament: Tournament, form: DeskForm) -> Roster:
    """The file's lines, and then the typed ones. The choice of columns is for the first of the two."""
    typed = form.names.encode(errors="replace")
    roster = parse_roster(form.file or typed, ("+" if form.joined else ",").join(form.columns))
    if roster.is_unclear:
        return roster
    lines = with_repeats_marked([*roster.lines, *(roster_lines(typed) if form.file else ())])
    if not lines:
        raise BadInput("no_roster_names")
    known = {name_key(player.name) for player in tournament.players}
    lines = [replace(line, skipped="known") if name_key(line.name) in known else line for line in lines]
    return Roster(lines, roster.columns)


def carry_out(change: Change, form: DeskForm) -> list[Event]:
    if form.action not in _ACTIONS:
        raise BadInput("no_such_action", action=quoted(form.action))
    return _ACTIONS[form.action](change, form)


def _table(change: Change, form: DeskForm) -> TournamentTable:
    return results.find_table(change.before, form.table, form.round)


def _enrol(change: Change, form: DeskForm) -> list[Event]:
    lines = [RosterLine(at, name, name) for at, name in enumerate(form.players, start=1)]
    return players.enrol(change, names_in(lines))


def _vary(change: Change, form: DeskForm) -> list[Event]:
    variant = Variant(**{each.name: getattr(form, each.name) for each in fields(Variant)})
    return rounds.set_variant(change, variant)


def _seat(change: Change, form: DeskForm) -> list[Event]:
    """Only the round that the page offered, so that a page that is out of date seats none."""
    return rounds.seat(change) if form.round in (None, len(change.before.rounds) + 1) else []


def _scores(change: Change, form: DeskForm) -> list[Event]:
    typed = parse_columns(form.players, form.tokens)
    return results.report_scores(change, typed, results.ResultOptions(form.round, form.stopped))


def _upload(change: Change, form: DeskForm) -> list[Event]:
    if not form.file:
        raise BadInput("no_file")
    terms = results.ResultOptions(
        stopped=form.stopped, names=split_names(form.names), likely_round=form.round
    )
    return results.report_record(change, checked(Parcel(form.file, form.evidence)), terms)


def _rule(change: Change, form: DeskForm) -> list[Event]:
    table = _table(change, form)
    return results.rule_on(change, table, form.card, form.token or None, form.first or None, form.kind)


_ACTIONS: dict[str, Callable[[Change, DeskForm], list[Event]]] = {
    # Players
    "enrol": _enrol,
    "checkin": lambda change, form: players.check_in(change, form.name),
    "checkout": lambda change, form: players.check_in(change, form.name, is_here=False),
    "join": lambda change, form: players.join(change, form.name, form.now),
    "skip": lambda change, form: players.skip(change, form.name, now=form.now),
    "drop": lambda change, form: players.drop(change, form.name, form.now),
    "rename": lambda change, form: players.rename(change, form.name, form.new),
    "remove": lambda change, form: players.remove(change, form.name),
    "handicap": lambda change, form: players.set_handicap(
        change, form.name, Handicap(form.head_start_s, form.is_child)
    ),
    # Rounds
    "configure": lambda change, form: rounds.configure(change, form.title, form.table_size),
    "vary": _vary,
    "seat": _seat,
    "reseat": lambda change, _: rounds.seat_again(change),
    "unseat": lambda change, _: rounds.unseat(change),
    "swap": lambda change, form: rounds.swap(change, form.name, form.other),
    "cut": lambda change, form: rounds.cut(change, form.top),
    "finish": lambda change, _: rounds.finish(change),
    "reopen": lambda change, _: rounds.finish(change, undo=True),
    # Results
    "scores": _scores,
    "upload": _upload,
    "withdraw": lambda change, form: results.withdraw(change, _table(change, form)),
    "accept": lambda change, form: results.accept(change, _table(change, form), True, form.entry),
    "dismiss": lambda change, form: results.accept(change, _table(change, form), False, form.entry),
    "rule": _rule,
    "stand": lambda change, form: results.leave_standing(change, _table(change, form)),
    "undo": lambda change, form: undoing.undo(change, form.number),
    # The hall
    "trust": lambda change, form: rounds.set_auto_accept(change, form.auto_accept),
    "calltime": lambda change, form: clocks.call_time(change, _table(change, form)),
    "startclock": lambda change, form: clocks.start(change, form.minutes),
    "pauseclock": lambda change, _: clocks.pause(change, True),
    "resumeclock": lambda change, _: clocks.pause(change, False),
    "movecamera": lambda change, form: cameras.move(change, form.camera, form.table),
}
