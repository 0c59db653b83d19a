"""Sends the spectators' picture. Nothing is decoded or drawn while nobody watches."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from starlette.responses import Response

from referee.drawing.broadcast import DELAY_S, Director, OnAir
from referee.languages import LANGUAGES, Language
from referee.live.store import GameStore
from referee.video.recent import RecentVideo
from referee.web.events import Changes

LONGEST_STEP_S = 0.5  # a busy computer shows the game later, and skips nothing


class Broadcast:
    def __init__(self, store: GameStore) -> None:
        self.video, self._store = RecentVideo(), store
        self._air: OnAir | None = None
        self._channels = {language: _Channel(self.video, self._now, language) for language in LANGUAGES}

    def judged(self, to_s: float, source_px: tuple[int, int], offset_s: float) -> None:
        """The store has every card that was known by that time."""
        self._air = OnAir(to_s, source_px, offset_s)

    def run_out(self) -> None:
        """The recording has ended, so its last seconds can be shown too."""
        self._air = self._air and replace(self._air, judged_to_s=self._air.judged_to_s + DELAY_S)

    def stream(self, language: Language) -> Response:
        channel = self._channels[language]
        return channel.changes.pictures(channel.newest)

    def close(self) -> None:
        for channel in self._channels.values():
            channel.changes.close()

    def _now(self) -> OnAir | None:
        air, game = self._air, self._store.snapshot  # in this order, so that the record is the newer
        return replace(air, record=game.record, record_path=game.path) if air and game else air


class _Channel:
    """One picture for all who watch in one language."""

    def __init__(self, video: RecentVideo, now: Callable[[], OnAir | None], language: Language) -> None:
        self.changes = Changes()
        self._video, self._now, self._language = video, now, language
        self._jpeg = b""
        self._drawing = threading.Lock()

    def newest(self) -> bytes:
        if self._drawing.acquire(blocking=False):
            threading.Thread(target=self._run, name="broadcast", daemon=True).start()
        return self._jpeg

    def _run(self) -> None:
        try:
            self._draw_while_watched()
        finally:
            self._jpeg = b""
            self._video.playing_at_s.pop(self._language, None)
            self._drawing.release()
        self.changes.announce()  # to a viewer who has come at this very moment

    def _draw_while_watched(self) -> None:
        director, drawn_at, before = None, time.perf_counter(), b""
        while self.changes.viewers:
            now = time.perf_counter()
            step_s, drawn_at = min(now - drawn_at, LONGEST_STEP_S), now
            if air := self._now():
                director = director or Director(self._video, air, self._language)
                earlier, before, self._jpeg = before, self._jpeg, director.jpeg_after(step_s, air)
                # A browser shows a picture only when the next begins, so the last one is sent twice.
                if not earlier is before is self._jpeg:
                    self.changes.announce()
            time.sleep(max(0.0, now + 1 / self._video.pictures_hz - time.perf_counter()))
