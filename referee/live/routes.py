"""The addresses of the table page. docs/live.md lists them."""

from http import HTTPStatus
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from referee.errors import NotFound
from referee.live.event_log import EventLog
from referee.live.forms import MooseForm, PauseForm, SeatChangeForm, SetUpForm
from referee.live.seating import Seating
from referee.live.store import NO_GAME_YET, GameSnapshot, GameStore
from referee.live.video_routes import VideoRoutes
from referee.live.views import ViewRequest, Views
from referee.live.wording import stage_of
from referee.practice.routes import practice_routes
from referee.replay.finish import finish_css, finish_js
from referee.replay.page import render_replay
from referee.reports.archive import CONTENTS, LONGEST_NOTE
from referee.web.access import Access, has_old_key, may_change
from referee.web.guests import Guests
from referee.web.once import Renderings
from referee.web.pages import EmptyForm, Site, action, language_of, offline_page
from referee.words import phrase

if TYPE_CHECKING:  # these load vision, which a review does without
    from referee.live.game import LiveGame
    from referee.live.tournament_sync import TournamentSync
    from referee.phone.pairing import Pairing

SPECTATORS_PORT = 8739
KEEP_FOR_A_DAY = {"cache-control": "private, max-age=86400"}


def table_app(
    store: GameStore,
    access: Access,
    live: "LiveGame | None" = None,
    sync: "TournamentSync | None" = None,
    phone: "Pairing | None" = None,
    guests: Guests | None = None,
) -> Starlette:
    """Without `live`, the page is a review of the game in the store."""
    table = _PageRoutes(store)
    table.site.templates.globals.update(has_phone=phone is not None, has_hall=sync is not None)
    routes = table.routes() + (_ControlRoutes(table, live, phone).routes() if live else [])
    if guests:
        routes.append(guests.route("/api/guests", table.site, "watch_invitation.html"))
    if sync:
        routes += [Route("/hall", sync.strip), action("/api/time", EmptyForm, lambda *_: sync.end_game())]
    return table.site.app(routes + (phone.routes() if phone else []), access)


def spectators(live: "LiveGame", sync: "TournamentSync | None") -> Guests:
    """Those whom the Watch button lets in."""
    return Guests(lambda access: table_app(live.store, access, live, sync), SPECTATORS_PORT, "/watch")


class _PageRoutes:
    def __init__(self, store: GameStore) -> None:
        self.site, self.store = Site("referee.live", "referee.practice"), store
        self.site.templates.globals.update(
            words=self.site.words, phrase=phrase, report_files=CONTENTS, longest_note=LONGEST_NOTE
        )
        self.views = Views(self.site, store)
        self._replays = Renderings(most_bytes=0)
        self._log = EventLog(store)

    def routes(self) -> list[Route]:
        return [
            *self._page("/", "/events", "table.html", "parts"),
            *self._page("/overlay", "/overlay/events", "overlay.html", "overlay"),
            *VideoRoutes(self.store).routes(),
            Route("/api/result", self._result),
            Route("/api/events", self._events),
            Route("/replay", self._replay),
            Route("/pictures/{game}/{kind}/{number:int}", self._picture),
            Route("/finish.css", lambda _: Response(finish_css(), media_type="text/css")),
            Route("/finish.js", lambda _: Response(finish_js(), media_type="text/javascript")),
            action(
                "/api/correct", dict, lambda line, r: self.store.correct(line, r.query_params.get("game"))
            ),
        ]

    def _page(self, path: str, events_path: str, template: str, folder: str) -> list[Route]:
        def page(request: Request) -> Response:
            now = self.views.now(_view_request(request, folder))
            return self.site.page(request, template, parts=now.parts, is_live=self.store.status is not None)

        async def events(request: Request) -> Response:
            return self.store.changes.stream(self.views.updates(_view_request(request, folder)))

        return [Route(path, page), Route(events_path, events)]

    async def _result(self, _: Request) -> Response:
        game = self.store.snapshot
        return Response(game.result if game else NO_GAME_YET, media_type="application/json")

    async def _events(self, request: Request) -> Response:
        return self.store.changes.events(self._log.reader(request.headers.get("last-event-id")))

    async def _replay(self, _: Request) -> Response:
        if (game := self.store.snapshot) is None:
            raise NotFound("no_game_yet")
        return offline_page(await self._replays.get(game, lambda: render_replay(game.record, game.evidence)))

    def _picture(self, request: Request) -> Response:
        game, asked = self.store.snapshot, request.path_params
        jpeg = _jpeg(game, asked["kind"], asked["number"]) if game and game.tag == asked["game"] else None
        if jpeg is None:
            raise NotFound("not_found")
        return Response(jpeg, media_type="image/jpeg", headers=KEEP_FOR_A_DAY)


class _ControlRoutes:
    def __init__(self, table: _PageRoutes, live: "LiveGame", phone: "Pairing | None") -> None:
        self._table, self._store, self._live, self._phone = table, table.store, live, phone

    def routes(self) -> list[Route]:
        live = self._live
        return [
            Route("/picture.jpg", self._picture),
            Route("/marks", self._marks),
            Route("/hands", self._hands),
            Route("/api/status", self._status),
            action("/api/setup", SetUpForm, lambda form, _: live.choose(form)),
            Route("/watch", lambda r: self._table.site.page(r, "watch.html", is_bare=False)),
            Route("/overlay/picture", lambda r: self._table.site.page(r, "watch.html", is_bare=True)),
            Route("/watch.mjpeg", lambda request: live.broadcast.stream(language_of(request))),
            action("/api/recall", EmptyForm, lambda *_: live.recall()),
            live.voices.route(),
            action("/api/seat", SeatChangeForm, lambda form, _: live.change_seating(form.applied_to)),
            action("/api/roll-call", EmptyForm, lambda *_: live.change_seating(Seating.called_again)),
            action("/api/moose", MooseForm, lambda form, _: live.before_play(lambda t: t.choose_moose(form))),
            action("/api/draw", EmptyForm, lambda *_: live.before_play(lambda table: table.draw_leader())),
            action("/api/pause", PauseForm, lambda form, _: live.pause(form.paused)),
            action("/api/rematch", EmptyForm, lambda *_: live.rematch()),
            *practice_routes(live),
        ]

    def _picture(self, _: Request) -> Response:
        """The camera's picture, but only before a game: during one it would reveal the card to a phone."""
        jpeg = None if self._store.snapshot else self._live.feed.preview()
        return (
            Response(jpeg, media_type="image/jpeg") if jpeg else Response(status_code=HTTPStatus.NO_CONTENT)
        )

    def _marks(self, request: Request) -> Response:
        view = None if self._live.has_begun() else self._live.adviser.table_view()
        if view is None or self._store.status is None:
            return Response(status_code=HTTPStatus.NO_CONTENT)
        return JSONResponse(
            self._table.views.marks(_view_request(request, "picture"), view, self._store.status)
        )

    def _hands(self, request: Request) -> Response:
        if self._store.snapshot or self._store.status is None:
            return Response(status_code=HTTPStatus.NO_CONTENT)
        look, hands = _view_request(request, "hands"), self._live.adviser.hands()
        return JSONResponse(self._table.views.parts(look, hands=hands, status=self._store.status))

    async def _status(self, request: Request) -> Response:
        status = self._store.status
        stage, ended = stage_of(self._store.snapshot, status), bool(status and status.ended)
        link = {"link": self._phone.link} if self._phone and may_change(request) else {}
        return JSONResponse(
            {"waiting_for": stage, "ended": ended, "camera": self._live.camera_facts() | link}
        )


def _view_request(request: Request, folder: str) -> ViewRequest:
    asked = request.query_params
    number = asked.get("round", "")[:6]
    chosen = int(number) if number.isdecimal() else None
    return ViewRequest(
        folder, language_of(request), may_change(request), chosen, asked.get("finish"), has_old_key(request)
    )


def _jpeg(game: GameSnapshot, kind: str, number: int) -> bytes | None:
    tokens = game.record.game.tokens
    if kind == "token":
        return game.token_jpegs.get(tokens[number]) if number < len(tokens) else None
    if not 1 <= number <= len(game.outcome.played):  # an open round's card is on disk already
        return None
    if kind == "card":
        return card.jpeg if (card := game.evidence.card(number)) else None
    return seen.picture.jpeg if kind == "table" and (seen := game.evidence.round(number)) else None
