"""Registers every frame to the table, so that shake, sway and bumps cost nothing.

*Table coordinates* are the pixels of one full-size reference frame. All later steps work in them.
"""

import math
from copy import copy
from functools import cached_property

import cv2
import numpy as np

from vision.frames import ArrayFrame, Frame
from vision.geometry import transformed
from vision.kinds import Array, Box, Image, Mask, Size
from vision.sources.decoded import resized

MAX_WORK_SIDE_PX = 1000  # pictures are halved until they are this small: a finger is then 10 pixels wide
SHADING_PX = 15  # brightness that varies more slowly than this is light and shadow, not the thing itself
DARK_LEVELS = 8  # keeps the noise in black parts from being amplified
MAX_UNFILTERED_SHRINK = 1.6  # more would skip pixels

FEATURES, MIN_FEATURES = 64, 12
FLOW_WINDOW, FLOW_LEVELS = (11, 11), 2
FLOW_REACH_PX = 48  # the window at the coarsest level, and the furthest move that it finds
FEATURE_PATCH_PX = 32  # round a feature: enough for the window and a shake
FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)
AGREE_PX = 0.6  # of the work picture
RENEW_BELOW = 0.6  # when fewer of the features are still found, new ones are chosen
RENEW_EVERY_S, SEARCH_EVERY_S = 2.0, 0.3
SEARCH_SIDE_PX, SEARCH_OVERLAP_PX, SEARCH_FEATURES = 640, 24, 800
CROWDED_S = 6.0  # people may hide most of the tokens for so long
CALM_FRAMES = 2  # in a row with one transform, before following gives way to probing
PROBE_PX = 12  # the side of the patches that tell whether the camera has moved at all
UNMOVED_PX = 0.1  # by which most of them may seem to have
MIN_PROBE_CONTRAST = 0.7  # of what a patch had; with less, something else shows there
NEGLIGIBLE_PX = 0.04  # a smaller move is the estimate's own noise
_HALVING = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])


class SteadyFrame:
    """A frame, and where the table lies in it."""

    def __init__(self, frame: Frame) -> None:
        self.at_s, self.size_px = frame.at_s, frame.size_px
        self.work_px = work_size(frame.size_px)
        self.full_per_work = self.size_px[0] / self.work_px[0]
        self._to_work = scaling(1 / self.full_per_work)
        self.table_to_picture = np.eye(3)
        self.is_registered = True  # otherwise the table was not found, and the last transform stands in
        self.is_new_reference = False  # table coordinates are this frame's pixels from here on
        self.repeats = False  # nothing in it differs from the frame before
        self.missing_s = 0.0  # for so long before it, frames were lost or frozen
        self._frame, self._blurred = frame, dict[float, Image]()
        self._is_faded = False

    @classmethod
    def of_picture(cls, at_s: float, picture: Image) -> "SteadyFrame":
        """Of a picture that is in table coordinates already."""
        return cls(ArrayFrame(at_s, picture))

    @cached_property
    def work(self) -> Image:
        return self._frame.bgr(self.work_px)

    @property
    def grey(self) -> Image:
        return cv2.cvtColor(self.work, cv2.COLOR_BGR2GRAY)

    @cached_property
    def texture(self) -> Image:
        """The work picture in grey, divided by its local brightness: exposure and shadows drop out."""
        grey = cv2.add(self.grey, DARK_LEVELS)
        return cv2.divide(cv2.GaussianBlur(grey, (3, 3), 0.7), cv2.blur(grey, (SHADING_PX,) * 2), scale=128)

    @property
    def table_to_picture(self) -> Array:
        return self._table_to_picture

    @table_to_picture.setter
    def table_to_picture(self, transform: Array) -> None:
        self._table_to_picture = transform
        self.table_to_work: Array = self._to_work @ transform

    @property
    def shift_px(self) -> float:
        """How far the picture's corners have moved since the reference frame."""
        corners = np.array([(0, 0), self.size_px])
        return float(np.hypot(*(transformed(corners, self.table_to_picture) - corners).T).max())

    @property
    def has_full_size(self) -> bool:
        return self._frame.size_px == self.size_px

    def shrink(self) -> None:
        """Before it is kept for a while: a work picture that will do as evidence replaces the full one."""
        if self.work_px[0] > MAX_WORK_SIDE_PX * 0.9:
            self._frame = ArrayFrame(self.at_s, self.work)
        self._blurred = {}

    def forget_texture(self) -> None:
        vars(self).pop("texture", None)

    def faded(self) -> "SteadyFrame":
        """A copy to be kept longer still. It has only colours at half size, for `sample`."""
        if self._is_faded:
            return self
        faded = copy(self)
        faded.forget_texture()
        faded.work = resized(self.work, (self.work_px[0] // 2, self.work_px[1] // 2))
        faded._frame, faded._blurred, faded._is_faded = ArrayFrame(self.at_s, faded.work), {}, True
        return faded

    def view(self, size_px: Size) -> Image:
        """The whole table at any size."""
        source = self._frame.bgr(self.size_px) if size_px[0] > self.work_px[0] else self.work
        if source.shape[1] > size_px[0]:
            source = resized(source, size_px)
        scale = scaling(size_px[0] / self.size_px[0])
        return warped(source, scale @ self.table_to_picture @ np.linalg.inv(scale), size_px)

    def crop(self, box: Box, full_size: bool = True) -> Image:
        """Part of the table, at the scale of the full picture or of the work picture."""
        left, top, right, bottom = box
        step = 1 if full_size else self.full_per_work
        size_px = round((right - left) / step), round((bottom - top) / step)
        to_table = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ scaling(step)
        if not (full_size and self.has_full_size):
            return warped(self.work, self.table_to_work @ to_table, size_px)
        # Only what the crop needs is converted to BGR.
        to_picture = self.table_to_picture @ to_table
        corners = transformed(np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * size_px, to_picture)
        last = np.subtract(self.size_px, 1)
        x, y = np.clip(corners.min(axis=0) - 1, 0, last).astype(int).tolist()
        to_x, to_y = (np.clip(corners.max(axis=0) + 2, 0, last).astype(int) + 1).tolist()
        to_part = np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]]) @ to_picture
        return warped(self._frame.part((x, y, to_x, to_y)), to_part, size_px)

    def patch(self, to_table: Array, size_px: Size) -> Image:
        """A small part of the work picture at any angle. `to_table` takes its pixels to the table's."""
        to_work = self.table_to_work @ to_table
        if math.hypot(*to_work[0, :2].tolist()) < MAX_UNFILTERED_SHRINK:
            return warped(self.work, to_work, size_px)
        doubled = warped(self.work, to_work @ _HALVING, (2 * size_px[0], 2 * size_px[1]))
        return cv2.resize(doubled, size_px, interpolation=cv2.INTER_AREA)

    def sample(self, places: Array, blur_px: float = 0.0) -> Image:
        """The work picture's colours at places on the table, shaped (rows, columns, 2)."""
        to_work = _HALVING @ self.table_to_work if self._is_faded else self.table_to_work
        points = transformed(places, to_work).astype(np.float32)
        if blur_px and blur_px not in self._blurred:
            self._blurred[blur_px] = cv2.GaussianBlur(self.work, (5, 5), blur_px / self.full_per_work)
        source = self._blurred[blur_px] if blur_px else self.work
        return cv2.remap(source, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class Stabiliser:
    """Follows corners from a key frame. Hands and heads are outvoted by what lies still."""

    def __init__(self) -> None:
        self._key: SteadyFrame | None = None
        self._features: Array = np.zeros((0, 2), np.float32)  # in the key frame's work picture
        self._transform: Array = np.eye(3)
        self._anchors: Array | None = None
        self._anchor_px = 0.0
        self._probes: _Probes | None = None  # from the last frame that was followed
        self._calm_frames = 0  # followed, since the camera last moved
        self._share = 1.0  # of the features that agreed in the last frame
        self._searched_at_s = self._registered_at_s = -np.inf

    def anchor(self, frame: SteadyFrame, places: Array, width_px: float) -> None:
        """From now on only things at these places count, so a still frame round the picture has no vote."""
        self._anchors, self._anchor_px = places, width_px
        self._choose_features(frame)

    def register(self, frame: SteadyFrame) -> SteadyFrame:
        """Sets its transform, and returns it."""
        frame.table_to_picture, frame.is_new_reference = self._transform, self._key is None
        if self._key is None or (len(self._features) < MIN_FEATURES and self._anchors is None):
            if self._key is None or frame.at_s > self._key.at_s + SEARCH_EVERY_S:
                self._choose_features(frame)
            self._registered_at_s = frame.at_s
            return frame
        if self._probes and self._probes.are_unmoved(frame):
            self._registered_at_s = frame.at_s
            return frame
        share = self._follow(self._key, frame)
        # Without anchors nothing is lost by starting afresh, and a search is slow.
        wait_s = RENEW_EVERY_S if self._anchors is None else SEARCH_EVERY_S
        if share == 0 and frame.at_s > self._searched_at_s + wait_s:
            self._searched_at_s = frame.at_s
            found = _matched(self._key, frame)
            if found is not None and self._is_borne_out(self._key, frame, found):
                frame.table_to_picture = self._transform = found
                share = 1.0
                self._choose_features(frame)
        frame.is_registered = share > 0
        if frame.is_registered:
            self._registered_at_s = frame.at_s
        is_due = share < RENEW_BELOW and frame.at_s > self._key.at_s + RENEW_EVERY_S
        if is_due and (share > 0 or self._anchors is None):
            self._choose_features(frame)
        return frame

    def _follow(self, key: SteadyFrame, frame: SteadyFrame) -> float:
        """Sets the frame's transform, and returns the share of the features that agree on it."""
        if len(self._features) < MIN_FEATURES:
            return 0.0
        self._probes = None
        expected = transformed(self._features, frame.table_to_work @ np.linalg.inv(key.table_to_work))
        move, agreeing = _agreed_move(self._features, *self._patches.follow(frame.texture, expected))
        if agreeing.mean() <= self._share / 2:  # a jolt has taken the features out of their patches
            found = follow_points(key.texture, frame.texture, self._features, expected)
            move, agreeing = _agreed_move(self._features, *found)
        self._share = share = float(agreeing.mean())
        if not share:
            return 0.0
        if np.abs(transformed(self._features, move) - expected).mean() > NEGLIGIBLE_PX:
            self._transform = scaling(frame.full_per_work) @ move @ key.table_to_work
            self._calm_frames = 0
        self._calm_frames += 1
        if self._calm_frames >= CALM_FRAMES:
            self._probes = _Probes(frame, expected[agreeing])
        frame.table_to_picture = self._transform
        return share

    def _is_borne_out(self, key: SteadyFrame, frame: SteadyFrame, table_to_picture: Array) -> bool:
        """Whether the tokens agree with a search, which may have matched a head that leans over them."""
        before = transformed(self._features, frame.table_to_work @ np.linalg.inv(key.table_to_work))
        move = scaling(1 / frame.full_per_work) @ table_to_picture @ np.linalg.inv(key.table_to_work)
        if (
            self._anchors is None
            or len(before) < MIN_FEATURES
            or frame.at_s > self._registered_at_s + CROWDED_S
        ):
            return True
        if np.abs(transformed(self._features, move) - before).max() < FEATURE_PATCH_PX / 4:
            return True  # it says that the camera has stayed
        moved_back = warped(frame.texture, move, key.work_px)
        found = follow_points(key.texture, moved_back, self._features, self._features)
        return bool(_agreed_move(self._features, *found)[1].any())

    def _choose_features(self, frame: SteadyFrame) -> None:
        where: Mask | None = None
        if self._anchors is not None:
            where = np.zeros(frame.texture.shape, np.uint8)
            radius_px = round(0.6 * self._anchor_px / frame.full_per_work)
            for place in transformed(self._anchors, frame.table_to_work):
                cv2.circle(where, place.round().astype(int).tolist(), radius_px, 1, cv2.FILLED)
        corners = cv2.goodFeaturesToTrack(frame.grey, FEATURES, 0.02, max(frame.work_px) / 50, mask=where)
        self._key, self._probes = frame, None
        self._features = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        self._patches, self._share = _FeaturePatches(frame.texture, self._features), 1.0


class _Probes:
    """Tells, in a fraction of the time that following takes, that the camera has stayed where it was."""

    def __init__(self, frame: SteadyFrame, places: Array) -> None:
        corners = _corners(places, PROBE_PX, frame.work_px)
        pixels = corners[:, None] + np.mgrid[:PROBE_PX, :PROBE_PX][::-1].reshape(2, -1).T
        self._greens = 3 * (pixels @ (1, frame.work_px[0])) + 1  # by patch: their indices in a picture
        patches = frame.work.take(self._greens).reshape(-1, PROBE_PX, PROBE_PX).astype(np.float32)
        patches -= patches.mean(axis=(1, 2), keepdims=True)
        # A patch in a later frame is fitted as this one, shifted a little and in other light.
        parts = np.stack([*np.gradient(patches, axis=(1, 2)), patches, np.ones_like(patches)], axis=1)
        parts = parts.reshape(len(places), 4, -1)
        fit = np.linalg.solve(parts @ parts.swapaxes(1, 2) + np.eye(4), parts)[:, :3]
        self._fit = (fit - fit.mean(axis=2, keepdims=True)).astype(np.float32)

    def are_unmoved(self, frame: SteadyFrame) -> bool:
        down, right, contrast = (self._fit @ frame.work.take(self._greens)[..., None]).T[0]
        unmoved = (contrast > MIN_PROBE_CONTRAST) & (np.hypot(down, right) < UNMOVED_PX * contrast)
        return bool(np.count_nonzero(unmoved) >= max(MIN_FEATURES, RENEW_BELOW * len(unmoved)))


class _FeaturePatches:
    """Small patches round the features, in one strip: optical flow is far quicker there than on a frame."""

    def __init__(self, texture: Image, features: Array) -> None:
        self._strip, offsets = strip_of(texture, features, FEATURE_PATCH_PX)
        self._points = (features - offsets).astype(np.float32)

    def follow(self, texture: Image, expected: Array) -> tuple[Array, Array]:
        """As `follow_points`."""
        strip, offsets = strip_of(texture, expected, FEATURE_PATCH_PX)
        found, is_found = _lucas_kanade(self._strip, strip, self._points, expected - offsets, levels=1)
        return (found + offsets).astype(np.float32), is_found


def strip_of(picture: Image, places: Array, side_px: int) -> tuple[Image, Array]:
    """Squares round the places, one below another, and what takes a point in each back to the picture."""
    corners = _corners(places, side_px, (picture.shape[1], picture.shape[0]))
    squares = [picture[y : y + side_px, x : x + side_px] for x, y in corners.tolist()]
    in_strip = np.arange(len(places))[:, None] * (0, side_px)
    return np.concatenate(squares or [picture[:0, :side_px]]), corners - in_strip


def _corners(places: Array, side_px: int, size_px: Size) -> Array:
    """The top left ones of squares round the places, within a picture of that size."""
    return np.asarray(np.clip(places.round().astype(int) - side_px // 2, 0, np.subtract(size_px, side_px)))


def _agreed_move(before: Array, now: Array, is_found: Array) -> tuple[Array, Array]:
    """The turn, growth and shift that most points agree on, and which do. If too few do, none counts."""
    agrees = np.zeros(len(before), bool)
    if is_found.sum() >= MIN_FEATURES:
        move, agreeing = cv2.estimateAffinePartial2D(
            before[is_found], now[is_found], None, cv2.RANSAC, AGREE_PX, maxIters=200
        )
        if move is not None and agreeing.sum() >= MIN_FEATURES:
            agrees[is_found] = agreeing.ravel()
            return np.vstack([move, (0, 0, 1)]), agrees
    return np.eye(3), agrees


def _matched(key: SteadyFrame, frame: SteadyFrame) -> Array | None:
    """The table's place after the camera has moved too far to follow, by matching SIFT features."""
    shrink = min(1.0, SEARCH_SIDE_PX / max(frame.work_px))
    (before, known), (now, seen) = (
        _sift_features(cv2.resize(each.grey, None, fx=shrink, fy=shrink)) for each in (key, frame)
    )
    if min(len(before), len(now)) < 2 * MIN_FEATURES:
        return None
    pairs = [a for a, b in cv2.BFMatcher().knnMatch(known, seen, 2) if a.distance < 0.75 * b.distance]
    if len(pairs) < 2 * MIN_FEATURES:
        return None
    starts, ends = before[[pair.queryIdx for pair in pairs]], now[[pair.trainIdx for pair in pairs]]
    move, agreeing = cv2.findHomography(starts, ends, cv2.RANSAC, 3 * AGREE_PX)
    if move is None or agreeing.sum() < max(2 * MIN_FEATURES, len(pairs) / 3):
        return None
    # Without perspective, every later warp takes half the time.
    flat, flat_agreeing = cv2.estimateAffine2D(starts, ends, None, cv2.RANSAC, AGREE_PX)
    if flat is not None and flat_agreeing.sum() > 0.8 * agreeing.sum():
        move = np.vstack([flat, (0, 0, 1)])
    return np.asarray(scaling(frame.full_per_work / shrink) @ move @ scaling(shrink) @ key.table_to_work)


def _sift_features(grey: Image) -> tuple[Array, Array]:
    """Their places and descriptors. It goes by quarters, since SIFT takes 250 bytes for each pixel."""
    sift, half_px = cv2.SIFT.create(SEARCH_FEATURES // 2), np.array(grey.shape[::-1]) // 2
    found = []
    for corner in half_px * np.array([(0, 0), (0, 1), (1, 0), (1, 1)]):
        left, top = np.maximum(corner - SEARCH_OVERLAP_PX, 0).tolist()
        right, bottom = corner + half_px + SEARCH_OVERLAP_PX
        own = np.zeros_like(grey)
        own[corner[1] : corner[1] + half_px[1], corner[0] : corner[0] + half_px[0]] = 1
        points, descriptors = sift.detectAndCompute(grey[top:bottom, left:right], own[top:bottom, left:right])
        found += [(p.response, np.add(p.pt, (left, top)), descriptors[n]) for n, p in enumerate(points)]
    best = sorted(found, key=lambda each: -each[0])[:SEARCH_FEATURES]
    return np.array([place for _, place, _ in best]), np.array([descriptor for *_, descriptor in best])


def follow_points(before: Image, now: Image, points: Array, expected: Array) -> tuple[Array, Array]:
    """Where the points are now by Lucas-Kanade optical flow, and which of them were found."""
    both, size_px = np.vstack([points, expected]), np.array(now.shape[::-1])
    left, top = corner = np.clip(both.min(axis=0) - FLOW_REACH_PX, 0, size_px - FLOW_REACH_PX).astype(int)
    right, bottom = np.maximum(both.max(axis=0), corner).astype(int) + FLOW_REACH_PX
    part = np.s_[top:bottom, left:right]
    found, is_found = _lucas_kanade(before[part], now[part], points - corner, expected - corner, FLOW_LEVELS)
    return found + corner.astype(np.float32), is_found


def _lucas_kanade(
    before: Image, now: Image, points: Array, expected: Array, levels: int
) -> tuple[Array, Array]:
    found, is_found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        now,
        points.astype(np.float32),
        expected.astype(np.float32),
        winSize=FLOW_WINDOW,
        maxLevel=levels,
        criteria=FLOW_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return found, is_found.ravel() > 0


def work_size(size_px: Size) -> Size:
    width, height = size_px
    while max(width, height) > MAX_WORK_SIDE_PX:
        width, height = width // 2, height // 2
    return width, height


def scaling(by: float) -> Array:
    """Between two sizes of one picture. Pixels' centres, not their corners, have whole coordinates."""
    return np.array([[by, 0, (by - 1) / 2], [0, by, (by - 1) / 2], [0, 0, 1]])


def warped(source: Image, to_source: Array, size_px: Size) -> Image:
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    if math.dist(to_source[2].tolist(), (0, 0, 1)) < 1e-9:
        return cv2.warpAffine(source, to_source[:2], size_px, flags=flags, borderMode=border)
    return cv2.warpPerspective(source, to_source, size_px, flags=flags, borderMode=border)
