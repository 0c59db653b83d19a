"""Videos, pictures and reports that people ask for on the page.

Each is made by the `moose` command in a process of its own, so that a live game never waits for one.
"""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from referee.errors import Refused
from referee.folder import SHARED
from referee.jobs.job import Job, Task
from referee.languages import Language, Place
from referee.live.store import GameSnapshot
from referee.record.events import Count, Name
from referee.reports.archive import LONGEST_NOTE, unpacked


class ExportRequest(Struct, frozen=True):
    kind: Literal["video", "highlights", "clip", "picture", "report"]
    round: Count = 1
    token: Name | None = None
    note: Annotated[str, Meta(max_length=LONGEST_NOTE)] = ""


def as_json(job: Job, place: Place) -> dict[str, object]:
    percent, error = job.progress.percent if job.progress else 0, job.problem.get(place, "")
    facts = {"id": job.id, "state": job.state, "percent": percent, "error": error, "reproduced": True}
    if file := job.file:
        facts |= {"name": file.name, "bytes": file.stat().st_size}
        if file.suffix == ".zip":
            with unpacked(file) as report:
                facts["reproduced"] = report.manifest.reproduced
    return facts


def film(record: Path, kind: Literal["video", "highlights"], language: Language) -> Task:
    path = record.with_name(SHARED) / f"moose-{kind}-{language}.mp4"
    return Task("video", path, [["replay", record, f"--lang={language}", f"--{kind}={path}"]], result=path)


def task_for(game: GameSnapshot, export: ExportRequest, language: Language) -> Task:
    record, number = game.path.absolute(), f"--round={export.round}"
    if export.kind == "video" or export.kind == "highlights":
        return film(record, export.kind, language)
    if export.kind == "report":
        path = record.with_name(SHARED) / f"moose-report-round-{export.round}.zip"
        command = ["report", str(record), number, f"--out={path}", f"--note={export.note}"]
        return Task("video", path, [command], result=path)
    calls = [
        call.token for ruled in game.outcome.rounds[export.round - 1 : export.round] for call in ruled.calls
    ]
    if export.token not in calls:
        raise Refused("no_such_race")
    race, suffix = calls.index(export.token) + 1, "mp4" if export.kind == "clip" else "jpg"
    path = record.with_name(SHARED) / f"moose-finish-{export.round}-{race}-{language}.{suffix}"
    flags = [f"--lang={language}", f"--finish={path}", number, f"--token={export.token}"]
    return Task("video", path, [["replay", record, *flags]], result=path)
