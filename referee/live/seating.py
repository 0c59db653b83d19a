"""Who sits where before the first card: names that were typed, and seats that the roll call has given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count

from referee.errors import Refused
from referee.house_rules import Handicap
from referee.record.events import MOST_PLAYERS
from referee.seats import Player, default_number, hours_apart, numbered_name

FIRST_GUESSES = (6, 12, 3, 9, 2, 8, 4, 10, 1, 7, 5, 11)
# A press gives a seat to within an hour. A chair that nobody has answered for may be further off.
OWN_CHAIR_HOURS, NEAR_CHAIR_HOURS = 1.0, 2.5
NO_HANDICAP = Handicap()


@dataclass(frozen=True)
class Chair:
    id: int
    clock: float
    name: str = ""
    is_placed: bool = False  # a person or a press chose the clock position, which is otherwise a guess
    answers: int = 0  # presses of the Moose
    hand: int | None = None  # the track of the hand that last pressed it
    handicap: Handicap = NO_HANDICAP

    @property
    def is_taken(self) -> bool:
        return bool(self.name) or self.is_placed


@dataclass(frozen=True)
class Seating:
    chairs: tuple[Chair, ...]
    is_closed: bool = False  # the players were given, so a press adds none
    last_answer: int | None = None  # a chair's id

    @classmethod
    def of(cls, players: Iterable[Player], is_placed: bool = True, is_closed: bool = False) -> "Seating":
        chairs = tuple(
            Chair(n, p.clock, "" if default_number(p.name) else p.name, is_placed, handicap=p.handicap)
            for n, p in enumerate(players)
        )
        return cls(chairs, is_closed) if chairs else cls(()).added().added()

    @property
    def players(self) -> dict[int, Player]:
        """The players by chair id. A seated player without a name gets a numbered one."""
        taken = [chair for chair in self.chairs if chair.is_taken]
        names, players = {chair.name.casefold() for chair in taken}, {}
        for number, chair in enumerate(taken, 1):
            free = (name for n in count(number) if (name := numbered_name(n)).casefold() not in names)
            players[chair.id] = Player(chair.name or next(free), chair.clock).with_handicap(chair.handicap)
            names.add(players[chair.id].name.casefold())
        return players

    @property
    def is_complete(self) -> bool:
        """Whether everybody was named. Otherwise more players may be found by their arms."""
        return len(self.chairs) > 1 and all(chair.name for chair in self.chairs)

    @property
    def called(self) -> Chair | None:
        """Whose turn it is to press: the first who has a name and no seat yet."""
        return next((chair for chair in self.chairs if chair.name and not chair.is_placed), None)

    def added(self) -> "Seating":
        if len(self.chairs) >= MOST_PLAYERS:
            raise Refused("too_many_seats")
        chair = Chair(max((chair.id for chair in self.chairs), default=-1) + 1, _free_clock(self.chairs))
        return replace(self, chairs=(*self.chairs, chair))

    def removed(self, chair_id: int) -> "Seating":
        return replace(self, chairs=tuple(chair for chair in self.chairs if chair.id != chair_id))

    def named(self, chair_id: int, name: str) -> "Seating":
        if name and any(c.name.casefold() == name.casefold() for c in self.chairs if c.id != chair_id):
            raise Refused("same_name")
        return self._with(replace(self._chair(chair_id), name=name))

    def handicapped(self, chair_id: int, handicap: Handicap) -> "Seating":
        return self._with(replace(self._chair(chair_id), handicap=handicap))

    def with_handicaps(self, by_name: Mapping[str, Handicap]) -> "Seating":
        chairs = tuple(replace(c, handicap=by_name.get(c.name, c.handicap)) for c in self.chairs)
        return replace(self, chairs=chairs)

    def moved(self, chair_id: int, clock: float) -> "Seating":
        """Whoever sat there takes this chair's old place, so that two players can swap."""
        chair = self._chair(chair_id)
        there = next((c for c in self.chairs if c is not chair and not hours_apart(c.clock, clock)), None)
        seating = self._with(replace(there, clock=chair.clock)) if there else self
        return seating._with(replace(chair, clock=clock, is_placed=True))

    def answered(self, clock: float, hand: int) -> "Seating":
        """Somebody has pressed the Moose from that clock position."""
        placed = sorted((c for c in self.chairs if c.is_placed), key=lambda c: hours_apart(c.clock, clock))
        known = next((c for c in placed if hours_apart(c.clock, clock) <= OWN_CHAIR_HOURS), None)
        expected = next(
            (c for c in placed if not c.answers and hours_apart(c.clock, clock) <= NEAR_CHAIR_HOURS), None
        )
        chair = known or self.called or expected or next((c for c in self.chairs if not c.is_taken), None)
        if chair is None:
            is_full = self.is_closed or len(self.chairs) >= MOST_PLAYERS
            return self if is_full else self.added().answered(clock, hand)
        if not chair.is_placed:
            chair = replace(chair, clock=clock, is_placed=True)
        seating = self._with(replace(chair, answers=chair.answers + 1, hand=hand))
        return replace(seating._making_room(chair), last_answer=chair.id)

    def called_again(self) -> "Seating":
        """The names stay, and each has to press again for a seat."""
        chairs = tuple(Chair(c.id, c.clock, c.name, handicap=c.handicap) for c in self.chairs)
        return replace(self, chairs=chairs, last_answer=None)

    def _making_room(self, chair: Chair) -> "Seating":
        seating = self
        for other in self.chairs:
            if not other.is_placed and hours_apart(other.clock, chair.clock) <= OWN_CHAIR_HOURS:
                seating = seating._with(replace(other, clock=_free_clock(seating.chairs)))
        return seating

    def _chair(self, chair_id: int) -> Chair:
        if chair := next((chair for chair in self.chairs if chair.id == chair_id), None):
            return chair
        raise Refused("no_such_seat")

    def _with(self, chair: Chair) -> "Seating":
        return replace(self, chairs=tuple(chair if each.id == chair.id else each for each in self.chairs))


def _free_clock(chairs: tuple[Chair, ...]) -> float:
    """The clock position that is furthest from all chairs."""
    clocks = (*FIRST_GUESSES, *(hour + 0.5 for hour in FIRST_GUESSES))
    return max(
        clocks, key=lambda clock: int(2 * min((hours_apart(clock, c.clock) for c in chairs), default=0))
    )
