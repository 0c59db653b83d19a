"""The games that are saved in some folders, each once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from referee.errors import BadInput
from referee.record.events import Card, Game, Record, Sighting
from referee.record.lines import encode
from referee.record.reading import read_record
from referee.rules.game import rule
from referee.season.shelf import played_at, records_under, until_changed
from referee.season.showings import Showing, showing_of
from referee.seats import default_number


@dataclass(frozen=True)
class SavedGame:
    path: Path
    played: datetime
    key: str  # shared by the copies of its record, however they were corrected
    footage: Hashable  # shared by the judgings of one recording
    freshness: tuple[int, int]  # its number of lines, and when its file was written
    rules: Game  # under the players' present names
    is_finished: bool
    showings: Mapping[str, Showing]  # of the players who have a name

    @classmethod
    def of(cls, path: Path, record: Record) -> "SavedGame":
        outcome, key = rule(record), key_of(record)
        named = (player for player in outcome.players if not default_number(player))
        cards_s = tuple(round(line.at_s, 1) for line in record.events if isinstance(line, Card))
        return cls(
            path=path,
            played=played_at(path),
            key=key,
            footage=(frozenset(record.game.players), cards_s) if record.game.source and cards_s else key,
            freshness=(len(record.events), path.stat().st_mtime_ns),
            rules=outcome.game,
            is_finished=bool(outcome.winners) and not outcome.is_unfinished,
            showings={player: showing_of(outcome, player) for player in named},
        )


def saved_games(*folders: Path) -> list[SavedGame]:
    """Oldest first. Of several copies the fullest counts, and of several judgings the last that was whole."""
    games = []
    for path in (path for folder in folders for path in records_under(folder)):
        with suppress(OSError):  # a rematch has just moved it
            games += [game] if (game := _read(path)) else []
    games = _one_of_each(games, lambda game: game.key, lambda game: game.freshness)
    games = _one_of_each(games, lambda game: game.footage, lambda game: (game.is_finished, game.freshness[1]))
    return sorted(games, key=lambda game: (game.played, game.path))


def _one_of_each(
    games: Iterable[SavedGame],
    identity: Callable[[SavedGame], Hashable],
    merit: Callable[[SavedGame], tuple[int, int]],
) -> list[SavedGame]:
    """The best of each group, with the group's earliest date."""
    groups = defaultdict(list)
    for game in games:
        groups[identity(game)].append(game)
    return [
        replace(max(group, key=merit), played=min(game.played for game in group)) for group in groups.values()
    ]


@until_changed
def _read(path: Path) -> SavedGame | None:
    try:
        return SavedGame.of(path, read_record(path))
    except BadInput:
        return None


def key_of(record: Record) -> str:
    """A record that a person wrote may have no id, and is then known by all that was seen in it."""
    if record.game.id:
        return sha256(record.game.id.encode()).hexdigest()[:16]
    seen = (line for line in record.events if isinstance(line, Sighting))
    return sha256(b"".join(map(encode, (record.opening, *seen)))).hexdigest()[:16]
