from itertools import combinations
from pathlib import Path

import av
import numpy as np
import pytest

from samples.script import Look
from samples.sound import SOUND_RATE_HZ, sound_track
from samples.stage import Knock
from vision.frames import Sound
from vision.interpret.timing import LandingTimer
from vision.landings import Landing
from vision.perceive.slaps import SlapDetector

LANDINGS_S = [1.0, 1.012, 1.3, 1.55, 1.9, 2.2]
REAL_SOUND = Path(__file__).parents[4] / "shared" / "real" / "sound"
needs_real_sound = pytest.mark.skipif(not REAL_SOUND.is_dir(), reason="../shared/real/sound is absent")


def track_of(landings_s, track="slaps", offset_s=0.0, seed=0, loudness=0.5):
    knocks = [Knock(at_s, loudness) for at_s in landings_s]
    return sound_track(knocks, Look(sound=track, sound_offset_s=offset_s), 4, seed)


def news_of(samples, rate_hz=SOUND_RATE_HZ, chunk=1024):
    """The detector, and each slap with the moment at which it was told."""
    detector, news = SlapDetector(), []
    for start in range(0, len(samples), chunk):
        detector.hear(Sound(start / rate_hz, rate_hz, samples[start : start + chunk]))
        news += [(at_s, (start + chunk) / rate_hz) for at_s in detector.news((start + chunk) / rate_hz)]
    return detector, news


def slaps_in(samples, rate_hz=SOUND_RATE_HZ):
    return [at_s for at_s, _ in news_of(samples, rate_hz, chunk=rate_hz)[1]]


def real_slaps(name):
    with av.open(str(REAL_SOUND / f"{name}.ogg")) as file:
        resampler = av.AudioResampler("flt", "mono", SOUND_RATE_HZ)
        frames = [mono for frame in file.decode(audio=0) for mono in resampler.resample(frame)]
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return np.array(slaps_in(samples)), len(samples) / SOUND_RATE_HZ


def timed(landings, slaps_s):
    keeper = LandingTimer()
    keeper.hear(slaps_s)
    keeper.learn(landings)
    return keeper, keeper.times(landings)


def play(seed, on_sound_clock=lambda at_s: at_s, silent_share=0.0, clutter_hz=0.0, rounds=8):
    """A keeper after a game of five presses a round, and each press's true time with its Timed."""
    rng, keeper, presses = np.random.default_rng(seed), LandingTimer(), []
    for start_s in 2 + 8.0 * np.arange(rounds):
        true_s = start_s + rng.uniform(0, 1.5, 5)
        stray_s = start_s + rng.uniform(-2, 4, rng.poisson(6 * clutter_hz))
        heard_s = true_s[rng.random(5) >= silent_share]
        keeper.hear(sorted(on_sound_clock(at_s) for at_s in (*heard_s, *stray_s)))
        doubts_s = rng.uniform(0.005, 0.02, 5)
        seen = list(map(Landing, rng.normal(true_s, doubts_s), doubts_s))
        keeper.learn(seen)
        presses += zip(true_s, keeper.times(seen), strict=True)
    return keeper, presses


def share_held(presses):
    return np.mean([abs(each.at_s - true_s) <= each.margin_s for true_s, each in presses])


def overlap(one, other):
    return abs(one.at_s - other.at_s) <= one.margin_s + other.margin_s


@pytest.mark.parametrize("thinned", [1, 2, 3])
def test_slaps_are_found_to_the_millisecond_at_any_rate(thinned):
    found_s = slaps_in(track_of(LANDINGS_S)[::thinned], SOUND_RATE_HZ // thinned)
    assert found_s == pytest.approx(LANDINGS_S, abs=0.0011)


@pytest.mark.parametrize("chunk", [480, 1024])
def test_news_tells_each_slap_once_and_soon(chunk):
    detector, news = news_of(track_of(LANDINGS_S, "chatter"), chunk=chunk)
    assert [at_s for at_s, _ in news] == detector.slaps(0, 3.7).tolist()
    assert max(told_s - at_s for at_s, told_s in news) < 0.45  # less than a press lasts


@pytest.mark.parametrize("later_s", [-0.012, 0.02, 0.09])
def test_a_graze_a_bounce_or_an_echo_is_no_second_slap(later_s):
    samples = track_of([1.0], loudness=0.9) + track_of([1.0 + later_s], loudness=0.05)
    assert slaps_in(samples) == pytest.approx([1.0], abs=0.0011)


def test_silence_has_no_slaps_and_no_outline():
    detector, news = news_of(track_of([], "silent"))
    assert not news
    assert detector.peaks(0, 1, 0.01) == ()
    assert not len(SlapDetector().slaps(0, 1))


def test_the_start_of_the_sound_is_no_slap():
    assert slaps_in(10 * track_of([])) == []


def test_the_outline_peaks_at_the_slap():
    detector, _ = news_of(track_of([1.0]))
    assert detector.peaks(0.9, 1.1, 0.01).index(1.0) == 10


def test_talk_and_laughter_pass_for_a_slap_less_than_once_in_ten_seconds():
    assert sum(len(slaps_in(track_of([], "chatter", seed=seed))) for seed in range(10)) < 4


@needs_real_sound
@pytest.mark.parametrize("name", ["taps_knuckle", "taps_pad"])
def test_a_real_tap_is_one_slap(name):
    found_s, _ = real_slaps(name)
    taps_s = np.loadtxt(REAL_SOUND / f"{name}.tsv")
    counts = np.array([((found_s > from_s - 0.05) & (found_s < to_s + 0.1)).sum() for from_s, to_s in taps_s])
    assert counts.min() == 1
    assert np.mean(counts == 1) >= 0.9


@needs_real_sound
@pytest.mark.parametrize("name", ["room_cafe", "room_laughter"])
def test_a_real_room_passes_for_a_slap_less_than_forty_times_a_minute(name):
    found_s, lasts_s = real_slaps(name)
    assert len(found_s) / lasts_s * 60 < 40


@pytest.mark.parametrize("seed", range(10))
def test_talk_and_laughter_reverse_no_race(seed):
    seen = [Landing(at_s, 0.004) for at_s in LANDINGS_S]
    _, times = timed(seen, slaps_in(track_of(LANDINGS_S, "chatter", 0.03, seed)))
    assert share_held(zip(LANDINGS_S, times, strict=True)) == 1
    assert times[0].at_s < times[1].at_s


@pytest.mark.parametrize("offset_s", [-0.35, -0.06, 0.0, 0.11, 0.35])
def test_the_first_round_gives_the_offset_and_the_sound_narrows_the_margins(offset_s):
    errors_s = [0.002, -0.002, 0.004, -0.005, 0.003, -0.002]
    seen = [Landing(at_s + error_s, 0.004) for at_s, error_s in zip(LANDINGS_S, errors_s, strict=True)]
    keeper, heard = timed(seen, slaps_in(track_of(LANDINGS_S, offset_s=offset_s)))
    _, unheard = timed(seen, [])
    assert keeper.offset.at_s == pytest.approx(offset_s, abs=0.002)
    for with_sound, without, true_s in zip(heard, unheard, LANDINGS_S, strict=True):
        assert abs(with_sound.at_s - true_s) <= with_sound.margin_s < without.margin_s
        assert with_sound.heard and not without.heard


@pytest.mark.parametrize(
    "on_sound_clock",
    [
        pytest.param(lambda at_s: at_s + 0.35, id="late"),
        pytest.param(lambda at_s: at_s * 1.001 - 0.35, id="early and drifting"),
        pytest.param(lambda at_s: at_s * 0.999, id="drifting back"),
        pytest.param(lambda at_s: at_s + 0.15 * (at_s > 31), id="skipping"),
    ],
)
def test_margins_hold_in_a_noisy_room_whatever_the_sound_clock_does(on_sound_clock):
    games = [play(seed, on_sound_clock, silent_share=0.3, clutter_hz=1.0) for seed in range(4)]
    presses = [press for _, game in games for press in game]
    assert share_held(presses) >= 0.98
    assert np.mean([each.heard for _, each in presses]) > 0.4


def test_drift_is_followed():
    keeper, presses = play(0, lambda at_s: at_s * 1.001)
    assert keeper.offset.at_s == pytest.approx(0.001 * presses[-1][0], abs=0.006)


@pytest.mark.parametrize("clutter_hz", [0.5, 5.0])
def test_sound_that_is_all_clutter_is_not_used(clutter_hz):
    keeper, presses = play(0, silent_share=1.0, clutter_hz=clutter_hz)
    assert keeper.offset is None
    assert not any(each.heard for _, each in presses)


@pytest.mark.parametrize("room", [{"silent_share": 0.5}, {"clutter_hz": 5.0}])
def test_a_slap_proves_less_where_presses_are_often_silent_or_clicks_are_many(room):
    def margin_s(clutter_hz=0.0, **game):
        keeper, _ = play(0, clutter_hz=clutter_hz, **game)
        keeper.hear([66.0, *([65.5, 65.6, 65.7, 66.3, 66.4, 66.5] if clutter_hz else [])])
        (only,) = keeper.times([Landing(66.03, 0.015)])
        return only.margin_s

    assert margin_s(**room) > 1.5 * margin_s()


def test_a_slap_speaks_for_a_landing_and_silence_against_it_once_slaps_are_known_to_be_heard():
    timer, landings = LandingTimer(), [Landing(at_s, 0.008) for at_s in (2.0, 2.31, 2.77, 3.4)]
    timer.hear([at_s + 0.05 for at_s in (2.0, 2.31, 2.77, 3.4, 9.0)])
    assert timer.slap_odds(Landing(9.0, 0.02)) == 1
    timer.learn(landings)
    assert timer.slap_odds(Landing(9.0, 0.02)) > 3 and timer.slap_odds(Landing(8.0, 0.02)) < 0.5


def test_a_slap_does_not_say_whose_it_is():
    seen = [Landing(1.006, 0.01), Landing(1.006, 0.01), *(Landing(t, 0.003) for t in LANDINGS_S[2:])]
    _, (one, other, *_) = timed(seen, LANDINGS_S)
    assert overlap(one, other)


def test_a_silent_press_does_not_take_a_rivals_slap():
    keeper, _ = play(0)
    keeper.hear([66.0])
    rival, silent = keeper.times([Landing(66.001, 0.004), Landing(66.06, 0.015)])
    assert rival.heard and not silent.heard
    assert abs(silent.at_s - 66.076) <= silent.margin_s


def test_doubt_about_the_offset_does_not_make_two_heard_presses_too_close():
    true_s = [1.0, 1.009, 1.4, 1.8]
    _, times = timed([Landing(at_s, 0.002) for at_s in true_s], true_s)
    assert not any(overlap(*pair) for pair in combinations(times, 2))
    assert times[0].margin_s < times[-1].margin_s


@pytest.mark.parametrize(
    ("seen_s", "slaps_s"),
    [
        pytest.param([1.0], [1.25], id="one stray click"),
        pytest.param(LANDINGS_S, [t + echo_s for t in LANDINGS_S for echo_s in (-0.05, 0.05)], id="two fit"),
    ],
)
def test_the_picture_alone_counts_while_the_offset_is_unclear(seen_s, slaps_s):
    seen = [Landing(at_s, 0.005) for at_s in seen_s]
    keeper, times = timed(seen, slaps_s)
    assert keeper.offset is None
    assert times == LandingTimer().times(seen)
    assert [each.at_s for each in times] == pytest.approx(seen_s, abs=0.001)


def test_a_click_long_before_a_soft_press_is_not_its_own():
    keeper, _ = play(0, silent_share=0.3)
    keeper.hear([65.7])
    (soft,) = keeper.times([Landing(66.0, 0.02)])
    assert soft.margin_s < 0.1


def test_no_presses_a_long_pause_and_no_slaps_do_no_harm():
    keeper, _ = play(0, rounds=2)
    keeper.learn([])
    assert keeper.times([]) == []
    (much_later,) = keeper.times([Landing(4000.0, 0.01)])
    assert much_later.at_s == pytest.approx(4000.0, abs=0.001)
    assert not much_later.heard
