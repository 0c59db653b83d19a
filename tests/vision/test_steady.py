import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.vision.table.scenes import plain
from vision.continuity import GAP_S, FrameSelector, GapDetector
from vision.frames import ArrayFrame
from vision.geometry import transformed
from vision.perceive.layout import without_bars
from vision.steady import Stabiliser, SteadyFrame

CORNERS = np.array([(200.0, 150.0), (1080.0, 570.0)])


def table():
    return plain()[1]


def moved(image, move):
    return cv2.warpAffine(image, move, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def error_px(stabiliser, image, move, at_s=1.0):
    frame = stabiliser.register(SteadyFrame.of_picture(at_s, image))
    assert frame.is_registered
    return np.abs(transformed(CORNERS, frame.table_to_picture) - cv2.transform(CORNERS[None], move)[0]).max()


def started(image):
    (stabiliser := Stabiliser()).register(SteadyFrame.of_picture(0, image))
    return stabiliser


@settings(max_examples=15)
@given(st.floats(-5, 5), st.floats(-5, 5), st.floats(0.7, 1.05), st.floats(-15, 15))
def test_a_shake_is_undone_whatever_the_exposure(right, down, gain, offset):
    move = np.array([[1, 0, right], [0, 1, down]])
    image = cv2.convertScaleAbs(moved(table(), move), alpha=gain, beta=offset)
    assert error_px(started(table()), image, move) < 0.4


@pytest.mark.parametrize(("right", "degrees"), [(0.6, 0), (0, 0.15), (22, 0)])
def test_a_still_camera_is_only_probed_until_it_moves(right, degrees):
    stabiliser, move = started(table()), cv2.getRotationMatrix2D((640, 360), degrees, 1)
    frames = [
        stabiliser.register(SteadyFrame.of_picture(n / 30, with_arm(400 + 20 * n))) for n in range(1, 6)
    ]
    assert "texture" not in vars(frames[-1])
    move[0, 2] += right
    assert error_px(stabiliser, moved(table(), move), move) < 0.4


def test_a_camera_that_was_set_up_anew_is_followed():
    move = cv2.getRotationMatrix2D((600, 350), 25, 0.75)
    assert error_px(started(table()), moved(table(), move), move) < 2


def test_a_still_frame_round_the_picture_has_no_vote():
    border = np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    move, inner = np.array([[1, 0, 3.0], [0, 1, -2.0]]), np.s_[110:610, 190:1090]

    def framed(image):
        (whole := border.copy())[inner] = image[inner]
        return whole

    stabiliser, places = Stabiliser(), np.array(list(plain()[0].places().values()))
    within = places[((places > (230, 150)) & (places < (1050, 570))).all(axis=1)]
    stabiliser.anchor(stabiliser.register(SteadyFrame.of_picture(0, framed(table()))), within, 50)
    assert error_px(stabiliser, framed(moved(table(), move)), move) < 0.4


def test_black_bars_are_no_part_of_the_picture():
    barred = cv2.copyMakeBorder(table(), 120, 120, 0, 0, cv2.BORDER_CONSTANT)
    assert without_bars(barred) == pytest.approx((0, 120, 1280, 840), abs=2)


def missing_s(*frames):
    selector, gaps = FrameSelector(idle_step_s=0.5), GapDetector()
    for selected in filter(None, (selector.select(ArrayFrame(*frame)) for frame in frames)):
        steady = SteadyFrame(selected.frame)
        steady.repeats = selected.repeats
        missing = gaps.missing_s(steady, selected.step_s)
    return missing


def with_arm(right):
    return cv2.rectangle(table().copy(), (right - 300, 300), (right, 400), (40, 60, 200), cv2.FILLED)


def test_a_gap_and_a_frozen_picture_are_missing_time_and_a_still_table_is_not():
    held = [(number / 30, with_arm(400)) for number in range(30)]
    assert missing_s(held[0], (1.0, with_arm(403))) == 1.0
    assert missing_s(*held, (1.0, with_arm(700))) == 1.0
    assert missing_s(*held, (1.0, with_arm(403))) == 0.0


def test_most_frames_of_a_still_table_are_left_out_and_none_once_something_moves():
    rng, selector = np.random.default_rng(0), FrameSelector(idle_step_s=0.5)
    noisy = [
        np.clip(with_arm(400) + rng.normal(0, 2, (720, 1280, 1)), 0, 255).astype(np.uint8) for _ in range(3)
    ]
    still = [selector.select(ArrayFrame(n / 30, noisy[n % 3])) for n in range(300)]
    assert all(still[:90])
    assert sum(map(bool, still[150:])) <= 10
    moving = [selector.select(ArrayFrame(10 + n / 30, with_arm(403 + 3 * n))) for n in range(5)]
    assert all(each and not each.repeats and each.step_s < GAP_S for each in moving)


def test_a_jolt_is_followed_in_the_very_next_frame():
    move = np.array([[1, 0, 22.0], [0, 1, -14.0]])
    assert error_px(started(table()), moved(table(), move), move, at_s=1 / 30) < 0.4


def test_a_head_that_moves_over_hidden_tokens_is_not_taken_for_the_table():
    hair = cv2.resize(np.random.default_rng(0).integers(0, 255, (40, 40, 3), np.uint8), (280, 280))

    def with_head(image, left):
        image[:280, left : left + 280] = hair
        return SteadyFrame.of_picture(left / 100, image)

    stabiliser, places = Stabiliser(), np.array(list(plain()[0].places().values()))
    stabiliser.anchor(stabiliser.register(with_head(table().copy(), 0)), places[places[:, 0] > 350], 50)
    frame = stabiliser.register(with_head(np.full_like(table(), 120), 200))
    assert (frame.is_registered, frame.shift_px) == (False, 0)


def test_a_camera_that_is_knocked_in_play_is_followed():
    move, stabiliser = cv2.getRotationMatrix2D((600, 350), 25, 0.75), Stabiliser()
    places = np.array(list(plain()[0].places().values()))
    stabiliser.anchor(stabiliser.register(SteadyFrame.of_picture(0, table())), places, 50)
    assert error_px(stabiliser, moved(table(), move), move) < 2


@settings(max_examples=25)
@given(st.integers(-200, 1400), st.integers(-200, 800), st.floats(-20, 20))
def test_a_crop_is_that_part_of_the_whole_view_even_past_the_edge(left, top, degrees):
    frame = SteadyFrame.of_picture(0, table())
    frame.table_to_picture = np.vstack([cv2.getRotationMatrix2D((600, 350), degrees, 1), (0, 0, 1)])
    to_picture = frame.table_to_picture @ [[1, 0, left], [0, 1, top], [0, 0, 1]]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    whole = cv2.warpAffine(table(), to_picture[:2], (150, 90), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    assert cv2.absdiff(frame.crop((left, top, left + 150, top + 90)), whole).max() <= 4


def test_a_faded_frame_is_smaller_but_has_its_colours_in_their_places():
    across, down = np.meshgrid(np.arange(1280) // 5, np.arange(720) // 3)
    frame = SteadyFrame.of_picture(0, np.dstack([across, down, down]).astype(np.uint8))
    faded, places = frame.faded(), CORNERS[None]
    assert faded.work.size == frame.work.size // 4
    assert faded.sample(places) == pytest.approx(frame.sample(places).astype(int), abs=1)
    assert faded.faded() is faded
