"""One round as a record of its own."""

import pytest
from hypothesis import given

from referee.errors import BadInput
from referee.record.lines import encode
from referee.record.reading import parse_record
from referee.reports.excerpt import Answers, excerpt, is_right
from referee.rules.game import rule
from tests.referee.lines import line, play, press, record_of, ruling, wins
from tests.referee.rules.test_properties import games, house_rules, quick

STAND_INS = {"Ann": "Player 1", "Bob": "Player 2", "Cleo": "Player 3"}


def written(record):
    return b"".join(map(encode, (record.game, *record.events)))


@quick
@given(games, house_rules)
def test_a_round_by_itself_is_ruled_as_it_was_in_its_game(game, rules):
    record = record_of(*game, **rules)
    for whole in rule(record).rounds[-3:]:
        (alone,) = rule(parse_record(written(excerpt(record, whole.number)))).rounds
        assert alone.awards == {token: STAND_INS[player] for token, player in whole.awards.items()}
        assert alone.scores == {STAND_INS[player]: score for player, score in whole.scores.items()}
        assert [(f.kind, f.player) for f in alone.flags] == [
            (f.kind, STAND_INS.get(f.player)) for f in whole.flags
        ]


def test_no_name_is_left_and_the_correction_is_the_right_answer():
    record = record_of(
        wins("Bob", "key"),
        play("key", press("Ann", "key"), press("Cleo", "key")),
        line("notice", at=24, kind="camera_lost", text="Ann's phone is lost."),
        line("rename", player="Cleo", name="Оля"),
        line("name_token", token="pear", name="Bob's pear"),
        ruling(2, "key", "Оля"),
        source="Ann's birthday.mp4",
        id="Ann",
        seats={"Ann": 6, "Bob": 10, "Cleo": 2},
    )
    alone = excerpt(record, 2)
    assert [name for name in (*STAND_INS, "Оля") if name in written(alone).decode()] == []
    answers = Answers.of(alone)
    assert (answers.first["awards"], answers.right["awards"]) == ({}, {"key": "Player 3"})
    assert not is_right(answers.first, answers.right)
    assert is_right(answers.right | {"too_close": []}, answers.right)
    assert Answers.of(excerpt(record, 1)).right is None


@pytest.mark.parametrize("number", [0, 2, -1])
def test_a_round_that_was_not_played_is_refused(number):
    with pytest.raises(BadInput, match="from 1 to 1"):
        excerpt(record_of(wins("Bob", "key")), number)
