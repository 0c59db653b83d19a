"""Reports a file or camera that vision cannot use as the referee's own `BadInput`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from referee.errors import BadInput
from vision.kinds import UnusableInput


def bad_input(error: UnusableInput) -> BadInput:
    """A recording may have several files, so a page is told which one it is."""
    why, source = BadInput(error.key, **error.values), error.values.get("source")
    return BadInput("in_file", path=source, why=why) if isinstance(source, Path) else why


@contextmanager
def as_bad_input() -> Iterator[None]:
    try:
        yield
    except UnusableInput as error:
        raise bad_input(error) from None
