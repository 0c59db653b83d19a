"""`moose print`."""

from pathlib import Path
from typing import Annotated

import typer

from referee.cli.replay import language_named
from referee.errors import BadInput, quoted

PAPER_NAMES = ("a4", "letter")


def register(app: typer.Typer) -> None:
    app.command("print")(print_set)


def print_set(
    paper: Annotated[
        str | None, typer.Option("--paper", metavar="a4|letter", help="By default there is a file for each.")
    ] = None,
    out: Annotated[Path, typer.Option("--out", metavar="DIR|FILE.pdf", help="Where to write.")] = Path(),
    lang: Annotated[str, typer.Option("--lang", metavar="en|uk", help="The language of its text.")] = "en",
) -> None:
    """Write a print-and-play set of tokens and cards as a PDF."""
    from referee.bundled import sample_module
    from referee.record.files import write_whole
    from referee.record.names import printable

    language = language_named(lang)
    for size, path in _files(paper, out).items():
        write_whole(path, [sample_module("printing").print_and_play(size, language)])
        print(printable(f"Wrote {path}"))
    print("Print on both sides at 100%, flipping on the long edge, then cut straight from mark to mark.")


def _files(paper: str | None, out: Path) -> dict[str, Path]:
    papers = PAPER_NAMES if paper is None else (paper.strip().lower(),)
    if papers[0] not in PAPER_NAMES:
        raise BadInput("flag_paper", paper=quoted(paper))
    if out.suffix.lower() == ".pdf":
        return {papers[0]: out}
    return {size: out / f"press-the-moose-{size}.pdf" for size in papers}
