"""Judging that is stopped leaves a game that says so, and loses no correction."""

import pytest

from referee import replay_record
from referee.account import account
from referee.record.clips import Clips
from referee.record.events import Ruling
from referee.record.reading import read_record
from referee.record.writing import RecordWriter
from referee.rules.game import rule
from referee.seeing import recording
from tests.referee.seeing.sightings import OPTIONS, two_rounds
from tests.referee.video.filmed import film


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    record, _ = film(tmp_path_factory.mktemp("filmed"), two_rounds()[:3], length_s=2)
    return Clips(record, None).video(1)


@pytest.fixture
def judge(video, tmp_path, monkeypatch):
    """Judges into `tmp_path`, with scripted sightings in place of vision."""

    def run(stopped_by=None):
        def watch(_video, recorder, *_, **__):
            recorder.note(two_rounds()[: 4 if stopped_by else None])
            if stopped_by:
                raise stopped_by
            recorder.finish()

        monkeypatch.setattr(recording, "watch", watch)
        return recording.judge_recording(video, tmp_path, OPTIONS)

    return run


def test_ctrl_c_marks_the_record_the_result_and_the_page(judge, video, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        judge(KeyboardInterrupt)
    record = read_record(path := tmp_path / "game.jsonl")
    assert replay_record(path)["unfinished"] is True
    assert "Unfinished" in account(rule(record)).plain
    assert "Not judged to the end" in (tmp_path / "replay.html").read_text("utf-8")
    assert [file for file, _ in Clips(path, record.game.id).originals()] == [video]
    assert "unfinished" not in judge().result()
    assert "Not judged to the end" not in (tmp_path / "replay.html").read_text("utf-8")


def test_corrections_outlast_runs_that_were_stopped_in_any_way(judge, tmp_path):
    RecordWriter(judge().games[0].record_path).append(Ruling(1, "key", "Ann"))
    for way in (KeyboardInterrupt, MemoryError):
        with pytest.raises(way):
            judge(way)
        assert read_record(tmp_path / "game.jsonl").is_unfinished
    for _ in range(2):
        result = judge().result()
        assert (result["rounds"][0]["awards"], len(result["corrections"])) == ({"key": "Ann"}, 1)
