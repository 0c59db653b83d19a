import sys
import time
import traceback
from contextlib import contextmanager
from threading import Timer
from types import SimpleNamespace

import numpy as np
import pytest

from tests.vision.refusals import refused
from tests.vision.sources.clips import QUARTERS, SIZE, quarter_colours, quarters, read, split, write
from tests.vision.sources.mjpeg import MjpegServer
from vision.frames import ArrayFrame, Sound
from vision.observations import Notice
from vision.sources import backlog, played
from vision.sources.camera import rate_advice
from vision.sources.cameras import open_camera
from vision.sources.stream import safe_name

GIVE_UP_S = 60


@contextmanager
def watching(source, start_s=0.0):
    """A camera and its items, which end rather than hang if what a test waits for never comes."""
    with open_camera(source, start_s) as camera:
        timer = Timer(GIVE_UP_S, camera.close)
        timer.start()
        try:
            yield camera, iter(camera)
        finally:
            timer.cancel()


def until(items, kind):
    seen = []
    for item in items:
        seen.append(item)
        if getattr(item, "kind", None) == kind:
            return seen
    pytest.fail(f"no {kind} came")


def next_frame(items):
    return next(item for item in items if hasattr(item, "bgr"))


def test_a_stream_is_timed_by_what_really_arrives():
    with MjpegServer(rate_hz=10) as server, watching(server.url, start_s=100) as (camera, items):
        seen = until(items, "camera_rate")
        # FFmpeg takes any such stream for 25 a second. A busy computer may get the first frames in bursts.
        assert any(camera.rate_hz == pytest.approx(10, rel=0.2) for _ in items)
    frames, _ = split(seen)
    assert "frames a second" in seen[-1].text
    assert frames[0].at_s >= 100
    assert np.abs(quarter_colours(frames[0].bgr()) - QUARTERS).max() <= 4


def test_a_stalled_stream_is_reported_and_goes_on_with_the_gap_in_its_times():
    with MjpegServer() as server, watching(server.url) as (camera, items):
        next_frame(items)
        server.stall()
        until(items, "camera_lost")
        before = camera.latest
        assert not camera.connected
        server.resume()
        until(items, "camera_back")
        assert next_frame(items).at_s - before.at_s > 1.5
        assert camera.connected


def test_a_stream_that_hangs_up_is_reopened_at_its_first_size():
    with MjpegServer() as server, watching(server.url) as (_, items):
        seen = [next_frame(items)]
        server.hang_up()
        server.show([quarters((640, 480))])
        seen += [*until(items, "camera_lost"), *until(items, "camera_back"), next_frame(items)]
    frames, _ = split(seen)
    assert server.requests >= 2
    assert all(np.diff([frame.at_s for frame in frames]) > 0)
    assert frames[-1].bgr().shape == (SIZE[1], SIZE[0], 3)


def test_capture_does_not_wait_for_analysis(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_LAG_S", 0.2)
    with MjpegServer() as server, watching(server.url) as (camera, items):
        first = next_frame(items)
        for _ in range(GIVE_UP_S * 10):
            time.sleep(0.1)
            if camera.dropped >= 5:
                break
        assert camera.latest.at_s > first.at_s + 0.2
        assert "skipped" in until(items, "frames_dropped")[-1].text


def test_a_full_backlog_loses_its_oldest_frames_but_no_notice():
    waiting = backlog.Backlog((8000, 4000))
    notice = Notice(0, "camera_lost", "")
    waiting.put(notice)
    assert sum(waiting.put(ArrayFrame(n / 100, quarters())) for n in range(10)) == 4
    kept = list(iter(lambda: waiting.get(0), None))
    assert kept[0] == notice
    assert [frame.at_s for frame in kept[1:]] == [n / 100 for n in range(4, 10)]


def test_a_password_is_used_and_never_shown():
    with MjpegServer(login="ann:secret") as server:
        with open_camera(server.url.replace("http://", "ann:secret@")) as camera:
            assert camera.name == server.url.removesuffix("/video")
        wrong = server.url.replace("//", "//ann:mistaken@")
        with refused("name and password") as raised:
            open_camera(wrong)
    assert "mistaken" not in "".join(traceback.format_exception(raised.value.__context__)) + str(raised.value)


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://ann:secret@camera:554/live",
        "rtsp://ann:se/c@r#et@camera:554/live",
        "rtsp://camera:554/user=ann&password=secret",
        "rtsp://camera:554/live?user=ann&password=se@cret",
    ],
)
def test_names_hold_no_credentials(url):
    assert safe_name(url) == "rtsp://camera:554"


def test_wrong_addresses_and_missing_files_say_what_to_do(tmp_path):
    with MjpegServer() as server, refused("no video at that address"):
        open_camera(f"{server.url}s")
    with refused("starts with http"):
        open_camera((tmp_path / "game.mp4").as_uri())
    with refused("does not exist"):
        open_camera("no such game.mp4")


def test_a_file_plays_no_sooner_than_due_and_gives_what_reading_it_gives(tmp_path):
    path = write(tmp_path / "game.mp4", 25, click_s=0.7)
    with watching(str(path), start_s=0.4) as (camera, items):
        came = [(item, time.perf_counter()) for item in items]
    assert all(moment >= camera.due(item.at_s) - 0.02 for item, moment in came)
    for given, expected in zip(split(item for item, _ in came), read(path, 0.4)[1:], strict=True):
        assert [item.at_s for item in given] == [item.at_s for item in expected] != []
    assert camera.is_file and camera.has_sound and camera.rate_hz == pytest.approx(25)


def test_a_file_counts_the_frames_that_a_camera_would_have_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(played, "MAX_LAG_S", 0.1)
    with watching(str(write(tmp_path / "game.mp4", 5))) as (camera, items):
        time.sleep(0.4)
        assert len(list(items)) == camera.dropped == 5


def test_a_microphone_is_heard_on_the_cameras_clock(monkeypatch):
    callbacks = []

    def input_stream(rate_hz, blocksize, channels, callback):
        callbacks.append(callback)
        return SimpleNamespace(start=lambda: None, close=callbacks.clear)

    device = {"default_samplerate": 48_000.0}
    sounddevice = SimpleNamespace(
        query_devices=lambda kind: device, InputStream=input_stream, PortAudioError=OSError
    )
    monkeypatch.setitem(sys.modules, "sounddevice", sounddevice)
    with MjpegServer() as server, watching(server.url) as (camera, items):
        time.sleep(0.1)
        before = time.perf_counter()
        callbacks[0](np.ones((960, 1), np.float32), 960, None, SimpleNamespace(input_overflow=False))
        after = time.perf_counter()
        sound = next(item for item in items if isinstance(item, Sound))
    assert before <= camera.due(sound.at_s + 0.02) + 1e-6 <= after + 2e-6
    assert (camera.has_sound, sound.samples.shape, callbacks) == (True, (960,), [])


@pytest.mark.parametrize(
    ("rate_hz", "words"), [(15, "67 ms"), (15, "Add light"), (30, "60 a second"), (60, "17 ms")]
)
def test_advice_says_what_a_rate_means(rate_hz, words):
    assert words in rate_advice(rate_hz)


@pytest.mark.parametrize("typed", ["127.0.0.1:{}", "http://127.0.0.1:{}", "HTTP://127.0.0.1:{}/"])
def test_the_address_of_a_cameras_web_page_leads_to_its_video(typed):
    with MjpegServer() as server, watching(typed.format(server.server_port)) as (_, items):
        assert next_frame(items).size_px == SIZE


def test_srt_is_refused_with_what_to_use():
    with MjpegServer() as server, refused(r"lacks that protocol.*RTSP"):
        open_camera(f"srt://127.0.0.1:{server.server_port}")


def test_frames_are_timed_finely_where_the_monotonic_clock_is_coarse(monkeypatch):
    """As on Windows before Python 3.13."""
    step_s = 1 / 64
    monkeypatch.setattr(time, "monotonic", lambda: time.perf_counter() // step_s * step_s)
    with MjpegServer(rate_hz=25) as server, watching(server.url) as (_, items):
        steps = np.array([next_frame(items).at_s for _ in range(20)]) / step_s
    assert np.abs(steps - steps.round()).max() > 0.25
