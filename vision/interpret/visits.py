"""Follows each hand from stop to stop, and says which token it was over and when it came down."""

import math
from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, takewhile
from statistics import median

import numpy as np

from vision.interpret.touchdown import SKID_S, UNSEEN_S, Touchdown, arrival, touchdown
from vision.kinds import Array, Point
from vision.states import PRESSING_TIPS, FrameState, HandState, HandStop, PathSample

TRAIL_S, TRAIL_STEP_S = 4.0, 0.1
# In hand lengths.
PADS_BEHIND_TIP = 0.06
LEVEL_TIPS = 0.16  # fingers that end further back than the foremost are curled
LANDMARKS_AGREE = 0.15
SAME_PLACE = 0.22
UNSEEN_FINGERS = 0.7
TREMOR = 0.022  # a second: planted fingers are stiller, and a hand in the air is not
CREEPING = 0.3  # a second: a hand that floats down is slower, and one that skids faster
HIGHER = 0.014  # this much larger than at rest, a hand is 1 to 2 cm in the air
# In token widths: how far from a token's centre the pads may land, and how that spreads.
ON_TOKEN, AIM_SPREAD = 1.05, 0.35
ON_CARD_ODDS = 1.8  # between two tokens, the one that the card shows is the likelier
HALF_HIDDEN = 0.6  # of a hand shows
PLANTED_ODDS = 9.0
RELEASED_S = GRIP_S = 0.6
GLIDE_ODDS = 1.5  # there are many more ways to land than to glide, so some way fits any stop a little
MIN_SPEEDS, SURE_SPEEDS, MOST_SPEEDS = 3, 10, 150  # measurements
DRIFTING = 4  # times as fast as the same hand moves once it lies still
SURE_BLOW, FLOATED_S = 4.0, 0.025
TOKEN_WATCH_S = 1.2  # after a hand has left, to see whether the token went with it
TOKENS_SETTLE_S = 0.2  # by then the tokens' states have caught up with a landing


@dataclass(eq=False)
class Stop:
    seen: HandStop
    hand: HandState  # as it stopped
    to_s: float
    seen_until_s: float  # it may lie on under another arm after that
    after_s: float = -math.inf  # when the hand's last stop began: its path before that is the last stop's
    speeds: dict[float, float] = field(default_factory=dict)  # by time
    heights: dict[float, float] = field(default_factory=dict)
    first_speeds: dict[float, float] = field(default_factory=dict)  # unsmoothed, from before it was noticed

    @cached_property
    def path(self) -> list[PathSample]:
        return [sample for sample in self.seen.path if sample.at_s >= self.after_s]

    @cached_property
    def length_px(self) -> float:
        return math.hypot(*self.hand.axis)

    @cached_property
    def pointing(self) -> Array:
        return np.divide(self.hand.axis, self.length_px)

    @cached_property
    def landmarks(self) -> Array | None:
        """None too where MediaPipe has found a neighbouring hand instead."""
        points = np.array(self.seen.landmarks)
        if not len(points):
            return None
        foremost = points[np.argmax(points @ self.pointing)]
        along = (points[9] - points[0]) @ self.pointing / math.dist(points[9], points[0])
        is_same = math.dist(foremost, self.seen.tip) < 2 * LANDMARKS_AGREE * self.length_px and along > 0.85
        return points if is_same else None

    @cached_property
    def pads(self) -> Array:
        """The middle of the fingertips that reach furthest."""
        pads = self.seen.tip - PADS_BEHIND_TIP * np.array(self.hand.axis)
        if self.landmarks is None:
            return np.asarray(pads)
        tips = self.landmarks[PRESSING_TIPS]
        ahead = tips @ self.pointing
        level = tips[ahead > ahead.max() - LEVEL_TIPS * self.length_px]
        # The segmenter places the tip of a lone finger poorly.
        return np.asarray(level[0] if len(level) == 1 else (pads + level.mean(axis=0)) / 2)

    @cached_property
    def touchdown(self) -> Touchdown:
        if not self.path:
            return Touchdown(self.seen.since_s, UNSEEN_S)
        return touchdown(self.path, self.pointing)

    @cached_property
    def was_seen_arriving(self) -> bool:
        return bool(self.seen.path) and arrival(self.path) is not None

    @property
    def crept_until_s(self) -> float | None:
        """If it crept on without a break for longer than a skid lasts, and then lay still all at once."""
        after = [(at_s, speed) for at_s, speed in self.first_speeds.items() if at_s > self.touchdown.at_s]
        moving = list(takewhile(lambda each: each[1] > 2 * TREMOR, after))
        still = [speed for _, speed in after[len(moving) :][:MIN_SPEEDS]]
        if len(moving) <= MIN_SPEEDS or len(still) < MIN_SPEEDS or max(still) > TREMOR:
            return None
        is_slow = max(speed for _, speed in moving[-MIN_SPEEDS - 1 :]) < CREEPING
        return moving[-1][0] if is_slow and moving[-1][0] > self.touchdown.at_s + SKID_S + FLOATED_S else None

    @property
    def skid(self) -> Array:
        """How far it slid after it had landed."""
        if not self.seen.path:
            return np.zeros(2)
        times_s, offsets = [s.at_s for s in self.seen.path], np.array([s.offset for s in self.seen.path])
        at_landing = [np.interp(self.touchdown.at_s, times_s, each) for each in offsets.T]
        return np.asarray(-self.length_px * np.array(at_landing))

    def size_during(self, earlier: "Stop") -> float | None:
        """How much larger the hand looked during an earlier stop, if its path goes back that far."""
        during = (s for s in self.seen.path if earlier.seen.since_s <= s.at_s <= earlier.to_s - 0.06)
        scales = [sample.scale for sample in during]
        return median(scales) - 1 if scales else None


@dataclass(eq=False)
class Visit:
    """A hand at one place, in the air or on the table. Fingers shift, so it may take several stops."""

    track: int
    stops: list[Stop]
    trail: tuple[HandState, ...]  # where the hand was before, the latest last
    token: str | None = None
    token_place: Point = (0.0, 0.0)  # where that token lay then
    earliest_s: float | None = None  # if hand and token were hidden before, it may have landed from then on
    is_placed: bool = False  # its token has been decided
    is_over: bool = False
    next: "Visit | None" = None  # of the same hand
    hover: "Visit | None" = None  # the same hand's visit just before, if that was right above this place
    was_higher: bool = False  # than at the next visit, which followed at once
    token_left_s: float | None = None  # when its token was first seen to be gone from there
    token_stayed: bool = False  # it was seen lying there after the hand had left
    was_seen_leaving: bool = False  # and not just lost from sight
    _touchdown: tuple[int, Touchdown] | None = None  # with the number of speeds that it rests on

    @property
    def first(self) -> Stop:
        return self.stops[0]

    @property
    def from_s(self) -> float:
        return self.touchdown.at_s if self.first.seen.path else self.first.seen.since_s

    @property
    def touchdown(self) -> Touchdown:
        measured = min(len(self.first.speeds), MOST_SPEEDS)
        if self._touchdown is None or self._touchdown[0] != measured:
            self._touchdown = measured, self._find_touchdown()
        return self._touchdown[1]

    def _find_touchdown(self) -> Touchdown:
        """A hand that floats down has no corner in its path. It has landed when its drifting ends."""
        stop = self.first
        times_s, speeds = list(stop.speeds)[:MOST_SPEEDS], list(stop.speeds.values())[:MOST_SPEEDS]
        if len(speeds) <= MIN_SPEEDS or stop.touchdown.abruptness > SURE_BLOW:
            return stop.touchdown
        if (crept_s := stop.crept_until_s) is not None:
            return _between(stop.touchdown.at_s, crept_s)
        limit = np.clip(DRIFTING * median(speeds[len(speeds) // 2 :]), TREMOR / 2, 2 * TREMOR)
        drifted = list(accumulate(1 if speed > limit else -2 for speed in speeds))
        last = int(np.argmax(drifted))
        if drifted[last] < MIN_SPEEDS or drifted[last] - drifted[-1] < MIN_SPEEDS:
            return stop.touchdown
        early_s, late_s = stop.touchdown.at_s, times_s[last] - FLOATED_S
        if stop.hand.height - stop.heights[times_s[last + 1]] > HIGHER / 2:
            return Touchdown(late_s, 1.4 * FLOATED_S)
        # It did not sink. A slide also ends in stillness, and so does the stir of a rival's arrival.
        return stop.touchdown if stop.touchdown.abruptness > 2 * GLIDE_ODDS else _between(early_s, late_s)

    @property
    def to_s(self) -> float:
        return self.stops[-1].to_s

    @property
    def tremor(self) -> float | None:
        """Its usual speed while it stayed, in hand lengths a second."""
        from_s = self.from_s
        speeds = [speed for stop in self.stops for at_s, speed in stop.speeds.items() if at_s > from_s]
        return median(speeds) if len(speeds) > 2 else None

    @property
    def stillness(self) -> float:
        """From -1 for a hand that drifts, as one in the air does, to 1 for one that lies still."""
        tremor = self.tremor
        return 0.0 if tremor is None else math.tanh(1.5 * math.log(TREMOR / (tremor + 1e-4)))

    @property
    def watched(self) -> float:
        """From 0 to 1: whether its speed was measured often enough to be sure of it."""
        return math.sqrt(min(1.0, sum(len(stop.speeds) for stop in self.stops) / SURE_SPEEDS))

    @property
    def abruptness(self) -> float:
        """From -1 for a hand that glided to a halt, to 1 for one that the table stopped."""
        return (
            math.tanh((self.first.touchdown.abruptness - GLIDE_ODDS) / 5)
            if self.first.was_seen_arriving
            else 0.0
        )


class VisitTracker:
    def __init__(self, token_px: float) -> None:
        self.visits: list[Visit] = []
        self.trails: dict[int, deque[tuple[float, HandState]]] = {}
        self._token_px = token_px
        self._latest: dict[int, Visit] = {}
        self._speeds: dict[int, deque[tuple[float, float]]] = defaultdict(lambda: deque(maxlen=MOST_SPEEDS))
        self._clear_s: dict[str, deque[float]] = defaultdict(deque)  # when each token was lately in sight

    def see(self, state: FrameState, wanted: Collection[str]) -> None:
        """`wanted` are the tokens that hands are expected to go for."""
        for hand in state.hands:
            self._extend_trail(hand, state.at_s)
            if hand.speed is not None:
                self._speeds[hand.id].append((state.at_s, hand.speed))
            if hand.stop:
                self._note(hand, hand.stop, state.at_s, wanted)
        for name, token in state.tokens.items():
            if token.status != "not_found" and token.covered < HALF_HIDDEN:
                self._clear_s[name].append(state.at_s)
        for visit in self.visits:
            visit.is_over = visit.is_over or visit.next is not None or self._has_left(visit, state)
            if not visit.is_placed and (
                visit.is_over or state.at_s > visit.first.seen.since_s + TOKENS_SETTLE_S
            ):
                visit.token = self._token_under(visit, state, wanted)
                # If no token seems covered yet, the tokens' states may only be late.
                is_late = state.at_s > visit.first.seen.since_s + 2 * TOKENS_SETTLE_S
                visit.is_placed = bool(visit.token) or visit.is_over or is_late
                visit.token_place = state.tokens[visit.token].place if visit.token else visit.token_place
                visit.earliest_s = self._hidden_since(visit) if visit.token else None
            if visit.token and visit.is_over and state.at_s < visit.to_s + TOKEN_WATCH_S:
                is_gone = self._is_gone(visit, state)
                is_taken = is_gone and not self._only_passed(visit)
                visit.token_left_s = (visit.token_left_s or state.at_s) if is_taken else None
                is_later = state.at_s > visit.to_s + TOKENS_SETTLE_S
                visit.token_stayed |= (
                    is_later and not is_gone and state.tokens[visit.token].status == "visible"
                )
                visit.was_seen_leaving |= any(
                    hand.id == visit.track
                    and hand.shown
                    and math.dist(hand.tip, visit.first.pads) > visit.first.length_px / 2
                    for hand in state.hands
                )
        lately = (each for each in self.visits if each.next and each.next.to_s > state.at_s - TOKEN_WATCH_S)
        if gripped := next(filter(_only_took_hold, lately), None):
            self._join(gripped)

    def forget(self, before_s: float) -> None:
        self.visits = [visit for visit in self.visits if visit.to_s >= before_s or not visit.is_over]
        self._latest = {track: visit for track, visit in self._latest.items() if visit in self.visits}
        for times_s in self._clear_s.values():
            while len(times_s) > 1 and times_s[1] < before_s:
                times_s.popleft()
        self.trails = {track: trail for track, trail in self.trails.items() if trail[-1][0] >= before_s}
        for track in self._speeds.keys() - self.trails.keys():
            del self._speeds[track]

    def trail_of(self, track: int) -> tuple[HandState, ...]:
        return tuple(hand for _, hand in self.trails.get(track, ()))

    def _extend_trail(self, hand: HandState, at_s: float) -> None:
        trail = self.trails.setdefault(hand.id, deque())
        if not trail or (hand.shown and at_s >= trail[-1][0] + TRAIL_STEP_S):
            trail.append((at_s, hand))
        while trail[0][0] < trail[-1][0] - TRAIL_S:
            trail.popleft()

    def _note(self, hand: HandState, seen: HandStop, at_s: float, wanted: Collection[str]) -> None:
        visit = self._latest.get(hand.id)
        if visit and visit.stops[-1].seen.since_s == seen.since_s:
            stop = visit.stops[-1]
            stop.to_s, stop.seen_until_s = at_s, at_s if hand.shown else stop.seen_until_s
            stop.speeds |= (
                {} if hand.speed is None else {at_s: hand.speed if hand.drift is None else hand.drift}
            )
            stop.heights[at_s] = hand.height
            if at_s < seen.since_s + GRIP_S:
                stop.first_speeds = dict(self._speeds[hand.id])
            return
        stop = Stop(seen, hand, at_s, at_s, visit.stops[-1].seen.since_s if visit else -math.inf)
        is_near = visit and math.dist(seen.tip, visit.stops[-1].seen.tip) < SAME_PLACE * stop.length_px
        came_down = bool(
            visit and not visit.is_over and not self._takes_hold(visit, at_s) and _came_down(stop, visit)
        )
        if visit and not visit.is_over and is_near and not came_down and not _was_adrift(visit, wanted):
            visit.stops.append(stop)
            return
        self._latest[hand.id] = Visit(hand.id, [stop], (*self.trail_of(hand.id), hand))
        self.visits.append(self._latest[hand.id])
        if visit:
            visit.next, visit.was_higher = self.visits[-1], came_down
            if came_down and math.dist(visit.stops[-1].pads, stop.pads) < LANDMARKS_AGREE * stop.length_px:
                visit.next.hover = visit

    def _join(self, visit: Visit) -> None:
        """Makes one visit of this and the next."""
        later = visit.next
        assert later is not None
        visit.stops += later.stops
        visit.next, visit.was_higher = later.next, later.was_higher
        visit.token_left_s, visit.token_stayed = later.token_left_s, False
        self.visits = [each for each in self.visits if each is not later]
        self._latest = {track: visit if each is later else each for track, each in self._latest.items()}

    def _takes_hold(self, visit: Visit, at_s: float) -> bool:
        """Whether its rivals on the token have just let go, so that it now shifts its grip to carry it."""
        return visit.to_s - visit.from_s > RELEASED_S and any(
            other.token == visit.token
            and other.track != visit.track
            and other.is_over
            and other.to_s - other.from_s > RELEASED_S
            and other.to_s > at_s - RELEASED_S
            for other in self.visits
        )

    def _only_passed(self, visit: Visit) -> bool:
        """Whether it came and went while another hand lay on the token, which is then the one to carry it."""
        return visit.to_s - visit.from_s < GRIP_S and any(
            other.token == visit.token
            and other.from_s < visit.from_s - TOKENS_SETTLE_S
            and other.to_s > visit.to_s + TOKENS_SETTLE_S
            for other in self.visits
        )

    def _has_left(self, visit: Visit, state: FrameState) -> bool:
        if visit.to_s == state.at_s:
            return False
        hand, last = next((hand for hand in state.hands if hand.id == visit.track), None), visit.stops[-1]
        return hand is None or math.dist(hand.tip, last.seen.tip) > 1.5 * SAME_PLACE * last.length_px

    def _token_under(self, visit: Visit, state: FrameState, wanted: Collection[str]) -> str | None:
        stop = visit.first
        # A token skids along with the first fingers on it, where it may be too hidden to be followed.
        places = [
            (name, token.place)
            for name, token in state.tokens.items()
            if (token.status != "not_found" and stop.seen.path)
            or (name in wanted and self._was_just_there(name, stop.seen.since_s))
        ]
        places += [
            (other.token, tuple(other.first.seen.tip + stop.pads - stop.seen.tip))
            for other in self.visits
            if other.token
            and other.track != visit.track
            and other.from_s < visit.from_s < other.to_s
            and other.token in wanted
        ]
        costs: dict[str, float] = {}
        ends = stop.pads.tolist(), (stop.pads - stop.skid).tolist()
        for name, place in places:
            away = min(math.dist(pads, place) for pads in ends) / self._token_px
            token = state.tokens[name]
            if name in wanted and (stop.hand.shown < HALF_HIDDEN or token.covered > HALF_HIDDEN):
                # Under another hand or arm, the fingers may reach much further than they seem to.
                reach_px = stop.length_px * (UNSEEN_FINGERS if stop.hand.shown < HALF_HIDDEN else SAME_PLACE)
                ahead_px = np.clip((place - stop.pads) @ stop.pointing, 0, reach_px)
                away = min(
                    away, AIM_SPREAD + math.dist(stop.pads + ahead_px * stop.pointing, place) / self._token_px
                )
            if away < ON_TOKEN and (token.status != "visible" or visit.is_over or away < AIM_SPREAD):
                cost = (away / AIM_SPREAD) ** 2 / 2 - ON_CARD_ODDS * (name in wanted)
                costs[name] = min(cost, costs.get(name, math.inf))
        return min(costs, key=costs.__getitem__, default=None)

    def _was_just_there(self, name: str, at_s: float) -> bool:
        """Whether it lay in view a moment before. Under fingers, a token may seem to be gone."""
        return any(abs(clear_s - at_s) < GRIP_S for clear_s in self._clear_s[name])

    def _hidden_since(self, visit: Visit) -> float | None:
        """For a hand that may only have come into view, on a token that it had pressed unseen."""
        assert visit.token is not None
        stop, landed_s = visit.first, visit.from_s
        if any(math.hypot(*sample.offset) > 2 * SAME_PLACE for sample in stop.path):
            return None  # it was followed in from afar
        trail = [(at_s, hand) for at_s, hand in self.trails.get(visit.track, ()) if at_s < landed_s]
        away_px = UNSEEN_FINGERS * stop.length_px
        elsewhere_s = (at_s for at_s, h in trail if h.shown and math.dist(h.tip, stop.seen.tip) > away_px)
        clear_s = (at_s for at_s in self._clear_s[visit.token] if at_s < landed_s)
        free_s = max([*clear_s, *elsewhere_s], default=-math.inf)  # it had surely not pressed by then
        watched_s = [at_s for at_s, hand in trail if at_s > free_s and hand.shown > HALF_HIDDEN]
        gaps_s = np.diff([free_s, *watched_s, landed_s])
        was_unwatched = gaps_s[gaps_s > 2 * TRAIL_STEP_S].sum() > GRIP_S / 2
        return free_s if was_unwatched and free_s < landed_s - GRIP_S else None

    def _is_gone(self, visit: Visit, state: FrameState) -> bool:
        assert visit.token is not None
        token = state.tokens[visit.token]
        away_px = min(math.dist(token.place, place) for place in (visit.first.pads, visit.token_place))
        return token.status == "not_found" or away_px > 1.5 * ON_TOKEN * self._token_px


def _between(early_s: float, late_s: float) -> Touchdown:
    """With a doubt whose margin reaches both."""
    return Touchdown((early_s + late_s) / 2, max(FLOATED_S, (late_s - early_s) / 6))


def _was_adrift(visit: Visit, wanted: Collection[str]) -> bool:
    """Whether it has pressed nothing so far, so that its next stop may be a press, however near."""
    return visit.is_placed and (visit.token is None or (visit.token not in wanted and visit.stillness < 0))


def _only_took_hold(visit: Visit) -> bool:
    """Whether what looked like the end of a hover was a planted hand that shifted its grip, and left."""
    later = visit.next
    if not (visit.was_higher and later and later.is_over and later.is_placed):
        return False
    planted, planted_later = (each.stillness * each.watched for each in (visit, later))
    is_brief = later.to_s - later.from_s < min(GRIP_S, visit.to_s - visit.from_s)
    return is_brief and planted > max(0.0, planted_later)


def _came_down(stop: Stop, visit: Visit) -> bool:
    """Whether the hand was in the air during its visit so far, and has only now landed."""
    if not stop.was_seen_arriving or stop.touchdown.at_s < visit.first.seen.since_s + 0.05:
        return False
    if not visit.first.seen.path:
        return True
    larger = stop.size_during(visit.stops[-1])
    odds = 0.0 if larger is None else float(np.clip(3 * (larger / HIGHER - 0.5), -1.5, 5))
    odds += float(np.clip(stop.touchdown.abruptness / 4, -1, 1))
    if stop.touchdown.at_s < visit.from_s + GRIP_S:  # too soon to take hold: the harder stop was the landing
        odds += float(np.clip((stop.touchdown.abruptness - visit.first.touchdown.abruptness) / 2, 0, 4))
    # A hand that takes hold of its token also rises and comes down, but it was planted before.
    planted = visit.stillness * visit.watched + visit.abruptness * 0.7
    return odds > 0.5 + planted * (PLANTED_ODDS if planted > 0 else 2)
