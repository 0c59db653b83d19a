"""`moose judge` and `moose demo`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import flags
from referee.console import tell
from referee.errors import BadInput
from referee.folder import TRACE_VIDEO, check_writable, size_mb
from referee.options import Options, options_from

if TYPE_CHECKING:
    from referee.batch import BatchResult
    from referee.seeing.recording import JudgedRecording

OVERLAY_SUFFIXES = (".mp4", ".mov", ".mkv")

Overlay = Annotated[
    Path | None,
    typer.Option(
        "--video", metavar="OUT.mp4", help="Also write the game with overlays and slow-motion replays."
    ),
]
Trace = Annotated[
    bool, typer.Option("--trace", help="Also save what was seen in each frame, to explain a wrong call.")
]


def register(app: typer.Typer) -> None:
    app.command()(demo)
    app.command()(judge)


def demo(
    out: flags.Out = None,
    as_json: flags.Json = False,
    overlay: Overlay = None,
    no_browser: flags.NoBrowser = False,
) -> None:
    """Judge a sample game and open its replay page."""
    from referee.bundled import sample_module
    from referee.cli.terminal import progress_bar
    from referee.record.files import replacing

    out = out or Path("moose-demo")
    recording = out / "sample-game.mp4"
    check_writable(out)
    check_overlay(overlay, recording)
    sample = sample_module("demo")
    with progress_bar("Filming the sample game") as advance, replacing(recording) as draft:
        sample.write_demo(draft, progress=advance)
    judged = _judge_one([recording], out, options_from(players=sample.PLAYERS), as_json, overlay)
    if not (as_json or no_browser):
        _open_for_a_person(judged.games[0].page_path)


@flags.with_game_flags
def judge(
    videos: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO...",
            help="A game filmed from above, in one file or several; or a folder of separate recordings.",
        ),
    ],
    options: Options,
    out: flags.Out = None,
    as_json: flags.Json = False,
    overlay: Overlay = None,
    trace: Trace = False,
    no_clips: Annotated[bool, typer.Option("--no-clips", help="Keep no video for the review.")] = False,
) -> None:
    """Judge a recorded game, or the round in a report's zip."""
    options = replace(options, trace=trace, clips=not no_clips)
    out = out or Path(f"moose-{videos[0].absolute().stem}")
    for video in videos:
        check_overlay(overlay, video)
    if len(videos) == 1 and videos[0].is_dir():
        _judge_folder(videos[0], out, options, as_json, overlay)
    elif len(videos) == 1 and videos[0].suffix.lower() == ".zip":
        _judge_report(videos[0], out, options, as_json, overlay)
    else:
        _judge_one(videos, out, options, as_json, overlay)


def _judge_one(
    videos: list[Path], out: Path, options: Options, as_json: bool, overlay: Path | None
) -> "JudgedRecording":
    from referee.cli.terminal import progress_bar
    from referee.seeing.recording import judge_recording

    with progress_bar("Judging") as advance:
        judged = judge_recording(videos, out, options, advance)
    _report(judged, as_json)
    if options.trace:
        tell(f"Trace: {out / TRACE_VIDEO}")
    if overlay:
        from referee.drawing.overlay import write_overlay

        with progress_bar("Writing the video") as advance:
            write_overlay(videos, [game.record for game in judged.games], overlay, advance)
        tell(f"Video: {overlay}")
    return judged


def _judge_report(path: Path, out: Path, options: Options, as_json: bool, overlay: Path | None) -> None:
    from referee.cli.terminal import progress_bar
    from referee.drawing.sharing import write_video
    from referee.practice.report import is_practice
    from referee.seeing.reporting import judge_report

    if replace(options, press_model=None, trace=False, clips=True) != Options():
        raise BadInput("report_with_flags")
    if is_practice(path):
        _judge_practice(path, options, as_json, overlay)
        return
    with progress_bar("Judging") as advance:
        again = judge_report(path, out, options, advance)
    _report(again.judged, as_json, again.as_json())
    for line in again.summary():
        tell(line)
    if overlay:
        write_video(again.judged.games[0].record_path, again.judged.games[0].record, overlay)
        tell(f"Video: {overlay}")


def _judge_practice(path: Path, options: Options, as_json: bool, overlay: Path | None) -> None:
    from referee.cli.terminal import progress_bar
    from referee.seeing.practice import judge_practice

    if overlay or options.trace:
        raise BadInput("practice_with_flags")
    with progress_bar("Judging") as advance:
        manifest, steps = judge_practice(path, options.press_model, advance)
    marks = [
        {"kind": step.prompt.kind, "mark": step.mark, "first_mark": first.mark}
        for step, first in zip(steps, manifest.steps, strict=True)
    ]
    if as_json:
        flags.print_json({"practice": {"steps": marks}})
        return
    for number, each in enumerate(marks, 1):
        print("{}. {kind}: {mark} (at the table: {first_mark})".format(number, **each))


def _report(judged: "JudgedRecording", as_json: bool, of_report: dict[str, object] | None = None) -> None:
    from referee.cli.terminal import print_account, tell_warnings
    from referee.record.names import printable

    for line in judged.about_earlier():
        tell(line)
    for number, game in enumerate(judged.games, 1):
        if not as_json:
            print(f"\nGame {number} of {len(judged.games)}\n" if len(judged.games) > 1 else "", end="")
            print_account(game.record)
        tell_warnings(game.record, may_end_open=of_report is not None)
        for line in (f"Record: {game.record_path}", f"Replay: {game.page_path}"):
            print(printable(line), file=sys.stderr if as_json else sys.stdout)
        tell(f"The game's folder takes {size_mb(game.record_path.parent)} MB.")
    if as_json:
        flags.print_json(judged.result() | ({"report": of_report} if of_report else {}))


def _judge_folder(folder: Path, out: Path, options: Options, as_json: bool, overlay: Path | None) -> None:
    from referee.batch import jobs_in, judge_all
    from referee.cli.terminal import progress_bar

    jobs, finished = jobs_in(folder, out), list["BatchResult"]()
    check_writable(out)
    with progress_bar(f"Judging {len(jobs)} recordings") as advance:
        for done in judge_all(jobs, options, overlay.name if overlay else None):
            finished.append(done)
            advance(len(finished), len(jobs), done.judged is not None)
    finished.sort(key=lambda done: done.job.recording)
    _report_folder(finished, as_json)
    if failed := [done for done in finished if done.judged is None]:
        first = " ".join(failed[0].problem.splitlines())
        raise BadInput("batch_failed", failed=len(failed), count=len(jobs), first=first)


def _report_folder(finished: list["BatchResult"], as_json: bool) -> None:
    from referee.record.names import printable

    if as_json:
        flags.print_json({"recordings": [done.as_json() for done in finished]})
        return
    for done in finished:
        for line in done.summary():
            print(printable(line))


def check_overlay(overlay: Path | None, video: Path) -> None:
    if overlay:
        check_output(overlay, "--video", OVERLAY_SUFFIXES, [video])


def check_output(path: Path, flag: str, suffixes: Sequence[str], recordings: Sequence[Path] = ()) -> None:
    if path.suffix.lower() not in suffixes or path.is_dir():
        endings = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
        raise BadInput("flag_ending", flag=flag, path=path, endings=endings)
    for recording in recordings:
        if path.exists() and recording.exists() and path.samefile(recording):
            raise BadInput("flag_overwrites_recording", flag=flag, recording=recording)
    check_writable(path.parent)


def _open_for_a_person(page: Path) -> None:
    """Without a desktop, `webbrowser` would start a text browser in the terminal."""
    import webbrowser

    has_desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if sys.stdout.isatty() and has_desktop:
        webbrowser.open(page.resolve().as_uri())
