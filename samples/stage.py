"""The table in time: its arms and pieces, and the ways in which hands handle the pieces."""

import math
import random
from dataclasses import dataclass, replace

from .arms import Arm
from .cards import printed_deck
from .kinds import CARD_MM, HANDS, Hand, heading, other_side, unit
from .layout import lay_out
from .motion import Limb, Timeline, smooth
from .pieces import Piece
from .script import Script
from .skeleton import Stance

_GRIP_S = 0.12  # to take hold of a piece, or to let go of it
_JUST_UNDER = 1e-9  # a held piece's layer, below its hand's
_PILE_DEPTH = 3  # cards under these are hidden
_DECK_DEPTH = 3


@dataclass(frozen=True)
class Knock:
    """Something that the microphone hears."""

    at_s: float
    loudness: float


class Stage:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.rng = random.Random(f"stage {script.seed}")
        self.layout = lay_out(script)
        self.limbs = {
            (player.name, hand): Limb(player.name, hand, player.build, self.layout.seats[player.name])
            for player in script.players
            for hand in HANDS
        }
        self.tokens: dict[str, Timeline[Piece | None]] = {
            name: Timeline(Piece(name, script.rules.tokens, home, self._any_turn()))
            for name, home in self.layout.homes_mm.items()
        }
        self.places_mm = dict(self.layout.homes_mm)  # once all that is planned has happened
        self.knocks: list[Knock] = []
        self._deck_turn = self._any_turn()
        self._deck: list[Timeline[Piece | None]] = [Timeline(self._decoy(n)) for n in range(-_DECK_DEPTH, 0)]
        self._top = self._decoy(0)
        self._cards: list[Timeline[Piece | None]] = [Timeline(self._top)]

    @property
    def quiet_s(self) -> float:
        return max(limb.free_s for limb in self.limbs.values())

    def pieces(self) -> list[Timeline[Piece | None]]:
        return [*self.tokens.values(), *self._deck, *self._cards]

    def nearer_hand(self, player: str, place_mm: complex) -> Hand:
        return min(HANDS, key=lambda hand: abs(self.limbs[player, hand].shoulder_mm - place_mm))

    def idlest_limb(self, player: str) -> Limb:
        return min((self.limbs[player, hand] for hand in HANDS), key=lambda limb: limb.free_s)

    def carry_token(self, limb: Limb, from_s: float, token: str, to_mm: complex) -> float:
        """Returns when it is put down."""
        down_s = self._carry(limb, from_s, [self.tokens[token]], self.places_mm[token], to_mm)
        self.places_mm[token] = to_mm
        return down_s

    def clear_pile(self, limb: Limb, from_s: float) -> None:
        pile = self._cards[-1 - _PILE_DEPTH : -1]
        down_s = self._carry(limb, from_s, pile, self.layout.pile_mm, self.out_of_view(limb))
        for card in pile:
            card.hold(down_s, None)

    def out_of_view(self, limb: Limb) -> complex:
        return (limb.rest_mm + 3 * limb.shoulder_mm) / 4

    def turn_card(self, player: str, from_s: float, objects: tuple[str, ...], peeked: bool) -> float:
        """Returns when the card lies face up.

        A proper turn lifts the far edge, so the face looks away from the leader; a peek lifts the near one.
        """
        limb = self.limbs[player, self.nearer_hand(player, self.layout.deck_mm)]
        edge = unit(self.layout.deck_mm - limb.shoulder_mm) * (-1 if peeked else 1)
        place = self.layout.pile_mm + self.rng.uniform(0, 4) * self._any_turn()
        turn = self._deck_turn * heading(self.rng.uniform(-12, 12))
        face = Piece(objects, self.script.rules.cards, place, turn, layer=len(self._cards))
        limb.layer.hold(from_s, from_s)
        gripped_s = limb.reach(from_s, self.layout.deck_mm + edge * _Flip.GRIP_MM, "carrying") + _GRIP_S
        flip = _Flip(limb, self._top, face, edge, gripped_s, self.rng.uniform(0.4, 0.55), from_s)
        self._perform(flip)
        return flip.end_s

    def _perform(self, flip: "_Flip") -> None:
        self._cards[-1].follow(flip.from_s, flip.card)
        self._cards[-1].hold(flip.end_s, flip.face)
        flip.limb.arm.follow(flip.from_s, flip.arm)
        flip.limb.withdraw(flip.end_s)
        self.knocks.append(Knock(flip.end_s, 0.08))
        if len(self._cards) > _PILE_DEPTH:
            self._cards[-1 - _PILE_DEPTH].hold(flip.end_s, None)
        self._top = self._decoy(0)
        self._cards.append(Timeline(None))
        self._cards[-1].hold(flip.from_s, self._top)

    def _carry(
        self, limb: Limb, from_s: float, load: list[Timeline[Piece | None]], from_mm: complex, to_mm: complex
    ) -> float:
        # A hand that is out already keeps its place in the heap.
        layer = limb.layer.at(from_s) if limb.layer.at(from_s) > 0 else from_s
        limb.layer.hold(from_s, layer)
        up_s = limb.reach(from_s, from_mm, "carrying") + _GRIP_S / 2
        down_s = limb.reach(up_s, to_mm, "carrying")
        for track in load:
            if piece := track.at(math.inf):
                grip = _Grip(limb, piece, limb.arm.at(up_s), layer)
                track.follow(up_s, grip.piece)
                track.hold(down_s, replace(grip.piece(down_s + 1e-9), held=False, layer=piece.layer))
        self.knocks.append(Knock(down_s, 0.05))
        limb.withdraw(down_s + _GRIP_S)
        return down_s

    def _decoy(self, layer: int) -> Piece:
        place = self.layout.deck_mm + layer * (0.5 + 0.7j)
        turn = self._deck_turn * heading(self.rng.uniform(-2, 2))
        return Piece(self.rng.choice(printed_deck()), other_side(self.script.rules.cards), place, turn, layer)

    def _any_turn(self) -> complex:
        return heading(self.rng.uniform(0, 360))


@dataclass(frozen=True)
class _Grip:
    limb: Limb
    lying: Piece
    taking: Arm
    layer: float

    def piece(self, at_s: float) -> Piece:
        arm = self.limb.arm.at(at_s)
        place = self.lying.place_mm + arm.place_mm - self.taking.place_mm
        turn = self.lying.turn * arm.pointing / self.taking.pointing
        layer = self.layer - _JUST_UNDER
        return replace(self.lying, place_mm=place, turn=turn, height_mm=arm.height_mm, held=True, layer=layer)


@dataclass(frozen=True)
class _Flip:
    """A card on its way from the deck to the pile, held by the edge that rises."""

    GRIP_MM = 0.42 * CARD_MM

    limb: Limb
    back: Piece
    face: Piece
    edge: complex
    from_s: float
    lasts_s: float
    layer: float

    @property
    def end_s(self) -> float:
        return self.from_s + self.lasts_s

    def card(self, at_s: float) -> Piece:
        place, angle = self._progress(at_s)
        upper, raised = (self.back, angle) if angle < math.pi / 2 else (self.face, angle - math.pi)
        lifted = replace(upper, place_mm=place, height_mm=CARD_MM / 2 * math.sin(angle), held=True)
        return replace(lifted, layer=self.layer - _JUST_UNDER, raised_edge=self.edge, raised_rad=raised)

    def arm(self, at_s: float) -> Arm:
        place, angle = self._progress(at_s)
        grip = place + self.edge * self.GRIP_MM * math.cos(angle)
        return self.limb.posed(Stance("carrying"), grip, (CARD_MM / 2 + self.GRIP_MM) * math.sin(angle))

    def _progress(self, at_s: float) -> tuple[complex, float]:
        share = smooth(min(1, (at_s - self.from_s) / self.lasts_s))
        return self.back.place_mm + (self.face.place_mm - self.back.place_mm) * share, math.pi * share
