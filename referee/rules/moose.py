"""The Moose rule: who pays, and with which tokens."""

from collections.abc import Iterator, Mapping, Sequence

from referee.record.events import Move, Press, Return
from referee.rules.outcome import Call, Penalty, PenaltyReason
from referee.rules.plays import Play
from referee.rules.races import settled_for

FINES: dict[PenaltyReason, int] = {"moose_late": 1, "moose_missed": 1, "false_moose": 2}

Eligible = Mapping[str, tuple[str, ...]]  # each player's tokens that may pay, the most recently won first


def settle_by_paying(call: Call, play: Play, eligible: Eligible) -> Call:
    """When all but one of the tied players pay, they have agreed that the one was first."""
    unpaying = [player for player in call.tied if not _returned(player, play.moves, eligible[player])]
    return settled_for(call, unpaying[0]) if len(unpaying) == 1 else call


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
    if moose not in play.objects:
        yield from ((player, "false_moose") for player in pressed if not play.excused("false_moose", player))
        return
    for player in set(play.players).difference(call.first if call else ()):
        is_late = player in pressed or play.excused("moose_missed", player)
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
            if isinstance(move, Return):
                returned.setdefault(move.token)
            else:
                returned.pop(move.token, None)
    return tuple(returned)
