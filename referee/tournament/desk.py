"""What the organiser's page may ask for: one typed request for each change that the command line has."""

import msgspec

from referee.errors import BadInput
from referee.tournament import players, results, rounds
from referee.tournament.names import parse_tokens, split_names
from referee.tournament.parcel import Parcel, checked
from referee.tournament.roster import parse_roster
from referee.tournament.store import Change, Event
from referee.tournament.wording import Refusal


class Request(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower):
    """Its class's name, in lower case, is the `action` that a form's button sends."""


class Configure(Request, frozen=True):
    title: str
    table_size: int


class Enrol(Request, frozen=True):
    file: bytes = b""
    names: str = ""


class Person(Request, frozen=True):
    name: str
    now: bool = False


class Join(Person, frozen=True): ...


class Drop(Person, frozen=True): ...


class Skip(Person, frozen=True): ...


class Rename(Request, frozen=True):
    name: str
    new: str


class Swap(Request, frozen=True):
    name: str
    other: str


class Seat(Request, frozen=True): ...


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


class AtTable(Request, frozen=True):
    round: int
    table: int


class Withdraw(AtTable, frozen=True): ...


class Accept(AtTable, frozen=True): ...


class Dismiss(AtTable, frozen=True): ...


class Rule(AtTable, frozen=True):
    card: int
    token: str
    first: str


OfPlayers = Enrol | Join | Drop | Skip | Rename
OfRounds = Configure | Seat | Unseat | Swap | Cut | Finish | Reopen
OfResults = Scores | Upload | Withdraw | Accept | Dismiss | Rule
AnyRequest = OfPlayers | OfRounds | OfResults

# Not strict, because a form gives its numbers as text.
_DECODER: msgspec.json.Decoder[AnyRequest] = msgspec.json.Decoder(AnyRequest, strict=False)


def parse_request(body: bytes) -> AnyRequest:
    try:
        return _DECODER.decode(body)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise BadInput(f"The request cannot be read: {error}. Reload the page and try again.") from None


def carry_out(change: Change, request: AnyRequest) -> list[Event]:
    if isinstance(request, OfPlayers):
        return _of_players(change, request)
    return _of_rounds(change, request) if isinstance(request, OfRounds) else _of_results(change, request)


def _of_players(change: Change, request: OfPlayers) -> list[Event]:
    match request:
        case Enrol(file, names):
            return players.enrol(change, parse_roster(file or names.encode()))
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
        case Seat():
            return rounds.seat(change)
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
        case Upload(file, evidence, as_names, stopped):
            if not file:
                raise Refusal("file")
            terms = results.Terms(stopped=stopped, names=split_names(as_names))
            return results.report_record(change, checked(Parcel(file, evidence)), terms)
        case Withdraw(number, table):
            return results.withdraw(change, results.find_table(change.before, table, number))
        case Accept(number, table) | Dismiss(number, table):
            found = results.find_table(change.before, table, number)
            return results.accept(change, found, instead=isinstance(request, Accept))
        case Rule(number, table, card, token, first):
            return results.rule_on(
                change, results.find_table(change.before, table, number), card, token, first
            )
