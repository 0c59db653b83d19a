"""Whether each correction counts in its round, and if not, what outranks it."""

from dataclasses import replace

from referee.record.events import (
    AddPress,
    CatchUp,
    Correction,
    FixCard,
    FixForm,
    FixObject,
    PutRight,
    Ruling,
    VoidPress,
    VoidRound,
)
from referee.rules.outcome import Amendment, Outranked, RuledRound
from referee.rules.plays import Play, PressCorrection, is_meant


def with_amendments(ruled: RuledRound, play: Play, moose: str | None) -> RuledRound:
    def marked(amendment: Amendment) -> Amendment:
        outranked = None if amendment.undone else _outranked(amendment.correction, ruled, play, moose)
        return replace(amendment, outranked=outranked)

    return replace(ruled, amendments=tuple(map(marked, play.amendments)))


def _outranked(line: Correction, ruled: RuledRound, play: Play, moose: str | None) -> Outranked | None:
    if ruled.after_end:
        return "after_end"
    if play.void and not isinstance(line, VoidRound | CatchUp | PutRight):
        return "void_round"
    match line:
        case Ruling():
            return _of_ruling(line, ruled, play) or _by_holdings(line.token, ruled, play)
        case AddPress() | VoidPress() | FixForm():
            return _of_press(line, ruled) or _of_its_token(line, ruled, play, moose)
        case FixCard() if set(line.objects) != set(ruled.card):
            return "later"
        case FixObject() if line.on_card != (line.token in ruled.card):
            return "later"
        case CatchUp(missed_round=False):
            last_word = play.caught_up_before if line.before else play.caught_up
            return "later" if line.owners and not line.owners.items() & last_word.items() else None
    return None


def _of_ruling(line: Ruling, ruled: RuledRound, play: Play) -> Outranked | None:
    if not (line.token in ruled.card or play.is_doubted(line.token)):
        return "off_card"
    if line.player != play.rulings[line.token].player:
        return "later"
    call = ruled.call_on(line.token)
    return "presses" if line.player != (call and call.player) else None


def _of_press(line: PressCorrection, ruled: RuledRound) -> Outranked | None:
    meant = [judged for judged in ruled.presses if is_meant(judged.press, line)]
    if not meant:
        return "no_press"
    if isinstance(line, VoidPress):
        return None if any(judged.void == "struck_out" for judged in meant) else "later"
    is_to_count = isinstance(line, AddPress) or line.three_fingers
    if is_to_count == any(judged.void is None for judged in meant):
        return None
    for judged in meant:
        if judged.void == "hand_spent" or judged.void == "false_start":
            return judged.void if is_to_count else None
    return "later" if is_to_count or any(judged.press.three_fingers for judged in meant) else "any_fingers"


def _of_its_token(
    line: PressCorrection, ruled: RuledRound, play: Play, moose: str | None
) -> Outranked | None:
    call = ruled.call_on(line.token)
    if call and call.reason == "ruled":
        return "ruling"
    if line.token == moose:
        return None if moose in play.corrected_tokens else "not_shown"
    if call is None and isinstance(line, AddPress):
        return "not_shown"
    return _by_holdings(line.token, ruled, play)


def _by_holdings(token: str, ruled: RuledRound, play: Play) -> Outranked | None:
    """Whether a `catch_up` gives the token to another than the call does."""
    holders: dict[str, str | None] = {}
    for line in (amendment.correction for amendment in play.amendments if not amendment.undone):
        if isinstance(line, CatchUp) and not (line.before or line.missed_round):
            holders |= line.owners
    by_call = ruled.awards.get(token, ruled.owners_before.get(token))
    return "holdings" if holders.get(token, by_call) != by_call else None
