"""What the players and tokens of a record are called, as its corrections rename them.

A line about what was seen always has the name under which the player was first recorded, since whoever
writes it need not know of corrections. A correction has the name that the player went by when it was made.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from referee.record.events import Correction, Event, Game, NameToken, Record, Rename, Seat, Undo
from referee.record.names import is_unnamed

AnyLine = TypeVar("AnyLine", bound=Game | Event)
PLAYER_KEYS = ("player", "by", "leader", "first", "second")  # each names one player


class NameTracker:
    """Takes a record's lines in order, and knows the names so far and which corrections stand."""

    def __init__(self, game: Game) -> None:
        self.players = {player: player for player in game.players}  # as recorded, and as called now
        self._first_token_names = {t: t for t in game.tokens if not is_unnamed(t)} | game.token_names
        self._renames: dict[int, tuple[str, str]] = {}  # by the correction's number
        self.standing: dict[int, Correction] = {}  # by number, without those that were undone
        self.corrections = 0

    @property
    def tokens(self) -> dict[str, str]:
        """The names of those that have one."""
        given = {line.token: line.name for line in self.standing.values() if isinstance(line, NameToken)}
        names = self._first_token_names | given
        return {token: name for token, name in names.items() if name}

    def recorded(self, name: str) -> str:
        """The original name of the player meant. An original name works until another player takes it."""
        return next((player for player, called in self.players.items() if called == name), name)

    def take(self, event: Event) -> None:
        if isinstance(event, Seat):
            self.players[event.player] = event.player
            self._call_players()
        elif isinstance(event, Undo):
            number = event.correction or next(reversed(self.standing))
            del self.standing[number]
            if self._renames.pop(number, None):
                self._call_players()
        elif isinstance(event, Correction):
            self.corrections += 1
            self.standing[self.corrections] = event
            if isinstance(event, Rename):
                self._renames[self.corrections] = self.recorded(event.player), event.name
                self._call_players()

    def _call_players(self) -> None:
        """An undo or a newcomer may bring back a name that is in use. The later seat then gets a number."""
        wanted, called = dict(self._renames.values()), dict[str, str]()
        for player in self.players:
            name = wanted.get(player, player)
            choices = (name if n == 1 else f"{name[:90]} ({n})" for n in count(1))
            called[player] = next(choice for choice in choices if choice not in called.values())
        self.players = called


def as_recorded(record: Record) -> tuple[Record, NameTracker]:
    """The record with each player's original name in every line, and the names as they are at its end."""
    naming, events = NameTracker(record.game), list[Event]()
    for event in record.events:
        events.append(with_players(event, naming.recorded) if isinstance(event, Correction) else event)
        naming.take(event)
    return replace(record, events=tuple(events)), naming


def as_called_now(record: Record) -> tuple[Record, NameTracker]:
    """The record with each player's present name in every line except the renames."""
    recorded, naming = as_recorded(record)
    if not any(isinstance(event, Rename) for event in record.events):
        return record, naming
    called = naming.players.__getitem__
    events = (
        written if isinstance(written, Rename) else with_players(event, called)
        for written, event in zip(record.events, recorded.events, strict=True)
    )
    return replace(record, game=with_players(record.game, called), events=tuple(events)), naming


def with_players(line: AnyLine, other: Callable[[str], str]) -> AnyLine:
    """The line with `other(name)` for each player that it names."""
    changes: dict[str, Any] = {}
    for key in line.__struct_fields__:
        if not (value := getattr(line, key)):
            continue
        if key in PLAYER_KEYS:
            changes[key] = other(value)
        elif key in ("owners", "holders", "lying"):
            changes[key] = {token: player and other(player) for token, player in value.items()}
        elif key in ("players", "children"):
            changes[key] = tuple(map(other, value))
        elif key in ("seats", "head_starts_s"):
            changes[key] = {other(player): each for player, each in value.items()}
    return replace(line, **changes) if changes else line


def is_taken(name: str, names: Mapping[str, str], but_for: str) -> bool:
    others: Iterable[str] = (called for key, called in names.items() if key != but_for)
    return name.casefold() in map(str.casefold, others)
