"""A full disk and Ctrl-C end any command without a traceback."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from referee.errors import cannot_save

ROOT = Path(__file__).parents[3]
RECORD = str(ROOT / "tests/referee/record/format-1/game.jsonl")
FULL = Path("/dev/full")

# Ctrl-C arrives as the named module begins to load. Like NumPy, the module may raise an error of its own.
INTERRUPTED_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

class Finder:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                if sys.argv[2] == "as it is":
                    raise
                raise ImportError("initialization failed") from None

sys.meta_path.insert(0, Finder())
from referee.cli import main
main(["replay", sys.argv[3]])
"""


@pytest.mark.skipif(not FULL.exists(), reason="this system has no /dev/full")
@pytest.mark.parametrize("words", [["replay", RECORD], ["replay", RECORD, "--json"], ["--help"]])
def test_output_to_a_full_disk_is_explained(words):
    command = [sys.executable, "-m", "referee", *words]
    with FULL.open("w") as full:
        ran = subprocess.run(command, cwd=ROOT, stdout=full, stderr=subprocess.PIPE, text=True)
        assert subprocess.run(command, cwd=ROOT, stdout=full, stderr=full).returncode == ran.returncode == 2
    assert ran.stderr.splitlines()[-1].startswith("moose: Cannot write the output: No space left")
    assert "Traceback" not in ran.stderr


@pytest.mark.parametrize(
    ("module", "how"), [("typer", "as it is"), ("typer", "wrapped"), ("msgspec", "wrapped")]
)
def test_ctrl_c_during_start_up_is_silent(module, how):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT, module, how, RECORD]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (130, "")


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        (errno.ENOSPC, "Free some space"),
        (errno.EACCES, "Allow writing"),
        (errno.EROFS, "Allow writing"),
        (errno.ENOENT, "Check the path"),
    ],
)
def test_the_remedy_fits_what_stopped_the_write(code, remedy):
    assert f"{os.strerror(code)}. {remedy}" in str(
        cannot_save("game.jsonl", OSError(code, os.strerror(code)))
    )
