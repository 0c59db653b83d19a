"""`moose players`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from referee.cli import flags
from referee.errors import BadInput

Folder = Annotated[
    Path | None, Argument(metavar="[FOLDER]", help="Where the games are; by default the home page's.")
]
DAY = ["%Y-%m-%d"]
First = Annotated[
    datetime | None, Option("--from", help="The period's first day.", formats=DAY, metavar="YYYY-MM-DD")
]
Last = Annotated[
    datetime | None, Option("--to", help="The period's last day.", formats=DAY, metavar="YYYY-MM-DD")
]
Csv = Annotated[bool, Option("--csv", help="Print CSV for a spreadsheet.")]
Semicolons = Annotated[
    bool, Option("--semicolons", help="CSV for an Excel that writes decimals with a comma.")
]


def register(app: Typer) -> None:
    app.command()(players)


def players(
    folder: Folder = None,
    first: First = None,
    last: Last = None,
    as_json: flags.Json = False,
    as_csv: Csv = False,
    semicolons: Semicolons = False,
) -> None:
    """Each player's record over the saved games."""
    from referee.season import sheets, terminal
    from referee.season.careers import careers
    from referee.season.people import Season, games_folder

    if as_json and (as_csv or semicolons):
        raise BadInput("json_or_csv")
    if folder and not folder.is_dir():
        raise BadInput("no_games_folder", path=folder)
    if first and last and first > last:
        raise BadInput("period_reversed")
    season = Season.of(folder or games_folder())
    table = careers(season.games, first.date() if first else None, last.date() if last else None)
    if as_json:
        flags.print_json(sheets.players_json(table))
    elif as_csv or semicolons:
        sys.stdout.buffer.write(sheets.players_csv(table, semicolons))
    else:
        terminal.show_players(table)
