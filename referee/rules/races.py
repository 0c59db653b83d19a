"""Who was first on a token. Each pair of rivals is ordered by its `order` line, or else by its times."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from statistics import NormalDist

from referee.record.events import Game, Order, Press, Ruling
from referee.rules.outcome import Call, CallReason, Effect

MIN_CHANCE_TO_CALL = 0.9  # an `order` line with less leaves its pair tied
SIGMAS_IN_A_MARGIN = 2.33  # a press lands within its margin 98 times in 100


@dataclass(frozen=True)
class Race:
    game: Game
    token: str
    presses: Sequence[Press]  # the valid ones, earliest first
    orders: Mapping[frozenset[str], Order]  # by pair of players; only the lines that speak of those presses
    owner: str | None
    is_moose: bool  # under the Moose rule
    is_corrected: bool  # a person has corrected its presses

    @property
    def is_contested(self) -> bool:
        return len(self._landings) > 1

    def unrefereed(self, player: str | None) -> Call:
        """The call that the table made, where the referee could not see."""
        return self._call(player, "unrefereed")

    def call(self, ruling: Ruling | None) -> Call | None:
        # Corrected presses outrank a settlement at the table, unless they leave that player in a tie.
        if ruling and not (ruling.at_table and self.is_corrected and ruling.player not in self._tied):
            return self._call(ruling.player, "settled" if ruling.at_table else "ruled")
        if self._tied:
            return self._close_call()
        if self._could_be_first:
            return self._call(self._could_be_first[0], "first" if self.is_contested else "alone")
        return None

    def _close_call(self) -> Call:
        call = self._call(None, "too_close")
        if self.game.close_calls == "likeliest" and call.likeliest:
            return self._call(call.likeliest, "likeliest")
        return self._call(None, "nobody") if self.game.close_calls == "nobody" else call

    def _call(self, player: str | None, reason: CallReason) -> Call:
        ranked = sorted(self._landings, key=self._rank)
        call = Call(
            token=self.token,
            player=player,
            reason=reason,
            effect="safe" if self.is_moose else _effect(player, self.owner),
            owner=self.owner,
            presses=tuple(self._landings[rival] for rival in ranked),
            tied=self._tied,
        )
        return self._with_evidence(call) if self.is_contested else call

    def _with_evidence(self, call: Call) -> Call:
        first, second = call.rivals[:2]
        order = self._order(first, second)
        gap_s = round(float(self._counts_at(second) - self._counts_at(first)), 6)
        chances = [self._chance(first, rival) for rival in call.rivals[1:]]
        head_starts_s = {rival: self.game.head_start_s(rival) for rival in call.rivals}
        are_level = len(set(head_starts_s.values())) == 1
        return replace(
            call,
            likeliest=None if self._rank(first) == self._rank(second) else first,
            # The odds against being first of all are the sum of the odds against each rival.
            chance=1 / (1 + sum((1 - each) / each for each in chances)) if all(chances) else 0.0,
            underneath=bool(order and order.underneath and self._beats(first, second) and not call.tied),
            gap_s=gap_s if gap_s > 0 or (gap_s == 0 and not order) else None,
            proof_at_s=order.at_s if order else None,
            head_starts_s=() if are_level else tuple(each for each in head_starts_s.items() if each[1]),
        )

    def _order(self, one: str, other: str) -> Order | None:
        """Who really landed first tells nothing between players whose head starts differ."""
        are_level = self.game.head_start_s(one) == self.game.head_start_s(other)
        return self.orders.get(frozenset((one, other))) if are_level else None

    def _counts_at(self, player: str) -> Decimal:
        return self._time_of(self._landings[player])

    def _time_of(self, press: Press) -> Decimal:
        """When it counts as made."""
        return _exact(press.at_s) - _exact(self.game.head_start_s(press.player))

    @cached_property
    def _landings(self) -> dict[str, Press]:
        """Each player's first press."""
        landings: dict[str, Press] = {}
        for press in self.presses:
            landings.setdefault(press.player, press)
        return landings

    @cached_property
    def _could_be_first(self) -> tuple[str, ...]:
        """Those whom nobody beat. Players who beat one another in a circle count as level."""
        players = self._landings
        ahead_of = {one: {other for other in players if self._beats(other, one)} for one in players}
        for via in players:
            for ahead in ahead_of.values():
                if via in ahead:
                    ahead |= ahead_of[via]
        return tuple(sorted(one for one in players if all(one in ahead_of[rival] for rival in ahead_of[one])))

    @property
    def _tied(self) -> tuple[str, ...]:
        return self._could_be_first if len(self._could_be_first) > 1 else ()

    def _beats(self, one: str, other: str) -> bool:
        if order := self._order(one, other):
            return order.first == one and order.chance >= MIN_CHANCE_TO_CALL
        return self._intervals[one][1] < self._intervals[other][0]

    @cached_property
    def _intervals(self) -> dict[str, tuple[Decimal, Decimal]]:
        """When each player first touched the token, with either hand: at the earliest, and at the latest."""
        intervals: dict[str, tuple[Decimal, Decimal]] = {}
        for press in self.presses:
            at, margin = self._time_of(press), _exact(press.margin_s)
            start, end = intervals.get(press.player, (at, at + margin))
            intervals[press.player] = min(start, at - margin), min(end, at + margin)
        return intervals

    def _chance(self, one: str, other: str) -> float:
        """That `one` landed before `other`."""
        if order := self._order(one, other):
            return order.chance if order.first == one else 1 - order.chance
        own, rival = self._landings[one], self._landings[other]
        lead_s = float(self._counts_at(other) - self._counts_at(one))
        if sigma_s := math.hypot(own.margin_s, rival.margin_s) / SIGMAS_IN_A_MARGIN:
            return NormalDist().cdf(lead_s / sigma_s)
        return 0.5 if lead_s == 0 else float(lead_s > 0)

    def _rank(self, player: str) -> tuple[bool, int, Decimal]:
        """Sorts the likeliest to have been first to the front."""
        likely_ahead = sum(self._chance(rival, player) > 0.5 for rival in self._landings)
        return player not in self._could_be_first, likely_ahead, self._counts_at(player)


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
