"""Follows the hands in any overhead video, with or without a game in it."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from vision.frames import Frame
from vision.geometry import transformed
from vision.kinds import Array, Point, Size
from vision.perceive.perceiver import Perceiver, Sight
from vision.states import HandState

HINDSIGHT_S = 0.7  # a hand that is confirmed within this time is reported from its first frame
HAND_SPAN = 0.75  # from the thumb to the little finger, in hand lengths
PARALLEL = 0.8  # a cosine


@dataclass(frozen=True)
class TrackedHand:
    id: int
    tip: Point  # in pixels of the upright picture
    exit: Point  # where its arm leaves the picture
    clock: float  # of that place, seen from the picture's centre


def track_hands(frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[TrackedHand]]]:
    """Every frame, with its hands."""
    waiting: deque[Frame] = deque()
    found: deque[tuple[float, list[TrackedHand]]] = deque()
    confirmed_s: dict[int, float] = {}
    last_shown_s: dict[int, float] = {}

    def note(sights: Iterable[Sight]) -> None:
        for sight in sights:
            frame = sight.frame
            last_shown_s.update((hand.id, frame.at_s) for hand in sight.hands if hand.shown)
            confirmed_s.update((hand.id, frame.at_s) for hand in sight.hands if hand.confirmed)
            whole = [hand for hand in sight.hands if not any(_is_part(hand, of) for of in sight.hands)]
            hands = [_tracked(hand, frame.table_to_picture, frame.size_px) for hand in whole]
            found.append((frame.at_s, [hand for hand in hands if hand]))

    def oldest() -> tuple[Frame, list[TrackedHand]]:
        frame = waiting.popleft()
        while len(found) > 1 and found[1][0] <= frame.at_s:
            found.popleft()
        # A hand that is lost from sight counts only if it is found again.
        at_s, hands = found[0]
        return frame, [h for h in hands if min(confirmed_s.get(h.id, -1), last_shown_s.get(h.id, -1)) >= at_s]

    with closing(Perceiver(thorough=True)) as perceiver:
        for frame in frames:
            waiting.append(frame)
            note(perceiver.see(frame))
            while found and waiting[0].at_s < found[-1][0] - HINDSIGHT_S:
                yield oldest()
        note(perceiver.flush())
        while waiting:
            yield oldest()


def _is_part(part: HandState, whole: HandState) -> bool:
    """A track with little to show, along another hand, follows that hand's fingers or what they hold."""
    lengths_px = math.hypot(*whole.axis), math.hypot(*part.axis)
    alike = np.dot(part.axis, whole.axis) / math.prod(lengths_px)
    is_beside = math.dist(part.tip, whole.tip) < HAND_SPAN * max(lengths_px)
    return bool(whole.confirmed and part.shown < whole.shown / 2 and alike > PARALLEL and is_beside)


def _is_inside(place: Point | Array, size_px: Size) -> bool:
    return bool(0 <= place[0] < size_px[0] and 0 <= place[1] < size_px[1])


def _tracked(hand: HandState, to_picture: Array, size_px: Size) -> TrackedHand | None:
    wrist = np.subtract(hand.tip, hand.axis)
    tip, wrist, elbow = transformed(np.array([hand.tip, wrist, wrist + hand.arm]), to_picture)
    if not _is_inside(tip, size_px) and not _is_inside((tip + wrist) / 2, size_px):
        return None
    tip = np.clip(tip, 0, np.subtract(size_px, 1))
    start, direction = (wrist, elbow - wrist) if _is_inside(wrist, size_px) else (tip, wrist - tip)
    steps = (np.array([(0, 0), size_px]) - start) / (direction + 1e-9)
    x, y = (start + direction * steps.max(axis=0).min()).tolist()
    hours = math.atan2(x - size_px[0] / 2, size_px[1] / 2 - y) * 6 / math.pi
    return TrackedHand(hand.id, (float(tip[0]), float(tip[1])), (x, y), round(hours % 12, 1) or 12.0)
