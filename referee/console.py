"""Messages for people. They go to standard error, so that a result can have standard output alone."""

import sys
from contextlib import suppress

from referee.record.names import printable


def tell(text: str) -> None:
    # A closed terminal, or a log on a full disk, must not end a game.
    with suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)
