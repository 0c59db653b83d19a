"""A token that skids under the fingers that slap it, and shoves its neighbours."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from .kinds import MOOSE, TOKEN_MM, heading, unit
from .motion import Limb, Move, braking
from .pieces import PiecePose
from .stage import Stage

_SLIDE_MM = (4.0, 33.0)
_MOOSE_STRAY_MM = 10.0  # people take care to keep the Moose in its place


def slide(
    stage: Stage, limb: Limb, touch: Move, token: str, at_s: float, pressed: Collection[str]
) -> Move | None:
    """Moves the token, and returns the hand's move with it. Tokens that are `pressed` are never shoved."""
    rng, place = stage.habit_rng, stage.places_mm[token]
    by_mm = unit(touch.to_mm - limb.rest_mm) * heading(rng.uniform(-30, 30)) * rng.uniform(*_SLIDE_MM)
    lasts_s = 0.06 + abs(by_mm) * rng.uniform(0.002, 0.005)
    while abs(by_mm) >= _SLIDE_MM[0]:
        shoves = _shoves(stage, token, place + by_mm, pressed)
        if shoves is not None:
            _glide(stage, token, place + by_mm, at_s, lasts_s)
            stage.note("slide", at_s, limb, token)
            for other, to_mm in shoves.items():
                # It is hit once the gap between the two has closed.
                share = min(1, abs(to_mm - stage.places_mm[other]) / abs(by_mm))
                hit_s = at_s + lasts_s * (1 - share**0.5)
                _glide(stage, other, to_mm, hit_s, at_s + lasts_s - hit_s)
                stage.note("shove", hit_s, limb, other)
            return replace(touch, to_mm=touch.to_mm + by_mm, lasts_s=lasts_s, ease=braking)
        by_mm *= 0.7
    return None


def _shoves(stage: Stage, token: str, to_mm: complex, pressed: Collection[str]) -> dict[str, complex] | None:
    """Where the tokens in the way end up, or None if there is no room."""
    strays = token == MOOSE and abs(to_mm - stage.layout.homes_mm[MOOSE]) > _MOOSE_STRAY_MM
    if strays or not stage.has_room(token, to_mm, 0):
        return None
    shoves = {}
    for other, place in stage.places_mm.items():
        # One that overlaps it already is not hit edge to edge.
        if abs(place - to_mm) < TOKEN_MM <= abs(place - stage.places_mm[token]):
            shoves[other] = to_mm + unit(place - to_mm) * (TOKEN_MM + 0.5)
            if (
                other == MOOSE
                or other in pressed
                or not stage.has_room(other, shoves[other], TOKEN_MM, token)
            ):
                return None
    return shoves


def _glide(stage: Stage, token: str, to_mm: complex, from_s: float, lasts_s: float) -> None:
    track = stage.tokens[token]
    piece = track.at(from_s)
    assert piece is not None
    glide = _Glide(
        piece, to_mm, stage.habit_rng.uniform(-0.6, 0.6) * abs(to_mm - piece.place_mm), from_s, lasts_s
    )
    track.follow(from_s, glide.piece)
    track.hold(
        from_s + lasts_s, replace(glide.piece(from_s + lasts_s), held=False, layer=max(0, piece.layer))
    )
    stage.places_mm[token] = to_mm


@dataclass(frozen=True)
class _Glide:
    lying: PiecePose
    to_mm: complex
    spin_deg: float
    from_s: float
    lasts_s: float

    def piece(self, at_s: float) -> PiecePose:
        share = braking((at_s - self.from_s) / self.lasts_s)
        place = self.lying.place_mm + (self.to_mm - self.lying.place_mm) * share
        turn = self.lying.turn * heading(self.spin_deg * share)
        return replace(self.lying, place_mm=place, turn=turn, held=True, layer=-2)
