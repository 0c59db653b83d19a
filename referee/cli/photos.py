"""`moose check` and `moose match`."""

from pathlib import Path
from typing import Annotated

import typer

from referee.cli import flags
from referee.errors import BadInput, CannotSave
from referee.folder import PICTURE_SUFFIXES, check_writable
from referee.options import options_from
from referee.record.names import printable

OTHER_PICTURE_SUFFIXES = (".avif", ".bmp", ".gif", ".heic", ".pdf", ".svg", ".tif", ".tiff", ".webp")
LONGEST_STEM = 50  # two of them, in Cyrillic, still make a name that a disk takes

Picture = Annotated[
    Path | None, typer.Option("--out", metavar="DIR|FILE.jpg", help="Where the annotated picture goes.")
]
Photo = Annotated[Path, typer.Argument(help="The laid-out table, from where the camera will be.")]


def register(app: typer.Typer) -> None:
    app.command()(check)
    app.command()(match)


def check(
    photo: Photo,
    tokens: flags.Tokens = None,
    set_path: flags.Set = None,
    moose: flags.Moose = None,
    out: Picture = None,
    as_json: flags.Json = False,
) -> None:
    """Say whether a photo of the table is good enough to judge from, and what to change."""
    from referee.seeing.checking import check_photo

    options = options_from(tokens=tokens, set_path=set_path, moose=moose)
    path = picture_path(out, "check", photo)
    checked = check_photo(photo, options)
    written = write_picture(path, checked.picture(path.suffix), asked_for=out is not None)
    report(checked.as_json(), checked.lines(), written, as_json)


def match(
    first: Annotated[Path, typer.Argument(help="A photo of a card.")],
    second: Annotated[Path, typer.Argument(help="A photo of another card, or of the table.")],
    out: Picture = None,
    as_json: flags.Json = False,
) -> None:
    """Find the pictures that two photos share."""
    from referee.seeing.checking import match_photos

    path = picture_path(out, "match", first, second)
    matched = match_photos(first, second)
    wanted = out is not None or not as_json
    written = write_picture(path, matched.picture(path.suffix), asked_for=out is not None) if wanted else None
    report(matched.as_json(), matched.lines(), written, as_json)


def picture_path(out: Path | None, command: str, *sources: Path) -> Path:
    """The file that `--out` means, which is never one of the command's own inputs."""
    name = "-".join([*(source.stem[:LONGEST_STEM] for source in sources), command]) + ".jpg"
    if out is None:
        return Path(f"moose-{command}", name)
    if out.suffix.lower() in OTHER_PICTURE_SUFFIXES:
        raise BadInput("out_no_picture", out=out)
    path = out if out.suffix.lower() in PICTURE_SUFFIXES else out / name
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise BadInput("out_overwrites_photo", path=path)
    check_writable(path.parent)
    return path


def write_picture(path: Path, data: bytes, asked_for: bool) -> Path | None:
    """Unless the picture was asked for, failing to write it is only a warning."""
    from referee.cli.terminal import tell
    from referee.record.files import write_whole

    try:
        write_whole(path, [data])
    except CannotSave as error:
        if asked_for:
            raise
        tell(f"Warning: {error}")
        return None
    return path


def report(fields: dict[str, object], lines: list[str], picture: Path | None, as_json: bool) -> None:
    if as_json:
        flags.print_json(fields | {"picture": picture and str(picture)})
        return
    for line in [*lines, *([f"Picture: {picture}"] if picture else [])]:
        print(printable(line))
