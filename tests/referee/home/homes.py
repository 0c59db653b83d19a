"""A real `moose start` with a data folder of its own, and games to put into it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.referee.live.tables import PATIENCE_S, eventually

ROOT = Path(__file__).parents[3]
MOOSE = (sys.executable, "-m", "referee")


@dataclass
class StartedHome:
    process: subprocess.Popen
    url: str
    http: httpx.Client
    data: Path

    def post(self, path, **fields):
        return self.http.post(f"/api/{path}", json=fields)

    def outcome(self, answer):
        """The state in which the job that was just started comes to rest."""
        address = "/api" + answer.json()["go"]
        return eventually(lambda: (job := self.http.get(address).json())["state"] != "working" and job)


def environment(data):
    return os.environ | {"MOOSE_DATA": str(data), "PYTHONPATH": str(ROOT)}


def yield_to_the_phone(process):
    """A real phone has processors of its own. Here a busy referee would make it miss frames."""
    if hasattr(os, "setpriority"):
        os.setpriority(os.PRIO_PROCESS, process.pid, min(os.getpriority(os.PRIO_PROCESS, 0) + 5, 19))


@contextmanager
def started_home(data, flags=("--port", "0")):
    command = [*MOOSE, "start", "--no-browser", *flags]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", env=environment(data)
    ) as process:
        try:
            yield_to_the_phone(process)
            url = process.stderr.readline().split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE_S) as client:
                yield StartedHome(process, url, client, data)
        finally:
            process.terminate()
            told = process.communicate(timeout=2 * PATIENCE_S)[1]
            assert "Traceback" not in told, told


def keep_game(folder, players=("Ann", "Bob"), won=7):
    """A record in which the first player has taken `won` tokens."""
    tokens = ["moose", *(f"thing{n}" for n in range(9))]
    seats = dict(zip(players, (6, 12), strict=True))
    game = {"players": players, "tokens": tokens, "moose": "moose", "seats": seats}
    lines = [{"type": "game", "format": 1, **game}]
    for n in range(won):
        lines += [
            {"type": "card", "at": 10 * n, "objects": [f"thing{n}"]},
            {"type": "press", "at": 10 * n + 1, "player": players[0], "hand": "left", "token": f"thing{n}"},
            {"type": "close", "at": 10 * n + 2},
        ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "game.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return folder
