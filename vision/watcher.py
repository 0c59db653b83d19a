"""The streaming pipeline: frames and sound go in, observations come out."""

import math
from dataclasses import dataclass
from pathlib import Path

from vision.frames import Frame, Sound
from vision.kinds import Point, Side, Size
from vision.observations import CardSeen, Observation, Phase, TableSeen, TokenMoved
from vision.play import notices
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

LOOK_EVERY_S = 0.5
LONGEST_WAIT_S = 2.0  # looks become rarer while there is no table, because each is slow
FULL_SET = 45
MOST_OF_THE_SET, NEARLY_ALL = 0.8, 0.97


@dataclass(frozen=True)
class Setup:
    seats: tuple[float, ...] = ()  # clock positions; none means that they are found
    tokens: Side = "colour"
    cards: Side = "colour"
    known: TokenSet | None = None
    moose: str | None = None
    press_model: Path | None = None


class Watcher:
    """Until a game's first card shows, its table is learnt again whenever people have changed it."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._press_model = PressModel.load(setup.press_model)
        self._landmarker = Landmarker()
        self._ear, self._timekeeper = Ear(), Timekeeper()
        self._seats = Seats(setup.seats)
        self._known = setup.known
        self._game: Game | None = None
        self._unreported: TableSeen | None = None
        self._games = 0
        self._is_lost = self._saw_wrong_side = False
        self._wait_s = LOOK_EVERY_S
        self._looked_at_s = self._now_s = -math.inf

    @property
    def phase(self) -> Phase:
        return "looking" if self._game is None else self._game.phase

    @property
    def table(self) -> Table | None:
        return None if self._game is None else self._game.stage.places.table

    @property
    def seats(self) -> tuple[float, ...]:
        return tuple(self._seats.clocks)

    @property
    def places(self) -> dict[str, Point]:
        if self._game is None:
            return {}
        stage = self._game.stage
        return {token: stage.scales.to_full(place) for token, place in stage.places.lying.copy().items()}

    @property
    def wanted_px(self) -> tuple[Size, ...]:
        """The sizes at which it is likely to look at the next frames."""
        if self._game is None:
            return ()
        scales = self._game.stage.scales
        # Full-size copies of all waiting frames would take too much memory.
        is_light = self._game.is_racing and scales.work_px != scales.full_px
        return (scales.small_px, scales.work_px) if is_light else (scales.small_px,)

    def feed(self, item: Frame | Sound) -> list[Observation]:
        if isinstance(item, Sound):
            self._ear.hear(item)
            return []
        self._now_s = item.at_s
        seen = [] if self._game is None else self._reported(self._game.feed(item))
        if item.at_s >= self._looked_at_s + self._wait_s and self._wants_a_look(item.at_s):
            seen += self._look(item)
        return seen

    def flush(self) -> list[Observation]:
        if self._game is None:
            return []
        return self._reported(self._game.finish(self._now_s), ending=not self._games)

    def close(self) -> None:
        self._landmarker.close()

    def _wants_a_look(self, at_s: float) -> bool:
        game = self._game
        if game is None:
            return True
        places = game.stage.places
        if self._unreported is None and not game.is_racing and game.glances and game.glances[-1].at_s == at_s:
            return places.is_lost(game.glances[-1]) or (game.is_cleared and self._has_settled(game, at_s))
        unfinished = len(places.lying) != FULL_SET or places.was_disturbed or not places.table.cards
        return self._unreported is not None and unfinished and self._has_settled(game, at_s)

    def _has_settled(self, game: Game, at_s: float) -> bool:
        return game.is_calm(at_s) and game.stage.scene.stirred_at_s >= self._looked_at_s

    def _look(self, frame: Frame) -> list[Observation]:
        self._looked_at_s = frame.at_s
        table, game = learn_table(frame.bgr(), self._setup.tokens, self._known), self._game
        self._wait_s = LOOK_EVERY_S if table else min(LONGEST_WAIT_S, self._wait_s + LOOK_EVERY_S / 4)
        if table is None or (game and len(table.tokens) < self._fewest_tokens(game)):
            return self._not_found(frame.at_s)
        self._is_lost = False
        if game and self._unreported is None and not game.is_cleared and self._carry_on(game, table, frame):
            return [notices.camera_moved(frame.at_s)]
        named = self._setup.moose if self._setup.moose in table.tokens else None
        self._game = Game(self._stage(table, frame), self._setup.cards, frame, named or table.moose)
        self._saw_wrong_side |= self._game.deck_lay_face_up
        self._unreported = TableSeen(
            at_s=frame.at_s,
            size_px=frame.size_px,
            token_px=table.token_px,
            tokens={token: piece.centre for token, piece in table.tokens.items()},
            token_jpegs=table.token_set.jpegs,
            moose=named or table.moose,
            moose_is_clear=bool(named) or table.moose_is_clear,
            picture=still(frame.at_s, frame.bgr(), (0, 0, *frame.size_px)),
        )
        return []

    def _not_found(self, at_s: float) -> list[Observation]:
        """Between games the table may well be in disorder; in the middle of one, people should know."""
        if self._is_lost or self._game is None or self._unreported is not None or self._game.is_cleared:
            return []
        self._is_lost = True
        return [notices.table_lost(at_s)]

    def _fewest_tokens(self, game: Game) -> float:
        """A view with fewer than this is no better than the last: an arm lies over the rest."""
        places = game.stage.places
        if self._unreported is not None and game.glances and not places.is_lost(game.glances[-1]):
            return len(places.lying)
        return (MOST_OF_THE_SET if game.is_calm(self._now_s) else NEARLY_ALL) * len(places.table.tokens)

    def _carry_on(self, old: Game, table: Table, frame: Frame) -> bool:
        """If the tokens lie among each other as before, it is the same game from a camera that was moved."""
        stage = self._stage(table, frame)
        if not stage.places.take_over(old.stage.places):
            return False
        self._game = Game(stage, self._setup.cards, frame, old.moose)
        return True

    def _stage(self, table: Table, frame: Frame) -> Stage:
        scales = Scales.suiting(frame.size_px, table.token_px)
        self._seats.size_px = scales.work_px
        scene = Scene(frame, scales, [scales.from_full(piece.centre) for piece in table.tokens.values()])
        return Stage(
            scales=scales,
            history=History(scales.work_px),
            scene=scene,
            places=Places(table, scene, self._seats, View(frame, scales.work_px)),
            seats=self._seats,
            hands=HandReader(self._landmarker, scales.token_px),
            ear=self._ear,
            timekeeper=self._timekeeper,
            press_model=self._press_model,
        )

    def _reported(self, seen: list[Observation], ending: bool = False) -> list[Observation]:
        if self._unreported is not None:
            if not ending and not any(isinstance(each, CardSeen) for each in seen):
                return []
            seen = [self._unreported, *(each for each in seen if not isinstance(each, TokenMoved))]
            if self._saw_wrong_side if ending else self._game and self._game.deck_lay_face_up:
                seen.append(notices.wrong_side(self._unreported.at_s))
            self._unreported, self._games = None, self._games + 1
            self._known = self.table.token_set if self.table else None
        return [*self._seats.news(), *seen]
