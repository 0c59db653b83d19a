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


class Changes:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._viewers: set[asyncio.Event] = set()
        self._closed = False
        self.admitted = 0
        _allow_open_files()

    @property
    def viewers(self) -> int:
        return len(self._viewers)

    def announce(self) -> None:
        """Say that something has changed. Any thread may call it, and it returns at once."""
        if self._loop and self._viewers:
            with suppress(RuntimeError):  # the server has just stopped
                self._loop.call_soon_threadsafe(self._wake)

    def close(self) -> None:
        """End all streams, which would otherwise hold up the server's exit."""
        self._closed = True
        self.announce()

    def stream(self, newest: Callable[[], str]) -> Response:
        """Send `newest()` now, and again after each change that alters it. It runs in a worker thread."""
        return _Stream(self, self._events(newest))

    def _wake(self) -> None:
        for viewer in self._viewers:
            viewer.set()

    async def _events(self, newest: Callable[[], str]) -> AsyncIterator[str]:
        self._loop = asyncio.get_running_loop()
        self._viewers.add(changed := asyncio.Event())
        sent = None
        try:
            yield f"retry: {RETRY_MS}\n\n"
            while not self._closed:
                changed.clear()
                state = await run_in_threadpool(newest)
                yield ":\n\n" if state == sent else _event(state)
                sent = state
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), KEEP_ALIVE_S)
        finally:
            self._viewers.discard(changed)


class _Stream(StreamingResponse):
    """Checks the limit on viewers when the response is sent, so that simultaneous ones are all counted."""

    def __init__(self, changes: Changes, events: AsyncIterator[str]) -> None:
        super().__init__(events, media_type="text/event-stream")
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


def _event(text: str) -> str:
    return "".join(f"data: {line}\n" for line in text.replace("\r", "").split("\n")) + "\n"
