"""The people who have played, under one name each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from referee.errors import BadInput, Refused
from referee.record.events import Game
from referee.record.naming import with_players
from referee.season.games import SavedGame, saved_games
from referee.season.spellings import Spellings
from referee.tournament.names import name_key
from referee.user import data_folder

MOST_PEOPLE_OFFERED = 20  # a club, and no more than the eye can search


@dataclass(frozen=True)
class Person:
    name: str
    spellings: tuple[str, ...]  # each that a record has for them, the latest first
    last_played: datetime
    last_game: Game  # its house rules are `target`, `close_calls`, `head_starts_s` and `children`

    @property
    def is_child(self) -> bool:
        return self.name in self.last_game.children

    @property
    def head_start_s(self) -> float:
        return self.last_game.head_start_s(self.name)


@dataclass(frozen=True)
class Season:
    games: tuple[SavedGame, ...]  # oldest first and finished or not, under the names of people
    person_of: dict[str, str]  # by each name that a record has, the latest last
    spellings: Spellings

    @classmethod
    def of(cls, folder: Path, *more: Path) -> "Season":
        """The first folder's spellings hold for all."""
        games, spellings = saved_games(folder, *more), Spellings.load(folder)
        latest_first = dict.fromkeys(name for game in reversed(games) for name in game.showings)
        person_of = spellings.people(reversed(latest_first))
        return cls(tuple(_as_people(game, person_of) for game in games), person_of, spellings)

    def person(self, name: str) -> str | None:
        """Whom any of their spellings means."""
        people = {name_key(person): person for person in self.person_of.values()}
        spelt = {name_key(spelling): person for spelling, person in self.person_of.items()}
        return (people | spelt).get(name_key(name))

    def merged_into(self, person: str) -> list[str]:
        """The spellings that can be parted from them again."""
        return [name for name in self.spellings.merged if name != person and self.person(name) == person]

    def with_merged(self, spelling: str, into: str) -> Spellings:
        one, other = self.person(spelling), self.person(into)
        if one is None or other is None or one == other:
            raise Refused("no_such_person")
        if any(one in game.showings and other in game.showings for game in self.games):
            raise Refused("two_people")
        return self.spellings.with_merged(one, other)


def games_folder() -> Path:
    """Where the home page keeps its games."""
    return data_folder() / "games"


def known_people(folder: Path | None = None, *more: Path) -> list[Person]:
    """Those who played last come first. By default they are from the home page's games."""
    try:
        season = Season.of(folder or games_folder(), *more)
    except BadInput:  # the Players page says why, and a game can do without
        return []
    people: dict[str, Person] = {}
    for game in reversed(season.games):
        for name in (name for name in game.showings if name not in people):
            spellings = tuple(each for each, whose in reversed(season.person_of.items()) if whose == name)
            people[name] = Person(name, spellings or (name,), game.played, game.rules)
    return list(people.values())


def names_like(typed: str, names: Iterable[str], folder: Path) -> set[str]:
    """Those that hold the text, with the other spellings of the same people."""
    person_of = Spellings.load(folder).people(names)
    found = {person for name, person in person_of.items() if name_key(typed) in name_key(name)}
    return {name for name, person in person_of.items() if person in found}


def _as_people(game: SavedGame, person_of: dict[str, str]) -> SavedGame:
    """Two who sat at one table are two people there, whatever was merged."""
    seats = Counter(person_of[name] for name in game.showings)
    called = {name: person_of[name] if seats[person_of[name]] == 1 else name for name in game.showings}
    if all(name == person for name, person in called.items()):
        return game
    showings = {called[name]: showing for name, showing in game.showings.items()}
    return replace(game, showings=showings, rules=with_players(game.rules, lambda n: called.get(n, n)))
