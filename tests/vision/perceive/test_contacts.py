"""How landings are read from the network's outputs, and the real network on a filmed race."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

from samples.film import Film
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from samples.skeleton import SKIN_TONES, Build
from vision.perceive import contact_view as view
from vision.perceive.contact_network import ContactNetwork, Reading
from vision.perceive.contacts import ContactTracker
from vision.states import CardState, HandState, TokenState
from vision.steady import SteadyFrame


def reading_of(down_at, times_s):
    outputs = np.zeros((len(times_s) - 1, view.OUTPUTS))
    edges_s = np.linspace(times_s[:-1], times_s[1:], view.DOWN_STEPS + 1, axis=1)
    outputs[:, view.DOWN] = logit(np.clip(down_at(edges_s[:, :-1], edges_s[:, 1:]), 0.001, 0.999))
    return Reading(times_s[1:], outputs)


@settings(max_examples=30, derandomize=True)
@given(st.floats(0.3, 0.6), st.floats(15, 60), st.integers(0, 99))
def test_a_landing_is_timed_between_uneven_frames(at_s, fps, seed):
    times_s = np.cumsum(np.random.default_rng(seed).uniform(0.8, 1.2, math.ceil(1.2 * fps))) / fps
    chance, landing, was_up = reading_of(lambda a, b: (b - at_s) / (b - a), times_s).touch()
    assert chance > 0.99 and was_up
    assert abs(landing.at_s - at_s) < min(0.1 / fps, 2 * landing.sigma_s)


def test_a_pause_that_may_have_been_a_press_is_outweighed_by_a_later_rise():
    def down_at(_, at_s):
        return np.select([at_s < 0.2, at_s < 0.7, at_s < 0.8], [0, 0.7, 0], 1)

    _, landing, _ = reading_of(down_at, np.arange(40) / 30).touch()
    assert landing.at_s == pytest.approx(0.8, abs=0.01)


def test_a_plain_landing_stands_when_the_still_hand_becomes_doubtful_and_then_grips():
    def down_at(_, at_s):
        return np.select([at_s < 0.3, at_s < 0.6, at_s < 1.4], [0, 0.95, 0.4], 1)

    _, landing, _ = reading_of(down_at, np.arange(55) / 30).touch()
    assert landing.at_s == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("fps", [12, 60, 120])
def test_a_hand_over_an_unchanging_table_presses_nothing_at_any_frame_rate(fps):
    tracker, picture = ContactTracker(40, ContactNetwork()), np.full((200, 200, 3), 120, np.uint8)
    frames = [SteadyFrame.of_picture(n / fps, picture) for n in range(fps)]
    hand, tokens = HandState(1, (100, 100), (0, -160), (0, 1)), {"key": TokenState("covered", (100, 100))}
    contacts = [each for n in range(fps // 2, fps) for each in tracker.see(frames[:n], [hand], tokens)]
    assert all(contact.chance < 0.5 for contact in contacts)


def test_a_hand_that_is_down_from_the_first_frame_was_not_seen_to_land():
    assert not reading_of(lambda a, _: np.ones_like(a), np.arange(20) / 30).touch()[2]


@pytest.mark.parametrize("order", [("Ann", "Bob"), ("Bob", "Ann")])
def test_the_fingers_underneath_decide_a_race_within_one_frame_even_if_their_hand_is_then_lost(order):
    players = ScriptedPlayer("Ann", 6, Build(SKIN_TONES[1])), ScriptedPlayer("Bob", 9, Build(SKIN_TONES[4]))
    presses = (ScriptedPress(order[0], "moose", 1.0), ScriptedPress(order[1], "moose", 1.012))
    film = Film(Script(players, (ScriptedRound(("moose", "key"), presses),), seed=2, look=Look(sound="none")))
    truth = film.truth()
    at_s, token_px = truth["rounds"][0]["presses"][0]["at"], truth["token_px"]
    place = truth["tokens"]["moose"]["x"], truth["tokens"]["moose"]["y"]
    axes = {"Ann": (0, -4 * token_px), "Bob": (4 * token_px, 0)}
    hands = [HandState(n, place, axes[name], (0, 0)) for n, name in enumerate(order)]
    tracker, frames = ContactTracker(token_px, ContactNetwork()), []
    for now_s in np.arange(at_s - 0.41, at_s + 0.5, 1 / 30).tolist():
        frames.append(SteadyFrame.of_picture(now_s, film.picture(now_s)))
        contacts = tracker.see(frames, hands[now_s > at_s :], {"moose": TokenState("covered", place)})
    first, second = sorted(contacts, key=lambda contact: contact.track)
    assert min(first.chance, second.chance) > 0.9
    assert first.landed_s == pytest.approx(at_s, abs=0.03)
    assert first.rivals[0].odds == -second.rivals[0].odds > 2.2
    assert first.rivals[0].under > 0.85


class AlwaysDown(ContactNetwork):
    def outputs(self, features):
        return np.full((len(features), view.OUTPUTS), 5.0)


def test_nobody_presses_a_token_that_lies_in_full_view_whatever_the_network_says():
    tracker, picture = ContactTracker(40, AlwaysDown()), np.full((200, 200, 3), 120, np.uint8)
    hand, frames, contacts = HandState(1, (100, 100), (0, -160), (0, 1)), [], []
    for n in range(120):
        frames.append(SteadyFrame.of_picture(n / 30, picture))
        token = TokenState("covered" if 30 <= n < 60 else "visible", (100, 100))
        contacts += [(n / 30, each) for each in tracker.see(frames, [hand], {"key": token})]
    (first_s, _), *_, (last_s, last) = contacts
    assert first_s >= 1 and last_s < 3
    assert last.is_over and last.until_s == pytest.approx(2, abs=0.05)


class Counting(ContactNetwork):
    def __init__(self):
        super().__init__()
        self.steps_s = []

    def features(self, now, before, step_s):
        self.steps_s.append(step_s)
        return super().features(now, before, step_s)

    def outputs(self, features):
        return np.full((len(features), view.OUTPUTS), -5.0)


@pytest.mark.parametrize(("objects", "later_hz"), [(("key", "car"), 60), ((), 60), (("car", "fir"), 15)])
def test_a_token_gets_every_frame_as_a_hand_arrives_and_later_only_if_it_is_in_play(objects, later_hz):
    tracker, rng = ContactTracker(40, network := Counting()), np.random.default_rng(0)
    hand, tokens = HandState(1, (100, 100), (0, -160), (0, 1)), {"key": TokenState("covered", (100, 100))}
    frames, card = [], CardState(1, (20, 20), 0, "colour", objects, True)
    for n in range(120):
        picture = rng.integers(0, 256, (10, 10, 3), np.uint8).repeat(20, axis=0).repeat(20, axis=1)
        frames.append(SteadyFrame.of_picture(n / 60, picture))
        tracker.see(frames, [hand], tokens, [card])
    assert network.steps_s[:10] == pytest.approx([1 / 60] * 10)
    assert network.steps_s[-10:] == pytest.approx([1 / later_hz] * 10)
