"""What every photo finish shows, on a page, in a picture or in a film: whose each hand is, and the proof."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from referee.record.events import Place
from referee.replay.layout import Box, clock_step
from referee.rules.outcome import Call, Outcome

IN_VIEW_BEFORE_S = 0.1  # a hand is over its token this long before it lands
# As shares of the picture.
LABEL_FROM_TIP = 0.3  # on the back of the hand, clear of the fingers
LABEL_WIDTH = 0.34
LABEL_HEIGHT = 0.11
POINTER_STOPS_SHORT = 0.3  # of its way to the fingertips, which it must not hide


@dataclass(frozen=True)
class HandLabel:
    """Its places are shares of the picture's width and height."""

    player: str
    centre: Place
    points_to: Place


def proving_frame(call: Call, frames_s: Sequence[float]) -> int:
    """The frame that the record names, or else the first that shows a hand down."""
    if (proof_s := call.proof_at_s) is not None:
        return min(range(len(frames_s)), key=lambda n: abs(frames_s[n] - proof_s))
    return frame_after(call.moments_s[0], frames_s)


def frame_after(at_s: float, frames_s: Sequence[float]) -> int:
    return next((n for n, frame_s in enumerate(frames_s) if frame_s >= at_s), len(frames_s) - 1)


def hand_labels(
    outcome: Outcome, call: Call, box: Box, size_px: tuple[int, int] | None, at_s: float
) -> list[HandLabel]:
    """For the part `box` of a frame of that size: the first two hands, and others that have come by then."""
    left, top, right, bottom = box
    labels: list[HandLabel] = []
    in_view = (
        press for n, press in enumerate(call.presses) if n < 2 or press.at_s - IN_VIEW_BEFORE_S <= at_s
    )
    for press in (press for press in in_view if press.player in outcome.seats):
        place = outcome.places.of_press(press) or ((left + right) / 2, (top + bottom) / 2)
        tip = (place[0] - left) / max(1, right - left), (place[1] - top) / max(1, bottom - top)
        dx, dy = _toward_seat(outcome.seats[press.player], place, size_px)
        aspect = (bottom - top) / max(1, right - left)
        x, y = _free_spot((tip[0] + dx * LABEL_FROM_TIP * aspect, tip[1] + dy * LABEL_FROM_TIP), labels)
        end = tip[0] + (x - tip[0]) * POINTER_STOPS_SHORT, tip[1] + (y - tip[1]) * POINTER_STOPS_SHORT
        labels.append(HandLabel(press.player, (x, y), end))
    return labels


def _toward_seat(clock: float, place: Place, size_px: tuple[int, int] | None) -> Place:
    """A unit step from a place to the seat, where the clock's hand leaves the picture."""
    dx, dy = clock_step(clock)
    if size_px is None:
        return dx, dy
    width, height = size_px
    reach = min(width / 2 / max(abs(dx), 1e-6), height / 2 / max(abs(dy), 1e-6))
    angle = math.atan2(height / 2 + dy * reach - place[1], width / 2 + dx * reach - place[0])
    return math.cos(angle), math.sin(angle)


def _free_spot(wanted: Place, labels: Sequence[HandLabel]) -> Place:
    """The nearest place above or below at which a label lies within the picture and covers no other."""
    x = min(max(wanted[0], LABEL_WIDTH / 2), 1 - LABEL_WIDTH / 2)
    beside = [label.centre[1] for label in labels if abs(label.centre[0] - x) < LABEL_WIDTH]
    rows = [row / 100 for row in range(round(100 * LABEL_HEIGHT), round(100 * (1 - LABEL_HEIGHT)))]
    free = [y for y in rows if all(abs(y - taken) >= LABEL_HEIGHT for taken in beside)]
    return x, min(free or rows, key=lambda y: abs(y - wanted[1]))
