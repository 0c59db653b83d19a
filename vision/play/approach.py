"""A hand's path to where it stopped, found by following it backwards."""

from dataclasses import dataclass

import numpy as np

from vision.kinds import Array
from vision.play.patch import HandPatch
from vision.play.views import View

FAR_HANDS = 0.35  # further out, the hand is too blurred to say anything about the landing
MIN_SHARE, GOOD_SHARE = 0.3, 0.5
MAX_LOST_S = 0.25  # another arm may sweep over it
MAX_STEP_S = 0.07  # further back than this, its speed says nothing
MOVING_HANDS = 0.01  # in one frame


@dataclass(frozen=True)
class Sample:
    at_s: float
    offset: Array  # from where it stopped, in hand lengths
    scale: float  # above 1 while it is higher, and so nearer the camera
    share: float

    @property
    def distance(self) -> float:
        return float(np.hypot(*self.offset))


def sample(patch: HandPatch, view: View, expected: Array, hand_px: float) -> Sample | None:
    shift = patch.find(view.grey, expected * hand_px)
    if shift is None or shift.share < MIN_SHARE:
        return None
    return Sample(view.at_s, shift.offset_px / hand_px, shift.scale, shift.share)


def trace_back(patch: HandPatch, views: list[View], pointing: Array, hand_px: float) -> list[Sample]:
    """Samples in time order. The last view is the one that the patch was cut from."""
    path = [Sample(views[-1].at_s, np.zeros(2), 1.0, 1.0)]
    for earlier, view in zip(views[-3::-1], views[-2::-1], strict=False):
        if _is_far(path) or path[-1].at_s - view.at_s > MAX_LOST_S:
            break
        found = _search(patch, view, path, pointing, hand_px)
        if found is not None and not _stale(found, path[-1], view, earlier):
            path.append(found)
    return path[::-1]


def _is_far(path: list[Sample]) -> bool:
    """One weak match far from a hand at rest is more likely another hand, passing over."""
    return path[-1].distance > FAR_HANDS and (path[-1].share > GOOD_SHARE or path[-2].distance > MOVING_HANDS)


def _stale(found: Sample, later: Sample, view: View, earlier: View) -> bool:
    """A repeated frame shows a moving hand where it no longer was."""
    return bool(np.hypot(*(found.offset - later.offset)) > MOVING_HANDS) and view.repeats(earlier)


def _search(
    patch: HandPatch, view: View, path: list[Sample], pointing: Array, hand_px: float
) -> Sample | None:
    last, before = path[-1], path[max(-2, -len(path))]
    step_s = last.at_s - view.at_s
    speed = (last.offset - before.offset) / max(before.at_s - last.at_s, step_s)
    step_s = min(step_s, MAX_STEP_S)
    expected = last.offset + 1.4 * step_s * speed
    # An abrupt stop gives no warning of how far back the hand was a frame earlier.
    guesses = [expected, expected - 3 * step_s * pointing, expected - 7 * step_s * pointing]
    if last.share < GOOD_SHARE and last.distance > MOVING_HANDS:
        guesses += (0 * expected,)
    best = None
    for guess in guesses:
        found = sample(patch, view, guess, hand_px)
        if found is not None and (best is None or found.share > best.share):
            best = found
        if best is not None and best.share > GOOD_SHARE:
            break
    return best
