"""Lines that change what the whole game is played with."""

import pytest

from referee.errors import BadInput
from referee.rejudging import carry_over
from referee.reports.excerpt import excerpt
from tests.referee.lines import flags, give_back, line, play, press, record_of, result_of, wins

ROUNDS = wins("Ann", "key"), play("duck", press("Ann", "pear"), press("Bob", "duck"))
FINED, NOT_FINED = {"Ann": 0, "Bob": 1, "Cleo": 0}, {"Ann": 1, "Bob": 1, "Cleo": 0}
FOUND = line("moose", at=25, token="pear")


@pytest.mark.parametrize(
    ("lines", "scores"),
    [
        ([], NOT_FINED),
        ([FOUND], FINED),
        ([FOUND | {"unclear": True}], NOT_FINED),
        ([line("fix_game", moose="pear")], FINED),
        ([line("fix_game", moose="pear"), line("undo")], NOT_FINED),
        ([line("fix_game", moose="moose"), FOUND], NOT_FINED),
        ([FOUND | {"unclear": True}, line("fix_game", moose="pear")], FINED),
        ([FOUND, line("fix_game", moose_rule=False)], NOT_FINED),
    ],
)
def test_the_moose_is_the_one_last_found_unless_a_person_names_it(lines, scores):
    assert result_of(*ROUNDS, *lines)["scores"] == scores


def test_what_is_paid_while_the_moose_is_unclear_stands():
    result = result_of(ROUNDS[0], play("duck", then=[give_back("Ann", "key")]), moose_unclear=True)
    first, second = result["rounds"]
    assert (first["doubts"], second["doubts"]) == ([], [{"kind": "moose_unclear", "token": "moose"}])
    assert (result["scores"]["Ann"], flags(second)) == (0, [])


def test_reports_and_a_new_judging_keep_the_change():
    record = record_of(*ROUNDS, line("fix_game", moose="pear", strict=True))
    assert (excerpt(record, 2).game.moose, excerpt(record, 2).game.strict) == ("pear", True)
    assert carry_over(record, record_of(*ROUNDS)).lines == record.events[-1:]


@pytest.mark.parametrize("fix", [{"moose": "elk"}, {"moose_rule": True}])
def test_the_moose_must_be_a_token(fix):
    with pytest.raises(BadInput, match="line 2"):
        record_of(line("fix_game", **fix), moose=None, moose_rule=False)
