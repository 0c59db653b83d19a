"""Small video files, written as cameras write them."""

from fractions import Fraction

import av
import numpy as np

from vision.frames import Sound
from vision.sources.video import Video

SIZE = (320, 240)
RATE_HZ = 48_000
QUARTERS = np.array([[(40, 50, 200), (60, 180, 50)], [(190, 70, 40), (150, 150, 150)]], np.uint8)


def quarters(size=SIZE):
    """Red and green above blue and grey: every turn or flip of it differs."""
    return QUARTERS.repeat(size[1] // 2, axis=0).repeat(size[0] // 2, axis=1)


def quarter_colours(image):
    height, width = image.shape[:2]
    return image[[height // 4, 3 * height // 4]][:, [width // 4, 3 * width // 4]].astype(int)


def write(path, frames=30, *, image=None, codec="libx264", stamps_ms=None, click_s=None, tune=None, **muxing):
    """`tune` may change the picture stream before it is opened; `click_s` adds sound with one click."""
    image = quarters() if image is None else image
    with av.open(f"file:{path}", "w", options=muxing) as file:
        stream = file.add_stream(codec, rate=25, width=image.shape[1], height=image.shape[0])
        stream.codec_context.pix_fmt = "yuvj422p" if codec == "mjpeg" else "yuv420p"
        stream.codec_context.gop_size = 10
        if stamps_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if tune:
            tune(stream)
        sound = None if click_s is None else file.add_stream("aac", rate=RATE_HZ, layout="stereo")
        packets = _encoded(stream, image, stamps_ms or range(frames))
        if sound:
            packets += encoded_click(sound, click_s, frames / 25)
        file.mux(packets)
    return path


def _encoded(stream, image, stamps):
    context = stream.codec_context
    packets = []
    for stamp in stamps:
        frame = av.VideoFrame.from_ndarray(image, "bgr24").reformat(
            format=context.pix_fmt,
            dst_colorspace="ITU709" if context.colorspace == 1 else "ITU601",
            dst_color_range="JPEG" if context.color_range == 2 or "j" in context.pix_fmt else "MPEG",
        )
        frame.pts = stamp
        packets += stream.encode(frame)
    return packets + stream.encode()


def encoded_click(stream, click_s, length_s):
    samples = np.zeros((2, round(length_s * RATE_HZ)), np.float32)
    samples[:, round(click_s * RATE_HZ) :][:, :8] = 0.6
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    frame.sample_rate, frame.pts = RATE_HZ, 0
    return stream.encode(frame) + stream.encode()


def split(items):
    items = list(items)
    return [i for i in items if hasattr(i, "bgr")], [i for i in items if isinstance(i, Sound)]


def read(path, start_s=0.0):
    with Video(path, start_s) as video:
        return video, *split(video)


def clicks_s(sounds):
    loud = [each for each in sounds if each.samples.max() > 0.3]
    return [each.at_s + each.samples.argmax() / each.rate_hz for each in loud]
