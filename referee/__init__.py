"""An impartial camera referee for Press the Moose!

The names in `__all__` are the public interface, and keep working in later releases. All else may change.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from referee.errors import BadInput

__all__ = ["BadInput", "judge_video", "replay_record", "watch"]


def judge_video(
    video: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    players: str | None = None,
    tokens: str | None = None,
    cards: str | None = None,
    moose_rule: bool = True,
    any_fingers: bool = False,
    strict: bool = False,
) -> dict[str, Any]:
    """Does what `moose judge VIDEO --out OUT --json` does, and returns that result."""
    from referee.options import options_from
    from referee.seeing.recording import judge_recording

    options = options_from(
        players=players,
        tokens=tokens,
        cards=cards,
        no_moose_rule=not moose_rule,
        any_fingers=any_fingers,
        strict=strict,
    )
    if Path(video).suffix.lower() == ".zip":
        from referee.seeing.reporting import judge_report

        return judge_report(Path(video), Path(out), options).judged.result()
    return judge_recording(Path(video), Path(out), options).result()


def replay_record(record: str | os.PathLike[str]) -> dict[str, Any]:
    """Returns what `moose replay RECORD --json` prints. It loads no vision library."""
    from referee.record.reading import read_record
    from referee.result import result_json
    from referee.rules.game import rule

    return result_json(rule(read_record(Path(record))))


def watch(url: str) -> Iterator[dict[str, Any]]:
    """Yields the events of the table page at `url`, from its game's start until the referee stops."""
    from referee.following import events_from

    return events_from(url)
