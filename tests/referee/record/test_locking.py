import subprocess
import sys
import tempfile

import pytest

from referee.errors import CannotSave
from referee.folder import InUse, claimed, is_claimed
from referee.record.events import Close
from referee.record.writing import RecordWriter
from tests.referee.lines import text_of

HOLDER = """
import pathlib, sys
from referee.folder import claimed
with claimed(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_lock_that_cannot_be_taken_stops_the_write(tmp_path, monkeypatch):
    path = tmp_path / "game.jsonl"
    path.write_text(text_of())
    writer = RecordWriter(path)
    monkeypatch.setattr(tempfile, "tempdir", str(path / "no folder"))
    with pytest.raises(CannotSave, match=r"(?s)Cannot lock .*game\.jsonl.*temporary folder"):
        writer.append(Close(1))
    with pytest.raises(CannotSave, match="Cannot lock"):
        is_claimed(tmp_path)
    assert path.read_text() == text_of()


def test_a_folder_is_held_with_all_its_games_until_the_process_is_killed(tmp_path):
    out = tmp_path / "out"
    games = [out, out / "game-2", out / "earlier" / "1", out / "earlier" / "1" / "game-2"]
    command = [sys.executable, "-c", HOLDER, str(out)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "held\n"
        assert all(map(is_claimed, games))
        assert not any(map(is_claimed, [tmp_path, tmp_path / "other", out / "another run"]))
        with pytest.raises(InUse, match="Another live game"):
            claimed(out)
        holder.kill()
    assert not any(map(is_claimed, games))
