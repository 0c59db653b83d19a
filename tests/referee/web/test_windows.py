"""Windows' faults, each with a stand-in that behaves as Windows does."""

import asyncio
import errno
import mimetypes
import selectors
import socket
from asyncio.proactor_events import BaseProactorEventLoop

import httpx
import pytest

from referee.errors import BadInput
from referee.web.access import Access
from referee.web.pages import Site
from referee.web.server import Server, port_if_free
from referee.web.windows import keep_accepting


@pytest.mark.parametrize(
    ("name", "kind"),
    [("home.js", "text/javascript"), ("base.css", "text/css"), ("moose.svg", "image/svg+xml")],
)
def test_files_keep_their_types_whatever_the_registry_says(monkeypatch, name, kind):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, name[name.index(".") :], "text/plain")
    assert mimetypes.guess_type(name)[0] == "text/plain"
    server = Server(Access(), 0)
    with server.serving(Site("referee.home").app([], server.access)):
        answer = httpx.get(f"{server.url}static/{name}", trust_env=False)
    assert answer.headers["content-type"].startswith(kind)


@pytest.mark.parametrize("held", ["0.0.0.0", "127.0.0.1"])
@pytest.mark.parametrize("lan", [False, True])
def test_a_port_is_in_use_whichever_address_another_program_holds(monkeypatch, held, lan):
    class WindowsSocket(socket.socket):
        def bind(self, address):
            """Only the very same address is in the way."""
            if address == (held, 8000):
                raise OSError(errno.EADDRINUSE, "Only one usage of each socket address is permitted")
            super().bind(("127.0.0.1", 0))

    monkeypatch.setattr(socket, "socket", WindowsSocket)
    assert (port_if_free(8000), port_if_free(8001)) == (0, 8001)
    with pytest.raises(BadInput, match="already in use"):
        Server(Access(lan), 8000)


class FlakyProactor:
    """Drives CPython's own Proactor loop. Its first accept fails, as when a client leaves too soon."""

    def __init__(self):
        self.accepts = 0
        self._selector = selectors.DefaultSelector()

    def set_loop(self, loop):
        self._loop = loop

    def accept(self, listener):
        self.accepts += 1
        if self.accepts > 1:
            return self._when_readable(listener, listener.accept)
        failed = self._loop.create_future()
        failed.set_exception(OSError(22, "The specified network name is no longer available"))
        return failed

    def recv(self, connection, size):
        return self._when_readable(connection, lambda: connection.recv(size))

    def recv_into(self, connection, buffer):
        return self._when_readable(connection, lambda: connection.recv_into(buffer))

    def select(self, timeout_s):
        for key, _ in self._selector.select(timeout_s):
            self._selector.unregister(key.fd)
            future, read = key.data
            if not future.done():
                future.set_result(read())
        return []

    def close(self):
        self._selector.close()

    def _stop_serving(self, listener):
        pass

    def _when_readable(self, connection, read):
        future = self._loop.create_future()
        self._selector.register(connection.fileno(), selectors.EVENT_READ, (future, read))
        return future


def serves_after_a_failed_accept(mended):
    loop = BaseProactorEventLoop(FlakyProactor())
    loop.set_exception_handler(lambda *_: None)
    connected = []

    class Greeter(asyncio.Protocol):
        def connection_made(self, transport):
            connected.append(transport)

    async def serve(listener):
        if mended:
            keep_accepting(loop)
        with socket.create_connection(listener.getsockname()):
            server = await loop.create_server(Greeter, sock=listener)
            while not connected and listener.fileno() != -1:
                await asyncio.sleep(0.01)
            server.close()
            for transport in connected:
                transport.abort()
            await asyncio.sleep(0)

    try:
        loop.run_until_complete(asyncio.wait_for(serve(socket.create_server(("127.0.0.1", 0))), 60))
    finally:
        loop.close()
    return bool(connected)


def test_the_proactor_loop_outlives_a_failed_accept():
    assert not serves_after_a_failed_accept(mended=False), "this Python no longer needs the remedy"
    assert serves_after_a_failed_accept(mended=True)
