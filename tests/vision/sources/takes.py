"""Recordings as phones' browsers write them: as a stream, with no index and no length."""

from fractions import Fraction

import av
import numpy as np

MS = Fraction(1, 1000)
SOUND_HZ = 48_000
FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "500000"}
# The container, its options, and the codecs of picture and sound.
BROWSERS = {
    "chrome": ("matroska", {"live": "1", "cluster_time_limit": "100"}, "libx264", "libopus"),
    "firefox": ("webm", {"live": "1", "cluster_time_limit": "100"}, "libvpx", "libopus"),
    "safari": ("mp4", FRAGMENTS, "libx264", "aac"),
}
IPHONE = ("mp4", FRAGMENTS | {"frag_duration": "2200000"}, "libx264", "aac")
QUICK = {"libx264": {"preset": "ultrafast", "tune": "zerolatency", "crf": "18"}, "libvpx": {"cpu-used": "16"}}


class _Pipe:
    def __init__(self):
        self.written = bytearray()

    def write(self, data):
        self.written += data


def on_the_sounds_grid(times_s, sound_hz=SOUND_HZ):
    """WebKit stamps a frame with the last sound buffer's time, and a repeated stamp a little later."""
    stamps_s = np.floor(times_s * sound_hz / 1024) * 1024 / sound_hz
    return stamps_s + float(MS) * (np.diff(stamps_s, prepend=-1) == 0)


def recorded(pictures, browser="chrome", click_at_s=None):
    """`pictures` are pairs of a time and an image. With `click_at_s` there is sound, silent but for that."""
    kind, options, video_codec, audio_codec = IPHONE if browser == "iphone" else BROWSERS[browser]
    pipe, video, heard = _Pipe(), None, 0
    with av.open(pipe, "w", kind, container_options=options) as file:
        for at_s, image in pictures:
            if video is None:
                video = file.add_stream(video_codec, options=QUICK[video_codec])
                video.codec_context.height, video.codec_context.width = image.shape[:2]
                video.time_base = video.codec_context.time_base = MS
                audio = click_at_s and file.add_stream(audio_codec, SOUND_HZ, layout="mono")
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts, frame.time_base = round(at_s / MS), MS
            file.mux(video.encode(frame))
            if audio and (until := round(at_s * SOUND_HZ)) > heard:
                file.mux(audio.encode(_sound(heard, until, click_at_s)))
                heard = until
        for stream in file.streams:
            file.mux(stream.encode())
    return bytes(pipe.written)


def _sound(first, until, click_at_s):
    since_s = np.arange(first, until) / SOUND_HZ - click_at_s
    samples = np.sin(since_s * 2 * np.pi * 2000) * ((since_s >= 0) & (since_s < 0.005))
    chunk = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "fltp", "mono")
    chunk.pts, chunk.time_base, chunk.sample_rate = first, Fraction(1, SOUND_HZ), SOUND_HZ
    return chunk
