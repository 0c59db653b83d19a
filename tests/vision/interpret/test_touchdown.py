import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vision.play.approach import Sample
from vision.play.layering import in_order
from vision.play.touchdown import Touchdown, arrival, touchdown, without_afterthought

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
            samples.append(Sample(time_s, offset, 1 + height + rng.normal(0, 0.001), share))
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
    disturbed = [Sample(s.at_s, s.offset + 0.1, 1.05, 0.35) if 0.8 < s.at_s < 0.9 else s for s in path]
    assert touchdown(disturbed, UP).at_s == pytest.approx(0.5, abs=0.015)


def test_a_late_shift_of_a_planted_hand_is_no_landing():
    path = path_of(strike, 0.3, until_s=1.0)
    shifted = [Sample(s.at_s, s.offset + 0.06 * (s.at_s < 1.1), s.scale, s.share) for s in path]
    assert touchdown(without_afterthought(shifted), UP).at_s == pytest.approx(0.3, abs=0.015)


@given(st.floats(-0.03, 0.03), st.floats(-3, 3))
def test_the_lower_hand_is_moved_earlier_and_list_order_does_not_matter(gap_s, odds):
    one, other = Touchdown(1.0, 0.005), Touchdown(1 + gap_s, 0.008)
    first, second = in_order(one, other, odds)
    assert (second.at_s - first.at_s - gap_s) * odds >= -1e-12
    assert [each.at_s for each in in_order(other, one, -odds)] == pytest.approx([second.at_s, first.at_s])
