"""The recording again, with the score, the presses and the rulings drawn on, and close calls slowed down."""

import io
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import av
from PIL import Image, ImageOps

from referee.drawing.layer import DARK, Layer
from referee.folder import evidence_folder
from referee.labels import labeller, ruled_in
from referee.languages import Language
from referee.record.events import Place, Record
from referee.record.evidence import EvidenceReader
from referee.record.files import replacing
from referee.replay.hands import hand_labels, proving_frame
from referee.replay.layout import Box, badges
from referee.rules.outcome import Call, Outcome, RuledRound
from referee.video.encoding import Encoder
from referee.video.frame_encoder import fitted
from referee.video.joined import JoinedVideo
from referee.words import Part, decided_by, phrase, say, verdict
from vision.frames import Frame, Sound
from vision.kinds import Size

LONGEST_SIDE_PX = 1280
SLOWED_BY = 10
# A replay shows the last of each approach and a moment of rest, then holds the frame that proves the call.
BEFORE_LANDING_S, AFTER_LANDING_S, HOLD_S = 0.2, 0.1, 1.2
LONGEST_STEP_S = 1 / 15  # a longer wait between two landings is cut
ZOOM = 3
LARGEST_FRAME_PX = 2000  # of the evidence
RING_SHARE_OF_WIDTH = 0.028
MARKED_FOR_S = 0.5  # a press that a person added may be later than the round's close

Progress = Callable[[float, float | None], None]
Span = tuple[float, float]


@dataclass(frozen=True)
class RoundScene:
    """What the overlay shows during one round. `ruled` is None before a game's first card."""

    outcome: Outcome
    ruled: RuledRound | None
    language: Language = "en"

    @property
    def starts_at_s(self) -> float:
        return self.ruled.shown_at_s if self.ruled else -math.inf

    @property
    def closes_at_s(self) -> float:
        if self.ruled is None or self.ruled.closed_at_s is None:
            return math.inf
        last_s = max((judged.press.at_s for judged in self.ruled.presses), default=-math.inf)
        return last_s + MARKED_FOR_S if last_s > self.ruled.closed_at_s else self.ruled.closed_at_s

    def stage(self, at_s: float) -> tuple[int, bool]:
        """How many presses have landed, and whether the round has closed."""
        presses = self.ruled.presses if self.ruled else ()
        return sum(judged.press.at_s <= at_s for judged in presses), at_s >= self.closes_at_s

    def say(self, part: Part) -> str:
        return say(part, self.language, labeller(self.outcome, self.language))


@dataclass
class SlowMotionReplay:
    """A photo finish in slow motion."""

    scene: RoundScene
    call: Call
    crops: list[tuple[float, Image.Image]] = field(default_factory=list)
    box: Box = (0, 0, 1, 1)  # the part of the frame that the crops show
    source_px: Size | None = None

    @property
    def longest_s(self) -> float:
        first_s, *_, last_s = self.call.moments_s
        filmed_s = min(
            last_s - first_s,
            (len(self.call.moments_s) - 1) * (BEFORE_LANDING_S + AFTER_LANDING_S + LONGEST_STEP_S),
        )
        return (BEFORE_LANDING_S + filmed_s + AFTER_LANDING_S) * SLOWED_BY + HOLD_S

    def see(self, frame: Frame) -> None:
        is_near = self.scene.starts_at_s - 1 < frame.at_s < self.scene.closes_at_s + 1
        if is_near and any(
            -BEFORE_LANDING_S <= frame.at_s - at_s <= AFTER_LANDING_S for at_s in self.call.moments_s
        ):
            self.box, self.source_px = _close_up(frame.size_px, self), frame.size_px
            crop = _as_picture(frame, frame.size_px).crop(self.box)
            crop.thumbnail((LONGEST_SIDE_PX // 2,) * 2)
            self.crops.append((frame.at_s, crop))

    def take_evidence(self, record_path: Path, record: Record) -> bool:
        """Takes the crops from the round's evidence, which is sharper than any video, if it has them."""
        evidence = EvidenceReader(evidence_folder(record_path), record.game.id)
        seen = evidence.round(self.scene.ruled.number) if self.scene.ruled else None
        finish = next(
            (each for each in (seen.finishes if seen else ()) if each.token == self.call.token), None
        )
        if not (finish and finish.shows(self.call.moments_s)):
            return False
        try:
            frames = [(f.at_s, Image.open(io.BytesIO(f.jpeg), formats=["JPEG"])) for f in finish.frames]
            if any(max(image.size) > LARGEST_FRAME_PX for _, image in frames):
                return False
            self.crops = [(at_s, image.convert("RGB")) for at_s, image in frames]
        except (OSError, Image.DecompressionBombError):
            return False
        self.box = finish.frames[self.proof].box
        self.source_px = table.size_px if (table := evidence.table()) else None
        return True

    def shots(self, size_px: Size) -> Iterator[tuple[Image.Image, float]]:
        """Each finished picture, and for how many seconds it stays."""
        shots = [
            (at_s, crop, min(next_s - at_s, LONGEST_STEP_S) * SLOWED_BY)
            for (at_s, crop), (next_s, _) in pairwise(self.crops)
        ]
        shots += [(math.inf, self.crops[self.proof][1], HOLD_S)] if self.crops else []
        for at_s, crop, length_s in shots:
            picture, layer = ImageOps.pad(crop, size_px, color=DARK), _draw_replay(self, at_s, size_px)
            picture.paste(layer, mask=layer)
            yield picture, length_s

    @property
    def proof(self) -> int:
        """Which of the crops proves the call."""
        return proving_frame(self.call, [at_s for at_s, _ in self.crops])

    def clock(self, at_s: float) -> str:
        zero_s = min(press.at_s for press in self.call.presses)
        return f"{(at_s - zero_s) * 1000:+.0f} {phrase('film_ms', self.scene.language)}"

    def landing_times(self, up_to_s: float = math.inf) -> dict[str, str]:
        """Of the hands that have landed by then. Times that contradict the call are left out."""
        zero_s, ms = min(press.at_s for press in self.call.presses), phrase("film_ms", self.scene.language)
        landed = (press for press in self.call.presses if press.at_s <= up_to_s and self.call.times_agree)
        return {p.player: f"{(p.at_s - zero_s) * 1000:+.0f} ± {p.margin_s * 1000:.0f} {ms}" for p in landed}

    def verdict(self) -> list[str]:
        """What the camera saw, and then what came of it, unless that only says the same again."""
        seen = decided_by(self.call, self.scene.language)
        return [seen] if self.call.reason in ("first", "too_close") else [seen, self.scene.say(self.call)]


def write_overlay(
    recording: Path | Sequence[Path], records: Sequence[Record], path: Path, progress: Progress | None = None
) -> None:
    with JoinedVideo.of_files([recording] if isinstance(recording, Path) else recording) as video:
        write_spans(video, [(-math.inf, math.inf)], records, path, "en", progress)


def write_spans(
    video: JoinedVideo,
    spans: Sequence[Span],
    records: Sequence[Record],
    path: Path,
    language: Language,
    progress: Progress | None = None,
) -> None:
    """Writes the spans of the video one after another, and replays every close call in them."""
    total_s, done_s = sum(to_s - from_s for from_s, to_s in spans), 0.0
    with overlay_renderer(
        path, video, [ruled_in(record, language) for record in records], language
    ) as renderer:
        for from_s, to_s in spans:
            scenes = (scene for scene in renderer.scenes if from_s <= scene.starts_at_s <= to_s)
            calls = ((scene, call) for scene in scenes if scene.ruled for call in scene.ruled.calls)
            replays = [SlowMotionReplay(scene, call) for scene, call in calls if call.is_close]
            for at_s in renderer.film(video.between(from_s, to_s), replays):
                if progress and math.isinf(total_s):
                    progress(at_s, video.duration_s)
                elif progress:
                    progress(done_s + at_s - from_s, total_s)
            done_s += to_s - from_s


@contextmanager
def overlay_renderer(
    path: Path,
    video: JoinedVideo,
    outcomes: Sequence[Outcome],
    language: Language,
    longest_side_px: int = LONGEST_SIDE_PX,
    most_kbit_s: int | None = None,
) -> Iterator["OverlayRenderer"]:
    # Players start at once, and messengers show a preview, only if a file's index comes first.
    index_first = {} if path.suffix.lower() == ".mkv" else {"movflags": "faststart"}
    # Absolute, or FFmpeg would read a colon in a folder's name as a protocol.
    with replacing(path) as draft, av.open(str(draft.absolute()), "w", container_options=index_first) as file:
        size_px = fitted(video.size_px, longest_side_px)
        encoder = Encoder(file, size_px, video.has_sound, most_kbit_s)
        yield OverlayRenderer(outcomes, encoder, video.size_px, size_px, language)
        encoder.flush()


class OverlayRenderer:
    """Encodes stretches of a recording with overlays, and slow-motion replays between them."""

    def __init__(
        self,
        outcomes: Sequence[Outcome],
        encoder: Encoder,
        source_px: Size,
        size_px: Size,
        language: Language,
    ) -> None:
        rounds = (RoundScene(outcome, ruled, language) for outcome in outcomes for ruled in outcome.played)
        self.scenes = [RoundScene(outcomes[0], None, language), *rounds]
        self._encoder, self._source_px, self._size_px = encoder, source_px, size_px
        self._shift_s = 0.0  # from the recording's clock to the film's
        self._last: Frame | None = None
        self._drawn: tuple[object, Image.Image] | None = None

    def film(
        self,
        items: Iterable[Frame | Sound],
        replays: Sequence[SlowMotionReplay] = (),
        caption: tuple[float, str] | None = None,
    ) -> Iterator[float]:
        """Yields each frame's time. From the caption's time on, it stands in place of the round's rulings."""
        waiting, is_placed = list(replays), False
        for item in items:
            if not is_placed:
                self._shift_s, is_placed = self._encoder.length_s - item.at_s, True
            if isinstance(item, Sound):
                self._encoder.play(item, item.at_s + self._shift_s)
                continue
            for replay in waiting:
                replay.see(item)
            while waiting and not caption and item.at_s >= _due_s(waiting[0]):
                self._shift_s += self.replay(waiting.pop(0))
            self._last = item
            if self._encoder.wants_frame(item.at_s + self._shift_s):
                captions = None if caption is None else (caption[1],) * (item.at_s >= caption[0])
                self._show(
                    _as_picture(item, self._size_px), self._layer(item, captions), item.at_s + self._shift_s
                )
            yield item.at_s
        for replay in waiting:
            self.replay(replay)

    def replay(self, replay: SlowMotionReplay) -> float:
        """Encodes the replay, and returns its length in seconds."""
        start_s = until_s = self._encoder.length_s
        for picture, length_s in replay.shots(self._size_px):
            until_s += length_s
            self._encoder.show(picture, until_s - 1 / 60)
        replay.crops.clear()
        return self._encoder.length_s - start_s

    def hold(self, scene: RoundScene, caption: str, length_s: float) -> None:
        """Freezes the last frame, with the score after that round."""
        if self._last:
            layer = draw_scene(scene, 0, True, self._source_px, self._size_px, (caption,))
            self._show(_as_picture(self._last, self._size_px), layer, self._encoder.length_s + length_s)

    def _layer(self, frame: Frame, captions: tuple[str, ...] | None) -> Image.Image:
        index = bisect_right(self.scenes, frame.at_s, key=lambda scene: scene.starts_at_s) - 1
        stage = self.scenes[index].stage(frame.at_s)
        if self._drawn is None or self._drawn[0] != (index, stage, captions):
            layer = draw_scene(self.scenes[index], *stage, self._source_px, self._size_px, captions)
            self._drawn = (index, stage, captions), layer
        return self._drawn[1]

    def _show(self, picture: Image.Image, layer: Image.Image, until_s: float) -> None:
        picture.paste(layer, mask=layer)
        self._encoder.show(picture, until_s)


def _due_s(replay: SlowMotionReplay) -> float:
    return max(replay.scene.closes_at_s, replay.call.moments_s[-1] + AFTER_LANDING_S)


def draw_scene(
    scene: RoundScene,
    landed: int,
    closed: bool,
    source_px: Size,
    size_px: Size,
    captions: Sequence[str] | None = None,
) -> Image.Image:
    outcome, ruled, layer = scene.outcome, scene.ruled, Layer(size_px, scene.outcome.players)
    held = list(outcome.game.owners.values())
    scores: Mapping[str, int] = {player: held.count(player) for player in outcome.players}
    if ruled:
        scores = ruled.scores if closed or ruled.after_end else ruled.scores_before
    if ruled and closed and ruled is outcome.rounds[-1]:
        scores = outcome.scores  # with any catching up after the last round
    if ruled and not closed:
        _draw_race(layer, outcome, ruled, landed, source_px)
    if captions is None:
        captions = list(_rulings(scene, ruled)) if ruled and closed else ()
    layer.captions(captions)
    title = (
        phrase("film_round", scene.language, number=ruled.number)
        if ruled
        else phrase("film_ready", scene.language)
    )
    layer.top_bar(title, {player: str(score) for player, score in scores.items()})
    return layer.image


def _rulings(scene: RoundScene, ruled: RuledRound) -> Iterator[str]:
    if ruled.void or ruled.after_end:
        yield phrase("void_round" if ruled.void else "after_end", scene.language)
    yield from map(scene.say, ruled.findings)
    if scene.outcome.winners and ruled is scene.outcome.rounds[-1]:
        yield verdict(scene.outcome, scene.language)


def _draw_race(layer: Layer, outcome: Outcome, ruled: RuledRound, landed: int, source_px: Size) -> None:
    scale = layer.image.width / source_px[0]

    def scaled(place: Place) -> Place:
        return place[0] * scale, place[1] * scale

    for place in filter(None, (outcome.places.at(token, ruled.shown_at_s) for token in ruled.card)):
        layer.ring(scaled(place), RING_SHARE_OF_WIDTH * max(layer.image.size))
    for badge in badges(outcome, ruled, (0, 0, *source_px)):
        if badge.number <= landed:
            radius_px = badge.radius_px * scale * 0.75
            layer.badge(
                scaled(badge.place), scaled(badge.centre), radius_px, badge.number, badge.player, badge.void
            )


def _draw_replay(replay: SlowMotionReplay, at_s: float, size_px: Size) -> Image.Image:
    """At an infinite time, it is the last picture, which gives the verdict."""
    scene, layer = replay.scene, Layer(size_px, replay.scene.outcome.players)
    shown_s = replay.crops[replay.proof][0] if math.isinf(at_s) else at_s
    width, height = replay.crops[0][1].size
    scale = min(size_px[0] / width, size_px[1] / height)
    width, height = round(width * scale), round(height * scale)
    labels = hand_labels(scene.outcome, replay.call, replay.box, replay.source_px, shown_s)
    layer.hands(labels, ((size_px[0] - width) / 2, (size_px[1] - height) / 2), (width, height))
    layer.top_bar(phrase("film_slowed", scene.language, n=SLOWED_BY), replay.landing_times(at_s))
    layer.captions(replay.verdict() if math.isinf(at_s) else [replay.clock(at_s)])
    return layer.image


def _close_up(size_px: Size, replay: SlowMotionReplay) -> Box:
    width, height = size_px
    x, y = replay.scene.outcome.places.of_press(replay.call.presses[0]) or (width / 2, height / 2)
    left = round(min(max(x - width / ZOOM / 2, 0), width - width / ZOOM))
    top = round(min(max(y - height / ZOOM / 2, 0), height - height / ZOOM))
    return left, top, left + width // ZOOM, top + height // ZOOM


def _as_picture(frame: Frame, size_px: Size) -> Image.Image:
    return Image.frombytes("RGB", size_px, frame.bgr(size_px).tobytes(), "raw", "BGR")
