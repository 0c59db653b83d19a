"""Which table a result belongs to, and who the players of a record are on the roster."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from referee.errors import BadInput
from referee.record.events import Record
from referee.rules.game import rule
from referee.tournament import parcel as parcels
from referee.tournament.games import is_judged_again, is_same_game
from referee.tournament.names import identify, name_key
from referee.tournament.state import Entry, Tournament, TournamentTable
from referee.tournament.store import Change
from referee.tournament.wording import listed


@dataclass(frozen=True)
class ResultOptions:
    """What may be said about a game beyond its scores."""

    round: int | None = None  # by default the latest in which these players shared a table
    stopped: bool = False  # time was called before anyone had won
    names: tuple[str, ...] = ()  # the record's players as the roster calls them, in the record's order
    likely_round: int | None = None  # unlike `round`, it gives way if these players did not meet then


@dataclass(frozen=True)
class Placement:
    table: TournamentTable
    cast: tuple[str, ...]  # the roster's names, in the record's order
    twin: TournamentTable | None  # another table whose game seems to come from the same recording


def find_table(tournament: Tournament, number: int, round_number: int | None = None) -> TournamentTable:
    played = len(tournament.rounds) if round_number is None else round_number
    if table := tournament.table(played, number):
        return table
    raise (
        BadInput("no_such_table", round=played, table=number)
        if tournament.rounds
        else BadInput("no_rounds_yet")
    )


def tables_of(
    tournament: Tournament,
    names: Sequence[str],
    round_number: int | None = None,
    absent: Collection[str] = (),
) -> list[TournamentTable]:
    """The tables that exactly these players shared, or else these without the `absent`; earliest first."""
    seated = [table for table in tournament.tables() if round_number in (None, table.round)]
    for players in (set(names), set(names) - set(absent)):
        if found := [table for table in seated if set(table.players) == players]:
            return found
    if not seated:
        raise (
            BadInput("no_such_round", round=round_number) if tournament.rounds else BadInput("no_rounds_yet")
        )
    near = max(reversed(seated), key=lambda table: len(set(table.players) & set(names)))
    theirs = ", ".join(near.players)
    raise BadInput("no_table_of", names=listed(list(names)), **near.place, players=theirs)


def place(change: Change, record: Record, terms: ResultOptions) -> Placement:
    """A game counts at one table only, so one that is in already stays where it is."""
    alike = _entries_that_open_alike(change, record)
    twin = next((table for table, _, old in alike if is_judged_again(record, old)), None)
    for table, entry, old in alike:
        if is_same_game(record, old) or (record.game.id is not None and record.game.id == old.game.id):
            is_as_before = not terms.names and rule(record).players == rule(old).players
            cast = entry.outcome.cast if is_as_before else _cast(change, record, terms)
            if terms.round not in (None, table.round) or not set(table.players) <= set(cast):
                raise BadInput("no_second_table", **table.place)
            return Placement(table, cast, None)
    cast = _cast(change, record, terms)
    tables = tables_of(change.before, cast, terms.round, _absent(change, record, cast))
    table = _likeliest(change, record, cast, tables, terms.likely_round)
    return Placement(table, cast, None if twin is table else twin)


def _entries_that_open_alike(change: Change, record: Record) -> list[tuple[TournamentTable, Entry, Record]]:
    records = parcels.records_that_open_like(change.db, record)
    return [
        (table, entry, records[entry.id])
        for table in change.before.tables()
        for entry in table.entries
        if entry.id in records
    ]


def _likeliest(
    change: Change,
    record: Record,
    cast: Sequence[str],
    tables: Sequence[TournamentTable],
    likely_round: int | None,
) -> TournamentTable:
    """Chooses among the tables that these players shared, since they may have met more than once."""
    if named := [table for table in tables if table.round == likely_round]:
        return named[0]
    for table in reversed(tables):
        if any(is_same_game(record, old) for old in parcels.records_at(change.db, table.round, table.number)):
            return table
    scores = dict(zip(cast, rule(record).scores.values(), strict=True))
    agreeing = [table for table in tables if table.outcome and table.outcome.scores == scores]
    return agreeing[-1] if agreeing and tables[-1].entry else tables[-1]


def _cast(change: Change, record: Record, terms: ResultOptions) -> tuple[str, ...]:
    recorded = rule(record).players
    if terms.names and len(terms.names) != len(recorded):
        raise BadInput("no_names_for_record", recorded=listed(list(recorded)))
    roster = [player.name for player in change.before.players]
    present = set(map(name_key, roster))
    rows = change.db.execute("SELECT name, coalesce(player, name) FROM former_names")
    former = {name_key(name): now for name, now in rows if name_key(name) not in present}
    typed = [former.get(name_key(name), name) for name in terms.names or recorded]
    return tuple(identify(typed, [*roster, *former.values()]))


def _absent(change: Change, record: Record, cast: Sequence[str]) -> list[str]:
    """Players in the record who never pressed, and whom the organiser has taken off the table."""
    ruled = rule(record)
    pressed = {judged.press.player for played in ruled.rounds for judged in played.presses}
    steady = {player.name for player in change.before.players if not (player.dropped or player.misses)}
    return [
        name
        for name, own in zip(cast, ruled.players, strict=True)
        if own not in pressed and name not in steady
    ]
