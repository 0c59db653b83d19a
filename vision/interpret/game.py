"""The state machine: frame states go in, and what happened at the table comes out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from vision.interpret import notices
from vision.interpret.doubts import DoubtFinder
from vision.interpret.holders import TokenHolders
from vision.interpret.moose import MooseFinder
from vision.interpret.outcomes import RoundOutcome
from vision.interpret.presses import is_sure, one_for_each_hand
from vision.interpret.rounds import Round, RoundContext
from vision.interpret.seats import Reach, Seats
from vision.interpret.timing import LandingTimer
from vision.interpret.touches import Touch, TouchTracker
from vision.interpret.turns import TURN_S, Turn, TurnDetector
from vision.interpret.view import ViewMonitor
from vision.kinds import Hand, Side
from vision.observations import CardSeen, HoldingsSeen, MooseSeen, Observation, Phase, TokenMoved
from vision.press_form import PressModel
from vision.states import FrameState, Layout

DECIDE_EVERY_S = 0.1
READING_S = 2.0  # a card that is partly hidden is reported with its presses, by when more may have shown
COLLECTING_S = 2.0
LULL_S = 0.7  # a hunting hand may be drawn back, or lost from sight, for so long
LEFT_OVER = 0.25  # of the won tokens: one that is put back near a player can seem to be theirs
OTHER_SET_S = 2.0  # unknown tokens must stay so long, since a knocked camera shows them for a moment
TOUCHES_KEPT_S = 30.0  # of what hands did; no race lasts longer


class Interpreter:
    """Follows one game. The same states always give the same observations."""

    def __init__(
        self,
        layout: Layout,
        cards: Side | None,
        seats: Seats,
        timer: LandingTimer,
        model: PressModel,
        finds_moose: bool = True,
    ) -> None:
        seats.use(layout)
        self.layout = layout
        self.turns, self.holders = TurnDetector(layout, cards), TokenHolders(layout, seats)
        self.moose = MooseFinder(layout, is_certain=not finds_moose)
        self.touches = TouchTracker(layout.token_px)
        # Not a method, or a finished game would refer to itself and stay in memory.
        self._seat_of = partial(_seat_of, self.touches, seats)
        self.turn: Turn | None = None
        self.round: Round | None = None
        self._seats, self.context = seats, RoundContext(seats, timer, model, layout.token_px)
        self._view, self._doubts = ViewMonitor(layout), DoubtFinder(0.0, layout.token_px, self._seat_of)
        self._outcome: RoundOutcome | None = None
        self._unreported: list[Observation] = []  # a card and what comes with it, while it is being read
        self._moves: list[TokenMoved] = []  # they wait until the presses before them are reported
        self._pressers: dict[str, set[int]] = defaultdict(set)  # by token: the seats that may take it home
        self._noted: set[Touch] = set()
        self._held: Counter[int] = Counter()  # the most that each seat has had since the last card
        self._reported_objects: tuple[str, ...] = ()  # a later reading of the card may lose one
        self._won: set[str] = set()  # carried off after a card showed them, whether to a holder or not
        self._most_won = 0  # since the last card
        self._own_set_at_s = 0.0  # when the tokens in view were last mostly this game's
        self._leader: int | None = None
        self._now_s = self._decided_at_s = self._busy_at_s = self._gap_ended_s = self._hunted_at_s = -math.inf

    @property
    def phase(self) -> Phase:
        if self.round and self.round.closed_at_s is None:
            return "racing"
        return "collecting" if self._now_s < self._busy_at_s + COLLECTING_S else "ready"

    def see(self, state: FrameState) -> list[Observation]:
        self._now_s = state.at_s
        if state.view.missing_s or not state.view.table_found:
            self._gap_ended_s = state.at_s
        self.context.timer.hear(state.slaps_s)
        objects = self.round.objects if self.round else ()
        self.touches.see(state)
        self._doubts.see(state, objects)
        seen: list[Observation] = list(self._view.see(state))
        if state.strangers <= len(state.tokens) / 2 or not state.view.table_found:
            self._own_set_at_s = state.at_s
        if turn := self.turns.see(state) or self.turns.unseen_turn(self._unexplained(), state.at_s):
            seen += self._close_round(turn.shown_at_s)
            seen += self._outcome.doubts_on_unexplained_fines() if self._outcome else ()
            self._open_round(turn, state)
        if self.round and self.turn:
            card = self.turn.card
            # Where the looks disagree, a picture counts if a player presses its token.
            touches = self.round.during(self.touches.touches)
            kept = (touch.token for touch in touches if touch.token in self.turn.dropped and is_sure(touch))
            self.round.objects = tuple(dict.fromkeys((*self._reported_objects, *card.objects, *kept)))
            has_waited = state.at_s > card.since_s + READING_S
            is_read = (card.final or card.whole) if has_waited else (card.final and card.whole)
            if card.objects and is_read and not self.turn.dropped:
                seen += self._report_card()
        if state.at_s >= self._decided_at_s + DECIDE_EVERY_S:
            self._decided_at_s = state.at_s
            seen += self._decide(state)
        return seen

    def finish(self) -> list[Observation]:
        return self._close_round(self._now_s, is_last=True)

    def is_over(self, most_returned: int) -> bool:
        """Whether the won tokens were seen back in the middle, or other tokens have taken the set's place.

        After the Moose, each player may put `most_returned` back with the game going on, even a round late.
        """
        if self._outcome is None or self.phase == "racing":
            return False
        if self._now_s > self._own_set_at_s + OTHER_SET_S:
            return True
        latest = (each.round for each in (self._outcome, self._outcome.earlier) if each)
        allowed = most_returned * any(each.may_bring_fines for each in latest)
        were_many = self._held.total() >= 2 and max(self._held.values()) > allowed
        return were_many and len(self._won | self.holders.holders.keys()) < LEFT_OVER * self._most_won

    def _unexplained(self) -> list[Touch]:
        """The touches that came after the round had closed, and are not its own."""
        if self.round is None or (closed_at_s := self.round.closed_at_s) is None:
            return []
        # The next card may show a token again that this one has just sent home.
        pressed, objects = {press.token for press in self.round.presses}, self.round.objects
        home_s = {t: s for t, s in self.holders.moved_at_s.items() if t in pressed and s > closed_at_s}
        later = [touch for touch in self.touches.touches if touch.from_s > closed_at_s]
        # Late presses on one of its tokens may be seen from a neighbouring token too.
        later = one_for_each_hand(later, objects, self.layout.token_px)
        return [t for t in later if t.token not in objects or t.from_s > home_s.get(t.token, math.inf)]

    def _decide(self, state: FrameState) -> list[Observation]:
        self.touches.forget(state.at_s - TOUCHES_KEPT_S)
        if self.round is None or self._outcome is None:
            self._doubts = DoubtFinder(state.at_s, self.layout.token_px, self._seat_of)
            return []
        counted, seen = self.round.counted(self.touches.touches), list[Observation]()
        for touch in counted:
            if touch.took_token and touch not in self._noted:
                self._noted.add(touch)
                self._seats.admit([Reach(touch.trail)])
                self._pressers[touch.token].add(self._seats.owners([Reach(touch.trail)])[0].seat)
        spent = {touch.contact.track for touch in counted}
        if any(hand.id not in spent and self.turns.is_out(hand) for hand in state.hands):
            self._hunted_at_s = state.at_s
        is_hunting = state.at_s < self._hunted_at_s + LULL_S
        self._moves += self.holders.see(state, self._pressers | self._outcome.winners, self._outcome.fines)
        if self.phase != "racing" or not counted:
            self._moves += self._unseen_takes(state.at_s - COLLECTING_S)
        self._held |= Counter(self.holders.holders.values())
        # Tokens that go home with no finger down and nobody hunting end a round whose presses were not seen.
        is_left = (
            not counted and not is_hunting and any(move.token in self.round.objects for move in self._moves)
        )
        if self.round.is_due(counted, state.at_s, is_hunting) or (is_left and self.phase == "racing"):
            seen += self._report_round(state.at_s)
        is_waiting = any(touch not in self.round.decided for touch in counted)
        if self.phase != "racing" and not is_waiting:
            seen += self._report_moves()
        return seen

    def _unseen_takes(self, gone_before_s: float) -> Iterator[TokenMoved]:
        for move in self._outcome.unseen_takes(gone_before_s) if self._outcome and self._seats.clocks else ():
            self._pressers.pop(move.token, None)
            yield move

    def _open_round(self, turn: Turn, state: FrameState) -> None:
        expected = None if self._leader is None else self._seats.after(self._leader)
        # Of several hands by the deck, that of the player whose turn it is most likely turned the card.
        in_turn = [
            track for track in turn.turners if expected is not None and self._seat_of(track) == expected
        ]
        turner = next(iter(in_turn or turn.turners), None)
        trail = () if turner is None else self.touches.trail_of(turner)
        self._leader = self._seats.likeliest(Reach(trail), expected) if trail else expected
        self._pressers = defaultdict(
            set, {t: s for t, s in self._pressers.items() if self._is_under_way(t, turn, state)}
        )
        card = CardSeen(
            turn.shown_at_s, (), self._leader if trail else None, turn.peeked, self._early_hands(turn)
        )
        self._unreported, self._reported_objects = [card], ()
        if self.round is None and self.layout.has_turned_cards:
            self._unreported.append(
                HoldingsSeen(turn.shown_at_s - TURN_S, dict(self.holders.from_places(state)))
            )
        gaps, self._doubts = (
            self._doubts.gaps,
            DoubtFinder(turn.shown_at_s, self.layout.token_px, self._seat_of),
        )
        self._doubts.gaps = [gap for gap in gaps if gap[1] > turn.shown_at_s - TURN_S / 4]
        if self._doubts.gaps:
            self._unreported += self._doubts.raise_doubt(turn.shown_at_s, "frames_missing", None)
        self.turn, self.round, self._noted = (
            turn,
            Round(turn.shown_at_s, self.moose.token, self.context),
            set(),
        )
        earlier = self._outcome and replace(self._outcome, earlier=None)  # or all rounds would be kept
        self._outcome = RoundOutcome(
            self.round, turn, self._doubts, self.holders, dict(self.holders.holders), earlier
        )
        self._held = Counter(self.holders.holders.values())
        self._most_won = len(self._won | self.holders.holders.keys())
        self.touches.forget(turn.shown_at_s)

    def _early_hands(self, turn: Turn) -> tuple[tuple[int, Hand], ...]:
        """But for the turner's, and those of players who are still laying down a token that they won."""
        excused = {self._leader, *(seat for seats in self._pressers.values() for seat in seats)}
        reaches = [Reach(self.touches.trail_of(hand.id) or (hand,)) for hand in turn.early_hands]
        self._seats.admit(reaches)
        owners = self._seats.owners(reaches)
        return tuple(dict.fromkeys((owner.seat, owner.hand) for owner in owners if owner.seat not in excused))

    def _is_under_way(self, name: str, turn: Turn, state: FrameState) -> bool:
        token = state.tokens[name]
        was_just_laid = self.holders.moved_at_s.get(name, -math.inf) > turn.shown_at_s - TURN_S / 2
        is_unsettled = name not in self.holders.holders and token.status != "visible"
        is_in_hand = token.cover == "hand" and not self.holders.was_let_go(name)
        return name != self.moose.token and (was_just_laid or is_unsettled or is_in_hand)

    def _report_card(self) -> list[Observation]:
        seen, self._unreported = self._unreported, []
        if seen and self.round and isinstance(card := seen[0], CardSeen):
            self._reported_objects = tuple(self.round.objects)
            seen[0] = replace(card, objects=self._reported_objects)
            if not self._reported_objects:
                seen += [
                    notices.unread_card(card.at_s),
                    *self._doubts.raise_doubt(card.at_s, "card_unread", None),
                ]
            elif self.turn and self.turn.card.has_unknown:
                seen += self._doubts.raise_doubt(card.at_s, "card_unread", None)
        return seen

    def _report_round(self, at_s: float) -> list[Observation]:
        assert self.round is not None and self._outcome is not None
        seen = self._report_card()
        if report := self.round.report(self.touches.touches, at_s):
            seen.append(report)
            self._busy_at_s = at_s
            self._doubts.pressed = {touch.contact.track: touch.token for touch in self.round.reported}
            for press in report.presses:
                self._pressers[press.token].add(press.seat)
                if self._seats.is_stranger(press.seat) and press.token in self.round.objects:
                    seen += self._doubts.raise_doubt(press.at_s, "unknown_hand", press.token)
            seen += self._about_the_moose(self.moose.on_presses(self.round, len(self._seats.clocks), at_s))
            seen += self._outcome.doubts_on_the_moose(len(self._seats.clocks), report.closed_at_s)
        return seen

    def _close_round(self, at_s: float, is_last: bool = False) -> list[Observation]:
        if self.round is None or self._outcome is None:
            return []
        self.round.until_s = at_s
        seen = self._report_round(at_s)
        self._moves += self._unseen_takes(at_s - TURN_S / 4)
        self._moves += self._outcome.unseen_returns()
        seen += self._report_moves()
        holders, before = self.holders.holders, self._outcome.holders_before
        pressed = dict.fromkeys(press.token for press in self.round.presses)
        left = [t for t in pressed if t not in holders and t not in before and self.holders.is_in_place(t)]
        has_fines = any(token not in holders for token in before)
        # A recording may end before anybody has collected.
        if not is_last or holders != before:
            seen += self._about_the_moose(self.moose.on_end(self.round, left, has_fines, at_s))
        seen += self._outcome.doubts_on_what_stayed(at_s)
        return seen

    def _about_the_moose(self, news: Iterator[MooseSeen]) -> Iterator[MooseSeen]:
        assert self.round is not None
        self.round.moose = self.moose.token
        return news

    def _report_moves(self) -> list[Observation]:
        assert self._outcome is not None
        moves, self._moves, seen = self._moves, [], list[Observation]()
        handled = {self.moose.token, *(touch.token for touch in self.touches.touches)}
        for move in moves:
            self._busy_at_s = self._now_s
            if move.seat is None and move.token in self._won:
                self._won.remove(move.token)
            elif move.token in self._outcome.round.objects:
                self._won.add(move.token)
            if move.seat is not None:
                seen += self._about_the_moose(
                    self.moose.on_take(move.token, self._outcome.round, self._now_s)
                )
            self._most_won = max(self._most_won, len(self._won | self.holders.holders.keys()))
            seen += self._outcome.report(
                move, self._now_s, self._gap_ended_s, self._pressers, move.token in handled
            )
        return seen


def _seat_of(touches: TouchTracker, seats: Seats, track: int) -> int | None:
    trail = touches.trail_of(track)
    return seats.owners([Reach(trail)])[0].seat if trail else None
