"""Who sits where: the value of `--players`."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations, count

from referee.errors import BadInput, quoted
from referee.house_rules import Handicap
from referee.languages import Language
from referee.record.events import LONGEST_NAME, MOST_PLAYERS
from referee.record.names import clean_name

HOURS = 12
NUMBERED: dict[Language, str] = {"en": "Player {}", "uk": "Гравець {}"}
LONGEST_TEXT = MOST_PLAYERS * (LONGEST_NAME + 20)

# A comma between digits, with nothing but the next separator after them, is a decimal comma.
_DECIMAL_COMMA = re.compile(r"(@\s*[0-9]+),([0-9]+\s*(?:[,;\n]|$))")
_CLOCK = re.compile(r"([0-9]{1,2})(?:(\.[0-9]*)|:([0-5][0-9]))?")


@dataclass(frozen=True)
class Player:
    name: str
    clock: float  # seen from the middle of the upright picture
    head_start_s: float = 0.0
    is_child: bool = False

    @property
    def handicap(self) -> Handicap:
        return Handicap(self.head_start_s, self.is_child)

    def with_handicap(self, handicap: Handicap) -> "Player":
        return Player(self.name, self.clock, handicap.head_start_s, handicap.is_child)


def parse_players(text: str) -> tuple[Player, ...]:
    """The players in clockwise order, starting with the one named first."""
    if len(text) > LONGEST_TEXT:
        raise BadInput("players_too_long", most=MOST_PLAYERS)
    # cmd.exe passes single quotes on.
    bare = re.sub(r"^(['\"])(.*)\1$", r"\2", text.strip())
    parts = re.split(r"[,;\r\n]", _DECIMAL_COMMA.sub(r"\1.\2", bare))
    players = [_player(part) for part in parts if part.strip()]
    _check(players)
    return clockwise(players)


def clockwise(players: Iterable[Player]) -> tuple[Player, ...]:
    listed = list(players)
    return tuple(sorted(listed, key=lambda player: (player.clock - listed[0].clock) % HOURS))


def hours_apart(one: float, other: float) -> float:
    """The shorter way round between two clock positions."""
    return min((one - other) % HOURS, (other - one) % HOURS)


def default_name(taken: Collection[str]) -> str:
    return next(name for n in count(len(taken) + 1) if (name := numbered_name(n)) not in taken)


def numbered_name(number: int, language: Language = "en") -> str:
    """Of a player whom nobody has named. Records have the English one."""
    return NUMBERED[language].format(number)


def default_number(name: str) -> int | None:
    found = re.fullmatch(NUMBERED["en"].format("([1-9][0-9]?)"), name)
    return int(found[1]) if found else None


def shown_name(name: str, language: Language) -> str:
    return numbered_name(number, language) if (number := default_number(name)) else name


def with_names_shown(sentence: str, language: Language) -> str:
    return re.sub(
        rf"\b{NUMBERED['en'].format('[0-9]+')}\b", lambda name: shown_name(name[0], language), sentence
    )


def _player(part: str) -> Player:
    name, _, seat = part.rpartition("@")
    if not name.strip() or re.search(r"@\s*[0-9.]+\s|@\s*[0-9.]*$", name):
        raise BadInput("players_part", part=quoted(part.strip()))
    return Player(clean_name(name), _clock(seat.strip()))


def _clock(text: str) -> float:
    found = _CLOCK.fullmatch(text)
    clock = float(found[1] + (found[2] or "")) + int(found[3] or 0) / 60 if found else None
    if clock is None or clock >= HOURS + 1:
        raise BadInput("players_seat", text=quoted(text))
    return clock


def _check(players: list[Player]) -> None:
    if not 2 <= len(players) <= MOST_PLAYERS:
        raise BadInput("player_count", count=len(players), most=MOST_PLAYERS)
    for one, other in combinations(players, 2):
        if one.name.casefold() == other.name.casefold():
            raise BadInput("players_twice", name=quoted(one.name))
        if round(one.clock % HOURS, 6) == round(other.clock % HOURS, 6):
            raise BadInput(
                "players_same_seat", name=quoted(one.name), other=quoted(other.name), clock=one.clock
            )
