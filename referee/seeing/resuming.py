"""Resuming a game whose record was left unfinished."""

from dataclasses import replace
from pathlib import Path

from referee.errors import BadInput
from referee.folder import SET, records_in
from referee.options import Options
from referee.record.events import Card, Close, Control, Event, Move, NoticeLine, Order, Record, VoidRound
from referee.record.names import is_unnamed
from referee.record.reading import read_record
from referee.record.writing import last_time_s
from referee.rules.game import rule
from referee.seats import Player

# Two viewings of a recording place one sighting much closer than this, and no hand acts twice within it.
SAME_MOMENT_S = 0.25


def controls_in(out: Path) -> list[Control]:
    """What people did on the page during that run, in the order of time."""
    events = (event for path in records_in(out) for event in read_record(path).events)
    return sorted((event for event in events if isinstance(event, Control)), key=lambda line: line.at_s)


def rematch_options(record: Record, options: Options) -> Options:
    """The players and the variant of that game, for a table that is laid out anew."""
    game = rule(record).game
    return replace(
        options,
        players=() if game.open_seats else seated_players(record, renamed=True),
        token_side=game.token_side,
        card_side=game.card_side,
        moose_rule=game.moose_rule,
        any_fingers=game.any_fingers,
        strict=game.strict,
        target=game.target,
        close_calls=game.close_calls,
    )


def seated_players(record: Record, renamed: bool = False) -> tuple[Player, ...]:
    """The players with their seats. Unless `renamed`, they have their original names."""
    outcome = rule(record)
    if any(player not in outcome.seats for player in outcome.players):
        raise BadInput("resume_no_seats")
    game, name_of = outcome.game, {p: p if renamed else outcome.recorded_as[p] for p in outcome.players}
    return tuple(
        Player(name_of[p], outcome.seats[p], game.head_start_s(p), p in game.children)
        for p in outcome.players
    )


def resumed_options(record: Record, folder: Path, options: Options, again: bool) -> Options:
    """With `again`, the recording is judged from its start with the original options, for the same result."""
    game = rule(record).game
    saved_set = folder / SET if (folder / SET).exists() else None
    if not (again or saved_set or options.set_path) and all(map(is_unnamed, game.tokens)):
        # Learnt anew, the tokens would be numbered by where they lie now, and so swap owners.
        raise BadInput("resume_no_set", path=folder / SET)
    return replace(
        rematch_options(record, options),
        players=() if again and game.open_seats else seated_players(record),
        set_path=options.set_path if again else saved_set or options.set_path,
        moose=None if game.moose_unclear else game.moose,
    )


def abandon_open_round(record: Record) -> tuple[Event, ...]:
    outcome = rule(record)
    if not outcome.racing:
        return ()
    at_s, number = last_time_s(record), len(outcome.rounds) + 1
    notice = NoticeLine(
        at_s, "interrupted", f"The referee stopped during round {number}, so that round is void."
    )
    return Close(at_s), notice, VoidRound(number)


def already_holds(record: Record, event: Event) -> bool:
    """Whether an earlier viewing of the same recording wrote this sighting."""
    at_s = getattr(event, "at_s", None)
    if at_s is None:
        return False
    last_card_s = max((e.at_s for e in record.events if isinstance(e, Card)), default=0.0)
    near = (e for e in record.events if abs((getattr(e, "at_s", None) or 0.0) - at_s) <= SAME_MOMENT_S)
    return at_s < last_card_s or any(_identity(earlier) == _identity(event) for earlier in near)


def _identity(event: Event) -> tuple[object, ...]:
    if isinstance(event, Move):
        return (event.token,)
    if isinstance(event, Order):
        return Order, event.token, frozenset((event.first, event.second))
    return type(event), *(getattr(event, key, None) for key in ("player", "hand", "token", "kind"))
