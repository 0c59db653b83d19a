"""Hands in one frame: a silhouette proposes, MediaPipe confirms and places the fingers."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from vision.kinds import Array, Hand, Image
from vision.landmarks import MIDDLE_TIP, PRESSING_TIPS, WRIST, HandFinder
from vision.play.silhouettes import INSIDE, OPEN, Arm, Pose, Silhouettes

HAND_TOKENS = 4.2  # a first guess: a 19 cm hand and a 4.5 cm token
SIZES_KEPT = 15
LOOKS_AHEAD = 4
MAX_SIZE_RATIO = 1.6  # between a child and an adult
MAX_OFF_COVER = 0.25
KNOWN_WITHIN = 0.15  # hand lengths
REAIM_BEYOND = 0.2  # hand lengths: a crop that far off gives poor landmarks
LEVEL_TIPS = 0.16  # hand lengths: fingers that end further back are curled
MIN_THUMB_ASIDE = 0.1  # hand lengths
INDEX_KNUCKLE, MIDDLE_KNUCKLE, LITTLE_KNUCKLE, THUMB_JOINT = 5, 9, 17, 3
HAND_PER_PALM = 1.9

# Where a hand's skin has detail to follow, in hand lengths back from the tips and to one side.
PLAIN_SPOTS = np.array(
    [
        (back, side * (0.03 + 0.22 * min(back, 0.4)))
        for back in np.arange(0.04, 0.8, 0.07)
        for side in (-1, 0, 1)
    ]
)
FINGER_BONES = [(a, a + 1) for knuckle in (5, 9, 13) for a in range(knuckle, knuckle + 3)]
OTHER_BONES = [(5, 9), (9, 13), (13, 17), (17, 18), (2, 5), (2, 3)]


@dataclass(frozen=True)
class SeenHand:
    arm: Arm
    landmarks: Array | None  # None where only the silhouette shows a hand

    @property
    def pose(self) -> Pose:
        return self.arm.pose

    @property
    def pads(self) -> Array:
        """The middle of the fingertips that reach furthest."""
        if self.landmarks is None:
            return self.pose.points(np.array([0.04, 0.0]))
        tips = self.landmarks[PRESSING_TIPS, :2]
        ahead = tips @ self.pose.pointing
        pads: Array = tips[ahead > ahead.max() - LEVEL_TIPS * self.pose.length_px].mean(axis=0)
        return pads

    @property
    def side(self) -> Hand | None:
        """By geometry, for a hand seen from the back; MediaPipe's own label is unstable."""
        if self.landmarks is None:
            return None
        x, y = self.pose.pointing
        across = float((self.landmarks[THUMB_JOINT, :2] - self.landmarks[LITTLE_KNUCKLE, :2]) @ (-y, x))
        if abs(across) < MIN_THUMB_ASIDE * self.pose.length_px:
            return None
        return "left" if across > 0 else "right"

    @property
    def spots(self) -> Array:
        if self.landmarks is None:
            return self.pose.points(PLAIN_SPOTS)
        along = [(a, b, share) for a, b in FINGER_BONES + OTHER_BONES for share in (0.0, 0.5)]
        along += [(WRIST, knuckle, share) for knuckle in (5, 9, 13, 17) for share in (0.4, 0.6, 0.8)]
        joints = self.landmarks[:, :2]
        return np.array([joints[a] + share * (joints[b] - joints[a]) for a, b, share in along])

    def shifted(self, offset_px: Array) -> "SeenHand":
        landmarks = None if self.landmarks is None else self.landmarks + np.append(offset_px, 0)
        return SeenHand(self.arm.shifted(offset_px), landmarks)


class Landmarker:
    """MediaPipe twice over, so that a second core can start on the next place. It loads meanwhile."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "mediapipe")
        self._own, self._spare = (self._worker.submit(HandFinder) for _ in range(2))
        self._ahead: deque[tuple[Image, Pose, Future[Array | None]]] = deque(maxlen=LOOKS_AHEAD)

    def look_ahead(self, image: Image, pose: Pose) -> None:
        if self._begun(image, pose) is None:
            look = self._worker.submit(lambda: self._spare.result().find_at(image, pose.tip, pose.wrist))
            self._ahead.append((image, pose, look))

    def find_at(self, image: Image, pose: Pose) -> Array | None:
        look = self._begun(image, pose)
        if look is None or look.cancel():
            return self._own.result().find_at(image, pose.tip, pose.wrist)
        return look.result()

    def _begun(self, image: Image, pose: Pose) -> "Future[Array | None] | None":
        same = (
            look
            for seen, aim, look in self._ahead
            if seen is image and np.array_equal((aim.tip, aim.wrist), (pose.tip, pose.wrist))
        )
        return next(same, None)

    def close(self) -> None:
        self._worker.shutdown()
        for finder in (self._own, self._spare):
            if finder.exception() is None:
                finder.result().close()


class HandReader:
    def __init__(self, landmarker: Landmarker, token_px: float) -> None:
        self._landmarker = landmarker
        self._sizes_px = deque([HAND_TOKENS * token_px], SIZES_KEPT)

    @property
    def hand_px(self) -> float:
        return float(np.median(self._sizes_px))

    def look_ahead(self, image: Image, aim: Pose) -> None:
        self._landmarker.look_ahead(image, aim)

    def landmarks_of(self, image: Image, pose: Pose) -> Array | None:
        """Of a hand that is known to lie there."""
        landmarks = self._landmarker.find_at(image, pose)
        return landmarks if landmarks is not None and _pose(landmarks).resembles(pose, KNOWN_WITHIN) else None

    def read(
        self, image: Image, aim: Pose, silhouettes: Silhouettes, known: Sequence[Pose] = ()
    ) -> SeenHand | None:
        """None too if it is plainly one of the `known` hands."""
        landmarks = self._landmarker.find_at(image, aim)
        if landmarks is not None and any(_pose(landmarks).resembles(pose, KNOWN_WITHIN) for pose in known):
            return None
        if landmarks is not None and not aim.resembles(_pose(landmarks), REAIM_BEYOND):
            landmarks = self._landmarker.find_at(image, _pose(landmarks))
        if landmarks is None:
            return None
        pose = _pose(landmarks)
        ratio = pose.length_px / self.hand_px
        if (
            max(ratio, 1 / ratio) > MAX_SIZE_RATIO
            or silhouettes.share(pose.points(INSIDE), OPEN) > MAX_OFF_COVER
        ):
            return None
        self._sizes_px.append(pose.length_px)
        return SeenHand(silhouettes.arm_of(pose), landmarks)


def _pose(landmarks: Array) -> Pose:
    wrist = landmarks[WRIST, :2]
    tip, knuckle = landmarks[MIDDLE_TIP, :2], landmarks[MIDDLE_KNUCKLE, :2]
    # With the middle finger curled, the palm says where it would end.
    if np.hypot(*(tip - wrist)) < 0.8 * HAND_PER_PALM * np.hypot(*(knuckle - wrist)):
        tip = wrist + HAND_PER_PALM * (knuckle - wrist)
    return Pose(tip, wrist)
