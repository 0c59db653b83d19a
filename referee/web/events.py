"""Server-sent events in which nobody waits for a viewer.

Nothing is queued. A change only raises a flag for each viewer, who is sent the newest state once the
last one has left: a slow viewer skips states, and costs neither time nor memory.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from referee.web.access import refusal

MAX_VIEWERS = 600  # above the players of the largest tournament
KEEP_ALIVE_S = 15  # a write now and then finds the viewers who have gone
RETRY_MS = 1000


class Changes:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._viewers: set[asyncio.Event] = set()
        self._closed = False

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
        if self.viewers >= MAX_VIEWERS:
            return refusal(503, "Too many viewers. Try again later.")
        return StreamingResponse(self._events(newest), media_type="text/event-stream")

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


def _event(text: str) -> str:
    return "".join(f"data: {line}\n" for line in text.replace("\r", "").split("\n")) + "\n"
