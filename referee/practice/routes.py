"""The table page's addresses for a practice."""

from typing import TYPE_CHECKING

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from referee.errors import NotFound
from referee.web.access import may_change
from referee.web.pages import EmptyForm, action

if TYPE_CHECKING:  # it loads vision, which a review does without
    from referee.live.game import LiveGame

AS_A_FILE = {"content-disposition": 'attachment; filename="moose-practice.zip"'}


class StepForm(Struct):
    step: int  # its number, so that a late tap does nothing to the next step


class CardForm(StepForm):
    is_right: bool


def practice_routes(live: "LiveGame") -> list[Route]:
    def report(request: Request) -> Response:
        """It shows and sounds the players, so spectators cannot have it."""
        if not may_change(request):
            raise NotFound("not_found")
        with live.practising() as (practice, _):
            make = practice.report_maker()
        return Response(make(), media_type="application/zip", headers=AS_A_FILE)

    def check_card(form: CardForm, _: Request) -> None:
        with live.practising() as (practice, _table):
            practice.check_card(form.step, form.is_right)

    def skip(form: StepForm, _: Request) -> None:
        with live.practising() as (practice, table):
            practice.skip(form.step, table.options, table.seating)

    def end(*_: object) -> None:
        with live.practising() as (practice, table):
            practice.end(table.options)

    return [
        Route("/practice.zip", report),
        action("/api/practice", EmptyForm, lambda *_: live.practise(True)),
        action("/api/practice/card", CardForm, check_card),
        action("/api/practice/skip", StepForm, skip),
        action("/api/practice/end", EmptyForm, end),
        action("/api/practice/leave", EmptyForm, lambda *_: live.practise(False)),
    ]
