import json
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import replay_record
from referee.languages import LANGUAGES
from referee.record.naming import PLAYER_KEYS
from referee.words import say
from tests.referee.lines import (
    SHARED,
    TOKENS,
    false_start,
    give_back,
    lift,
    needs_shared,
    order,
    outcome_of,
    play,
    press,
    result_of,
    take,
)

PLAYERS = ["Ann", "Bob", "Cleo"]
quick = settings(max_examples=60)


@st.composite
def rounds(draw):
    """Few tokens and coarse times, so that races, ties and steals are common."""
    random = draw(st.randoms(use_true_random=True))
    card = random.sample(TOKENS[:10], 4)

    def some(build, most):
        return [
            build(random.choice(PLAYERS), random.choice([*card, *card, *TOKENS[:3]]))
            for _ in range(random.randint(0, most))
        ]

    def hand():
        return random.choice(["left", "right"])

    def at(start):
        return start + random.randint(0, 8) / 100

    during = [
        *some(
            lambda p, t: press(
                p, t, at(1), hand(), margin=random.choice([0, 0.01]), three_fingers=random.random() < 0.9
            ),
            8,
        ),
        *some(lambda p, _: lift(p, at(1), hand()), 1),
        *some(lambda p, _: false_start(p, hand()), 1),
    ]
    for token, pair in product(card, combinations(PLAYERS, 2)):
        if random.random() < 0.5:
            chance, underneath = random.choice([0.5, 0.7, 0.95, 1]), random.random() < 0.5
            during.append(order(*random.sample(pair, 2), token, chance, underneath=underneath))
    then = [*some(lambda p, t: take(p, t, at(4)), 2), *some(lambda p, t: give_back(p, t, at(4)), 2)]
    return play(" ".join(card), *during, then=then, by=random.choice(PLAYERS))


games = st.lists(rounds(), min_size=4, max_size=25)
house_rules = st.fixed_dictionaries(
    dict.fromkeys(["moose_rule", "strict", "any_fingers"], st.booleans())
    | {"close_calls": st.sampled_from(["ask", "likeliest", "nobody"])}
)


@quick
@given(games, house_rules)
def test_tokens_are_conserved(game, rules):
    outcome = outcome_of(*game, **rules)
    held = [token for tokens in outcome.holdings.values() for token in tokens]
    assert len(held) == len(set(held))
    assert "moose" not in held or not rules["moose_rule"]
    out = 0
    for ruled in outcome.rounds:
        out += sum(call.effect == "won" for call in ruled.calls) - sum(p.due for p in ruled.penalties)
        assert sum(ruled.scores.values()) == out
        assert max(ruled.scores.values()) < 7 or (ruled is outcome.rounds[-1] and outcome.winners)
    assert len(held) == out


@quick
@given(games, house_rules, st.randoms(use_true_random=True))
def test_the_order_of_lines_decides_nothing(game, rules, random):
    def shuffled(lines):
        close = next(n for n, each in enumerate(lines) if each["type"] == "close")
        during, then = lines[1:close], lines[close + 1 :]
        return [lines[0], *random.sample(during, len(during)), lines[close], *random.sample(then, len(then))]

    assert result_of(*map(shuffled, game), **rules) == result_of(*game, **rules)


@quick
@given(games, house_rules, st.permutations(PLAYERS), st.permutations(PLAYERS))
def test_neither_seats_nor_names_decide_anything(game, rules, seats, names):
    """All that the seats may change is whose turn it was to lead."""
    alias = dict(zip(PLAYERS, names, strict=True))
    renamed = [
        [each | {k: alias[each[k]] for k in PLAYER_KEYS if k in each} for each in lines] for lines in game
    ]

    def decided(outcome, name):
        return [
            (
                {token: name(player) for token, player in ruled.awards.items()},
                {name(player): score for player, score in ruled.scores.items()},
                set(map(name, ruled.moose_safe)),
                {
                    (f.kind, name(f.player))
                    for f in ruled.flags
                    if f.kind not in ("wrong_leader", "moose_moved")
                },
            )
            for ruled in outcome.rounds
        ]

    assert decided(outcome_of(*renamed, players=seats, **rules), str) == decided(
        outcome_of(*game, **rules), alias.get
    )


@quick
@given(games)
def test_every_reason_can_be_said_in_both_languages(game):
    outcome = outcome_of(*game)
    parts = [part for r in outcome.rounds for part in (*r.calls, *r.penalties, *r.flags, *r.presses)]
    for part in (*parts, *outcome.misplaced):
        english, ukrainian = (say(part, language) for language in LANGUAGES)
        assert english != ukrainian
        assert "None" not in english + ukrainian


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("footage/*.record.jsonl")), ids=lambda path: path.name)
def test_shared_records_give_their_true_results(path):
    truth = json.loads(path.with_name(path.name.replace("record.jsonl", "truth.json")).read_bytes())
    result = replay_record(path)
    assert [ruled.pop("doubts") for ruled in result["rounds"]] == [[]] * len(truth["rounds"])
    for ruled in result["rounds"]:
        for race in ruled.pop("races"):
            first = ruled["moose_safe"] if race["token"] == result["moose"] else []
            assert race["first"] in (*first, ruled["awards"].get(race["token"])) or ruled["too_close"]
    assert (result["rounds"], result["winners"]) == (truth["rounds"], truth["winners"])
