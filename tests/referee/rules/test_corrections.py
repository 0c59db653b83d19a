import pytest

from referee.errors import BadInput
from referee.record.events import CatchUp, Ruling
from referee.record.reading import extended, parse_event
from referee.rules.outcome import Misplaced
from referee.rules.reconcile import reconcile
from referee.rules.stats import player_stats
from referee.words import say
from tests.referee.lines import (
    false_start,
    flags,
    give_back,
    last_round,
    line,
    outcome_of,
    play,
    press,
    record_of,
    result_of,
    ruling,
    take,
    wins,
)
from tests.referee.rules.test_moose import OPENING, SIX_EACH, TIE

TIED = press("Ann", "key"), press("Bob", "key")
RACE = play("key", press("Ann", "key"), press("Bob", "key", 2), press("Cleo", "pear"))
ANNS = {"round": 1, "player": "Ann", "hand": "right", "token": "key"}

CORRECTIONS = {
    "overrule": (ruling(1, "key", "Bob"), {"key": "Bob"}),
    "rule for one whose press was not seen": (ruling(1, "key", "Cleo"), {"key": "Cleo"}),
    "rule for nobody": (ruling(1, "key", None), {}),
    "void a press": (line("void_press", **ANNS), {"key": "Bob"}),
    "fault its form": (line("fix_form", **ANNS, three_fingers=False), {"key": "Bob"}),
    "add a press": (
        line("add_press", round=1, player="Cleo", hand="left", token="key", at=10.5),
        {"key": "Cleo"},
    ),
    "correct the card": (line("fix_card", round=1, objects=["pear"]), {"pear": "Cleo"}),
    "void the round": (line("void_round", round=1), {}),
}


@pytest.mark.parametrize(("correction", "awards"), CORRECTIONS.values(), ids=CORRECTIONS)
def test_each_correction_and_its_undo(correction, awards):
    assert last_round(RACE, correction)["awards"] == awards
    assert last_round(RACE, correction, line("undo")) == last_round(RACE)
    (amendment,) = outcome_of(RACE, correction).amendments
    assert say(amendment, "en") != say(amendment, "uk")


def test_the_last_ruling_holds_and_the_token_is_still_listed():
    ruled = last_round(play("key", *TIED), ruling(1, "key", "Ann"), ruling(1, "key", "Bob"))
    assert (ruled["awards"], ruled["too_close"]) == ({"key": "Bob"}, ["key"])


def test_undo_by_number_leaves_the_others():
    corrections = ruling(1, "key", "Bob"), ruling(1, "key", "Cleo")
    assert last_round(RACE, *corrections, line("undo", correction=1))["awards"] == {"key": "Cleo"}
    assert last_round(RACE, *corrections, line("undo"))["awards"] == {"key": "Bob"}


def test_a_ruling_off_the_card_changes_nothing_and_says_so():
    outcome = outcome_of(RACE, ruling(1, "pear", "Cleo"))
    assert outcome.scores["Cleo"] == 0
    assert "changes nothing" in say(outcome.amendments[0])


def test_a_ruling_on_the_moose_makes_the_other_pay():
    ruled = last_round(*OPENING, play("moose", *TIE), ruling(4, "moose", "Bob"))
    assert (ruled["moose_safe"], ruled["penalties"], ruled["awards"]) == (["Bob"], {"Ann": 1, "Cleo": 1}, {})


def test_a_ruling_after_the_end_derives_the_game_again():
    game = *SIX_EACH, wins("Ann", "net"), wins("Bob", "jam")
    assert result_of(*game)["winners"] == ["Ann"]
    again = result_of(*game, ruling(7, "net", "Cleo"))
    assert (again["winners"], len(again["rounds"])) == (["Bob"], 8)


@pytest.mark.parametrize(
    ("kind", "during", "awards"),
    [
        ("false_start", [false_start("Bob"), press("Bob", "fir")], {"fir": "Bob"}),
        ("bad_form", [press("Bob", "fir", three_fingers=False)], {"fir": "Bob"}),
        ("false_moose", [press("Bob", "moose")], {}),
    ],
)
def test_dismissing_a_flag_lifts_what_it_cost(kind, during, awards):
    dismissal = line("dismiss", round=4, kind=kind, player="Bob")
    ruled = last_round(*OPENING, play("fir", *during), dismissal, strict=True)
    assert (ruled["awards"], ruled["penalties"], flags(ruled)) == (awards, {}, [])


@pytest.mark.parametrize("by", ["Ann", "Bob"])
def test_a_void_round_may_be_led_again_or_not(by):
    rounds = result_of(play("moose"), line("void_round", round=1), play("key", by=by))["rounds"]
    assert [flags(ruled) for ruled in rounds] == [[], []]


def test_a_wrong_take_is_flagged_and_the_score_follows_the_ruling():
    outcome = outcome_of([*RACE, take("Bob", "key")], play("fir"))
    assert [[(f.kind, f.player) for f in r.flags] for r in outcome.rounds] == [[("wrong_take", "Bob")], []]
    assert (outcome.scores["Ann"], outcome.misplaced) == (1, (Misplaced("key", "Bob", "Ann"),))


def test_a_wrong_take_put_right_in_time_is_no_fault():
    outcome = outcome_of([*RACE, take("Bob", "key"), take("Ann", "key", 5)], play("fir"))
    assert (outcome.rounds[0].flags, outcome.misplaced) == ((), ())


def test_a_record_that_does_not_follow_the_table_misplaces_nothing():
    outcome = outcome_of(RACE, play("fir", then=[give_back("Ann", "key")]), play("fir"))
    assert ([r.flags for r in outcome.rounds], outcome.misplaced, outcome.scores["Ann"]) == (
        [(), (), ()],
        (),
        1,
    )


def test_a_token_that_may_still_be_chosen_is_not_misplaced():
    game = [*wins("Ann", "key"), take("Ann", "key")], play("fir", press("Ann", "moose"))
    assert outcome_of(*game).misplaced == ()
    assert outcome_of(*game, play("fir")).misplaced == (Misplaced("key", "Ann", None),)


def test_a_tied_player_who_takes_the_token_settles_it():
    settled = play("key", *TIED, then=[take("Bob", "key")])
    assert (last_round(settled)["awards"], flags(last_round(settled))) == ({"key": "Bob"}, [])
    assert list(reconcile(record_of(settled), 20)) == [Ruling(1, "key", "Bob", at_table=True)]


def test_anyone_else_who_takes_it_does_not():
    ruled = last_round(play("key", *TIED, then=[take("Cleo", "key")]))
    assert (ruled["awards"], flags(ruled)) == ({}, [("wrong_take", "Cleo")])


def test_a_person_outranks_the_table_and_can_undo_it():
    settled = play("key", *TIED, then=[take("Bob", "key")])
    assert last_round(settled, ruling(1, "key", "Ann"))["awards"] == {"key": "Ann"}
    assert last_round(settled, ruling(1, "key", "Bob") | {"at_table": True}, line("undo"))["awards"] == {}


def test_two_strays_and_a_skipped_lead_show_a_missed_round():
    record = record_of(play("key", then=[take("Bob", "fir"), take("Ann", "axe")]))
    assert list(reconcile(record, 20, "Bob")) == []
    notice, catch_up = reconcile(record, 20, "Cleo")
    assert (notice.kind, catch_up) == ("caught_up", CatchUp(1, {"axe": "Ann", "fir": "Bob"}))


def test_stats():
    stats = player_stats(outcome_of(RACE, play("key", press("Bob", "key", 0.5), press("Ann", "moose"))))
    assert (stats["Bob"].reactions_s, stats["Bob"].median_s) == ((2, 0.5), 1.25)
    assert (stats["Ann"].accuracy, stats["Cleo"].best_s) == (0.5, None)


def test_each_fix_of_one_object_can_be_undone_by_itself():
    off = line("fix_object", round=1, token="key", on_card=False)
    on = line("fix_object", round=1, token="duck", on_card=True)
    assert last_round(play("key pear"), off, on)["card"] == ["pear", "duck"]
    assert last_round(play("key pear"), off, on, line("undo", correction=1))["card"] == [
        "key",
        "pear",
        "duck",
    ]


@pytest.mark.parametrize(("number", "at", "margin"), [(2, 2.0, 0), (1, 20.5, 0), (2, 500, 0), (1, 11, 99)])
def test_a_press_outside_its_round_is_refused_but_a_stored_one_still_opens(number, at, margin):
    added = line("add_press", round=number, player="Bob", hand="left", token="key", at=at, margin=margin)
    with pytest.raises(BadInput, match="outside the round"):
        extended(record_of(play("key"), play("key")), parse_event(added))
    assert len(result_of(play("key"), play("key"), added)["corrections"]) == 1


@pytest.mark.parametrize(
    "correction",
    [
        line("void_round", round=1),
        ruling(1, "key", "Cleo"),
        line("catch_up", round=2, owners={"key": "Ann"}),
        line("void_press", round=1, player="Bob", hand="right", token="key"),
        line("fix_object", round=1, token="key", on_card=False),
    ],
)
def test_a_fine_paid_with_a_token_that_a_correction_took_away_blames_nobody(correction):
    fined = play("moose", press("Ann", "moose"), press("Bob", "moose", 1.5), then=[give_back("Bob", "key")])
    result = result_of(wins("Bob", "key"), wins("Bob", "pear"), fined, play("duck"), correction)
    told = " ".join(result["reasons"][2])
    assert "that token no longer counts" in told
    assert "Bob has not paid" not in told
    assert result["scores"]["Bob"] == 0


def test_rounds_after_a_win_that_was_brought_forward_are_kept_as_after_the_end():
    six = wins("Ann", "key", "pear"), wins("Ann", "duck", "bell"), wins("Ann", "boot", "fir")
    outcome = outcome_of(*six, wins("Bob", "axe"), wins("Bob", "cup"), ruling(4, "axe", "Ann"))
    (late,) = outcome.after_end
    assert (len(outcome.rounds), late.number, late.after_end, late.awards) == (4, 5, True, {})
    assert [judged.press.token for judged in late.presses] == ["cup"]
    assert late.scores == outcome.scores == {"Ann": 7, "Bob": 0, "Cleo": 0}


def test_a_missed_round_has_its_place_among_the_results_rounds():
    after = line("catch_up", round=1, missed_round=True, owners={"pear": "Bob", "key": None})
    before = line("catch_up", round=1, missed_round=True, before=True, owners={"cup": "Cleo"})
    result = result_of(wins("Ann", "key"), wins("Ann", "duck"), after, before)
    rounds = result["rounds"]
    assert [each["number"] for each in rounds] == [None, 1, None, 2]
    assert [list(each["scores"].values()) for each in rounds] == [[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]
    assert (rounds[2]["awards"], rounds[2]["penalties"]) == ({"pear": "Bob"}, {"Ann": 1})
    assert rounds[2].keys() - rounds[1].keys() == {"missed"}
    assert len(result["reasons"]) == 4
    assert len(result_of(wins("Ann", "key"), after, line("undo"))["rounds"]) == 1


def test_a_record_may_begin_in_the_middle_of_a_game():
    held = {"pear": "Bob", "key": "Bob"}
    outcome = outcome_of(play("moose", press("Ann", "moose")), owners=held, lying=held)
    assert outcome.holdings["Bob"] == ("pear",)
    assert outcome.rounds[0].doubts == ()
