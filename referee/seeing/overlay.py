"""The recording again, with the score, the presses and the rulings drawn on, and close calls slowed down."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import av
from PIL import Image

from referee.account import verdict
from referee.record.events import Move, Place, Press, Record
from referee.record.files import replacing
from referee.replay.drawing import badges
from referee.rules.game import rule
from referee.rules.outcome import Call, Outcome, Round
from referee.seeing.encoding import Encoder
from referee.seeing.joined import JoinedVideo
from referee.seeing.judging import as_bad_input
from referee.seeing.painting import Layer
from referee.words import say
from vision.frames import Frame, Sound
from vision.kinds import Size

LONGEST_SIDE_PX = 1280
SLOWED_BY = 10
# A replay shows the last of the approach and a moment of rest, then holds still for its caption to be read.
LEAD_IN_S, LEAD_OUT_S, HOLD_S = 0.2, 0.1, 1.2
LONGEST_REPLAYED_GAP_S = 0.2
ZOOM = 3
RING_SHARE_OF_WIDTH = 0.028


@dataclass(frozen=True)
class Scene:
    """A round, or with None the wait for a game's first card."""

    record: Record
    outcome: Outcome
    ruled: Round | None

    @property
    def starts_at_s(self) -> float:
        return self.ruled.shown_at_s if self.ruled else float("-inf")

    @property
    def closes_at_s(self) -> float:
        closed_at_s = self.ruled.closed_at_s if self.ruled else None
        return float("inf") if closed_at_s is None else closed_at_s

    def stage(self, at_s: float) -> tuple[int, bool]:
        """How many presses have landed, and whether the round has closed."""
        presses = self.ruled.presses if self.ruled else ()
        return sum(judged.press.at_s <= at_s for judged in presses), at_s >= self.closes_at_s

    def place_of(self, token: str) -> Place | None:
        moves = (e for e in self.record.events if isinstance(e, Move) and e.at_s < self.starts_at_s)
        places = [move.place for move in moves if move.token == token and move.place]
        return places[-1] if places else self.record.game.positions.get(token)


@dataclass
class Replay:
    scene: Scene
    call: Call
    presses: list[Press]
    crops: list[tuple[float, Image.Image]] = field(default_factory=list)

    def wants(self, at_s: float) -> bool:
        gap_s = min(self.call.gap_s or 0, LONGEST_REPLAYED_GAP_S)
        return -LEAD_IN_S <= at_s - self.presses[0].at_s <= gap_s + LEAD_OUT_S


def write_overlay(
    recording: Path | Sequence[Path],
    records: Sequence[Record],
    path: Path,
    progress: Callable[[float, float | None], None] | None = None,
) -> None:
    with (
        as_bad_input(),
        JoinedVideo.of_files([recording] if isinstance(recording, Path) else recording) as video,
        replacing(path) as draft,
        av.open(draft, "w") as container,
    ):
        size_px = _fitted(video.size_px)
        director = Director(records, Encoder(container, size_px, video.has_sound), size_px)
        for item in video:
            director.take(item)
            if progress:
                progress(item.at_s, video.duration_s)
        director.finish()


class Director:
    def __init__(self, records: Sequence[Record], encoder: Encoder, size_px: Size) -> None:
        games = [(record, rule(record)) for record in records]
        rounds = (Scene(record, outcome, ruled) for record, outcome in games for ruled in outcome.rounds)
        self._scenes = [Scene(*games[0], None), *rounds]
        self._replays = [replay for scene in self._scenes for replay in _close_calls(scene)]
        self._encoder, self._size_px = encoder, size_px
        self._inserted_s = 0.0
        self._at_s = 0.0
        self._drawn: tuple[object, Image.Image] | None = None

    def take(self, item: Frame | Sound) -> None:
        if isinstance(item, Sound):
            self._encoder.play(item, item.at_s + self._inserted_s)
            return
        self._at_s = item.at_s
        for replay in self._replays:
            if replay.wants(item.at_s):
                replay.crops.append((item.at_s, _close_up(item, replay)))
        while self._replays and item.at_s >= self._replays[0].scene.closes_at_s:
            self._play(self._replays.pop(0))
        if self._encoder.wants_frame(item.at_s + self._inserted_s):
            picture = _as_picture(item, self._size_px)
            self._show(picture, self._layer(item), item.at_s + self._inserted_s)

    def finish(self) -> None:
        for replay in self._replays:
            self._play(replay)
        self._encoder.flush()

    def _layer(self, frame: Frame) -> Image.Image:
        index = bisect_right(self._scenes, frame.at_s, key=lambda scene: scene.starts_at_s) - 1
        stage = self._scenes[index].stage(frame.at_s)
        if self._drawn is None or self._drawn[0] != (index, stage):
            self._drawn = (
                (index, stage),
                _draw_scene(self._scenes[index], *stage, frame.size_px, self._size_px),
            )
        return self._drawn[1]

    def _play(self, replay: Replay) -> None:
        for number, (at_s, crop) in enumerate(replay.crops, 1):
            is_last = number == len(replay.crops)
            self._inserted_s += HOLD_S if is_last else (replay.crops[number][0] - at_s) * SLOWED_BY
            picture = crop.resize(self._size_px, Image.Resampling.BICUBIC)
            layer = _draw_replay(replay, at_s, is_last, self._size_px)
            self._show(picture, layer, self._at_s + self._inserted_s)

    def _show(self, picture: Image.Image, layer: Image.Image, until_s: float) -> None:
        picture.paste(layer, mask=layer)
        self._encoder.show(picture, until_s)


def _close_calls(scene: Scene) -> Iterator[Replay]:
    for call in scene.ruled.calls if scene.ruled else ():
        if scene.ruled and call.is_close:
            presses = [p.press for p in scene.ruled.presses if p.press.token == call.token and p.void is None]
            yield Replay(scene, call, presses)


def _draw_scene(scene: Scene, landed: int, closed: bool, source_px: Size, size_px: Size) -> Image.Image:
    outcome, ruled, layer = scene.outcome, scene.ruled, Layer(size_px, scene.outcome.players)
    told = outcome.rounds[: ruled.number - (not closed)] if ruled else ()
    scores = told[-1].scores if told else dict.fromkeys(outcome.players, 0)
    if ruled and closed:
        is_end = outcome.winners and ruled is outcome.rounds[-1]
        layer.captions([*map(say, ruled.findings), *([verdict(outcome)] if is_end else [])])
    elif ruled:
        _draw_race(layer, scene, ruled, landed, source_px)
    layer.top_bar(f"Round {ruled.number}" if ruled else "Ready", {p: str(n) for p, n in scores.items()})
    return layer.image


def _draw_race(layer: Layer, scene: Scene, ruled: Round, landed: int, source_px: Size) -> None:
    scale = layer.image.width / source_px[0]

    def scaled(place: Place) -> Place:
        return place[0] * scale, place[1] * scale

    for place in filter(None, map(scene.place_of, ruled.card)):
        layer.ring(scaled(place), RING_SHARE_OF_WIDTH * max(layer.image.size))
    for badge in badges(scene.outcome, ruled, (0, 0, *source_px)):
        if badge.number <= landed:
            radius_px = badge.radius_px * scale * 0.75
            layer.badge(
                scaled(badge.place), scaled(badge.centre), radius_px, badge.number, badge.player, badge.void
            )


def _draw_replay(replay: Replay, at_s: float, is_last: bool, size_px: Size) -> Image.Image:
    layer, zero_s = Layer(size_px, replay.scene.outcome.players), replay.presses[0].at_s
    landed: dict[str, str] = {}
    for press in replay.presses:
        if press.at_s <= at_s or is_last:
            landed.setdefault(
                press.player, f"{(press.at_s - zero_s) * 1000:+.0f} ± {press.margin_s * 1000:.0f} ms"
            )
    layer.top_bar(f"Photo finish, {SLOWED_BY} times slower", landed)
    layer.captions([say(replay.call) if is_last else f"{(at_s - zero_s) * 1000:+.0f} ms"])
    return layer.image


def _close_up(frame: Frame, replay: Replay) -> Image.Image:
    width, height = frame.size_px
    x, y = replay.presses[0].place or (width / 2, height / 2)
    left = round(min(max(x - width / ZOOM / 2, 0), width - width / ZOOM))
    top = round(min(max(y - height / ZOOM / 2, 0), height - height / ZOOM))
    crop = _as_picture(frame, frame.size_px).crop((left, top, left + width // ZOOM, top + height // ZOOM))
    crop.thumbnail((LONGEST_SIDE_PX // 2,) * 2)
    return crop


def _as_picture(frame: Frame, size_px: Size) -> Image.Image:
    return Image.frombytes("RGB", size_px, frame.bgr(size_px).tobytes(), "raw", "BGR")


def _fitted(size_px: Size) -> Size:
    """H.264 needs even sides."""
    scale = min(1, LONGEST_SIDE_PX / max(size_px))
    return round(size_px[0] * scale / 2) * 2, round(size_px[1] * scale / 2) * 2
