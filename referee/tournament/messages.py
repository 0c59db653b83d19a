"""Reading the JSON that pages and tables send."""

from typing import TypeVar

import msgspec

from referee.errors import BadInput

Message = TypeVar("Message", bound=msgspec.Struct)


def decoded(body: bytes, kind: type[Message]) -> Message:
    """Not strict, because a form gives its numbers as text."""
    try:
        return msgspec.json.decode(body, type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise BadInput("bad_request", cause=error) from None
