from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from tests.vision.sources.clips import QUARTERS, SIZE, clicks_s, quarter_colours, quarters, read, write
from vision.sources.video import Video

REAL = Path(__file__).parents[3].parent / "shared" / "real"
NOISE = np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8)


def times(frames):
    return [frame.at_s for frame in frames]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("Гра з лосем.mp4", "libx264"),
        ("100% #1.mov", "libx264"),
        ("game.mkv", "libx264"),
        ("game.ts", "libx264"),
        ("reordered.avi", "libx264"),
        ("webcam.avi", "mjpeg"),
        ("browser.webm", "libvpx"),
    ],
)
def test_every_container_gives_all_frames_from_time_zero(tmp_path, name, codec):
    video, frames, sounds = read(write(tmp_path / name, codec=codec))
    assert times(frames) == pytest.approx(np.arange(30) / 25, abs=0.001)
    assert np.abs(quarter_colours(frames[-1].bgr()) - QUARTERS).max() <= 4
    assert (video.size_px, video.has_sound, sounds, video.warnings) == (SIZE, False, [], [])
    assert video.duration_s == pytest.approx(1.2, abs=0.1)


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows has no colons in names")
def test_a_colon_in_a_name_is_no_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(read(write(Path("round:1.mp4")))[1]) == 30


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_turned_and_mirrored_files_are_shown_as_players_show_them(tmp_path, degrees, mirrored):
    path = write(tmp_path / "a.mov", 3, tune=lambda s: s.set_display_rotation(degrees, hflip=mirrored))
    video, frames, _ = read(path)
    shown = np.rot90(QUARTERS, degrees // 90)[:, :: -1 if mirrored else 1]
    assert video.size_px == (SIZE[::-1] if degrees % 180 else SIZE)
    for size in (video.size_px, (60, 44)):
        assert frames[0].bgr(size).shape == (size[1], size[0], 3)
        assert np.abs(quarter_colours(frames[0].bgr(size)) - shown).max() <= 4


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = write(tmp_path / "a.mp4", 3, tune=widen)
    video, frames, _ = read(path)
    assert video.size_px == (427, 240)
    assert frames[0].bgr().shape == (240, 427, 3)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p", "yuv420p10le"])
@pytest.mark.parametrize(("matrix", "colour_range"), [(1, 1), (1, 2), (6, 1), (6, 2)])
def test_colours_follow_the_files_matrix_and_range(tmp_path, pixels, matrix, colour_range):
    def tune(stream):
        stream.codec_context.pix_fmt = pixels
        stream.codec_context.colorspace, stream.codec_context.color_range = matrix, colour_range

    frame = read(write(tmp_path / "a.mkv", 2, tune=tune))[1][0]
    for size in (None, (80, 60)):
        assert np.abs(quarter_colours(frame.bgr(size)) - QUARTERS).max() <= 4


@pytest.mark.parametrize("size", [(640, 480), (320, 240), (213, 160), (161, 121), (80, 60), (500, 376)])
def test_a_spot_keeps_its_place_at_every_size(tmp_path, size):
    image = cv2.circle(np.zeros((480, 640, 3), np.uint8), (501, 333), 30, (255, 255, 255), -1)
    frame = read(write(tmp_path / "a.mp4", 2, image=image))[1][0]
    spot = cv2.moments(frame.bgr(size)[..., 1])
    place = (np.array([spot["m10"], spot["m01"]]) / spot["m00"] + 0.5) * (640, 480) / size - 0.5
    assert place == pytest.approx((501, 333), abs=0.3)


def test_a_variable_rate_on_a_late_clock_keeps_its_intervals(tmp_path):
    stamps_ms = [0, 33, 67, 133, 200, 1500, 1517]
    path = write(tmp_path / "a.mkv", stamps_ms=[3_600_000 + stamp for stamp in stamps_ms])
    video, frames, _ = read(path)
    assert times(frames) == pytest.approx(np.array(stamps_ms) / 1000)
    assert video.warnings == []
    assert video.duration_s == pytest.approx(1.5, abs=0.1)


def test_sound_that_outlasts_the_pictures_is_no_cut(tmp_path):
    video, frames, _ = read(write(tmp_path / "a.mkv", 100, stamps_ms=[0, 40, 80], click_s=3))
    assert (len(frames), video.warnings) == (3, [])


def test_a_file_without_a_duration_is_read_to_its_end(tmp_path):
    video, frames, _ = read(write(tmp_path / "a.webm", codec="libvpx", live="1"))
    assert (video.duration_s, len(frames), video.warnings) == (None, 30, [])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_sound_is_on_the_frames_clock_and_in_order_with_them(tmp_path, name):
    with Video(write(tmp_path / name, click_s=0.7)) as video:
        items = list(video)
    assert times(items) == sorted(times(items))
    sounds = [item for item in items if not hasattr(item, "bgr")]
    assert clicks_s(sounds) == pytest.approx([0.7], abs=0.002)
    ends_s = [each.at_s + len(each.samples) / each.rate_hz for each in sounds]
    assert times(sounds)[1:] == pytest.approx(ends_s[:-1])


def joined(tmp_path, first, second):
    (tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return tmp_path / "joined.ts"


def test_pictures_and_sound_go_on_after_a_clock_reset(tmp_path):
    part = write(tmp_path / "a.ts", click_s=0.7)
    _, frames, sounds = read(joined(tmp_path, part, part))
    assert times(frames) == pytest.approx(np.arange(60) / 25, abs=0.002)
    assert clicks_s(sounds) == pytest.approx([0.7, 1.9], abs=0.003)


@pytest.mark.parametrize(("later_px", "bars"), [((640, 480), False), ((240, 320), True)])
def test_a_picture_that_changes_size_is_fitted_to_the_first(tmp_path, later_px, bars):
    parts = write(tmp_path / "a.ts", 10), write(tmp_path / "b.ts", 10, image=quarters(later_px))
    video, frames, _ = read(joined(tmp_path, *parts))
    image = frames[-1].bgr()
    assert image.shape == (240, 320, 3)
    assert np.abs(quarter_colours(image) - QUARTERS).max() <= 4
    assert (image[:, :60].max() == 0) == bars
    assert "changes size at 0.4 s" in video.warnings[-1]


@pytest.mark.parametrize(
    ("name", "muxing"),
    [
        ("a.mp4", {"movflags": "faststart"}),
        ("a.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx", "live": "1"}),
        ("a.avi", {}),
        ("a.ts", {}),
    ],
)
def test_a_cut_file_is_read_as_far_as_it_goes(tmp_path, name, muxing):
    path = write(tmp_path / name, 100, image=NOISE, **muxing)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1001])
    video, frames, _ = read(path)
    assert 10 <= len(frames) <= 70
    assert len(video.warnings) == 1
    assert "cut off" in video.warnings[0]


def test_damage_in_the_middle_costs_only_the_frames_there(tmp_path):
    path = write(tmp_path / "a.mp4", 100, image=NOISE)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) // 2)
    path.write_bytes(data)
    video, frames, _ = read(path)
    assert frames[-1].at_s == pytest.approx(99 / 25)
    assert "damaged" in video.warnings[0]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_later_start_keeps_the_clock(tmp_path, name):
    _, frames, sounds = read(write(tmp_path / name, 100, click_s=3.0), start_s=2.1)
    assert times(frames) == pytest.approx(np.arange(53, 100) / 25)
    assert clicks_s(sounds) == pytest.approx([3.0], abs=0.002)


def test_closing_ends_the_iteration(tmp_path):
    with Video(write(tmp_path / "a.mp4")) as video:
        items = iter(video)
        next(items)
    assert list(items) == []


@pytest.mark.skipif(not REAL.is_dir(), reason="the real phone files are not beside this checkout")
def test_real_phone_files_match_ffmpegs_reading():
    paths = sorted([*(REAL / "phones").iterdir(), *(REAL / "hands").iterdir()])
    for path in paths:
        video, frames, _ = read(path)
        with av.open(str(path)) as file:
            *_, last = file.decode(video=0)
        upright = np.rot90(last.to_ndarray(format="gray"), last.rotation // 90)
        grey = cv2.cvtColor(frames[-1].bgr(), cv2.COLOR_BGR2GRAY)
        assert np.corrcoef(grey.ravel(), upright.ravel())[0, 1] > 0.9, path
        assert frames[0].at_s == 0 and min(np.diff(times(frames))) > 0 and not video.warnings, path
    assert paths
