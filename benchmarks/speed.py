"""How fast `moose judge` is beside decoding alone and MediaPipe on whole frames, and its peak memory.

    python -m benchmarks.speed [VIDEO...] [--runs 3] [--against CHECKOUT] [--long] [--still] [--clips-only]

Each is a process of its own, start-up included, and they take turns on the same cores. Without a video,
a game of six is simulated at 1080p. NAME.truth.json beside the video gives the flags to judge by.
With --against, another version's `moose judge` takes the place of MediaPipe. A *trial* is the measure by
which vision/capacity.py chooses a camera's mode.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import av
import cv2
import numpy as np
import typer

from referee.folder import size_mb
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.script import Look
from vision.capacity import trial_s

OTHER, MEDIAPIPE = "the other version", "MediaPipe on whole frames"
TIMES_AS_LONG = 10
STILL_S, STILL_LOOP_S, STILL_FPS, SENSOR_NOISE_LEVELS = 600, 5, 30, 2.0


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float  # of all its threads; other work on the machine changes it far less
    peak_mb: float


def timed(*arguments: object, checkout: Path | None = None) -> Run:
    """`python -m` takes the packages of its working folder before any that are installed."""
    started_s = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=checkout, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    peak_mb = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - started_s, usage.ru_utime + usage.ru_stime, peak_mb)


def repeated(video: Path, target: Path, times: int) -> Path:
    """The same packets again and again, with a clock that runs on."""
    with av.open(str(video)) as first, av.open(str(target), "w") as out:
        length_s = (first.duration or 0) / av.time_base + 0.1
        streams = {
            s.index: out.add_stream_from_template(s) for s in (*first.streams.video, *first.streams.audio)
        }
        for turn in range(times):
            with av.open(str(video)) as source:
                for packet in source.demux():
                    if packet.dts is not None and packet.pts is not None and packet.stream.index in streams:
                        ticks = round(turn * length_s / packet.time_base)
                        packet.pts, packet.dts = packet.pts + ticks, packet.dts + ticks
                        packet.stream = streams[packet.stream.index]
                        out.mux(packet)
    return target


def still_table(video: Path, scratch: Path) -> Path:
    """Its first picture for ten minutes, with a sensor's noise and no sound."""
    with av.open(str(video)) as source:
        picture = next(source.decode(video=0)).to_ndarray(format="bgr24")
    loop, random = scratch / "loop.mp4", np.random.default_rng(0)
    with av.open(str(loop), "w") as out:
        stream = out.add_stream("libx264", STILL_FPS, options={"preset": "veryfast", "crf": "20"})
        stream.height, stream.width = picture.shape[:2]
        for _ in range(STILL_LOOP_S * STILL_FPS):
            noise = SENSOR_NOISE_LEVELS * random.standard_normal(picture.shape, np.float32)
            noisy = np.asarray(cv2.add(picture, noise, dtype=cv2.CV_8U), np.uint8)
            out.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "bgr24")))
        out.mux(stream.encode())
    return repeated(loop, scratch / "still.mp4", STILL_S // STILL_LOOP_S)


def print_speeds(turns: list[dict[str, Run]]) -> None:
    seconds = {name: median(turn[name].wall_s for turn in turns) for name in turns[0]}
    for name, wall_s in seconds.items():
        peak_mb, cpu_s = max(turn[name].peak_mb for turn in turns), median(turn[name].cpu_s for turn in turns)
        times = wall_s / seconds["decoding alone"]
        print(f"{name:26} {wall_s:6.1f} s {times:5.1f} × decoding {cpu_s:6.1f} s of CPU {peak_mb:5.0f} MB")
    for name in seconds.keys() & {OTHER, MEDIAPIPE}:
        print(f"{seconds[name] / seconds['moose judge']:.2f} times as fast as {name}")


def length_s_of(video: Path) -> float:
    with av.open(str(video)) as container:
        return (container.duration or 0) / av.time_base


def print_cost_of_clips(kept: list[Run], not_kept: list[Run], video: Path, out: Path) -> None:
    cpu_s, bare_cpu_s = (median(run.cpu_s for run in runs) for runs in (kept, not_kept))
    wall_s, bare_wall_s = (median(run.wall_s for run in runs) for runs in (kept, not_kept))
    clips_mb = sum(path.stat().st_size for path in out.glob("game.evidence/*.mp4")) / 1e6
    minutes = length_s_of(video) / 60
    print(
        f"Clips for review add {wall_s / bare_wall_s - 1:.0%} to the time, {cpu_s / bare_cpu_s - 1:.0%} to "
        f"the CPU time ({bare_cpu_s:.1f} to {cpu_s:.1f} s), and {clips_mb / minutes:.1f} MB a minute"
    )


def measure(video: Path, runs: int, against: Path | None, long: bool, still: bool, clips_only: bool) -> None:
    with TemporaryDirectory() as scratch:
        truth, out = video.with_suffix(".truth.json"), Path(scratch, "out")
        flags = [*(json.loads(truth.read_bytes())["args"] if truth.exists() else ()), "--out", out]
        judge = partial(timed, "referee", "judge", video, *flags)
        ways = {"decoding alone": partial(timed, "benchmarks.baselines", "decode", video)}
        if against:
            ways[OTHER] = partial(judge, checkout=against)
        else:
            ways[MEDIAPIPE] = partial(timed, "benchmarks.baselines", "mediapipe", video)
        ways = {} if clips_only else ways
        ways |= {} if against and not clips_only else {"moose judge --no-clips": partial(judge, "--no-clips")}
        ways["moose judge"] = judge
        turns = [{name: run() for name, run in ways.items()} for _ in range(runs)]
        kept = [turn["moose judge"] for turn in turns]
        print(f"{video.name}, {length_s_of(video):.0f} s:")
        if not clips_only:
            print_speeds(turns)
        if "moose judge --no-clips" in ways:
            print_cost_of_clips(kept, [turn["moose judge --no-clips"] for turn in turns], video, out)
        trials = median(run.cpu_s for run in kept) / length_s_of(video) / trial_s()
        print(f"a second of it costs {trials:.1f} trials, and its folder takes {size_mb(out)} MB")
        if long:
            run = timed("referee", "judge", repeated(video, Path(scratch, "long.mp4"), TIMES_AS_LONG), *flags)
            print(f"{TIMES_AS_LONG} times as long: {run.wall_s:.1f} s, {run.peak_mb:.0f} MB")
        if still:
            table = still_table(video, Path(scratch))
            bare, run = (
                timed("benchmarks.baselines", "decode", table),
                timed("referee", "judge", table, *flags),
            )
            print(f"a still table: {run.wall_s:.1f} s against {bare.wall_s:.1f} s of decoding, ", end="")
            print(f"and {run.cpu_s:.1f} s of CPU time against {bare.cpu_s:.1f} s")


def main(
    videos: Annotated[list[Path] | None, typer.Argument(exists=True, resolve_path=True)] = None,
    runs: int = 3,
    against: Annotated[Path | None, typer.Option(exists=True, help="A checkout of another version.")] = None,
    long: Annotated[bool, typer.Option(help="Also judge the video played ten times over.")] = False,
    still: Annotated[bool, typer.Option(help="Also judge ten minutes of its first picture.")] = False,
    clips_only: Annotated[bool, typer.Option(help="Only measure what the review's clips cost.")] = False,
) -> None:
    if against and not (against / "referee").is_dir():
        sys.exit(f"{against} has no folder `referee`. Make a checkout with `git worktree add FOLDER COMMIT`.")
    cv2.setNumThreads(1)  # for the trial, as `moose` has it
    with TemporaryDirectory() as scratch:
        if not videos:
            videos = [Path(scratch, "game.mp4")]
            Film(compose(1, GameSpec(6, 5, look=Look((1920, 1080))))).write(videos[0])
        for video in videos:
            measure(video, runs, against, long, still, clips_only)


if __name__ == "__main__":
    typer.run(main)
