"""`moose tournament serve`: the hall's pages, the organiser's desk, and the tables' line."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from tempfile import TemporaryFile
from urllib.parse import unquote

import segno
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from referee.errors import BadInput
from referee.languages import Language
from referee.tournament import parcel as parcels
from referee.tournament.desk import carry_out, parse_request
from referee.tournament.export import export_zip
from referee.tournament.names import checked_name
from referee.tournament.sheets import standings_csv, standings_json
from referee.tournament.state import Round
from referee.tournament.store import Event, Store
from referee.tournament.tables_api import PREFIX, TablesApi, address_of
from referee.tournament.views import SITE, Page, View
from referee.tournament.wording import Refusal, tell
from referee.web.access import Access, may_change, refusal
from referee.web.events import Changes
from referee.web.pages import language_of, offline_page
from referee.web.server import Server, lan_addresses

# The command line changes the file from other processes, so the server looks this often.
POLL_S = 0.5
# After a change, a whole hall asks for the same few pages, or for the replay of the same final.
CACHED_PAGES = 32
CACHED_REPLAYS = 4
CHUNK_BYTES = 1024**2


class TournamentServer:
    def __init__(self, store: Store, port: int, lan: bool = False) -> None:
        self._store, self._keys, self._changes = store, store.keys(), Changes()
        self._view, self._view_lock = View(store.read()), threading.Lock()
        self._html = lru_cache(CACHED_PAGES)(self._render)
        self._replay_html = lru_cache(CACHED_REPLAYS)(self._render_replay)
        access = Access(lan, self._keys.organiser, parcels.LARGEST_PARCEL_BYTES, (PREFIX,))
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
        return [
            Route("/", self._page),
            Route("/events", self._events),
            Route("/api/desk", self._act, methods=["POST"]),
            Route(
                PREFIX + "{table:int}",
                TablesApi(self._store, self._keys.tables).answer,
                methods=["GET", "POST"],
            ),
            Route("/standings.json", self._standings_json),
            Route("/standings.csv", self._standings_csv),
            Route("/site.zip", self._site),
            Route("/replay-{entry:int}", self._replay),
            Route("/record-{entry:int}.jsonl", self._record),
            Route("/{page}", self._page),
        ]

    def _current(self) -> View:
        with self._view_lock:
            if self._store.revision() != self._view.tournament.revision:
                self._view = View(self._store.read())
                self._changes.announce()
            return self._view

    def _watch(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_S):
            with suppress(BadInput):  # a request will say what is wrong with the file
                self._current()

    def _events(self, _request: Request) -> Response:
        return self._changes.stream(lambda: str(self._view.tournament.revision))

    def _page(self, request: Request) -> Response:
        view, name = self._current(), request.path_params.get("page", "index")
        language, is_organiser = language_of(request), may_change(request)
        if name in view.pages and "lang" not in request.query_params:
            return HTMLResponse(self._html(view, name, language, is_organiser))
        template, own = view.pages.get(name) or self._special_page(request, view, name)
        status = {"missing": 404, "private": 403}.get(str(own.get("word")), 200)
        return SITE.page(request, template, status, here=name, **_context(view, language), **own)

    def _render(self, view: View, name: str, language: Language, is_organiser: bool) -> str:
        template, own = view.pages[name]
        return SITE.render(
            template, language, here=name, may_change=is_organiser, **_context(view, language), **own
        )

    def _special_page(self, request: Request, view: View, name: str) -> Page:
        shown, lan = _round_asked(request, view), self.server.access.lan
        if name == "projector":
            return "projector.html", {
                "only": request.query_params.get("show"),
                "invitation": self._invitation(),
            }
        if name == "slips":
            return "slips.html", {"shown": shown}
        if name not in ("desk", "history"):
            return "notice.html", {"word": "missing"}
        if not may_change(request):
            return "notice.html", {"word": "private"}
        if name == "history":
            return "history.html", {"events": self._store.history(), "tell": tell}
        return "desk.html", {"shown": shown, "tables_link": self.tables_link, "lan": lan}

    def _invitation(self) -> dict[str, str] | None:
        """The spectators' link, if there can be any."""
        qr_code = segno.make_qr(self.public_link).svg_data_uri(light="white")
        return {"link": self.public_link, "qr_code": qr_code} if self.server.access.lan else None

    async def _act(self, request: Request) -> Response:
        language = language_of(request)
        try:
            events = await run_in_threadpool(self._change, await request.body(), _who(request))
        except Refusal as error:
            return refusal(400, error.say(language))
        return JSONResponse({"said": [tell(event, language) for event in events]})

    def _change(self, body: bytes, who: str) -> list[Event]:
        asked = parse_request(body)
        with self._store.change(who) as change:
            return carry_out(change, asked)

    def _standings_json(self, _request: Request) -> Response:
        view = self._current()
        return JSONResponse(standings_json(view.tournament, view.standings))

    def _standings_csv(self, request: Request) -> Response:
        sheet = standings_csv(self._current().standings, semicolons=language_of(request) == "uk")
        return Response(sheet, media_type="text/csv", headers=_download("standings.csv"))

    def _site(self, request: Request) -> Response:
        if not may_change(request):
            return refusal(403, "Only the organiser can download the whole site.")
        return StreamingResponse(self._zipped(), media_type="application/zip", headers=_download("site.zip"))

    def _zipped(self) -> Iterator[bytes]:
        with TemporaryFile() as file:
            export_zip(self._store, file)
            file.seek(0)
            yield from iter(partial(file.read, CHUNK_BYTES), b"")

    def _replay(self, request: Request) -> Response:
        return offline_page(self._replay_html(self._entry(request), self._current().tournament.revision))

    def _render_replay(self, entry: int, _revision: int) -> str:
        with self._store.reading() as db:
            parcel = parcels.stored(db, entry)
        if parcel is None:
            raise HTTPException(404, "There is no such game with a record.")
        return parcels.replay_html(parcel)

    def _record(self, request: Request) -> Response:
        with self._store.reading() as db:
            record = parcels.stored_record(db, self._entry(request))
        if record is None:
            raise HTTPException(404, "There is no such game with a record.")
        return Response(record, media_type="application/jsonl", headers=_download("game.jsonl"))

    def _entry(self, request: Request) -> int:
        # A longer number would overflow SQLite, and names no entry anyway.
        return min(int(request.path_params["entry"]), 2**62)


def _context(view: View, language: Language) -> dict[str, object]:
    return view.context(language, lambda page: "/" if page == "index" else f"/{page}", served=True)


def _round_asked(request: Request, view: View) -> Round | None:
    asked = request.query_params.get("round")
    return next((one for one in view.tournament.rounds if str(one.number) == asked), view.tournament.current)


def _who(request: Request) -> str:
    name = unquote(request.headers.get("x-organiser", "")).strip() or "organiser"
    return f"{checked_name(name)} (desk, {address_of(request)})"


def _download(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}
