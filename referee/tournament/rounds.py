"""Changes to the rounds: seating one, moving players within it, the cut, and the end."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace

from referee.errors import BadInput
from referee.tournament.loading import load
from referee.tournament.names import checked_name, identify
from referee.tournament.results import refit
from referee.tournament.seating import RoundSeating, cut_seating, left_out, next_seating
from referee.tournament.state import TABLE_SIZES, Tournament, TournamentRound, TournamentTable, Variant
from referee.tournament.store import Change, Event
from referee.tournament.wording import listed

SECRET_BYTES = 16


def seat(change: Change) -> list[Event]:
    """Seat the next round. While one is open, nothing changes."""
    if change.before.is_over:
        raise BadInput("no_more_rounds")
    if change.before.open_round:
        return []
    no_shows = _leave_out_no_shows(change)
    return _open_round(change, next_seating(load(change.db) if no_shows else change.before)) + no_shows


def seat_again(change: Change) -> list[Event]:
    """Take back the latest round, and seat it by the results as they now stand."""
    rounds, events = change.before.rounds, unseat(change)
    later = replace(change, before=load(change.db))
    is_the_cut = rounds[-1].stage != "swiss" and not later.before.is_cut
    return events + (cut(later, len(rounds[-1].players)) if is_the_cut else seat(later))


def set_variant(change: Change, variant: Variant) -> list[Event]:
    """Cameras take it up with their next game."""
    change.db.execute("UPDATE tournament SET variant = ?", (json.dumps(asdict(variant)),))
    return [change.log("variant", **asdict(variant))]


def set_auto_accept(change: Change, is_on: bool) -> list[Event]:
    change.db.execute("UPDATE tournament SET auto_accept = ?", (is_on,))
    return [change.log("auto_accept_on" if is_on else "auto_accept_off")]


def configure(change: Change, title: str | None, table_size: int | None) -> list[Event]:
    """A new table size holds from the next round on."""
    title = change.before.title if title is None else checked_name(title)
    size = change.before.table_size if table_size is None else table_size
    if size not in TABLE_SIZES:
        raise BadInput("no_table_size", least=TABLE_SIZES[0], most=TABLE_SIZES[-1])
    if size != change.before.table_size and change.before.is_cut:
        raise BadInput("no_resizing")
    change.db.execute("UPDATE tournament SET title = ?, table_size = ?", (title, size))
    return [change.log("configured", title=title, size=size)]


def cut(change: Change, top: int) -> list[Event]:
    """End the Swiss rounds, and seat the best `top` players at knock-out tables."""
    _between_rounds(change.before)
    if change.before.is_cut or change.before.is_over:
        raise BadInput("no_second_cut")
    seating = cut_seating(change.before, top)
    return [change.log("cut", top=top), *_open_round(change, seating)]


def unseat(change: Change) -> list[Event]:
    """Take back the latest round, and with it the cut if it was the first after it."""
    latest = change.before.current
    if latest is None or any(table.entry for table in latest.tables):
        raise BadInput("no_unseating")
    change.db.execute("DELETE FROM rounds WHERE number = ?", (latest.number,))
    change.db.execute("UPDATE tournament SET finished = 0")
    event = change.log("unseated", round=latest.number)
    return [event, *reseat(change, [(table, []) for table in latest.tables])]


def finish(change: Change, undo: bool = False) -> list[Event]:
    """End the tournament on its standings, with no final."""
    if not undo:
        _between_rounds(change.before)
    change.db.execute("UPDATE tournament SET finished = ?", (not undo,))
    return [change.log("reopened" if undo else "finished")]


def swap(change: Change, first_typed: str, second_typed: str) -> list[Event]:
    one, other = identify((first_typed, second_typed), (player.name for player in change.before.players))
    tables = [_unplayed_table(change.before, name) for name in (one, other)]
    trade = {one: other, other: one}
    event = change.log("swapped", one=one, other=other, round=tables[0].round)
    moves = [(table, [trade.get(name, name) for name in table.players]) for table in tables]
    return [event, *reseat(change, moves), *_rematch_remarks(change, tables[0].round, {one, other})]


def take_a_seat(change: Change, name: str) -> list[Event]:
    """Seat a latecomer in the open round."""
    playing = change.before.open_round
    if playing is None or playing.stage != "swiss":
        raise BadInput("no_open_round")
    if table := playing.table_of(name):
        raise BadInput("no_second_seat", name=name, table=table.number)
    if (table := _smallest_unplayed(playing)) is None:
        raise BadInput("no_open_round")
    change.db.execute("DELETE FROM absences WHERE player = ? AND round = ?", (name, playing.number))
    event = change.log("sat_down", name=name, **table.place)
    return [event, *reseat(change, [(table, [*table.players, name])])]


def leave_table(change: Change, name: str) -> list[Event]:
    """Other tables may be playing already, so only someone who would be left alone is moved."""
    table = _unplayed_table(change.before, name)
    rest = [other for other in table.players if other != name]
    event = change.log("left_table", name=name, **table.place)
    if len(rest) > 1:
        return [event, *reseat(change, [(table, rest)])]
    latest = change.before.rounds[-1]
    if (refuge := _smallest_unplayed(latest, other_than=table)) is None or latest.stage != "swiss":
        raise BadInput("no_lone_player", name=rest[0], table=table.number)
    moved = change.log("sat_down", name=rest[0], **refuge.place)
    return [event, moved, *reseat(change, [(table, []), (refuge, [*refuge.players, *rest])])]


def reseat(change: Change, moves: Sequence[tuple[TournamentTable, Sequence[str]]]) -> list[Event]:
    """Gives each of these tables new players, or none."""
    moves = list({table.number: (table, players) for table, players in moves}.values())
    for table, _ in moves:
        change.db.execute("DELETE FROM seats WHERE round = :round AND table_number = :table", table.place)
    for table, players in moves:
        _insert(change, table.round, table.number, players)
    return [event for table, players in moves for event in refit(change, table, players)]


def _between_rounds(tournament: Tournament) -> None:
    if playing := tournament.open_round:
        waiting = listed([table.number for table in playing.waiting])
        raise BadInput("no_results_yet", round=playing.number, tables=waiting)
    if not tournament.rounds:
        raise BadInput("no_rounds_yet")


def _leave_out_no_shows(change: Change) -> list[Event]:
    """Once anyone is checked in, round 1 is only for those who are. The others may still join."""
    field = change.before.players
    no_shows = [player.name for player in field if player.plays(1) and not player.checked_in]
    if change.before.rounds or not no_shows or not any(player.is_here for player in field):
        return []
    change.db.executemany("UPDATE players SET dropped = 1 WHERE name = ?", [(name,) for name in no_shows])
    return [change.log("no_shows", count=len(no_shows), names=listed(no_shows))]


def _open_round(change: Change, seating: RoundSeating) -> list[Event]:
    number = len(change.before.rounds) + 1
    row = (number, seating.stage, secrets.token_hex(SECRET_BYTES))
    change.db.execute("INSERT INTO rounds VALUES (?, ?, ?)", row)
    for table, players in enumerate(seating.tables, start=1):
        _insert(change, number, table, players)
    everyone = {name for players in seating.tables for name in players}
    event = change.log("seated", round=number, players=len(everyone), tables=len(seating.tables))
    if seating.stage == "swiss":
        return [event, *_rematch_remarks(change, number, everyone)]
    return [event, *(change.log(kind, **facts) for kind, facts in left_out(load(change.db), number))]


def _insert(change: Change, round_number: int, table: int, players: Sequence[str]) -> None:
    rows = [(round_number, table, seat, name) for seat, name in enumerate(players, start=1)]
    change.db.executemany("INSERT INTO seats VALUES (?, ?, ?, ?)", rows)


def _unplayed_table(tournament: Tournament, name: str) -> TournamentTable:
    table = tournament.current.table_of(name) if tournament.current else None
    if table is None or table.entry:
        raise BadInput("no_unplayed_table", name=name)
    return table


def _smallest_unplayed(
    playing: TournamentRound, other_than: TournamentTable | None = None
) -> TournamentTable | None:
    unplayed = [table for table in playing.tables if not table.entries and table is not other_than]
    return min(reversed(unplayed), key=lambda table: len(table.players), default=None)


def _rematch_remarks(change: Change, round_number: int, moved: set[str]) -> list[Event]:
    # Pairing by seat keeps SQLite to each table. Pairing by name would have it try the whole round.
    query = """
        SELECT min(a.player, b.player), max(a.player, b.player)
        FROM seats a JOIN seats b USING (round, table_number)
        WHERE a.seat < b.seat GROUP BY 1, 2 HAVING count(*) > 1 AND max(round) = ?
    """
    pairs = [" + ".join(pair) for pair in change.db.execute(query, (round_number,)) if moved & set(pair)]
    return [change.remark("rematches", pairs=listed(pairs))] if pairs else []
