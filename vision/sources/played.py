"""A video file as a camera: each frame comes when it is due."""

import time
from collections.abc import Iterator
from pathlib import Path
from threading import Lock

from vision.frames import Sound
from vision.observations import Notice
from vision.sources.camera import MAX_LAG_S, Camera, Item
from vision.sources.video import Video


class PlayedFile(Camera):
    """The file is its own buffer, so a slow computer gets every frame late and rules as `judge` does.

    `dropped` counts the frames that a real camera would have lost by then.
    """

    is_file = True

    def __init__(self, path: Path, start_s: float = 0.0) -> None:
        self._video = Video(path, start_s)
        super().__init__(path.name, self._video.size_px, start_s)
        self.has_sound = self._video.has_sound
        self._closing = Lock()

    def close(self) -> None:
        super().close()
        with self._closing:
            self._video.close()

    def _items(self) -> Iterator[Item]:
        for item in self._video:
            early_s = self.due(item.at_s) - time.perf_counter()
            if self._closed.wait(max(early_s, 0)):
                return
            if not isinstance(item, Sound):
                self.dropped += -early_s > MAX_LAG_S
                yield from self._measure(item)
            yield item
        at_s = self.latest.at_s if self.latest else self._start_s
        yield from (Notice(at_s, "recording", warning) for warning in self._video.warnings)
