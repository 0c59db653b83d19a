"""The phone's server as the table page knows it: a link, and a panel with its QR code."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from referee.console import tell
from referee.errors import CannotSave
from referee.phone.certificate import certificate_in
from referee.phone.receiving import CAMERA_PREFIX, SITE, PhoneSite, phone_access, troubles
from referee.seeing.camera import PhoneCamera
from referee.seeing.table_view import TableView
from referee.user import data_folder
from referee.web.access import may_change
from referee.web.addresses import lan_addresses
from referee.web.pages import language_of
from referee.web.server import Server, port_if_free, qr_code, terminal_qr_code

PHONE_PORT = 8738  # a phone remembers the camera's permission for one address and port


class Pairing:
    def __init__(self, camera: PhoneCamera, server: Server, stop: threading.Event) -> None:
        self._camera, self._server, self._stop = camera, server, stop

    @property
    def link(self) -> str:
        return self._link_at(next(iter(lan_addresses()), "127.0.0.1"))

    def announce(self) -> None:
        print(terminal_qr_code(self.link), end="", file=sys.stderr)
        tell(f"Open this on the phone, on the same Wi-Fi, and keep it private: {self.link}")
        tell(SITE.words.say("en", "warning"))

    def routes(self) -> list[Route]:
        """For the table page's site."""
        return [Route("/phone/panel", self._panel), Route("/phone/cancel", self._cancel, methods=["POST"])]

    def _link_at(self, address: str) -> str:
        return f"https://{address}:{self._server.port}{CAMERA_PREFIX}{self._server.access.key}"

    def _panel(self, request: Request) -> Response:
        """Addresses are looked up each time, since the computer may join the Wi-Fi only now."""
        camera, language = self._camera, language_of(request)
        is_asking = may_change(request) and not camera.connected
        addresses = lan_addresses() if is_asking else []
        links = [f"{self._link_at(address)}?lang={language}" for address in addresses or ["127.0.0.1"]]
        codes = [(link, qr_code(link)) for link in links] if is_asking else []
        facts = {"has_filmed": camera.latest is not None, "is_on_a_network": bool(addresses)}
        return SITE.page(request, "pairing.html", codes=codes, troubles=troubles(camera, language), **facts)

    def _cancel(self, request: Request) -> Response:
        """Stops the referee, unless a phone has begun to film meanwhile."""
        if self._camera.latest is not None:
            return RedirectResponse("/", HTTPStatus.SEE_OTHER)
        self._stop.set()
        return SITE.page(request, "cancelled.html")


@contextmanager
def serving_phone(
    camera: PhoneCamera,
    table_view: Callable[[], TableView | None],
    has_begun: Callable[[], bool],
    stop: threading.Event,
) -> Iterator[Pairing]:
    if sys.platform in ("win32", "darwin"):
        tell(SITE.words.say("en", "firewall"))
    with TemporaryDirectory() as scratch:
        try:
            certificate = certificate_in(data_folder())
        except CannotSave:  # the phone will warn again next time, which is no reason to refuse a game
            certificate = certificate_in(Path(scratch))
        server = Server(phone_access(), port_if_free(PHONE_PORT), certificate)
        with server.serving(PhoneSite(camera, server.access, table_view, has_begun).app()):
            yield Pairing(camera, server, stop)
