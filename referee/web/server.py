"""Running a site in a thread of its own, and telling people where it is."""

import asyncio
import errno
import io
import logging
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import segno
import uvicorn
from starlette.types import ASGIApp

from referee.errors import BadInput
from referee.jobs.messages import Serving, send
from referee.web.access import Access
from referee.web.addresses import lan_addresses
from referee.web.events import Changes
from referee.web.windows import keep_accepting, set_file_types

THIS_COMPUTER = "127.0.0.1"
ALL_NETWORKS = "0.0.0.0"
EXIT_GRACE_S = 1  # for answers under way; a stalled viewer is cut off after it
SIGNAL_POLL_S = 0.2  # on Windows, Ctrl-C does not interrupt an endless wait


class Server:
    """Takes its port at once, so that a port in use is found before any other work. Port 0 is any."""

    def __init__(self, access: Access, port: int, certificate: Path | None = None) -> None:
        """With a `certificate`, a PEM file that also holds its key, it speaks HTTPS."""
        self.access, self._certificate = access, certificate
        self._socket = _listen(ALL_NETWORKS if access.lan else THIS_COMPUTER, port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}/"

    @contextmanager
    def serving(self, app: ASGIApp, changes: Changes | None = None) -> Iterator[None]:
        set_file_types()
        config = uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            ws="none",
            ssl_certfile=self._certificate,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=EXIT_GRACE_S,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=lambda: asyncio.run(self._serve(server)), name="server", daemon=True)
        thread.start()

        def is_worth_telling(_: logging.LogRecord) -> bool:
            """A slow request is cut short at the exit, and Uvicorn would print its traceback."""
            return not server.should_exit

        log = logging.getLogger("uvicorn.error")
        log.addFilter(is_worth_telling)
        try:
            yield
        finally:
            if changes:
                changes.close()
            server.should_exit = True
            thread.join()
            log.removeFilter(is_worth_telling)
            self.close()

    async def _serve(self, server: uvicorn.Server) -> None:
        keep_accepting(asyncio.get_running_loop())
        await server.serve([self._socket])

    def close(self) -> None:
        self._socket.close()

    def announce(self, title: str, open_browser: bool) -> None:
        """Print the links on standard error, with a QR code for spectators if there can be any."""
        own_link = f"{self.url}?key={self.access.key}" if self.access.lan else self.url
        send(Serving(own_link))
        print(f"{title}: {own_link}", file=sys.stderr, flush=True)
        if self.access.lan:
            print(self._lan_links(), file=sys.stderr, flush=True)
        if open_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(own_link,), daemon=True).start()

    def _lan_links(self) -> str:
        links = [f"http://{address}:{self.port}/" for address in lan_addresses()] or [self.url]
        others = f" (or {', '.join(links[1:])})" if links[1:] else ""
        return (
            f"{terminal_qr_code(links[0])}Spectators, who can only look: {links[0]}{others}\n"
            f"The referee's link, to keep private: {links[0]}?key={self.access.key}"
        )


@contextmanager
def stop_signal() -> Iterator[threading.Event]:
    """An event that Ctrl-C and SIGTERM set, so that work ends in good order."""
    stop = threading.Event()
    before = {kind: signal.signal(kind, lambda *_: stop.set()) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)


def wait_for(stop: threading.Event) -> None:
    while not stop.wait(SIGNAL_POLL_S):
        pass


def port_if_free(usual: int) -> int:
    """Or else 0, which is any. Bookmarks, overlays and a phone's permissions name the usual one."""
    try:
        _check_free(usual)
    except OSError:
        return 0
    return usual


def qr_code(link: str) -> str:
    """As the address of an image."""
    return segno.make_qr(link).svg_data_uri(light="white")


def terminal_qr_code(link: str) -> str:
    drawn = io.StringIO()
    can_draw_blocks = "utf" in (sys.stderr.encoding or "").lower()
    segno.make(link, micro=False).terminal(drawn, compact=can_draw_blocks, border=2)
    return drawn.getvalue()


def _check_free(port: int) -> None:
    """Windows and macOS give one of these addresses away while another program holds the other.

    Only listening brings up the firewall's question, and binding does not.
    """
    for host in (THIS_COMPUTER, ALL_NETWORKS):
        with socket.socket() as probe:
            # Past the last run's lingering connections. On Windows it would take a port in use too.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
            probe.bind((host, port))


def _listen(host: str, port: int) -> socket.socket:
    try:
        _check_free(port)
        return socket.create_server((host, port))
    except OverflowError:
        raise BadInput("no_such_port", port=port) from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput("port_in_use", port=port) from None
        raise BadInput("port_forbidden", port=port) from None
