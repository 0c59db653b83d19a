"""The pipeline that `judge` and `live` share: frames go in, and a record comes out."""

from dataclasses import replace

from referee.errors import BadInput
from referee.heap import give_back_free_memory
from referee.options import Options
from referee.rules.moose import FINES
from referee.seeing.game_recorder import GameRecorder
from referee.video.errors import as_bad_input
from vision.frames import Frame, Sound
from vision.observations import Observation
from vision.table import TokenSet
from vision.watcher import Setup, Watcher

TIDY_EVERY_S = 3.0


class Pipeline:
    def __init__(self, recorder: GameRecorder, reads_ahead: bool = False) -> None:
        self.recorder, self._tidied_at_s = recorder, 0.0
        with as_bad_input():
            self.watcher = Watcher(replace(watcher_setup(recorder.options), reads_ahead=reads_ahead))

    def feed(self, item: Frame | Sound) -> list[Observation]:
        if item.at_s > self._tidied_at_s + TIDY_EVERY_S:
            self._tidied_at_s = item.at_s
            give_back_free_memory()
        with as_bad_input():
            return self._noted(self.watcher.feed(item))

    def finish(self) -> list[Observation]:
        with as_bad_input():
            observations = self._noted(self.watcher.flush())
        self.recorder.finish()
        return observations

    def close(self) -> None:
        self.watcher.close()

    def _noted(self, observations: list[Observation]) -> list[Observation]:
        table = self.watcher.table
        self.recorder.note(observations, table.token_set if table else None)
        return observations


def watcher_setup(options: Options) -> Setup:
    with as_bad_input():
        known = TokenSet.load(options.set_path) if options.set_path else None
    return Setup(
        seats=tuple(player.clock for player in options.players),
        tokens=options.token_side,
        cards=options.card_side,
        known=known,
        moose=options.moose_place or options.moose,
        press_model=options.press_model,
        moose_rule=options.moose_rule,
        most_returned=max(FINES.values()) if options.moose_rule else 0,
    )


def no_table(name: object) -> BadInput:
    return BadInput("no_table", name=name)
