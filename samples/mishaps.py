"""Spoils a clean round in the way that a flag names."""

import random
from dataclasses import replace

from .kinds import HANDS, MOOSE
from .rulings import FlagKind, TrueState
from .script import Form, ScriptedPress, ScriptedRound

MOOSE_SHOWN: dict[FlagKind | None, bool] = {
    "moose_missed": True,
    "unpaid_penalty": True,
    "false_moose": False,
}

_BAD_FORMS: tuple[Form, ...] = ("one_finger", "flat_palm", "fist")
_SECOND_PRESS_S = 0.9


def with_mishap(
    played: ScriptedRound, kind: FlagKind, standing: TrueState, rng: random.Random
) -> ScriptedRound:
    """One random attempt at the mishap. It may fail: a player without tokens cannot leave a fine unpaid."""
    press = rng.choice(played.presses)
    rival = rng.choice([player for player in standing.players if player != press.player])
    bystander = rng.choice([player for player in standing.players if player != played.by])
    match kind:
        case "peeked":
            return replace(played, peeked=True)
        case "wrong_leader":
            return replace(played, by=bystander)
        case "false_start":
            return replace(_handed(played, bystander), false_starts=((bystander, rng.choice(HANDS)),))
        case "moose_moved":
            return replace(played, moves_moose=rival)
        case "unpaid_penalty":
            return replace(played, unpaid=(rival,))
        case "wrong_take":
            return _taken_wrongly(played, press, rival, standing)
        case "moose_missed":
            return _instead(played, press)
        case "false_moose":
            return _instead(played, press, replace(press, token=MOOSE))
        case "bad_form":
            return _instead(played, press, replace(press, form=rng.choice(_BAD_FORMS)))
        case "lifted":
            return _lifted(played, press, rng)


def _instead(played: ScriptedRound, old: ScriptedPress, *new: ScriptedPress) -> ScriptedRound:
    return replace(played, presses=(*(press for press in played.presses if press != old), *new))


def _handed(played: ScriptedRound, player: str) -> ScriptedRound:
    hands = iter(HANDS)
    presses = (replace(each, hand=next(hands)) if each.player == player else each for each in played.presses)
    return replace(played, presses=tuple(presses))


def _taken_wrongly(
    played: ScriptedRound, press: ScriptedPress, taker: str, standing: TrueState
) -> ScriptedRound:
    first = min((each for each in played.presses if each.token == press.token), key=lambda each: each.after_s)
    if first != press or press.token == MOOSE or press.token in standing.owners:
        return played
    return replace(played, wrong_takes=((taker, press.token),))


def _lifted(played: ScriptedRound, press: ScriptedPress, rng: random.Random) -> ScriptedRound:
    """Either the hand goes home early, or it goes on to a second token."""
    if rng.random() < 0.5:
        return _instead(played, press, replace(press, lifts=True))
    played = _handed(played, press.player)
    first = next(each for each in played.presses if each.player == press.player)
    token = rng.choice([name for name in played.card if name not in (first.token, MOOSE)])
    second = ScriptedPress(first.player, token, first.after_s + _SECOND_PRESS_S, first.hand)
    return _instead(played, first, first, second)
