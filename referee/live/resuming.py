"""`moose live --resume`: where the saved game goes on."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from referee.folder import RECORD, records_in
from referee.options import Options
from referee.record.events import Control
from referee.record.reading import read_record
from referee.record.writing import last_time_s
from referee.seeing.camera import CameraFeed
from referee.seeing.live import LiveGameRecorder
from referee.seeing.resuming import controls_in, rematch_options


@dataclass
class Rerun:
    """What people did when this recording was last watched, which is done again."""

    start_s: float = 0.0  # earlier footage belongs to earlier games
    pauses: deque[Control] = field(default_factory=deque)  # those that are still to come


def resumed(out: Path, options: Options, feed: CameraFeed) -> tuple[LiveGameRecorder, Rerun]:
    """A recording is judged again from its start, with the same pauses."""
    record, controls, rerun = read_record(out / RECORD), controls_in(out), Rerun()
    again = feed.camera.is_file and record.game.source == options.source
    if again:
        rerun.start_s = max((c.at_s for c in controls if c.action in ("start", "rematch")), default=0.0)
        feed.hurry_to(max(last_time_s(record), rerun.start_s))
    if rematch := next((line for line in controls if line.action == "rematch"), None):
        # The referee stopped before the next game's first card.
        recorder = LiveGameRecorder(out, rematch_options(read_record(records_in(out)[-1]), options))
        if again:
            recorder.note_control("start", rematch.at_s)
        return recorder, rerun
    if again:
        rerun.pauses.extend(line for line in controls if line.action in ("pause", "go_on"))
    return LiveGameRecorder.resume(out, options, again), rerun
