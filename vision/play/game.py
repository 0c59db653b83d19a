"""Follows one laid-out table from card to card."""

import math
from collections import Counter, deque

from vision.frames import Frame
from vision.kinds import Side
from vision.observations import Observation, Phase
from vision.play import notices
from vision.play.presses import round_seen, unexplained_slaps
from vision.play.race import Race
from vision.play.scene import Glance
from vision.play.stage import Stage
from vision.play.start import TURN_S, card_seen
from vision.play.turn import WAIT_FOR_WHOLE_S, Turned, TurnWatch

# A little under two and three frames at 30 a second. Landings are timed from every frame, afterwards.
RACE_GLANCE_S, IDLE_GLANCE_S = 0.06, 0.09
COLLECTING_S = 2.0
BUMP_NOTICE_S = 5.0
CALM_S = 0.35
LEFT_OVER = 0.25  # of the won tokens: one that is put back near a player can seem to be theirs
MOST_PENALTY = 2  # tokens, for one player in one round


class Game:
    def __init__(self, stage: Stage, cards: Side, frame: Frame, moose: str) -> None:
        self.stage, self.moose = stage, moose
        self.glances: deque[Glance] = deque()
        self._turns = TurnWatch(stage, cards, frame)
        self._race: Race | None = None
        self._frame: Frame | None = None  # of the last glance
        self._busy_at_s = self._bumped_at_s = -math.inf
        self._held: Counter[int] = Counter()  # by each seat, when the last card showed or since
        self._moose_played = False
        self._told_lost: set[str] = set()
        self._leader: int | None = None

    @property
    def phase(self) -> Phase:
        if self._race is not None:
            return "racing"
        collecting = self.glances and self.glances[-1].at_s < self._busy_at_s + COLLECTING_S
        return "collecting" if collecting else "ready"

    @property
    def is_racing(self) -> bool:
        return self._race is not None

    @property
    def deck_lay_face_up(self) -> bool:
        return self._turns.deck_lay_face_up

    def is_calm(self, at_s: float) -> bool:
        return (
            self._race is None
            and at_s > self.stage.scene.stirred_at_s + CALM_S
            and not self._turns.is_busy(at_s)
        )

    @property
    def is_cleared(self) -> bool:
        """Whether all won tokens are back in the middle, and no penalty explains that."""
        most = max(self._held.values(), default=0)
        if self._held.total() < 2 or most <= MOST_PENALTY * self._moose_played:
            return False
        places = self.stage.places
        return len(places.fronts.holders.keys() & places.lying.keys()) < self._held.total() * LEFT_OVER

    def feed(self, frame: Frame) -> list[Observation]:
        glance = self._glance(frame)
        if glance is None:
            return []
        self._frame = frame
        if glance.shaking:
            return self._follow_camera(glance)
        turned = self._turns.see(glance, frame, racing=self._race is not None)
        places = self.stage.places
        places.cards = [place for place in (self._turns.deck, self._turns.pile) if place is not None]
        places.card_tokens = self._turns.radius_px / self.stage.scales.token_px
        if turned is not None:
            return self._open_round(turned, glance, frame)
        if self._race is None:
            return self._between_rounds(glance, frame)
        self.stage.scene.keep_cards(glance, places.cards, places.card_tokens)
        closed_at_s = self._race.see(glance)
        return [] if closed_at_s is None else self.close_round(closed_at_s)

    def finish(self, at_s: float) -> list[Observation]:
        if self._race is not None:
            return self.close_round(self._race.closed_by(at_s))
        if not self.glances or self._frame is None:
            return []
        return [*self.stage.places.follow(self.glances[-1], self._frame, thorough=True)]

    def close_round(self, at_s: float) -> list[Observation]:
        race, self._race = self._race, None
        if race is None:
            return []
        self._busy_at_s = at_s
        seen, pressers = round_seen(race, self.stage, at_s), self.stage.places.pressers
        pressers.clear()
        for press in seen.presses:
            pressers[press.token].add(press.seat)
        self._moose_played |= self.moose in pressers
        return [seen, *map(notices.unseen_press, unexplained_slaps(seen, self.stage)[:1])]

    def _open_round(self, turned: Turned, glance: Glance, frame: Frame) -> list[Observation]:
        seen = self.close_round(turned.shown_at_s)
        seen += self.stage.places.follow(glance, frame, thorough=True)
        seen.append(card := card_seen(turned, self._turns, self.glances, self.stage, self._leader))
        self._leader = card.by
        seen += self._doubts(turned, glance.at_s)
        self._race = Race(self.stage, turned.shown_at_s, glance.view)
        self._held = Counter(self.stage.places.fronts.holders.values())
        self._moose_played = self.moose in turned.objects
        return seen

    def _doubts(self, turned: Turned, at_s: float) -> list[Observation]:
        lost = self.stage.places.missing.keys() - self._told_lost
        self._told_lost = set(self.stage.places.missing)
        doubts = (
            (lost, notices.token_lost(at_s, lost)),
            (not turned.objects, notices.unread_card(at_s)),
        )
        return [notice for holds, notice in doubts if holds]

    def _glance(self, frame: Frame) -> Glance | None:
        view, scene = self.stage.history.add(frame), self.stage.scene
        step_s = IDLE_GLANCE_S if self._race is None else RACE_GLANCE_S
        if view is None or (self.glances and frame.at_s < self.glances[-1].at_s + step_s):
            return None
        glance = scene.glance(view, list(self.stage.places.lying.values()))
        self.glances.append(glance)
        while self.glances[0].at_s < frame.at_s - TURN_S - WAIT_FOR_WHOLE_S:
            self.glances.popleft()
        return glance

    def _between_rounds(self, glance: Glance, frame: Frame) -> list[Observation]:
        moves = self.stage.places.follow(glance, frame)
        self.stage.scene.refresh(glance, self.stage.places.lying.values())
        if moves:
            self._busy_at_s = glance.at_s
            self._held |= Counter(self.stage.places.fronts.holders.values())
        return [*moves]

    def _follow_camera(self, glance: Glance) -> list[Observation]:
        if glance.camera_move is None:
            return []
        self.stage.places.follow_camera(glance.camera_move)
        self._turns.follow_camera(glance.camera_move)
        if self._race is not None:
            self._race.follow_camera(glance.camera_move, glance.at_s)
        told, self._bumped_at_s = glance.at_s < self._bumped_at_s + BUMP_NOTICE_S, glance.at_s
        return [] if told else [notices.camera_moved(glance.at_s)]
