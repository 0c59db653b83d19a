"""A short video of each disputed round.

Whether a round is close is known only once it is over, and holding its frames till then would take
gigabytes. So each round is recorded as it is played, and deleted if nobody can dispute it.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from referee.seeing.recorder import Recorder
from vision.frames import Frame, Sound
from vision.sources.camera import Camera

LEAD_IN_S = 3.0  # the still table and the card's turn, so that the clip can be judged by itself
LEAD_IN_PIXELS = 75 * 1920 * 1080  # 230 MB; less than a recorder accepts at once


class Clips:
    def __init__(self, camera: Camera, warn: Callable[[str], None]) -> None:
        self._camera, self._warn = camera, warn
        self._frames: deque[Frame] = deque(maxlen=LEAD_IN_PIXELS // (camera.size_px[0] * camera.size_px[1]))
        self._sounds: deque[Sound] = deque()
        self._recorder: Recorder | None = None

    def add(self, item: Frame | Sound) -> None:
        if self._recorder:
            self._recorder.add(item)
        if isinstance(item, Sound):
            self._sounds.append(item)
        else:
            self._frames.append(item)
        for recent in (self._frames, self._sounds):
            while recent and item.at_s - recent[0].at_s > LEAD_IN_S:
                recent.popleft()

    def start(self, path: Path) -> None:
        self._recorder = Recorder(path, self._camera.size_px, self._camera.has_sound, self._warn)
        lead_in: list[Frame | Sound] = [*self._frames, *self._sounds]
        for item in sorted(lead_in, key=lambda item: item.at_s):
            self._recorder.add(item)

    def stop(self) -> Recorder | None:
        """Returns the recorder, which may still be writing."""
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.end()
        return recorder


def discard(recorder: Recorder) -> None:
    recorder.wait()
    with suppress(OSError):
        recorder.path.unlink()
