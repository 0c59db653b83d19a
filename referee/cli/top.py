"""`moose` without a command."""

from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.callback(invoke_without_command=True)(_top)


def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """An impartial camera referee for Press the Moose! Begin with: moose start, or moose demo"""
    if version:
        from importlib.metadata import PackageNotFoundError
        from importlib.metadata import version as installed

        try:
            print("moose", installed("moose-referee"))
        except PackageNotFoundError:
            print("moose (not installed; run from its source)")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
        raise typer.Exit
