import pytest

from tests.referee.lines import (
    false_start,
    flags,
    last_round,
    lift,
    line,
    outcome_of,
    play,
    press,
    result_of,
    wins,
)

BAD = {"three_fingers": False}
HANDS = {
    "the first gets it": ([press("Bob", "key", 1.1), press("Ann", "key", 1.2)], {"key": "Bob"}, []),
    "each hand presses one": (
        [press("Bob", "key"), press("Bob", "pear", hand="left")],
        {"key": "Bob", "pear": "Bob"},
        [],
    ),
    "a wrong token costs nothing": ([press("Bob", "duck")], {}, []),
    "a wrong token spends the hand": (
        [press("Bob", "duck"), press("Bob", "key", 2)],
        {},
        [("lifted", "Bob")],
    ),
    "a lifted hand's press stands": (
        [press("Bob", "key"), lift("Bob", 2)],
        {"key": "Bob"},
        [("lifted", "Bob")],
    ),
    "a second press is void": (
        [press("Bob", "key"), lift("Bob", 1.2), press("Bob", "pear", 1.5), press("Ann", "pear", 2)],
        {"key": "Bob", "pear": "Ann"},
        [("lifted", "Bob")],
    ),
    "lifting at the close is no fault": ([press("Bob", "key"), lift("Bob", 3)], {"key": "Bob"}, []),
    "nor is lifting the other hand": ([press("Bob", "key"), lift("Bob", 2, "left")], {"key": "Bob"}, []),
    "bad form is void": (
        [press("Bob", "key", **BAD), press("Ann", "key", 2)],
        {"key": "Ann"},
        [("bad_form", "Bob")],
    ),
    "bad form does not spend the hand": (
        [press("Bob", "key", **BAD), lift("Bob", 1.2), press("Bob", "pear", 2)],
        {"pear": "Bob"},
        [("bad_form", "Bob")],
    ),
    "a false start is only flagged": (
        [false_start("Bob"), press("Bob", "key")],
        {"key": "Bob"},
        [("false_start", "Bob")],
    ),
    "the leader cannot start early": ([false_start("Ann")], {}, []),
    "tidying up is no press": ([press("Bob", "key", 3.5)], {}, []),
    "a line written twice is one press": ([press("Bob", "key"), press("Bob", "key")], {"key": "Bob"}, []),
}


@pytest.mark.parametrize(("during", "awards", "raised"), HANDS.values(), ids=HANDS)
def test_hands(during, awards, raised):
    ruled = last_round(play("key pear", *during))
    assert (ruled["awards"], flags(ruled), ruled["penalties"]) == (awards, raised, {})


def test_void_presses_are_listed_too():
    ruled = last_round(play("key", press("Bob", "key", 2), press("Ann", "key", **BAD)))
    assert ruled["presses"] == [
        {"player": "Ann", "token": "key", "at": 11},
        {"player": "Bob", "token": "key", "at": 12},
    ]


def test_any_fingers_accepts_bad_form():
    ruled = last_round(play("key", press("Bob", "key", **BAD)), any_fingers=True)
    assert (ruled["awards"], flags(ruled)) == ({"key": "Bob"}, [])


def test_strict_voids_only_the_hand_that_started_early():
    during = (
        false_start("Bob"),
        press("Bob", "key"),
        press("Bob", "pear", hand="left"),
        press("Ann", "key", 2),
    )
    ruled = last_round(play("key pear", *during), strict=True)
    assert (ruled["awards"], flags(ruled)) == ({"key": "Ann", "pear": "Bob"}, [("false_start", "Bob")])


@pytest.mark.parametrize(
    ("landings", "tied"),
    [
        ({"Ann": (1.0, 0), "Bob": (1.0, 0)}, ("Ann", "Bob")),
        ({"Ann": (1.0, 0), "Bob": (1.0001, 0)}, ()),
        ({"Ann": (1.0, 0.01), "Bob": (1.0201, 0.01)}, ()),
        # Cleo overlaps Bob, but starts after the earliest interval has ended.
        ({"Ann": (1.0, 0.01), "Bob": (1.015, 0.01), "Cleo": (1.03, 0.01)}, ("Ann", "Bob")),
        # The earliest end is not that of the earliest press.
        ({"Ann": (1.0, 0.5), "Bob": (1.1, 0.01), "Cleo": (1.2, 0.01)}, ("Ann", "Bob")),
    ],
)
def test_who_could_have_been_first(landings, tied):
    during = [press(player, "key", at, margin=margin) for player, (at, margin) in landings.items()]
    (call,) = outcome_of(play("key", *during)).rounds[0].calls
    assert (call.tied, call.player) == (tied, None if tied else "Ann")


def test_intervals_that_just_touch_are_too_close_wherever_they_fall():
    for at in (n / 1000 for n in range(1000, 1300, 7)):
        during = press("Ann", "key", at, margin=0.006), press("Bob", "key", at + 0.013, margin=0.007)
        assert last_round(play("key", *during))["too_close"] == ["key"]


def test_a_player_does_not_tie_with_their_own_other_hand():
    ruled = last_round(play("key", press("Bob", "key"), press("Bob", "key", hand="left")))
    assert (ruled["awards"], ruled["too_close"]) == ({"key": "Bob"}, [])


def test_a_tied_token_stays_with_its_owner():
    ruled = last_round(wins("Cleo", "key"), play("key", press("Ann", "key"), press("Bob", "key")))
    assert (ruled["awards"], ruled["scores"]) == ({}, {"Ann": 0, "Bob": 0, "Cleo": 1})


def test_steal_and_defence():
    stolen = play("key", press("Bob", "key"), press("Ann", "key", 2))
    outcome = outcome_of(wins("Ann", "key"), stolen, stolen)
    assert [ruled.calls[0].effect for ruled in outcome.rounds] == ["won", "stolen", "defended"]
    assert (outcome.rounds[2].awards, outcome.scores) == ({"key": "Bob"}, {"Ann": 0, "Bob": 1, "Cleo": 0})


def test_the_lead_passes_clockwise_from_whoever_turned_the_card():
    rounds = result_of(play("key"), play("key", by="Ann"), play("key"), leader="Bob")["rounds"]
    assert [(r["leader"], flags(r)) for r in rounds] == [
        ("Bob", []),
        ("Ann", [("wrong_leader", "Ann")]),
        ("Bob", []),
    ]


def test_peeking_is_flagged_and_free():
    ruled = last_round(play("key", press("Ann", "key"), peeked=True))
    assert (ruled["awards"], flags(ruled)) == ({"key": "Ann"}, [("peeked", "Ann")])


def test_a_round_that_is_still_open_is_not_given_away():
    outcome = outcome_of(wins("Ann", "key"), play("pear", press("Bob", "pear"))[:-1])
    assert (len(outcome.rounds), outcome.racing) == (1, True)


def test_the_next_card_closes_a_round():
    assert result_of(wins("Ann", "key")[:-1], play("pear"))["rounds"][0]["awards"] == {"key": "Ann"}


def test_a_player_found_late_takes_their_place_and_owes_nothing_earlier():
    found = line("seat", player="Cleo", clock=9)
    head = {"players": ["Ann", "Bob"], "seats": {"Ann": 6, "Bob": 12}}
    outcome = outcome_of(play("moose", press("Ann", "moose")), found, play("key", by="Cleo"), **head)
    assert (outcome.players, outcome.next_leader) == (("Ann", "Cleo", "Bob"), "Bob")
    assert [[flag.player for flag in ruled.flags] for ruled in outcome.rounds] == [["Bob"], []]
