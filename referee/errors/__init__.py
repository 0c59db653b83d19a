"""The errors that people are shown in place of a traceback.

An error is a key of this package's `words.toml`, and values for its blanks. It is worded only where it is
shown: the terminal may name flags and paths, and a page speaks its own language and names its own buttons.
"""

import errno
from functools import cache
from http import HTTPStatus
from pathlib import PurePath
from typing import Self

from referee.languages import LANGUAGES, Place, Words

Wordings = dict[Place, str]

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)


class BadInput(Exception):
    """Input that cannot be used. As text, it names the cause and the remedy, in a line or two."""

    status = HTTPStatus.BAD_REQUEST  # of the answer, if a request was the cause

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values

    def __str__(self) -> str:
        return self.say("terminal")

    def say(self, place: Place) -> str:
        """A value may be another error. A key that has no words is itself the terminal's text."""
        words, key = error_words(), self.key
        values = {name: _shown(value, place) for name, value in self.values.items()}
        if key not in words.phrases:
            return key if place == "terminal" else words.say(place, "unforeseen")
        if place != "terminal":
            key = str(words.phrases[key].get("page", key))
        return words.say(place, key, **values)

    def with_path(self, used: PurePath, known: PurePath) -> Self:
        """The same error, naming the path that people know in place of a temporary one."""

        def moved(value: object) -> object:
            if isinstance(value, BadInput):
                return value.with_path(used, known)
            if isinstance(value, PurePath) and value.is_relative_to(used):
                return known / value.relative_to(used)
            return value.replace(str(used), str(known)) if isinstance(value, str) else value

        return type(self)(self.key, **{name: moved(value) for name, value in self.values.items()})

    def wordings(self) -> Wordings:
        """Plain data, for an error that is kept or sent on before anyone knows where it will be shown."""
        return {"terminal": str(self), **{language: self.say(language) for language in LANGUAGES}}


class CannotSave(BadInput):
    """The disk refused a write. What was saved before is intact, and the write may be tried again."""


class Refused(BadInput):
    """A request that cannot be met as things stand."""

    status = HTTPStatus.CONFLICT


class Forbidden(BadInput):
    status = HTTPStatus.FORBIDDEN


class NotFound(BadInput):
    status = HTTPStatus.NOT_FOUND


class TooLarge(BadInput):
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class Unavailable(BadInput):
    """The same request may work later."""

    status = HTTPStatus.SERVICE_UNAVAILABLE


class Unforeseen(BadInput):
    """A fault of this program."""

    status = HTTPStatus.INTERNAL_SERVER_ERROR


@cache
def error_words() -> Words:
    return Words.of(__name__)


def cannot_save(path: object, error: OSError) -> CannotSave:
    cause = error.strerror or error
    if error.errno in NO_ROOM:
        return CannotSave("disk_full", path=path, cause=cause)
    if error.errno in NOT_ALLOWED:
        return CannotSave("write_forbidden", path=path, cause=cause)
    return CannotSave("write_failed", path=path, cause=cause)


def explained(error: BaseException) -> BadInput:
    """The best that can be said of any exception."""
    if isinstance(error, BadInput):
        return error
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return cannot_save(error.filename or "the output", error)
    if isinstance(error, OSError) and error.filename is not None:
        return BadInput("file_unusable", path=error.filename, cause=error.strerror)
    return Unforeseen("unforeseen", cause=ascii(error))


def quoted(text: object, most: int = 40) -> str:
    """Someone's input, made short and printable enough to stand in a message."""
    shown = "".join(c if c.isprintable() else "?" for c in str(text)[: most + 1])
    return f'"{shown[:most]}…"' if len(shown) > most else f'"{shown}"'


def _shown(value: object, place: Place) -> object:
    """Of a file, a page tells only the name, which people chose themselves."""
    if isinstance(value, BadInput):
        return value.say(place)
    return quoted(value.name) if isinstance(value, PurePath) and place != "terminal" else value
