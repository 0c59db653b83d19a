"""Films a play from above: hands whose fingers hinge at the knuckles, shadows, heads, blur and noise."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.contacts.motion import TIMES_S, HandPlan, Play, smooth
from models.contacts.ranges import Ranges, any_direction, log_uniform, scatter
from models.contacts.stock import TABLE_PX, HandSprite, Stock
from models.segmenter.props import HEAD_PX
from samples.art import PAD
from samples.kinds import Array, Image, Sprite

SCENE_PX, SCENE_TOKEN_PX = 112, 22.0
MIDDLE_PX = (SCENE_PX - 1) * (0.5 + 0.5j)
MASK_STEP_PX = 4

_FINGER_LENGTH_MM = 85.0
_SKIN_MM = 8.0  # the top of a finger, above what it lies on
# Where each pixel lies on a hand is worked out on a coarse grid, which reaches one cell beyond the scene.
_CELL_PX = 8
_GRID_SIDE = SCENE_PX // _CELL_PX + 2
_STEPS_PX = (np.arange(_GRID_SIDE) - (_GRID_SIDE - 1) / 2) * _CELL_PX
_GRID_PX = _STEPS_PX[None, :] + 1j * _STEPS_PX[:, None]
_SHADOW_SHRINK = 2
_BLUR_SAMPLE_PX, _MOST_BLUR_SAMPLES = 1.3, 7


@dataclass(frozen=True)
class Optics:
    token_px: float
    px_per_mm: float
    squash: complex  # a tilted camera shortens one direction: a place z shows at z + squash * conj(z)
    parallax: complex  # how far a thing seems to move for each millimetre that it rises
    camera_mm: float
    exposure_s: float
    slants: tuple[complex, ...]  # the same as `parallax`, for each lamp's shadow
    shadow_depth: float
    penumbra: float

    def pixels(self, places_mm: Array, heights_mm: Array | float = 0.0) -> Array:
        """From the scene's middle."""
        flat = (places_mm + heights_mm * self.parallax) / (1 - heights_mm / self.camera_mm)
        return np.asarray((flat + self.squash * np.conj(flat)) * self.px_per_mm)

    def pointing(self, on_table: complex) -> complex:
        """How a hand seems to point, whose wrist is higher than its fingertips."""
        tip_px, wrist_px = self.pixels(np.array([0, -150 * on_table]), np.array([0, 30]))
        return complex((tip_px - wrist_px) / abs(tip_px - wrist_px))

    def on_table(self, pixels: Array) -> Array:
        return np.asarray(
            (pixels - self.squash * np.conj(pixels)) / (1 - abs(self.squash) ** 2) / self.px_per_mm
        )


def random_optics(rng: Generator, ranges: Ranges, token_mm: float, token_px: float, step_s: float) -> Optics:
    least, most = ranges.tilt_deg
    tilt, way = np.radians(least + (most - least) * rng.random() ** 2.2), any_direction(rng)
    slant = rng.uniform(0.05, 0.7) * any_direction(rng)
    return Optics(
        token_px=token_px,
        px_per_mm=token_px / token_mm,
        squash=-(np.tan(tilt / 2) ** 2) * way**2,
        parallax=np.tan(tilt) * way + scatter(rng, 0.17),
        camera_mm=rng.uniform(*ranges.camera_mm),
        exposure_s=min(step_s, log_uniform(rng, 1 / 400, 1 / 28)),
        slants=(slant, -slant * np.exp(1j * rng.normal(0, 0.8)))[: 1 + (rng.random() < 0.3)],
        shadow_depth=rng.uniform(0.15, 0.55) if rng.random() < 0.75 else rng.uniform(0, 0.15),
        penumbra=log_uniform(rng, 0.015, 0.22),
    )


class _HandPainter:
    def __init__(
        self, rng: Generator, ranges: Ranges, plan: HandPlan, poses: list[HandSprite], optics: Optics
    ) -> None:
        self._plan, self._poses, self._optics = plan, poses, optics
        least, most = ranges.hand_size
        self._size = most - (most - least) * rng.random() ** 1.5
        self._breadth = rng.uniform(0.85, 1.15) * rng.choice([-1, 1])  # negative for a left hand
        self._arm_slope = rng.uniform(0.0, 0.3)
        self._splay = rng.uniform(0, 0.35) * (rng.random() < 0.5)  # of fingers as they flatten
        self._pinch = rng.uniform(-0.05, 0.2)  # some hold their fingertips closer together
        self._tint = np.diag([*rng.uniform(0.8, 1.1) * rng.normal(1, 0.03, 3), 1.0]).astype(np.float32)
        self._table_mm = optics.on_table(_GRID_PX)

    def paint(self, frames: Array, times_s: Array) -> Array:
        """Draws its shadows and then itself. Returns how much it covers each cell of each frame."""
        optics, plan = self._optics, self._plan
        opens, shuts = (self._tip_px(times_s + side * optics.exposure_s / 2) for side in (-1, 1))
        counts = np.clip(np.ceil(np.abs(shuts - opens) / _BLUR_SAMPLE_PX), 1, _MOST_BLUR_SAMPLES).astype(int)
        delays = np.concatenate([(np.arange(count) + 0.5) / count - 0.5 for count in counts])
        poses = plan.pose[np.searchsorted(TIMES_S, times_s)]
        moments_s = times_s.repeat(counts) + delays * optics.exposure_s
        rays = self._table_mm / optics.camera_mm + optics.parallax
        grids = np.split(self._grids(moments_s, poses.repeat(counts), rays), np.cumsum(counts)[:-1])
        shadows = [self._grids(times_s, poses, np.array(slant)) for slant in optics.slants]
        blurs_px = (
            1.5 + optics.penumbra * (np.interp(times_s, TIMES_S, plan.height_mm) + 14)
        ) * optics.px_per_mm
        covers = np.zeros((len(frames), SCENE_PX // MASK_STEP_PX, SCENE_PX // MASK_STEP_PX), np.float32)
        for n, (frame, pose) in enumerate(zip(frames, poses, strict=True)):
            for lamp in shadows:
                shade = _sampled(self._poses[pose].cover, lamp[n], _SHADOW_SHRINK)
                if cv2.countNonZero(shade):
                    _darken(frame, shade, (blurs_px[n] + counts[n] / 4) / _SHADOW_SHRINK, optics.shadow_depth)
            seen = _sampled(self._poses[pose].sprite, grids[n][0], 1)
            for count, grid in enumerate(grids[n][1:], 2):
                seen = cv2.addWeighted(
                    seen, 1 - 1 / count, _sampled(self._poses[pose].sprite, grid, 1), 1 / count, 0
                )
            _lay(frame, cv2.transform(seen, self._tint))
            covers[n] = _mask(seen)
        return covers

    def _tip_px(self, times_s: Array) -> Array:
        places, heights = (
            np.interp(times_s, TIMES_S, each) for each in (self._plan.place_mm, self._plan.height_mm)
        )
        return self._optics.pixels(places, heights)

    def _grids(self, times_s: Array, poses: Array, rays: Array) -> Array:
        """For each time, the sprite's pixel on the ray that rises from each cell of the table."""
        plan = self._plan
        place, height, pointing, bend = (
            np.interp(times_s, TIMES_S, each)[:, None, None]
            for each in (plan.place_mm, plan.height_mm + _SKIN_MM, plan.pointing, plan.bend_rad)
        )
        # In the hand's frame the real part runs back from the fingertips, and the imaginary part across.
        at_table, rising = (self._table_mm - place) / -pointing, rays / pointing
        finger_mm = _FINGER_LENGTH_MM * self._size
        knuckle_mm, knuckle_height = finger_mm * np.cos(bend), height + finger_mm * np.sin(bend)
        on_fingers, on_palm = (
            (base + slope * (at_table.real - from_mm)) / np.maximum(1 - slope * rising.real, 0.4)
            for base, slope, from_mm in (
                (height, np.tan(bend), 0),
                (knuckle_height, self._arm_slope, knuckle_mm),
            )
        )
        is_finger = (at_table + on_fingers * rising).real < knuckle_mm
        local = at_table + np.where(is_finger, on_fingers, on_palm) * rising
        back_mm = np.where(is_finger, local.real / np.cos(bend), local.real - knuckle_mm + finger_mm)
        splay = 1 + (self._splay * (bend[0] - bend) - self._pinch) * np.clip(1 - back_mm / finger_mm, 0, 1.3)
        pads_px = np.array([pose.pads_px for pose in self._poses])[poses, None, None]
        scale = self._poses[0].px_per_mm / self._size
        pixels = pads_px + (local.imag / self._breadth / splay + 1j * back_mm) * scale
        return np.asarray(pixels.astype(np.complex64).view(np.float32).reshape(*pixels.shape, 2))


def _mask(sprite: Sprite) -> Array:
    return sprite[MASK_STEP_PX // 2 :: MASK_STEP_PX, MASK_STEP_PX // 2 :: MASK_STEP_PX, 3] / 255


def _sampled(sprite: Sprite, grid: Array, shrink: int) -> Sprite:
    cell = _CELL_PX // shrink
    places = cv2.resize(grid, (_GRID_SIDE * cell,) * 2)[cell:-cell, cell:-cell]
    return cv2.remap(sprite, places, None, cv2.INTER_LINEAR)


def _darken(frame: Image, shade: Image, blur_px: float, depth: float) -> None:
    light = cv2.convertScaleAbs(cv2.GaussianBlur(shade, (0, 0), blur_px), alpha=-depth, beta=255)
    light = cv2.cvtColor(cv2.resize(light, (SCENE_PX, SCENE_PX)), cv2.COLOR_GRAY2BGR)
    cv2.multiply(frame, light, dst=frame, scale=1 / 255)


def _lay(frame: Image, sprite: Sprite) -> None:
    through = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(sprite, 3)), cv2.COLOR_GRAY2BGR)
    cv2.multiply(frame, through, dst=frame, scale=1 / 255)
    cv2.add(frame, cv2.cvtColor(sprite, cv2.COLOR_BGRA2BGR), dst=frame)


def _lay_token(frame: Image, sprite: Sprite, centre_px: complex, turn: complex, optics: Optics) -> None:
    across, down = (each + optics.squash * each.conjugate() for each in (turn, 1j * turn))
    across, down = (each * optics.token_px * PAD / len(sprite) for each in (across, down))
    corner = MIDDLE_PX + centre_px - (across + down) * (len(sprite) - 1) / 2
    warp = np.array([[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]])
    _lay(frame, cv2.warpAffine(sprite, warp, (SCENE_PX, SCENE_PX)))


def _tables(rng: Generator, stock: Stock, play: Play, optics: Optics, times_s: Array) -> Array:
    """Each frame with its tokens."""
    top, left = rng.integers(TABLE_PX - SCENE_PX, size=2)
    table = np.rot90(stock.tables[rng.integers(len(stock.tables))], int(rng.integers(4)))
    plate, moving = table[top : top + SCENE_PX, left : left + SCENE_PX].copy(), []
    for way_mm in reversed(play.tokens_mm):
        lift_mm = np.interp(times_s, TIMES_S, play.lift_mm) * (way_mm is play.tokens_mm[0])
        pixels = optics.pixels(np.interp(times_s, TIMES_S, way_mm), lift_mm)
        sprite, turn = stock.tokens[rng.integers(len(stock.tokens))], any_direction(rng)
        if (pixels == pixels[0]).all():
            _lay_token(plate, sprite, pixels[0], turn, optics)
        else:
            moving.append((sprite, pixels, turn))
    frames = np.repeat(plate[None], len(times_s), axis=0)
    for sprite, pixels, turn in moving:
        for frame, pixel in zip(frames, pixels, strict=True):
            _lay_token(frame, sprite, pixel, turn, optics)
    return frames


def _lean_over(rng: Generator, stock: Stock, frames: Array, times_s: Array, is_shadow: bool) -> Array:
    """A head, or its shadow, leans over part of the scene. Returns what it covers, as `paint` does."""
    sprite = stock.heads[rng.integers(len(stock.heads))]
    if is_shadow:
        sprite = cv2.GaussianBlur(sprite, (0, 0), rng.uniform(1, 5))
        sprite = cv2.multiply(sprite, (0, 0, 0, rng.uniform(0.15, 0.45)))
    moved = smooth((times_s - rng.choice(times_s)) / rng.uniform(0.25, 1.2) + 0.8) - 1
    pixels = MIDDLE_PX + rng.uniform(35, 110) * any_direction(rng) + scatter(rng, 25) * moved
    pixels += scatter(rng, log_uniform(rng, 0.3, 15)) * (times_s - times_s.mean())
    turn = any_direction(rng) * rng.uniform(110, 160) / HEAD_PX
    covers = []
    for frame, corner in zip(frames, pixels - turn * complex(*sprite.shape[1::-1]) / 2, strict=True):
        warp = np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag]])
        _lay(frame, seen := cv2.warpAffine(sprite, warp, (SCENE_PX, SCENE_PX)))
        covers.append(_mask(seen))
    return np.array(covers)


def _developed(rng: Generator, frames: Array) -> Array:
    """With what is left of a shake after steadying, a soft lens, pumping exposure and noise."""
    shake_px, blur_px = log_uniform(rng, 0.01, 0.2), rng.uniform(0.3, 1.3) * rng.uniform(0.5, 1)
    gains = rng.triangular(0.5, 1.05, 1.2) * (
        1 + np.cumsum(rng.normal(0, log_uniform(rng, 0.001, 0.012), len(frames)))
    )
    grain = rng.standard_normal((SCENE_PX + 32, SCENE_PX + 32, 3), np.float32) * log_uniform(rng, 0.3, 3)
    noise = cv2.convertScaleAbs(grain + 128)
    for frame, gain in zip(frames, gains, strict=True):
        shake = np.column_stack([np.eye(2), rng.normal(0, shake_px, 2)])
        seen = cv2.warpAffine(frame, shake, (SCENE_PX, SCENE_PX), borderMode=cv2.BORDER_REPLICATE)
        top, left = rng.integers(32, size=2)
        part = noise[top : top + SCENE_PX, left : left + SCENE_PX]
        cv2.addWeighted(cv2.GaussianBlur(seen, (5, 5), blur_px), gain, part, 1, -128, dst=frame)
    return frames


def film(
    rng: Generator, ranges: Ranges, stock: Stock, play: Play, optics: Optics, times_s: Array, has_head: bool
) -> tuple[Array, Array]:
    """The frames, and masks by hand, frame, row and column: where that hand shows, and where it is hidden."""
    frames = _tables(rng, stock, play, optics, times_s)
    order = sorted(range(len(play.hands)), key=lambda n: play.hands[n].layer)
    people = rng.integers(len(stock.hands), size=len(order))
    if rng.random() < 0.25:  # hands of one family are the hardest to tell apart
        people[:] = people[0]
    covers = {
        n: _HandPainter(rng, ranges, play.hands[n], stock.hands[people[n]], optics).paint(frames, times_s)
        for n in order
    }
    clear = np.ones_like(covers[0])
    if rng.random() < 0.25:
        _lean_over(rng, stock, frames, times_s, is_shadow=True)
    if has_head:
        clear *= 1 - _lean_over(rng, stock, frames, times_s, is_shadow=False)
    masks = np.zeros((len(order), *clear.shape, 2), np.uint8)
    for n in reversed(order):
        masks[n] = 255 * covers[n][..., None] * np.stack([clear, 1 - clear], axis=-1)
        clear *= 1 - covers[n]
    return _developed(rng, frames), masks
