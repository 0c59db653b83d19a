"""What has been captured and not yet analysed."""

from collections import deque
from threading import Condition

from vision.frames import Sound
from vision.kinds import Size
from vision.observations import Notice
from vision.sources.camera import MAX_LAG_S, Item

BACKLOG_PIXELS = 100 * 1920 * 1080  # 300 MB


class Backlog:
    """`put` never waits: when analysis is too far behind, the oldest frames and sound go. Notices stay."""

    def __init__(self, size_px: Size) -> None:
        self._most_frames = BACKLOG_PIXELS // (size_px[0] * size_px[1])
        self._items: deque[Item] = deque()
        self._overdue: deque[Notice] = deque()
        self._frames = 0
        self._changed = Condition()

    def put(self, item: Item) -> int:
        """Returns how many frames had to go."""
        with self._changed:
            self._items.append(item)
            frames = self._frames = self._frames + _is_frame(item)
            while self._frames > self._most_frames or item.at_s - self._items[0].at_s > MAX_LAG_S:
                if isinstance(oldest := self._pop(), Notice):
                    self._overdue.append(oldest)
            self._changed.notify()
            return frames - self._frames

    def get(self, timeout_s: float) -> Item | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._overdue or self._items, timeout_s):
                return None
            return self._overdue.popleft() if self._overdue else self._pop()

    def _pop(self) -> Item:
        item = self._items.popleft()
        self._frames -= _is_frame(item)
        return item


def _is_frame(item: Item) -> bool:
    return not isinstance(item, Sound | Notice)
