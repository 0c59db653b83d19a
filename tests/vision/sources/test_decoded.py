import av
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vision.sources.decoded import DecodedFrame, Orientation

NOISE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)


def span(most):
    return st.lists(st.integers(0, most), min_size=2, max_size=2, unique=True).map(sorted)


@settings(max_examples=100)
@given(st.sampled_from(["yuv420p", "yuvj422p", "yuv444p", "yuv420p10le", "bgr24"]), st.booleans(), st.data())
def test_a_part_of_a_frame_is_cut_from_the_whole_picture(pixel_format, is_turned, data):
    picture = av.VideoFrame.from_ndarray(NOISE, "bgr24").reformat(format=pixel_format)
    picture.colorspace = data.draw(st.sampled_from([1, 6]))  # BT.709 and BT.601
    size_px = (48, 64) if is_turned else (64, 48)
    frame = DecodedFrame(0, picture, Orientation((64, 48), size_px, is_turned, flip_x=is_turned))
    (left, right), (top, bottom) = (data.draw(span(side)) for side in size_px)
    whole = frame.bgr()[top:bottom, left:right].astype(int)
    part = frame.part((left, top, right, bottom))
    assert part.shape == whole.shape
    assert np.abs(part - whole).max() <= 2  # OpenCV rounds the ends of a row in another way
