"""Each correction counts, or says on its own round what outranks it."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.languages import LANGUAGES
from referee.record.events import AddPress, FixCard, FixForm, FixObject, Ruling, VoidPress
from referee.rules.outcome import Outranked
from referee.words import phrase, say
from tests.referee.lines import (
    doubt,
    false_start,
    give_back,
    last_round,
    line,
    outcome_of,
    play,
    press,
    ruling,
    take,
    wins,
)
from tests.referee.rules.test_doubts import ONE_EACH, doubted_games
from tests.referee.rules.test_moose import SIX_EACH
from tests.referee.rules.test_properties import PLAYERS, house_rules

TIED = press("Ann", "key"), press("Bob", "key")
BOB_TOOK_IT = {
    "settled": [play("key", *TIED, then=[take("Bob", "key")])],
    "settled, and recorded": [
        play("key", *TIED, then=[take("Bob", "key")]),
        ruling(1, "key", "Bob") | {"at_table": True},
    ],
    "in doubt": [play("key", *TIED, doubt("key"), then=[take("Bob", "key")])],
}


def fix(kind, player, token="key", hand="right", number=1, **more):
    return line(kind, round=number, player=player, hand=hand, token=token, **more)


@pytest.mark.parametrize("game", BOB_TOOK_IT.values(), ids=BOB_TOOK_IT)
@pytest.mark.parametrize(
    ("correction", "winner"),
    [
        (fix("void_press", "Bob"), "Ann"),
        (fix("fix_form", "Bob", three_fingers=False), "Ann"),
        (fix("add_press", "Cleo", at=10.5), "Cleo"),
        (fix("add_press", "Bob", "pear", at=10.5), "Ann"),  # that spends the hand
    ],
)
def test_a_corrected_press_outranks_the_table_but_not_a_ruling(game, correction, winner):
    outcome = outcome_of(*game, correction)
    assert (outcome.rounds[0].awards, outcome.open_doubts) == ({"key": winner}, ())
    assert last_round(*game, correction, line("undo")) == last_round(*game)
    assert last_round(*game, ruling(1, "key", "Bob"), correction)["awards"] == {"key": "Bob"}


def test_a_settlement_holds_while_the_tie_does():
    game = *BOB_TOOK_IT["settled, and recorded"], fix("add_press", "Cleo", at=12)
    assert last_round(*game)["awards"] == {"key": "Bob"}


def test_a_corrected_press_rules_a_doubted_moose_again_and_flags_nobody():
    unseen = play("moose", press("Ann", "moose"), doubt("moose"), then=[give_back("Bob", "pear")])
    ruled = last_round(*ONE_EACH, unseen, fix("add_press", "Cleo", "moose", number=4, at=40.5))
    assert (ruled["moose_safe"], ruled["penalties"], ruled["flags"]) == (["Cleo"], {"Ann": 1, "Bob": 1}, [])


RACE = play("key", false_start("Cleo"), press("Ann", "key"), press("Bob", "key", 2), by="Ann")
OUTRANKED = {
    "after_end": [*SIX_EACH, wins("Ann", "net"), wins("Bob", "jam"), ruling(8, "jam", "Ann")],
    "any_fingers": [RACE, fix("fix_form", "Ann", three_fingers=False)],
    "false_start": [RACE, fix("add_press", "Cleo", at=10.5)],
    "hand_spent": [RACE, fix("add_press", "Ann", "pear", at=12)],
    "holdings": [RACE, ruling(1, "key", "Bob"), line("catch_up", round=1, owners={"key": "Cleo"})],
    "later": [RACE, ruling(1, "key", "Bob"), ruling(1, "key", "Cleo")],
    "no_press": [RACE, fix("void_press", "Cleo")],
    "not_shown": [play("key", doubt(kind="card_unread")), fix("add_press", "Ann", "moose", at=11)],
    "off_card": [RACE, ruling(1, "pear", "Bob")],
    "presses": [*BOB_TOOK_IT["settled, and recorded"], fix("void_press", "Bob")],
    "ruling": [RACE, fix("void_press", "Ann"), ruling(1, "key", "Ann")],
    "void_round": [RACE, ruling(1, "key", "Bob"), line("void_round", round=1)],
}


@pytest.mark.parametrize("reason", get_args(Outranked))
def test_what_outranks_a_correction_is_said_on_its_round(reason):
    outcome = outcome_of(*OUTRANKED[reason], strict=True, any_fingers=True)
    first = outcome.amendments[0]
    assert first.outranked == reason
    assert first in outcome.played[first.correction.round - 1].amendments
    for language in LANGUAGES:
        assert say(first, language).endswith(phrase(f"outranked_{reason}", language))


@st.composite
def corrected_games(draw):
    game, random = draw(doubted_games())[:3], draw(st.randoms(use_true_random=True))

    def correction():
        number = random.randint(1, len(game))
        card, *lines = game[number - 1]
        token, player = random.choice([*card["objects"], "moose", "jam"]), random.choice(PLAYERS)
        seen = random.choice([press(player, token), *(each for each in lines if each["type"] == "press")])
        its = seen["player"], seen["token"], seen["hand"], number
        return random.choice(
            [
                ruling(number, token, player) | {"at_table": random.random() < 0.5},
                fix("add_press", player, token, "left", number, at=10 * number + random.choice([0.5, 2])),
                fix("void_press", *its),
                fix("fix_form", *its, three_fingers=random.random() < 0.5),
                line("fix_object", round=number, token=token, on_card=random.random() < 0.5),
                line("fix_card", round=number, objects=card["objects"][:3]),
                line("catch_up", round=number, owners={token: player}),
            ]
        )

    return [*game, *(correction() for _ in range(random.randint(1, 8)))]


def counts(correction, ruled):
    """Whether the round is as the correction says."""
    if isinstance(correction, FixCard):
        return set(ruled.card) == set(correction.objects)
    if isinstance(correction, FixObject):
        return (correction.token in ruled.card) == correction.on_card
    if not isinstance(correction, Ruling | AddPress | VoidPress | FixForm):
        return True
    call = ruled.call_on(correction.token)
    if isinstance(correction, Ruling):
        return call.player == correction.player
    named = correction.player, correction.hand, correction.token
    voids = [j.void for j in ruled.presses if (j.press.player, j.press.hand, j.press.token) == named]
    is_to_count = isinstance(correction, AddPress) or getattr(correction, "three_fingers", False)
    is_from_presses = (
        call is None
        or call.reason in ("alone", "first", "too_close", "likeliest", "nobody")
        or (call.reason == "settled" and call.player in call.tied)
    )
    return is_from_presses and (None in voids if is_to_count else any(voids))


@settings(max_examples=100)
@given(corrected_games(), house_rules)
def test_each_correction_counts_or_says_what_outranks_it(game, rules):
    outcome = outcome_of(*game, **rules)
    for amendment in outcome.amendments:
        ruled = outcome.played[amendment.correction.round - 1]
        assert amendment in ruled.amendments
        assert amendment.outranked or counts(amendment.correction, ruled)
