"""`moose tournament`: its commands, grouped as an organiser's day goes."""

import typer

from referee.cli.tournament import field, play, publish

PANELS = {
    "The day": (field.new, play.seat, play.report, publish.standings, play.cut, play.finish),
    "Pages": (publish.serve, publish.export, publish.send),
    "Players": (field.players, field.join, field.skip, field.drop, field.rename),
    "Corrections": (
        play.rule,
        play.accept,
        play.withdraw,
        play.swap,
        play.unseat,
        field.settings,
        publish.history,
    ),
}


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Run a tournament, from roster to podium.")
    group.callback(invoke_without_command=True)(_help_if_bare)
    for panel, commands in PANELS.items():
        for command in commands:
            group.command(rich_help_panel=panel)(command)
    app.add_typer(group, name="tournament")


def _help_if_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
