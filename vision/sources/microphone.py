"""The system's default microphone, where there is one."""

import time
from collections.abc import Callable
from typing import Any

from vision.kinds import Array
from vision.sources.clock import Anchor

CHUNK_S = 0.02

Listener = Callable[[float, int, Array], None]  # time.perf_counter() of the first sample, rate, mono samples


class Microphone:
    """Without PortAudio, a device or the permission to listen, it stays off: silence works too."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._anchor = Anchor()
        self._heard = 0
        self._rate_hz = 0
        self._streams: list[Any] = []
        try:
            from sounddevice import InputStream, PortAudioError, query_devices
        except OSError:
            return
        try:
            self._rate_hz = round(query_devices(kind="input")["default_samplerate"])
            blocksize = round(CHUNK_S * self._rate_hz)
            stream = InputStream(self._rate_hz, blocksize, channels=1, callback=self._hear)
            stream.start()
        except (PortAudioError, ValueError):
            return
        self._streams.append(stream)

    @property
    def is_on(self) -> bool:
        return bool(self._streams)

    def close(self) -> None:
        if self._streams:
            self._streams.pop().close()

    def _hear(self, block: Array, count: int, _times: object, status: Any) -> None:
        if status.input_overflow:  # samples were lost, so their count no longer tells the time
            self._anchor = Anchor()
        began = time.perf_counter() - count / self._rate_hz
        moment = self._anchor.moment_of(self._heard / self._rate_hz, began)
        self._heard += count
        self._listener(moment, self._rate_hz, block[:, 0].copy())
