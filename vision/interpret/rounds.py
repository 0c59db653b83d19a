"""One round: its presses with their players and times, and when all had chosen.

It is reported when a wave of presses ends, and again if a later wave adds to it.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from vision.interpret.orders import orders
from vision.interpret.presses import TOGETHER_S, presses_among, two_for_each_player, was_lifted
from vision.interpret.seats import Owner, Seats
from vision.interpret.timing import LandingTimer, Timed
from vision.interpret.touches import Touch
from vision.observations import OrderSeen, PressSeen, RoundSeen
from vision.press_form import SURE, Features, PressModel, features

QUICKEST_S = 0.25  # nobody finds an object and reaches it sooner
LAYING_S = 0.7  # so long after a card shows, the hand that laid it may still stray over tokens
QUIET_S = 0.3  # after the last fingers have left
PATIENCE_S = 2.5  # players may keep their fingers down until they hear the ruling
HUNT_S = 6.0  # or hunt for so long in vain
# The chance of bad form that voids a press, by a token's width in pixels: a small hand's pose can mislead.
VOIDING_CHANCES = (60, 80), (0.985, SURE)
POSE_READ_S = 0.3  # after a landing
EVERY_FINGER = 0.9  # of a hand shows, for its form to be judged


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
    context: RoundContext
    objects: Collection[str] = ()
    reported: dict[Touch, Owner] = field(default_factory=dict)
    decided: set[Touch] = field(default_factory=set)  # reported, or found to be no press after all
    presses: list[PressSeen] = field(default_factory=list)
    orders: list[OrderSeen] = field(default_factory=list)
    closed_at_s: float | None = None
    until_s: float = math.inf  # when the next card showed

    @property
    def may_bring_fines(self) -> bool:
        return not self.objects or self.moose in self.objects or bool(self.presses_on(self.moose))

    def presses_on(self, token: str) -> list[PressSeen]:
        return [press for press in self.presses if press.token == token]

    def during(self, touches: Sequence[Touch]) -> list[Touch]:
        return [touch for touch in touches if self.shown_at_s + QUICKEST_S < touch.from_s < self.until_s]

    def counted(self, touches: Sequence[Touch]) -> list[Touch]:
        """Those that are presses, as far as is known now."""
        context, laid_s = self.context, self.shown_at_s + LAYING_S
        during = [
            touch for touch in self.during(touches) if touch.from_s > laid_s or touch.token in self.objects
        ]
        return presses_among(during, self.objects, self.moose, context.token_px, context.timer.slap_odds)

    def is_due(self, counted: Sequence[Touch], at_s: float, is_hunting: bool) -> bool:
        """Whether there are presses to report, and no reason to wait for more."""
        new = [touch for touch in counted if touch not in self.decided]
        if not new:
            return False
        if not is_hunting and _is_being_collected(counted, at_s):
            return True
        is_open = is_hunting and not set(self.objects) <= {touch.token for touch in counted}
        if is_open or not all(touch.contact.is_over for touch in new):
            return at_s > max(touch.from_s for touch in new) + (HUNT_S if is_hunting else PATIENCE_S)
        return at_s > max(touch.to_s for touch in new) + QUIET_S

    def report(self, touches: Sequence[Touch], at_s: float) -> RoundSeen | None:
        """The presses that were not reported yet. None if the round was reported, and nothing is new."""
        seats, timer = self.context.seats, self.context.timer
        # Those that count without the sound tell how late it comes, and it may then bear others out.
        plain = [touch for touch in self.counted(touches) if touch not in self.decided]
        timer.learn([touch.landing for touch in plain if not touch.is_untimed])
        fresh = [touch for touch in self.counted(touches) if touch not in self.decided]
        counted = sorted((*self.reported, *fresh), key=lambda touch: touch.from_s)
        seats.admit(reaches := [touch.reach for touch in counted])
        owners = dict(zip(counted, seats.owners(reaches), strict=True)) | self.reported
        owners = two_for_each_player(owners, self.reported, self.objects)
        new, is_again = [touch for touch in fresh if touch in owners], self.closed_at_s is not None
        self.reported |= {touch: owners[touch] for touch in new}
        self.decided |= {*plain, *fresh}
        if is_again and not new:
            return None
        times = dict(zip(owners, timer.times([touch.landing for touch in owners]), strict=True))
        presses = sorted((self._press(touch, times[touch], touches) for touch in new), key=lambda p: p.at_s)
        pairs = orders({touch: owner.seat for touch, owner in owners.items()}, times)
        ordered = [order for first, second, order in pairs if first in new or second in new]
        self.closed_at_s = _closed_at_s(new, at_s)
        self.presses += presses
        self.orders += ordered
        return RoundSeen(self.closed_at_s, tuple(presses), again=is_again, orders=tuple(ordered))

    def _press(self, touch: Touch, timed: Timed, touches: Sequence[Touch]) -> PressSeen:
        owner, pose = self.reported[touch], self._clear_pose(touch, touches)
        others = [each for each in self.reported if each is not touch]
        rivals = [each for each in others if self.reported[each].seat != owner.seat]
        if touch.is_untimed:  # it may have been down ever since its token was last seen free
            to_s = timed.at_s + timed.margin_s
            from_s = min(max(touch.free_s, self.shown_at_s + QUICKEST_S), timed.at_s - timed.margin_s)
            timed = Timed((from_s + to_s) / 2, (to_s - from_s) / 2, heard=False)
        voiding_chance = float(np.interp(self.context.token_px, *VOIDING_CHANCES))
        return PressSeen(
            at_s=timed.at_s,
            margin_s=timed.margin_s,
            seat=owner.seat,
            hand=owner.hand,
            token=touch.token,
            three_fingers=not self.context.press_model.is_bad_form(pose, voiding_chance),
            place=touch.contact.place,
            lifted_at_s=touch.to_s if was_lifted(touch, others) and was_lifted(touch, rivals) else None,
            heard=timed.heard,
            features=pose,
            in_plain_view=touch.was_seen,
        )

    def _clear_pose(self, touch: Touch, touches: Sequence[Touch]) -> Features:
        """Fingers among a rival's, or at the picture's edge, look like fewer than they are and give no pose.

        Of several looks at the hand, the one that favours the player counts.
        """
        is_crowded = any(
            other is not touch
            and other.token == touch.token
            and other.contact.is_tracked
            and other.overlaps(touch)
            and other.from_s < touch.from_s + POSE_READ_S
            for other in touches
        )
        poses = [
            features(np.array(hand.landmarks))
            for hand in touch.poses
            if hand.shown > EVERY_FINGER
            and self.context.seats.depth_px(np.array(hand.tip)) > self.context.token_px
        ]
        if is_crowded or not touch.was_seen:
            return ()
        return min(poses, key=self.context.press_model.is_bad_form, default=())


def _is_being_collected(counted: Sequence[Touch], at_s: float) -> bool:
    """Whether half of the hands have just let go. One that leaves alone may have been lifted too soon."""
    leaving = [touch for touch in counted if touch.contact.is_over and touch.to_s > at_s - 2 * TOGETHER_S]
    return 2 * len(leaving) >= len(counted) and (len(leaving) > 1 or any(each.took_token for each in leaving))


def _closed_at_s(touches: Sequence[Touch], at_s: float) -> float:
    """When the last hands began to leave."""
    last_s = max((touch.to_s for touch in touches), default=at_s)
    return min((t.to_s for t in touches if t.contact.is_over and t.to_s > last_s - TOGETHER_S), default=at_s)
