"""Changes to the field: joining late, missing a round, dropping out, and mending a name."""

from collections.abc import Sequence

from referee.tournament.names import LARGEST_ROSTER, checked_name, identify, name_key
from referee.tournament.rounds import leave_table, take_a_seat
from referee.tournament.store import Change, Event
from referee.tournament.wording import Refusal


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
        change.db.execute("UPDATE players SET dropped = 0 WHERE name = ?", (known.name,))
        change.db.execute("DELETE FROM absences WHERE player = ? AND round >= ?", (known.name, coming))
        events = [change.log("returned", name=known.name)]
    elif now:
        events = []
    else:
        raise Refusal("second_player", name=known.name)
    return events + (take_a_seat(change, known.name if known else name) if now else [])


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


def skip(change: Change, typed: str, round_number: int | None = None) -> list[Event]:
    """Miss one round: by default the next to be seated, but the open one may be named too."""
    name, seated = _one(change, typed), len(change.before.rounds)
    number = seated + 1 if round_number is None else round_number
    if number < max(seated, 1):
        raise Refusal("past_round", round=number)
    change.db.execute("INSERT OR IGNORE INTO absences VALUES (?, ?)", (name, number))
    event = change.log("skipped", name=name, round=number)
    return [event, *(leave_table(change, name) if number == seated else _still_seated(change, name))]


def rename(change: Change, typed: str, new_text: str) -> list[Event]:
    old, new = _one(change, typed), checked_name(new_text)
    if any(name_key(player.name) == name_key(new) and player.name != old for player in change.before.players):
        raise Refusal("second_player", name=new)
    # Records name their players, and are never rewritten.
    if any(old in table.players and (table.entry or table.set_aside) for table in change.before.tables()):
        raise Refusal("renaming", name=old)
    change.db.execute("UPDATE players SET name = ? WHERE name = ?", (new, old))
    return [change.log("renamed", name=old, new=new)]


def _add(change: Change, names: Sequence[str]) -> None:
    if change.before.is_cut:
        raise Refusal("joining_after_cut")
    if len(change.before.players) + len(names) > LARGEST_ROSTER:
        raise Refusal("roster_size", most=LARGEST_ROSTER)
    change.db.executemany("INSERT INTO players (name) VALUES (?)", [(name,) for name in names])


def _one(change: Change, typed: str) -> str:
    return identify([typed], (player.name for player in change.before.players))[0]


def _still_seated(change: Change, name: str) -> list[Event]:
    playing = change.before.open_round
    table = playing.table_of(name) if playing else None
    if table is None or table.entry:
        return []
    return [change.remark("still_seated", name=name, round=table.round, table=table.number)]
