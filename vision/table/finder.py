"""Finds the pieces on a table. Cheap ways of proposing outlines come first; a full set ends the search."""

from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from vision.kinds import Box, Image
from vision.table import family, outlines, paper
from vision.table.evidence import Evidence, weigh
from vision.table.lookalikes import lookalikes
from vision.table.pieces import Piece, widened
from vision.table.scene import Scene

# A card holds several pictures, so it is this many times as wide as a token.
CARD_TO_TOKEN = 1.5, 5.0
NEAR_TOKEN_PX = 36  # once their size is known, pieces are looked for at this size of token
LONE_CARD_PHOTO_PX = 480
MIN_LONE_CARD = 0.1  # its radius, as a share of the photo's shorter side
MIN_CARD_SOLIDITY = 0.93  # tokens that touch also make one large outline, but a waisted one
# Tokens with a smaller radius in the scene are looked at again, enlarged to the second.
SMALL_PX, ENLARGED_PX = 13, 19
MIN_TO_ZOOM = 5
MAX_CARD_ASPECT = 1.8  # playing cards are 1.4 to 1.6, phones over 2
SHARPER = 0.15  # a token with so much more edge than a card round it lies on no card
MOST_TIDIED = 12
CLEAR_EDGE = 0.75  # share of a card's outline
KEEN = 0.35  # of the usual slack: it tells grey-blue card from grey wood


@dataclass(frozen=True)
class Layout:
    tokens: tuple[Piece, ...] = ()
    larger: tuple[Piece, ...] = ()  # cards, and whatever else has a plain rim and is bigger than a token
    printed: bool = False  # the tokens are bold pictures with a margin of paper
    regular: bool = False  # no token's outline leaks into the table or cuts into its picture


def find_pieces(image: Image, printed_only: bool = False) -> Layout:
    """With `printed_only`, gives up early on a picture that shows nothing like printed tokens."""
    scene = Scene(image)
    layout = _search(scene, printed_only)
    radius_px = float(np.median([token.radius_px for token in layout.tokens] or [np.inf]))
    if len(layout.tokens) < MIN_TO_ZOOM or radius_px * scene.scale > SMALL_PX or scene.scale == 1:
        return layout
    # The camera is far away, but the picture has pixels to spare.
    left, top, width, height = cv2.boundingRect(np.concatenate([token.outline for token in layout.tokens]))
    box = widened((left, top, left + width, top + height), 10 * radius_px)
    closer = _search(Scene(image, box, min(1.0, ENLARGED_PX / radius_px, 2.5 * scene.scale)), printed_only)
    return closer if closer.printed else layout


def _first_look(scene: Scene, min_thickness_px: float, kinds: int) -> Evidence:
    """The cheap proposals: by brightness, and on the commonest `kinds` of paper."""
    seen = weigh(scene, outlines.contours_of(scene, outlines.by_brightness(scene)))
    return seen + weigh(scene, paper.pieces_on_paper(scene, seen, min_thickness_px, kinds), min_edge=0)


def _search(scene: Scene, printed_only: bool) -> Layout:
    seen = _first_look(scene, family.MIN_RADIUS_PX, kinds=1)
    core = family.core_of(seen)
    layout = _layout(scene, seen, core)
    if layout.printed and layout.regular and len(layout.tokens) == family.FULL_SET:
        return layout
    if layout.printed and len(core) >= paper.MIN_PICTURES:
        seen += _looked_closer(scene, 0.55 * float(np.median(core.radius_px)))
        if family.is_printed(better := family.core_of(seen)):
            core = better
    elif printed_only and not paper.shows_pictures(seen):
        return Layout()
    else:
        seen += _looked_closer(scene, outlines.MIN_RADIUS_PX) + weigh(scene, outlines.circles(scene))
        core = family.core_of(seen)
    return _layout(scene, seen + _more_like(scene, core), core)


def _looked_closer(scene: Scene, min_radius_px: float) -> Evidence:
    masks = chain(outlines.by_colour(scene), outlines.by_edges(scene), outlines.by_contrast(scene))
    return weigh(scene, outlines.contours_of(scene, masks, min_radius_px))


def _more_like(scene: Scene, core: Evidence) -> Evidence:
    if not len(core):
        return core
    radius_px, roundness = float(np.median(core.radius_px)), float(np.median(core.roundness))
    typical = np.argmin(np.abs(core.radius_px / radius_px - 1) + np.abs(core.roundness - roundness))
    return weigh(scene, lookalikes(scene, core.outline[typical], radius_px, roundness))


def _layout(scene: Scene, seen: Evidence, core: Evidence) -> Layout:
    printed, kin = family.is_printed(core), family.kin(seen, core)
    larger = _cards_among(scene, seen, core) if printed else []
    tokens: dict[Piece, bool] = {}
    for piece, is_regular in zip(map(scene.piece, kin.outline), family.regular(kin, core), strict=True):
        if not any(piece.overlaps(other) for other in chain(larger, tokens)):
            tokens[piece] = is_regular
    return Layout(tuple(tokens), tuple(larger), printed, all(tokens.values()))


def _cards_among(scene: Scene, seen: Evidence, core: Evidence) -> list[Piece]:
    """Tokens in tidy rows, or a patch of the table round one, also make a large outline with pictures."""
    sure = core[(core.printed > 0.5) & (family.on_paper_of(core, core) > 0.5)]
    places = [scene.piece(outline).centre for outline in sure.outline]
    radius_px = float(np.median(core.radius_px))
    # The deck may have a paper of its own, which only the pictures on no token show.
    away = np.abs(seen.centre[:, None] - core.centre).max(axis=2).min(axis=1)
    elsewhere = seen[(away > radius_px) | (seen.radius_px > CARD_TO_TOKEN[0] * radius_px)]
    cards, found = _cards(scene, elsewhere, radius_px), list[Piece]()
    for card, edge in zip(map(scene.piece, cards.outline), cards.edge, strict=True):
        held = sure[np.array([card.holds(place) for place in places], bool)]
        outshone = (held.edge > edge + SHARPER).any()
        if not outshone and (held.bounded > 0.5).sum() < 4 and (edge > CLEAR_EDGE or not found):
            found.append(card)
    return found


def _larger(seen: Evidence, token_radius_px: float) -> Evidence:
    times = seen.radius_px / token_radius_px
    scores = family.form(seen) * seen.printed * (times > CARD_TO_TOKEN[0]) * (times < CARD_TO_TOKEN[1])
    scores *= (seen.solidity > MIN_CARD_SOLIDITY) & (seen.aspect < MAX_CARD_ASPECT)
    return seen[family.apart(seen, scores)]


def find_cards(image: Image, box: Box, token_px: float) -> list[Piece]:
    """Whatever in the box is paper with pictures on it, and too large for a token."""
    seen, scene = _near(image, box, token_px, smallest=1.3)
    return [scene.piece(outline) for outline in _cards(scene, seen, token_px * scene.scale / 2).outline]


def _cards(scene: Scene, seen: Evidence, token_radius_px: float) -> Evidence:
    """Looks closer unless the cards stand out, which they do not on a table of their own colour."""
    times = seen.radius_px / token_radius_px
    ragged = (times > CARD_TO_TOKEN[0]) & (times < CARD_TO_TOKEN[1]) & (seen.printed > 0.5)
    ragged &= (seen.solidity < 0.97) & (seen.edge > 0.6)
    seen += weigh(scene, [paper.tidied(outline) for outline in seen.outline[ragged][:MOST_TIDIED]])
    cards = _larger(seen, token_radius_px)
    if len(cards) and cards.edge.min() > CLEAR_EDGE:
        return cards
    on_paper = paper.pieces_on_paper(scene, seen, 1.3 * token_radius_px, kinds=2, slack=KEEN)
    return _larger(seen + weigh(scene, on_paper, min_edge=0), token_radius_px)


def find_token_outlines(image: Image, box: Box, token_px: float) -> list[Piece]:
    """Whatever in the box is paper with a picture on it, and the size of a token."""
    seen, scene = _near(image, box, token_px, smallest=0.5)
    scores = (
        family.size_fit(seen, token_px * scene.scale / 2) * seen.printed * (0.5 + 0.5 * family.quality(seen))
    )
    return [scene.piece(outline) for outline in seen.outline[family.apart(seen, scores)]]


def _near(image: Image, box: Box, token_px: float, smallest: float) -> tuple[Evidence, Scene]:
    """Proposals for part of a picture, down to `smallest` token radii thick."""
    scene = Scene(image, box, min(1.0, NEAR_TOKEN_PX / token_px))
    return _first_look(scene, smallest * token_px * scene.scale / 2, kinds=2), scene


def find_lone_cards(image: Image) -> list[Piece]:
    """The largest things with marks on them in a photo without tokens, or else the whole photo."""
    scene = Scene(image, scale=min(1.0, LONE_CARD_PHOTO_PX / max(image.shape)))
    seen = _first_look(scene, min(scene.width, scene.height) / 12, kinds=1)
    scores = (
        family.form(seen)
        * (seen.solidity > MIN_CARD_SOLIDITY)
        * (seen.ink > 0.2)
        * (0.6 + 0.4 * seen.plain_rim)
    )
    # A picture is as sharp as the card round it, so size must decide.
    scores = np.sqrt(scores) * seen.radius_px
    cards = seen[family.apart(seen, scores * (scores > 0.6 * scores.max(initial=0)))]
    if len(cards) and cards.radius_px[0] > MIN_LONE_CARD * min(scene.width, scene.height):
        return [scene.piece(outline) for outline in cards.outline]
    return [scene.piece(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (scene.width - 1, scene.height - 1))]
