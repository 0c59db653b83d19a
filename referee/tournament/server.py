"""`moose tournament serve`: the public pages, the organiser's desk, and the API for the tables."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from referee.errors import BadInput, Forbidden
from referee.tournament import parcel as parcels
from referee.tournament import slips
from referee.tournament.actions import DeskForm, carry_out, previewed
from referee.tournament.cameras import CameraMonitor
from referee.tournament.confirming import ANYTHING, Unconfirmed, make_change
from referee.tournament.export import export_zip
from referee.tournament.names import checked_name
from referee.tournament.served_pages import ServedPages, download
from referee.tournament.store import Change, Event, Store
from referee.tournament.tables_api import TABLES_PREFIX, TablesApi, address_of
from referee.tournament.views import SITE, View
from referee.tournament.wording import tell
from referee.web.access import Access, may_change, small_body
from referee.web.addresses import lan_addresses
from referee.web.events import Changes
from referee.web.messages import decoded
from referee.web.pages import language_of
from referee.web.server import Server

# The command line changes the file from other processes, so the server looks this often.
FILE_POLL_S = 0.5
CHUNK_BYTES = 1024**2
LONGEST_REQUEST_ID = 64
NEEDS_A_YES = 409


class TournamentServer:
    def __init__(self, store: Store, port: int, lan: bool = False) -> None:
        self._store, self._keys, self._monitor = store, store.keys(), CameraMonitor()
        self._changes = Changes()
        self._view, self._view_lock = View(store.read()), threading.Lock()
        access = Access(
            lan, self._keys.organiser, parcels.LARGEST_PARCEL_BYTES, (TABLES_PREFIX, slips.SLIP_PREFIX)
        )
        self.server = Server(access, port)
        address = next(iter(lan_addresses() if lan else ()), "127.0.0.1")
        self.public_link = f"http://{address}:{self.server.port}/"
        self.tables_link = f"{self.public_link}?key={self._keys.tables}"

    @contextmanager
    def serving(self) -> Iterator[None]:
        stop = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(stop,), name="file watcher", daemon=True)
        watcher.start()
        try:
            with self.server.serving(SITE.app(self._routes(), self.server.access), self._changes):
                yield
        finally:
            stop.set()
            watcher.join()

    def _routes(self) -> list[Route]:
        links, lan = (self.public_link, self.tables_link), self.server.access.lan
        tables = TablesApi(self._store, self._keys.tables, self._monitor, lambda: self._current().tournament)
        return [
            Route("/events", self._events),
            Route("/api/now", _now),
            Route("/api/desk", self._act, methods=["POST"]),
            Route(slips.SLIP_PREFIX + "{code}", self._hand_in, methods=["POST"]),
            Route(TABLES_PREFIX + "{table:int}", tables.answer, methods=["POST", "PUT"]),
            Route("/site.zip", self._site),
            *ServedPages(self._store, self._current, self._monitor, *links, lan).routes(),
        ]

    def _current(self) -> View:
        with self._view_lock:
            if self._store.revision() != self._view.tournament.revision:
                self._view = View(self._store.read())
                self._changes.announce()
            return self._view

    def _watch(self, stop: threading.Event) -> None:
        seen = 0
        while not stop.wait(FILE_POLL_S):
            with suppress(BadInput):  # a request will say what is wrong with the file
                if (version := self._monitor.snapshot(self._current().tournament).version) != seen:
                    seen = version
                    self._changes.announce()

    async def _events(self, request: Request) -> Response:
        def newest() -> str:
            tournament = self._view.tournament
            cameras = (
                f".{self._monitor.snapshot(tournament).version}" if "hall" in request.query_params else ""
            )
            return f"{tournament.revision}{cameras}"

        return self._changes.stream(newest)

    async def _act(self, request: Request) -> Response:
        body = await request.body()

        def answer() -> Response:
            form = decoded(body, DeskForm)
            if form.action == "preview":
                roster = previewed(self._current().tournament, form)
                return JSONResponse(
                    {"dialog": SITE.render("roster.html", language_of(request), roster=roster)}
                )
            return self._change(request, _who(request), partial(carry_out, form=form), form.confirmed)

        return await run_in_threadpool(answer)

    async def _hand_in(self, request: Request) -> Response:
        code, body = request.path_params["code"], await small_body(request, slips.LARGEST_REPORT_BYTES)

        def answer() -> Response:
            # Before the file is locked, so that a wrong code holds up nobody.
            if (table := slips.table_with(self._current().tournament, code)) is None:
                raise BadInput("no_slip")
            who, report = (
                f"table {table.number} (slip, {address_of(request)})",
                decoded(body, slips.SlipReport),
            )
            return self._change(request, who, lambda change: slips.hand_in(change, code, report), ANYTHING)

        return await run_in_threadpool(answer)

    def _change(
        self, request: Request, who: str, step: Callable[[Change], list[Event]], confirmed: str
    ) -> Response:
        language, sent_as = language_of(request), request.headers.get("x-request", "")[:LONGEST_REQUEST_ID]
        try:
            events = make_change(self._store, who, step, confirmed, sent_as or None)
        except Unconfirmed as question:
            dialog = SITE.render("question.html", language, question=question)
            answer = {
                "error": " ".join(question.lines(language)),
                "dialog": dialog,
                "confirm": question.token,
            }
            return JSONResponse(answer, NEEDS_A_YES)
        return JSONResponse({"said": [tell(event, language) for event in events]})

    def _site(self, request: Request) -> Response:
        if not may_change(request):
            raise Forbidden("organiser_only")
        return StreamingResponse(self._zipped(), media_type="application/zip", headers=download("site.zip"))

    def _zipped(self) -> Iterator[bytes]:
        with TemporaryFile() as file:
            export_zip(self._store, file)
            file.seek(0)
            yield from iter(partial(file.read, CHUNK_BYTES), b"")


async def _now(_request: Request) -> Response:
    """The server's time. Pages count the clock down themselves, and a phone's time may be minutes off."""
    return JSONResponse({"now_s": time.time()})


def _who(request: Request) -> str:
    name = unquote(request.headers.get("x-organiser", "")).strip() or "organiser"
    return f"{checked_name(name)} (desk, {address_of(request)})"
