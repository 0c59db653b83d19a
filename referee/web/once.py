"""Pages that are rendered once, however many viewers ask for them at the same moment."""

import asyncio
import io
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Mapping

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

# What a viewer's connection has not yet taken is copied for it. In pieces of this share of the page, a hall
# of slow phones costs about one more page; the bounds keep the pieces few, and still small.
PIECES_PER_PAGE = 256
PIECE_BYTES = (16 * 1024, 512 * 1024)

Render = Callable[[], Iterable[str] | bytes]


class Renderings:
    """Keeps the latest pages, up to `most_bytes` but at least one. Use it from the server's event loop."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._pages: OrderedDict[Hashable, bytes] = OrderedDict()
        self._under_way: dict[Hashable, asyncio.Task[bytes]] = {}
        # Python renders one at a time anyway, and side by side they would only take more memory.
        self._turn = asyncio.Lock()

    async def get(self, key: Hashable, render: Render) -> bytes:
        """`key` must hold all that the page depends on. Those who wait for it take up no thread."""
        if key in self._pages:
            self._pages.move_to_end(key)
            return self._pages[key]
        if key not in self._under_way:
            self._under_way[key] = asyncio.create_task(self._make(key, render))
        return await asyncio.shield(self._under_way[key])

    async def _make(self, key: Hashable, render: Render) -> bytes:
        try:
            async with self._turn:
                self._pages[key] = page = await asyncio.to_thread(_encoded, render)
        finally:
            del self._under_way[key]
        while len(self._pages) > 1 and sum(map(len, self._pages.values())) > self._most_bytes:
            self._pages.popitem(last=False)
        return page


class SharedResponse(Response):
    """Sends a page that other viewers are getting too, without a copy of it for each."""

    def __init__(
        self,
        page: bytes,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        media_type: str = "text/html",
    ) -> None:
        super().__init__(page, status, headers, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        size = min(max(len(self.body) // PIECES_PER_PAGE, PIECE_BYTES[0]), PIECE_BYTES[1])
        for start in range(0, 0 if scope["method"] == "HEAD" else len(self.body), size):
            piece = memoryview(self.body)[start : start + size]
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        await send({"type": "http.response.body", "body": b""})


def _encoded(render: Render) -> bytes:
    made = render()
    if isinstance(made, bytes | str):
        return made if isinstance(made, bytes) else made.encode()
    page = io.BytesIO()
    page.writelines(text.encode() for text in made)
    return page.getvalue()
