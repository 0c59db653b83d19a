"""Notices cards that arrive, wherever they are laid, and gathers each one's pictures over several frames."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import cv2
import numpy as np

from vision.kinds import Array, Box, Image, Mask, Side, Size, as_point
from vision.perceive.card_outline import CardShape
from vision.perceive.channels import Label
from vision.perceive.segmenter import Segmentation
from vision.states import CardState
from vision.steady import SteadyFrame
from vision.table import CardReading, Piece, Table, read_card
from vision.table.finder import find_cards
from vision.table.pieces import disc, outer_contours, painted

CARDS_KEPT = 4
INK, CHANGED_INK = 0.18, 0.2  # shares of the paper's brightness
SEAM = 0.08  # a clear edge between two cards is this much darker than their paper
MIN_CHANGE = 0.03  # of a card's area: about one small picture
MIN_SHOWN, ALL_SHOWN = 0.55, 0.97
MIN_NEW_INK = 0.4  # a black picture may land on a black one
SAME_LOOK = 0.7  # a correlation
SAME_PICTURE_PLACE = 0.14  # card widths
WITHIN_EDGE = 0.97  # the deck, which gives the outline, is a little wider than one card
MOST_READINGS, READ_EVERY_S = 6, 0.2
SURE = 0.5  # see CardReading.sureness


@dataclass(eq=False)
class _Card:
    id: int
    piece: Piece
    since_s: float
    seen: Mask  # the parts of the work picture in which it has shown
    readings: list[CardReading] = field(default_factory=list)
    attempts: int = 0
    read_at_s: float = -math.inf
    is_open: bool = True  # it still lies there, and has more to show
    state: CardState | None = None


class _Sight:
    """One look at the cards, in the work picture, beside how they lay before."""

    def __init__(
        self,
        image: Image,
        before: Image,
        last: Image,
        is_card: Mask,
        was_card: Mask,
        free: Mask,
        token_px: float,
    ) -> None:
        self.image, self.free, self.is_card = image, free, is_card
        self.new_paper = cv2.erode(is_card & free & (1 - was_card), disc(1))
        self.ink, self.ink_before = ink_of(image, token_px), ink_of(before, token_px)
        moving = (_strongest(cv2.absdiff(self.ink, ink_of(last, token_px))) > CHANGED_INK).view(np.uint8)
        self.moving = cv2.morphologyEx(moving, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        self.differs = _strongest(cv2.absdiff(self.ink, self.ink_before)) > CHANGED_INK


class CardTracker:
    def __init__(self, frame: SteadyFrame, picture: Image, side: Side) -> None:
        """`picture` is the table without people, at full size. Only cards that show `side` are read closely."""
        self._step, self._side = frame.full_per_work, side
        self._before = cv2.resize(picture, frame.work_px, interpolation=cv2.INTER_AREA)
        self._last = self._before.copy()
        self._was_card = np.ones(self._before.shape[:2], np.uint8)
        self._shape: CardShape | None = None
        self._cards: list[_Card] = []
        self._ids = count(1)

    def use(self, table: Table) -> None:
        self._table, self._token_px = table, table.token_px / self._step
        self._shape = self._shape_of(table.cards[0]) if table.cards else self._shape

    @property
    def states(self) -> tuple[CardState, ...]:
        return tuple(card.state for card in self._cards if card.state)

    @property
    def is_reading(self) -> bool:
        return any(card.is_open for card in self._cards)

    def update(
        self, frames: Sequence[SteadyFrame], seen: Segmentation, tokens: Array, refresh: Callable[[], object]
    ) -> None:
        """`tokens` are the places of the tokens.

        `refresh` is called before a new card is read, and may give it a newer table to `use`.
        """
        frame, self._refresh, self._seen = frames[-1], refresh, seen
        image = frame.view(frame.work_px)
        # The segmenter may take part of a small card for a token, but the tokens are known.
        paper = seen.chances[Label.CARD] + seen.chances[Label.TOKEN]
        for cell in ((tokens + 0.5) / seen.cell_px * 8 - 4).astype(int).tolist():
            cv2.circle(
                paper, cell, round(8 * 0.6 * self._table.token_px / seen.cell_px[0]), 0, cv2.FILLED, shift=3
            )
        paper = np.maximum(paper, seen.chances[Label.CARD])
        is_card, people = (
            np.asarray(cv2.resize(each, frame.work_px) > 0.4).view(np.uint8) for each in (paper, seen.people)
        )
        free = 1 - cv2.dilate(people, disc(0.08 * self._token_px))
        keep = np.zeros_like(free)
        for window in self._windows(paper, frame.work_px):
            parts = (
                each[window] for each in (image, self._before, self._last, is_card, self._was_card, free)
            )
            keep[window] |= self._look(_Sight(*parts, self._token_px), window, frames)
        cv2.copyTo(image, free & (1 - keep), self._before)
        cv2.copyTo(is_card, free & (1 - keep), self._was_card)
        self._last = image

    def _windows(self, paper: Array, work_px: Size) -> Iterator[tuple[slice, slice]]:
        """Round each group of cards, in the work picture."""
        cells_per_px = paper.shape[1] / work_px[0]
        solid = cv2.morphologyEx(
            (paper > 0.5).view(np.uint8),
            cv2.MORPH_OPEN,
            disc(0.22 * self._width_px / self._step * cells_per_px),
        )
        for contour in outer_contours(cv2.dilate(solid, disc(1.2 * self._token_px * cells_per_px))):
            left, top, width, height = (
                np.multiply(cv2.boundingRect(contour), np.tile(np.divide(work_px, paper.shape[::-1]), 2))
                .astype(int)
                .tolist()
            )
            yield np.s_[top : top + height, left : left + width]

    def _look(self, sight: _Sight, window: tuple[slice, slice], frames: Sequence[SteadyFrame]) -> Mask:
        """Returns the changes that are not explained yet, which stay out of the picture of how things lay."""
        frame, corner = frames[-1], np.array([window[1].start, window[0].start])
        changed = (sight.differs & (sight.is_card & sight.free > 0)).view(np.uint8)
        changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        for card in self._cards:
            inside = self._inside(card.piece, corner, changed.shape) & sight.free
            if not card.is_open or not inside.any():
                continue
            if not _looks_the_same(sight, inside & card.seen[window]):
                card.is_open = bool((sight.moving & inside).any())  # a blur or a shadow may pass
            else:
                self._gather(card, inside, window, frame)
                changed &= 1 - inside
        pending = np.zeros_like(changed)
        while (spot := self._largest_change(changed)) is not None:
            width = round(self._width_px / self._step)
            near = cv2.circle(np.zeros_like(changed), spot, round(0.75 * width), 1, cv2.FILLED)
            is_still = (sight.moving & near & sight.free & sight.is_card).sum() < 0.25 * (
                changed & near
            ).sum()
            core = cv2.circle(np.zeros_like(changed), spot, round(0.4 * width), 1, cv2.FILLED)
            is_open = (core & sight.free & sight.is_card).sum() > 0.7 * core.sum()
            piece = self._fit(sight, changed, spot, corner, frame) if is_still and is_open else None
            inside = near if piece is None else self._inside(piece, corner, changed.shape)
            if piece is None or (inside & sight.free).sum() < MIN_SHOWN * inside.sum():
                pending |= cv2.dilate(near & (sight.is_card | sight.moving), disc(2))
                changed &= 1 - near
            elif not _looks_the_same(sight, inside & sight.free) and _is_mostly_new(
                sight, inside & sight.free
            ):
                self._arrive(piece, inside & sight.free, window, frames)
            changed &= 1 - cv2.dilate(inside, disc(2))
            cv2.circle(changed, spot, width // 4, 0, cv2.FILLED)
        return pending

    @property
    def _width_px(self) -> float:
        return self._shape.width_px if self._shape else 2 * self._table.token_px

    def _largest_change(self, changed: Mask) -> tuple[int, int] | None:
        width = round(self._width_px / self._step)
        if cv2.countNonZero(changed) < MIN_CHANGE * width**2:
            return None
        _, share, _, (x, y) = cv2.minMaxLoc(cv2.GaussianBlur(changed.astype(np.float32), (0, 0), width / 4))
        return (x, y) if share > 2 * MIN_CHANGE else None

    def _fit(
        self, sight: _Sight, changed: Mask, spot: tuple[int, int], corner: Array, frame: SteadyFrame
    ) -> Piece | None:
        if self._shape is None:
            box = self._box(self._to_table(corner + spot), 1.5 * self._width_px)
            pieces = find_cards(
                frame.crop(box), (0, 0, box[2] - box[0], box[3] - box[1]), self._table.token_px
            )
            if not pieces:
                return None
            self._shape = self._shape_of(pieces[0])
        reach = round(1.6 * self._shape.reach_px / self._step)
        left, top = np.maximum(np.subtract(spot, reach), 0)
        part = np.s_[top : spot[1] + reach, left : spot[0] + reach]
        free, ink = sight.free[part] > 0, _strongest(sight.ink[part])
        is_card = cv2.dilate(sight.is_card[part], disc(1)) > 0
        is_old = (ink > INK) & (cv2.dilate(sight.differs[part].view(np.uint8), disc(1)) == 0)
        belongs = (
            np.maximum(changed[part], 0.7 * sight.new_paper[part])
            - 0.7 * (free & is_old)
            - 1.0 * (free & ~is_card)
        )
        grey = cv2.cvtColor(sight.image[part], cv2.COLOR_BGR2GRAY).astype(np.float32)
        lit = cv2.dilate(grey, np.ones((3, 3), np.uint8))
        # A picture's rim is an edge too, so only faint lines and the pile's own outline count in full.
        edges = np.clip((1 - grey / (lit + 1)) / SEAM, 0, 1) * free
        edges *= np.where(
            cv2.erode(sight.is_card[part], disc(2)) & cv2.dilate((ink > 2 * INK).view(np.uint8), disc(1)),
            0,
            1,
        )
        centre, outline = self._shape.fit(belongs.astype(np.float32), edges.astype(np.float32))
        return Piece.of(self._to_table(corner + centre + (left, top)) + WITHIN_EDGE * outline)

    def _arrive(
        self, piece: Piece, shown: Mask, window: tuple[slice, slice], frames: Sequence[SteadyFrame]
    ) -> None:
        self._refresh()
        card = _Card(
            next(self._ids), piece, _lying_since_s(piece, frames), np.zeros(self._before.shape[:2], np.uint8)
        )
        for older in self._cards:
            older.is_open &= math.dist(older.piece.centre, piece.centre) > 0.8 * self._width_px
        self._cards = [*self._cards[1 - CARDS_KEPT :], card]
        self._gather(card, shown, window, frames[-1])

    def _gather(self, card: _Card, shown: Mask, window: tuple[slice, slice], frame: SteadyFrame) -> None:
        area = math.pi * (card.piece.radius_px / self._step) ** 2
        shows_more = (shown & (1 - card.seen[window])).sum() > (1 - ALL_SHOWN) * area
        is_clear = shown.sum() > ALL_SHOWN * area
        # The same view is read again ever more rarely, in case a blur or a shadow has passed.
        wait_s = READ_EVERY_S * (1 if shows_more else 2**card.attempts)
        if frame.at_s < card.read_at_s + wait_s:
            return
        card.seen[window] |= shown
        card.read_at_s, card.attempts = frame.at_s, card.attempts + 1
        box = self._box(np.array(card.piece.centre), 1.7 * card.piece.radius_px)
        local = Piece.of(card.piece.outline - box[:2])
        places = np.mgrid[box[1] : box[3], box[0] : box[2]][::-1].transpose(1, 2, 0)
        hidden = (self._seen.at(self._seen.people, places) > 0.5).view(np.uint8)
        if reading := read_card(self._table, frame.crop(box), local, hidden):
            card.readings.append(reading)
        is_sure = bool(reading and is_clear and reading.whole and reading.sureness > SURE)
        is_deck = bool(reading and is_clear and reading.side != self._side)
        card.is_open = not (is_sure or is_deck) and card.attempts < (
            MOST_READINGS if card.readings else MOST_READINGS // 2
        )
        card.state = CardState(
            id=card.id,
            place=as_point(np.array(card.piece.centre)),
            since_s=card.since_s,
            side=_side(card.readings),
            objects=reading.objects if reading and is_sure else _voted(card.readings, self._width_px),
            whole=bool(card.seen.sum() > ALL_SHOWN * area and any(each.whole for each in card.readings)),
            final=not card.is_open,
        )

    def _shape_of(self, card: Piece) -> CardShape:
        return CardShape(self._table, card.outline - card.centre, self._step)

    def _inside(self, piece: Piece, corner: Array, shape: tuple[int, ...]) -> Mask:
        return painted((piece.outline + 0.5) / self._step - 0.5 - corner, shape)

    def _to_table(self, place: Array) -> Array:
        return np.asarray((place + 0.5) * self._step - 0.5)

    def _box(self, centre: Array, reach_px: float) -> Box:
        left, top, right, bottom = np.concatenate([centre - reach_px, centre + reach_px]).astype(int).tolist()
        return left, top, right, bottom


def ink_of(image: Image, token_px: float) -> Array:
    """How much darker than the paper round it each pixel is, by colour: the same in any light."""
    soft = cv2.GaussianBlur(image, (3, 3), 0.8)
    paper = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, np.ones((round(0.7 * token_px) | 1,) * 2, np.uint8))
    return np.asarray(1 - cv2.divide(soft, paper, dtype=cv2.CV_32F).clip(0, 1))


def _strongest(colours: Array) -> Array:
    return np.asarray(np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2]))


def _looks_the_same(sight: _Sight, where: Mask) -> bool:
    inner = cv2.erode(where, disc(2)) > 0
    return not inner.any() or _correlation(sight.ink[inner], sight.ink_before[inner]) > SAME_LOOK


def _is_mostly_new(sight: _Sight, where: Mask) -> bool:
    """An outline that holds older pictures is not that of a card on top."""
    inked = (cv2.erode(where, disc(2)) > 0) & (_strongest(sight.ink) > 1.5 * INK)
    return bool(sight.differs[inked].sum() >= MIN_NEW_INK * inked.sum())


def _correlation(one: Array, other: Array) -> float:
    one, other = one - one.mean(axis=0), other - other.mean(axis=0)
    return float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))


def _lying_since_s(piece: Piece, frames: Sequence[SteadyFrame]) -> float:
    """The first frame in which a good part of it lay as it does now."""
    spots = piece.centre + (piece.outline[::2] - piece.centre) * np.linspace(0.1, 0.85, 9)[:, None, None]
    now = frames[-1].sample(spots).astype(np.float32)
    since_s = frames[-1].at_s
    for frame in frames[-2::-1]:
        then = frame.sample(spots).astype(np.float32)
        halves = (
            np.roll(np.arange(spots.shape[1]), turn)[: spots.shape[1] // 2]
            for turn in range(0, spots.shape[1], 3)
        )
        if (
            max(_correlation(now[:, half].reshape(-1, 3), then[:, half].reshape(-1, 3)) for half in halves)
            < SAME_LOOK
        ):
            break
        since_s = frame.at_s
    return since_s


def _side(readings: Sequence[CardReading]) -> Side | None:
    sides = [reading.side for reading in readings]
    return max(sides, key=sides.count) if sides else None


def _voted(readings: Sequence[CardReading], width_px: float) -> tuple[str, ...]:
    """For each place on the card, the picture that was read there most surely and most often."""
    votes: dict[str, float] = defaultdict(float)
    places: dict[str, tuple[float, float]] = {}
    for picture in sorted(
        (each for reading in readings for each in reading.pictures), key=lambda each: each.sureness
    ):
        votes[picture.token] += picture.sureness**2
        places[picture.token] = picture.centre
    chosen: list[str] = []
    for token in sorted(votes, key=lambda token: -votes[token]):
        is_free = all(
            math.dist(places[token], places[other]) > SAME_PICTURE_PLACE * width_px for other in chosen
        )
        if is_free and votes[token] > 0.03 * len(readings):
            chosen.append(token)
    return tuple(chosen)
