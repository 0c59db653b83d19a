"""Two things that break a web server on Windows. Elsewhere these remedies change nothing."""

import asyncio
import mimetypes
import socket
from typing import Any

FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
FILE_TYPES |= {".jpg": "image/jpeg", ".png": "image/png", ".mp4": "video/mp4", ".pdf": "application/pdf"}
ACCEPT_RETRY_S = 0.05  # a fault that lasts must not take a whole core


def set_file_types() -> None:
    """Python reads them from the registry, where programs leave .js as text/plain. No browser runs that."""
    for suffix, kind in FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)


def keep_accepting(loop: asyncio.AbstractEventLoop) -> None:
    """Windows' Proactor loop closes its listening socket after one failed accept, such as that of a phone
    that leaves the Wi-Fi: https://github.com/python/cpython/issues/93821

    The other loop there is no remedy, since it stops at 512 sockets, which is fewer than a hall's viewers.
    """
    proactor = getattr(loop, "_proactor", None)
    if proactor is None:
        return
    accept_once = proactor.accept

    async def accept(listener: socket.socket) -> Any:
        while True:
            try:
                return await accept_once(listener)
            except OSError:
                if listener.fileno() == -1:  # the server has closed it
                    raise
                await asyncio.sleep(ACCEPT_RETRY_S)

    proactor.accept = lambda listener: loop.create_task(accept(listener))
