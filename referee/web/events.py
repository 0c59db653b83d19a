"""Server-sent events that a slow viewer cannot hold up.

Nothing is queued. A change only sets a flag for each viewer, who is sent the newest state once the last one
has left: a slow viewer skips states, and costs neither time nor memory.
"""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from referee.errors import Unavailable
from referee.web.access import may_change

MAX_VIEWERS = 600  # above the players of the largest tournament
KEPT_FOR_KEYS = 100  # beyond those, so that no crowd can lock the referee out
# Each viewer has a connection for events and a few for pages, and each is an open file.
OPEN_FILES = 8192
KEEP_ALIVE_S = 15  # a write now and then finds the viewers who have gone
RETRY_MS = 1000

Chunk = str | bytes


class Changes:
    def __init__(self) -> None:
        self._viewers: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}  # each server has a loop
        self._closed = False
        self.admitted = 0
        _allow_open_files()

    @property
    def viewers(self) -> int:
        return len(self._viewers)

    def announce(self) -> None:
        """Say that something has changed. Any thread may call it, and it returns at once."""
        for loop in set(self._viewers.copy().values()):
            with suppress(RuntimeError):  # the server has just stopped
                loop.call_soon_threadsafe(self._wake, loop)

    def close(self) -> None:
        """End all streams, which would otherwise hold up the server's exit."""
        self._closed = True
        self.announce()

    def stream(self, newest: Callable[[], str]) -> Response:
        """Send `newest()` now, and again after each change that alters it. It runs in a worker thread."""
        sent = None

        def unsent() -> str:
            nonlocal sent
            before, sent = sent, newest()
            return "" if sent == before else event_text(sent)

        return self.events(unsent)

    def events(self, unsent: Callable[[], str]) -> Response:
        """Send the `event_text`s that `unsent()` gives, now and after each change."""
        chunks = self._chunks(f"retry: {RETRY_MS}\n\n", lambda: unsent() or ":\n\n")
        return _Stream(self, chunks, "text/event-stream")

    def pictures(self, newest_jpeg: Callable[[], bytes]) -> Response:
        """Motion JPEG, which every browser shows in an `img`."""

        def part() -> bytes:
            jpeg = newest_jpeg()
            head = f"Content-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            return jpeg and head.encode() + jpeg + b"\r\n--picture\r\n"

        chunks = self._chunks("--picture\r\n", part)
        return _Stream(self, chunks, "multipart/x-mixed-replace; boundary=picture")

    def _wake(self, loop: asyncio.AbstractEventLoop) -> None:
        for viewer, its_loop in self._viewers.copy().items():
            if its_loop is loop:
                viewer.set()

    async def _chunks(self, opening: str, next_chunk: Callable[[], Chunk]) -> AsyncIterator[Chunk]:
        self._viewers[changed := asyncio.Event()] = asyncio.get_running_loop()
        try:
            yield opening
            while True:
                changed.clear()
                is_last = self._closed  # what changed just before the end is still sent
                yield await run_in_threadpool(next_chunk)
                if is_last:
                    return
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), KEEP_ALIVE_S)
        finally:
            del self._viewers[changed]


class _Stream(StreamingResponse):
    """Checks the limit on viewers when the response is sent, so that simultaneous ones are all counted."""

    def __init__(self, changes: Changes, chunks: AsyncIterator[Chunk], media_type: str) -> None:
        super().__init__(chunks, media_type=media_type)
        self._changes = changes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._changes.admitted >= MAX_VIEWERS + (KEPT_FOR_KEYS if may_change(Request(scope)) else 0):
            raise Unavailable("too_many_viewers")
        self._changes.admitted += 1
        try:
            return await super().__call__(scope, receive, send)
        finally:
            self._changes.admitted -= 1


def _allow_open_files() -> None:
    """macOS starts a program with 256, and Linux with 1024. Windows has no such limit on connections."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            with suppress(ValueError, OSError):
                wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def event_text(text: str, event_id: str = "") -> str:
    return (
        f"id: {event_id}\n" * bool(event_id)
        + "".join(f"data: {line}\n" for line in text.replace("\r", "").split("\n"))
        + "\n"
    )
