"""The state machine: frame states go in, and what happened at the table comes out."""

import math
from collections import Counter, defaultdict
from dataclasses import replace

from vision.interpret import notices
from vision.interpret.holders import TokenHolders
from vision.interpret.rounds import Helpers, Round
from vision.interpret.seats import Reach, Seats
from vision.interpret.timing import Timekeeper
from vision.interpret.turns import Turn, TurnDetector
from vision.interpret.view import ViewWatch
from vision.interpret.visits import Visit, VisitTracker
from vision.kinds import Side
from vision.observations import CardSeen, Observation, Phase, TokenMoved
from vision.press_form import PressModel
from vision.states import FrameState, Layout, Weighed

DECIDE_EVERY_S = 0.1
READING_S = 1.0  # a card that is partly hidden is reported with its presses, by when more may have shown
COLLECTING_S = 2.0
LEFT_OVER = 0.25  # of the won tokens: one that is put back near a player can seem to be theirs
KEPT_S = 5.0  # of what hands did, while no round is open


class Interpreter:
    """Follows one game. The same states always give the same observations."""

    def __init__(
        self, layout: Layout, cards: Side, seats: Seats, timekeeper: Timekeeper, model: PressModel
    ) -> None:
        seats.use(layout)
        self.layout = layout
        self.turns, self.holders = TurnDetector(layout, cards), TokenHolders(layout, seats)
        self.visits = VisitTracker(layout.token_px)
        self.round: Round | None = None
        self._helpers = Helpers(seats, timekeeper, model, layout.token_px)
        self.turn: Turn | None = None
        self._unreported: CardSeen | None = None  # while its pictures are still being gathered
        self._moves: list[TokenMoved] = []  # they wait until the presses before them are reported
        self._pressers: dict[str, set[int]] = defaultdict(set)  # the seats, until the token is moved
        self._noted: set[Visit] = set()
        self._view = ViewWatch(layout)
        self._held: Counter[int] = Counter()  # the most that each seat has had since the last card
        self._weighed: list[Weighed] = []
        self._leader: int | None = None
        self._now_s = self._decided_at_s = self._busy_at_s = -math.inf

    @property
    def phase(self) -> Phase:
        if self.round and self.round.closed_at_s is None:
            return "racing"
        return "collecting" if self._now_s < self._busy_at_s + COLLECTING_S else "ready"

    def see(self, state: FrameState) -> list[Observation]:
        self._now_s = state.at_s
        self._helpers.timekeeper.hear(state.slaps_s)
        self.visits.see(state, self.round.objects if self.round else ())
        seen: list[Observation] = list(self._view.see(state))
        if turn := self.turns.see(state, self.visits.visits):
            seen += self._close_round(turn.shown_at_s)
            self._open_round(turn, state)
        if self.round and self.turn:
            card = self.turn.card
            self.round.objects = card.objects
            if card.objects and (card.final or (card.whole and state.at_s > card.since_s + READING_S)):
                seen += self._report_card()
        if state.at_s >= self._decided_at_s + DECIDE_EVERY_S:
            self._decided_at_s = state.at_s
            seen += self._decide(state)
        return seen

    def finish(self) -> list[Observation]:
        return self._close_round(self._now_s)

    def take_weighed(self) -> list[Weighed]:
        weighed, self._weighed = self._weighed, []
        return weighed

    def is_over(self, state: FrameState, most_returned: int) -> bool:
        """Whether the won tokens were seen back in the middle, or other tokens have taken the set's place.

        After the Moose, each player may put `most_returned` back with the game going on.
        """
        if self.round is None or self.phase == "racing":
            return False
        if state.strangers > len(state.tokens) / 2:
            return True
        allowed = most_returned * (self.layout.moose in {*self.round.objects, *self.round.pressed})
        were_many = self._held.total() >= 2 and max(self._held.values()) > allowed
        return were_many and len(self.holders.holders) < LEFT_OVER * self._held.total()

    def _decide(self, state: FrameState) -> list[Observation]:
        seen: list[Observation] = []
        if self.round is None:
            self.visits.forget(state.at_s - KEPT_S)
        else:
            spent = {visit.track for visit in self.round.counted(self.visits.visits)}
            is_hunting = any(hand.id not in spent and self.turns.is_out(hand) for hand in state.hands)
            if self.round.is_due(self.visits.visits, state.at_s, is_hunting):
                seen += self._report_round(state.at_s)
        if self.round:
            self._note_pressers()
            self._moves += self.holders.see(state, self._pressers)
            self._held |= Counter(self.holders.holders.values())
        if self._moves and self.phase != "racing":
            seen += self._report_moves()
        return seen

    def _note_pressers(self) -> None:
        assert self.round is not None
        for visit in self.round.counted(self.visits.visits):
            if visit.token and visit.token_left_s is not None and visit not in self._noted:
                self._noted.add(visit)
                self._pressers[visit.token].add(self._helpers.seats.owners([Reach(visit.trail)])[0].seat)

    def _open_round(self, turn: Turn, state: FrameState) -> None:
        seats, expected = (
            self._helpers.seats,
            None if self._leader is None else self._helpers.seats.after(self._leader),
        )
        trail = () if turn.turner is None else self.visits.trail_of(turn.turner)
        self._leader = seats.likeliest(Reach(trail), expected) if trail else expected
        # Laying down a token that was just won is no false start.
        busy = {
            seat
            for token, pressers in self._pressers.items()
            for seat in pressers
            if self._is_under_way(token, turn, state)
        }
        reaches = [Reach(self.visits.trail_of(hand.id) or (hand,)) for hand in turn.early_hands]
        seats.admit(reaches)
        early = (
            (owner.seat, owner.hand)
            for owner in seats.owners(reaches)
            if owner.seat not in (self._leader, *busy)
        )
        self._unreported = CardSeen(
            turn.shown_at_s, (), self._leader if trail else None, turn.peeked, tuple(dict.fromkeys(early))
        )
        self.turn, self.round, self._noted = turn, Round(turn.shown_at_s, self.layout.moose), set()
        self._pressers = defaultdict(
            set, {t: s for t, s in self._pressers.items() if self._is_under_way(t, turn, state)}
        )
        self._held = Counter(self.holders.holders.values())
        self.visits.forget(turn.shown_at_s)

    def _is_under_way(self, token: str, turn: Turn, state: FrameState) -> bool:
        was_just_laid = self.holders.moved_at_s.get(token, -math.inf) > turn.shown_at_s - 1
        return token != self.layout.moose and (
            was_just_laid or state.tokens[token].status == "not_found" or state.tokens[token].cover == "hand"
        )

    def _report_card(self) -> list[Observation]:
        card, self._unreported = self._unreported, None
        if card is None or self.turn is None:
            return []
        objects = self.turn.card.objects
        return [replace(card, objects=objects), *([] if objects else [notices.unread_card(card.at_s)])]

    def _report_round(self, at_s: float) -> list[Observation]:
        assert self.round is not None
        seen = self._report_card()
        if report := self.round.report(self.visits.visits, at_s, self._helpers):
            seen.append(report)
            self._busy_at_s = at_s
            for press in report.presses:
                self._pressers[press.token].add(press.seat)
        return seen

    def _close_round(self, at_s: float) -> list[Observation]:
        if self.round is None:
            return []
        self.round.until_s = at_s
        seen = self._report_round(at_s) + self._report_moves()
        self._weighed += self.round.weighed(self.visits.visits)
        return seen

    def _report_moves(self) -> list[Observation]:
        assert self.round is not None
        moves, self._moves = self._moves, []
        self._busy_at_s = self._now_s if moves else self._busy_at_s
        return list(moves)
