from referee.assignment import best_pairs


def test_the_nearest_pair_gives_way_if_that_is_better_for_all():
    costs = {("a", "x"): 0.1, ("a", "y"): 0.2, ("b", "x"): 0.2, ("b", "y"): 0.9}
    assert best_pairs(costs, 0.75) == {"a": "y", "b": "x"}


def test_a_pair_beyond_the_limit_is_never_made():
    assert best_pairs({("a", "x"): 0.0, ("b", "y"): 0.76, ("c", "z"): 0.75}, 0.75) == {"a": "x", "c": "z"}
    assert best_pairs({("a", "x"): float("inf")}, 1) == best_pairs({}, 1) == {}


def test_a_sure_pair_is_not_given_up_for_two_doubtful_ones():
    assert best_pairs({("a", "x"): 0.0, ("a", "y"): 0.7, ("b", "x"): 0.7}, 0.75) == {"a": "x"}
