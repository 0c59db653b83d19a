"""Runs the small network that labels a picture, and gathers its votes into hands and tokens.

Each cell of a hand votes for that hand's tip, and each cell of a token for its centre. So a hand or
a token is found even when most of it is covered. models/README.md describes the network.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from vision.kinds import Array, Image, Point, Size
from vision.networks import Network, from_picture
from vision.segmenter import channels
from vision.segmenter.channels import Label

HAND_PX = 62  # the length of a hand in the network's input that it was trained on most
SIDE_MULTIPLE_PX, LONG_SIDES_PX = 32, (192, 608)
# A dim picture is brightened until this share of it is as white as this level.
WHITE_SHARE, INPUT_WHITE_LEVEL = 0.005, 225
MAX_INPUT_GAIN = 4.0

# Votes for one hand agree on its tip, and on its axis, within these shares of its length.
TIP_AGREEMENT, AXIS_AGREEMENT = 0.3, 0.4
MIN_HAND_AREA = 0.04  # in square hand lengths: three fingertips. A whole hand has about 0.35
SHORTEST = 0.8  # of the usual length: a shorter hand's area is measured against this
MIN_VOTES, HINT = 3, 0.03
MAX_TIP_ERROR, MIN_LENGTH = 0.3, 0.55  # of a vote, in the length that the network knows best
CENTRE_AGREEMENT, MIN_TOKEN_AREA = 0.3, 0.2  # of a token's width, and of its area


@dataclass(frozen=True, eq=False)
class HandDetection:
    tip: Array
    axis: Array  # from the wrist to where the outstretched fingers would end
    forearm: Array  # unit vector from the elbow to the wrist
    cells: Array  # the places at which it shows, the surest first
    area: float  # of what shows, in square hand lengths
    tip_error: float  # as the network expects it, in hand lengths
    is_confirmed: bool = False  # by MediaPipe

    @cached_property
    def length_px(self) -> float:
        return math.hypot(*self.axis.tolist())

    @cached_property
    def middle(self) -> Point:
        """Of what shows."""
        x, y = self.cells.mean(axis=0).tolist()
        return x, y


class Segmentation:
    """The network's answer for one picture. Places are in pixels of the full picture."""

    def __init__(self, output: Array, full_px: Size) -> None:
        self.cell_px: Array = np.divide(full_px, output.shape[:0:-1])  # a cell's width and height
        self.full_px, self._output = full_px, output
        self.input_px: Size = output.shape[2] * channels.STRIDE_PX, output.shape[1] * channels.STRIDE_PX
        self._to_cells = np.column_stack([np.diag(1 / self.cell_px), 0.5 / self.cell_px - 0.5])
        odds = np.exp(output[channels.LABELS] - output[channels.LABELS].max(axis=0))
        self.chances: Array = odds / odds.sum(axis=0)  # by label, row and column

    @cached_property
    def people(self) -> Array:
        """For each cell, the chance that a hand, an arm or a head hides the table."""
        return np.asarray(self.chances[Label.HAND : Label.BODY + 1].sum(axis=0))

    @cached_property
    def near_bodies(self) -> Array:
        """For each cell, the chance that a head or a shoulder is within a quarter of a hand's length."""
        return cv2.dilate(
            self.chances[Label.BODY], np.ones((HAND_PX // channels.STRIDE_PX // 2 | 1,) * 2, np.uint8)
        )

    def at(self, layer: Array, places: Array) -> Array:
        """A layer's values at places shaped (rows, columns, 2)."""
        cells = cv2.transform(places.astype(np.float32), self._to_cells)
        return cv2.remap(layer, cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def shares(self, places: Array, weights: Array) -> Array:
        """For each row of places, each label's chance, summed with those weights."""
        return np.hstack(
            [weights @ self.at(cv2.merge(list(three)), places) for three in np.split(self.chances, 2)]
        )

    @cached_property
    def hands(self) -> list[HandDetection]:
        places, chances, values = self._cells(Label.HAND)
        tips = places + values[:, channels.TO_TIP] * self._unit_px
        axes = values[:, channels.HAND_AXIS] * self._unit_px
        usual_px = HAND_PX / channels.STRIDE_PX * float(self.cell_px.mean())
        errors = np.exp(values[:, channels.TIP_LOG_ERROR]) * self._unit_px.mean() / usual_px
        lengths = np.hypot(*axes.T) / usual_px
        # Between two hands, or on what is none, the network hedges: its axis is short and its tip unsure.
        (voters,) = np.nonzero((errors < MAX_TIP_ERROR) & (lengths > MIN_LENGTH))
        votes = np.hstack([tips / TIP_AGREEMENT, axes / AXIS_AGREEMENT])[voters] / usual_px
        least_px = (SHORTEST * usual_px) ** 2
        fewest = math.ceil(MIN_HAND_AREA * least_px / self.cell_px.prod())
        clusters = _clusters(votes, (chances / errors)[voters], np.maximum(lengths[voters], 1), fewest)
        if not clusters:
            return []
        # All hands' cells in one list, each hand's together and the surest first.
        groups = [each[np.argsort(-chances[each])] for each in (voters[cluster] for cluster in clusters)]
        members, starts = np.concatenate(groups), np.cumsum([0, *map(len, groups[:-1])])
        places, tips, chances, errors = places[members], tips[members], chances[members], errors[members]
        weights = chances / errors**2
        # The cells by the wrist see the forearm, and those by the fingers do not.
        by_wrist = np.square(tips - places).sum(axis=1) * chances + 1e-6
        each_hand = zip(
            np.split(places, starts[1:]),
            _means(tips, weights**1.5, starts),
            _means(axes[members], chances / errors, starts),
            _means(values[members, channels.FOREARM], by_wrist, starts),
            _means(errors[:, None], weights, starts)[:, 0].tolist(),
            (np.add.reduceat(chances, starts) * self.cell_px.prod()).tolist(),
            strict=True,
        )
        hands = []
        for cells, tip, axis, forearm, error, area_px in each_hand:
            length_px = math.hypot(*axis.tolist())
            if (area := area_px / max(length_px**2, least_px)) > MIN_HAND_AREA:
                # The tip lies no further back than the hand is seen to reach.
                reach = (np.sort(cells @ axis)[-MIN_VOTES] - tip @ axis) / length_px**2
                forearm = forearm / (math.hypot(*forearm.tolist()) + 1e-6)
                hands.append(HandDetection(tip + max(0, reach) * axis, axis, forearm, cells, area, error))
        return hands

    def tokens(self, width_px: float) -> tuple[Array, Array]:
        """Their centres, and the areas that show, given about how wide one is.

        They are many, so their votes are counted on a grid.
        """
        places, chances, values = self._cells(Label.TOKEN)
        centres = places + values[:, channels.TO_CENTRE] * self._unit_px
        weights = chances * np.exp(-values[:, channels.CENTRE_LOG_ERROR])
        rows, columns = self.people.shape
        x, y = np.clip(2 * centres / self.cell_px, 0, (2 * columns - 1, 2 * rows - 1)).astype(int).T
        counts: Array = np.bincount(y * 2 * columns + x, weights, 4 * rows * columns).reshape(2 * rows, -1)
        counts = cv2.GaussianBlur(counts.astype(np.float32), (5, 5), 1.0)
        is_peak = (counts > 0) & (counts == cv2.dilate(counts, np.ones((5, 5), np.uint8)))
        peaks = (
            (np.column_stack(np.divmod(np.flatnonzero(is_peak), 2 * columns)[::-1]) + 0.5) * self.cell_px / 2
        )
        if not len(peaks):
            return peaks, np.zeros(0)
        nearest = (np.square(peaks).sum(axis=1) - centres @ (2 * peaks.T)).argmin(axis=1)
        away_px = np.hypot(*(centres - peaks[nearest]).T)
        is_near = away_px < CENTRE_AGREEMENT * width_px
        areas_px, totals, *sums = (
            np.bincount(nearest, each * is_near, len(peaks))
            for each in (chances * self.cell_px.prod(), weights, *(weights * centres.T))
        )
        (kept,) = np.nonzero(areas_px > MIN_TOKEN_AREA * math.pi / 4 * width_px**2)
        return np.column_stack(sums)[kept] / totals[kept, None], areas_px[kept]

    def whole_tokens(self, width_px: float) -> Array:
        """The centres of those that show nearly in full."""
        centres, areas_px = self.tokens(width_px)
        return np.asarray(centres[areas_px > 0.75 * np.median(areas_px.tolist() or [0])])

    def token_hints(self) -> Array:
        """The centres of all that might be a token, however unlikely, the likeliest first."""
        chances = cv2.blur(self.chances[Label.TOKEN] * (self.people < 0.3), (3, 3))
        rows, columns = np.nonzero(
            (chances > HINT) & (chances == cv2.dilate(chances, np.ones((3, 3), np.uint8)))
        )
        places = (np.column_stack([columns, rows]) + 0.5) * self.cell_px - 0.5
        centres = places + self._output[channels.TO_CENTRE, rows, columns].T * self._unit_px
        return np.asarray(centres[np.argsort(-chances[rows, columns])])

    @cached_property
    def arms(self) -> Array:
        """For each cell: the chance of an arm, then the x and y of that arm's direction."""
        return np.dstack([self.chances[Label.ARM], *self._output[channels.FOREARM]])

    @property
    def _unit_px(self) -> Array:
        return channels.OFFSET_UNIT_PX / channels.STRIDE_PX * self.cell_px

    def _cells(self, label: Label) -> tuple[Array, Array, Array]:
        """Of the cells with that label: their places, their chances and all their channels."""
        cells = np.flatnonzero(self.chances[label] > 0.5)
        rows, columns = np.divmod(cells, self.chances.shape[2])
        places = (np.column_stack([columns, rows]) + 0.5) * self.cell_px - 0.5
        values = self._output.reshape(channels.CHANNELS, -1).take(cells, axis=1)
        return places, self.chances[label].take(cells), values.T


@cache
def _network() -> Network:
    return Network("vision.segmenter", "segmenter")


def segment(image: Image, full_px: Size) -> Segmentation:
    """`image` is a picture of size `full_px`, shrunk to `input_size`."""
    darker = np.bincount(image[::8, ::8].ravel()).cumsum()
    white = int(np.searchsorted(darker, (1 - WHITE_SHARE) * darker[-1]))
    lit = cv2.convertScaleAbs(image, alpha=min(max(INPUT_WHITE_LEVEL / max(white, 1), 1), MAX_INPUT_GAIN))
    return Segmentation(_network()(from_picture(lit, 1 / 127.5, -1)), full_px)


def input_size(full_px: Size, hand_px: float) -> Size:
    """At which such hands are about as large as the network knows best. It may be a little stretched."""
    long_px = float(np.clip(max(full_px) * HAND_PX / hand_px, *LONG_SIDES_PX))
    long_px = SIDE_MULTIPLE_PX * round(long_px / SIDE_MULTIPLE_PX)
    width, height = (max(1, round(side * long_px / max(full_px) / SIDE_MULTIPLE_PX)) for side in full_px)
    return SIDE_MULTIPLE_PX * width, SIDE_MULTIPLE_PX * height


def _means(values: Array, weights: Array, starts: Array) -> Array:
    """Of each run of rows."""
    sums = np.add.reduceat(values * weights[:, None], starts)
    return np.asarray(sums / np.add.reduceat(weights, starts)[:, None])


def _clusters(votes: Array, weights: Array, radii: Array, fewest: int) -> list[Array]:
    """Mean shift from the surest vote that is left. Returns the indices of each cluster's votes."""
    order, clusters = np.argsort(-weights), []
    votes, limits, left = votes[order], np.square(radii[order]), weights[order]  # a used vote has no weight
    squares, count = np.einsum("vc,vc->v", votes, votes), len(order)
    while count >= fewest:
        first = int((left > 0).argmax())
        shares = left * (squares - votes @ (2 * votes[first]) < limits[first] - squares[first])
        centre = shares @ votes / shares.sum()
        is_near = squares - votes @ (2 * centre) < limits[first] - centre @ centre
        is_near[first] = True
        (near,) = np.nonzero(left * is_near)
        clusters += [order[near]] if len(near) >= fewest else []
        left[near], count = 0, count - len(near)
    return clusters
