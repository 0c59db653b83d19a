"""Entering, correcting and withdrawing results. A game counts once, however often it arrives."""

import time
from collections.abc import Sequence
from dataclasses import replace

from referee.errors import BadInput
from referee.labels import labeller
from referee.languages import LANGUAGES
from referee.questions import Query, queries
from referee.record.events import Confirm, Correction, Record, Ruling
from referee.record.names import printable
from referee.record.reading import parse_record
from referee.rules.game import rule
from referee.tournament import parcel as parcels
from referee.tournament.games import (
    adds_nothing,
    corrections_to_keep,
    follows_the_rules,
    is_same_game,
    outcome_of,
)
from referee.tournament.loading import outcome_to_json
from referee.tournament.names import HIGHEST_SCORE, identify
from referee.tournament.parcel import Parcel
from referee.tournament.placing import ResultOptions, find_table, place, tables_of
from referee.tournament.state import Entry, GameResult, Source, Tournament, TournamentTable
from referee.tournament.store import Change, Event
from referee.tournament.wording import listed

__all__ = ["ResultOptions", "find_table"]

# Enough for honest typing mistakes, and too few to flood the history.
MOST_REPORTS_A_TABLE = 20

Typed = Sequence[tuple[str, int]]


def report_scores(change: Change, typed: Typed, terms: ResultOptions) -> list[Event]:
    table, outcome = _typed(change.before, typed, terms)
    if table.outcome and table.outcome.scores == outcome.scores:
        return [_already(change, table)]
    too_high = [change.remark("unlikely", **facts) for facts in _beyond_the_rules(change.before, outcome)]
    return _count_typed(change, table, outcome, "organiser") + too_high


def report_from_slip(change: Change, table: TournamentTable, typed: Typed, stopped: bool) -> list[Event]:
    """Enters the players' own scores. They replace no result, and count at once only with auto-accept."""
    if sorted(name for name, _ in typed) != sorted(table.players):
        raise BadInput("no_same_players")
    _, outcome = _typed(change.before, typed, ResultOptions(table.round, stopped))
    if table.outcome and table.outcome.scores == outcome.scores:
        # The players now agree with the result, so what they sent in between no longer waits.
        dismissed = accept(change, table, instead=False, entry=table.report.id) if table.report else []
        return [*dismissed, _already(change, table)]
    if too_high := _beyond_the_rules(change.before, outcome):
        raise BadInput("no_such_score", **too_high[0])
    if table.report and table.report.outcome.scores == outcome.scores:
        return [change.remark("reported", **table.place, scores=str(outcome))]
    query = "SELECT count(*) FROM entries WHERE round = ? AND table_number = ? AND record IS NULL"
    if change.db.execute(query, (table.round, table.number)).fetchone()[0] >= MOST_REPORTS_A_TABLE:
        raise BadInput("no_more_reports")
    if table.report:
        _retire(change, table.report)
    if change.before.auto_accept and table.entry is None and not _is_too_early(change, table, outcome):
        return _count_typed(change, table, outcome, "table")
    _insert(change, table, outcome, "table", "set_aside")
    return [change.log("reported", **table.place, scores=str(outcome))]


def report_record(change: Change, parcel: Parcel, terms: ResultOptions) -> list[Event]:
    """Enters a record. A different game replaces the table's result; the same game keeps its corrections."""
    record = parse_record(parcel.record)
    placed = place(change, record, terms)
    table, known = placed.table, _same_game_at(change, placed.table, record)
    is_as_before = table.entry is not None and table.entry.outcome.cast == placed.cast
    if table.entry and known and is_as_before and adds_nothing(record, known):
        events = [_already(change, table), *_what_stands(change, table.entry, known.events != record.events)]
        if parcels.keep_evidence(change.db, table.entry.id, parcel):
            events.append(change.log("pictures", **table.place))
        return events
    parcel, outcome, kept = _merged(change, table, parcel, placed.cast, terms.stopped)
    events = _count_record(change, table, outcome, parcel, "organiser")
    if table.entry and known and is_as_before:
        events += _what_stands(change, table.entry, kept)
    if twin := placed.twin:
        events.append(change.remark("looks_alike", **twin.place))
    is_regular = follows_the_rules(change.before, record, placed.cast)
    return events + ([] if is_regular else [change.remark("other_variant")])


def receive(change: Change, parcel: Parcel) -> list[Event]:
    """A table may correct its own game. Whatever else would displace a result is set aside."""
    record = parse_record(parcel.record)
    placed = place(change, record, ResultOptions(likely_round=parcel.round))
    table = placed.table
    for entry in table.entries:
        if (older := _record_of(change, entry)) is None:
            continue
        if adds_nothing(record, older):
            still_waits = change.remark("set_aside_still", **table.place)
            return [_already(change, table) if entry is table.entry else still_waits]
        if entry is not table.entry and is_same_game(record, older):
            _retire(change, entry)
    parcel, outcome, _ = _merged(change, table, parcel, placed.cast, parcel.stopped, keep_typed=False)
    if (objection := _objection(change, table, record, outcome)) is None:
        is_own = table.entry is None or table.entry.source == "table" or not table.entry.has_record
        return _count_record(change, table, outcome, parcel, "table" if is_own else "organiser")
    parcels.keep(change.db, _insert(change, table, outcome, "table", "set_aside"), parcel)
    return [change.log(objection, **table.place, scores=str(outcome))]


def rule_on(
    change: Change,
    table: TournamentTable,
    card: int | None,
    token: str | None,
    first: str | None,
    kind: str | None = None,
) -> list[Event]:
    """Say who was first on a token, or has it; None is nobody. The answer is appended to the record."""
    entry, data = _ruled_entry(change, table)
    ruled, cast = rule(parse_record(data)), entry.outcome.cast
    name = None if first is None else identify([first], cast)[0]
    player = None if name is None else ruled.players[cast.index(name)]
    query = _query_meant(queries(ruled), card, token, kind)
    if query:
        card, token = query.card, query.token
    if card is None or token is None:
        return leave_standing(change, table, card)
    answer = (query.answers if query else {}).get(player) or Ruling(card, printable(token), player)
    facts: dict[str, str | int] = {**table.place, "card": card, "token": token}
    facts |= {f"token_{language}": labeller(ruled, language)(token) for language in LANGUAGES}
    event = change.log("ruled", name=name, **facts) if name else change.log("ruled_nobody", **facts)
    return [event, *_amend(change, table, [answer])]


def leave_standing(change: Change, table: TournamentTable, card: int | None = None) -> list[Event]:
    """Answer the open doubts of a game, or of one of its rounds: what the players did stands."""
    ruled = rule(parse_record(_ruled_entry(change, table)[1]))
    cards = sorted({number for number, _ in ruled.open_doubts if card in (None, number)})
    if not cards:
        raise BadInput("no_doubts", **table.place)
    event = change.log("left_standing", **table.place, cards=listed(cards))
    return [event, *_amend(change, table, [Confirm(number) for number in cards])]


def accept(
    change: Change, table: TournamentTable, instead: bool = True, entry: int | None = None
) -> list[Event]:
    """Count what was set aside at this table `instead` of its result, or dismiss it; by default the last."""
    aside = next((each for each in reversed(table.set_aside) if entry in (None, each.id)), None)
    if aside is None:
        raise BadInput("no_set_aside" if entry is None else "no_such_report", **table.place)
    _retire(change, aside)
    if not instead:
        return [change.log("dismissed", **table.place, scores=str(aside.outcome))]
    if not aside.has_record:
        return _count_typed(change, table, aside.outcome, "organiser")
    counted, events = _count(change, table, aside.outcome, "organiser")
    parcels.inherit(change.db, counted, aside.id)
    return events


def withdraw(change: Change, table: TournamentTable) -> list[Event]:
    """Take back a table's result. It stays in the file, and in the history."""
    if table.entry is None:
        raise BadInput("no_result", **table.place)
    if table.round < len(change.before.rounds):
        raise BadInput("no_withdrawing", round=table.round)
    _retire(change, table.entry)
    return [change.log("withdrawn", **table.place, scores=str(table.entry.outcome))]


def refit(change: Change, table: TournamentTable, players: Sequence[str]) -> list[Event]:
    """Fits a table's result and reports to its new players. With a newcomer, or with nobody, they go."""
    events = []
    for entry in table.entries if set(players) != set(table.players) else ():
        _retire(change, entry)
        if players and set(players) < set(table.players):
            outcome, status = entry.outcome.among(players), "counts" if entry is table.entry else "set_aside"
            parcels.inherit(change.db, _insert(change, table, outcome, entry.source, status), entry.id)
            events.append(
                change.log("refitted", **table.place, scores=str(outcome), before=str(entry.outcome))
            )
        else:
            events.append(change.log("discarded", **table.place, scores=str(entry.outcome)))
    return events


def _typed(tournament: Tournament, typed: Typed, terms: ResultOptions) -> tuple[TournamentTable, GameResult]:
    names = identify([name for name, _ in typed], (player.name for player in tournament.players))
    outcome = GameResult(dict(zip(names, (tokens for _, tokens in typed), strict=True)), typed=True)
    table = tables_of(tournament, names, terms.round)[-1]
    if _was_stopped(tournament, outcome) and not terms.stopped:
        raise BadInput("no_winner", n=tournament.target)
    if (total := sum(outcome.scores.values())) > HIGHEST_SCORE:
        raise BadInput("no_such_scores", total=total, most=HIGHEST_SCORE)
    return table, outcome


def _beyond_the_rules(tournament: Tournament, outcome: GameResult) -> list[dict[str, str | int]]:
    target = tournament.target
    most = target + 1  # one short of the win, and then a token with each hand
    return [{"name": name, "tokens": n, "target": target} for name, n in outcome.scores.items() if n > most]


def _was_stopped(tournament: Tournament, outcome: GameResult) -> bool:
    return max(outcome.scores.values()) < tournament.target


def _is_too_early(change: Change, table: TournamentTable, outcome: GameResult) -> bool:
    """Whether the table stopped its game although time had not been called."""
    is_called = change.before.rounds[table.round - 1].time_is_called(table, time.time())
    return _was_stopped(change.before, outcome) and not is_called


def _objection(change: Change, table: TournamentTable, record: Record, outcome: GameResult) -> str | None:
    """The kind of event that says why the organiser must approve this game, if they must."""
    if table.entry is None:
        if not follows_the_rules(change.before, record, outcome.cast):
            return "set_aside_variant"
        return "set_aside_early" if not outcome.held and _is_too_early(change, table, outcome) else None
    current, is_same = table.entry.outcome, _same_game_at(change, table, record) is not None
    if not outcome.held and outcome.scores == current.scores:
        # Typed during an outage, or ruled on at both ends: a record that agrees only adds to the replay.
        return None if is_same or not table.entry.has_record else "set_aside"
    is_own = table.entry.source == "table" and table.round == len(change.before.rounds)
    return None if is_same and not current.typed and (is_own or current.held) else "set_aside"


def _merged(
    change: Change,
    table: TournamentTable,
    parcel: Parcel,
    cast: Sequence[str],
    stopped: bool,
    keep_typed: bool = True,
) -> tuple[Parcel, GameResult, bool]:
    """Adds this tournament's corrections to a game that is sent again, and says whether there were any."""
    record = parse_record(parcel.record)
    known = _same_game_at(change, table, record)
    if table.entry is None or known is None:
        return parcel, _outcome(change.before, table, record, cast, stopped), False
    current, kept = table.entry.outcome, corrections_to_keep(record, known)
    parcel = parcels.corrected(parcel, kept)
    stopped = stopped or current.typed or _was_stopped(change.before, current) or bool(kept)
    outcome = _outcome(change.before, table, parse_record(parcel.record), cast, stopped)
    if current.typed and keep_typed and current.cast == outcome.cast:
        outcome = replace(current, conduct=outcome.conduct)
    return parcel, outcome, bool(kept)


def _what_stands(change: Change, entry: Entry, has_more_corrections: bool) -> list[Event]:
    if entry.outcome.typed:
        return [change.remark("scores_stand", scores=str(entry.outcome))]
    return [change.remark("rulings_stand")] if has_more_corrections else []


def _ruled_entry(change: Change, table: TournamentTable) -> tuple[Entry, bytes]:
    data = parcels.stored_record(change.db, table.entry.id) if table.entry else None
    if table.entry is None or data is None or table.entry.outcome.typed:
        raise BadInput("no_record", **table.place)
    return table.entry, data


def _query_meant(
    known: Sequence[Query], card: int | None, token: str | None, kind: str | None
) -> Query | None:
    """With a card and a token, any call can be overruled, whether or not it was ever asked about."""
    fitting = [
        q for q in known if card in (None, q.card) and token in (None, q.token) and kind in (None, q.kind)
    ]
    still_open = [query for query in fitting if query.is_open]
    if card is not None and (token is not None or kind is not None):
        return next(iter(still_open or fitting), None)
    if len(still_open) != 1:
        raise BadInput("no_single_call", count=len(still_open))
    return still_open[0]


def _amend(change: Change, table: TournamentTable, corrections: Sequence[Correction]) -> list[Event]:
    entry, data = _ruled_entry(change, table)
    parcel = parcels.corrected(Parcel(data), corrections)
    # The players have left the table, so the game stands even if the ruling leaves no winner.
    outcome = _outcome(change.before, table, parse_record(parcel.record), entry.outcome.cast, stopped=True)
    return _count_record(change, table, outcome, parcel, "organiser")


def _same_game_at(change: Change, table: TournamentTable, record: Record) -> Record | None:
    """The record behind the table's result, if it is of this game."""
    current = _record_of(change, table.entry)
    return current if current and is_same_game(record, current) else None


def _record_of(change: Change, entry: Entry | None) -> Record | None:
    data = parcels.stored_record(change.db, entry.id) if entry else None
    return None if data is None else parse_record(data)


def _outcome(
    tournament: Tournament, table: TournamentTable, record: Record, cast: Sequence[str], stopped: bool
) -> GameResult:
    places_matter = tournament.rounds[table.round - 1].stage != "swiss"
    return outcome_of(record, cast, places_matter=places_matter, stopped=stopped).among(table.players)


def _already(change: Change, table: TournamentTable) -> Event:
    if table.entry and table.entry.outcome.held:
        return _held(change, table, table.entry.outcome)
    return change.remark("already", **table.place)


def _held(change: Change, table: TournamentTable, outcome: GameResult) -> Event:
    calls = [f"#{call.round} {call.token}: {' / '.join(call.players)}" for call in outcome.calls]
    doubts = [f"#{doubt.round} {doubt.token}: ?" for doubt in outcome.doubts]
    return change.remark("needs_ruling", **table.place, calls=listed(calls + doubts))


def _count_typed(change: Change, table: TournamentTable, outcome: GameResult, source: Source) -> list[Event]:
    """Typed scores keep the replay of the game that they correct."""
    if table.entry is None:
        return _count(change, table, outcome, source)[1]
    seen = table.entry.outcome
    entry, events = _count(change, table, replace(outcome, conduct=seen.conduct, cast=seen.cast), source)
    parcels.inherit(change.db, entry, table.entry.id)
    return events


def _count_record(
    change: Change, table: TournamentTable, outcome: GameResult, parcel: Parcel, source: Source
) -> list[Event]:
    known = _same_game_at(change, table, parse_record(parcel.record))
    entry, events = _count(change, table, outcome, source)
    if table.entry and known:
        parcels.inherit(change.db, entry, table.entry.id)
    parcels.keep(change.db, entry, parcel)
    return events


def _count(
    change: Change, table: TournamentTable, outcome: GameResult, source: Source
) -> tuple[int, list[Event]]:
    if table.entry:
        _retire(change, table.entry)
    if table.report and table.report.outcome.scores == outcome.scores and not outcome.held:
        _retire(change, table.report)
    entry = _insert(change, table, outcome, source, "counts")
    is_corrected = table.outcome is not None and table.outcome.scores != outcome.scores
    kind = "held" if outcome.held else "corrected" if is_corrected else "entered"
    before = str(table.outcome or "")
    events = [change.log(kind, **table.place, scores=str(outcome), before=before)]
    if outcome.held:
        events.append(_held(change, table, outcome))
    if is_corrected and table.round < len(change.before.rounds):
        events.append(change.remark("seating_stays"))
    return entry, events


def _retire(change: Change, entry: Entry) -> None:
    change.db.execute("UPDATE entries SET status = 'replaced' WHERE id = ?", (entry.id,))


def _insert(change: Change, table: TournamentTable, outcome: GameResult, source: Source, status: str) -> int:
    query = "INSERT INTO entries (round, table_number, status, source, outcome) VALUES (?, ?, ?, ?, ?)"
    row = (table.round, table.number, status, source, outcome_to_json(outcome))
    return change.db.execute(query, row).lastrowid or 0
