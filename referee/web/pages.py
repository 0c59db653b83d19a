"""Rendering a site's templates, and putting the site together behind its guard."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import msgspec
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from referee.errors import BadInput, explained
from referee.languages import LANGUAGES, Language, Place, Words
from referee.record.events import CHILD_HEAD_START_S
from referee.record.names import before_number
from referee.replay.markup import jpeg_url
from referee.seats import shown_name
from referee.user import home_page
from referee.web.access import MAX_BODY_BYTES, Access, Guard, encodable, may_change, opens_a_page, small_body
from referee.web.messages import decoded
from referee.web.once import SharedResponse

LANGUAGE_COOKIE = "moose_lang"
LANGUAGE_COOKIE_AGE_S = 365 * 24 * 3600

# The sandbox gives the page an origin of its own, so its inline scripts cannot act as the referee.
OFFLINE_PAGE_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; media-src data:; frame-ancestors 'self'"
)

Form = TypeVar("Form")


class EmptyForm(msgspec.Struct):
    pass


class Site:
    """The `templates/`, `static/` and `words.toml` of some packages, on top of the shared ones."""

    def __init__(self, *packages: str) -> None:
        self._packages = (*packages, "referee.web")
        self.words = Words.of(*reversed(self._packages))
        loader = ChoiceLoader([PackageLoader(name) for name in self._packages])
        self.templates = Environment(
            loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self.templates.filters.update(name=_name, jpeg=jpeg_url, before_number=before_number)
        self.templates.globals.update(child_head_start_s=CHILD_HEAD_START_S)

    def render(self, template: str, language: Language, /, **context: object) -> str:
        """Templates get `t(key, **values)`, `lang`, `may_change` and `root`, the path up to `static/`.

        The filter `name` gives a player's name as people read it, with "Player 1" in the page's language.
        """
        shared = {"t": partial(self.words.say, language), "lang": language, "languages": LANGUAGES}
        defaults = {"may_change": False, "root": "/", "home_page": home_page()}
        return encodable(self.templates.get_template(template).render(shared | defaults | context))

    def page(self, request: Request, template: str, status: int = 200, /, **context: object) -> Response:
        language = language_of(request)
        html = self.render(template, language, may_change=may_change(request), **context)
        return remember_language(request, HTMLResponse(html, status))

    def app(self, routes: Sequence[BaseRoute], access: Access) -> Starlette:
        """A route refuses by raising `BadInput`. Any other exception is explained too, and also logged."""
        static = Mount("/static", StaticFiles(packages=[(name, "static") for name in self._packages]))
        errors = BadInput, HTTPException, ClientDisconnect, Exception
        return Starlette(
            routes=[*routes, static],
            middleware=[Middleware(Guard, access, self._explain)],
            exception_handlers=dict.fromkeys(errors, self._explain),
        )

    def _explain(self, request: Request, cause: Exception) -> Response:
        """A page of its own for an address that was opened, and otherwise `{"error": text}`."""
        if isinstance(cause, HTTPException):  # Starlette's, for an address or a method without a route
            error, status = BadInput("not_found"), cause.status_code
        else:
            error = explained(cause)
            status = error.status
        if opens_a_page(request):
            language = language_of(request)
            return HTMLResponse(self.render("error.html", language, text=error.say(language)), status)
        return JSONResponse({"error": encodable(error.say(place_of(request)))}, status)


def action(path: str, form: type[Form], act: Callable[[Form, Request], object]) -> Route:
    """Takes a form as JSON, and acts on it in a worker thread. What `act` returns is the answer."""

    async def answer(request: Request) -> Response:
        asked = decoded(await small_body(request, MAX_BODY_BYTES), form, strict=True)
        return JSONResponse(await run_in_threadpool(act, asked, request) or {"ok": True})

    return Route(path, answer, methods=["POST"])


def language_of(request: Request) -> Language:
    """The link's `?lang=`, else the last choice, else the browser's preference."""
    wishes = [request.query_params.get("lang", ""), request.cookies.get(LANGUAGE_COOKIE, "")]
    wishes += request.headers.get("accept-language", "").split(",")
    codes = (wish.strip()[:2].lower() for wish in wishes)
    return next((language for code in codes for language in LANGUAGES if language == code), "en")


def place_of(request: Request) -> Place:
    """Browsers always ask for a language. A program that asks for none is told what a terminal would be."""
    asks = "lang" in request.query_params or "accept-language" in request.headers
    return language_of(request) if asks or LANGUAGE_COOKIE in request.cookies else "terminal"


def remember_language(request: Request, response: Response) -> Response:
    if request.query_params.get("lang") == (language := language_of(request)):
        response.set_cookie(LANGUAGE_COOKIE, language, LANGUAGE_COOKIE_AGE_S)
    return response


def offline_page(html: str | bytes) -> Response:
    """Serve a page that carries its scripts and pictures inside, such as a replay."""
    page = html.encode() if isinstance(html, str) else html
    return SharedResponse(page, headers={"content-security-policy": OFFLINE_PAGE_POLICY})


@pass_context
def _name(context: Context, player: str) -> str:
    return shown_name(player, context["lang"])
