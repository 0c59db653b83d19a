"""Runs the trackers on each frame, and sums up what they know as one `FrameState`."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from vision.continuity import FrameSelector, GapDetector, Selected
from vision.frames import Frame
from vision.kinds import Array, Image, Side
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
FRAMES_AHEAD = 2  # are prepared on another core; each makes a live ruling one frame later
HANDS_ACROSS = 6.2  # how many fit along the picture, until MediaPipe has measured some
RESCALE = 0.14  # the segmenter's input changes size when the hands' is so far off
ASTRAY = 1 / 60  # of the picture's long side: more than a camera shakes or sways
MEASURED_WITHIN = 1.3  # token widths: a hand that stops so near one is measured closely

Prepared = tuple[SteadyFrame, Segmentation | None]


class _FramePreparer:
    """The steps that need no tracker: it steadies each frame, and segments those that are due."""

    def __init__(self) -> None:
        self._stabiliser = Stabiliser()
        self._gaps, self._segmenter = GapDetector(), Segmenter()
        self._segmented: Segmentation | None = None  # it holds until something moves
        self._hand_px, self._looked_at_s = 0.0, -math.inf

    def prepare(self, selected: Selected, hand_px: float | None) -> Prepared:
        frame = self._stabiliser.register(selected.frame)
        frame.repeats = selected.repeats
        frame.missing_s = self._gaps.missing_s(frame, selected.step_s)
        self._hand_px = self._hand_px or max(frame.size_px) / HANDS_ACROSS
        if hand_px and abs(math.log(hand_px / self._hand_px)) > RESCALE:
            self._hand_px = hand_px
        if not frame.repeats:
            self._segmented = None
        is_large = math.prod(input_size(frame.size_px, self._hand_px)) > LARGE_INPUT_PX
        if frame.at_s < self._looked_at_s + SEGMENT_EVERY_S * (1.5 if is_large else 1):
            return frame, None
        self._looked_at_s, self._segmented = frame.at_s, self._segmented or self.segment(frame)
        return frame, self._segmented

    def anchor(self, frame: SteadyFrame, places: Array, width_px: float) -> None:
        self._stabiliser.anchor(frame, places, width_px)

    def start_afresh(self) -> None:
        self._stabiliser, self._gaps, self._segmented = Stabiliser(), GapDetector(), None

    def segment(self, frame: SteadyFrame) -> Segmentation:
        return self._segmenter.run(frame.view(input_size(frame.size_px, self._hand_px)), frame.size_px)


class Perceiver:
    def __init__(self, tokens: Side = "colour", cards: Side = "colour", thorough: bool = False) -> None:
        """`thorough` asks MediaPipe far more often, for videos of unknown scenes."""
        self.frames: deque[SteadyFrame] = deque()  # the last is the one whose state was given last
        self.pieces, self.sound = PieceTracker(tokens, cards, self._segment), SlapDetector()
        self._hands, self._checker = HandTracker(thorough), HandChecker(thorough)
        self._stops = StopDetector(self._checker.landmarks)
        # Only this one thread calls the preparer, in the order asked, so results never depend on timing.
        self._preparer, self._worker = _FramePreparer(), ThreadPoolExecutor(1, "prepare")
        self._waiting: deque[Future[Prepared]] = deque()
        self._moved: SteadyFrame | None = None  # the last frame in which anything had moved
        self._selector = FrameSelector(IDLE_STEP_S)
        self._awaits_reference = False

    def see(self, raw: Frame) -> Iterator[FrameState]:
        """States come a few frames late, so that the next frames are prepared on another core meanwhile."""
        if selected := self._selector.select(raw):
            self._waiting.append(self._worker.submit(self._preparer.prepare, selected, self._checker.hand_px))
        while len(self._waiting) > (0 if self._selector.is_idle else FRAMES_AHEAD):
            yield self._perceive(*self._waiting.popleft().result())

    def flush(self) -> Iterator[FrameState]:
        while self._waiting:
            yield self._perceive(*self._waiting.popleft().result())

    def close(self) -> None:
        self._worker.shutdown()
        self._checker.close()

    def _segment(self, picture: Image) -> Segmentation:
        return self._worker.submit(self._preparer.segment, SteadyFrame.of_picture(0, picture)).result()

    def _perceive(self, frame: SteadyFrame, segmented: Segmentation | None) -> FrameState:
        self._remember(frame)
        if not frame.repeats:
            if self._moved:
                self._hands.follow(self._moved, frame)
            self._moved = frame
        elif self._moved:
            self._hands.rest(frame.at_s - self._moved.at_s)
        if segmented:
            self._look(frame, segmented)
        self._stops.update(self._hands.tracks, list(self.frames), self._is_by_a_token)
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

    def _look(self, frame: SteadyFrame, seen: Segmentation) -> None:
        self._hands.correct(frame, seen, self._checker.completed(frame, self._hands.tracks, seen.hands))
        self._checker.confirm(frame, self._hands.tracks)
        if self._awaits_reference:
            return
        before = self.pieces.learnt
        self.pieces.look(list(self.frames), seen)
        learnt = self.pieces.learnt
        is_astray = frame.shift_px > ASTRAY * max(frame.size_px)
        if is_astray and self.pieces.is_before_play and (learnt is None or learnt is not before):
            # The camera was still being placed, or tokens that were being spread led the stabiliser astray.
            self._awaits_reference = True
            self._worker.submit(self._preparer.start_afresh)
        elif learnt and learnt is not before:
            anchor = self._preparer.anchor
            self._worker.submit(anchor, frame, learnt.tokens.places, learnt.table.token_px).result()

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
            slaps_s=self.sound.news(),
            view=ViewState(frame.is_registered, round(frame.shift_px, 1), round(frame.missing_s, 3)),
        )
