import errno
import os
from dataclasses import replace

import numpy as np
import pytest

from referee import replay_record
from referee.errors import BadInput, CannotSave
from referee.options import Options
from referee.record.events import TOKENS_TO_WIN, Ruling, TokenReturned, TokenShifted, TokenTaken
from referee.record.evidence import EvidenceReader
from referee.record.reading import read_record
from referee.seeing.game_recorder import GameRecorder
from referee.tournament.games import adds_nothing, is_same_game
from tests.referee.lines import flags
from tests.referee.seeing.sightings import (
    ANN,
    BOB,
    OPTIONS,
    PLACES,
    card,
    closed,
    moved,
    pressed,
    still,
    table,
    two_rounds,
)
from vision.observations import DoubtSeen, HoldingsSeen, Notice, SeatFound, TokenFound


def written(out, observations, options=OPTIONS):
    return finished(GameRecorder(out, options), observations)


def finished(recorder, observations):
    for seen in observations:
        recorder.note([seen])
    recorder.finish()
    return replay_record(recorder.out / "game.jsonl")


def kinds(result):
    return [notice["kind"] for notice in result["notices"] if notice["kind"] != "few_tokens"]


def test_a_game_becomes_a_record_with_its_evidence(tmp_path):
    result = written(tmp_path, two_rounds())
    first, second = result["rounds"]
    assert (first["awards"], flags(first)) == ({"key": "Bob"}, [("false_start", "Bob"), ("lifted", "Ann")])
    assert (second["penalties"], second["scores"]) == ({"Bob": 1}, {"Ann": 1, "Bob": 0})
    assert (result["tokens"]["key"], result["misplaced"]) == ({"x": 200, "y": 120}, [])
    assert [notice["kind"] for notice in result["notices"]] == ["few_tokens"]
    evidence = EvidenceReader(tmp_path / "game.evidence")
    assert (evidence.card(2).at_s, [finish.token for finish in evidence.round(2).finishes]) == (5, ["moose"])


def test_moves_are_recorded_as_seen(tmp_path):
    written(tmp_path, [*two_rounds(), moved(9, "pear", ANN), moved(9, "bell", None)])
    moves = [
        type(e)
        for e in read_record(tmp_path / "game.jsonl").events
        if isinstance(e, TokenTaken | TokenReturned | TokenShifted)
    ]
    assert moves == [TokenTaken, TokenTaken, TokenReturned, TokenShifted, TokenShifted]


def test_a_token_that_is_found_late_is_played_like_the_rest(tmp_path):
    recorder = GameRecorder(tmp_path, OPTIONS)
    recorder.note(two_rounds())
    earlier, jpeg = recorder.writer.record, still(9, (0, 0, 40, 40)).jpeg
    press = replace(pressed(11, BOB, "key"), token="cup")
    later = [TokenFound(9, "cup", (100, 100), jpeg), card(10, "cup"), closed(12, press)]
    result = finished(recorder, [*later, moved(13, "cup", BOB)])
    assert (result["rounds"][2]["awards"], flags(result["rounds"][2])) == ({"cup": "Bob"}, [])
    assert result["tokens"]["cup"] == {"x": 100, "y": 100}
    assert EvidenceReader(tmp_path / "game.evidence").table().token_jpegs["cup"] == jpeg
    record = read_record(tmp_path / "game.jsonl")
    assert record == recorder.writer.record
    assert is_same_game(earlier, record) and adds_nothing(earlier, record)


def test_numpy_values_and_nan_do_not_break_the_record(tmp_path):
    odd = replace(pressed(np.float64(2), BOB, "key"), three_fingers=np.True_, features=(np.float32("nan"),))
    assert written(tmp_path, [table(), card(1, "key"), closed(3, odd)])["scores"]["Bob"] == 1


def test_whoever_turns_the_first_card_leads_unless_one_was_drawn(tmp_path):
    game = [table(), card(1, "key", by=BOB), closed(3)]
    assert flags(written(tmp_path / "free", game)["rounds"][0]) == []
    drawn = written(tmp_path / "drawn", game, replace(OPTIONS, leader="Ann"))
    assert flags(drawn["rounds"][0]) == [("wrong_leader", "Bob")]


def test_unnamed_players_are_found_even_late(tmp_path):
    game = [SeatFound(0, 6), table(), card(1, "key"), SeatFound(1, 12), closed(3, pressed(2, 1, "key"))]
    assert written(tmp_path, game, Options())["scores"] == {"Player 1": 0, "Player 2": 1}


def test_a_table_with_nobody_at_it_is_a_game_of_no_rounds(tmp_path):
    assert written(tmp_path, [table()], Options())["rounds"] == []


@pytest.mark.parametrize(("named", "moose"), [("PEAR", "pear"), ("205, 236", "duck")])
def test_naming_the_moose(tmp_path, named, moose):
    result = written(tmp_path, [table(moose_is_clear=False)], replace(OPTIONS, moose=named))
    assert (result["moose"], kinds(result)) == (moose, [])


def test_an_unclear_moose_is_told(tmp_path):
    assert kinds(written(tmp_path, [table(moose_is_clear=False)])) == ["moose_unclear"]


@pytest.mark.parametrize("named", ["elk", "5,5"])
def test_a_moose_that_is_not_there_leaves_the_folder_alone(tmp_path, named):
    with pytest.raises(BadInput, match="--moose"):
        written(tmp_path / "out", two_rounds(), replace(OPTIONS, moose=named))
    assert not (tmp_path / "out").exists()


def test_a_tie_settled_at_the_table_is_recorded_as_a_ruling(tmp_path):
    tie = closed(3, pressed(2, ANN, "key"), pressed(2.01, BOB, "key"))
    result = written(
        tmp_path, [table(), card(1, "key"), tie, moved(4, "key", BOB), card(5, "bell", BOB), closed(7)]
    )
    rulings = [e for e in read_record(tmp_path / "game.jsonl").events if isinstance(e, Ruling)]
    assert (rulings, flags(result["rounds"][0])) == ([Ruling(1, "key", "Bob", at_table=True)], [])


@pytest.mark.parametrize("unseen", [[Notice(9, "missed_round", "…")], [card(9, "", by=ANN), closed(10)]])
def test_after_unseen_play_the_score_catches_up_and_says_so(tmp_path, unseen):
    steal = [card(12, "bell", by=BOB), closed(14, pressed(13, ANN, "bell"))]
    result = written(
        tmp_path, [*two_rounds(), *unseen, moved(11, "bell", BOB), moved(11, "duck", BOB), *steal]
    )
    assert (result["scores"], flags(result["rounds"][-1])) == ({"Ann": 2, "Bob": 1}, [])
    assert "caught_up" in kinds(result)


def test_each_game_of_a_recording_gets_its_own_record(tmp_path):
    rematch = [table(20), card(21, "bell"), closed(23, pressed(22, BOB, "bell"))]
    assert written(tmp_path, [*two_rounds(), *rematch])["scores"] == {"Ann": 1, "Bob": 0}
    assert replay_record(tmp_path / "game-2" / "game.jsonl")["scores"] == {"Ann": 0, "Bob": 1}


def test_earlier_games_are_kept_and_other_files_left(tmp_path):
    (tmp_path / "game.mp4").write_bytes(b"film")
    written(tmp_path, [*two_rounds(), table(20)])
    before = (tmp_path / "game.jsonl").read_bytes()
    for _ in range(2):
        assert written(tmp_path, [table()])["rounds"] == []
    assert (tmp_path / "earlier/1/game.jsonl").read_bytes() == before
    assert {path.name for path in (tmp_path / "earlier/1").iterdir()} == {
        "game.jsonl",
        "game.evidence",
        "game-2",
    }
    assert {path.name for path in tmp_path.iterdir()} == {
        "earlier",
        "game.jsonl",
        "game.evidence",
        "game.mp4",
    }


@pytest.mark.parametrize("saved", range(8))
def test_what_a_full_disk_refused_is_written_later(tmp_path, monkeypatch, saved):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    recorder = GameRecorder(tmp_path / "full", OPTIONS)
    recorder.note(two_rounds()[:saved])
    with monkeypatch.context() as patch, pytest.raises(CannotSave):
        patch.setattr(os, "fsync", full)
        recorder.note(two_rounds()[saved:])
    assert finished(recorder, []) == written(tmp_path / "roomy", two_rounds())


@pytest.mark.parametrize("named", [True, False])
def test_watching_again_after_a_crash_at_any_line_gives_the_same_result(tmp_path, named):
    options = OPTIONS if named else Options()
    game = [*([] if named else [SeatFound(0, 6), SeatFound(1, 12)]), *two_rounds()]
    whole = written(tmp_path, game, options)
    lines = (tmp_path / "game.jsonl").read_bytes().splitlines(keepends=True)
    for kept in range(2, len(lines) + 1):
        (tmp_path / "game.jsonl").write_bytes(b"".join(lines[:kept]))
        assert finished(GameRecorder.resume(tmp_path, Options(), again=True), game) == whole


def test_resuming_from_a_camera_voids_the_open_round_and_carries_on(tmp_path):
    GameRecorder(tmp_path, replace(OPTIONS, strict=True)).note(two_rounds()[:5])
    recorder = GameRecorder.resume(tmp_path, Options())
    assert (recorder.options.players, recorder.options.strict) == (OPTIONS.players, True)
    result = finished(
        recorder, [table(), card(1, "key", by=BOB), closed(3, pressed(2, ANN, "key")), moved(4, "key", ANN)]
    )
    assert [(r["shown_at"], r.get("void"), flags(r)) for r in result["rounds"][1:]] == [
        (5, True, []),
        (6, None, []),
    ]
    assert (result["scores"], kinds(result)) == ({"Ann": 1, "Bob": 0}, ["interrupted"])


def won_on_paper(taker):
    """Ann is the only one seen to press, round after round, and `taker` takes the last token home."""
    tokens = [f"token{n}" for n in range(TOKENS_TO_WIN)]
    places = {token: (60 + 70 * n, 300) for n, token in enumerate(tokens)}
    game = [replace(table(), tokens=PLACES | places)]
    for n, token in enumerate(tokens):
        press = replace(pressed(5 * n + 2, ANN, "key"), token=token)
        game += [card(5 * n + 1, token, by=n % 2), closed(5 * n + 3, press)]
        game.append(moved(5 * n + 4, token, taker if token == tokens[-1] else ANN))
    at_s = 5 * TOKENS_TO_WIN + 1
    return [*game, card(at_s, "key", by=TOKENS_TO_WIN % 2), closed(at_s + 2, pressed(at_s + 1, BOB, "key"))]


def test_a_win_that_the_table_does_not_bear_out_is_withdrawn_when_play_goes_on(tmp_path):
    result = written(tmp_path, won_on_paper(taker=BOB))
    assert (result["winners"], result["scores"]) == ([], {"Ann": TOKENS_TO_WIN - 1, "Bob": 2})
    assert kinds(result) == ["caught_up"]


def test_a_win_that_lies_on_the_table_stands_though_play_goes_on(tmp_path):
    result = written(tmp_path, won_on_paper(taker=ANN))
    assert (result["winners"], kinds(result)) == (["Ann"], ["play_after_end"])


def test_a_win_that_rests_on_a_doubt_is_withdrawn_when_play_goes_on(tmp_path):
    game = won_on_paper(taker=ANN)
    game.insert(3, DoubtSeen(2, "hidden", "token0"))
    result = written(tmp_path, game)
    assert (result["winners"], result["scores"]) == ([], {"Ann": TOKENS_TO_WIN - 1, "Bob": 1})
    assert (kinds(result), len(result["rounds"])) == (["caught_up"], TOKENS_TO_WIN + 1)


def test_a_win_by_a_take_that_shows_only_after_the_next_card_is_withdrawn_too(tmp_path):
    *game, last_card, ruled, take, next_card, next_ruled = won_on_paper(taker=ANN)
    late = DoubtSeen(take.at_s, "hidden", take.token, is_late=True)
    result = written(
        tmp_path, [*game, last_card, closed(ruled.closed_at_s), next_card, late, take, next_ruled]
    )
    assert (result["winners"], result["scores"]) == ([], {"Ann": TOKENS_TO_WIN - 1, "Bob": 1})
    assert (kinds(result), len(result["rounds"])) == (["caught_up"], TOKENS_TO_WIN + 1)


def test_a_token_that_is_found_with_a_player_is_a_question_and_no_wrong_take(tmp_path):
    found = [HoldingsSeen(4, {"pear": BOB}), moved(3.5, "pear", BOB)]
    (ruled,) = written(tmp_path, [table(), card(1, "key"), closed(3), *found])["rounds"]
    assert (flags(ruled), [doubt["token"] for doubt in ruled["doubts"]]) == ([], ["pear"])


def test_a_late_doubt_and_its_frames_go_to_the_round_before(tmp_path):
    late = DoubtSeen(2, "hidden", "key", frames=(still(2),), is_late=True)
    first, second = written(tmp_path, [*two_rounds(), late])["rounds"]
    assert ([doubt["token"] for doubt in first["doubts"]], second.get("doubts", [])) == (["key"], [])
    evidence = EvidenceReader(tmp_path / "game.evidence")
    assert [len(evidence.moments(number)) for number in (1, 2)] == [1, 0]
