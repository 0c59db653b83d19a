"""Which cards players may be racing for. Their tokens get every frame."""

from tests.vision.interpret.scripted import ANN, BOB, Table


def in_play(table, at_s):
    table.watch(at_s)
    *_, state = table.states(at_s)
    return [card.objects for card in table.game.turns.in_play(state.cards)]


def test_before_the_first_turn_any_card_may_be_raced_for():
    assert in_play(Table().deal(1), 2) == [("fir", "cup")]


def test_only_the_last_turned_card_is_in_play_and_not_the_decks_top():
    table = Table().turn(1, "key", "car").press(ANN, "left", "key", 2, 3).turn(6, "owl", "pear", by=BOB)
    assert in_play(table, 5) == [("key", "car")]
    assert in_play(table, 7) == [("owl", "pear")]


def test_a_later_card_that_cannot_be_read_stays_in_play_until_the_next_turn():
    table = Table().turn(1, "key", "car").show(5, whole=False, side=None).turn(9, "owl", "pear", by=BOB)
    assert in_play(table, 8) == [("key", "car"), ()]
    assert in_play(table, 10) == [("owl", "pear")]
