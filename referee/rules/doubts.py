"""What stands where the referee could not see: whatever the players did at the table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from referee.record.events import Doubt, TokenReturned
from referee.rules.holdings import Lying, Owners, after_moves, counted_as, owner_of, taken
from referee.rules.outcome import UNWATCHED, Call, Question
from referee.rules.plays import Play
from referee.rules.races import Race


def table_decides(play: Play, race: Race) -> bool:
    """Whether the token is in doubt. A doubt about the whole round leaves out the contests that were seen."""
    if play.void or race.token in play.rulings or race.is_corrected:
        return False
    doubted = {doubt.token for doubt in play.doubts if not _is_cleared_up(play, doubt)}
    return race.token in doubted or (None in doubted and not race.is_contested)


def tokens_in_play(play: Play, lying: Lying) -> tuple[str, ...]:
    """The card's objects, and any other doubted token that was taken or ruled on."""
    doubted = {doubt.token for doubt in play.doubts if not _is_cleared_up(play, doubt)}
    took = (token for token in taken(lying, play.moves) if doubted & {token, None})
    ruled = (token for token in play.rulings if play.is_doubted(token))
    return tuple(dict.fromkeys((*play.objects, *sorted({*took, *ruled}))))


def call_from_table(play: Play, race: Race, lying: Lying) -> Call:
    """Whoever took the token has it, and an owner who was left with it keeps it.

    If it still lies in the middle, the call from the presses that were seen stands.
    """
    if taker := taken(lying, play.moves).get(race.token):
        return race.unrefereed(taker)
    seen = race.call(None)
    if seen is None or (race.token in _put_back(play, lying) and seen.player != race.owner):
        return race.unrefereed(None)
    if (
        race.owner
        and lying.get(race.token) == race.owner != seen.player
        and race.token not in _put_back(play, lying)
    ):
        return race.unrefereed(race.owner)
    return seen if seen.is_open else replace(seen, reason="unrefereed")


def returns_that_stand(play: Play, lying: Lying, races: Mapping[str, Race]) -> set[str]:
    """The doubted tokens that went from a player to the middle."""
    return {token for token in _put_back(play, lying) if table_decides(play, races[token])}


def unwatched_changes(play: Play, lying: Lying, owners: Owners) -> dict[str, str | None]:
    """Where tokens lie that moved unwatched, as far as the score does not explain it."""
    now = after_moves(lying, play.moves)
    return {
        token: now.get(token)
        for token, found_at_s in sorted(play.unwatched.items())
        if now.get(token) != owner_of(owners, token)
        and token not in play.rulings
        and not (token in play.objects and token in play.corrected_tokens)
        and not (
            token in play.objects and any(p.token == token and p.at_s > found_at_s for p in play.presses)
        )
    }


def opening_owners(play: Play, owners: Owners, moose: str | None) -> Owners:
    """Who holds what as the card shows, with the tokens that were won before the referee began to watch."""
    return counted_as(owners, play.lay_before | play.caught_up_before, play.number - 1, moose)


def questions(play: Play, unwatched: Mapping[str, str | None], calls: Sequence[Call]) -> Iterator[Question]:
    for token in play.lay_before:
        is_answered = token in play.caught_up_before or _is_confirmed(play, token)
        holder = play.caught_up_before.get(token, play.lay_before[token])
        yield Question(UNWATCHED, token, play.card.at_s, is_answered, holder, before_card=True)
    spoken_for = {*play.rulings, *play.caught_up, *play.corrected_tokens, *play.confirmed}
    distinct = {(doubt.kind, doubt.token): doubt for doubt in play.doubts if not play.void}
    for doubt in sorted(distinct.values(), key=lambda doubt: (doubt.at_s, doubt.token or "", doubt.kind)):
        is_over = _is_cleared_up(play, doubt) or _is_confirmed(play, doubt.token)
        about = [doubt.token] if doubt.token else _unseen_tokens(play, calls)
        tokens = {token: is_over or token in spoken_for for token in about}
        is_answered = all(tokens.values()) if tokens else is_over
        yield Question(doubt.kind, doubt.token, doubt.at_s, is_answered, tokens=tuple(tokens.items()))
    for token, holder in unwatched.items():
        is_answered = token in play.caught_up or _is_confirmed(play, token)
        yield Question(
            UNWATCHED, token, play.unwatched[token], is_answered, play.caught_up.get(token, holder)
        )


def _unseen_tokens(play: Play, calls: Sequence[Call]) -> list[str]:
    """A doubt about a whole round leaves out the contests that were seen."""
    seen = {call.token for call in calls if call.is_contested and call.reason != "unrefereed"}
    return [token for token in (*play.objects, *(call.token for call in calls)) if token not in seen]


def _is_cleared_up(play: Play, doubt: Doubt) -> bool:
    return doubt.kind == "card_unread" and play.card_is_fixed


def _is_confirmed(play: Play, token: str | None) -> bool:
    return bool(play.confirmed & {token, None})


def _put_back(play: Play, lying: Lying) -> set[str]:
    now = after_moves(lying, play.moves)
    return {
        m.token
        for m in play.moves
        if isinstance(m, TokenReturned) and m.token in lying and m.token not in now
    }
