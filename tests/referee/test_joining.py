from dataclasses import replace

import pytest

from referee import replay_record
from referee.cli import main
from referee.options import Options
from referee.record.events import Rename, Undo
from referee.record.writing import RecordWriter
from referee.seeing.game_recorder import GameRecorder
from tests.referee.seeing.sightings import (
    BOB,
    OPTIONS,
    PLACES,
    card,
    closed,
    moved,
    pressed,
    table,
    two_rounds,
)
from tests.referee.seeing.test_game_recorder import finished, kinds, won_on_paper, written
from vision.observations import HoldingsSeen, SeatFound

LATER = [table(20), card(21, "bell"), closed(23, pressed(22, BOB, "bell")), moved(24, "bell", BOB)]


def join(folder):
    with pytest.raises(SystemExit) as ended:
        main(["join", str(folder)])
    return ended.value.code


def later_result(out):
    return replay_record(out / "game-2" / "game.jsonl")


def test_both_records_say_that_a_game_ended_unwon_and_name_the_remedy(tmp_path):
    first = written(tmp_path, [*two_rounds(), *LATER])
    assert (kinds(first), kinds(later_result(tmp_path))) == (["ended_unwon"], ["began_anew"])
    assert all("moose join" in each["notices"][-1]["text"] for each in (first, later_result(tmp_path)))
    again = finished(GameRecorder.resume(tmp_path, Options(), again=True), [*two_rounds(), *LATER])
    assert (again, kinds(later_result(tmp_path))) == (first, ["began_anew"])


def test_a_game_that_was_won_ends_without_a_word_and_cannot_be_joined(tmp_path, capfd):
    assert kinds(written(tmp_path, [*won_on_paper(0)[:-2], *LATER])) == kinds(later_result(tmp_path)) == []
    assert (join(tmp_path / "game-2"), join(tmp_path), join(tmp_path / "game-3")) == (2, 2, 2)
    assert "was won" in capfd.readouterr().err


def test_a_joined_game_goes_on_from_the_earlier_score_and_can_be_parted_again(tmp_path):
    written(tmp_path, [*two_rounds(), *LATER])
    assert join(tmp_path / "game-2") == join(tmp_path / "game-2") == 0
    joined = later_result(tmp_path)
    assert (joined["scores"], len(joined["corrections"])) == ({"Ann": 1, "Bob": 1}, 1)
    assert kinds(replay_record(tmp_path / "game.jsonl")) == ["ended_unwon", "joined"]
    assert "joined to the next" in (tmp_path / "replay.html").read_text("utf-8")
    RecordWriter(tmp_path / "game-2" / "game.jsonl").append(Undo())
    assert later_result(tmp_path)["scores"] == {"Ann": 0, "Bob": 1}


def test_joining_follows_seats_and_the_earlier_score_whatever_the_later_table_showed(tmp_path):
    without_the_pear = replace(table(20), tokens={t: at for t, at in PLACES.items() if t != "pear"})
    later = without_the_pear, LATER[1], HoldingsSeen(20, {"duck": BOB}), *LATER[2:]
    written(tmp_path, [SeatFound(0, 6), SeatFound(1, 12), *two_rounds(), *later], Options())
    RecordWriter(tmp_path / "game-2" / "game.jsonl").append(Rename("Player 1", "Оля"))
    assert later_result(tmp_path)["scores"] == {"Оля": 0, "Player 2": 2}
    assert join(tmp_path / "game-2") == 0
    assert later_result(tmp_path)["scores"] == {"Оля": 1, "Player 2": 1}


def test_a_game_can_be_joined_while_it_is_played(tmp_path):
    recorder = GameRecorder(tmp_path, OPTIONS)
    recorder.note([*two_rounds(), *LATER])
    assert join(tmp_path / "game-2") == 0
    recorder.note([card(25, "pear", by=BOB), closed(27, pressed(26, BOB, "pear"))])
    assert later_result(tmp_path)["reasons"][-1] == ["Bob steals pear from Ann."]
