"""Watches each token that a hand slows down by, on every frame, and says which hands are down on it.

A watch needs a track, or a glimpse of fingers, only to begin. It then keeps its own view, so it goes on
when the track is lost under a rival's hand.
"""

import cmath
import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, count, cycle

import cv2
import numpy as np
from msgspec.structs import replace

from vision.kinds import Array, Image, Point
from vision.numerics import expit
from vision.perceive import contact_view as view
from vision.perceive.contact_network import ContactNetwork, Reading
from vision.perceive.fingers import untracked_fingers
from vision.perceive.rivalries import Race
from vision.segmenter.network import Segmentation
from vision.states import PADS_BEHIND_TIP, USUAL_HAND, CardState, Contact, HandState, Rivalry, TokenState
from vision.steady import SteadyFrame

LOOK_BACK_S = 0.45  # a new watch first catches up on the frames of so long
READ_EVERY_S = 0.125  # a watch of a token that is not in play is read half as often, until it has a contact
# The token nearest to a hand gets every frame for so long, even if it is not in play. With fewer, a pause
# in the air passes for a wrong press.
ARRIVING_S = 0.8
KEPT_S = 2.0  # of a watch's outputs
CONTEXT_FRAMES = 10  # a frame is read again for as long as the window holds so many before it
SLOW_STEP_S = 0.06  # between the looks at a token that nobody races for, or at a picture that repeats

HIDDEN_FINGERS = 0.5  # hand lengths by which a hidden hand may reach further than it seems to
NEAR_TOKEN = 1.15  # token widths
TOKENS_FOR_A_HAND = 2
SLOW = 1.0  # hand lengths a second
SAME_HAND_RAD = 0.4  # between the directions of a hand and a watch
OTHER_HAND_RAD = 0.6  # between fingers that have no track and any watch of their token
SAME_PLACE = 0.5  # token widths between a token and a watch
GRACE_S = 0.5  # for so long a watch outlives its hand, and a token that seems gone is still watched

MIN_CHANCE = 0.3  # less is not reported
STANDING_CHANCE = 0.7  # from here on, a contact lasts until its hand moves
FINAL_CHANCE = 0.97  # and from here on, no later landing replaces it
LONGEST_HOVER_S = 1.8  # between a supposed landing and the real one
OUTSTAYS_GRIP_S = 0.8  # a grip looks like a second landing, but its hand has left within this
STIR_SIZE_PX = (12, 16)
STIR_SHARE = 0.06  # a view has changed if so much of it has,
STIR_CONTRAST = 0.15  # by so much of its brightness
LIFTED_CHANCE = 0.25
LIFTED_S = 0.2  # a contact ends when the hand has been seen to be up for so long
MIN_SEEN = 0.3  # with less of the hand in view, it is taken to lie as it did
HIDDEN_FOR_S = 6.0
BARE_S = 0.6  # or when its token has been uncovered for so long
TIMED_S = 0.55  # after a landing, by when the network has said all that it can about it
SETTLED_S = 0.8  # and about its order


class _Watch:
    """One token, seen from the side of one hand."""

    def __init__(self, number: int, token: str, place: complex, hand: HandState, token_px: float) -> None:
        self.number, self.token, self.place, self.track = number, token, place, hand.id
        self.pointing = _pointing(hand)
        self.wanted_at_s = -math.inf  # when a hand was last by it
        self.urgent_until_s = -math.inf  # until then it gets every frame
        self.contact: Contact | None = None
        self._token_px, self._up_at_s = token_px, -math.inf  # when the last contact had ended
        self._to_table = view.view_to_picture(place, self.pointing, token_px)
        self._before: tuple[float, Image] | None = None
        self._stirred_at_s = -math.inf  # when the view last changed
        self._shades = np.zeros(STIR_SIZE_PX[::-1], np.float32)  # how it looked then
        self._features: deque[Array] = deque(maxlen=view.WINDOW_FRAMES)
        self._times_s: list[float] = []
        self._outputs = np.zeros((0, view.OUTPUTS), np.float32)

    @property
    def reading(self) -> Reading:
        return Reading(np.array(self._times_s[: len(self._outputs)]), self._outputs)

    def begin_anew(self, number: int) -> None:
        """Once its contact is over. The hand may have hovered, and be about to press."""
        self.number, self.contact, self._up_at_s = number, None, self._times_s[-1] - LIFTED_S

    def look(self, frame: SteadyFrame, network: ContactNetwork) -> None:
        is_slow = frame.repeats or not self._is_urgent(frame.at_s)
        if self._before and is_slow and frame.at_s < self._before[0] + SLOW_STEP_S:
            return
        crop = frame.patch(self._to_table, view.VIEW_SIZE_PX)
        self._note_stir(crop, frame.at_s)
        if self._before:
            # A view that keeps still, where no landing is awaited, would give much the same features again.
            is_same = is_slow and len(self._times_s) > 1 and self._stirred_at_s < self._times_s[-2]
            is_same = is_same and self._times_s[-1] - self._times_s[-2] >= SLOW_STEP_S
            step_s = frame.at_s - self._before[0]
            self._features.append(
                self._features[-1] if is_same else network.features(crop, self._before[1], step_s)
            )
            self._times_s.append(frame.at_s)
        self._before = frame.at_s, crop
        if len(self._times_s) - len(self._outputs) == view.WINDOW_FRAMES:
            self.read(network)  # a fast camera fills the window while a new watch catches up

    def read(self, network: ContactNetwork) -> None:
        if len(self._times_s) <= max(len(self._outputs), 1):
            return
        earlier = len(self._times_s) - len(self._features)
        kept = min(len(self._outputs), earlier + CONTEXT_FRAMES) if earlier else 0
        outputs = network.outputs(np.array(self._features))
        self._outputs = np.vstack([self._outputs[:kept], outputs[kept - earlier :]])
        old = min(earlier, int(np.searchsorted(self._times_s, self._times_s[-1] - KEPT_S)))
        self._times_s, self._outputs = self._times_s[old:], self._outputs[old:]
        reading, known = self.reading.since(self._up_at_s), self.contact
        if known and self._times_s[-1] > known.landed_s + TIMED_S:
            later = self._landed(reading.since(known.landed_s + view.LEAD_SPAN_S[1]), known.chance)
            if _was_a_hover(known, self._followed(later, reading)):
                self.contact = later
            elif not later.seen:  # it bears the landing out
                self.contact = replace(known, chance=max(known.chance, later.chance))
        elif known or expit(reading.outputs[:, view.DOWN].max()) > MIN_CHANCE:
            landed = self._landed(reading)
            self.contact = landed if known or landed.chance > MIN_CHANCE else None
        if self.contact:
            self.contact = self._followed(self.contact, reading)

    def _note_stir(self, crop: Image, at_s: float) -> None:
        grey = cv2.resize(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), STIR_SIZE_PX, interpolation=cv2.INTER_AREA)
        shades = grey * np.float32(1 / (cv2.mean(grey)[0] + view.DARK_LEVELS))
        if np.count_nonzero(np.abs(shades - self._shades) > STIR_CONTRAST) > STIR_SHARE * shades.size:
            self._shades, self._stirred_at_s = shades, at_s

    def _is_urgent(self, at_s: float) -> bool:
        known = self.contact
        is_settled = known and known.chance > FINAL_CHANCE and at_s > known.landed_s + SETTLED_S
        return at_s < self.urgent_until_s and not is_settled

    def _landed(self, reading: Reading, earlier_chance: float = 0.0) -> Contact:
        chance, landing, was_up = reading.touch(earlier_chance)
        across, back = reading.mean(view.PADS, landing.at_s, landing.at_s + view.LEAD_SPAN_S[1]).tolist()
        pads = self.place + complex(across, back) * 1j * self.pointing * self._token_px
        seen = expit(reading.mean(view.SEEN, landing.at_s - view.LEAD_SPAN_S[0], landing.at_s))
        return Contact(
            id=self.number,
            track=self.track,
            token=self.token,
            pointing=(round(self.pointing.real, 3), round(self.pointing.imag, 3)),
            place=(round(pads.real, 1), round(pads.imag, 1)),
            chance=round(chance, 3),
            landed_s=round(landing.at_s, 4),
            sigma_s=round(landing.sigma_s, 4),
            seen=round(float(seen), 2) * was_up,
            until_s=round(landing.at_s, 4),
            rivals=self.contact.rivals if self.contact else (),
        )

    def _followed(self, contact: Contact, reading: Reading) -> Contact:
        down, now_s = expit(reading.outputs[:, view.DOWN]).mean(axis=1), reading.times_s[-1]
        until_s = float(reading.times_s[down > contact.chance / 2].max(initial=contact.until_s))
        if contact.chance > STANDING_CHANCE and self._stirred_at_s < until_s:
            # The network cannot tell a still hand from a hovering one, but this one has not moved since.
            return replace(contact, until_s=round(float(now_s), 4))
        is_up = (down < LIFTED_CHANCE) & (expit(reading.outputs[:, view.SEEN]) > MIN_SEEN)
        has_left = is_up[reading.times_s > now_s - LIFTED_S].all() or now_s > until_s + HIDDEN_FOR_S
        return replace(contact, until_s=round(until_s, 4), is_over=bool(has_left))


class ContactTracker:
    def __init__(self, token_px: float, network: ContactNetwork) -> None:
        self._token_px, self._network = token_px, network
        self._watches: list[_Watch] = []
        self._races: dict[tuple[int, int], Race] = {}  # by the numbers of their watches
        self._numbers = count(1)
        self._tips: dict[int, tuple[float, complex]] = {}  # by hand: when and where it last was
        self._found_at_s: dict[str, float] = {}  # by token
        self._bare_since_s: dict[str, float] = {}  # of the tokens that nothing covers
        self._in_play: Collection[str] = ()
        self._looked_at_s = self._read_at_s = -math.inf
        self._reads_all = cycle((True, False))

    def see(
        self,
        frames: Sequence[SteadyFrame],
        hands: Sequence[HandState],
        tokens: Mapping[str, TokenState],
        cards: Sequence[CardState] = (),
        seen: Segmentation | None = None,
    ) -> tuple[Contact, ...]:
        """The contacts that are under way or have just ended.

        `frames` are the latest without a gap, and `seen` labels the last of them. `cards` are those that
        players may be racing for.
        """
        at_s, self._in_play = frames[-1].at_s, tokens_in_play(cards, tokens)
        if len(frames) == 1 or not frames[-1].is_registered:
            ended = tuple(replace(watch.contact, is_over=True) for watch in self._watches if watch.contact)
            self._watches = []
            return ended
        for watch in self._watches:
            if watch.token in self._in_play:
                watch.urgent_until_s = at_s + ARRIVING_S
            for frame in (frame for frame in frames if frame.at_s > self._looked_at_s):
                watch.look(frame, self._network)
        self._looked_at_s = at_s
        self._found_at_s |= {name: at_s for name, token in tokens.items() if token.status != "not_found"}
        places = {
            n: complex(*t.place) for n, t in tokens.items() if self._found_at_s.get(n, 0) > at_s - GRACE_S
        }
        for hand in sorted(hands, key=lambda hand: hand.shown):
            for rank, name in enumerate(self._tokens_by(hand, places, at_s)):
                # One finger may hide too little of a token to be noticed.
                if tokens[name].status != "visible" or hand.resting:
                    self._keep_watch(name, places[name], hand, frames, is_nearest=rank == 0)
        on_cards = {name for card in cards for name in card.objects}
        for name, token in tokens.items():
            if seen and name in on_cards and token.status == "covered":
                for pointing in untracked_fingers(seen, hands, token.place, self._token_px):
                    self._watch_untracked(name, token.place, pointing, frames)
        self._end_contacts_on_bare_tokens(tokens, at_s)
        self._tips = {hand.id: (at_s, complex(*hand.tip)) for hand in hands}
        if at_s >= self._read_at_s + READ_EVERY_S:
            self._read_at_s = at_s
            self._read([frame for frame in frames if frame.at_s > at_s - LOOK_BACK_S])
        contacts = tuple(watch.contact for watch in self._watches if watch.contact)
        for watch in self._watches:
            if watch.contact and watch.contact.is_over:
                watch.begin_anew(next(self._numbers))
        self._watches = [
            watch for watch in self._watches if watch.contact or at_s < watch.wanted_at_s + GRACE_S
        ]
        return contacts

    def _end_contacts_on_bare_tokens(self, tokens: Mapping[str, TokenState], at_s: float) -> None:
        """Other things can mislead the network, but nobody presses a bare token that no hand rests by."""
        self._bare_since_s = {
            name: self._bare_since_s.get(name, at_s)
            for name, token in tokens.items()
            if token.status == "visible"
        }
        for watch in self._watches:
            since_s = max(self._bare_since_s.get(watch.token, math.inf), watch.wanted_at_s)
            if (contact := watch.contact) and at_s > (from_s := max(since_s, contact.landed_s)) + BARE_S:
                watch.contact = replace(contact, until_s=min(contact.until_s, round(from_s, 4)), is_over=True)

    def _tokens_by(self, hand: HandState, places: Mapping[str, complex], at_s: float) -> list[str]:
        tip, axis = complex(*hand.tip), complex(*hand.axis)
        before_s, before = self._tips.get(hand.id, (-math.inf, tip))
        if hand.shown and abs(tip - before) > SLOW * abs(axis) * (at_s - before_s):
            return []
        pads, hidden = tip - PADS_BEHIND_TIP * axis, HIDDEN_FINGERS * (1 - hand.shown)
        near_px, away_px = NEAR_TOKEN * self._token_px, {}
        reach_px = near_px + hidden * abs(axis)
        for name, place in places.items():
            if abs(place - pads) < reach_px:
                ahead = min(max(((place - pads) / axis).real, 0), hidden)  # in hand lengths
                away_px[name] = abs(place - pads - ahead * axis)
        near = sorted((name for name in away_px if away_px[name] < near_px), key=away_px.__getitem__)
        return [name for rank, name in enumerate(near) if rank < TOKENS_FOR_A_HAND or name in self._in_play]

    def _watch_untracked(
        self, token: str, place: Point, pointing: complex, frames: Sequence[SteadyFrame]
    ) -> None:
        """Begins a watch for fingers that have no track, unless one already looks from their side."""
        watches = (watch for watch in self._watches if watch.token == token)
        if not any(_points_along(watch, pointing, OTHER_HAND_RAD) for watch in watches):
            axis = pointing * USUAL_HAND * self._token_px
            hand = HandState(-next(self._numbers), place, (axis.real, axis.imag), (0, 0))
            self._keep_watch(token, complex(*place), hand, frames, is_nearest=True)

    def _keep_watch(
        self, token: str, place: complex, hand: HandState, frames: Sequence[SteadyFrame], is_nearest: bool
    ) -> None:
        watch = next(self._watches_for(token, place, hand), None)
        if watch is None:
            watch = _Watch(next(self._numbers), token, place, hand, self._token_px)
            if token in self._in_play or is_nearest:
                watch.urgent_until_s = frames[-1].at_s + ARRIVING_S
            self._watches.append(watch)
            for frame in (frame for frame in frames if frame.at_s > frames[-1].at_s - LOOK_BACK_S):
                watch.look(frame, self._network)
        watch.wanted_at_s = frames[-1].at_s
        if hand.id >= 0 and (watch.track not in self._tips or watch.contact is None):
            watch.track = hand.id

    def _watches_for(self, token: str, place: complex, hand: HandState) -> Iterator[_Watch]:
        """A track aims better than bare fingers, so it takes their watch over only once they are down."""
        for watch in (watch for watch in self._watches if watch.token == token):
            is_there = watch.track >= 0 and abs(watch.place - place) < SAME_PLACE * self._token_px
            if (watch.contact or is_there) and _points_along(watch, _pointing(hand), SAME_HAND_RAD):
                yield watch

    def _read(self, frames: Sequence[SteadyFrame]) -> None:
        reads_all = next(self._reads_all)
        for watch in self._watches:
            if reads_all or watch.contact or watch.token in self._in_play:
                watch.read(self._network)
        races, self._races = self._races, {}
        for one, other in combinations(self._watches, 2):
            if one.contact and other.contact and one.token == other.token:
                pair, contacts = (one.number, other.number), (one.contact, other.contact)
                race = self._races[pair] = races.get(pair) or Race(self._token_px, self._network)
                if pair not in races or frames[-1].at_s < max(each.landed_s for each in contacts) + SETTLED_S:
                    own, rivals = race.rivalries(contacts, (one.reading, other.reading), frames)
                    one.contact, other.contact = _with(one.contact, own), _with(other.contact, rivals)


def tokens_in_play(cards: Sequence[CardState], tokens: Collection[str]) -> Collection[str]:
    """Those that the cards in play show. If there is no such card, or one is unread, any token may be."""
    if not cards or not all(card.objects for card in cards):
        return tokens
    return {token for card in cards for token in card.objects}


def _with(contact: Contact, rivalry: Rivalry) -> Contact:
    return replace(contact, rivals=(*(r for r in contact.rivals if r.contact != rivalry.contact), rivalry))


def _was_a_hover(known: Contact, later: Contact) -> bool:
    """Whether what passed for a landing gives way to a later one."""
    is_soon = later.landed_s < known.landed_s + LONGEST_HOVER_S
    is_held = later.until_s > later.landed_s + later.sigma_s + OUTSTAYS_GRIP_S
    is_likelier = bool(later.seen) and later.chance > known.chance
    return is_likelier and (
        known.chance < STANDING_CHANCE or (known.chance < FINAL_CHANCE and is_soon and is_held)
    )


def _pointing(hand: HandState) -> complex:
    return complex(*hand.axis) / math.hypot(*hand.axis)


def _points_along(watch: _Watch, pointing: complex, within_rad: float) -> bool:
    return abs(cmath.phase(pointing / watch.pointing)) < within_rad
