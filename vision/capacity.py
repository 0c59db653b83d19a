"""Which of a camera's modes this computer can judge as fast as they come.

An empty table costs next to nothing, so the camera's own pictures could not tell before the first race.
A short trial does the same kinds of work instead. benchmarks/speed.py gives a video's cost in trials.
"""

import os
import time

import numpy as np

from vision.frames import ArrayFrame
from vision.segmenter.network import segment
from vision.sources.modes import FULL_HD, HD, MODES, Mode
from vision.steady import SteadyFrame

# The processor time for a second of a lively game, in trials. Those at 60 are estimates from those at 30.
COSTS = {Mode(FULL_HD, 60): 43.0, Mode(FULL_HD, 30): 35.0, Mode(HD, 60): 34.0, Mode(HD, 30): 29.0}
BUSY_SHARE = 0.8  # the rest is for the page, and for races, which cost more than the average
SEVERAL_CORES = 1.5  # times as fast as one
TRIALS = 5  # the quickest counts: the first is slow, and so is one during which a window opens
LOOKS_IN_A_TRIAL = 3
SEGMENTED_PX = 384, 224


def trial_s() -> float:
    """By the clock, so that other programs' load counts."""
    taken_s = []
    picture = np.random.default_rng(0).integers(0, 256, (*HD[::-1], 3), np.uint8)
    for _ in range(TRIALS):
        began = time.perf_counter()
        for _ in range(LOOKS_IN_A_TRIAL):
            frame = SteadyFrame(ArrayFrame(0.0, picture))
            _ = frame.texture, segment(frame.view(SEGMENTED_PX), HD)
        taken_s.append(time.perf_counter() - began)
    return min(taken_s)


def modes_within(trial_s: float, cores: int) -> tuple[Mode, ...]:
    """The best first. If none is within reach, the lightest."""
    budget_s = BUSY_SHARE * min(cores, SEVERAL_CORES)
    return tuple(mode for mode in MODES if COSTS[mode] * trial_s <= budget_s) or MODES[-1:]


def affordable_modes() -> tuple[Mode, ...]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return modes_within(trial_s(), cores)
