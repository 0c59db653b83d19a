import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from samples.composing import GameSpec, compose
from samples.film import Film
from samples.sound import SOUND_RATE_HZ
from vision.frames import ArrayFrame, Sound
from vision.perceive.perceiver import Perceiver
from vision.states import FrameState
from vision.watcher import Setup, Watcher


def states(frames, samples, pause_s, reads_ahead):
    watcher, seen = Watcher(Setup(reads_ahead=reads_ahead)), []
    watcher.tracer = SimpleNamespace(note=lambda line, _: seen.append(line))
    for at_s, picture in frames:
        start = round(at_s * SOUND_RATE_HZ)
        watcher.feed(Sound(at_s, SOUND_RATE_HZ, samples[start : start + SOUND_RATE_HZ // 30]))
        watcher.feed(ArrayFrame(at_s, picture))
        time.sleep(pause_s)
    watcher.flush()
    watcher.close()
    return [line for line in seen if isinstance(line, FrameState)]


def test_states_are_the_same_however_fast_the_frames_come():
    film = Film(compose(1, GameSpec(2, 1)))
    frames = [(number / 30, film.picture(number / 30)) for number in range(150)]
    hurried = states(frames, film.sound(), 0, reads_ahead=True)
    assert any(state.slaps_s for state in hurried) and any(state.cards for state in hurried)
    assert states(frames, film.sound(), 0.03, reads_ahead=False) == hurried


@pytest.mark.parametrize("copies", [1, 2])
def test_at_60_frames_a_second_hands_are_followed_in_a_quarter_and_contacts_get_all(copies):
    """A camera may also send each picture twice."""
    sights = []
    with closing(Perceiver()) as perceiver:
        for number in range(22):
            picture, left = np.zeros((360, 640, 3), np.uint8), 10 * ((number + 1) // copies)
            picture[100:200, left : left + 50] = 200
            sights += perceiver.see(ArrayFrame(number / 60, picture))
        sights += perceiver.flush()
    assert len(sights) in (6, 7)
    assert sum(sight.frame.repeats for sight in sights) <= 1
    assert [round(60 * frame.at_s) for frame in sights[-1].frames][:21] == list(range(21))
