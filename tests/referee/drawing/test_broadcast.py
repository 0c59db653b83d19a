"""The spectators' picture, on a clock of the test's own. Each frame's colour tells its time."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from referee.drawing.broadcast import CARD_TURN_S, DELAY_S, Director, OnAir
from referee.video.clips import QUALITY
from referee.video.frame_encoder import FrameEncoder
from referee.video.recent import KEPT_S, RecentVideo
from tests.referee.lines import line, press, record_of
from vision.frames import ArrayFrame

SIZE_PX = 384, 216
RATE_HZ = 10
LENGTH_S = 60
LEVELS_A_SECOND = 3.5


@cache
def packets():
    made = []
    encoder = FrameEncoder(QUALITY)
    for number in range(LENGTH_S * RATE_HZ):
        image = np.full((*SIZE_PX[::-1], 3), 20 + LEVELS_A_SECOND * number / RATE_HZ, np.uint8)
        image[100:120, :20] = 255 * (number % 2)  # so that no frame is left out as a repeat
        made += encoder.encode(ArrayFrame(number / RATE_HZ, image))
    return made


@dataclass
class Shown:
    now_s: float
    at_s: float  # as the director has it
    picture: np.ndarray

    @property
    def filmed_at_s(self):
        return (np.median(self.picture[80:130, 250:350]) - 20) / LEVELS_A_SECOND


def watched(record, from_s, to_s, offset_s=0.0, rematch_at_s=np.inf):
    """The record's lines arrive 2 s after their time."""
    video, director, shown = RecentVideo(), None, []
    for packet in packets()[: to_s * RATE_HZ]:
        video.add(packet)
        if (now_s := packet.at_s) >= from_s:
            lines = tuple(each for each in record.events if each.at_s - offset_s + 2 <= now_s)
            so_far = replace(record, events=lines) if lines and now_s < rematch_at_s else None
            air = OnAir(now_s, SIZE_PX, offset_s, so_far)
            director = director or Director(video, air, "uk")
            jpeg = np.frombuffer(director.jpeg_after(1 / RATE_HZ, air), np.uint8)
            shown.append(Shown(now_s, director.at_s, cv2.imdecode(jpeg, cv2.IMREAD_COLOR)))
    return shown


def one_round(card_s, close_s, gap_s=0.5):
    presses = press("Ann", "key", card_s + 1), press("Bob", "key", card_s + 1 + gap_s)
    return record_of(line("card", at=card_s, objects=["key"]), *presses, line("close", at=close_s), id="a")


@pytest.mark.parametrize("offset_s", [0, 100])
def test_it_waits_before_an_open_rounds_card_then_shows_all_of_it_and_catches_up(offset_s):
    shown = watched(one_round(10 + offset_s, 22 + offset_s), 8, LENGTH_S, offset_s)
    assert shown[0].filmed_at_s == pytest.approx(8 - DELAY_S, abs=1)
    assert all(each.filmed_at_s == pytest.approx(each.at_s, abs=1) for each in shown)
    assert max(each.at_s for each in shown if each.now_s < 24) == pytest.approx(10 - CARD_TURN_S)
    steps_s = np.diff([each.at_s for each in shown if 10 <= each.at_s <= 22])
    assert len(steps_s) > 100 and steps_s == pytest.approx(1 / RATE_HZ)
    assert shown[-1].now_s - shown[-1].at_s < DELAY_S + 2


def test_somebody_who_comes_late_in_a_long_round_sees_no_card():
    shown = watched(one_round(10, 45), 40, 50)
    assert all(each.filmed_at_s < 0 for each in shown if each.now_s < 47)
    assert shown[-1].filmed_at_s > 20


@pytest.mark.parametrize(("gap_s", "is_replayed"), [(0.04, True), (0.5, False)])
def test_only_a_close_race_is_replayed_slowly_after_its_round(gap_s, is_replayed):
    shown = watched(one_round(10, 13, gap_s), 15, 28)
    again = [each for each in shown if each.at_s >= 13 and each.filmed_at_s < 12]
    assert (len(again) > 2 * RATE_HZ) if is_replayed else not again
    assert shown[-1].filmed_at_s > 14


def test_a_rematch_lets_the_old_game_be_shown_to_its_end():
    def has_scores(each):
        return np.ptp(each.picture[8:20, 90:200].astype(int), axis=2).max() > 100  # the players' colours

    shown = watched(one_round(10, 13), 14, 26, rematch_at_s=16)
    assert all(has_scores(each) for each in shown if each.at_s < 15.5)
    assert not has_scores(shown[-1])


def test_little_is_kept_while_nobody_watches():
    video = RecentVideo()
    for packet in packets():
        video.add(packet)
    assert LENGTH_S - KEPT_S - 5 < video.starts_at_s <= LENGTH_S - KEPT_S
