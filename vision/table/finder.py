"""Finds the pieces on a table. Cheap ways of proposing outlines come first; a full set ends the search."""

from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from vision.kinds import Box, Image
from vision.table import outlines, paper, token_cluster
from vision.table.card_finder import MIN_CARD_SOLIDITY, MIN_THICKNESS, card_outlines, cards_among
from vision.table.evidence import Evidence, weigh
from vision.table.lookalikes import lookalikes
from vision.table.pieces import Piece, widened
from vision.table.scene import Scene

NEAR_TOKEN_PX = 36  # once their size is known, pieces are looked for at this size of token
LONE_CARD_PHOTO_PX = 480
MIN_LONE_CARD = 0.1  # its radius, as a share of the photo's shorter side
# Tokens with a smaller radius in the scene are looked at again, enlarged to the second.
SMALL_PX, ENLARGED_PX = 13, 19
MIN_TO_ZOOM = 5
# So many things of so small a radius are the table's weave, which a scene of half the size smooths out.
WEAVE, WEAVE_PX = 2 * token_cluster.FULL_SET, 10.5


@dataclass(frozen=True)
class FoundPieces:
    tokens: tuple[Piece, ...] = ()
    larger: tuple[Piece, ...] = ()  # cards, and whatever else has a plain rim and is bigger than a token
    printed: bool = False  # the tokens are bold pictures with a margin of paper
    regular: bool = False  # no token's outline leaks into the table or cuts into its picture


def find_pieces(image: Image, printed_only: bool = False) -> FoundPieces:
    """With `printed_only`, gives up early on a picture that shows nothing like printed tokens."""
    scene = Scene(image)
    found = _search(scene, printed_only)
    radius_px = float(np.median([token.radius_px for token in found.tokens] or [np.inf]))
    if len(found.tokens) > WEAVE and radius_px * scene.scale < WEAVE_PX:
        return _search(Scene(image, scale=scene.scale / 2), printed_only)
    if len(found.tokens) < MIN_TO_ZOOM or radius_px * scene.scale > SMALL_PX or scene.scale == 1:
        return found
    # The camera is far away, but the picture has pixels to spare.
    left, top, width, height = cv2.boundingRect(np.concatenate([token.outline for token in found.tokens]))
    box = widened((left, top, left + width, top + height), 10 * radius_px)
    closer = _search(Scene(image, box, min(1.0, ENLARGED_PX / radius_px, 2.5 * scene.scale)), printed_only)
    return closer if closer.printed else found


def _first_look(scene: Scene, min_thickness_px: float, kinds: int) -> Evidence:
    """The cheap proposals: by brightness, and on the commonest `kinds` of paper."""
    seen = weigh(scene, outlines.contours_of(scene, outlines.by_brightness(scene)))
    return seen + weigh(scene, paper.pieces_on_paper(scene, seen, min_thickness_px, kinds), min_edge=0)


def _search(scene: Scene, printed_only: bool) -> FoundPieces:
    seen = _first_look(scene, token_cluster.MIN_RADIUS_PX, kinds=1)
    core = token_cluster.core_of(seen)
    found = _chosen(scene, seen, core)
    if found.printed and found.regular and len(found.tokens) == token_cluster.FULL_SET:
        return found
    if found.printed and len(core) >= paper.MIN_PICTURES:
        seen += _looked_closer(scene, 0.55 * float(np.median(core.radius_px)))
        if token_cluster.is_printed(better := token_cluster.core_of(seen)):
            core = better
        if token_cluster.is_die_cut(core):
            seen += weigh(scene, paper.round_pictures(seen, float(np.median(core.radius_px))))
    elif printed_only and not paper.shows_pictures(seen):
        return found if len(found.tokens) > token_cluster.FULL_SET / 2 else FoundPieces()
    else:
        seen += _looked_closer(scene, outlines.MIN_OUTLINE_PX) + weigh(scene, outlines.circles(scene))
        core = token_cluster.core_of(seen)
    return _chosen(scene, seen + _more_like(scene, core), core)


def _looked_closer(scene: Scene, min_radius_px: float) -> Evidence:
    masks = chain(outlines.by_colour(scene), outlines.by_edges(scene), outlines.by_contrast(scene))
    return weigh(scene, outlines.contours_of(scene, masks, min_radius_px))


def _more_like(scene: Scene, core: Evidence) -> Evidence:
    if not len(core):
        return core
    radius_px, roundness = float(np.median(core.radius_px)), float(np.median(core.roundness))
    typical = np.argmin(np.abs(core.radius_px / radius_px - 1) + np.abs(core.roundness - roundness))
    return weigh(scene, lookalikes(scene, core.outline[typical], radius_px, roundness))


def _chosen(scene: Scene, seen: Evidence, core: Evidence) -> FoundPieces:
    printed, members = token_cluster.is_printed(core), token_cluster.members(seen, core)
    larger = cards_among(scene, seen, core, members) if printed else []
    tokens: dict[Piece, bool] = {}
    for piece, is_regular in zip(
        map(scene.piece, members.outline), token_cluster.regular(members, core), strict=True
    ):
        if not any(map(piece.overlaps, larger)) and not any(map(piece.straddles, tokens)):
            tokens[piece] = is_regular
    return FoundPieces(tuple(tokens), tuple(larger), printed, all(tokens.values()))


def find_cards(image: Image, box: Box, token_px: float, deck_radius_px: float | None = None) -> list[Piece]:
    """Whatever in the box is paper with pictures on it, and too large for a token."""
    scene = Scene(image, box, min(1.0, NEAR_TOKEN_PX / token_px))
    seen = _first_look(scene, MIN_THICKNESS * token_px * scene.scale / 2, kinds=2)
    usual_px = deck_radius_px * scene.scale if deck_radius_px else None
    cards = card_outlines(scene, seen, token_px * scene.scale / 2, usual_px)
    return [scene.piece(outline) for outline in cards.outline]


def find_lone_cards(image: Image) -> list[Piece]:
    """The largest things with marks on them in a photo without tokens, or else the whole photo."""
    scene = Scene(image, scale=min(1.0, LONE_CARD_PHOTO_PX / max(image.shape)))
    seen = _first_look(scene, min(scene.width, scene.height) / 12, kinds=1)
    scores = (
        token_cluster.form(seen)
        * (seen.solidity > MIN_CARD_SOLIDITY)
        * (seen.ink > 0.2)
        * (0.6 + 0.4 * seen.plain_rim)
    )
    # A picture is as sharp as the card round it, so size must decide.
    scores = np.sqrt(scores) * seen.radius_px
    cards = seen[token_cluster.apart(seen, scores * (scores > 0.6 * scores.max(initial=0)))]
    if len(cards) and cards.radius_px[0] > MIN_LONE_CARD * min(scene.width, scene.height):
        return [scene.piece(outline) for outline in cards.outline]
    return [scene.piece(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (scene.width - 1, scene.height - 1))]
