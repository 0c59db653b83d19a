"""What a hall of phones costs the tournament's server: one viewer of each page, and then many at once.

    python benchmarks/crowd.py [--viewers 200] [--players 500] [--cards 300] [--page /replay-1]

Each figure is from a fresh `moose tournament serve` on this computer, just after a change, so nothing is
cached. Memory is that process's peak. The viewers are threads of this program, and read every byte. The
replay is of a made-up game, with pictures of the usual sizes. The status is 1 unless the crowd takes at most
twice the memory of one viewer, and three times the time plus 2 s. It needs Linux or macOS.
"""

import argparse
import io
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import msgspec
from PIL import Image

from referee.record.evidence import CardEvidence, Finish, FrameCrop, RoundEvidence
from referee.tournament import players, results, rounds, slips
from referee.tournament.parcel import Parcel
from referee.tournament.store import Store

ROUNDS = 3
VIEWER_TIMEOUT_S = 120
MB = 1e6
RUSAGE_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Served:
    seconds: float  # until the last viewer has the last byte
    peak_mb: float
    page_mb: float


def picture(at_s: float, width: int, height: int, random: Random) -> FrameCrop:
    coarse = (width // 8, height // 8)
    image = Image.frombytes("RGB", coarse, random.randbytes(3 * coarse[0] * coarse[1])).resize(
        (width, height)
    )
    image.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return FrameCrop(at_s, (0, 0, width, height), jpeg.getvalue())


def long_game(names: tuple[str, ...], cards: int) -> Parcel:
    """Two players take one token from each other, card after card; every third time by a photo finish."""
    random, game = Random(1), {"players": names, "tokens": ["moose", "owl"], "moose": "moose", "id": "long"}
    lines: list[dict[str, object]] = [{"type": "game", "format": 1, **game}]
    evidence = {}
    for number in range(1, cards + 1):
        at_s, is_close = 10.0 * number, number % 3 == 0
        press = {"type": "press", "hand": "left", "token": "owl", "margin": 0.005}
        lines += [
            {"type": "card", "at": at_s, "objects": ["owl"]},
            {**press, "at": at_s + 1, "player": names[number % 2]},
            {**press, "at": at_s + (1.03 if is_close else 1.5), "player": names[1 - number % 2]},
            {"type": "close", "at": at_s + 3},
        ]
        frames = tuple(picture(at_s + 0.9 + n / 30, 160, 160, random) for n in range(8 * is_close))
        seen = RoundEvidence(1, "long", picture(at_s + 3, 640, 360, random), (Finish("owl", frames),))
        card = CardEvidence(1, "long", picture(at_s, 200, 200, random))
        evidence[f"round-{number:03}.json"], evidence[f"card-{number:03}.json"] = map(
            msgspec.json.encode, (seen, card)
        )
    return Parcel("".join(json.dumps(line) + "\n" for line in lines).encode(), evidence)


def tournament(folder: Path, size: int, cards: int) -> Store:
    """With the long game as entry 1, and a last round that is still open."""
    names = [f"Гравець Номер {number}" for number in range(size)]
    store = Store.create(folder / "cup.moose", names, title="Cup", table_size=4, seed=1, who="benchmark")
    for number in range(1, ROUNDS + 1):
        with store.change("benchmark") as change:
            rounds.seat(change)
        with store.change("benchmark") as change:
            for table in change.before.rounds[-1].tables[: -1 if number == ROUNDS else None]:
                if (table.round, table.number) == (1, 1):
                    results.report_record(
                        change, long_game(table.players, cards), results.ResultOptions(stopped=True)
                    )
                else:
                    scores = [(name, 7 - seat) for seat, name in enumerate(table.players)]
                    results.report_scores(change, scores, results.ResultOptions())
    return store


def view(port: int, page: str, together: threading.Barrier | None = None) -> int:
    """Returns the length of the page."""
    if together:
        together.wait()
    with (
        socket.create_connection(("127.0.0.1", port), VIEWER_TIMEOUT_S) as line,
        line.makefile("rb") as answer,
    ):
        line.sendall(f"GET {page} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
        head = b"".join(iter(answer.readline, b"\r\n"))
        room, received = bytearray(1024**2), 0
        while count := answer.readinto(room):
            received += count
    if not head.startswith(b"HTTP/1.1 200") or f"content-length: {received}\r".encode() not in head:
        raise RuntimeError(f"{page} was not served whole: {head!r}")
    return received


def serve(store: Store, page: str, viewers: int) -> Served:
    command = [
        sys.executable,
        "-m",
        "referee",
        "tournament",
        "serve",
        str(store.path),
        "--port=0",
        "--no-browser",
    ]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        port = int(re.findall(r":(\d+)/", server.stderr.readline() if server.stderr else "")[0])
        view(port, "/api/now")
        with store.change("benchmark") as change:
            players.skip(change, change.before.players[0].name)
        together = threading.Barrier(viewers + 1)
        with ThreadPoolExecutor(viewers) as pool:
            answers = [pool.submit(view, port, page, together) for _ in range(viewers)]
            together.wait()
            started_s = time.perf_counter()
            (length,) = {answer.result() for answer in answers}
            seconds = time.perf_counter() - started_s
        peak_bytes = _own_peak_bytes(server.pid)
    finally:
        server.terminate()
        usage = os.wait4(server.pid, 0)[2]
    return Served(seconds, (peak_bytes or usage.ru_maxrss * RUSAGE_UNIT_BYTES) / MB, length / MB)


def _own_peak_bytes(pid: int) -> int | None:
    """On Linux, a child's resource usage also counts what its parent had when it was started."""
    status = Path(f"/proc/{pid}/status")
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) if status.exists() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for flag, default in (("--viewers", 200), ("--players", 500), ("--cards", 300)):
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--page", action="append", help="measure only this address; may be repeated")
    asked, is_kept = parser.parse_args(), True
    with TemporaryDirectory() as folder:
        store = tournament(Path(folder), asked.players, asked.cards)
        now = store.read()
        slip = slips.SLIP_PREFIX + slips.code_of(now, now.rounds[-1].tables[-1])
        pages = ["/", "/standings?lang=uk", "/player-1", "/projector", "/slips", slip, "/desk", "/history"]
        pages += ["/standings.json", "/standings.csv", "/record-1.jsonl", "/replay-1"]
        print(f"{'':28}{'one viewer':>15}{f'{asked.viewers} viewers':>15}{'allowed':>18}")
        print(f"{'page':22}{'MB':>6}{'s':>9}{'MB':>6}{'s':>9}{'MB':>6}{'s':>12}{'MB':>6}")
        for page in asked.page or pages:
            one, crowd = (serve(store, page, viewers) for viewers in (1, asked.viewers))
            most_s, most_mb = 3 * one.seconds + 2, 2 * one.peak_mb
            is_kept &= (fits := crowd.seconds <= most_s and crowd.peak_mb <= most_mb)
            print(
                f"{page[:20]:22}{one.page_mb:6.2f}{one.seconds:9.2f}{one.peak_mb:6.0f}{crowd.seconds:9.2f}"
                f"{crowd.peak_mb:6.0f}{most_s:12.2f}{most_mb:6.0f}{'' if fits else '  too much'}",
                flush=True,
            )
    return 0 if is_kept else 1


if __name__ == "__main__":
    sys.exit(main())
