"""The commands that a page has started.

Each is a process of its own: a camera's driver cannot crash the page, a long recording cannot slow it,
and the page can do exactly what the command line does.
"""

import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from referee.console import tell
from referee.errors import BadInput, Wordings, explained
from referee.jobs.messages import Failed, Message, Progress, Serving
from referee.user import HOME_PAGE_VARIABLE

Kind = Literal["play", "judge", "review", "demo", "tournament", "print", "video"]
State = Literal["working", "serving", "done", "failed", "stopped"]
Turn = AbstractContextManager[object]  # a job works only while it holds its turn

VIDEO_NICENESS = 10  # a live game must never wait for a video
STOP_PATIENCE_S = 30  # a live game writes its replay page as it stops
JOBS_KEPT = 50
# Ctrl-C and a closed window then reach the home page alone, and each command ends in good order after it.
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


@dataclass(frozen=True)
class Task:
    kind: Kind
    path: Path  # the folder or file that it works on
    commands: Sequence[Sequence[str | Path]]  # run in turn; the last may serve a page
    result: Path | None = None  # a file to download once they are done
    made_from: object = None  # if given, the result serves again for as long as this is the same


class Job:
    def __init__(self, task: Task, folder: Path | None, home_page: str, turn: Turn) -> None:
        self.id, self.task, self._turn = secrets.token_hex(12), task, turn
        self.state: State = "working"
        self.link = ""  # of the page that it serves
        self.problem: Wordings = {}
        self.progress: Progress | None = None
        self._folder, self._home_page = folder, home_page
        self._process: subprocess.Popen[bytes] | None = None
        self._stopping = False
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, name=f"{task.kind} job", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self.state in ("working", "serving")

    @property
    def file(self) -> Path | None:
        """Its result, once that is there to download."""
        return (
            self.task.result
            if self.state == "done" and self.task.result and self.task.result.is_file()
            else None
        )

    def ask_to_stop(self) -> None:
        with self._lock:
            self._stopping = True
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def stop(self) -> None:
        """Returns once its files are complete."""
        self.ask_to_stop()
        self._thread.join(STOP_PATIENCE_S)
        if self._thread.is_alive() and self._process:
            self._process.kill()
            self._thread.join(STOP_PATIENCE_S)

    def _run(self) -> None:
        try:
            with self._turn:
                succeeded = all(self._succeeds(command) for command in self.task.commands)
        except (OSError, ValueError) as error:  # the latter for an argument that holds a null character
            succeeded, self.problem = False, explained(error).wordings()
        for line in () if self._stopping else self.problem.get("terminal", "").splitlines():
            tell(line)
        self.state = "stopped" if self._stopping else "done" if succeeded else "failed"

    def _succeeds(self, command: Sequence[str | Path]) -> bool:
        with self._lock:
            if self._stopping:
                return False
            self._process = process = subprocess.Popen(
                [sys.executable, "-m", "referee.jobs.child", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=self._folder,
                env=os.environ | {HOME_PAGE_VARIABLE: self._home_page},
                start_new_session=True,
                creationflags=NO_CONSOLE,
            )
        self.progress = None
        if self.task.kind == "video" and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, VIDEO_NICENESS)
        with process:
            for line in process.stdout or ():
                with suppress(msgspec.DecodeError):  # a library printed it as Python started
                    self._hear(msgspec.json.decode(line, type=Message))
            process.wait()
        if process.returncode:
            self.problem = self.problem or BadInput("crashed", status=process.returncode).wordings()
        return not process.returncode

    def _hear(self, message: Message) -> None:
        match message:
            case Progress():
                self.progress = message
            case Serving():
                self.link, self.state = message.link, "serving"
            case Failed():
                self.problem = message.problem


class Jobs:
    def __init__(self, folder: Path | None = None, home_page: str = "", one_at_a_time: bool = False) -> None:
        self._folder, self._home_page = folder, home_page
        self._turn: Turn = threading.Lock() if one_at_a_time else nullcontext()
        self._jobs: list[Job] = []
        self._lock = threading.Lock()

    def start(self, task: Task) -> Job:
        """A second click on the same thing leads to the job that is already at it."""
        with self._lock:
            same = [job for job in self._jobs if (job.task.kind, job.task.path) == (task.kind, task.path)]
            for job in same[-1:]:
                if job.task.made_from == task.made_from and (job.is_running or (task.made_from and job.file)):
                    return job
            job, recent = Job(task, self._folder, self._home_page, self._turn), self._jobs[-JOBS_KEPT:]
            self._jobs = [*(each for each in self._jobs if each.is_running or each in recent), job]
            return job

    def find(self, job_id: str) -> Job | None:
        return next((job for job in self._jobs if job.id == job_id), None)

    def running(self, *kinds: Kind) -> list[Job]:
        return [job for job in self._jobs if job.is_running and (not kinds or job.task.kind in kinds)]

    def close(self) -> None:
        for job in (running := self.running()):
            job.ask_to_stop()
        for job in running:
            job.stop()
