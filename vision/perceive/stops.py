"""Notices when a hand stops, and measures how it came there. Whether it pressed is not decided here."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from vision.kinds import Array, as_point
from vision.perceive.approach import GOOD_SHARE, HandPatch, trace_back
from vision.perceive.hands import HandTrack, spread_over
from vision.states import HandStop
from vision.steady import SteadyFrame

SETTLE_S = 0.09  # three frames at rest show where the approach ended
# In hand lengths. Planted fingers give less than this; a lift or a drop changes the size by more.
STILL, SHIFTED, GROWN = 0.02, 0.035, 0.016
# A hand that sinks or creeps so far, and then lies so still, has landed softly.
SUNK, CREPT, PLANTED = 0.008, 0.02, 0.0025
DETECTION_NOISE = 0.08
PATCH_POINTS = 50

# The landmarks of a hand in a frame, if they can be found.
LandmarkReader = Callable[[SteadyFrame, HandTrack], Array | None]


@dataclass(frozen=True, eq=False)
class _Position:
    at_s: float
    tip: Array
    travel: Array
    height: float


@dataclass(eq=False)
class _StopHistory:
    recent: deque[_Position] = field(default_factory=deque)
    rest: _Position | None = None
    patch: HandPatch | None = None


class StopDetector:
    def __init__(self, read_landmarks: LandmarkReader) -> None:
        self._read_landmarks = read_landmarks
        self._histories: dict[int, _StopHistory] = {}

    def update(
        self, tracks: Sequence[HandTrack], frames: Sequence[SteadyFrame], matters: Callable[[Array], bool]
    ) -> None:
        """Sets each track's `stop`. It is measured closely only where `matters` holds for the tip."""
        self._histories = {track.id: self._histories.get(track.id) or _StopHistory() for track in tracks}
        for track in tracks:
            history = self._histories[track.id]
            now = _Position(frames[-1].at_s, track.tip, track.travel, track.height)
            history.recent.append(now)
            while len(history.recent) > 2 and history.recent[1].at_s <= now.at_s - SETTLE_S:
                history.recent.popleft()
            if history.rest and (
                _has_left(track, history, now, frames[-1]) or _has_settled(track, history, now)
            ):
                track.stop = history.rest = history.patch = None
            if not history.rest and track.shown and _is_still(track, history.recent):
                history.rest, track.stop = now, HandStop(history.recent[0].at_s, as_point(track.tip))
                if matters(track.tip):
                    track.stop = self._measured(track, history, frames)

    def _measured(self, track: HandTrack, history: _StopHistory, frames: Sequence[SteadyFrame]) -> HandStop:
        history.patch = HandPatch(frames[-1], track.tip, track.axis, spread_over(track.cells, PATCH_POINTS))
        landmarks = self._read_landmarks(frames[-1], track)
        return HandStop(
            since_s=history.recent[0].at_s,
            tip=as_point(track.tip),
            path=tuple(trace_back(history.patch, frames)),
            landmarks=() if landmarks is None else tuple(map(as_point, landmarks)),
        )


def _is_still(track: HandTrack, recent: Sequence[_Position]) -> bool:
    first, now = recent[0], recent[-1]
    if now.at_s - first.at_s < SETTLE_S or track.detections < 2:
        return False
    if max(math.dist(each.tip, now.tip) for each in recent) > DETECTION_NOISE * track.length_px:
        return False
    travel_px = max(math.dist(each.travel, now.travel) for each in recent)
    return travel_px < STILL * track.length_px and abs(first.height - now.height) < GROWN / 2


def _has_settled(track: HandTrack, history: _StopHistory, now: _Position) -> bool:
    rest, first = history.rest, history.recent[0]
    if rest is None or history.patch is None or not track.shown or first.at_s < rest.at_s:
        return False
    has_moved = (
        rest.height - now.height > SUNK or math.dist(now.travel, rest.travel) > CREPT * track.length_px
    )
    return has_moved and math.dist(now.travel, first.travel) < PLANTED * track.length_px


def _has_left(track: HandTrack, history: _StopHistory, now: _Position, frame: SteadyFrame) -> bool:
    rest = history.rest
    assert rest is not None
    if (
        math.dist(now.travel, rest.travel) < SHIFTED * track.length_px
        and math.dist(now.tip, rest.tip) < 2 * DETECTION_NOISE * track.length_px
        and abs(now.height - rest.height) < GROWN
    ):
        return False
    # Optical flow drifts, and is dragged along by an arm that passes over. The patch does neither.
    found = history.patch.find(frame, np.zeros(2)) if history.patch else None
    if (
        found
        and found.share > GOOD_SHARE
        and np.hypot(*found.offset) < SHIFTED
        and abs(found.scale - 1) < GROWN
    ):
        history.rest = now
        return False
    return True
