"""What the set-up page and the phone are told about the table in the camera's picture."""

import threading
import time

from referee.live.pace import Pace
from referee.live.table import WatchedTable
from referee.seeing.camera import CameraFeed
from referee.seeing.live import advice_on, hands_in_view, with_learnt_tokens
from referee.seeing.table_view import HandView, TableView

# Advice takes a few tenths of a second of a core that the game may need at any moment.
ADVICE_AGE_S = 3.0
# While the computer is behind, or a hand is out, which would bring advice about the tokens that it hides.
PATIENT_AGE_S = 20.0


class Adviser:
    def __init__(self, feed: CameraFeed, table: WatchedTable, pace: Pace) -> None:
        self._pace = pace
        self._feed, self._table, self._lock = feed, table, threading.Lock()
        self._last: tuple[float, object, TableView] | None = None  # its time, and the watcher of that time

    def hands(self) -> tuple[HandView, ...]:
        return hands_in_view(self._table.pipeline.watcher)

    def table_view(self) -> TableView | None:
        frame, options, watcher = self._feed.camera.latest, self._table.options, self._table.pipeline.watcher
        if frame is None:
            return None
        may_wait = self._pace.given_up or (watcher.roll_call and watcher.roll_call.hides_tokens)
        age_s = PATIENT_AGE_S if may_wait else ADVICE_AGE_S
        with self._lock:
            if (last := self._last) is None or last[1] is not watcher or time.monotonic() - last[0] > age_s:
                view = advice_on(frame, options)
                last = self._last = time.monotonic(), watcher, view
        return with_learnt_tokens(last[2], watcher.table, options) if watcher.table else last[2]
