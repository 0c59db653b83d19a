import json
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
    results.report_record(change, parcel, results.Terms())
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
            change, Parcel(won_by("Ann", FOUR), {"table.json": bytes(10**6)}), results.Terms()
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
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(BadInput, match="version 2, newer"):
        one_table.read()


def test_a_file_of_schema_version_1_still_opens(tmp_path, tournament):
    with closing(sqlite3.connect(path := tmp_path / "old.moose")) as db:
        db.executescript(Path(__file__).with_name("version_1.sql").read_text(encoding="utf-8"))
    table = json.loads(tournament("standings", path, "--json"))["standings"]
    assert [(row["player"], row["wins"]) for row in table] == [("Ann", 1), ("Богдан", 0)]
    assert table[0]["median_reaction_s"] == 1.4
    assert "Round 1, table 1 entered: Ann 7, Богдан 0." in tournament("history", path)
    assert json.loads(tournament("seat", path, "--json"))["round"] == 2
