"""From the stays of a closed race to its presses."""

from dataclasses import dataclass, replace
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
from vision.play.timing import FAR_OFF_S, OFFSETS_S, Timed
from vision.play.touchdown import Touchdown
from vision.press_form import AT_REST, Features, Motion, features

CLOSE_S = 0.1  # further apart, the times alone decide
SAME_SLAP_S, ECHO_S = 0.002, 0.015
ARRIVING_S = 0.06
FINGERS = np.array([(back, side) for back in (0.05, 0.25) for side in (-0.08, 0.08)])  # in hand lengths
LIFT_BEFORE_S = 0.3  # the round's close: hands never leave quite together
APPROACH_S = 0.3
PAUSE_S, PAUSE_SPREAD_S = 0.38, 0.025  # a feint is mostly shorter than a press that is taken back
HOVER_S, DROP_S = 0.1, 0.06
LIKELY_ODDS, SURE_ODDS = 1.5, 4.0


@dataclass(frozen=True, eq=False)
class _Landing:
    stay: Stay
    seen: Touchdown
    timed: Timed
    owner: Owner
    lifted_at_s: float | None


def round_seen(race: Race, stage: Stage, closed_at_s: float) -> RoundSeen:
    landed = {
        stay: _touchdown(stay)
        for stay in race.stays
        if stay.first.is_settled
        and stay.from_s < closed_at_s
        and not (stay.hovered and stay.next and stay.next.from_s < closed_at_s)
    }
    _weigh_layers(landed, race)
    times_s = [seen.at_s for seen in landed.values()] or [closed_at_s]
    slaps_s = stage.ear.slaps(min(times_s) - FAR_OFF_S + OFFSETS_S[0], max(times_s) + OFFSETS_S[-1])
    stage.timekeeper.learn(
        [seen for s, seen in landed.items() if s.to_s > closed_at_s - LIFT_BEFORE_S], slaps_s
    )
    if (offset := stage.timekeeper.offset) is not None:
        slaps_s = slaps_s[slaps_s > race.earliest_s + offset.at_s]  # the card makes a sound too
    landings = _landings(landed, slaps_s, stage, closed_at_s)
    # Without those that were none, the rest may have other slaps and other owners.
    for is_none in (_is_phantom, _is_feint):
        true = {each.stay: each.seen for each in landings if not is_none(each, landings, stage)}
        landings = _landings(true, slaps_s, stage, closed_at_s) if len(true) < len(landings) else landings
    stage.seats.admit([_reach(each.stay) for each in landings], stage.hands.hand_px)
    owners = stage.seats.owners([_reach(each.stay) for each in landings], stage.hands.hand_px)
    pressed = (_press(replace(each, owner=o), race, stage) for each, o in zip(landings, owners, strict=True))
    presses = tuple(sorted(pressed, key=lambda press: press.at_s))
    return RoundSeen(closed_at_s, presses, _finishes(presses, race, stage), whole(race.picture, stage.scales))


def unexplained_slaps(seen: RoundSeen, stage: Stage) -> list[float]:
    """Times in the thick of the race at which a hand was heard to land, and none was seen."""
    offset, presses = stage.timekeeper.offset, seen.presses
    if offset is None or not presses:
        return []
    from_s, to_s = presses[0].at_s - APPROACH_S, presses[-1].at_s + CLOSE_S
    slaps_s = (stage.ear.slaps(from_s + offset.at_s, to_s + offset.at_s) - offset.at_s).tolist()
    return [at_s for at_s in slaps_s if all(abs(at_s - p.at_s) > p.margin_s + ECHO_S for p in presses)]


def _touchdown(stay: Stay) -> Touchdown:
    seen = stay.first.touchdown()
    # A hand that glided to a halt, and was covered soon after, landed out of sight if at all.
    if stay.was_covered and HOVER_S < stay.seen_until_s - seen.at_s < PAUSE_S and seen.abruptness < 0:
        return Touchdown(stay.seen_until_s + DROP_S, DROP_S, seen.abruptness)
    return seen


def _weigh_layers(landed: dict[Stay, Touchdown], race: Race) -> None:
    """In a close race, the fingers underneath were most likely first."""
    for one, other in combinations(landed, 2):
        if one.token == other.token and abs(landed[one].at_s - landed[other].at_s) < CLOSE_S:
            odds = odds_of_lying_under(one.first, other.first, race.films[one.token])
            landed[one], landed[other] = in_order(landed[one], landed[other], odds)


def _reach(stay: Stay) -> Reach:
    """A hand that was lost from sight for good may be elsewhere by now."""
    to_s = stay.to_s if stay.seen_until_s > stay.from_s + PAUSE_S else stay.seen_until_s
    return Reach(stay.first.hand.arm, stay.first.hand.side, stay.from_s, to_s)


def _landings(
    landed: dict[Stay, Touchdown], slaps_s: Array, stage: Stage, closed_at_s: float
) -> list[_Landing]:
    times = stage.timekeeper.times(list(landed.values()), slaps_s)
    owners = dict(
        zip(landed, stage.seats.owners(list(map(_reach, landed)), stage.hands.hand_px), strict=True)
    )

    def lifted_at_s(stay: Stay) -> float | None:
        again = any(owners[other] == owners[stay] and other.from_s > stay.seen_until_s for other in landed)
        left_at_s = stay.seen_until_s if again else stay.to_s
        return (
            left_at_s
            if (again or stay.last.was_seen_leaving) and left_at_s < closed_at_s - LIFT_BEFORE_S
            else None
        )

    return [
        _Landing(stay, landed[stay], timed, owners[stay], lifted_at_s(stay))
        for stay, timed in zip(landed, times, strict=True)
    ]


def _is_phantom(landing: _Landing, landings: list[_Landing], stage: Stage) -> bool:
    """Whether it is just a part of another arm, or a shadow."""
    hold = landing.stay.first
    if hold.hand.landmarks is not None:
        # No hand is in two places at once, and the one that was heard is the true one.
        rivals = (other for other in landings if other.owner == landing.owner and other is not landing)
        return not _has_own_slap(landing, landings) and any(
            landing.stay.from_s < other.stay.from_s < landing.stay.seen_until_s
            and _has_own_slap(other, landings)
            for other in rivals
        )
    for other in landings:
        is_surer = (
            other.stay.first.hand.landmarks is not None or other.stay.first.found_at_s < hold.found_at_s
        )
        together = abs(other.seen.at_s - landing.seen.at_s) < TOGETHER_S
        is_twin = other.owner == landing.owner or (
            other.owner.seat == landing.owner.seat and other.stay.token == landing.stay.token
        )
        if is_surer and other.lifted_at_s is None and is_twin:
            return True
        if is_surer and together and hold.mimics(other.stay.first):
            return True
    if stage.timekeeper.offset is None:
        return landing.seen.abruptness <= 0
    return not _has_own_slap(landing, landings)


def _has_own_slap(landing: _Landing, landings: list[_Landing]) -> bool:
    """A landing whose time is vague is heard in whatever slap is near."""
    timed = landing.timed
    return timed.heard and not any(
        abs(other.timed.at_s - timed.at_s) < SAME_SLAP_S and other.timed.margin_s < timed.margin_s - ECHO_S
        for other in landings
    )


def _is_feint(landing: _Landing, landings: list[_Landing], stage: Stage) -> bool:
    """Whether a hand that left early only paused in the air. The evidence adds up as log odds."""
    stay, seen = landing.stay, landing.seen
    if landing.lifted_at_s is None and stay.seen_until_s > seen.at_s + PAUSE_S:
        return False
    odds = np.clip(seen.abruptness, -SURE_ODDS, LIKELY_ODDS)
    if landing.lifted_at_s is None and (stay.was_covered or odds > 0):  # it may have stayed, out of sight
        odds += SURE_ODDS
    else:
        odds += np.clip(
            (stay.seen_until_s - seen.at_s - PAUSE_S) / PAUSE_SPREAD_S, -2 * SURE_ODDS, LIKELY_ODDS
        )
    if stage.timekeeper.offset is not None:
        odds += SURE_ODDS if _has_own_slap(landing, landings) else -SURE_ODDS
    if not (pose := _features(landing)):
        return bool(odds < LIKELY_ODDS)
    chances = stage.press_model.chances(pose)
    return bool(odds + LIKELY_ODDS * (chances["three_fingers"] + chances["other_press"] - 0.5) < 0)


def _press(landing: _Landing, race: Race, stage: Stage) -> PressSeen:
    stay, timed = landing.stay, landing.timed
    tokens_per_hand = stay.first.hand.pose.length_px / stage.scales.token_px
    near = (s for s in stay.first.path if abs(s.at_s - timed.at_s) < APPROACH_S)
    pose = () if _is_obscured(stay, race, stay.first.found_at_s) else _features(landing)
    if stage.press_model.is_bad_form(pose):
        pose = _second_look(stay, race, stage) or pose
    return PressSeen(
        at_s=timed.at_s,
        margin_s=timed.margin_s,
        seat=landing.owner.seat,
        hand=landing.owner.hand,
        token=stay.token,
        three_fingers=not stage.press_model.is_bad_form(pose),
        place=stage.scales.to_full(stay.first.hand.pads),
        lifted_at_s=landing.lifted_at_s,
        heard=timed.heard,
        approach=tuple((s.at_s, s.distance * tokens_per_hand) for s in near),
        features=pose,
    )


def _second_look(stay: Stay, race: Race, stage: Stage) -> Features:
    """A press is voided only if it still looks wrong once the other hands have come to rest."""
    view, hold = race.picture, stay.last
    if not stay.first.found_at_s < view.at_s < stay.seen_until_s or _is_obscured(stay, race, view.at_s):
        return ()
    landmarks = stage.hands.landmarks_of(view.image, hold.hand.pose)
    return () if landmarks is None else features(landmarks, AT_REST)


def _is_obscured(stay: Stay, race: Race, at_s: float) -> bool:
    """Fingers under or among a rival's look like fewer than they are."""
    fingers = stay.first.hand.pose.points(FINGERS)
    rivals = (s for s in race.stays if s not in (stay, stay.before) and s.from_s - ARRIVING_S < at_s < s.to_s)
    return any(rival.token == stay.token or rival.first.hand.arm.holds(fingers).any() for rival in rivals)


def _features(landing: _Landing) -> Features:
    hold, at_s = landing.stay.first, landing.timed.at_s
    if hold.hand.landmarks is None:
        return ()
    above = [sample.scale for sample in hold.path if 0.04 < at_s - sample.at_s < 0.12]
    drop = 1 / float(np.median(above)) if above else 1.0
    return features(hold.hand.landmarks, Motion(0.0, landing.stay.seen_until_s - at_s, drop, 0.0))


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
