import asyncio
import threading
from contextlib import suppress

import httpx

from referee.home.site import ACCESS
from referee.web.server import Server


def test_a_request_that_is_cut_short_by_the_exit_prints_no_traceback(capfd):
    server, arrived = Server(ACCESS, 0), threading.Event()

    async def never_answers(scope, receive, send):
        arrived.set()
        await asyncio.Event().wait()

    def ask():
        with suppress(httpx.HTTPError):
            httpx.get(server.url, trust_env=False, timeout=60)

    with server.serving(never_answers):
        (asking := threading.Thread(target=ask)).start()
        assert arrived.wait(60)
    asking.join()
    assert "Traceback" not in capfd.readouterr().err
