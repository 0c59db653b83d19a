"""What the commands tell people. Only the result goes to standard output."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console

from referee.account import account
from referee.console import tell as tell
from referee.jobs import messages
from referee.labels import labeller
from referee.record.events import Record
from referee.rules.game import rule
from referee.words import labelled, minutes

# Work done, work in all if that is known, and whether the input has proved good.
Advance = Callable[..., None]
LOGGED_STEPS = 100 if messages.channel else 4  # a page draws a bar


def print_account(record: Record) -> None:
    Console(highlight=False, soft_wrap=True).print(account(rule(record)))


def tell_warnings(record: Record, may_end_open: bool = False) -> None:
    outcome = rule(record)
    for warning in record.warnings:
        tell(f"Warning: {warning}")
    for notice in outcome.notices:
        label = "Warning" if notice.kind == "recording" else "Notice"
        tell(f"{label} at {minutes(notice.at_s)}: {labelled(notice.text, labeller(outcome))}")
    if outcome.racing and not may_end_open:
        tell(f"Warning: round {len(outcome.rounds) + 1} has no close line, so it is not ruled on.")


@contextmanager
def progress_bar(title: str) -> Iterator[Advance]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _ProgressLog(title).advance
        return
    columns = (
        progress.TextColumn(title),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    with progress.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total, *_: bar.update(task, completed=done, total=total)


class _ProgressLog:
    """Progress as log lines. It starts once the input has proved usable, so that an error stands alone."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._started_s = time.monotonic()
        self._steps = 0

    def advance(self, done: float, total: float | None, is_good: bool = True) -> None:
        share = done / total if total else 0.0
        if is_good and self._steps < int(share * LOGGED_STEPS) < LOGGED_STEPS:
            self._steps = int(share * LOGGED_STEPS)
            left_s = round((time.monotonic() - self._started_s) * (1 - share) / share)
            messages.send(messages.Progress(self._title, round(100 * share), left_s))
            tell(f"{self._title}: {share:.0%}, {timedelta(seconds=left_s)} left")
