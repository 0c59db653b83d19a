"""What to call tokens: the names that they were given in an earlier game, and their pictures' colours."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import cv2
import numpy as np

from referee.named_sets import remembered
from referee.record.names import is_unnamed
from vision.assignment import best_pairs
from vision.kinds import UnusableInput
from vision.table import TokenSet
from vision.table.recogniser import SAME_PICTURE, SURELY_SAME, Gallery

SAME_SET = 0.5  # with a smaller share of sure matches, it is another set that has some pictures in common
# Each word's hues end here, in degrees.
HUES = {
    15: "red",
    42: "orange",
    70: "yellow",
    170: "green",
    245: "blue",
    295: "purple",
    345: "pink",
    360: "red",
}
PICTURE_SHARE = 0.3  # of the JPEG's side, from its middle: within the token, so that no cloth counts
LEAST_SATURATION, LEAST_VALUE = 0.3, 0.2
LEAST_SHARE = 0.06  # of those pixels; with fewer in one colour, the picture is called by its place alone
BROWN_BELOW = 0.7  # dark orange, as a share of the paper's brightness


def known_names(tokens: TokenSet) -> dict[str, str]:
    """Names from the newest remembered set that matches these tokens. Names from --set are kept."""
    for path, names in remembered():
        with suppress(UnusableInput):
            if same := _same_tokens(tokens, TokenSet.load(path)):
                free = {token: names[known] for token, known in same.items() if known in names}
                return {t: name for t, name in free.items() if is_unnamed(t) and name not in tokens.pictures}
    return {}


def _same_tokens(tokens: TokenSet, known: TokenSet) -> dict[str, str]:
    pictures = Gallery(list(tokens.pictures.values()), by_shape=tokens.side != known.side)
    # A token may have several pictures. In this order, the best match of each pair is the one kept.
    costs = {
        (tokens.ids[match.picture], known.ids[match.template]): -match.score
        for match in reversed(pictures.matches(known.gallery(tokens.side), each=2))
    }
    same = best_pairs(costs, -SAME_PICTURE)
    sure = sum(-costs[pair] > SURELY_SAME for pair in same.items())
    return same if sure >= SAME_SET * min(len(tokens.ids), len(known.ids)) else {}


def colours_of(jpegs: Mapping[str, bytes]) -> dict[str, str]:
    return {token: colour for token, jpeg in jpegs.items() if jpeg and (colour := _colour(jpeg))}


def _colour(jpeg: bytes) -> str | None:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        return None
    height, width = image.shape[:2]
    down, across = np.ogrid[:height, :width]
    pixels = image[np.hypot(down / height - 0.5, across / width - 0.5) < PICTURE_SHARE].astype(np.float32)
    # The paper is white, whatever the lamp makes of it.
    paper = np.maximum(np.percentile(pixels, 95, axis=0), 1)
    balanced = np.clip(pixels / paper, 0, 1).astype(np.float32)
    hsv = cv2.cvtColor(balanced[None], cv2.COLOR_BGR2HSV)[0]
    vivid = hsv[(hsv[:, 1] > LEAST_SATURATION) & (hsv[:, 2] > LEAST_VALUE)]
    words = np.array(list(HUES.values()))[np.searchsorted(list(HUES), vivid[:, 0].clip(0, 360))]
    words[(words == "orange") & (vivid[:, 2] < BROWN_BELOW)] = "brown"
    commonest = Counter(words.tolist()).most_common(1)
    return str(commonest[0][0]) if commonest and commonest[0][1] >= LEAST_SHARE * len(pixels) else None
