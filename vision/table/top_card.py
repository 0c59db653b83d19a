"""Tells the top card of an untidy pile from the corners of those beneath it, by the seams between them."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.kinds import Mask
from vision.table.ink import Face, marks
from vision.table.paper import bulge
from vision.table.pieces import disc, painted, thickness_of, where_part

SEAM = 0.045  # a card's edge is at least this share darker than the paper beside it
SEAM_BAND = 0.3  # of the pile's radius: most seams lie this near its edge
BOLDER_THAN_SEAMS = 0.4
# Seams that leave less than this share of the pile's thickness are creases or noise.
MIN_TOP = 0.6
MIN_ON_TOP = 0.4  # share of a mark


@dataclass(frozen=True)
class TopCard:
    ink: Mask
    thickness_px: float  # of the full picture: the radius of the largest disc that fits on what shows of it


def top_card(face: Face) -> TopCard:
    own, intruding = marks(face)
    # Seams are thin. What is left of the rest is a finger, or a picture that runs into the edge.
    ink = without_seams(face, own) | cv2.morphologyEx(intruding, cv2.MORPH_OPEN, disc(0.025 * face.radius_px))
    thickness = thickness_of(_within_seams(face, ink))
    if thickness.max() < MIN_TOP * face.depth_px.max():
        thickness = face.depth_px
    _, thickness_px, _, (x, y) = cv2.minMaxLoc(thickness)
    top = painted(bulge(thickness, x, y), ink.shape)
    count, labels = cv2.connectedComponents(ink, connectivity=8)
    on_top = np.bincount(labels[top > 0], minlength=count) > MIN_ON_TOP * np.bincount(labels.ravel())
    return TopCard(ink & where_part(on_top, labels), thickness_px / face.scale)


def without_seams(face: Face, ink: Mask) -> Mask:
    """Drops the thin marks that stay near the edge, or that are long and faint."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink, connectivity=8)
    thick, deep, bold = (
        np.bincount(labels[where], minlength=count) > 0.05 * stats[:, cv2.CC_STAT_AREA]
        for where in (
            cv2.erode(ink, disc(0.025 * face.radius_px)) > 0,
            face.depth_px > SEAM_BAND * face.radius_px,
            face.strength > BOLDER_THAN_SEAMS,
        )
    )
    long = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) > 0.7 * face.radius_px
    kept: Mask = ink & where_part(thick | (deep & (bold | ~long)) | (bold & ~long), labels)
    return kept


def _within_seams(face: Face, ink: Mask) -> Mask:
    shade = cv2.GaussianBlur(cv2.cvtColor(face.tone, cv2.COLOR_BGR2GRAY), (3, 3), 0.7)
    lines = cv2.morphologyEx(shade, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) > SEAM
    outside = face.depth_px <= 0
    barriers = (lines & (cv2.dilate(ink, np.ones((5, 5), np.uint8)) == 0)) | outside
    labels = cv2.connectedComponents(barriers.view(np.uint8), connectivity=8)[1]
    reaches_edge = np.bincount(labels[outside], minlength=labels.max() + 1) > 0
    return where_part(~reaches_edge, labels)
