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
SHADES = (0.65, 0.8, 1.0, 1.1)  # corners are darker than the middle
# In nats: how much better a colour must suit the table than the one that it replaces.
GHOST_ODDS = 1.0
LIKELY_ODDS = -1.0
SAMPLE, SPARSE = np.s_[1::4, 1::4], np.s_[3::7, 3::7]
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
        self.white = float(np.percentile(small[SAMPLE], 99))
        self.gain = np.ones(3, np.float32)
        self._table = Palette(self.picture[bare > 0], self.white)

    def in_own_light(self, small: Image, free: Mask) -> Array:
        """The picture as it would be in the plate's light, judged where `free` is set."""
        chosen = free[SPARSE] > 0
        if chosen.mean() > 0.1:
            gains = np.sort(((self.picture[SPARSE] + 2) / (small[SPARSE] + np.float32(2)))[chosen].T)
            self.gain = gains[:, gains.shape[1] // 2]
        return cv2.transform(small.astype(np.float32), np.diag(self.gain))

    def differing(self, picture: Array, before: Array) -> Mask:
        difference = unexplained(picture, before)
        # The lower third is noise even when arms fill half of the picture.
        noise = float(np.sort(difference[SAMPLE], axis=None)[difference[SAMPLE].size // 3])
        limit = max(NOISE_TIMES * noise + 0.5, MIN_DIFFERENCE * self.white)
        return cv2.medianBlur((difference > limit).view(np.uint8), 3)

    def cover(self, picture: Array) -> Mask:
        return cv2.morphologyEx(self.differing(picture, self.picture), cv2.MORPH_CLOSE, DISC)

    def is_table(self, picture: Array) -> Mask:
        return (self._table.odds(picture) > LIKELY_ODDS).view(np.uint8)

    def ghosts(self, picture: Array) -> Mask:
        """Where the table shows at last, because a hand or its shadow in the plate has gone."""
        gain = self._table.odds(picture) - self._table.odds(self.picture)
        was_shadow = self.differing(self.picture, picture) == 0
        better: Mask = (gain > GHOST_ODDS) | (was_shadow & (gain > -GHOST_ODDS))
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


class Palette:
    """The colours that something has."""

    def __init__(self, colours: Array, white: float) -> None:
        # Square roots, so that a dark table has as many bins as a pale one.
        levels = np.minimum(np.sqrt(np.arange(256) / max(white, 1)) * (COLOUR_BINS - 2), COLOUR_BINS - 1)
        self._bins = levels.astype(np.uint8)
        counts = np.zeros(COLOUR_BINS**3)
        for shade in SHADES:
            counts += np.bincount(
                self._index(colours[None] * np.float32(shade)).ravel(), minlength=len(counts)
            )
        cube = counts.reshape((COLOUR_BINS,) * 3)
        for axis in range(3):
            cube += 0.1 * (np.roll(cube, 1, axis) + np.roll(cube, -1, axis))
        # Against colours spread over a tenth of the cube, as those of skin and sleeves are.
        self._odds = np.minimum(np.log(counts / max(counts.sum(), 1) * len(counts) / 10 + 0.01), 1.5).astype(
            np.float32
        )

    def odds(self, picture: Array, around_px: int = 3) -> Array:
        """Log odds that the colours around each pixel are these."""
        return np.asarray(cv2.blur(self._odds.take(self._index(picture)), (around_px, around_px)))

    def _index(self, picture: Array) -> Array:
        bins = cv2.LUT(cv2.convertScaleAbs(picture), self._bins).astype(np.uint16)
        return cv2.transform(bins, np.array([[COLOUR_BINS**2, COLOUR_BINS, 1]]))
