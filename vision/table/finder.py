"""Finds the pieces on a table, for `check` and `judge` alike.

Outlines are proposed in several ways, the cheap ones first, and a full set ends the search. The segmenter
helps with a set of tokens: it says what is cloth, and proposes the tokens that have no edge.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np

from vision.kinds import Array, Box, Image
from vision.numerics import distances
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation, input_size, segment
from vision.sources.decoded import resized
from vision.states import USUAL_HAND
from vision.table import outlines, paper, token_cluster
from vision.table.card_finder import MIN_CARD_SOLIDITY, MIN_THICKNESS, card_outlines, cards_among
from vision.table.evidence import Evidence, weigh
from vision.table.lookalikes import lookalikes
from vision.table.pieces import Piece, circle, widened
from vision.table.scene import Scene
from vision.table.token_cluster import FULL_SET

NEAR_TOKEN_PX = 36  # once their size is known, pieces are looked for at this size of token
LONE_CARD_PHOTO_PX = 480
MIN_LONE_CARD = 0.1  # its radius, as a share of the photo's shorter side
# Tokens with a smaller radius in the scene are looked at again, enlarged to the second.
SMALL_PX, ENLARGED_PX = 13, 19
MIN_TO_ZOOM = 5
# So many things of so small a radius are the table's weave, which a scene of half the size smooths out.
WEAVE, WEAVE_PX = 2 * FULL_SET, 10.5
TOKENS_ACROSS = 25  # about so many fit along a picture of a whole table
TOKENS_ACROSS_WIDE = 38  # and of one that shows the players too
MIN_TOKENS = 8  # the Moose and seven tokens to win
MIN_WITHOUT_DECK = 16  # a few things in any room can pass for tokens, so a small game needs its deck too
UNLIKELY = 0.06  # the segmenter's chance of a token
AGREED = 0.9  # with a smaller share of the segmenter's tokens, the cloth may have misled the search
PARTLY_AGREED = 0.7  # a second search counts from here
UNPAINTED = 0.4  # where a token or a card is at least this likely, the picture is left as it is
PAINT_SHADE = 0.8  # of the cloth's mean colour, so that it is darker than the paper
LONGEST_RAY = 1.25  # token radii
SIZE_ERROR = 0.25


@dataclass(frozen=True)
class FoundPieces:
    tokens: tuple[Piece, ...] = ()
    larger: tuple[Piece, ...] = ()  # cards, and whatever else has a plain rim and is bigger than a token
    printed: bool = False  # the tokens are bold pictures with a margin of paper
    regular: bool = False  # no token's outline leaks into the table or cuts into its picture


def find_tokens(image: Image, cards: Sequence[Piece] = ()) -> FoundPieces:
    """A game's tokens and cards. `cards` are known to lie there, so their pictures are no tokens."""
    found = find_pieces(image, printed_only=True)
    seen, centres = _segmented(image, found)
    if len(centres) >= MIN_WITHOUT_DECK and (agreement := _agreement(found, centres)) < AGREED:
        again = find_pieces(_without_cloth(image, seen), printed_only=True)
        found = again if _agreement(again, centres) > max(agreement, PARTLY_AGREED) else found
    tokens = _likeliest(_off(cards, found.tokens), seen)
    if tokens is None:
        return replace(found, tokens=_off(cards, found.tokens))
    more = _off(cards, tuple(_without_edges(tokens, seen)))
    return replace(found, tokens=tokens + more[: max(0, FULL_SET - len(tokens))])


def _segmented(image: Image, found: FoundPieces) -> tuple[Segmentation, Array]:
    """At the scale at which it sees the most tokens, with their centres."""
    size_px = image.shape[1], image.shape[0]
    is_a_set = found.printed and len(found.tokens) >= MIN_WITHOUT_DECK
    widths_px = [2 * _usual_radius_px(found.tokens)] * is_a_set
    looks = []
    for token_px in (*widths_px, max(size_px) / TOKENS_ACROSS, max(size_px) / TOKENS_ACROSS_WIDE):
        seen = segment(resized(image, input_size(size_px, USUAL_HAND * token_px)), size_px)
        looks.append((seen, centres := seen.whole_tokens(token_px)))
        if len(centres) > AGREED * FULL_SET:
            break
    return max(looks, key=lambda look: len(look[1]))


def _off(cards: Sequence[Piece], pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    return tuple(piece for piece in pieces if not any(card.holds(piece.centre) for card in cards))


def _usual_radius_px(pieces: Sequence[Piece]) -> float:
    return float(np.median([piece.radius_px for piece in pieces] or [np.inf]))


def _agreement(found: FoundPieces, centres: Array) -> float:
    """The share of these places at which a printed token was found."""
    if not (found.printed and found.tokens):
        return 0.0
    away_px = distances(centres, [piece.centre for piece in found.tokens]).min(axis=1)
    # The usual gap between neighbours stands in for a token's width, which a misled search gets wrong.
    return float(np.mean(away_px < np.median(np.sort(distances(centres, centres), axis=1)[:, 1]) / 4))


def _without_cloth(image: Image, seen: Segmentation) -> Image:
    """With all but the pieces painted over. The white checks of a cloth can run into the tokens' rims."""
    chances = cv2.resize(seen.chances[Label.TOKEN] + seen.chances[Label.CARD], image.shape[1::-1])
    # The paint fades out, or its own edge would be taken for the outline of a token.
    kept = np.minimum(chances / UNPAINTED, 1)
    cloth = cv2.mean(image, ((kept > UNLIKELY) & (kept < 0.5)).view(np.uint8))[:3]
    return cv2.blendLinear(image, np.full_like(image, PAINT_SHADE * np.array(cloth)), kept, 1 - kept)


def _likeliest(pieces: tuple[Piece, ...], seen: Segmentation) -> tuple[Piece, ...] | None:
    """Without a cloth's flowers or parts of people. None if the segmenter does not know such tokens."""
    spots = np.array([(piece.outline[::4] + piece.centre) / 2 for piece in pieces])
    chances = seen.at(seen.chances[Label.TOKEN], spots).mean(axis=1) if pieces else np.zeros(0)
    if (chances > 0.8).sum() < max(MIN_TOKENS, min(len(pieces), FULL_SET) / 2):
        return None
    # It is unsure of some true tokens, so it only weeds out the least likely, down to a full set.
    least = max(UNLIKELY, min(0.5, np.sort(chances)[-FULL_SET:][0]) if len(pieces) > FULL_SET else 0)
    return tuple(piece for piece, chance in zip(pieces, chances, strict=True) if chance >= least)


def _without_edges(found: tuple[Piece, ...], seen: Segmentation) -> Iterator[Piece]:
    """Further tokens, as on a cloth of their own colour. Their outlines are rough."""
    radius_px = _usual_radius_px(found)
    rays = circle((0, 0), radius_px)[:, None] * np.linspace(0, LONGEST_RAY, 16)[:, None]
    for centre in seen.whole_tokens(2 * radius_px):
        if all(math.dist(centre, piece.centre) > 1.4 * radius_px for piece in found):
            chances = seen.at(seen.chances[Label.TOKEN], centre + rays)
            reach = np.minimum.accumulate(chances > 0.65, axis=1).sum(axis=1) - 1
            piece = Piece.of(centre + rays[np.arange(len(rays)), np.maximum(reach, 0)])
            is_clear = seen.at(seen.people, centre + rays).max() < 0.5
            if is_clear and chances[:, :6].mean() > 0.9 and abs(piece.radius_px / radius_px - 1) < SIZE_ERROR:
                yield piece


def find_pieces(image: Image, printed_only: bool = False) -> FoundPieces:
    """Any like-sized pieces. With `printed_only`, gives up early if none is like a printed token."""
    scene = Scene(image)
    found = _search(scene, printed_only)
    radius_px = _usual_radius_px(found.tokens)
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
    if found.printed and found.regular and len(found.tokens) == FULL_SET:
        return found
    if found.printed and len(core) >= paper.MIN_PICTURES:
        seen += _looked_closer(scene, 0.55 * float(np.median(core.radius_px)))
        if token_cluster.is_printed(better := token_cluster.core_of(seen)):
            core = better
        if token_cluster.is_die_cut(core):
            seen += weigh(scene, paper.round_pictures(seen, float(np.median(core.radius_px))))
    elif printed_only and not paper.shows_pictures(seen):
        return found if len(found.tokens) > FULL_SET / 2 else FoundPieces()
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
