import json
import re
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import referee
from referee.game_events import GameEvents
from referee.rules.game import rule
from tests.referee.lines import doubt, line, play, press, record_of, ruling, wins
from tests.referee.live.tables import ANN, BOB, PATIENCE_S, eventually

ROOT = Path(__file__).parents[3]
RACE = play("key", press("Bob", "key", 1.0), press("Ann", "key", 1.2))


def events_of(*rounds, **head):
    (game := GameEvents("g")).read(record_of(*rounds, **head))
    return game.events


def kinds(events):
    return [event["type"] for event in events]


def first(table, count, last_id=None):
    with table.http.stream("GET", "/api/events", headers={"Last-Event-ID": last_id or ""}) as answer:
        lines = (text for text in answer.iter_lines() if text.startswith(("id:", "data:")))
        pairs = list(islice(zip(lines, lines, strict=False), count))
    events = [json.loads(data[5:]) for _, data in pairs]
    assert [event["id"] for event in events] == [event_id[4:] for event_id, _ in pairs]
    return events


def test_a_game_is_told_in_order():
    late = play("moose", press("Ann", "moose", 1.0), press("Bob", "moose", 1.3), press("Cleo", "moose", 1.4))
    events = events_of(RACE, late, play("duck", doubt("duck")), wins("Ann", "pear", "bell"), target=2)
    assert kinds(events) == [
        *("card", "call", "card", "call", "fine", "card", "call", "doubt", "card", "call", "call", "win")
    ]
    assert events[1].items() >= {"round": 1, "token": "key", "player": "Bob", "reason": "first"}.items()
    assert (events[4]["player"], events[4]["count"], events[-1]["winners"]) == ("Bob", 1, ["Ann"])
    assert [event["leader"] for event in events if event["type"] == "card"] == ["Ann", "Bob", "Cleo", "Ann"]


def test_a_correction_names_the_call_and_the_win_that_it_changes():
    _, call, win, *later = events_of(RACE, ruling(1, "key", "Ann"), target=1)
    assert [(event["type"], event.get("changes")) for event in later] == [
        *(("correction", win["id"]), ("correction", call["id"]), ("win", None))
    ]
    assert (later[0]["now"], later[1]["was"]["player"], later[1]["now"]["player"]) == (None, "Bob", "Ann")
    assert later[1]["line"] == ruling(1, "key", "Ann")


def test_a_rename_changes_no_call_and_wins_nothing_again():
    *_, told = events = events_of(RACE, line("rename", player="Bob", name="Rob"), target=1)
    assert kinds(events) == ["card", "call", "win", "correction"]
    assert (told["changes"], told["scores"]["Rob"]) == (None, 1)


CORRECTIONS = [
    *(ruling(number, token, who) for number, token in ((1, "key"), (2, "pear")) for who in ("Ann", None)),
    line("void_round", round=1),
    line("fix_card", round=2, objects=["duck"]),
]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(CORRECTIONS), max_size=4), st.integers(0, 12))
def test_a_client_that_applies_the_events_has_the_result_however_they_were_read(corrections, cut):
    record = record_of(RACE, wins("Bob", "pear"), *corrections, target=2)
    (whole := GameEvents("g")).read(record)
    (in_parts := GameEvents("g")).read(replace(record, events=record.events[:cut]))
    in_parts.read(record)
    assert in_parts.events == whole.events
    known = {}
    for event in whole.events:
        known[event.get("changes", event["id"])] = event.get("now", event)
    calls = {(e["round"], e["token"]): e["player"] for e in known.values() if e and e["type"] == "call"}
    assert calls == {(r.number, call.token): call.player for r in rule(record).rounds for call in r.calls}


def test_a_card_keeps_its_secret_and_a_client_that_was_away_misses_nothing(table):
    table.turn("key", "pear")
    (card,) = first(table, 1)
    assert card["type"] == "card" and "key" not in json.dumps(card)
    table.press((BOB, "key", 1.0), (ANN, "key", 1.4))
    table.post("correct", type="ruling", round=1, token="key", player="Ann")
    table.post("rematch")
    table.rematch_begins()
    table.play((ANN, "duck", 1.0))
    missed = first(table, 4, card["id"])
    assert kinds(missed) == ["call", "correction", "card", "call"]
    assert missed[1]["changes"] == missed[0]["id"]
    assert first(table, 2) == missed[2:]
    assert first(table, 5, "from another evening") == [card, *missed]


def test_ids_outlast_a_restart(open_table):
    with open_table() as table:
        table.play((BOB, "key", 1.0))
        card, call = first(table, 2)
    with open_table(resume=True) as table:
        assert first(table, 1, card["id"]) == [call]


def relay(listener, port, connections):
    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    with suppress(OSError):
        while True:
            near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            connections += [near, far]
            for ends in ((near, far), (far, near)):
                threading.Thread(target=pump, args=ends, daemon=True).start()


def test_watch_rides_out_a_cut_and_ends_with_the_referee(open_table, monkeypatch):
    monkeypatch.setattr("referee.following.RETRY_S", 0.01)
    connections = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with open_table() as table:
            threading.Thread(target=relay, args=(listener, table.port, connections), daemon=True).start()
            events = referee.watch(f"127.0.0.1:{listener.getsockname()[1]}")
            table.turn("key")
            seen = [next(events)]
            for connection in connections:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            table.press((BOB, "key", 1.0))
            seen.append(next(events))
            table.play((ANN, "duck", 1.0))
            everything = first(table, 4)
        assert [*seen, *events] == everything
    for connection in connections:
        connection.close()


def test_watch_says_so_if_nobody_answers():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(referee.BadInput, match="table page"):
            next(referee.watch(f"http://127.0.0.1:{deaf.getsockname()[1]}/"))


def test_the_manuals_example_flashes_the_winners_lamp(open_table):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/events.md").read_text("utf-8"), re.S)[1]
    assert len(example.splitlines()) <= 10
    switched = []

    class Lamps(BaseHTTPRequestHandler):
        def do_GET(self):
            switched.append(self.path)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Lamps) as lamps, ExitStack() as stack:
        threading.Thread(target=lamps.serve_forever, daemon=True).start()
        stack.callback(lamps.shutdown)
        with open_table() as table:
            command = [sys.executable, "-c", example, table.url, f"http://127.0.0.1:{lamps.server_port}"]
            script = stack.enter_context(subprocess.Popen(command, cwd=ROOT))
            stack.callback(script.kill)
            eventually(lambda: table.game.store.changes.viewers)
            table.play_to_anns_win()
        assert script.wait(PATIENCE_S) == 0
    assert switched == ["/Ann/on", "/Ann/off"] * 3
