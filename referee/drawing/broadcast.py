"""The spectators' picture: the table a little late, with the rulings drawn on and close races replayed."""

import math
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from referee.drawing.layer import Layer
from referee.drawing.overlay import (
    AFTER_LANDING_S,
    BEFORE_LANDING_S,
    RoundScene,
    SlowMotionReplay,
    draw_scene,
)
from referee.folder import RECORD
from referee.labels import ruled_in
from referee.languages import Language
from referee.record.events import Card, Record
from referee.video.clips import REPORTED_WITHIN_S
from referee.video.frame_encoder import fitted
from referee.video.recent import SKIP_FROM_S, Playback, RecentVideo
from referee.words import phrase
from vision.kinds import Image as Pixels
from vision.kinds import Size

DELAY_S = REPORTED_WITHIN_S  # so that every card that could be in the picture is already known
CARD_TURN_S = 1.6  # a card's face may show this long before it lies on the table
LONGEST_SIDE_PX = 960
JPEG_QUALITY = 80
# After a wait or a replay, the time is made up between rounds.
TOLERATED_LAG_S = 1.5  # a phone's frames come in bursts
CAUGHT_UP_IN_S = 2.0
RULINGS_READ_S = 2.0  # after a round's close, at its true speed


@dataclass(frozen=True)
class OnAir:
    """How far the referee has come."""

    judged_to_s: float  # on the camera's clock
    source_px: Size
    offset_s: float = 0.0  # from the camera's clock to the record's
    record: Record | None = None
    record_path: Path = Path(RECORD)


class Director:
    """Chooses and draws each picture. It never goes past the turning of a card whose round is open."""

    def __init__(self, video: RecentVideo, air: OnAir, language: Language) -> None:
        self.at_s = -math.inf  # of the picture, on the camera's clock
        self._video, self._playback, self._language = video, Playback(video, air.source_px), language
        self._size_px = fitted(air.source_px, LONGEST_SIDE_PX)
        self._air = replace(air, record=None)
        self._scenes: list[RoundScene] = []
        self._open_card_s = math.inf  # on the record's clock
        self._shots: deque[tuple[bytes, float]] = deque()  # of a replay, each with its length
        self._shot_for_s = 0.0
        self._overlay: tuple[object, Pixels, Pixels] | None = None
        self._drawn: tuple[object, bytes] = None, b""

    def jpeg_after(self, step_s: float, air: OnAir) -> bytes:
        """The picture that follows the last one by so many seconds."""
        self._follow(air)
        self._shot_for_s += step_s
        while self._shots and self._shot_for_s >= self._shots[0][1]:
            self._shot_for_s -= self._shots.popleft()[1]
        if self._shots:
            return self._shots[0][0]
        is_held = self._advance(step_s, min(air.judged_to_s - DELAY_S, self._air.judged_to_s))
        return self._shots[0][0] if self._shots else self._table(is_held)

    def _follow(self, air: OnAir) -> None:
        """After a rematch, the old game is first shown to its end."""
        shown, record = self._air.record, air.record
        is_another_game = shown and (record is None or record.game.id != shown.game.id)
        if is_another_game and self.at_s < self._air.judged_to_s and math.isinf(self._open_card_s):
            return
        self._air = air
        if record is not shown:
            self._read(record)

    def _read(self, record: Record | None) -> None:
        self._scenes, self._open_card_s = [], math.inf
        if record:
            outcome = ruled_in(record, self._language)
            self._scenes = [RoundScene(outcome, ruled, self._language) for ruled in (None, *outcome.played)]
            cards_s = [line.at_s for line in record.events if isinstance(line, Card)]
            self._open_card_s = min(cards_s[len(outcome.played) :], default=math.inf)

    def _advance(self, step_s: float, latest_s: float) -> bool:
        """Returns whether the picture waits for a round to close."""
        offset_s, before_s = self._air.offset_s, self.at_s
        held_at_s = self._open_card_s - offset_s - CARD_TURN_S
        latest_s = min(latest_s, held_at_s)
        if math.isinf(before_s):
            self.at_s = before_s = latest_s
        wanted_s = max(self.at_s + self._step_s(step_s, latest_s - self.at_s), self._video.starts_at_s)
        self.at_s = max(self.at_s, min(wanted_s, latest_s))
        self._video.playing_at_s[self._language] = self.at_s
        deque(self._playback.advance(self.at_s), 0)
        for scene in self._scenes:
            if scene.ruled and before_s + offset_s < scene.closes_at_s <= self.at_s + offset_s:
                for call in (call for call in scene.ruled.calls if call.is_close):
                    self._replay(SlowMotionReplay(scene, call))
        return self.at_s >= held_at_s

    def _step_s(self, step_s: float, lag_s: float) -> float:
        at_s = self.at_s + self._air.offset_s
        played = [scene.ruled for scene in self._scenes if scene.ruled]
        rounds = [
            (r.shown_at_s - CARD_TURN_S, (r.closed_at_s or r.shown_at_s) + RULINGS_READ_S) for r in played
        ]
        if lag_s < TOLERATED_LAG_S or any(from_s <= at_s < to_s for from_s, to_s in rounds):
            return step_s
        to_next_s = min((from_s - at_s for from_s, _ in rounds if from_s > at_s), default=math.inf)
        return max(step_s, min(step_s * (1 + lag_s / CAUGHT_UP_IN_S), to_next_s))

    def _replay(self, replay: SlowMotionReplay) -> None:
        air = self._air
        if not (air.record and replay.take_evidence(air.record_path, air.record)):
            self._film(replay)
        self._shot_for_s = 0.0
        for picture, length_s in replay.shots(self._size_px):
            self._shots.append((_jpeg(np.asarray(picture)[..., ::-1]), length_s))

    def _film(self, replay: SlowMotionReplay) -> None:
        playback, offset_s = Playback(self._video, self._air.source_px), self._air.offset_s
        first_s, *_, last_s = (at_s - offset_s for at_s in replay.call.moments_s)
        to_s = min(last_s + AFTER_LANDING_S, self.at_s)
        for at_s in (*np.arange(first_s - 2 * BEFORE_LANDING_S, to_s, SKIP_FROM_S / 2), to_s):
            for frame in playback.advance(at_s):
                replay.see(replace(frame, at_s=frame.at_s + offset_s))

    def _table(self, is_held: bool) -> bytes:
        at_s, frame = self.at_s + self._air.offset_s, self._playback.frame
        scene = next((each for each in reversed(self._scenes) if each.starts_at_s <= at_s), None)
        state = id(scene), self._air.record, scene and scene.stage(at_s), is_held
        if self._overlay is None or self._overlay[0] != state:
            layer = np.asarray(self._layer(scene, at_s, is_held))
            # A plain mask is many times as quick as blending.
            self._overlay = (
                state,
                cv2.cvtColor(layer, cv2.COLOR_RGBA2BGR),
                (layer[..., 3] > 127).view(np.uint8),
            )
        if self._drawn[0] != (key := (state, frame and frame.at_s)):
            _, colours, mask = self._overlay
            picture = frame.bgr(self._size_px) if frame else np.zeros_like(colours)
            self._drawn = key, _jpeg(cv2.copyTo(colours, mask, picture))
        return self._drawn[1]

    def _layer(self, scene: RoundScene | None, at_s: float, is_held: bool) -> Image.Image:
        captions = [phrase("film_hunting", self._language)] if is_held else None
        if scene:
            return draw_scene(scene, *scene.stage(at_s), self._air.source_px, self._size_px, captions)
        layer = Layer(self._size_px, ())
        layer.top_bar(phrase("film_ready", self._language), {})
        return layer.image


def _jpeg(bgr: Pixels) -> bytes:
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
