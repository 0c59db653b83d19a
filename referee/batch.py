"""Judges a folder of recordings in parallel, one on each core."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from referee.account import scoreline
from referee.drawing.overlay import write_overlay
from referee.errors import BadInput
from referee.labels import labeller
from referee.options import Options
from referee.result import Json
from referee.rules.game import rule
from referee.seeing.recording import JudgedRecording, judge_recording
from referee.words import labelled, say, verdict

VIDEO_SUFFIXES = {
    ".3gp",
    ".avi",
    ".flv",
    ".m2ts",
    ".m4v",
    ".mkv",
    ".mov",
    ".mp4",
    ".mpeg",
    ".mpg",
    ".mts",
    ".ts",
    ".webm",
    ".wmv",
}


@dataclass(frozen=True)
class BatchJob:
    recording: Path
    out: Path


@dataclass(frozen=True)
class BatchResult:
    job: BatchJob
    judged: JudgedRecording | None
    problem: str = ""

    def as_json(self) -> Json:
        if self.judged is None:
            return {"file": self.job.recording.name, "error": self.problem}
        return {"file": self.job.recording.name, "out": str(self.job.out), "result": self.judged.result()}

    def summary(self) -> Iterator[str]:
        yield self.job.recording.name
        yield from (f"  {line}" for line in self.problem.splitlines())
        yield from (f"  {line}" for line in (self.judged.about_earlier() if self.judged else ()))
        for game in self.judged.games if self.judged else ():
            outcome = rule(game.record)
            told = partial(say, label=labeller(outcome))
            yield f"  {verdict(outcome)} {scoreline(outcome.scores)}"
            yield from (f"  Round {number}: {told(call)}" for number, call in outcome.open_calls)
            yield from (f"  Round {number}: {told(doubt)}" for number, doubt in outcome.open_doubts)
            yield from (f"  Notice: {labelled(notice.text, labeller(outcome))}" for notice in outcome.notices)
            yield f"  Replay: {game.page_path}"


def jobs_in(folder: Path, out: Path) -> list[BatchJob]:
    try:
        # macOS leaves a hidden twin beside each file on a memory card.
        found = sorted(p for p in folder.iterdir() if p.suffix.lower() in VIDEO_SUFFIXES and p.name[0] != ".")
    except OSError as error:
        raise BadInput("folder_unreadable", folder=folder, cause=error.strerror) from None
    if not found:
        raise BadInput("folder_without_video", folder=folder)
    stems = Counter(path.stem.casefold() for path in found)
    return [
        BatchJob(p, out / (p.stem if stems[p.stem.casefold()] == 1 else f"{p.stem}-{p.suffix[1:]}"))
        for p in found
    ]


def judge_all(jobs: list[BatchJob], options: Options, overlay_name: str | None) -> Iterator[BatchResult]:
    """Yields each result as it finishes. One bad file does not stop the rest."""
    workers = Parallel(n_jobs=min(len(jobs), cpu_count()), batch_size=1, return_as="generator_unordered")
    yield from workers(delayed(_judge)(job, options, overlay_name) for job in jobs)


def _judge(job: BatchJob, options: Options, overlay_name: str | None) -> BatchResult:
    try:
        judged = judge_recording(job.recording, job.out, options)
        if overlay_name:
            write_overlay(job.recording, [game.record for game in judged.games], job.out / overlay_name)
    except BadInput as error:
        return BatchResult(job, None, str(error))
    return BatchResult(job, judged)
