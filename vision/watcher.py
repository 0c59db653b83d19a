"""The streaming pipeline: frames and sound go in, and observations come out, with pictures that back them up.

frame -> Perceiver -> Sight -> TableLife (pieces -> FrameState -> interpret) -> observations -> evidence
"""

from collections.abc import Iterable
from typing import Protocol

from msgspec.structs import replace

from vision.frames import Frame, Sound
from vision.interpret.lulls import LullDetector
from vision.interpret.roll_call import RollCall
from vision.interpret.trials import Trials
from vision.interpret.turns import Turn
from vision.kinds import Point
from vision.observations import CardSeen, DoubtSeen, Observation, Phase, PressSeen, RoundSeen
from vision.perceive.perceiver import Perceiver, Sight
from vision.perceive.slaps import SlapDetector
from vision.states import FrameState, Layout
from vision.steady import SteadyFrame
from vision.stills import EvidenceCollector
from vision.table import Table
from vision.table_life import Setup, Step, TableLife

__all__ = ["Setup", "Tracer", "Watcher"]


class Tracer(Protocol):
    def note(self, line: Layout | FrameState, frame: SteadyFrame) -> None: ...


class Watcher:
    def __init__(self, setup: Setup) -> None:
        self.tracer: Tracer | None = None
        self.trials: Trials | None = None  # a practice sets it
        self._life, self._sound = TableLife(setup), SlapDetector()
        self._perceiver = Perceiver(reads_ahead=setup.reads_ahead)
        self._turn: Turn | None = None  # the one that the evidence is of
        self._evidence: EvidenceCollector | None = None
        self._earlier_evidence: EvidenceCollector | None = None  # of the round before, for late doubts
        self._presses: list[PressSeen] = []
        self._lulls = LullDetector()

    @property
    def phase(self) -> Phase:
        return self._life.phase

    @property
    def is_lull(self) -> bool:
        return self._lulls.is_lull

    @property
    def table(self) -> Table | None:
        return self._life.table

    @property
    def roll_call(self) -> RollCall | None:
        """Until the first card."""
        return self._life.roll_call

    @property
    def seats(self) -> tuple[float, ...]:
        return tuple(self._life.seats.clocks)

    def seat(self, clocks: tuple[float, ...], are_all: bool) -> None:
        """Takes the place of the set-up's seats. Only during the roll call."""
        self._life.seats.reset(clocks, are_all)

    def name_moose(self, place: Point) -> None:
        self._life.name_moose(place)

    def feed(self, item: Frame | Sound) -> list[Observation]:
        if isinstance(item, Sound):
            self._sound.hear(item)
            return []
        return self._follow(self._perceiver.see(item))

    def flush(self) -> list[Observation]:
        return self._follow(self._perceiver.flush()) + self._with_evidence(self._life.finish())

    def close(self) -> None:
        self._perceiver.close()

    def _follow(self, sights: Iterable[Sight]) -> list[Observation]:
        seen: list[Observation] = []
        for sight in sights:
            step = self._life.see(sight, self._sound.news(sight.frame.at_s))
            self._perceiver.use(self._life.hints)
            self._lulls.see(step.state, self._life.game)
            if self.tracer and step.new_layout:
                self.tracer.note(step.new_layout, sight.frame)
            if self.tracer:
                self.tracer.note(step.state, sight.frame)
            if self.trials and self._life.game:
                self.trials.see(step.state, self._life.game)
            seen += self._backed_up(step, sight)
        return seen

    def _backed_up(self, step: Step, sight: Sight) -> list[Observation]:
        game, news = self._life.game, step.observations
        if game is None or (turn := game.turn) is None:
            return self._with_evidence(news)
        closing: list[Observation] = []
        if turn is not self._turn:
            # What closes the last round comes before the new card, and needs that round's pictures.
            is_card = [isinstance(each, CardSeen) and each.at_s == turn.shown_at_s for each in news]
            old = is_card.index(True) if any(is_card) else len(news)
            closing, news = self._with_evidence(news[:old]), news[old:]
            self._earlier_evidence = self._evidence and self._evidence.moments_only()
            self._evidence = EvidenceCollector(replace(game.layout, moose=game.moose.token), self._sound)
            self._turn, self._presses = turn, []
        if self._evidence and step.state.view.table_found:
            self._evidence.see(step.state, sight.frames, (turn.card.place, turn.card.objects))
        return closing + self._with_evidence(news)

    def _with_evidence(self, observations: list[Observation]) -> list[Observation]:
        backed: list[Observation] = []
        for seen in observations:
            if self._evidence and isinstance(seen, CardSeen):
                seen = self._evidence.with_picture(seen)
            elif self._evidence and isinstance(seen, RoundSeen):
                self._presses += seen.presses
                offset = self._life.timer.offset
                seen = self._evidence.with_evidence(seen, self._presses, offset.at_s if offset else 0.0)
            elif isinstance(seen, DoubtSeen):
                evidence = self._earlier_evidence if seen.is_late else self._evidence
                seen = evidence.with_moment(seen) if evidence else seen
            backed.append(seen)
        return backed
