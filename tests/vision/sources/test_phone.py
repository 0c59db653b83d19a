"""A phone's recordings, handed in as the network would deliver them."""

from contextlib import contextmanager
from functools import cache
from threading import Timer

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.referee.live.tables import PATIENCE_S, eventually
from tests.vision.sources.takes import BROWSERS, recorded
from vision.frames import Sound
from vision.observations import Notice
from vision.sources import phone
from vision.sources.cameras import open_camera
from vision.sources.decoded import DecodedFrame
from vision.sources.phone import ChunkRefused

# 60 a second, with the uneven steps of a real camera.
TIMES_S = [round(n / 60 + (0.004 if n % 3 == 1 else 0), 3) for n in range(90)]
LONG_AGO_S = 1000.0


def marked(size_px=(320, 240)):
    """Grey, with a white top left quarter."""
    image = np.full((size_px[1], size_px[0], 3), 60, np.uint8)
    image[: size_px[1] // 2, : size_px[0] // 2] = 255
    return image


@cache
def take(browser="chrome", click_at_s=None, size_px=(320, 240), turns=0):
    return recorded(((at_s, np.rot90(marked(size_px), turns)) for at_s in TIMES_S), browser, click_at_s)


@contextmanager
def phone_camera():
    with open_camera("Phone") as camera:
        giving_up = Timer(PATIENCE_S, camera.close)
        giving_up.start()
        yield camera
        giving_up.cancel()


def until_frames(items, count):
    taken = []
    while count:
        taken.append(next(items))
        count -= isinstance(taken[-1], DecodedFrame)
    return taken


def frames_in(items):
    return [item for item in items if isinstance(item, DecodedFrame)]


def end_take(camera):
    camera.receive("next", 0, b"", 0)


def refusal(camera, *chunk):
    try:
        camera.receive(*chunk)
    except ChunkRefused as why:
        return why.reason
    return None


@pytest.mark.parametrize("browser", BROWSERS)
def test_frames_and_sound_keep_their_capture_times_though_all_arrives_at_once(browser):
    with phone_camera() as camera:
        camera.receive("a", 0, take(browser, 1.0), 1.5)
        end_take(camera)
        items = until_frames(iter(camera), len(TIMES_S))
    times_s = [frame.at_s for frame in frames_in(items)]
    assert np.diff(times_s[1:]) == pytest.approx(np.diff(TIMES_S[1:]), abs=0.0011)
    assert (times_s[0], camera.size_px, camera.has_sound, camera.dropped) == (0, (320, 240), True, 0)
    loud = next(item for item in items if isinstance(item, Sound) and item.samples.max() > 0.3)
    heard_s = loud.at_s + np.argmax(loud.samples > 0.3) / loud.rate_hz
    assert heard_s == pytest.approx(times_s[60], abs=0.01)
    assert items.index(frames_in(items)[62]) > next(n for n, item in enumerate(items) if item is loud)


@pytest.mark.parametrize("browser", BROWSERS)
def test_pictures_come_while_the_take_goes_on(browser):
    with phone_camera() as camera:
        camera.receive("a", 0, take(browser, 1.0), 1.5)
        assert len(frames_in(until_frames(iter(camera), 70))) == 70


@settings(max_examples=15)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 3000)), max_size=12))
def test_however_chunks_are_cut_and_repeated_the_frames_are_the_same(sendings):
    whole, received = take(), 0
    with phone_camera() as camera:
        for back, size in (*sendings, (1, len(whole))):
            offset = round(back * received)
            received = camera.receive("a", offset, whole[offset : offset + size], 0)
        end_take(camera)
        frames = frames_in(until_frames(iter(camera), len(TIMES_S)))
    assert received == len(whole)
    assert [frame.at_s for frame in frames] == pytest.approx(TIMES_S)


def test_a_hiccup_is_told_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(phone, "SILENT_S", 0.1)
    whole = take()
    with phone_camera() as camera:
        items, before = iter(camera), []
        half = camera.receive("a", 0, whole[: len(whole) * 3 // 4], 1)
        while getattr(item := next(items), "kind", "") != "camera_silent":
            before.append(item)
        assert not camera.connected
        camera.receive("a", half, whole[half:], 11)
        end_take(camera)
        after = until_frames(items, len(TIMES_S) - len(frames_in(before)))
        assert camera.connected
    assert [frame.at_s for frame in frames_in(before + after)] == pytest.approx(TIMES_S)
    assert not [item for item in after if getattr(item, "kind", "") == "camera_lost"]


def test_a_reload_leaves_a_gap_of_its_true_length_in_a_table_of_the_same_size(monkeypatch):
    with phone_camera() as camera:
        with monkeypatch.context() as stopped:
            stopped.setattr(phone.time, "perf_counter", lambda: 5000.0)
            camera.receive("a", 0, take(), LONG_AGO_S)
            camera.receive("b", 0, take("safari", None, (640, 360)), LONG_AGO_S - 100)
        end_take(camera)
        items = until_frames(iter(camera), len(TIMES_S) + 1)
    lost, back = (item for item in items if isinstance(item, Notice) and item.kind != "camera_rate")
    assert (lost.kind, lost.at_s, back.kind, back.at_s) == ("camera_lost", TIMES_S[-1], "camera_back", 100)
    assert (items[-1].at_s, items[-1].bgr().shape) == (100, (240, 320, 3))
    assert items[-1].bgr()[:20].max() < 20  # between black bars, not stretched


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_screen_that_turns_does_not_turn_the_table(turns):
    with phone_camera() as camera:
        camera.receive("a", 0, take(), 0)
        camera.receive("b", 0, take(turns=turns), 0, turns)
        end_take(camera)
        frames = frames_in(until_frames(iter(camera), len(TIMES_S) + 1))
    assert np.abs(frames[-1].bgr().astype(int) - marked()).mean() < 5
    assert frames[-1].at_s - frames[-2].at_s >= phone.BREAK_S - 1e-9


@pytest.mark.parametrize(
    "bad",
    [b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nclip.ts\n" * 50_000, take(size_px=(160, 120))],
    ids=["a playlist", "too small"],
)
def test_an_unusable_take_is_refused_and_the_next_is_judged(bad):
    with phone_camera() as camera:
        items, frames = iter(camera), []
        reader = Timer(0, lambda: frames.extend(frames_in(until_frames(items, 10))))
        reader.start()
        camera.receive("a", 0, bad, 0)
        assert eventually(lambda: refusal(camera, "a", len(bad), b"", 0)) == "start_again"
        assert camera.problem
        camera.receive("b", 0, take(), 0)
        reader.join()
    assert (len(frames), frames[0].at_s, camera.problem) == (10, 0, None)


def test_chunks_that_cannot_be_used_say_what_to_do(monkeypatch):
    monkeypatch.setattr(phone, "MAX_UNREAD_BYTES", 10)
    with phone_camera() as camera:
        assert refusal(camera, "unknown", 5, b"x", 0) == "start_again"
        camera.receive("a", 0, b"12345", 0)
        assert refusal(camera, "a", 6, b"x", 0) == "start_again"
        camera.receive("b", 0, b"1234567890", 0)
        assert refusal(camera, "a", 5, b"x", 0) == "replaced"
        assert refusal(camera, "b", 10, b"x", 0) == "later"
