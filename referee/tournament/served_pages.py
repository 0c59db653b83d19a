"""The pages of a served tournament. Each is rendered once for each state, language and kind of viewer."""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache, partial

import segno
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from referee.errors import Forbidden, NotFound
from referee.tournament import slips, undoing
from referee.tournament.cameras import CameraMonitor, CameraSnapshot
from referee.tournament.exhibits import Exhibits, exhibits_of
from referee.tournament.loading import entries_where
from referee.tournament.replays import record_file, replay_page
from referee.tournament.sheets import standings_csv
from referee.tournament.state import Entry, TournamentTable
from referee.tournament.store import Store
from referee.tournament.views import SITE, Page, View
from referee.web.access import may_change
from referee.web.once import Renderings, SharedResponse
from referee.web.pages import language_of, offline_page, remember_language

PAGES_KEPT_BYTES = 32 * 1024**2
# After a final, a whole hall asks for the same replay. A long game's is tens of megabytes.
REPLAYS_KEPT_BYTES = 128 * 1024**2
GAMES_ON_THE_DESK = 64
# Pages that an export lacks. The organiser also has one for each table's calls.
PUBLIC_LIVE_PAGES = ("projector", "slips")
LIVE_PAGES = (*PUBLIC_LIVE_PAGES, "desk", "history")
# These show the cameras and the clock, which change more often than the file.
PAGES_WITH_CAMERAS = ("desk", "projector")


class ServedPages:
    def __init__(
        self,
        store: Store,
        current: Callable[[], View],
        monitor: CameraMonitor,
        public_link: str,
        tables_link: str,
        lan: bool,
    ) -> None:
        self._store, self._current, self._monitor = store, current, monitor
        self._public_link, self._tables_link, self._lan = public_link, tables_link, lan
        # Apart, so that the organiser never waits behind a spectator's page, nor a page behind a replay.
        self._pages = {is_organiser: Renderings(PAGES_KEPT_BYTES) for is_organiser in (False, True)}
        self._replays = Renderings(REPLAYS_KEPT_BYTES)
        self._exhibits = lru_cache(GAMES_ON_THE_DESK)(lambda entry, _evidence: exhibits_of(store, entry))

    def routes(self) -> list[Route]:
        return [
            Route("/", self._page),
            Route("/standings.json", self._standings_json),
            Route("/standings.csv", self._standings_csv),
            Route("/replay-{entry:int}", self._replay),
            Route("/record-{entry:int}.jsonl", self._record),
            Route("/picture-{entry:int}-{exhibit:int}-{frame}", self._picture),
            Route(slips.SLIP_PREFIX + "{code}", self._slip),
            Route("/{page}", self._page),
        ]

    async def _page(self, request: Request) -> Response:
        view, name = await run_in_threadpool(self._current), request.path_params.get("page", "index")
        if name in view.pages:
            return await self._respond(request, view, name, (), view.pages[name])
        tournament, asked = view.tournament, request.query_params
        place = re.fullmatch(r"calls-(\d{1,6})-(\d{1,6})", name)
        table = tournament.table(int(place[1]), int(place[2])) if place else None
        if table is None and name not in LIVE_PAGES:
            return await self._respond(request, view, "", (), ("notice.html", {"word": "missing"}), 404)
        if name not in PUBLIC_LIVE_PAGES and not may_change(request):
            return await self._respond(request, view, "", (), ("notice.html", {"word": "private"}), 403)
        by_number = {str(one.number): one for one in tournament.rounds}
        shown = by_number.get(asked.get("round", ""), tournament.current)
        only = asked.get("show") if asked.get("show") in ("seating", "standings") else None
        snapshot = self._monitor.snapshot(tournament) if name in PAGES_WITH_CAMERAS else CameraSnapshot()
        own = self._tools(view) | {"shown": shown, "only": only, "snapshot": snapshot, "table": table}
        page = "calls.html" if table else f"{name}.html", own
        return await self._respond(
            request, view, name, (snapshot.version, shown and shown.number, only), page
        )

    def _tools(self, view: View) -> dict[str, object]:
        """Slow work is left for the template to call, so that it is done only when a page is rendered."""
        slip_link = self._public_link.rstrip("/") + slips.SLIP_PREFIX
        return {
            "lan": self._lan,
            "public_link": self._public_link,
            "tables_link": self._tables_link,
            "slip_link": lambda table: slip_link + slips.code_of(view.tournament, table),
            "qr_code": _qr_code,
            "steps": self._steps,
            "exhibits": self._exhibits_of,
        }

    async def _slip(self, request: Request) -> Response:
        view = await run_in_threadpool(self._current)
        table = slips.table_with(view.tournament, request.path_params["code"])
        is_void = table is None or not slips.is_open(view.tournament, table)
        page: Page = "slip.html", {"table": table, "is_void": is_void}
        place = table and (table.round, table.number)
        return await self._respond(request, view, "slip", place, page, 410 if is_void else 200)

    async def _respond(
        self, request: Request, view: View, name: str, choices: Hashable, page: Page, status: int = 200
    ) -> Response:
        (template, own), language, is_organiser = page, language_of(request), may_change(request)

        def render() -> str:
            context = view.context(language, lambda page: "/" if page == "index" else f"/{page}", served=True)
            return SITE.render(template, language, here=name, may_change=is_organiser, **context, **own)

        key = (view.tournament.revision, language, name, choices, status)
        html = await self._pages[is_organiser].get(key, render)
        return remember_language(request, SharedResponse(html, status))

    def _steps(self, latest: int | None = None, of_results: bool = False) -> list[undoing.Step]:
        with self._store.reading() as db:
            return undoing.steps(db, latest, of_results)

    def _exhibits_of(self, entry: Entry) -> Exhibits:
        return self._exhibits(entry.id, entry.evidence)

    async def _standings_json(self, _request: Request) -> Response:
        view = await run_in_threadpool(self._current)
        sheet = await self._pages[False].get((view.tournament.revision, "json"), view.as_json)
        return SharedResponse(sheet, media_type="application/json")

    async def _standings_csv(self, request: Request) -> Response:
        view, semicolons = await run_in_threadpool(self._current), language_of(request) == "uk"
        key = (view.tournament.revision, "csv", semicolons)
        sheet = await self._pages[False].get(key, lambda: standings_csv(view.standings, semicolons))
        return SharedResponse(sheet, headers=download("standings.csv"), media_type="text/csv")

    async def _replay(self, request: Request) -> Response:
        view, table, entry = await run_in_threadpool(self._game, request)
        # Not the revision: other tables' results change nothing here.
        key = (entry.id, entry.evidence, entry.outcome.cast, entry == table.entry, view.tournament.title)
        render = partial(replay_page, self._store, view.tournament, table, entry, f"/round-{table.round}")
        return offline_page(await self._replays.get(key, render))

    async def _record(self, request: Request) -> Response:
        entry = (await run_in_threadpool(self._game, request))[2]
        key = ("record", entry.id, entry.outcome.cast)
        record = await self._pages[False].get(key, partial(record_file, self._store, entry))
        return SharedResponse(record, headers=download("game.jsonl"), media_type="application/jsonl")

    def _picture(self, request: Request) -> Response:
        if not may_change(request):
            raise Forbidden("organiser_only")
        asked, found = request.path_params, self._exhibits_of(self._game(request)[2]).all
        jpegs: dict[str, bytes | None] = {}
        for exhibit in found[asked["exhibit"] : asked["exhibit"] + 1]:
            jpegs = {"token": exhibit.token_jpeg} | {
                str(n): each.jpeg for n, each in enumerate(exhibit.frames)
            }
        if not (jpeg := jpegs.get(asked["frame"])):
            raise NotFound("not_found")
        return Response(jpeg, media_type="image/jpeg")

    def _game(self, request: Request) -> tuple[View, TournamentTable, Entry]:
        """Finds an entry, even one that no longer counts, as long as its table exists."""
        # A longer number would overflow SQLite, and names no entry anyway.
        view, number = self._current(), min(request.path_params["entry"], 2**62)
        with self._store.reading() as db:
            for place, entry in entries_where(db, "id = ? AND record IS NOT NULL", number):
                if table := view.tournament.table(*place):
                    return view, table, entry
        raise NotFound("not_found")


def download(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


@lru_cache(256)
def _qr_code(link: str) -> str:
    return segno.make_qr(link).svg_data_uri(light="white")
