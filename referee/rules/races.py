"""Who was first on a token."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from referee.record.events import Press, Ruling
from referee.rules.outcome import Call, CallReason, Effect


@dataclass(frozen=True)
class Race:
    token: str
    presses: Sequence[Press]  # the valid ones, earliest first
    owner: str | None
    is_moose: bool  # under the Moose rule

    @property
    def is_contested(self) -> bool:
        return len(self._landings()) > 1

    def unrefereed(self, player: str | None) -> Call:
        """The call that the table made, where the referee could not see."""
        return self._call(player, "unrefereed")

    def call(self, ruling: Ruling | None) -> Call | None:
        if ruling:
            return self._call(ruling.player, "settled" if ruling.at_table else "ruled")
        first = could_be_first(self.presses)
        if len(first) > 1:
            return self._call(None, "too_close")
        if first:
            return self._call(first[0], "first" if self.is_contested else "alone")
        return None

    def _call(self, player: str | None, reason: CallReason) -> Call:
        landings, first = self._landings(), could_be_first(self.presses)
        times = list(landings.values())
        return Call(
            token=self.token,
            player=player,
            reason=reason,
            effect="safe" if self.is_moose else _effect(player, self.owner),
            owner=self.owner,
            rivals=tuple(landings),
            tied=first if len(first) > 1 else (),
            gap_s=round(times[1] - times[0], 6) if len(times) > 1 else None,
        )

    def _landings(self) -> dict[str, float]:
        landings: dict[str, float] = {}
        for press in self.presses:
            landings.setdefault(press.player, press.at_s)
        return landings


def could_be_first(presses: Sequence[Press]) -> tuple[str, ...]:
    """The players whose interval starts no later than the earliest interval ends."""
    if not presses:
        return ()
    earliest_end = min(_exact(press.at_s) + _exact(press.margin_s) for press in presses)
    return tuple(sorted({p.player for p in presses if _exact(p.at_s) - _exact(p.margin_s) <= earliest_end}))


def settled_for(call: Call, player: str) -> Call:
    """A tie that the tied players settled themselves."""
    effect = "safe" if call.effect == "safe" else _effect(player, call.owner)
    return replace(call, player=player, reason="settled", effect=effect)


def _effect(player: str | None, owner: str | None) -> Effect:
    if player is None:
        return "stays"
    if owner is None:
        return "won"
    return "defended" if player == owner else "stolen"


def _exact(seconds: float) -> Decimal:
    """The time as a decimal, since binary rounding would decide whether touching intervals overlap."""
    return Decimal(repr(seconds))
