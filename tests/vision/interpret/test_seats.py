import pytest

from tests.vision.interpret.scripted import ANN, BOB, LAYOUT, PLACES, SHOULDERS, hand_at
from vision.interpret.holders import TokenHolders
from vision.interpret.seats import Owner, Reach, Seats
from vision.states import FrameState, TokenState


def seated(*clocks):
    (seats := Seats(clocks)).use(LAYOUT)
    return seats


@pytest.mark.parametrize("tip", [(640, 360), (200, 150), (1100, 560)])
def test_an_arm_belongs_to_the_shoulder_that_it_points_back_to(tip):
    owners = seated(6, 12, 3).owners([Reach([hand_at(who, tip)]) for who in SHOULDERS])
    assert owners == [Owner(*who) for who in SHOULDERS]


def test_without_names_each_player_gets_one_seat():
    seats = seated()
    for _ in range(2):
        seats.admit(
            [Reach([hand_at(who, tip) for tip in ((640, 360), (400, 300))], who[1]) for who in SHOULDERS]
        )
    assert sorted(round(found.clock) % 12 for found in seats.news()) == [0, 3, 6]


def test_a_clear_arm_is_not_taken_for_that_of_the_expected_player():
    assert seated(6, 12, 3).likeliest(Reach([hand_at((2, "left"), (640, 360))]), expected=BOB) == 2


@pytest.mark.parametrize(
    ("place", "pressers", "holder"),
    [
        ((700, 620), (), ANN),
        ((560, 90), (), BOB),
        ((640, 500), (), None),
        ((640, 520), (ANN,), ANN),
        ((900, 510), (BOB,), None),
        ((150, 620), (), None),
    ],
)
def test_in_front_of_whom_a_token_lies(place, pressers, holder):
    holders = TokenHolders(LAYOUT, seated(6, 12))
    tokens = {name: TokenState("visible", lay) for name, lay in (PLACES | {"moose": place}).items()}
    (move,) = (
        move
        for at_s in (0, 0.5, 1)
        for move in holders.see(FrameState(at_s, tokens=tokens), {"moose": pressers}, ())
    )
    assert move.seat == holder
