"""Chooses, among all proposed outlines, the cluster of like-sized pieces with the best evidence."""

import numpy as np

from vision.kinds import Array
from vision.table.evidence import Evidence, colour_gap, ramp

FULL_SET = 45
# Radii within this factor of the usual one fit fully, beyond the second not at all: tilt, die-cuts, coins.
SIZE_SPREAD = 1.25, 1.7
SIZE_STEP = 1.15
MIN_RADIUS_PX = 8.0
MIN_QUALITY = 0.2
# A member's fit must be this share of its cluster's usual one.
MIN_STANDING = 0.5
# The usual detail of a cluster with bold pictures. Coins and patterned backs have half as much.
BOLD_DETAIL = 0.12
PRINTED_WORTH = 3
DIE_CUT_SOLIDITY = 0.965  # discs and squares are convex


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
    """Rows that overlap no better row, best first. The larger of equals wins: a token, not its picture."""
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
    """The surest members of the best cluster."""
    scores = quality(seen)
    steps = np.arange(np.log(MIN_RADIUS_PX), np.log(seen.radius_px.max(initial=1)), np.log(SIZE_STEP))
    fits = (scores * size_fit(seen, size * SIZE_STEP) for size in np.exp(steps))
    clusters = [_cluster(seen, fit) for fit in fits if fit.max() > MIN_QUALITY]
    return max(clusters, key=lambda cluster: cluster[0])[1] if clusters else seen[np.zeros(0, int)]


def _cluster(seen: Evidence, fit: Array) -> tuple[float, Evidence]:
    """Large pieces outweigh the more numerous pictures on them, and printed tokens a few mugs."""
    rows = apart(seen, fit, FULL_SET)
    sure = fit[rows] ** 3
    core = seen[rows[sure >= 0.25 * np.median(sure[:7])]]
    worth = float(sure @ seen.radius_px[rows] ** 1.5) * min(1, len(core) / 6) ** 2
    return worth * (PRINTED_WORTH if len(core) > 6 and is_printed(core) else 1), core


def is_printed(core: Evidence) -> bool:
    """Bold pictures, all on one paper. A card's own pictures have plain rims too, but each its own colour."""
    if not len(core) or np.median(core.printed) < 0.8 or np.median(core.detail) < BOLD_DETAIL:
        return False
    return bool(np.mean(on_paper_of(core, core) > 0.5) > 0.75)


def members(seen: Evidence, core: Evidence) -> Evidence:
    """The whole cluster, now that its size, shape and paper are known."""
    if not len(core):
        return core
    fit = _fit(seen, core)
    rows = apart(seen, fit)
    return seen[rows[fit[rows] > MIN_STANDING * np.median(_fit(core, core))]]


def is_die_cut(core: Evidence) -> bool:
    """Each is cut round its own picture."""
    return bool(np.median(core.solidity) < DIE_CUT_SOLIDITY)


def regular(members: Evidence, core: Evidence) -> Array:
    """Which are about as round as the cluster's members usually are."""
    if not len(core):
        return np.ones(len(members), bool)
    low, usual = np.percentile(core.roundness, (25, 50))
    like: Array = members.roundness > usual - 0.15 - 4 * (usual - low)
    return like


def _fit(seen: Evidence, core: Evidence) -> Array:
    low, usual = np.percentile(core.roundness, (25, 50))
    slack = 0.12 + 4 * (usual - low)
    shaped = form(seen) * ramp(np.abs(seen.roundness - usual), 2 * slack, 0.15 * slack) * _stands_out(seen)
    sized = size_fit(seen, float(np.median(core.radius_px)))
    if is_printed(core):
        return sized * _printed_fit(seen, core, shaped)
    # The smallest of mixed coins is little over half as wide as the largest.
    sized = np.maximum(sized, 0.6 * ramp(sized, 0, 0.2) * ramp(shaped, 0.8, 0.95))
    detailed = 0.3 + 0.7 * ramp(seen.detail / (np.median(core.detail) + 1e-3), 0.1, 0.3)
    fit: Array = sized * shaped * detailed * _unlike_the_table(seen, core)
    return fit


def _unlike_the_table(seen: Evidence, core: Evidence) -> Array:
    """The gap between some pieces borrows their edges, but has the colour of the table round them."""
    gap = colour_gap(seen.inside, np.median(core.table[_nearest(seen, core)], axis=1))
    unlike = ramp(gap / (np.percentile(core.contrast, 25) + 0.01), 0.15, 0.45)
    score: Array = 0.4 + 0.6 * np.maximum(unlike, ramp(seen.edge, 0.85, 0.97))
    return score


def _printed_fit(seen: Evidence, core: Evidence, shaped: Array) -> Array:
    """Paper, picture and outline: a piece may be weak in one, if it is beyond doubt in the other two."""
    on_paper = on_paper_of(seen, core)
    bold = ramp(seen.ink / np.percentile(core.ink, 20), 0.35, 0.6) * ramp(seen.detail, -0.02, 0.07)
    # An outline that leaks into the cloth is less round, and one that cuts the picture has a broken rim.
    neat = seen.edge * np.minimum(seen.roundness / np.median(core.roundness), 1) ** 2 * seen.plain_rim**5
    if is_die_cut(core):
        neat = (
            np.sqrt(seen.edge)
            * seen.plain_rim**8
            * ramp(seen.detail / (np.median(core.detail) + 1e-3), 0.3, 0.8)
        )
    faint_outline = on_paper * seen.printed * bold * (0.55 + 0.45 * neat)
    faint_outline *= 0.8 + 0.2 * ramp(_reach_px(seen) / np.median(_reach_px(core)), 1.6, 1.2)
    exact = 0.55 * ramp(shaped, 0.6, 0.9)
    faint_picture = exact * on_paper * ramp(seen.detail, 0.008, 0.016) * ramp(seen.edge, 0.9, 0.98)
    flawless = ramp(seen.edge, 0.92, 0.98) * ramp(seen.plain_rim, 0.9, 0.97) * seen.bounded
    pale = flawless * ramp(seen.ink, 0.08, 0.14) * ramp(seen.detail, 0.012, 0.03)
    pale_cut_out = pale * on_paper * (0.7 + 0.25 * ramp(shaped, 0.8, 0.95))
    better_lit = seen.rim.sum(axis=1) > np.median(core.rim.sum(axis=1))
    odd_paper = exact * np.maximum(ramp(seen.detail, 0.04, 0.1) * seen.bounded, pale * better_lit)
    fit: Array = np.max([faint_outline, faint_picture, odd_paper, pale_cut_out], axis=0)
    return fit


def _reach_px(seen: Evidence) -> Array:
    spokes = seen.outline - seen.centre[:, None]
    reach: Array = np.sqrt(np.einsum("npc,npc->np", spokes, spokes).max(axis=1))
    return reach


def on_paper_of(seen: Evidence, core: Evidence) -> Array:
    return ramp(colour_gap(seen.rim, np.median(core.rim[_nearest(seen, core)], axis=1)), 0.3, 0.12)


def _nearest(seen: Evidence, core: Evidence) -> Array:
    """For each outline, the few members that lie in much the same light."""
    places, core_places = (each.centre[:, 0] + 1j * each.centre[:, 1] for each in (seen, core))
    return np.argsort(np.abs(places[:, None] - core_places), axis=1)[:, :5]
