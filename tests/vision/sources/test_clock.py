import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vision.sources.clock import Anchor, Clock


def times_of(stamps_s):
    clock = Clock(stamps_s[0] or 0.0)
    return [clock.time_of(stamp_s) for stamp_s in stamps_s]


@given(st.lists(st.none() | st.floats(-1e6, 1e6) | st.sampled_from([0.0, 0.04, 0.08]), min_size=1))
def test_times_rise_from_zero_whatever_the_stamps(stamps_s):
    times_s = times_of(stamps_s)
    assert times_s[0] == 0
    assert all(np.diff(times_s) > 0)


@pytest.mark.parametrize(
    ("stamps", "frames"),
    [
        ([900, 901, 903], [0, 1, 3]),
        ([0, 1, 1, 2, 3], [0, 1, 1.5, 2, 3]),
        ([50, 51, 0, 1], [0, 1, 2, 3]),
        ([0, 1, 90_000, 90_001], [0, 1, 2, 3]),
        ([0, 0, 0, 0], [0, 0.5, 1.5, 2.5]),
    ],
    ids=["late", "repeated", "reset", "leap", "stuck"],
)
def test_faulty_clocks_keep_the_pace(stamps, frames):
    assert times_of([stamp / 30 for stamp in stamps]) == pytest.approx(np.array(frames) / 30)


def test_an_anchor_takes_the_jitter_out_of_arrivals():
    anchor = Anchor()
    late_s = [0, 0.03, 0.2, 0.17, 0.01]
    moments = [anchor.moment_of(n / 30, 500 + n / 30 + late) for n, late in enumerate(late_s)]
    assert moments == pytest.approx(500 + np.arange(5) / 30)
    assert anchor.moment_of(0.0, 510) == 510  # the device has restarted
