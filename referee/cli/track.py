"""`moose track`."""

from collections import defaultdict
from pathlib import Path
from statistics import median_low
from typing import Annotated

import typer

from referee.cli import flags
from referee.cli.judge import check_overlay
from referee.console import tell


def register(app: typer.Typer) -> None:
    app.command()(track)


def track(
    video: Annotated[Path, typer.Argument(help="Any video filmed from above, with or without a game in it.")],
    as_json: flags.Json = False,
    drawn: Annotated[
        Path | None,
        typer.Option("--video", metavar="OUT.mp4", help="Also write the video with the hands drawn on."),
    ] = None,
) -> None:
    """Follow the hands in a video."""
    from referee.cli.terminal import progress_bar
    from referee.seeing.hands import tracked_frames

    check_overlay(drawn, video)
    with progress_bar("Following hands") as advance:
        frames = list(tracked_frames(video, drawn, advance))
    if drawn:
        tell(f"Video: {drawn}")
    if as_json:
        flags.print_json({"frames": frames})
        return
    sightings: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for frame in frames:
        for hand in frame["hands"]:
            sightings[hand["id"]].append((frame["at"], hand["from"]))
    for number, seen in sightings.items():
        clock = median_low(clock for _, clock in seen)
        print(f"Hand {number}: {seen[0][0]:.1f} to {seen[-1][0]:.1f} s, from {clock:g} o'clock")
    if not sightings:
        print("No hand was seen.")
