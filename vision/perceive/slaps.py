"""The slaps in the sound track. They say when a hand landed, but not whose."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vision.frames import Sound
from vision.kinds import Array

KEPT_S = 30.0  # longer than any round
STEP_S = 0.0005
# In steps. A slap's click rises within a millisecond and has died in ten; voices do neither.
RISE, BEFORE, GUARD, BLOCK = 3, 8, 2, 20
MIN_RISE = 3.5  # times the energy just before it
MIN_OVER_ROOM = 12.0  # times the usual peak of the quarter second around it
ROOM_BLOCKS = 12
CONTEXT_S = ROOM_BLOCKS * BLOCK * STEP_S
MIN_APART_S = 0.004


class SlapDetector:
    def __init__(self) -> None:
        self._sounds: deque[Sound] = deque()
        self._done_s: float | None = None

    def hear(self, sound: Sound) -> None:
        self._sounds.append(sound)
        while self._sounds[0].at_s < sound.at_s - KEPT_S:
            self._sounds.popleft()

    def news(self) -> tuple[float, ...]:
        """The slaps since the last call, once enough sound has followed them to tell them from the room."""
        if not self._sounds:
            return ()
        from_s, heard_s = (
            self._sounds[0].at_s if self._done_s is None else self._done_s,
            self._sounds[-1].at_s,
        )
        if heard_s < from_s + 2 * CONTEXT_S:
            return ()
        from_s, self._done_s = max(from_s, heard_s - KEPT_S), heard_s - CONTEXT_S
        slaps_s = self.slaps(from_s - CONTEXT_S, heard_s).round(4).tolist()
        return tuple(at_s for at_s in slaps_s if from_s <= at_s < self._done_s)

    def slaps(self, from_s: float, to_s: float) -> Array:
        """The times of the slaps, on the sound's clock."""
        # Voices and the table's own thump are low; the second difference leaves the click.
        energy = self._steps(from_s, to_s, STEP_S, order=2)
        if len(energy) < 2 * BLOCK or not energy.any():
            return np.zeros(0)
        return from_s + STEP_S * _onsets(energy)

    def peaks(self, from_s: float, to_s: float, step_s: float) -> tuple[float, ...]:
        """The waveform's outline, from 0 to 1; empty without sound."""
        loudness = np.sqrt(self._steps(from_s, to_s, step_s, order=0))
        return tuple(np.round(loudness / loudness.max(), 3).tolist()) if loudness.any() else ()

    def _steps(self, from_s: float, to_s: float, step_s: float, order: int) -> Array:
        """The mean energy in each step, after taking so many differences."""
        count = max(0, round((to_s - from_s) / step_s))
        sounds = [s for s in self._sounds if s.at_s < to_s and s.at_s + len(s.samples) / s.rate_hz > from_s]
        if not sounds:
            return np.zeros(count)
        times = np.concatenate([s.at_s + np.arange(len(s.samples)) / s.rate_hz for s in sounds])[order:]
        energy = np.diff(np.concatenate([s.samples for s in sounds]), order) ** 2
        steps = np.floor((times - from_s) / step_s).astype(int)
        kept = (steps >= 0) & (steps < count)
        means: Array = np.bincount(steps[kept], energy[kept], count) / (step_s * sounds[0].rate_hz)
        return means


def _onsets(energy: Array) -> Array:
    after = sliding_window_view(np.pad(energy, (0, RISE - 1)), RISE).mean(axis=1)
    before = sliding_window_view(np.pad(energy, (BEFORE + GUARD, 0), "mean"), BEFORE).mean(axis=1)
    room = _room(after)
    rise = np.where(after > MIN_OVER_ROOM * room, after / (before[: len(after)] + room), 0)
    onsets: list[int] = []
    for step in np.argsort(-rise)[: int((rise > MIN_RISE).sum())]:
        start = _first_loud(energy, int(step))
        if all(abs(each - other) * STEP_S >= MIN_APART_S for other in onsets for each in (start, step)):
            onsets.append(start)
    return np.sort(onsets)


def _room(energy: Array) -> Array:
    """How loud the room's peaks usually are around each step."""
    peaks = np.pad(energy, (0, -len(energy) % BLOCK)).reshape(-1, BLOCK).max(axis=1)
    around = sliding_window_view(np.pad(peaks, ROOM_BLOCKS, "reflect"), 2 * ROOM_BLOCKS + 1)
    room: Array = np.repeat(np.median(around, axis=1), BLOCK)[: len(energy)] + 1e-12
    return room


def _first_loud(energy: Array, step: int) -> int:
    start = max(0, step - GUARD)
    near = energy[start : step + RISE]
    return start + int(np.argmax(near > 0.25 * near.max()))
