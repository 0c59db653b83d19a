"""The forms of the table page, checked and turned into options."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct, structs

from referee.house_rules import Handicap, Target
from referee.live.seating import Seating
from referee.options import Options
from referee.record.events import Clock, CloseCalls, Side
from referee.record.names import clean_name
from referee.seats import HOURS, Player

NEAREST_SEAT = 6  # the bottom of the picture
Pixel = Annotated[int, Meta(ge=0, lt=100_000)]


class SetUpForm(Struct):
    """Fields that are left out keep their present values."""

    token_side: Side | None = None
    card_side: Side | None = None
    moose_rule: bool | None = None
    any_fingers: bool | None = None
    strict: bool | None = None
    target: Target | None = None
    close_calls: CloseCalls | None = None

    def variant_in(self, options: Options) -> Options:
        return replace(
            options, **{key: value for key, value in structs.asdict(self).items() if value is not None}
        )


class SeatChangeForm(Struct):
    """Without an id, it adds a seat, or gives the name the first seat that has none."""

    id: int | None = None
    name: str | None = None
    clock: Clock | None = None
    handicap: Handicap | None = None
    remove: bool = False

    def applied_to(self, seating: Seating) -> Seating:
        if self.id is None and self.name is None:
            return seating.added()
        if self.id is None:
            seating = seating.added() if all(chair.name for chair in seating.chairs) else seating
            free = next(chair for chair in seating.chairs if not chair.name)
            return structs.replace(self, id=free.id).applied_to(seating)
        if self.name is not None:
            seating = seating.named(self.id, clean_name(self.name) if self.name.strip() else "")
        if self.clock is not None:
            seating = seating.moved(self.id, self.clock)
        if self.handicap is not None:
            seating = seating.handicapped(self.id, self.handicap)
        return seating.removed(self.id) if self.remove else seating


class MooseForm(Struct):
    x: Pixel
    y: Pixel


class PauseForm(Struct):
    paused: bool


def seat_in_order(names: Sequence[str], before: Sequence[Player]) -> tuple[Player, ...]:
    """A tournament gives only the clockwise order. Known seats are used again, or else even spacing."""
    if {player.name for player in before} == set(names):
        return tuple(before)
    even = [round((NEAREST_SEAT + HOURS * n / len(names)) % HOURS, 1) or HOURS for n in range(len(names))]
    clocks = [player.clock for player in before] if len(before) == len(names) else even
    return tuple(map(Player, names, clocks))
