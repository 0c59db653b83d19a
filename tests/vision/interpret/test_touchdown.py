import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vision.interpret.touchdown import arrival, touchdown
from vision.states import PathSample

UP = np.array([0.0, -1.0])


def strike(left_s):
    left_s = max(left_s, 0)
    return 0.9 * left_s + 22 * left_s**2, 0.6 * left_s


def drop(left_s):
    to_go = 1 - (1 - min(max(left_s, 0) / 0.08, 1)) ** 2
    return 0.02 * to_go, 0.04 * to_go


def glide(left_s):
    return 20 * max(left_s, 0) ** 2, 0.0


def path_of(way, at_s, fps=30, share=0.9, seed=0, until_s=0.25):
    rng, samples = np.random.default_rng(seed), []
    for time_s in np.arange(0, at_s + until_s, 1 / fps):
        back, height = way(at_s - time_s)
        if back < 0.5:
            offset = -back * UP + rng.normal(0, 0.001, 2)
            samples.append(PathSample(time_s, tuple(offset), 1 + height + rng.normal(0, 0.001), share))
    return samples


@given(
    st.sampled_from([strike, drop]), st.floats(0.5, 0.6), st.sampled_from([25, 30, 60]), st.integers(0, 99)
)
def test_a_landing_is_placed_between_frames(way, at_s, fps, seed):
    seen = touchdown(path_of(way, at_s, fps, seed=seed), UP)
    assert abs(seen.at_s - at_s) < min(3 * seen.doubt_s, 0.5 / fps)


def mean_doubt_s(**filmed):
    return np.mean(
        [touchdown(path_of(strike, at_s, **filmed), UP).doubt_s for at_s in np.linspace(0.5, 0.56, 9)]
    )


def test_fewer_frames_and_a_half_hidden_hand_widen_the_doubt():
    assert mean_doubt_s(fps=60) < mean_doubt_s(fps=30) < mean_doubt_s(fps=15)
    assert mean_doubt_s(share=0.35) > 2 * mean_doubt_s(share=0.9)


def test_a_hand_that_glides_to_a_halt_has_not_landed():
    assert (
        touchdown(path_of(glide, 0.51, 60), UP).abruptness
        < 0
        < touchdown(path_of(drop, 0.51, 60), UP).abruptness
    )


def test_a_hand_that_was_there_all_along_has_no_arrival():
    assert arrival(path_of(lambda _: (0.0, 0.0), 0.5)) is None


def test_a_hand_passing_over_does_not_make_a_second_landing():
    path = path_of(strike, 0.5, until_s=0.6)
    disturbed = [
        PathSample(s.at_s, tuple(np.add(s.offset, 0.1)), 1.05, 0.35) if 0.8 < s.at_s < 0.9 else s
        for s in path
    ]
    assert touchdown(disturbed, UP).at_s == pytest.approx(0.5, abs=0.015)


def slide(left_s):
    """The token slides on for a tenth of a second after the blow."""
    back, height = strike(left_s)
    return back + 0.12 * (1 + min(left_s, 0) / 0.13) ** 2 * (left_s > -0.13), height


@pytest.mark.parametrize("at_s", [0.5, 0.51, 0.52])
def test_a_landing_is_timed_at_the_blow_and_not_at_the_end_of_a_slide(at_s):
    seen = touchdown(path_of(slide, at_s), UP)
    assert abs(seen.at_s - at_s) < min(3 * seen.doubt_s, 1 / 30)
