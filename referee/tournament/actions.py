"""What the organiser's page may ask for: one typed request for each change."""

from dataclasses import replace
from typing import Annotated

import msgspec

from referee.errors import BadInput
from referee.record.events import Side
from referee.tournament import cameras, clocks, players, results, rounds, undoing
from referee.tournament.names import LARGEST_ROSTER, name_key, parse_tokens, split_names
from referee.tournament.parcel import Parcel, checked
from referee.tournament.roster import RosterLine, names_in, roster_lines, with_repeats_marked
from referee.tournament.state import Tournament, TournamentTable, Variant
from referee.tournament.store import Change, Event
from referee.tournament.wording import Refusal


def _action(class_name: str) -> str:
    return class_name.removesuffix("Request").lower()


class ActionRequest(msgspec.Struct, frozen=True, tag_field="action", tag=_action, kw_only=True):
    """A form's button sends the `action`: "checkin" for a `CheckInRequest`."""

    confirmed: str = ""  # the token of the question that the organiser has said yes to


class ConfigureRequest(ActionRequest, frozen=True):
    title: str
    table_size: int


class VaryRequest(ActionRequest, frozen=True):
    token_side: Side
    card_side: Side
    moose_rule: bool
    any_fingers: bool
    strict: bool


class TrustRequest(ActionRequest, frozen=True):
    auto_accept: bool


class PreviewRequest(ActionRequest, frozen=True):
    """It changes nothing: the answer is the list to tick."""

    file: bytes = b""
    names: str = ""


class EnrolRequest(ActionRequest, frozen=True):
    names: Annotated[list[str], msgspec.Meta(max_length=LARGEST_ROSTER)] = []


class PersonRequest(ActionRequest, frozen=True):
    name: str
    now: bool = False


class JoinRequest(PersonRequest, frozen=True): ...


class DropRequest(PersonRequest, frozen=True): ...


class SkipRequest(PersonRequest, frozen=True): ...


class RemoveRequest(PersonRequest, frozen=True): ...


class CheckInRequest(PersonRequest, frozen=True): ...


class CheckOutRequest(PersonRequest, frozen=True): ...


class RenameRequest(ActionRequest, frozen=True):
    name: str
    new: str


class SwapRequest(ActionRequest, frozen=True):
    name: str
    other: str


class SeatRequest(ActionRequest, frozen=True):
    round: int | None = None  # the one that the page offered


class ReseatRequest(ActionRequest, frozen=True): ...


class UnseatRequest(ActionRequest, frozen=True): ...


class FinishRequest(ActionRequest, frozen=True): ...


class ReopenRequest(ActionRequest, frozen=True): ...


class CutRequest(ActionRequest, frozen=True):
    top: int


class ScoresRequest(ActionRequest, frozen=True):
    round: int
    players: list[str]
    tokens: list[str]
    stopped: bool = False


class UploadRequest(ActionRequest, frozen=True):
    file: bytes = b""
    evidence: dict[str, bytes] = {}
    names: str = ""
    stopped: bool = False
    round: int | None = None  # the one on show


class AtTableRequest(ActionRequest, frozen=True):
    round: int
    table: int


class WithdrawRequest(AtTableRequest, frozen=True): ...


class AcceptRequest(AtTableRequest, frozen=True):
    entry: int | None = None  # the one on show


class DismissRequest(AcceptRequest, frozen=True): ...


class RuleRequest(AtTableRequest, frozen=True):
    card: int
    token: str
    first: str  # empty for nobody
    kind: str | None = None


class StandRequest(AtTableRequest, frozen=True): ...


class CallTimeRequest(AtTableRequest, frozen=True): ...


class StartClockRequest(ActionRequest, frozen=True):
    minutes: int


class PauseClockRequest(ActionRequest, frozen=True): ...


class ResumeClockRequest(ActionRequest, frozen=True): ...


class MoveCameraRequest(ActionRequest, frozen=True):
    camera: str
    table: int


class UndoRequest(ActionRequest, frozen=True):
    number: int


OfPlayers = (
    EnrolRequest
    | JoinRequest
    | DropRequest
    | SkipRequest
    | RenameRequest
    | RemoveRequest
    | CheckInRequest
    | CheckOutRequest
)
OfRounds = (
    ConfigureRequest
    | VaryRequest
    | SeatRequest
    | ReseatRequest
    | UnseatRequest
    | SwapRequest
    | CutRequest
    | FinishRequest
    | ReopenRequest
)
OfResults = (
    ScoresRequest
    | UploadRequest
    | WithdrawRequest
    | AcceptRequest
    | DismissRequest
    | RuleRequest
    | StandRequest
)
OfHall = (
    TrustRequest
    | CallTimeRequest
    | StartClockRequest
    | PauseClockRequest
    | ResumeClockRequest
    | MoveCameraRequest
)
Changing = OfPlayers | OfRounds | OfResults | OfHall | UndoRequest
AnyRequest = Changing | PreviewRequest

# Not strict, because a form gives its numbers as text.
_DECODER: msgspec.json.Decoder[AnyRequest] = msgspec.json.Decoder(AnyRequest, strict=False)


def parse_request(body: bytes) -> AnyRequest:
    try:
        return _DECODER.decode(body)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise BadInput(f"The request cannot be read: {error}. Reload the page and try again.") from None


def previewed(tournament: Tournament, request: PreviewRequest) -> list[RosterLine]:
    """The file's lines, and then the typed ones."""
    lines = with_repeats_marked(
        [*roster_lines(request.file), *roster_lines(request.names.encode(errors="replace"))]
    )
    if not lines:
        raise Refusal("roster_names")
    known = {name_key(player.name) for player in tournament.players}
    return [replace(line, skipped="known") if name_key(line.name) in known else line for line in lines]


def carry_out(change: Change, request: Changing) -> list[Event]:
    if isinstance(request, UndoRequest):
        return undoing.undo(change, request.number)
    if isinstance(request, OfPlayers):
        return _of_players(change, request)
    if isinstance(request, OfHall):
        return _of_hall(change, request)
    return _of_rounds(change, request) if isinstance(request, OfRounds) else _of_results(change, request)


def _table(change: Change, request: AtTableRequest) -> TournamentTable:
    return results.find_table(change.before, request.table, request.round)


def _of_hall(change: Change, request: OfHall) -> list[Event]:
    match request:
        case TrustRequest(auto_accept):
            return rounds.set_auto_accept(change, auto_accept)
        case CallTimeRequest():
            return clocks.call_time(change, _table(change, request))
        case StartClockRequest(minutes):
            return clocks.start(change, minutes)
        case PauseClockRequest() | ResumeClockRequest():
            return clocks.pause(change, isinstance(request, PauseClockRequest))
        case MoveCameraRequest(camera, table):
            return cameras.move(change, camera, table)


def _of_players(change: Change, request: OfPlayers) -> list[Event]:
    match request:
        case EnrolRequest(names):
            return players.enrol(
                change, names_in([RosterLine(at, name, name) for at, name in enumerate(names, 1)])
            )
        case RemoveRequest(name):
            return players.remove(change, name)
        case CheckInRequest(name) | CheckOutRequest(name):
            return players.check_in(change, name, isinstance(request, CheckInRequest))
        case JoinRequest(name, now):
            return players.join(change, name, now)
        case DropRequest(name, now):
            return players.drop(change, name, now)
        case SkipRequest(name, now):
            return players.skip(change, name, len(change.before.rounds) if now else None)
        case RenameRequest(name, new):
            return players.rename(change, name, new)


def _of_rounds(change: Change, request: OfRounds) -> list[Event]:
    match request:
        case ConfigureRequest(title, table_size):
            return rounds.configure(change, title, table_size)
        case VaryRequest(token_side, card_side, moose_rule, any_fingers, strict):
            return rounds.set_variant(change, Variant(token_side, card_side, moose_rule, any_fingers, strict))
        case SeatRequest(number):
            return rounds.seat(change) if number in (None, len(change.before.rounds) + 1) else []
        case ReseatRequest():
            return rounds.seat_again(change)
        case UnseatRequest():
            return rounds.unseat(change)
        case SwapRequest(name, other):
            return rounds.swap(change, name, other)
        case CutRequest(top):
            return rounds.cut(change, top)
        case FinishRequest() | ReopenRequest():
            return rounds.finish(change, undo=isinstance(request, ReopenRequest))


def _of_results(change: Change, request: OfResults) -> list[Event]:
    match request:
        case ScoresRequest(number, names, tokens, stopped):
            typed = [(name, parse_tokens(name, text)) for name, text in zip(names, tokens, strict=False)]
            return results.report_scores(change, typed, results.ResultOptions(number, stopped))
        case UploadRequest(file, evidence, as_names, stopped, number):
            if not file:
                raise Refusal("file")
            terms = results.ResultOptions(stopped=stopped, names=split_names(as_names), likely_round=number)
            return results.report_record(change, checked(Parcel(file, evidence)), terms)
        case WithdrawRequest():
            return results.withdraw(change, _table(change, request))
        case AcceptRequest():
            return results.accept(
                change, _table(change, request), not isinstance(request, DismissRequest), request.entry
            )
        case RuleRequest(_, _, card, token, first, kind):
            return results.rule_on(change, _table(change, request), card, token or None, first or None, kind)
        case StandRequest():
            return results.leave_standing(change, _table(change, request))
