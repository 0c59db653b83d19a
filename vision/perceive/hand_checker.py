"""MediaPipe's part in following hands. It has seen real hands, which the segmenter never has.

It confirms what the segmenter finds, searches for hands that the segmenter misses, follows those, and gives
the fingers' pose where a hand stops. A call takes as long as two runs of the segmenter, so calls are few.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import cv2
import numpy as np

from vision.kinds import Array, box_around
from vision.perceive.hands import WHOLE_HAND_AREA, HandTrack
from vision.perceive.mediapipe_hands import HandFinder, PalmSearch
from vision.segmenter.network import HandDetection
from vision.states import MIDDLE_KNUCKLE, PRESSING_TIPS, WRIST
from vision.steady import SteadyFrame

HAND_PER_PALM = 1.9
DOUBTED_AFTER, INERT = 5, 0.01  # failed looks in a row, and hand lengths of travel meanwhile
DOUBTED_AFTER_S = 1.0  # however often it is looked at
LENGTHS_KEPT = 25
CURLED = 0.3  # see `_uneven`: flat fingers differ by half as much
SAME_HAND = 0.5  # hand lengths between two palms
SAME_PALM = 0.3  # a palm that the search finds so near to a known hand needs no closer look
# Between the wrist, the thumb and the knuckles, and along the fingers.
BONES = np.array(
    [(0, 2), (0, 5), (0, 9), (0, 13), (0, 17), (2, 5), (5, 6), (9, 10), (13, 14), (6, 7), (10, 11)]
)


@dataclass(frozen=True)
class CallBudget:
    confirm_every_s: float
    search_every_s: float
    follow_every_s: float


IN_A_GAME, THOROUGH = CallBudget(0.3, 2.0, 0.12), CallBudget(0.0, 0.12, 0.0)


class HandChecker:
    def __init__(self, thorough: bool) -> None:
        self._budget = THOROUGH if thorough else IN_A_GAME
        self._finder, self._palms = HandFinder(), PalmSearch()
        self._confirmed_at_s = self._searched_at_s = self._followed_at_s = -math.inf
        self._searches = 0
        self._lengths_px: deque[float] = deque(maxlen=LENGTHS_KEPT)
        self.hand_px: float | None = None  # the length of a flat hand, once a few have been measured

    def landmarks(self, frame: SteadyFrame, track: HandTrack) -> Array | None:
        """The 21 landmarks of that hand, in table coordinates. Finding them confirms it."""
        points = self._find(frame, track)
        track.checked_at_s, track.checks = frame.at_s, track.checks + 1
        if points is None:
            # A hand that has left may have handed its track on to something that never moves.
            is_inert = math.dist(track.travel, track.checked_travel) < INERT * track.length_px
            is_overdue = frame.at_s > track.confirmed_at_s + DOUBTED_AFTER_S
            if is_inert and is_overdue and track.checks >= DOUBTED_AFTER:
                track.is_confirmed = False
            if track.checks % DOUBTED_AFTER == 1:
                track.checked_travel = track.travel
            return None
        track.is_confirmed, track.confirmed_at_s, track.checks = True, frame.at_s, 0
        self._measure(points, frame)
        return points

    def pose(self, frame: SteadyFrame, track: HandTrack) -> Array | None:
        """As `landmarks`, but fingers that seem curled count as flat if two more looks both say so.

        MediaPipe now and then folds fingers that lie flat, but seldom in another crop too.
        """
        first = self.landmarks(frame, track)
        if first is None or _uneven(first) < CURLED:
            return first
        others = (self._find(frame, track, margin) for margin in (0.1, -0.05))
        flat = list(takewhile(lambda points: points is not None and _uneven(points) < CURLED, others))
        return flat[0] if len(flat) == 2 else first

    def confirm(self, frame: SteadyFrame, tracks: Sequence[HandTrack]) -> None:
        """Looks at the likeliest of the unconfirmed hands. Each failure makes the next look rarer."""
        wait_s = max(self._budget.confirm_every_s, 0.03)
        due = [
            track
            for track in tracks
            if not track.is_confirmed
            and track.shown
            and frame.at_s > track.checked_at_s + wait_s * 2 ** min(track.checks, 4)
        ]
        for track in sorted(due, key=lambda track: -track.shown):
            if frame.at_s >= self._confirmed_at_s + self._budget.confirm_every_s:
                self._confirmed_at_s = frame.at_s
                self.landmarks(frame, track)

    def completed(
        self, frame: SteadyFrame, tracks: Sequence[HandTrack], found: Sequence[HandDetection]
    ) -> list[HandDetection]:
        """The segmenter's hands, and those that it has missed. If thorough, MediaPipe has the last word."""
        more = []
        for track in tracks:
            if not track.is_confirmed or frame.at_s < self._followed_at_s + self._budget.follow_every_s:
                continue
            is_active = track.checks == 0 and not track.is_idle
            if self._budget is THOROUGH or (is_active and not any(_is_near(hand, track) for hand in found)):
                self._followed_at_s = frame.at_s
                more += [] if (points := self.landmarks(frame, track)) is None else [_detection(points)]
        if frame.at_s >= self._searched_at_s + self._budget.search_every_s and not frame.repeats:
            self._searched_at_s = frame.at_s
            more += self._search(frame, found if self.hand_px and self._budget is IN_A_GAME else ())
        hands = list(found)
        for hand in more:
            same = [other for other in hands if _is_near(hand, other)]
            if not same:
                hands.append(hand)
            elif self._budget is THOROUGH and not any(other.is_confirmed for other in same):
                fullest = max(same, key=lambda other: other.area)
                hands.remove(fullest)
                hands.append(replace(hand, forearm=fullest.forearm, area=max(hand.area, fullest.area)))
        return hands

    def close(self) -> None:
        self._finder.close()
        self._palms.close()

    def _find(self, frame: SteadyFrame, track: HandTrack, margin: float = 0.0) -> Array | None:
        """`margin` widens the crop at both ends, in hand lengths."""
        left, top, _, _ = box = box_around(
            track.tip - track.axis / 2, 1.1 * (1 + 2 * margin) * track.length_px
        )
        tip = track.tip - (left, top)
        found = self._finder.find_at(
            frame.crop(box), tip + margin * track.axis, tip - (1 + margin) * track.axis
        )
        points = None if found is None else found[:, :2] + (left, top)
        return points if points is not None and _agrees(_detection(points), track) else None

    def _search(self, frame: SteadyFrame, known: Sequence[HandDetection]) -> list[HandDetection]:
        """For other hands, in one square of the picture and at one quarter turn.

        MediaPipe finds upright, large hands best.
        """
        self._searches += 1
        side, spare = min(frame.size_px), np.subtract(frame.size_px, min(frame.size_px))
        corner = (spare * (self._searches % 3) / 2).astype(int)
        left, top = corner.tolist()
        square = frame.crop((left, top, left + side, top + side), full_size=False)
        turn = cv2.getRotationMatrix2D(((len(square) - 1) / 2,) * 2, 90 * self._searches, 1)
        square = cv2.warpAffine(square, turn, square.shape[1::-1])
        to_table = cv2.invertAffineTransform(turn) * frame.full_per_work
        to_table[:, 2] += corner
        hands = []
        for tip, wrist in self._palms.find(square):
            middle = to_table @ (*(tip + wrist) / 2, 1)
            if any(
                math.dist(middle, hand.tip - hand.axis / 2) < SAME_PALM * hand.length_px for hand in known
            ):
                continue
            if (found := self._finder.find_at(square, tip, wrist)) is not None:
                self._measure(points := found[:, :2] @ to_table[:, :2].T + to_table[:, 2], frame)
                hands.append(_detection(points))
        return hands

    def _measure(self, landmarks: Array, frame: SteadyFrame) -> None:
        """A hand whose wrist is out of view gets a palm that is only guessed."""
        if ((landmarks[WRIST] > 0) & (landmarks[WRIST] < frame.size_px)).all():
            reach_px = float(np.hypot(*(landmarks - landmarks[WRIST]).T).max())
            self._lengths_px.append(max(_detection(landmarks).length_px, reach_px))
            if len(self._lengths_px) >= 3:  # a bent hand looks shorter, so the longer ones count
                self.hand_px = float(np.percentile(self._lengths_px, 70))


def _detection(landmarks: Array) -> HandDetection:
    axis = HAND_PER_PALM * (landmarks[MIDDLE_KNUCKLE] - landmarks[WRIST])
    length_px = max(float(np.hypot(*axis)), 1.0)
    if (reach_px := float(((landmarks - landmarks[WRIST]) @ axis).max()) / length_px) > length_px:
        axis, length_px = axis * reach_px / length_px, reach_px
    starts, ends = landmarks[BONES[:, 0]], landmarks[BONES[:, 1]]
    cells = np.vstack([starts + share * (ends - starts) for share in (0.6, 0.9, 0.3)])
    tip = landmarks[np.argmax(landmarks @ axis)] + 0.03 * axis
    return HandDetection(tip, axis, axis / length_px, cells, WHOLE_HAND_AREA, 0.05, is_confirmed=True)


def _uneven(landmarks: Array) -> float:
    """How much further one of the three pressing fingers reaches than another, in palm lengths."""
    palm = landmarks[MIDDLE_KNUCKLE] - landmarks[WRIST]
    return float(np.ptp(landmarks[PRESSING_TIPS] @ palm) / (palm @ palm + 1e-6))


def _agrees(hand: HandDetection, track: HandTrack) -> bool:
    """On what is no hand, MediaPipe's landmarks shrink to a knot or point any way."""
    along = hand.axis @ track.axis / track.length_px**2
    return _is_near(hand, track) and along > 0.55 and along > 0.7 * hand.length_px / track.length_px


def _is_near(one: HandDetection, other: HandDetection | HandTrack) -> bool:
    tips, axes = complex(*(one.tip - other.tip).tolist()), complex(*(one.axis - other.axis).tolist())
    palms_px, wrists_px = abs(tips - axes / 2), abs(tips - axes)
    return min(palms_px, 1.4 * wrists_px) < SAME_HAND * max(one.length_px, other.length_px)
