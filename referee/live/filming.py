"""Which videos of a live game are kept."""

from datetime import datetime
from functools import partial
from pathlib import Path

from referee.console import tell
from referee.folder import evidence_folder
from referee.live.clerk import Clerk
from referee.live.desk import Standing, close_calls
from referee.seeing.camera import Eye, Footage
from referee.seeing.clips import Clips, discard
from referee.seeing.recorder import Recorder


class Filming:
    """A round's clip stays if it was close or in doubt, or if somebody corrected it before the next card."""

    def __init__(self, eye: Eye, clerk: Clerk, whole_video_in: Path | None) -> None:
        camera, self._clerk = eye.camera, clerk
        self._clips = Clips(camera, tell)
        self._game: Standing | None = None
        self._number = 0  # of the round that was filmed last
        self._undecided: Recorder | None = None
        self._whole: Recorder | None = None
        self._camera, self._whole_path = camera, None
        if whole_video_in:
            self._whole_path = whole_video_in / f"video-{datetime.now():%Y%m%d-%H%M%S}.mp4"
            clerk.say(f"The whole video goes to {self._whole_path}")

    def add(self, item: Footage, game: Standing | None) -> None:
        if self._whole_path and not self._whole:  # only now is a phone's picture size known
            self._whole = Recorder(self._whole_path, self._camera.size_px, self._camera.has_sound, tell)
        if self._whole:
            self._whole.add(item)
        self._clips.add(item)
        if game is not self._game:
            self._follow(game)

    def end_game(self, game: Standing | None) -> None:
        if game is not self._game:
            self._follow(game)
        self._decide()
        self._number = 0

    def close(self, game: Standing | None) -> None:
        self.end_game(game)
        if self._whole:
            self._whole.wait()

    def _follow(self, game: Standing | None) -> None:
        if self._game and not (game and game.tag == self._game.tag):
            self.end_game(self._game)
        self._game = game
        if game is None or not game.outcome.racing:
            self._undecided = self._clips.stop() or self._undecided
        elif (number := len(game.outcome.rounds) + 1) != self._number:
            self._decide()
            self._number = number
            self._clips.start(evidence_folder(game.path) / f"round-{number:03}.mp4")

    def _decide(self) -> None:
        clip, self._undecided = self._clips.stop() or self._undecided, None
        if clip is None:
            return
        rounds = self._game.outcome.rounds[self._number - 1 : self._number] if self._game else ()
        is_disputed = any(close_calls(ruled) or ruled.doubts or ruled.amendments for ruled in rounds)
        self._clerk.later(clip.wait if is_disputed else partial(discard, clip))
