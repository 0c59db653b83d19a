"""Keeps a live table in step with a tournament: reports its state, and starts the games assigned to it."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import asdict

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from referee.errors import BadInput, Refused
from referee.live.forms import SetUpForm
from referee.live.game import LiveGame
from referee.live.status import Status
from referee.live.store import GameSnapshot
from referee.tournament.client import HEARTBEAT_S, Assignment, Heartbeat, TableLink
from referee.tournament.names import name_key
from referee.tournament.wording import variant_in_words
from referee.web.access import may_change
from referee.web.pages import Site, language_of
from referee.words import minutes

# Even a slow player presses something, rightly or not, within this many cards.
IDLE_ROUNDS = 3


class TournamentSync:
    def __init__(self, game: LiveGame, link: TableLink) -> None:
        self._game, self._link, self._site = game, link, Site("referee.tournament")
        self._heard: tuple[float, Assignment] | None = None  # the latest assignment, with its time
        self._is_offline = False
        self._stopped: str | None = None  # the tag of the game that was ended by the call of time
        self._sent: object = None
        self._sending = threading.Lock()

    def follow(self, stop: threading.Event) -> None:
        """Runs in a thread of its own until `stop`."""
        while not stop.is_set():
            with suppress(BadInput):  # the page shows why, and the next beat tries again
                self._send_if_stopped()
                self._obey(self._beat())
            stop.wait(HEARTBEAT_S)

    def end_game(self) -> None:
        """Time is called: the game goes to the desk as it stands, and no further card counts."""
        if (game := self._game.store.snapshot) is None:
            raise Refused("other_game")
        self._game.pause(True)
        self._stopped = game.tag
        self._send_if_stopped()

    def strip(self, request: Request) -> Response:
        """The tournament bar of the table page. The clock is sent apart, since it changes each second."""
        heard_s, orders = self._heard or (0.0, self._link.playing)
        left_s = orders.left_s if orders and self._heard else None
        if orders and left_s is not None and orders.clock_runs:
            left_s = max(0.0, left_s - (time.monotonic() - heard_s))
        game, language = self._game.store.snapshot, language_of(request)
        is_over = self._is_over(game)
        html = self._site.render(
            "camera_table.html",
            language,
            may_change=may_change(request),
            name=self._link.name,
            orders=orders,
            playing=self._link.playing if game else orders,
            variant=variant_in_words(orders.variant, language) if orders and orders.variant else "",
            missing=self._missing(),
            is_offline=self._is_offline,
            is_called=bool(self._heard and orders and (orders.time_called or left_s == 0)) and not is_over,
            is_due_elsewhere=bool(game and orders and self._is_new(orders)),
            may_end=game is not None and not is_over,
            was_stopped=game is not None and is_over and not game.outcome.winners,
        )
        return JSONResponse({"html": html, "clock": minutes(math.ceil(left_s)) if left_s else ""})

    def _beat(self) -> Assignment:
        game, status, playing = self._game.store.snapshot, self._game.store.status, self._link.playing
        beat = Heartbeat(
            round=playing.round if playing else 0,
            table=playing.table if playing else 0,
            scores=game.outcome.scores if game else {},
            question=bool(game and (game.outcome.open_calls or game.outcome.open_doubts)),
            connected=bool(status and status.connected and not status.ended),
            missing=self._missing(),
        )
        try:
            orders = self._link.report(beat)
        except BadInput:
            self._is_offline = True
            raise
        self._heard, self._is_offline = (time.monotonic(), orders), False
        return orders

    def _obey(self, orders: Assignment) -> None:
        """Follows the assignment. A game in progress is abandoned only if its round is over."""
        game, status, playing = self._game.store.snapshot, self._game.store.status, self._link.playing
        if status is None or status.ended:
            return
        if game is None and self._is_new(orders):
            self._game.reseat()
        elif game is None:
            variant = asdict(orders.variant) if orders.variant else {}
            if any(getattr(status.options, key) != value for key, value in variant.items()):
                self._game.set_up(SetUpForm(**variant))
            if status.seating.with_handicaps(orders.handicaps) != status.seating:
                self._game.change_seating(lambda seating: seating.with_handicaps(orders.handicaps))
        elif self._is_new(orders) and (self._is_over(game) or (playing and playing.round < orders.round)):
            self._game.rematch()

    def _is_new(self, orders: Assignment) -> bool:
        """Whether the assignment is for another game than the one that this table is playing."""
        if not orders.players or orders.is_in:
            return False
        playing = self._link.playing
        return playing is None or _seating(playing) != _seating(orders)

    def _is_over(self, game: GameSnapshot | None) -> bool:
        return game is not None and (bool(game.outcome.winners) or game.tag == self._stopped)

    def _send_if_stopped(self) -> None:
        """Sends a game that was stopped on time, and again after each correction. `OutputWorker` sends won
        games.
        """
        with self._sending:
            game = self._game.store.snapshot
            if game and game.tag == self._stopped and not game.outcome.winners:
                verdict = game.tag, game.outcome.scores, game.outcome.amendments
                if verdict != self._sent:
                    self._link.send(game.path.parent, stopped=True)
                    self._sent = verdict

    def _missing(self) -> tuple[str, ...]:
        playing, status = self._link.playing, self._game.store.status
        if playing is None or status is None:
            return ()
        # Players whom the organiser has since taken off this table do not count as missing.
        orders = self._heard[1] if self._heard else playing
        listed = orders.players if _seating(orders)[:2] == _seating(playing)[:2] else playing.players
        there = set(map(name_key, _at_the_table(self._game.store.snapshot, status)))
        return tuple(name for name in playing.players if name in listed and name_key(name) not in there)


def _seating(assignment: Assignment) -> tuple[int, int, set[str]]:
    return assignment.round, assignment.table, set(assignment.players)


def _at_the_table(game: GameSnapshot | None, status: Status) -> set[str]:
    """The players who are present: all who are seated, until the roll call or the presses show otherwise."""
    if game is None:
        return {player.name for player in status.options.players}
    rounds, chairs = game.outcome.rounds, status.seating.chairs
    answered = {chair.name for chair in chairs if chair.answers}
    if len(rounds) < IDLE_ROUNDS and len(answered) < 2:
        return set(game.outcome.players)
    return answered | {judged.press.player for played in rounds for judged in played.presses}
