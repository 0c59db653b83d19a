"""What to add to a record once a round's tokens have been moved, so that it squares with the table."""

from collections import Counter
from collections.abc import Iterator, Mapping

from referee.record.events import CatchUp, Doubt, Event, NoticeLine, Record, Ruling, TokenTaken
from referee.rules.game import next_clockwise, rule
from referee.rules.holdings import after_moves
from referee.rules.outcome import Misplaced, Outcome, RuledRound
from referee.rules.plays import Play, sort_into_rounds
from referee.rules.round import fixed_moose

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
    moved = {move.token for move in play.moves} - {fixed_moose(outcome.game)}
    astray = [token for token in outcome.misplaced if token.token in moved]
    if astray and _play_went_unseen(outcome, play, astray, next_by):
        yield from _catch_up(ruled, astray, at_s)


def withdraw_win(
    record: Record, lying: Mapping[str, str], at_s: float, rounds_ago: int = 0
) -> Iterator[Event]:
    """Called when players turn a card. If the game was won `rounds_ago`, they see fewer tokens than it has.

    A winner's tokens that lie elsewhere then count as they lie, unless a contest for them was seen or a
    person ruled on them. If that leaves too many, the latest that were won unseen count as in the middle.
    """
    outcome = rule(record)
    if not outcome.winners or len(outcome.rounds) + rounds_ago != len(sort_into_rounds(record).rounds):
        return
    sure, unseen = _sure_and_unseen(outcome, lying)
    scored = {token: player for player, tokens in outcome.holdings.items() for token in tokens}
    changes: dict[str, str | None] = {}
    # A token that is counted as it lies may make a winner of somebody else.
    while winner := _winner(owners := scored | changes, record.game.target):
        held = [token for token, player in owners.items() if player == winner]
        if elsewhere := [token for token in held if lying.get(token) != winner and token not in sure]:
            changes |= {token: lying.get(token) for token in elsewhere}
        elif doubted := [token for token in held if token in unseen or token in changes]:
            changes[doubted[-1]] = None
        else:
            return
    astray = [Misplaced(token, player, scored[token]) for token, player in changes.items()]
    yield from _catch_up(outcome.rounds[-1], astray, at_s)


def inferred_doubts(record: Record) -> Iterator[Doubt]:
    """Doubts about tokens that went to a player for no reason that was seen. Called after each sighting."""
    outcome, plays = rule(record), sort_into_rounds(record).rounds
    # A take may be noticed, or made, only after the next card, so the round before is looked at too.
    for play in plays[-2:]:
        if play.number > len(outcome.rounds) or play.void:
            continue
        wrongly_taken = _wrongly_taken(outcome.rounds[play.number - 1], play, outcome)
        for take in wrongly_taken:
            if take.token != fixed_moose(outcome.game) and (doubt := _doubt_about(take, play, plays)):
                yield doubt


def _winner(owners: Mapping[str, str | None], target: int) -> str | None:
    counts = Counter(filter(None, owners.values()))
    return next((player for player, count in counts.items() if count >= target), None)


def _sure_and_unseen(outcome: Outcome, lying: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """The tokens that the table cannot overrule, and those whose last question has no answer."""
    sure, unseen = set[str](), set[str]()
    for ruled in outcome.rounds:
        for call in ruled.calls:
            sure.discard(call.token)
            unseen.discard(call.token)
            is_raced = call.reason in ("first", "likeliest")
            if call.reason == "ruled" or (is_raced and lying.get(call.token) in call.rivals):
                sure.add(call.token)
        unseen |= {doubt.token for doubt in ruled.doubts if doubt.token and not doubt.answered}
    return sure, unseen - sure


def _play_went_unseen(outcome: Outcome, play: Play, astray: list[Misplaced], next_by: str | None) -> bool:
    if not play.objects or any(notice.kind in UNSEEN_PLAY for notice in play.notices):
        return True
    involved = {*play.objects, *(press.token for press in play.presses)}
    strays = [token for token in astray if token.lies_with and token.token not in involved]
    lead_skipped = next_by in next_clockwise(outcome.next_leader, outcome.players)
    return lead_skipped and len(strays) >= STRAYS_THAT_SHOW_A_MISSED_ROUND


def _catch_up(ruled: RuledRound, astray: list[Misplaced], at_s: float) -> Iterator[Event]:
    tokens = ", ".join(token.token for token in astray)
    text = (
        f"Some play went unseen in or after round {ruled.number}. These tokens count as they lie: {tokens}."
    )
    yield NoticeLine(at_s, "caught_up", text)
    yield CatchUp(ruled.number, {token.token: token.lies_with for token in astray})


def _wrongly_taken(ruled: RuledRound, play: Play, outcome: Outcome) -> list[TokenTaken]:
    """The round's takes that still stand, and that neither a call nor the score explains."""
    holders = after_moves({}, play.moves)
    takes = {m.token: m for m in play.moves if isinstance(m, TokenTaken) and holders.get(m.token) == m.player}
    flagged = {token for flag in ruled.flags if flag.kind == "wrong_take" for token in flag.tokens}
    astray = flagged | {each.token for each in outcome.misplaced}
    return [take for token, take in takes.items() if token in astray and token not in play.unwatched]


def _doubt_about(take: TokenTaken, play: Play, plays: list[Play]) -> Doubt | None:
    token = take.token
    is_played = token in play.objects or any(press.token == token for press in play.presses)
    if not is_played and play.number > 1:
        # It may be a token of the round before, which went home late.
        play = plays[play.number - 2]
        if any(isinstance(move, TokenTaken) and move.token == token for move in play.moves):
            return None
    if play.void or play.is_doubted(token) or token in play.rulings or token in play.caught_up:
        return None
    pressed_by = {press.player for press in play.presses if press.token == token}
    number = None if play.is_last else play.number
    if token in play.objects:
        return None if pressed_by else Doubt(take.at_s, "unseen_press", token, number, inferred=True)
    # A player who takes what they pressed, with nobody objecting, may have seen more than the camera.
    if take.player in pressed_by and not play.card_is_fixed:
        return Doubt(take.at_s, "card_unread", token, number, inferred=True)
    return None
