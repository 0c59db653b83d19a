"""Judges users' reports again, so that each wrong call becomes a test case. `benchmarks.accuracy` runs it."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed

from benchmarks.scoring import Json, Score

PRACTICE_KINDS = {"card": "cards", "press": "presses", "hover": "hovers", "race": "races"}
# Any other mark is wrong.
PRACTICE_VERDICTS = {
    "right": "right",
    "too_close": "too close",
    "no_card": "missed",
    "no_hand": "missed",
    "unseen": "missed",
}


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
    result = json.loads(run.stdout)
    score.note("reports judged", "right", "")
    if "practice" in result:
        _score_practice(result["practice"]["steps"], score)
        return score
    found = result["report"]
    if found["right"] is None:
        # Without a correction, nobody knows the right answer, only that the first ruling was not it.
        score.check("uncorrected reports ruled differently", not found["same_as_first"], "as reported")
    else:
        score.check(
            "reported calls", found["right"], "as reported" if found["same_as_first"] else "another ruling"
        )
    return score


def _score_practice(steps: list[Json], score: Score) -> None:
    """Each prompt is its step's right answer. A card that nobody checked has none."""
    for number, step in enumerate(steps, 1):
        if (mark := step["mark"]) != "unchecked":
            kind = f"practice: {PRACTICE_KINDS[step['kind']]}"
            score.note(kind, PRACTICE_VERDICTS.get(mark, "wrong"), f"step {number}, {mark}")
