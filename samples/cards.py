"""Cards: which pictures they show, and where."""

import random
from dataclasses import dataclass
from functools import cache

from . import pictures
from .kinds import MOOSE, heading

# For three, four and five objects: the radius and the centres of circles that leave bare paper between them.
_BERTHS_MM = (
    (18.3, (-19.6 - 19.6j, 19.6 - 12j, -5 + 19.6j)),
    (18.3, (-19.6 - 19.6j, 19.6 - 19.6j, 19.6 + 19.6j, -19.6 + 19.6j)),
    (15.0, (0j, -23 - 23j, 23 - 23j, 23 + 23j, -23 + 23j)),
)
_SMALLEST_MM = 11.0
MOST_OBJECTS = 5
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
    berth_mm, centres = next(berths for berths in _BERTHS_MM if len(berths[1]) >= len(objects))
    quarter, card = 1j ** rng.randrange(4), []
    for name, centre in zip(objects, rng.sample(centres, len(objects)), strict=True):
        radius = rng.uniform(_SMALLEST_MM, berth_mm)
        aside = rng.uniform(0, berth_mm - radius) * heading(rng.uniform(0, 360))
        card.append(Printed(name, centre * quarter + aside, radius, heading(rng.uniform(0, 360))))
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
