"""Videos, pictures and reports that people ask for on the page.

Each is made by the `moose` command in a process of its own, so that a live game never waits for one.
"""

import os
import re
import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from referee.errors import Refused
from referee.folder import SHARED
from referee.languages import Language
from referee.live.store import GameSnapshot
from referee.record.events import Count, Name
from referee.reports.archive import LONGEST_NOTE

MOST_QUEUED_EXPORTS = 5
NICENESS = 10


class ExportRequest(Struct, frozen=True):
    kind: Literal["video", "highlights", "clip", "picture", "report"]
    round: Count = 1
    token: Name | None = None
    note: Annotated[str, Meta(max_length=LONGEST_NOTE)] = ""


@dataclass
class ExportJob:
    path: Path
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    state: Literal["working", "done", "failed"] = "working"
    percent: int = 0
    error: str = ""
    reproduced: bool = True  # of a report

    def as_json(self) -> dict[str, object]:
        facts = {"id": self.id, "state": self.state, "percent": self.percent, "error": self.error}
        with suppress(OSError):
            if self.state == "done":
                facts |= {"name": self.path.name, "bytes": self.path.stat().st_size}
        return facts | {"reproduced": self.reproduced}


class ExportQueue:
    """Runs one export at a time. A repeated request for an unchanged game returns the earlier job."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[object, ...], ExportJob] = {}
        self._asking, self._working = threading.Lock(), threading.Lock()

    def ask(self, game: GameSnapshot, export: ExportRequest, language: Language) -> ExportJob:
        key = game.tag, len(game.record.events), export, language
        with self._asking:
            job = self._jobs.get(key)
            if job and (job.state == "working" or (job.state == "done" and job.path.exists())):
                return job
            if sum(each.state == "working" for each in self._jobs.values()) >= MOST_QUEUED_EXPORTS:
                raise Refused("busy_making")
            path, arguments = _command(game, export, language)
            job = self._jobs[key] = ExportJob(path)
        threading.Thread(target=self._make, args=(job, arguments), name="export", daemon=True).start()
        return job

    def find(self, job_id: str) -> ExportJob | None:
        with self._asking:
            return next((job for job in self._jobs.values() if job.id == job_id), None)

    def _make(self, job: ExportJob, arguments: list[str]) -> None:
        with self._working:
            try:
                job.state = "done" if _run(job, arguments) else "failed"
            except (OSError, ValueError) as error:
                job.error, job.state = str(error), "failed"


def _command(game: GameSnapshot, export: ExportRequest, language: Language) -> tuple[Path, list[str]]:
    record = game.path.absolute()
    folder, number = record.with_name(SHARED), f"--round={export.round}"
    if export.kind == "report":
        path = folder / f"moose-report-round-{export.round}.zip"
        return path, ["report", str(record), number, f"--out={path}", f"--note={export.note}", "--json"]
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


def _run(job: ExportJob, arguments: list[str]) -> bool:
    """The child stops when its standard input closes, as it does when this process ends."""
    pipe, is_report = subprocess.PIPE, arguments[0] == "report"
    command = [sys.executable, "-m", "referee.home.child", *arguments]
    output = pipe if is_report else subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=pipe, stdout=output, stderr=pipe, encoding="utf-8", errors="replace"
    ) as child:
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child.pid, NICENESS)
        told = []
        for line in child.stderr or ():
            if progress := re.search(r": (\d+)%, ", line):
                job.percent = int(progress[1])
            else:
                told.append(line.strip())
        if child.wait():
            job.error = " ".join(told[-2:]).rpartition("moose: ")[2]
        elif child.stdout:
            job.reproduced = msgspec.json.decode(child.stdout.read())["reproduced"]
        return not child.returncode
