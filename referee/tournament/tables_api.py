"""What the tables' laptops ask of the server. Their key lets them fetch players and send games, no more."""

import secrets
from dataclasses import dataclass

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from referee.tournament.client import Assignment, Receipt
from referee.tournament.parcel import unpack
from referee.tournament.results import find_table, receive
from referee.tournament.store import BadFile, Store
from referee.tournament.wording import tell
from referee.web.access import refusal

PREFIX = "/api/table/"


@dataclass(frozen=True)
class TablesApi:
    store: Store
    key: str

    async def answer(self, request: Request) -> Response:
        offered = request.headers.get("authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(offered.encode(errors="replace"), self.key.encode()):
            return refusal(403, "The key is wrong. Use the tables' link that `moose tournament serve` shows.")
        table = request.path_params["table"]
        try:
            if request.method != "POST":
                return _json(await run_in_threadpool(self._assignment, table))
            who = f"table {table} ({address_of(request)})"
            return _json(await run_in_threadpool(self._store, await request.body(), who))
        except BadFile as error:
            return refusal(503, str(error))  # the table keeps its game and tries again

    def _assignment(self, number: int) -> Assignment:
        table = find_table(self.store.read(), number)
        return Assignment(table.round, table.number, table.players)

    def _store(self, body: bytes, who: str) -> Receipt:
        parcel = unpack(body)
        with self.store.change(who) as change:
            events = receive(change, parcel)
        kinds, message = {event.kind for event in events}, " ".join(map(tell, events))
        if "set_aside" in kinds:
            return Receipt("set_aside", message)
        return Receipt("held" if "needs_ruling" in kinds else "entered", message)


def address_of(request: Request) -> str:
    return request.client.host if request.client else "?"


def _json(answer: msgspec.Struct) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json")
