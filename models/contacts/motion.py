"""What hands do around one token: press it, race for it, hover, pass by, or press its neighbour.

Places are complex numbers, in millimetres from where that token lies at first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from models.contacts.ranges import Ranges, any_direction, log_uniform, scatter
from samples.kinds import Array

Ease = Callable[[Array], Array]

TIMES_S = np.arange(-1.6, 3.0, 0.002)  # the first hand lands at 0
FINGER_MM = 13.0  # a hand that lands on a rival's fingers stops so much higher
REACHING, PRESSING, GRIPPING = range(3)  # the poses that a hand goes through
_BYSTANDERS = (0.52, 0.41, 0.07)  # the shares of scenes with no, one and two other hands, beside pressers
# The shares of those that hover over the token, hover near it, press its neighbour, and reach over it.
_ERRANDS = (0.42, 0.15, 0.31, 0.12)
_SHARES = np.linspace(0, 1, 25)[1:]


def smooth(share: Array) -> Array:
    """Least jerk, which is how people reach."""
    share = np.clip(share, 0, 1)
    return np.asarray(share**3 * (10 - 15 * share + 6 * share**2))


def _cut_short(at_share: float) -> Ease:
    """A reach that the table stops before it has slowed down."""
    return lambda share: smooth(share * at_share) / smooth(np.array(at_share))


def _power(exponent: float) -> Ease:
    return lambda share: share**exponent


def _braking(from_s: float, lasts_s: float) -> Array:
    """From 0 to 1 over `TIMES_S`, quickly at first."""
    return np.asarray(1 - (1 - np.clip((TIMES_S - from_s) / lasts_s, 0, 1)) ** 2)


def _wobble(rng: Generator, slowest_hz: float, fastest_hz: float) -> Array:
    """Of about unit size, over `TIMES_S`."""
    waves = ((log_uniform(rng, slowest_hz, fastest_hz), rng.uniform(0, 7)) for _ in range(3))
    coarse_s = TIMES_S[::8]
    wobble = sum(np.sin(2 * np.pi * hz * coarse_s + phase) * (slowest_hz / hz) ** 0.5 for hz, phase in waves)
    return np.asarray(np.interp(TIMES_S, coarse_s, wobble))


class _Path:
    """The fingertips' way, leg by leg."""

    def __init__(self, place_mm: complex, height_mm: float) -> None:
        self.times_s, self.places_mm, self.heights_mm = [0.0], [place_mm], [height_mm]

    def go(
        self,
        to_mm: complex,
        height_mm: float,
        lasts_s: float,
        ease: Ease = smooth,
        arc_mm: float = 0.0,
        sink: Ease | None = None,
    ) -> None:
        place, height = self.places_mm[-1], self.heights_mm[-1]
        self.times_s += (self.times_s[-1] + lasts_s * _SHARES).tolist()
        self.places_mm += (place + (to_mm - place) * ease(_SHARES)).tolist()
        arc = arc_mm * np.sin(np.pi * _SHARES**1.2)
        self.heights_mm += (height + (height_mm - height) * (sink or ease)(_SHARES) + arc).tolist()

    def ending_at(self, end_s: float) -> tuple[Array, Array]:
        """Places and heights over `TIMES_S`."""
        times_s = np.add(self.times_s, end_s - self.times_s[-1])
        return np.interp(TIMES_S, times_s, self.places_mm), np.interp(TIMES_S, times_s, self.heights_mm)


@dataclass(eq=False)
class HandPlan:
    """Each array runs over `TIMES_S`."""

    place_mm: Array
    height_mm: Array
    pointing: Array
    bend_rad: Array
    pose: Array
    layer: float  # where hands overlap, the higher is on top
    lands_s: float = math.inf  # on the token in the middle
    leaves_s: float = math.inf
    floor_mm: float = 0.0  # the height at which it lands
    covered_s: float = math.inf  # from when a rival's fingers lie on its own


@dataclass(eq=False)
class Play:
    hands: list[HandPlan] = field(default_factory=list)
    tokens_mm: list[Array] = field(default_factory=list)  # over `TIMES_S`; the first is the one in the middle
    lift_mm: Array = field(default_factory=lambda: np.zeros(len(TIMES_S)))  # of that one, as it is taken


def random_play(rng: Generator, ranges: Ranges, token_mm: float, pressers: int) -> Play:
    play = Play(tokens_mm=[np.full(len(TIMES_S), place) for place in _token_places(rng, token_mm)])
    others = rng.choice(3, p=_BYSTANDERS) if pressers else rng.integers(1, 3)
    directions = _directions(rng, int(pressers + others))
    lands_s = np.cumsum([0, *(log_uniform(rng, 0.005, 0.6) for _ in range(2))])
    for pointing, at_s in zip(directions[:pressers], lands_s, strict=False):
        _press(rng, ranges, play, pointing, float(at_s), token_mm)
    if pressers:
        _leave(rng, play, lands_s[pressers - 1] + log_uniform(rng, 0.2, 2.0))
    for pointing in directions[pressers:]:
        play.hands.append(_bystander(rng, ranges, play, pointing, token_mm))
    return play


def _token_places(rng: Generator, token_mm: float) -> list[complex]:
    places, spacing = [0j], rng.choice([0.85, 1.1, 1.3, 1.5], p=(0.1, 0.3, 0.4, 0.2))
    for _ in range(rng.integers(2, 22)):
        place = rng.uniform(spacing, 3.2) * token_mm * any_direction(rng)
        if all(abs(place - other) >= spacing * token_mm for other in places):
            places.append(place)
    return places


def _directions(rng: Generator, count: int) -> list[complex]:
    directions: list[complex] = []
    while len(directions) < count:
        new = any_direction(rng)
        if all(abs(np.angle(new / other, deg=True)) > 27 for other in directions):
            directions.append(new)
    return directions


def _start(rng: Generator, to_mm: complex, pointing: complex) -> _Path:
    """From its rest at the table's edge, or from a hunt in the air."""
    if rng.random() < 0.55:
        return _Path(to_mm - pointing * np.exp(1j * rng.normal(0, 0.3)) * rng.uniform(120, 520), 0)
    away_mm = log_uniform(rng, 25, 260) * np.exp(1j * rng.normal(0, 1.2))
    return _Path(to_mm - pointing * away_mm, rng.uniform(30, 125))


def _hover(
    rng: Generator, ranges: Ranges, path: _Path, over_mm: complex, height_mm: float, least_s: float = 0.04
) -> None:
    path.go(over_mm, height_mm, rng.uniform(*ranges.reach_s), arc_mm=rng.uniform(0, 30))
    drift_mm = log_uniform(rng, *ranges.drift_mm)
    height_mm *= 1 + rng.uniform(-0.15, 0.15) * min(1, drift_mm)
    path.go(over_mm + scatter(rng, drift_mm), height_mm, log_uniform(rng, least_s, 1.4))


def _approach(rng: Generator, ranges: Ranges, to_mm: complex, floor_mm: float, pointing: complex) -> _Path:
    path, style = _start(rng, to_mm, pointing), rng.choice(4, p=(0.42, 0.29, 0.22, 0.07))
    way = (to_mm - path.places_mm[0]) / abs(to_mm - path.places_mm[0])
    if style == 0:  # a slap
        ease = _cut_short(rng.triangular(0.7, 0.84, 0.97))
        path.go(to_mm, floor_mm, rng.uniform(*ranges.reach_s), ease, rng.uniform(15, 80))
    elif style == 1:  # a hover right over it or a little short, and a drop
        short_mm = way * 65 * rng.random() ** 3 + scatter(rng, 2)
        _hover(rng, ranges, path, to_mm - short_mm, floor_mm + rng.uniform(*ranges.hover_mm))
        drop = _power(rng.uniform(1.3, 2.6))
        path.go(to_mm, floor_mm, rng.uniform(*ranges.drop_s), drop if rng.random() < 0.7 else smooth, 0, drop)
    elif style == 2:  # a soft landing
        over_mm = to_mm - way * 45 * rng.random() ** 3
        path.go(over_mm, floor_mm + rng.uniform(10, 35), rng.uniform(*ranges.reach_s), smooth, 25)
        sink = _power(rng.uniform(0.8, 1.5)) if rng.random() < 0.6 else _cut_short(rng.uniform(0.75, 0.92))
        path.go(to_mm, floor_mm, rng.uniform(*ranges.soft_drop_s), sink)
    else:  # in low, as under a rival who hovers
        path.go(to_mm - way * rng.uniform(40, 90), floor_mm + rng.uniform(5, 14), 0.3, _cut_short(0.7), 15)
        path.go(to_mm, floor_mm, rng.uniform(0.06, 0.16), _cut_short(rng.uniform(0.75, 0.9)))
    return path


def _living(
    rng: Generator, ranges: Ranges, path: _Path, end_s: float, pointing: complex, lands: bool
) -> HandPlan:
    """Adds what no path says: a hand trembles in the air, its wrist pivots, and its fingers bend."""
    place_mm, height_mm = path.ending_at(end_s)
    airborne = np.clip((height_mm - height_mm[-1] * lands) / 15, 0, 1)
    tremor_mm = log_uniform(rng, *ranges.tremor_mm) * airborne
    place_mm = place_mm + tremor_mm * (_wobble(rng, 0.6, 9) + 1j * _wobble(rng, 0.6, 9))
    height_mm = np.maximum(height_mm + tremor_mm * _wobble(rng, 0.5, 5), 0)
    shoulder_mm = path.places_mm[-1] - pointing * rng.uniform(450, 900)
    pivot_rad = log_uniform(rng, 0.001, 0.025) * _wobble(rng, 0.2, 1.5)
    bend_rad = np.full(len(TIMES_S), rng.uniform(*ranges.bend_rad))
    if rng.random() < 0.5:
        pivot_rad += rng.normal(0, 0.15) * (1 - smooth((TIMES_S - end_s + 0.3) / rng.uniform(0.25, 0.6)))
        # The fingers do the last of the way down, while the palm stays level.
        bend_rad -= np.minimum(height_mm - height_mm[-1], rng.uniform(5, 35)).clip(0) / 85
    if lands and rng.random() < 0.5:  # they give under the blow, and flatten
        bend_rad *= 1 - rng.uniform(0, 0.6) * _braking(end_s, rng.uniform(0.04, 0.25))
    posed_s = end_s - log_uniform(rng, 0.08, 1.5)
    heading = (place_mm - shoulder_mm) / np.abs(place_mm - shoulder_mm) * np.exp(1j * pivot_rad)
    return HandPlan(
        place_mm, height_mm, heading, bend_rad, np.where(posed_s > TIMES_S, REACHING, PRESSING), 0
    )


def _skid(rng: Generator, ranges: Ranges, path: _Path, pointing: complex, at_s: float) -> Array:
    """How far fingers slide on after a landing, if they do."""
    last_mm = path.places_mm[-1] - path.places_mm[-4]
    way = last_mm / abs(last_mm) if abs(last_mm) > 2 and rng.random() < 0.6 else pointing
    far_mm = rng.uniform(*ranges.skid_mm) * (rng.random() < 0.55) * rng.choice([0.4, 1])
    return np.asarray(
        way * np.exp(1j * rng.normal(0, 0.25)) * far_mm * _braking(at_s, rng.uniform(0.05, 0.25))
    )


def _press(
    rng: Generator, ranges: Ranges, play: Play, pointing: complex, at_s: float, token_mm: float
) -> None:
    now, rivals, token = int(np.searchsorted(TIMES_S, at_s)), list(play.hands), play.tokens_mm[0]
    to_mm = token[now + rng.integers(0, 80)] + scatter(rng, 0.11 * token_mm) + pointing * rng.uniform(-12, 3)
    is_beside = len(rivals) == 1 and rng.random() < 0.15
    if is_beside:  # fingertip to fingertip, and not on top
        apart = rivals[0].pointing[now] - pointing
        to_mm = rivals[0].place_mm[now + 100] + apart / abs(apart) * rng.uniform(17, 28)
        is_beside = abs(to_mm - token[now + 100]) < 0.6 * token_mm and abs(apart) > 1.3
        to_mm = to_mm if is_beside else token[now + 40] + scatter(rng, 0.11 * token_mm)
    path = _approach(rng, ranges, to_mm, 0 if is_beside else FINGER_MM * len(rivals), pointing)
    hand = _living(rng, ranges, path, at_s, pointing, lands=True)
    hand.lands_s, hand.layer = at_s, len(rivals) - (1.5 if is_beside and rng.random() < 0.2 else 0)
    hand.floor_mm = path.heights_mm[-1]
    skid_mm = _skid(rng, ranges, path, pointing, at_s) * (0.5 if rivals else 1) * (not is_beside)
    hand.place_mm += skid_mm
    if not rivals and rng.random() < 0.75:
        token += skid_mm
    if rng.random() < 0.12:  # a bounce
        hop = np.sin(np.pi * np.clip((TIMES_S - at_s - 0.02) / rng.uniform(0.04, 0.11), 0, 1))
        hand.height_mm += rng.uniform(2, 8) * hop
    if rng.random() < 0.3:  # fingers that settle
        hand.place_mm += scatter(rng, 0.8) * smooth((TIMES_S - at_s - rng.uniform(0, 0.6)) / 0.3)
    jolt_mm = pointing * rng.uniform(0, 4) * (rng.random() < 0.3) * _braking(at_s, 0.08)
    for rival in rivals:
        rival.place_mm += jolt_mm
        rival.covered_s = rival.covered_s if is_beside else min(rival.covered_s, at_s)
    play.hands.append(hand)


def _leave(rng: Generator, play: Play, from_s: float) -> None:
    """The topmost hand first. The one underneath may take the token along."""
    for hand in reversed(play.hands):
        takes = hand is play.hands[0] and rng.random() < 0.55
        if takes:
            hand.pose[np.searchsorted(TIMES_S, from_s - rng.uniform(0, 0.1)) :] = GRIPPING
            from_s += rng.uniform(0, 0.2)
        share = np.clip((TIMES_S - from_s) / rng.uniform(0.3, 0.7), 0, 1)
        away_mm = -hand.pointing[-1] * np.exp(1j * rng.normal(0, 0.4)) * rng.uniform(150, 450) * smooth(share)
        rise_mm = rng.uniform(0 if takes else 25, 60) * np.sin(np.pi * share**1.2 * 0.9)
        hand.place_mm += away_mm
        hand.height_mm += rise_mm
        hand.leaves_s = float(TIMES_S[np.argmax((rise_mm > 5) | (np.abs(away_mm) > 10) | (TIMES_S > 2.99))])
        if takes:
            play.tokens_mm[0] += away_mm
            play.lift_mm += rise_mm
        from_s += rng.uniform(0, 0.15)


def _bystander(rng: Generator, ranges: Ranges, play: Play, pointing: complex, token_mm: float) -> HandPlan:
    """A hand that never touches the token in the middle."""
    kind, at_s = rng.choice(4, p=_ERRANDS), rng.uniform(-0.4, 0.5)
    if kind == 2:  # it presses a neighbour, often one that puts its fingers or its thumb over the token
        way = pointing * np.exp(1j * rng.normal(0, 0.5)) if rng.random() < 0.65 else any_direction(rng)
        token = np.full(len(TIMES_S), way * rng.uniform(0.95, 1.9) * token_mm)
        play.tokens_mm[1:] = [token, *(t for t in play.tokens_mm[1:] if abs(t[0] - token[0]) > token_mm)]
        path = _approach(rng, ranges, token[0] + scatter(rng, 4), 0, pointing)
        hand = _living(rng, ranges, path, at_s, pointing, lands=True)
        skid_mm = _skid(rng, ranges, path, pointing, at_s) * 0.6
        token += skid_mm
        hand.place_mm += skid_mm
        hand.layer = rng.uniform(-2, 4)
        return hand
    if kind == 3:  # its palm or its arm comes over the token, on the way to one further off
        to_mm = pointing * complex(log_uniform(rng, 70, 330), rng.normal(0, 35))
        path = _approach(rng, ranges, to_mm, 0, pointing)
        hand = _living(rng, ranges, path, at_s, pointing, lands=True)
        hand.layer = 5
        return hand
    over_mm = scatter(rng, 9 if kind == 0 else 35)
    path = _start(rng, over_mm, pointing)
    floor_mm = FINGER_MM * sum(hand.lands_s < math.inf for hand in play.hands)
    _hover(
        rng, ranges, path, over_mm, floor_mm + rng.uniform(*ranges.hover_mm) * rng.choice([1, 1.9]) + 4, 0.25
    )
    arrived_s, paused_s = path.times_s[len(_SHARES)], path.times_s[-1]
    path.go(over_mm + scatter(rng, 70), rng.uniform(35, 120), rng.uniform(0.3, 1.0))
    hand = _living(
        rng, ranges, path, at_s - rng.uniform(arrived_s, paused_s) + path.times_s[-1], pointing, False
    )
    hand.layer = 4 + rng.random()
    if rng.random() < 0.45:  # with its fingers ready to press
        hand.pose[:] = PRESSING
    return hand
