"""Whether a line makes sense after the lines before it."""

from collections import Counter
from collections.abc import Iterable

from referee.errors import quoted
from referee.record.events import (
    MOST_PLAYERS,
    MOST_TOKENS,
    AddPress,
    Card,
    CatchUp,
    Correction,
    Doubt,
    Event,
    FixCard,
    FixGame,
    Game,
    Holdings,
    NameToken,
    NewToken,
    Order,
    Press,
    Rename,
    RoundCorrection,
    Seat,
    Undo,
)
from referee.record.lines import BadLine
from referee.record.naming import PLAYER_KEYS, NameTracker, is_taken

# Each correction of a press looks through its round, so the two together must be bounded.
MOST_PRESSES_IN_A_ROUND = 1000
MOST_CORRECTIONS = 5000
# The last round has no next card to end it. A press may follow the last thing seen by this much.
LAST_ROUND_LINGERS_S = 30.0


class LineChecker:
    """Takes a record's lines in order, and raises BadLine at the first that does not fit."""

    def __init__(self, game: Game) -> None:
        self._players = set(game.players)
        self._tokens = set(game.tokens)
        self._has_moose = game.moose is not None
        self._presses = 0  # since the last card
        self._naming = NameTracker(game)
        self._cards_s: list[float] = []
        self._latest_s = float("-inf")
        self._check_game(game)

    def admit_new(self, event: Event) -> None:
        """Stricter checks for a line that is about to be written. Stored records may hold lines that fail
        them.
        """
        if isinstance(event, AddPress):
            self._check_begun(event.round)
            self._check_within_round(event)
        self.admit(event)

    def admit(self, event: Event) -> None:
        if isinstance(event, Seat):
            self._seat(event.player)
        elif isinstance(event, NewToken):
            self._add_token(event.token)
        self._check_names(event)
        if isinstance(event, Card):
            self._presses = 0
            self._cards_s.append(event.at_s)
        elif isinstance(event, Press):
            self._press()
        elif isinstance(event, Correction):
            self._correct(event)
        elif isinstance(event, Doubt):
            self._check_begun(event.round or 0)
        elif isinstance(event, Undo):
            self._undo(event)
        if not isinstance(event, Correction):
            self._latest_s = max(self._latest_s, getattr(event, "at_s", self._latest_s))
        self._naming.take(event)

    def _check_game(self, game: Game) -> None:
        _distinct(game.players, "player")
        _distinct(game.tokens, "token")
        if len(game.players) < 2 and not game.open_seats:
            raise BadLine("line_few_players")
        if game.moose_rule and game.moose is None:
            raise BadLine("line_without_moose")
        _known(
            [game.leader, *game.seats, *game.owners.values(), *game.lying.values()], self._players, "player"
        )
        _known([*game.head_starts_s, *game.children], self._players, "player")
        _known([game.moose, *game.positions, *game.owners, *game.lying], self._tokens, "token")
        _known([*game.token_names, *game.colours], self._tokens, "token")

    def _check_names(self, event: Event) -> None:
        players = self._players
        if isinstance(event, Correction):
            players = players.union(self._naming.players.values())
        _known((getattr(event, key, None) for key in PLAYER_KEYS), players, "player")
        _known([getattr(event, "token", None), getattr(event, "moose", None)], self._tokens, "token")
        if isinstance(event, Card | FixCard):
            _known(event.objects, self._tokens, "token")
        elif isinstance(event, Order):
            _distinct((event.first, event.second), "player")
        elif isinstance(event, CatchUp | Holdings):
            holders = event.owners if isinstance(event, CatchUp) else event.holders
            _known(holders, self._tokens, "token")
            _known(holders.values(), players, "player")

    def _check_within_round(self, press: AddPress) -> None:
        from_s, *later = self._cards_s[press.round - 1 :]
        to_s = later[0] if later and later[0] > from_s else self._latest_s + LAST_ROUND_LINGERS_S
        if not from_s <= press.at_s <= to_s or press.margin_s > to_s - from_s:
            when = f"{press.at_s:g} ± {press.margin_s:g}" if press.margin_s else f"{press.at_s:g}"
            raise BadLine("press_outside_round", when=when, round=press.round, from_s=from_s, to_s=to_s)

    def _check_name_is_free(self, line: Rename | NameToken) -> None:
        naming = self._naming
        if isinstance(line, Rename) and is_taken(line.name, naming.players, naming.recorded(line.player)):
            raise BadLine("player_name_taken", name=quoted(line.name))
        if isinstance(line, NameToken) and is_taken(line.name, naming.tokens, line.token):
            raise BadLine("token_name_taken", name=quoted(line.name))

    def _check_begun(self, number: int) -> None:
        if number > len(self._cards_s):
            raise BadLine("round_not_begun", number=quoted(number), count=len(self._cards_s))

    def _seat(self, player: str) -> None:
        if player in self._players:
            raise BadLine("player_seated", player=quoted(player))
        if len(self._players) >= MOST_PLAYERS:
            raise BadLine("line_many_players", most=MOST_PLAYERS)
        self._players.add(player)

    def _add_token(self, token: str) -> None:
        if len(self._tokens | {token}) > MOST_TOKENS:
            raise BadLine("line_many_tokens", most=MOST_TOKENS)
        self._tokens.add(token)

    def _press(self) -> None:
        self._presses += 1
        if self._presses > MOST_PRESSES_IN_A_ROUND:
            raise BadLine("line_many_presses", most=MOST_PRESSES_IN_A_ROUND)

    def _correct(self, correction: Correction) -> None:
        if isinstance(correction, RoundCorrection):
            self._check_begun(correction.round)
        elif isinstance(correction, FixGame):
            if correction.moose_rule and not (self._has_moose or correction.moose):
                raise BadLine("line_without_moose")
        else:
            self._check_name_is_free(correction)
        if self._naming.corrections >= MOST_CORRECTIONS:
            raise BadLine("record_full", most=MOST_CORRECTIONS)

    def _undo(self, undo: Undo) -> None:
        standing = self._naming.standing
        if not standing or (undo.correction and undo.correction not in standing):
            raise BadLine("nothing_to_undo")


def _known(names: Iterable[str | None], known: set[str], what: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise BadLine("line_unknown_name", what=what, name=quoted(name))


def _distinct(names: Iterable[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise BadLine("line_name_twice", what=what, name=quoted(name))
