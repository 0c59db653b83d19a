"""Which presses count, and the faults of hands."""

from collections.abc import Iterator
from dataclasses import replace

from referee.record.events import FalseStart, Game, Hand, Lift, Press
from referee.rules.outcome import Flag, JudgedPress, VoidReason
from referee.rules.plays import Play

WhoseHand = tuple[str, Hand]


def judge_presses(game: Game, play: Play, leader: str | None) -> tuple[JudgedPress, ...]:
    barred = {_hand(start) for start in _false_starts(play, leader)} if game.strict else set()
    spent: set[WhoseHand] = set()
    judged = []
    # Names only make the order repeatable. Who was first is decided by the times alone.
    for press in sorted(set(play.presses), key=lambda p: (p.at_s, p.player, p.hand, p.token, repr(p))):
        void = _why_void(game, play, press, barred, spent)
        if void is None:
            spent.add(_hand(press))
        judged.append(JudgedPress(press, press.at_s - play.card.at_s, press.token in play.objects, void))
    return tuple(judged)


def corrected_tokens(game: Game, play: Play, leader: str | None) -> set[str]:
    """The tokens whose presses a person has corrected, or has changed by freeing or spending a hand."""
    as_seen = replace(play, presses=list(play.seen_presses), struck_out=set(), dismissed=set())
    before = {judged.press for judged in judge_presses(game, as_seen, leader) if judged.void is None}
    now = {judged.press for judged in judge_presses(game, play, leader) if judged.void is None}
    return play.corrected_tokens | {press.token for press in before ^ now}


def hand_flags(
    game: Game, play: Play, leader: str | None, presses: tuple[JudgedPress, ...]
) -> Iterator[Flag]:
    for start in _false_starts(play, leader):
        yield Flag("false_start", start.player)
    for judged in presses:
        if judged.void != "struck_out" and _is_bad_form(game, play, judged.press):
            yield Flag("bad_form", judged.press.player, (judged.press.token,))
    standing = {_hand(judged.press): judged.press for judged in presses if judged.void is None}
    second_presses: list[Press | Lift] = [judged.press for judged in presses if judged.void == "hand_spent"]
    for leaving in [*play.lifts, *second_presses]:
        first = standing.get(_hand(leaving))
        if first and first.at_s <= leaving.at_s:
            yield Flag("lifted", first.player, (first.token,))


def _why_void(
    game: Game, play: Play, press: Press, barred: set[WhoseHand], spent: set[WhoseHand]
) -> VoidReason | None:
    if play.void:
        return "void_round"
    if press in play.struck_out:
        return "struck_out"
    if _hand(press) in barred:
        return "false_start"
    if _hand(press) in spent:
        return "hand_spent"
    return "bad_form" if _is_bad_form(game, play, press) else None


def _is_bad_form(game: Game, play: Play, press: Press) -> bool:
    return not (
        press.three_fingers or game.allows_any_fingers(press.player) or play.excused("bad_form", press.player)
    )


def _false_starts(play: Play, leader: str | None) -> list[FalseStart]:
    """The leader cannot make a false start, since they must reach out to turn the card."""
    return [s for s in play.false_starts if s.player != leader and not play.excused("false_start", s.player)]


def _hand(event: Press | Lift | FalseStart) -> WhoseHand:
    return event.player, event.hand
