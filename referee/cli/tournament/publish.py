"""Showing a tournament: standings, history, the served pages and the static site."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.cli.flags import Json, NoBrowser, Port, print_json
from referee.cli.tournament.field import start
from referee.cli.tournament.shared import File
from referee.console import tell
from referee.errors import BadInput

TOURNAMENT_PORT = 8770  # not the table page's, so that one laptop can serve both


def standings(
    file: File,
    as_json: Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="CSV for an Excel that writes decimals with a comma.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each player stands where.")] = False,
) -> None:
    """Show the standings."""
    from referee.tournament import sheets
    from referee.tournament.standings import standings as derive
    from referee.tournament.store import Store
    from referee.tournament.terminal import show_standings

    if as_json and (as_csv or semicolons):
        raise BadInput("json_or_csv")
    tournament = Store(file).read()
    rows = derive(tournament)
    if as_json:
        print_json(sheets.standings_json(tournament, rows))
    elif as_csv or semicolons:
        sys.stdout.buffer.write(sheets.standings_csv(rows, semicolons))
    else:
        show_standings(tournament, rows, explain)


def history(file: File, as_json: Json = False) -> None:
    """Show who entered or changed what."""
    from referee.tournament.sheets import history_json
    from referee.tournament.store import Store
    from referee.tournament.terminal import show_history
    from referee.tournament.undoing import steps

    with Store(file).reading() as db:
        events = steps(db)
    if as_json:
        print_json(history_json(events))
    else:
        show_history(events)


def serve(
    file: File,
    port: Port = TOURNAMENT_PORT,
    lan: Annotated[bool, typer.Option("--lan", help="Let the hall look, and the tables send games.")] = False,
    no_browser: NoBrowser = False,
    new: Annotated[
        bool, typer.Option("--new", help="Start FILE empty; load the roster in the page.")
    ] = False,
) -> None:
    """Serve the organiser's desk, the hall's pages and the replays."""
    from referee.tournament.server import TournamentServer
    from referee.tournament.store import Store
    from referee.web.server import stop_signal, wait_for

    site = TournamentServer(start(file, []) if new and not file.exists() else Store(file), port, lan)
    with stop_signal() as stop, site.serving():
        site.server.announce("The tournament", open_browser=not no_browser)
        tell(f'At each table: moose live --tournament "{site.tables_link}" --table N')
        wait_for(stop)


def export(
    file: File,
    folder: Annotated[Path | None, typer.Argument(help="Where the site goes; by default FILE-site.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Another way to name that folder.")] = None,
) -> None:
    """Write the tournament as a static site, replays included."""
    from referee.tournament.export import export as write_site
    from referee.tournament.store import Store

    print(write_site(Store(file), folder or out or file.parent / f"{file.stem}-site"))


def send(
    link: Annotated[str, typer.Argument(help="The tables' link, from `serve`.", show_default=False)],
    table: Annotated[
        int, typer.Option(min=0, metavar="N", help="The table's number; 0 if the desk chose it.")
    ],
    game: Annotated[Path | None, typer.Argument(help="A game's folder or record to send.")] = None,
) -> None:
    """Send a table's game. Any that an outage left in the outbox go too."""
    from referee.tournament.client import TableLink

    line = TableLink(link, table, print)
    if game:
        line.send(game)
    line.flush()
    if line.status == "idle":
        print("Nothing waits in this folder's outbox.")
    if line.status == "refused":
        raise BadInput("game_not_entered")
