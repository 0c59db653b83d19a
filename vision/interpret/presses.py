"""Which touches of a round are its presses. Hands also collect, pay and tidy once the race is over.

Presses come in waves: a wave lasts while any of its fingers are down.
"""

import math
from collections.abc import Callable, Collection, Sequence

import numpy as np

from vision.interpret.seats import Owner
from vision.interpret.touches import SAME_WAY, TOKENS_SETTLE_S, Touch
from vision.landings import Landing

SlapOdds = Callable[[Landing], float]  # see `LandingTimer.slap_odds`

LIKELY = 0.5  # a contact's chance, to count on a token that the card shows
PROBABLE = 0.7  # to count beside a sure rival, whose hand may have misled the network
SURE = 0.92  # to count though its landing was hidden
GIVEN_UP_ODDS = 8.0  # to count though the hand soon gave the token up
WRONG_TOKEN_ODDS = 40.0  # to count on any other token, where it would use up a hand or bring a fine
USUAL_SIGMA_S = 0.02  # a sharper landing is likelier to be a press
LONG_STAY = 1.5  # times `PAUSE_S`: a longer one says no more
ON_TOKEN = 0.3  # token widths by which pressing fingers usually miss its centre
IN_FULL_VIEW = 0.9  # of a hand shows
SURE_SIGMA_S = 0.07  # a hand that only drifts to a halt has no such sharp landing
BRIEFEST_S = 0.15  # less is a brush
NEARLY_SAME_WAY = 0.2  # the cosine between two directions from which one hand may seem to press
HELD_S = 0.35  # a hand that stays so long meant to
PAUSE_S = 0.9  # a hunting hand seldom pauses for longer
GRIP_S = 0.55  # from taking hold of a token until leaving with it
TOGETHER_S = 0.35  # hands that mean to leave together do so within this
SAME_FINGERS = 0.7  # token widths between two contacts of one hand
HAND_BREADTH = 2.5  # token widths, with the thumb
TWO_HANDS_ODDS = 4.0  # log odds of an order. Two views of one hand have none
TRACKED_CHANCE = 0.15  # of two such contacts, one with a track is the likelier by so much
SEEN_CHANCE = 0.1  # so is one whose landing was in full view, or sharp
ON_CARD_CHANCE = 0.3  # and so is one on a token that the card shows


def is_sure(touch: Touch) -> bool:
    return touch.contact.chance >= SURE and touch.contact.sigma_s < SURE_SIGMA_S and _was_held(touch)


def _was_held(touch: Touch) -> bool:
    return touch.to_s - touch.from_s > HELD_S


def _was_brief(touch: Touch) -> bool:
    """The hand soon went on, without the token."""
    return touch.contact.is_over and touch.to_s - touch.from_s < PAUSE_S and not touch.took_token


def _gave_up(touch: Touch) -> bool:
    return _was_brief(touch) and touch.left_token


def presses_among(
    touches: Sequence[Touch],
    objects: Collection[str],
    moose: str,
    token_px: float,
    slap_odds: SlapOdds,
) -> list[Touch]:
    """`objects` are the card's. If it could not be read, any token may be one."""
    likely = [
        touch
        for touch in touches
        if (
            _is_wrong_press(touch, token_px, slap_odds)
            if objects and touch.token not in objects
            else _is_press(touch, touches, LIKELY if objects else SURE, slap_odds)
        )
    ]
    counted: list[Touch] = []
    for wave in _waves(one_for_each_hand(likely, objects, token_px)):
        if not any(touch.token in objects or not objects for touch in counted):
            counted += wave
            continue
        # A later wave is still play only if it goes for something that nobody has had.
        had = {t.token for t in counted if t.took_token or (is_sure(t) and not _gave_up(t))} - {moose}
        wave = [touch for touch in wave if touch.token not in had and not _gave_up(touch)]
        is_open = all(touch.took_token for touch in counted)
        if any(touch.token in objects or (touch.token == moose and is_open) for touch in wave):
            counted += wave
    return counted


def _is_wrong_press(touch: Touch, token_px: float, slap_odds: SlapOdds) -> bool:
    """On a token that the card does not show. Hunting hands pause over many."""
    contact = touch.contact
    aim = math.exp(-((math.dist(contact.place, touch.token_place) / token_px / ON_TOKEN) ** 2))
    is_plain = contact.is_tracked and contact.seen > IN_FULL_VIEW and _was_held(touch)
    return is_plain and contact.chance > LIKELY and aim * _press_odds(touch, slap_odds) > WRONG_TOKEN_ODDS


def _press_odds(touch: Touch, slap_odds: SlapOdds) -> float:
    """Against a pause in the air, which begins less abruptly, makes no sound, and is soon over."""
    contact, sound = touch.contact, slap_odds(touch.landing)
    odds = sound * contact.chance / max(1 - contact.chance, 1e-3)
    odds *= float(np.clip((USUAL_SIGMA_S / max(contact.sigma_s, 1e-4)) ** 1.5, 0.5, 4))
    return odds * min((touch.to_s - touch.from_s) / PAUSE_S, LONG_STAY) ** 2


def _is_press(touch: Touch, touches: Sequence[Touch], min_chance: float, slap_odds: SlapOdds) -> bool:
    """On a token that the card shows, which players seldom give up once they have it."""
    contact = touch.contact
    if contact.chance < min_chance or any(_is_grip_after(touch, other) for other in touches):
        return False
    others = [o for o in touches if o is not touch and o.token == touch.token and o.contact.chance >= SURE]
    if any(
        other.took_token
        and other.to_s < touch.from_s + BRIEFEST_S
        and other.from_s < touch.from_s
        and other.was_seen
        for other in others
    ):
        return False  # the token has gone
    rivals = [other for other in others if other.overlaps(touch) and other.contact.is_tracked]
    if rivals and not contact.is_tracked:  # the network may have been misled by one of their hands
        is_apart = all(np.dot(contact.pointing, each.contact.pointing) < NEARLY_SAME_WAY for each in rivals)
        return is_apart and is_sure(touch) and touch.was_seen
    if rivals:
        is_shown = touch.was_seen or any(map(touch.lies_under, rivals))
        return contact.chance >= SURE or (contact.chance > PROBABLE and is_shown and _was_held(touch))
    if touch.to_s - touch.from_s < BRIEFEST_S:
        return False
    if not contact.is_tracked and not (contact.chance >= SURE and (touch.was_seen or touch.took_token)):
        return False
    is_plain = touch.was_seen and contact.chance >= SURE
    is_given_up = _was_brief(touch) or (contact.is_over and not touch.took_token and not is_plain)
    if is_given_up and touch.left_token:
        return _was_held(touch) and _press_odds(touch, slap_odds) > GIVEN_UP_ODDS
    return not is_given_up or is_sure(touch)


def _is_grip_after(touch: Touch, earlier: Touch) -> bool:
    """Fingers that have lain still and then take hold of their token look as if they landed again."""
    is_same = (touch.token, touch.contact.track) == (earlier.token, earlier.contact.track)
    has_lain = (
        earlier.contact.chance > PROBABLE and earlier.from_s + PAUSE_S < touch.from_s < earlier.to_s + GRIP_S
    )
    return is_same and has_lain and touch.to_s < touch.from_s + GRIP_S and touch.contact.is_over


def one_for_each_hand(touches: Sequence[Touch], objects: Collection[str], token_px: float) -> list[Touch]:
    """Fingers between two tokens are seen from both, and a hand may be watched from two directions."""
    kept: list[Touch] = []

    def rank(touch: Touch) -> float:
        return (
            touch.contact.chance
            + SEEN_CHANCE * (touch.contact.seen + (touch.contact.sigma_s < USUAL_SIGMA_S))
            + ON_CARD_CHANCE * (touch.token in objects)
            + TRACKED_CHANCE * touch.contact.is_tracked
        )

    for touch in sorted(touches, key=rank, reverse=True):
        if not any(_is_same_hand(touch, other, token_px) for other in kept):
            kept.append(touch)
    return [touch for touch in touches if touch in kept]


def _is_same_hand(one: Touch, other: Touch, token_px: float) -> bool:
    a, b = one.contact, other.contact
    is_parallel = a.pointing[0] * b.pointing[0] + a.pointing[1] * b.pointing[1] > SAME_WAY
    is_there = math.dist(a.place, b.place) < SAME_FINGERS * token_px
    if a.track == b.track:
        # A track may jump to a hand that crosses it, but one hand is not surely down in two places at once.
        is_held_too = min(one.to_s, other.to_s) > max(one.from_s, other.from_s) + PAUSE_S
        is_far = math.dist(a.place, b.place) > HAND_BREADTH * token_px
        is_later = abs(one.from_s - other.from_s) > BRIEFEST_S  # a wrist stops with its fingers
        are_two = is_far and is_later and is_held_too and is_sure(one) and is_sure(other)
        return one.overlaps(other) and (is_parallel or not a.is_tracked) and not are_two
    rivalry = one.rivalry(other)
    if rivalry and a.is_tracked and b.is_tracked and abs(rivalry.odds) > TWO_HANDS_ODDS:
        return False
    is_one_landing = a.token != b.token or abs(a.landed_s - b.landed_s) < 2 * (a.sigma_s + b.sigma_s)
    return one.overlaps(other) and is_parallel and is_there and is_one_landing


def _waves(touches: Sequence[Touch]) -> list[list[Touch]]:
    waves: list[list[Touch]] = []
    for touch in touches:
        down = waves[-1] if waves else []
        is_held = any(_is_still_down(each, touch) for each in down)
        if is_held and not _was_released(down, touch.from_s):
            down.append(touch)
        else:
            waves.append([touch])
    return waves


def _is_still_down(touch: Touch, later: Touch) -> bool:
    """A contact can be lost from sight, but fingers that had left would have uncovered their token."""
    is_covered = touch.token == later.token and later.free_s < touch.from_s + TOKENS_SETTLE_S
    return is_covered or not touch.contact.is_over or touch.to_s > later.from_s


def _was_released(down: Sequence[Touch], at_s: float) -> bool:
    """Whether most of these hands had let go together by then, leaving their tokens."""
    left_s = [each.to_s for each in down if each.contact.is_over and each.to_s < at_s and not each.took_token]
    together = max(
        (sum(first_s <= to_s < first_s + TOGETHER_S for to_s in left_s) for first_s in left_s), default=0
    )
    return together >= max(2, len(down) / 2)


def was_lifted(touch: Touch, others: Sequence[Touch]) -> bool:
    """It was seen to leave its token there, well before the others left theirs."""
    # Winners stay longer than the rest, to take hold. Any may be one, until its token is seen to stay.
    ends_s = [o.to_s - TOGETHER_S * (not o.left_token) for o in others if o.to_s > touch.to_s - TOGETHER_S]
    is_early = bool(ends_s) and min(ends_s) > max(touch.to_s + TOGETHER_S, touch.left_s)
    return is_early and touch.was_seen and not touch.took_token


def two_for_each_player(
    owners: dict[Touch, Owner], settled: Collection[Touch], objects: Collection[str]
) -> dict[Touch, Owner]:
    """A player presses a token once, and has two hands. More is a foul, which must be plain to count.

    The `settled` presses have been reported, and stay.
    """
    kept = {touch: owner for touch, owner in owners.items() if touch in settled}
    firsts: dict[tuple[int, str], Touch] = {}
    for touch, owner in owners.items():
        earlier = firsts.setdefault((owner.seat, touch.token), touch)
        if touch.was_seen and not is_sure(earlier) and earlier.contact.chance < touch.contact.chance:
            firsts[owner.seat, touch.token] = touch  # the earlier one was a hover
    for touch in sorted(firsts.values(), key=lambda t: (t.token not in objects, -t.contact.chance)):
        own = [each for each, owner in kept.items() if owner.seat == owners[touch].seat]
        is_foul = all(is_sure(each) and each.was_seen for each in (*own, touch))
        if all(each.token != touch.token for each in own) and (len(own) < 2 or is_foul):
            kept[touch] = owners[touch]
    return _with_both_hands({touch: kept[touch] for touch in owners if touch in kept})


def _with_both_hands(owners: dict[Touch, Owner]) -> dict[Touch, Owner]:
    """Left and right are easily confused, and a hand's second press is void.

    So two presses count as one hand's only if that hand was followed from the first to the second.
    """
    for seat in {owner.seat for owner in owners.values()}:
        own = [touch for touch, owner in owners.items() if owner.seat == seat]
        if len(own) == 2 and owners[own[0]] == owners[own[1]]:
            first, second = own
            if not (first.contact.track == second.contact.track and first.left_token and second.was_seen):
                owners[second] = Owner(seat, "left" if owners[first].hand == "right" else "right")
    return owners
