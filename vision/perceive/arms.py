"""Follows an arm from its wrist toward the shoulder, which tells whose it is."""

import numpy as np

from vision.kinds import Array
from vision.perceive.channels import Label
from vision.perceive.segmenter import HandDetection, Segmentation

# In hand lengths: cross-sections of the arm, from the wrist to about the middle of the upper arm.
ALONG, ACROSS = np.arange(0, 2.3, 0.15), np.linspace(-1, 1, 21)
SAME_ARM = 0.75  # the cosine between two forearms that cross, at most
MIN_WIDTH, MAX_SWERVE = 0.15, 0.25


def trace_arm(hand: HandDetection, seen: Segmentation) -> tuple[Array, float]:
    """The unit vector from the wrist toward the shoulder, and the length of arm that shows it."""
    length_px, back = hand.length_px, -hand.forearm
    aside = np.array([-back[1], back[0]])
    places = hand.tip - hand.axis + length_px * (ALONG[:, None, None] * back + ACROSS[:, None] * aside)
    is_arm = seen.at(seen.chances[Label.ARM], places) * (seen.forearms_at(places) @ hand.forearm > SAME_ARM)
    is_arm *= ((places > 0) & (places < np.multiply(seen.people.shape[::-1], seen.cell_px))).all(axis=2)
    middle, middles = 0.0, []
    for along, section in zip(ALONG, is_arm, strict=True):
        near = section * (np.abs(ACROSS - middle) < MAX_SWERVE + MIN_WIDTH)
        if near.sum() * (ACROSS[1] - ACROSS[0]) > MIN_WIDTH:
            middle = float(near @ ACROSS / near.sum())
            middles.append((along, middle))
    if len(middles) < 2:
        return back, 0.0
    alongs, acrosses = (np.array(middles) - np.mean(middles, axis=0)).T
    # The network's own direction counts as much as a short stretch of arm.
    direction = back + aside * (alongs @ acrosses) / (alongs @ alongs + 0.2)
    return direction / np.hypot(*direction), float(len(middles) * ALONG[1] * length_px)
