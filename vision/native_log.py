"""Drops the harmless lines that native libraries write straight to standard error, with no switch for it."""

import ctypes
import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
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
                _diversion.enter_context(_diverted(_diversion.enter_context(_native_descriptor())))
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
def _native_descriptor() -> Iterator[int]:
    """The descriptor that native libraries write to meanwhile.

    With glibc, C's `stderr` is a variable, so they can be given a descriptor of their own. Python, child
    processes and anything else that writes to descriptor 2 are then not affected.
    """
    if sys.platform != "linux" or platform.libc_ver()[0] != "glibc":
        yield STDERR
        return
    stream, descriptor = _spare_stream()
    c_stderr = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "stderr")
    usual, c_stderr.value = c_stderr.value, stream
    try:
        yield descriptor
    finally:
        c_stderr.value = usual


@cache
def _spare_stream() -> tuple[int, int]:
    """An unbuffered C stream and its descriptor. It is never closed, since a thread may be writing to it."""
    libc, descriptor = ctypes.CDLL(None), os.open(os.devnull, os.O_WRONLY)
    libc.fdopen.restype = ctypes.c_void_p
    stream = libc.fdopen(descriptor, b"w")
    libc.setbuf(ctypes.c_void_p(stream), None)
    return stream, descriptor


@contextmanager
def _diverted(descriptor: int) -> Iterator[None]:
    is_inherited = descriptor == STDERR
    with os.fdopen(os.dup(descriptor), "wb") as before, tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), descriptor, is_inherited)
        try:
            yield
        finally:
            os.dup2(before.fileno(), descriptor, is_inherited)
            held.seek(0)
            with os.fdopen(STDERR, "wb", closefd=False) as real:
                real.writelines(line for line in held if not NOISE.match(line))
