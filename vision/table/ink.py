"""Separates the ink on a piece from its paper, whatever the colour of the paper or the light."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.kinds import Array, Image, Mask, Point
from vision.table.pieces import Piece, clipped, labelled, painted, thickness_of, where_part
from vision.table.scene import shrunk
from vision.table.shade import shaded

# Ink that differs from its paper by half this share of the paper's brightness counts: a white goat does.
FAINT_INK = 0.125
NOISE_TO_FAINT_INK = 5.0
# Shares of a piece's radius. Marks that get no further in than the first are its edge or shadow.
EDGE_BAND, REACHES_IN = 0.1, 0.45
HALO = 0.12  # sharpening and compression brighten the paper beside ink by up to this much
# A mark is a smudge or a shadow when it is this small, and this weak beside the face's boldest ink.
SMUDGE_PX, SMUDGE_STRENGTH = 90, 0.33
PAPER_SAMPLES = 900
MAX_BLURRED_RIM = 0.15  # of a token's radius
# Larger tokens and cards are scaled down to these radii: a template holds no more detail.
TOKEN_RADIUS_PX, CARD_RADIUS_PX = 44, 120
# White on white, as a swan is: this share of the paper's brightness, or so many times its grain.
PALEST_INK, GRAIN_TO_PALEST_INK = 0.022, 3.0
BOLD_INK = 0.3  # of the boldest on the face; seams, shadows and a cloth's pale checks stay below


@dataclass(frozen=True)
class Face:
    """One piece, cut out with a little of the table round it."""

    tone: Array  # BGR: 0 on paper, -1 for black ink, 1 for white ink on dark paper
    strength: Array  # how far each pixel is from paper
    cover: Array  # 0 to 1: how fully ink covers each pixel
    depth_px: Array  # distance inside the outline
    radius_px: float
    paper: Array  # BGR
    origin: Point
    scale: float

    def in_picture(self, point: Point) -> Point:
        """A point of the face, in pixels of the full picture."""
        x, y = (np.add(point, 0.5) / self.scale - 0.5 + self.origin).tolist()
        return x, y


def token_face(image: Image, piece: Piece, known_paper: Array | None = None) -> Face:
    crop, inside, origin, scale = _cut_out(image, piece, TOKEN_RADIUS_PX)
    paper, noise = _paper(crop, inside, piece.radius_px * scale)
    if known_paper is not None:
        paper[:] = known_paper
    return _within_blur(_face(crop, inside, paper, noise, piece.radius_px * scale, origin, scale))


def _within_blur(face: Face) -> Face:
    """Out of focus, the table's colour reaches some way inside the outline, and is no part of the picture."""
    rings = np.ceil(face.depth_px).astype(np.intp).ravel()
    inked = np.bincount(rings, face.cover.ravel() > 0.5) / np.maximum(np.bincount(rings), 1)
    outer = inked[1 : 3 + int(MAX_BLURRED_RIM * face.radius_px)]
    blurred_px = int(np.argmax(outer < outer.min() + 0.2)) if len(outer) else 0
    return replace(face, depth_px=np.maximum(face.depth_px - (blurred_px - 1), 0)) if blurred_px > 1 else face


def card_face(image: Image, piece: Piece, even_light: bool = False) -> Face:
    """`even_light` leaves shadows in. Following them also wipes out pale pictures with soft edges."""
    crop, inside, origin, scale = _cut_out(image, piece, CARD_RADIUS_PX)
    paper, noise = _paper(crop, inside, piece.radius_px * scale)
    paper = paper if even_light else shaded(paper, crop, inside)
    return _face(crop, inside, paper, noise, piece.radius_px * scale, origin, scale)


def _cut_out(image: Image, piece: Piece, max_radius_px: float) -> tuple[Array, Array, Point, float]:
    """Its colours, how far inside the outline each lies, and the cut's origin and scale."""
    left, top, right, bottom = clipped(piece.box(0.12 * piece.radius_px + 2), image)
    scale = min(1.0, max_radius_px / piece.radius_px)
    crop = shrunk(image[top:bottom, left:right], scale).astype(np.float32)
    outline = (piece.outline - (left, top) + 0.5) * scale - 0.5
    return crop, thickness_of(painted(outline, crop.shape)), (left, top), scale


def _face(
    crop: Array, inside: Array, paper: Array, noise: float, radius_px: float, origin: Point, scale: float
) -> Face:
    usual = paper[len(paper) // 2, paper.shape[1] // 2]
    # Light ink on dark paper is measured against the brightest ink instead.
    full_scale = max(0.0, float(crop[inside > 0.3 * inside.max()].max(initial=0) - 2 * usual.max()))
    tone = (crop - paper) / (np.maximum(paper, 8) + full_scale)
    faint = max(FAINT_INK, NOISE_TO_FAINT_INK * noise / (usual.mean() + full_scale + 1))
    strength = _strength(tone)
    return Face(tone, strength, _cover(strength, faint), inside, radius_px, usual, origin, scale)


def _paper(crop: Array, inside: Array, radius_px: float) -> tuple[Array, float]:
    """A smooth surface through the colour found near the rim, and the noise about it."""
    rows, columns = (
        np.nonzero(inside > max(1.5, 0.04 * radius_px)) if inside.max() > 2 else np.nonzero(inside >= 0)
    )
    step = max(1, len(rows) // PAPER_SAMPLES)
    rows, columns = rows[::step], columns[::step]
    colours, depths = crop[rows, columns], inside[rows, columns]
    fitted = _margin_colour(colours, depths)
    terms = _terms(columns / crop.shape[1], rows / crop.shape[0], radius_px)
    level = float(fitted.max()) + 20
    for tolerance in (0.14, 0.08, 0.05):
        error = np.abs(colours - fitted).max(axis=1)
        bare = error <= max(tolerance * level, float(np.partition(error, len(error) // 6)[len(error) // 6]))
        stiffness = np.diag([0.0] + [0.01 * len(error)] * (terms.shape[1] - 1))
        weights = np.linalg.solve(terms[bare].T @ terms[bare] + stiffness, terms[bare].T @ colours[bare])
        fitted = terms @ weights
    y, x = (np.mgrid[:8, :8].reshape(2, -1) + 0.5) / 8
    surface = (_terms(x, y, radius_px) @ weights).reshape(8, 8, 3).astype(np.float32)
    return cv2.resize(surface, crop.shape[1::-1]), float(_at_share(error[bare], 0.5))


def _margin_colour(colours: Array, depths: Array) -> Array:
    """Of the outermost bands, the one that the table and the picture have blurred into least."""
    width = max(1, len(colours) // 9)
    outer = colours[np.argsort(depths)[: min(4, len(colours)) * width]].reshape(-1, width, 3)
    bands = np.sort(outer, axis=1)[:, width // 2]
    levels = bands.sum(axis=1)
    usual, (darkest, brightest) = _at_share(levels, 0.5), _at_share(colours.sum(axis=1), (0.03, 0.97))
    light_ink = brightest - usual > 1.5 * (usual - darkest) + 30
    margin: Array = bands[
        np.argmin(levels) if light_ink and levels.max() < 0.7 * brightest else np.argmax(levels)
    ]
    return margin


def _at_share(values: Array, shares: float | tuple[float, ...]) -> Array:
    """Quantiles, several times faster than NumPy's on so few values."""
    found: Array = np.sort(values)[np.multiply(shares, len(values)).astype(int)]
    return found


def _terms(x: Array, y: Array, radius_px: float) -> Array:
    x, y = 2 * x - 1, 2 * y - 1
    # A token has paper only at its rim, which says nothing of a curve across its middle.
    curved = [x * x, x * y, y * y] if radius_px > 55 else []
    return np.column_stack([np.ones_like(x), x, y, *curved])


def _strength(tone: Array) -> Array:
    soft = cv2.GaussianBlur(tone, (3, 3), 0.5)
    blue, green, red = cv2.split(np.maximum(np.maximum(-soft, soft - HALO), 0))
    strength: Array = (cv2.max(cv2.max(blue, green), red) + (blue + green + red) / 3) / 2
    return strength


def _cover(strength: Array, faint: float) -> Array:
    """Strength against the strongest ink nearby, so that blur fattens neither bold nor pale pictures."""
    nearby = cv2.dilate(strength, np.ones((3, 3), np.uint8))
    share = strength / np.maximum(0.85 * nearby, faint)
    cover: Array = np.clip(1.4 * share - 0.2, 0, 1)
    return cover


def marks(face: Face) -> tuple[Mask, Mask]:
    """The marks that lie wholly on a face, and whatever reaches onto it from outside."""
    ink = (face.cover > 0.5).view(np.uint8)
    count, labels = labelled(ink)
    sizes = np.bincount(labels.ravel(), minlength=count)
    within = np.bincount(labels[face.depth_px > 0], minlength=count)
    clear_of_edge = np.bincount(labels[face.depth_px > EDGE_BAND * face.radius_px + 1], minlength=count)
    own = (within > 0.8 * sizes) & (clear_of_edge > 0.3 * sizes)
    bold = face.strength > SMUDGE_STRENGTH * face.strength[face.depth_px > 0.25 * face.depth_px.max()].max(
        initial=0
    )
    own &= (sizes > SMUDGE_PX) | (np.bincount(labels[bold], minlength=count) > 0.1 * sizes)
    own[0] = False
    kept = own[labels]
    return kept.view(np.uint8), ink & ~kept & (face.depth_px > 1.5 + 0.02 * face.radius_px)


def token_ink(face: Face) -> Mask:
    """All of a token's picture, even where a thin margin lets it run into the table."""
    own, intruding = marks(face)
    _, parts = labelled(intruding, connectivity=4)
    deep = np.unique(
        parts[(face.depth_px > REACHES_IN * face.depth_px.max()) & (face.strength > 2 * FAINT_INK)]
    )
    mask: Mask = own | np.isin(parts, deep[deep > 0]).view(np.uint8)
    return mask


def with_pale_ink(face: Face) -> tuple[Face, Mask]:
    """The face read as keenly as its grain allows, which also lets in some stains and shading."""
    blue, green, red = cv2.split(np.abs(cv2.GaussianBlur(face.tone, (5, 5), 0.7)))
    strength = (cv2.max(cv2.max(blue, green), red) + (blue + green + red) / 3) / 2
    clear = face.depth_px > 2 + 0.03 * face.radius_px
    grain = _at_share(strength[clear][::3], 0.15) if clear.any() else 1
    cover = _cover(strength, 2 * max(PALEST_INK, GRAIN_TO_PALEST_INK * float(grain)))
    cover = np.maximum(cover, face.cover) * clear
    count, labels = labelled((cover > 0.5).view(np.uint8))
    deep = labels[face.depth_px > 2 + 2 * EDGE_BAND * face.radius_px]
    own = np.bincount(deep, minlength=count) > 0.2 * np.bincount(labels.ravel())
    own[0] = False
    return replace(face, cover=cover), where_part(own, labels)


def with_bold_ink(face: Face) -> Face:
    boldest = float(face.strength[face.depth_px > 0.25 * face.depth_px.max()].max(initial=0))
    return replace(face, cover=_cover(face.strength, max(FAINT_INK, 2 * BOLD_INK * boldest)))


def other_readings(face: Face, ink: Mask) -> list[tuple[Face, Mask]]:
    """A card's ink with its palest parts, and with its boldest only."""
    bold = with_bold_ink(face)
    return [with_pale_ink(face), (bold, ink & (bold.cover > 0.5))]


def differ(one: Mask, other: Mask) -> bool:
    """By more than the width of their edges."""
    near = cv2.dilate(cv2.bitwise_and(one, other), np.ones((3, 3), np.uint8))
    return cv2.countNonZero(cv2.subtract(cv2.bitwise_or(one, other), near)) > 0.03 * cv2.countNonZero(other)
