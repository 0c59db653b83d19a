"""Notices a newly turned card. The deck's top card shows the other side, and never counts."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from vision.frames import Frame
from vision.kinds import Array, Box, Mask, Side
from vision.play.card_face import CardFace
from vision.play.plate import DISC
from vision.play.scene import Glance
from vision.play.stage import Stage
from vision.play.views import View
from vision.table import CardReading, read_cards

CARD_TOKENS = 1.3  # a card's radius, until one has been seen
TOUCHED = 0.08  # of the deck is under an arm
CHANGED, FILLED = 0.2, 0.6
SMALL_CHANGE = 0.3  # of a card: one that lands on the pile changes only the pictures
LOOK_S = 2.0  # after the deck was touched, or a place changed
READ_EVERY_S = 0.15
LYING_S = 0.05
LET_GO_S, WAIT_FOR_WHOLE_S = 0.35, 0.8
CARDS_REMEMBERED = 30
NEAR_DECK = 4.0  # card radii
MOST_SPOTS = 3


@dataclass(frozen=True)
class Turned:
    shown_at_s: float
    place: Array
    objects: tuple[str, ...]  # none, if it could not be read
    worth: tuple[bool, int, float]  # whether it was read whole; how many objects; how surely
    frame: Frame
    face: CardFace


@dataclass
class _Spot:
    """Where a new card may lie."""

    place: Array
    until_s: float
    read_at_s: float = -math.inf
    found: bool = False  # to be the pile, or to be filled by something new


class TurnWatch:
    def __init__(self, stage: Stage, side: Side, frame: Frame) -> None:
        self._stage, self._side = stage, side
        scales, cards = stage.scales, stage.places.table.cards
        self.radius_px = cards[0].radius_px / scales.full_per_work if cards else CARD_TOKENS * scales.token_px
        self.deck: Array | None = scales.from_full(cards[0].centre) if cards else None
        self.pile: Array | None = None
        self.touched_at_s = self.dealt_at_s = self._seen_at_s = -math.inf
        self._recent: deque[frozenset[str]] = deque(maxlen=CARDS_REMEMBERED)
        self._spots: list[_Spot] = []
        self._pending: Turned | None = None
        self._top: CardFace | None = None  # of the pile
        lying = [each for card in cards for each in read_cards(stage.places.table, frame.bgr(), card.box())]
        faces = list(filter(self._is_face, lying))
        self._recent.extend(frozenset(face.objects) for face in faces)
        self.deck_lay_face_up = len(lying) == len(faces) == 1
        if faces and len(cards) > 1:
            self.pile = scales.from_full(faces[-1].piece.centre)
            self._top = self._face(View(frame, scales.work_px), self.pile)

    def is_busy(self, at_s: float) -> bool:
        return self._pending is not None or at_s < self.touched_at_s + WAIT_FOR_WHOLE_S

    def follow_camera(self, homography: Array) -> None:
        self.deck, self.pile = (
            None if place is None else cv2.perspectiveTransform(place.reshape(1, 1, 2), homography).ravel()
            for place in (self.deck, self.pile)
        )

    def see(self, glance: Glance, frame: Frame, racing: bool) -> Turned | None:
        loose = cv2.morphologyEx(glance.cover & (1 - glance.arms) & (1 - glance.moved), cv2.MORPH_OPEN, DISC)
        self._watch_deck(glance, loose)
        self._spots = [spot for spot in self._spots if glance.at_s < spot.until_s]
        for place in self._changes(glance, loose, racing):
            if all(math.dist(place, spot.place) > self.radius_px for spot in self._spots):
                self._spots = [*self._spots[1 - MOST_SPOTS :], _Spot(place, glance.at_s + LOOK_S)]
        self._seen_at_s = glance.at_s
        for spot in self._spots:
            if self._is_due(spot, glance):
                self._read(spot, glance, frame)
        if self._pending is None and not racing:
            self._pending = self._unreadable(glance, frame)
        return self._ripe(glance.at_s)

    def _watch_deck(self, glance: Glance, loose: Mask) -> None:
        if self.deck is None:
            return
        if self._share(glance.arms & glance.moved, self.deck) > TOUCHED:
            self.touched_at_s = glance.at_s
        elif self._share(loose, self.deck) > CHANGED and glance.at_s < self.touched_at_s + LOOK_S:
            self.dealt_at_s = max(self.dealt_at_s, self.touched_at_s)

    def _share(self, mask: Mask, place: Array) -> float:
        return self._stage.scene.share(mask, place, 0.9 * self.radius_px / self._stage.scales.token_px)

    def _changes(self, glance: Glance, loose: Mask, racing: bool) -> list[Array]:
        """The pile once the deck was touched, and any change of a card's size."""
        scene, scale = self._stage.scene, self._stage.scales.small_per_work
        fresh = (glance.still_s <= glance.at_s - self._seen_at_s + READ_EVERY_S).view(np.uint8)
        dealing = glance.at_s < (self.dealt_at_s if racing else self.touched_at_s) + LOOK_S
        changed: Mask = loose & fresh
        lying = glance.cover & fresh & (1 - glance.moved)
        if dealing and self.deck is not None and self.pile is None:
            # Fingers may still touch it.
            near = scene.discs([self.deck], NEAR_DECK * self.radius_px / scene.scales.token_px)
            card = np.ones((round(1.2 * self.radius_px * scale) | 1,) * 2, np.uint8)
            changed = cv2.bitwise_or(changed, cv2.morphologyEx(lying & near, cv2.MORPH_OPEN, card))
        places = [
            p / scale for p in _middles(changed, self.radius_px * scale, SMALL_CHANGE if dealing else 1)
        ]
        if self.deck is not None and (len(places) > 1 or self.pile is not None):
            places = [place for place in places if math.dist(place, self.deck) > self.radius_px]
        if dealing and self.pile is not None and self._share(lying, self.pile) > CHANGED:
            places.insert(0, self.pile)
        return places[:2]

    def _is_due(self, spot: _Spot, glance: Glance) -> bool:
        """It lies still, and something about it has changed since it was last read."""
        if glance.at_s < spot.read_at_s + READ_EVERY_S or self._share(glance.moved, spot.place) > CHANGED:
            return False
        # A fingertip can hide a whole picture, so the hand gets a moment to let go.
        if (
            self._share(glance.arms, spot.place)
            and self._share(glance.still_s < LET_GO_S, spot.place) > FILLED
        ):
            return False
        since = (glance.still_s < glance.at_s - spot.read_at_s + LYING_S).view(np.uint8)
        return (
            self._stage.scene.share(since, spot.place, 1.5 * self.radius_px / self._stage.scales.token_px) > 0
        )

    def _read(self, spot: _Spot, glance: Glance, frame: Frame) -> None:
        scales = self._stage.scales
        on_pile = self.pile is not None and math.dist(spot.place, self.pile) < self.radius_px
        new = glance.cover if self.pile is None else glance.cover & (1 - glance.arms)
        spot.found |= on_pile or self._share(new & (glance.still_s > LYING_S), spot.place) > FILLED
        spot.read_at_s = glance.at_s if spot.found else spot.read_at_s
        if not spot.found or self._is_top(spot.place, glance):
            return
        if self._top and not self._top.has_paper_in(glance.view, spot.place, self._stage.scene.plate.gain):
            return
        for reading in read_cards(self._stage.places.table, frame.bgr(), self.box(spot.place)):
            place = scales.from_full(reading.piece.centre)
            if reading.whole:
                spot.until_s = glance.at_s
            if self._is_face(reading) and not self._is_top(place, glance):
                self._consider(reading, place, glance, frame)

    def _face(self, view: View, place: Array) -> CardFace:
        return CardFace(view, place, self.radius_px, self._stage.scene.plate.gain)

    def box(self, place: Array, radii: float = 1.0) -> Box:
        """In pixels of the full picture."""
        corners = np.concatenate([place - radii * self.radius_px, place + radii * self.radius_px])
        left, top, right, bottom = np.round(corners * self._stage.scales.full_per_work).astype(int).tolist()
        return left, top, right, bottom

    def _is_face(self, reading: CardReading) -> bool:
        """A card that shows the side that is not in play is the deck."""
        if reading.side != self._side and reading.whole:
            self.deck = self._stage.scales.from_full(reading.piece.centre)
        return reading.side == self._side

    def _is_top(self, place: Array, glance: Glance) -> bool:
        """Whether the last card still lies there as it did."""
        if self._top is None or self.pile is None or math.dist(place, self.pile) > self.radius_px:
            return False
        return self._top.shows_in(glance.view, self.pile)

    def _consider(self, reading: CardReading, place: Array, glance: Glance, frame: Frame) -> None:
        face, objects = self._face(glance.view, place), frozenset(reading.objects)
        worth, pending = (reading.whole, len(objects), reading.sureness), self._pending
        if self._is_last_card(objects, reading.whole, glance.at_s):
            self._top, self.pile = (face, place) if reading.whole else (self._top, self.pile)
        elif pending is None or worth > pending.worth:
            shown_at_s = pending.shown_at_s if pending else face.shown_at_s(self._stage.history, place)
            # What has lain there for as long as there are frames has not just been turned.
            if reading.whole or shown_at_s > glance.at_s - WAIT_FOR_WHOLE_S:
                self._pending = Turned(shown_at_s, place, reading.objects, worth, frame, face)

    def _is_last_card(self, objects: frozenset[str], whole: bool, at_s: float) -> bool:
        """Tidying the pile shifts its top card, which may then be read a little differently."""
        last = self._recent[-1] if self._recent else frozenset()
        if at_s < self.touched_at_s + LOOK_S and whole:
            return objects == last
        return objects <= last or (last < objects and len(objects - last) == 1 < len(last))

    def _unreadable(self, glance: Glance, frame: Frame) -> Turned | None:
        """The deck has a new top card and so has the pile, in plain view, yet nothing was read on it."""
        waited_s = glance.at_s - self.dealt_at_s
        if self.pile is None or self._top is None or not READ_EVERY_S * 3 < waited_s < LOOK_S:
            return None
        if self._share(glance.arms | glance.moved, self.pile) > 0 or not self._top.is_gone(
            glance.view, self.pile
        ):
            return None
        if all(spot.until_s < glance.at_s + READ_EVERY_S or not spot.found for spot in self._spots):
            return None
        face = self._face(glance.view, self.pile)
        return Turned(
            face.shown_at_s(self._stage.history, self.pile), self.pile, (), (False, 0, 0), frame, face
        )

    def _ripe(self, at_s: float) -> Turned | None:
        turned = self._pending
        if turned is None:
            return None
        # Tidying also uncovers old cards. One comes again only from the deck.
        is_new = frozenset(turned.objects) not in self._recent or at_s < self.dealt_at_s + LOOK_S
        if not (turned.worth[0] and is_new) and at_s < turned.shown_at_s + WAIT_FOR_WHOLE_S:
            return None
        self._pending = None
        if not is_new or not (turned.worth[0] or self._was_dealt(turned, at_s)):
            return None
        self._recent.append(frozenset(turned.objects))
        self.pile, self._top, self._spots = turned.place, turned.face, []
        self.touched_at_s = self.dealt_at_s = -math.inf
        return turned

    def _was_dealt(self, turned: Turned, at_s: float) -> bool:
        """What is read only in part may be tokens in a row, unless it came from the deck and lies by it."""
        if self.deck is None or at_s > self.touched_at_s + LOOK_S:
            return False
        return (
            math.dist(turned.place, self.deck if self.pile is None else self.pile)
            < NEAR_DECK * self.radius_px
        )


def _middles(changed: Mask, card_radius_px: float, share: float) -> list[Array]:
    """The middles of changes that fill a share of a card and are wider than a token, the largest first."""
    least = 2 * share * card_radius_px**2
    if cv2.countNonZero(changed) < least:
        return []
    gap = round(card_radius_px / 4) | 1
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(joined)
    large = (stats[1:, 2:4].min(axis=1) > 1.15 * card_radius_px) & (stats[1:, 4] > least)
    return list(centres[1:][large][np.argsort(-stats[1:, 4][large])] + 0.5)
