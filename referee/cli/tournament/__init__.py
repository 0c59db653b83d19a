"""`moose tournament`: its commands, grouped as an organiser's day goes."""

import typer

from referee.cli.tournament import field, play, publish

# In the order of `--help`: the day, the pages, the players, corrections.
COMMANDS = (
    *(field.new, play.seat, play.report, publish.standings, play.cut, play.finish),
    *(publish.serve, publish.export, publish.send),
    *(field.players, field.join, field.skip, field.drop, field.rename, field.remove),
    *(
        play.rule,
        play.accept,
        play.withdraw,
        play.swap,
        play.unseat,
        field.settings,
        publish.history,
        play.undo,
    ),
)
HELP = """Run a tournament, from roster to podium.

Start it with `new`. For each round, `seat` the players and `report` each game. End with `cut` or `finish`.
`serve` does all of that in a browser.
"""


def register(app: typer.Typer) -> None:
    group = typer.Typer(help=HELP)
    group.callback(invoke_without_command=True)(_help_if_bare)
    for command in COMMANDS:
        group.command()(command)
    app.add_typer(group, name="tournament")


def _help_if_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
