"""The Players page, and each player's own."""

import threading
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import urlencode

from msgspec import Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from referee.errors import BadInput, NotFound
from referee.folder import evidence_folder
from referee.record.events import Name
from referee.record.evidence import EvidenceReader
from referee.record.reading import read_record
from referee.replay.page import render_replay
from referee.season.careers import Career, careers
from referee.season.people import Season
from referee.season.plot import weekly_plot
from referee.season.sheets import players_csv
from referee.season.spellings import Spellings
from referee.tournament.names import alphabetical_key
from referee.web.access import Access
from referee.web.guests import Guests
from referee.web.pages import Site, action, language_of, offline_page

PLAYERS_PORT = 8735  # for phones
RECENT = timedelta(days=30)
GAMES_LISTED = 10


class MergeForm(Struct):
    spelling: Name
    into: Name


class PlayersPages:
    def __init__(self, site: Site, folder: Path) -> None:
        self._site, self._folder = site, folder
        self._changing = threading.Lock()
        self.guests = Guests(self._guests_app, PLAYERS_PORT, "/players")

    def routes(self) -> list[Route]:
        return [
            *self._looking_routes(),
            self.guests.route("/api/players/guests", self._site, "guests.html"),
            self._change("/api/players/merge", lambda season, f: season.with_merged(f.spelling, f.into)),
            self._change("/api/players/part", lambda season, f: season.spellings.with_parted(f.spelling)),
        ]

    def _looking_routes(self) -> list[Route]:
        return [
            Route("/players", self._table),
            Route("/players.csv", self._csv),
            Route("/players/one", self._player),
            Route("/players/game", self._replay),
        ]

    def _guests_app(self, access: Access) -> Starlette:
        front = Route("/", lambda _: RedirectResponse("/players"))
        return self._site.app([front, *self._looking_routes()], access)

    def _change(self, path: str, changed: Callable[[Season, MergeForm], Spellings]) -> Route:
        def act(form: MergeForm, _: Request) -> dict[str, str]:
            with self._changing:
                changed(Season.of(self._folder), form).save(self._folder)
            return {"go": f"/players/one?{urlencode({'name': form.into})}"}

        return action(path, MergeForm, act)

    def _table(self, request: Request) -> Response:
        table = careers(Season.of(self._folder).games, *_period(request))
        return self._page(request, "players.html", careers=table)

    def _csv(self, request: Request) -> Response:
        table = careers(Season.of(self._folder).games, *_period(request))
        sheet = players_csv(table, semicolons=language_of(request) == "uk")
        saved_as = {"content-disposition": 'attachment; filename="moose-players.csv"'}
        return Response(sheet, headers=saved_as, media_type="text/csv")

    def _player(self, request: Request) -> Response:
        season = Season.of(self._folder)
        if (name := season.person(request.query_params.get("name", ""))) is None:
            raise NotFound("no_such_person")
        career = next((c for c in careers(season.games, *_period(request)) if c.player == name), Career(name))
        met = {other for game in season.games if name in game.showings for other in game.showings}
        return self._page(
            request,
            "player.html",
            career=career,
            plot=weekly_plot(career.weeks),
            latest=career.games[: -GAMES_LISTED - 1 : -1],
            merged=season.merged_into(name),
            strangers=sorted(set(season.person_of.values()) - met - {name}, key=alphabetical_key),
        )

    def _replay(self, request: Request) -> Response:
        key = request.query_params.get("game")
        if (game := next((each for each in Season.of(self._folder).games if each.key == key), None)) is None:
            raise NotFound("no_game")
        record = read_record(game.path)
        evidence = EvidenceReader(evidence_folder(game.path), record.game.id)
        return offline_page("".join(render_replay(record, evidence)))

    def _page(self, request: Request, template: str, **context: object) -> Response:
        today, asked = date.today(), request.query_params
        offers = {
            "all_time": {},
            "this_year": {"from": str(today.replace(month=1, day=1))},
            "last_days": {"from": str(today - RECENT)},
        }
        period = {end: asked[end] for end in ("from", "to") if asked.get(end)}
        whose = {"name": asked["name"]} if "name" in asked else {}
        return self._site.page(request, template, period=period, offers=offers, whose=whose, **context)


def _period(request: Request) -> tuple[date | None, date | None]:
    texts = (request.query_params.get(end) for end in ("from", "to"))
    try:
        first, last = (date.fromisoformat(text) if text else None for text in texts)
    except ValueError:
        raise BadInput("bad_period") from None
    return first, last
