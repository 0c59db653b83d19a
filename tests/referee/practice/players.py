"""Players who do what a practice asks, before a camera whose clock runs only while they act."""

import math
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from queue import SimpleQueue
from threading import Event

import numpy as np
from msgspec import structs

from samples.camera import SimulatedCamera
from samples.film import Film
from samples.motion import Move
from samples.people import People
from samples.race import run_race, with_hands
from samples.script import Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from samples.stage import Stage
from tests.referee.live.tables import DictatedWatcher, live_table
from tests.vision.interpret.scripted import LAYOUT, NAMES, PLACES, Table
from vision.frames import ArrayFrame
from vision.interpret.game import Interpreter
from vision.interpret.roll_call import CalledSeats, RollCall
from vision.interpret.timing import LandingTimer
from vision.press_form import PressModel
from vision.sources.camera import Camera
from vision.table import learn_table

SCRIPT = Script((ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)))
PATIENCE_S = 900


class PatientCamera(Camera):
    """So the referee sees every frame, however busy the computer is."""

    def __init__(self, picture, step_s):
        super().__init__("patient", (1280, 720), 0.0)
        self.picture, self.now_s, self.rate_hz = picture, 0.0, 30.0
        self._step_s, self._orders = step_s, SimpleQueue()

    def film_until(self, at_s):
        self._orders.put((at_s, done := Event()))
        assert done.wait(PATIENCE_S)

    def waited_s(self, _):
        return 0.0

    def close(self):
        super().close()
        self._orders.put(None)

    def _items(self):
        for until_s, done in iter(self._orders.get, None):
            while self.now_s < until_s:
                self.latest = ArrayFrame(self.now_s, self.picture(self.now_s))
                yield self.latest
                self.now_s += self._step_s
            done.set()


class Players:
    def obey(self, kind, seats, place):
        """`place` is that of the ring on the picture."""
        if kind == "card":
            return self.turn()
        token = self.token_at(place)
        return self.hover(*seats, token) if kind == "hover" else self.press(token, *seats)

    def token_at(self, place):
        return min(self.places, key=lambda name: math.dist(self.places[name], place))

    def wait(self, seconds):
        self.camera.film_until(self.camera.now_s + seconds)

    @contextmanager
    def at_table(self, out, monkeypatch, **choices):
        monkeypatch.setattr("referee.seeing.camera.open_camera", lambda *_, **__: self.camera)
        with live_table("patient", out, **{"practice": True} | choices) as table:
            yield table


@cache
def _table_picture():
    return Film(SCRIPT).picture(0)


@cache
def _learnt_table():
    """A real table, whose first tokens stand for the scripted ones."""
    table = learn_table(_table_picture(), "colour")
    pictures = dict(zip(NAMES, table.token_set.pictures.values(), strict=False))
    jpegs = dict(zip(NAMES, table.token_set.jpegs.values(), strict=False))
    table = replace(table, token_set=replace(table.token_set, pictures=pictures, jpegs=jpegs))
    return table.with_moose("moose", True)


class ScriptedWatcher(DictatedWatcher):
    """The real interpreter, on frame states that were written by hand."""

    trials = None

    def __init__(self, states):
        self._states, self._seats, self.table = states, CalledSeats(()), _learnt_table()
        self._game = Interpreter(LAYOUT, "colour", self._seats, LandingTimer(), PressModel.load())
        self._from_s, self.roll_call = None, RollCall()

    @property
    def seats(self):
        return tuple(self._seats.clocks)

    def seat(self, clocks, are_all):
        self._seats.reset(clocks, are_all)

    def feed(self, frame):
        self._from_s = frame.at_s if self._from_s is None else self._from_s
        for state in self._states:
            state = structs.replace(state, cards=tuple(c for c in state.cards if c.since_s > self._from_s))
            if self.roll_call:
                self.roll_call.see(state, LAYOUT, np.eye(3))
            self._game.see(state)
            if self.trials:
                self.trials.see(state, self._game)
            self.roll_call = None if self._game.turn else self.roll_call
            if state.at_s >= frame.at_s:
                break
        return []

    def flush(self):
        return []


class ScriptedPlayers(Players):
    """The camera shows a still table, and the referee is given what a perceiver would have seen."""

    places = PLACES

    def __init__(self, monkeypatch, dimming=1):
        picture = _table_picture() // dimming
        self.camera, self.table, self._cards = PatientCamera(lambda _: picture, 0.5), Table(), 0
        self.watch_from_start(monkeypatch)

    def watch_from_start(self, monkeypatch, module="referee.seeing.pipeline"):
        states = self.table.states(600)
        monkeypatch.setattr(f"{module}.Watcher", lambda _: ScriptedWatcher(states))

    def turn(self):
        self._cards += 1
        self.table.turn(self.camera.now_s + 1, *(NAMES[(3 * self._cards + n) % 9] for n in (0, 1, 2)))
        self.wait(4)

    def press(self, token, *seats, gap_s=0.15, **more):
        for number, seat in enumerate(seats):
            at_s = self.camera.now_s + 0.5
            self.table.press(seat, "right", token, at_s + number * gap_s, at_s + 1, **more)
        self.wait(3)

    def hover(self, seat, token):
        self.table.hover(seat, "right", token, self.camera.now_s + 0.5, self.camera.now_s + 1.5)
        self.wait(3)


class FilmedPlayers(Players):
    """The simulator acts out each prompt once it has been given, and the referee sees only pictures."""

    def __init__(self, script=SCRIPT):
        self._stage = stage = Stage(script)
        filming = SimulatedCamera(stage, People(stage, [], script.look.camera_mm))
        self.camera = PatientCamera(filming.picture, 1 / script.look.fps)
        pixels = {name: filming.lens_at(0).pixel(place) for name, place in stage.places_mm.items()}
        self.places = {name: (pixel.real, pixel.imag) for name, pixel in pixels.items()}
        self._names = [player.name for player in script.players]
        self.cards = []

    def turn(self, read_s=2.5):
        number = len(self.cards)
        self.cards.append(tuple(sorted(self.places.keys() - {"moose"})[4 * number : 4 * number + 3]))
        shown_s = self._stage.turn_card(self._names[number % 2], self.camera.now_s, self.cards[-1], False)
        self.camera.film_until(shown_s + read_s)

    def press(self, token, *seats):
        presses = (ScriptedPress(self._names[seat], token, 0.9 + 0.2 * n) for n, seat in enumerate(seats))
        played = with_hands(self._stage, ScriptedRound((token,), tuple(presses)))
        landings = run_race(self._stage, played, self.camera.now_s)
        for landed in landings:
            self._stage.limbs[landed.press.player, landed.hand].withdraw(landings[-1].at_s + 0.7)
        self.camera.film_until(self._stage.quiet_s + 0.5)

    def hover(self, seat, token):
        stage, name, now_s = self._stage, self._names[seat], self.camera.now_s
        limb = stage.limbs[name, stage.nearer_hand(name, place := stage.places_mm[token])]
        limb.layer.hold(now_s, now_s)
        there_s = limb.reach(now_s, place, "three_fingers", height_mm=45)
        limb.withdraw(limb.go(there_s, Move(place + 3j, "three_fingers", 1.0, 42)))
        self.camera.film_until(stage.quiet_s + 0.5)

    def clear_the_pile(self):
        self._stage.clear_pile(next(iter(self._stage.limbs.values())), self.camera.now_s)
        self.camera.film_until(self._stage.quiet_s)


def follow_the_page(page, table, players, names):
    """They know only what the Ukrainian page shows: its words, and the ring on its picture."""
    kinds = {"картку": "card", "натисніть": "press", "потримайте": "hover", "Наввипередки": "race"}
    while not view_of(table).verdict:
        done = len(view_of(table).steps)
        page.locator(f"#practice [data-step='{done}']").wait_for()
        asked = page.locator("h1").inner_text()
        kind = next(kind for word, kind in kinds.items() if word in asked)
        seats = [names.index(name) for name in sorted(filter(asked.count, names), key=asked.index)]
        ring = page.locator("#ring circle")
        ring.wait_for(state="visible" if seats else "detached")
        players.obey(kind, seats, seats and [float(ring.get_attribute(axis)) for axis in ("cx", "cy")])
        while len(view_of(table).steps) == done:
            players.wait(0.5)


def view_of(table):
    return table.game.store.status.practice
