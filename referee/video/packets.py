"""Encoded frames that wait to be saved."""

import tempfile
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import av

from vision.sources.decoded import Orientation

TICKS_HZ = 90_000
MOST_BYTES_IN_MEMORY = 8_000_000


@dataclass(frozen=True)
class Coding:
    """Packets can share a file only if they share this."""

    parameters: bytes  # the decoder's; empty for those of our own encoder
    orientation: Orientation


class _ScratchFile:
    """It is deleted when its last packet is forgotten."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)


@dataclass(frozen=True)
class Packet:
    at_s: float
    held: bytes | tuple[_ScratchFile, int, int]  # the latter with an offset and a length
    is_key: bool
    coding: Coding

    @property
    def data(self) -> bytes:
        if isinstance(self.held, bytes):
            return self.held
        scratch, offset, length = self.held
        scratch.file.seek(offset)
        return scratch.file.read(length)

    @property
    def size_bytes(self) -> int:
        return len(self.held) if isinstance(self.held, bytes) else self.held[2]

    def for_ffmpeg(self) -> "av.Packet[Any]":
        packet = av.Packet(self.data)
        packet.pts, packet.time_base = round(self.at_s * TICKS_HZ), Fraction(1, TICKS_HZ)
        packet.is_keyframe = self.is_key
        return packet


class PacketQueue:
    """In the order of decoding. However long a round lasts, only its last seconds take memory."""

    def __init__(self) -> None:
        self._on_disk: deque[Packet] = deque()
        self._in_memory: deque[Packet] = deque()
        self._bytes_in_memory = 0
        self.keys_s: deque[float] = deque()

    def __iter__(self) -> Iterator[Packet]:
        yield from self._on_disk
        yield from self._in_memory

    def extend(self, packets: Iterable[Packet]) -> None:
        for packet in packets:
            self._in_memory.append(packet)
            self._bytes_in_memory += packet.size_bytes
            if packet.is_key:
                self.keys_s.append(packet.at_s)
        if self._bytes_in_memory > MOST_BYTES_IN_MEMORY:
            self._move_to_disk()

    def forget_before(self, key_s: float) -> None:
        while self.keys_s and self.keys_s[0] < key_s:
            self.keys_s.popleft()
        while self._on_disk and self._on_disk[0].at_s < key_s:
            self._on_disk.popleft()
        while self._in_memory and self._in_memory[0].at_s < key_s:
            self._bytes_in_memory -= self._in_memory.popleft().size_bytes

    def _move_to_disk(self) -> None:
        scratch, offset = _ScratchFile(), 0
        scratch.file.writelines(packet.data for packet in self._in_memory)
        scratch.file.flush()
        for packet in self._in_memory:
            self._on_disk.append(replace(packet, held=(scratch, offset, packet.size_bytes)))
            offset += packet.size_bytes
        self._in_memory, self._bytes_in_memory = deque(), 0
