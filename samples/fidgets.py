"""What idle hands do between rounds: point, wave, tidy a token, and move a mug or a phone."""

from collections.abc import Collection

from .kinds import MOOSE, TOKEN_MM, heading
from .motion import Limb, Move
from .stage import Stage

_FIDGETS_A_ROUND = (0, 1, 1, 2, 3)
_NEAR_MM = 430.0  # nobody stretches further than this for a fidget


def fidget(stage: Stage, from_s: float, in_play: Collection[str]) -> None:
    """Tokens `in_play` are on their way somewhere, and are left alone."""
    rng = stage.habit_rng
    idlest = sorted(stage.limbs.values(), key=lambda limb: (max(limb.free_s, from_s), rng.random()))
    for limb in idlest[: rng.choice(_FIDGETS_A_ROUND)]:
        start_s = max(limb.free_s, from_s) + rng.uniform(0, 0.3)
        near = [
            token
            for token, place in stage.places_mm.items()
            if abs(place - limb.rest_mm) < _NEAR_MM and token != MOOSE and token not in in_play
        ]
        kind = rng.choice(("point", "wave", "tidy", "prop"))
        if (kind == "prop" and _move_prop(stage, limb, start_s)) or not near:
            continue
        token = rng.choice(near)
        in_play = [*in_play, token]
        {"point": _point, "wave": _wave}.get(kind, _tidy)(stage, limb, start_s, token)


def _point(stage: Stage, limb: Limb, from_s: float, token: str) -> None:
    """One finger, just above the token or on it."""
    rng, place = stage.habit_rng, stage.places_mm[token]
    height_mm = rng.choice((0, rng.uniform(15, 60)))
    limb.layer.hold(from_s, from_s)
    there_s = limb.reach(from_s, place, "one_finger", height_mm)
    stage.note("point", there_s, limb, token, "in the air" if height_mm else "touching")
    limb.withdraw(there_s + rng.uniform(0.15, 0.6))


def _wave(stage: Stage, limb: Limb, from_s: float, token: str) -> None:
    rng, place = stage.habit_rng, (stage.places_mm[token] + limb.rest_mm) / 2
    limb.layer.hold(from_s, from_s)
    there_s = limb.reach(from_s, place, "open", rng.uniform(60, 140))
    stage.note("wave", there_s, limb)
    swing = rng.uniform(25, 70) * heading(rng.uniform(0, 360))
    swings = (
        Move(place + side * swing, "open", rng.uniform(0.2, 0.35), rng.uniform(60, 140)) for side in (1, -1)
    )
    limb.withdraw(limb.go(there_s, *swings))


def _tidy(stage: Stage, limb: Limb, from_s: float, token: str) -> None:
    rng, place = stage.habit_rng, stage.places_mm[token]
    for _ in range(12):
        to_mm = place + rng.uniform(6, 25) * heading(rng.uniform(0, 360))
        if stage.has_room(token, to_mm, TOKEN_MM + 3):
            stage.carry_token(limb, from_s, token, to_mm, "tidy")
            return


def _move_prop(stage: Stage, limb: Limb, from_s: float) -> bool:
    """False if there is none within reach."""
    for number, home in enumerate(stage.layout.props_mm):
        if abs(home - limb.rest_mm) < _NEAR_MM and stage.props_free_s[number] < from_s:
            aside = stage.habit_rng.uniform(10, 30) * heading(stage.habit_rng.uniform(0, 360))
            stage.carry_prop(limb, from_s, number, home + aside)
            return True
    return False
