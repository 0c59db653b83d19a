"""The table without arms, and what covers it. All pictures here are small ones.

Nothing depends on skin colour: an arm is whatever a shadow on the table would not explain.
"""

import cv2
import numpy as np

from vision.kinds import Array, Image, Mask

# A shadow or a flickering lamp scales the table's colours evenly, within this range.
DEEPEST_SHADOW, BRIGHTEST_FLICKER = 0.5, 1.14
SHADE_PX = (5, 5)
NOISE_TIMES = 2.4
MIN_DIFFERENCE = 0.014  # of white: even a noiseless picture has soft shadow edges
COLOUR_BINS = 24
TABLE_SHADES = (0.65, 0.8, 1.0, 1.1)  # corners are darker than the middle
# In nats: how much better a colour must suit the table than the one that it replaces.
GHOST_ODDS = 1.0
SAMPLE = np.s_[1::4, 1::4]
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
MEAN_OF_THREE = np.full((1, 3), 1 / 3, np.float32)


def unexplained(picture: Array, before: Array) -> Array:
    """How far each pixel is from `before` in the best-fitting shade."""
    cross, own = (
        cv2.blur(cv2.transform(before * each, MEAN_OF_THREE), SHADE_PX) for each in (picture, before)
    )
    shade = np.clip(cross / (own + 1), DEEPEST_SHADOW, BRIGHTEST_FLICKER)
    left = cv2.absdiff(picture, before * cv2.cvtColor(shade, cv2.COLOR_GRAY2BGR))
    return cv2.blur(cv2.transform(left, MEAN_OF_THREE), (3, 3))


class Plate:
    def __init__(self, small: Image, bare: Mask) -> None:
        """`bare` is where the picture surely shows the table's own surface."""
        self.picture: Array = small.astype(np.float32)
        self._white = float(np.percentile(small[SAMPLE], 99))
        self._gain = np.ones(3, np.float32)
        self._odds = _colour_odds(small[bare > 0], self._white)

    def in_own_light(self, small: Image, free: Mask) -> Array:
        """The picture as it would be in the plate's light, judged where `free` is set."""
        chosen = free[SAMPLE] > 0
        if chosen.mean() > 0.1:
            self._gain = np.median((self.picture[SAMPLE][chosen] + 2) / (small[SAMPLE][chosen] + 2.0), axis=0)
        return cv2.transform(small.astype(np.float32), np.diag(self._gain))

    def differing(self, picture: Array, before: Array) -> Mask:
        difference = unexplained(picture, before)
        # The lower third is noise even when arms fill half of the picture.
        noise = float(np.percentile(difference[SAMPLE], 35))
        limit = max(NOISE_TIMES * noise + 0.5, MIN_DIFFERENCE * self._white)
        return cv2.medianBlur((difference > limit).view(np.uint8), 3)

    def cover(self, picture: Array) -> Mask:
        return cv2.morphologyEx(self.differing(picture, self.picture), cv2.MORPH_CLOSE, DISC)

    def table_odds(self, picture: Array) -> Array:
        """Log odds that the colours around each pixel are the table's."""
        bins = _bins(picture, self._white)
        return cv2.blur(self._odds[bins[..., 0], bins[..., 1], bins[..., 2]], (3, 3))

    def is_table(self, picture: Array) -> Mask:
        likely: Mask = self.table_odds(picture) > -1
        return likely.view(np.uint8)

    def ghosts(self, picture: Array) -> Mask:
        """Where the table shows at last, because something in the plate has gone."""
        better: Mask = self.table_odds(picture) > self.table_odds(self.picture) + GHOST_ODDS
        return better.view(np.uint8)

    def absorb(self, picture: Array, where: Mask, share: float = 1.0) -> None:
        cv2.accumulateWeighted(picture, self.picture, share, mask=where)

    def follow_camera(self, homography: Array, picture: Array) -> None:
        self.picture = cv2.warpPerspective(
            self.picture,
            homography,
            picture.shape[1::-1],
            picture.copy(),
            cv2.INTER_CUBIC,
            cv2.BORDER_TRANSPARENT,
        )


def _bins(colours: Array, white: float) -> Array:
    """Square roots, so that a dark table has as many bins as a pale one."""
    bins: Array = np.minimum(np.sqrt(np.abs(colours) / white) * (COLOUR_BINS - 2), COLOUR_BINS - 1)
    return bins.astype(np.uint8)


def _colour_odds(colours: Array, white: float) -> Array:
    counts = np.zeros((COLOUR_BINS,) * 3, np.float32)
    for shade in TABLE_SHADES:
        np.add.at(counts, tuple(_bins(colours * shade, white).T), 1)
    for axis in range(3):
        counts += 0.1 * (np.roll(counts, 1, axis) + np.roll(counts, -1, axis))
    odds: Array = np.log(counts / max(float(counts.sum()), 1) * counts.size / 10 + 0.01)
    return np.minimum(odds, 1.5).astype(np.float32)
