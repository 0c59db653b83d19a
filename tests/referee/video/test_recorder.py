import shutil

import numpy as np
import pytest

from referee.video.recorder import VideoRecorder
from vision.frames import ArrayFrame, Sound
from vision.sources.video import Video

TIMES_S = [100 + n / 30 + (0.5 if n > 40 else 0) for n in range(90)]  # with a stall
COLOUR = (40, 160, 220)


def record(path, warn=pytest.fail):
    recorder, rate_hz = VideoRecorder(path, (321, 241), True, warn), 24_000
    for at_s in TIMES_S:
        recorder.add(ArrayFrame(at_s, np.full((241, 321, 3), COLOUR, np.uint8)))
        loudness = 0.8 if at_s == TIMES_S[60] else 0.0
        recorder.add(Sound(at_s, rate_hz, loudness * np.sin(np.arange(rate_hz // 30, dtype=np.float32))))
    recorder.wait()
    return path


def read(path):
    with Video(path) as video:
        items = list(video)
    return [i for i in items if not isinstance(i, Sound)], [i for i in items if isinstance(i, Sound)]


def test_true_times_colours_and_sound_are_kept(tmp_path):
    frames, sounds = read(record(tmp_path / "Гра.mp4"))
    assert [frame.at_s for frame in frames] == pytest.approx([at_s - 100 for at_s in TIMES_S], abs=0.001)
    assert frames[0].bgr()[100, 100] == pytest.approx(COLOUR, abs=4)
    slap = next(sound for sound in sounds if sound.samples.max() > 0.4)
    assert slap.at_s + np.argmax(slap.samples > 0.4) / slap.rate_hz == pytest.approx(
        TIMES_S[60] - 100, abs=0.06
    )


def test_a_video_that_a_crash_cut_off_still_plays(tmp_path):
    data = record(tmp_path / "whole.mp4").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(data[: len(data) * 2 // 3])
    assert len(read(tmp_path / "cut.mp4")[0]) >= 30


def test_video_leaves_the_last_of_the_disk_to_the_record(tmp_path, monkeypatch):
    usage, warnings = shutil.disk_usage(tmp_path), []
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1_000_000))
    record(tmp_path / "video.mp4", warnings.append)
    assert len(warnings) == 1 and "nearly full" in warnings[0]
