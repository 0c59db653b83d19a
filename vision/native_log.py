"""Drops the harmless lines that native libraries write straight to standard error, with no switch for it."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock

STDERR = 2
NOISE = re.compile(
    rb"[IWE]\d{4} \d\d:\d\d:"  # MediaPipe's log
    rb"|WARNING: (All log messages|Logging) before |INFO: .*TensorFlow Lite"
    rb"|libEGL warning|MESA: "  # its search for a graphics card
    rb"|objc\[\d+\]: Class \w+ is implemented in both "  # macOS, when PyAV and OpenCV each load their FFmpeg
)

_lock = Lock()
_diversion = ExitStack()
_users = 0


@contextmanager
def noise_dropped() -> Iterator[None]:
    """All else that is written meanwhile is passed on at the end. Several threads may be inside at once."""
    global _users
    with _lock:
        if not _users:
            with suppress(OSError):  # there is no standard error, or no room for a temporary file
                _diversion.enter_context(_diverted())
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                with suppress(OSError):
                    _diversion.close()


@contextmanager
def _diverted() -> Iterator[None]:
    with os.fdopen(os.dup(STDERR), "wb") as real, tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), STDERR)
        try:
            yield
        finally:
            os.dup2(real.fileno(), STDERR)
            held.seek(0)
            real.writelines(line for line in held if not NOISE.match(line))
