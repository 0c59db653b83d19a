"""Fingers that have no track, on drawn labels and on a filmed press."""

import cmath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samples.film import Film
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from samples.skeleton import SKIN_TONES, Build
from vision.perceive.contact_network import ContactNetwork
from vision.perceive.contacts import ContactTracker
from vision.perceive.fingers import untracked_fingers
from vision.segmenter.channels import CHANNELS, Label
from vision.segmenter.network import Segmentation, input_size, segment
from vision.states import CardState, HandState, TokenState
from vision.steady import SteadyFrame

SIDE_PX, TOKEN_PX, MIDDLE = 400, 40, (200, 200)
POINTINGS = st.floats(-3.14, 3.14).map(lambda turn_rad: cmath.rect(1, turn_rad))


def labelled(*pointings, reach=0.2):
    """Three fingers for each, which come from under a sleeve and `reach` so far beyond the token's middle."""
    rows, columns = np.mgrid[2:SIDE_PX:4, 2:SIDE_PX:4]
    places = (columns + 1j * rows - complex(*MIDDLE)) / TOKEN_PX
    labels = np.where(abs(places) > 1.2, Label.ARM, Label.TABLE)
    for along in (places / pointing for pointing in pointings):
        labels[(along.real < reach) & (abs(along.imag) < 0.45) & (abs(places) <= 1.2)] = Label.HAND
    return Segmentation(9 * np.float32(np.arange(CHANNELS)[:, None, None] == labels), (SIDE_PX, SIDE_PX))


def tracked(pointing, beyond=0.2):
    tip, axis = complex(*MIDDLE) + beyond * TOKEN_PX * pointing, 4 * TOKEN_PX * pointing
    return HandState(1, (tip.real, tip.imag), (axis.real, axis.imag), (0, 0))


@settings(max_examples=20, derandomize=True)
@given(POINTINGS, st.floats(1.5, 4.7))
def test_only_the_fingers_that_no_track_explains_are_found(pointing, apart_rad):
    rival = pointing * cmath.rect(1, apart_rad)
    (found,) = untracked_fingers(labelled(pointing, rival), [tracked(rival)], MIDDLE, TOKEN_PX)
    assert abs(cmath.phase(found / pointing)) < 0.2


@settings(max_examples=10, derandomize=True)
@given(POINTINGS)
def test_a_token_under_a_wrist_has_no_fingers_on_it(pointing):
    assert untracked_fingers(labelled(pointing, reach=9), [tracked(pointing, 4)], MIDDLE, TOKEN_PX) == []


@pytest.mark.parametrize(("card", "presses"), [(("moose", "key"), 1), (("key", "car"), 0)])
def test_a_press_on_a_token_of_the_card_needs_no_track(card, presses):
    players = ScriptedPlayer("Ann", 6, Build(SKIN_TONES[1])), ScriptedPlayer("Bob", 9, Build(SKIN_TONES[4]))
    played = ScriptedRound(("moose", "key"), (ScriptedPress("Bob", "moose", 1.0),))
    film = Film(Script(players, (played,), seed=2, look=Look(sound="none")))
    truth = film.truth()
    at_s, token_px = truth["rounds"][0]["presses"][0]["at"], truth["token_px"]
    tokens = {"moose": TokenState("covered", (truth["tokens"]["moose"]["x"], truth["tokens"]["moose"]["y"]))}
    tracker, frames = ContactTracker(token_px, ContactNetwork()), []
    for number, now_s in enumerate(np.arange(at_s - 0.41, at_s + 0.4, 1 / 30).tolist()):
        frames.append(frame := SteadyFrame.of_picture(now_s, film.picture(now_s)))
        size_px = input_size(frame.size_px, 4 * token_px)
        seen = None if number % 4 else segment(frame.view(size_px), frame.size_px)
        contacts = tracker.see(frames, [], tokens, [CardState(1, (0, 0), 0, "colour", card)], seen)
    assert [contact.landed_s for contact in contacts] == [pytest.approx(at_s, abs=0.03)] * presses
    assert all(contact.pointing[0] > 0.7 and not contact.is_tracked for contact in contacts)
