"""The sound track: slaps and softer knocks, over room noise, talk, laughter and music."""

from collections.abc import Iterable

import numpy as np

from .kinds import Array
from .script import Look
from .stage import Knock

SOUND_RATE_HZ = 48_000

_ROOM_NOISE = 0.003
_KNOCK_S = 0.15
_LAUGH_SHARE = 0.25
_STRAY_KNOCK_EVERY_S = 5.0  # a chair, a door, a glass on another table
_PENTATONIC = (0, 3, 5, 7, 10, 12, 15)  # semitones


def sound_track(
    knocks: Iterable[Knock], look: Look, duration_s: float, seed: int, room: bool = False
) -> Array | None:
    """Mono, from -1 to 1. None for a recording without sound. A `room` has talk, music and stray knocks."""
    if look.sound == "none":
        return None
    track = np.zeros(round(duration_s * SOUND_RATE_HZ), np.float32)
    if look.sound == "silent":
        return track
    rng = np.random.default_rng(seed)
    track += _ROOM_NOISE * rng.standard_normal(len(track), np.float32)
    for knock in knocks:
        _mix(track, knock.at_s + look.sound_offset_s, knock.loudness * _knock(rng))
    if look.sound == "chatter" or room:
        _add_chatter(track, rng)
    if room:
        _add_music(track, rng)
        for at_s in rng.uniform(0, duration_s, round(duration_s / _STRAY_KNOCK_EVERY_S)):
            _mix(track, at_s, rng.uniform(0.08, 0.5) * _knock(rng))
    return np.clip(track, -1, 1)


def _mix(track: Array, at_s: float, sound: Array) -> None:
    part = track[max(0, round(at_s * SOUND_RATE_HZ)) :][: len(sound)]
    part += sound[: len(part)]


def _times(lasts_s: float) -> Array:
    return np.arange(round(lasts_s * SOUND_RATE_HZ)) / SOUND_RATE_HZ


def _knock(rng: np.random.Generator) -> Array:
    """A crack of skin, the table's thump, and the room's echo."""
    times = _times(_KNOCK_S)
    hiss = np.convolve(rng.normal(0, 1, len(times)), np.hanning(rng.integers(5, 12)), "same")
    crack = hiss / hiss.std() * (np.exp(-times / rng.uniform(0.003, 0.007)) + 0.07 * np.exp(-times / 0.04))
    thump = np.sin(2 * np.pi * rng.uniform(110, 240) * times) * np.exp(-times / 0.02)
    return np.asarray((0.45 * crack + 0.5 * thump) * np.minimum(times / 0.0005, 1))


def _add_chatter(track: Array, rng: np.random.Generator) -> None:
    at_s = rng.uniform(0, 1)
    while at_s * SOUND_RATE_HZ < len(track):
        laughs, pitch_hz = rng.random() < _LAUGH_SHARE, rng.uniform(100, 230)
        for _ in range(rng.integers(4, 10)):
            lasts_s = 0.12 if laughs else rng.uniform(0.09, 0.25)
            loudness = rng.uniform(0.2, 0.4) if laughs else rng.uniform(0.05, 0.2)
            _mix(track, at_s, loudness * _syllable(rng, lasts_s, pitch_hz * (1.6 if laughs else 1)))
            at_s += lasts_s + (0.07 if laughs else rng.uniform(0, 0.06))
        at_s += rng.uniform(0.2, 1.5)


def _add_music(track: Array, rng: np.random.Generator) -> None:
    """Plucked notes, and a drum on every other beat."""
    beat_s, key_hz, loudness = rng.uniform(0.22, 0.4), rng.uniform(160, 300), rng.uniform(0.02, 0.07)
    times, notes = _times(2 * beat_s), []
    for semitones in _PENTATONIC:
        phase = 2 * np.pi * key_hz * 2 ** (semitones / 12) * times
        notes.append((np.sin(phase) + 0.4 * np.sin(2 * phase)) * np.exp(-3 * times / beat_s))
    drum = _knock(rng)
    for beat in range(int(len(track) / SOUND_RATE_HZ / beat_s)):
        _mix(track, beat * beat_s, loudness * notes[rng.integers(len(notes))])
        if beat % 2:
            _mix(track, beat * beat_s, loudness * drum)


def _syllable(rng: np.random.Generator, lasts_s: float, pitch_hz: float) -> Array:
    """A breath of consonant, then a gliding voice shaped by two formants."""
    times = _times(lasts_s)
    phase = pitch_hz * (times + rng.uniform(-0.5, 0.5) * times**2)
    hertz = np.fft.rfftfreq(len(times), 1 / SOUND_RATE_HZ)
    formants = sum(1 / (1 + ((hertz - rng.uniform(*span)) / 120) ** 2) for span in ((350, 850), (1000, 2500)))
    voice = np.fft.irfft(np.fft.rfft(phase % 1 - 0.5) * formants, len(times))
    breath = rng.normal(0, rng.uniform(0, 0.2), len(times)) * np.exp(-times / 0.03)
    return np.asarray((voice / np.abs(voice).max() + breath) * np.sin(np.pi * times / lasts_s) ** 0.6)
