"""Close-ups with their truth, kept on disk as H.264 so that they have a real camera's artefacts."""

import zlib
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np
from numpy.random import Generator

from models.contacts.filming import MASK_STEP_PX, MIDDLE_PX, SCENE_PX, SCENE_TOKEN_PX, film, random_optics
from models.contacts.motion import TIMES_S, Play, random_play
from models.contacts.ranges import Ranges, log_uniform
from models.contacts.stock import Stock
from samples.kinds import Array
from vision.perceive.contact_view import LONGEST_STEP_S, WINDOW_FRAMES

_PRESSERS = (0.33, 0.14, 0.43, 0.1)  # the shares of scenes with none, one, two and three


@dataclass(frozen=True, eq=False)
class TrueHand:
    pointing: complex  # in the picture
    pads_px: Array  # by frame
    height_mm: Array  # by frame, above where it lands
    lands_s: float  # infinite for a hand that never touches the token
    leaves_s: float
    covered_s: float


@dataclass(frozen=True, eq=False)
class Scene:
    """One frame more than the network reads, since each is compared with the one before."""

    packets: tuple[bytes, ...]
    packed_masks: bytes
    times_s: Array
    token_px: tuple[complex, complex]  # where the token lay at first, and where it is in the first frame
    hands: tuple[TrueHand, ...]
    has_head: bool

    def masks(self) -> Array:
        """As `film` gives them."""
        side = SCENE_PX // MASK_STEP_PX
        return np.frombuffer(zlib.decompress(self.packed_masks), np.uint8).reshape(
            len(self.hands), -1, side, side, 2
        )

    def frames(self) -> Array:
        decoder = av.CodecContext.create("h264", "r")
        decoder.thread_count = 1
        pictures = [p for packet in (*map(av.Packet, self.packets), None) for p in decoder.decode(packet)]
        return np.array([cv2.cvtColor(p.to_ndarray(), cv2.COLOR_YUV2BGR_I420) for p in pictures])


def random_scene(rng: Generator, ranges: Ranges, stock: Stock) -> Scene:
    token_mm = rng.uniform(*ranges.token_mm)
    play = random_play(rng, ranges, token_mm, int(rng.choice(4, p=_PRESSERS)))
    step_s = 1 / (30 if rng.random() < 0.5 else log_uniform(rng, *ranges.frames_per_s))
    times_s = _frame_times(rng, ranges, play, step_s)
    optics = random_optics(rng, ranges, token_mm, SCENE_TOKEN_PX, step_s)
    has_head = rng.random() < 0.13
    frames, masks = film(rng, ranges, stock, play, optics, times_s, has_head)
    hands = []
    for plan in play.hands:
        places_mm, heights_mm = (
            np.interp(times_s, TIMES_S, each) for each in (plan.place_mm, plan.height_mm)
        )
        pointing = plan.pointing[np.argmin(np.abs(plan.place_mm) + plan.height_mm)]
        hands.append(
            TrueHand(
                optics.pointing(pointing),
                MIDDLE_PX + optics.pixels(places_mm, heights_mm),
                heights_mm - plan.floor_mm,
                plan.lands_s,
                plan.leaves_s,
                plan.covered_s,
            )
        )
    seen_s = min(times_s[0], *(plan.leaves_s - 0.1 for plan in play.hands))
    moved_px = MIDDLE_PX + complex(optics.pixels(np.interp(seen_s, TIMES_S, play.tokens_mm[0])))
    packed_masks = zlib.compress(masks.tobytes(), 1)
    return Scene(_encoded(rng, frames), packed_masks, times_s, (MIDDLE_PX, moved_px), tuple(hands), has_head)


def _frame_times(rng: Generator, ranges: Ranges, play: Play, step_s: float) -> Array:
    """Mostly around a landing. They are uneven, and some frames are lost."""
    unevenness = rng.uniform(*ranges.unevenness) * (rng.random() < 0.4)
    steps = 1 + unevenness * rng.uniform(-1, 1, WINDOW_FRAMES + 1)
    steps += (rng.random(len(steps)) < rng.choice([0, 0.07])) * rng.choice([1, 1, 2, 3], len(steps))
    times_s = np.cumsum(np.minimum(steps * step_s, LONGEST_STEP_S))
    lands_s = [hand.lands_s for hand in play.hands if np.isfinite(hand.lands_s)] or [0.0]
    if rng.random() < 0.8:
        times_s += rng.choice(lands_s) - times_s[-1] * rng.uniform(0.2, 0.85)
    else:
        times_s += rng.uniform(-0.4, 1.3) - times_s[-1] / 2
    return np.asarray(
        times_s + max(0, TIMES_S[0] + 0.05 - times_s[0]) - max(0, times_s[-1] + 0.05 - TIMES_S[-1])
    )


def _encoded(rng: Generator, frames: Array) -> tuple[bytes, ...]:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width = encoder.height = SCENE_PX
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 30), 1
    encoder.options = {"preset": "superfast", "tune": "zerolatency", "qp": str(rng.integers(12, 27))}
    packets = []
    for number, frame in enumerate(frames):
        planes: Array = cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        picture.pts = number
        packets += encoder.encode(picture)
    return tuple(map(bytes, (*packets, *encoder.encode(None))))
