"""Chooses the cards among proposed outlines, and proposes more where none stands out."""

import numpy as np

from vision.table import outlines, paper, token_cluster
from vision.table.evidence import Evidence, forgiving_shade, ramp, weigh
from vision.table.pieces import Piece
from vision.table.scene import Scene

# A card holds several pictures, so it is this many times as wide as a token.
CARD_TO_TOKEN = 1.5, 5.0
MIN_THICKNESS = 1.3  # in token radii, of what a hand leaves of a card
MIN_CARD_SOLIDITY = 0.93  # tokens that touch also make one large outline, but a waisted one
MAX_CARD_ASPECT = 1.8  # playing cards are 1.4 to 1.6, phones over 2
RAGGED = 0.97  # a less solid outline may have leaked into the cloth
MOST_TIDIED = 12
CLEAR_EDGE = 0.75  # share of a card's outline
CLEAR_SIZE = 0.88  # of the deck's radius: a smaller outline is a card cut short by a shadow or a hand
KEEN = 0.35  # of the usual slack in a paper's colour: it tells grey-blue card from grey wood
SHARPER = 0.15  # a token with so much more edge than the card round it lies on no card
MOST_PASSING_FOR_TOKENS, MOST_COVERED = 3, 0.6  # of the pictures on one card, and of its area


def card_outlines(
    scene: Scene, seen: Evidence, token_radius_px: float, deck_px: float | None = None
) -> Evidence:
    """Best first. Looks closer unless they stand out, as they do not on a table of their own colour."""
    sized = _card_sized(scene, seen, token_radius_px)
    cards = _best(sized, deck_px)
    if len(cards) and cards.edge.min() > CLEAR_EDGE and cards.radius_px.min() > CLEAR_SIZE * (deck_px or 0):
        return cards
    least_px = MIN_THICKNESS * token_radius_px
    more = list(paper.pieces_on_paper(scene, seen, least_px, kinds=2, slack=KEEN))
    if deck_px:
        more += list(outlines.contours_of(scene, outlines.by_edges(scene), least_px))
    return _best(sized + _card_sized(scene, weigh(scene, more, min_edge=0), token_radius_px), deck_px)


def cards_among(scene: Scene, seen: Evidence, core: Evidence, members: Evidence) -> list[Piece]:
    """Tokens in tidy rows, or a patch of the table round one, also make a large outline with pictures."""
    sure = members[(members.plain_rim > 0.75) & (token_cluster.on_paper_of(members, core) > 0.5)]
    places = [scene.piece(outline).centre for outline in sure.outline]
    radius_px = float(np.median(core.radius_px))
    # The deck may have a paper of its own, which only the pictures on no token show.
    away = np.abs(seen.centre[:, None] - core.centre).max(axis=2).min(axis=1)
    elsewhere = seen[(away > radius_px) | (seen.radius_px > CARD_TO_TOKEN[0] * radius_px)]
    cards, found = card_outlines(scene, elsewhere, radius_px), list[Piece]()
    for card, edge in zip(map(scene.piece, cards.outline), cards.edge, strict=True):
        held = sure[np.array([card.holds(place) for place in places], bool)]
        of_tokens = (held.edge > edge + SHARPER).any() or (held.bounded > 0.5).sum() > MOST_PASSING_FOR_TOKENS
        of_tokens |= np.square(held.radius_px / scene.scale) @ held.bounded > MOST_COVERED * card.radius_px**2
        if not of_tokens and (edge > CLEAR_EDGE or not found):
            found.append(card)
    return found


def _card_sized(scene: Scene, seen: Evidence, token_radius_px: float) -> Evidence:
    """With a tidied copy of each that is ragged."""

    def sized(some: Evidence) -> Evidence:
        times = some.radius_px / token_radius_px
        return forgiving_shade(scene, some[(times > CARD_TO_TOKEN[0]) & (times < CARD_TO_TOKEN[1])])

    large = sized(seen)
    ragged = large[(large.printed > 0.5) & (large.solidity < RAGGED) & (large.edge > 0.6)]
    return large + sized(weigh(scene, [paper.tidied(outline) for outline in ragged.outline[:MOST_TIDIED]]))


def _best(seen: Evidence, deck_px: float | None) -> Evidence:
    compact = (seen.solidity > MIN_CARD_SOLIDITY) & (seen.aspect < MAX_CARD_ASPECT)
    scores = token_cluster.form(seen) * seen.printed * compact
    if deck_px:
        scores *= ramp(seen.radius_px / deck_px, 0.4, 0.95) * ramp(seen.radius_px / deck_px, 1.7, 1.3)
    return seen[token_cluster.apart(seen, scores)]
