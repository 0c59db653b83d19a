"""Compares two contacts on one token: by how each hand came down, and by whose fingers lie underneath."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.kinds import Image, box_around
from vision.numerics import expit
from vision.perceive import contact_view as view
from vision.perceive.contact_network import ORDER_WEIGHTS, ContactNetwork, Reading, order_cues
from vision.states import Contact, Rivalry
from vision.steady import SteadyFrame, scaling, warped

CLOSE_STEP_S = 0.06  # between two close views


class Race:
    """Of two contacts, which must always be given in the same order."""

    def __init__(self, token_px: float, network: ContactNetwork) -> None:
        self._token_px, self._network = token_px, network
        self._under_odds: dict[float, float] = {}  # by the time of a close view

    def rivalries(
        self,
        contacts: tuple[Contact, Contact],
        readings: tuple[Reading, Reading],
        frames: Sequence[SteadyFrame],
    ) -> tuple[Rivalry, Rivalry]:
        """How each stands to the other."""
        one, other = contacts
        under = self.under_odds(one, other, frames)
        odds = round(float(ORDER_WEIGHTS @ order_cues(readings, contacts, under)), 2)
        chance = round(float(expit(under)), 3)
        return Rivalry(other.id, odds, chance), Rivalry(one.id, -odds, round(1 - chance, 3))

    def under_odds(self, one: Contact, other: Contact, frames: Sequence[SteadyFrame]) -> float:
        """That the first contact's fingers lie underneath."""
        from_s, to_s = (max(one.landed_s, other.landed_s) + each for each in view.CLOSE_SPAN_S)
        pointings = complex(*one.pointing), complex(*other.pointing)
        if pointings[0] == pointings[1]:
            return 0.0
        for frame in (frame for frame in frames if frame.at_s > from_s):
            # A race that is noticed late still gets one look.
            is_due = frame.at_s < to_s or not any(at_s > from_s for at_s in self._under_odds)
            if is_due and all(abs(frame.at_s - at_s) > CLOSE_STEP_S for at_s in self._under_odds):
                centre = (complex(*one.place) + complex(*other.place)) / 2
                crop = _close_view(frame, centre, pointings, self._token_px)
                self._under_odds[frame.at_s] = self._network.under_odds(crop, pointings)
        late_s = {at_s: max(0, at_s - to_s) for at_s in self._under_odds if at_s > from_s}
        nearest = [self._under_odds[at_s] for at_s in late_s if late_s[at_s] == min(late_s.values())]
        return float(np.mean(nearest or 0))


def _close_view(
    frame: SteadyFrame, centre: complex, pointings: tuple[complex, complex], token_px: float
) -> Image:
    """From the full picture while the frame still has it, since the work picture may be too coarse."""
    reach_px = 0.75 * view.CLOSE_SIZE_PX[0] * token_px / view.CLOSE_TOKEN_PX
    left, top, _, _ = box = box_around(np.array([centre.real, centre.imag]), reach_px)
    shrink = min(1.0, view.CLOSE_TOKEN_PX / token_px * 1.2)  # so that turning it skips no pixels
    part = cv2.resize(frame.crop(box), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    to_part = scaling(shrink) @ view.close_view_to_picture(centre - complex(left, top), *pointings, token_px)
    return warped(part, to_part, view.CLOSE_SIZE_PX)
