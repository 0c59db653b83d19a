import pytest

from tests.referee.lines import (
    flags,
    give_back,
    last_round,
    line,
    outcome_of,
    play,
    press,
    result_of,
    take,
    wins,
)

# Ann holds key then pear, Bob duck then bell, Cleo boot.
OPENING = wins("Ann", "key", "pear"), wins("Bob", "duck", "bell"), wins("Cleo", "boot")
ALL_PRESS = press("Ann", "moose"), press("Bob", "moose", 1.2), press("Cleo", "moose", 1.4)
TIE = press("Ann", "moose"), press("Bob", "moose"), press("Cleo", "moose", 2)

MOOSE = {
    "all but the first pay": ("moose", ALL_PRESS, ["Ann"], {"Bob": 1, "Cleo": 1}, []),
    "a miss pays like lateness": (
        "moose",
        ALL_PRESS[:2],
        ["Ann"],
        {"Bob": 1, "Cleo": 1},
        [("moose_missed", "Cleo")],
    ),
    "if nobody presses, all pay": (
        "moose",
        [],
        [],
        {"Ann": 1, "Bob": 1, "Cleo": 1},
        [("moose_missed", "Ann"), ("moose_missed", "Bob"), ("moose_missed", "Cleo")],
    ),
    "a void press is a miss": (
        "moose",
        [*ALL_PRESS[1:], press("Ann", "moose", three_fingers=False)],
        ["Bob"],
        {"Ann": 1, "Cleo": 1},
        [("bad_form", "Ann"), ("moose_missed", "Ann")],
    ),
    "all who tie are safe": ("moose", TIE, ["Ann", "Bob"], {"Cleo": 1}, []),
    "a false Moose costs two, or what there is": (
        "fir",
        ALL_PRESS[1:],
        [],
        {"Bob": 2, "Cleo": 1},
        [("false_moose", "Bob"), ("false_moose", "Cleo")],
    ),
    "once, even with both hands": (
        "fir",
        [press("Ann", "moose"), press("Ann", "moose", hand="left")],
        [],
        {"Ann": 2},
        [("false_moose", "Ann")],
    ),
    "a void press is no false Moose": (
        "fir",
        [press("Ann", "cup"), press("Ann", "moose", 2)],
        [],
        {},
        [("lifted", "Ann")],
    ),
    "an unread card proves no false Moose": ("", ALL_PRESS, [], {}, []),
}


@pytest.mark.parametrize(("card", "during", "safe", "penalties", "raised"), MOOSE.values(), ids=MOOSE)
def test_moose_rule(card, during, safe, penalties, raised):
    ruled = last_round(*OPENING, play(card, *during))
    assert (ruled["moose_safe"], ruled["penalties"], flags(ruled), ruled["awards"]) == (
        safe,
        penalties,
        raised,
        {},
    )
    assert sum(ruled["scores"].values()) == 5 - sum(penalties.values())


def test_without_the_rule_the_moose_is_an_ordinary_token():
    ruled = last_round(*OPENING, play("moose", *ALL_PRESS, then=[take("Ann", "moose")]), moose_rule=False)
    assert (ruled["awards"], ruled["moose_safe"], ruled["penalties"], flags(ruled)) == (
        {"moose": "Ann"},
        [],
        {},
        [],
    )


def test_steals_come_first_and_new_tokens_do_not_pay():
    during = *ALL_PRESS, press("Bob", "boot", hand="left"), press("Cleo", "key", hand="left")
    outcome = outcome_of(*OPENING, play("moose boot key", *during), play("fir"))
    assert outcome.holdings == {"Ann": ("pear",), "Bob": ("duck", "boot"), "Cleo": ("key",)}
    assert [penalty.due for penalty in outcome.rounds[3].penalties] == [1, 0]


@pytest.mark.parametrize(
    ("then", "kept", "unpaid"),
    [
        ([give_back("Bob", "duck")], "bell", False),
        ([give_back("Bob", "duck"), give_back("Bob", "bell", 6)], "bell", False),
        ([], "duck", True),
        ([give_back("Bob", "key")], "duck", True),
        ([give_back("Ann", "duck")], "duck", True),
        ([give_back("Bob", "duck"), take("Bob", "duck", 5.5), give_back("Bob", "bell", 6)], "duck", False),
    ],
)
def test_players_choose_what_pays_or_else_the_latest_does(then, kept, unpaid):
    outcome = outcome_of(
        *OPENING, play("moose", *ALL_PRESS, then=[give_back("Cleo", "boot"), *then]), play("fir")
    )
    assert outcome.holdings == {"Ann": ("key", "pear"), "Bob": (kept,), "Cleo": ()}
    assert [(f.kind, f.player) for f in outcome.rounds[3].flags] == [("unpaid_penalty", "Bob")] * unpaid


def test_a_penalty_is_not_unpaid_before_the_next_card():
    outcome = outcome_of(*OPENING, play("moose", *ALL_PRESS))
    assert (outcome.rounds[-1].flags, [penalty.player for penalty in outcome.owing]) == ((), ["Bob", "Cleo"])


def test_half_a_payment_is_made_up_from_the_latest():
    false_moose = play("fir", press("Ann", "moose"), then=[give_back("Ann", "key")])
    assert outcome_of(*OPENING, wins("Ann", "cup"), false_moose, play("fir")).holdings["Ann"] == ("pear",)


def test_paying_after_the_next_card_changes_nothing():
    outcome = outcome_of(*OPENING, play("moose", *ALL_PRESS), play("fir", then=[give_back("Bob", "duck")]))
    assert outcome.holdings["Bob"] == ("duck",)


def test_a_payment_noticed_late_still_counts():
    outcome = outcome_of(
        *OPENING, play("moose", *ALL_PRESS), play("fir", then=[give_back("Bob", "duck", -2)])
    )
    assert outcome.holdings["Bob"] == ("bell",)


def test_a_defence_is_no_new_win():
    outcome = outcome_of(*OPENING, wins("Bob", "duck"), play("moose", *ALL_PRESS), play("fir"))
    assert outcome.holdings["Bob"] == ("duck",)


def test_a_token_defended_in_the_round_may_pay():
    during = *ALL_PRESS, press("Cleo", "boot", hand="left")
    assert last_round(*OPENING, play("moose boot", *during))["scores"]["Cleo"] == 0


def test_no_debt_carries_over():
    assert (
        last_round(play("fir", press("Ann", "moose")), wins("Ann", "key"), play("fir"))["scores"]["Ann"] == 1
    )


def test_the_tied_settle_the_moose_when_all_but_one_pay():
    ruled = last_round(*OPENING, play("moose", *TIE, then=[give_back("Bob", "duck")]))
    assert (ruled["moose_safe"], ruled["penalties"], ruled["too_close"]) == (
        ["Ann"],
        {"Bob": 1, "Cleo": 1},
        ["moose"],
    )


def test_nothing_is_settled_when_all_of_the_tied_pay():
    ruled = last_round(
        *OPENING, play("moose", *TIE, then=[give_back("Bob", "duck"), give_back("Ann", "key")])
    )
    assert (ruled["moose_safe"], ruled["penalties"]) == (["Ann", "Bob"], {"Cleo": 1})


@pytest.mark.parametrize(
    ("move", "player"), [(take("Bob", "moose"), "Bob"), (line("shift", at=4, token="moose"), None)]
)
def test_the_moose_must_stay(move, player):
    assert flags(last_round(play("key", then=[move]))) == [("moose_moved", player)]


SIX_EACH = [
    wins(p, a, b)
    for p, a, b in zip(
        ["Ann"] * 3 + ["Bob"] * 3,
        *[iter(["key", "pear", "duck", "bell", "boot", "fir", "axe", "cup", "hat", "owl", "sun", "map"])] * 2,
        strict=True,
    )
]


def test_the_check_for_seven_comes_after_the_penalties():
    result = result_of(*SIX_EACH, play("moose net", press("Ann", "net"), press("Bob", "moose")))
    assert (result["scores"], result["winners"]) == ({"Ann": 6, "Bob": 6, "Cleo": 0}, [])


def test_equals_share_the_win_and_the_most_wins():
    assert result_of(*SIX_EACH, play("net jam", press("Ann", "net"), press("Bob", "jam")))["winners"] == [
        "Ann",
        "Bob",
    ]
    during = press("Ann", "net"), press("Bob", "jam"), press("Bob", "key", hand="left")
    assert result_of(*SIX_EACH, play("net jam key", *during))["winners"] == ["Bob"]


def test_play_after_the_end_changes_nothing():
    end = play("net moose", press("Ann", "net"), press("Ann", "moose", hand="left"))
    tidying = [take("Cleo", "key"), take("Cleo", "moose"), give_back("Ann", "pear")]
    assert result_of(*SIX_EACH, [*end, *tidying], wins("Bob", "key", "pear")) == result_of(*SIX_EACH, end)
