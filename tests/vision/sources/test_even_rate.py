"""Frame times as WebKit's recorder stamps them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.vision.sources.takes import on_the_sounds_grid, recorded
from tests.vision.sources.test_phone import end_take, frames_in, marked, phone_camera, until_frames
from vision.continuity import FASTEST_STEP_S
from vision.frames import Sound
from vision.sources.even_rate import FRAMES_AFTER, EvenRate


def evened(stamps_s):
    even = EvenRate()
    timed = [each for number, stamp_s in enumerate(stamps_s) for each in even.add(stamp_s, number)]
    assert len(timed) >= len(stamps_s) - FRAMES_AFTER
    times_s, numbers = zip(*timed, *even.flush(), strict=True)
    assert numbers == tuple(range(len(stamps_s)))
    return np.array(times_s)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.sampled_from([60, 59.94, 30, 29.97]), st.sampled_from([48_000, 44_100]), st.floats(0, 1))
def test_an_even_rate_is_found_again_to_within_three_milliseconds(rate_hz, sound_hz, start_s):
    true_s = start_s + np.arange(120) / rate_hz
    errors_s = evened(on_the_sounds_grid(true_s, sound_hz)) - true_s
    assert np.abs(errors_s[12:-FRAMES_AFTER]).max() < 0.003


@pytest.mark.parametrize(
    "numbers",
    [np.delete(np.arange(240), [60, 131, 180, 181]), np.r_[0:90, 90:330:2], np.r_[0:90, 150:240]],
    ids=["lost frames", "the rate halves", "a stall"],
)
def test_a_break_in_the_rate_spoils_only_the_frames_beside_it(numbers):
    true_s = 0.01 + numbers / 60
    arrivals_s = true_s + np.random.default_rng(1).uniform(-0.001, 0.001, len(true_s))
    times_s = evened(on_the_sounds_grid(arrivals_s))
    errors_s = np.abs(times_s - true_s)
    assert np.percentile(errors_s, 85) < 0.003 and errors_s.max() < 1 / 60
    assert np.diff(times_s).min() > FASTEST_STEP_S


@pytest.mark.parametrize("rate_hz", [60, 50, 30, 25, 24, 15])
def test_true_times_pass_unchanged_and_without_waiting(rate_hz):
    stamps_s = np.arange(60) / rate_hz + np.random.default_rng(1).uniform(0, 0.003, 60)
    assert evened(stamps_s)[12:].tolist() == stamps_s[12:].tolist()
    even = EvenRate()
    assert [len(list(even.add(stamp_s, None))) for stamp_s in stamps_s][20:] == [1] * 40


def test_an_iphones_take_in_long_fragments_keeps_every_frame_in_step_with_the_sound():
    true_s = 0.005 + np.arange(270) / 60
    take = recorded(((at_s, marked()) for at_s in on_the_sounds_grid(true_s)), "iphone", true_s[140])
    with phone_camera() as camera:
        camera.receive("a", 0, take, 5)
        end_take(camera)
        items = until_frames(iter(camera), len(true_s))
    frames = frames_in(items)
    assert np.diff([frame.at_s for frame in frames[30:]]) == pytest.approx(1 / 60, abs=0.003)
    loud = next(item for item in items if isinstance(item, Sound) and item.samples.max() > 0.3)
    heard_s = loud.at_s + np.argmax(loud.samples > 0.3) / loud.rate_hz
    assert heard_s == pytest.approx(frames[140].at_s, abs=0.004)
    assert items.index(frames[142]) > next(n for n, item in enumerate(items) if item is loud)
