"""Notices a newly turned card. The deck's top card shows the other side, and never counts."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Array, Box, Mask, Side
from vision.play.plate import DISC, unexplained
from vision.play.scene import Glance
from vision.play.stage import Stage
from vision.play.views import View
from vision.table import CardReading, read_cards

CARD_TOKENS = 1.3  # a card's radius, until one has been seen
TOUCHED = 0.2  # of the deck is under an arm
HIDDEN = 0.9
SMALL_CHANGE = 0.3  # of a card: one that lands on the pile changes only the pictures
LOOK_S = 2.0  # after the deck was touched
READ_EVERY_S = 0.15
WAIT_FOR_WHOLE_S = 0.8
CARDS_REMEMBERED = 30
SAME_LOOK = 0.5  # of a card's face is as it ends up


@dataclass(frozen=True)
class Turned:
    shown_at_s: float
    reading: CardReading
    frame: Frame


class TurnWatch:
    def __init__(self, stage: Stage, side: Side, frame: Frame) -> None:
        self._stage, self._side = stage, side
        scales, cards = stage.scales, stage.places.table.cards
        self.radius_px = cards[0].radius_px / scales.full_per_work if cards else CARD_TOKENS * scales.token_px
        self.deck: Array | None = scales.from_full(cards[0].centre) if cards else None
        self.pile: Array | None = None
        self.touched_at_s = self.dealt_at_s = self._read_at_s = -math.inf
        self._recent: deque[frozenset[str]] = deque(maxlen=CARDS_REMEMBERED)
        self._pending: Turned | None = None
        if len(cards) > 1:
            for reading in self._read(frame, [card.box() for card in cards]):
                self._recent.append(frozenset(reading.objects))

    def follow_camera(self, homography: Array) -> None:
        self.deck, self.pile = (
            None if place is None else cv2.perspectiveTransform(place.reshape(1, 1, 2), homography).ravel()
            for place in (self.deck, self.pile)
        )

    def see(self, glance: Glance, frame: Frame, racing: bool) -> Turned | None:
        loose = cv2.morphologyEx(glance.cover & (1 - glance.arms) & (1 - glance.moved), cv2.MORPH_OPEN, DISC)
        self._watch_deck(glance, loose)
        if glance.at_s < self._read_at_s + READ_EVERY_S:
            return None
        boxes = self._boxes(glance, loose, racing)
        if boxes:
            self._read_at_s = glance.at_s
            for reading in filter(self._is_new, self._read(frame, boxes)):
                self._consider(reading, glance, frame)
        return self._ripe(glance.at_s)

    def _watch_deck(self, glance: Glance, loose: Mask) -> None:
        if self.deck is None:
            return
        if self._share(glance.arms, self.deck) > TOUCHED:
            self.touched_at_s = glance.at_s
        elif self._share(loose, self.deck) > TOUCHED and glance.at_s < self.touched_at_s + LOOK_S:
            self.dealt_at_s = glance.at_s

    def _share(self, mask: Mask, place: Array) -> float:
        return self._stage.scene.share(mask, place, 0.9 * self.radius_px / self._stage.scales.token_px)

    def _boxes(self, glance: Glance, loose: Mask, racing: bool) -> list[Box]:
        """Where a new card may lie: on the pile once the deck was touched, or on any change of a card's size."""
        if self._pending is not None:
            return [self._pending.reading.piece.box()]
        scales = self._stage.scales
        since_read = (glance.still_s <= glance.at_s - self._read_at_s + READ_EVERY_S).view(np.uint8)
        dealing = glance.at_s < (self.dealt_at_s if racing else self.touched_at_s) + LOOK_S
        spots = _spots(
            loose & since_read, self.radius_px * scales.small_per_work, SMALL_CHANGE if dealing else 1.0
        )
        spots = [spot / scales.small_per_work for spot in spots]
        if self.deck is not None and (len(spots) > 1 or self.pile is not None):
            spots = [spot for spot in spots if np.hypot(*(spot - self.deck)) > self.radius_px]
        if dealing and self.pile is not None and self._shows_change(self.pile, glance, since_read):
            spots = [self.pile] + [spot for spot in spots if np.hypot(*(spot - self.pile)) > self.radius_px]
        return [
            _box(np.array(scales.to_full(spot)), self.radius_px * scales.full_per_work) for spot in spots[:2]
        ]

    def _shows_change(self, place: Array, glance: Glance, since_read: Mask) -> bool:
        if glance.at_s == self.touched_at_s and self._share(glance.cover, place) > HIDDEN:
            return False
        return self._share(glance.cover & since_read, place) > TOUCHED > self._share(glance.moved, place)

    def _read(self, frame: Frame, boxes: list[Box]) -> list[CardReading]:
        """The cards that show the side in play. One that shows the other is the deck."""
        image, faces = frame.bgr(), []
        for reading in (each for box in boxes for each in read_cards(self._stage.places.table, image, box)):
            if reading.side == self._side:
                faces.append(reading)
            elif reading.whole:
                self.deck = self._stage.scales.from_full(reading.piece.centre)
        return faces

    def _is_new(self, reading: CardReading) -> bool:
        """Tidying the pile uncovers old cards. The same card comes again only from the deck."""
        objects, dealt = frozenset(reading.objects), self.dealt_at_s > self._read_at_s - LOOK_S
        old = list(self._recent)[-1:] if dealt else self._recent
        return not any(objects == card or (objects < card and not reading.whole) for card in old)

    def _consider(self, reading: CardReading, glance: Glance, frame: Frame) -> None:
        pending = self._pending
        if pending is None:
            self._pending = Turned(self._shown_at_s(reading, glance.view), reading, frame)
        elif _worth(reading) > _worth(pending.reading):
            self._pending = Turned(pending.shown_at_s, reading, frame)

    def _ripe(self, at_s: float) -> Turned | None:
        turned = self._pending
        if turned is None or not (turned.reading.whole or at_s > turned.shown_at_s + WAIT_FOR_WHOLE_S):
            return None
        self._pending = None
        if not turned.reading.whole and at_s > self.touched_at_s + LOOK_S:
            return None
        self._recent.append(frozenset(turned.reading.objects))
        self.pile = self._stage.scales.from_full(turned.reading.piece.centre)
        self.touched_at_s = self.dealt_at_s = -math.inf
        return turned

    def _shown_at_s(self, reading: CardReading, now: View) -> float:
        """The first frame in which the card lay as it does now."""
        centre = tuple(self._stage.scales.from_full(reading.piece.centre))
        side = round(1.4 * self.radius_px)

        def face(view: View) -> Array:
            return cv2.getRectSubPix(view.image, (side, side), centre).astype(np.float32)

        final = face(now)
        ink = cv2.cvtColor(np.abs(final - np.median(final, axis=(0, 1))), cv2.COLOR_BGR2GRAY)
        limit, inked = 0.3 * float(np.percentile(ink, 92)), ink >= np.percentile(ink, 85)
        shown_at_s = now.at_s
        for view in self._stage.history.between(-math.inf, now.at_s)[-2::-1]:
            if (unexplained(face(view), final)[inked] < limit).mean() < SAME_LOOK:
                break
            shown_at_s = view.at_s
        return shown_at_s


def _worth(reading: CardReading) -> tuple[bool, int, float]:
    return reading.whole, len(reading.objects), reading.sureness


def _spots(changed: Mask, card_radius_px: float, share: float) -> list[Array]:
    """The middles of changes that fill a share of a card and are wider than a token, the largest first."""
    least = 2 * share * card_radius_px**2
    if cv2.countNonZero(changed) < least:
        return []
    gap = round(card_radius_px / 4) | 1
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(joined)
    large = (stats[1:, 2:4].min(axis=1) > 1.15 * card_radius_px) & (stats[1:, 4] > least)
    return list(centres[1:][large][np.argsort(-stats[1:, 4][large])] + 0.5)


def _box(centre: Array, radius_px: float) -> Box:
    left, top, right, bottom = np.round([*(centre - radius_px), *(centre + radius_px)]).astype(int).tolist()
    return left, top, right, bottom
