"""What the tables' laptops ask of the server. Their key lets them fetch players and send games, no more."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from referee.errors import Forbidden, Unavailable
from referee.tournament import cameras
from referee.tournament.client import Assignment, Heartbeat, Receipt
from referee.tournament.confirming import ANYTHING, make_change
from referee.tournament.parcel import Parcel, checked
from referee.tournament.results import receive
from referee.tournament.state import Tournament
from referee.tournament.store import BadFile, Store
from referee.tournament.wording import tell
from referee.web.access import MAX_BODY_BYTES, small_body
from referee.web.messages import decoded

TABLES_PREFIX = "/api/table/"


@dataclass(frozen=True)
class TablesApi:
    store: Store
    key: str
    monitor: cameras.CameraMonitor
    current: Callable[[], Tournament]

    async def answer(self, request: Request) -> Response:
        """PUT is a camera's heartbeat, and asks who plays at its table. POST sends a game."""
        offered = request.headers.get("authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(offered.encode(errors="replace"), self.key.encode()):
            raise Forbidden("wrong_table_key")
        address = address_of(request)
        try:
            if request.method == "POST":
                who = f"table {request.path_params['table']} ({address})"
                return _json(await run_in_threadpool(self._receive, await request.body(), who))
            body = await small_body(request, MAX_BODY_BYTES)
            return _json(await run_in_threadpool(self._hear, body, address))
        except BadFile as error:  # the table keeps its game and tries again
            raise Unavailable("tournament_unavailable", cause=error) from None

    def _hear(self, body: bytes, address: str) -> Assignment:
        beat = decoded(body, Heartbeat)
        if not cameras.is_in_place(tournament := self.current(), beat):
            with self.store.change(f"camera ({address})") as change:
                cameras.register(change, beat)
            tournament = self.current()
        self.monitor.hear(beat)
        return cameras.assignment(tournament, cameras.table_of(tournament, beat.camera), time.time())

    def _receive(self, body: bytes, who: str) -> Receipt:
        parcel = checked(decoded(body, Parcel))
        events = make_change(self.store, who, lambda change: receive(change, parcel), ANYTHING)
        kinds, message = {event.kind for event in events}, " ".join(map(tell, events))
        if any(kind.startswith("set_aside") for kind in kinds):
            return Receipt("set_aside", message)
        return Receipt("held" if "needs_ruling" in kinds else "entered", message)


def address_of(request: Request) -> str:
    return request.client.host if request.client else "?"


def _json(answer: msgspec.Struct) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json")
