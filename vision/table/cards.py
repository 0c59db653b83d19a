"""Reads which tokens' pictures a card shows."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Box, Image, Mask, Point, Side
from vision.table.finder import find_cards
from vision.table.groups import Group, groups_of, halves_of
from vision.table.ink import Face, card_face, differ, other_readings
from vision.table.learning import MIN_DARK_SHARE, Table
from vision.table.picture_search import search
from vision.table.pictures import picture_of, side_of
from vision.table.pieces import Piece, disc, labelled, thickness_px, widened
from vision.table.recogniser import SAME_PICTURE, SURELY_SAME, Gallery
from vision.table.top_card import top_card, without_seams

# A hand that hides a picture leaves less than this share of a card's thickness.
UNCOVERED = 0.87
FINGERTIP = 0.09  # of a card's radius: a disc that fits in what shows of a fingertip, but in no seam
# A card's pictures are at least this share of their size on the tokens. Smaller marks are dirt or parts.
MIN_PICTURE_SCALE = 0.4
A_CARD = 0.8  # no guess is this good on a mug, or on a patch of the table round some tokens
CERTAIN = 0.95
# Of a pile's radius. What reaches no further in is a seam or a sliver of a card beneath, unless certain.
RIM = 0.3
MAX_SLIVER = 0.08  # in square radii
MIN_CLEAR_INK = 0.1  # of a mark; with less, all of it is as faint as the blocks of a compressed video
MARGIN = 0.02  # of a card's radius, within which it has no picture
# The right picture correlates by about 0.9, and others by under 0.7. Bare shapes differ less.
MIN_FIT, SHAPE_DOUBT = 0.76, 0.15
SKIN_TINT = 0.1  # a tone so near the hand's, in any shade, is the hand
MAX_TOUCHING = 3
NEARLY_AS_WELL = 0.07  # between two scores
MIN_UNKNOWN = 0.3  # of the usual picture's ink. Less may be a loose part of one
USUAL_CARD_TO_TOKEN = 2.8


@dataclass(frozen=True)
class CardPicture:
    token: str
    centre: Point
    sureness: float  # 0 is a guess, and from 0.5 it can be relied on


@dataclass(frozen=True)
class CardReading:
    piece: Piece
    side: Side
    pictures: tuple[CardPicture, ...]
    whole: bool  # nothing covers it, and all its ink is explained
    has_unknown: bool = False  # it shows a picture that matches no token

    @property
    def objects(self) -> tuple[str, ...]:
        return tuple(picture.token for picture in self.pictures)

    @property
    def sureness(self) -> float:
        """Of the least sure picture."""
        return min(picture.sureness for picture in self.pictures)


@dataclass(frozen=True)
class _Guess:
    group: Group
    token: str
    score: float


def read_cards(table: Table, image: Image, box: Box) -> list[CardReading]:
    """The top face of each card whose centre is in the box."""
    deck_px = table.cards[0].radius_px if table.cards else None
    reach_px = deck_px or USUAL_CARD_TO_TOKEN * table.token_px / 2
    pieces = find_cards(image, widened(box, 1.6 * reach_px), table.token_px, deck_px)
    within = [p for p in pieces if box[0] <= p.centre[0] < box[2] and box[1] <= p.centre[1] < box[3]]
    return [reading for piece in within if (reading := read_card(table, image, piece))]


def read_card(table: Table, image: Image, piece: Piece, hidden: Mask | None = None) -> CardReading | None:
    """The card within that outline. None if no picture of the set is on it.

    With `hidden`, the parts of the image that a hand covers, the outline is trusted to be the top card's.
    """
    face = card_face(image, piece)
    top, free = top_card(face), np.ones(face.cover.shape, np.uint8) if hidden is None else _free(face, hidden)
    ink = top.ink if hidden is None else _within_margin(face) & free
    groups = groups_of(face, ink)
    by_a_hand = cv2.dilate(1 - free, disc(2 * FINGERTIP * face.radius_px))
    inner = [group for group in groups if not _at_rim(face, group)]
    apart = [group for group in inner if not (group.mask & by_a_hand).any() and _is_within(face, group)]
    side = side_of([group.picture for group in (inner if hidden is None or not apart else apart)])
    chosen = _explained(table, face, ink, _guesses(table, face, groups, side), side)
    if side == "colour" and not any(guess.score >= A_CARD for guess in chosen):
        # One fingertip that nobody has noticed is colour enough to hide that a card is dark.
        rest = sorted((group.picture for group in inner), key=lambda picture: picture.coloured_share)[:-1]
        if len(rest) > 1 and (side := side_of(rest)) == "dark":
            chosen = _explained(table, face, ink, _guesses(table, face, groups, side), side)
    if side == "dark" and (in_grey := _as_grey_print(table, face, ink, groups, chosen)):
        side, chosen = "colour", in_grey
    if not any(guess.score >= A_CARD for guess in chosen):
        return None
    if hidden is None:
        thinnest_px = UNCOVERED * min((thickness_px(card) for card in table.cards), default=0)
        is_clear = top.thickness_px >= thinnest_px and not _is_touched(face, chosen)
    else:
        is_clear = True
        chosen = _with_search(
            table, card_face(image, piece, even_light=True), cv2.erode(free, disc(2)), chosen, side
        )
    if side == "dark":  # any shape fits some picture there, even a fingertip's, but that is not as black
        least = MIN_DARK_SHARE * np.median([guess.group.picture.boldness for guess in chosen])
        chosen = [guess for guess in chosen if guess.group.picture.boldness > least]
    pictures = (
        CardPicture(
            guess.token, guess.group.picture.centre, (guess.score - SAME_PICTURE) / (1 - SAME_PICTURE)
        )
        for guess in chosen
    )
    whole = is_clear and not _holds_a_picture(face, _unexplained(ink, chosen), chosen)
    has_unknown = not whole and any(_is_unknown(face, group, chosen) for group in apart)
    return CardReading(piece, side, tuple(pictures), whole, has_unknown)


def _is_unknown(face: Face, group: Group, chosen: list[_Guess]) -> bool:
    """A picture has paper all round it. A finger, a seam or another card reaches in from the rim."""
    usual = np.median([cv2.countNonZero(guess.group.mask) for guess in chosen] or [0])
    is_large = cv2.countNonZero(group.mask) > MIN_UNKNOWN * usual
    is_inside = face.depth_px[group.mask > 0].min() > 2 + 2 * MARGIN * face.radius_px
    return bool(is_large and is_inside) and not any(_overlap(group.mask, g.group.mask) for g in chosen)


def _as_grey_print(
    table: Table, face: Face, ink: Mask, groups: list[Group], as_dark: list[_Guess]
) -> list[_Guess]:
    """A colour card may show only grey things. They are then as grey on the tokens, and match in full."""
    tokens = table.token_set
    sure = [tokens.pictures[guess.token] for guess in as_dark if guess.score >= A_CARD]
    if tokens.side == "dark" or sum(side_of([picture]) == "colour" for picture in sure) > len(sure) / 2:
        return []
    chosen = _explained(table, face, ink, _guesses(table, face, groups, "colour"), "colour")
    matched = sum(guess.score >= SURELY_SAME for guess in chosen)
    if matched <= max(1, len(chosen) / 2, len(sure) / 2):
        return []
    # The silhouette of a grey thing is somewhat like that thing too.
    in_full, in_outline = (np.median([guess.score for guess in each]) for each in (chosen, as_dark or chosen))
    return chosen if in_full > in_outline - NEARLY_AS_WELL else []


def _is_within(face: Face, group: Group) -> bool:
    """A sliver of the table, where the outline is a little off, lies along the rim."""
    return bool(face.depth_px[group.mask > 0].mean() > RIM / 2 * face.radius_px)


def _within_margin(face: Face) -> Mask:
    return without_seams(
        face, ((face.cover > 0.5) & (face.depth_px > 1 + MARGIN * face.radius_px)).view(np.uint8)
    )


def _free(face: Face, hidden: Mask) -> Mask:
    """The mask may leave out a fingertip, so it spreads a little over what has the hand's colour."""
    placing = np.array([[1 / face.scale, 0, face.origin[0]], [0, 1 / face.scale, face.origin[1]]])
    covered = cv2.warpAffine(hidden, placing, face.cover.shape[::-1], flags=cv2.WARP_INVERSE_MAP)
    if not (near := (covered > 0) & (cv2.dilate(1 - covered, disc(RIM * face.radius_px)) > 0)).any():
        return np.asarray(1 - covered)
    skin = np.median(face.tone[near], axis=0)
    along = face.tone @ skin / (skin @ skin + 1e-6)
    is_skin = (along > 0.35) & (np.linalg.norm(face.tone - along[..., None] * skin, axis=2) < SKIN_TINT)
    for _ in range(round(2 * FINGERTIP * face.radius_px)):
        covered = covered | (cv2.dilate(covered, disc(1)) & is_skin)
    return np.asarray(1 - covered)


def _with_search(table: Table, face: Face, free: Mask, chosen: list[_Guess], side: Side) -> list[_Guess]:
    """Looks for more pictures in the ink that is not surely explained."""
    by_shape, sure = side != table.token_set.side, _compatible(chosen, A_CARD)
    rest = _unexplained(_within_margin(face), sure) & free
    if not _holds_a_picture(face, rest, sure):
        return chosen
    found = [
        _Guess(Group(picture, fit.silhouette, isolation=0), fit.token, score)
        for fit in search(table.token_set, by_shape, face, rest, _unexplained(free, sure))
        if (score := fit.correlation - SHAPE_DOUBT * by_shape) >= MIN_FIT
        and (picture := picture_of(face, fit.silhouette))
    ]
    return _compatible(chosen + found, SAME_PICTURE)


def _is_touched(face: Face, chosen: list[_Guess]) -> bool:
    """Something as thick as a fingertip reaches onto it."""
    other = _unexplained(((face.cover > 0.5) & (face.depth_px > 0)).view(np.uint8), chosen)
    return bool(cv2.erode(other, disc(FINGERTIP * face.radius_px), borderValue=0).any())


def _explained(table: Table, face: Face, ink: Mask, guesses: list[_Guess], side: Side) -> list[_Guess]:
    """Ink that no guess explains beyond doubt is read paler and bolder, and then cut at its necks."""
    certain = _compatible(guesses, CERTAIN)
    if not _holds_a_picture(face, rest := _unexplained(ink, certain), certain):
        return _compatible(guesses, SAME_PICTURE)
    for each, mask in other_readings(face, ink):
        if differ(mask := _unexplained(mask, certain), rest):
            guesses = guesses + _guesses(table, face, groups_of(each, mask), side)
    guesses = guesses + _guesses(table, face, halves_of(face, rest), side)
    for _ in range(MAX_TOUCHING):
        sure = _compatible(guesses, SURELY_SAME)
        before, rest = rest, _unexplained(ink, sure)
        if not _holds_a_picture(face, rest, sure) or not differ(rest, before):
            break
        guesses = guesses + _guesses(table, face, groups_of(face, rest) + halves_of(face, rest), side)
    return _compatible(guesses, SAME_PICTURE)


def _guesses(table: Table, face: Face, groups: list[Group], side: Side) -> list[_Guess]:
    tokens = table.token_set
    smallest_px = MIN_PICTURE_SCALE * float(
        np.median([picture.spread_px for picture in tokens.pictures.values()])
    )
    groups = [group for group in groups if group.picture.spread_px >= smallest_px]
    pictures = [table.tilt.undone(group.picture) for group in groups]
    matches = Gallery(pictures, side != tokens.side).matches(tokens.gallery(side))
    bars = [_least_score(face, group) for group in groups]
    return [
        _Guess(groups[match.picture], tokens.ids[match.template], match.score)
        for match in matches
        if match.score >= bars[match.picture]
    ]


def _least_score(face: Face, group: Group) -> float:
    """Seams and stains resemble thin and pale pictures, so marks that may be such must fit better."""
    inked = group.mask > 0
    if _at_rim(face, group):
        return CERTAIN if face.depth_px[inked].max() > RIM / 2 * face.radius_px else math.inf
    return SAME_PICTURE if (face.cover[inked] > 0.5).mean() > MIN_CLEAR_INK else SURELY_SAME


def _at_rim(face: Face, group: Group) -> bool:
    is_small = cv2.countNonZero(group.mask) < MAX_SLIVER * face.radius_px**2
    return is_small and not group.mask[face.depth_px > RIM * face.radius_px].any()


def _compatible(guesses: list[_Guess], min_score: float) -> list[_Guess]:
    """The best guesses that share no ink and no token. A whole picture beats a part that fits as well."""
    chosen: list[_Guess] = []
    likely = (guess for guess in guesses if guess.score >= min_score)
    for guess in sorted(likely, key=lambda g: -g.score - 0.08 * np.log(cv2.countNonZero(g.group.mask))):
        if not any(
            guess.token == other.token or _overlap(guess.group.mask, other.group.mask) for other in chosen
        ):
            chosen.append(guess)
    return chosen


def _overlap(one: Mask, other: Mask) -> bool:
    return cv2.countNonZero(cv2.bitwise_and(one, other)) > 0.15 * min(
        cv2.countNonZero(one), cv2.countNonZero(other)
    )


def _unexplained(ink: Mask, guesses: list[_Guess]) -> Mask:
    rest = ink.copy()
    for guess in guesses:
        rest[cv2.dilate(guess.group.mask, np.ones((3, 3), np.uint8)) > 0] = 0
    return rest


def _holds_a_picture(face: Face, ink: Mask, guesses: list[_Guess]) -> bool:
    count, labels = labelled(ink)
    deep = np.bincount(labels[face.depth_px > RIM * face.radius_px], minlength=count) > 0
    sizes = (np.bincount(labels.ravel()) * deep)[1:]
    usual = np.median([cv2.countNonZero(guess.group.mask) for guess in guesses] or [0])
    return bool(sizes.max(initial=0) > 0.2 * usual)
