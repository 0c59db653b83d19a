"""Saves the videos of a live game."""

from datetime import datetime
from pathlib import Path

from referee.console import tell
from referee.live.output import OutputWorker
from referee.live.store import GameSnapshot
from referee.seeing.camera import CameraFeed, Footage
from referee.video.clips import ClipRecorder
from referee.video.recent import RecentVideo
from referee.video.recorder import VideoRecorder


class GameVideos:
    """A clip of each round, and the whole video if it is asked for."""

    def __init__(
        self, feed: CameraFeed, output: OutputWorker, whole_video_in: Path | None, recent: RecentVideo
    ) -> None:
        self._clips = ClipRecorder(tell, recent)
        self._offset_s = 0.0
        self._whole: VideoRecorder | None = None
        self._camera, self._whole_path = feed.camera, None
        if whole_video_in:
            self._whole_path = whole_video_in / f"video-{datetime.now():%Y%m%d-%H%M%S}.mp4"
            output.say(f"The whole video goes to {self._whole_path}")

    def add(self, item: Footage, game: GameSnapshot | None, offset_s: float, may_encode: bool) -> None:
        """`offset_s` is from the camera's clock to the record's."""
        self._offset_s = offset_s
        if self._whole_path and not self._whole:  # only now is a phone's picture size known
            self._whole = VideoRecorder(self._whole_path, self._camera.size_px, self._camera.has_sound, tell)
        if self._whole:
            self._whole.add(item)
        self._clips.add(item, may_encode)
        self._follow(game)

    def end_game(self, game: GameSnapshot | None) -> None:
        self._follow(game)
        self._clips.end_game()

    def close(self, game: GameSnapshot | None) -> None:
        self._follow(game)
        self._clips.close()
        if self._whole:
            self._whole.wait()

    def _follow(self, game: GameSnapshot | None) -> None:
        if game:
            self._clips.follow(game.path, game.record, self._offset_s)
