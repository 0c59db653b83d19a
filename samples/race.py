"""The presses of one round, as moves that touch down at exactly the scripted times."""

from dataclasses import dataclass, replace

from .arms import Arm
from .kinds import HANDS, Hand, heading, unit
from .motion import Limb, Move, braking, cut_short, falling, hurried, reach_s
from .script import Press, Round
from .stage import Knock, Stage

_FASTEST_REACTION_S = 0.2
_FASTEST_REACH_S = 0.2
_DWELL_S = 0.45  # a hand that leaves early first stays this long
_FINGER_MM = 13.0  # each hand on a token raises the next by this much
_ARCH_MM = complex(55, 48)  # from this far behind its fingertips, and this far aside, an arm roofs the table
_FACING = -0.6  # the cosine between two arms that come at each other


@dataclass(frozen=True)
class Landed:
    press: Press
    hand: Hand
    at_s: float
    on_fingers: bool
    pointing: complex
    left_s: float | None  # if it left before the round closed


def with_hands(stage: Stage, played: Round) -> Round:
    """The presses in order of landing, each with a hand, chosen so that a player's arms do not cross."""
    presses = list(played.presses)
    for player, seat in stage.layout.seats.items():
        named = {press.hand for press in presses if press.player == player}
        open_ = [n for n, press in enumerate(presses) if press.player == player and not press.hand]
        open_.sort(key=lambda n: (stage.places_mm[presses[n].token] / seat.facing).imag)
        free = [hand for hand in HANDS if hand not in named]
        if len(open_) > len(free):
            raise ValueError(f"{player} has two hands: say which of them presses twice.")
        if len(open_) == 1 < len(free):
            free = [stage.nearer_hand(player, stage.places_mm[presses[open_[0]].token])]
        for n, hand in zip(open_, free, strict=False):
            presses[n] = replace(presses[n], hand=hand)
    return replace(played, presses=tuple(sorted(presses, key=lambda press: press.after_s)))


def start_falsely(stage: Stage, limb: Limb, shown_s: float) -> None:
    out_mm = limb.rest_mm * 0.3 + limb.rest_mm / 6 * heading(stage.rng.uniform(-60, 60))
    limb.layer.hold(shown_s - 0.9, shown_s)
    limb.reach(shown_s - 0.9, out_mm, "open", height_mm=55)
    limb.go(limb.free_s, Move(out_mm * 0.95, "open", shown_s + 0.6 - limb.free_s, height_mm=48))


def run_race(stage: Stage, played: Round, shown_s: float) -> list[Landed]:
    landings: list[Landed] = []
    for number, press in enumerate(played.presses):
        again = any((press.player, press.hand) == (p.player, p.hand) for p in played.presses[number + 1 :])
        landings.append(_press(stage, press, shown_s, landings, again))
    return landings


def _press(stage: Stage, press: Press, shown_s: float, earlier: list[Landed], again: bool) -> Landed:
    assert press.hand is not None
    limb, at_s = stage.limbs[press.player, press.hand], shown_s + press.after_s
    own = [each for each in earlier if (each.press.player, each.hand) == (press.player, press.hand)]
    ready_s = own[-1].at_s + _DWELL_S if own else shown_s + _FASTEST_REACTION_S
    if at_s - ready_s < _FASTEST_REACH_S:
        raise ValueError(f"{press.player} cannot reach {press.token} in {press.after_s:.2f} s.")
    under = [each for each in earlier if each.press.token == press.token and (each.left_s or at_s) >= at_s]
    touch = _touch(stage, limb, press, under)
    moves = hurried(_approach(stage, press, touch, limb.arm.at(ready_s).place_mm), at_s - ready_s)
    # A hand that presses again leaves at once, so that its lift has a known time.
    moves = _stretched(moves, at_s - ready_s) if own and not own[-1].press.lifts else moves
    start_s = at_s - sum(move.lasts_s for move in moves)
    limb.layer.hold(start_s, _layer(stage, limb, touch, at_s, under))
    limb.go(start_s, *moves, *([_skid(stage, limb, touch)] if press.landing == "skid" else []))
    stage.knocks.append(Knock(at_s, stage.rng.uniform(0.3, 0.7) * (0.55 if touch.height_mm else 1)))
    if press.lifts:
        limb.withdraw(at_s + _DWELL_S)
    left_s = at_s + _DWELL_S if press.lifts or again else None
    return Landed(press, press.hand, at_s, touch.height_mm > 0, limb.arm.at(at_s).pointing, left_s)


def _layer(stage: Stage, limb: Limb, touch: Move, at_s: float, under: list[Landed]) -> float:
    """A later hand comes down on top, unless its token is beneath someone's raised wrist or forearm."""
    floor = max((stage.limbs[each.press.player, each.hand].layer.at(at_s) for each in under), default=0)
    arches = [
        layer
        for other in stage.limbs.values()
        if other is not limb
        and (layer := other.layer.at(at_s)) > floor
        and _arches(other.arm.at(at_s), touch)
    ]
    return (min(arches) + max(floor, min(arches) - 0.001)) / 2 if arches else at_s


def _arches(arm: Arm, touch: Move) -> bool:
    relative = (touch.to_mm - arm.place_mm) / arm.pointing
    return relative.real < -_ARCH_MM.real and abs(relative.imag) < _ARCH_MM.imag


def _stretched(moves: list[Move], to_s: float) -> list[Move]:
    spare_s = to_s - sum(move.lasts_s for move in moves)
    return [replace(moves[0], lasts_s=moves[0].lasts_s + spare_s), *moves[1:]]


def _touch(stage: Stage, limb: Limb, press: Press, under: list[Landed]) -> Move:
    """Where the fingers first touch, and how high."""
    centre = stage.places_mm[press.token]
    pointing = unit(centre - limb.shoulder_mm)
    aim = complex(stage.rng.uniform(-5, 5), stage.rng.uniform(-4, 4))
    aim -= 5 if press.landing == "skid" else 0
    if press.against and len(under) == 1 and (pointing / under[0].pointing).real < _FACING:
        first = stage.limbs[under[0].press.player, under[0].hand].arm.at(under[0].at_s + _DWELL_S)
        beside = first.place_mm - pointing * (18 + 8 * (press.landing == "skid"))
        if abs(beside - centre) < 19:  # or it would not be on the token
            return Move(beside, press.form, 0)
    return Move(centre + pointing * aim, press.form, 0, _FINGER_MM * len(under))


def _approach(stage: Stage, press: Press, touch: Move, from_mm: complex) -> list[Move]:
    rng, moves = stage.rng, []
    if press.feint:
        moves = _hover(stage, from_mm, replace(touch, to_mm=stage.places_mm[press.feint]))
        from_mm = moves[-1].to_mm
    if press.landing == "hover":
        drop = replace(touch, lasts_s=rng.uniform(0.06, 0.1), ease=falling)
        return [*moves, *_hover(stage, from_mm, touch), drop]
    lasts_s = reach_s(abs(touch.to_mm - from_mm)) * rng.uniform(0.8, 1.05)
    cut = rng.uniform(0.8, 0.87) if press.landing == "skid" else rng.uniform(0.8, 0.94)
    return [*moves, replace(touch, lasts_s=lasts_s, arc_mm=rng.uniform(35, 70), ease=cut_short(cut))]


def _hover(stage: Stage, from_mm: complex, touch: Move) -> list[Move]:
    """Mostly right over the token, and now and then short of it, ready to pounce."""
    rng = stage.rng
    over = touch.to_mm - unit(touch.to_mm - from_mm) * 30 * rng.random() ** 2
    arrive = Move(over, touch.pose, reach_s(abs(over - from_mm)), touch.height_mm + rng.uniform(25, 50), 15)
    drift = rng.uniform(0.5, 3) * heading(rng.uniform(0, 360))
    return [
        arrive,
        Move(over + drift, touch.pose, rng.uniform(0.1, 0.3), arrive.height_mm + rng.uniform(-3, 3)),
    ]


def _skid(stage: Stage, limb: Limb, touch: Move) -> Move:
    slide = unit(touch.to_mm - limb.rest_mm) * stage.rng.uniform(6, 14)
    return replace(touch, to_mm=touch.to_mm + slide, lasts_s=stage.rng.uniform(0.06, 0.13), ease=braking)
