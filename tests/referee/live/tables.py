"""A live game in this process, on a real stream, whose sightings a test dictates."""

import threading
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache
from queue import SimpleQueue

import cv2
import httpx
import numpy as np
from msgspec import structs

from referee.live.game import LiveGame
from referee.live.output import OutputWorker
from referee.live.routes import spectators, table_app
from referee.live.status import LiveOptions
from referee.live.tournament_sync import TournamentSync
from referee.options import Options
from referee.seats import parse_players
from referee.seeing.camera import CameraFeed
from referee.web.access import Access
from referee.web.server import Server
from tests.vision.interpret.scripted import LAYOUT, Table
from vision.interpret.roll_call import RollCall
from vision.observations import CardSeen, FinishSeen, PressSeen, RoundSeen, Still, TableSeen
from vision.states import FrameState

ANN, BOB = 0, 1
TOKENS = ("moose", "key", "pear", "duck", "cat", "star", "boat", "bell", "drum", "fish", "kite", "lamp")
PATIENCE_S = 60


def eventually(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


@cache
def jpeg(shade):
    return cv2.imencode(".jpg", np.full((64, 64, 3), shade, np.uint8))[1].tobytes()


def still(at_s, shade=90):
    return Still(at_s, (0, 0, 64, 64), jpeg(shade))


def table_seen():
    places = {token: (50.0 * n + 25, 100.0) for n, token in enumerate(TOKENS)}
    jpegs = {token: jpeg(20 * n) for n, token in enumerate(TOKENS)}
    return TableSeen(0.0, (640, 360), 40.0, places, jpegs, "moose", True, still(0.0))


def with_contact_id(state, number):
    return structs.replace(state, contacts=[structs.replace(each, id=number) for each in state.contacts])


class DictatedWatcher:
    phase, table, seats, is_lull = "ready", None, (), False

    def __init__(self, sightings):
        self._sightings, self.roll_call = sightings, RollCall()

    def name_moose(self, place):
        self.moose_place = place

    def seat(self, clocks, are_all):
        self.seats, self.are_all = clocks, are_all

    def feed(self, _):
        """Frame states go to the roll call, and observations to the referee."""
        batch = [] if self._sightings.empty() else self._sightings.get()
        for each in batch:
            if isinstance(each, FrameState) and self.roll_call:
                self.roll_call.see(each, LAYOUT, np.eye(3))
            elif isinstance(each, CardSeen):
                self.roll_call = None
        return [each for each in batch if not isinstance(each, FrameState)]

    def close(self):
        pass


class LiveTable:
    def __init__(self, game, server, client, sightings):
        self.game, self.url, self.key, self.http = game, server.url, server.access.key, client
        self.port, self.sightings = server.port, sightings
        self._now_s, self._cards = 0.0, 0

    def result(self):
        return self.http.get("/api/result").json()

    def post(self, path, **fields):
        return self.http.post(f"/api/{path}?key={self.key}", json=fields)

    def see(self, *observations):
        """Returns once the referee has dealt with them."""
        for batch in (list(observations), []):
            self.sightings.put(batch)
        eventually(self.sightings.empty)

    def answer(self, seat, hand="right", token="moose"):
        """A press before the first card, from 6 o'clock for ANN, 12 for BOB, and 3 for seat 2's left hand."""
        self._now_s += 2
        states = Table().press(seat, hand, token, self._now_s - 1.5, self._now_s - 0.5).states(self._now_s)
        self.see(*(with_contact_id(s, int(self._now_s)) for s in states if s.at_s >= self._now_s - 2))

    def turn(self, *card, by=None):
        self._now_s += 10
        by = self._cards % 2 if by is None else by
        self._cards += 1
        begins = [] if self.game.store.snapshot or self._cards > 1 else [table_seen()]
        self.see(*begins, CardSeen(self._now_s, card, by, False, (), still(self._now_s, 200)))

    def press(self, *presses, again=False):
        """Closes the round. Each press is a seat, a token and the seconds since the card."""
        now_s, hands = self._now_s, {ANN: ["left", "right"], BOB: ["left", "right"]}
        seen = tuple(
            PressSeen(now_s + after_s, 0.005, seat, hands[seat].pop(), token, True, (30.0, 30.0))
            for seat, token, after_s in presses
        )
        frames = tuple(still(now_s + 0.97 + n / 30) for n in range(3))
        finishes = tuple(FinishSeen(token, frames) for token in {press.token for press in seen})
        self.see(RoundSeen(now_s + 3, seen, finishes, still(now_s + 3), again))

    def play(self, *presses):
        self.turn(*dict.fromkeys(token for _, token, _ in presses))
        self.press(*presses)

    def play_to_anns_win(self):
        for pair in zip(TOKENS[1:9:2], TOKENS[2:9:2], strict=True):
            self.play((ANN, pair[0], 1.0), (ANN, pair[1], 1.5))

    def rematch_begins(self):
        self._cards = 0


@contextmanager
def live_table(source, out, dictate_with=None, players="Ann@6,Bob@12", lan=False, port=0, **plan):
    """With pytest's monkeypatch as `dictate_with`, the test takes the watcher's place."""
    sightings, stop = SimpleQueue(), threading.Event()
    if dictate_with:
        dictate_with.setattr("referee.seeing.pipeline.Watcher", lambda _: DictatedWatcher(sightings))
    plan = replace(LiveOptions(out, Options(parse_players(players) if players else ())), **plan)
    with ExitStack() as stack:
        server = Server(Access(lan), port)
        feed = stack.enter_context(closing(CameraFeed(source)))
        output = stack.enter_context(closing(OutputWorker(plan.link.send if plan.link else None)))
        game = stack.enter_context(closing(LiveGame(feed, plan, output)))
        sync = TournamentSync(game, plan.link) if plan.link else None
        guests = stack.enter_context(closing(spectators(game, sync)))
        app = table_app(game.store, server.access, game, sync, guests=guests)
        stack.enter_context(server.serving(app, game.store.changes))
        stack.callback(game.broadcast.close)
        client = stack.enter_context(httpx.Client(base_url=server.url, trust_env=False, timeout=PATIENCE_S))
        for work in (game.run, sync.follow) if sync else (game.run,):
            (thread := threading.Thread(target=work, args=(stop,))).start()
            stack.callback(thread.join)
        stack.callback(stop.set)
        yield LiveTable(game, server, client, sightings)
