"""Follows hands from frame to frame: the segmenter finds them, and optical flow carries them between."""

import math
from dataclasses import dataclass, field
from itertools import count

import cv2
import numpy as np

from vision.assignment import best_pairs
from vision.geometry import transformed
from vision.kinds import Array, Point, as_point
from vision.numerics import distances
from vision.perceive.arms import trace_arm
from vision.segmenter.network import HandDetection, Segmentation
from vision.states import HandState
from vision.steady import SteadyFrame, follow_points

WHOLE_HAND_AREA = 0.33  # in square hand lengths
NEW_HAND_AREA = 0.1  # less is enough to follow a known hand, but not to believe in a new one
NEW_HAND_ERROR = 0.17
SAME_WRIST = 0.35  # hand lengths
FLOW_POINTS, MIN_FLOW_POINTS = 28, 6
FLOW_AGREE_PX, FLOW_AGREE_SHARE = 0.5, 0.12  # in work pixels, plus a share of the move itself
MIN_FLOW_SHARE = 0.4
# How far a detection is expected to be from its track: the tip in hand lengths, plus so many a second
# since it was last seen; its direction as a chord of the unit circle; its skin as a logarithm.
TIP_SPREAD, TIP_SPREAD_PER_S, TURN_SPREAD, SKIN_SPREAD = 0.15, 4.0, 0.25, 0.3
MAX_MATCH_COST = 12.0
LOST_AFTER_S, HIDDEN_FOR_S = 0.25, 6.0  # a hand that is covered where it lay is remembered for longer
REPEATED_S = 0.11
FLOW_ONLY_S, MAYBE_A_PERSON = 1.5, 0.2
FINGERS = 0.3  # hand lengths behind the tip
REST_S = 0.09  # a hand that keeps its place for so long is at rest, on the table or in the air
REST_FLOW = 0.02  # hand lengths that optical flow may show meanwhile
REST_TIP = 0.08  # hand lengths: the detections are noisier
ARM_EVERY = 4  # detections: an arm at rest need not be traced each time


@dataclass(eq=False)
class HandTrack:
    id: int
    tip: Array
    axis: Array
    seen: HandDetection  # the latest
    seen_at_s: float
    skin: Array
    points: Array = field(default_factory=lambda: np.zeros((0, 2)))  # followed by optical flow
    velocity: Array = field(default_factory=lambda: np.zeros(2))  # pixels a second
    arm: Array = field(default_factory=lambda: np.zeros(2))
    arm_px: float = 0.0
    shown: float = 0.0
    speed: float | None = None
    detections: int = 0
    travel: Array = field(default_factory=lambda: np.zeros(2))  # the sum of its moves by optical flow
    kept_place: tuple[float, Array, Array] | None = None  # since when, with its tip and travel then
    is_resting: bool = False
    is_idle: bool = False  # it rests away from the tokens, so detections are enough to notice when it leaves
    pose: tuple[Point, ...] = ()  # MediaPipe's landmarks, read as it came to rest by a token
    is_confirmed: bool = False  # by MediaPipe; until then it may be a lock of hair or a pattern on the table
    checked_at_s: float = -math.inf
    confirmed_at_s: float = -math.inf
    checked_travel: Array = field(default_factory=lambda: np.zeros(2))
    checks: int = 0  # in vain, since the last that confirmed it

    @property
    def length_px(self) -> float:
        return max(1.0, math.hypot(*self.axis.tolist()))

    def settle(self, at_s: float) -> bool:
        """Notes whether it keeps its place. True if it has just come to rest."""
        since_s, tip, travel = self.kept_place = self.kept_place or (at_s, self.tip, self.travel)
        leeway_px = self.length_px * (2 if self.is_resting else 1)
        moved = max(_apart(travel, self.travel) / REST_FLOW, _apart(tip, self.tip) / REST_TIP)
        if moved > leeway_px:
            self.kept_place, self.pose = (at_s, self.tip, self.travel), ()
            self.is_resting = self.is_idle = False
        elif not self.is_resting and self.shown and self.detections > 1 and at_s >= since_s + REST_S:
            self.is_resting = True
            return True
        return False

    def state(self) -> HandState:
        blue, green, red = self.skin.round(1).tolist()
        return HandState(
            id=self.id,
            tip=as_point(self.tip),
            axis=as_point(self.axis),
            arm=as_point(self.arm, 3),
            arm_px=round(self.arm_px),
            confirmed=self.is_confirmed,
            skin=(blue, green, red),
            shown=round(self.shown, 2),
            speed=None if self.speed is None else round(self.speed, 3),
            resting=self.is_resting,
            landmarks=self.pose,
        )


class HandTracker:
    def __init__(self, thorough: bool = False) -> None:
        self._max_error = NEW_HAND_ERROR * (2 if thorough else 1)  # MediaPipe then weeds out the rest
        self.tracks: list[HandTrack] = []
        self._ids = count(1)

    def follow(self, before: SteadyFrame, frame: SteadyFrame) -> None:
        """Moves every hand by the optical flow between two frames."""
        step_s = frame.at_s - before.at_s
        for track in self.tracks:
            track.speed = None
        tracks = [
            track for track in self.tracks if len(track.points) >= MIN_FLOW_POINTS and not track.is_idle
        ]
        flows = _flows(before, frame, tracks, step_s)
        # A hand that was quick and is not found further on may have stopped dead.
        flows |= _flows(before, frame, [track for track in tracks if flows[track] is None], 0.0)
        for track, flow in flows.items():
            _move(track, flow, step_s)

    def rest(self, for_s: float) -> None:
        """Nothing in the picture has moved for so long. One such frame may be a copy, and says nothing."""
        for track in self.tracks:
            track.speed = 0.0 if for_s > REPEATED_S and track.shown else None

    def correct(self, frame: SteadyFrame, seen: Segmentation, detections: list[HandDetection]) -> None:
        """Matches the frame's detections to the tracks, and starts and ends tracks."""
        detections = _without_fragments(detections)
        skins = [_skin(frame, hand) for hand in detections]
        costs = _costs(self.tracks, detections, skins, frame.at_s)
        by_track = zip(self.tracks, costs.tolist(), strict=True)
        pairs = {(index, track): cost for track, row in by_track for index, cost in enumerate(row)}
        matched = best_pairs(pairs, MAX_MATCH_COST)
        kept = [track for track in self.tracks if track in matched.values() or _lingers(track, frame, seen)]
        for index, (hand, skin) in enumerate(zip(detections, skins, strict=True)):
            if index not in matched and hand.area > NEW_HAND_AREA and hand.tip_error < self._max_error:
                matched[index] = HandTrack(next(self._ids), hand.tip, hand.axis, hand, frame.at_s, skin)
                kept.append(matched[index])
            if index in matched:
                _update(matched[index], hand, skin, frame.at_s, seen)
        shown = [track for track in kept if track.shown]
        self.tracks = [t for t in kept if t.shown or not any(_has_replaced(other, t) for other in shown)]


def _apart(one: Array, other: Array) -> float:
    return math.dist(one.tolist(), other.tolist())


def _flows(
    before: SteadyFrame, frame: SteadyFrame, tracks: list[HandTrack], ahead_s: float
) -> dict[HandTrack, Array | None]:
    """Each hand is looked for where its velocity takes it in `ahead_s`."""
    if not tracks:
        return {}
    points = np.vstack([track.points for track in tracks])
    expected = np.vstack([track.points + track.velocity * ahead_s for track in tracks])
    found, is_found = follow_points(
        before.texture,
        frame.texture,
        transformed(points, before.table_to_work),
        transformed(expected, frame.table_to_work),
    )
    found = transformed(found, np.linalg.inv(frame.table_to_work))
    moves_px, flows, start = np.hypot(*(found - points).T), dict[HandTrack, Array | None](), 0
    for track in tracks:
        own = start + np.flatnonzero(is_found[start : start + len(track.points)])
        fewest = max(MIN_FLOW_POINTS, MIN_FLOW_SHARE * len(track.points))
        flows[track], start = None, start + len(track.points)
        if len(own) >= fewest:
            moved_px = sorted(moves_px[own].tolist())[len(own) // 2]
            agree_px = FLOW_AGREE_PX * frame.full_per_work + FLOW_AGREE_SHARE * moved_px
            flows[track] = _flow(points[own], found[own], agree_px, fewest)
    return flows


def _flow(before: Array, now: Array, agree_px: float, fewest: float) -> Array | None:
    """The turn, growth and shift that most points agree on, as a 2 by 3 matrix."""
    fit, agreeing = cv2.estimateAffinePartial2D(before, now, None, cv2.RANSAC, agree_px, 40, refineIters=3)
    if fit is None or np.count_nonzero(agreeing) < fewest:
        return None
    return fit if abs(math.hypot(*fit[0, :2].tolist()) - 1) < 0.1 else None


def _move(track: HandTrack, flow: Array | None, step_s: float) -> None:
    if flow is None:
        track.tip = track.tip + track.velocity * step_s
        track.points = track.points + track.velocity * step_s
        return
    turn, offset = flow[:, :2].T, flow[:, 2]
    fingers = track.tip - FINGERS * track.axis  # planted fingers keep still, however the wrist sways
    shift = fingers @ turn + offset - fingers
    track.points, track.tip, track.axis = (
        track.points @ turn + offset,
        track.tip @ turn + offset,
        track.axis @ turn,
    )
    track.velocity, track.travel = shift / step_s, track.travel + shift
    track.speed = math.hypot(*track.velocity.tolist()) / track.length_px


def _without_fragments(detections: list[HandDetection]) -> list[HandDetection]:
    """Some of a hand's cells may vote for a tip a little off, and so seem to be a second hand beside it."""
    kept: list[HandDetection] = []
    for hand in sorted(detections, key=lambda hand: -hand.area):
        if not any(_is_part_of(hand, other) for other in kept):
            kept.append(hand)
    return kept


def _is_part_of(part: HandDetection, whole: HandDetection) -> bool:
    if math.dist(part.middle, whole.middle) > part.length_px + whole.length_px:
        return False
    tip, axis, own_tip, own_axis = (
        complex(*each.tolist()) for each in (whole.tip, whole.axis, part.tip, part.axis)
    )
    from_middle = (complex(*part.middle) - tip) / axis + 0.5
    along, across = abs(from_middle.real), abs(from_middle.imag)
    alike = (own_axis / axis).real * whole.length_px / part.length_px
    wrists = abs(own_tip - own_axis - tip + axis) / whole.length_px
    if wrists < SAME_WRIST and alike > 0.6 and part.area + whole.area < 1.6 * WHOLE_HAND_AREA:
        return True
    is_parallel = alike > 0.8
    return bool(along < 0.7 and across < (0.25 if is_parallel or part.area < NEW_HAND_AREA else 0))


def _has_replaced(track: HandTrack, lost: HandTrack) -> bool:
    """Whether a hand in view lies just where a lost one did."""
    ends = ((each.tip, each.tip - each.axis) for each in (track, lost))
    return max(map(_apart, *ends)) < SAME_WRIST * track.length_px


def _skin(frame: SteadyFrame, hand: HandDetection) -> Array:
    colours = frame.sample(hand.cells[None, : 1 + len(hand.cells) // 2])[0]
    return np.asarray(np.sort(colours, axis=0)[len(colours) // 2], float)


def _costs(tracks: list[HandTrack], hands: list[HandDetection], skins: list[Array], at_s: float) -> Array:
    """By track and detection: how unlikely it is that they are the same hand."""
    if not tracks or not hands:
        return np.zeros((len(tracks), len(hands)))
    spreads_px = [
        t.length_px * (TIP_SPREAD + TIP_SPREAD_PER_S * min(at_s - t.seen_at_s, 0.12)) for t in tracks
    ]
    away = distances([t.tip for t in tracks], [h.tip for h in hands]) / np.array(spreads_px)[:, None]
    turn = (
        distances([t.axis / t.length_px for t in tracks], [h.axis / h.length_px for h in hands]) / TURN_SPREAD
    )
    known, now = (np.log(np.add(each, 8)) for each in ([t.skin for t in tracks], skins))
    tint = np.abs(known[:, None] - now).sum(axis=2) / 3 / SKIN_SPREAD
    doubtful = [(t.shown == 0) + 2 * (t.detections < 2) for t in tracks]
    return np.asarray(away + away**2 + turn**2 + tint**2 + np.array(doubtful)[:, None])


def _update(track: HandTrack, hand: HandDetection, skin: Array, at_s: float, seen: Segmentation) -> None:
    miss = hand.tip - track.tip
    missed_by = math.hypot(*miss.tolist()) / track.length_px
    is_followed = track.speed is not None and missed_by < TIP_SPREAD
    is_followed |= track.is_idle and missed_by < TIP_SPREAD / 3
    if not is_followed and at_s > track.seen_at_s:
        track.velocity = (hand.tip - track.seen.tip) / (at_s - track.seen_at_s) * (hand.area > NEW_HAND_AREA)
    # Optical flow is finer than the detections, whose noise is averaged out while it holds.
    trust = 0.3 if is_followed else 1.0
    track.tip, track.axis = track.tip + trust * miss, track.axis + trust * (hand.axis - track.axis)
    track.skin = track.skin + 0.3 * (skin - track.skin)
    if not track.is_resting or track.detections % ARM_EVERY == 0:
        track.arm, track.arm_px = trace_arm(hand, seen)
    track.seen, track.seen_at_s, track.shown = hand, at_s, min(1.0, hand.area / WHOLE_HAND_AREA)
    track.points = _spread_over(_clear_cells(hand, seen), FLOW_POINTS)
    track.detections += 1
    if hand.is_confirmed:
        track.is_confirmed, track.confirmed_at_s = True, at_s


def _clear_cells(hand: HandDetection, seen: Segmentation) -> Array:
    """Places well inside a hand's outline, from the wrist to the fingers.

    Optical flow is dragged along by the edge of a head that leans over it, so places by one are left out.
    """
    inner = hand.cells[: max(MIN_FLOW_POINTS, round(0.7 * len(hand.cells)))]
    is_clear = seen.at(seen.near_bodies, inner[None])[0] < 0.5
    inner = inner[is_clear] if 2 * MIN_FLOW_POINTS <= np.count_nonzero(is_clear) < len(inner) else inner
    return np.asarray(inner[np.argsort(inner @ hand.axis)])


def _spread_over(cells: Array, most: int) -> Array:
    return np.asarray(cells[np.arange(most) * (len(cells) - 1) // (most - 1)] if len(cells) > most else cells)


def _lingers(track: HandTrack, frame: SteadyFrame, seen: Segmentation) -> bool:
    """Whether a track that has no detection in this frame is kept."""
    unseen_s = frame.at_s - track.seen_at_s
    back = track.tip - np.linspace(0.05, 0.7, 6)[None, :, None] * track.axis
    is_covered = track.is_resting and seen.at(seen.people, back).mean() > 0.7
    if track.is_confirmed and track.speed is not None and not is_covered and unseen_s < FLOW_ONLY_S:
        # In a pose that neither network knows, optical flow carries it for as long as its skin is there.
        skin = np.median(frame.sample(track.points[None])[0], axis=0)
        is_skin = np.abs(np.log((skin + 8) / (track.skin + 8))).max() < SKIN_SPREAD / 2
        if is_skin and seen.at(seen.people, track.points[None]).mean() > MAYBE_A_PERSON:
            track.shown = min(track.shown, 0.5)
            return True
    track.shown, track.velocity = 0.0, track.velocity * (0 if is_covered else 0.5)
    if is_covered:
        track.points = track.points[:0]  # they would follow whatever covers it
    return track.detections > 1 and unseen_s < (HIDDEN_FOR_S if is_covered else LOST_AFTER_S)
