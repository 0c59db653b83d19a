"""Starting a tournament, and who plays in it."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli.tournament.shared import LAST_ROUND, By, File, Name, Yes, make, who
from referee.errors import BadInput
from referee.house_rules import MOST_TO_WIN
from referee.tournament.state import TABLE_SIZES, USUAL_TABLE_SIZE, Variant

if TYPE_CHECKING:
    from referee.tournament.store import Change, Event, Store

SEEDS = 1_000_000  # short enough to write down

_TABLE_SIZE = typer.Option(
    min=TABLE_SIZES[0], max=TABLE_SIZES[-1], metavar="N", help="Players at a full table."
)
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="The name on the pages.")]
Columns = Annotated[
    str,
    typer.Option(metavar="B,D", help="The roster's columns of names. B+C joins first name and surname."),
]
Now = Annotated[bool, typer.Option("--now", help="In the open round too, not only from the next.")]


def new(
    file: File,
    roster: Annotated[
        Path, typer.Option(metavar="FILE", help="A workbook or CSV file with a name column, or just names.")
    ],
    columns: Columns = "",
    table_size: Annotated[int, _TABLE_SIZE] = USUAL_TABLE_SIZE,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same seating.")
    ] = None,
    title: Title = None,
    by: By = None,
) -> None:
    """Start a tournament from a roster."""
    from referee.tournament.roster import names_in, read_roster
    from referee.tournament.terminal import say, show_roster

    names = names_in(lines := read_roster(roster, columns))
    if len(names) < TABLE_SIZES[0]:
        raise BadInput("roster_of_one", roster=roster)
    store = start(file, names, table_size, seed, title, by)
    show_roster(lines)
    say(store.history())
    print(f"Next: moose tournament seat {file}")


def start(
    file: Path,
    names: list[str],
    table_size: int = USUAL_TABLE_SIZE,
    seed: int | None = None,
    title: str | None = None,
    by: str | None = None,
) -> "Store":
    from referee.record.events import LONGEST_NAME
    from referee.record.names import printable
    from referee.tournament.names import checked_name
    from referee.tournament.store import Store

    title = checked_name(title or printable(file.stem)[:LONGEST_NAME].strip() or "Tournament")
    seed = secrets.randbelow(SEEDS) if seed is None else seed
    return Store.create(file, names, title=title, table_size=table_size, seed=seed, who=who(by))


def settings(
    file: File,
    title: Title = None,
    table_size: Annotated[int | None, _TABLE_SIZE] = None,
    tokens: Annotated[
        str | None, typer.Option(metavar="colour|dark", help="The tokens' side, at all tables.")
    ] = None,
    cards: Annotated[
        str | None, typer.Option(metavar="colour|dark", help="The cards' side, at all tables.")
    ] = None,
    moose_rule: Annotated[
        bool | None, typer.Option("--moose-rule/--no-moose-rule", help="At all tables.")
    ] = None,
    any_fingers: Annotated[
        bool | None, typer.Option("--any-fingers/--three-fingers", help="At all tables.")
    ] = None,
    strict: Annotated[bool | None, typer.Option("--strict/--no-strict", help="At all tables.")] = None,
    target: Annotated[
        int | None, typer.Option(min=1, max=MOST_TO_WIN, metavar="N", help="The tokens that end a game.")
    ] = None,
    close_calls: Annotated[
        str | None, typer.Option(metavar="ask|likeliest|nobody", help="Who wins a close call.")
    ] = None,
    by: By = None,
) -> None:
    """Change the title, the table size of the rounds to come, the variant or the house rules."""
    from referee.options import close_calls_from, side_from
    from referee.tournament.rounds import configure, set_variant

    given: dict[str, Any] = {
        "token_side": None if tokens is None else side_from(tokens, "--tokens"),
        "card_side": None if cards is None else side_from(cards, "--cards"),
        "moose_rule": moose_rule,
        "any_fingers": any_fingers,
        "strict": strict,
        "target": target,
        "close_calls": None if close_calls is None else close_calls_from(close_calls),
    }
    chosen = {key: value for key, value in given.items() if value is not None}

    def step(change: "Change") -> "list[Event]":
        events = set_variant(change, replace(change.before.variant or Variant(), **chosen)) if chosen else []
        return (
            events
            if chosen and (title, table_size) == (None, None)
            else events + configure(change, title, table_size)
        )

    make(file, by, step)


def players(file: File) -> None:
    """List the players, with those who dropped out or miss a round."""
    from referee.tournament.store import Store
    from referee.tournament.terminal import show_players

    show_players(Store(file).read())


def join(
    file: File,
    name: Annotated[str | None, typer.Argument(help="The latecomer's name.", show_default=False)] = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="Add everyone new on a roster.")] = None,
    columns: Columns = "",
    now: Now = False,
    by: By = None,
) -> None:
    """Add a latecomer, or bring back a player who left."""
    from referee.tournament import players as field
    from referee.tournament.roster import names_in, read_roster
    from referee.tournament.terminal import show_roster

    if name is not None and roster is None:
        make(file, by, lambda change: field.join(change, name, now))
    elif roster is not None and name is None and not now:
        names = names_in(lines := read_roster(roster, columns))
        show_roster(lines)
        make(file, by, lambda change: field.enrol(change, names))
    else:
        raise BadInput("name_or_roster")


def skip(
    file: File,
    name: Name,
    round_number: Annotated[
        int | None,
        typer.Option("--round", min=1, max=LAST_ROUND, metavar="N", help="Which round; by default the next."),
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Miss the open round, leaving its table.")] = False,
    yes: Yes = False,
    by: By = None,
) -> None:
    """Let a player miss one round."""
    from referee.tournament import players as field

    make(file, by, lambda change: field.skip(change, name, round_number, now), yes)


def drop(file: File, name: Name, now: Now = False, yes: Yes = False, by: By = None) -> None:
    """Take a player out of all later rounds. Their results stay."""
    from referee.tournament import players as field

    make(file, by, lambda change: field.drop(change, name, now), yes)


def rename(
    file: File,
    name: Name,
    new_name: Annotated[str, typer.Argument(help="The right spelling.")],
    by: By = None,
) -> None:
    """Mend a name, in the results too."""
    from referee.tournament import players as field

    make(file, by, lambda change: field.rename(change, name, new_name))


def remove(file: File, name: Name, yes: Yes = False, by: By = None) -> None:
    """Take a name that is no player off the roster, its tables and its results."""
    from referee.tournament import players as field

    make(file, by, lambda change: field.remove(change, name), yes=yes)
