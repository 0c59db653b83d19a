"""Who turned the card and how, and whose hands were out too soon."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.kinds import Array, Hand
from vision.observations import CardSeen
from vision.play.hands import SeenHand
from vision.play.plate import DISC
from vision.play.scene import Glance
from vision.play.seats import Owner, Reach
from vision.play.silhouettes import Silhouettes
from vision.play.stage import Stage
from vision.play.stills import still
from vision.play.turn import Turned, TurnWatch

TURN_S = 1.6  # from gripping the card to laying it down, at most
TRIES = 3
OUT_HANDS = 0.8  # a resting hand reaches less far into the picture
OVER_TOKEN = 1.0  # token widths
EARLY_AFTER_S = 0.1  # nobody reacts sooner, so a hand that is out by then was out already


def card_seen(turned: Turned, watch: TurnWatch, glances: Sequence[Glance], stage: Stage) -> CardSeen:
    before = [glance for glance in glances if 0 <= turned.shown_at_s - glance.at_s < TURN_S]
    deck = stage.scales.from_full(turned.reading.piece.centre) if watch.deck is None else watch.deck
    grip = _grip(before, deck, watch.radius_px, stage)
    leader = None if grip is None else _owner(grip, stage).seat
    showing = min(glances, key=lambda glance: abs(glance.at_s - turned.shown_at_s - EARLY_AFTER_S))
    image = turned.frame.bgr()
    left, top, right, bottom = np.clip(
        turned.reading.piece.box(stage.places.table.token_px / 6), 0, None
    ).tolist()
    crop = image[top:bottom, left:right]
    return CardSeen(
        at_s=turned.shown_at_s,
        objects=turned.reading.objects,
        by=leader,
        peeked=False,
        early_hands=() if leader is None else _early_hands(showing, leader, stage),
        picture=still(turned.frame.at_s, crop, (left, top, left + crop.shape[1], top + crop.shape[0])),
    )


def _owner(hand: SeenHand, stage: Stage) -> Owner:
    return stage.seats.owners([Reach(hand.arm, hand.side)], stage.hands.hand_px)[0]


def _grip(glances: Sequence[Glance], deck: Array, radius_px: float, stage: Stage) -> SeenHand | None:
    """The hand on the deck, in the glance where it lies stillest."""
    scene, radius_tokens = stage.scene, radius_px / stage.scales.token_px

    def gripping(glance: Glance) -> float:
        covered = min(0.4, scene.share(glance.cover, deck, radius_tokens))
        return covered * (1.5 - scene.share(glance.moved, deck, 2 * radius_tokens))

    fallback = None
    for glance in sorted(glances, key=gripping, reverse=True)[:2]:
        silhouettes = Silhouettes(glance.cover, np.zeros_like(glance.cover), stage.scales.small_per_work)
        for candidate in silhouettes.candidates(
            stage.hands.hand_px, scene.discs([deck], radius_tokens + 0.6), TRIES
        ):
            fallback = fallback or SeenHand(silhouettes.arm_of(candidate.pose), None)
            hand = stage.hands.read(glance.view.image, candidate.pose, silhouettes)
            if hand is not None and np.hypot(*(hand.pose.tip - deck)) < 1.6 * radius_px:
                return hand
    return fallback


def _early_hands(glance: Glance, leader: int, stage: Stage) -> tuple[tuple[int, Hand], ...]:
    hand_px, places = stage.hands.hand_px, stage.places
    out = [place for place in places.lying.values() if stage.seats.depth_px(place) > OUT_HANDS * hand_px]
    silhouettes = Silhouettes(glance.arms, cv2.dilate(glance.moved, DISC), stage.scales.small_per_work)
    where, early = stage.scene.discs(out, OVER_TOKEN + 0.5), []
    for _ in range(TRIES):
        for candidate in silhouettes.candidates(hand_px, where, TRIES):
            hand = stage.hands.read(glance.view.image, candidate.pose, silhouettes)
            if hand is not None:
                break
        else:
            break
        silhouettes.explain([hand.arm])
        if stage.seats.depth_px(hand.pads) > OUT_HANDS * hand_px:
            early.append(_owner(hand, stage))
    return tuple(dict.fromkeys((owner.seat, owner.hand) for owner in early if owner.seat != leader))
