"""Taking back any action of the history, together with the later ones that rest on it."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from referee.errors import BadInput
from referee.tournament import journal, players
from referee.tournament.journal import Action
from referee.tournament.store import Change, Event, events_between

Thing = tuple[object, ...]


@dataclass(frozen=True)
class Step:
    """An action as the history shows it. Lines from before the file kept actions stand alone."""

    id: int
    events: Sequence[Event]
    may_undo: bool
    undone: bool


@dataclass
class _Dependencies:
    """What an action changes, what it relies on, and what it contributes to along with others."""

    changes: set[Thing] = field(default_factory=set)
    needs: set[Thing] = field(default_factory=set)
    helps: set[Thing] = field(default_factory=set)

    def meets(self, other: "_Dependencies") -> bool:
        return bool(
            self.changes & (other.changes | other.needs)
            or self.needs & (other.changes | other.helps)
            or self.helps & other.needs
        )


def steps(db: sqlite3.Connection, latest: int | None = None, of_results: bool = False) -> list[Step]:
    """The whole history or its `latest` actions, oldest first; `of_results`, only those that changed one."""
    query = """
        SELECT id, last_event, rows != '{}', undoes FROM actions
        WHERE NOT ? OR json_extract(rows, '$.entries') LIKE '%counts%' ORDER BY id DESC LIMIT ?
    """
    known = db.execute(query, (of_results, -1 if latest is None else latest)).fetchall()
    found, undone = [], set()
    for id_, last_event, changed_rows, undoes in known:
        events = events_between(db, id_, last_event)
        may_undo = events[0].kind != "created" and (changed_rows or events[0].kind in ("renamed", "undone"))
        found.append(Step(id_, events, bool(may_undo) and id_ not in undone, id_ in undone))
        if id_ not in undone:
            undone.update(json.loads(undoes))
    older = events_between(db, 0, found[-1].id - 1 if found else None) if latest is None else []
    return [*(Step(event.id, [event], False, False) for event in older), *reversed(found)]


def undo(change: Change, number: int | None = None) -> list[Event]:
    """`number` is the action's, from the history. By default it is the latest that is itself no undo."""
    history = {step.id: step for step in steps(change.db)}
    if number is None:
        doings = (step for step in history.values() if step.may_undo and step.events[0].kind != "undone")
        number = max((step.id for step in doings), default=0)
    if number not in history or not history[number].may_undo:
        raise BadInput("no_undoing", number=number)
    taken_back, former_names = _with_dependants(journal.actions(change.db, since=number)), dict[str, str]()
    for action in reversed(taken_back):
        if not journal.revert(change.db, action.rows):
            raise BadInput("no_undoing_now", number=number)
        former_names |= action.renamed
    change.journal.undoes += [action.id for action in taken_back]
    events = [change.log("undone", number=action.id, **_cited(history[action.id])) for action in taken_back]
    # Last, because the rows above have the present names.
    for present, former in former_names.items():
        events += players.set_name(change, present, former)
    return events


def _cited(step: Step) -> dict[str, str]:
    first = step.events[0]
    return {"of": first.kind, "facts": json.dumps(first.details, ensure_ascii=False)}


def _with_dependants(actions: Sequence[Action]) -> list[Action]:
    """The first action, and each later one that depends on it, directly or not."""
    first, cancelled = actions[0], set()
    # An undo and all that it took back add up to nothing, so they can be passed over together.
    for action in reversed(actions):
        if action.id not in cancelled and action.undoes and min(action.undoes) > first.id:
            cancelled |= {action.id, *action.undoes}
    found, reaches = [first], [_reach(first)]
    for action in actions[1:]:
        if action.id not in cancelled and any(map((reach := _reach(action)).meets, reaches)):
            found.append(action)
            reaches.append(reach)
    return found


def _reach(action: Action) -> _Dependencies:
    reach = _Dependencies(changes={("name", name) for name in action.renamed})
    for table, (went, came) in action.rows.items():
        for row in went | came:
            _add_row(reach, table, row)
    went, came = action.rows.get("players", (set(), set()))
    reach.changes |= {("enrolled", name) for name in {row[0] for row in went} ^ {row[0] for row in came}}
    before, after = (
        Counter(number for _, number, _, status in rows if status == "counts")
        for rows in action.rows.get("entries", (set(), set()))
    )
    reach.helps |= {("all in", number) for number in before | after if before[number] != after[number]}
    return reach


def _add_row(reach: _Dependencies, table: str, row: journal.Row) -> None:
    match table, row:
        case "rounds", (number, stage, _):
            reach.changes.add(("round", number))
            reach.needs |= {("round", number - 1), ("all in", number - 1), ("tournament", "finished")}
            reach.needs |= set() if stage == "swiss" else {("tournament", "table_size")}
        case "seats", (name, number, table_number, _):
            reach.changes |= {("table", number, table_number), ("seat", number, name)}
            reach.needs |= {("round", number), ("enrolled", name)}
        case "entries", (_, number, table_number, _):
            reach.changes.add(("table", number, table_number))
            reach.needs.add(("round", number))
        case "absences", (name, number):
            reach.changes.add(("absence", number, name))
            reach.needs.add(("enrolled", name))
        case "handicaps", (name, *_):
            reach.changes.add(("handicap", name))
            reach.needs.add(("enrolled", name))
        case (("clocks" | "time_calls"), (number, *rest)):
            reach.changes.add((table, number, *(rest if table == "time_calls" else ())))
            reach.needs.add(("round", number))
        case _:
            reach.changes.add((table, row[0]))
