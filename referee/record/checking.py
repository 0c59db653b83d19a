"""Whether a line makes sense after the lines before it."""

from collections import Counter
from collections.abc import Iterable

from referee.errors import quoted
from referee.record.events import (
    MOST_PLAYERS,
    Card,
    CatchUp,
    Correction,
    Doubt,
    Event,
    FixCard,
    Game,
    Holdings,
    Press,
    Seat,
    Undo,
)
from referee.record.lines import BadLine

# Each correction of a press looks through its round, so the two together must be bounded.
MOST_PRESSES_IN_A_ROUND = 1000
MOST_CORRECTIONS = 5000


class Checker:
    """Takes a record's lines in order, and raises BadLine at the first that does not fit."""

    def __init__(self, game: Game) -> None:
        self._players = set(game.players)
        self._tokens = set(game.tokens)
        self._rounds = 0
        self._presses = 0  # since the last card
        self._corrections = 0
        self._standing: dict[int, None] = {}
        self._check_game(game)

    def admit(self, event: Event) -> None:
        if isinstance(event, Seat):
            self._seat(event.player)
        self._check_names(event)
        if isinstance(event, Card):
            self._rounds, self._presses = self._rounds + 1, 0
        elif isinstance(event, Press):
            self._press()
        elif isinstance(event, Correction):
            self._correct(event)
        elif isinstance(event, Doubt):
            self._check_begun(event.round or 0)
        elif isinstance(event, Undo):
            self._undo(event)

    def _check_game(self, game: Game) -> None:
        _distinct(game.players, "player")
        _distinct(game.tokens, "token")
        if len(game.players) < 2 and not game.open_seats:
            raise BadLine("a game needs at least two players")
        if game.moose_rule and game.moose is None:
            raise BadLine('it lacks the key "moose", which the Moose rule needs')
        _known([game.leader, *game.seats], self._players, "player")
        _known([game.moose, *game.positions], self._tokens, "token")

    def _check_names(self, event: Event) -> None:
        _known([getattr(event, "player", None), getattr(event, "by", None)], self._players, "player")
        _known([getattr(event, "token", None)], self._tokens, "token")
        if isinstance(event, Card | FixCard):
            _known(event.objects, self._tokens, "token")
        elif isinstance(event, CatchUp | Holdings):
            holders = event.owners if isinstance(event, CatchUp) else event.holders
            _known(holders, self._tokens, "token")
            _known(holders.values(), self._players, "player")

    def _check_begun(self, number: int) -> None:
        if number > self._rounds:
            raise BadLine(f"round {quoted(number)} has not begun; {self._rounds} have")

    def _seat(self, player: str) -> None:
        if player in self._players:
            raise BadLine(f"the player {quoted(player)} already has a seat")
        if len(self._players) >= MOST_PLAYERS:
            raise BadLine(f"a game takes at most {MOST_PLAYERS} players")
        self._players.add(player)

    def _press(self) -> None:
        self._presses += 1
        if self._presses > MOST_PRESSES_IN_A_ROUND:
            raise BadLine(f"a round takes at most {MOST_PRESSES_IN_A_ROUND:,} presses")

    def _correct(self, correction: Correction) -> None:
        self._check_begun(correction.round)
        if self._corrections >= MOST_CORRECTIONS:
            raise BadLine(f"a record takes at most {MOST_CORRECTIONS:,} corrections")
        self._corrections += 1
        self._standing[self._corrections] = None

    def _undo(self, undo: Undo) -> None:
        number = undo.correction or next(reversed(self._standing), 0)
        if number not in self._standing:
            raise BadLine("there is no such correction left to undo")
        del self._standing[number]


def _known(names: Iterable[str | None], known: set[str], what: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise BadLine(f"the {what} {quoted(name)} is not among the game's {what}s")


def _distinct(names: Iterable[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise BadLine(f"the {what} {quoted(name)} is listed twice")
