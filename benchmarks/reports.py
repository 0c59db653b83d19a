"""Judges users' reports again, so that each wrong call becomes a test case. `benchmarks.accuracy` runs it."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed

from benchmarks.scoring import Json, Score


def measure_reports(folder: Path, jobs: int = 1) -> Json:
    zips = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".zip" and path.name[0] != ".")
    total = Score()
    for path, score in zip(
        zips, Parallel(jobs, return_as="generator")(map(delayed(_scored), zips)), strict=True
    ):
        total.add(score)
        print(f"{path.name}: {'; '.join(score.mistakes) or 'right'}", file=sys.stderr)
    return total.table()


def _scored(path: Path) -> Score:
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "referee", "judge", str(path), "--json", "--no-clips", "--out", out]
        run = subprocess.run(command, capture_output=True, check=False)
    score = Score()
    if run.returncode:
        score.note("reports judged", "missed", " ".join(run.stderr.decode(errors="replace").split())[-300:])
        return score
    found = json.loads(run.stdout)["report"]
    score.note("reports judged", "right", "")
    if found["right"] is None:
        # Without a correction, nobody knows the right answer, only that the first ruling was not it.
        score.check("uncorrected reports ruled differently", not found["same_as_first"], "as reported")
    else:
        score.check(
            "reported calls", found["right"], "as reported" if found["same_as_first"] else "another ruling"
        )
    return score
