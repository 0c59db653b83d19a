"""Videos, pictures and reports that people ask for on the page.

Each is made by the `moose` command in a process of its own, so that a live game never waits for one.
"""

import threading
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from referee.errors import Refused
from referee.folder import SHARED
from referee.jobs.job import Job, Task
from referee.languages import Language
from referee.live.store import GameSnapshot
from referee.record.events import Count, Name
from referee.reports.archive import LONGEST_NOTE, unpacked

MOST_QUEUED_EXPORTS = 5


class ExportRequest(Struct, frozen=True):
    kind: Literal["video", "highlights", "clip", "picture", "report"]
    round: Count = 1
    token: Name | None = None
    note: Annotated[str, Meta(max_length=LONGEST_NOTE)] = ""


class ExportQueue:
    """Runs one export at a time. A repeated request for an unchanged game returns the earlier job."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[object, ...], Job] = {}
        self._asking, self._working = threading.Lock(), threading.Lock()

    def ask(self, game: GameSnapshot, export: ExportRequest, language: Language) -> Job:
        key = game.tag, len(game.record.events), export, language
        with self._asking:
            if (job := self._jobs.get(key)) and (job.is_running or job.file):
                return job
            if sum(each.is_running for each in self._jobs.values()) >= MOST_QUEUED_EXPORTS:
                raise Refused("busy_making")
            path, command = _command(game, export, language)
            job = self._jobs[key] = Job(Task("video", path, [command], result=path), turn=self._working)
            return job

    def find(self, job_id: str) -> Job | None:
        with self._asking:
            return next((job for job in self._jobs.values() if job.id == job_id), None)


def as_json(job: Job) -> dict[str, object]:
    percent = job.progress.percent if job.progress else 0
    facts = {"id": job.id, "state": job.state, "percent": percent, "error": job.problem, "reproduced": True}
    if file := job.file:
        facts |= {"name": file.name, "bytes": file.stat().st_size}
        if file.suffix == ".zip":
            with unpacked(file) as report:
                facts["reproduced"] = report.manifest.reproduced
    return facts


def _command(game: GameSnapshot, export: ExportRequest, language: Language) -> tuple[Path, list[str]]:
    record = game.path.absolute()
    folder, number = record.with_name(SHARED), f"--round={export.round}"
    if export.kind == "report":
        path = folder / f"moose-report-round-{export.round}.zip"
        return path, ["report", str(record), number, f"--out={path}", f"--note={export.note}"]
    replay = ["replay", str(record), f"--lang={language}"]
    if export.kind in ("video", "highlights"):
        path = folder / f"moose-{export.kind}-{language}.mp4"
        return path, [*replay, f"--{export.kind}={path}"]
    calls = [
        call.token for ruled in game.outcome.rounds[export.round - 1 : export.round] for call in ruled.calls
    ]
    if export.token not in calls:
        raise Refused("no_such_race")
    suffix = "mp4" if export.kind == "clip" else "jpg"
    path = folder / f"moose-finish-{export.round}-{calls.index(export.token) + 1}-{language}.{suffix}"
    return path, [*replay, f"--finish={path}", number, f"--token={export.token}"]
