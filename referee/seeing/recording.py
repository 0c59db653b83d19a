"""Judging a recording, in one file or several, from end to end."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from referee.folder import check_writable, claimed
from referee.options import Options
from referee.record.events import Record
from referee.record.reading import read_record
from referee.replay.page import write_replay
from referee.result import Json, result_json
from referee.rules.game import rule
from referee.seeing.joined import JoinedVideo
from referee.seeing.judging import Judging, as_bad_input, no_table
from referee.seeing.scribe import Scribe
from referee.seeing.tracing import tracing
from vision.observations import Notice

# Seconds done, seconds in all if the file says, and whether a game has been found yet.
Progress = Callable[[float, float | None, bool], None]


@dataclass(frozen=True)
class JudgedGame:
    record: Record
    record_path: Path
    page_path: Path


@dataclass(frozen=True)
class Judged:
    games: tuple[JudgedGame, ...]
    earlier: Path | None  # where a game that was in the folder has gone

    def result(self) -> Json:
        first, *others = (result_json(rule(game.record)) for game in self.games)
        return first | {"other_games": others} if others else first


def judge_recording(
    files: Path | Sequence[Path], out: Path, options: Options, progress: Progress | None = None
) -> Judged:
    """Several files are one recording, in the order given."""
    check_writable(out)
    with claimed(out), JoinedVideo.of_files([files] if isinstance(files, Path) else files) as video:
        return _judge(video, out, options, progress)


def _judge(video: JoinedVideo, out: Path, options: Options, progress: Progress | None) -> Judged:
    scribe = Scribe(out, replace(options, source=video.name))
    with as_bad_input(), closing(Judging(scribe)) as judging, ExitStack() as files:
        if options.trace:
            judging.watcher.tracer = files.enter_context(tracing(out, video.size_px))
        at_s = 0.0
        for item in video:
            judging.feed(item)
            video.wanted_px = judging.watcher.wanted_px
            at_s = max(at_s, item.at_s)
            if progress:
                progress(at_s, video.duration_s, bool(scribe.records))
        judging.finish()
        scribe.note(Notice(at_s, "recording", warning) for warning in video.warnings)
    if not scribe.records:
        raise no_table(" + ".join(str(part.path) for part in video.parts))
    games = (JudgedGame(read_record(record), record, write_replay(record)) for record in scribe.records)
    return Judged(tuple(games), scribe.earlier)
