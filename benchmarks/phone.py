"""How soon each ruling reaches /api/result when a phone is the camera.

    python -m benchmarks.phone [VIDEO [FLAGS OF JUDGE]]

A Chromium on this computer is the phone, and its fake camera films the video; without one, the demo is
simulated. A delay runs from the capture of the frame at which the referee closed the round. So it includes
encoding, HTTPS, decoding and judging, but no Wi-Fi. If NAME.record.jsonl lies beside the video, delays from
its true closes are given too. The status is 1 if a ruling takes over a second or the scores are not those of
`moose judge`.
"""

import json
import os
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
from playwright.sync_api import sync_playwright

from benchmarks.browser_phone import LEAD_IN_S, Scene, on_this_computer, phone_filming, scene_of
from benchmarks.live import MOOSE, PROMISED_S, get, live
from referee.record.reading import read_record
from referee.rules.game import rule
from referee.rules.outcome import Round
from samples.demo import PLAYERS, write_demo

POLL_S = 0.05
LAST_RULING_S = 10  # how long it waits after the video's end


def watch(connection: HTTPConnection, scene: Scene, length_s: float) -> list[float]:
    """When each ruling came, in seconds from the start of the phone's recorder."""
    ruled_at: list[float] = []
    with sync_playwright() as playwright, phone_filming(playwright.chromium, scene) as phone:
        phone.goto(on_this_computer(get(connection, "/api/status")["camera"]["link"]))
        phone.locator("body[data-state=filming]").wait_for()
        started_at: float = phone.evaluate("recorders.startedAt[0]")
        while time.time() < started_at + LEAD_IN_S + length_s + LAST_RULING_S:
            rounds = len(get(connection, "/api/result")["rounds"])
            ruled_at += [time.time()] * (rounds - len(ruled_at))
            time.sleep(POLL_S)
    return [moment - started_at for moment in ruled_at]


def true_closes_s(seen: tuple[Round, ...], truth: tuple[Round, ...]) -> list[float]:
    """On the phone's clock. The fake camera runs a little slow, so each counts from its own card."""
    return [
        ruled.shown_at_s + (true.closed_at_s or 0) - true.shown_at_s
        for ruled, true in zip(seen, truth, strict=True)
    ]


def report(title: str, ruled_at_s: list[float], closes_s: list[float]) -> float:
    delays_s = [ruled - closed for ruled, closed in zip(ruled_at_s, closes_s, strict=False)] or [float("inf")]
    print(f"delay from the {title} close: median {median(delays_s):.2f} s, worst {max(delays_s):.2f} s")
    return max(delays_s)


def measure(video: Path, flags: list[str], scratch: Path) -> bool:
    os.environ["MOOSE_DATA"] = str(scratch)
    with av.open(video) as file:
        length_s = (file.duration or 0) / av.time_base
    scene, load = scene_of(video, scratch, LAST_RULING_S + LEAD_IN_S), os.getloadavg()[0]
    with live("phone", flags, scratch / "live") as connection:
        ruled_at_s = watch(connection, scene, length_s)
    outcome = rule(read_record(scratch / "live" / "game.jsonl"))
    judge = [*MOOSE, "judge", str(video), "--out", str(scratch / "judged"), "--json", *flags]
    judged = json.loads(subprocess.run(judge, capture_output=True, check=True).stdout)
    is_same = [ruled["scores"] for ruled in judged["rounds"]] == [ruled.scores for ruled in outcome.rounds]
    print(
        f"{video.name}: {len(ruled_at_s)} rounds, on {os.cpu_count()} cores with a load of {load:.1f} before"
    )
    worst_s = report("seen", ruled_at_s, [ruled.closed_at_s or 0 for ruled in outcome.rounds])
    truth = video.with_suffix(".record.jsonl")
    if truth.exists() and len(true_rounds := rule(read_record(truth)).rounds) == len(outcome.rounds):
        worst_s = max(worst_s, report("true", ruled_at_s, true_closes_s(outcome.rounds, true_rounds)))
    print(f"the scores after each round are {'the same as' if is_same else 'NOT'} those of moose judge")
    return is_same and worst_s <= PROMISED_S


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    with TemporaryDirectory() as scratch:
        video = Path(arguments[0]) if arguments else Path(scratch, "demo.mp4")
        truth = video.with_suffix(".truth.json")
        flags = arguments[1:] or (json.loads(truth.read_bytes())["args"] if truth.exists() else [])
        if not arguments:
            write_demo(video)
            flags = ["--players", PLAYERS]
        return 0 if measure(video, flags, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
