"""The stand-ins for SciPy give what SciPy gives."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, spatial, special

from vision import numerics
from vision.landings import TAIL_DEGREES, Landing, time_odds

quick = settings(max_examples=60, derandomize=True, deadline=None)
seeds = st.integers(0, 10_000).map(np.random.default_rng)


@quick
@given(seeds, st.floats(0, 40))
def test_smoothing_distances_and_odds(rng, sigma):
    values, points, odds = rng.random((2, 3, 50)), rng.random((5, 2)), rng.normal(0, 4, 9)
    assert numerics.smoothed(values, sigma) == pytest.approx(
        ndimage.gaussian_filter(values, (0, 0, sigma)), abs=1e-3
    )
    assert numerics.distances(points, points[:2]) == pytest.approx(spatial.distance.cdist(points, points[:2]))
    assert numerics.expit(odds) == pytest.approx(special.expit(odds))
    assert numerics.logit(special.expit(odds)) == pytest.approx(odds)


@quick
@given(st.floats(-500, 500))
def test_the_odds_of_two_times_follow_students_t(sigmas):
    expected = np.log(special.stdtr(TAIL_DEGREES, sigmas) / special.stdtr(TAIL_DEGREES, -sigmas))
    assert time_odds(Landing(0, 0.6), Landing(sigmas, 0.8)) == pytest.approx(expected, abs=1e-6)


def test_judging_loads_no_scipy():
    code = "import sys, referee.seeing.recording, referee.seeing.live; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
