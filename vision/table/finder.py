"""Finds the pieces on a table. Cheap ways of proposing outlines come first; a full set ends the search."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from vision.kinds import Array, Box, Image
from vision.table import family, outlines, paper
from vision.table.evidence import Evidence, weigh
from vision.table.lookalikes import lookalikes
from vision.table.pieces import Piece
from vision.table.scene import Scene

# A card holds several pictures, so it is this many times as wide as a token.
CARD_TO_TOKEN = 1.5, 5.0
NEAR_TOKEN_PX = 36  # once their size is known, pieces are looked for at this size of token
MIN_CARD_QUALITY = 0.35


@dataclass(frozen=True)
class Layout:
    tokens: tuple[Piece, ...] = ()
    larger: tuple[Piece, ...] = ()  # cards, and whatever else has a plain rim and is bigger than a token
    printed: bool = False  # the tokens are bold pictures with a margin of paper


def find_pieces(image: Image, printed_only: bool = False) -> Layout:
    """With `printed_only`, gives up early on a picture that shows nothing like printed tokens."""
    scene = Scene(image)
    seen = weigh(scene, outlines.contours_of(scene, outlines.by_brightness(scene)))
    seen += weigh(scene, paper.pieces_on_paper(scene, seen, family.MIN_RADIUS_PX), min_edge=0)
    core = family.core_of(seen)
    layout = _layout(scene, seen, core)
    if layout.printed and len(layout.tokens) == family.FULL_SET:
        return layout
    if printed_only and not layout.printed and not paper.shows_pictures(seen):
        return Layout()
    seen += _looked_closer(scene)
    core = family.core_of(seen)
    return _layout(scene, seen + _more_like(scene, core), core)


def _looked_closer(scene: Scene) -> Evidence:
    masks = chain(outlines.by_colour(scene), outlines.by_edges(scene), outlines.by_contrast(scene))
    return weigh(scene, [*outlines.contours_of(scene, masks), *outlines.circles(scene)])


def _more_like(scene: Scene, core: Evidence) -> Evidence:
    if not len(core):
        return core
    radius_px, roundness = float(np.median(core.radius_px)), float(np.median(core.roundness))
    typical = np.argmin(np.abs(core.radius_px / radius_px - 1) + np.abs(core.roundness - roundness))
    return weigh(scene, lookalikes(scene, core.outline[typical], radius_px, roundness))


def _layout(scene: Scene, seen: Evidence, core: Evidence) -> Layout:
    printed = family.is_printed(core)
    larger = (
        [scene.piece(outline) for outline in _larger(seen, float(np.median(core.radius_px)))]
        if printed
        else []
    )
    tokens = (scene.piece(outline) for outline in family.kin(seen, core).outline)
    free = tuple(token for token in tokens if not any(card.holds(token.centre) for card in larger))
    return Layout(free, tuple(larger), printed)


def _larger(seen: Evidence, token_radius_px: float) -> Array:
    times = seen.radius_px / token_radius_px
    scores = family.form(seen) * seen.printed * (times > CARD_TO_TOKEN[0]) * (times < CARD_TO_TOKEN[1])
    # Tokens that touch also make one large outline, but a waisted one.
    scores *= seen.solidity > 0.93
    outline: Array = seen.outline[family.apart(seen, scores * (scores > MIN_CARD_QUALITY))]
    return outline


def find_cards(image: Image, box: Box, token_px: float) -> list[Piece]:
    """Whatever in the box is paper with pictures on it, and too large for a token."""
    seen, scene = _near(image, box, token_px, smallest=1.3)
    return [scene.piece(outline) for outline in _larger(seen, token_px * scene.scale / 2)]


def find_token_outlines(image: Image, box: Box, token_px: float) -> list[Piece]:
    """Whatever in the box is paper with a picture on it, and the size of a token."""
    seen, scene = _near(image, box, token_px, smallest=0.5)
    scores = (
        family.size_fit(seen, token_px * scene.scale / 2) * seen.printed * (0.5 + 0.5 * family.quality(seen))
    )
    return [scene.piece(outline) for outline in seen.outline[family.apart(seen, scores)]]


def _near(image: Image, box: Box, token_px: float, smallest: float) -> tuple[Evidence, Scene]:
    """The cheap proposals for part of a picture, down to `smallest` token radii thick."""
    scene = Scene(image, box, min(1.0, NEAR_TOKEN_PX / token_px))
    seen = weigh(scene, outlines.contours_of(scene, outlines.by_brightness(scene)))
    on_paper = paper.pieces_on_paper(scene, seen, smallest * token_px * scene.scale / 2, kinds=2)
    return seen + weigh(scene, on_paper, min_edge=0), scene
