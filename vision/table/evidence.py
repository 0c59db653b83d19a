"""Weighs proposed outlines, all at once: is there an edge along each, and what lies in and round it?"""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np

from vision.kinds import Array
from vision.table.pieces import OUTLINE_POINTS, circle, normals
from vision.table.scene import Scene, sampled

# Levels per pixel. A token's shadow on a table of its own colour is about half as steep.
FULL_EDGE = 7.0
MIN_EDGE = 0.4
# Colours differ when they are this share of the brighter one apart; noise and shading stay below it.
OTHER_COLOUR = 0.16
BLACK_LEVEL = 40  # added to brightness, because noise does not fade with the light
SHADE_TINT, SHADE_STEP = 0.1, 0.15  # a shadow changes a rim no more, the second from point to point
RIM_PX = 1.8
INNER_RINGS = (0.15, 0.35, 0.55, 0.72)
OUTER_RINGS = (1.2, 1.35)
MAX_OUTLINES = 20_000  # cv2.remap takes fewer than 32,768 rows


@dataclass(frozen=True)
class Evidence:
    """One row for each outline. Shares run from 0 to 1."""

    outline: Array
    centre: Array
    radius_px: Array
    solidity: Array  # share of its convex hull that it fills
    aspect: Array  # length over width
    roundness: Array  # 1 for a circle, about 0.8 for a square
    edge: Array  # share of the outline that runs along an edge
    rim: Array  # colour just inside
    plain_rim: Array  # share of the rim that has this colour
    surround: Array  # colour just outside
    plain_surround: Array
    inside: Array  # mean colour
    ink: Array  # how far the boldest mark inside differs from the rim, as a share of its brightness
    detail: Array  # spread of the inside's colours, as a share of their brightness
    table: Array  # colour a little way outside

    def __len__(self) -> int:
        return len(self.edge)

    def __getitem__(self, rows: Array) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            *(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self))
        )

    @property
    def contrast(self) -> Array:
        return colour_gap(self.inside, self.table)

    @property
    def bounded(self) -> Array:
        """Whether the paper ends at the outline, as it does not round a picture on a card."""
        return ramp(colour_gap(self.surround, self.rim), 0.08, 0.18)

    @property
    def printed(self) -> Array:
        """How much it looks like a picture with a margin of plain paper."""
        return ramp(self.plain_rim, 0.6, 0.85) * ramp(self.ink, 0.18, 0.3)


def ramp(values: Array, zero: float, one: float) -> Array:
    share: Array = np.clip((values - zero) / (one - zero), 0, 1)
    return share


def colour_gap(colours: Array, other: Array) -> Array:
    """The largest difference in a channel, as a share of the other's brightness."""
    apart = np.abs(colours - other)
    gap: Array = np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2])
    return gap / (other.max(axis=-1) + BLACK_LEVEL)  # type: ignore[no-any-return]


def weigh(scene: Scene, outlines: Array | list[Array], min_edge: float = MIN_EDGE) -> Evidence:
    # OpenCV cannot sample an empty list, so a stand-in goes through with the rest and is dropped at the end.
    points = np.array([circle((0, 0), 1), *outlines[:MAX_OUTLINES]], np.float32)
    edge = (np.minimum(steepness(scene, points, (-0.7, 0.7)).max(axis=0) / FULL_EDGE, 1)).mean(axis=1)
    worthwhile = (edge >= min_edge) | (np.arange(len(edge)) == 0)
    points, edge = points[worthwhile], edge[worthwhile]
    shapes = np.array([_shape(outline) for outline in points], np.float32)
    outward = RIM_PX * normals(points)
    rim, plain_rim = _band(scene, points - outward)
    surround = _band(scene, points + outward)
    content = _content(scene, points, shapes[:, None, :2], rim)
    columns = (points, shapes[:, :2], *shapes[:, 2:].T, edge, rim, plain_rim, *surround, *content)
    seen = Evidence(*list(columns))
    return seen[np.arange(1, len(seen))]


def _content(scene: Scene, points: Array, centres: Array, rim: Array) -> tuple[Array, ...]:
    inside, outside = (_rings(scene, points, centres, shares) for shares in (INNER_RINGS, OUTER_RINGS))
    mean = np.einsum("npc->nc", inside) / inside.shape[1]
    table = np.sort(outside[:, ::2], axis=1)[:, outside.shape[1] // 4]
    ink = np.sort(colour_gap(inside, rim[:, None]), axis=1)[:, -2]
    return mean, ink, colour_gap(inside, mean[:, None]).mean(axis=1), table


def _rings(scene: Scene, points: Array, centres: Array, shares: tuple[float, ...]) -> Array:
    rings = [centres + (points[:, i % 2 :: 2] - centres) * share for i, share in enumerate(shares)]
    return sampled(scene.bgr, np.concatenate(rings, axis=1)).astype(np.float32)


def _shape(outline: Array) -> tuple[float, ...]:
    moments = cv2.moments(outline)
    area = max(moments["m00"], 1e-3)
    spread = moments["mu20"] + moments["mu02"]
    skew = ((moments["mu20"] - moments["mu02"]) ** 2 + 4 * moments["mu11"] ** 2) ** 0.5
    return (
        moments["m10"] / area,
        moments["m01"] / area,
        (area / np.pi) ** 0.5,
        area / max(cv2.contourArea(cv2.convexHull(outline)), area),
        (abs(spread + skew) / max(spread - skew, 1e-3)) ** 0.5,
        4 * np.pi * area / max(cv2.arcLength(outline, True) ** 2, 1e-3),
    )


def _band(scene: Scene, points: Array) -> tuple[Array, Array]:
    colours = sampled(scene.bgr, points)
    usual = np.sort(colours, axis=1, kind="stable")[:, OUTLINE_POINTS // 2].astype(np.float32)
    return usual, (colour_gap(colours, usual[:, None]) < OTHER_COLOUR).mean(axis=1)


def forgiving_shade(scene: Scene, seen: Evidence) -> Evidence:
    """A rim that a shadow crosses counts as plain too: its tint stays, and its brightness changes gently."""
    if not len(seen):
        return seen
    light = np.log(sampled(scene.bgr, seen.outline - RIM_PX * normals(seen.outline)) + 20.0)
    light -= np.log(seen.rim[:, None] + 20)
    steps = np.abs(light - np.roll(light, 1, axis=1)).max(axis=2)
    shaded = (np.ptp(light, axis=2) < SHADE_TINT) & (steps < SHADE_STEP)
    return replace(seen, plain_rim=np.maximum(seen.plain_rim, 0.9 * shaded.mean(axis=1) ** 2))


def steepness(scene: Scene, points: Array, offsets_px: Iterable[float]) -> Array:
    """Only slopes across an outline count, so that a busy table does not support every outline."""
    outward = normals(points)
    x, y = outward[..., 0], outward[..., 1]
    weights = np.stack([5 * x * x - 4, 10 * x * y, 5 * y * y - 4], axis=-1)  # across, less four times along
    slopes = [sampled(scene.slopes, points + np.float32(offset) * outward) for offset in offsets_px]
    steep: Array = np.sqrt(np.maximum([np.einsum("npc,npc->np", slope, weights) for slope in slopes], 0))
    return steep
