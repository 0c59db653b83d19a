"""The start of a game: the tokens lie in a heap, and flat hands push them apart a few at a time."""

import math
from dataclasses import dataclass, replace

from .kinds import heading
from .motion import Move, reach_s, smooth
from .pieces import PiecePose
from .stage import Knock, Stage

_HEAP_RADIUS_MM = 62.0
_HANDFUL = 4
_PALM_MM = 10.0  # above the table, with tokens under it


def spread_heap(stage: Stage) -> None:
    rng, homes = stage.habit_rng, stage.layout.homes_mm
    left = sorted(homes, key=lambda token: -abs(homes[token]))
    start_s = rng.uniform(0.5, 1.2)
    while left:
        handful = sorted(left, key=lambda token: abs(homes[token] - homes[left[0]]))[:_HANDFUL]
        left = [token for token in left if token not in handful]
        to_mm = sum(homes[token] for token in handful) / len(handful)
        from_mm = to_mm * min(1, _HEAP_RADIUS_MM * 0.6 / abs(to_mm)) if to_mm else 0j
        limb = min(stage.limbs.values(), key=lambda each: each.free_s + abs(each.rest_mm - to_mm) / 700)
        at_s = max(start_s, limb.free_s)
        start_s += rng.uniform(0.05, 0.25)
        limb.layer.hold(at_s, at_s)
        down_s = limb.reach(at_s, from_mm, "flat_palm", _PALM_MM)
        lasts_s = reach_s(abs(to_mm - from_mm)) * rng.uniform(1.1, 1.6)
        limb.go(down_s, Move(to_mm, "flat_palm", lasts_s, _PALM_MM))
        stage.note("spread", down_s, limb)
        stage.knocks.append(Knock(down_s, 0.06))
        for token in handful:
            laid = stage.tokens[token].at(0)
            assert laid is not None
            aside = _HEAP_RADIUS_MM * 0.6 * math.sqrt(rng.random()) * heading(rng.uniform(0, 360))
            turn = heading(rng.uniform(0, 360))
            heaped = replace(laid, place_mm=from_mm + aside, turn=laid.turn * turn, layer=len(left) / 100)
            stage.tokens[token].hold(-1, heaped)
            stage.tokens[token].follow(down_s, _Push(heaped, laid, down_s, lasts_s).piece)
            stage.tokens[token].hold(down_s + lasts_s, laid)
    for limb in stage.limbs.values():
        if limb.free_s:
            limb.withdraw(limb.free_s)


@dataclass(frozen=True)
class _Push:
    heaped: PiecePose
    laid: PiecePose
    from_s: float
    lasts_s: float

    def piece(self, at_s: float) -> PiecePose:
        share, start, end = smooth((at_s - self.from_s) / self.lasts_s), self.heaped, self.laid
        place = start.place_mm + (end.place_mm - start.place_mm) * share
        turn = start.turn * (end.turn / start.turn) ** share
        return replace(start, place_mm=place, turn=turn, held=True, layer=-2)
