"""Follows an arm from its wrist toward the shoulder, which tells whose it is."""

import math
from bisect import bisect

import cv2
import numpy as np

from vision.kinds import Array
from vision.segmenter.network import HandDetection, Segmentation

# In hand lengths: cross-sections of the arm, from the wrist to about the middle of the upper arm.
ALONG, ACROSS = np.arange(0, 2.3, 0.15), np.linspace(-1, 1, 21)
_SECTIONS = np.dstack(np.broadcast_arrays(ALONG[:, None], ACROSS, 1))
SAME_ARM = 0.75  # the cosine between two forearms that cross, at most
MIN_WIDTH, SECTION_REACH = 0.15, 0.4  # each section is looked for near the middle of the last


def trace_arm(hand: HandDetection, seen: Segmentation) -> tuple[Array, float]:
    """The unit vector from the wrist toward the shoulder, and the length of arm that shows it."""
    length_px, back = hand.length_px, -hand.forearm
    aside = np.array([-back[1], back[0]])
    wrist = hand.tip - hand.axis
    places = _SECTIONS @ np.array([length_px * back, length_px * aside, wrist])
    arms = seen.at(seen.arms, places)
    is_in_view = cv2.inRange(places, (0, 0), seen.full_px) > 0
    is_arm = arms[..., 0] * is_in_view * (arms[..., 1:] @ hand.forearm > SAME_ARM)
    middle, middles, across = 0.0, [], ACROSS.tolist()
    for along, chances, moments in zip(
        ALONG.tolist(), is_arm.tolist(), (is_arm * ACROSS).tolist(), strict=True
    ):
        near = slice(bisect(across, middle - SECTION_REACH), bisect(across, middle + SECTION_REACH))
        if (total := sum(chances[near])) * (across[1] - across[0]) > MIN_WIDTH:
            middle = sum(moments[near]) / total
            middles.append((along, middle))
    if len(middles) < 2:
        return back, 0.0
    sections = np.array(middles)
    alongs, acrosses = (sections - sections.sum(axis=0) / len(sections)).T
    # The network's own direction counts as much as a short stretch of arm.
    direction = back + aside * (alongs @ acrosses) / (alongs @ alongs + 0.2)
    return direction / math.hypot(*direction.tolist()), float(len(middles) * ALONG[1] * length_px)
