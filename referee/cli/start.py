"""`moose start`."""

from typing import Annotated

from typer import Option, Typer

from referee.cli import flags

Port = Annotated[
    int | None,
    Option("--port", min=0, max=65535, metavar="N", help="The page's port; by default 8736 if that is free."),
]


def register(app: Typer) -> None:
    app.command()(start)


def start(port: Port = None, no_browser: flags.NoBrowser = False) -> None:
    """Open the home page, from which all else can be done."""
    from referee.home.running import run_home

    run_home(port, not no_browser)
