"""The Moose rule: who pays, and with which tokens."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from referee.record.events import Move, Press, TokenReturned
from referee.rules.outcome import Call, Penalty, PenaltyReason
from referee.rules.plays import Play
from referee.rules.races import Race, settled_for

FINES: dict[PenaltyReason, int] = {"moose_late": 1, "moose_missed": 1, "false_moose": 2}

Eligible = Mapping[str, tuple[str, ...]]  # each player's tokens that may pay, the most recently won first


def settle_by_paying(call: Call, play: Play, eligible: Eligible) -> Call:
    """When all but one of the tied players pay, they have agreed that the one was first."""
    unpaying = [player for player in call.tied if not _returned(player, play.moves, eligible[player])]
    return settled_for(call, unpaying[0]) if len(unpaying) == 1 else call


def call_from_payments(race: Race, play: Play, eligible: Eligible) -> Call:
    """On a doubted Moose, whoever could have paid and did not was first, if the others paid."""
    seen = race.call(None)
    unpaying = [player for player in play.players if not _returned(player, play.moves, eligible[player])]
    if len(unpaying) == len(play.players):
        return seen if seen and seen.is_open else race.unrefereed(seen.player if seen else None)
    able = [player for player in unpaying if eligible[player]] or unpaying
    if len(able) == 1:
        return race.unrefereed(able[0])
    return race.unrefereed(seen.player if seen and seen.player in unpaying else None)


def really_paid(play: Play, players: Iterable[str], eligible: Eligible) -> tuple[Penalty, ...]:
    """Nobody is fined for what was not seen, but tokens that players put back count as paid."""
    paid = {player: _returned(player, play.moves, eligible[player]) for player in sorted(players)}
    return tuple(
        Penalty(player, "paid_unrefereed", len(tokens), eligible[player], tokens, ())
        for player, tokens in paid.items()
        if tokens
    )


def penalties(
    play: Play, moose: str, call: Call | None, on_moose: Sequence[Press], eligible: Eligible
) -> tuple[Penalty, ...]:
    offences = _offences(play, moose, call, {press.player for press in on_moose})
    return tuple(
        _penalty(player, reason, play.moves, eligible[player]) for player, reason in sorted(offences)
    )


def _offences(
    play: Play, moose: str, call: Call | None, pressed: set[str]
) -> Iterator[tuple[str, PenaltyReason]]:
    if moose not in play.objects and call is None:
        yield from ((player, "false_moose") for player in pressed if not play.excused("false_moose", player))
        return
    for player in set(play.players).difference(call.first if call else ()):
        is_late = player in pressed or play.excused("moose_missed", player) or play.is_doubted(moose)
        yield player, "moose_late" if is_late else "moose_missed"


def _penalty(player: str, reason: PenaltyReason, moves: Sequence[Move], eligible: tuple[str, ...]) -> Penalty:
    fine = FINES[reason]
    paid = _returned(player, moves, eligible)[:fine]
    unpaid = tuple(token for token in eligible if token not in paid)[: fine - len(paid)]
    return Penalty(player, reason, fine, eligible, paid, unpaid)


def _returned(player: str, moves: Sequence[Move], eligible: tuple[str, ...]) -> tuple[str, ...]:
    """The eligible tokens that the player put in the middle, in order, and did not take back."""
    returned: dict[str, None] = {}
    for move in moves:
        if move.token in eligible and getattr(move, "player", None) == player:
            if isinstance(move, TokenReturned):
                returned.setdefault(move.token)
            else:
                returned.pop(move.token, None)
    return tuple(returned)
