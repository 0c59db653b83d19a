"""Compares a group of cards with how it lay before, in a way that light and shadow do not disturb."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Array, Image, Mask
from vision.steady import SteadyFrame
from vision.table import Piece
from vision.table.pieces import disc

Window = tuple[slice, slice]

INK = 0.2  # a picture is darker than its paper by this share, or more
SEAM = 0.08  # and a clear edge between two cards by this share
MIN_CHANGE = 0.03  # of a card's area: about one small picture
MIN_NEW_INK = 0.4  # of the ink on a new card has changed; a black picture may land on a black one
SAME_LOOK = 0.7  # a correlation
WEAK = 0.7  # the worth of new paper and of old ink, against changed ink and bare table


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The table at the work picture's size, and which parts of it are cards."""

    image: Image
    is_card: Mask

    def part(self, window: Window) -> "Snapshot":
        return Snapshot(self.image[window], self.is_card[window])


class CardChange:
    """All masks and places are those of one window of the work picture."""

    def __init__(self, now: Snapshot, before: Snapshot, last: Snapshot, free: Mask, token_px: float) -> None:
        """`before` is how things lay when all was explained, and `last` the look before this one."""
        self.free, self.is_card, self._image = free, now.is_card, now.image
        self._ink, self._ink_before = _ink(now.image, token_px), _ink(before.image, token_px)
        self.moving = _without_specks(_strongest(cv2.absdiff(self._ink, _ink(last.image, token_px))) > INK)
        # Bare table between two cards looks like ink once the second lies there, but has kept its colour.
        recoloured = _strongest(cv2.absdiff(now.image, before.image)) > INK / 2 * _strongest(before.image) + 3
        self._differs = (_strongest(cv2.absdiff(self._ink, self._ink_before)) > INK) & recoloured
        self._new_paper = shrunk(now.is_card & free & (1 - before.is_card) & recoloured, 1)
        self._bare = shrunk((1 - before.is_card) & ~recoloured, 1)
        self.unexplained = _without_specks(self._differs & (now.is_card & free > 0))

    def largest(self, card_px: int) -> tuple[int, int] | None:
        """The middle of the largest unexplained change, if it could be a new card."""
        if cv2.countNonZero(self.unexplained) < MIN_CHANGE * card_px**2:
            return None
        spread = cv2.GaussianBlur(self.unexplained.astype(np.float32), (0, 0), card_px / 4)
        _, share, _, (x, y) = cv2.minMaxLoc(spread)
        return (x, y) if share > 2 * MIN_CHANGE else None

    def is_ready(self, spot: tuple[int, int], card_px: int) -> bool:
        """Whether what lies there is still, and enough in view to be outlined."""
        near, core, paper = (
            self.around(spot, 0.75 * card_px),
            self.around(spot, 0.4 * card_px),
            self.free & self.is_card,
        )
        is_still = (self.moving & near & paper).sum() < (self.unexplained & near).sum() / 4
        return bool(is_still and (core & paper).sum() > WEAK * core.sum())

    def around(self, spot: tuple[int, int], radius_px: float) -> Mask:
        return np.asarray(cv2.circle(np.zeros_like(self.free), spot, round(radius_px), 1, cv2.FILLED))

    def evidence(self, part: Window) -> tuple[Array, Array]:
        """Where a new card should lie (positive) or cannot (negative), and where its edge may run."""
        free, ink = self.free[part] > 0, _strongest(self._ink[part])
        is_old = (ink > INK) & (grown(self._differs[part].view(np.uint8), 1) == 0)
        belongs = np.maximum(self.unexplained[part], WEAK * self._new_paper[part])
        belongs = belongs - free * (WEAK * is_old + (grown(self.is_card[part], 1) == 0) + self._bare[part])
        grey = cv2.cvtColor(self._image[part], cv2.COLOR_BGR2GRAY).astype(np.float32)
        edges = np.clip((1 - grey / (cv2.dilate(grey, np.ones((3, 3), np.uint8)) + 1)) / SEAM, 0, 1)
        # A picture's rim is an edge too, so only faint lines and the pile's own outline count.
        on_a_picture = shrunk(self.is_card[part], 2) & grown((ink > 2 * INK).view(np.uint8), 1)
        return belongs.astype(np.float32), (edges * free * (1 - on_a_picture)).astype(np.float32)

    def looks_the_same(self, where: Mask) -> bool:
        inner = shrunk(where, 2) > 0
        return not inner.any() or _correlation(self._ink[inner], self._ink_before[inner]) > SAME_LOOK

    def is_new_card(self, where: Mask) -> bool:
        """An outline that holds older pictures is not that of a card on top."""
        inked = (shrunk(where, 2) > 0) & (_strongest(self._ink) > 1.4 * INK)
        return not self.looks_the_same(where) and self._differs[inked].sum() >= MIN_NEW_INK * inked.sum()


def lying_since_s(piece: Piece, frames: Sequence[SteadyFrame]) -> float:
    """The first frame in which some half of the card lay as it does in the last."""
    spots = piece.centre + (piece.outline[::2] - piece.centre) * np.linspace(0.1, 0.85, 9)[:, None, None]
    around = np.arange(spots.shape[1])
    halves = [np.roll(around, turn)[: len(around) // 2] for turn in around[::3]]
    now, since_s = frames[-1].sample(spots).astype(np.float32), frames[-1].at_s
    for frame in frames[-2::-1]:
        then = frame.sample(spots).astype(np.float32)
        if all(_correlation(now[:, half], then[:, half]) < SAME_LOOK for half in halves):
            break
        since_s = frame.at_s
    return since_s


def grown(mask: Mask, by_px: float) -> Mask:
    return cv2.dilate(mask, disc(by_px))


def shrunk(mask: Mask, by_px: float) -> Mask:
    return cv2.erode(mask, disc(by_px))


def _ink(image: Image, token_px: float) -> Array:
    """How much darker than the paper round it each pixel is, by colour: the same in any light."""
    soft = cv2.GaussianBlur(image, (3, 3), 0.8)
    paper = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, np.ones((round(0.7 * token_px) | 1,) * 2, np.uint8))
    return np.asarray(1 - cv2.divide(soft, paper, dtype=cv2.CV_32F).clip(0, 1))


def _strongest(colours: Array) -> Array:
    return np.asarray(np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2]))


def _without_specks(where: Array) -> Mask:
    return cv2.morphologyEx(where.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))


def _correlation(one: Array, other: Array) -> float:
    one, other = (each.reshape(-1, 3) - each.reshape(-1, 3).mean(axis=0) for each in (one, other))
    return float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
