"""Random tokens, cards, heads and table tops for the training scenes."""

from typing import get_args

import cv2
import numpy as np
from numpy.random import Generator

from models.segmenter.textures import any_colour, fabric, noise, scatter_shapes, skin_colour
from samples import art, heads, pictures, surfaces
from samples.kinds import Array, Image, Side, Sprite, Surface

TOKEN_PX, CARD_PX, HEAD_PX = 32, 64, 128  # the things' own widths; their sprites have a margin
SURFACE_PX = 320
_PICTURE_PX = 48


def random_picture(rng: Generator, side: Side) -> Sprite:
    """One of the project's drawings, or a few random blobs."""
    canvas = np.zeros((_PICTURE_PX, _PICTURE_PX, 4), np.uint8)
    middle = _PICTURE_PX / 2
    if rng.random() < 0.5:
        strokes = pictures.strokes(rng.choice(pictures.names()), "colour")
        for stroke in strokes[len(strokes) // 2 * rng.integers(2) :]:
            drawn = stroke.placed(middle * (1 + 1j), middle - 1)
            path = [drawn.points.view(float).reshape(-1, 2).astype(np.int32)]
            if drawn.filled:
                cv2.fillPoly(canvas, path, (*drawn.colour, 255))
            cv2.polylines(canvas, path, drawn.filled, (*drawn.colour, 255), max(1, round(drawn.width)))
        canvas[..., :3] = canvas[..., rng.permutation(3)]
    else:
        for blob in range(rng.integers(1, 7)):
            centre, axes = middle + rng.normal(0, 5, 2), rng.uniform(6, 40, 2) / (1 + 0.3 * blob)
            box = (centre.tolist(), axes.tolist(), rng.uniform(0, 180))
            cv2.ellipse(canvas, box, (*any_colour(rng).tolist(), 255), -1)
    if side == "dark":
        solid: Array = canvas[..., 3]
        if rng.random() < 0.3:
            solid = cv2.morphologyEx(solid, cv2.MORPH_GRADIENT, np.ones((4, 4), np.uint8))
        canvas = np.dstack([solid // int(rng.integers(4, 30))] * 3 + [solid])
    return canvas


def random_paper(rng: Generator) -> Array:
    if rng.random() < 0.07:
        return any_colour(rng)
    return np.asarray(np.clip(rng.choice([rng.uniform(170, 240), 243]) + rng.normal(0, 7, 3), 0, 255))


def _printed(rng: Generator, face: Image, picture: Sprite, centre: Array, width_px: float) -> Array:
    """Prints the picture on the face, and returns where it has ink."""
    middle = _PICTURE_PX / 2
    warp: Array = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), width_px / _PICTURE_PX)
    warp[:, 2] += centre - middle
    placed = cv2.warpAffine(picture, warp, face.shape[1::-1])
    face[:] = placed[..., :3] + face * (1 - placed[..., 3:] / 255)
    return placed[..., 3]


def _outline(side_px: int, size_px: Array, corner_px: float) -> Array:
    offsets = np.abs(np.arange(side_px) - (side_px - 1) / 2)
    across, down = (np.maximum(offsets - (size / 2 - corner_px), 0) for size in size_px)
    return np.asarray(np.hypot(across[None], down[:, None]) <= corner_px, np.uint8) * 255


def _cut_out(rng: Generator, face: Image, cut: Array) -> Sprite:
    """At half the size, with a faint edge and a contact shadow."""
    edge = cut > cv2.erode(cut, np.ones((5, 5), np.uint8))
    face[edge] = face[edge] * rng.uniform(0.7, 1)
    alpha = np.maximum(cut, (cv2.GaussianBlur(cut, (0, 0), 2) * rng.uniform(0, 0.6)).astype(np.uint8))
    whole = np.dstack([face * (cut[..., None] > 0), alpha])
    return cv2.resize(whole, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def random_token(rng: Generator, side: Side) -> Sprite:
    width_px, side_px = 2 * TOKEN_PX, 2 * TOKEN_PX + 16
    face = np.full((side_px, side_px, 3), random_paper(rng), np.uint8)
    middle = np.full(2, (side_px - 1) / 2)
    ink = _printed(rng, face, random_picture(rng, side), middle, width_px * rng.uniform(0.62, 0.9))
    shape = rng.random()
    if shape < 0.2:  # die-cut
        cut = (cv2.distanceTransform((ink < 100).view(np.uint8), cv2.DIST_L2, 3) < 7).view(np.uint8) * 255
    else:
        corner_px = width_px / 2 if shape < 0.7 else rng.uniform(3, 16)
        cut = _outline(side_px, np.full(2, width_px if shape < 0.7 else 0.92 * width_px), corner_px)
    return _cut_out(rng, face, cut)


def random_card(rng: Generator, side: Side) -> Sprite:
    width_px, side_px = 2 * CARD_PX, 2 * CARD_PX + 48
    face = np.full((side_px, side_px, 3), random_paper(rng), np.uint8)
    size_px = width_px * (np.ones(2) if rng.random() < 0.75 else np.array([0.85, 1.22]))
    is_round = size_px[0] == size_px[1] and rng.random() < 0.25
    placed: list[tuple[Array, float]] = []
    for _ in range(rng.integers(12, 60)):
        radius_px = width_px * rng.uniform(0.12, 0.23)
        centre = rng.uniform(-1, 1, 2) * (size_px / 2 - radius_px - 4) * (0.78 if is_round else 1)
        if all(np.hypot(*(centre - other)) > 0.92 * (radius_px + reach) for other, reach in placed):
            placed.append((centre, radius_px))
            _printed(rng, face, random_picture(rng, side), centre + side_px / 2, 2 * radius_px)
    return _cut_out(rng, face, _outline(side_px, size_px, width_px / 2 if is_round else rng.uniform(3, 16)))


def random_body(rng: Generator) -> Sprite:
    """A head `HEAD_PX` across, facing up; half of them on shoulders."""
    seed, px_per_mm = int(rng.integers(10**6)), HEAD_PX / 190
    if rng.random() < 0.3:
        return heads.head_and_shoulders(seed, px_per_mm)
    if rng.random() < 0.2:
        return heads.head_sprite(heads.random_person(seed), px_per_mm)
    side_px = 3 * HEAD_PX
    y, x = (np.mgrid[:side_px, :side_px].astype(np.float32) - side_px / 2) / HEAD_PX
    back = np.hypot(x / rng.uniform(0.9, 1.4), (y - 0.65) / rng.uniform(0.4, 0.8))
    colour = fabric(rng, x.shape, any_colour(rng)) * (1 - rng.uniform(0.1, 0.5) * back**3)[..., None]
    whorl = np.arctan2(y - rng.uniform(-0.1, 0.7), x - rng.normal(0, 0.1)) + rng.normal(0, 0.5) * np.hypot(
        x, y
    )
    strands = noise(rng, (1, 2000), rng.uniform(3, 25), 1)[0][(whorl % 6.283 * 318).astype(int)]
    head = np.hypot(x / 0.5, y / rng.uniform(0.5, 0.68)) + rng.uniform(0, 0.04) * strands
    hair = rng.choice([skin_colour(rng) * rng.uniform(0.1, 1), np.full(3, rng.uniform(15, 215))])
    sheen = 1 + rng.uniform(0.02, 0.28) * strands - rng.uniform(0, 0.5) * head**3
    sheen += 0.1 * noise(rng, x.shape, 40, 40) + rng.uniform(0, 0.1) * noise(rng, x.shape, 2, 30)
    colour[head < 1] = (hair * sheen[..., None])[head < 1]
    if rng.random() < 0.4:  # a parting
        colour[(np.abs(x - rng.normal(0, 0.08)) < 0.012) & (head < 0.95)] = skin_colour(rng)
    cover = ((head < 1) | ((back < 1) & (rng.random() < 0.6)))[..., None]
    return np.dstack([np.clip(colour, 0, 255) * cover, 255 * cover]).astype(np.uint8)


def random_surface(rng: Generator) -> Image:
    size_px = SURFACE_PX, SURFACE_PX
    if rng.random() < 0.15:
        kind = rng.choice(get_args(Surface))
        return surfaces.table_top(kind, int(rng.integers(10**6)), size_px, rng.uniform(0.2, 0.6)).copy()
    base = skin_colour(rng) * rng.uniform((0.3, 0.7, 1), 1.05) if rng.random() < 0.4 else any_colour(rng)
    top = cv2.convertScaleAbs(fabric(rng, size_px, base))
    if rng.random() < 0.3:  # a bold grain, in planks
        streaks = sum(
            rng.uniform(0.02, 0.2) * noise(rng, size_px, rng.uniform(15, 150), across_px)
            for across_px in (1, 2.5, 8)
        )
        seams = np.arange(SURFACE_PX)[:, None] % rng.integers(20, 200) == 0
        top = cv2.convertScaleAbs(base * np.maximum(1 + streaks - 0.4 * seams, 0.1)[..., None])
    if rng.random() < 0.35:  # the table's edge, and a floor or a black bar
        floor = fabric(rng, size_px, rng.choice([any_colour(rng), skin_colour(rng), np.zeros(3)]))
        rows = int(rng.integers(70, 150))
        top[:rows] = cv2.convertScaleAbs(floor)[:rows]
    if rng.random() < 0.2:  # a flowered cloth: pictures that are on no token
        flowers = [random_picture(rng, "colour") for _ in range(3)]
        for _ in range(rng.integers(20, 90)):
            _printed(rng, top, flowers[rng.integers(3)], rng.uniform(0, SURFACE_PX, 2), rng.uniform(8, 40))
    if rng.random() < 0.2:  # a painted board
        left, upper = rng.integers(60, 150, 2).tolist()
        board = cv2.convertScaleAbs(fabric(rng, size_px, rng.choice([any_colour(rng), skin_colour(rng)])))
        scatter_shapes(rng, board, 900, 12)
        top[upper:, left:] = board[upper:, left:]
        cv2.rectangle(top, (left, upper), size_px, any_colour(rng).tolist(), int(rng.integers(1, 9)))
    scatter_shapes(rng, top, int(rng.choice([0, 0, 6, 25, 250])), rng.choice([14, 45]))
    return top


def simulator_token(rng: Generator, side: Side) -> Sprite:
    shape = rng.choice(["round", "square", "die_cut"])
    return art.token_sprite(art.DrawnArt(), rng.choice(pictures.names()), side, shape, TOKEN_PX / 45 / 1.3)
