"""Notices cards that arrive, wherever they are laid, beside or over older ones."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import cv2
import numpy as np

from vision.geometry import transformed
from vision.kinds import Array, Image, Mask, Side, Size, box_around
from vision.perceive.card_change import CardChange, Snapshot, Window, grown, lying_since_s, shrunk
from vision.perceive.card_face import CardFace, looks_like_a_card
from vision.perceive.card_outline import CardShapes
from vision.perceive.clarity import CLEARER
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation
from vision.states import CardState
from vision.steady import SteadyFrame, scaling
from vision.table import Piece, Table
from vision.table.finder import find_cards
from vision.table.pieces import outer_contours, painted

CARDS_KEPT = 4
WHOLE_EVERY_S = 0.6  # away from the cards, the table is only remembered, in case one is laid there
MIN_CARD_SHOWN = 0.55  # of a card, before it is read
AT_ONCE_S = 0.3  # outlines that arrive within this are of one card
PASSING_S = 3.0  # for so long, a new card that looks different may only be in a shadow
WITHIN_EDGE = 0.97  # the deck, which gives the outline, is a little wider than one card
USUAL_WIDTH = 2.0  # token widths, until a card has been seen


class CardTracker:
    def __init__(self, table: SteadyFrame) -> None:
        """`table` shows it without people."""
        self._step, image = table.full_per_work, table.work.copy()
        self._before = Snapshot(image, np.ones(image.shape[:2], np.uint8))
        self._last = Snapshot(image.copy(), self._before.is_card)
        self._shapes: CardShapes | None = None
        self._faces: list[CardFace] = []
        self._arrived: list[CardFace] = []  # at the last update
        self._ids, self._clarity = count(1), 0.0
        self._whole_at_s = -math.inf

    def use(self, table: Table, card: Piece | None, side: Side | None) -> None:
        """A newly learnt table, with any card's outline. Only cards on `side` are read closely."""
        self._table, self._token_px = table, table.token_px / self._step
        self._side = side
        self._shapes = CardShapes(table, card, self._step) if card else self._shapes
        for face in self._faces:
            face.clarity = 0.0  # it was measured against the old table's picture
        for face in self._arrived:
            face.start_over()

    def know(self, table: Table) -> None:
        """The same table, with more or better pictures. They may explain what the old ones did not."""
        self._table = table
        for face in self._faces:
            if face.is_on_top and not face.is_settled:
                face.reopen()

    @property
    def states(self) -> tuple[CardState, ...]:
        return tuple(face.state for face in self._faces if face.is_a_card)

    @property
    def pictures(self) -> list[tuple[str, Piece]]:
        """Each token that the latest cards show, with that card."""
        return [(token, face.piece) for face in self._faces for token in face.state.objects]

    def update(
        self, frames: Sequence[SteadyFrame], seen: Segmentation, tokens: Array, clarity: float
    ) -> bool:
        """Whether a card has arrived. `tokens` are the places of the tokens, and `clarity` is the frame's."""
        self._arrived, self._clarity = [], clarity
        for face in self._faces:
            if face.is_on_top and clarity > CLEARER * face.clarity > 0:
                face.reopen()
        frame, paper = frames[-1], self._paper(seen, tokens)
        windows = list(self._windows(paper, frame.work_px))
        now = Snapshot(self._last.image.copy(), _mask(paper, frame.work_px))
        if is_whole := frame.at_s >= self._whole_at_s + WHOLE_EVERY_S:
            self._whole_at_s = frame.at_s
        fresh = [np.s_[0 : frame.work_px[1], 0 : frame.work_px[0]]] if is_whole else windows
        for window in fresh:
            now.image[window] = self._view(frame, window)
        free = 1 - grown(_mask(seen.people, frame.work_px), 0.08 * self._token_px)
        explained = free.copy()
        for window in windows:
            parts = now.part(window), self._before.part(window), self._last.part(window)
            change = CardChange(*parts, free[window], self._token_px)
            explained[window] &= 1 - self._look(change, window, frames, seen)
        for window in fresh:
            cv2.copyTo(now.image[window], explained[window], self._before.image[window])
            cv2.copyTo(now.is_card[window], explained[window], self._before.is_card[window])
        self._last = now
        return any(looks_like_a_card(face.piece, seen) for face in self._arrived)

    @property
    def _card_px(self) -> int:
        """A card's width in the work picture."""
        return round(self._shapes.width_px / self._step if self._shapes else USUAL_WIDTH * self._token_px)

    def _view(self, frame: SteadyFrame, window: Window) -> Image:
        height, width = self._last.is_card[window].shape
        corner = np.array([[1, 0, window[1].start], [0, 1, window[0].start], [0, 0, 1]])
        return frame.patch(scaling(self._step) @ corner, (width, height))

    def _paper(self, seen: Segmentation, tokens: Array) -> Array:
        """The chance of a card in each cell. The segmenter may take part of a small card for a token."""
        either = seen.chances[Label.CARD] + seen.chances[Label.TOKEN]
        eighths = round(8 * 0.6 * self._table.token_px / seen.cell_px[0])
        for cell in ((tokens + 0.5) / seen.cell_px * 8 - 4).astype(int).tolist():
            cv2.circle(either, cell, eighths, 0, cv2.FILLED, shift=3)
        return np.asarray(np.maximum(either, seen.chances[Label.CARD]))

    def _windows(self, paper: Array, work_px: Size) -> Iterator[Window]:
        """Round each group of cards."""
        cell_px = np.divide(work_px, paper.shape[::-1])
        thickness = self._card_px / 4.5 / cell_px[0]
        cores = shrunk((paper > 0.5).view(np.uint8), thickness)
        for contour in outer_contours(grown(cores, thickness + 1.2 * self._token_px / cell_px[0])):
            left, top, width, height = (np.tile(cell_px, 2) * cv2.boundingRect(contour)).astype(int).tolist()
            yield np.s_[top : top + height, left : left + width]

    def _look(
        self, change: CardChange, window: Window, frames: Sequence[SteadyFrame], seen: Segmentation
    ) -> Mask:
        """Returns the changes that cannot be explained yet."""
        known, pending = np.zeros_like(change.free), np.zeros_like(change.free)
        for face in self._faces:
            if face.is_open and (shown := self._inside(face.piece)[window] & change.free).any():
                if change.looks_the_same(shown & face.seen[window]):
                    known |= self._gather(face, shown, window, frames[-1], seen)
                else:  # a blur or a shadow may pass
                    is_new = bool(face.state.objects) and frames[-1].at_s < face.state.since_s + PASSING_S
                    face.is_open = face.is_on_top = is_new or bool((change.moving & shown).any())
        change.explain(known)
        while (spot := change.largest(self._card_px)) is not None:
            piece = self._outline(change, spot, window, frames[-1])
            inside = self._inside(piece)[window] if piece else np.zeros_like(known)
            shown = inside & change.free
            if piece is None or shown.sum() < MIN_CARD_SHOWN * inside.sum():
                inside |= (near := change.around(spot, 0.75 * self._card_px))
                pending |= grown(near & (change.is_card | change.moving), 2)
            elif change.is_new_card(shown):
                known |= self._gather(self._arrive(piece, frames), shown, window, frames[-1], seen)
            change.explain(grown(inside, 2) | change.around(spot, self._card_px / 4))
        return np.asarray(pending & (1 - known))

    def _outline(
        self, change: CardChange, spot: tuple[int, int], window: Window, frame: SteadyFrame
    ) -> Piece | None:
        if not change.is_ready(spot, self._card_px):
            return None
        corner, to_table = np.array([window[1].start, window[0].start]), scaling(self._step)
        place = transformed(corner + spot, to_table)
        if self._shapes is None:
            crop = frame.crop(box := box_around(place, 1.5 * self._card_px * self._step))
            if not (pieces := find_cards(crop, (0, 0, crop.shape[1], crop.shape[0]), self._table.token_px)):
                return None
            self._shapes = CardShapes(self._table, Piece.of(pieces[0].outline + box[:2]), self._step)
        shape = self._shapes.at(place)
        reach = round(1.6 * shape.reach_px / self._step)
        left, top = np.maximum(np.subtract(spot, reach), 0)
        part = np.s_[top : spot[1] + reach, left : spot[0] + reach]
        centre, outline = shape.fit(*change.evidence(part), change.around(spot, 0.4 * self._card_px)[part])
        return Piece.of(transformed(corner + centre + (left, top), to_table) + WITHIN_EDGE * outline)

    def _arrive(self, piece: Piece, frames: Sequence[SteadyFrame]) -> CardFace:
        face = CardFace(next(self._ids), piece, lying_since_s(piece, frames), self._before.is_card.shape)
        for older in self._faces:
            # Two that came at once are two guesses at one card's outline, and either may prove right.
            is_apart = math.dist(older.piece.centre, piece.centre) > 1.4 * piece.radius_px
            older.is_on_top &= is_apart or face.state.since_s < older.state.since_s + AT_ONCE_S
            older.is_open &= older.is_on_top
        self._faces = [*self._faces[1 - CARDS_KEPT :], face]
        self._arrived.append(face)
        return face

    def _gather(
        self, face: CardFace, shown: Mask, window: Window, frame: SteadyFrame, seen: Segmentation
    ) -> Mask:
        whole = np.zeros_like(face.seen)
        whole[window] = shown
        face.gather(self._table, frame, seen, whole, self._side, self._clarity)
        return shown

    def _inside(self, piece: Piece) -> Mask:
        return painted(transformed(piece.outline, scaling(1 / self._step)), self._before.is_card.shape)


def _mask(chances: Array, size_px: Size) -> Mask:
    percent = cv2.resize(cv2.convertScaleAbs(chances, alpha=100), size_px)
    return np.asarray(percent > 40).view(np.uint8)
