"""Compares a group of cards with how it lay before, in a way that light and shadow do not disturb."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.kinds import Array, Image, Mask
from vision.steady import SteadyFrame
from vision.table import Piece
from vision.table.pieces import disc

Window = tuple[slice, slice]

INK = 0.2  # a picture is darker than its paper by this share, or more
CLEAR_SEAM = 0.08  # and a clear edge between two cards by this share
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
        self._before, self._last, self._token_px = before, last, token_px
        # Bare table between two cards looks like ink once the second lies there, but has kept its colour.
        least = cv2.convertScaleAbs(_strongest(before.image), alpha=INK / 2, beta=2.5)
        self._recoloured = _strongest(cv2.absdiff(now.image, before.image)) > least
        self._candidates: Mask = now.is_card & free & self._recoloured
        self._explained = np.zeros_like(free)

    # Mostly nothing has changed, and then none of the following is needed.

    @cached_property
    def moving(self) -> Mask:
        ink_last = _ink(self._last.image, self._token_px)
        return _without_specks(_strongest(cv2.absdiff(self._ink, ink_last)) > INK)

    @cached_property
    def _ink(self) -> Array:
        return _ink(self._image, self._token_px)

    @cached_property
    def _ink_before(self) -> Array:
        return _ink(self._before.image, self._token_px)

    @cached_property
    def _differs(self) -> Array:
        return (_strongest(cv2.absdiff(self._ink, self._ink_before)) > INK) & self._recoloured

    @property
    def unexplained(self) -> Mask:
        return np.asarray(_without_specks(self._candidates & self._differs) & (1 - self._explained))

    def explain(self, where: Mask) -> None:
        self._explained |= where

    def largest(self, card_px: int) -> tuple[int, int] | None:
        """The middle of the largest unexplained change, if it could be a new card."""
        least = MIN_CHANGE * card_px**2
        if (
            cv2.countNonZero(self._candidates) < least
            or cv2.countNonZero(changed := self.unexplained) < least
        ):
            return None
        spread: Array = changed.astype(np.float32)
        for _ in range(3):  # as good as a Gaussian of a quarter of a card, and far quicker
            spread = cv2.blur(spread, (card_px // 2 | 1,) * 2)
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
        was_table = 1 - self._before.is_card[part]
        new_paper = shrunk(was_table & self._candidates[part], 1)
        bare = shrunk(was_table & ~self._recoloured[part], 1)
        belongs = np.maximum(self.unexplained[part], WEAK * new_paper)
        belongs = belongs - free * (WEAK * is_old + (grown(self.is_card[part], 1) == 0) + bare)
        grey = cv2.cvtColor(self._image[part], cv2.COLOR_BGR2GRAY).astype(np.float32)
        edges = np.clip((1 - grey / (cv2.dilate(grey, np.ones((3, 3), np.uint8)) + 1)) / CLEAR_SEAM, 0, 1)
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
    return cv2.divide(cv2.subtract(paper, soft), paper + (paper == 0), dtype=cv2.CV_32F)


def _strongest(colours: Array) -> Array:
    blue, green, red = cv2.split(colours)
    return cv2.max(cv2.max(blue, green), red)


def _without_specks(where: Array) -> Mask:
    return cv2.morphologyEx(where.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))


def _correlation(one: Array, other: Array) -> float:
    one, other = (each.reshape(-1, 3) - each.reshape(-1, 3).mean(axis=0) for each in (one, other))
    return float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
