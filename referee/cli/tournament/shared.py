"""The arguments that the tournament's commands share, and making a change from the command line."""

import getpass
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from referee.tournament.store import Change, Event

# Far above any tournament, and within what SQLite can store.
LAST_ROUND = 10_000

File = Annotated[Path, typer.Argument(help="The tournament's file.", show_default=False)]
Name = Annotated[str, typer.Argument(help="A player's name, in any letter case.", show_default=False)]
By = Annotated[
    str | None,
    typer.Option(
        envvar="MOOSE_ORGANISER", metavar="NAME", help="Your name, for the history. By default your login."
    ),
]
RoundNumber = Annotated[
    int | None,
    typer.Option("--round", min=1, max=LAST_ROUND, metavar="N", help="Which round; by default the latest."),
]
TableNumber = Annotated[int, typer.Option("--table", min=1, metavar="N", help="The table's number.")]


def who(by: str | None) -> str:
    from referee.tournament.names import checked_name

    try:
        return checked_name(by or getpass.getuser())
    except (KeyError, OSError):  # a user with no name, as in some containers
        return "organiser"


def make(file: Path, by: str | None, step: "Callable[[Change], list[Event]]", aside: bool = False) -> None:
    """Make one change, and say what it did once it is on disk."""
    from referee.tournament.store import Store
    from referee.tournament.terminal import say

    with Store(file).change(who(by)) as change:
        events = step(change)
    say(events, aside)
