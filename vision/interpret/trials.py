"""Watches a practice, one task at a time, with the game's own turns and rounds.

It is never told what the players were asked to do. Every token counts as if the card showed it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from vision.interpret.game import READING_S, Interpreter
from vision.interpret.presses import HELD_S
from vision.interpret.rounds import Round
from vision.interpret.seats import Reach
from vision.interpret.timing import LandingTimer
from vision.interpret.turns import Turn
from vision.kinds import Point
from vision.observations import RoundSeen
from vision.states import PADS_BEHIND_TIP, FrameState, HandState, Layout

OVER_TOKEN = 1.0  # token widths from its centre; a raised hand appears a little to one side
GONE_S = 0.5  # by then it is known whether a hand that has left had pressed
LONGEST_STAY_S = 4.0


@dataclass
class _Stay:
    """A hand over a token, whether it touches it or not."""

    from_s: float
    to_s: float
    trail: tuple[HandState, ...] = ()  # none, until it has stayed for long enough to have meant it


@dataclass(frozen=True)
class TrialSeen:
    card: tuple[str, ...] | None  # the objects of a card that was turned; none, if it could not be read
    card_place: Point | None
    round: RoundSeen | None
    stays: tuple[tuple[int, str], ...]  # each seat whose hand stayed over a token, with that token


class Trials:
    def __init__(self) -> None:
        self.now_s = self.from_s = 0.0
        self.layout: Layout | None = None
        self.free_tokens: dict[str, Point] = {}  # those that lie in plain view, without the Moose
        self.are_presses_over = False
        self._timer = LandingTimer()  # the game's own has learnt from some of the same presses
        self._game: Interpreter | None = None
        self._moose = ""
        self._round: Round | None = None
        self._turn: tuple[Turn, Round] | None = None
        self._last_turn: Turn | None = None
        self._stays: dict[tuple[int, str], _Stay] = {}  # by hand and token

    @property
    def has_card(self) -> bool:
        return self._turn is not None

    @property
    def is_card_read(self) -> bool:
        return self._turn is not None and self.now_s > self._turn[0].shown_at_s + READING_S

    def has_stay_ended(self, token: str) -> bool:
        stays = (stay for (_, over), stay in self._stays.items() if over == token and stay.trail)
        return any(self.now_s > min(s.to_s + GONE_S, s.from_s + LONGEST_STAY_S) for s in stays)

    def see(self, state: FrameState, game: Interpreter) -> None:
        """The game must have seen this state."""
        self.now_s, self.layout = state.at_s, game.layout
        if game.turn is None:  # later, any token that is pressed and left lying would look like it
            self._moose = game.moose.token
        visible = (name for name, each in state.tokens.items() if each.status == "visible")
        self.free_tokens = {name: state.tokens[name].place for name in visible if name != self._moose}
        self._timer.hear(state.slaps_s)
        if self._round is None or game is not self._game:
            context = replace(game.context, timer=self._timer)
            self._game, self._round = game, Round(self.from_s, self._moose, context)
        self._round.objects = tuple(state.tokens)
        if self._turn is None and game.turn and game.round and game.turn is not self._last_turn:
            self._turn, self._last_turn = (game.turn, game.round), game.turn
        counted = self._round.counted(game.touches.touches)
        spent = {touch.contact.track for touch in counted}
        is_hunting = any(hand.id not in spent and game.turns.is_out(hand) for hand in state.hands)
        self.are_presses_over = self._round.is_due(counted, state.at_s, is_hunting)
        for hand in state.hands:
            if hand.shown:
                self._note_stays(hand, state, game)

    def take(self) -> TrialSeen:
        """What has happened since the last call."""
        game, played, turn, stays = self._game, self._round, self._turn, self._stays
        self.from_s, self.are_presses_over = self.now_s, False
        self._round, self._turn, self._stays = None, None, {}
        if game is None or played is None:
            return TrialSeen(None, None, None, ())
        report, seats = played.report(game.touches.touches, self.now_s), played.context.seats
        owned = (
            (seats.owners([Reach(s.trail)])[0].seat, token) for (_, token), s in stays.items() if s.trail
        )
        card, place = (tuple(turn[1].objects), turn[0].card.place) if turn else (None, None)
        return TrialSeen(card, place, report, tuple(dict.fromkeys(owned)))

    def _note_stays(self, hand: HandState, state: FrameState, game: Interpreter) -> None:
        pads = np.subtract(hand.tip, PADS_BEHIND_TIP * np.array(hand.axis)).tolist()
        for name, token in state.tokens.items():
            if math.dist(pads, token.place) > OVER_TOKEN * game.layout.token_px:
                continue
            stay = self._stays.get((hand.id, name))
            if stay is None or (not stay.trail and state.at_s > stay.to_s + GONE_S):
                stay = self._stays[hand.id, name] = _Stay(state.at_s, state.at_s)
            stay.to_s = state.at_s
            if not stay.trail and stay.to_s > stay.from_s + HELD_S:
                stay.trail = game.touches.trail_of(hand.id)
