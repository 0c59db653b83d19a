import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from referee.errors import BadInput
from referee.tournament import players, results
from referee.tournament.parcel import Parcel
from referee.tournament.store import BadFile, Store
from tests.referee.tournament.builders import FOUR, enter, numbered, rows, seat, start, won_by

ROOT = Path(__file__).parents[3]

REPORT_ON_CUE = """
import sys
from referee.cli import main
import referee.tournament.results, referee.tournament.terminal
print("ready", flush=True)
sys.stdin.read()
main(sys.argv[1:])
"""

# A parcel larger than SQLite's cache is spilled into the file itself before the commit.
STALL_MID_WRITE = """
import os, sys
from pathlib import Path
from referee.tournament import results
from referee.tournament.parcel import Parcel
from referee.tournament.store import Store
with Store(Path(sys.argv[1])).change("doomed") as change:
    parcel = Parcel(sys.argv[2].encode(), {"table.json": os.urandom(8_000_000)})
    results.report_record(change, parcel, results.ResultOptions())
    print("writing", flush=True)
    sys.stdin.read()
"""


def python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_twenty_commands_at_once_lose_nothing_and_count_nothing_twice(tmp_path):
    store = start(tmp_path, numbered(72))
    tables = seat(store)
    scores = [",".join(f"{name}={7 - at}" for at, name in enumerate(table)) for table in tables]
    reports = [
        python(REPORT_ON_CUE, "tournament", "report", store.path, "--scores", s) for s in scores + scores[:2]
    ]
    assert [report.stdout.readline().strip() for report in reports] == [b"ready"] * 20
    for report in reports:
        report.stdin.close()
    for report in reports:
        with report:
            assert report.wait() == 0
    assert {row.games for row in rows(store).values()} == {1}
    assert {name for name, row in rows(store).items() if row.wins} == {table[0] for table in tables}
    assert [event.kind for event in store.history()].count("entered") == 18


def test_a_kill_during_a_write_leaves_the_file_as_it_was(one_table):
    enter(one_table, won_by("Ann", FOUR))
    before, size = one_table.read(), one_table.path.stat().st_size
    with python(STALL_MID_WRITE, one_table.path, won_by("Bob", FOUR).decode()) as writer:
        assert writer.stdout.readline().strip() == b"writing"
        assert one_table.path.stat().st_size > size + 1_000_000
        writer.kill()
    assert one_table.read() == before
    assert enter(one_table, won_by("Bob", FOUR)) == ["corrected"]
    assert [path.name for path in one_table.path.parent.iterdir()] == ["cup.moose"]


def test_a_full_disk_is_named_and_changes_nothing(one_table):
    before = one_table.read()
    with pytest.raises(BadFile, match="disk is full"), one_table.change("tests") as change:
        change.db.execute("PRAGMA max_page_count = 40")
        results.report_record(
            change, Parcel(won_by("Ann", FOUR), {"table.json": bytes(10**6)}), results.ResultOptions()
        )
    assert one_table.read() == before


def test_a_change_that_fails_halfway_leaves_nothing(one_table):
    before = one_table.read()
    with pytest.raises(BadInput), one_table.change("tests") as change:
        players.join(change, "Eve")
        players.drop(change, "Nobody")
    assert one_table.read() == before


def test_an_existing_file_is_never_overwritten(one_table):
    with pytest.raises(BadInput, match="already exists"):
        start(one_table.path.parent, ["Eve", "Fay"])
    assert list(rows(one_table)) == FOUR


@pytest.mark.parametrize("content", [b"", b"name\nAnn\nBob\n" * 100, b"SQLite format 3\0" + bytes(200)])
def test_another_kind_of_file_is_refused_and_left_alone(tmp_path, content):
    (path := tmp_path / "other").write_bytes(content)
    with pytest.raises(BadInput, match="not a tournament file"):
        seat(Store(path))
    assert path.read_bytes() == content


def test_a_newer_schema_is_refused(one_table):
    with closing(sqlite3.connect(one_table.path)) as db:
        db.execute("PRAGMA user_version = 4")
    with pytest.raises(BadInput, match="version 4, newer"):
        one_table.read()


def test_a_file_of_schema_version_1_still_opens(tmp_path, tournament):
    with closing(sqlite3.connect(path := tmp_path / "old.moose")) as db:
        db.executescript(Path(__file__).with_name("version_1.sql").read_text(encoding="utf-8"))
    table = json.loads(tournament("standings", path, "--json"))["standings"]
    assert [(row["player"], row["wins"]) for row in table] == [("Ann", 1), ("Богдан", 0)]
    assert table[0]["median_reaction_s"] == 1.4
    assert "Round 1, table 1 entered: Ann 7, Богдан 0." in tournament("history", path)
    assert json.loads(tournament("seat", path, "--json"))["round"] == 2


@pytest.fixture
def old_day(tmp_path):
    """A file that version 0.1 wrote, and what that version made of it."""
    here = Path(__file__).parent
    path = Path(shutil.copyfile(here / "version_1_day.moose", tmp_path / "old.moose"))
    return path, json.loads((here / "version_1_day.json").read_text(encoding="utf-8"))


def rows_of(path, columns=None):
    with closing(sqlite3.connect(path)) as db:
        if columns is None:
            names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            columns = {name: [row[1] for row in db.execute(f"PRAGMA table_info({name})")] for name in names}
        return columns, {
            t: db.execute(f"SELECT {', '.join(c)} FROM {t}").fetchall() for t, c in columns.items()
        }


def test_a_whole_day_of_version_1_is_upgraded_with_every_row(old_day, tournament):
    path, then = old_day
    columns, before = rows_of(path)
    assert json.loads(tournament("standings", path, "--json")) == then["standings"]
    assert rows_of(path, columns)[1] == before
    assert [json.loads(tournament("seat", path, "--json", "--round", n)) for n in (1, 2, 3)] == then[
        "seating"
    ]
    history = json.loads(tournament("history", path, "--json"))["history"]
    assert [[line["at"], line["who"], line["kind"]] for line in history] == then["history"]


def test_a_day_of_version_1_can_be_played_on(old_day, tournament, tmp_path):
    path, store = old_day[0], Store(old_day[0])
    assert "an earlier version" in tournament("undo", path, 3, status=2)
    tournament("rule", path, "--table", 1, "--first", "Жанна")
    assert rows(store)["Жанна"].rank == 1 and store.read().is_over
    tournament("undo", path)
    assert store.read().current.tables[0].is_held
    assert enter(store, won_by("P2", ["P1", "P2", "P3"], id="one")) == ["already", "scores_stand"]
    assert len({played.secret for played in store.read().rounds} - {""}) == 3
    tournament("export", path, tmp_path / "site")
    assert len(list(tmp_path.glob("site/replay-*.html"))) == 3


def test_an_upgrade_that_fails_leaves_the_file_as_it_was(old_day, monkeypatch):
    def fail(db):
        db.execute("PRAGMA max_page_count = 1")
        db.execute("INSERT INTO blobs VALUES ('too much', zeroblob(1000000))")

    path, before = old_day[0], old_day[0].read_bytes()
    monkeypatch.setattr("referee.tournament.migrations._note_openings", fail)
    with pytest.raises(BadFile, match="disk is full"):
        Store(path).read()
    assert path.read_bytes() == before


def test_a_write_protected_file_of_version_1_can_be_read(old_day, tournament, monkeypatch):
    (path, then), connect = old_day, sqlite3.connect
    # File permissions would not bind an administrator.
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda p, **more: connect(f"{p.as_uri()}?mode=ro" if p == path else p, uri=True, **more),
    )
    assert json.loads(tournament("standings", path, "--json")) == then["standings"]
    assert "readonly" in tournament("drop", path, "Ann", status=2)


def test_a_file_of_schema_version_2_still_opens(tmp_path, tournament):
    path = Path(shutil.copyfile(Path(__file__).with_name("version_2.moose"), tmp_path / "cup.moose"))
    before = Store(path).read()
    assert (before.variant.strict, before.cameras[0].table, before.current.clock.is_running) == (
        True,
        1,
        False,
    )
    assert rows(Store(path))["Богдан"].wins == 1
    tournament("undo", path)
    assert Store(path).read().current.tables[0].is_held
    tournament("undo", path)
    assert sorted(rows(Store(path))) == ["Ann", "Bob"]
    assert "(undone) Bob is now Богдан" in tournament("history", path)
