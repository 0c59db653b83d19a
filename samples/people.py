"""The players as a camera finds them: bodies that lean after their hands, and arms that hang from those."""

import math
import random
from dataclasses import replace

import cv2
import numpy as np

from .arms import Arm
from .bodies import CROWN_MM, HEAD_HEIGHT_MM, SHOULDER_HEIGHT_MM, Body
from .heads import random_person
from .kinds import HANDS, Array, heading, unit
from .motion import Limb
from .play import PlayedRound
from .stage import Stage

_PLANNING_STEP_S = 0.1  # a body's way is planned at this step
_SLUGGISH_S = 0.3  # and smoothed over about this long
_SEATED_MM = 110.0  # the neck, behind the edge of the playing area
_EASY_REACH_MM = 560.0  # from the neck; for more, people lean
_LEAN_PER_REACH = 0.7
_FURTHEST_LEAN_MM = 400.0
_EAGERNESS = (0.05, 0.3)  # the share of the way to the middle by which a hunting player leans in
_PEERING_SHARE = 0.45  # of rounds in which a head comes over a press, when hiding is frequent
_TREMOR_MM = 1.3
_AIRBORNE_MM = 20.0  # from this height, a hand trembles fully
_SWAY_STEP_DEG = 0.04  # a tenth of a pixel at the wrist; between steps an arm need not be drawn anew


class People:
    def __init__(self, stage: Stage, rounds: list[PlayedRound], camera_mm: float) -> None:
        self._stage, self._camera_mm = stage, camera_mm
        script = stage.script
        self._rng = random.Random(f"people {script.seed}")
        self._times_s = np.arange(0, stage.quiet_s + 2, _PLANNING_STEP_S)
        seen = script.players if {"heads", "wide"} & {*script.habits} else ()
        self._persons = {
            player.name: random_person(self._rng.getrandbits(32), player.build.skin, player.build.sleeve)
            for player in seen
        }
        ways = {player: self._way(player, rounds) for player in self._persons}
        if ways and script.hiding == "frequent":
            for acted in rounds:
                self._peer(ways, acted)
        self._necks_mm = {player: _smoothed(way) for player, way in ways.items()}

    def bodies(self, at_s: float) -> dict[str, Body]:
        """Empty if the camera shows none."""
        return {player: self._body(player, at_s) for player in self._persons}

    def arm(self, limb: Limb, at_s: float, body: Body | None) -> Arm:
        script, arm = self._stage.script, limb.arm.at(at_s)
        phase = abs(limb.rest_mm - 100j - 50)
        if script.habits and arm.height_mm > 0 and not limb.pressing.at(at_s):
            tremor = complex(_wobble(2.9 * at_s, phase), _wobble(2.3 * at_s, 2 * phase))
            share = min(1, arm.height_mm / _AIRBORNE_MM)
            arm = replace(arm, place_mm=arm.place_mm + _TREMOR_MM * share * tremor)
        if body:
            return self._hung(arm, body)
        sway = script.look.sway_deg * _wobble(at_s, phase)
        return replace(arm, pointing=arm.pointing * heading(sway - sway % _SWAY_STEP_DEG))

    def _hung(self, arm: Arm, body: Body) -> Arm:
        """The arm, turned and cut so that in the picture it ends under its shoulder."""
        shoulder = body.shoulder_mm(arm.hand)
        end_height_mm = arm.height_mm + arm.slope * abs(shoulder - arm.place_mm)
        end = shoulder * (self._camera_mm - end_height_mm) / (self._camera_mm - SHOULDER_HEIGHT_MM)
        # A hand that is near its own body still points away from it, as the elbow goes back.
        along = arm.place_mm - end
        along += body.facing * max(0, 200 - (along / body.facing).real)
        degrees = math.degrees(math.atan2(along.imag, along.real))
        pointing = heading(degrees - degrees % (4 * _SWAY_STEP_DEG))
        return replace(arm, pointing=pointing, length_mm=20 * math.ceil(abs(along) / 20))

    def _body(self, player: str, at_s: float) -> Body:
        necks, seat = self._necks_mm[player], self._stage.layout.seats[player]
        step, share = divmod(min(max(at_s / _PLANNING_STEP_S, 0), len(necks) - 2), 1)
        neck = complex(necks[int(step)] * (1 - share) + necks[int(step) + 1] * share)
        facing = unit(neck - self._seated_mm(player) + seat.facing * 700)
        glance_deg = 11 * _wobble(0.4 * at_s, abs(seat.front_mm + 70))
        return Body(self._persons[player], neck, facing, facing * heading(glance_deg))

    def _seated_mm(self, player: str) -> complex:
        seat = self._stage.layout.seats[player]
        return seat.edge_mm - seat.facing * _SEATED_MM

    def _way(self, player: str, rounds: list[PlayedRound]) -> Array:
        """Where the neck would be at each step, before the movement is smoothed."""
        rng, times, seated = self._rng, self._times_s, self._seated_mm(player)
        way = np.full(len(times), seated)
        if "heads" in self._stage.script.habits:
            most = rng.uniform(0.6, 1) * (0.7 if self._stage.script.hiding == "avoided" else 1)
            for acted in rounds:
                hunting = (times > acted.shown_s - rng.uniform(-0.3, 0.6)) & (times < acted.closed_s)
                way[hunting] *= 1 - most * rng.uniform(*_EAGERNESS) * heading(rng.uniform(-30, 30))
        for hand in HANDS:
            track = self._stage.limbs[player, hand].arm
            away = np.array([track.at(at_s).place_mm for at_s in times.tolist()]) - way
            lean_mm = np.clip((np.abs(away) - _EASY_REACH_MM) * _LEAN_PER_REACH, 0, _FURTHEST_LEAN_MM)
            way += away / np.abs(away) * lean_mm
        for _ in range(3):
            swing = np.sin(times * rng.uniform(0.4, 1.9) + rng.uniform(0, 7))
            way += rng.uniform(3, 9) * heading(rng.uniform(0, 360)) * swing
        return way

    def _peer(self, ways: dict[str, Array], acted: PlayedRound) -> None:
        """Perhaps someone bends over a token for a closer look, just as it is pressed."""
        rng, options = self._rng, []
        for landed in acted.landings:
            crown = landed.place_mm * (1 - HEAD_HEIGHT_MM / self._camera_mm)
            for player in ways:
                neck = crown - unit(crown - self._seated_mm(player)) * CROWN_MM
                if abs(neck - self._seated_mm(player)) < _FURTHEST_LEAN_MM:
                    options.append((player, neck, landed.at_s))
        if options and rng.random() < _PEERING_SHARE:
            player, neck, at_s = rng.choice(options)
            from_s, to_s = at_s - rng.uniform(0.6, 1.3), at_s + rng.uniform(0.5, 1.5)
            ways[player][(self._times_s > from_s) & (self._times_s < to_s)] = neck


def _wobble(at_s: float, phase: float) -> float:
    return math.sin(2.3 * at_s + phase) + 0.4 * math.sin(7.1 * at_s + 3 * phase)


def _smoothed(way: Array) -> Array:
    pairs = way.view(float).reshape(-1, 2)
    return (
        np.asarray(cv2.GaussianBlur(pairs, (1, 0), 0.1, sigmaY=_SLUGGISH_S / _PLANNING_STEP_S))
        .view(complex)
        .ravel()
    )
