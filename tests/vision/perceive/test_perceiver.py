import time
from types import SimpleNamespace

from samples.composing import GameSpec, compose
from samples.film import Film
from samples.sound import SOUND_RATE_HZ
from vision.frames import ArrayFrame, Sound
from vision.states import FrameState
from vision.watcher import Setup, Watcher


def states(frames, samples, pause_s):
    watcher, seen = Watcher(Setup()), []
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
    hurried = states(frames, film.sound(), 0)
    assert any(state.slaps_s for state in hurried) and any(state.cards for state in hurried)
    assert states(frames, film.sound(), 0.03) == hurried
