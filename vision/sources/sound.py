"""A file's sound as mono chunks on the clock of its frames."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from vision.frames import Sound
from vision.kinds import Array
from vision.sources.clock import RESET_S, Clock

RATE_HZ = 24_000  # keeps the highs that tell a slap from a voice
JITTER_S = 0.002  # Matroska rounds stamps to a millisecond; chunks this near are one unbroken stretch


@dataclass(frozen=True)
class _Chunk:
    resets: int
    stamp_s: float
    samples: Array


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    return next((track for track in container.streams.audio if track.codec_context is not None), None)


class SoundTrack:
    """Read through a container of its own: files interleave coarsely, and waiting frames take much memory."""

    def __init__(self, container: InputContainer) -> None:
        self._chunks = _chunks(container)
        self._next = next(self._chunks, None)
        self._end_s = 0.0

    def until(self, at_s: float, clock: Clock) -> Iterator[Sound]:
        """What starts before `at_s` and has not been given yet."""
        while (chunk := self._next) and (chunk.resets, chunk.stamp_s + clock.offset_s) < (clock.resets, at_s):
            self._next = next(self._chunks, None)
            if chunk.resets == clock.resets:
                yield from self._joined(chunk.stamp_s + clock.offset_s, chunk.samples)

    def _joined(self, at_s: float, samples: Array) -> Iterator[Sound]:
        if at_s < self._end_s - JITTER_S:
            samples = samples[round((self._end_s - at_s) * RATE_HZ) :]
        if at_s < self._end_s + JITTER_S:
            at_s = self._end_s
        if len(samples):
            self._end_s = at_s + len(samples) / RATE_HZ
            yield Sound(at_s, RATE_HZ, samples)


def _chunks(container: InputContainer) -> Iterator[_Chunk]:
    resets, end_s = 0, None
    for frame in _mono(_decoded(container)):
        stamp_s = (end_s or 0.0) if frame.time is None else frame.time
        resets += end_s is not None and stamp_s < end_s - RESET_S
        end_s = stamp_s + frame.samples / RATE_HZ
        yield _Chunk(resets, stamp_s, _within_range(frame.to_ndarray()[0]))


def _within_range(samples: Array) -> Array:
    return samples if np.abs(samples).max(initial=0) <= 1 else np.clip(np.nan_to_num(samples), -1, 1)


def _mono(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    resampler = av.AudioResampler("flt", "mono", RATE_HZ)
    for frame in frames:
        try:
            yield from resampler.resample(frame)
        except (ValueError, av.FFmpegError):  # the rate or the channels have changed
            resampler = av.AudioResampler("flt", "mono", RATE_HZ)


def _decoded(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Damaged sound is passed over: the game can be judged without it."""
    stream = sound_stream(container)
    if stream is None:
        return
    for other in container.streams:
        other.discard = Discard.default if other is stream else Discard.all
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from stream.decode(packet)
