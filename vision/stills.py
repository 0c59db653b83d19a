"""Keeps the pictures and the sound that back up each observation."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.kinds import Box, Image, Point, Size
from vision.observations import CardSeen, DoubtSeen, FinishSeen, OrderSeen, PressSeen, RoundSeen, Still
from vision.perceive.contacts import LOOK_BACK_S
from vision.perceive.slaps import SlapDetector
from vision.states import Contact, FrameState, Layout
from vision.steady import SteadyFrame

WIDEST_PX = 960
JPEG_QUALITY = 82
CARD_REACH, FINISH_REACH = 0.85, 2.6  # each way: in card widths, and in token widths
FINISH_BEFORE_S, FINISH_AFTER_S = 0.11, 0.14
FILM_SIGMAS, FILM_SPARE_S = 3, 0.03  # a landing's time may yet be corrected by so much
MOST_FRAMES, MOST_KEPT = 24, 150  # in one photo finish, and for one token in a round
SOUND_STEPS = 400
MOMENT_EVERY_S, MOMENTS_KEPT = 0.25, 120  # of each of the card's tokens, in case it comes into doubt
AROUND_DOUBT_S = (-0.3, 0.0, 0.3, 0.8)


def still(at_s: float, image: Image, box: Box) -> Still:
    shrink = WIDEST_PX / max(image.shape)
    if shrink < 1:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return Still(
        at_s, box, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    )


class EvidenceCollector:
    """For one round."""

    def __init__(self, layout: Layout, sound: SlapDetector) -> None:
        self._layout, self._sound = layout, sound
        self._card: tuple[object, Still] | None = None
        self._table: SteadyFrame | None = None  # when most hands were on the card's tokens
        self._most_hands = 0
        self._moments: dict[str, list[Still]] = defaultdict(list)
        self._moment_at_s = -math.inf
        self._films: dict[str, tuple[Box, dict[float, Still]]] = {}

    def see(
        self, state: FrameState, frames: Sequence[SteadyFrame], card: tuple[Point, Collection[str]]
    ) -> None:
        """`card` is the place of the round's card, and its objects as far as they are read."""
        frame, (place, objects) = frames[-1], card
        if self._card is None or self._card[0] != card:
            box = _box(place, CARD_REACH * self._layout.card_px, frame.size_px)
            self._card = card, still(frame.at_s, frame.crop(box), box)
        if state.at_s >= self._moment_at_s + MOMENT_EVERY_S:
            self._moment_at_s = state.at_s
            for token in {*objects, self._layout.moose}:
                self._keep_moment(self._moments[token], state.tokens[token].place, frame)
        hands = sum(contact.token in objects for contact in state.contacts)
        for contact in state.contacts:
            if contact.token in objects and state.at_s < contact.landed_s + LOOK_BACK_S:
                self._film(contact, state.tokens[contact.token].place, frames)
        if self._table is None or hands > self._most_hands:
            self._table, self._most_hands = frame, hands

    def with_picture(self, card: CardSeen) -> CardSeen:
        return replace(card, picture=self._card[1]) if self._card else card

    def with_evidence(
        self, seen: RoundSeen, presses: Sequence[PressSeen], sound_offset_s: float
    ) -> RoundSeen:
        """`presses` are all of the round's, with those that were reported before."""
        finishes = tuple(
            self._finish(token, sorted(press.at_s for press in on_token), sound_offset_s)
            for token in self._films
            if (on_token := [p for p in presses if p.token == token]) and len({p.seat for p in on_token}) > 1
        )
        picture = self._table_picture() if self._table else seen.picture
        orders = tuple(_on_a_frame(order, finishes) for order in seen.orders)
        return replace(seen, orders=orders, finishes=finishes, picture=picture)

    def with_moment(self, doubt: DoubtSeen) -> DoubtSeen:
        """A doubt about the whole round shows the table, and one about a token shows that token's place."""
        if moments := self._moments.get(doubt.token or ""):
            near = (
                min(moments, key=lambda m: abs(m.at_s - doubt.at_s - later_s)) for later_s in AROUND_DOUBT_S
            )
            return replace(doubt, frames=tuple(dict.fromkeys(near)))
        return replace(doubt, frames=(self._table_picture(),)) if self._table else doubt

    def moments_only(self) -> "EvidenceCollector":
        """What a doubt that comes after the round still needs. The rest takes much memory."""
        kept = EvidenceCollector(self._layout, self._sound)
        kept._moments = self._moments
        return kept

    def _table_picture(self) -> Still:
        frame = self._table
        assert frame is not None
        return still(frame.at_s, frame.view(frame.work_px), (0, 0, *frame.size_px))

    def _keep_moment(self, moments: list[Still], place: Point, frame: SteadyFrame) -> None:
        if len(moments) < MOMENTS_KEPT:
            reach_px = FINISH_REACH * self._layout.token_px
            box = moments[0].box if moments else _box(place, reach_px, frame.size_px)
            moments.append(still(frame.at_s, frame.crop(box, full_size=False), box))

    def _film(self, contact: Contact, place: Point, frames: Sequence[SteadyFrame]) -> None:
        box = _box(place, FINISH_REACH * self._layout.token_px, frames[-1].size_px)
        box, crops = self._films.setdefault(contact.token, (box, {}))
        spare_s = FILM_SIGMAS * contact.sigma_s + FILM_SPARE_S
        from_s = max(contact.landed_s - FINISH_BEFORE_S - spare_s, frames[-1].at_s - LOOK_BACK_S)
        for frame in frames:
            is_near = from_s < frame.at_s < contact.landed_s + FINISH_AFTER_S + spare_s
            if is_near and frame.at_s not in crops and len(crops) < MOST_KEPT:
                crops[frame.at_s] = still(frame.at_s, frame.crop(box, frame.has_full_size), box)

    def _finish(self, token: str, landings_s: Sequence[float], sound_offset_s: float) -> FinishSeen:
        """The first two landings decide the race, so frames around those go first."""
        _, crops = self._films[token]
        near = [t for at_s in landings_s for t in crops if -FINISH_BEFORE_S <= t - at_s <= FINISH_AFTER_S]
        frames = tuple(crops[at_s] for at_s in sorted(list(dict.fromkeys(near))[:MOST_FRAMES]))
        from_s, to_s = landings_s[0] - 2 * FINISH_BEFORE_S, landings_s[-1] + 2 * FINISH_AFTER_S
        step_s = (to_s - from_s) / SOUND_STEPS
        peaks = self._sound.peaks(from_s + sound_offset_s, to_s + sound_offset_s, step_s)
        return FinishSeen(token, frames, from_s, step_s, peaks)


def _on_a_frame(order: OrderSeen, finishes: Sequence[FinishSeen]) -> OrderSeen:
    """Dated to the frame of its photo finish that is nearest to the moment that proves it."""
    times_s = (frame.at_s for finish in finishes if finish.token == order.token for frame in finish.frames)
    return replace(order, at_s=min(times_s, key=lambda at_s: abs(at_s - order.at_s), default=order.at_s))


def _box(centre: Point, reach_px: float, size_px: Size) -> Box:
    """A square within the picture."""
    side = min(round(2 * reach_px), *size_px)
    left, top = (
        np.clip(np.round(np.subtract(centre, side / 2)), 0, np.subtract(size_px, side)).astype(int).tolist()
    )
    return left, top, left + side, top + side
