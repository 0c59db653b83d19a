import pytest

from tests.vision.interpret.scripted import ANN, BOB, LAYOUT, Table
from vision.interpret.game import Interpreter
from vision.interpret.lulls import LullDetector
from vision.interpret.timing import LandingTimer
from vision.press_form import PressModel


def lulls_s(table, until_s):
    game = Interpreter(LAYOUT, "colour", table.seats, LandingTimer(), PressModel.load())
    detector, found = LullDetector(), []
    for state in table.states(until_s):
        game.see(state)
        detector.see(state, game)
        found += [state.at_s] * detector.is_lull
    return found


@pytest.mark.parametrize("pressed_s", [4.0, 9.0])
def test_a_lull_ends_before_the_card_shows_and_begins_only_after_the_round(pressed_s):
    table = Table().turn(3, "key").press(ANN, "right", "key", pressed_s, pressed_s + 1)
    found = lulls_s(table.press(BOB, "left", "key", pressed_s + 0.2, pressed_s + 1), 14)
    assert found[0] < 1 and found[-1] > 13
    assert not [at_s for at_s in found if 2.5 < at_s < pressed_s + 2]


def test_without_a_table_any_hand_may_turn_a_card():
    detector = LullDetector()
    detector.see(next(Table().hover(ANN, "left", "key", 1, 2).states(1)), None)
    assert not detector.is_lull
