"""Follows one laid-out table from card to card."""

import math
from collections import deque

from vision.frames import Frame
from vision.kinds import Side
from vision.observations import Notice, Observation, Phase
from vision.play.presses import round_seen
from vision.play.race import Race
from vision.play.scene import Glance
from vision.play.stage import Stage
from vision.play.start import TURN_S, card_seen
from vision.play.turn import WAIT_FOR_WHOLE_S, TurnWatch

# A little under two and three frames at 30 a second. Landings are timed from every frame, afterwards.
RACE_GLANCE_S, IDLE_GLANCE_S = 0.06, 0.09
COLLECTING_S = 2.0
BUMP_NOTICE_S = 5.0


class Game:
    def __init__(self, stage: Stage, cards: Side, frame: Frame) -> None:
        self.stage = stage
        self.glances: deque[Glance] = deque()
        self._turns = TurnWatch(stage, cards, frame)
        self._race: Race | None = None
        self._busy_at_s = self._bumped_at_s = -math.inf

    @property
    def phase(self) -> Phase:
        if self._race is not None:
            return "racing"
        return (
            "collecting"
            if self.glances and self.glances[-1].at_s < self._busy_at_s + COLLECTING_S
            else "ready"
        )

    def feed(self, frame: Frame) -> list[Observation]:
        glance = self._glance(frame)
        if glance is None:
            return []
        seen = self._follow_camera(glance)
        turned = self._turns.see(glance, frame, racing=self._race is not None)
        if turned is not None:
            seen += self.close_round(turned.shown_at_s)
            seen += self.stage.places.follow(glance, frame, thorough=True)
            seen.append(card_seen(turned, self._turns, self.glances, self.stage))
            self._race = Race(self.stage, turned.shown_at_s, glance.view)
        elif self._race is None:
            seen += self._between_rounds(glance, frame)
        elif (closed_at_s := self._race.see(glance)) is not None:
            seen += self.close_round(closed_at_s)
        return seen

    def close_round(self, at_s: float) -> list[Observation]:
        race, self._race = self._race, None
        if race is None:
            return []
        self._busy_at_s = at_s
        return [round_seen(race, self.stage, at_s)]

    def _glance(self, frame: Frame) -> Glance | None:
        view = self.stage.history.add(frame)
        step_s = IDLE_GLANCE_S if self._race is None else RACE_GLANCE_S
        if view is None or (self.glances and frame.at_s < self.glances[-1].at_s + step_s):
            return None
        self.glances.append(self.stage.scene.glance(view, list(self.stage.places.lying.values())))
        while self.glances[0].at_s < frame.at_s - TURN_S - WAIT_FOR_WHOLE_S:
            self.glances.popleft()
        return self.glances[-1]

    def _between_rounds(self, glance: Glance, frame: Frame) -> list[Observation]:
        moves = self.stage.places.follow(glance, frame)
        self.stage.scene.refresh(glance)
        if moves:
            self._busy_at_s = glance.at_s
        return [*moves]

    def _follow_camera(self, glance: Glance) -> list[Observation]:
        if glance.camera_move is None:
            return []
        self.stage.places.follow_camera(glance.camera_move)
        self._turns.follow_camera(glance.camera_move)
        told, self._bumped_at_s = glance.at_s < self._bumped_at_s + BUMP_NOTICE_S, glance.at_s
        return (
            []
            if told
            else [Notice(glance.at_s, "camera_moved", "The camera moved; the table was found again.")]
        )
