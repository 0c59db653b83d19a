"""The arguments that the tournament's commands share, and making a change from the command line."""

import getpass
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import BadInput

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
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first, not even before scores are replaced.")]
TableNumber = Annotated[int, typer.Option("--table", min=1, metavar="N", help="The table's number.")]


def who(by: str | None) -> str:
    from referee.tournament.names import checked_name

    try:
        return checked_name(by or getpass.getuser())
    except (KeyError, OSError):  # a user with no name, as in some containers
        return "organiser"


def make(
    file: Path, by: str | None, step: "Callable[[Change], list[Event]]", yes: bool = True, aside: bool = False
) -> None:
    """Make one change, and say what it did once it is on disk. A script is never asked first."""
    from referee.tournament.confirming import ANYTHING, Unconfirmed, make_change
    from referee.tournament.store import Store
    from referee.tournament.terminal import agrees, say

    confirmed = ANYTHING if yes or not (sys.stdin and sys.stdin.isatty()) else ""
    while True:
        try:
            return say(make_change(Store(file), who(by), step, confirmed), aside)
        except Unconfirmed as question:
            if not agrees(question):
                raise BadInput("nothing_changed") from None
            confirmed = question.token
