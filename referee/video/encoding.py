"""A video file at a steady rate, with sound that keeps in step across inserted replays."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from PIL import Image

from referee.record.files import replacing
from referee.video.frame_encoder import fitted
from vision.frames import Sound
from vision.kinds import Array, Size
from vision.sources.sound import RATE_HZ

FRAME_RATE_HZ = 30
SILENT_VIDEO_PX = 1280  # its longer side, at most
# Less than this is the rounding of timestamps, not a gap in the sound.
SOUND_GAP_S = 0.02


class Encoder:
    def __init__(
        self, container: OutputContainer, size_px: Size, with_sound: bool, most_kbit_s: int | None = None
    ) -> None:
        self._container = container
        limit = {"maxrate": f"{most_kbit_s}k", "bufsize": f"{most_kbit_s}k"} if most_kbit_s else {}
        options = {"preset": "veryfast", "crf": "23", "colorspace": "smpte170m", **limit}
        self._video = container.add_stream("h264", FRAME_RATE_HZ, options=options)
        self._video.codec_context.width, self._video.codec_context.height = size_px
        self._video.codec_context.pix_fmt = "yuv420p"
        self._audio = container.add_stream("aac", RATE_HZ, layout="mono") if with_sound else None
        self._frames = 0
        self._samples = 0

    @property
    def length_s(self) -> float:
        return self._frames / FRAME_RATE_HZ

    def wants_frame(self, at_s: float) -> bool:
        return round(at_s * FRAME_RATE_HZ) >= self._frames

    def show(self, picture: Image.Image, until_s: float) -> None:
        frame = av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24").reformat(format="yuv420p")
        while self.wants_frame(until_s):
            frame.pts, frame.time_base = self._frames, Fraction(1, FRAME_RATE_HZ)
            self._container.mux(self._video.encode(frame))
            self._frames += 1

    def play(self, sound: Sound, at_s: float) -> None:
        if (gap := round(at_s * RATE_HZ) - self._samples) > SOUND_GAP_S * RATE_HZ:
            self._write_samples(np.zeros(gap, np.float32))
        # After a cut, the sound may have run on past the last frame.
        self._write_samples(sound.samples[-gap:] if -gap > SOUND_GAP_S * RATE_HZ else sound.samples)

    def flush(self) -> None:
        self._container.mux(self._video.encode(None))
        self._write_samples(np.zeros(max(0, round(self.length_s * RATE_HZ) - self._samples), np.float32))
        if self._audio:
            self._container.mux(self._audio.encode(None))

    def _write_samples(self, samples: Array) -> None:
        if self._audio is None or not len(samples):
            return
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None], np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts, frame.time_base = RATE_HZ, self._samples, Fraction(1, RATE_HZ)
        self._container.mux(self._audio.encode(frame))
        self._samples += len(samples)


class SilentVideo:
    """Encodes BGR pictures without sound."""

    def __init__(self, container: OutputContainer, source_px: Size) -> None:
        self.size_px = fitted(source_px, SILENT_VIDEO_PX)
        self.encoder = Encoder(container, self.size_px, with_sound=False)

    def wants_frame(self, at_s: float) -> bool:
        return self.encoder.wants_frame(at_s)

    def show(self, bgr: Array, until_s: float) -> None:
        self.encoder.show(Image.fromarray(bgr[..., ::-1]), until_s)


@contextmanager
def silent_video(path: Path, source_px: Size) -> Iterator[SilentVideo]:
    # Absolute, or FFmpeg would read a colon in a folder's name as a protocol.
    with replacing(path) as draft, av.open(str(draft.absolute()), "w") as container:
        film = SilentVideo(container, source_px)
        yield film
        film.encoder.flush()
