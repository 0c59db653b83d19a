"""Joins each contact to the hand that made it, and to what then became of its token."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from vision.interpret.holders import NUDGE, is_hidden
from vision.interpret.seats import Reach
from vision.kinds import Array, Hand, Point
from vision.landings import Landing
from vision.states import LITTLE_KNUCKLE, THUMB_JOINT, USUAL_HAND, Contact, FrameState, HandState, Rivalry

TRAIL_S = 4.0  # of a hand's way, which tells whose it is
TRAIL_STEP_S = 0.1
TOKEN_WATCH_S = 1.2  # after a hand has left, to see whether the token went with it
TOKENS_SETTLE_S = 0.2  # by then the tokens' states have caught up with a hand
MIN_SEEN = 0.6  # of a hand, for its landing to count as seen
MIN_TIMED = 0.15  # with less of it in view, the time of its landing is a guess
UNDERNEATH = 0.85  # the chance from which fingers are said to lie under a rival's
SAME_WAY = 0.8  # the cosine between two directions that may be of one hand
MIN_THUMB_ASIDE = 0.1  # hand lengths
SAME_FINGERS = 0.3  # hand lengths between a track's tip and the fingers that MediaPipe or a contact gives


@dataclass(eq=False)
class Touch:
    contact: Contact  # as it was last reported
    token_place: Point  # where the token lay then
    free_s: float = 0.0  # when that token was last in plain view before
    trail: tuple[HandState, ...] = ()  # how its hand came there, the latest last
    poses: list[HandState] = field(default_factory=list)  # its hand, each time that its landmarks were read
    took_token: bool = False
    left_s: float = math.inf  # when the token was first seen lying there afterwards

    @property
    def token(self) -> str:
        return self.contact.token

    @property
    def from_s(self) -> float:
        return self.contact.landed_s

    @property
    def to_s(self) -> float:
        return self.contact.until_s

    @property
    def left_token(self) -> bool:
        return self.left_s < math.inf

    @property
    def landing(self) -> Landing:
        return Landing(self.contact.landed_s, self.contact.sigma_s)

    @property
    def was_seen(self) -> bool:
        return self.contact.seen > MIN_SEEN

    @property
    def is_untimed(self) -> bool:
        """Whether it was down already when it came into view."""
        return self.contact.seen < MIN_TIMED

    @property
    def reach(self) -> Reach:
        thumb = _thumb(self.poses[0]) if self.poses else None
        token = self.token if self.was_seen else None
        return Reach(self.trail, thumb, self.from_s, self.to_s, self.contact.track, token)

    def rivalry(self, other: "Touch") -> Rivalry | None:
        return next((each for each in self.contact.rivals if each.contact == other.contact.id), None)

    def lies_under(self, other: "Touch") -> bool:
        return (rivalry := self.rivalry(other)) is not None and rivalry.under > UNDERNEATH

    def overlaps(self, other: "Touch") -> bool:
        return self.from_s <= other.to_s and other.from_s <= self.to_s


class TouchTracker:
    def __init__(self, token_px: float) -> None:
        self._token_px = token_px
        self._touches: dict[int, Touch] = {}
        self._trails: dict[int, deque[tuple[float, HandState]]] = {}
        self._free_s: dict[str, deque[float]] = {}  # by token: when it was lately in plain view

    @property
    def touches(self) -> list[Touch]:
        """In the order of their landings."""
        return sorted(self._touches.values(), key=lambda touch: touch.from_s)

    def see(self, state: FrameState) -> None:
        for hand in state.hands:
            self._extend_trail(hand, state.at_s)
        for name, token in state.tokens.items():
            if not is_hidden(token):
                self._free_s.setdefault(name, deque()).append(state.at_s)
        for contact in state.contacts:
            self._note(contact, state)
        for touch in self._touches.values():
            if touch.to_s + TOKENS_SETTLE_S < state.at_s < touch.to_s + TOKEN_WATCH_S:
                token = state.tokens[touch.token]
                away_px = min(
                    math.dist(token.place, each) for each in (touch.token_place, touch.contact.place)
                )
                touch.took_token = token.status == "not_found" or away_px > NUDGE * self._token_px
                if token.status == "visible" and not touch.took_token:
                    touch.left_s = min(touch.left_s, state.at_s)

    def forget(self, before_s: float) -> None:
        self._touches = {n: touch for n, touch in self._touches.items() if touch.to_s >= before_s}
        self._trails = {track: trail for track, trail in self._trails.items() if trail[-1][0] >= before_s}
        for times_s in self._free_s.values():
            while len(times_s) > 1 and times_s[1] < before_s:
                times_s.popleft()

    def trail_of(self, track: int, until_s: float = math.inf) -> tuple[HandState, ...]:
        trail = self._trails.get(track, deque())
        return tuple(hand for n, (at_s, hand) in enumerate(trail) if at_s <= until_s or n == 0)

    def _note(self, contact: Contact, state: FrameState) -> None:
        touch = self._touches.get(contact.id)
        if touch is None or touch.from_s != contact.landed_s:
            free_s = (at_s for at_s in self._free_s.get(contact.token, ()) if at_s < contact.landed_s)
            touch = self._touches[contact.id] = touch or Touch(contact, state.tokens[contact.token].place)
            touch.trail, touch.free_s = self._trail_to(contact), max(free_s, default=0.0)
        touch.contact = contact
        hand = next((hand for hand in state.hands if hand.id == contact.track), None)
        is_new = hand and hand.landmarks and all(hand.landmarks != pose.landmarks for pose in touch.poses)
        if hand and is_new and not contact.is_over and _shows_its_own_fingers(hand, contact):
            touch.poses.append(hand)

    def _trail_to(self, contact: Contact) -> tuple[HandState, ...]:
        """A track may jump between hands that cross, so only what points the same way counts."""
        (x, y), length_px = contact.pointing, USUAL_HAND * self._token_px
        trail = self.trail_of(contact.track, contact.landed_s + 3 * TRAIL_STEP_S)
        own = [hand for hand in trail if np.dot(hand.axis, (x, y)) > SAME_WAY * math.hypot(*hand.axis)]
        return tuple(own) or (
            HandState(contact.track, contact.place, (x * length_px, y * length_px), (-x, -y)),
        )

    def _extend_trail(self, hand: HandState, at_s: float) -> None:
        trail = self._trails.setdefault(hand.id, deque())
        if not trail or (hand.shown and at_s >= trail[-1][0] + TRAIL_STEP_S):
            trail.append((at_s, hand))
        while trail[0][0] < trail[-1][0] - TRAIL_S:
            trail.popleft()


def _shows_its_own_fingers(hand: HandState, contact: Contact) -> bool:
    """MediaPipe may have found a neighbouring hand instead."""
    points, axis = np.array(hand.landmarks), np.array(hand.axis)
    palm: Array = points[9] - points[0]
    foremost, length_px = points[np.argmax(points @ axis)], math.hypot(*hand.axis)
    is_near = max(math.dist(hand.tip, each) for each in (foremost, contact.place)) < SAME_FINGERS * length_px
    return bool(is_near and palm @ axis > 0.85 * np.hypot(*palm) * length_px)


def _thumb(hand: HandState) -> Hand | None:
    """By geometry, for a hand seen from the back; MediaPipe's own label is unstable."""
    x, y = hand.axis
    across = (
        np.subtract(hand.landmarks[THUMB_JOINT], hand.landmarks[LITTLE_KNUCKLE]) @ (-y, x) / (x * x + y * y)
    )
    return None if abs(across) < MIN_THUMB_ASIDE else "left" if across > 0 else "right"
