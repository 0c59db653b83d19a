"""What a practice asks for, what was seen, and the mark that each step gets."""

import math
from collections.abc import Collection, Mapping, Sequence
from statistics import mean
from typing import Literal

from msgspec import Struct

from referee.record.events import Place, Time
from referee.seats import HOURS

Kind = Literal["card", "press", "hover", "race"]
Mark = Literal[
    "right",
    "unchecked",  # a card was read, and nobody has said whether rightly
    "no_card",
    "misread",
    "no_hand",  # none was seen to come to the token, so the prompt may have been ignored
    "unseen",  # the hand came, but no press was seen
    "other_token",
    "other_player",
    "bad_form",
    "invented",  # a hover was taken for a press
    "too_close",
    "other_order",
]
SeatOnToken = tuple[int, str]

CARDS = 3
RACES = 4
# By the number of players, what each of them does. More players do less, so that it stays near two minutes.
TASKS_OF_A_PLAYER: dict[int, tuple[Kind, ...]] = {
    2: ("press", "hover", "press", "hover", "press"),
    3: ("press", "hover", "press"),
    4: ("press", "hover", "press"),
}
FEWEST_TASKS: tuple[Kind, ...] = ("press", "hover")
WITHIN_REACH = 0.6  # the share of the tokens that a player may be asked for


class Prompt(Struct, frozen=True):
    kind: Kind
    seats: tuple[int, ...] = ()  # in a race, the first is to be first
    token: str | None = None  # chosen as the step begins


class Sighting(Struct, frozen=True):
    """What the referee made of a step, without knowing its prompt."""

    card: tuple[str, ...] | None = None  # empty if one was turned and could not be read
    presses: tuple[SeatOnToken, ...] = ()
    voided: tuple[SeatOnToken, ...] = ()  # not made with three fingers
    winners: tuple[SeatOnToken, ...] = ()  # a token that was too close to call has none
    stays: tuple[SeatOnToken, ...] = ()  # hands that were over a token, touching or not
    gap_s: float | None = None  # between the first two in a race


class Step(Struct, frozen=True):
    prompt: Prompt
    until_s: Time  # it began where the step before ended
    seen: Sighting = Sighting()
    is_card_right: bool | None = None  # as a person says: only they know what is on it

    @property
    def mark(self) -> Mark:
        if self.prompt.kind != "card":
            return _mark_of_hands(self.prompt, self.seen)
        if not self.seen.card:
            return "no_card"
        return "unchecked" if self.is_card_right is None else "right" if self.is_card_right else "misread"


def plan(players: int) -> tuple[Prompt, ...]:
    tasks = TASKS_OF_A_PLAYER.get(players, FEWEST_TASKS)
    # Each pair races both ways, so that no leaning toward one seat can pass.
    pairs = [(2 * n % players, (2 * n + 1) % players) for n in range(RACES // 2)]
    return (
        *[Prompt("card")] * CARDS,
        *(Prompt(kind, (seat,)) for seat in range(players) for kind in tasks),
        *(Prompt("race", seats) for pair in pairs for seats in (pair, pair[::-1])),
    )


def token_for(clocks: Sequence[float], free: Mapping[str, Place], used: Collection[Place]) -> str:
    """One within these players' reach and far from those used, so that the whole table is tried."""
    middle_x, middle_y = mean(x for x, _ in free.values()), mean(y for _, y in free.values())

    def remoteness(token: str) -> float:
        x, y = free[token][0] - middle_x, free[token][1] - middle_y
        angles = (math.tau * clock / HOURS for clock in clocks)
        return max(y * math.cos(angle) - x * math.sin(angle) for angle in angles)

    near = sorted(free, key=remoteness)[: math.ceil(WITHIN_REACH * len(free) / len(clocks))]
    return max(near, key=lambda token: min((math.dist(free[token], place) for place in used), default=0))


def _mark_of_hands(prompt: Prompt, seen: Sighting) -> Mark:
    asked = {(seat, prompt.token) for seat in prompt.seats}
    landed = {*seen.presses, *seen.voided}
    hands = {each for each in (*landed, *seen.stays) if each[1] == prompt.token}
    if any(token != prompt.token for _, token in landed):
        return "other_token"
    if landed and prompt.kind == "hover":
        return "invented"
    if landed - asked or (asked - hands and hands - asked):
        return "other_player"
    if asked - hands:
        return "no_hand"
    if prompt.kind == "hover":
        return "right"
    if asked - {*seen.presses}:
        return "unseen" if asked - landed else "bad_form"
    if not seen.winners:
        return "too_close"
    return "right" if seen.winners[0][0] == prompt.seats[0] else "other_order"
