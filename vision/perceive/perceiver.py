"""Runs the trackers on each frame, and sums up what they know as one `FrameState`."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.continuity import FrameSelector, GapDetector, Selected
from vision.frames import Frame
from vision.kinds import Array, Image, Side, Size
from vision.perceive.hand_checker import HandChecker
from vision.perceive.hands import HandTracker
from vision.perceive.pieces import PieceTracker
from vision.perceive.segmenter import Segmentation, Segmenter, input_size
from vision.perceive.slaps import SlapDetector
from vision.perceive.stops import StopDetector
from vision.states import FrameState, ViewState
from vision.steady import Stabiliser, SteadyFrame

HISTORY_S = 0.9  # an approach, and the time to notice that it has ended
IDLE_STEP_S = 0.5  # between the frames that are looked at while nothing moves
SEGMENT_EVERY_S = 0.06  # the segmenter looks at every second frame of 30 a second
LARGE_INPUT_PX = 150_000  # a wide view takes it twice as long, so it then looks at every third
# While less than this many square hand lengths change by so many levels, it looks half as often.
CALM_AREA, CHANGE_LEVELS = 0.04, 25
FRAMES_AHEAD = 4  # may be prepared while the trackers are busy; each takes memory
HANDS_ACROSS = 6.2  # how many fit along the picture, until MediaPipe has measured some
RESCALE = 0.14  # the segmenter's input changes size when the hands' is so far off
ASTRAY = 1 / 60  # of the picture's long side: more than a camera shakes or sways
MEASURED_WITHIN = 1.3  # token widths: a hand that stops so near one is measured closely

Prepared = tuple[SteadyFrame, Segmentation | None]


@dataclass(frozen=True)
class _Feedback:
    """What the trackers ask of the preparer."""

    hand_px: float | None = None
    start_afresh: bool = False
    anchors: tuple[SteadyFrame, Array, float] | None = None  # for `Stabiliser.anchor`


class _FramePreparer:
    """The steps that need no tracker: it steadies each frame, and segments those that are due."""

    def __init__(self, thorough: bool) -> None:
        self._thorough = thorough
        self._stabiliser, self._gaps, self._segmenter = Stabiliser(), GapDetector(), Segmenter()
        self._segmented: Segmentation | None = None  # it holds until something moves
        self._thumbnail: Image | None = None  # of the frame that was last segmented
        self._hand_px, self._looked_at_s = 0.0, -math.inf

    def prepare(self, selected: Selected, feedback: _Feedback) -> Prepared:
        if feedback.start_afresh:
            self._stabiliser, self._gaps, self._segmented = Stabiliser(), GapDetector(), None
        if feedback.anchors:
            self._stabiliser.anchor(*feedback.anchors)
        frame = self._stabiliser.register(selected.frame)
        frame.repeats = selected.repeats
        frame.missing_s = self._gaps.missing_s(frame, selected.step_s)
        self._hand_px = self._hand_px or max(frame.size_px) / HANDS_ACROSS
        if feedback.hand_px and abs(math.log(feedback.hand_px / self._hand_px)) > RESCALE:
            self._hand_px = feedback.hand_px
        if not frame.repeats:
            self._segmented = None
        size_px = input_size(frame.size_px, self._hand_px)
        steps = 2 if self._is_calm(selected.frame) else 1.5 if math.prod(size_px) > LARGE_INPUT_PX else 1
        if frame.at_s < self._looked_at_s + steps * SEGMENT_EVERY_S:
            return frame, None
        self._looked_at_s, self._thumbnail = frame.at_s, selected.frame.thumbnail
        self._segmented = self._segmented or self.segment(frame, size_px)
        return frame, self._segmented

    def segment(self, frame: SteadyFrame, size_px: Size) -> Segmentation:
        return self._segmenter.run(frame.view(size_px), frame.size_px)

    def _is_calm(self, frame: Frame) -> bool:
        """Whether so little has moved since the last segmentation that optical flow can follow it."""
        if self._thorough or self._thumbnail is None:
            return False
        changed = (cv2.absdiff(frame.thumbnail, self._thumbnail) > CHANGE_LEVELS).mean()
        return bool(changed * math.prod(frame.size_px) < CALM_AREA * self._hand_px**2)


class Perceiver:
    def __init__(self, tokens: Side = "colour", cards: Side = "colour", thorough: bool = False) -> None:
        """`thorough` asks both networks far more often, for videos of unknown scenes."""
        self.frames: deque[SteadyFrame] = deque()  # the last is the one whose state was given last
        self.pieces, self.sound = PieceTracker(tokens, cards, self._segment), SlapDetector()
        self._hands, self._checker = HandTracker(thorough), HandChecker(thorough)
        self._stops = StopDetector(self._checker.pose)
        self._selector = FrameSelector(IDLE_STEP_S)
        # Frames are prepared on another core. The feedback on each reaches the preparer a fixed number of
        # frames later, however far ahead it happens to be, so results never depend on timing.
        self._preparer, self._worker = _FramePreparer(thorough), ThreadPoolExecutor(1, "prepare")
        self._waiting: deque[Future[Prepared]] = deque()
        self._feedback = deque([_Feedback()] * (FRAMES_AHEAD + 1))
        self._input_px: Size = (0, 0)  # of the segmenter, at its last look
        self._moved: SteadyFrame | None = None  # the last frame in which anything had moved
        self._awaits_reference = False

    def see(self, raw: Frame) -> Iterator[FrameState]:
        """The states that are ready, which are those of earlier frames. A camera's come one frame late."""
        if selected := self._selector.select(raw):
            self._waiting.append(
                self._worker.submit(self._preparer.prepare, selected, self._feedback.popleft())
            )
        while self._waiting and (not self._feedback or self._waiting[0].done()):
            yield self._perceive(*self._waiting.popleft().result())

    def flush(self) -> Iterator[FrameState]:
        while self._waiting:
            yield self._perceive(*self._waiting.popleft().result())

    def close(self) -> None:
        self._worker.shutdown()
        self._checker.close()

    def _segment(self, picture: Image) -> Segmentation:
        return self._worker.submit(
            self._preparer.segment, SteadyFrame.of_picture(0, picture), self._input_px
        ).result()

    def _perceive(self, frame: SteadyFrame, segmented: Segmentation | None) -> FrameState:
        self._remember(frame)
        if not frame.repeats:
            if self._moved:
                self._hands.follow(self._moved, frame)
            self._moved = frame
        elif self._moved:
            self._hands.rest(frame.at_s - self._moved.at_s)
        feedback = self._look(frame, segmented) if segmented else _Feedback()
        self._stops.update(self._hands.tracks, list(self.frames), self._is_by_a_token)
        self._feedback.append(replace(feedback, hand_px=self._checker.hand_px))
        return self._state(frame)

    def _remember(self, frame: SteadyFrame) -> None:
        if frame.is_new_reference and self._awaits_reference:
            self._awaits_reference = False
            self.pieces.start_afresh()
        if frame.missing_s or frame.is_new_reference:  # nothing can be followed across a gap
            self.frames.clear()
            self._hands.tracks, self._moved = [], None
        elif self.frames:
            self.frames[-1].shrink()
        self.frames.append(frame)
        while self.frames[0].at_s < frame.at_s - HISTORY_S:
            self.frames.popleft()

    def _look(self, frame: SteadyFrame, seen: Segmentation) -> _Feedback:
        self._input_px = seen.input_px
        self._hands.correct(frame, seen, self._checker.completed(frame, self._hands.tracks, seen.hands))
        self._checker.confirm(frame, self._hands.tracks)
        if self._awaits_reference:
            return _Feedback()
        before = self.pieces.learnt
        self.pieces.look(list(self.frames), seen)
        learnt = self.pieces.learnt
        is_astray = frame.shift_px > ASTRAY * max(frame.size_px)
        if is_astray and self.pieces.is_before_play and (learnt is None or learnt is not before):
            # The camera was still being placed, or tokens that were being spread led the stabiliser astray.
            self._awaits_reference = True
            return _Feedback(start_afresh=True)
        if learnt and learnt is not before:
            return _Feedback(anchors=(frame, learnt.tokens.places, learnt.table.token_px))
        return _Feedback()

    def _is_by_a_token(self, tip: Array) -> bool:
        if (learnt := self.pieces.learnt) is None:
            return False
        return bool(np.hypot(*(learnt.tokens.places - tip).T).min() < MEASURED_WITHIN * learnt.table.token_px)

    def _state(self, frame: SteadyFrame) -> FrameState:
        learnt = self.pieces.learnt
        return FrameState(
            at_s=frame.at_s,
            hands=tuple(t.state() for t in self._hands.tracks if t.detections > 1 or t.is_confirmed),
            tokens=learnt.tokens.states if learnt else {},
            strangers=len(learnt.tokens.strangers) if learnt else 0,
            cards=self.pieces.cards.states if self.pieces.cards else (),
            slaps_s=self.sound.news(frame.at_s),
            view=ViewState(frame.is_registered, round(frame.shift_px, 1), round(frame.missing_s, 3)),
        )
