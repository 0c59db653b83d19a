"""Chooses, among all proposed outlines, the family of like-sized pieces with the best evidence."""

import numpy as np

from vision.kinds import Array
from vision.table.evidence import Evidence, colour_gap, ramp

FULL_SET = 45
# Radii within this factor of the usual one fit fully, and beyond the second not at all: tilt, die-cuts, coins.
SIZE_SPREAD = 1.25, 1.7
SIZE_STEP = 1.15
MIN_RADIUS_PX = 8.0
MIN_QUALITY = 0.2
# A member's fit must be this share of its family's usual one.
MIN_STANDING = 0.5
# The usual detail of a family with bold pictures. Coins and patterned backs have half as much.
BOLD_DETAIL = 0.13


def form(seen: Evidence) -> Array:
    """From 0 to 1: a sharp and compact outline."""
    score: Array = ramp(seen.edge, 0.3, 1.0) * ramp(seen.solidity, 0.4, 0.97) * ramp(seen.aspect, 4.0, 1.7)
    return score


def quality(seen: Evidence) -> Array:
    """Form, round something other than the one flat colour of a cloth's check or dot."""
    content = np.maximum((0.25 + 0.5 * ramp(seen.detail, 0.02, 0.08)) * _stands_out(seen), seen.printed)
    score: Array = form(seen) * content * (0.45 + 0.55 * seen.roundness)
    return score


def _stands_out(seen: Evidence) -> Array:
    """A coarse weave lends some edge to any outline, but leaves it the colour of its surroundings."""
    score: Array = 0.3 + 0.7 * np.maximum(ramp(seen.contrast, 0.05, 0.16), ramp(seen.edge, 0.82, 0.95))
    return score


def apart(seen: Evidence, scores: Array, most: int = 1000) -> Array:
    """The rows that overlap no better row, best first. Of equals the larger wins: a token, not its picture."""
    rows = np.nonzero(scores > MIN_QUALITY)[0]
    rows = rows[np.argsort(-scores[rows] * seen.radius_px[rows] ** 0.15)]
    places = seen.centre[rows, 0] + 1j * seen.centre[rows, 1]
    widths = seen.radius_px[rows] / np.sqrt(seen.aspect[rows])
    kept: list[int] = []
    while len(rows) and len(kept) < most:
        kept.append(rows[0])
        free = np.abs(places - places[0]) > np.maximum(
            0.78 * (widths + widths[0]), np.maximum(widths, widths[0])
        )
        rows, places, widths = rows[free], places[free], widths[free]
    return np.array(kept, int)


def size_fit(seen: Evidence, radius_px: float) -> Array:
    full, none = np.log(SIZE_SPREAD)
    return ramp(np.abs(np.log(seen.radius_px / radius_px)), none, full)


def core_of(seen: Evidence) -> Evidence:
    """The surest members of the best family. Large pieces outweigh the more numerous pictures on them."""
    scores = quality(seen)
    best, best_worth = np.zeros(0, int), 0.0
    for size in np.exp(
        np.arange(np.log(MIN_RADIUS_PX), np.log(seen.radius_px.max(initial=1)), np.log(SIZE_STEP))
    ):
        fit = scores * size_fit(seen, size * SIZE_STEP)
        rows = apart(seen, fit, FULL_SET)
        sure = fit[rows] ** 3
        worth = float(sure @ seen.radius_px[rows] ** 1.5) * min(1, len(rows) / 5) ** 2
        if worth > best_worth:
            best, best_worth = rows[sure >= 0.3 * np.median(sure[:5])], worth
    return seen[best]


def is_printed(core: Evidence) -> bool:
    """Bold pictures, all on one paper. A card's own pictures have plain rims too, but each its own colour."""
    if not len(core) or np.median(core.printed) < 0.8 or np.median(core.detail) < BOLD_DETAIL:
        return False
    return bool(np.mean(_on_paper_of(core, core) > 0.5) > 0.75)


def kin(seen: Evidence, core: Evidence) -> Evidence:
    """The whole family, now that its size, shape and paper are known."""
    if not len(core):
        return core
    fit = _fit(seen, core)
    rows = apart(seen, fit)
    return seen[rows[fit[rows] > MIN_STANDING * np.median(_fit(core, core))]]


def _fit(seen: Evidence, core: Evidence) -> Array:
    sized = size_fit(seen, float(np.median(core.radius_px)))
    low, usual = np.percentile(core.roundness, (25, 50))
    slack = 0.12 + 4 * (usual - low)
    shaped = ramp(np.abs(seen.roundness - usual), 2 * slack, 0.15 * slack)
    if not is_printed(core):
        content = 0.3 + 0.7 * ramp(seen.detail / np.median(core.detail), 0.1, 0.3)
        fit: Array = sized * form(seen) * shaped * content * _stands_out(seen)
        return fit
    # On the family's paper, a picture vouches for a piece whose outline is faint or leaks into the cloth.
    neat = form(seen) * seen.solidity**2 * np.where(seen.roundness > usual, 1, shaped)
    vouched = _on_paper_of(seen, core) * seen.printed * (0.55 + 0.45 * neat)
    unvouched = 0.7 * (form(seen) * shaped) ** 2 * ramp(seen.detail, 0.03, 0.09) * _stands_out(seen)
    return sized * np.maximum(vouched, unvouched)  # type: ignore[no-any-return]


def _on_paper_of(seen: Evidence, core: Evidence) -> Array:
    places, core_places = (each.centre[:, 0] + 1j * each.centre[:, 1] for each in (seen, core))
    nearest = np.argsort(np.abs(places[:, None] - core_places), axis=1)[:, :5]
    return ramp(colour_gap(seen.rim, np.median(core.rim[nearest], axis=1)), 0.3, 0.12)
