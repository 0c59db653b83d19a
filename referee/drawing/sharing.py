"""What people pass on of a judged game: its video, its highlights, or one photo finish.

Each is made from the record as it now stands, so corrections and names are in it.
"""

from collections import deque
from pathlib import Path

from PIL import Image

from referee.drawing.annotated import encoded
from referee.drawing.layer import DARK, Layer
from referee.drawing.overlay import (
    OverlayRenderer,
    Progress,
    RoundScene,
    SlowMotionReplay,
    overlay_renderer,
    write_spans,
)
from referee.errors import BadInput, quoted
from referee.folder import PICTURE_SUFFIXES
from referee.highlights import Highlight, best_first
from referee.labels import labeller, ruled_in
from referee.languages import Language
from referee.record.events import Record
from referee.record.files import write_whole
from referee.replay.hands import frame_after, hand_labels
from referee.replay.layout import Box
from referee.rules.outcome import Call, Outcome, RuledRound
from referee.video.kept import KeptVideo, kept_video
from referee.words import phrase, verdict
from vision.frames import Sound

# A minute at this rate is under 14 MB, and the strictest messengers take 16.
HIGHLIGHTS_S, HIGHLIGHTS_PX, HIGHLIGHTS_KBIT_S = 59.0, 960, 1700
BEFORE_HIGHLIGHT_S, AFTER_HIGHLIGHT_S, VERDICT_S = 1.2, 1.3, 3.0
STRIP_FRAME_PX, STRIP_BAR_PX = 420, 64


def write_video(
    record_path: Path, record: Record, path: Path, language: Language = "en", progress: Progress | None = None
) -> None:
    with kept_video(record_path, record) as kept:
        write_spans(kept.video, kept.spans, [record], path, language, progress)


def write_highlights(
    record_path: Path, record: Record, path: Path, language: Language = "en", progress: Progress | None = None
) -> None:
    outcome = ruled_in(record, language)
    with kept_video(record_path, record) as kept:
        chosen = within_a_minute(outcome, [each for each in best_first(outcome) if kept.span_at(each.at_s)])
        if not chosen:
            raise BadInput("no_highlights")
        with overlay_renderer(
            path, kept.video, [outcome], language, HIGHLIGHTS_PX, HIGHLIGHTS_KBIT_S
        ) as renderer:
            for number, highlight in enumerate(chosen, 1):
                _film(renderer, kept, highlight, RoundScene(outcome, highlight.ruled, language))
                if progress:
                    progress(number, len(chosen))


def within_a_minute(outcome: Outcome, best: list[Highlight]) -> list[Highlight]:
    """The best highlights that fit in a minute, in the order of play, with the win last."""
    chosen, left_s = [], HIGHLIGHTS_S
    for highlight in best:
        if (length_s := _length_s(outcome, highlight)) <= left_s:
            chosen.append(highlight)
            left_s -= length_s
    return sorted(chosen, key=lambda each: (each.kind == "win", each.at_s))


def write_finish(
    record_path: Path, record: Record, path: Path, number: int, token: str | None, language: Language = "en"
) -> None:
    """A clip or a picture, by the file's name. Without a token, it is the round's closest race."""
    outcome = ruled_in(record, language)
    ruled, call = _contest(outcome, number, token)
    replay = SlowMotionReplay(RoundScene(outcome, ruled, language), call)
    if path.suffix.lower() in PICTURE_SUFFIXES:
        _find_frames(record_path, record, replay)
        write_whole(path, [encoded(_strip(replay), path.suffix)])
        return
    with kept_video(record_path, record) as kept:
        race = Highlight("race", ruled, call, replay.call.moments_s[0])
        _check_filmed(kept, replay)
        with overlay_renderer(
            path, kept.video, [outcome], language, HIGHLIGHTS_PX, HIGHLIGHTS_KBIT_S
        ) as renderer:
            _film(renderer, kept, race, replay.scene)


def _replay_of(scene: RoundScene, highlight: Highlight) -> SlowMotionReplay | None:
    return SlowMotionReplay(scene, highlight.call) if highlight.kind == "race" and highlight.call else None


def _span(highlight: Highlight, replay: SlowMotionReplay | None) -> tuple[float, float]:
    return highlight.at_s - BEFORE_HIGHLIGHT_S, (
        replay.call.moments_s[-1] if replay else highlight.at_s
    ) + AFTER_HIGHLIGHT_S


def _length_s(outcome: Outcome, highlight: Highlight) -> float:
    replay = _replay_of(RoundScene(outcome, highlight.ruled), highlight)
    from_s, to_s = _span(highlight, replay)
    return to_s - from_s + (replay.longest_s if replay else 0) + VERDICT_S * (highlight.kind == "win") + 0.1


def _film(renderer: OverlayRenderer, kept: KeptVideo, highlight: Highlight, scene: RoundScene) -> None:
    replay = _replay_of(scene, highlight)
    (from_s, to_s), (first_s, last_s) = _span(highlight, replay), kept.span_at(highlight.at_s) or (0, 0)
    # A race gets no caption here, since the slow motion ends with its result.
    caption = (highlight.at_s, scene.say(highlight.call)) if highlight.call and not replay else (to_s + 1, "")
    items = kept.video.between(max(from_s, first_s), min(to_s, last_s))
    deque(renderer.film(items, [replay] if replay else [], caption), 0)
    if highlight.kind == "win":
        renderer.hold(scene, verdict(scene.outcome, scene.language), VERDICT_S)


def _contest(outcome: Outcome, number: int, token: str | None) -> tuple[RuledRound, Call]:
    if not 1 <= number <= len(outcome.rounds):
        raise BadInput("round_missing", number=number, count=len(outcome.rounds))
    ruled, label = outcome.rounds[number - 1], labeller(outcome)
    contests = sorted((call for call in ruled.calls if call.is_contested), key=lambda call: call.gap_s or 0)
    if not contests:
        raise BadInput("round_without_race", number=number)
    for call in contests:
        if token is None or token.strip().casefold() in (call.token.casefold(), label(call.token).casefold()):
            return ruled, call
    raced = ", ".join(quoted(label(call.token), 60) for call in contests)
    raise BadInput("token_without_race", number=number, token=quoted(token), raced=raced)


def _check_filmed(kept: KeptVideo, replay: SlowMotionReplay) -> None:
    if not all(map(kept.span_at, replay.call.moments_s)):
        raise BadInput("race_not_kept")


def _find_frames(record_path: Path, record: Record, replay: SlowMotionReplay) -> None:
    """Gives the replay its crops: from the evidence, which is sharper, or else from the video."""
    if replay.take_evidence(record_path, record):
        return
    with kept_video(record_path, record) as kept:
        _check_filmed(kept, replay)
        for item in kept.video.between(replay.call.moments_s[0] - 1, replay.call.moments_s[-1] + 1):
            if not isinstance(item, Sound):
                replay.see(item)
    if not replay.crops:
        raise BadInput("race_without_frames")


def _decisive_frames(replay: SlowMotionReplay) -> list[int]:
    """Before the first landing, after it and after the second. The proof replaces the nearest of these."""
    frames_s = [at_s for at_s, _ in replay.crops]
    first, second = sorted(frame_after(press.at_s, frames_s) for press in replay.call.presses[:2])
    chosen = [max(0, first - 1), first, min(max(second, first + 1), len(frames_s) - 1)]
    chosen.remove(min(chosen, key=lambda index: abs(index - replay.proof)))
    return sorted([*chosen, replay.proof])


def _strip(replay: SlowMotionReplay) -> Image.Image:
    scene, side = replay.scene, STRIP_FRAME_PX
    size_px = 3 * side, side + 2 * STRIP_BAR_PX + 40
    picture, layer = Image.new("RGB", size_px, DARK), Layer(size_px, scene.outcome.players, text_px=22)
    for column, index in enumerate(_decisive_frames(replay)):
        (at_s, frame), left = replay.crops[index], column * side + 2
        square = frame.resize((side - 4, side), Image.Resampling.BICUBIC, _middle_square((0, 0, *frame.size)))
        picture.paste(square, (left, STRIP_BAR_PX))
        labels = hand_labels(scene.outcome, replay.call, _middle_square(replay.box), replay.source_px, at_s)
        layer.hands(labels, (left, STRIP_BAR_PX), square.size)
        remark = f" · {phrase('best_frame', scene.language)}" if index == replay.proof else ""
        layer.note((left + 10, STRIP_BAR_PX + side - 46), replay.clock(at_s) + remark)
    number = scene.ruled.number if scene.ruled else 0
    layer.top_bar(phrase("film_round", scene.language, number=number), replay.landing_times())
    layer.captions(replay.verdict())
    picture.paste(layer.image, mask=layer.image)
    return picture


def _middle_square(box: Box) -> Box:
    left, top, right, bottom = box
    side = min(right - left, bottom - top)
    left, top = (left + right - side) // 2, (top + bottom - side) // 2
    return left, top, left + side, top + side
