"""Runs a `moose` command for a page, and stops it as Ctrl-C would when standard input closes.

A closed pipe works alike on every system, and also happens when the page's own process is killed.
Standard output carries the messages of `referee.jobs.messages`, and nothing else.
"""

import os
import signal
import sys
import threading
import traceback

from referee.cli import main
from referee.errors import Wordings, explained
from referee.jobs import messages


def interrupt_at_end_of(descriptor: int) -> None:
    while os.read(descriptor, 1):
        pass
    signal.raise_signal(signal.SIGINT)


def _with_traceback(error: BaseException) -> Wordings:
    return explained(error).wordings() | {"terminal": "".join(traceback.format_exception(error))}


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background process inherits it ignored
    # On Windows, a library that loads while a thread waits on standard input hangs, so wait on a copy.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    messages.channel = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.excepthook = lambda _, error, __: messages.send(messages.Failed(_with_traceback(error)))
    threading.Thread(target=interrupt_at_end_of, args=(pipe,), daemon=True).start()
    main(sys.argv[1:])
