import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from referee.errors import BadInput, CannotSave
from referee.record.events import Close, NoticeLine, Press, Ruling
from referee.record.reading import read_record
from referee.record.writing import RecordWriter
from tests.referee.record.test_reading import FORMAT_1, SAVED_AS, TEXT

RULING = Ruling(1, "key", "Оля")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "game.jsonl").write_bytes(TEXT.encode())
    return tmp_path / "game.jsonl"


def test_what_is_written_reads_back(tmp_path):
    record = read_record(FORMAT_1)
    writer = RecordWriter.create(tmp_path / "new" / "game.jsonl", record.game)
    writer.append(*record.events)
    assert read_record(writer.path) == writer.record == record


def test_a_game_is_never_overwritten(path):
    with pytest.raises(BadInput, match="already holds"):
        RecordWriter.create(path, read_record(FORMAT_1).game)
    assert path.read_bytes() == TEXT.encode()


@pytest.mark.parametrize("data", SAVED_AS.values(), ids=SAVED_AS)
def test_appending_however_it_was_saved(path, data):
    path.write_bytes(data)
    RecordWriter.open(path).append(RULING)
    assert path.read_bytes().startswith(data)
    assert read_record(path).events[3:] == (RULING,)


def test_appending_after_half_a_line_keeps_its_text_in_sound_json(path):
    path.write_bytes((TEXT + '{"type": "card", "by": "О').encode()[:-1])
    RecordWriter.open(path).append(RULING)
    *_, notice, ruling = map(json.loads, path.read_text("utf-8").splitlines())
    assert '{"type": "card", "by"' in notice["text"]
    assert (ruling["player"], read_record(path).warnings) == ("Оля", ())


@pytest.mark.parametrize("bad", [Ruling(9, "key", "Bob"), Press(float("nan"), "Bob", "left", "key")])
def test_one_bad_event_stops_them_all(path, bad):
    with pytest.raises(BadInput):
        RecordWriter.open(path).append(RULING, bad)
    assert path.read_bytes() == TEXT.encode()


def test_a_full_disk_leaves_the_record_whole_and_the_write_can_be_repeated(path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    writer = RecordWriter.open(path)
    with monkeypatch.context() as patch, pytest.raises(CannotSave, match="No space"):
        patch.setattr(os, "fsync", full)
        writer.append(RULING)
    assert path.read_bytes() == TEXT.encode()
    writer.append(RULING)
    assert read_record(path).events[3:] == (RULING,)


def test_lines_that_another_writer_added_are_kept(path):
    writer = RecordWriter.open(path)
    RecordWriter.open(path).append(RULING)
    writer.append(Close(20))
    assert read_record(path).events[3:] == (RULING, Close(20))


def test_threads_lose_nothing(path):
    writer, notices = RecordWriter.open(path), {NoticeLine(n, "test", "") for n in range(20)}
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(writer.append, notices))
    assert set(read_record(path).events[3:]) == notices


def test_nothing_is_added_to_another_game_that_has_taken_the_records_place(path):
    writer = RecordWriter.open(path)
    path.write_bytes(other := TEXT.replace('"format": 1', '"format": 1, "id": "later"').encode())
    for _ in range(2):
        with pytest.raises(CannotSave, match="another game"):
            writer.append(RULING)
    assert path.read_bytes() == other
