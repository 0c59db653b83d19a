"""How soon each ruling reaches /api/result when a phone is the camera.

    python -m benchmarks.phone [--together] [VIDEO [FLAGS OF JUDGE]]

A Chromium is the phone, and its fake camera films the video; without one, the demo is simulated. A real phone
has processors of its own. So Chromium films first, and its uploads are kept with their times. They are then
sent to a new referee at those same times. With --together, both run at once and share this computer's cores.

A delay runs from the capture of the frame at which the referee closed the round. So it includes encoding,
HTTPS, decoding and judging, but no Wi-Fi. If NAME.record.jsonl lies beside the video, delays from its true
closes are given too. The status is 1 if a ruling takes over a second or the scores are not those of
`moose judge`.
"""

import base64
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks.browser_phone import CAMERA_WARM_UP_S, FakeFootage, on_this_computer, phone_filming, scene_of
from benchmarks.live import MOOSE_COMMAND, PROMISED_RULING_S, get, live
from referee.record.reading import read_record
from referee.rules.game import rule
from referee.rules.outcome import RuledRound
from samples.demo import PLAYERS, write_demo

PHONE_POLL_S = 0.05
LAST_RULING_S = 10  # how long it waits after the video's end
VIEW_EVERY_S = 1.5  # as the phone's page asks whether the table is in view
# Keeps the page's uploads in the page, and answers them as the referee would.
KEEP_UPLOADS = """
window.uploads = [];
const send = window.fetch;
window.fetch = async (address, request) => {
  if (request?.method !== "POST") return send(address, request);
  const query = new URL(address, location.href).searchParams;
  uploads.push({ at: Date.now() / 1000, query: String(query), body: request.body });
  return Response.json({ received: Number(query.get("offset")) + request.body.byteLength });
};
"""
READ_UPLOADS = """() => Promise.all(uploads.map(({ at, query, body }) => new Promise((done) => {
  const reader = new FileReader();
  reader.onload = () => done([at, query, reader.result.split(",")[1]]);
  reader.readAsDataURL(new Blob([body]));
})))"""


@dataclass(frozen=True)
class Upload:
    at_s: float  # from the start of the phone's recorder
    query: str
    body: bytes


def phones_link(connection: HTTPConnection) -> str:
    return on_this_computer(get(connection, "/api/status")["camera"]["link"])


@contextmanager
def filming(connection: HTTPConnection, scene: FakeFootage, script: str = "") -> Iterator[tuple[Page, float]]:
    """The phone's page, and when its recorder started."""
    with sync_playwright() as playwright, phone_filming(playwright.chromium, scene) as phone:
        if script:
            phone.add_init_script(script)
        phone.goto(phones_link(connection))
        phone.locator("body[data-state=filming]").wait_for()
        yield phone, phone.evaluate("recorders.startedAt[0]")


def kept_uploads(connection: HTTPConnection, scene: FakeFootage, length_s: float) -> list[Upload]:
    """Collects the page's uploads. The referee that runs here only serves the page."""
    with filming(connection, scene, KEEP_UPLOADS) as (phone, started_at):
        time.sleep(length_s)
        kept = phone.evaluate(READ_UPLOADS)
    return [Upload(at - started_at, query, base64.b64decode(body)) for at, query, body in kept]


def send_again(link: str, uploads: list[Upload], started_at: float) -> None:
    # The referee is our own child, and made its certificate itself.
    with httpx.Client(verify=False, trust_env=False, timeout=60) as phone, ThreadPoolExecutor(1) as viewing:
        viewed_s = 0.0
        for upload in uploads:
            time.sleep(max(0.0, started_at + upload.at_s - time.time()))
            while (
                answer := phone.post(f"{link}/chunks?{upload.query}", content=upload.body)
            ).status_code == 429:
                time.sleep(PHONE_POLL_S)
            answer.raise_for_status()
            if upload.at_s > viewed_s + VIEW_EVERY_S:
                viewed_s = upload.at_s
                viewing.submit(phone.get, f"{link}/view")


def watch(connection: HTTPConnection, started_at: float, length_s: float) -> list[float]:
    """When each ruling came, in seconds from the start of the phone's recorder."""
    ruled_at_s: list[float] = []
    while time.time() < started_at + length_s:
        rounds = len(get(connection, "/api/result")["rounds"])
        ruled_at_s += [time.time() - started_at] * (rounds - len(ruled_at_s))
        time.sleep(PHONE_POLL_S)
    return ruled_at_s


def play(scene: FakeFootage, length_s: float, flags: list[str], out: Path, together: bool) -> list[float]:
    if together:
        with live("phone", flags, out) as connection, filming(connection, scene) as (_, started_at):
            return watch(connection, started_at, length_s)
    with live("phone", flags, out) as connection:
        uploads = kept_uploads(connection, scene, length_s)
    with live("phone", flags, out) as connection, ThreadPoolExecutor(1) as phone:
        link, started_at = phones_link(connection), time.time()
        sending = phone.submit(send_again, link, uploads, started_at)
        ruled_at_s = watch(connection, started_at, length_s)
        sending.result()
    return ruled_at_s


def true_closes_s(seen: tuple[RuledRound, ...], truth: tuple[RuledRound, ...]) -> list[float]:
    """On the phone's clock. The fake camera runs a little slow, so each counts from its own card."""
    return [
        ruled.shown_at_s + (true.closed_at_s or 0) - true.shown_at_s
        for ruled, true in zip(seen, truth, strict=True)
    ]


def report(title: str, ruled_at_s: list[float], closes_s: list[float]) -> float:
    delays_s = [ruled - closed for ruled, closed in zip(ruled_at_s, closes_s, strict=False)] or [float("inf")]
    print(f"delay from the {title} close: median {median(delays_s):.2f} s, worst {max(delays_s):.2f} s")
    return max(delays_s)


def measure(video: Path, flags: list[str], scratch: Path, together: bool) -> bool:
    os.environ["MOOSE_DATA"] = str(scratch)
    with av.open(video) as file:
        length_s = (file.duration or 0) / av.time_base
    scene, load = scene_of(video, scratch, LAST_RULING_S + CAMERA_WARM_UP_S), os.getloadavg()[0]
    ruled_at_s = play(scene, CAMERA_WARM_UP_S + length_s + LAST_RULING_S, flags, scratch / "live", together)
    outcome = rule(read_record(scratch / "live" / "game.jsonl"))
    judge = [*MOOSE_COMMAND, "judge", str(video), "--out", str(scratch / "judged"), "--json", *flags]
    judged = json.loads(subprocess.run(judge, capture_output=True, check=True).stdout)
    is_same = [ruled["scores"] for ruled in judged["rounds"]] == [ruled.scores for ruled in outcome.rounds]
    print(
        f"{video.name}: {len(ruled_at_s)} rounds, on {os.cpu_count()} cores with a load of {load:.1f} before"
    )
    worst_s = report("seen", ruled_at_s, [ruled.closed_at_s or 0 for ruled in outcome.rounds])
    truth = video.with_suffix(".record.jsonl")
    if truth.exists() and len(true_rounds := rule(read_record(truth)).rounds) == len(outcome.rounds):
        worst_s = max(worst_s, report("true", ruled_at_s, true_closes_s(outcome.rounds, true_rounds)))
    print(
        "each delay from the seen close:",
        *(
            f"{at_s - (ruled.closed_at_s or 0):.2f}"
            for at_s, ruled in zip(ruled_at_s, outcome.rounds, strict=False)
        ),
    )
    print(f"the scores after each round are {'the same as' if is_same else 'NOT'} those of moose judge")
    return is_same and worst_s <= PROMISED_RULING_S


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    together = "--together" in arguments
    arguments = [argument for argument in arguments if argument != "--together"]
    with TemporaryDirectory() as scratch:
        video = Path(arguments[0]) if arguments else Path(scratch, "demo.mp4")
        truth = video.with_suffix(".truth.json")
        flags = arguments[1:] or (json.loads(truth.read_bytes())["args"] if truth.exists() else [])
        if not arguments:
            write_demo(video)
            flags = ["--players", PLAYERS]
        return 0 if measure(video, flags, Path(scratch), together) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
