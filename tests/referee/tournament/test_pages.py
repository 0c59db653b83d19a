import base64
import io
import re
import zipfile

import httpx
import pytest

from referee.record.reading import parse_record
from referee.rules.game import rule
from referee.tournament import players, results
from referee.tournament.export import export
from referee.tournament.server import TournamentServer
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    enter,
    rows,
    ruling,
    seat,
    start,
    won_by,
)

HOSTILE = "<img src=x onerror=alert(1)>"
SCORES = {"action": "scores", "round": 1, "players": FOUR, "tokens": ["7", "1", "2", "3"]}


def client(site):
    return httpx.Client(base_url=site.server.url, trust_env=False)


def upload(record, **evidence):
    files = {name: base64.b64encode(content).decode() for name, content in evidence.items()}
    return {"action": "upload", "file": base64.b64encode(record).decode(), "evidence": files}


def test_on_a_network_only_the_organisers_key_changes_anything(one_table):
    site, keys = TournamentServer(one_table, port=0, lan=True), one_table.keys()
    with site.serving(), client(site) as web:
        for key in ("", keys.tables):
            assert web.post("/api/desk", json=SCORES, params={"key": key}).status_code == 403
            for private in ("/desk", "/history", "/site.zip"):
                assert web.get(private, params={"key": key}).status_code == 403
        for public in ("/", "/standings", "/projector", "/slips", "/player-1", "/standings.json"):
            page = web.get(public)
            assert (
                page.status_code == 200 and keys.tables not in page.text and keys.organiser not in page.text
            )
        assert web.post("/api/table/1", json={}).status_code == 403
        assert rows(one_table)["Ann"].games == 0
        assert web.post("/api/desk", json=SCORES, params={"key": keys.organiser}).status_code == 200
    assert rows(one_table)["Ann"].wins == 1


@pytest.mark.parametrize("header", [{"origin": "http://example.org"}, {"host": "example.org"}])
def test_another_site_cannot_enter_a_result(one_table, served, header):
    with client(served) as web:
        assert web.post("/api/desk", json=SCORES, headers=header).status_code == 403
    assert rows(one_table)["Ann"].games == 0


@pytest.mark.parametrize(
    "request_",
    [
        [],
        {"action": "explode"},
        {**SCORES, "tokens": ["7", "x", "2", "3"]},
        {**SCORES, "tokens": ["7"]},
        {**SCORES, "players": [], "tokens": []},
        {"action": "cut", "top": 10**30},
        {"action": "configure", "title": "Cup", "table_size": 99},
        {"action": "upload"},
        upload(b"not a record"),
        upload(won_by("Ann", FOUR), **{"../outside.json": b"{}"}),
        upload(won_by("Ann", FOUR), **{"replay.html": b"<script>alert(1)</script>"}),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(one_table, served, request_):
    before = one_table.read()
    with client(served) as web:
        answer = web.post("/api/desk", json=request_)
    assert answer.status_code == 400 and answer.json()["error"]
    assert one_table.read() == before


def test_the_desk_answers_in_the_organisers_language(served):
    with client(served) as web:
        answer = web.post("/api/desk?lang=uk", json={"action": "drop", "name": "Anne"})
    assert answer.json()["error"].endswith("немає в цьому турнірі. Можливо, Ann?")


def test_a_replay_is_built_by_the_server_and_sandboxed(served):
    evidence = {"table.json": HOSTILE.encode(), "card-001.json": b'{"format": 99, "game": null}'}
    with client(served) as web:
        web.post("/api/desk", json=upload(won_by("Ann", FOUR), **evidence))
        replay = web.get("/replay-1")
        assert "Ann" in replay.text and HOSTILE not in replay.text
        assert replay.headers["content-security-policy"].startswith("sandbox allow-scripts;")
        assert parse_record(web.get("/record-1.jsonl").content) == parse_record(won_by("Ann", FOUR))
        assert {web.get(page).status_code for page in ("/replay-2", "/replay-" + "9" * 30, "/round-2")} == {
            404
        }


def test_pages_follow_the_command_line(one_table, served):
    with client(served) as web:
        assert "Eve" not in web.get("/standings").text
        do(one_table, players.join, "Eve")
        assert "Eve" in web.get("/standings").text


def test_the_exported_site_is_whole_private_and_escaped(tmp_path):
    store = start(tmp_path, names := [HOSTILE, "../Богдан"])
    seat(store)
    enter(store, won_by(HOSTILE, names))
    site = export(store, tmp_path / "site").parent
    pages = {path.name: path.read_text(encoding="utf-8") for path in site.glob("*.html")}
    assert 'href="replay-1.html"' in pages["round-1.uk.html"] and "Таблиця" in pages["standings.uk.html"]
    for html in pages.values():
        assert HOSTILE not in html and store.keys().organiser not in html and store.keys().tables not in html
        targets = re.findall(r'(?:href|src)="(?!#|data:)([^"]+)"', html)
        assert [target for target in targets if not (site / target).is_file()] == []


def test_what_is_published_has_no_former_name_and_no_file_name(tmp_path):
    store = start(tmp_path, ["Wrongname", "Bob", "Cleo"])
    seat(store)
    later = (
        {"type": "rename", "player": "Firstname", "name": "Wrongname"},
        ruling(13, "Bob"),
        ruling(13, "Wrongname"),
        {"type": "undo", "correction": 3},
        {"type": "token", "at": 150, "token": "t99"},
        {"type": "notice", "at": 200, "kind": "recording", "text": "kitchen.mov: it is cut short."},
    )
    enter(store, decided_by_a_close_call(["Firstname", "Bob", "Cleo"], *later, source="kitchen.mov"))
    site = TournamentServer(store, port=0)
    with site.serving(), client(site) as web:
        assert "Wrongname" in web.get("/record-1.jsonl").text
        do(store, players.rename, "Wrongname", "Ann")
        served = [web.get(page).content for page in ("/record-1.jsonl", "/replay-1")]
    folder = export(store, tmp_path / "site").parent
    for content in (*served, *(path.read_bytes() for path in folder.iterdir() if path.is_file())):
        assert not re.search(b"Firstname|Wrongname|kitchen", content)
    ruled = rule(parse_record((folder / "record-1.jsonl").read_bytes()))
    assert ruled.scores == {"Ann": 6, "Bob": 7, "Cleo": 0}
    assert [(each.correction.player, each.undone) for each in ruled.amendments] == [
        ("Bob", False),
        ("Ann", True),
    ]


def test_exporting_again_replaces_only_what_the_export_wrote(one_table, tmp_path):
    enter(one_table, won_by("Ann", FOUR))
    site = export(one_table, tmp_path / "site").parent
    (site / "CNAME").write_text("mine")
    do(one_table, results.withdraw, results.find_table(one_table.read(), 1))
    export(one_table, site)
    assert (site / "CNAME").is_file() and not (site / "replay-1.html").exists()


def test_the_desk_downloads_the_same_site(served):
    with client(served) as web, zipfile.ZipFile(io.BytesIO(web.get("/site.zip").content)) as archive:
        assert {"index.html", "index.uk.html", "static/base.css", "standings.csv"} <= set(archive.namelist())
