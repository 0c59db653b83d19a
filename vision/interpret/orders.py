"""Who was first in a race, by the picture alone: a slap says when a hand landed, but not whose."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from vision.interpret.timing import Timed
from vision.interpret.touches import Touch
from vision.landings import time_odds
from vision.numerics import expit, logit
from vision.observations import OrderSeen

SETTLED_S = 0.07  # after the second landing, both hands lie still enough to see which is underneath
SURE_TIMES_ODDS = 3.0  # with these, the times prove the order and the fingers need not


def orders(
    seats: Mapping[Touch, int], times: Mapping[Touch, Timed]
) -> Iterator[tuple[Touch, Touch, OrderSeen]]:
    """For each pair of rivals that the network has compared: the first, the second and their order."""
    for one, other in combinations(seats, 2):
        own = one.rivalry(other)
        if own is None or seats[one] == seats[other]:
            continue
        odds, by_times = own.odds, time_odds(one.landing, other.landing)
        if one.is_untimed or other.is_untimed:  # then only the fingers can tell
            if not (one.lies_under(other) or other.lies_under(one)):
                continue
            odds, by_times = float(logit(min(max(own.under, 0.005), 0.995))), 0.0
        sign, (first, second) = (1, (one, other)) if odds >= 0 else (-1, (other, one))
        is_underneath = first.lies_under(second) and sign * by_times < SURE_TIMES_ODDS
        first_s, second_s = times[first].at_s, times[second].at_s
        proof_s = max(first_s, second_s) + SETTLED_S if is_underneath else (first_s + second_s) / 2
        chance = float(expit(abs(odds)))
        yield first, second, OrderSeen(proof_s, one.token, seats[first], seats[second], chance, is_underneath)
