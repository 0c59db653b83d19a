"""The table in time: its arms and pieces, and the ways in which hands handle the pieces."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .arms import Arm
from .cards import printed_deck
from .kinds import CARD_MM, HANDS, Hand, heading, other_side, unit
from .layout import in_view, lay_out
from .motion import Limb, Move, Timeline, smooth
from .pieces import PiecePose
from .script import Script
from .skeleton import Stance

_JUST_UNDER = 1e-9  # a held piece's layer, below its hand's
_PILE_DEPTH = 3  # cards under these are hidden
_DECK_DEPTH = 3
_DECK_STRAY_MM = 13.0  # the furthest that a deck is pushed from its place
_CARD_CLEARANCE_MM = 72.0  # from a card's centre to a token's; only a corner may reach over the token
_LINGER_SHARE = 0.45  # of careless turns, after which a finger stays on the card
_STACKING = 1e-5  # a layer for each second, so that a token laid later lies on top


@dataclass(frozen=True)
class Knock:
    """Something that the microphone hears."""

    at_s: float
    loudness: float
    force: float = 0.0  # how hard it shakes the table, on the same scale


@dataclass(frozen=True)
class HandAction:
    """Something that a hand did, other than a press."""

    kind: str
    at_s: float
    player: str
    hand: Hand
    token: str | None
    style: str | None


class Stage:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.rng = random.Random(f"stage {script.seed}")
        # Habits draw from a stream of their own, so that one seed gives much the same game with and without.
        self.habit_rng = random.Random(f"habits {script.seed}")
        self.layout = lay_out(script)
        tempos = {player.name: self.habit_rng.uniform(*script.pace.carry) for player in script.players}
        self.limbs = {
            (player.name, hand): Limb(
                player.name, hand, player.build, self.layout.seats[player.name], tempos[player.name]
            )
            for player in script.players
            for hand in HANDS
        }
        self.tokens: dict[str, Timeline[PiecePose | None]] = {
            name: Timeline(PiecePose(name, script.rules.tokens, home, self._any_turn()))
            for name, home in self.layout.homes_mm.items()
        }
        self.places_mm = dict(self.layout.homes_mm)  # once all that is planned has happened
        self.knocks: list[Knock] = []
        self.actions: list[HandAction] = []
        self._props: list[Timeline[PiecePose | None]] = [
            Timeline(PiecePose(number, "colour", place, heading(70 + 50 * number), layer=1))
            for number, place in enumerate(self.layout.props_mm)
        ]
        self.props_free_s = [0.0] * len(self._props)
        self._deck_mm, self._faces_mm = self.layout.deck_mm, [self.layout.pile_mm]
        self._deck_turn = self._any_turn()
        self._deck: list[Timeline[PiecePose | None]] = [
            Timeline(self._decoy(n)) for n in range(-_DECK_DEPTH, 0)
        ]
        self._top = self._decoy(0)
        self._cards: list[Timeline[PiecePose | None]] = [Timeline(self._top)]

    @property
    def quiet_s(self) -> float:
        return max(limb.free_s for limb in self.limbs.values())

    def pieces(self) -> list[Timeline[PiecePose | None]]:
        return [*self.tokens.values(), *self._deck, *self._cards, *self._props]

    def note(
        self, kind: str, at_s: float, limb: Limb, token: str | None = None, style: str | None = None
    ) -> None:
        self.actions.append(HandAction(kind, at_s, limb.player, limb.hand, token, style))

    def has_room(self, token: str, place_mm: complex, spacing_mm: float, ignoring: str = "") -> bool:
        """Whether the token could lie there: in view, off the cards, and so far from the other tokens."""
        others = (at for name, at in self.places_mm.items() if name not in (token, ignoring))
        return (
            in_view(place_mm)
            and all(abs(place_mm - at) >= _CARD_CLEARANCE_MM for at in (self._deck_mm, *self._faces_mm))
            and all(abs(place_mm - at) >= spacing_mm for at in others)
        )

    def nearer_hand(self, player: str, place_mm: complex) -> Hand:
        return min(HANDS, key=lambda hand: abs(self.limbs[player, hand].shoulder_mm - place_mm))

    def idlest_limb(self, player: str) -> Limb:
        return min((self.limbs[player, hand] for hand in HANDS), key=lambda limb: limb.free_s)

    def carry_token(self, limb: Limb, from_s: float, token: str, to_mm: complex, why: str = "lay") -> float:
        """Returns when it is put down."""
        return self.carry_tokens(limb, from_s, {token: to_mm}, why)[token]

    def carry_tokens(
        self, limb: Limb, from_s: float, to_mm: dict[str, complex], why: str
    ) -> dict[str, float]:
        """Picks all of them up, then puts them down one by one. Returns when each is put down."""
        loads = [_Load([self.tokens[token]], self.places_mm[token], place) for token, place in to_mm.items()]
        downs_s = {}
        for token, (up_s, down_s) in zip(to_mm, self._carry(limb, from_s, loads), strict=True):
            self.note(why, up_s, limb, token, "together" if len(loads) > 1 else None)
            downs_s[token] = down_s
        self.places_mm |= to_mm
        return downs_s

    def carry_prop(self, limb: Limb, from_s: float, number: int, to_mm: complex) -> None:
        prop = self._props[number].at(math.inf)
        assert prop is not None
        ((up_s, down_s),) = self._carry(limb, from_s, [_Load([self._props[number]], prop.place_mm, to_mm)])
        self.note("phone" if number % 2 else "mug", up_s, limb)
        self.knocks.append(Knock(down_s, 0.2))
        self.props_free_s[number] = limb.free_s

    def clear_pile(self, limb: Limb, from_s: float) -> None:
        pile = [card for card in self._cards[:-1] if card.at(math.inf)]
        ((_, down_s),) = self._carry(limb, from_s, [_Load(pile, self.layout.pile_mm, self.out_of_view(limb))])
        for card in pile:
            card.hold(down_s, None)

    def out_of_view(self, limb: Limb) -> complex:
        return (limb.rest_mm + 3 * limb.shoulder_mm) / 4

    def turning_limb(self, player: str) -> Limb:
        return self.limbs[player, self.nearer_hand(player, self.layout.deck_mm)]

    def turn_card(self, player: str, from_s: float, objects: tuple[str, ...], peeked: bool) -> float:
        """Returns when the card lies face up, which is no sooner than the last token is about to be put down.

        A proper turn lifts the far edge, so the face looks away from the leader; a peek lifts the near one.
        """
        limb, careless = self.turning_limb(player), "cards" in self.script.habits
        edge = unit(self._deck_mm - limb.shoulder_mm) * (-1 if peeked else 1)
        place = self.layout.pile_mm + self.rng.uniform(0, 4) * self._any_turn()
        turn = self._deck_turn * heading(self.rng.uniform(-12, 12))
        if careless:
            place, turn = self._anywhere_near_the_deck(), heading(self.habit_rng.uniform(0, 360))
        face = PiecePose(objects, self.script.rules.cards, place, turn, layer=len(self._cards))
        limb.layer.hold(from_s, from_s)
        gripped_s = limb.reach(from_s, self._deck_mm + edge * _Flip.GRIP_MM, "carrying") + self._grip_s()
        lasts_s = self.rng.uniform(*self.script.pace.flip_s)
        gripped_s = max(gripped_s, *(each.empty_s - 0.25 - lasts_s for each in self.limbs.values()))
        flip = _Flip(limb, self._top, face, edge, gripped_s, lasts_s, from_s)
        self._perform(flip, careless)
        return flip.end_s

    def _anywhere_near_the_deck(self) -> complex:
        rng = self.habit_rng
        for _ in range(200):
            place = self._deck_mm + rng.uniform(105, 175) * heading(rng.uniform(0, 360))
            clear = all(abs(place - at) >= _CARD_CLEARANCE_MM for at in self.places_mm.values())
            if clear and self.layout.stash_distance_mm(place) >= _CARD_CLEARANCE_MM:
                self._faces_mm.append(place)
                return place
        return self.layout.pile_mm

    def _perform(self, flip: "_Flip", careless: bool) -> None:
        limb, leaves_s = flip.limb, flip.end_s
        self._cards[-1].follow(flip.from_s, flip.card)
        self._cards[-1].hold(flip.end_s, flip.face)
        limb.arm.follow(flip.from_s, flip.arm)
        self.note("turn", flip.from_s, limb)
        if careless and self.habit_rng.random() < _LINGER_SHARE:
            on_card = (limb.arm.at(flip.end_s).place_mm * 3 + flip.face.place_mm) / 4
            leaves_s = limb.go(flip.end_s, Move(on_card, "one_finger", 0.2))
            leaves_s += self.habit_rng.uniform(*self.script.pace.linger_s)
            self.note("finger on card", flip.end_s, limb)
        limb.withdraw(leaves_s)
        self.knocks.append(Knock(flip.end_s, 0.08))
        if len(self._cards) > _PILE_DEPTH and not careless:
            self._cards[-1 - _PILE_DEPTH].hold(flip.end_s, None)
        self._top = self._decoy(0)
        self._cards.append(Timeline(None))
        self._cards[-1].hold(flip.from_s, self._top)
        if careless:
            self._drag_deck(flip.from_s)

    def _drag_deck(self, from_s: float) -> None:
        """The card that is drawn takes the rest of the deck a little way with it."""
        rng = self.habit_rng
        to_mm = self.layout.deck_mm + rng.uniform(3, _DECK_STRAY_MM) * heading(rng.uniform(0, 360))
        by_mm, turn_deg, steps = to_mm - self._deck_mm, rng.uniform(-9, 9), 6
        for track in (*self._deck, self._cards[-1]):
            card = track.at(from_s)
            assert card is not None
            for step in range(1, steps + 1):
                place, turn = by_mm * step / steps, heading(turn_deg * step / steps)
                self._top = replace(card, place_mm=card.place_mm + place, turn=card.turn * turn)
                track.hold(from_s + 0.03 * step, self._top)
        self._deck_mm, self._deck_turn = to_mm, self._deck_turn * heading(turn_deg)

    def _carry(self, limb: Limb, from_s: float, loads: Sequence["_Load"]) -> list[tuple[float, float]]:
        """Returns when each load is picked up, and when it is put down."""
        # A hand that is out already keeps its place in the heap.
        layer = limb.layer.at(from_s) if limb.layer.at(from_s) > 0 else from_s
        limb.layer.hold(from_s, layer)
        at_s, ups_s, times_s = from_s, [], []
        for load in loads:
            at_s = limb.reach(at_s, load.from_mm, "carrying") + self._grip_s() / 2
            ups_s.append(at_s)
        for load, up_s in zip(loads, ups_s, strict=True):
            down_s = limb.reach(at_s, load.to_mm, "carrying")
            for track in load.pieces:
                if piece := track.at(math.inf):
                    grip = _Grip(limb, piece, limb.arm.at(up_s), layer)
                    laid_layer = math.floor(piece.layer) + down_s * _STACKING
                    track.follow(up_s, grip.piece)
                    track.hold(down_s, replace(grip.piece(down_s + 1e-9), held=False, layer=laid_layer))
            self.knocks.append(Knock(down_s, 0.05))
            times_s.append((up_s, down_s))
            at_s = down_s + self._grip_s()
        limb.empty_s = at_s
        limb.withdraw(at_s)
        return times_s

    def _grip_s(self) -> float:
        return self.habit_rng.uniform(*self.script.pace.grip_s)

    def _decoy(self, layer: int) -> PiecePose:
        place = self._deck_mm + layer * (0.5 + 0.7j)
        turn = self._deck_turn * heading(self.rng.uniform(-2, 2))
        return PiecePose(
            self.rng.choice(printed_deck()), other_side(self.script.rules.cards), place, turn, layer
        )

    def _any_turn(self) -> complex:
        return heading(self.rng.uniform(0, 360))


@dataclass(frozen=True)
class _Load:
    pieces: list[Timeline[PiecePose | None]]
    from_mm: complex
    to_mm: complex


@dataclass(frozen=True)
class _Grip:
    limb: Limb
    lying: PiecePose
    taking: Arm
    layer: float

    def piece(self, at_s: float) -> PiecePose:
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
    back: PiecePose
    face: PiecePose
    edge: complex
    from_s: float
    lasts_s: float
    layer: float

    @property
    def end_s(self) -> float:
        return self.from_s + self.lasts_s

    def card(self, at_s: float) -> PiecePose:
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
