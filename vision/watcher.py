"""The streaming pipeline: frames and sound go in, observations come out."""

import math
from dataclasses import dataclass
from pathlib import Path

from vision.frames import Frame, Sound
from vision.kinds import Point, Side
from vision.observations import CardSeen, Observation, Phase, TableSeen, TokenMoved
from vision.play.game import Game
from vision.play.hands import HandReader, Landmarker
from vision.play.places import Places
from vision.play.scene import Scene
from vision.play.seats import Seats
from vision.play.slaps import Ear
from vision.play.stage import Stage
from vision.play.stills import still
from vision.play.timing import Timekeeper
from vision.play.views import History, Scales, View
from vision.press_form import PressModel
from vision.table import Table, TokenSet, learn_table

LOOK_EVERY_S = 1.0


@dataclass(frozen=True)
class Setup:
    seats: tuple[float, ...] = ()  # clock positions; none means that they are found
    tokens: Side = "colour"
    cards: Side = "colour"
    known: TokenSet | None = None
    moose: str | None = None
    press_model: Path | None = None


class Watcher:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._press_model = PressModel.load(setup.press_model)
        self._landmarker = Landmarker()
        self._ear, self._timekeeper = Ear(), Timekeeper()
        self._game: Game | None = None
        self._unreported: TableSeen | None = None
        self._looked_at_s = self._now_s = -math.inf

    @property
    def phase(self) -> Phase:
        return "looking" if self._game is None else self._game.phase

    @property
    def table(self) -> Table | None:
        return None if self._game is None else self._game.stage.places.table

    @property
    def seats(self) -> tuple[float, ...]:
        return self._setup.seats if self._game is None else tuple(self._game.stage.seats.clocks)

    @property
    def places(self) -> dict[str, Point]:
        if self._game is None:
            return {}
        stage = self._game.stage
        return {token: stage.scales.to_full(place) for token, place in stage.places.lying.copy().items()}

    def feed(self, item: Frame | Sound) -> list[Observation]:
        if isinstance(item, Sound):
            self._ear.hear(item)
            return []
        self._now_s = item.at_s
        if self._game is None:
            self._look(item)
            return []
        return self._reported(self._game.feed(item))

    def flush(self) -> list[Observation]:
        return [] if self._game is None else self._reported(self._game.close_round(self._now_s), ending=True)

    def close(self) -> None:
        self._landmarker.close()

    def _look(self, frame: Frame) -> None:
        if frame.at_s < self._looked_at_s + LOOK_EVERY_S:
            return
        self._looked_at_s = frame.at_s
        table = learn_table(frame.bgr(), self._setup.tokens, self._setup.known)
        if table is not None:
            self._begin(table, frame)

    def _begin(self, table: Table, frame: Frame) -> None:
        scales = Scales.suiting(frame.size_px, table.token_px)
        scene = Scene(frame, scales, [scales.from_full(piece.centre) for piece in table.tokens.values()])
        seats = Seats(self._setup.seats, scales.work_px)
        hands = HandReader(self._landmarker, scales.token_px)
        places, history = Places(table, scene, seats, View(frame, scales.work_px)), History(scales.work_px)
        stage = Stage(
            scales, history, scene, places, seats, hands, self._ear, self._timekeeper, self._press_model
        )
        self._game = Game(stage, self._setup.cards, frame, table.moose)
        named = self._setup.moose in table.tokens
        self._unreported = TableSeen(
            at_s=frame.at_s,
            size_px=frame.size_px,
            token_px=table.token_px,
            tokens={token: piece.centre for token, piece in table.tokens.items()},
            token_jpegs=table.token_set.jpegs,
            moose=self._setup.moose if named and self._setup.moose else table.moose,
            moose_is_clear=named or table.moose_is_clear,
            picture=still(frame.at_s, frame.bgr(), (0, 0, *frame.size_px)),
        )

    def _reported(self, seen: list[Observation], ending: bool = False) -> list[Observation]:
        assert self._game is not None
        if self._unreported is not None:
            if not ending and not any(isinstance(each, CardSeen) for each in seen):
                return []
            seen = [self._unreported, *(each for each in seen if not isinstance(each, TokenMoved))]
            self._unreported = None
        return [*self._game.stage.seats.news(), *seen]
