"""Runs the trackers on each frame, and sums up what they know as one `FrameState`."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Array, Image, Side, Size
from vision.perceive.cards import CardTracker
from vision.perceive.hand_checker import HandChecker
from vision.perceive.hands import HandTracker
from vision.perceive.layout import TableLearner, without_bars
from vision.perceive.segmenter import Segmentation, Segmenter, input_size
from vision.perceive.slaps import SlapDetector
from vision.perceive.stops import StopDetector
from vision.perceive.tokens import TokenTracker
from vision.states import FrameState, Layout, ViewState
from vision.steady import Stabiliser, SteadyFrame, transformed
from vision.table import Table, TokenSet

HISTORY_S = 0.9  # an approach, and the time to notice that it has ended
MIN_STEP_S = 1 / 75  # faster cameras are thinned to this, which bounds the memory
# The segmenter looks at every second frame of 30 a second, and the slower trackers at every fourth.
LOOK_EVERY_S, PIECES_EVERY_S = 0.06, 0.12
FRAMES_AHEAD = 2
REPEAT_LEVELS = 10  # a codec alters a repeated frame by less; a moving hand by far more
HANDS_ACROSS = 6.2  # how many fit along the picture, until MediaPipe has measured some
RESCALE = 0.14  # the segmenter's input changes size when the hands' is so far off
NEAR_PIECE = 1.2  # token widths


class Perceiver:
    def __init__(self, cards: Side = "colour", thorough: bool = False) -> None:
        """`thorough` asks MediaPipe far more often, for videos of unknown scenes."""
        self.frames: deque[SteadyFrame] = deque()
        self.table: Table | None = None
        self.picture: Image | None = None  # from which the table was learnt
        self.tokens: TokenTracker | None = None
        self.cards: CardTracker | None = None
        self._card_side = cards
        self.sound = SlapDetector()
        self._stabiliser, self._segmenter = Stabiliser(), Segmenter()
        self._hands, self._checker = HandTracker(), HandChecker(thorough)
        self._stops = StopDetector(self._checker.landmarks)
        self._learner: TableLearner | None = None
        self._moved: SteadyFrame | None = None  # the last frame in which anything had moved
        self._worker = ThreadPoolExecutor(1, "segmenter")
        self._waiting: deque[tuple[SteadyFrame, Future[Segmentation] | None]] = deque()
        self._segmented: Future[Segmentation] | None = None  # until something moves
        self._thumbnail: Image | None = None
        self._hand_px = 0.0
        self._taken_at_s = self._looked_at_s = self._pieces_at_s = -math.inf

    @property
    def is_learning(self) -> bool:
        return self._learner is not None

    def learn_table(self, side: Side, known: TokenSet | None) -> None:
        """From now on, until `keep_table`."""
        self._learner, self.cards = TableLearner(side, known, self._segment), None

    def keep_table(self) -> None:
        self._learner = None

    def see(self, raw: Frame) -> Iterator[FrameState]:
        """States come a few frames late, so that the segmenter can work ahead on another core."""
        if raw.at_s - self._taken_at_s >= MIN_STEP_S:
            self._taken_at_s = raw.at_s
            self._take(self._stabiliser.register(raw))
        while len(self._waiting) > FRAMES_AHEAD:
            yield self._perceive(*self._waiting.popleft())

    def flush(self) -> Iterator[FrameState]:
        while self._waiting:
            yield self._perceive(*self._waiting.popleft())

    def layout(self, moose: str) -> Layout:
        """With the tokens where they lie now."""
        assert self.table and self.tokens and self.picture is not None
        height, width = self.picture.shape[:2]
        deck = self.table.cards[0] if self.table.cards else None
        return Layout(
            picture=without_bars(self.picture),
            centre=(width / 2, height / 2),
            token_px=self.table.token_px,
            card_px=math.sqrt(math.pi) * deck.radius_px if deck else 2 * self.table.token_px,
            tokens={name: token.place for name, token in self.tokens.states.items()},
            moose=moose,
            deck=deck.centre if deck else None,
        )

    def close(self) -> None:
        self._worker.shutdown()
        self._checker.close()

    def _take(self, frame: SteadyFrame) -> None:
        thumbnail = cv2.blur(np.ascontiguousarray(frame.work[::3, ::3, 1]), (2, 2))
        if self._thumbnail is not None:
            frame.repeats = cv2.norm(thumbnail, self._thumbnail, cv2.NORM_INF) < REPEAT_LEVELS
        if not frame.repeats:
            self._thumbnail, self._segmented = thumbnail, None
        is_due = frame.at_s >= self._looked_at_s + LOOK_EVERY_S
        if is_due:
            self._looked_at_s = frame.at_s
            self._segmented = self._segmented or self._submit(frame)
        self._waiting.append((frame, self._segmented if is_due else None))

    def _submit(self, frame: SteadyFrame) -> Future[Segmentation]:
        size_px = self._input_size(frame.size_px)
        return self._worker.submit(lambda: self._segmenter.run(frame.view(size_px), frame.size_px))

    def _perceive(self, frame: SteadyFrame, segmented: Future[Segmentation] | None) -> FrameState:
        if self.frames:
            self.frames[-1].shrink()
        self.frames.append(frame)
        while self.frames[0].at_s < frame.at_s - HISTORY_S:
            self.frames.popleft()
        if not frame.repeats:
            if self._moved:
                self._hands.follow(self._moved, frame)
            self._moved = frame
        elif self._moved:
            self._hands.rest(frame.at_s - self._moved.at_s)
        if segmented:
            self._look(frame, segmented.result())
        self._stops.update(self._hands.tracks, list(self.frames), self._is_by_a_piece)
        corners = np.array([(0, 0), frame.size_px])
        shift_px = np.hypot(*(transformed(corners, frame.table_to_picture) - corners).T).max()
        return FrameState(
            at_s=frame.at_s,
            hands=tuple(
                track.state() for track in self._hands.tracks if track.detections > 1 or track.is_confirmed
            ),
            tokens=self.tokens.states if self.tokens else {},
            strangers=len(self.tokens.strangers) if self.tokens else 0,
            cards=self.cards.states if self.cards else (),
            slaps_s=self.sound.news(),
            view=ViewState(table_found=frame.is_registered, camera_shift_px=round(float(shift_px), 1)),
        )

    def _look(self, frame: SteadyFrame, seen: Segmentation) -> None:
        self._hands.correct(
            frame, seen, seen.hands + self._checker.missed(frame, self._hands.tracks, seen.hands)
        )
        self._checker.confirm(frame, self._hands.tracks)
        if self._learner and self._learner.look(frame, seen):
            self._adopt(frame)
        if self.tokens and frame.is_registered and frame.at_s >= self._pieces_at_s + PIECES_EVERY_S:
            self._pieces_at_s = frame.at_s
            self.tokens.update(frame, seen)
            if self.cards:
                self.cards.update(list(self.frames), seen, self.tokens.places, self._refresh_table)

    def _refresh_table(self) -> None:
        """A card may follow the last token at once, and must be read against the table as it now lies."""
        if self._learner and self._learner.catch_up():
            self._adopt(self.frames[-1])

    def _adopt(self, frame: SteadyFrame) -> None:
        assert self._learner and self._learner.table and self._learner.picture is not None
        self.table, self.picture = table, picture = self._learner.table, self._learner.picture
        places = {token: piece.centre for token, piece in table.tokens.items()}
        self.tokens = TokenTracker(SteadyFrame.of_picture(frame.at_s, picture), places, table.token_px)
        self.cards = self.cards or CardTracker(frame, picture, self._card_side)
        self.cards.use(table)
        self._stabiliser.anchor(frame, self.tokens.places, table.token_px)

    def _segment(self, picture: Image) -> Segmentation:
        return self._submit(SteadyFrame.of_picture(0, picture)).result()

    def _input_size(self, full_px: Size) -> Size:
        measured_px, self._hand_px = self._checker.hand_px, self._hand_px or max(full_px) / HANDS_ACROSS
        if measured_px and abs(math.log(measured_px / self._hand_px)) > RESCALE:
            self._hand_px = measured_px
        return input_size(full_px, self._hand_px)

    def _is_by_a_piece(self, tip: Array) -> bool:
        if self.table is None or self.tokens is None:
            return False
        return bool(np.hypot(*(self.tokens.places - tip).T).min() < NEAR_PIECE * self.table.token_px)
