import numpy as np
import pytest

from samples.script import Look
from samples.sound import RATE_HZ, sound_track
from samples.stage import Knock
from vision.frames import Sound
from vision.interpret.timing import Timekeeper
from vision.interpret.touchdown import Touchdown
from vision.perceive.slaps import SlapDetector

LANDINGS_S = [1.0, 1.012, 1.3, 1.55, 1.9, 2.2]


def slaps(landings_s, track, offset_s=0.0, seed=0):
    knocks, ear = [Knock(at_s, 0.5) for at_s in landings_s], SlapDetector()
    samples = sound_track(knocks, Look(sound=track, sound_offset_s=offset_s), 4, seed)
    for start in range(0, len(samples), 1024):
        ear.hear(Sound(start / RATE_HZ, RATE_HZ, samples[start : start + 1024]))
    return ear.slaps(0.5, 3.5)


def timed(touchdowns, slaps_s):
    keeper = Timekeeper()
    keeper.hear(slaps_s)
    keeper.learn(touchdowns)
    return keeper, keeper.times(touchdowns)


def test_slaps_are_found_to_the_millisecond():
    assert slaps(LANDINGS_S, "slaps") == pytest.approx(LANDINGS_S, abs=0.001)


def test_talk_and_laughter_pass_for_a_slap_less_than_once_in_six_seconds():
    assert sum(len(slaps([], "chatter", seed=seed)) for seed in range(10)) < 5


@pytest.mark.parametrize("seed", range(10))
def test_talk_and_laughter_reverse_no_race(seed):
    seen = [Touchdown(at_s, 0.004) for at_s in LANDINGS_S]
    _, times = timed(seen, slaps(LANDINGS_S, "chatter", 0.03, seed))
    assert [each.at_s for each in times] == pytest.approx(LANDINGS_S, abs=0.003)


@pytest.mark.parametrize("offset_s", [-0.06, 0.0, 0.11])
def test_the_offset_is_measured_and_the_sound_narrows_the_margins(offset_s):
    errors_s = [0.002, -0.002, 0.004, -0.005, 0.003, -0.002]
    seen = [Touchdown(at_s + error_s, 0.004) for at_s, error_s in zip(LANDINGS_S, errors_s, strict=True)]
    keeper, heard = timed(seen, slaps(LANDINGS_S, "slaps", offset_s))
    _, unheard = timed(seen, slaps(LANDINGS_S, "silent"))
    assert keeper.offset.at_s == pytest.approx(offset_s, abs=0.002)
    for with_sound, without, true_s in zip(heard, unheard, LANDINGS_S, strict=True):
        assert abs(with_sound.at_s - true_s) <= with_sound.margin_s < without.margin_s
        assert with_sound.heard and not without.heard


def test_a_slap_does_not_say_whose_it_is():
    seen = [Touchdown(1.006, 0.01), Touchdown(1.006, 0.01), *(Touchdown(t, 0.003) for t in LANDINGS_S[2:])]
    _, (one, other, *_) = timed(seen, np.array(LANDINGS_S))
    assert abs(one.at_s - other.at_s) <= one.margin_s + other.margin_s


def test_one_stray_click_is_not_trusted():
    keeper, (only,) = timed([Touchdown(1.0, 0.005)], np.array([1.25]))
    assert keeper.offset is None
    assert only.at_s == pytest.approx(1.0, abs=0.001)
