"""A record as the public gets it: under the roster's names, and without those of files or cameras."""

from collections.abc import Sequence

from msgspec.structs import replace

from referee.record.events import Event, NoticeLine, Record, Rename, Undo
from referee.record.lines import encode
from referee.record.naming import as_called_now, as_recorded
from referee.rules.game import rule

# The notices whose own text may name a file, a camera or a player.
PLAIN_NOTICES = {
    "recording": "The recording is cut short or damaged.",
    "camera_lost": "The camera was lost.",
    "camera_back": "The camera is back.",
    "cut_off": "A half-written line was left out.",
}


def as_shown(record: Record, cast: Sequence[str]) -> Record:
    """For a replay. The players are renamed by further lines, since the evidence has their first names."""
    naming, events = as_recorded(record)[1], list(map(_plain, record.events))
    for recorded, name in zip(list(map(naming.recorded, rule(record).players)), cast, strict=True):
        if naming.players[recorded] != name:
            naming.take(line := Rename(naming.players[recorded], name))
            events.append(line)
    return Record(replace(record.game, source=None), tuple(events))


def as_file(record: Record, cast: Sequence[str]) -> bytes:
    """Every line has the roster's names. The renames are left out, so the undos are numbered anew."""
    shown = as_shown(record, cast)
    kept = [each for each in rule(shown).amendments if not isinstance(each.correction, Rename)]
    undos = [Undo(number) for number, each in enumerate(kept, start=1) if each.undone]
    called = as_called_now(shown)[0]
    events = [event for event in called.events if not isinstance(event, Rename | Undo)]
    return b"".join(map(encode, (called.opening, *events, *undos)))


def _plain(event: Event) -> Event:
    if isinstance(event, NoticeLine) and event.kind in PLAIN_NOTICES:
        return replace(event, text=PLAIN_NOTICES[event.kind])
    return event
