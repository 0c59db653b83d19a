"""A take is one unbroken recording by a phone's browser: WebM or fragmented MP4, decoded as it arrives."""

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from threading import Condition
from typing import Any

import av
from av.container import InputContainer

from vision.frames import Sound
from vision.kinds import UnusableInput
from vision.sources.coded import Coded, PacketKeeper
from vision.sources.even_rate import EvenRate
from vision.sources.opening import ANY_METADATA, SIZE_LIMIT, picture_track
from vision.sources.sound import RATE_HZ
from vision.sources.track import Packet

TAKE_OPTIONS = {
    "format_whitelist": "matroska,webm,mov,mp4",
    "protocol_whitelist": "none",  # nothing in a take may name a file or a host
    "analyzeduration": "100000",  # microseconds; the first picture waits for it
    "fpsprobesize": "0",
}
SOUND_LATE_S = 3.0  # MP4 puts a fragment's sound after all of its pictures; later than this, none will come
LONGEST_TAKE_S = 7 * 24 * 3600  # a stamp beyond it is damage
STAMP_JITTER_S = 0.03  # sound whose stamp is further from the end of the last has a gap before it

Decoded = tuple[av.VideoFrame, Coded | None]
Picture = tuple[float, Decoded]  # after its time


class Take:
    """One thread adds bytes while another reads them. Only those not yet read are kept."""

    def __init__(self, quarter_turns: int) -> None:
        self.quarter_turns = quarter_turns  # clockwise, to undo the turning of the phone's screen
        self.received = self.unread = 0
        self.began = math.inf  # by `time.perf_counter`
        self.is_ended = self.is_broken = False
        self._chunks: deque[tuple[bytes, float]] = deque()  # each with the time of its arrival
        self._changed = Condition()

    @property
    def waited_s(self) -> float:
        """The age of the oldest bytes that have not been read."""
        with self._changed:
            return time.perf_counter() - self._chunks[0][1] if self._chunks else 0.0

    def add(self, chunk: bytes) -> None:
        with self._changed:
            self._chunks.extend([(chunk, time.perf_counter())] if chunk else [])
            self.received += len(chunk)
            self.unread += len(chunk)
            self._changed.notify()

    def end(self) -> None:
        with self._changed:
            self.is_ended = True
            self._changed.notify()

    def discard(self) -> None:
        with self._changed:
            self._chunks.clear()
            self.unread, self.is_broken = 0, True
            self.end()

    def read(self, size: int) -> bytes:
        """Waits for more, so that FFmpeg takes a hiccup for a slow disk and not for the end."""
        with self._changed:
            self._changed.wait_for(lambda: self._chunks or self.is_ended)
            chunk, arrived = self._chunks.popleft() if self._chunks else (b"", 0.0)
            if len(chunk) > size:
                self._chunks.appendleft((chunk[size:], arrived))
            self.unread -= min(size, len(chunk))
            return chunk[:size]


class TakeDecoder:
    """Raises `UnusableInput` unless the take begins as a recording does."""

    def __init__(self, take: Take) -> None:
        source: Any = take  # PyAV's types ask for a whole file, but it only reads
        try:
            self._container: InputContainer = av.open(
                source, "r", options=SIZE_LIMIT, container_options=TAKE_OPTIONS, **ANY_METADATA
            )
        except av.FFmpegError as error:
            raise UnusableInput("phone_format") from error
        self._video = picture_track(self._container, "the phone's video")
        self._video.codec_context.thread_type = "SLICE"  # a thread for each frame would hold frames back
        self._keeper = PacketKeeper(self._video)
        sounds = (track for track in self._container.streams.audio if track.codec_context is not None)
        self._audio = next(sounds, None)
        self.has_sound = self._audio is not None
        self._resampler = av.AudioResampler("flt", "mono", RATE_HZ)
        self._sound_end_s = -math.inf

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Picture | Sound]:
        """On the take's own clock. Each picture comes after the sound that starts before it."""
        even: EvenRate[Decoded] = EvenRate()
        for item in self._as_stamped():
            yield from [item] if isinstance(item, Sound) else even.add(*item)
        yield from even.flush()

    def _as_stamped(self) -> Iterator[Picture | Sound]:
        held: deque[Packet] = deque()
        for packet in self._packets():
            if packet.stream is self._video:
                held.append(packet)
            elif packet.stream is self._audio:
                yield from self._sounds(packet)
            while held and not self._awaits_sound(held[0], held[-1]):
                yield from self._pictures(held.popleft())
        for last in (*held, None):
            yield from self._pictures(last)

    def _packets(self) -> Iterator[Packet]:
        with suppress(av.FFmpegError, IndexError):  # a reload breaks a take off anywhere
            for packet in self._container.demux():
                if packet.size and packet.pts is not None and abs(_time_s(packet)) < LONGEST_TAKE_S:
                    yield packet

    def _awaits_sound(self, oldest: Packet, newest: Packet) -> bool:
        at_s = _time_s(oldest)
        return self.has_sound and self._sound_end_s < at_s and 0 <= _time_s(newest) - at_s < SOUND_LATE_S

    def _pictures(self, packet: "Packet | None") -> Iterator[Picture]:
        self._keeper.keep(packet)
        with suppress(av.FFmpegError):
            for picture in self._video.decode(packet):
                if picture.pts is not None and self._video.time_base:
                    yield (
                        float(picture.pts * self._video.time_base),
                        (picture, self._keeper.source_of(picture)),
                    )

    def _sounds(self, packet: Packet) -> Iterator[Sound]:
        """Damaged sound is passed over: the game can be judged without it."""
        with suppress(av.FFmpegError, ValueError):
            for decoded in self._audio.decode(packet) if self._audio else ():
                for mono in self._resampler.resample(decoded):
                    # Browsers stamp sound as it reaches them, which jitters, while its samples do not.
                    at_s = self._sound_end_s
                    if mono.time is not None and abs(mono.time - at_s) > STAMP_JITTER_S:
                        at_s = mono.time
                    self._sound_end_s = at_s + mono.samples / RATE_HZ
                    yield Sound(at_s, RATE_HZ, mono.to_ndarray()[0].clip(-1, 1))


def _time_s(packet: Packet) -> float:
    return float((packet.pts or 0) * (packet.time_base or 0))
