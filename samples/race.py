"""The presses of one round, as moves that touch down at exactly the scripted times."""

from dataclasses import dataclass, replace

from .arms import Arm
from .kinds import HANDS, Hand, heading, unit
from .motion import Limb, Move, braking, cut_short, falling, hurried, reach_s, steady
from .script import ScriptedPress, ScriptedRound
from .skeleton import Pose
from .sliding import slide
from .stage import Knock, Stage

_FASTEST_REACTION_S = 0.2
_FASTEST_REACH_S = 0.2
_SKID_OVER_S = 0.45  # by then, a hand that skids has stopped
_SHORT_HOVER_S, _HOVER_NEEDS_S = 0.3, 0.9  # a hover is longer than the first only if the second is left over
_SHORT_OF_A_RIVAL_MM = (15.0, 60.0)
_SLIDE_SHARE = 0.75  # of the slaps on a free token
_WANDER_SHARE, _IDLE_WANDER_SHARE = 0.65, 0.2  # of the hands that will press, and of those that will not
_WANDER_MM_S = 420.0  # at most, on average over a leg
_HUNTING_POSES: tuple[Pose, ...] = ("open", "three_fingers", "three_fingers", "one_finger")
_SILENT_SHARE = 0.35  # of the presses in a noisy room
_FINGER_MM = 13.0  # each hand on a token raises the next by this much
_ARCH_MM = complex(55, 48)  # from this far behind its fingertips, and this far aside, an arm roofs the table
_FACING = -0.6  # the cosine between two arms that come at each other


@dataclass(frozen=True)
class LandedPress:
    press: ScriptedPress
    hand: Hand
    at_s: float
    on_fingers: bool
    pointing: complex
    place_mm: complex
    left_s: float | None  # if it left before the round closed


def with_hands(stage: Stage, played: ScriptedRound) -> ScriptedRound:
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


def run_race(stage: Stage, played: ScriptedRound, shown_s: float) -> list[LandedPress]:
    landings: list[LandedPress] = []
    for number, press in enumerate(played.presses):
        later = (p for p in played.presses[number + 1 :] if (press.player, press.hand) == (p.player, p.hand))
        landings.append(_press(stage, played, press, shown_s, landings, next(later, None)))
    if "search" in stage.script.habits and landings:
        _hunt_in_vain(stage, played, shown_s, landings[-1].at_s)
    return landings


def _press(
    stage: Stage,
    played: ScriptedRound,
    press: ScriptedPress,
    shown_s: float,
    earlier: list[LandedPress],
    again: ScriptedPress | None,
) -> LandedPress:
    """`again` is the same hand's next press."""
    assert press.hand is not None
    habits, rng = stage.script.habits, stage.habit_rng
    limb, at_s = stage.limbs[press.player, press.hand], shown_s + press.after_s
    own = [each for each in earlier if (each.press.player, each.hand) == (press.player, press.hand)]
    ready_s = (own and own[-1].left_s) or max(shown_s + _FASTEST_REACTION_S, limb.empty_s)
    if at_s - ready_s < _FASTEST_REACH_S:
        raise ValueError(f"{press.player} cannot reach {press.token} in {press.after_s:.2f} s.")
    under = [each for each in earlier if each.press.token == press.token and (each.left_s or at_s) >= at_s]
    touch = _touch(stage, limb, press, at_s, under)
    # No hand hovers in the way of one that lands before it.
    short_mm = rng.uniform(*_SHORT_OF_A_RIVAL_MM) if under and habits else 0
    moves = _approach(stage, press, touch, limb.arm.at(ready_s).place_mm, at_s - ready_s, short_mm)
    moves = hurried(moves, at_s - ready_s)
    # A hand that presses again leaves at once, so that its lift has a known time.
    moves = _stretched(moves, at_s - ready_s) if own and not own[-1].press.lifts else moves
    start_s = at_s - sum(move.lasts_s for move in moves)
    if "search" in habits and not own and rng.random() < _WANDER_SHARE:
        _wander(stage, limb, ready_s + rng.uniform(0, 0.8), start_s, layer=at_s)
    limb.layer.hold(start_s, _layer(stage, limb, touch, at_s, under))
    skid = _skid(stage, limb, touch) if press.landing == "skid" else None
    if "slide" in habits and not under and press.landing != "soft" and rng.random() < _SLIDE_SHARE:
        pressed = [each.token for each in played.presses]
        skid = slide(stage, limb, touch, press.token, at_s, pressed) or skid
    limb.go(start_s, *moves, *([skid] if skid else []))
    limb.pressing.hold(at_s, True)
    _knock(stage, press, touch, at_s)
    left_s = at_s + rng.uniform(*stage.script.pace.dwell_s) if press.lifts or again else None
    if left_s and again:
        left_s = min(left_s, (at_s + shown_s + again.after_s) / 2 + 0.1)
    if left_s and press.lifts:
        limb.withdraw(left_s)
    pointing = limb.arm.at(at_s).pointing
    return LandedPress(press, press.hand, at_s, touch.height_mm > 0, pointing, touch.to_mm, left_s)


def _knock(stage: Stage, press: ScriptedPress, touch: Move, at_s: float) -> None:
    force = stage.rng.uniform(0.3, 0.7) * (0.55 if touch.height_mm else 1)
    force *= 0.06 if press.landing == "soft" else 1
    silent = "room" in stage.script.habits and stage.habit_rng.random() < _SILENT_SHARE
    stage.knocks.append(Knock(at_s, 0 if silent else force, force))


def _wander(stage: Stage, limb: Limb, from_s: float, to_s: float, layer: float) -> bool:
    """A hand that roams in the air over its side of the table, if there is time for that."""
    rng, legs_s = stage.habit_rng, stage.script.pace.wander_s
    if to_s - from_s < legs_s[0]:
        return False
    limb.layer.hold(from_s, layer)
    stage.note("wander", from_s, limb)
    pose = rng.choice(_HUNTING_POSES)
    near = sorted(stage.layout.homes_mm.values(), key=lambda home: abs(home - limb.rest_mm))
    while from_s < to_s:
        here, lasts_s = limb.arm.at(from_s).place_mm, rng.uniform(*legs_s)
        way = rng.choice(near[: len(near) // 2]) - here
        # Now and then it all but stops, as if it had found something.
        way *= 0.05 if here != limb.rest_mm and rng.random() < 0.25 else 1
        way *= min(1, _WANDER_MM_S * lasts_s / (abs(way) + 1))
        from_s = limb.go(from_s, Move(here + way, pose, lasts_s, rng.uniform(35, 125)))
    return True


def _hunt_in_vain(stage: Stage, played: ScriptedRound, shown_s: float, last_s: float) -> None:
    rng = stage.habit_rng
    busy = {*((press.player, press.hand) for press in played.presses), *played.false_starts}
    for key, limb in stage.limbs.items():
        if key not in busy and rng.random() < _IDLE_WANDER_SHARE:
            from_s = max(shown_s + rng.uniform(0.4, 1.2), limb.free_s)
            if _wander(stage, limb, from_s, rng.uniform(from_s, last_s), layer=last_s + 0.01):
                limb.withdraw(limb.free_s)


def _layer(stage: Stage, limb: Limb, touch: Move, at_s: float, under: list[LandedPress]) -> float:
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


def _touch(stage: Stage, limb: Limb, press: ScriptedPress, at_s: float, under: list[LandedPress]) -> Move:
    """Where the fingers first touch, and how high."""
    centre = stage.places_mm[press.token]
    if under and (piece := stage.tokens[press.token].at(at_s)) and piece.held:
        centre = (centre + piece.place_mm) / 2  # it is still sliding
    pointing = unit(centre - limb.shoulder_mm)
    aim = complex(stage.rng.uniform(-5, 5), stage.rng.uniform(-4, 4))
    aim -= 5 if press.landing == "skid" else 0
    if press.against and len(under) == 1 and (pointing / under[0].pointing).real < _FACING:
        first = stage.limbs[under[0].press.player, under[0].hand].arm.at(under[0].at_s + _SKID_OVER_S)
        beside = first.place_mm - pointing * (18 + 8 * (press.landing == "skid"))
        if abs(beside - centre) < 19:  # or it would not be on the token
            return Move(beside, press.form, 0)
    return Move(centre + pointing * aim, press.form, 0, _FINGER_MM * len(under))


def _approach(
    stage: Stage, press: ScriptedPress, touch: Move, from_mm: complex, within_s: float, short_mm: float
) -> list[Move]:
    """Any wait before the landing is `short_mm` short of the token."""
    rng, pace, moves = stage.rng, stage.script.pace, []
    if press.feint:
        moves = _hover(stage, from_mm, replace(touch, to_mm=stage.places_mm[press.feint]), within_s / 2)
        from_mm, within_s = moves[-1].to_mm, within_s / 2
    wait = replace(touch, to_mm=touch.to_mm - unit(touch.to_mm - from_mm) * short_mm)
    if press.landing == "hover":
        drop = replace(touch, lasts_s=rng.uniform(*pace.drop_s), ease=falling)
        return [*moves, *_hover(stage, from_mm, wait, within_s), drop]
    if press.landing == "soft":
        over = wait.to_mm - unit(touch.to_mm - from_mm) * rng.uniform(0, 12)
        arrive = Move(
            over, touch.pose, reach_s(abs(over - from_mm)), touch.height_mm + rng.uniform(12, 30), 25
        )
        return [*moves, arrive, replace(touch, lasts_s=rng.uniform(*pace.soft_drop_s), ease=steady)]
    lasts_s = reach_s(abs(touch.to_mm - from_mm)) * rng.uniform(*pace.reach)
    cut = rng.uniform(0.8, 0.87) if press.landing == "skid" else rng.uniform(0.8, 0.94)
    return [*moves, replace(touch, lasts_s=lasts_s, arc_mm=rng.uniform(35, 70), ease=cut_short(cut))]


def _hover(stage: Stage, from_mm: complex, touch: Move, within_s: float) -> list[Move]:
    """Mostly right over the token, and now and then short of it, ready to pounce."""
    rng = stage.rng
    over = touch.to_mm - unit(touch.to_mm - from_mm) * 30 * rng.random() ** 2
    arrive = Move(over, touch.pose, reach_s(abs(over - from_mm)), touch.height_mm + rng.uniform(25, 50), 15)
    drift = rng.uniform(0.5, 3) * heading(rng.uniform(0, 360))
    lasts_s = min(rng.uniform(*stage.script.pace.hover_s), max(_SHORT_HOVER_S, within_s - _HOVER_NEEDS_S))
    return [arrive, Move(over + drift, touch.pose, lasts_s, arrive.height_mm + rng.uniform(-3, 3))]


def _skid(stage: Stage, limb: Limb, touch: Move) -> Move:
    slide = unit(touch.to_mm - limb.rest_mm) * stage.rng.uniform(6, 14)
    return replace(touch, to_mm=touch.to_mm + slide, lasts_s=stage.rng.uniform(0.06, 0.13), ease=braking)
