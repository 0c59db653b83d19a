"""The video of a game that was judged earlier: its recording if that is still there, or else its clips."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from referee.errors import BadInput
from referee.record.clips import ClipIndex, Clips
from referee.record.events import Card, Record
from referee.record.writing import last_time_s
from referee.video.clips import FIRST_LEAD_IN_S
from referee.video.joined import JoinedVideo, VideoPart

AFTER_LAST_LINE_S = 3.0
UNBROKEN_S = 0.5  # clips that are no further apart follow on one another


@dataclass(frozen=True)
class KeptVideo:
    video: JoinedVideo
    spans: tuple[tuple[float, float], ...]  # what it has of this game
    is_original: bool

    def span_at(self, at_s: float) -> tuple[float, float] | None:
        return next((span for span in self.spans if span[0] <= at_s <= span[1]), None)


@contextmanager
def kept_video(record_path: Path, record: Record) -> Iterator[KeptVideo]:
    clips = Clips(record_path, record.game.id)
    cards_s = [event.at_s for event in record.events if isinstance(event, Card)]
    if not cards_s:
        raise BadInput("nothing_to_show", record_path=record_path)
    if originals := clips.originals():
        span = max(0.0, cards_s[0] - FIRST_LEAD_IN_S), last_time_s(record) + AFTER_LAST_LINE_S
        kept = KeptVideo(JoinedVideo([VideoPart(*file) for file in originals]), (span,), True)
    else:
        kept = _from_clips(clips, len(cards_s))
    with kept.video:
        yield kept


def _from_clips(clips: Clips, rounds: int) -> KeptVideo:
    indexes = {number: index for number in range(1, rounds + 1) if (index := clips.index(number))}
    if not indexes:
        raise BadInput("no_video_kept", record_path=clips.record_path)
    parts = [
        VideoPart(clips.video(n), index.frames_s[0]) for n, index in indexes.items() if index.frames_s[1:]
    ]
    size_px = next(iter(indexes.values())).size_px
    return KeptVideo(JoinedVideo(parts, size_px), tuple(_unbroken(list(indexes.values()))), False)


def _unbroken(indexes: list[ClipIndex]) -> Iterator[tuple[float, float]]:
    from_s = indexes[0].frames_s[0]
    for index, next_s in zip(indexes, [*(each.frames_s[0] for each in indexes[1:]), math.inf], strict=True):
        if next_s > index.frames_s[-1] + UNBROKEN_S:
            yield from_s, index.frames_s[-1]
            from_s = next_s
