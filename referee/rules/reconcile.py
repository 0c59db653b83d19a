"""What to add to a record once a round's tokens have been moved, so that it squares with the table."""

from collections.abc import Iterator

from referee.record.events import CatchUp, Event, Notice, Record, Ruling
from referee.rules.game import next_clockwise, rule
from referee.rules.outcome import Misplaced, Outcome, Round
from referee.rules.plays import Play, sort_into_rounds

UNSEEN_PLAY = ("missed_round", "unread_card")
# One token in the wrong place, before a card turned out of turn, may well be two slips by players.
STRAYS_THAT_SHOW_A_MISSED_ROUND = 2


def reconcile(record: Record, at_s: float, next_by: str | None = None) -> Iterator[Event]:
    """Called as the next card shows, turned by `next_by`, and at the end of the recording."""
    outcome, plays = rule(record), sort_into_rounds(record).rounds
    if not plays or len(outcome.rounds) != len(plays):
        return
    play, ruled = plays[-1], outcome.rounds[-1]
    for call in ruled.calls:
        if call.reason == "settled" and call.token not in play.rulings:
            yield Ruling(ruled.number, call.token, call.player, at_table=True)
    moved = {move.token for move in play.moves} - {record.game.moose if record.game.moose_rule else None}
    astray = [token for token in outcome.misplaced if token.token in moved]
    if astray and _play_went_unseen(outcome, play, astray, next_by):
        yield from _catch_up(ruled, astray, at_s)
    else:
        yield from _doubt_the_card(play, astray, at_s)


def _play_went_unseen(outcome: Outcome, play: Play, astray: list[Misplaced], next_by: str | None) -> bool:
    if not play.objects or any(notice.kind in UNSEEN_PLAY for notice in play.notices):
        return True
    involved = {*play.objects, *(press.token for press in play.presses)}
    strays = [token for token in astray if token.lies_with and token.token not in involved]
    lead_skipped = next_by in next_clockwise(outcome.next_leader, outcome.players)
    return lead_skipped and len(strays) >= STRAYS_THAT_SHOW_A_MISSED_ROUND


def _catch_up(ruled: Round, astray: list[Misplaced], at_s: float) -> Iterator[Event]:
    tokens = ", ".join(token.token for token in astray)
    text = (
        f"Some play went unseen in or after round {ruled.number}. These tokens count as they lie: {tokens}."
    )
    yield Notice(at_s, "caught_up", text)
    yield CatchUp(ruled.number, {token.token: token.lies_with for token in astray})


def _doubt_the_card(play: Play, astray: list[Misplaced], at_s: float) -> Iterator[Notice]:
    """A player who takes what they pressed, with nobody objecting, may have seen more than the camera."""
    pressed = {(press.token, press.player) for press in play.presses if press.token not in play.objects}
    for token in astray:
        if (token.token, token.lies_with) in pressed:
            text = (
                f"{token.lies_with} pressed and took {token.token}, which was not seen on card {play.number}."
            )
            yield Notice(
                at_s, "doubtful_card", f"{text} If it was there, correct the card with `moose review`."
            )
