"""What the game recorder makes of late presses, of doubts, and of play that went on unwatched."""

from dataclasses import replace

import pytest

from referee.errors import BadInput
from referee.folder import claimed
from referee.options import Options
from referee.record.evidence import EvidenceReader
from referee.replay.page import write_replay
from referee.seeing.game_recorder import GameRecorder
from referee.seeing.recording import judge_recording
from tests.referee.seeing.sightings import (
    ANN,
    BOB,
    OPTIONS,
    card,
    closed,
    moved,
    pressed,
    still,
    table,
    two_rounds,
)
from tests.referee.seeing.test_game_recorder import finished, written
from vision.observations import DoubtSeen, HoldingsSeen

RACE = closed(3, pressed(2, BOB, "key"), pressed(2.03, ANN, "key"))
LATE_PRESS = [
    table(),
    card(1, "key duck"),
    RACE,
    replace(closed(3.2, pressed(3.1, ANN, "duck", "left")), again=True),
    moved(6, "duck", ANN),
]
HIDDEN_PRESS = [
    table(),
    card(1, "key duck"),
    RACE,
    moved(4, "key", ANN),
    DoubtSeen(2, "hidden", "key", (still(1.9), still(2))),
]


def doubts(result):
    return [[(doubt["kind"], doubt["token"]) for doubt in ruled["doubts"]] for ruled in result["rounds"]]


def is_blameless(result):
    return not any(ruled["flags"] for ruled in result["rounds"])


def test_a_late_press_counts_and_the_rounds_evidence_is_kept(tmp_path):
    (ruled,) = written(tmp_path, LATE_PRESS)["rounds"]
    assert (ruled["awards"], ruled["flags"]) == ({"key": "Bob", "duck": "Ann"}, [])
    seen = EvidenceReader(tmp_path / "game.evidence").round(1)
    assert [finish.token for finish in seen.finishes] == ["key"]


def test_a_press_that_is_reported_after_its_take_leaves_no_doubt(tmp_path):
    result = written(tmp_path, [*LATE_PRESS[:3], LATE_PRESS[4], LATE_PRESS[3]])
    assert (result["scores"], doubts(result)) == ({"Ann": 1, "Bob": 1}, [[]])


def test_a_doubt_may_come_after_the_take_and_its_frames_are_in_the_replay(tmp_path):
    result = written(tmp_path, HIDDEN_PRESS)
    assert (result["scores"], doubts(result)) == ({"Ann": 1, "Bob": 0}, [[("hidden", "key")]])
    assert is_blameless(result)
    page = write_replay(tmp_path / "game.jsonl").read_text("utf-8")
    assert "Ann wins key (not refereed)" in page
    assert page.partition('<div class="moment">')[2].partition("</div>")[0].count("<img") == 2


@pytest.mark.parametrize("game", [LATE_PRESS, HIDDEN_PRESS])
@pytest.mark.parametrize("seen", [2, 3, 4, 5])
def test_watching_again_writes_each_of_these_once(tmp_path, game, seen):
    GameRecorder(tmp_path / "broken", OPTIONS).note(game[:seen])
    resumed = finished(GameRecorder.resume(tmp_path / "broken", Options(), again=True), game)
    assert resumed == written(tmp_path / "whole", game)


@pytest.mark.parametrize("at_s", [4, 5.5])
def test_a_token_with_no_press_that_is_seen_home_after_the_next_card_is_a_doubt(tmp_path, at_s):
    next_round = card(5, "bell", BOB), moved(at_s, "key", BOB), closed(7)
    result = written(tmp_path, [table(), card(1, "key"), closed(3), *next_round])
    assert (result["scores"], doubts(result)) == ({"Ann": 0, "Bob": 1}, [[("unseen_press", "key")], []])
    assert is_blameless(result)


def test_a_recording_that_starts_in_the_middle_of_a_game(tmp_path):
    start = table(), card(1, "moose", BOB), HoldingsSeen(0.5, {"key": BOB, "pear": ANN, "duck": None})
    race = closed(3, pressed(2, ANN, "moose"), pressed(2.2, BOB, "moose"))
    result = written(tmp_path, [*start, race, moved(4, "key", None), card(5, "bell"), closed(7)])
    assert (result["scores"], result["misplaced"]) == ({"Ann": 1, "Bob": 0}, [])
    assert doubts(result) == [[("unwatched", "key"), ("unwatched", "pear")], []]
    assert is_blameless(result)


def test_frames_go_missing_with_a_rounds_end_and_the_next_card(tmp_path):
    gap = DoubtSeen(2, "frames_missing"), closed(2), HoldingsSeen(9, {"key": BOB, "duck": ANN})
    result = written(tmp_path, [table(), card(1, "moose key"), *gap, card(10, "bell", ANN), closed(12)])
    assert (result["scores"], result["misplaced"]) == ({"Ann": 1, "Bob": 1}, [])
    assert is_blameless(result)


def test_players_collect_and_pay_as_they_choose_while_the_referee_is_down(tmp_path):
    first = card(1, "key duck"), closed(3, pressed(2, BOB, "key"), pressed(2.5, BOB, "duck", "left"))
    GameRecorder(tmp_path, OPTIONS).note(
        [table(), *first, moved(4, "key", BOB), moved(4, "duck", BOB), *two_rounds()[4:6]]
    )
    back = table(), card(2, "bell"), HoldingsSeen(1, {"pear": ANN, "duck": BOB}), closed(4)
    result = finished(GameRecorder.resume(tmp_path, Options()), back)
    assert (result["scores"], result["misplaced"], doubts(result)) == ({"Ann": 1, "Bob": 1}, [], [[], [], []])
    assert is_blameless(result)


def test_judging_into_the_folder_of_a_live_game_is_refused(tmp_path):
    written(tmp_path, two_rounds())
    before = (tmp_path / "game.jsonl").read_bytes()
    with claimed(tmp_path), pytest.raises(BadInput, match="Another live game"):
        judge_recording(tmp_path / "game.mp4", tmp_path, OPTIONS)
    assert (tmp_path / "game.jsonl").read_bytes() == before
