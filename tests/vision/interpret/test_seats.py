import numpy as np
import pytest
from vision.play.fronts import Fronts
from vision.play.seats import Owner, Reach, Seats
from vision.play.silhouettes import Arm, Pose

SIZE_PX, TOKEN_PX, HAND_PX = (1280, 720), 50, 190
SHOULDERS = {
    (6, "left"): (450, 1060),
    (6, "right"): (830, 1060),
    (12, "right"): (450, -340),
    (3, "left"): (1620, 550),
}
FIELD = [np.array([x, y], float) for x in range(300, 1000, 85) for y in range(220, 520, 70)]


def reach(clock, hand, tip=(640, 360), thumb_shows=True):
    outward = np.subtract(SHOULDERS[clock, hand], tip, dtype=float)
    outward /= np.hypot(*outward)
    return Reach(
        Arm(Pose(np.array(tip, float), tip + HAND_PX * outward), outward), hand if thumb_shows else None
    )


@pytest.mark.parametrize("tip", [(640, 360), (200, 150), (1100, 560)])
def test_an_arm_belongs_to_the_shoulder_that_it_points_back_to(tip):
    reaches = [reach(clock, hand, tip, thumb_shows=False) for clock, hand in SHOULDERS]
    owners = Seats([6, 12, 3], SIZE_PX).owners(reaches, HAND_PX)
    assert owners == [Owner(0, "left"), Owner(0, "right"), Owner(1, "right"), Owner(2, "left")]


def test_without_names_each_player_gets_one_seat():
    seats = Seats([], SIZE_PX)
    for _ in range(2):
        seats.admit([reach(*key) for key in SHOULDERS], HAND_PX)
    assert sorted(round(found.clock) % 12 for found in seats.news()) == [0, 3, 6]


def test_a_clear_arm_leads_out_of_turn_and_a_doubtful_one_does_not():
    seats = Seats([6, 12, 3], SIZE_PX)
    assert seats.leader(reach(3, "left"), HAND_PX, last=0, is_sure=True) == 2
    assert seats.leader(reach(3, "left"), HAND_PX, last=0, is_sure=False) == 1


@pytest.mark.parametrize(
    ("place", "pressers", "holder"),
    [
        ((700, 620), (), 0),
        ((560, 90), (), 1),
        ((640, 500), (), None),
        ((640, 520), (0,), 0),
        ((900, 510), (1,), None),
        ((150, 620), (), None),
    ],
)
def test_in_front_of_whom_a_token_lies(place, pressers, holder):
    fronts, lying = Fronts(Seats([6, 12], SIZE_PX), TOKEN_PX), {"key": np.array(place, float)}
    assert fronts.hand_over("key", np.array([640.0, 330.0]), lying, FIELD, pressers) == holder
