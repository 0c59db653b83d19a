"""Undoes the squashing of pictures by a camera that does not look straight down."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.kinds import Array
from vision.table.pictures import PATCH_PX, Picture, warped
from vision.table.pieces import Piece

# Tokens that lie at all angles are round on average. Die-cut ones may seem this much squashed by chance.
NO_TILT = 1.08
MAX_TILT = 1.55  # 50 degrees. Beyond it they are oblong tokens in tidy rows


@dataclass(frozen=True, eq=False)
class Tilt:
    squash: Array  # from an offset on the table to the offset in the picture, areas being equal

    @classmethod
    def of(cls, tokens: Iterable[Piece]) -> "Tilt":
        moments = [cv2.moments(piece.outline) for piece in tokens]
        spreads = np.array([[[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]] for m in moments])
        spreads /= np.trace(spreads, axis1=1, axis2=2)[:, None, None]
        squares, axes = np.linalg.eigh(spreads.mean(axis=0))
        lengths = np.sqrt(squares / np.sqrt(squares.prod()))
        return cls(axes * lengths @ axes.T if NO_TILT < lengths[1] / lengths[0] < MAX_TILT else np.eye(2))

    def undone(self, picture: Picture) -> Picture:
        """As it would look from straight above."""
        if self.squash[0, 0] == self.squash[1, 1] == 1:
            return picture
        moments = cv2.moments(picture.patch[..., 3] + picture.patch[..., 4])
        seen = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
        back = np.linalg.inv(self.squash)
        growth = float(np.sqrt(np.trace(back @ seen @ back.T) / np.trace(seen)))
        source, middle = self.squash * growth, np.full(2, (PATCH_PX - 1) / 2)
        patch = warped(picture.patch, np.column_stack([source, middle - source @ middle]))
        retakes = tuple(map(self.undone, picture.retakes))
        return replace(picture, patch=patch, spread_px=picture.spread_px * growth, retakes=retakes)

    def on_table(self, offsets_px: Array) -> Array:
        straight: Array = offsets_px @ np.linalg.inv(self.squash).T
        return straight
