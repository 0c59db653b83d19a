"""Changes to the field: checking in, joining late, missing a round, dropping out, and mending a name."""

from collections.abc import Sequence

from referee.errors import BadInput
from referee.house_rules import Handicap
from referee.tournament.loading import outcome_from_json, outcome_to_json
from referee.tournament.names import LARGEST_ROSTER, checked_name, identify, name_key
from referee.tournament.rounds import leave_table, reseat, take_a_seat
from referee.tournament.state import TournamentTable
from referee.tournament.store import Change, Event


def join(change: Change, typed: str, now: bool = False) -> list[Event]:
    """Add a player, or bring back one who dropped out or was to miss a round."""
    name = checked_name(typed)
    known = next(
        (player for player in change.before.players if name_key(player.name) == name_key(name)), None
    )
    coming = len(change.before.rounds) + 1
    if known is None:
        _add(change, [name])
        events = [change.log("joined", name=name)]
    elif known.dropped or any(missed >= coming for missed in known.misses):
        name = known.name
        change.db.execute("UPDATE players SET dropped = 0 WHERE name = ?", (name,))
        change.db.execute("DELETE FROM absences WHERE player = ? AND round >= ?", (name, coming))
        events = [change.log("returned", name=name)]
    elif now:
        name, events = known.name, []
    else:
        raise BadInput("no_second_player", name=known.name)
    if any(player.is_here for player in change.before.players):
        change.db.execute("UPDATE players SET checked_in = 1 WHERE name = ?", (name,))
    return events + (take_a_seat(change, name) if now else [])


def enrol(change: Change, names: Sequence[str]) -> list[Event]:
    """Add a roster's names. Those who are in already stay as they are, so a longer list can be loaded."""
    known = {name_key(player.name) for player in change.before.players}
    new = [name for name in names if name_key(name) not in known]
    _add(change, new)
    return [change.log("enrolled", count=len(new), known=len(names) - len(new))]


def drop(change: Change, typed: str, now: bool = False) -> list[Event]:
    """Results stay in the standings. With `now`, the player also leaves the open round's table."""
    name = _one(change, typed)
    change.db.execute("UPDATE players SET dropped = 1 WHERE name = ?", (name,))
    return [
        change.log("dropped", name=name),
        *(leave_table(change, name) if now else _still_seated(change, name)),
    ]


def skip(change: Change, typed: str, round_number: int | None = None, now: bool = False) -> list[Event]:
    """Miss one round: by default the next to be seated, and with `now` the open one."""
    name, seated = _one(change, typed), len(change.before.rounds)
    number = seated if now else round_number or seated + 1
    if number < max(seated, 1):
        raise BadInput("no_past_round", round=number)
    change.db.execute("INSERT OR IGNORE INTO absences VALUES (?, ?)", (name, number))
    event = change.log("skipped", name=name, round=number)
    return [event, *(leave_table(change, name) if number == seated else _still_seated(change, name))]


def rename(change: Change, typed: str, new_text: str) -> list[Event]:
    return set_name(change, _one(change, typed), checked_name(new_text))


def set_name(change: Change, old: str, new: str) -> list[Event]:
    """Everywhere in the file, so also for a player who was removed and may yet be brought back."""
    others = (name for (name,) in change.db.execute("SELECT name FROM players WHERE name != ?", (old,)))
    if name_key(new) in set(map(name_key, others)):
        raise BadInput("no_second_player", name=new)
    change.db.execute("UPDATE players SET name = ? WHERE name = ?", (new, old))
    for entry, stored in change.db.execute("SELECT id, outcome FROM entries").fetchall():
        if old in (*(outcome := outcome_from_json(stored)).scores, *outcome.cast):
            row = (outcome_to_json(outcome.renamed(old, new)), entry)
            change.db.execute("UPDATE entries SET outcome = ? WHERE id = ?", row)
    change.db.execute("UPDATE former_names SET player = ? WHERE player = ?", (new, old))
    change.db.execute("INSERT OR REPLACE INTO former_names VALUES (?, ?)", (old, new))
    change.journal.rename(old, new)
    return [change.log("renamed", name=old, new=new)]


def remove(change: Change, typed: str) -> list[Event]:
    """Removes a roster line that was no person from every table and result."""
    name = _one(change, typed)
    events = [change.log("removed", name=name)]
    for table in change.before.tables():
        if name not in table.players:
            continue
        if table.entry is None:
            events += leave_table(change, name)
        elif len(table.players) > 2:
            events += reseat(change, [(table, [other for other in table.players if other != name])])
        else:
            events += _dissolve(change, table)
    change.db.execute("DELETE FROM absences WHERE player = ?", (name,))
    change.db.execute("DELETE FROM players WHERE name = ?", (name,))
    change.db.execute("INSERT OR REPLACE INTO former_names VALUES (?, NULL)", (name,))
    return events


def check_in(change: Change, typed: str, is_here: bool = True) -> list[Event]:
    """Whoever is checked in plays round 1, even if an earlier seating left them out."""
    name = _one(change, typed)
    if change.before.rounds:
        raise BadInput("no_checking_in")
    if is_here:
        change.db.execute("UPDATE players SET dropped = 0 WHERE name = ?", (name,))
        change.db.execute("DELETE FROM absences WHERE player = ? AND round = 1", (name,))
    change.db.execute("UPDATE players SET checked_in = ? WHERE name = ?", (is_here, name))
    return [change.log("checked_in" if is_here else "checked_out", name=name)]


def set_handicap(change: Change, typed: str, handicap: Handicap) -> list[Event]:
    """Cameras take it up with that player's next game."""
    name = _one(change, typed)
    row = (name, handicap.head_start_s, handicap.is_child)
    change.db.execute("INSERT OR REPLACE INTO handicaps VALUES (?, ?, ?)", row)
    kind = "child" if handicap.is_child else "head_start" if handicap.head_start_s else "no_handicap"
    return [change.log(kind, name=name, seconds=f"{handicap.head_start_s:g}")]


def _dissolve(change: Change, table: TournamentTable) -> list[Event]:
    """Removes a table that has nobody to play against. Its players count as having missed that round."""
    if len(change.before.rounds[table.round - 1].tables) == 1:
        raise BadInput("no_only_table", round=table.round)
    rows = [(name, table.round) for name in table.players]
    change.db.executemany("INSERT OR IGNORE INTO absences VALUES (?, ?)", rows)
    return reseat(change, [(table, [])])


def _add(change: Change, names: Sequence[str]) -> None:
    if change.before.is_cut:
        raise BadInput("no_joining_after_cut")
    if len(change.before.players) + len(names) > LARGEST_ROSTER:
        raise BadInput("no_roster_size", most=LARGEST_ROSTER)
    change.db.executemany("INSERT INTO players (name) VALUES (?)", [(name,) for name in names])


def _one(change: Change, typed: str) -> str:
    return identify([typed], (player.name for player in change.before.players))[0]


def _still_seated(change: Change, name: str) -> list[Event]:
    playing = change.before.open_round
    table = playing.table_of(name) if playing else None
    if table is None or table.entries:
        return []
    return [change.remark("still_seated", name=name, **table.place)]
