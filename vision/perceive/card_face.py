"""One card's pictures, gathered over as many frames as it takes to see all of them."""

import math
from collections import defaultdict

import numpy as np

from vision.kinds import Mask, Side, as_point, box_around
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation
from vision.states import CardState
from vision.steady import SteadyFrame
from vision.table import CardReading, Piece, Table, read_card

ALL_SHOWN = 0.97
MOST_READINGS, READ_EVERY_S = 6, 0.2
SURE_READING = 0.5  # see CardPicture.sureness
MIN_VOTE = 0.04  # for each two readings; a picture's vote is the square of its sureness
WIDER_LOOK = 1.08  # times the outline: enough for its error, too little to take in an older picture
SAME_PICTURE_PLACE = 0.25  # card radii


def looks_like_a_card(piece: Piece, seen: Segmentation) -> bool:
    """Whether the segmenter sees more card than token within that outline."""
    card, token = (seen.at(seen.chances[label], piece.spots()) for label in (Label.CARD, Label.TOKEN))
    return bool(card.sum() > token.sum())


class CardFace:
    def __init__(self, number: int, piece: Piece, since_s: float, work_shape: tuple[int, ...]) -> None:
        self.piece = piece
        self._number, self._since_s, self._work_shape = number, since_s, work_shape
        self.is_on_top = True
        self.start_over()

    def start_over(self) -> None:
        """Forgets all readings."""
        self.seen: Mask = np.zeros(self._work_shape, np.uint8)  # where in the work picture it has shown
        self._readings: list[CardReading] = []
        self._objects: tuple[str, ...] = ()
        self._is_whole = False
        self.is_a_card = False  # and not some tokens that were just laid side by side
        self.reopen()

    def reopen(self) -> None:
        """It will be read again. Its readings stand until better ones outvote them."""
        self.is_open = True  # it still lies there, and has more to show
        self.is_settled = False  # better pictures of the tokens would change nothing
        self._clear_objects: set[str] | None = None  # in the last reading of all of it at once
        self.clarity = 0.0  # of the clearest frame that it has been read in since
        self._attempts, self._unknown_looks, self._read_at_s = 0, 0, -math.inf

    @property
    def state(self) -> CardState:
        sides = [reading.side for reading in self._readings]
        return CardState(
            id=self._number,
            place=as_point(np.array(self.piece.centre)),
            since_s=self._since_s,
            side=max(sides, key=sides.count, default=None),
            objects=self._objects,
            whole=self._is_whole,
            final=not self.is_open,
            has_unknown=self._unknown_looks > 1 and not any(reading.whole for reading in self._readings),
        )

    def gather(
        self,
        table: Table,
        frame: SteadyFrame,
        seen: Segmentation,
        shown: Mask,
        in_play: Side | None,
        clarity: float,
    ) -> None:
        """Reads it again if that is due. `shown` is what is in view of it now, in the work picture."""
        area = math.pi * (self.piece.radius_px / frame.full_per_work) ** 2
        shows_more = (shown & (1 - self.seen)).sum() > (1 - ALL_SHOWN) * area
        # The same view is read again ever more rarely, in case a blur or a shadow has passed.
        if frame.at_s < self._read_at_s + READ_EVERY_S * (1 if shows_more else 2**self._attempts):
            return
        self.seen |= shown
        self._read_at_s, self._attempts = frame.at_s, self._attempts + 1
        reading, is_clear = self._read(table, frame, seen), shown.sum() > ALL_SHOWN * area
        self._readings += [reading] if reading else []
        self._unknown_looks += bool(reading and reading.has_unknown)
        self._objects, self.clarity = self._voted(), max(self.clarity, clarity)
        self.is_a_card = self.is_a_card or self._is_no_clump(table, seen)
        self._is_whole = bool(self.seen.sum() > ALL_SHOWN * area) and any(r.whole for r in self._readings)
        self.is_open = self._attempts < (MOST_READINGS if self._readings else MOST_READINGS // 2)
        if reading and is_clear:
            self._close_if_read(reading, in_play)

    def _close_if_read(self, reading: CardReading, in_play: Side | None) -> None:
        """After a reading of all of it at once."""
        before, self._clear_objects = self._clear_objects, set(reading.objects) if reading.whole else None
        if reading.whole and reading.sureness > SURE_READING:
            self._objects, self.is_open, self.is_settled = reading.objects, False, True
        elif in_play not in (None, reading.side) and (reading.whole or self._attempts > 1):
            self.is_open, self.is_settled = False, True
        elif before == self._clear_objects == set(self._objects):
            self.is_open = False

    def _is_no_clump(self, table: Table, seen: Segmentation) -> bool:
        """Either the segmenter says so, or it shows pictures of tokens that lie elsewhere."""
        away_px = (
            math.dist(table.tokens[t].centre, self.piece.centre) for t in self._objects if t in table.tokens
        )
        return (
            looks_like_a_card(self.piece, seen) or sum(px > 1.5 * self.piece.radius_px for px in away_px) > 1
        )

    def _read(self, table: Table, frame: SteadyFrame, seen: Segmentation) -> CardReading | None:
        left, top, right, bottom = box = box_around(np.array(self.piece.centre), 1.7 * self.piece.radius_px)
        places = np.mgrid[top:bottom, left:right][::-1].transpose(1, 2, 0)
        hidden = (seen.at(seen.people, places) > 0.5).view(np.uint8)
        # An outline that is a little off cuts a picture by the edge, so every second look takes in more.
        spokes = (self.piece.outline - self.piece.centre) * (1.0 if self._attempts % 2 else WIDER_LOOK)
        return read_card(table, frame.crop(box), Piece.of(spokes + self.piece.centre - (left, top)), hidden)

    def _voted(self) -> tuple[str, ...]:
        """For each place on the card, the picture that was read there most surely and most often."""
        pictures = sorted(
            (each for r in self._readings for each in r.pictures), key=lambda each: each.sureness
        )
        votes, places = defaultdict[str, float](float), {each.token: each.centre for each in pictures}
        for picture in pictures:
            votes[picture.token] += picture.sureness**2
        # However poorly a picture fits its token, it is there if every full look at the card finds it.
        whole = [set(reading.objects) for reading in self._readings if reading.whole]
        constant = set.intersection(*whole) if len(whole) > 1 else set()
        chosen: list[str] = []
        for token in sorted(votes, key=lambda token: -votes[token]):
            nearest_px = min((math.dist(places[token], places[other]) for other in chosen), default=math.inf)
            is_apart = nearest_px > SAME_PICTURE_PLACE * self.piece.radius_px
            if is_apart and (
                token in constant or votes[token] > MIN_VOTE * math.ceil(len(self._readings) / 2)
            ):
                chosen.append(token)
        return tuple(chosen)
