"""What people choose on the page, checked and turned into options."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from referee.errors import BadInput
from referee.live.status import Refused
from referee.options import Options
from referee.record.events import MOST_PLAYERS, Clock, Side
from referee.record.names import clean_name
from referee.seats import HOURS, Player, clockwise

NEAREST_SEAT = 6  # the bottom of the picture
Pixel = Annotated[int, Meta(ge=0, lt=100_000)]


class Seat(Struct):
    name: str
    clock: Clock


class SetUp(Struct):
    players: Annotated[list[Seat], Meta(max_length=MOST_PLAYERS)]
    token_side: Side
    card_side: Side
    moose_rule: bool
    any_fingers: bool
    strict: bool

    def applied_to(self, options: Options) -> Options:
        if any(not seat.name.strip() for seat in self.players):
            raise Refused("blank_seat")
        players = _seated([Player(clean_name(seat.name), seat.clock) for seat in self.players])
        leader = options.leader if players == options.players else None
        sides = replace(options, token_side=self.token_side, card_side=self.card_side)
        rules = replace(sides, moose_rule=self.moose_rule, any_fingers=self.any_fingers, strict=self.strict)
        return replace(rules, players=players, leader=leader)


class Spot(Struct):
    x: Pixel
    y: Pixel


class Pause(Struct):
    paused: bool


Choice = TypeVar("Choice", bound=Struct)


def read_choice(fields: dict[str, object], kind: type[Choice]) -> Choice:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise BadInput(f"The request is not understood: {error}.") from None


def seat_in_order(names: Sequence[str], before: Sequence[Player]) -> tuple[Player, ...]:
    """A tournament gives only the clockwise order. Known seats are used again, or else even spacing."""
    if {player.name for player in before} == set(names):
        return tuple(before)
    even = [round((NEAREST_SEAT + HOURS * n / len(names)) % HOURS, 1) or HOURS for n in range(len(names))]
    clocks = [player.clock for player in before] if len(before) == len(names) else even
    return tuple(map(Player, names, clocks))


def _seated(players: list[Player]) -> tuple[Player, ...]:
    if len(players) == 1:
        raise Refused("one_player")
    if len({player.name.casefold() for player in players}) < len(players):
        raise Refused("same_name")
    if len({player.clock % HOURS for player in players}) < len(players):
        raise Refused("same_seat")
    return clockwise(players)
