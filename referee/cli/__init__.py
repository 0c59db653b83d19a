"""The `moose` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn, TextIO

from referee.errors import NO_ROOM, BadInput, explained
from referee.heap import suit_heap_to_video

if TYPE_CHECKING:  # loaded only inside `main`, where Ctrl-C is caught
    import typer

# Each has `register(app)`. `--help` lists the commands in this order.
COMMAND_MODULES = (
    "start",
    "judge",
    "live",
    "replay",
    "players",
    "track",
    "photos",
    "sets",
    "printing",
    "tournament",
)
BAD_INPUT = 2
INTERRUPTED = 130


def build_app() -> "typer.Typer":
    import typer

    app = typer.Typer(
        name="moose",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich's help shows each switch as if it took a value
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in ("top", *COMMAND_MODULES):
        import_module(f"{__name__}.{name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    with _quiet_on_interrupt():
        _suit_libraries_to_video()
        _tolerate_narrow_encodings()
        _keep_own_stderr()
        _run(arguments)


def _run(arguments: list[str] | None) -> NoReturn:
    import typer

    try:
        status = build_app()(arguments, prog_name="moose", standalone_mode=False)
        sys.stdout.flush()
    except BadInput as error:
        _fail(error)
    except typer.TyperException as error:
        _fail(_usage_problem(error))
    except typer.Abort:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:  # the reader has left, as `head` does
        _abandon(sys.stdout)
        sys.exit(1)
    except OSError as error:
        if error.filename is None:
            if error.errno not in NO_ROOM:
                raise
            _abandon(sys.stdout)
        _fail(explained(error))
    sys.exit(status if isinstance(status, int) else 0)


@contextmanager
def _quiet_on_interrupt() -> Iterator[None]:
    """A library that is interrupted while it loads may turn Ctrl-C into an error of its own."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler  # a background job ignores it
    if is_usual:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except (KeyboardInterrupt, Exception) as error:
        if not (interrupted or isinstance(error, KeyboardInterrupt)):
            raise
        sys.exit(INTERRUPTED)
    finally:
        if is_usual:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _abandon(stream: TextIO) -> None:
    """Discards what is left in the stream, or Python would report the error again on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _suit_libraries_to_video() -> None:
    # Decoding has threads of its own, and on small pictures more would only get in its way.
    for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    # NumPy's huge pages stay in the heap, and make it take memory 2 MB at a time.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    suit_heap_to_video()


def _usage_problem(error: "typer.TyperException") -> BadInput:
    context = getattr(error, "ctx", None)
    command = context.command_path if context else "moose"
    return BadInput("usage", cause=" ".join(error.format_message().split()), command=command)


def _fail(error: BadInput) -> NoReturn:
    from referee.jobs.messages import Failed, send

    # File names may hold control characters, which a terminal would obey.
    shown = "".join(c if c.isprintable() or c == "\n" else "?" for c in str(error))
    send(Failed(error.wordings() | {"terminal": shown}))
    try:
        print("moose:", shown, file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)
    sys.exit(BAD_INPUT)


def _tolerate_narrow_encodings() -> None:
    """Windows pipes default to a code page that may have no Cyrillic."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _keep_own_stderr() -> None:
    """Gives our messages their own descriptor. Outside Linux, 2 is held back while MediaPipe starts."""
    if sys.stderr is not None and sys.stderr is sys.__stderr__:
        sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="replace")
