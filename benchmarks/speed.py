"""How fast `moose judge` is beside decoding alone and MediaPipe on whole frames, and its peak memory.

    python -m benchmarks.speed [VIDEO] [--runs 3] [--long] [--still] [--clips-only]

Each is a process of its own, start-up included, and they take turns on the same cores. Without a video,
a game of six is simulated at 1080p. NAME.truth.json beside the video gives the flags to judge by.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import av
import cv2
import numpy as np
import typer

from samples.composing import GameSpec, compose
from samples.film import Film
from samples.script import Look

TIMES_AS_LONG = 10
STILL_S, STILL_LOOP_S, STILL_FPS, SENSOR_NOISE_LEVELS = 600, 5, 30, 2.0


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float  # of all its threads; other work on the machine changes it far less
    peak_mb: float


def timed(*arguments: object) -> Run:
    started_s = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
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
        peak_mb = max(turn[name].peak_mb for turn in turns)
        times = wall_s / seconds["decoding alone"]
        print(f"{name:26} {wall_s:6.1f} s {times:5.1f} × decoding {peak_mb:5.0f} MB")
    print(f"{seconds['MediaPipe on whole frames'] / seconds['moose judge']:.1f} times as fast as MediaPipe")


def print_cost_of_clips(kept: list[Run], not_kept: list[Run], video: Path, out: Path) -> None:
    cpu_s, bare_cpu_s = (median(run.cpu_s for run in runs) for runs in (kept, not_kept))
    wall_s, bare_wall_s = (median(run.wall_s for run in runs) for runs in (kept, not_kept))
    clips_mb = sum(path.stat().st_size for path in out.glob("game.evidence/*.mp4")) / 1e6
    with av.open(str(video)) as container:
        minutes = (container.duration or 0) / av.time_base / 60
    print(
        f"Clips for review add {wall_s / bare_wall_s - 1:.0%} to the time, {cpu_s / bare_cpu_s - 1:.0%} to "
        f"the CPU time ({bare_cpu_s:.1f} to {cpu_s:.1f} s), and {clips_mb / minutes:.1f} MB a minute"
    )


def main(
    video: Annotated[Path | None, typer.Argument()] = None,
    runs: int = 3,
    long: Annotated[bool, typer.Option(help="Also judge the video played ten times over.")] = False,
    still: Annotated[bool, typer.Option(help="Also judge ten minutes of its first picture.")] = False,
    clips_only: Annotated[bool, typer.Option(help="Only measure what the review's clips cost.")] = False,
) -> None:
    with TemporaryDirectory() as scratch:
        if video is None:
            video = Path(scratch, "game.mp4")
            Film(compose(1, GameSpec(6, 5, look=Look((1920, 1080))))).write(video)
        truth = video.with_suffix(".truth.json")
        flags = [
            *(json.loads(truth.read_bytes())["args"] if truth.exists() else ()),
            "--out",
            f"{scratch}/out",
        ]
        baselines = {
            "decoding alone": ("benchmarks.baselines", "decode", video),
            "MediaPipe on whole frames": ("benchmarks.baselines", "mediapipe", video),
        }
        ways = {
            **({} if clips_only else baselines),
            "moose judge --no-clips": ("referee", "judge", video, *flags, "--no-clips"),
            "moose judge": ("referee", "judge", video, *flags),
        }
        turns = [{name: timed(*command) for name, command in ways.items()} for _ in range(runs)]
        if not clips_only:
            print_speeds(turns)
        kept, not_kept = (
            [turn[name] for turn in turns] for name in ("moose judge", "moose judge --no-clips")
        )
        print_cost_of_clips(kept, not_kept, video, Path(scratch, "out"))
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


if __name__ == "__main__":
    typer.run(main)
