"""The code on a table's slip. It lets the players report that table's scores while its round is open."""

import hmac
import re
from typing import Annotated

import msgspec

from referee.errors import BadInput
from referee.record.events import MOST_PLAYERS
from referee.tournament.names import parse_columns
from referee.tournament.results import report_from_slip
from referee.tournament.state import Tournament, TournamentTable
from referee.tournament.store import Change, Event

SLIP_PREFIX = "/slip/"
CODE_DIGITS = 16  # hexadecimal: too many to guess, and few enough for a QR code that old phones can read
LARGEST_REPORT_BYTES = 16 * 1024

Column = Annotated[list[str], msgspec.Meta(max_length=MOST_PLAYERS)]


class SlipReport(msgspec.Struct, frozen=True):
    players: Column
    tokens: Column
    stopped: bool = False


def code_of(tournament: Tournament, table: TournamentTable) -> str:
    """Each seating has its own secret, so the slips of one that was taken back are void."""
    secret = tournament.rounds[table.round - 1].secret
    digest = hmac.new(secret.encode(), str(table.number).encode(), "sha256").hexdigest()
    return f"{table.round}-{table.number}-{digest[:CODE_DIGITS]}"


def table_with(tournament: Tournament, code: str) -> TournamentTable | None:
    place = re.fullmatch(r"(\d{1,6})-(\d{1,6})-\w+", code, re.ASCII)
    table = tournament.table(int(place[1]), int(place[2])) if place else None
    return table if table and hmac.compare_digest(code, code_of(tournament, table)) else None


def is_open(tournament: Tournament, table: TournamentTable) -> bool:
    return tournament.open_round is not None and tournament.open_round.number == table.round


def hand_in(change: Change, code: str, report: SlipReport) -> list[Event]:
    table = table_with(change.before, code)
    if table is None or not is_open(change.before, table):
        raise BadInput("no_slip")
    return report_from_slip(change, table, parse_columns(report.players, report.tokens), report.stopped)
