import socket
from contextlib import ExitStack

import httpx
from starlette.routing import Route

from referee.web.access import Access
from referee.web.events import Changes
from referee.web.pages import Site
from referee.web.server import Server

STATES = 200
PADDING = "x" * 200_000  # all states together overfill any socket's buffers


def test_a_viewer_who_never_reads_holds_up_nobody_and_is_not_queued_for():
    changes, state, rendered = Changes(), [0], {"stalled": 0, "keen": 0}

    async def events(request):
        def newest():
            rendered[request.query_params["who"]] += 1
            return f"{state[0]}\n{PADDING}"

        return changes.stream(newest)

    server = Server(Access(), 0)
    with server.serving(Site("referee.web").app([Route("/", events)], server.access), changes):
        stalled = socket.create_connection(("127.0.0.1", server.port))
        stalled.sendall(b"GET /?who=stalled HTTP/1.1\r\nHost: localhost\r\n\r\n")
        with stalled, httpx.stream("GET", f"{server.url}?who=keen", trust_env=False, timeout=30) as keen:
            numbers = (int(line[6:]) for line in keen.iter_lines() if line[6:].isdigit() and "data" in line)
            for expected in range(STATES):
                assert next(numbers) == expected
                state[0] += 1
                changes.announce()
    assert 0 < rendered["stalled"] < STATES / 2
    assert changes.viewers == 0


def test_room_is_kept_for_those_who_hold_the_key(monkeypatch):
    monkeypatch.setattr("referee.web.events.MAX_VIEWERS", 3)
    changes, server = Changes(), Server(Access(lan=True), 0)
    app = Site("referee.web").app([Route("/", lambda _: changes.stream(lambda: "now"))], server.access)
    with (
        server.serving(app, changes),
        httpx.Client(trust_env=False, timeout=60) as web,
        ExitStack() as streams,
    ):
        keys = [""] * 5 + [server.access.key]
        answers = [streams.enter_context(web.stream("GET", server.url, params={"key": key})) for key in keys]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 503, 503, 200]
