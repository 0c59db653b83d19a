"""Live games and reviews that are interrupted, or that share their record."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from referee.live.game import LiveGame
from referee.live.output import OutputWorker
from referee.live.status import LiveOptions
from referee.live.wording import stage_of
from referee.record.reading import read_record
from tests.referee.live.tables import ANN, BOB, eventually, table_seen
from tests.referee.live.test_commands import CLOSE_CALL, serving
from tests.referee.seeing import sightings
from tests.referee.seeing.sightings import OPTIONS, card, closed, pressed
from vision.frames import ArrayFrame
from vision.observations import HoldingsSeen, SeatFound
from vision.sources.camera import Camera


def test_after_a_resume_nobody_is_told_to_move_tokens_that_they_have_collected(open_table):
    with open_table() as table:
        table.play((ANN, "key", 1.0), (BOB, "pear", 1.0))
    with open_table(resume=True, players=None) as table:
        assert "On the table:" not in table.http.get("/").text
        table.see(table_seen())
        table.turn("duck", by=BOB)
        table.see(HoldingsSeen(9.0, {"key": ANN, "pear": BOB, "cat": BOB}))
        table.press()
        result = table.result()
        assert (result["scores"], result["misplaced"]) == ({"Ann": 1, "Bob": 2}, [])
        assert result["rounds"][0]["doubts"] == [{"kind": "unwatched", "token": "cat"}]
        assert "Whose is this?" in table.http.get("/").text


def test_the_only_known_player_is_not_told_to_lead_again(open_table):
    with open_table(players=None) as table:
        table.see(SeatFound(0, 6.0))
        table.play((ANN, "key", 1.0))
        page = table.http.get("/").text
        assert "The next player turns" in page
        assert "Player 1 turns" not in page


class Recording:
    """Stands in for a file of one frame a second. What people do on the page comes between its frames."""

    lagging = catching_up = False
    rate_hz = close_call_ms = waited_s = 0
    asked_for = None

    def __init__(self, length_s, taps):
        self.camera = SimpleNamespace(name="game.mp4", is_file=True, connected=True, size_px=(2, 2))
        self._length_s, self._taps, self.game = length_s, taps, None

    def items(self):
        for at_s in range(self._length_s):
            yield ArrayFrame(float(at_s), np.zeros((2, 2, 3), np.uint8))
            self._taps.get(at_s, lambda _: None)(self.game)

    def hurry_to(self, _):
        pass

    def close(self):
        pass


class Viewer:
    """Sees a card every ten seconds, whose one token Ann wins."""

    phase, table, seats, roll_call = "ready", None, (), None
    is_lull = False

    def __init__(self, _):
        self._begun = False

    def seat(self, clocks, are_all):
        pass

    def feed(self, frame):
        token = ("key", "pear", "duck", "bell")[int(frame.at_s // 10)]
        if frame.at_s % 10 == 2:
            first, self._begun = [] if self._begun else [sightings.table(frame.at_s)], True
            return [*first, card(frame.at_s, token, None)]
        return [closed(frame.at_s, pressed(frame.at_s - 1, ANN, token))] if frame.at_s % 10 == 4 else []

    def flush(self):
        return []

    def close(self):
        pass


@pytest.fixture
def watch(tmp_path, monkeypatch):
    class NoVideos:
        __init__ = add = end_game = close = lambda *_: None

    monkeypatch.setattr("referee.seeing.pipeline.Watcher", Viewer)
    monkeypatch.setattr("referee.live.game.GameVideos", NoVideos)

    def run(length_s, taps=None, resume=False):
        feed, stop = Recording(length_s, taps or {}), Event()
        if not resume:
            feed.items = lambda items=feed.items: (yield from items()) or stop.set()  # stopped before its end
        with closing(OutputWorker()) as output:
            feed.game = LiveGame(feed, LiveOptions(tmp_path, OPTIONS, resume, stays_up=False), output)
            feed.game.run(stop)
        return feed.game.store

    return run


PAUSE, GO_ON = (lambda game: game.pause(True)), (lambda game: game.pause(False))


@pytest.mark.parametrize(
    ("stopped_at_s", "taps", "won"),
    [
        (20, {8: PAUSE, 18: GO_ON}, ("key", "duck", "bell")),
        (30, {8: PAUSE, 18: GO_ON}, ("key", "duck", "bell")),
        (20, {8: PAUSE}, ("key",)),
        (20, {1: PAUSE, 8: GO_ON}, ("pear", "duck", "bell")),
        (30, {18: LiveGame.rematch}, ("duck", "bell")),
        (20, {18: LiveGame.rematch}, ("duck", "bell")),
    ],
)
def test_resuming_a_file_remembers_pauses_and_rematches(watch, tmp_path, stopped_at_s, taps, won):
    watch(stopped_at_s, taps)
    store = watch(40, resume=True)
    assert store.snapshot.outcome.holdings["Ann"] == won
    assert (store.status.paused, stage_of(store.snapshot, store.status)) == (won == ("key",), "ended")
    assert (tmp_path / "earlier" / "1" / "game.jsonl").exists() == (LiveGame.rematch in taps.values())


def test_two_reviews_lose_nothing_and_follow_the_record(tmp_path):
    record = tmp_path / "game.jsonl"
    record.write_text(CLOSE_CALL)
    with serving("review", tmp_path) as (_, one), serving("review", tmp_path) as (_, other):

        def rule_often(page, player):
            ruling = {"type": "ruling", "round": 1, "token": "key", "player": player}
            return [page.post("/api/correct", json=ruling).status_code for _ in range(20)]

        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(rule_often, (one, other), ("Ann", "Bob"))) == [[200] * 20] * 2
        assert sum(json.loads(line)["type"] == "ruling" for line in record.read_text().splitlines()) == 40
        assert not read_record(record).warnings
        for page in (one, other):
            eventually(lambda page=page: len(page.get("/api/result").json()["corrections"]) == 40)
        record.write_text(CLOSE_CALL.replace("Bob", "Cleo"))
        eventually(lambda: "Cleo" in one.get("/api/result").json()["scores"])


class TimedCamera(Camera):
    def __init__(self, times_s):
        super().__init__("stream", (2, 2), 0.0)
        self._times_s = times_s

    def _items(self):
        for at_s in self._times_s:
            yield from self._measure(ArrayFrame(at_s, np.zeros((2, 2, 3), np.uint8)))


@pytest.mark.parametrize(("stall_s", "then_hz"), [(0.8, 30), (1.5, 30), (5, 30), (0, 12), (1.5, 12), (0, 2)])
def test_only_a_slow_camera_brings_advice_to_add_light_and_a_stall_does_not(stall_s, then_hz):
    times_s = [*(n / 30 for n in range(150)), *(5 + stall_s + n / then_hz for n in range(8 * then_hz))]
    assert any("Add light" in notice.text for notice in TimedCamera(times_s)) == (then_hz < 30)
