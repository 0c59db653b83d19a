"""How soon each ruling of `moose live` reaches /api/result, and whether it loses frames of a race.

    [taskset -c 0] python benchmarks/live.py [VIDEO [FLAGS OF JUDGE]]

The video is played at its true speed; without one, a game is simulated at 1080p. Delays count from the
true close of each round if NAME.record.jsonl lies beside the video, and otherwise from the close that
the referee saw. They are also given from the frame in which it knew the round to be over, after its wait
for later presses. A race lasts from its card to its last press, as NAME.truth.json has them, or else as
`moose judge` saw them. The status is 1 if the median ruling takes over a second, a frame of a race is lost,
or the scores are not those of `moose judge`.
"""

import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from referee.folder import RECORD, TRACE
from referee.record.reading import read_record
from referee.rules.game import rule
from referee.rules.outcome import RuledRound
from samples.demo import SCRIPT
from samples.film import Film
from vision.interpret.game import Interpreter
from vision.interpret.roll_call import CalledSeats
from vision.interpret.timing import LandingTimer
from vision.observations import RoundSeen
from vision.press_form import PressModel
from vision.states import FrameState, Layout
from vision.trace import read_trace

PROMISED_RULING_S = 1.0
# Polling takes processor time from the referee, so its status is asked for only with a ruling, or seldom.
LIVE_POLL_S, STATUS_EVERY_S = 0.05, 0.5
MOOSE_COMMAND = (sys.executable, "-m", "referee")


@dataclass(frozen=True)
class Watched:
    ruled_at_s: list[float]  # on the video's clock
    dropped_frames: int
    length_s: float
    result: Any
    given_up: set[str]
    thinned_s: list[list[float]]


def get(connection: HTTPConnection, path: str) -> Any:
    connection.request("GET", path)
    return json.load(connection.getresponse())


@contextmanager
def live(camera: Path | str, flags: list[str], out: Path) -> Iterator[HTTPConnection]:
    own = ["--camera", str(camera), "--out", str(out), "--port", "0", "--no-browser"]
    with subprocess.Popen(
        [*MOOSE_COMMAND, "live", *own, *flags], stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            assert process.stderr
            first_line = process.stderr.readline()
            port = re.search(r":(\d+)/", first_line) or sys.exit(first_line)
            yield HTTPConnection("127.0.0.1", int(port[1]))
        finally:
            process.terminate()
            process.communicate()


def watch(connection: HTTPConnection, poll_s: float = LIVE_POLL_S) -> Watched:
    ruled_at_s: list[float] = []
    given_up: set[str] = set()
    has_ended, asked_at_s = False, -math.inf
    while True:
        result = get(connection, "/api/result")
        if len(result["rounds"]) > len(ruled_at_s) or time.monotonic() > asked_at_s + STATUS_EVERY_S:
            status, asked_at_s = get(connection, "/api/status"), time.monotonic()
        camera = status["camera"]
        ruled_at_s += [camera["now_s"]] * (len(result["rounds"]) - len(ruled_at_s))
        given_up.update(camera["given_up"])
        if has_ended:
            return Watched(
                ruled_at_s, camera["dropped_frames"], camera["now_s"], result, given_up, camera["thinned_s"]
            )
        has_ended = status["ended"]
        time.sleep(poll_s)


def delays_s(
    watched: Watched, seen: tuple[RuledRound, ...], reference: tuple[RuledRound, ...]
) -> Iterator[float]:
    for ruled_at_s, ruled in zip(watched.ruled_at_s, seen, strict=True):
        same = min(reference, key=lambda other: abs(other.shown_at_s - ruled.shown_at_s))
        yield ruled_at_s - (same.closed_at_s or ruled_at_s)


def known_over_s(folder: Path) -> Iterator[float]:
    """For each round of a game that was judged with --trace: the frame in which it is first reported."""
    game, interpreter = read_record(folder / RECORD).game, None
    seats, timer = CalledSeats(tuple(game.seats.values())), LandingTimer()
    for line in read_trace(folder / TRACE):
        if isinstance(line, Layout):
            interpreter = Interpreter(line, game.card_side, seats, timer, PressModel.load(None))
        elif isinstance(line, FrameState) and interpreter:
            news = interpreter.see(line)
            yield from (line.at_s for seen in news if isinstance(seen, RoundSeen) and not seen.again)


def thinned_in_races_s(watched: Watched, rounds: list[Any]) -> list[tuple[float, float]]:
    races_s = [(r["shown_at"], max((p["at"] for p in r["presses"]), default=r["shown_at"])) for r in rounds]
    return [
        (round(max(from_s, shown_s), 2), round(min(to_s, last_s), 2))
        for from_s, to_s in watched.thinned_s
        for shown_s, last_s in races_s
        if from_s <= last_s and to_s >= shown_s
    ]


def measure(video: Path, flags: list[str], scratch: Path) -> bool:
    with live(video, flags, scratch / "live") as connection:
        watched = watch(connection)
    cpu_s = os.times().children_user + os.times().children_system
    judged = scratch / "judged"
    judge = [*MOOSE_COMMAND, "judge", str(video), "--out", str(judged), "--json", "--trace", *flags]
    result = json.loads(subprocess.run(judge, capture_output=True, check=True).stdout)
    true = json.loads(path.read_bytes()) if (path := video.with_suffix(".truth.json")).exists() else result
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    seen, truth = (
        rule(read_record(scratch / "live" / "game.jsonl")).rounds,
        video.with_suffix(".record.jsonl"),
    )
    delays = list(delays_s(watched, seen, rule(read_record(truth)).rounds if truth.exists() else seen))
    print(f"{video.name}: {len(delays)} rounds in {watched.length_s:.0f} s, on {cores} cores")
    print(f"delay from the {'true' if truth.exists() else 'seen'} close: ", end="")
    print(f"median {median(delays or [0]):.2f} s, worst {max(delays, default=0):.2f} s")
    lags = [
        ruled_s - known_s for ruled_s, known_s in zip(watched.ruled_at_s, known_over_s(judged), strict=False)
    ]
    print("from the frame in which it knew: ", end="")
    print(f"median {median(lags or [0]):.2f} s, worst {max(lags, default=0):.2f} s")
    lost_s, thinned_s = thinned_in_races_s(watched, true["rounds"]), sum(b - a for a, b in watched.thinned_s)
    print(f"given up: {', '.join(sorted(watched.given_up)) or 'nothing'}; {thinned_s:.0f} s were thinned")
    print(f"thinned in races: {lost_s or 'nothing'}; dropped frames: {watched.dropped_frames}")
    print(f"processor time, start-up included: {cpu_s / watched.length_s:.0%} of one core")
    scores, own = ([ruled["scores"] for ruled in each["rounds"]] for each in (result, watched.result))
    likeness = (
        "the same" if result == watched.result else "the same scores" if scores == own else "OTHER SCORES"
    )
    print(f"beside moose judge: {likeness}")
    is_whole = not lost_s and not watched.dropped_frames
    return scores == own and is_whole and bool(delays) and median(delays) <= PROMISED_RULING_S


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    with TemporaryDirectory() as scratch:
        video = Path(arguments[0]) if arguments else Path(scratch, "simulated.mp4")
        if not arguments:
            Film(replace(SCRIPT, look=replace(SCRIPT.look, size_px=(1920, 1080)))).write(video)
        truth = video.with_suffix(".truth.json")
        flags = arguments[1:] or (json.loads(truth.read_bytes())["args"] if truth.exists() else [])
        return 0 if measure(video, flags, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
