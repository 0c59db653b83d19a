"""Reports a file or camera that vision cannot use as the referee's own `BadInput`."""

from collections.abc import Iterator
from contextlib import contextmanager

from referee.errors import BadInput
from vision.kinds import UnusableInput


@contextmanager
def as_bad_input() -> Iterator[None]:
    try:
        yield
    except UnusableInput as error:
        raise BadInput(str(error)) from None
