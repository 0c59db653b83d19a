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
from vision.play.turn import TOUCHED, Turned, TurnWatch
from vision.table.pieces import clipped

TURN_S = 1.6  # from gripping the card to laying it down, at most
TRIES = 3
PAUSED = 0.15  # of the hand moves, beyond the least that ever does
NEAR_EDGE = -0.4  # card radii from its middle
CARD_PICTURE_RADII = 1.35
OUT_HANDS = 0.8  # a resting hand reaches less far into the picture
OVER_TOKEN = 1.0  # token widths
EARLY_AFTER_S = 0.1  # nobody reacts sooner, so a hand that is out by then was out already


def card_seen(
    turned: Turned, watch: TurnWatch, glances: Sequence[Glance], stage: Stage, last: int | None
) -> CardSeen:
    """`last` is the seat that turned the card before."""
    before = [glance for glance in glances if 0 <= turned.shown_at_s - glance.at_s < TURN_S]
    deck = turned.place if watch.deck is None else watch.deck
    grip = _grip(before, deck, watch.radius_px, stage)
    leader = (
        None
        if grip is None
        else stage.seats.leader(
            Reach(grip.arm, grip.side), stage.hands.hand_px, last, grip.landmarks is not None
        )
    )
    showing = min(glances, key=lambda glance: abs(glance.at_s - turned.shown_at_s - EARLY_AFTER_S))
    image = turned.frame.bgr()
    left, top, right, bottom = box = clipped(watch.box(turned.place, CARD_PICTURE_RADII), image)
    return CardSeen(
        at_s=turned.shown_at_s,
        objects=turned.objects,
        by=leader,
        peeked=grip is not None and watch.deck is not None and _at_near_edge(grip, deck, watch.radius_px),
        early_hands=() if leader is None else _early_hands(showing, leader, stage),
        picture=still(turned.frame.at_s, image[top:bottom, left:right], box),
    )


def _at_near_edge(grip: SeenHand, deck: Array, radius_px: float) -> bool:
    """A card that is lifted by its near edge shows its face to the leader first."""
    ahead = (grip.pads - deck) @ grip.pose.pointing / radius_px
    return grip.landmarks is not None and bool(ahead < NEAR_EDGE)


def _owner(hand: SeenHand, stage: Stage) -> Owner:
    reaches = [Reach(hand.arm, hand.side)]
    stage.seats.admit(reaches, stage.hands.hand_px)
    return stage.seats.owners(reaches, stage.hands.hand_px)[0]


def _grip(glances: Sequence[Glance], deck: Array, radius_px: float, stage: Stage) -> SeenHand | None:
    """The hand on the deck, as it pauses to take hold of the top card."""
    scene, radius_tokens = stage.scene, radius_px / stage.scales.token_px
    touching = [glance for glance in glances if scene.share(glance.arms, deck, 1.2 * radius_tokens) > TOUCHED]
    around = 2 * radius_tokens
    motion = [
        scene.share(g.moved, deck, around) / (scene.share(g.arms, deck, around) + 1e-3) for g in touching
    ]
    # It pauses again to lay the card down, so the first pause counts.
    pauses = [g for g, moved in zip(touching, motion, strict=True) if moved < min(motion) + PAUSED]
    fallback = None
    for glance in pauses[:TRIES]:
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
    # Hands rest beside their won tokens, which lie well inside a picture that shows more than the table.
    middle = (place for token, place in places.lying.items() if token not in places.fronts.holders)
    out = [place for place in middle if stage.seats.depth_px(place) > OUT_HANDS * hand_px]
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
