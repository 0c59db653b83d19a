"""Draws what was perceived onto a picture, so that a person can see why the referee ruled as it did."""

import cv2
import numpy as np

from vision.kinds import Array, Image, Point
from vision.states import FrameState, HandState

Colour = tuple[int, int, int]

WHITE, GREY, YELLOW, BLACK = (255, 255, 255), (170, 170, 170), (0, 230, 255), (0, 0, 0)
TOKEN_COLOURS = {"visible": (80, 220, 80), "covered": (0, 165, 255), "not_found": (60, 60, 255)}
CARD_COLOUR = (255, 140, 40)
CONTACT_COLOUR = (255, 80, 255)


def draw_state(image: Image, state: FrameState, token_px: float, scale: float = 1.0) -> Image:
    """`image` shows the table at `scale` times its full size, and is drawn on."""
    for name, token in state.tokens.items():
        centre, colour = _pixel(token.place, scale), TOKEN_COLOURS[token.status]
        cv2.circle(image, centre, round(scale * token_px / 2), colour, 1, cv2.LINE_AA)
        if token.status != "visible":
            label(image, name, centre, colour)
    for card in state.cards[-2:]:
        cv2.drawMarker(image, _pixel(card.place, scale), CARD_COLOUR, thickness=2)
        label(image, " ".join(card.objects) or "?", _pixel(card.place, scale), CARD_COLOUR)
    for hand in state.hands:
        _draw_hand(image, hand, scale)
    for contact in state.contacts:
        place = _pixel(contact.place, scale)
        cv2.drawMarker(image, place, CONTACT_COLOUR, cv2.MARKER_DIAMOND, 12, 2)
        label(image, f"{contact.chance:.0%}", (place[0] + 8, place[1] + 16), CONTACT_COLOUR)
    label(image, f"{state.at_s:.2f} s", (8, 20), WHITE)
    return image


def draw_arm(
    image: Image, name: str, points: list[Point], colour: Colour = WHITE, scale: float = 1.0
) -> None:
    """A line from the fingertips on, with a dot and a name at its start."""
    pixels = [_pixel(point, scale) for point in points]
    cv2.polylines(image, [np.array(pixels)], False, colour, 2, cv2.LINE_AA)
    cv2.circle(image, pixels[0], 5, colour, cv2.FILLED, cv2.LINE_AA)
    label(image, name, (pixels[0][0] + 8, pixels[0][1] - 8), colour)


def label(image: Image, text: str, place: tuple[int, int], colour: Colour) -> None:
    for each, offset in ((BLACK, 1), (colour, 0)):
        corner = place[0] + offset, place[1] + offset
        cv2.putText(image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, each, 1, cv2.LINE_AA)


def _draw_hand(image: Image, hand: HandState, scale: float) -> None:
    wrist = np.subtract(hand.tip, hand.axis)
    elbow = wrist + np.multiply(hand.arm, hand.arm_px)
    colour = GREY if not hand.shown else YELLOW if hand.resting else WHITE
    draw_arm(
        image,
        f"{hand.id}{'' if hand.confirmed else '?'}",
        [hand.tip, tuple(wrist), tuple(elbow)],
        colour,
        scale,
    )


def _pixel(place: Point | Array, scale: float) -> tuple[int, int]:
    return round(place[0] * scale), round(place[1] * scale)
