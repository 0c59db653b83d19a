import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from vision.assignment import best_pairs


def test_the_nearest_pair_gives_way_if_that_is_better_for_all():
    costs = {("a", "x"): 0.1, ("a", "y"): 0.2, ("b", "x"): 0.2, ("b", "y"): 0.9}
    assert best_pairs(costs, 0.75) == {"a": "y", "b": "x"}


def test_a_pair_beyond_the_limit_is_never_made():
    assert best_pairs({("a", "x"): 0.0, ("b", "y"): 0.76, ("c", "z"): 0.75}, 0.75) == {"a": "x", "c": "z"}
    assert best_pairs({("a", "x"): float("inf")}, 1) == best_pairs({}, 1) == {}


def test_a_sure_pair_is_not_given_up_for_two_doubtful_ones():
    assert best_pairs({("a", "x"): 0.0, ("a", "y"): 0.7, ("b", "x"): 0.7}, 0.75) == {"a": "x"}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(0, 12), st.integers(0, 12), st.booleans())
def test_pairs_cost_as_little_as_scipys(seed, rows, columns, has_ties):
    costs = np.random.default_rng(seed).uniform(-5, 20, (rows, columns)).round(0 if has_ties else 9)
    pairs, gains = best_pairs(dict(np.ndenumerate(costs)), 12), np.maximum(12 - costs, 0)
    assert len(set(pairs.values())) == len(pairs)
    assert all(costs[pair] <= 12 for pair in pairs.items())
    most = gains[linear_sum_assignment(gains, maximize=True)].sum()
    assert sum(gains[pair] for pair in pairs.items()) == pytest.approx(most)
