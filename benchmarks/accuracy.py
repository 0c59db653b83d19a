"""Judges seeded simulated games with `moose judge`, and scores the rulings against their truth.

python -m benchmarks.accuracy [SET] [--first-seed N] [--games N] [-v] [--clips DIR] [--store]
python -m benchmarks.accuracy --reports DIR
"""

import hashlib
import json
import math
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer
from joblib import Parallel, delayed
from rich.console import Console
from rich.table import Table

from benchmarks.games import (
    habits_set,
    hard_set,
    hidden_set,
    lively_set,
    quick_lively_set,
    quick_set,
    races_set,
    unseen_pace_set,
)
from benchmarks.reports import measure_reports
from benchmarks.scoring import CLOSE_MS, Json, Score, score_game
from samples.film import Film
from samples.script import Script

SetName = Literal["quick", "quick-lively", "races", "hard", "lively", "unseen-pace", "hidden", "habits"]
SETS = {"quick": quick_set, "quick-lively": quick_lively_set, "races": races_set, "hard": hard_set}
# These can be made from any seeds.
SEEDED_SETS = {
    "lively": lively_set,
    "unseen-pace": unseen_pace_set,
    "hidden": hidden_set,
    "habits": habits_set,
}

STORED = Path(__file__).with_name("accuracy.json")

_VERDICTS = ("right", "too close", "wrong", "missed", "invented")
# OpenCV picks its routines by the processor, and they round differently. That moves landing times by a
# millisecond or two, and a single margin by far more, so the comparison with the stored table has slack.
_SLACK_MS, _SLACK_SHARE = 2.0, 0.25  # a median may grow by the larger of the two
_SLACK_CASES = {"margins that cover": 1, "awards": 1, "final scores": 1}
_LIVELY_SLACK = 1  # more cases of every kind, since a half-hidden hand can tip either way
_CLOSE_CONTESTS = f"contests under {CLOSE_MS} ms"


def clip(script: Script, name: str, folder: Path) -> Path:
    """Films the script, unless the folder has it from the same script and simulator."""
    sources = sorted(resources.files("samples").iterdir(), key=str)
    recipe = b"".join(
        [repr(script).encode(), *(source.read_bytes() for source in sources if source.is_file())]
    )
    video = folder / f"{name}-{hashlib.sha256(recipe).hexdigest()[:8]}.mp4"
    # The truth is written last, so an interrupted clip is made again.
    if not video.with_suffix(".truth.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        Film(script).write(video)
    return video


def judge(video: Path, score: Score) -> None:
    truth = json.loads(video.with_suffix(".truth.json").read_bytes())
    with TemporaryDirectory() as out:
        flags = [*truth["args"], "--json", "--out", out]
        command = [sys.executable, "-m", "referee", "judge", str(video), *flags]
        run = subprocess.run(command, capture_output=True, check=False)
        if run.returncode:
            score.note("clips", "missed", run.stderr.decode(errors="replace").strip()[-300:])
            score_game(truth, {}, [], score)
            return
        record = [json.loads(line) for line in Path(out, "game.jsonl").read_bytes().splitlines()]
    score_game(truth, json.loads(run.stdout), record, score)


def measure(scripts: dict[str, Script], folder: Path, verbose: bool = False, jobs: int = 1) -> Json:
    total = Score()
    scores = Parallel(jobs, return_as="generator")(
        delayed(_scored)(*each, folder) for each in scripts.items()
    )
    for name, score in zip(scripts, scores, strict=True):
        total.add(score)
        print(
            f"{name}: {len(score.mistakes)} mistakes", *score.mistakes * verbose, sep="\n  ", file=sys.stderr
        )
    return total.table()


def _scored(name: str, script: Script, folder: Path) -> Score:
    judge(clip(script, name, folder), score := Score())
    return score


def shortfalls(table: Json, stored: Json, which: str = "quick") -> list[str]:
    """How the table is worse than the stored one."""
    found, spare = [], _LIVELY_SLACK * (which == "quick-lively")
    for kind in sorted({*stored["counts"], *table["counts"]}):
        now, before = (each["counts"].get(kind, {}) for each in (table, stored))
        found += (f"{kind}: {loss}" for loss in _losses(kind, Counter(now), Counter(before), spare))
    for name, before_ms in stored["median_ms"].items():
        if (now_ms := table["median_ms"].get(name, 0)) > before_ms + max(_SLACK_MS, _SLACK_SHARE * before_ms):
            found.append(f"median {name}: {now_ms} ms, up from {before_ms}")
    return found


def _losses(kind: str, now: Counter[str], before: Counter[str], spare: int) -> Iterator[str]:
    is_contest = kind.startswith("contests")
    slack = _flips_allowed(kind, before.total()) if is_contest else _SLACK_CASES.get(kind, 0)
    if now["right"] < before["right"] - slack - spare:
        yield f"{now['right']} right, down from {before['right']}"
    # A contest's slack is only for "too close". Giving it to the wrong player, or to nobody, has none.
    for verdict in ("wrong", "missed", "invented") if is_contest else ("invented",):
        if now[verdict] > before[verdict] + spare * (verdict != "wrong"):
            yield f"{now[verdict]} {verdict}, up from {before[verdict]}"


def _flips_allowed(kind: str, contests: int) -> int:
    """How many contests may go from right to "too close" by rounding alone.

    Chance differences grow as the square root of the count. Any close race can tip either way, and a clear
    one only when a press gets an unusually wide margin.
    """
    flips = math.isqrt(contests)
    return flips if kind == _CLOSE_CONTESTS else max(1, flips // 2)


def stored_tables() -> dict[str, Json]:
    return json.loads(STORED.read_bytes()) if STORED.exists() else {}


def _show(table: Json) -> None:
    shown = Table("", "cases", "share right", *_VERDICTS, box=None)
    for kind, counts in table["counts"].items():
        cases = sum(counts.values()) - counts.get("invented", 0)
        share = f"{counts.get('right', 0) / cases:.1%}" if cases else ""
        shown.add_row(kind, str(cases), share, *(str(counts.get(verdict, "")) for verdict in _VERDICTS))
    Console(width=100).print(
        shown, *(f"median {name}: {ms} ms\n" for name, ms in table["median_ms"].items()), sep=""
    )


def main(
    which: Annotated[SetName, typer.Argument()] = "quick",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List the mistakes.")] = False,
    clips: Annotated[Path | None, typer.Option(help="Keep the clips here, and use them again.")] = None,
    store: Annotated[bool, typer.Option(help="Make this run the stored table.")] = False,
    first_seed: Annotated[int | None, typer.Option(min=0, help="Play other games than the usual.")] = None,
    games: Annotated[int | None, typer.Option(min=1, help="How many.")] = None,
    reports: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Judge this folder's report zips instead."),
    ] = None,
) -> None:
    """Measure accuracy on simulated games. Ends with status 1 if it is below the stored table."""
    if reports:
        _show(measure_reports(reports, jobs=-1))
        return
    chosen = {
        key: value for key, value in (("first_seed", first_seed), ("count", games)) if value is not None
    }
    if chosen and (store or which in SETS):
        raise typer.BadParameter(
            f"--first-seed and --games go with {', '.join(SEEDED_SETS)}, and not with --store."
        )
    scripts = SETS[which]() if which in SETS else SEEDED_SETS[which](**chosen)
    with TemporaryDirectory() as scratch:
        table = measure(scripts, clips or Path(scratch), verbose, jobs=-1)
    _show(table)
    if chosen:
        return  # the stored table is of other games
    tables = stored_tables()
    if store:
        STORED.write_text(json.dumps(tables | {which: table}, indent=2) + "\n", encoding="utf-8")
    elif worse := shortfalls(table, tables.get(which, table), which):
        print("Below the stored table:", *worse, sep="\n  ")
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
