"""Runs the contact network, and reads landings from its answers. models/README.md is its card."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Array, Image
from vision.landings import Landing, time_odds
from vision.networks import Network, from_picture, from_planes
from vision.numerics import expit, logit
from vision.perceive import contact_view as view
from vision.states import Contact

HELD_S = 0.15  # a contact's chance is the network's highest, averaged over so long
NEARLY_PEAK = 1.0  # log odds below that chance: from there on the hand counts as down
CERTAIN = 0.995  # a higher chance says no more
OPINION_WEIGHT = 0.7  # two opinions of one network are not independent
# `python -m models.contacts.measure` says how honest these make the chances, and what would fit best.
SIGMA_SCALE = 1.2
ORDER_WEIGHTS = np.array([0.5, 0.4, 0.9])  # of the cues that `order_cues` gives
# A contact that the network is unsure of is often badly aimed, and so badly timed.
TRUST_BY_CHANCE = (0.5, 0.84, 0.97), (0.15, 0.35, 1.0)
_QUANTILES = np.array([0.05, 0.16, 0.5, 0.84, 0.95])


class ContactNetwork:
    def __init__(self) -> None:
        parts = ("encoder", "reader", "close_reader")
        self._encoder, self._reader, self._close_reader = (
            Network("vision.perceive", f"contact_{part}") for part in parts
        )

    def features(self, now: Image, before: Image, step_s: float) -> Array:
        """Of one view, given the one before it."""
        scale = 1 / (sum(cv2.mean(now)) / 3 + view.DARK_LEVELS)
        features = self._encoder(from_picture(now, scale), from_picture(before, scale)).ravel()
        step = min(step_s, view.LONGEST_STEP_S) / view.USUAL_STEP_S
        return np.concatenate([features, (step - 1, 1)], dtype=np.float32)

    def outputs(self, features: Array) -> Array:
        """By frame, for the features of one window's frames."""
        return self._reader(from_planes(features.T[:, None]))[: view.OUTPUTS, 0].T

    def under_odds(self, crop: Image, pointings: tuple[complex, complex]) -> float:
        """Log odds that the hand from the left of a close view lies underneath, by it and its mirror."""
        planes = view.close_input(crop, *pointings)
        odds, mirrored = (
            self._close_reader(from_planes(each)).item() for each in (planes, planes[..., ::-1])
        )
        return float(odds - mirrored) / 2


@dataclass(frozen=True, eq=False)
class Reading:
    """The network's outputs for one hand at one token, over a run of frames."""

    times_s: Array
    outputs: Array

    def mean(self, output: int | slice, from_s: float, to_s: float) -> Array:
        """Over the frames of that time, or at the nearest one."""
        away_s = np.maximum(np.maximum(from_s - self.times_s, self.times_s - to_s), 0)
        nearest = self.outputs[away_s == away_s.min(), output]
        return np.asarray(nearest.sum(axis=0) / len(nearest))

    def since(self, from_s: float) -> "Reading":
        first = min(int(np.searchsorted(self.times_s, from_s)), len(self.times_s) - 2)
        return Reading(self.times_s[first:], self.outputs[first:])

    def touch(self, earlier_chance: float = 0.0) -> tuple[float, Landing, bool]:
        """The chance that the hand came down, when it did, and whether it was up in the first frame.

        `earlier_chance` is that of a landing before the first frame.
        """
        count = len(self.times_s)
        known_s = np.append(2 * self.times_s[0] - self.times_s[1], self.times_s)
        middles = (np.arange(count * view.DOWN_STEPS) + 0.5) / view.DOWN_STEPS
        times_s, down = (
            np.interp(middles, np.arange(count + 1), known_s),
            expit(self.outputs[:, view.DOWN]).ravel(),
        )
        span = min(len(down), math.ceil(HELD_S * (len(down) - 1) / (times_s[-1] - times_s[0])))
        held = np.convolve(down, np.ones(span) / span, "valid")
        start = int(np.argmax(held >= expit(_log_odds(held.max()) - NEARLY_PEAK)))
        end = start + int(down[start : start + span].argmax()) + 1
        # A hand that lies still may be down or in the air, so each moment gets two opinions. The surest
        # "down" so far saw how the hand arrived, and the surest "up" to come sees it drop after all.
        so_far = np.maximum.accumulate(np.append(np.full(span, earlier_chance), held[:-1]))
        so_far = np.maximum(np.maximum(so_far[:end], earlier_chance), down[:end])
        to_come = np.minimum.accumulate(down[:end][::-1])[::-1]
        landed_by = np.maximum.accumulate(expit(OPINION_WEIGHT * (_log_odds(so_far) + _log_odds(to_come))))
        first_s, early_s, at_s, late_s, last_s = np.interp(
            _QUANTILES * landed_by[-1], landed_by, times_s[:end]
        ).tolist()
        sigma_s = SIGMA_SCALE * max((late_s - early_s) / 2, (last_s - first_s) / 5)
        return float(held.max()), Landing(at_s, sigma_s), bool(landed_by[0] < landed_by[-1] / 2)


def _log_odds(chances: Array) -> Array:
    return logit(np.minimum(np.maximum(chances, 1 - CERTAIN), CERTAIN))


def order_cues(readings: tuple[Reading, Reading], contacts: tuple[Contact, Contact], under: float) -> Array:
    """Log odds that the first of two hands was first: by their leads, their times, and which is `under`."""
    (one, other), landings = readings, [Landing(each.landed_s, each.sigma_s) for each in contacts]
    (first_s, second_s), (before_s, after_s) = sorted(each.at_s for each in landings), view.LEAD_SPAN_S
    span_s = max(first_s - before_s, one.times_s[0], other.times_s[0]), second_s + after_s
    lead = one.mean(view.LEAD, *span_s) - other.mean(view.LEAD, *span_s)
    trust = np.interp(min(each.chance for each in contacts), *TRUST_BY_CHANCE)
    return np.array([trust * lead, trust * time_odds(*landings), under])
