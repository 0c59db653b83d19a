"""From the stays of a closed race to its presses."""

from dataclasses import replace

import numpy as np

from vision.observations import FinishSeen, PressSeen, RoundSeen
from vision.play.race import Race, Stay
from vision.play.seats import Owner, Reach
from vision.play.stage import Stage
from vision.play.stills import whole
from vision.play.timing import OFFSETS_S, Timed
from vision.play.touchdown import Touchdown, touchdown
from vision.press_form import Motion, features

ARRIVING_S = 0.06
FINGERS = np.array([(back, side) for back in (0.05, 0.25) for side in (-0.08, 0.08)])  # in hand lengths
# A hand lifts only if the round goes on without it: others land later, or stay clearly longer.
LIFT_BEFORE_S = 0.2
APPROACH_S = 0.3


def round_seen(race: Race, stage: Stage, closed_at_s: float) -> RoundSeen:
    landed = {
        stay: touchdown(stay.first.path, stay.first.hand.pose.pointing)
        for stay in race.stays
        if stay.first.is_settled
        and stay.from_s < closed_at_s
        and not (stay.hovered and stay.next and stay.next.from_s < closed_at_s)
    }
    timed = _timed(landed, stage, closed_at_s)
    stays = [stay for stay in landed if not _is_feint(stay, timed, stage, closed_at_s)]
    reaches = [Reach(s.first.hand.arm, s.first.hand.side, s.from_s, s.to_s) for s in stays]
    owners = stage.seats.owners(reaches, stage.hands.hand_px)
    pressed = [
        _press(stay, timed[stay], owner, stage, stay.to_s if _left_early(stay, closed_at_s) else None)
        for stay, owner in zip(stays, owners, strict=True)
    ]
    pressed = [
        replace(press, three_fingers=True, features=()) if _is_obscured(stay, race) else press
        for stay, press in zip(stays, pressed, strict=True)
    ]
    presses = tuple(sorted(pressed, key=lambda press: press.at_s))
    return RoundSeen(closed_at_s, presses, _finishes(presses, race, stage), whole(race.picture, stage.scales))


def _is_obscured(stay: Stay, race: Race) -> bool:
    """Fingers under or among a rival's look like fewer than they are."""
    hold = stay.first
    fingers = hold.hand.pose.points(FINGERS)
    rivals = (s for s in race.stays if s is not stay and s.from_s - ARRIVING_S < hold.found_at_s < s.to_s)
    return any(rival.token == stay.token or rival.first.hand.pose.holds(fingers).any() for rival in rivals)


def _timed(landed: dict[Stay, Touchdown], stage: Stage, closed_at_s: float) -> dict[Stay, Timed]:
    if not landed:
        return {}
    times_s = [seen.at_s for seen in landed.values()]
    slaps_s = stage.ear.slaps(min(times_s) + OFFSETS_S[0], max(times_s) + OFFSETS_S[-1])
    stage.timekeeper.learn(
        [seen for stay, seen in landed.items() if not _left_early(stay, closed_at_s)], slaps_s
    )
    return dict(zip(landed, stage.timekeeper.times(list(landed.values()), slaps_s), strict=True))


def _left_early(stay: Stay, closed_at_s: float) -> bool:
    return stay.to_s < closed_at_s - LIFT_BEFORE_S


def _is_feint(stay: Stay, timed: dict[Stay, Timed], stage: Stage, closed_at_s: float) -> bool:
    if not _left_early(stay, closed_at_s):
        return False
    return not timed[stay].heard


def _press(stay: Stay, timed: Timed, owner: Owner, stage: Stage, lifted_at_s: float | None) -> PressSeen:
    hand, path = stay.first.hand, stay.first.path
    tokens_per_hand = hand.pose.length_px / stage.scales.token_px
    seen = () if hand.landmarks is None else features(hand.landmarks, _motion(stay, timed))
    return PressSeen(
        at_s=timed.at_s,
        margin_s=timed.margin_s,
        seat=owner.seat,
        hand=owner.hand,
        token=stay.token,
        three_fingers=not (seen and stage.press_model.is_bad_form(seen)),
        place=stage.scales.to_full(hand.pads),
        lifted_at_s=lifted_at_s,
        heard=timed.heard,
        approach=tuple(
            (s.at_s, s.distance * tokens_per_hand) for s in path if abs(s.at_s - timed.at_s) < APPROACH_S
        ),
        features=seen,
    )


def _motion(stay: Stay, timed: Timed) -> Motion:
    above = [sample.scale for sample in stay.first.path if 0.04 < timed.at_s - sample.at_s < 0.12]
    drop = 1 / float(np.median(above)) if above else 1.0
    return Motion(speed=0.0, rest_s=stay.first.path[-1].at_s - timed.at_s, drop=drop, token_shift=0.0)


def _finishes(presses: tuple[PressSeen, ...], race: Race, stage: Stage) -> tuple[FinishSeen, ...]:
    offset = stage.timekeeper.offset
    finishes = []
    for token, film in race.films.items():
        on_token = [press for press in presses if press.token == token]
        if len({press.seat for press in on_token}) > 1:
            finishes.append(
                film.finish([p.at_s for p in on_token], stage.ear, offset.at_s if offset else 0.0)
            )
    return tuple(finishes)
