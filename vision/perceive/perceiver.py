"""Runs the trackers on each frame, and sums up what they know as one `FrameState`.

A frame passes three stages, each in a thread of its own: it is steadied and segmented, its hands are
followed, and then its tokens, cards and contacts. The last stage's feedback reaches the others a fixed number
of frames later, however far ahead they happen to be, so results never depend on timing.
"""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from vision.continuity import FrameSelector, GapDetector, Selected
from vision.frames import Frame
from vision.kinds import Array, Image, Side, Size
from vision.perceive.contact_network import ContactNetwork
from vision.perceive.contacts import LOOK_BACK_S, ContactTracker
from vision.perceive.hand_checker import HandChecker
from vision.perceive.hands import HandTracker
from vision.perceive.pieces import LearntTable, PieceTracker
from vision.perceive.segmenter import Segmentation, Segmenter, input_size
from vision.perceive.slaps import SlapDetector
from vision.states import FrameState, HandState, ViewState
from vision.steady import Stabiliser, SteadyFrame

HISTORY_S = 0.9  # of frames, to find when a card arrived. Those that contacts look back on are kept whole
IDLE_STEP_S = 0.5  # between the frames that are looked at while nothing moves
SEGMENT_EVERY_S = 0.06  # the segmenter looks at every second frame of 30 a second
LARGE_INPUT_PX = 150_000  # a wide view takes it twice as long, so it then looks at every third
# While less than this many square hand lengths change by so many levels, it looks half as often.
CALM_AREA, CHANGE_LEVELS = 0.04, 25
FRAMES_AHEAD = 6  # the earlier stages may run so far ahead of the last; each frame takes memory
HANDS_ACROSS = 6.2  # how many fit along the picture, until MediaPipe has measured some
RESCALE = 0.14  # the segmenter's input changes size when the hands' is so far off
ASTRAY = 1 / 60  # of the picture's long side: more than a camera shakes or sways
POSE_WITHIN = 1.3  # token widths: a hand that comes to rest so near one has its pose read

Prepared = tuple[SteadyFrame, Segmentation | None]


@dataclass(frozen=True)
class _Feedback:
    """What the last stage asks of the earlier ones."""

    hand_px: float | None = None
    start_afresh: bool = False
    anchors: tuple[SteadyFrame, Array, float] | None = None  # for `Stabiliser.anchor`
    tokens: Array = field(default_factory=lambda: np.zeros((0, 2)))  # their places
    token_px: float = 0.0

    def is_by_a_token(self, tip: Array) -> bool:
        return bool((np.hypot(*(self.tokens - tip).T) < POSE_WITHIN * self.token_px).any())


@dataclass(frozen=True)
class _WithHands:
    frames: tuple[SteadyFrame, ...]  # the latest without a gap, up to this one
    segmented: Segmentation | None
    hands: tuple[HandState, ...]
    hand_px: float | None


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


class _HandFollower:
    def __init__(self, thorough: bool) -> None:
        self._tracker, self._checker = HandTracker(thorough), HandChecker(thorough)
        self._frames: tuple[SteadyFrame, ...] = ()
        self._moved: SteadyFrame | None = None  # the last frame in which anything had moved

    def follow(self, prepared: Future[Prepared], feedback: _Feedback) -> _WithHands:
        (frame, segmented), tracker = prepared.result(), self._tracker
        if frame.missing_s or frame.is_new_reference:  # nothing can be followed across a gap
            self._frames, tracker.tracks, self._moved = (), [], None
        kept = (each for each in self._frames if each.at_s >= frame.at_s - HISTORY_S)
        self._frames = (
            *(each if each.at_s > frame.at_s - LOOK_BACK_S else each.faded() for each in kept),
            frame,
        )
        if not frame.repeats:
            if self._moved:
                tracker.follow(self._moved, frame)
            self._moved = frame
        elif self._moved:
            tracker.rest(frame.at_s - self._moved.at_s)
        if segmented:
            tracker.correct(frame, segmented, self._checker.completed(frame, tracker.tracks, segmented.hands))
            self._checker.confirm(frame, tracker.tracks)
        for track in tracker.tracks:
            if track.settle(frame.at_s):
                track.is_idle = not feedback.is_by_a_token(track.tip)
                track.pose = None if track.is_idle else self._checker.pose(frame, track)
        hands = tuple(track.state() for track in tracker.tracks if track.detections > 1 or track.is_confirmed)
        return _WithHands(self._frames, segmented, hands, self._checker.hand_px)

    def close(self) -> None:
        self._checker.close()


class Perceiver:
    def __init__(self, tokens: Side = "colour", cards: Side = "colour", thorough: bool = False) -> None:
        """`thorough` asks both networks far more often, for videos of unknown scenes."""
        self.frames: tuple[SteadyFrame, ...] = ()  # the last is the one whose state was given last
        self.pieces, self.sound = PieceTracker(tokens, cards, self._segment), SlapDetector()
        self._selector = FrameSelector(IDLE_STEP_S)
        self._preparer, self._prepare_thread = _FramePreparer(thorough), ThreadPoolExecutor(1, "prepare")
        self._follower, self._hands_thread = _HandFollower(thorough), ThreadPoolExecutor(1, "hands")
        self._waiting: deque[Future[_WithHands]] = deque()
        self._feedback = deque([_Feedback()] * (FRAMES_AHEAD + 1))
        self._input_px: Size = (0, 0)  # of the segmenter, at its last look
        self._awaits_reference = False
        self._network = ContactNetwork()
        self._contacts: tuple[LearntTable, ContactTracker] | None = None

    def see(self, raw: Frame) -> Iterator[FrameState]:
        """The states that are ready, which are those of earlier frames. A camera's come one frame late."""
        if selected := self._selector.select(raw):
            feedback = self._feedback.popleft()
            prepared = self._prepare_thread.submit(self._preparer.prepare, selected, feedback)
            self._waiting.append(self._hands_thread.submit(self._follower.follow, prepared, feedback))
        while self._waiting and (not self._feedback or self._waiting[0].done()):
            yield self._perceive(self._waiting.popleft().result())

    def flush(self) -> Iterator[FrameState]:
        while self._waiting:
            yield self._perceive(self._waiting.popleft().result())

    def close(self) -> None:
        self._prepare_thread.shutdown()
        self._hands_thread.shutdown()
        self._follower.close()

    def _segment(self, picture: Image) -> Segmentation:
        return self._prepare_thread.submit(
            self._preparer.segment, SteadyFrame.of_picture(0, picture), self._input_px
        ).result()

    def _perceive(self, seen: _WithHands) -> FrameState:
        if self.frames:
            self.frames[-1].shrink()
        self.frames, frame = seen.frames, seen.frames[-1]
        if frame.is_new_reference and self._awaits_reference:
            self._awaits_reference = False
            self.pieces.start_afresh()
        feedback = self._look(frame, seen.segmented) if seen.segmented else _Feedback()
        if learnt := self.pieces.learnt:
            feedback = replace(feedback, tokens=learnt.tokens.places, token_px=learnt.table.token_px)
        self._feedback.append(replace(feedback, hand_px=seen.hand_px))
        return self._state(frame, seen.hands)

    def _look(self, frame: SteadyFrame, seen: Segmentation) -> _Feedback:
        self._input_px = seen.input_px
        if self._awaits_reference:
            return _Feedback()
        before = self.pieces.learnt
        self.pieces.look(self.frames, seen)
        learnt = self.pieces.learnt
        is_astray = frame.shift_px > ASTRAY * max(frame.size_px)
        if is_astray and self.pieces.is_before_play and (learnt is None or learnt is not before):
            # The camera was still being placed, or tokens that were being spread led the stabiliser astray.
            self._awaits_reference = True
            return _Feedback(start_afresh=True)
        if learnt and learnt is not before:
            return _Feedback(anchors=(frame, learnt.tokens.places, learnt.table.token_px))
        return _Feedback()

    def _state(self, frame: SteadyFrame, hands: tuple[HandState, ...]) -> FrameState:
        learnt = self.pieces.learnt
        tokens = learnt.tokens.states if learnt else {}
        if learnt and (self._contacts is None or self._contacts[0] is not learnt):
            self._contacts = learnt, ContactTracker(learnt.table.token_px, self._network)
        return FrameState(
            at_s=frame.at_s,
            hands=hands,
            tokens=tokens,
            contacts=self._contacts[1].see(self.frames, hands, tokens) if self._contacts and learnt else (),
            strangers=len(learnt.tokens.strangers) if learnt else 0,
            cards=self.pieces.cards.states if self.pieces.cards else (),
            slaps_s=self.sound.news(frame.at_s),
            view=ViewState(frame.is_registered, round(frame.shift_px, 1), round(frame.missing_s, 3)),
        )
