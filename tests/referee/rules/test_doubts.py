"""Where the referee could not see, the table decides and nobody is blamed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.account import account
from referee.languages import LANGUAGES
from referee.record.events import Doubt
from referee.record.reading import extended
from referee.rules.game import rule
from referee.rules.reconcile import inferred_doubts
from referee.words import say
from tests.referee.lines import (
    TOKENS,
    doubt,
    flags,
    give_back,
    holdings,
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
from tests.referee.rules.test_properties import games, house_rules

seeded = settings(max_examples=40, derandomize=True)


def collects(player, *tokens):
    return [*wins(player, *tokens), *(take(player, token) for token in tokens)]


ONE_EACH = collects("Ann", "key"), collects("Bob", "pear"), collects("Cleo", "duck")
RACE = press("Ann", "fir"), press("Bob", "fir", 2)


@pytest.mark.parametrize(
    ("during", "then", "awards"),
    [
        ((), [take("Bob", "fir")], {"fir": "Bob"}),
        (RACE, [take("Cleo", "fir")], {"fir": "Cleo"}),
        (RACE, [], {"fir": "Ann"}),
        ((), [], {}),
    ],
)
def test_a_doubted_token_is_with_whoever_took_it_or_else_as_it_was_seen(during, then, awards):
    game = play("fir", *during, doubt("fir"), then=then)
    ruled = last_round(game)
    assert (ruled["awards"], ruled["flags"]) == (awards, [])
    assert ruled["doubts"] == [{"kind": "hidden", "token": "fir"}]
    told = account(outcome_of(game)).plain
    assert "(not refereed)" in told
    assert "Nobody pressed" not in told


def test_a_doubt_about_one_token_leaves_the_others_refereed():
    ruled = last_round(play("fir axe", *RACE, doubt("axe"), then=[take("Bob", "fir")]))
    assert (ruled["awards"], flags(ruled)) == ({"fir": "Ann"}, [("wrong_take", "Bob")])


def test_a_doubt_about_the_round_covers_all_but_the_contests_that_were_seen():
    then = take("Bob", "fir"), take("Cleo", "axe"), take("Cleo", "cup")
    ruled = last_round(play("fir axe", *RACE, doubt(), then=then))
    assert ruled["awards"] == {"fir": "Ann", "axe": "Cleo", "cup": "Cleo"}
    assert (ruled["card"], flags(ruled)) == (["fir", "axe"], [("wrong_take", "Bob")])


@pytest.mark.parametrize("token", ["moose", None])
@pytest.mark.parametrize("card", ["moose", "fir", ""])
def test_for_a_doubted_moose_only_what_was_paid_counts(card, token):
    unseen = play(card, press("Bob", "moose"), doubt(token), then=[give_back("Bob", "pear")])
    ruled = result_of(*ONE_EACH, unseen, play("axe"))["rounds"][3]
    assert (ruled["penalties"], ruled["flags"]) == ({"Bob": 1}, [])
    assert ruled["scores"] == {"Ann": 1, "Bob": 0, "Cleo": 1}


def test_whoever_does_not_pay_for_a_doubted_moose_was_first():
    paying = give_back("Ann", "key"), give_back("Bob", "pear")
    ruled = last_round(*ONE_EACH, play("moose", press("Ann", "moose"), doubt("moose"), then=paying))
    assert ruled["moose_safe"] == ["Cleo"]


def test_a_seen_race_for_the_moose_stands_but_fines_nobody_who_was_not_seen():
    race = play("moose", press("Ann", "moose"), press("Bob", "moose", 2), doubt())
    ruled = result_of(*ONE_EACH, race, play("axe"))["rounds"][3]
    assert (ruled["moose_safe"], ruled["penalties"], ruled["flags"]) == (["Ann"], {"Bob": 1}, [])


@pytest.mark.parametrize("card", ["fir", "axe"])
def test_a_ruling_answers_the_doubt_blames_nobody_and_can_be_undone(card):
    game = play(card, doubt("fir"), then=[take("Bob", "fir")])
    ruled = last_round(game, ruling(1, "fir", "Ann"))
    assert (ruled["awards"], ruled["flags"], ruled["doubts"][0]["answered"]) == ({"fir": "Ann"}, [], True)
    assert last_round(game, ruling(1, "fir", "Ann"), line("undo")) == last_round(game)


def test_a_ruling_on_a_doubted_moose_makes_the_others_pay_without_a_flag():
    game = *ONE_EACH, play("moose", doubt("moose")), play("axe"), ruling(4, "moose", "Bob")
    ruled = result_of(*game)["rounds"][3]
    assert (ruled["penalties"], ruled["flags"]) == ({"Ann": 1, "Cleo": 1}, [])


def test_confirming_answers_the_doubt_and_changes_nothing_else():
    game = play("fir", doubt(), then=[take("Bob", "axe")])
    confirmed = outcome_of(game, line("confirm", round=1))
    assert (confirmed.open_doubts, confirmed.holdings) == ((), outcome_of(game).holdings)


def test_clearing_the_table_does_not_undo_a_win_that_the_table_decided():
    six = [collects("Ann", *TOKENS[n : n + 2]) for n in (1, 3, 5)]
    clearing = [give_back("Ann", token, 15) for token in TOKENS[1:8]]
    assert result_of(*six, play("axe", doubt(), then=[take("Ann", "axe"), *clearing]))["winners"] == ["Ann"]


def test_tokens_that_lay_with_players_before_round_one_are_theirs_and_can_be_stolen():
    first = play("key", holdings(-1, key="Ann", pear="Bob", moose="Bob"), press("Cleo", "key"), by="Bob")
    ruled = last_round(first)
    assert (ruled["scores"], ruled["flags"]) == ({"Ann": 0, "Bob": 1, "Cleo": 1}, [])
    assert [each["token"] for each in ruled["doubts"]] == ["key", "pear"]
    answered = outcome_of(first, line("catch_up", round=1, before=True, owners={"pear": None, "key": "Ann"}))
    assert (answered.scores, answered.open_doubts) == ({"Ann": 0, "Bob": 0, "Cleo": 1}, ())


def test_tokens_found_after_a_gap_are_a_doubt_only_where_the_score_differs():
    gap = [*wins("Bob", "fir"), holdings(8, fir="Bob", axe="Cleo", key=None)]
    result = result_of(collects("Ann", "key"), gap, play("cup", by="Ann"))
    assert [each["token"] for each in result["rounds"][1]["doubts"]] == ["axe", "key"]
    assert (result["scores"], result["misplaced"]) == ({"Ann": 0, "Bob": 1, "Cleo": 1}, [])
    assert not any(ruled["flags"] for ruled in result["rounds"])


@pytest.mark.parametrize(
    ("game", "kind", "awards"),
    [
        ([play("fir", then=[take("Bob", "fir")])], "unseen_press", {"fir": "Bob"}),
        ([play("axe", press("Bob", "fir"), then=[take("Bob", "fir")])], "card_unread", {"fir": "Bob"}),
        ([play("fir"), play("axe", take("Bob", "fir", 0.5))], "unseen_press", {"fir": "Bob"}),
        ([play("fir"), play("axe", take("Bob", "fir", -1))], "unseen_press", {"fir": "Bob"}),
    ],
)
def test_a_take_that_nothing_seen_explains_is_a_doubt(game, kind, awards):
    record = record_of(*game)
    record = extended(record, *inferred_doubts(record))
    rounds = rule(record).rounds
    assert ([d.kind for d in rounds[0].doubts], rounds[0].awards) == ([kind], awards)
    assert not any(ruled.flags for ruled in rounds)
    assert list(inferred_doubts(record)) == []


@pytest.mark.parametrize("token", ["fir", "axe"])
def test_taking_what_another_was_seen_to_win_or_what_was_not_in_play_is_no_doubt(token):
    assert list(inferred_doubts(record_of(play("fir", *RACE, then=[take("Bob", token)])))) == []


def test_an_inferred_doubt_lapses_when_the_token_goes_back():
    then = take("Bob", "fir"), doubt("fir", "unseen_press", 4) | {"inferred": True}, give_back("Bob", "fir")
    assert last_round(play("fir", then=then))["doubts"] == []


@pytest.mark.parametrize(
    "later",
    [
        play("moose", press("Bob", "moose"), press("Ann", "moose", 2), press("Cleo", "moose", 2)),
        play("axe", press("Bob", "moose"), then=[give_back("Bob", "fir")]),
        play("axe", then=[take("Cleo", "fir")]),
    ],
)
def test_one_wrong_call_brings_no_later_flag_about_the_table(later):
    game = play("fir", *RACE, then=[take("Bob", "fir")]), later, play("cup")
    kinds = {kind for kind, _ in flags(result_of(*game, excuse_misplaced=True)["rounds"][1])}
    assert not kinds & {"unpaid_penalty", "wrong_take"}


def test_whoever_could_have_paid_and_did_not_is_still_flagged():
    game = *ONE_EACH, play("axe", press("Bob", "moose")), play("cup")
    assert ("unpaid_penalty", "Bob") in flags(result_of(*game, excuse_misplaced=True)["rounds"][3])


@st.composite
def doubted_games(draw):
    random = draw(st.randoms(use_true_random=True))

    def doubts():
        about = random.sample([None, *TOKENS[:10]], random.randint(0, 3))
        found = {token: random.choice(["Ann", "Bob", None]) for token in random.sample(TOKENS, 2)}
        return [*map(doubt, about), *([holdings(random.choice([-1, 8]), **found)] * (random.random() < 0.2))]

    return [[*lines, *doubts()] for lines in draw(games)]


@seeded
@given(doubted_games(), house_rules)
def test_nobody_is_flagged_or_fined_over_a_doubted_token(game, rules):
    outcome = outcome_of(*game, **rules)
    assert "moose" not in sum(outcome.holdings.values(), ()) or not rules["moose_rule"]
    for ruled in outcome.rounds:
        doubted = {each.token for each in ruled.doubts if each.kind == "hidden"}
        assert not any(doubted & set(f.tokens) for f in ruled.flags if f.kind != "unpaid_penalty")
        if "moose" in doubted:
            assert not any(penalty.unpaid for penalty in ruled.penalties)
        if doubted & {"moose", None}:
            assert not {f.kind for f in ruled.flags} & {"moose_missed", "false_moose", "unpaid_penalty"}
        for part in ruled.findings:
            assert not any("None" in say(part, language) for language in LANGUAGES)


@seeded
@given(games)
def test_a_doubt_about_the_round_changes_no_contest_that_was_seen(game):
    seen, doubted = (outcome_of(lines).rounds[0] for lines in (game[0], [*game[0], doubt()]))
    assert {call for call in seen.calls if call.is_contested} <= set(doubted.calls)


@seeded
@given(games, house_rules)
def test_excusing_misplaced_tokens_only_removes_flags(game, rules):
    before, after = (outcome_of(*game, **rules, excuse_misplaced=each) for each in (False, True))
    assert before.holdings == after.holdings
    for one, other in zip(before.rounds, after.rounds, strict=True):
        assert {(f.kind, f.player) for f in other.flags} <= {(f.kind, f.player) for f in one.flags}


@seeded
@given(games)
def test_each_inferred_doubt_is_written_once(game):
    record = record_of(*game[:2])
    doubts: list[Doubt] = list(inferred_doubts(record))
    assert not set(doubts) & set(inferred_doubts(extended(record, *doubts)))


@pytest.mark.parametrize(("then", "holder"), [([], "Ann"), ([take("Bob", "key")], "Bob")])
def test_an_owner_who_is_left_with_a_doubted_token_keeps_it(then, holder):
    ruled = last_round(collects("Ann", "key"), play("key", press("Bob", "key"), doubt("key"), then=then))
    assert (ruled["awards"], ruled["flags"]) == ({"key": holder}, [])
