"""The client of `GET /api/events`."""

import json
import time
from collections.abc import Iterator
from typing import Any

import httpx

from referee.errors import BadInput

SILENCE_S = 40  # the server writes more than twice as often, if only to show that it is there
RETRY_S = 1
RETRIES = 30


def events_from(url: str) -> Iterator[dict[str, Any]]:
    """A broken connection is made again, and nothing is missed. One that never worked is an error."""
    headers: dict[str, str] = {}
    retries_left = 0
    while True:
        try:
            address = httpx.URL(url if "//" in url else f"http://{url}").join("/api/events")
            with httpx.stream("GET", address, headers=headers, timeout=SILENCE_S, trust_env=False) as answer:
                if "text/event-stream" not in answer.raise_for_status().headers.get("content-type", ""):
                    raise httpx.InvalidURL("it serves no events")
                retries_left = RETRIES
                for line in answer.iter_lines():
                    if line.startswith("data:"):
                        event = json.loads(line.removeprefix("data:"))
                        headers["Last-Event-ID"] = event["id"]
                        yield event
                return
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if not retries_left:
                raise BadInput("no_events", url=url, cause=str(error).partition("\n")[0]) from None
            retries_left -= 1
            time.sleep(RETRY_S)
