"""What the speed benchmark compares with: python -m benchmarks.baselines decode|mediapipe VIDEO"""

import sys
from collections.abc import Iterator
from importlib import resources

import av

MOST_HANDS_SOUGHT = 12


def frames(path: str) -> Iterator[av.VideoFrame]:
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


def decode(path: str) -> None:
    """Decoding alone, the lower limit: no frame is even converted."""
    print(sum(1 for _ in frames(path)), "frames")


def whole_frames(path: str) -> None:
    """The simple approach: MediaPipe on every whole frame, with its own tracking."""
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    model = BaseOptions(
        model_asset_buffer=resources.files("vision").joinpath("hand_landmarker.task").read_bytes()
    )
    options = vision.HandLandmarkerOptions(model, vision.RunningMode.VIDEO, num_hands=MOST_HANDS_SOUGHT)
    hands = 0
    with vision.HandLandmarker.create_from_options(options) as landmarker:
        for frame in frames(path):
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, frame.to_ndarray(format="rgb24"))
            hands += len(landmarker.detect_for_video(image, round(1000 * frame.time)).hand_landmarks)
    print(hands, "hands")


if __name__ == "__main__":
    {"decode": decode, "mediapipe": whole_frames}[sys.argv[1]](sys.argv[2])
