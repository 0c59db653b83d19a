"""Reading the JSON that pages and tables send."""

from typing import TypeVar

import msgspec

from referee.errors import BadInput

Message = TypeVar("Message")


def decoded(body: bytes, kind: type[Message], strict: bool = False) -> Message:
    """Unless it is `strict`, it takes numbers as text, which is how an HTML form gives them."""
    try:
        return msgspec.json.decode(body, type=kind, strict=strict)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise BadInput("bad_request", cause=error) from None
