import pytest

from referee.errors import BadInput
from referee.record.events import Order
from referee.reports.excerpt import excerpt
from referee.rules.game import rule
from referee.rules.races import MIN_CHANCE_TO_CALL
from referee.words import decided_by, say
from tests.referee.lines import last_round, line, order, outcome_of, play, press, record_of, wins

ANN, BOB, CLEO = press("Ann", "key", 1.0), press("Bob", "key", 1.04), press("Cleo", "key", 1.08)


def call_in(*during, then=(), **head):
    (call,) = outcome_of(play("key", *during), *then, **head).rounds[0].calls
    return call


def test_a_line_outranks_the_times_and_no_gap_contradicts_it():
    call = call_in(ANN, BOB, order("Bob", "Ann", underneath=True))
    assert (call.player, call.rivals, call.gap_s, call.proof_at_s) == ("Bob", ("Bob", "Ann"), None, 11.05)
    assert say(call) == "Bob wins key: Bob's fingers are underneath."
    assert decided_by(call, "uk") == "Bob: пальці знизу"
    assert say(call_in(ANN, BOB, order("Bob", "Ann"))) == "Bob wins key, just ahead of Ann."


def test_a_line_calls_a_race_whose_intervals_overlap():
    call = call_in(ANN | {"margin": 0.1}, BOB, order("Ann", "Bob", chance=MIN_CHANCE_TO_CALL))
    assert (call.player, decided_by(call)) == ("Ann", "Ann, by 40 ms")


def test_an_unsure_line_ties_a_pair_whose_intervals_are_apart():
    during = ANN, BOB, order("Bob", "Ann", chance=0.72, underneath=True)
    ruled = last_round(play("key", *during))
    assert (ruled["awards"], ruled["too_close"]) == ({}, ["key"])
    assert ruled["races"] == [{"token": "key", "first": "Bob", "chance": 0.72}]
    assert "though Bob is likelier" in say(call_in(*during))


def test_the_later_line_for_a_pair_holds_and_only_for_its_token_and_round():
    assert call_in(ANN, BOB, order("Ann", "Bob"), order("Bob", "Ann", at=1.01)).player == "Bob"
    assert call_in(ANN, BOB, order("Bob", "Ann", "pear")).player == "Ann"
    assert last_round(play("key", order("Bob", "Ann")), play("key", ANN, BOB))["awards"] == {"key": "Ann"}


def test_a_pair_without_a_line_goes_by_its_times():
    assert call_in(ANN, BOB, CLEO, order("Bob", "Ann")).rivals == ("Bob", "Ann", "Cleo")
    assert call_in(ANN, BOB, CLEO, order("Cleo", "Bob")).rivals == ("Ann", "Cleo", "Bob")


def test_a_circle_is_too_close():
    circle = ANN, BOB, CLEO, order("Cleo", "Ann")
    players = ["Ann", "Bob", "Cleo", "Dan"]
    assert call_in(*circle, press("Dan", "key", 2), players=players).tied == ("Ann", "Bob", "Cleo")
    assert call_in(*circle, press("Dan", "key", 1.1, margin=0.5), players=players).tied == tuple(players)


def test_a_line_decides_the_moose():
    on_moose = (each | {"token": "moose"} for each in (ANN, BOB, CLEO, order("Bob", "Ann")))
    ruled = last_round(wins("Ann", "key"), play("moose", *on_moose))
    assert (ruled["moose_safe"], ruled["penalties"]) == (["Bob"], {"Ann": 1})


def test_a_line_lapses_when_another_press_counts():
    seen, again = (ANN, BOB, order("Bob", "Ann")), press("Bob", "key", 2, "left")
    of_bob = {"round": 1, "player": "Bob", "token": "key"}
    added = line("add_press", hand="left", at=12, **of_bob)
    assert call_in(*seen, again).player == "Bob"
    assert call_in(*seen, then=[added]).player == "Ann"
    assert call_in(*seen, then=[added, line("undo")]).player == "Bob"
    assert call_in(*seen, again, then=[line("void_press", hand="right", **of_bob)]).player == "Ann"
    assert call_in(ANN, BOB | {"three_fingers": False}, again, order("Bob", "Ann")).player == "Ann"


@pytest.mark.parametrize(("bob_s", "margin", "chance"), [(1, 0, 0.5), (1.001, 0, 1), (1.01, 0.02, 0.795)])
def test_without_a_line_the_chance_comes_from_the_intervals(bob_s, margin, chance):
    ruled = last_round(play("key", ANN | {"margin": margin}, press("Bob", "key", bob_s, margin=margin)))
    assert ruled["races"] == [{"token": "key", "first": "Ann", "chance": pytest.approx(chance, abs=0.001)}]


def test_nobody_is_likelier_in_a_dead_heat():
    call = call_in(ANN, press("Bob", "key", 1.0))
    assert (call.likeliest, decided_by(call)) == (None, "Too close to call")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (order("Bob", "Bob"), "listed twice"),
        (order("Bob", "Zed"), "not among"),
        (order("Bob", "Ann", "yak"), "not among"),
        (order("Bob", "Ann", chance=0.4), "chance"),
        (order("Bob", "Ann", chance=97), "chance"),
    ],
)
def test_a_bad_line_is_refused(bad, cause):
    with pytest.raises(BadInput, match=cause):
        record_of(play("key", bad))


def test_a_report_carries_the_line_without_names():
    renamed = line("rename", player="Bob", name="Богдан")
    cut = excerpt(record_of(play("key", ANN, BOB, order("Bob", "Ann")), renamed), 1)
    assert Order(11.05, "key", "Player 2", "Player 1", 0.97) in cut.events
    assert rule(cut).rounds[0].awards == {"key": "Player 2"}
