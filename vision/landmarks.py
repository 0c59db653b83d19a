"""MediaPipe's hand landmarks, as plain arrays."""

from importlib import resources

import cv2
import numpy as np

from vision.kinds import Array, Image

WRIST, MIDDLE_KNUCKLE = 0, 9
PRESSING_TIPS = [8, 12, 16]  # index, middle, ring

# Low, because the caller already knows from the silhouette that a hand is in the crop.
MIN_CONFIDENCE = 0.3


class HandFinder:
    def __init__(self, hands: int = 1) -> None:
        from mediapipe.tasks.python import BaseOptions, vision

        # As bytes: MediaPipe mistakes Windows paths for relative ones.
        model = resources.files("vision").joinpath("hand_landmarker.task").read_bytes()
        options = vision.HandLandmarkerOptions(
            BaseOptions(model_asset_buffer=model),
            num_hands=hands,
            min_hand_detection_confidence=MIN_CONFIDENCE,
            min_hand_presence_confidence=MIN_CONFIDENCE,
        )
        self._landmarker = vision.HandLandmarker.create_from_options(options)

    def find(self, crop: Image) -> list[Array]:
        """Each hand's 21 landmarks: x, y and z, all in pixels of the crop."""
        import mediapipe

        rgb = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(crop, cv2.COLOR_BGR2RGB))
        height, width = crop.shape[:2]
        hands = self._landmarker.detect(rgb).hand_landmarks
        return [np.array([(p.x * width, p.y * height, p.z * width) for p in hand]) for hand in hands]

    def close(self) -> None:
        self._landmarker.close()
