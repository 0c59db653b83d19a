"""Where the players sit, and where everything lies."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .kinds import HANDS, MOOSE, TOKEN_MM, Array, Hand, heading
from .script import Script, ScriptedPlayer

VIEW_MM = complex(1120, 630)  # the part of the table that the camera must show

_SEATED_SHOULDER_MM = complex(-250, 140)  # the right one: behind the picture's edge, and aside
_TOKEN_SPACING_MM = 58.0  # square tokens at any angle stay apart
_CARD_ROOM_MM = 90.0  # from a card's centre to a token's
_HAND_ROOM_MM = 76.0
_STASH_GAP_MM = 78.0  # won tokens lie visibly apart from those in the middle
_STASH_DEPTH_MM = 60.0  # when hiding is avoided, so far into the picture that the fingers on them show
_STASH_REACH_MM = 135.0  # untidy people overlap their tokens rather than spread them further than this
_FRONT_ROOM_MM = 120.0  # kept free for won tokens at a lively table
_PROPS = 2  # a mug and a phone
_CLUTTER_ROOM_MM = 105.0
_FRONT_SHARE = 0.79  # of the way from the middle to a seat
_FIELD_ASPECT = 2.15
_EDGE_MM = 30.0


@dataclass(frozen=True)
class SeatLayout:
    facing: complex
    edge_mm: complex  # where the player sits, on the edge of the playing area
    front_mm: complex  # where won tokens gather
    shoulders_mm: dict[Hand, complex]
    rests_mm: dict[Hand, complex]


@dataclass(frozen=True, eq=False)
class TableLayout:
    seats: dict[str, SeatLayout]
    homes_mm: dict[str, complex]
    deck_mm: complex
    pile_mm: complex  # where turned cards are laid
    clutter_mm: tuple[complex, ...]
    spare_mm: Array  # places that are clear of cards, clutter and resting hands
    props_mm: tuple[complex, ...]  # mugs and phones that people move
    stash_mm: dict[str, Array]  # where each player may lay a won token, the likeliest place first

    def free_place(self, near_mm: complex, taken_mm: Iterable[complex]) -> complex:
        return _nearest(_clear(self.spare_mm, taken_mm, _TOKEN_SPACING_MM), near_mm)

    def stash_place(
        self, player: str, taken_mm: Iterable[complex], spacing_mm: float | None = None
    ) -> complex:
        """With a `spacing_mm` under a token's width, won tokens overlap."""
        places, taken = self.stash_mm[player], list(taken_mm)
        if spacing_mm:
            near = places[np.abs(places - places[0]) < _STASH_REACH_MM]
            for closeness in (1, 0.8, 0.6):
                if len(free := _clear(near, taken, spacing_mm * closeness)):
                    return complex(free[0])
        return complex(_clear(places, taken, spacing_mm or _TOKEN_SPACING_MM)[0])

    def stash_distance_mm(self, place_mm: complex) -> float:
        """To the nearest place where a won token is likely to be laid."""
        likely = (each[np.abs(each - each[0]) < 1.5 * _STASH_REACH_MM] for each in self.stash_mm.values())
        return min(float(np.abs(places - place_mm).min()) for places in likely)


def in_view(place_mm: complex) -> bool:
    """Whether the whole of a token that lies there is in the picture."""
    return bool(_depth_mm(np.array(place_mm)) > TOKEN_MM / 2)


def lay_out(script: Script) -> TableLayout:
    rng = random.Random(f"layout {script.seed}")
    seats = {player.name: _seat(player, rng) for player in script.players}
    deck, pile = _card_places(rng)
    wrists = [
        seat.rests_mm[hand] - seat.facing * back
        for seat in seats.values()
        for hand in HANDS
        for back in (40, 90)
    ]
    # Careless leaders need a clearing around the deck.
    turns_deg = (-48, 48) if "cards" in script.habits else ()
    cards = (deck, pile, *(deck + (pile - deck) * heading(turn) for turn in turns_deg))
    spare = _clear(_clear(_candidates(rng, _EDGE_MM), wrists, _HAND_ROOM_MM), cards, _CARD_ROOM_MM)
    fronts = [seat.edge_mm + seat.facing * _EDGE_MM * 2 for seat in seats.values() if script.habits]
    homes = _scatter(script.tokens, _clear(spare, fronts, _FRONT_ROOM_MM), rng)
    moved = _PROPS * ("fidget" in script.habits)
    clutter = _clutter_places(max(moved, script.look.clutter), spare, homes, seats)
    spare = _clear(spare, clutter, _CLUTTER_ROOM_MM)
    if script.hiding == "avoided":
        stashes, aims = spare[_depth_mm(spare) > _STASH_DEPTH_MM], [seat.front_mm for seat in seats.values()]
    else:
        stashes = _clear(_candidates(rng, TOKEN_MM / 2 + 1), wrists, _HAND_ROOM_MM - TOKEN_MM / 2)
        stashes = _clear(_clear(stashes, cards, _CARD_ROOM_MM), clutter, _CLUTTER_ROOM_MM)
        aims = [seat.edge_mm + seat.facing * rng.uniform(25, 85) for seat in seats.values()]
    stashes = _clear(stashes, homes.values(), _STASH_GAP_MM)
    ranked = {name: stashes[np.argsort(np.abs(stashes - aim))] for name, aim in zip(seats, aims, strict=True)}
    props = tuple(place * 0.96 for place in clutter[:moved])
    return TableLayout(seats, homes, deck, pile, clutter[moved:], spare, props, ranked)


def _depth_mm(places: Array) -> Array:
    """How far inside the playing area."""
    return np.asarray(np.minimum(VIEW_MM.real / 2 - abs(places.real), VIEW_MM.imag / 2 - abs(places.imag)))


def _seat(player: ScriptedPlayer, rng: random.Random) -> SeatLayout:
    outward = heading(player.clock * 30 - 90)
    edge = _exit(0, outward)
    shoulders = {"left": _SEATED_SHOULDER_MM.conjugate(), "right": _SEATED_SHOULDER_MM}
    places = {hand: edge - outward * shoulders[hand] for hand in HANDS}
    inset_mm = rng.uniform(62, 92)
    rests = {hand: _exit(place - edge, outward) - outward * inset_mm for hand, place in places.items()}
    behind = {hand: rests[hand] + outward * (inset_mm - _SEATED_SHOULDER_MM.real) for hand in HANDS}
    return SeatLayout(-outward, edge, edge * _FRONT_SHARE, behind, rests)


def _exit(start: complex, direction: complex) -> complex:
    """Where a ray from within the view leaves it."""
    axes = ((start.real, direction.real, VIEW_MM.real), (start.imag, direction.imag, VIEW_MM.imag))
    reach = min((np.copysign(side / 2, step) - at) / step for at, step, side in axes if abs(step) > 1e-9)
    return complex(start + direction * reach)


def _card_places(rng: random.Random) -> tuple[complex, complex]:
    middle = complex(rng.choice((-1, 1)) * rng.uniform(140, 200), rng.uniform(-25, 25))
    apart = rng.choice((-64, 64)) * heading(rng.uniform(70, 110))
    return middle + apart, middle - apart


def _candidates(rng: random.Random, edge_mm: float) -> Array:
    half = np.array([VIEW_MM.real, VIEW_MM.imag]) / 2 - edge_mm
    return np.random.default_rng(rng.getrandbits(32)).uniform(-half, half, (7000, 2)).view(complex).ravel()


def _scatter(tokens: Sequence[str], spare: Array, rng: random.Random) -> dict[str, complex]:
    """Outward from the Moose, each on the most central place left, give or take."""
    homes = {MOOSE: 0j}
    others = [token for token in tokens if token != MOOSE]
    free = spare[np.argsort(np.hypot(spare.real / _FIELD_ASPECT, spare.imag))]
    for token in rng.sample(others, len(others)):
        free = _clear(free, [next(reversed(homes.values()))], _TOKEN_SPACING_MM)
        homes[token] = complex(free[rng.randrange(6)])
    return homes


def _clutter_places(
    count: int, spare: Array, homes: dict[str, complex], seats: dict[str, SeatLayout]
) -> tuple[complex, ...]:
    free = _clear(spare, homes.values(), _CLUTTER_ROOM_MM)
    free = free if len(free) else _clear(spare, homes.values(), _STASH_GAP_MM)
    busy = [seat.front_mm for seat in seats.values()]
    for _ in range(count):
        busy.append(complex(free[np.abs(free[:, None] - busy).min(axis=1).argmax()]))
    return tuple(busy[len(seats) :])


def _clear(places: Array, obstacles: Iterable[complex], room_mm: float) -> Array:
    return np.asarray(places[(np.abs(places[:, None] - list(obstacles)) >= room_mm).all(axis=1)])


def _nearest(places: Array, to_mm: complex) -> complex:
    return complex(places[np.abs(places - to_mm).argmin()])
