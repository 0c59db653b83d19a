"""Letting phones on this network look at a site, at the press of a button."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

from msgspec import Struct
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp

from referee.web.access import Access
from referee.web.addresses import lan_addresses
from referee.web.pages import Site, action, language_of
from referee.web.server import Server, port_if_free, qr_code


class GuestsForm(Struct):
    admit: bool


class Guests:
    """They get a server of their own, whose key nobody is told, so they can only look."""

    def __init__(self, app: Callable[[Access], ASGIApp], usual_port: int, page: str) -> None:
        self._app, self._usual_port, self._page = app, usual_port, page
        self._port: int | None = None
        self._serving, self._lock = ExitStack(), threading.Lock()

    def route(self, path: str, site: Site, template: str) -> Route:
        """Admits them and answers with the `html` of their invitation, or sends them away."""

        def act(form: GuestsForm, request: Request) -> dict[str, object]:
            if not form.admit:
                self.close()
                return {}
            port, language = self._open(), language_of(request)
            links = [f"http://{address}:{port}{self._page}" for address in lan_addresses()]
            codes = [(link, qr_code(link)) for link in links]
            own = str(request.base_url).rstrip("/")
            return {"html": site.render(template, language, codes=codes, own_address=own), "port": port}

        return action(path, GuestsForm, act)

    def close(self) -> None:
        with self._lock:
            self._serving.close()
            self._port = None

    def _open(self) -> int:
        with self._lock:
            if self._port is None:
                server = Server(Access(lan=True), port_if_free(self._usual_port))
                self._serving.enter_context(server.serving(self._app(server.access)))
                self._port = server.port
            return self._port
