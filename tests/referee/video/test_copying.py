"""Clips that are made of the source's own packets."""

import av
import numpy as np
import pytest

from referee.video import copying, packets
from referee.video.joined import JoinedVideo, VideoPart
from referee.video.recent import RecentVideo
from tests.referee.video.filmed import film_from, frames_and_sounds, loud_at_s, recording, shade
from tests.vision.sources.takes import recorded
from tests.vision.sources.test_phone import end_take, phone_camera, until_frames
from vision.sources.video import Video


def is_copied(clips, number, source):
    """Whether the clip has the very pictures of the source. Either way, they must be at their times."""
    times_s, (frames, _) = clips.index(number).frames_s, frames_and_sounds(clips.video(number))
    assert [frame.at_s + times_s[0] for frame in frames] == pytest.approx(times_s, abs=1e-3)
    assert np.diff(times_s) == pytest.approx(1 / 30, abs=2e-3)
    assert [np.median(f.bgr()) for f in frames] == pytest.approx([shade(at_s) for at_s in times_s], abs=5)
    own = frames_and_sounds(source)[0][round(times_s[0] * 30) :]
    return all(np.array_equal(a.bgr(), b.bgr()) for a, b in zip(frames, own, strict=False))


@pytest.mark.parametrize(
    ("name", "turn"), [("a.mp4", 0), ("a.mov", 90), ("a.mp4", -90), ("a.mkv", 0), ("a.ts", 0)]
)
def test_a_clip_has_the_recordings_own_pictures_upright_and_in_time(tmp_path, name, turn):
    source = recording(tmp_path / name, turn=turn)
    with Video(source) as video:
        clips = film_from(video, tmp_path)
    assert is_copied(clips, 1, source) and is_copied(clips, 2, source)
    assert clips.index(2).size_px == video.size_px
    assert clips.index(1).frames_s[-1] < 5  # the second card
    heard_s = loud_at_s(frames_and_sounds(clips.video(2))[1], 0.1) + clips.index(2).frames_s[0]
    assert heard_s == pytest.approx(loud_at_s(frames_and_sounds(source)[1], 0.1), abs=0.005)


@pytest.mark.parametrize("kind", [{"codec": "mpeg4"}, {"mirrored": True}, {"qp": "0"}])
def test_what_a_browser_might_not_show_is_encoded(tmp_path, kind):
    source = recording(tmp_path / "a.mp4", **kind)
    with Video(source) as video:
        clips = film_from(video, tmp_path)
    is_copied(clips, 2, source)
    with av.open(str(clips.video(2))) as clip:
        assert clip.streams.video[0].profile == "Constrained Baseline"


@pytest.mark.parametrize(("limit", "value"), [("LONGEST_RUN_S", 1.0), ("MOST_BYTES_A_SECOND", 1200)])
def test_a_source_that_proves_unfit_is_encoded_and_no_clip_mixes_the_two(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(copying, limit, value)
    with Video(source := recording(tmp_path / "a.mp4", bf="0")) as video:
        clips = film_from(video, tmp_path)
    assert not is_copied(clips, 1, source) and clips.index(1).frames_s[0] == 0


@pytest.mark.parametrize("browser", ["chrome", "safari"])
def test_a_phones_take_is_copied_and_turned_as_its_frames_are(tmp_path, browser):
    shades = ((n / 30, np.full((240, 320, 3), shade(n / 30), np.uint8)) for n in range(270))
    with phone_camera() as camera:
        camera.receive("a", 0, recorded(shades, browser), 9, quarter_turns=1)
        end_take(camera)
        clips = film_from(
            [item for item in until_frames(iter(camera), 270) if hasattr(item, "bgr")], tmp_path
        )
    with av.open(str(clips.video(1))) as clip:
        first = next(clip.decode(video=0))
    assert (first.width, first.rotation, clips.index(1).size_px) == (320, -90, (240, 320))


def test_a_round_across_two_unlike_files_is_one_clip(tmp_path):
    small = recording(tmp_path / "b.mp4", size_px=(288, 216), from_s=3)
    first = recording(tmp_path / "a.mp4")
    with JoinedVideo([VideoPart(first, 0.0)]) as one, JoinedVideo([VideoPart(small, 3.0)], (320, 240)) as two:
        clips = film_from([*one.between(0, 2.99), *two.between(0, 9)], tmp_path)
    assert not is_copied(clips, 1, first)
    assert {clips.index(number).size_px for number in (1, 2)} == {(320, 240)}


def test_a_long_round_waits_on_disk_and_comes_out_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(packets, "MOST_BYTES_IN_MEMORY", 500)
    with Video(source := recording(tmp_path / "a.mp4")) as video:
        assert is_copied(film_from(video, tmp_path), 2, source)


@pytest.mark.parametrize(("watchers", "pictures"), [({}, 5), ({"uk": 0.0}, 90)])
def test_only_what_spectators_see_is_encoded_for_them(tmp_path, monkeypatch, watchers, pictures):
    monkeypatch.setattr("referee.video.clips.MOST_WAITING_LIVE", 1000)
    recent = RecentVideo()
    recent.playing_at_s |= watchers
    with Video(recording(tmp_path / "a.mp4")) as video:
        film_from(video, tmp_path, recent=recent)
    assert sum(len(recent.packets(at_s - 0.51, at_s - 0.01)) for at_s in np.arange(0.5, 10, 0.5)) == pictures
