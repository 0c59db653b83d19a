"""What one watcher of the spectators' picture costs a live game.

    python -m benchmarks.watching VIDEO [FLAGS OF JUDGE]

`moose live` plays the video twice at its true speed: unwatched, and with a client that takes every picture.
The processor time is that of the referee's process, start-up included. The status is 1 if the watcher adds
over a quarter to it, changes the result, or makes a ruling later by over 0.2 s, which is twice the step at
which the result is polled. It is also 1 if the referee fell behind and gave up any work, as it does on a
busy computer: the two runs then cannot be compared.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.live import Watched, live, watch

MOST_ADDED = 0.25
POLL_S = 0.1  # polling costs processor time too, which would flatter the watcher


@dataclass(frozen=True)
class Run:
    game: Watched
    cpu_s: float
    pictures: int


def pictures_from(port: int) -> int:
    """Takes them until the referee stops."""
    count = 0
    with closing(HTTPConnection("127.0.0.1", port)) as connection, suppress(OSError, HTTPException):
        connection.request("GET", "/watch.mjpeg")
        stream = connection.getresponse()
        for line in stream:
            if line.startswith(b"Content-Length:"):
                stream.read(int(line.split()[1]) + len(b"\r\n"))
                count += 1
    return count


def children_cpu_s() -> float:
    return os.times().children_user + os.times().children_system


def play(video: Path, flags: list[str], is_watched: bool) -> Run:
    before_s = children_cpu_s()
    with TemporaryDirectory() as out, ThreadPoolExecutor(1) as pool, live(video, flags, Path(out)) as table:
        watcher = pool.submit(pictures_from, table.port) if is_watched else None
        game = watch(table, POLL_S)
    return Run(game, children_cpu_s() - before_s, watcher.result() if watcher else 0)


def main(arguments: list[str]) -> int:
    if arguments[:1] in ([], ["-h"], ["--help"]):
        print(__doc__)
        return 0
    truth = (video := Path(arguments[0])).with_suffix(".truth.json")
    flags = arguments[1:] or (json.loads(truth.read_bytes())["args"] if truth.exists() else [])
    alone, watched = (play(video, flags, is_watched) for is_watched in (False, True))
    for name, run in (("unwatched", alone), ("watched", watched)):
        print(f"{name}: {run.cpu_s:.1f} s of processor time in {run.game.length_s:.0f} s, ", end="")
        print(f"{run.pictures} pictures sent, given up: {', '.join(sorted(run.game.given_up)) or 'nothing'}")
    added, is_same = watched.cpu_s / alone.cpu_s - 1, watched.game.result == alone.game.result
    later_s = [b - a for a, b in zip(alone.game.ruled_at_s, watched.game.ruled_at_s, strict=False)] or [0.0]
    print(f"the watcher adds {added:.0%}, and the result is {'the same' if is_same else 'NOT the same'}")
    print(
        f"{len(later_s)} rulings come later by: median {median(later_s):+.2f} s, worst {max(later_s):+.2f} s"
    )
    is_fair = watched.pictures and not (alone.game.given_up or watched.game.given_up)
    return 0 if is_same and is_fair and added <= MOST_ADDED and max(later_s) <= 2 * POLL_S else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
