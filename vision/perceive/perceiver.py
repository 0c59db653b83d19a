"""The steps that every frame takes, whatever lies on the table: it is steadied, and its hands are followed.

Each of the two has a thread of its own. What is known of the table goes along with a frame as `Hints`. They
are a fixed number of frames old, however far ahead the threads are, so results never depend on timing.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import cv2
import numpy as np

from vision.continuity import FrameSelector, GapDetector, Selected
from vision.frames import Frame
from vision.kinds import Array, Image, as_point
from vision.perceive.contacts import LOOK_BACK_S
from vision.perceive.hand_checker import HandChecker
from vision.perceive.hands import HandTracker
from vision.segmenter.network import Segmentation, input_size, segment
from vision.states import HandState
from vision.steady import Stabiliser, SteadyFrame

HISTORY_S = 0.9  # of frames, to find when a card arrived. Those that contacts look back on are kept whole
FADED_STEP_S = 0.025  # of the others, 30 a second are enough
FOLLOW_STEP_S = 0.055  # every second frame of 30 a second. The others are only steadied, for the contacts
IDLE_STEP_S = 0.5  # between the frames that are looked at while nothing moves
SEGMENT_EVERY_S = 0.115  # the segmenter looks at every fourth frame of 30 a second
# While less than this many square hand lengths change by so many levels, it looks at every sixth.
CALM_AREA, CHANGE_LEVELS = 0.04, 25
FRAMES_AHEAD = 3  # the threads may run so far ahead of the caller; each frame takes memory
HANDS_ACROSS = 6.2  # how many fit along the picture, until MediaPipe has measured some
RESCALE = 0.14  # the segmenter's input changes size when the hands' is so far off
POSE_WITHIN = 1.3  # token widths: a hand that comes to rest so near one has its pose read

Prepared = tuple[list[SteadyFrame], Segmentation | None]  # of the last frame


@dataclass(frozen=True)
class Hints:
    reference: int = 0  # when this number changes, table coordinates begin anew
    anchors: tuple[SteadyFrame, Array, float] | None = None  # for `Stabiliser.anchor`
    tokens: Array = field(default_factory=lambda: np.zeros((0, 2)))  # the places of those that may be pressed
    token_px: float = 0.0

    def is_by_a_token(self, tip: Array) -> bool:
        return bool((np.hypot(*(self.tokens - tip).T) < POSE_WITHIN * self.token_px).any())


@dataclass(frozen=True)
class Sight:
    """What one frame shows of people."""

    frames: tuple[SteadyFrame, ...]  # the latest without a gap, up to this one
    segmented: Segmentation | None  # only some frames are
    hands: tuple[HandState, ...]
    hand_px: float | None

    @property
    def frame(self) -> SteadyFrame:
        return self.frames[-1]


def _unsteadied(selected: Selected) -> SteadyFrame:
    frame = SteadyFrame(selected.frame)
    frame.repeats = selected.repeats
    return frame


class _FramePreparer:
    """The steps that need no tracker: it steadies each frame, and segments those that are due."""

    def __init__(self, thorough: bool) -> None:
        self._thorough = thorough
        self._stabiliser, self._gaps = Stabiliser(), GapDetector()
        self._segmented: Segmentation | None = None  # it holds until something moves
        self._thumbnail: Image | None = None  # of the frame that was last segmented
        self._hand_px, self._looked_at_s = 0.0, -math.inf
        self._hints = Hints()

    def prepare(
        self, between: list[SteadyFrame], selected: Selected, hints: Hints, hand_px: float | None
    ) -> Prepared:
        """The frames `between` the last look and this one are only steadied."""
        if hints.reference != self._hints.reference:
            self._stabiliser, self._gaps, self._segmented, between = Stabiliser(), GapDetector(), None, []
        if hints.anchors and hints.anchors is not self._hints.anchors:
            self._stabiliser.anchor(*hints.anchors)
        self._hints, frame = hints, _unsteadied(selected)
        frames = list(map(self._stabiliser.register, (*between, frame)))
        for each in between:
            each.forget_texture()
        frame.missing_s = self._gaps.missing_s(frame, selected.step_s)
        self._hand_px = self._hand_px or max(frame.size_px) / HANDS_ACROSS
        if hand_px and abs(math.log(hand_px / self._hand_px)) > RESCALE:
            self._hand_px = hand_px
        if not all(each.repeats for each in frames):
            self._segmented = None
        size_px = input_size(frame.size_px, self._hand_px)
        steps = 0.5 if self._thorough else 1.5 if self._is_calm(selected.frame) else 1
        if frame.at_s < self._looked_at_s + steps * SEGMENT_EVERY_S:
            return frames, None
        self._looked_at_s, self._thumbnail = frame.at_s, selected.frame.thumbnail
        self._segmented = self._segmented or segment(frame.view(size_px), frame.size_px)
        return frames, self._segmented

    def _is_calm(self, frame: Frame) -> bool:
        """Whether so little has moved since the last segmentation that optical flow can follow it."""
        if self._thumbnail is None:
            return False
        changed = (cv2.absdiff(frame.thumbnail, self._thumbnail) > CHANGE_LEVELS).mean()
        return bool(changed * math.prod(frame.size_px) < CALM_AREA * self._hand_px**2)


class _HandFollower:
    def __init__(self, thorough: bool) -> None:
        self._thorough = thorough
        self._tracker, self._checker = HandTracker(thorough), HandChecker(thorough)
        self._frames: tuple[SteadyFrame, ...] = ()
        self._moved: SteadyFrame | None = None  # the last frame in which anything had moved

    def follow(self, prepared: Future[Prepared], hints: Hints) -> Sight:
        ((*between, frame), segmented), tracker = prepared.result(), self._tracker
        if frame.missing_s or frame.is_new_reference:  # nothing can be followed across a gap
            self._frames, between, tracker.tracks, self._moved = (), [], [], None
        self._frames = (*_aged(self._frames, frame.at_s), *between, frame)
        if not frame.repeats:
            if self._moved:
                tracker.follow(self._moved, frame)
                self._moved.forget_texture()
            self._moved = frame
        elif self._moved:
            tracker.rest(frame.at_s - self._moved.at_s)
        if segmented:
            tracker.correct(frame, segmented, self._checker.completed(frame, tracker.tracks, segmented.hands))
            self._checker.confirm(frame, tracker.tracks)
        for track in tracker.tracks:
            if track.settle(frame.at_s):
                is_by_a_token = hints.is_by_a_token(track.tip)
                track.is_idle = not (is_by_a_token or self._thorough)
                pose = self._checker.pose(frame, track) if is_by_a_token else None
                track.pose = () if pose is None else tuple(map(as_point, pose))
        if not segmented:  # the full size is for reading cards, which only segmented frames are used for
            frame.shrink()
        hands = tuple(track.state() for track in tracker.tracks if track.detections > 1 or track.is_confirmed)
        return Sight(self._frames, segmented, hands, self._checker.hand_px)

    def close(self) -> None:
        self._checker.close()


def _aged(frames: Iterable[SteadyFrame], now_s: float) -> Iterator[SteadyFrame]:
    """What is still kept of them."""
    next_s = now_s - HISTORY_S
    for frame in frames:
        if frame.at_s > now_s - LOOK_BACK_S:
            yield frame
        elif frame.at_s >= next_s:
            next_s = frame.at_s + FADED_STEP_S
            yield frame.faded()


class Perceiver:
    def __init__(self, thorough: bool = False, reads_ahead: bool = False) -> None:
        """`thorough` asks both networks far more often, for videos of unknown scenes.

        With `reads_ahead` a sight waits until the threads have all the frames that they may. That keeps them
        busy, which suits a recording.
        """
        self._reads_ahead = reads_ahead
        self._selector = FrameSelector(IDLE_STEP_S)
        self._preparer, self._prepare_thread = _FramePreparer(thorough), ThreadPoolExecutor(1, "prepare")
        self._follower, self._hands_thread = _HandFollower(thorough), ThreadPoolExecutor(1, "hands")
        self._waiting: deque[Future[Sight]] = deque()
        self._between: list[SteadyFrame] = []
        self._step_s = 0.0 if thorough else FOLLOW_STEP_S
        self._followed_at_s = self._moved_at_s = -math.inf
        self._hints = Hints()
        self._for_next_frames = deque[tuple[Hints, float | None]]([(self._hints, None)] * (FRAMES_AHEAD + 1))

    def see(self, raw: Frame) -> Iterator[Sight]:
        """Those that are ready, which are of earlier frames. A camera's come one frame late."""
        selected = self._selector.select(raw)
        if selected and not self._is_due(selected):
            self._between.append(frame := _unsteadied(selected))
            frame.shrink()  # before it waits for a thread
        elif selected:
            (hints, hand_px), between, self._between = self._for_next_frames.popleft(), self._between, []
            prepared = self._prepare_thread.submit(self._preparer.prepare, between, selected, hints, hand_px)
            self._waiting.append(self._hands_thread.submit(self._follower.follow, prepared, hints))
        while not self._for_next_frames or (
            self._waiting and self._waiting[0].done() and not self._reads_ahead
        ):
            yield from self._hand_over()

    def use(self, hints: Hints) -> None:
        """For later frames. Call it before asking for the next sight."""
        self._hints = hints

    def flush(self) -> Iterator[Sight]:
        while self._waiting:
            yield from self._hand_over()

    def close(self) -> None:
        self._prepare_thread.shutdown()
        self._hands_thread.shutdown()
        self._follower.close()

    def _is_due(self, selected: Selected) -> bool:
        """A camera may send each picture twice, so a repeat never keeps a new picture waiting."""
        at_s = selected.frame.at_s
        if at_s < (self._followed_at_s if selected.repeats else self._moved_at_s) + self._step_s:
            return False
        self._followed_at_s, self._moved_at_s = at_s, self._moved_at_s if selected.repeats else at_s
        return True

    def _hand_over(self) -> Iterator[Sight]:
        yield (sight := self._waiting.popleft().result())
        sight.frame.shrink()
        self._for_next_frames.append((self._hints, sight.hand_px))
