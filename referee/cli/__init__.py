"""The `moose` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import ctypes
import io
import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from referee.errors import BadInput

# Each has `register(app)`. `--help` lists the commands in this order.
COMMAND_MODULES = (
    "judge",
    "live",
    "replay",
    "track",
    "photos",
    "sets",
    "printing",
    "tournament",
)
M_ARENA_MAX = -8  # from glibc's malloc.h
BAD_INPUT = 2
INTERRUPTED = 130


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="moose",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich's help shows each switch as if it took a value
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_top)
    for name in COMMAND_MODULES:
        import_module(f"{__name__}.{name}").register(app)
    return app


def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """An impartial camera referee for Press the Moose! Start with: moose demo"""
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


def main(arguments: list[str] | None = None) -> NoReturn:
    _suit_libraries_to_video()
    _tolerate_narrow_encodings()
    _keep_own_stderr()
    try:
        status = build_app()(arguments, prog_name="moose", standalone_mode=False)
        sys.stdout.flush()
    except BadInput as error:
        _fail(str(error))
    except typer.TyperException as error:
        _fail(_usage_problem(error))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        if error.filename is None:
            raise
        _fail(f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions.")
    sys.exit(status if isinstance(status, int) else 0)


def _suit_libraries_to_video() -> None:
    # Decoding has threads of its own, and on small pictures more would only get in its way.
    for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    # With a heap for each thread, freed frames stay in one while another grows.
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(M_ARENA_MAX, 1)


def _usage_problem(error: typer.TyperException) -> str:
    context = getattr(error, "ctx", None)
    command = context.command_path if context else "moose"
    return f"{' '.join(error.format_message().split())}\nSee: {command} --help"


def _fail(message: str) -> NoReturn:
    # File names may hold control characters, which a terminal would obey.
    print("moose:", "".join(c if c.isprintable() or c == "\n" else "?" for c in message), file=sys.stderr)
    sys.exit(BAD_INPUT)


def _tolerate_narrow_encodings() -> None:
    """Windows pipes default to a code page that may have no Cyrillic."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _keep_own_stderr() -> None:
    """Descriptor 2 is muted while MediaPipe loads in the background, which would swallow our messages."""
    if sys.stderr is not None and sys.stderr is sys.__stderr__:
        sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="replace")
