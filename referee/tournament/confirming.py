"""Making a change only once a person has seen what it would replace.

The change is made in its transaction, and compared with the tournament as it was. If it needs a yes, it is
rolled back. The yes names what was shown, so it does not hold if anything else would be replaced by then.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from referee.languages import Place
from referee.tournament.loading import load
from referee.tournament.seating import wrongly_seated
from referee.tournament.state import Entry, GameResult, Tournament, TournamentTable
from referee.tournament.store import Change, Event, Store
from referee.tournament.wording import WORDS, tell

ANYTHING = "anything"  # a yes given beforehand
# Events that need a yes even where no result is replaced.
WEIGHTY = (
    *("undone", "unseated", "removed", "looks_alike", "unlikely"),
    *("no_shows", "passed_over", "drawn_by_lot", "wrong_seats"),
)
RULINGS = ("ruled", "ruled_nobody", "left_standing")


@dataclass(frozen=True)
class Replacement:
    round: int
    table: int
    old: GameResult
    new: GameResult | None
    was_waiting: bool  # the table had sent it, and it did not count yet


class Unconfirmed(Exception):
    """The change needs confirming and was not made. Repeat it with `confirmed=token`."""

    def __init__(self, replaced: Sequence[Replacement], weighty: Sequence[Event]) -> None:
        self.replaced, self._weighty = replaced, weighty
        self.token = sha256("\n".join(self.lines("en")).encode()).hexdigest()

    def warnings(self, place: Place) -> list[str]:
        return [tell(event, place, "ask") for event in self._weighty]

    def lines(self, place: Place) -> list[str]:
        nothing = WORDS.say(place, "nothing")
        results = (
            WORDS.say(place, "ask_replace", round=r.round, table=r.table, old=r.old, new=r.new or nothing)
            for r in self.replaced
        )
        return [*results, *self.warnings(place)]


def make_change(
    store: Store,
    who: str,
    step: Callable[[Change], list[Event]],
    confirmed: str = "",
    request: str | None = None,
) -> list[Event]:
    """Makes the change. A `request` id that was carried out before only gets its earlier answer."""
    with store.change(who, request) as change:
        if earlier := change.earlier_answer():
            return earlier
        events, after = step(change), load(change.db)
        events += _newly_wrong_seats(change, after)
        replaced = list(_replaced(change.before, after, any(event.kind in RULINGS for event in events)))
        weighty = [event for event in events if event.kind in WEIGHTY]
        question = Unconfirmed(replaced, weighty)
        if (replaced or weighty) and confirmed not in (ANYTHING, question.token):
            raise question
    return events


def _replaced(before: Tournament, after: Tournament, is_ruling: bool) -> Iterator[Replacement]:
    """Every result or report that is gone, unless the table still has the same scores in its place."""
    now = {(table.round, table.number): table for table in after.tables()}
    for table in before.tables():
        later = now.get((table.round, table.number), TournamentTable(table.round, table.number, ()))
        for old in table.entries:
            was_waiting = old is not table.entry
            heirs = [new for new in later.entries if was_waiting or new is later.entry]
            # A held game is no result yet, and settling it is what the desk was asked to do.
            if any(_keeps(new, old) for new in heirs) or (old.outcome.held and is_ruling):
                continue
            new = next((new for new in heirs if new not in table.entries), later.entry)
            yield Replacement(
                table.round, table.number, old.outcome, new.outcome if new else None, was_waiting
            )


def _keeps(new: Entry, old: Entry) -> bool:
    return new.id == old.id or (
        new.outcome.scores == old.outcome.scores and new.outcome.held <= old.outcome.held
    )


def _newly_wrong_seats(change: Change, after: Tournament) -> list[Event]:
    known = {(each.round, len(each.seated)) for each in wrongly_seated(change.before)}
    new = (each for each in wrongly_seated(after) if (each.round, len(each.seated)) not in known)
    return [change.remark("wrong_seats", **each.facts) for each in new]
