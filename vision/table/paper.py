"""Finds pieces from their pictures outward, for pieces that touch or lie on a cloth of their own colour.

Whatever surrounds many pictures is paper. With the pictures filled in, each piece is a thick place in
the paper, and what leaks into the cloth or a neighbour is thin.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from vision.kinds import Array, Mask
from vision.table.evidence import BLACK_LEVEL, Evidence, colour_gap, ramp
from vision.table.outlines import MIN_OUTLINE_PX
from vision.table.pieces import depth, filled, labelled, outer_contours, painted, resampled, thickness_of
from vision.table.scene import Scene

# How far paper may stray from the expected, as shares of its brightness: shading, and then tint.
SHADE, TINT = 0.17, 0.075
# One paper's brightness differs this much (as a logarithm) between the middle and a corner of a picture.
VIGNETTE = 0.3
MAX_SEEDS = 400
MIN_PICTURES = 8
FIELD_STEP_PX = 24
BAND_ROWS = 96  # a whole picture in floats would take 6 MB at each step
# A piece is what a disc of this share of its own thickness can reach, rolling about inside it.
ROLLING_DISC = 0.72
TIDYING_DISC = 0.42  # this one keeps a card's corners
# A card's corner lies up to this many thicknesses from its middle.
REACH = 2.2
DIE_CUT_MARGIN, MIN_MARGIN_PX = 0.2, 3.0  # of a token's radius; and room for its rim to be measured


def picture_weights(seen: Evidence) -> Array:
    """How much each outline looks like a picture on paper, rather than a check or a dot of a cloth."""
    contrast = np.abs(seen.inside - seen.surround).max(axis=1) / (seen.surround.max(axis=1) + BLACK_LEVEL)
    drawn = np.maximum(ramp(seen.solidity, 0.93, 0.8), ramp(seen.detail, 0.06, 0.15))
    weights: Array = ramp(seen.plain_surround, 0.7, 0.9) * ramp(contrast, 0.1, 0.5) * seen.edge**2
    return weights * drawn * (1 - seen.printed * ramp(seen.solidity, 0.8, 0.9))  # type: ignore[no-any-return]


def papers(scene: Scene, seen: Evidence, most: int) -> Iterator[Array]:
    """The colour, at every pixel, of each of the commonest grounds that pictures lie on."""
    weights = picture_weights(seen)
    seeds = np.argsort(-weights)[:MAX_SEEDS]
    weights, colours, places = weights[seeds], seen.surround[seeds], seen.centre[seeds]
    level = colours.mean(axis=1) + BLACK_LEVEL
    tint = (colours + BLACK_LEVEL) / level[:, None]
    alike = np.abs(tint[:, None] - tint).max(axis=2, initial=0) < TINT
    alike &= np.abs(np.log(level[:, None] / level)) < VIGNETTE
    for _ in range(most):
        if weights.sum() < 0.5:
            return
        members = alike[np.argmax(alike @ weights * (weights > 0))]
        yield _field(scene, places[members], colours[members], weights[members])
        weights = weights * ~members


def _field(scene: Scene, places: Array, colours: Array, weights: Array) -> Array:
    columns, rows = scene.width // FIELD_STEP_PX + 1, scene.height // FIELD_STEP_PX + 1
    y, x = (np.mgrid[:rows, :columns] + 0.5) * FIELD_STEP_PX
    away = (x[..., None] - places[:, 0]) ** 2 + (y[..., None] - places[:, 1]) ** 2
    pull = (weights + 1e-6) / (away + (2 * FIELD_STEP_PX) ** 2) ** 2
    coarse: Array = pull @ colours / pull.sum(axis=2, keepdims=True)
    field: Array = cv2.resize(coarse.astype(np.float32), (scene.width, scene.height))
    return field


def paper_mask(bgr: Array, paper: Array, slack: float = 1.0) -> Mask:
    axes = np.array([[1 / 3, 1 / 3, 1 / 3], [-0.5, 0, 0.5], [-0.25, 0.5, -0.25]], np.float32)
    shade, tint, mask = SHADE * slack, TINT * slack, np.zeros(bgr.shape[:2], np.uint8)
    for top in range(0, len(bgr), BAND_ROWS):
        band = np.s_[top : top + BAND_ROWS]
        lifted = cv2.add(bgr[band], (BLACK_LEVEL,) * 3, dtype=cv2.CV_32F)
        ratio = cv2.divide(lifted, paper[band] + BLACK_LEVEL)
        mask[band] = cv2.inRange(
            cv2.transform(ratio, axes), (1 - shade, -tint, -tint), (1 + 2 * shade, tint, tint)
        )
    return mask // 255


def with_pictures(scene: Scene, mask: Mask) -> Iterator[Mask]:
    """The paper with its holes filled: all of them, and then only those unlike the table."""
    whole = filled(mask)
    yield whole
    shades = np.right_shift(scene.bgr, 4)
    bins = (shades[..., 0].astype(np.uint16) << 8) | (shades[..., 1] << 4) | shades[..., 2]
    outside = bins[::3, ::3][whole[::3, ::3] == 0]
    common = np.bincount(outside, minlength=4096) > 0.004 * len(outside)
    count, holes = labelled(whole - mask)
    within = holes > 0
    labels = holes[within]
    sizes = np.bincount(labels, minlength=count)
    gaps = (np.bincount(labels, common[bins[within]], count) > 0.5 * sizes) & (sizes > MIN_OUTLINE_PX**2)
    if gaps.any():
        yield whole - gaps[holes].view(np.uint8)


def thick_places(mask: Mask, min_px: float = MIN_OUTLINE_PX) -> list[Array]:
    """The outline of each bulge of the mask, cut off from the others at its necks."""
    thickness = thickness_of(mask)
    peaks = (thickness >= cv2.dilate(thickness, np.ones((9, 9), np.uint8))) & (thickness >= min_px)
    rows, columns = np.nonzero(peaks)
    taken = np.zeros(mask.shape, np.uint8)
    outlines = []
    for peak in np.argsort(-thickness[rows, columns]):
        x, y = int(columns[peak]), int(rows[peak])
        if not taken[y, x]:
            outlines.append(bulge(thickness, x, y))
            cv2.fillPoly(taken, [outlines[-1].round().astype(np.int32)], 1)
    return outlines


def bulge(thickness: Array, x: int, y: int, rolling: float = ROLLING_DISC) -> Array:
    reach = int(REACH * thickness[y, x]) + 2
    left, top = max(0, x - reach), max(0, y - reach)
    near = thickness[top : y + reach, left : x + reach]
    rolling_px = rolling * thickness[y, x]
    labels = cv2.connectedComponents((near >= rolling_px).view(np.uint8))[1]
    away = depth((labels != labels[y - top, x - left]).view(np.uint8))
    body = ((away <= rolling_px + 1) & (near > 0)).view(np.uint8)
    outline: Array = resampled([max(outer_contours(body), key=len)])[0] + np.array([left, top], np.float32)
    return outline


def tidied(outline: Array) -> Array:
    """Without the lobes where it leaks into the cloth, and without the bites that pictures take."""
    corner = np.floor(outline.min(axis=0)) - 2
    width, height = (outline.max(axis=0) - corner + 3).astype(int)
    thickness = depth(painted(outline - corner, (height, width)))
    x, y = cv2.minMaxLoc(thickness)[3]
    body = bulge(thickness, x, y, TIDYING_DISC)
    hull = painted(cv2.convexHull(body)[:, 0], thickness.shape)
    tidy: Array = resampled([max(outer_contours(hull), key=len)])[0] + corner
    return tidy


def round_pictures(seen: Evidence, radius_px: float) -> list[Array]:
    """Where die-cut tokens of about this radius would end: a margin away from each picture."""
    sized = (seen.radius_px > 0.35 * radius_px) & (seen.radius_px < 1.1 * radius_px)
    weights: Array = (
        sized * seen.edge * seen.plain_surround * ramp(colour_gap(seen.rim, seen.surround), 0.1, 0.4)
    )
    weights *= seen.rim.sum(axis=1) < seen.surround.sum(axis=1)
    pictures = seen.outline[np.argsort(-weights)[: min(MAX_SEEDS, int((weights > 0.6).sum()))]]
    return [_grown(outline, max(MIN_MARGIN_PX, DIE_CUT_MARGIN * radius_px)) for outline in pictures]


def _grown(outline: Array, by_px: float) -> Array:
    corner = np.floor(outline.min(axis=0) - by_px) - 2
    width, height = (outline.max(axis=0) - corner + by_px + 3).astype(int)
    near = depth(1 - painted(outline - corner, (height, width))) <= by_px
    grown: Array = resampled([max(outer_contours(near.view(np.uint8)), key=len)])[0] + corner
    return grown


def pieces_on_paper(
    scene: Scene, seen: Evidence, min_px: float, kinds: int = 1, slack: float = 1.0
) -> list[Array]:
    return [
        outline
        for colour in papers(scene, seen, kinds)
        for mask in with_pictures(scene, paper_mask(scene.bgr, colour, slack))
        for outline in thick_places(mask, min_px)
    ]


def shows_pictures(seen: Evidence) -> bool:
    places = seen.centre[picture_weights(seen) > 0.5] // FIELD_STEP_PX
    return len(np.unique(places, axis=0)) >= MIN_PICTURES
