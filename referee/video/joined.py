"""Several video files as one recording, on one clock."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from referee.errors import BadInput
from referee.record.names import printable
from referee.video.errors import as_bad_input
from vision.frames import ArrayFrame, Frame, Sound
from vision.kinds import Box, Image, Size
from vision.sources.clock import USUAL_STEP_S
from vision.sources.colour import HLG, PQ
from vision.sources.decoded import SAME_SHAPE, DecodedFrame
from vision.sources.order import filming_order
from vision.sources.video import Video

MOST_FILES = 200
SAME_FRAME_S = 0.002  # files round their times to a millisecond at worst


@dataclass(frozen=True)
class VideoPart:
    path: Path
    starts_at_s: float | None = None  # by default where the part before it ends


@dataclass(frozen=True)
class PartFrame:
    """A file's frame, at the recording's time and size."""

    at_s: float
    size_px: Size
    frame: Frame

    @property
    def thumbnail(self) -> Image:
        return self.frame.thumbnail

    def bgr(self, size_px: Size | None = None) -> Image:
        return self.frame.bgr(size_px or self.size_px)

    def part(self, box: Box) -> Image:
        is_scaled = self.frame.size_px != self.size_px
        return (ArrayFrame(self.at_s, self.bgr()) if is_scaled else self.frame).part(box)


def plain_planes(frame: Frame) -> DecodedFrame | None:
    """The decoder's own frame, if its planes are of the kind that every player shows."""
    inner = frame.frame if isinstance(frame, PartFrame) else frame
    if not isinstance(inner, DecodedFrame) or inner.picture.color_trc in (PQ, HLG):
        return None
    return inner if inner.picture.format.name in ("yuv420p", "yuvj420p") else None


class JoinedVideo:
    """Used like a `Video`. Where parts overlap, the earlier one is shown."""

    def __init__(self, parts: Sequence[VideoPart], size_px: Size | None = None) -> None:
        """Opens every file at once, so that a bad last one is refused before the first is judged."""
        self.parts = list(parts)  # reading them to their end fills in their starts
        self.warnings: list[str] = []
        self.order_doubt = ""  # names another order, if the files hint at one
        self._open: Video | None = None
        sizes, durations_s, self.has_sound = [], [], False
        for part in parts:
            with as_bad_input(), Video(part.path) as video:
                sizes.append(video.size_px)
                durations_s.append(video.duration_s)
                self.has_sound |= video.has_sound
            _check_same_shape(parts[0].path, sizes[0], part.path, sizes[-1])
        self.size_px = size_px or sizes[0]
        self.duration_s = sum(filter(None, durations_s)) if all(durations_s) else None

    @classmethod
    def of_files(cls, paths: Sequence[Path]) -> Self:
        """Puts them in the order of filming, where they show that the given one is wrong."""
        if not 0 < len(paths) <= MOST_FILES:
            raise BadInput("file_count", most=MOST_FILES, count=len(paths))
        joined = cls([VideoPart(path) for path in paths])
        for number, path in enumerate(paths):
            if any(map(path.samefile, paths[:number])):
                raise BadInput("file_twice", path=path)
        with as_bad_input():
            order = filming_order(paths)
        if order.paths != list(paths):
            joined = cls([VideoPart(path) for path in order.paths])
        if order.suspected:
            names = printable(", ".join(path.name for path in order.suspected))
            joined.order_doubt = f"The files are judged as given, but their order may be: {names}."
        return joined

    @property
    def name(self) -> str:
        return printable(" + ".join(part.path.name for part in self.parts))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._open:
            self._open.close()

    def __iter__(self) -> Iterator[Frame | Sound]:
        return self.between(-math.inf, math.inf)

    def between(self, from_s: float, to_s: float) -> Iterator[Frame | Sound]:
        """The frames and sound in that time. It seeks where the parts' start times are known."""
        shown_s, heard_s, step_s = -math.inf, -math.inf, USUAL_STEP_S
        for number, part in enumerate(self.parts):
            start_s = part.starts_at_s
            if start_s is None:
                start_s = shown_s + step_s if number else 0.0
                self.parts[number] = VideoPart(part.path, start_s)
            next_s = self.parts[number + 1].starts_at_s if self.parts[number + 1 :] else math.inf
            if next_s is not None and next_s <= from_s:
                continue
            if start_s > to_s:
                return
            for item in self._read(part.path, start_s, from_s if next_s is not None else start_s):
                if isinstance(item, Sound):
                    if (sound := _after(item, max(heard_s, from_s))).samples.size:
                        heard_s = sound.at_s + len(sound.samples) / sound.rate_hz
                        yield sound
                elif item.at_s > to_s:
                    return
                elif item.at_s > shown_s + SAME_FRAME_S * bool(number):
                    step_s, shown_s = min(item.at_s - shown_s, 2 * step_s), item.at_s
                    if item.at_s >= from_s:
                        yield item

    def _read(self, path: Path, start_s: float, from_s: float) -> Iterator[Frame | Sound]:
        with as_bad_input(), Video(path, max(0.0, from_s - start_s)) as video:
            self._open = video
            for item in video:
                if isinstance(item, Sound):
                    yield Sound(item.at_s + start_s, item.rate_hz, item.samples)
                elif start_s or item.size_px != self.size_px:
                    yield PartFrame(item.at_s + start_s, self.size_px, item)
                else:
                    yield item
            which = f"{printable(path.name)}: " if len(self.parts) > 1 else ""
            self.warnings += (which + warning for warning in video.warnings)


def _after(sound: Sound, at_s: float) -> Sound:
    """Cuts off the sound before `at_s`. A file's last block is padded, and may overlap the next file."""
    early = round((at_s - sound.at_s) * sound.rate_hz) if at_s > sound.at_s else 0
    return Sound(at_s, sound.rate_hz, sound.samples[early:]) if early else sound


def _check_same_shape(first: Path, first_px: Size, other: Path, other_px: Size) -> None:
    if abs(first_px[0] / first_px[1] * other_px[1] / other_px[0] - 1) > SAME_SHAPE:
        raise BadInput(
            "files_differ",
            other=other,
            width=other_px[0],
            height=other_px[1],
            first=first,
            first_width=first_px[0],
            first_height=first_px[1],
        )
