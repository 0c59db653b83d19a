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
UNDER = 5  # log odds that a rival's fingers lie on its own
LEAD = 6  # less the same of a rival's view, the log odds that it was first
PADS = slice(7, 9)  # its fingertips, in token widths from the view's centre: to the right, and down
OUTPUTS = 9


def view_to_picture(centre_px: complex, pointing: complex, token_px: float) -> Array:
    """The 3 x 3 transform from a view's pixels to a picture's, for a hand that points that way."""
    turn = 1j * pointing * token_px / VIEW_TOKEN_PX
    corner = centre_px - turn * VIEW_CENTRE_PX
    return np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag], [0, 0, 1]])
