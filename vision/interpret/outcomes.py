"""What the table made of one round: where its tokens went, and the doubts which that raises."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from vision.interpret.doubts import DoubtFinder, called_first, plainly_first
from vision.interpret.holders import TokenHolders
from vision.interpret.rounds import QUICKEST_S, Round
from vision.interpret.turns import TURN_S, Turn
from vision.observations import DoubtSeen, HoldingsSeen, Observation, TokenMoved

NEARLY_ALL = 0.7  # of the players: so many do not press the Moose by mistake


@dataclass(eq=False)
class RoundOutcome:
    round: Round
    turn: Turn
    doubts: DoubtFinder
    holders: TokenHolders
    holders_before: dict[str, int]  # as the card showed
    earlier: "RoundOutcome | None"  # of the round before, for late takes

    @property
    def fines(self) -> list[str]:
        """The tokens that their holders may put back in this round."""
        may_be_paid = self.holders_before if self.round.may_bring_fines else ()
        return [token for token in may_be_paid if token not in self.round.objects]

    @property
    def winners(self) -> dict[str, set[int]]:
        """Of the races that were called. A token that lies between two players is its winner's."""
        firsts = {t: called_first(self.round.presses_on(t), self.round.orders) for t in self.round.objects}
        return {token: {seat} for token, seat in firsts.items() if seat is not None}

    def unseen_takes(self, gone_before_s: float) -> Iterator[TokenMoved]:
        """For the card's tokens that left their place, and have not been seen since."""
        for token in self.round.objects:
            gone_at_s = self.holders.gone_at_s.get(token, math.inf)
            if token != self.round.moose and self.round.shown_at_s < gone_at_s < gone_before_s:
                yield self.holders.presume_taken(token, self._likeliest_taker(token, gone_at_s))

    def unseen_returns(self) -> Iterator[TokenMoved]:
        """At the round's end. Nobody is blamed for an unpaid fine because the token was put out of sight."""
        paid = {seat for token, seat in self.holders_before.items() if token not in self.holders.holders}
        for token in self.fines:
            seat, gone_at_s = self.holders_before[token], self.holders.gone_at_s.get(token, -math.inf)
            is_own = self.holders.holders.get(token) == seat
            if self.round.shown_at_s < gone_at_s and is_own and seat not in paid:
                yield self.holders.presume_returned(token)

    def report(
        self, move: TokenMoved, now_s: float, gap_ended_s: float, pressed: Collection[str], is_handled: bool
    ) -> Iterator[Observation]:
        """The move, dated to its round, and any doubt about it.

        `pressed` are the tokens that their pressers may take home; `is_handled` says that a hand was on this.
        """
        yield from self._doubts_on_a_late_take(move)
        if move.seat is None and (moose := self.round.moose) in self.round.objects:
            payer = self.holders_before.get(move.token)
            yield from self.doubts.on_payment(moose, self.round.presses_on(moose), payer)
        if self._is_of_this_card(move):
            yield from self._card_move(move)
        else:
            yield from self._other_move(move, now_s, gap_ended_s, move.token in pressed, is_handled)

    def doubts_on_the_moose(self, seats: int, until_s: float) -> Iterator[DoubtSeen]:
        moose = self.round.moose
        presses = self.round.presses_on(moose)
        pressers = len({press.seat for press in presses})
        if moose in self.round.objects:
            yield from self.doubts.on_contest(moose, presses, seats, until_s)
            unclaimed = [v for v in self.round.decided - self.round.reported.keys() if v.token == moose]
            if unclaimed and pressers < seats:
                yield from self.doubts.raise_doubt(min(v.from_s for v in unclaimed), "hidden", moose)
        elif presses and (not self.turn.card.whole or pressers > max(1, NEARLY_ALL * seats)):
            yield from self.doubts.raise_doubt(presses[0].at_s, "card_unread", moose)

    def doubts_on_what_stayed(self, at_s: float) -> Iterator[DoubtSeen]:
        """At the round's end. An owner may have defended a token unseen, and then it does not move."""
        if self.round.moose in self.round.objects and not self.round.presses:
            # Nobody went for anything, so it may have been no card.
            yield from self.doubts.raise_doubt(self.round.shown_at_s, "card_unread", self.round.moose)
        for token in self.round.objects:
            holder, presses = self.holders.holders.get(token), self.round.presses_on(token)
            may_have_stayed = holder is not None and holder == self.holders_before.get(token)
            if presses and (may_have_stayed or self.holders.is_in_place(token)):
                yield from self.doubts.on_outcome(token, presses, holder, at_s)
            elif not presses and holder is not None and self._has_a_free_hand(holder):
                yield from self.doubts.on_defence(token, self.round.closed_at_s or at_s)

    def doubts_on_unexplained_fines(self) -> Iterator[DoubtSeen]:
        """As the next card shows. If several players have put a token back, this one had the Moose on it."""
        moose = self.round.moose
        payers = {seat for token, seat in self.holders_before.items() if token not in self.holders.holders}
        if len(payers) > 1 and moose not in self.round.objects and not self.round.presses_on(moose):
            yield from self.doubts.raise_doubt(self.round.shown_at_s, "card_unread", moose)

    def _has_a_free_hand(self, seat: int) -> bool:
        return sum(press.seat == seat and press.in_plain_view for press in self.round.presses) < 2

    def _likeliest_taker(self, token: str, gone_at_s: float) -> int | None:
        """Nobody is presumed to have taken a token that they plainly lost."""
        if (winner := plainly_first(self.round.presses_on(token), self.round.orders)) is not None:
            return winner
        # Losers let go first.
        stayed = {v.to_s: owner.seat for v, owner in self.round.reported.items() if v.token == token}
        return stayed[max(stayed)] if stayed else self.doubts.last_near(token, gone_at_s)

    def _is_late_take(self, move: TokenMoved) -> bool:
        """Whether it is a token of the round before, which a head or an arm hid until this one had begun."""
        earlier = self.earlier.round if self.earlier else None
        return earlier is not None and move.token in earlier.objects and move.at_s < earlier.until_s

    def _doubts_on_a_late_take(self, move: TokenMoved) -> Iterator[DoubtSeen]:
        if self.earlier and self._is_late_take(move):
            presses, until_s = self.earlier.round.presses_on(move.token), self.earlier.round.until_s
            for doubt in self.earlier.doubts.on_outcome(move.token, presses, move.seat, until_s):
                yield replace(doubt, is_late=True)

    def _is_of_this_card(self, move: TokenMoved) -> bool:
        """A token of the card may have gone out of sight before the card showed, and been won only then."""
        shown_at_s, laid_at_s = self.round.shown_at_s, self.holders.moved_at_s[move.token]
        was_in_play = self.earlier is not None and move.token in self.earlier.round.objects
        is_in_play = not was_in_play or any(p.seat == move.seat for p in self.round.presses_on(move.token))
        is_new = move.at_s > shown_at_s - TURN_S / 4 or (laid_at_s > shown_at_s + TURN_S and is_in_play)
        return move.token in self.round.objects and is_new

    def _card_move(self, move: TokenMoved) -> Iterator[Observation]:
        presses, laid_at_s = self.round.presses_on(move.token), self.holders.moved_at_s[move.token]
        if presses or move.seat != self.holders_before.get(move.token):
            until_s = min(laid_at_s, self.round.closed_at_s or math.inf)
            yield from self.doubts.on_outcome(move.token, presses, move.seat, until_s)
        is_won = laid_at_s > self.round.shown_at_s + TURN_S
        won_at_s = max((press.at_s for press in presses), default=self.round.shown_at_s + QUICKEST_S)
        yield replace(move, at_s=max(move.at_s, won_at_s)) if is_won else move

    def _other_move(
        self, move: TokenMoved, now_s: float, gap_ended_s: float, is_pressed: bool, is_handled: bool
    ) -> list[Observation]:
        """For a token that this card does not explain.

        What was not watched counts as it lies. Its holder is told first, so that the move is no take.
        """
        shown_at_s, laid_at_s = self.round.shown_at_s, self.holders.moved_at_s[move.token]
        closed_at_s = self.round.closed_at_s or math.inf
        if move.seat is None and move.at_s < shown_at_s < closed_at_s < laid_at_s:
            # Its owner's head hid it all through the race, and only then was it put back.
            return [replace(move, at_s=closed_at_s)]
        if not is_pressed and move.at_s < gap_ended_s < laid_at_s:
            return [HoldingsSeen(gap_ended_s, {move.token: move.seat}), move]
        if is_pressed or self._is_late_take(move) or move.seat in (None, self.holders_before.get(move.token)):
            return [move]
        # One that was last seen in an earlier round may have been won in any since.
        is_old = move.at_s < shown_at_s - TURN_S
        if not is_old and not self.turn.card.whole:
            return [*self.doubts.raise_doubt(move.at_s, "card_unread", move.token), move]
        # One that no hand was on may have been taken for another token.
        if is_old or not is_handled:
            return [HoldingsSeen(now_s, {move.token: move.seat}), move]
        return [move]
