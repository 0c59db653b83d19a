"""Who may look and who may change things, checked before any route sees a request."""

import ipaddress
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.errors import BadInput, Forbidden, TooLarge

# A form or a correction is a few hundred bytes. Sites that take files raise the limit.
MAX_BODY_BYTES = 64 * 1024
LOOKING = ("GET", "HEAD")
KEY_COOKIE_AGE_S = 24 * 3600  # a day of play

SAFETY_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
        "style-src 'self' 'unsafe-inline'; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def new_key() -> str:
    return secrets.token_hex(12)


@dataclass(frozen=True)
class Access:
    """Without `lan` only this computer can connect, and it needs no key. With it, every change does."""

    lan: bool = False
    key: str = field(default_factory=new_key)
    max_body_bytes: int = MAX_BODY_BYTES
    self_guarded: tuple[str, ...] = ()  # prefixes of paths whose routes check a key of their own

    def knows_host(self, host: str) -> bool:
        """Names are refused because another site can point its own at this computer (DNS rebinding)."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name == "localhost" or (self.lan and name in _own_names()):
                return True
            return ipaddress.ip_address(name).is_loopback or self.lan
        except ValueError:
            return False

    def is_key(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self.key.encode())


def may_change(request: Request) -> bool:
    return bool(request.state.may_change)


def has_old_key(request: Request) -> bool:
    """Whether a spectator was the referee until a restart made a new key."""
    return not may_change(request) and (
        _cookie_name(request) in request.cookies or "key" in request.query_params
    )


def opens_a_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def encodable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8. Each becomes a question mark."""
    return text.encode(errors="replace").decode()


async def small_body(request: Request, most_bytes: int) -> bytes:
    """For a route that takes far less than its site's limit."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > most_bytes:
            raise _too_large(most_bytes)
    return body


class Guard:
    """ASGI middleware that applies an `Access`."""

    def __init__(
        self, app: ASGIApp, access: Access, explain: Callable[[Request, BadInput], Response]
    ) -> None:
        self._app, self._access, self._explain = app, access, explain

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        request.state.may_change = not self._access.lan or self._has_key(request)
        error = self._refusal(request)
        answer: ASGIApp = self._explain(request, error) if error else self._remember_key(request) or self._app
        return await answer(scope, self._limited(receive), _with_safety_headers(send))

    def _has_key(self, request: Request) -> bool:
        offers = (
            request.query_params.get("key", ""),
            request.cookies.get(_cookie_name(request), ""),
            request.headers.get("authorization", "").removeprefix("Bearer "),
        )
        return any(self._access.is_key(offer) for offer in offers)

    def _refusal(self, request: Request) -> BadInput | None:
        if not self._access.knows_host(request.headers.get("host", "")):
            return Forbidden("unknown_host")
        if _is_from_another_site(request):
            return Forbidden("other_site")
        is_self_guarded = request.scope["path"].startswith(self._access.self_guarded)
        if not (request.method in LOOKING or may_change(request) or is_self_guarded):
            return Forbidden("only_looking")
        length = request.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > self._access.max_body_bytes:
            return _too_large(self._access.max_body_bytes)
        return None

    def _remember_key(self, request: Request) -> Response | None:
        """Move the key from the address bar, where the whole room can read it, into a cookie."""
        if not (opens_a_page(request) and self._access.is_key(request.query_params.get("key", ""))):
            return None
        response = RedirectResponse(request.url.remove_query_params("key"), 303)
        response.set_cookie(_cookie_name(request), self._access.key, KEY_COOKIE_AGE_S, httponly=True)
        return response

    def _limited(self, receive: Receive) -> Receive:
        """A chunked body states no length, so it is counted as it arrives."""
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._access.max_body_bytes:
                raise _too_large(self._access.max_body_bytes)
            return message

        return counted


def _too_large(most_bytes: int) -> TooLarge:
    return TooLarge("too_large", most_kib=most_bytes // 1024)


def _own_names() -> set[str]:
    name = socket.gethostname().lower()
    return {name, f"{name.partition('.')[0]}.local"}


def _cookie_name(request: Request) -> str:
    """Browsers share cookies among a host's ports, and a laptop may serve a table and a tournament."""
    _, port = request.scope.get("server") or ("", 0)
    return f"moose_key_{port}"


def _is_from_another_site(request: Request) -> bool:
    origin = request.headers.get("origin")
    if origin is not None:
        return origin != f"{request.scope['scheme']}://{request.headers['host']}"
    is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    follows_a_link = request.method in LOOKING and request.headers.get("sec-fetch-mode") == "navigate"
    return is_foreign and not follows_a_link


def _with_safety_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in SAFETY_HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return sending
