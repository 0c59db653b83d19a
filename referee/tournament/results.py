"""Entering results: from a record or typed, once only, with corrections and rulings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.record.events import Record, Ruling
from referee.record.names import printable
from referee.record.reading import parse_record
from referee.rules.game import rule
from referee.rules.round import TOKENS_TO_WIN
from referee.tournament import parcel as parcels
from referee.tournament.games import adds_nothing, is_same_game, outcome_of
from referee.tournament.loading import outcome_to_json
from referee.tournament.names import identify
from referee.tournament.parcel import Parcel
from referee.tournament.state import Entry, Outcome, Source, Table, Tournament
from referee.tournament.store import Change, Event
from referee.tournament.wording import Refusal, listed


@dataclass(frozen=True)
class Terms:
    """What the organiser may say about a game beyond its scores."""

    round: int | None = None  # by default the latest in which these players shared a table
    stopped: bool = False  # time was called before anyone had 7
    names: tuple[str, ...] = ()  # the record's players as the roster calls them, in the record's order


def report_scores(change: Change, typed: Sequence[tuple[str, int]], terms: Terms) -> list[Event]:
    names = _identify(change.before, [name for name, _ in typed])
    outcome = Outcome(dict(zip(names, (tokens for _, tokens in typed), strict=True)), typed=True)
    table = _tables_of(change.before, names, terms.round)[-1]
    if max(outcome.scores.values()) < TOKENS_TO_WIN and not terms.stopped:
        raise Refusal("winner")
    if table.outcome and table.outcome.scores == outcome.scores:
        return [_already(change, table)]
    if table.entry is None:
        return _count(change, table, outcome, "organiser")[1]
    entry, events = _count(change, table, replace(outcome, conduct=table.entry.outcome.conduct), "organiser")
    parcels.inherit(change.db, entry, table.entry.id)
    return events


def report_record(change: Change, parcel: Parcel, terms: Terms) -> list[Event]:
    """The organiser's word replaces whatever the table had."""
    record = parse_record(parcel.record)
    names = _names_in(change.before, record, terms)
    table = _table_for(change, record, _tables_of(change.before, names, terms.round))
    if table.entry and _rests_on(change, table.entry, record, names):
        parcels.keep_evidence(change.db, table.entry.id, parcel)
        return [_already(change, table)]
    outcome = _outcome(change.before, table, record, names, terms.stopped)
    return _count_record(change, table, outcome, parcel, "organiser")


def receive(change: Change, parcel: Parcel) -> list[Event]:
    """A table may correct its own game. Whatever else would displace a result is set aside."""
    record = parse_record(parcel.record)
    names = _names_in(change.before, record, Terms())
    table = _table_for(change, record, _tables_of(change.before, names), parcel.round)
    if any(adds_nothing(record, old) for old in parcels.records_at(change.db, table.round, table.number)):
        return [_already(change, table)]
    outcome = _outcome(change.before, table, record, names, stopped=False)
    if table.entry is None or _table_may_replace(change, table.entry, record, outcome):
        return _count_record(change, table, outcome, parcel, "table")
    parcels.keep(change.db, _insert(change, table, outcome, "table", "set_aside"), parcel)
    return [change.log("set_aside", round=table.round, table=table.number, scores=str(outcome))]


def rule_on(change: Change, table: Table, card: int | None, token: str | None, first: str) -> list[Event]:
    """Say who was first on a token. The ruling is appended to the record, and the game derived again."""
    data = parcels.stored_record(change.db, table.entry.id) if table.entry else None
    if table.entry is None or data is None or table.entry.outcome.typed:
        raise Refusal("record", round=table.round, table=table.number)
    if card is None or token is None:
        card, token = _the_open_call(table.entry.outcome, card, token)
    names = list(table.entry.outcome.scores)
    (name,) = identify([first], names)
    as_recorded = rule(parse_record(data)).players[names.index(name)]
    parcel = Parcel(parcels.with_ruling(data, Ruling(card, printable(token), as_recorded)))
    event = change.log("ruled", round=table.round, table=table.number, card=card, token=token, name=name)
    # The players have left the table, so the game stands even if the ruling leaves nobody with 7.
    outcome = _outcome(change.before, table, parse_record(parcel.record), names, stopped=True)
    return [event, *_count_record(change, table, outcome, parcel, "organiser")]


def accept(change: Change, table: Table, instead: bool = True) -> list[Event]:
    """Count the game that was last set aside at this table `instead` of its result, or dismiss it."""
    if not table.set_aside:
        raise Refusal("set_aside", round=table.round, table=table.number)
    aside = table.set_aside[-1]
    _retire(change, aside)
    if not instead:
        return [change.log("dismissed", round=table.round, table=table.number, scores=str(aside.outcome))]
    entry, events = _count(change, table, aside.outcome, "organiser")
    parcels.inherit(change.db, entry, aside.id)
    return events


def withdraw(change: Change, table: Table) -> list[Event]:
    """Take back a table's result. It stays in the file, and in the history."""
    if table.entry is None:
        raise Refusal("result", round=table.round, table=table.number)
    if table.round < len(change.before.rounds):
        raise Refusal("withdrawing", round=table.round)
    _retire(change, table.entry)
    return [change.log("withdrawn", round=table.round, table=table.number, scores=str(table.entry.outcome))]


def find_table(tournament: Tournament, number: int, round_number: int | None = None) -> Table:
    wanted = (len(tournament.rounds) if round_number is None else round_number, number)
    for table in tournament.tables():
        if (table.round, table.number) == wanted:
            return table
    raise Refusal("such_table", round=wanted[0], table=number) if tournament.rounds else Refusal("rounds_yet")


def _identify(tournament: Tournament, typed: Sequence[str]) -> list[str]:
    return identify(typed, (player.name for player in tournament.players))


def _names_in(tournament: Tournament, record: Record, terms: Terms) -> list[str]:
    recorded = rule(record).players
    if terms.names and len(terms.names) != len(recorded):
        raise Refusal("names_for_record", recorded=listed(list(recorded)))
    return _identify(tournament, terms.names or recorded)


def _tables_of(tournament: Tournament, names: Sequence[str], round_number: int | None = None) -> list[Table]:
    """The tables that exactly these players shared, earliest first."""
    seated = [table for table in tournament.tables() if round_number in (None, table.round)]
    if found := [table for table in seated if set(table.players) == set(names)]:
        return found
    if not seated:
        raise Refusal("such_round", round=round_number) if tournament.rounds else Refusal("rounds_yet")
    near = max(reversed(seated), key=lambda table: len(set(table.players) & set(names)))
    players = ", ".join(near.players)
    raise Refusal("table_of", names=listed(list(names)), round=near.round, table=near.number, players=players)


def _table_for(change: Change, record: Record, tables: Sequence[Table], hint: int | None = None) -> Table:
    """Players can meet again, so a game that is known already stays with the table that it came from."""
    for table in reversed(tables):
        known = parcels.records_at(change.db, table.round, table.number)
        if any(is_same_game(record, old) for old in known):
            return table
    return next((table for table in tables if table.round == hint), tables[-1])


def _the_open_call(outcome: Outcome, card: int | None, token: str | None) -> tuple[int, str]:
    calls = [call for call in outcome.calls if card in (None, call.round) and token in (None, call.token)]
    if len(calls) != 1:
        raise Refusal("single_call", count=len(calls))
    return calls[0].round, calls[0].token


def _rests_on(change: Change, entry: Entry, record: Record, names: Sequence[str]) -> bool:
    """Whether the entry was derived from this record, or from this record with rulings added."""
    current = _record_of(change, entry)
    is_read_alike = not entry.outcome.typed and list(entry.outcome.scores) == names
    return current is not None and is_read_alike and adds_nothing(record, current)


def _record_of(change: Change, entry: Entry | None) -> Record | None:
    data = parcels.stored_record(change.db, entry.id) if entry else None
    return None if data is None else parse_record(data)


def _outcome(
    tournament: Tournament, table: Table, record: Record, names: Sequence[str], stopped: bool
) -> Outcome:
    places_matter = tournament.rounds[table.round - 1].stage != "swiss"
    return outcome_of(record, names, places_matter=places_matter, stopped=stopped)


def _table_may_replace(change: Change, entry: Entry, record: Record, outcome: Outcome) -> bool:
    current = _record_of(change, entry)
    if current is None:
        # Typed during an outage: a record that agrees only adds its replay.
        return not outcome.held and outcome.scores == entry.outcome.scores
    return entry.source == "table" and is_same_game(record, current)


def _already(change: Change, table: Table) -> Event:
    if table.entry and table.entry.outcome.held:
        return _held(change, table, table.entry.outcome)
    return change.remark("already", round=table.round, table=table.number)


def _held(change: Change, table: Table, outcome: Outcome) -> Event:
    calls = [f"#{call.round} {call.token}: {' / '.join(call.players)}" for call in outcome.calls]
    return change.remark("needs_ruling", round=table.round, table=table.number, calls=listed(calls))


def _count_record(
    change: Change, table: Table, outcome: Outcome, parcel: Parcel, source: Source
) -> list[Event]:
    current = _record_of(change, table.entry)
    entry, events = _count(change, table, outcome, source)
    if table.entry and current and is_same_game(parse_record(parcel.record), current):
        parcels.inherit(change.db, entry, table.entry.id)
    parcels.keep(change.db, entry, parcel)
    return events


def _count(change: Change, table: Table, outcome: Outcome, source: Source) -> tuple[int, list[Event]]:
    if table.entry:
        _retire(change, table.entry)
    entry = _insert(change, table, outcome, source, "counts")
    is_corrected = table.outcome is not None and table.outcome.scores != outcome.scores
    kind = "held" if outcome.held else "corrected" if is_corrected else "entered"
    before = str(table.outcome or "")
    events = [change.log(kind, round=table.round, table=table.number, scores=str(outcome), before=before)]
    if outcome.held:
        events.append(_held(change, table, outcome))
    if is_corrected and table.round < len(change.before.rounds):
        events.append(change.remark("seating_stays"))
    return entry, events


def _retire(change: Change, entry: Entry) -> None:
    change.db.execute("UPDATE entries SET status = 'replaced' WHERE id = ?", (entry.id,))


def _insert(change: Change, table: Table, outcome: Outcome, source: Source, status: str) -> int:
    query = "INSERT INTO entries (round, table_number, status, source, outcome) VALUES (?, ?, ?, ?, ?)"
    return (
        change.db.execute(
            query, (table.round, table.number, status, source, outcome_to_json(outcome))
        ).lastrowid
        or 0
    )
