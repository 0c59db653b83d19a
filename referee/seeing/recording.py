"""Judging a recording, in one file or several, from end to end."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from referee.console import tell
from referee.errors import BadInput
from referee.folder import RECORD, check_writable, claimed, records_in
from referee.options import Options
from referee.record.clips import Clips
from referee.record.events import End, Record
from referee.record.reading import read_record
from referee.record.writing import RecordWriter
from referee.rejudging import carry_over, is_same_game
from referee.replay.page import write_replay
from referee.result import Json, result_json
from referee.rules.game import rule
from referee.seeing.game_recorder import GameRecorder
from referee.seeing.pipeline import Pipeline, no_table
from referee.seeing.tracing import tracing
from referee.video.clips import ClipRecorder
from referee.video.errors import as_bad_input
from referee.video.joined import JoinedVideo
from vision.observations import Notice
from vision.watcher import Tracer

# Seconds done, seconds in all if the file says, and whether a game has been found yet.
Progress = Callable[[float, float | None, bool], None]


@dataclass(frozen=True)
class JudgedGame:
    record: Record
    record_path: Path
    page_path: Path


@dataclass(frozen=True)
class JudgedRecording:
    games: tuple[JudgedGame, ...]
    earlier: Path | None  # where a game that was in the folder has gone
    kept: int = 0  # of that game's corrections
    dropped: tuple[str, ...] = ()  # those that no longer apply

    def result(self) -> Json:
        first, *others = (result_json(rule(game.record)) for game in self.games)
        return first | {"other_games": others} if others else first

    def about_earlier(self) -> list[str]:
        lines = [f"The game that was in that folder is now in {self.earlier}"] if self.earlier else []
        lines += [f"Corrections and names kept from it: {self.kept}."] if self.kept else []
        return lines + [f"Not kept: {correction}" for correction in self.dropped]


def judge_recording(
    files: Path | Sequence[Path], out: Path, options: Options, progress: Progress | None = None
) -> JudgedRecording:
    """Several files are one recording, in the order of filming."""
    check_writable(out)
    with claimed(out), JoinedVideo.of_files([files] if isinstance(files, Path) else files) as video:
        recorder = GameRecorder(out, replace(options, source=video.name), expects_end=True)
        try:
            watch(video, recorder, progress, keep_clips=options.clips)
        except KeyboardInterrupt:
            for path in recorder.records:
                write_replay(path)  # it says that the game is unfinished
            raise
        finally:
            originals = [(part.path, part.starts_at_s or 0.0) for part in video.parts]
            for path in recorder.records:
                with suppress(BadInput, OSError):  # the clips will do without
                    Clips(path, read_record(path).game.id).save_originals(originals)
        return conclude(recorder, " + ".join(str(part.path) for part in video.parts))


def watch(
    video: JoinedVideo,
    recorder: GameRecorder,
    progress: Progress | None,
    tracer: Tracer | None = None,
    keep_clips: bool = True,
    until_s: float = math.inf,
) -> None:
    with as_bad_input(), closing(Pipeline(recorder, reads_ahead=True)) as pipeline, ExitStack() as files:
        if recorder.options.trace:
            tracer = files.enter_context(tracing(recorder.out, video.size_px))
        pipeline.watcher.tracer = tracer
        clips = files.enter_context(closing(ClipRecorder(tell))) if keep_clips else None
        at_s, start_s = 0.0, video.parts[0].starts_at_s or 0.0
        for item in video.between(-math.inf, until_s):
            if clips:
                clips.add(item)
            if pipeline.feed(item) and clips and recorder.writer:
                clips.follow(recorder.writer.path, recorder.writer.record)
            at_s = max(at_s, item.at_s)
            if progress:
                progress(at_s - start_s, video.duration_s, bool(recorder.records))
        pipeline.finish()
        recorder.note(Notice(at_s, "recording", warning) for warning in video.warnings)
        recorder.note([Notice(at_s, "file_order", video.order_doubt)] if video.order_doubt else [])
        if clips and recorder.writer:
            clips.follow(recorder.writer.path, recorder.writer.record)


def conclude(recorder: GameRecorder, name: str | None = None) -> JudgedRecording:
    """Carries over the corrections of an earlier run that still apply, and writes the replay pages."""
    if not recorder.records:
        raise no_table(name or recorder.options.source)
    kept, dropped, writers = 0, list[str](), [RecordWriter.open(path) for path in recorder.records]
    for path in _judged_before(recorder.earlier):
        try:
            old = read_record(path)
        except BadInput:
            dropped.append(f"anything in {path}, which cannot be read")
            continue
        writer = next((writer for writer in writers if is_same_game(old, writer.record)), None)
        carried = carry_over(old, writer.record if writer else None)
        if writer and carried.lines:
            writer.append(*carried.lines)
        kept, dropped = kept + len(carried.lines), [*dropped, *carried.dropped]
    for writer in writers:
        if writer.record.is_unfinished:
            writer.append(End())
    games = (JudgedGame(writer.record, writer.path, write_replay(writer.path)) for writer in writers)
    return JudgedRecording(tuple(games), recorder.earlier, kept, tuple(dropped))


def _judged_before(shelf: Path | None) -> list[Path]:
    """The last run's records. One that was stopped took over no corrections, so the run before counts too."""
    if shelf is None or not (shelf / RECORD).exists():
        return []
    with suppress(BadInput):
        if read_record(shelf / RECORD).is_unfinished:
            return _judged_before(shelf.with_name(str(int(shelf.name) - 1))) + records_in(shelf)
    return records_in(shelf)
