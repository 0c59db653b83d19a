"""The events of the games that a table has had, worked out only once somebody asks for them."""

import json
import threading
from collections.abc import Callable

from referee.game_events import GameEvents
from referee.live.store import GameStore
from referee.result import Json
from referee.web.events import event_text


class EventLog:
    def __init__(self, store: GameStore) -> None:
        self._store = store
        self._games: dict[str, GameEvents] = {}
        self._lock = threading.Lock()

    def reader(self, last_id: str | None) -> Callable[[], str]:
        """For one client's stream: each call gives the events that it lacks.

        A new client starts with the game that is on. One whose id is from no game here is sent them all.
        """
        tags, current = list(self._store.games), self._store.snapshot
        tag, _, number = (last_id or "").strip().rpartition("-")
        sent = {tag: int(number)} if tag in tags and number.isdecimal() and len(number) < 10 else {}
        if last_id:
            passed = tags[: tags.index(tag)] if sent else []
        else:
            passed = [each for each in tags if not current or each != current.tag]

        def unsent() -> str:
            news: list[Json] = []
            for each in (each for each in self._store.games if each not in passed):
                events = self._events_of(each)
                news += events[sent.get(each, 0) :]
                sent[each] = len(events)
            return "".join(event_text(json.dumps(event), event["id"]) for event in news)

        return unsent

    def _events_of(self, tag: str) -> list[Json]:
        with self._lock:
            game = self._games.setdefault(tag, GameEvents(tag))
            game.read(self._store.games[tag].record)
            return game.events.copy()
