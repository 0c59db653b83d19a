"""The state machine, on small sequences of states."""

import gc
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.vision.interpret.scripted import ANN, BOB, HOMES, LAYOUT, PLACES, Table, of_kind, pressed
from vision.observations import CardSeen, DoubtSeen, HoldingsSeen, RoundSeen, SeatFound, TokenMoved


def dealt(*objects, **more):
    return Table().turn(1.0, *(objects or ("key", "car", "fir")), **more)


def doubts(seen):
    return [(doubt.kind, doubt.token) for doubt in of_kind(DoubtSeen, seen)]


def test_a_race_is_a_card_its_presses_and_a_take():
    table = dealt(by=BOB).press(ANN, "left", "key", 2.01, 3.5).press(BOB, "right", "key", 2.09, 3.2)
    card, ruled, move = table.carry("key", 3.5, HOMES[ANN]).watch(6)
    assert (card.at_s, card.objects, card.by) == (1.0, ("key", "car", "fir"), BOB)
    assert [(press.seat, press.hand) for press in ruled.presses] == [(ANN, "left"), (BOB, "right")]
    for press, true_s in zip(ruled.presses, (2.01, 2.09), strict=True):
        assert abs(press.at_s - true_s) <= press.margin_s < 0.04
        assert press.lifted_at_s is None
    assert (move.token, move.seat) == ("key", ANN)


@settings(max_examples=10)
@given(st.floats(0.3, 5))
def test_a_hover_is_no_press_however_long_it_lasts(lasts_s):
    table = dealt().hover(ANN, "left", "car", 1.6, 1.6 + lasts_s)
    assert pressed(table.press(ANN, "left", "key", 2.2 + lasts_s, 3.2 + lasts_s).watch(5 + lasts_s)) == [
        (ANN, "key")
    ]


def test_a_hand_that_hovers_until_the_round_is_over_has_not_pressed():
    table = dealt().hover(ANN, "left", "car", 1.6, 3.3).press(BOB, "left", "key", 2.1, 3.2)
    assert pressed(table.watch(5)) == [(BOB, "key")]


@pytest.mark.parametrize(("token", "counts"), [("key", True), ("bell", False)])
def test_a_press_that_is_only_likely_counts_only_where_it_cannot_harm_its_player(token, counts):
    assert (
        pressed(dealt().press(ANN, "left", token, 2.0, 3.2, chance=0.7).watch(5)) == [(ANN, token)] * counts
    )


def test_a_doubtful_pause_over_a_token_neither_wins_it_nor_hides_the_real_press():
    table = (
        dealt()
        .press(ANN, "left", "key", 2.0, 2.4, chance=0.8, sigma_s=0.03)
        .press(BOB, "left", "key", 4.0, 5.0)
    )
    assert pressed(table.watch(7)) == [(BOB, "key")]


def test_taking_hold_of_a_token_is_no_later_landing():
    table = dealt().press(ANN, "left", "key", 2.0, 3.1, chance=0.85).press(ANN, "left", "key", 3.25, 3.55)
    (ruled,) = of_kind(RoundSeen, table.carry("key", 3.55, HOMES[ANN]).watch(6))
    assert [press.at_s for press in ruled.presses] == [pytest.approx(2.0, abs=0.01)]


def test_a_hand_that_seems_to_leave_a_token_which_stays_covered_has_not_lifted():
    table = dealt().press(ANN, "left", "key", 2.0, 2.6).press(BOB, "left", "car", 2.1, 3.6)
    (ruled,) = of_kind(RoundSeen, table.lean_over("key", 2.5, 3.6).watch(6))
    assert [press.lifted_at_s for press in ruled.presses] == [None, None]


def test_fingers_between_two_tokens_press_the_one_that_the_card_shows():
    layout = replace(LAYOUT, tokens=PLACES | {"bell": (470.0, 240.0)})
    table = Table(layout=layout).turn(1.0, "key", "car").press(ANN, "left", "key", 2.0, 3.0, chance=0.8)
    assert pressed(table.press(ANN, "left", (470.0, 240.0), 2.0, 3.0, chance=0.95).watch(5)) == [(ANN, "key")]


def test_a_token_taken_home_is_no_lift_and_the_round_goes_on():
    table = dealt().press(ANN, "left", "key", 2.0, 2.6).carry("key", 2.6, HOMES[ANN])
    seen = table.hover(BOB, "left", "moose", 2.2, 4.8).press(BOB, "left", "car", 5.0, 6.0).watch(8)
    (ruled,) = of_kind(RoundSeen, seen)
    assert [(press.token, press.lifted_at_s) for press in ruled.presses] == [("key", None), ("car", None)]


def test_a_late_press_puts_the_round_right():
    table = dealt().press(ANN, "left", "key", 2.0, 2.6).carry("key", 2.6, HOMES[ANN])
    first, second = of_kind(RoundSeen, table.press(BOB, "left", "car", 7.0, 8.0).watch(10))
    assert (first.again, second.again) == (False, True)
    assert pressed([second]) == [(BOB, "car")]


def test_a_hand_that_leaves_early_has_lifted():
    table = dealt().press(ANN, "left", "key", 2.0, 2.7).press(BOB, "left", "car", 2.1, 4.0)
    (ruled,) = of_kind(RoundSeen, table.watch(6))
    assert [press.lifted_at_s for press in ruled.presses] == [pytest.approx(2.7, abs=0.05), None]


def test_fingers_on_a_token_after_the_race_are_no_press():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).press(BOB, "left", "key", 2.2, 3.0)
    seen = table.press(BOB, "right", "bell", 4.5, 5.5).press(ANN, "right", "key", 3.8, 4.3).watch(7)
    assert pressed(seen) == [(ANN, "key"), (BOB, "key")]


def test_a_nudged_pile_and_the_deck_are_no_new_cards():
    table = (
        dealt()
        .show(5.0, "key", "car", "fir", place=(262.0, 440.0))
        .show(6.0, "cup", "bell", place=(255.0, 310.0), side="dark")
    )
    seen = table.turn(9.0, "cup", "owl", "bell", by=BOB, place=(150.0, 500.0)).watch(11)
    assert [(card.at_s, card.by) for card in of_kind(CardSeen, seen)] == [(1.0, ANN), (9.0, BOB)]


def test_a_hand_over_the_tokens_is_early_unless_it_is_the_turners():
    (card,) = of_kind(CardSeen, dealt().hover(BOB, "left", "moose", 0.4, 1.5).watch(3))
    assert card.early_hands == ((BOB, "left"),)


def won_three():
    table = (
        dealt()
        .press(ANN, "left", "key", 2.0, 3.0)
        .press(ANN, "right", "car", 2.2, 3.0)
        .press(BOB, "left", "fir", 2.1, 3.0)
    )
    return table.carry("key", 3.0, (600, 660)).carry("car", 3.0, (660, 660)).carry("fir", 3.0, HOMES[BOB])


@pytest.mark.parametrize("are_back", [False, True], ids=["hidden", "back_in_the_middle"])
def test_a_game_is_over_only_when_won_tokens_are_seen_back_in_the_middle(are_back):
    table = won_three()
    for token in ("key", "car", "fir"):
        table.carry(token, 5.0, PLACES[token]) if are_back else table.lean_over(token, 5.0, 99)
    table.watch(8)
    assert table.game.is_over(most_returned=2) == are_back


def test_what_was_seen_raises_no_doubt_even_if_the_loser_takes_the_token():
    table = dealt().press(ANN, "left", "key", 2.0, 3.2).press(BOB, "left", "key", 2.3, 3.3)
    seen = table.carry("key", 3.3, HOMES[BOB]).watch(6)
    assert doubts(seen) == []
    assert [move.seat for move in of_kind(TokenMoved, seen)] == [BOB]


def test_a_head_over_the_token_is_a_doubt_when_someone_else_takes_it():
    table = dealt().lean_over("key", 1.3, 2.4).press(ANN, "left", "key", 2.4, 3.2)
    assert doubts(table.carry("key", 3.3, HOMES[BOB]).watch(6)) == [("hidden", "key")]


def test_a_head_over_the_token_is_no_doubt_when_the_hand_that_was_seen_takes_it():
    table = dealt().lean_over("key", 1.3, 2.4).press(ANN, "left", "key", 2.4, 3.2)
    assert doubts(table.carry("key", 3.3, HOMES[ANN]).watch(6)) == []


def test_a_race_within_missing_frames_is_a_doubt():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).carry("key", 3.0, HOMES[ANN]).lose_frames(1.6, 4.0)
    seen = table.watch(7)
    assert (pressed(seen), doubts(seen)) == ([], [("frames_missing", "key")])


def test_a_hidden_moose_is_a_doubt():
    table = dealt("moose", "car", "fir").lean_over("moose", 1.2, 2.5).press(ANN, "left", "moose", 2.5, 3.5)
    assert doubts(table.watch(6)) == [("hidden", "moose")]


def test_a_player_who_was_not_named_gets_a_seat_and_a_doubt():
    seen = dealt().press(2, "left", "fir", 2.0, 3.0).hover(2, "left", "fish", 1.3, 1.7).watch(5)
    assert (pressed(seen), doubts(seen)) == ([(2, "fir")], [("unknown_hand", "fir")])


def test_a_game_that_is_joined_late_counts_the_tokens_in_front_of_players():
    won = {"owl": (600.0, 665.0), "bell": (700.0, 50.0)}
    left = [name for name in PLACES if name not in won]
    middle = {name: (520.0 + 120 * (n % 3), 240.0 + 120 * (n // 3)) for n, name in enumerate(left)}
    layout = replace(LAYOUT, tokens=middle | won, has_turned_cards=True)
    (holdings,) = of_kind(HoldingsSeen, Table(layout=layout).turn(1.0, "key", "car", "fir").watch(3))
    assert holdings.holders == {"owl": ANN, "bell": BOB}


def test_seats_are_found_without_names():
    table = Table(clocks=()).turn(1.0, "key", "car", "fir").press(ANN, "right", "key", 2.0, 3.0)
    table.press(BOB, "left", "car", 2.1, 3.0).press(BOB, "right", "fir", 2.2, 3.0).watch(5)
    assert [round(found.clock) for found in of_kind(SeatFound, table.seats.news())] == pytest.approx(
        [6, 12], abs=1
    )


def test_a_token_that_vanishes_under_a_head_goes_to_the_nearest_player_with_a_doubt():
    seen = dealt("bell", "car", "fir").lean_over("bell", 1.3, 3.0).hide("bell", 3.0).watch(7)
    assert [(move.token, move.seat) for move in of_kind(TokenMoved, seen)] == [("bell", ANN)]
    assert doubts(seen) == [("hidden", "bell")]


def test_a_token_that_is_carried_out_of_sight_goes_to_whoever_let_go_last():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).press(BOB, "left", "key", 2.3, 2.8).hide("key", 3.0)
    seen = table.watch(7)
    assert ([move.seat for move in of_kind(TokenMoved, seen)], doubts(seen)) == ([ANN], [])


def test_nobody_is_presumed_to_have_taken_a_token_that_they_plainly_lost():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).press(BOB, "left", "key", 2.3, 3.1).hide("key", 3.1)
    assert [move.seat for move in of_kind(TokenMoved, table.watch(7))] == [ANN]


def test_a_hand_that_comes_out_from_under_a_head_may_have_pressed_at_any_time():
    table = dealt().lean_over("key", 1.5, 3.0).press(ANN, "left", "key", 3.0, 4.0, shown=0)
    (ruled,) = of_kind(
        RoundSeen, table.lose_hand(ANN, "left", 1.4, 3.1).carry("key", 4.0, HOMES[ANN]).watch(7)
    )
    (press,) = ruled.presses
    assert round(press.at_s - press.margin_s, 6) <= 1.5 and press.at_s + press.margin_s >= 3.0


def order_of(table):
    (ruled,) = of_kind(RoundSeen, table.watch(5))
    (order,) = ruled.orders
    return order


def test_the_hand_that_lies_underneath_was_first_however_near_the_times():
    table = dealt().press(ANN, "left", "key", 2.0, 3.2).press(BOB, "left", "key", 2.002, 3.2, lead=5)
    order = order_of(table)
    assert (order.first, order.second, order.underneath) == (BOB, ANN, True)
    assert order.chance > 0.95 and order.at_s > 2.002


@pytest.mark.parametrize(("shown", "chance"), [(0.0, 1.0), (0.4, 0.8)])
def test_fingers_that_lie_underneath_were_first_even_if_their_landing_was_hidden(shown, chance):
    table = dealt().press(BOB, "left", "key", 2.2, 3.2, lead=9, shown=shown, chance=chance)
    order = order_of(table.press(ANN, "left", "key", 2.2, 3.2))
    assert (order.first, order.underneath) == (BOB, True) and order.chance > 0.95


def test_times_that_lie_well_apart_decide_a_race_by_themselves():
    order = order_of(dealt().press(ANN, "left", "key", 2.0, 3.2, lead=5).press(BOB, "left", "key", 2.1, 3.2))
    assert (order.first, order.underneath) == (ANN, False)
    assert 2.0 < order.at_s < 2.1


@settings(max_examples=15, derandomize=True)
@given(st.floats(0.001, 0.2), st.floats(-4, 4))
def test_an_order_does_not_depend_on_the_seats(gap_s, lead):
    one, other = (
        order_of(dealt().press(a, "left", "key", 2.0, 3.2, lead=lead).press(b, "left", "key", 2 + gap_s, 3.2))
        for a, b in ((ANN, BOB), (BOB, ANN))
    )
    assert (one.first, one.chance) == (other.second, pytest.approx(other.chance))


def test_a_glimpse_of_a_token_in_another_place_is_no_move():
    table = won_three().carry("fir", 5.0, (720, 660)).lean_over("fir", 5.6, 6.5).carry("fir", 6.0, HOMES[BOB])
    assert [move.seat for move in of_kind(TokenMoved, table.watch(9)) if move.token == "fir"] == [BOB]


def test_a_players_own_other_hand_does_not_make_a_lift():
    table = dealt().press(ANN, "left", "key", 2.0, 2.7).press(ANN, "right", "car", 2.1, 4.0)
    (ruled,) = of_kind(RoundSeen, table.watch(6))
    assert [press.lifted_at_s for press in ruled.presses] == [None, None]


def test_a_token_that_goes_home_after_a_half_read_card_is_a_doubt():
    seen = dealt("key", "car", whole=False).carry("fir", 3.0, HOMES[BOB]).press(ANN, "left", "key", 2, 3)
    assert doubts(seen.watch(7)) == [("card_unread", "fir")]


def test_of_two_outlines_of_one_card_the_whole_reading_counts():
    table = dealt("key", "car", "owl", "fir", whole=False).show(
        1.1, "key", "car", "fir", place=(260.0, 435.0)
    )
    assert [card.objects for card in of_kind(CardSeen, table.watch(4))] == [("key", "car", "fir")]


def test_a_fine_that_is_paid_from_under_a_head_belongs_to_the_round_before_it():
    table = won_three().lean_over("fir", 5.5, 9.5).turn(6.0, "moose", "bell", "fish", by=BOB)
    table.press(ANN, "left", "moose", 7.0, 8.0).press(BOB, "left", "moose", 7.2, 8.0)
    paid = of_kind(TokenMoved, table.carry("fir", 9.0, PLACES["fir"]).watch(12))[-1]
    assert (paid.token, paid.seat) == ("fir", None)
    assert paid.at_s > 7.2


def test_a_glimpsed_hand_is_not_said_to_have_lifted():
    table = dealt().press(ANN, "left", "key", 2.0, 2.7, shown=0.3).press(BOB, "left", "car", 2.2, 4.0)
    (ruled,) = of_kind(RoundSeen, table.watch(6))
    assert [press.lifted_at_s for press in ruled.presses] == [None, None]


def test_a_half_hidden_hand_that_takes_the_token_may_have_been_first():
    table = dealt().press(ANN, "left", "key", 2.0, 3.2).press(BOB, "left", "key", 2.3, 3.3, shown=0.5)
    assert doubts(table.carry("key", 3.3, HOMES[BOB]).watch(6)) == [("hidden", "key")]


@pytest.mark.parametrize(("shown", "raised"), [(1.0, []), (0.5, [("hidden", "moose")])])
def test_a_fine_paid_by_the_first_on_the_moose_is_a_doubt_unless_all_was_seen(shown, raised):
    table = won_three().turn(6.0, "moose", "bell", "fish", by=BOB).press(BOB, "left", "moose", 7.0, 8.0)
    table.press(ANN, "left", "moose", 7.3, 8.0, shown=shown).carry("fir", 9.0, PLACES["fir"])
    assert doubts(table.watch(12)) == raised


def test_a_moose_card_that_nobody_goes_for_may_be_misread():
    assert [token for _, token in doubts(dealt("moose", "car", "fir").watch(5))] == ["moose"]


def test_a_token_that_nobody_touched_is_no_wrong_take():
    seen = dealt().press(ANN, "left", "key", 2, 3).carry("owl", 3.0, HOMES[BOB]).watch(7)
    found, move = seen[-2:]  # in this order, or the record would have it as a take
    assert (found.holders, move.token) == ({"owl": BOB}, "owl")


def test_a_round_is_reported_as_the_losers_let_go_and_before_the_winner_does():
    table = dealt().press(ANN, "left", "key", 2.0, 3.9).press(BOB, "left", "key", 2.2, 3.0)
    table.press(BOB, "right", "car", 2.3, 3.1).watch(0)
    reported_s = [s.at_s for s in table.states(5) if of_kind(RoundSeen, table.game.see(s))]
    assert reported_s == [pytest.approx(3.35, abs=0.1)]


def test_a_card_that_shares_pictures_with_the_last_is_new_if_the_deck_changed():
    table = dealt().turn(6.0, "key", "car", "owl", by=BOB, place=(150.0, 500.0))
    assert [card.at_s for card in of_kind(CardSeen, table.watch(8))] == [1.0, 6.0]


@pytest.mark.parametrize("at_s", [1.3, 2.4, 6.8], ids=["as_one_is_laid", "after_it", "before_the_next"])
def test_part_of_an_old_card_is_no_turn(at_s):
    table = dealt().show(at_s, "bell", "fish", place=(120.0, 430.0), whole=False)
    seen = table.turn(8.0, "cup", "owl", "bell", by=BOB, place=(150.0, 560.0)).watch(10)
    assert [card.at_s for card in of_kind(CardSeen, seen)] == [1.0, 8.0]


@pytest.mark.parametrize(("shown", "tokens"), [(1.0, {"key", "car", "fir"}), (0.3, {"key", "car"})])
def test_a_third_press_counts_only_if_it_was_plain(shown, tokens):
    table = dealt().press(ANN, "left", "key", 2.0, 4.5).press(ANN, "right", "car", 2.1, 3.2)
    table.carry("car", 3.2, HOMES[ANN]).press(ANN, "right", "fir", 3.6, 4.5, shown=shown)
    assert {token for _, token in pressed(table.watch(7))} == tokens


def test_a_loser_has_not_lifted_while_a_winner_may_only_be_taking_hold():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).press(BOB, "left", "car", 2.1, 3.5)
    (ruled,) = of_kind(RoundSeen, table.lean_over("car", 3.4, 6).watch(6))
    assert [press.lifted_at_s for press in ruled.presses] == [None, None]


@pytest.mark.parametrize(("seats", "raised"), [((ANN,), []), ((ANN, BOB), [("card_unread", "moose")])])
def test_a_card_was_misread_if_everybody_presses_the_moose(seats, raised):
    table = dealt()
    for seat in seats:
        table.press(seat, "left", "moose", 2.0 + 0.3 * seat, 3.2)
    assert doubts(table.watch(6)) == raised


def test_a_card_was_misread_if_several_players_pay_for_no_reason_that_was_seen():
    table = won_three().turn(6.0, "bell", "fish", by=BOB)
    table.carry("key", 8.0, PLACES["key"]).carry("fir", 8.0, PLACES["fir"])
    assert doubts(table.watch(11)) == []  # they may be clearing the table
    assert doubts(table.turn(12.0, "cup", "owl", place=(150.0, 500.0)).watch(14)) == [
        ("card_unread", "moose")
    ]


def test_a_token_that_stays_under_its_owners_head_may_have_been_defended():
    table = won_three().turn(6.0, "fir", "bell", by=BOB).lean_over("fir", 6.2, 99)
    table.press(ANN, "left", HOMES[BOB], 7.5, 8.5)
    seen = table.turn(11.0, "cup", "owl", place=(150.0, 500.0)).watch(13)
    assert (pressed(seen)[-1], doubts(seen)) == ((ANN, "fir"), [("hidden", "fir")])


def test_a_token_that_is_put_back_beyond_the_middle_is_not_its_losers():
    table = dealt().press(BOB, "left", "key", 2.0, 3.0).press(ANN, "left", "key", 2.3, 3.0)
    seen = table.carry("key", 3.0, (640, 305)).watch(6)
    assert ANN not in [move.seat for move in of_kind(TokenMoved, seen)]


def test_a_token_that_shows_with_a_rival_only_after_the_next_card_is_a_late_doubt():
    table = (
        dealt().press(ANN, "left", "key", 2.4, 3.2).lean_over("key", 1.3, 7.0).carry("key", 6.6, HOMES[BOB])
    )
    seen = table.turn(6.0, "cup", "owl", by=BOB, place=(150.0, 500.0)).watch(10)
    assert [(doubt.token, doubt.is_late) for doubt in of_kind(DoubtSeen, seen)] == [("key", True)]


def one_round_played():
    return dealt().press(ANN, "left", "key", 2.0, 3.0).carry("key", 3.0, HOMES[ANN])


def cards(seen):
    return [(round(card.at_s), card.objects) for card in of_kind(CardSeen, seen)]


@pytest.mark.parametrize("whole", [True, False], ids=["grey_pictures", "a_finger_on_it"])
def test_a_card_that_seems_to_show_its_other_side_is_a_turn_if_the_deck_changed(whole):
    table = one_round_played().show(6.0, "cup", "owl", side="dark", whole=whole).deal(6.3)
    seen = table.turn(11.0, "bell", "fish").watch(13)
    assert cards(seen)[1:] == [(6, ("cup", "owl")), (11, ("bell", "fish"))]


def test_a_press_after_the_deck_has_changed_proves_a_round():
    seen = one_round_played().deal(6.0).press(BOB, "left", "cup", 7.5, 8.5).watch(11)
    assert (cards(seen)[1:], doubts(seen)) == ([(6, ())], [("card_unread", None)])
    assert pressed(of_kind(RoundSeen, seen)[1:]) == [(BOB, "cup")]


def test_a_race_proves_a_round():
    seen = (
        one_round_played().press(BOB, "left", "cup", 7.5, 8.5).press(ANN, "left", "cup", 7.6, 8.5).watch(11)
    )
    assert (cards(seen)[1:], doubts(seen)) == ([(7, ())], [("card_unread", None)])
    assert pressed(of_kind(RoundSeen, seen)[1:]) == [(BOB, "cup"), (ANN, "cup")]


def test_a_late_race_for_the_cards_token_proves_no_round_though_it_is_seen_from_its_neighbour_too():
    table = Table().turn(1.0, "key", "car").press(ANN, "left", "key", 2.0, 3.0)
    for seat in (BOB, ANN):
        table.press(seat, "left", "car", 7.5, 8.5).press(seat, "left", "moose", 7.6, 8.5, chance=0.95)
    assert len(cards(table.watch(11))) == 1


def test_a_card_that_comes_into_view_late_belongs_to_the_round_that_the_play_proved():
    table = one_round_played().deal(6.0).press(BOB, "left", "cup", 7.0, 10.0).show(8.5, "cup", "owl")
    assert cards(table.watch(12))[1:] == [(6, ("cup", "owl"))]


def test_a_change_of_the_deck_that_is_noticed_late_is_no_round():
    table = Table().show(1.0, "key", "car").press(ANN, "left", "key", 2.0, 3.0).deal(5.0)
    assert len(cards(table.press(BOB, "left", "cup", 6.0, 7.0).watch(10))) == 1


def test_fines_end_no_game_while_won_tokens_lie_where_they_were_put_however_near_the_rest():
    table = dealt("key", "car", "fir", "cup", "owl")
    for token, to in {"key": HOMES[ANN], "car": HOMES[BOB], "fir": (740, 300), "cup": (540, 420)}.items():
        table.carry(token, 3.0, to)
    table.press(ANN, "left", "key", 2.0, 3.0).turn(6.0, "bell", "fish").press(BOB, "left", "bell", 7.0, 8.0)
    table.carry("key", 9.0, PLACES["key"]).carry("car", 9.0, PLACES["car"]).watch(13)
    assert not table.game.holders.holders and not table.game.is_over(most_returned=2)


@pytest.mark.parametrize(("card", "seats"), [(("moose", "bell"), [BOB, None]), (("owl", "bell"), [BOB])])
def test_a_token_that_its_owner_puts_out_of_sight_counts_as_returned_only_after_the_moose(card, seats):
    table = won_three().turn(6.0, *card, by=BOB).press(ANN, "left", card[0], 7.0, 8.0).hide("fir", 9.0)
    assert [move.seat for move in of_kind(TokenMoved, table.watch(12)) if move.token == "fir"] == seats


def test_a_half_hidden_card_that_is_much_like_the_last_is_new_if_the_deck_changes_soon_after():
    table = one_round_played().show(6.0, "key", "car", "owl", whole=False).deal(6.7)
    assert cards(table.watch(10))[1:] == [(6, ("key", "car", "owl"))]


def test_a_race_for_the_token_that_was_just_won_proves_a_round():
    table = (
        one_round_played().press(BOB, "left", HOMES[ANN], 7.5, 8.5).press(ANN, "left", HOMES[ANN], 7.6, 8.5)
    )
    assert cards(table.watch(11))[1:] == [(7, ())]


def test_two_long_presses_far_apart_both_count_though_one_track_has_jumped_between_their_hands():
    table = dealt("key", "fish").press(ANN, "left", "key", 2.0, 4.0).press(ANN, "left", "fish", 2.3, 4.0)
    assert pressed(table.watch(6)) == [(ANN, "key"), (ANN, "fish")]


@pytest.mark.parametrize(("tokens", "raised"), [(["bell"], 1), (["bell", "owl"], 0)])
def test_an_owner_whose_hands_are_both_elsewhere_has_not_defended_a_hidden_token(tokens, raised):
    table = won_three().turn(6.0, "fir", "bell", "owl", by=BOB).lean_over("fir", 6.2, 99)
    for hand, token in zip(("left", "right"), tokens, strict=False):
        table.press(BOB, hand, token, 7.5, 8.5)
    assert doubts(table.watch(11)) == [("hidden", "fir")] * raised


@pytest.mark.parametrize(("card", "holder"), [(("moose", "bell"), None), (("owl", "bell"), ANN)])
def test_a_won_token_that_first_shows_by_the_middle_after_the_moose_is_a_fine(card, holder):
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).carry("key", 3.0, (560, 500), for_s=7)
    seen = table.turn(6.0, *card, by=BOB).press(BOB, "left", card[0], 7.0, 8.0).watch(12)
    assert [move.seat for move in of_kind(TokenMoved, seen)] == [ANN, holder]


@pytest.mark.parametrize(("first", "second"), [(ANN, 2), (2, ANN)])
def test_a_token_that_is_laid_between_two_rivals_is_the_winners(first, second):
    table = Table((5.5, 12, 3.5)).turn(1.0, "key", "car", by=BOB)
    table.press(first, "right" if first == ANN else "left", "key", 2.0, 3.2)
    table.press(second, "right" if second == ANN else "left", "key", 2.2, 3.2)
    assert [move.seat for move in of_kind(TokenMoved, table.carry("key", 3.2, (1060, 660)).watch(6))] == [
        first
    ]


def test_a_token_that_is_stolen_straight_after_it_was_won_is_taken_in_the_new_round():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).carry("key", 3.0, HOMES[ANN]).lean_over("key", 5.2, 7)
    table.turn(6.0, "key", "bell", by=BOB).press(BOB, "left", HOMES[ANN], 7.0, 8.0).carry(
        "key", 8.0, HOMES[BOB]
    )
    steal = of_kind(TokenMoved, table.watch(11))[-1]
    assert steal.seat == BOB and steal.at_s > 6.0


def test_a_rival_counts_though_the_first_hand_was_lost_from_sight_on_the_token():
    table = dealt().press(ANN, "left", "key", 2.0, 3.0).lean_over("key", 2.9, 3.4)
    assert pressed(table.press(BOB, "left", "key", 3.3, 4.5).watch(6)) == [(ANN, "key"), (BOB, "key")]


@pytest.mark.parametrize(("stays_s", "counts"), [(0.4, False), (1.3, True)])
def test_a_longer_stay_on_a_wrong_token_is_likelier_to_be_a_press(stays_s, counts):
    table = dealt().press(ANN, "left", "bell", 2.0, 2.0 + stays_s, chance=0.95)
    assert pressed(table.watch(6)) == [(ANN, "bell")] * counts


def test_slaps_narrow_the_times_of_a_race_but_do_not_say_who_was_first():
    def raced(slaps_s):
        table = dealt().press(ANN, "right", "car", 1.7, 3.2).press(BOB, "right", "fir", 1.81, 3.2)
        table.press(ANN, "left", "key", 2.0, 3.2).press(BOB, "left", "key", 2.04, 3.2, sigma_s=0.06)
        table.slaps_s = slaps_s
        return of_kind(RoundSeen, table.watch(5))[0]

    silent, heard = raced(()), raced((1.7, 1.81, 2.0, 2.053))
    assert heard.presses[-1].heard and heard.presses[-1].margin_s < silent.presses[-1].margin_s
    assert heard.orders[0].chance == silent.orders[0].chance < 0.9


@pytest.mark.parametrize(("taken_s", "raised"), [(3.2, 1), (3.8, 0)])
def test_a_take_without_a_press_is_a_doubt_unless_the_token_lay_free_before_it(taken_s, raised):
    table = dealt().press(ANN, "left", "key", 2.0, 3.2).carry("key", taken_s, HOMES[BOB])
    assert doubts(table.watch(7)) == [("hidden", "key")] * raised


def test_a_finished_game_is_freed_without_waiting_for_the_garbage_collector():
    table = Table().turn(1, "key", "car").press(ANN, "left", "key", 2, 3).turn(6, "owl", "pear", by=BOB)
    gc.disable()
    try:
        table.watch(8)
        game = weakref.ref(table.game)
        del table.game
        assert game() is None
    finally:
        gc.enable()
