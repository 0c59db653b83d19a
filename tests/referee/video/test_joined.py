"""Several files as one recording."""

from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image

from referee.errors import BadInput
from referee.video.encoding import Encoder
from referee.video.joined import JoinedVideo, VideoPart
from vision.frames import Sound
from vision.sources.sound import RATE_HZ


def grey_video(path, shade, size_px=(320, 240), frames=30):
    with av.open(path, "w") as container:
        encoder = Encoder(container, size_px, with_sound=True)
        encoder.show(Image.new("RGB", size_px, (shade,) * 3), (frames - 1) / 30)
        encoder.play(Sound(0, RATE_HZ, np.full(RATE_HZ * frames // 30, 0.1)), 0)
        encoder.flush()
    return path


@pytest.fixture
def files(tmp_path):
    return [grey_video(tmp_path / "a.mp4", 50), grey_video(tmp_path / "b.mp4", 200, (640, 480))]


def frames_of(items):
    return [item for item in items if not isinstance(item, Sound)]


def test_the_clock_and_the_sound_run_on_across_the_cut(files):
    joined = JoinedVideo.of_files(files)
    items = list(joined)
    frames, sounds = frames_of(items), [item for item in items if isinstance(item, Sound)]
    assert [frame.at_s for frame in frames] == pytest.approx(np.arange(60) / 30, abs=1e-3)
    assert {frame.bgr().shape for frame in frames} == {(240, 320, 3)}
    assert [frame.bgr().mean() > 128 for frame in frames] == [False] * 30 + [True] * 30
    assert max(abs(b.at_s - a.at_s - len(a.samples) / RATE_HZ) for a, b in pairwise(sounds)) < 1e-3
    assert [part.starts_at_s for part in joined.parts] == pytest.approx([0, 1])


def test_a_stretch_of_overlapping_parts_has_each_moment_once(files):
    frames = frames_of(
        JoinedVideo([VideoPart(files[0], 10.0), VideoPart(files[1], 10.5)]).between(10.19, 11.21)
    )
    assert [frame.at_s for frame in frames] == pytest.approx(10 + np.arange(6, 37) / 30, abs=1e-3)


def test_a_bad_list_is_refused_before_any_judging(files, tmp_path):
    upright = grey_video(tmp_path / "c.mp4", 9, (240, 320))
    for last, words in (
        (upright, "not one recording"),
        (files[0], "twice"),
        (tmp_path / "d.mp4", "not exist"),
    ):
        with pytest.raises(BadInput, match=words):
            JoinedVideo.of_files([*files, last])
