"""Which token is the Moose. It should lie in the middle, but what the players do outweighs that.

Everybody presses it when a card shows it, nobody takes it home, and those who were late put a token back.
Each token has odds of being the Moose, and each sign multiplies them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from vision.interpret.doubts import plainly_first
from vision.interpret.rounds import Round
from vision.observations import MooseSeen
from vision.states import Layout

CLEAR_ODDS = 8.0  # of the likeliest token against the next
OFF_THE_MIDDLE = 0.04  # the odds of a token beside one that lies clearly in the middle
HALVED_AT = 2.0  # token widths from there
BY_ROLL_CALL = (1.0, 1.0, 400.0, 4000.0)  # for so many presses: a single one may be idle
PRESSING_SHARE = 0.85  # of the players are seen to press a Moose that is shown
FEW_PRESSED = 0.2  # fewer presses count no more against it, since the card may be misread
TAKEN_HOME = 0.002
# It was pressed, and still lay in the middle at the next card. A close race may leave any token there.
LEFT_AFTER_RACE = 150.0
LEFT_AFTER_LONE_PRESS = 5.0
LEFT_WITH_FINES = 30.0


class MooseFinder:
    def __init__(self, layout: Layout, is_certain: bool) -> None:
        """If it `is_certain`, the layout's Moose stays."""
        self.token, self.is_clear = layout.moose, layout.moose_is_clear
        self._layout, self._is_certain = layout, is_certain
        self._roll_call: Mapping[str, int] = {}
        self._signs: dict[str, float] = defaultdict(float)  # log odds from the rounds that are over
        self._open_signs: dict[str, float] = {}  # and from the open round
        self._taken: set[str] = set()

    def name(self, token: str) -> None:
        self.token, self.is_clear, self._is_certain = token, True, True

    def after_roll_call(self, presses: Mapping[str, int]) -> None:
        """`presses` are those on each token before the first card."""
        self._roll_call = presses
        self._decide()

    def on_presses(self, played: Round, seats: int, at_s: float) -> Iterator[MooseSeen]:
        pressers = Counter(token for token, _ in {(press.token, press.seat) for press in played.presses})
        self._open_signs = {
            token: _by_pressers(pressers[token], seats) for token in played.objects if pressers
        }
        return self._news(at_s)

    def on_take(self, token: str, played: Round, at_s: float) -> Iterator[MooseSeen]:
        """A player has the token. If that is for no card, it was only pushed about."""
        if token in played.objects or token in self._signs:
            self._taken.add(token)
        return self._news(at_s)

    def on_end(
        self, played: Round, left: Collection[str], has_fines: bool, at_s: float
    ) -> Iterator[MooseSeen]:
        """`left` are the tokens that were pressed and still lie in the middle."""
        for token, log_odds in self._open_signs.items():
            self._signs[token] += log_odds
        self._open_signs = {}
        for token in left:
            presses, odds = played.presses_on(token), LEFT_WITH_FINES if has_fines else 1.0
            if token in played.objects and plainly_first(presses, played.orders) is not None:
                odds *= LEFT_AFTER_RACE if len(presses) > 1 else LEFT_AFTER_LONE_PRESS
            if token in played.objects or has_fines:
                self._signs[token] += math.log(odds)
        return self._news(at_s)

    def _news(self, at_s: float) -> Iterator[MooseSeen]:
        before = self.token, self.is_clear
        self._decide()
        return iter([MooseSeen(at_s, self.token, self.is_clear)] * (before != (self.token, self.is_clear)))

    def _decide(self) -> None:
        if not self._is_certain:
            log_odds = {token: self._log_odds(token) for token in (*self._layout.tokens, *self._signs)}
            first, second, *_ = sorted(log_odds, key=lambda token: -log_odds[token])
            self.token, self.is_clear = first, log_odds[first] - log_odds[second] > math.log(CLEAR_ODDS)

    def _log_odds(self, token: str) -> float:
        layout = self._layout
        middle = layout.tokens[layout.moose]
        away = math.dist(layout.tokens.get(token, middle), middle) / layout.token_px
        is_middle = token == layout.moose and layout.moose_is_clear
        by_place = math.log(1 if is_middle else OFF_THE_MIDDLE / (1 + (away / HALVED_AT) ** 2))
        by_roll_call = math.log(BY_ROLL_CALL[min(self._roll_call.get(token, 0), len(BY_ROLL_CALL) - 1)])
        by_play = self._signs.get(token, 0.0) + self._open_signs.get(token, 0.0)
        if token in self._taken:
            # An early card may find any token still in the middle, so a take undoes one such sign.
            by_play = min(by_play, max(0.0, by_play - math.log(LEFT_AFTER_RACE))) + math.log(TAKEN_HOME)
        return by_place + by_roll_call + by_play


def _by_pressers(pressers: int, seats: int) -> float:
    """Log odds from how many pressed a shown token. On an ordinary one, any number is as likely."""
    seats = max(seats, pressers)
    as_moose = (
        math.comb(seats, pressers) * PRESSING_SHARE**pressers * (1 - PRESSING_SHARE) ** (seats - pressers)
    )
    return math.log(max(FEW_PRESSED, as_moose * (seats + 1)))
