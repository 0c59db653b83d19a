"""MediaPipe's hand landmarks, as plain arrays."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, resources
from types import ModuleType

import cv2
import numpy as np

from vision.kinds import Array, Image
from vision.native_log import noise_dropped
from vision.perceive.split_model import CROP_PX, landmarks_only, search_only

MIN_PALM = 0.25  # the landmark network has its say on each
MOST_PALMS = 3  # in one search
CROP_PER_HAND = 1.5  # the margin that the network was trained with
MIN_PRESENCE = 0.6  # hands score over 0.9 unless they are half hidden; sleeves and tables stay below


class _Landmarker:
    def __init__(self, model: bytes, most_hands: int) -> None:
        from mediapipe.tasks.python import BaseOptions, vision

        options = vision.HandLandmarkerOptions(
            BaseOptions(model_asset_buffer=model),
            num_hands=most_hands,
            min_hand_detection_confidence=MIN_PALM,
            min_hand_presence_confidence=MIN_PRESENCE,
        )
        with noise_dropped():
            self._landmarker = vision.HandLandmarker.create_from_options(options)
            self._detect(np.zeros((CROP_PX, CROP_PX, 3), np.uint8))

    def close(self) -> None:
        self._landmarker.close()

    def _detect(self, square: Image) -> list[Array]:
        import mediapipe

        rgb = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(square, cv2.COLOR_BGR2RGB))
        hands = self._landmarker.detect(rgb).hand_landmarks
        return [np.array([(p.x, p.y, p.z) for p in hand]) * len(square) for hand in hands]


class PalmSearch(_Landmarker):
    """The search network alone."""

    def __init__(self) -> None:
        super().__init__(search_only(_bundle()), MOST_PALMS)

    def find(self, square: Image) -> list[tuple[Array, Array]]:
        """Roughly where the tip and the wrist of each hand in a square picture lie, for `HandFinder`."""
        ends = []
        for behind, ahead in (edges[:2, :2] for edges in self._detect(square)):
            middle, half = (ahead + behind) / 2, (ahead - behind) / 2 / CROP_PER_HAND
            ends.append((middle + half, middle - half))
        return ends


class HandFinder(_Landmarker):
    """The landmark network alone, which looks where it is told."""

    def __init__(self) -> None:
        super().__init__(landmarks_only(_bundle()), 1)

    def find_at(self, image: Image, tip: Array, wrist: Array) -> Array | None:
        """The 21 landmarks (x, y, z in pixels) of a hand that lies roughly from `wrist` to `tip`."""
        up = (np.asarray(tip) - wrist) * CROP_PER_HAND / CROP_PX
        axes = np.array([[-up[1], -up[0]], [up[0], -up[1]]])
        origin = (np.asarray(tip) + wrist) / 2 - axes @ (CROP_PX / 2, CROP_PX / 2)
        # Repeating the picture's edge draws out a cut-off hand into a plausible arm.
        crop = cv2.warpAffine(
            image,
            np.column_stack([axes, origin]),
            (CROP_PX, CROP_PX),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        found = next(iter(self._detect(crop)), None)
        if found is None:
            return None
        return np.column_stack([found[:, :2] @ axes.T + origin, found[:, 2] * np.hypot(*up)])


def _bundle() -> bytes:
    """As bytes: MediaPipe mistakes Windows paths for relative ones."""
    with _unused_imports_put_off():
        import_module("mediapipe")
    return resources.files("vision").joinpath("hand_landmarker.task").read_bytes()


@contextmanager
def _unused_imports_put_off() -> Iterator[None]:
    """MediaPipe imports pyplot for one plotting function, and that is most of its start-up. It also imports
    sounddevice, which discards the whole process's standard error while it looks for microphones.
    """
    names = [] if "matplotlib" in sys.modules else ["matplotlib", "matplotlib.pyplot"]
    names += [] if "sounddevice" in sys.modules else ["sounddevice"]
    sys.modules.update({name: _PutOff(name) for name in names})
    if "matplotlib" in names:
        vars(sys.modules["matplotlib"])["pyplot"] = sys.modules["matplotlib.pyplot"]
    try:
        yield
    finally:
        _PutOff.withdraw()


class _PutOff(ModuleType):
    """Stands in for a module until something in it is used."""

    def __getattr__(self, name: str) -> object:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    @classmethod
    def withdraw(cls) -> None:
        for name in [name for name, module in sys.modules.copy().items() if type(module) is cls]:
            sys.modules.pop(name, None)
