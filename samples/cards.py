"""Cards: which pictures they show, and where."""

import cmath
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

from . import pictures
from .kinds import CARD_MM, MOOSE, heading

_RADII_MM = (11.5, 19.0)
_GAP_MM = 2.5  # of bare paper between pictures
_BORDER_MM = 5.0
_DECK_CARDS = 48
_MOOSE_EVERY = 4


@dataclass(frozen=True)
class Printed:
    name: str
    centre_mm: complex  # from the card's middle
    radius_mm: float
    turn: complex


Card = tuple[Printed, ...]


@cache
def card_of(objects: tuple[str, ...]) -> Card:
    """The same objects always give the same card, so a script can name a card of the printed deck."""
    rng = random.Random(" ".join(objects))
    attempts = (_scatter(objects, rng, shrink=0.995**attempt) for attempt in count())
    return next(card for card in attempts if len(card) == len(objects))


def _scatter(objects: Sequence[str], rng: random.Random, shrink: float) -> Card:
    card: list[Printed] = []
    for name in objects:
        radius = rng.uniform(*_RADII_MM) * shrink
        room = CARD_MM / 2 - _BORDER_MM - radius
        tries = (complex(rng.uniform(-room, room), rng.uniform(-room, room)) for _ in range(60))
        free = (
            at for at in tries if all(abs(at - p.centre_mm) > radius + p.radius_mm + _GAP_MM for p in card)
        )
        if (centre := next(free, cmath.inf)) != cmath.inf:
            card.append(Printed(name, centre, radius, heading(rng.uniform(0, 360))))
    return tuple(card)


@cache
def printed_deck() -> tuple[tuple[str, ...], ...]:
    """Three to five objects a card, all about equally often, and the Moose on every fourth."""
    rng = random.Random(0)
    uses = dict.fromkeys((name for name in pictures.names() if name != MOOSE), 0)
    deck = []
    for number in range(_DECK_CARDS):
        moose = [MOOSE] if number % _MOOSE_EVERY == 0 else []
        rarest = sorted(uses, key=lambda name: (uses[name], rng.random()))[: 3 + number % 3 - len(moose)]
        uses.update({name: uses[name] + 1 for name in rarest})
        deck.append(tuple(sorted(moose + rarest)))
    return tuple(deck)
