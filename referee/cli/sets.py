"""`moose set`: learn a set of tokens from a photo, look at it, and name its tokens."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import flags
from referee.cli.photos import Photo, Picture, picture_path, report, write_picture
from referee.errors import BadInput, CannotSave
from referee.folder import SET, check_writable
from referee.options import options_from

if TYPE_CHECKING:
    from referee.seeing.sets import SavedSet

File = Annotated[Path, typer.Argument(help=f"A saved set, or a game's folder with its {SET}.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Save a set of tokens and name them, for use with --set.")
    group.callback(invoke_without_command=True)(_help_if_bare)
    for command in (learn, show, name):
        group.command()(command)
    app.add_typer(group, name="set")


def _help_if_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def learn(
    photo: Photo,
    out: Annotated[Path, typer.Option("--out", metavar="FILE|DIR", help="Where the set goes.")] = Path(SET),
    tokens: flags.Tokens = None,
    set_path: Annotated[
        Path | None, typer.Option("--set", metavar="FILE", help="An earlier set, whose names are kept.")
    ] = None,
    moose: flags.Moose = None,
    as_json: flags.Json = False,
) -> None:
    """Learn a set from a photo of its tokens."""
    from referee.cli.terminal import tell
    from referee.seeing.sets import learn_set

    options = options_from(tokens=tokens, set_path=set_path, moose=moose)
    path = out / SET if out.is_dir() else out
    if os.path.lexists(path):
        raise BadInput("set_exists", path=path)
    check_writable(path.parent)
    learnt, warnings = learn_set(photo, path, options)
    for warning in warnings:
        tell(f"Warning: {warning}")
    _show(learnt, None, as_json)


def show(file: File, out: Picture = None, as_json: flags.Json = False) -> None:
    """List a set's tokens, and draw them on a contact sheet."""
    from referee.seeing.sets import SavedSet

    _show(SavedSet.load(file), out, as_json)


def name(
    file: File,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="TOKEN=NAME...", help="Such as t17=pear t03=key.")
    ] = None,
    moose: Annotated[
        str | None, typer.Option("--moose", metavar="TOKEN", help="Make this token the Moose.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Give tokens the names that rulings will use."""
    from referee.named_sets import remember
    from referee.record.names import is_unnamed
    from referee.seeing.sets import SavedSet

    if not names and moose is None:
        raise BadInput("set_no_names")
    named = SavedSet.load(file).named(names or [], moose)
    named.save()
    with suppress(CannotSave):  # the file itself is saved, and works with --set
        remember(file, {token: token for token in named.tokens.ids if not is_unnamed(token)})
    _show(named, None, as_json)


def _show(saved: "SavedSet", out: Path | None, as_json: bool) -> None:
    path = picture_path(out, "set", saved.path)
    written = write_picture(path, saved.picture(path.suffix), asked_for=out is not None)
    report(saved.as_json(), saved.lines(), written, as_json)
