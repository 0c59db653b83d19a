"""The errors that people are shown in place of a traceback."""

import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
REMEDIES = {
    **dict.fromkeys(NO_ROOM, "Free some space or choose another place."),
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM, errno.EROFS), "Allow writing there, or choose another place."
    ),
}


class BadInput(Exception):
    """Input that cannot be used. The message names the cause and the remedy, in a line or two."""


class CannotSave(BadInput):
    """The disk refused a write. What was saved before is intact, and the write may be tried again."""


class Refused(Exception):
    """A page's request that cannot be met. Its argument is the key of the phrase that says why."""


def cannot_save(what: object, error: OSError) -> CannotSave:
    remedy = REMEDIES.get(error.errno or 0, "Check the path and the disk, or choose another place.")
    return CannotSave(f"Cannot write {what}: {error.strerror or error}. {remedy}")


def quoted(text: object, most: int = 40) -> str:
    """Someone's input, made short and printable enough to stand in a message."""
    shown = "".join(c if c.isprintable() else "?" for c in str(text)[: most + 1])
    return f'"{shown[:most]}…"' if len(shown) > most else f'"{shown}"'
