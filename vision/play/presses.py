"""From the stays of a closed race to its presses."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from vision.kinds import Array
from vision.observations import FinishSeen, PressSeen, RoundSeen
from vision.play.holds import TOGETHER_S
from vision.play.layering import in_order, odds_of_lying_under
from vision.play.race import Race, Stay
from vision.play.seats import Owner, Reach
from vision.play.stage import Stage
from vision.play.stills import whole
from vision.play.timing import OFFSETS_S, Timed
from vision.play.touchdown import Touchdown, touchdown
from vision.press_form import Motion, features

CLOSE_S = 0.1
ARRIVING_S = 0.06
FINGERS = np.array([(back, side) for back in (0.05, 0.25) for side in (-0.08, 0.08)])  # in hand lengths
# A hand lifts only if the round goes on without it: others land later, or stay clearly longer.
LIFT_BEFORE_S = 0.3
APPROACH_S = 0.3
PAUSE_S, PAUSE_SPREAD_S = 0.36, 0.04  # a feint is mostly shorter than a press that is taken back
LIKELY_ODDS, SURE_ODDS = 1.5, 4.0


def round_seen(race: Race, stage: Stage, closed_at_s: float) -> RoundSeen:
    landed = {
        stay: touchdown(stay.first.path, stay.first.hand.pose.pointing)
        for stay in race.stays
        if stay.first.is_settled
        and stay.from_s < closed_at_s
        and not (stay.hovered and stay.next and stay.next.from_s < closed_at_s)
    }
    _weigh_layers(landed, race)
    times_s = [seen.at_s for seen in landed.values()] or [closed_at_s]
    slaps_s = stage.ear.slaps(min(times_s) + OFFSETS_S[0], max(times_s) + OFFSETS_S[-1])
    stage.timekeeper.learn([seen for s, seen in landed.items() if not _left_early(s, closed_at_s)], slaps_s)
    timed = _timed(landed, slaps_s, stage)
    feints = [s for s in landed if _left_early(s, closed_at_s) and _is_feint(s, landed[s], timed[s], stage)]
    feints += [s for s in landed if s.first.hand.landmarks is None and _is_phantom(s, landed, timed, stage)]
    stays = [stay for stay in landed if stay not in feints]
    if feints:
        timed = _timed({stay: landed[stay] for stay in stays}, slaps_s, stage)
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


def _weigh_layers(landed: dict[Stay, Touchdown], race: Race) -> None:
    """In a close race, the fingers underneath were most likely first."""
    for one, other in combinations(landed, 2):
        if one.token == other.token and abs(landed[one].at_s - landed[other].at_s) < CLOSE_S:
            odds = odds_of_lying_under(one.first, other.first, race.films[one.token])
            landed[one], landed[other] = in_order(landed[one], landed[other], odds)


def _is_obscured(stay: Stay, race: Race) -> bool:
    """Fingers under or among a rival's look like fewer than they are."""
    hold = stay.first
    fingers = hold.hand.pose.points(FINGERS)
    rivals = (s for s in race.stays if s is not stay and s.from_s - ARRIVING_S < hold.found_at_s < s.to_s)
    return any(rival.token == stay.token or rival.first.hand.pose.holds(fingers).any() for rival in rivals)


def _timed(landed: dict[Stay, Touchdown], slaps_s: Array, stage: Stage) -> dict[Stay, Timed]:
    return dict(zip(landed, stage.timekeeper.times(list(landed.values()), slaps_s), strict=True))


def _left_early(stay: Stay, closed_at_s: float) -> bool:
    return stay.to_s < closed_at_s - LIFT_BEFORE_S


def _is_feint(stay: Stay, seen: Touchdown, timed: Timed, stage: Stage) -> bool:
    """Of a hand that left early: whether it only paused in the air. The evidence adds up as log odds."""
    odds = np.clip(seen.abruptness, -SURE_ODDS, SURE_ODDS)
    odds += np.clip((stay.to_s - seen.at_s - PAUSE_S) / PAUSE_SPREAD_S, -SURE_ODDS, LIKELY_ODDS)
    if stage.timekeeper.offset is not None:
        odds += SURE_ODDS if timed.heard else -SURE_ODDS
    if (landmarks := stay.first.hand.landmarks) is None:
        return bool(odds < LIKELY_ODDS)
    chances = stage.press_model.chances(features(landmarks, _motion(stay, timed)))
    pressing = chances["three_fingers"] + chances["other_press"]
    return bool(odds + LIKELY_ODDS * (pressing - 0.5) < 0)


def _is_phantom(stay: Stay, landed: dict[Stay, Touchdown], timed: dict[Stay, Timed], stage: Stage) -> bool:
    """Of a hand that only its silhouette shows: whether it is just a part of another arm, or a shadow."""
    sure = [
        s for s in landed if s.first.hand.landmarks is not None or s.first.found_at_s < stay.first.found_at_s
    ]
    alongside = [s for s in sure if abs(landed[s].at_s - landed[stay].at_s) < TOGETHER_S]
    if any(stay.first.mimics(other.first) for other in alongside):
        return True
    if stage.timekeeper.offset is None:
        return landed[stay].abruptness < -LIKELY_ODDS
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
