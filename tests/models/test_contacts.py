"""The close-ups that the contact network learns from, and what the shipped weights make of new ones."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from models.contacts.examples import examples_of
from models.contacts.measure import answers_on
from models.contacts.motion import TIMES_S, random_play
from models.contacts.piles import close_example, random_pile
from models.contacts.ranges import CALIBRATION, TRAINING, UNSEEN
from models.contacts.scenes import random_scene
from models.contacts.stock import Stock
from vision.perceive import contact_view as view
from vision.perceive.contact_network import ORDER_WEIGHTS, ContactNetwork


@pytest.fixture(scope="module")
def scenes():
    rng = np.random.default_rng(CALIBRATION.first_seed + 999)
    stock = Stock(rng)
    return [random_scene(rng, CALIBRATION, stock) for _ in range(160)]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([TRAINING, UNSEEN]))
def test_a_hand_is_at_its_lowest_as_it_lands_and_lies_under_those_that_land_on_it(seed, ranges):
    play = random_play(np.random.default_rng(seed), ranges, 45, seed % 4)
    pressers = [hand for hand in play.hands if np.isfinite(hand.lands_s)]
    for number, hand in enumerate(pressers):
        before, at = np.interp((hand.lands_s - 0.05, hand.lands_s), TIMES_S, hand.height_mm)
        assert at == pytest.approx(hand.floor_mm, abs=1.5)
        assert before > at or hand.floor_mm
        assert hand.lands_s < hand.leaves_s
        assert all(earlier.layer < hand.layer for earlier in pressers[:number] if hand.floor_mm > 1)


def test_the_answers_put_the_landing_between_the_frames(scenes):
    examples = [
        each for scene in scenes for each in examples_of(np.random.default_rng(0), scene) if each.hand
    ]
    landing = [e for e in examples if e.times_s[0] < e.hand.lands_s < e.times_s[-1] < e.hand.leaves_s]
    assert len(landing) > 20
    for each in landing:
        down_s = each.answers[:, view.DOWN].mean(axis=1) @ np.diff(each.times_s)
        assert each.times_s[-1] - down_s == pytest.approx(each.hand.lands_s, abs=1e-4)


def test_the_shipped_network_finds_times_and_orders_new_landings(scenes):
    answers = answers_on(scenes, ContactNetwork())
    chances, truths = np.array(answers.contacts).T
    assert np.mean((chances > 0.5) == truths) > 0.8
    assert np.median(np.abs(np.array(answers.landings)[:, 0])) < 0.02
    odds = np.array(answers.races)[:, 1:] @ ORDER_WEIGHTS
    assert len(odds) > 15 and np.mean(odds > 0) > 0.8


def test_the_shipped_close_reader_sees_whose_fingers_lie_underneath():
    rng = np.random.default_rng(CALIBRATION.first_seed + 998)
    stock, network, right = Stock(rng, is_close=True), ContactNetwork(), []
    for _ in range(150):
        example = close_example(rng, random_pile(rng, CALIBRATION, stock))
        right.append((network.under_odds(example.crop, example.pointings) > 0) == example.is_left_first)
    assert np.mean(right) > 0.85


@settings(max_examples=50, derandomize=True)
@given(st.floats(0, 6.28), st.floats(0.3, 5.9))
def test_swapping_two_hands_mirrors_their_close_view(angle, apart):
    one, other = np.exp(1j * angle), np.exp(1j * (angle + apart))
    assume(abs(one + other) > 1e-3)  # straight opposite, either way is up
    seen, swapped = (
        view.close_view_to_picture(200 + 90j, *pair, 40) for pair in ((one, other), (other, one))
    )
    assert seen @ (5, 9, 1) == pytest.approx(swapped @ (view.CLOSE_SIZE_PX[0] - 1 - 5, 9, 1))
    assert complex(*np.linalg.solve(seen, (one.real, one.imag, 0))[:2]).real > 0
