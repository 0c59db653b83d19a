"""The secure site that a phone opens. It serves one page, and takes that page's recordings."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from referee.errors import BadInput, Forbidden
from referee.languages import Language
from referee.seeing.camera import ChunkRefused, PhoneCamera
from referee.seeing.table_view import TableView
from referee.video.errors import bad_input
from referee.web.access import Access
from referee.web.pages import Site, language_of
from referee.words import noted

SITE = Site("referee.phone")
CAMERA_PREFIX = "/camera/"  # the key follows in the path, where it outlasts a reload and "Open in Safari"
MAX_CHUNK_BYTES = 2 * 1024**2
MAX_BYTES_A_SECOND = 16 * 1024**2  # ten times the best picture, so that a hiccup is soon made up
LEAST_COST_BYTES = MAX_BYTES_A_SECOND // 50  # which limits small requests to 50 a second
BURST_S = 2
BEHIND_TOLD_S = 3.0
BEHIND_FOR_S = 4.0  # without catching up; then a slow Wi-Fi or computer is no hiccup
LIGHT_RATE_HZ = 30
CHUNK_STATUSES = {"start_again": 409, "replaced": 410, "later": 429}
NOT_IN_VIEW = {"no_tokens", "out_of_view", "no_deck"}


class ChunkQuery(Struct):
    """The query of an upload."""

    take: Annotated[str, Meta(pattern=r"^\w{1,32}$")]
    offset: Annotated[int, Meta(ge=0)]  # of the chunk's first byte in its take
    age: Annotated[float, Meta(ge=0, le=1e6)]  # seconds since the take began, as the request leaves
    turns: Annotated[int, Meta(ge=0, le=3)] = 0


class RateLimit:
    """A token bucket."""

    def __init__(self, per_second: float, clock: Callable[[], float] = time.perf_counter) -> None:
        self._per_second, self._clock = per_second, clock
        self._left, self._counted_at = BURST_S * per_second, clock()

    def allows(self, cost: float) -> bool:
        now = self._clock()
        self._left = min(BURST_S * self._per_second, self._left + (now - self._counted_at) * self._per_second)
        self._counted_at, is_allowed = now, cost <= self._left
        self._left -= cost if is_allowed else 0
        return is_allowed


def phone_access() -> Access:
    return Access(lan=True, max_body_bytes=MAX_CHUNK_BYTES, self_guarded=(CAMERA_PREFIX,))


class PhoneSite:
    def __init__(
        self,
        camera: PhoneCamera,
        access: Access,
        table_view: Callable[[], TableView | None],
        has_begun: Callable[[], bool],
    ) -> None:
        self._camera, self._access = camera, access
        self._table_view, self._has_begun = table_view, has_begun
        self._limit = RateLimit(MAX_BYTES_A_SECOND)
        self._was_behind: tuple[float, float] | None = None  # when, and by how much

    def app(self) -> Starlette:
        routes = [
            Route("/", self._page),
            Route(CAMERA_PREFIX + "{key}", self._page),
            Route(CAMERA_PREFIX + "{key}/chunks", self._chunk, methods=["POST"]),
            Route(CAMERA_PREFIX + "{key}/view", self._view),
        ]
        return SITE.app(routes, self._access)

    def _has_key(self, request: Request) -> bool:
        return self._access.is_key(request.path_params.get("key", ""))

    def _page(self, request: Request) -> Response:
        has_key, asked = self._has_key(request), self._asked(language_of(request))
        return SITE.page(request, "camera.html", 200 if has_key else 403, has_key=has_key, asked=asked)

    def _asked(self, language: Language) -> dict[str, object]:
        (width, height), fps = self._camera.asked_for.size_px, self._camera.asked_for.rate_hz
        chosen = SITE.words.say(language, "chosen", size=f"{width}×{height}", fps=fps)
        return {"mode": {"width": width, "height": height, "fps": fps}, "chosen": chosen}

    def _ask_for_less_if_behind(self) -> None:
        """Only the rate, since the table may already have been learnt at this size."""
        camera, now, behind_s = self._camera, time.perf_counter(), self._camera.behind_s
        if behind_s < BEHIND_TOLD_S or self._was_behind is None:
            self._was_behind = None if behind_s < BEHIND_TOLD_S else (now, behind_s)
        elif now >= self._was_behind[0] + BEHIND_FOR_S:
            if behind_s >= self._was_behind[1]:
                camera.asked_for = replace(camera.asked_for, rate_hz=LIGHT_RATE_HZ)
            self._was_behind = now, behind_s

    async def _chunk(self, request: Request) -> Response:
        if not self._has_key(request):
            raise Forbidden("stale_code")
        try:
            chunk = msgspec.convert(dict(request.query_params), ChunkQuery, strict=False)
        except msgspec.ValidationError as error:
            raise BadInput("bad_request", cause=error) from None
        body = await request.body()
        try:
            if not self._limit.allows(max(len(body), LEAST_COST_BYTES)):
                raise ChunkRefused("later")
            received = self._camera.receive(chunk.take, chunk.offset, body, chunk.age, chunk.turns)
        except ChunkRefused as why:
            return JSONResponse({"error": why.reason}, CHUNK_STATUSES[why.reason])
        return JSONResponse({"received": received})

    def _view(self, request: Request) -> Response:
        """What the phone's screen says of the table. During a game it tells nothing about the cards."""
        language = language_of(request)
        if not self._has_key(request):
            raise Forbidden("stale_code")
        if not self._has_begun():  # a change interrupts the filming for a moment
            self._ask_for_less_if_behind()
        view = None if self._has_begun() else self._table_view()
        verdict = "playing" if self._has_begun() else verdict_on(view)
        notes = [noted(kind, text, language) for kind, text in view.notes] if view else []
        return JSONResponse(
            {
                "verdict": verdict,
                "text": SITE.words.say(language, f"view_{verdict}", n=len(view.tokens) if view else 0),
                "notes": [*troubles(self._camera, language), *notes],
                **self._asked(language),
            }
        )


def verdict_on(view: TableView | None) -> str:
    if view is None:
        return "unknown"
    kinds = {kind for kind, _ in view.notes}
    if kinds & NOT_IN_VIEW or not view.tokens:
        return "partly"
    # Tokens that are missing from the set may be lying outside the picture.
    return "poor" if not view.ready else "few" if "few_tokens" in kinds else "whole"


def troubles(camera: PhoneCamera, language: Language) -> list[str]:
    found = [bad_input(camera.problem).say(language)] if camera.problem else []
    if camera.behind_s > BEHIND_TOLD_S:
        found.append(SITE.words.say(language, "behind", seconds=round(camera.behind_s)))
    return found
