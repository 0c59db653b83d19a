"""Tells presses from hovers by adding up the evidence, as log odds, and times them.

No one sign decides. A long pause alone is none, since people hover for as long as they hunt.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from vision.interpret.seats import Reach
from vision.interpret.timing import Timed
from vision.interpret.visits import HALF_HIDDEN, MIN_SPEEDS, Stop, Visit
from vision.kinds import Hand
from vision.press_form import AT_REST, Features, features
from vision.states import LITTLE_KNUCKLE, THUMB_JOINT

SANK = 0.02  # of its size: a hand that came down from 2 cm or more
SHORTEST_S = 0.2  # less is a hand that only turned round
MIN_THUMB_ASIDE = 0.1  # hand lengths

# What each sign is worth, at most.
ABRUPT_ODDS, STILL_ODDS, SANK_ODDS = 2.5, 3.5, 1.0
WANTED_ODDS, UNWANTED_ODDS = 1.5, -2.0
CARRIED_ODDS, WENT_ON_ODDS, WAS_HIGHER_ODDS = 3.0, -2.5, -6.0
LEFT_ODDS, STAYED_ODDS = -3.0, 2.0
UNSEEN_ODDS = -1.0  # MediaPipe never saw it as a hand, or it was not seen to come
SLAP_ODDS = 2.5  # silence is no sign, since many presses are soft


@dataclass(frozen=True, eq=False)
class Landing:
    visit: Visit
    token: str
    odds: float  # that it was a press


def landings(visits: Sequence[Visit], wanted: Collection[str]) -> list[Landing]:
    """By the picture alone, in time order. `wanted` are the tokens that hands are expected to go for."""
    found: dict[Visit, Landing] = {}
    for visit in reversed(visits):
        if visit.token and (visit.to_s - visit.from_s > SHORTEST_S or not visit.is_over):
            odds = sum(signs(visit, wanted).values())
            # A hand presses once, so whatever it did on the way to a press was most likely a hover.
            later = [
                each
                for each in found.values()
                if each.visit.track == visit.track and _went_on(visit, each.visit)
            ]
            is_brief = visit.to_s - visit.from_s < 3 * SHORTEST_S
            odds += WENT_ON_ODDS * any(each.odds > 0 or is_brief for each in later)
            found[visit] = Landing(visit, visit.token, odds)
    return sorted(found.values(), key=lambda landing: landing.visit.from_s)


def signs(visit: Visit, wanted: Collection[str]) -> dict[str, float]:
    """Each sign's log odds for a press, by its name."""
    stop = visit.first
    above = [sample.scale - 1 for sample in stop.seen.path if 0.03 < visit.from_s - sample.at_s < 0.25]
    # Hair or a pattern that is taken for a hand lies perfectly still too.
    is_a_hand = stop.hand.confirmed or stop.was_seen_arriving
    stillness = visit.stillness if is_a_hand else min(0.0, visit.stillness)
    return {
        "abrupt": ABRUPT_ODDS * visit.abruptness,
        "still": STILL_ODDS * stillness * visit.watched,
        "sank": SANK_ODDS * math.tanh(max(above) / SANK - 1) if above else 0.0,
        "wanted": WANTED_ODDS if visit.token in wanted else UNWANTED_ODDS,
        "carried": CARRIED_ODDS * took_its_token(visit) * (1 if visit.token in wanted else 0.5),
        "unconfirmed": UNSEEN_ODDS * (not stop.hand.confirmed),
        "glimpsed": UNSEEN_ODDS * max(0.0, 1 - 1.5 * stop.hand.shown) * (stop.landmarks is None),
        "appeared": UNSEEN_ODDS * (not stop.was_seen_arriving),
        "left": LEFT_ODDS * _left_at_once(visit),
        "stayed": STAYED_ODDS * max(0.0, stillness) * min(1.0, max(0.0, visit.to_s - visit.from_s - 1)),
        "higher": WAS_HIGHER_ODDS * visit.was_higher,
    }


def with_sound(landing: Landing, timed: Timed) -> Landing:
    """A room has many clicks, so one does not make a press of a hand that left at once."""
    odds = SLAP_ODDS * (1 - _left_at_once(landing.visit)) * timed.heard
    return Landing(landing.visit, landing.token, landing.odds + odds)


def took_its_token(visit: Visit) -> bool:
    return visit.token_left_s is not None and not visit.was_higher


def _left_at_once(visit: Visit) -> float:
    """From 0 to 1: whether it went away without its token, so soon that it can hardly have meant to stay."""
    is_unwatched = sum(len(stop.speeds) for stop in visit.stops) <= MIN_SPEEDS
    if not visit.is_over or took_its_token(visit) or not (visit.was_seen_leaving or is_unwatched):
        return 0.0
    return float(np.interp(visit.to_s - visit.from_s, (1.5 * SHORTEST_S, 3 * SHORTEST_S), (1, 0)))


def _went_on(visit: Visit, later: Visit) -> bool:
    """Whether it went on to another token, and did not just take hold of this one to carry it."""
    is_elsewhere = later.token != visit.token or later.stillness < 0
    return is_elsewhere and not took_its_token(visit) and later.from_s < visit.to_s + 4


def reach_of(visit: Visit) -> Reach:
    token = visit.token if visit.first.hand.shown > HALF_HIDDEN else None
    return Reach(
        visit.trail, _thumb(visit.first), visit.from_s, visit.stops[-1].seen_until_s, visit.track, token
    )


def pose_of(stop: Stop) -> Features:
    return () if stop.landmarks is None else features(stop.landmarks, AT_REST)


def _thumb(stop: Stop) -> Hand | None:
    """By geometry, for a hand seen from the back; MediaPipe's own label is unstable."""
    if stop.landmarks is None:
        return None
    x, y = stop.pointing
    across = float((stop.landmarks[THUMB_JOINT] - stop.landmarks[LITTLE_KNUCKLE]) @ (-y, x))
    if abs(across) < MIN_THUMB_ASIDE * stop.length_px:
        return None
    return "left" if across > 0 else "right"
