"""The slaps in the sound track. They say when a hand landed, but not whose.

A slap is a click with a thump. Its high tones rise within a millisecond or two and have mostly died in
ten. Syllables, laughs and notes last longer; echoes and bounces are much weaker than their slap; and the
clicks of lips and distant dishes are faint beside the talk around them.
"""

import math
from collections import deque
from functools import lru_cache
from itertools import takewhile

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vision.frames import Sound
from vision.kinds import Array

Band = tuple[float, float]

SOUND_KEPT_S = 30.0  # longer than any round
ENERGY_STEP_S = 0.0005  # the energy is measured in steps this long
BANDS_HZ = ((1000, 2000), (2000, 4000), (4000, 8000), (8000, 11000))  # vowels and notes are mostly lower
SILENCE = 1e-9  # the energy of the last bit of a 16-bit recording

CLICK_S = 0.0015  # the loudest part of a click
RISE_S = 0.003  # a click peaks within this, and the quiet before it is measured for as long
APART_S = 0.007  # nearer clicks are the fingers of one hand, or two hands that cannot be told apart
BLOCK_S = 0.01  # even a deep voice pulses once in this time, so the peaks of such blocks show its level
THUMP_S = 0.02  # holds most of a slap's energy; a nail may also graze the table so long before it
# A syllable goes on for this long. After a click this share of it is quiet, even if a rival's follows.
SYLLABLE_S, DIED_SHARE = 0.06, 0.25
ECHO_S = 0.12  # echoes and bounces are over by then
BACKGROUND_S = 0.25  # about a syllable: the noise in each band is measured over this
TALK_S = 2.0  # about a phrase: the room's loudness is measured over this
CONTEXT_S = ECHO_S + 2 * BLOCK_S  # a click is judged by at most this much sound on either side
NEWS_EVERY_S = 0.25  # with the context, news is 0.4 s late at most: less than a press lasts

MIN_RISE_DB = 6.0  # over the quiet just before it: more than the flutter of a dying slap
MIN_OVER_ROOM_DB = 8.0  # over the usual peaks before and after it: more than noise reaches by chance
ECHO_DB = 20.0  # a click this much weaker than its neighbour is taken for an echo or a bounce
FAINT_DB = 3.0  # a slap on the table below the microphone is hardly fainter than the room
ONSET_DB = 6.0  # a slap begins where it first comes this near to its peak


class SlapDetector:
    def __init__(self) -> None:
        self._sounds: deque[Sound] = deque()
        self._done_s = -math.inf

    def hear(self, sound: Sound) -> None:
        self._sounds.append(sound)
        while self._sounds[0].at_s < sound.at_s - SOUND_KEPT_S:
            self._sounds.popleft()

    def news(self, at_s: float) -> tuple[float, ...]:
        """The slaps since the last call, once enough sound has followed them to tell them from the room.

        Only the sound up to `at_s` counts, so the answer is the same however far the reading has run ahead.
        """
        if not self._sounds:
            return ()
        from_s = max(self._done_s, self._sounds[0].at_s)
        to_s = min(at_s - BLOCK_S, _end_s(self._sounds[-1])) - CONTEXT_S
        if to_s < from_s + NEWS_EVERY_S:
            return ()
        self._done_s = to_s
        return tuple(self.slaps(from_s, to_s).tolist())

    def slaps(self, from_s: float, to_s: float) -> Array:
        """The times of the slaps, on the sound's clock."""
        if self._sounds:  # the start of the sound is no click, and the noise is not known yet
            from_s = max(from_s, self._sounds[0].at_s + BACKGROUND_S)
        if from_s >= to_s:
            return np.zeros(0)
        # Blocks lie on one grid, so that a slap has the same time whichever stretch is asked for.
        start_s = math.floor((from_s - CONTEXT_S - BACKGROUND_S) / BLOCK_S) * BLOCK_S
        end_s = math.ceil((to_s + CONTEXT_S) / BLOCK_S) * BLOCK_S
        energy = _whitened(self._energy(start_s, end_s, ENERGY_STEP_S, BANDS_HZ))
        clicks_s = (round(start_s + ENERGY_STEP_S * step, 4) for step in _clicks(energy))
        return np.array([at_s for at_s in clicks_s if from_s <= at_s < to_s and not self._is_faint(at_s)])

    def peaks(self, from_s: float, to_s: float, step_s: float) -> tuple[float, ...]:
        """The waveform's outline, from 0 to 1; empty without sound."""
        loudness = np.sqrt(self._energy(from_s, to_s, step_s)[0])
        return tuple(np.round(loudness / loudness.max(), 3).tolist()) if loudness.any() else ()

    def _is_faint(self, at_s: float) -> bool:
        energy = self._energy(at_s - TALK_S, at_s + THUMP_S, THUMP_S)[0]
        return bool(_decibels(energy[-1]) < _decibels(energy.mean()) - FAINT_DB)

    def _energy(self, from_s: float, to_s: float, step_s: float, bands: tuple[Band, ...] = ()) -> Array:
        """The mean energy by band and step; 0 where there is no sound. Without bands, one row has all."""
        count = max(0, round((to_s - from_s) / step_s))
        latest = takewhile(lambda sound: _end_s(sound) > from_s, reversed(self._sounds))
        sounds = [sound for sound in latest if sound.at_s < to_s and len(sound.samples)][::-1]
        if not sounds:
            return np.zeros((len(bands) or 1, count))
        rate_hz, samples = sounds[0].rate_hz, np.concatenate([s.samples for s in sounds])
        # Each sample counts at its middle, where rounding cannot move it to another step.
        lengths = [len(sound.samples) for sound in sounds]
        starts_s = np.array([sound.at_s for sound in sounds]) - np.cumsum([0, *lengths[:-1]]) / rate_hz
        times_s = np.repeat(starts_s, lengths) + (np.arange(len(samples)) + 0.5) / rate_hz
        steps = np.floor((times_s - from_s) / step_s).astype(int)
        kept = (steps >= 0) & (steps < count)
        rows, steps = _in_bands(samples, rate_hz, bands) if bands else [samples], steps[kept]
        return np.array([np.bincount(steps, row[kept] ** 2, count) / (step_s * rate_hz) for row in rows])


def _end_s(sound: Sound) -> float:
    return sound.at_s + len(sound.samples) / sound.rate_hz


def _steps(lasts_s: float) -> int:
    return round(lasts_s / ENERGY_STEP_S)


def _decibels(energy: Array) -> Array:
    return np.asarray(10 * np.log10(np.maximum(energy, SILENCE)))


def _in_bands(samples: Array, rate_hz: int, bands: tuple[Band, ...]) -> Array:
    length = cv2.getOptimalDFTSize(len(samples) + round(BLOCK_S * rate_hz))  # room for the filters to ring
    spectrum = np.fft.rfft(samples.astype(float), length)
    return np.fft.irfft(spectrum * _band_passes(rate_hz, length, bands), length)[:, : len(samples)]


@lru_cache(maxsize=4)
def _band_passes(rate_hz: int, length: int, bands: tuple[Band, ...]) -> Array:
    """The responses of third-order Butterworth filters, or none where the rate is too low for a band.

    They are those of `scipy.signal.butter`.
    """
    s = 1j * np.tan(np.pi * np.fft.rfftfreq(length)).clip(1e-9)
    low, high = np.tan(np.pi * np.array(bands).T[..., None] / rate_hz)
    p = (s * s + low * high) / (s * (high - low))
    return np.asarray((np.array(bands)[:, 1:] < rate_hz / 2) / ((p + 1) * (p * p + p + 1)))


def _whitened(energy: Array) -> Array:
    """The bands together, each against its own recent noise: a click shows where the room is quiet."""
    block, blocks = _steps(BLOCK_S), round(BACKGROUND_S / BLOCK_S)
    means = energy.reshape(len(energy), -1, block).mean(axis=2)
    recent = sliding_window_view(np.pad(means, ((0, 0), (blocks - 1, 0)), "symmetric"), blocks, axis=1)
    noise = np.sort(recent)[..., blocks // 2]
    # The mean of amplitudes favours a click, which is in all bands, over a clink that rings in one.
    return np.asarray(np.sqrt(energy / np.repeat(noise + SILENCE, block, axis=1)).mean(axis=0) ** 2)


def _clicks(energy: Array) -> list[int]:
    """The steps at which clicks begin."""
    rise, echo = _steps(RISE_S), _steps(ECHO_S)
    level_db = _decibels(cv2.blur(energy[None], (_steps(CLICK_S), 1))[0])
    is_peak = level_db == cv2.dilate(level_db[None], np.ones((1, 2 * rise + 1), np.uint8))[0]
    is_peak &= level_db > MIN_OVER_ROOM_DB  # the noise is at 0 dB, so this spares looking at most peaks
    peaks_db: dict[int, float] = {}  # by onset
    for peak in np.flatnonzero(is_peak[echo:-echo]) + echo:
        peak_db = level_db[peak]
        is_echo = peak_db < level_db[peak - echo : peak + _steps(THUMP_S)].max() - ECHO_DB
        onset = peak - rise + np.argmax(_decibels(energy[peak - rise : peak + rise]) > peak_db - ONSET_DB)
        # The step before the onset may hold its very beginning.
        quiet_db = _decibels(energy[onset - 1 - rise : onset - 1].mean())
        if is_echo or peak_db < quiet_db + MIN_RISE_DB:
            continue
        before, after = level_db[peak - echo : peak], level_db[peak : peak + _steps(SYLLABLE_S)]
        room_db = max(np.median(_block_peaks(before)), np.quantile(_block_peaks(after), DIED_SHARE))
        if peak_db > room_db + MIN_OVER_ROOM_DB:
            peaks_db[int(onset)] = peak_db
    return [
        onset
        for onset, own_db in peaks_db.items()
        if not any(abs(onset - other) < _steps(APART_S) and db > own_db for other, db in peaks_db.items())
    ]


def _block_peaks(level_db: Array) -> Array:
    return np.asarray(level_db.reshape(-1, _steps(BLOCK_S)).max(axis=1))
