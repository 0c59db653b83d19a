"""What the contact network sees and says. Training and the product both go by this."""

import numpy as np

from vision.kinds import Array

# A view is a crop at one token, turned so that one hand's arm comes from below.
VIEW_SIZE_PX = (48, 64)
VIEW_TOKEN_PX = 18.0
VIEW_CENTRE_PX = complex(23.5, 20.5)  # where the token lies in it
WINDOW_FRAMES = 24  # the network reads so many frames together
USUAL_STEP_S = 1 / 30  # it is told each frame's step from the one before, in this unit
LONGEST_STEP_S = 0.15
DARK_LEVELS = 12.0  # added to a view's brightness, so that the noise in a black one is not amplified
# The lead is averaged from so long before the first landing until so long after the second.
LEAD_SPAN_S = (0.05, 0.3)

# Its outputs for each frame.
DOWN_STEPS = 4
DOWN = slice(0, DOWN_STEPS)  # log odds that the hand is on the token, for each part of the frame's step
SEEN = 4  # log odds of the share of the hand that nothing covers
UNDER = 5  # log odds that a rival's fingers lie on its own. It only helps training: close views tell better
LEAD = 6  # less the same of a rival's view, the log odds that it was first
PADS = slice(7, 9)  # its fingertips, in token widths from the view's centre: to the right, and down
OUTPUTS = 9


def view_to_picture(centre_px: complex, pointing: complex, token_px: float) -> Array:
    """The 3 x 3 transform from a view's pixels to a picture's, for a hand that points that way."""
    turn = 1j * pointing * token_px / VIEW_TOKEN_PX
    corner = centre_px - turn * VIEW_CENTRE_PX
    return np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag], [0, 0, 1]])


# A close view shows two hands' fingers on one token, large enough to tell whose lie underneath.
CLOSE_SIZE_PX = (64, 64)
CLOSE_TOKEN_PX = 32.0
CLOSE_SPAN_S = (-0.02, 0.3)  # it is taken so long after the second hand has landed


def close_view_to_picture(centre_px: complex, left: complex, right: complex, token_px: float) -> Array:
    """For hands that point those ways: one comes from the view's left, and the other from its right.

    Both lean upward alike, so swapping them mirrors the view.
    """
    across = (left - right) / abs(left - right)
    down = 1j * across * (1 if ((left + right) / across).imag < 0 else -1)
    across, down = (each * token_px / CLOSE_TOKEN_PX for each in (across, down))
    corner = centre_px - (across + down) * (CLOSE_SIZE_PX[0] - 1) / 2
    return np.array([[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag], [0, 0, 1]])


def close_input(crop: Array, left: complex, right: complex) -> Array:
    """By channel, row and column: the colours in units of their mean, and the cosine between the hands."""
    colours = crop.transpose(2, 0, 1) / np.float32(crop.mean() + DARK_LEVELS) - 1
    return np.vstack([2 * colours, np.full_like(colours[:1], (left / right).real)])
