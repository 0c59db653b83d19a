"""Guesses which ink on a card belongs together: a pair of socks is one picture, two that touch are not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from vision.kinds import Array, Mask
from vision.table.ink import Face
from vision.table.pictures import Picture, picture_of
from vision.table.pieces import labelled, outer_contours

# Shares of the card's radius.
SPECK = 0.055  # a mark narrower than this is no picture by itself
SPECK_GAP = 0.06
PART_GAP = 0.11  # the parts of one picture lie no further apart
MAX_REACH = 0.62  # nor does one picture reach further from its middle
MAX_MARKS = 30  # more is a pattern, not a card
# Where two pictures touch, the neck is at most this share of the smaller one's width.
MAX_NECK = 0.5
MIN_PART = 0.1  # and the smaller has this share of their area
CUTS = 3


@dataclass(frozen=True)
class Group:
    picture: Picture
    mask: Mask
    isolation: float  # 0 to 1: how clearly its marks are nearer to each other than to the rest


def groups_of(face: Face, ink: Mask) -> list[Group]:
    """Every likely set of marks, overlapping one another: the recogniser decides between them."""
    labels = _without_specks(labelled(ink)[1], face.radius_px)
    rims = _rims(labels)
    gaps = {frozenset(pair): _gap(*(rims[mark] for mark in pair)) for pair in combinations(rims, 2)}
    found = []
    for marks, widest_px in _sets(list(rims), gaps, PART_GAP * face.radius_px).items():
        reach_px = cv2.minEnclosingCircle(np.concatenate([rims[mark] for mark in marks]))[1]
        if len(marks) == 1 or reach_px <= MAX_REACH * face.radius_px:
            nearest_px = min((gap for pair, gap in gaps.items() if len(pair & marks) == 1), default=np.inf)
            isolation = min(1.0, nearest_px / max(1.5 * widest_px, 0.5 * PART_GAP * face.radius_px))
            found += _group(
                face, np.isin(np.arange(labels.max() + 1), list(marks)).view(np.uint8).take(labels), isolation
            )
    return found


def halves_of(face: Face, ink: Mask) -> list[Group]:
    """Both sides of the narrowest necks of each mark, in case it is two pictures that touch."""
    found = []
    for contour in outer_contours(ink):
        if cv2.contourArea(contour) > (3 * SPECK * face.radius_px) ** 2:
            for half in _cuts(contour[:: 1 + len(contour) // 200, 0]):
                side = cv2.dilate(
                    cv2.fillPoly(np.zeros_like(ink), [np.ascontiguousarray(half)], 1),
                    np.ones((2, 2), np.uint8),
                )
                found += _group(face, side & ink, isolation=0)
    return found


def _group(face: Face, mask: Mask, isolation: float) -> list[Group]:
    picture = picture_of(face, mask)
    return [Group(picture, mask, isolation)] if picture else []


def _cuts(points: Array) -> Iterator[Array]:
    x, y = (points - points.mean(axis=0)).T
    swept = np.concatenate([[0], np.cumsum(x[:-1] * y[1:] - y[:-1] * x[1:])])
    total = swept[-1] + x[-1] * y[0] - y[-1] * x[0]
    share = (swept - swept[:, None] + x * y[:, None] - y * x[:, None]) / total
    smaller = np.triu(np.minimum(share, 1 - share), 2)
    necks = np.hypot(x - x[:, None], y - y[:, None]) / np.sqrt(np.maximum(smaller, 1e-6) * abs(total) / 2)
    necks[smaller < MIN_PART] = np.inf
    for _ in range(CUTS):
        start, end = np.unravel_index(np.argmin(necks), necks.shape)
        if necks[start, end] > MAX_NECK:
            return
        yield points[start : end + 1]
        yield np.concatenate([points[end:], points[: start + 1]])
        near = len(points) // 14
        necks[max(0, start - near) : start + near, max(0, end - near) : end + near] = np.inf


def _without_specks(labels: Array, radius_px: float) -> Array:
    """Specks join the mark beside them, or are dropped as dirt."""
    sizes = np.bincount(labels.ravel())
    large = sizes >= max((SPECK * radius_px) ** 2, np.sort(sizes)[::-1][: MAX_MARKS + 1][-1])
    large[0] = False
    if not large.any():
        return np.zeros_like(labels)
    elsewhere = (~large).view(np.uint8).take(labels)
    away, nearest = cv2.distanceTransformWithLabels(elsewhere, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    owner = np.concatenate([[0], labels[elsewhere == 0]]).take(nearest.astype(np.intp))
    joined: Array = owner * ((labels > 0) & (away <= SPECK_GAP * radius_px))
    return joined


def _rims(labels: Array) -> dict[int, Array]:
    inked = (labels > 0).view(np.uint8)
    points = np.argwhere(inked > cv2.erode(inked, np.ones((3, 3), np.uint8)))
    owners = labels[points[:, 0], points[:, 1]]
    rims = {int(mark): points[owners == mark].astype(np.float32) for mark in np.unique(owners)}
    return {mark: rim[:: 1 + len(rim) // 150].copy() for mark, rim in rims.items()}


def _gap(one: Array, other: Array) -> float:
    return float(np.abs(one.view(np.complex64) - other.view(np.complex64).T).min())


def _sets(
    marks: list[int], gaps: dict[frozenset[int], float], max_gap_px: float
) -> dict[frozenset[int], float]:
    """Single marks, near pairs, and the clusters that grow as ever wider gaps are bridged, with that gap."""
    cluster = {mark: frozenset([mark]) for mark in marks}
    sets = dict.fromkeys(cluster.values(), 0.0)
    for pair in sorted((pair for pair in gaps if gaps[pair] <= max_gap_px), key=gaps.__getitem__):
        merged = frozenset().union(*(cluster[mark] for mark in pair))
        cluster.update(dict.fromkeys(merged, merged))
        sets.setdefault(merged, gaps[pair])
        sets.setdefault(pair, gaps[pair])
    return sets
