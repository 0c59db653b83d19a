"""One round: which landings were its presses, and when all had chosen.

Presses come in waves: a wave lasts while any of its fingers are down. The round is reported when a wave
ends. If a later wave reaches a token that the card shows and nobody has touched, it is reported again.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from vision.interpret import presses
from vision.interpret.presses import Landing
from vision.interpret.seats import Owner, Seats
from vision.interpret.timing import LandingTimer, Timed
from vision.interpret.visits import SURE_BLOW, Stop, Visit
from vision.observations import PressSeen, RoundSeen
from vision.press_form import Features, PressModel
from vision.states import Weighed

QUICKEST_S = 0.25  # nobody finds an object and reaches it sooner
TOGETHER_S = 0.35  # hands that mean to leave together do so within this
QUIET_S = 0.3  # after the last fingers have left
# Players may keep their fingers down until they hear the ruling, or hunt for long in vain.
PATIENCE_S, HUNT_S = 2.5, 6.0
MAYBE_ODDS, SURE_ODDS = -presses.SLAP_ODDS, 3.0
LATE_ODDS, LIFTED_ODDS = 2.0, 0.5
CERTAIN_BAD_FORM = 0.985  # of a bad form, before a press is voided: one look at a small hand can mislead
PLANTED_STILLNESS = 0.5  # the stillness of a hand that is on a token which the card does not show
EVERY_FINGER, WHOLE_HAND, GLIMPSE = 0.9, 0.7, 0.35  # of it shows
APPROACH_S = 0.3
CLOSE_S = 0.15  # two hands that land within this may be followed as one


@dataclass(frozen=True)
class RoundContext:
    seats: Seats
    timer: LandingTimer
    press_model: PressModel
    token_px: float


@dataclass(eq=False)
class Round:
    shown_at_s: float
    moose: str
    press_model: PressModel
    objects: Collection[str] = ()
    reported: dict[Visit, Owner] = field(default_factory=dict)
    decided: set[Visit] = field(default_factory=set)  # reported, or found to be no press after all
    presses: list[PressSeen] = field(default_factory=list)
    closed_at_s: float | None = None
    until_s: float = math.inf  # when the next card showed

    def presses_on(self, token: str) -> list[PressSeen]:
        return [press for press in self.presses if press.token == token]

    def counted(self, visits: Sequence[Visit]) -> list[Visit]:
        """Those that are presses, as far as is known now."""
        return [each.visit for each in self._counted(self._landings(visits))]

    def pressed_among(self, tokens: Collection[str], visits: Sequence[Visit]) -> list[str]:
        """Those that were surely pressed, supposing that the card shows them."""
        if not tokens:
            return []
        own = [visit for visit in visits if visit.token in tokens and visit.from_s > self.shown_at_s]
        return [each.token for each in presses.landings(own, tokens) if each.odds > SURE_ODDS]

    def is_due(self, counted: Sequence[Visit], at_s: float, is_hunting: bool) -> bool:
        """Whether there are presses to report, and no reason to wait for more."""
        new = [visit for visit in counted if visit not in self.decided]
        if not new:
            return False
        waited_s = at_s - max(visit.from_s for visit in new)
        if not is_hunting and self._is_being_collected(counted, at_s):
            return True
        is_open = is_hunting and not set(self.objects) <= {each.token for each in counted}
        if is_open or not all(visit.is_over for visit in new):
            return waited_s > (HUNT_S if is_hunting else PATIENCE_S)
        return at_s > max(visit.to_s for visit in new) + QUIET_S

    def _is_being_collected(self, counted: Sequence[Visit], at_s: float) -> bool:
        """Whether every press is sure, and their hands have just begun to leave."""
        leaving = [visit for visit in counted if visit.is_over and visit.to_s > at_s - TOGETHER_S]
        # One hand that leaves alone, and without its token, may have been lifted too soon.
        is_agreed = len(leaving) > 1 or any(map(presses.took_its_token, leaving))
        if not is_agreed or 2 * len(leaving) < len(counted):
            return False
        return all(each.odds > SURE_ODDS for each in presses.landings(counted, self.objects))

    def report(self, visits: Sequence[Visit], at_s: float, context: RoundContext) -> RoundSeen | None:
        """The presses that were not reported yet. None if the round was reported, and nothing is new."""
        landings, timer = self._landings(visits), context.timer
        sure = [each for each in self._counted(landings) if each.visit not in self.decided]
        timer.learn([each.visit.touchdown for each in sure])
        if timer.offset is not None:
            maybe = [each for each in landings if each.odds > MAYBE_ODDS]
            heard = timer.times([each.visit.touchdown for each in maybe])
            landings = list(map(presses.with_sound, maybe, heard))
        everyone = self._counted(landings)
        counted = [each for each in everyone if self._is_proven(each, everyone)]
        context.seats.admit([presses.reach_of(each.visit) for each in counted])
        owners = dict(
            zip(
                counted, context.seats.owners([presses.reach_of(each.visit) for each in counted]), strict=True
            )
        )
        distinct = {each: self.reported.get(each.visit, owners[each]) for each in _distinct(owners)}
        distinct = _two_hands(self._without_spares(distinct))
        times = timer.times([each.visit.touchdown for each in distinct])
        new = [
            (each, timed)
            for each, timed in zip(distinct, times, strict=True)
            if each.visit not in self.decided
        ]
        is_again = self.closed_at_s is not None
        self.reported |= {each.visit: distinct[each] for each, _ in new}
        self.decided |= {each.visit for each in (*sure, *everyone)}
        if is_again and not new:
            return None
        self.closed_at_s = _closed_at_s([each.visit for each, _ in new], at_s)
        seen = sorted(
            (self._press(each, timed, distinct, visits, context) for each, timed in new), key=lambda p: p.at_s
        )
        self.presses += seen
        return RoundSeen(self.closed_at_s, tuple(seen), again=is_again)

    def weighed(self, visits: Sequence[Visit]) -> list[Weighed]:
        return [
            Weighed(
                at_s=round(each.visit.from_s, 3),
                hand=each.visit.track,
                token=each.token,
                signs={
                    name: round(odds, 1) for name, odds in presses.signs(each.visit, self.objects).items()
                },
                is_press=each.visit in self.reported,
            )
            for each in self._landings(visits)
        ]

    def _without_spares(self, owners: dict[Landing, Owner]) -> dict[Landing, Owner]:
        """A player has two hands. More presses than that are a foul, which must be plain to count."""
        kept: dict[Landing, Owner] = {}
        for landing in sorted(owners, key=lambda each: (each.visit not in self.reported, -each.odds)):
            seat = owners[landing].seat
            own = [each for each, owner in kept.items() if owner.seat == seat]
            is_foul = all(_is_plain(each) and each.odds > SURE_ODDS for each in (*own, landing)) or any(
                _was_lifted(each.visit, [other.visit for other in owners if other is not each])
                for each in (*own, landing)
            )
            is_repeated = any(press.seat == seat for press in self.presses_on(landing.token))
            if landing.visit in self.reported or (not is_repeated and (len(own) < 2 or is_foul)):
                kept[landing] = owners[landing]
        return {landing: owner for landing, owner in owners.items() if landing in kept}

    def _is_proven(self, landing: Landing, everyone: Sequence[Landing]) -> bool:
        """Nobody's hand is spent, or said to have lifted, for what may only have been a hover."""
        visit, others = landing.visit, [each for each in everyone if each is not landing]
        is_second = any(
            each.visit.track == visit.track and each.visit.from_s < visit.from_s and each.odds > landing.odds
            for each in others
        )
        is_unplanted = visit.stillness < PLANTED_STILLNESS
        if visit.token not in (*self.objects, self.moose) and visit not in self.reported:
            is_pointing = self.press_model.is_bad_form(presses.pose_of(visit.first), CERTAIN_BAD_FORM)
            is_glimpsed = visit.first.hand.shown < GLIMPSE and visit.first.landmarks is None
            if is_second or is_unplanted or is_pointing or is_glimpsed:
                return False
        return landing.odds > LIFTED_ODDS or not _was_lifted(visit, [each.visit for each in others])

    def _landings(self, visits: Sequence[Visit]) -> list[Landing]:
        after = [v for v in visits if v.token and self.shown_at_s + QUICKEST_S < v.from_s < self.until_s]
        return presses.landings(after, self.objects)

    def _counted(self, landings: Sequence[Landing]) -> list[Landing]:
        """Without hovers, and without what hands do once the race is over: collect, pay, tidy, point."""
        counted: list[Landing] = []
        for wave in _waves([each for each in landings if each.odds > 0]):
            touched = {each.token for each in counted if each.odds > LATE_ODDS} - {self.moose}
            # After the first wave, hands have other business among the tokens, so more evidence is needed.
            least = LATE_ODDS if any(each.token in self.objects for each in counted) else 0
            wave = [each for each in wave if each.token not in touched and each.odds > least]
            if least:
                wave = [
                    each
                    for each in wave
                    if not self.press_model.is_bad_form(presses.pose_of(each.visit.first))
                ]
            only_grabs = all(presses.took_its_token(each.visit) for each in counted)
            is_play = any(
                each.token in self.objects
                or (each.token == self.moose and only_grabs and each.odds > SURE_ODDS)
                for each in wave
            )
            if is_play or not any(each.token in self.objects for each in counted):
                counted += wave
        return counted

    def _press(
        self,
        landing: Landing,
        timed: Timed,
        all_of: dict[Landing, Owner],
        visits: Sequence[Visit],
        context: RoundContext,
    ) -> PressSeen:
        visit, owner, stop = landing.visit, all_of[landing], landing.visit.first
        others = [each.visit for each in all_of if each is not landing]
        rivals = [each.visit for each, other in all_of.items() if other.seat != owner.seat]
        pose = _clear_pose(landing, [each for each in visits if each.track != visit.track], context)
        near = (sample for sample in stop.seen.path if abs(sample.at_s - timed.at_s) < APPROACH_S)
        if (earliest_s := _earliest_s(visit, rivals)) is not None:
            from_s = min(max(earliest_s, self.shown_at_s + QUICKEST_S), timed.at_s - timed.margin_s)
            to_s = timed.at_s + timed.margin_s
            timed = Timed((from_s + to_s) / 2, (to_s - from_s) / 2, heard=False)
        return PressSeen(
            at_s=timed.at_s,
            margin_s=timed.margin_s,
            seat=owner.seat,
            hand=owner.hand,
            token=landing.token,
            three_fingers=not context.press_model.is_bad_form(pose, CERTAIN_BAD_FORM),
            place=(float(stop.pads[0]), float(stop.pads[1])),
            lifted_at_s=visit.to_s if _was_lifted(visit, others) and _was_lifted(visit, rivals) else None,
            heard=timed.heard,
            approach=tuple((s.at_s, math.hypot(*s.offset) * stop.length_px / context.token_px) for s in near),
            features=pose,
            in_plain_view=_is_plain(landing),
        )


def _waves(landings: Sequence[Landing]) -> list[list[Landing]]:
    waves: list[list[Landing]] = []
    for landing in landings:
        down = [each.visit for each in waves[-1]] if waves else []
        still_down = [visit for visit in down if not visit.is_over or visit.to_s > landing.visit.from_s + 0.1]
        # A hand that is jostled stops anew, though it never left its token.
        is_jostled = any(
            visit.next is landing.visit
            and visit.token == landing.token
            and landing.visit.from_s < visit.from_s + 2 * TOGETHER_S
            for visit in down
        )
        if is_jostled or (still_down and not _was_released(down, landing.visit.from_s)):
            waves[-1].append(landing)
        else:
            waves.append([landing])
    return waves


def _was_released(down: Sequence[Visit], at_s: float) -> bool:
    """Whether most of these hands had let go together by then, leaving their tokens."""
    left_s = sorted(
        visit.to_s
        for visit in down
        if visit.is_over and visit.to_s < at_s and not presses.took_its_token(visit)
    )
    together = max(
        (sum(first_s <= to_s < first_s + TOGETHER_S for to_s in left_s) for first_s in left_s), default=0
    )
    return together >= max(2, len(down) / 2)


def _closed_at_s(visits: Sequence[Visit], at_s: float) -> float:
    """When the last hands began to leave."""
    last_s = max((visit.to_s for visit in visits), default=at_s)
    left_s = (visit.to_s for visit in visits if visit.is_over and visit.to_s > last_s - TOGETHER_S)
    return min(left_s, default=at_s)


def _distinct(owners: dict[Landing, Owner]) -> list[Landing]:
    """Of a player's landings on one token, the first that is not far less sure than another."""
    kept: list[Landing] = []
    for landing, owner in owners.items():
        own = (each for each in kept if owners[each].seat == owner.seat)
        twin = next((each for each in own if each.token == landing.token), None)
        if twin is None:
            kept.append(landing)
        elif _is_much_surer(landing, twin):
            kept[kept.index(twin)] = landing
    return kept


def _is_much_surer(later: Landing, first: Landing) -> bool:
    is_at_once = later.visit.from_s < first.visit.to_s
    was_glimpsed = first.visit.first.hand.shown < later.visit.first.hand.shown / 3
    if is_at_once and was_glimpsed and later.odds > first.odds:
        return True
    return later.odds > first.odds + SURE_ODDS and (first.odds < LATE_ODDS or is_at_once)


def _earliest_s(visit: Visit, rivals: Sequence[Visit]) -> float | None:
    """From when it may have been down, if that is earlier than it seemed to land.

    Of two hands in a close race the first lies underneath, and may be followed along with the second.
    And few hands hover on, right over a token that a rival has pressed: that one may have lain there.
    """
    if (hover := visit.hover) and any(
        rival.token == visit.token and hover.from_s < rival.from_s < hover.to_s - TOGETHER_S
        for rival in rivals
    ):
        return hover.from_s
    # A sharp stop well after the rival's is the hand's own.
    close_s = CLOSE_S / 2 if visit.first.touchdown.abruptness > SURE_BLOW else CLOSE_S
    on_top = (
        rival.from_s - rival.touchdown.doubt_s
        for rival in rivals
        if rival.token == visit.token
        and 0 < visit.from_s - rival.from_s < close_s
        and visit.first.hand.shown < WHOLE_HAND < rival.first.hand.shown
    )
    return min(on_top, default=None) if visit.earliest_s is None else visit.earliest_s


def _is_plain(landing: Landing) -> bool:
    """A hand that is half hidden, or soon gone again, may have pressed earlier and only now show or grip."""
    visit = landing.visit
    is_seen = visit.first.hand.shown > WHOLE_HAND and visit.first.was_seen_arriving
    return is_seen and visit.stillness > 0 and visit.to_s - visit.from_s > TOGETHER_S


def _was_lifted(visit: Visit, others: Sequence[Visit]) -> bool:
    """It was seen to leave its token there, well before most of the others left theirs."""
    # Winners stay longer than the rest, to take hold. Any may be one, until its token is seen to stay.
    staying = (other for other in others if other.to_s > visit.to_s - TOGETHER_S)
    ends_s = [
        other.to_s - TOGETHER_S * (presses.took_its_token(other) or not other.token_stayed)
        for other in staying
    ]
    is_early = bool(ends_s) and min(ends_s) > visit.to_s + TOGETHER_S
    # Among rivals' fingers, hands are too easily lost from sight or taken for each other.
    is_crowded = any(o.token == visit.token and o.from_s < visit.to_s < o.to_s + TOGETHER_S for o in others)
    is_plain = visit.first.was_seen_arriving and visit.was_seen_leaving and not is_crowded
    is_plain &= visit.first.hand.shown > GLIMPSE
    return is_plain and is_early and visit.token_stayed and not presses.took_its_token(visit)


def _clear_pose(landing: Landing, others: Sequence[Visit], context: RoundContext) -> Features:
    """Fingers among a rival's, or at the picture's edge, look like fewer than they are and give no pose.

    Of several looks at the hand, the one that favours the player counts.
    """
    first = landing.visit.first
    is_cut_off = first.hand.shown < EVERY_FINGER or context.seats.depth_px(first.pads) < first.length_px / 4
    if is_cut_off or not _is_plain(landing) or any(_crowds(other, first) for other in others):
        return ()
    stops = [stop for stop in landing.visit.stops if stop.seen.path and stop.hand.shown > WHOLE_HAND]
    poses = [presses.pose_of(stop) for stop in stops if not any(_crowds(other, stop) for other in others)]
    if landing.odds < SURE_ODDS or not all(poses):
        return ()
    return min(poses, key=context.press_model.is_bad_form, default=())


def _crowds(rival: Visit, stop: Stop) -> bool:
    is_there = rival.from_s - presses.SHORTEST_S / 3 < stop.seen.path[-1].at_s < rival.to_s
    return is_there and math.dist(rival.first.pads, stop.pads) < stop.length_px / 3


def _is_one_hand(first: Landing, second: Landing) -> bool:
    """A player's hands may be taken for each other where they meet at home, or under other people's."""
    return first.visit.track == second.visit.track and first.visit.token_stayed and _is_plain(second)


def _two_hands(owners: dict[Landing, Owner]) -> dict[Landing, Owner]:
    """Left and right are easily confused, and a hand's second press is void.

    So two presses count as one hand's only if that hand was followed from the first to the second.
    """
    parted = dict(owners)
    for seat in {owner.seat for owner in owners.values()}:
        own = [landing for landing, owner in owners.items() if owner.seat == seat]
        if len(own) == 2 and owners[own[0]] == owners[own[1]] and not _is_one_hand(*own):
            parted[own[1]] = Owner(seat, "left" if owners[own[0]].hand == "right" else "right")
    return parted
