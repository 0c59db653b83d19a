"""What the organiser's page may ask for: one typed request for each change."""

from dataclasses import replace
from typing import Annotated

import msgspec

from referee.errors import BadInput
from referee.record.events import Side
from referee.tournament import clocks, hall, players, results, rounds, undoing
from referee.tournament.names import LARGEST_ROSTER, name_key, parse_tokens, split_names
from referee.tournament.parcel import Parcel, checked
from referee.tournament.roster import Line, names_in, roster_lines, with_repeats_marked
from referee.tournament.state import Table, Tournament, Variant
from referee.tournament.store import Change, Event
from referee.tournament.wording import Refusal


class Request(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower, kw_only=True):
    """Its class's name, in lower case, is the `action` that a form's button sends."""

    confirmed: str = ""  # the token of the question that the organiser has said yes to


class Configure(Request, frozen=True):
    title: str
    table_size: int


class Vary(Request, frozen=True):
    token_side: Side
    card_side: Side
    moose_rule: bool
    any_fingers: bool
    strict: bool


class Trust(Request, frozen=True):
    auto_accept: bool


class Preview(Request, frozen=True):
    """It changes nothing: the answer is the list to tick."""

    file: bytes = b""
    names: str = ""


class Enrol(Request, frozen=True):
    names: Annotated[list[str], msgspec.Meta(max_length=LARGEST_ROSTER)] = []


class Person(Request, frozen=True):
    name: str
    now: bool = False


class Join(Person, frozen=True): ...


class Drop(Person, frozen=True): ...


class Skip(Person, frozen=True): ...


class Remove(Person, frozen=True): ...


class CheckIn(Person, frozen=True): ...


class CheckOut(Person, frozen=True): ...


class Rename(Request, frozen=True):
    name: str
    new: str


class Swap(Request, frozen=True):
    name: str
    other: str


class Seat(Request, frozen=True):
    round: int | None = None  # the one that the page offered


class Reseat(Request, frozen=True): ...


class Unseat(Request, frozen=True): ...


class Finish(Request, frozen=True): ...


class Reopen(Request, frozen=True): ...


class Cut(Request, frozen=True):
    top: int


class Scores(Request, frozen=True):
    round: int
    players: list[str]
    tokens: list[str]
    stopped: bool = False


class Upload(Request, frozen=True):
    file: bytes = b""
    evidence: dict[str, bytes] = {}
    names: str = ""
    stopped: bool = False
    round: int | None = None  # the one on show


class AtTable(Request, frozen=True):
    round: int
    table: int


class Withdraw(AtTable, frozen=True): ...


class Accept(AtTable, frozen=True):
    entry: int | None = None  # the one on show


class Dismiss(Accept, frozen=True): ...


class Rule(AtTable, frozen=True):
    card: int
    token: str
    first: str  # empty for nobody
    kind: str | None = None


class Stand(AtTable, frozen=True): ...


class CallTime(AtTable, frozen=True): ...


class StartClock(Request, frozen=True):
    minutes: int


class PauseClock(Request, frozen=True): ...


class ResumeClock(Request, frozen=True): ...


class MoveCamera(Request, frozen=True):
    camera: str
    table: int


class Undo(Request, frozen=True):
    number: int


OfPlayers = Enrol | Join | Drop | Skip | Rename | Remove | CheckIn | CheckOut
OfRounds = Configure | Vary | Seat | Reseat | Unseat | Swap | Cut | Finish | Reopen
OfResults = Scores | Upload | Withdraw | Accept | Dismiss | Rule | Stand
OfHall = Trust | CallTime | StartClock | PauseClock | ResumeClock | MoveCamera
Changing = OfPlayers | OfRounds | OfResults | OfHall | Undo
AnyRequest = Changing | Preview

# Not strict, because a form gives its numbers as text.
_DECODER: msgspec.json.Decoder[AnyRequest] = msgspec.json.Decoder(AnyRequest, strict=False)


def parse_request(body: bytes) -> AnyRequest:
    try:
        return _DECODER.decode(body)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise BadInput(f"The request cannot be read: {error}. Reload the page and try again.") from None


def previewed(tournament: Tournament, request: Preview) -> list[Line]:
    """The file's lines, and then the typed ones."""
    lines = with_repeats_marked(
        [*roster_lines(request.file), *roster_lines(request.names.encode(errors="replace"))]
    )
    if not lines:
        raise Refusal("roster_names")
    known = {name_key(player.name) for player in tournament.players}
    return [replace(line, skipped="known") if name_key(line.name) in known else line for line in lines]


def carry_out(change: Change, request: Changing) -> list[Event]:
    if isinstance(request, Undo):
        return undoing.undo(change, request.number)
    if isinstance(request, OfPlayers):
        return _of_players(change, request)
    if isinstance(request, OfHall):
        return _of_hall(change, request)
    return _of_rounds(change, request) if isinstance(request, OfRounds) else _of_results(change, request)


def _table(change: Change, request: AtTable) -> Table:
    return results.find_table(change.before, request.table, request.round)


def _of_hall(change: Change, request: OfHall) -> list[Event]:
    match request:
        case Trust(auto_accept):
            return rounds.set_auto_accept(change, auto_accept)
        case CallTime():
            return clocks.call_time(change, _table(change, request))
        case StartClock(minutes):
            return clocks.start(change, minutes)
        case PauseClock() | ResumeClock():
            return clocks.pause(change, isinstance(request, PauseClock))
        case MoveCamera(camera, table):
            return hall.move(change, camera, table)


def _of_players(change: Change, request: OfPlayers) -> list[Event]:
    match request:
        case Enrol(names):
            return players.enrol(change, names_in([Line(at, name, name) for at, name in enumerate(names, 1)]))
        case Remove(name):
            return players.remove(change, name)
        case CheckIn(name) | CheckOut(name):
            return players.check_in(change, name, isinstance(request, CheckIn))
        case Join(name, now):
            return players.join(change, name, now)
        case Drop(name, now):
            return players.drop(change, name, now)
        case Skip(name, now):
            return players.skip(change, name, len(change.before.rounds) if now else None)
        case Rename(name, new):
            return players.rename(change, name, new)


def _of_rounds(change: Change, request: OfRounds) -> list[Event]:
    match request:
        case Configure(title, table_size):
            return rounds.configure(change, title, table_size)
        case Vary(token_side, card_side, moose_rule, any_fingers, strict):
            return rounds.set_variant(change, Variant(token_side, card_side, moose_rule, any_fingers, strict))
        case Seat(number):
            return rounds.seat(change) if number in (None, len(change.before.rounds) + 1) else []
        case Reseat():
            return rounds.seat_again(change)
        case Unseat():
            return rounds.unseat(change)
        case Swap(name, other):
            return rounds.swap(change, name, other)
        case Cut(top):
            return rounds.cut(change, top)
        case Finish() | Reopen():
            return rounds.finish(change, undo=isinstance(request, Reopen))


def _of_results(change: Change, request: OfResults) -> list[Event]:
    match request:
        case Scores(number, names, tokens, stopped):
            typed = [(name, parse_tokens(name, text)) for name, text in zip(names, tokens, strict=False)]
            return results.report_scores(change, typed, results.Terms(number, stopped))
        case Upload(file, evidence, as_names, stopped, number):
            if not file:
                raise Refusal("file")
            terms = results.Terms(stopped=stopped, names=split_names(as_names), likely_round=number)
            return results.report_record(change, checked(Parcel(file, evidence)), terms)
        case Withdraw():
            return results.withdraw(change, _table(change, request))
        case Accept():
            return results.accept(
                change, _table(change, request), not isinstance(request, Dismiss), request.entry
            )
        case Rule(_, _, card, token, first, kind):
            return results.rule_on(change, _table(change, request), card, token or None, first or None, kind)
        case Stand():
            return results.leave_standing(change, _table(change, request))
